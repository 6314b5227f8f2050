/* A model's units, with the products that have been worked out, and what can be asked of a unit. */
#include "units/private.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Unit *a, *b;
    double power;
} Product;

static guint product_hash(const void *key) {
    const Product *product = key;
    return g_direct_hash(product->a) * 31 + g_direct_hash(product->b) + g_double_hash(&product->power);
}

static gboolean product_equal(const void *left, const void *right) {
    const Product *a = left, *b = right;
    return a->a == b->a && a->b == b->b && a->power == b->power;
}

Units *units_new(void) {
    Units *units = g_new(Units, 1);
    *units = (Units){
        .arena = arena_new(),
        .interned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .parsed = g_hash_table_new(g_str_hash, g_str_equal),
        .products = g_hash_table_new(product_hash, product_equal),
        .dimensions = {SI_SYMBOLS},
        .dimension_count = SI_DIMENSIONS,
    };
    Unit one = unit_of_number(1);
    one.name = "";
    one.named_by_user = true;
    units->one = unit_intern(units, &one);
    return units;
}

void units_free(Units *units) {
    if (!units)
        return;
    g_hash_table_unref(units->interned);
    g_hash_table_unref(units->parsed);
    g_hash_table_unref(units->products);
    arena_free(units->arena);
    g_free(units);
}

const Unit *unit_microsecond(Units *units) {
    g_autofree char *why = NULL;
    return unit_parse(units, "us", &why);
}

/* NULL if a power of a dimension would not be whole. */
static const Unit *product_of(Units *units, const Unit *a, const Unit *b, double power) {
    Product key = {a, b, power};
    const Unit *known = g_hash_table_lookup(units->products, &key);
    if (known)
        return known;
    Unit product = unit_combine(a, b, power);
    for (int i = 0; i < units->dimension_count; i++) {
        if (fabs(product.powers[i] - round(product.powers[i])) > 1e-9)
            return NULL;
        product.powers[i] = round(product.powers[i]);
    }
    known = unit_intern(units, &product);
    g_hash_table_insert(units->products, arena_copy(units->arena, &key, sizeof key), (Unit *)known);
    return known;
}

const Unit *unit_interval(Units *units, const Unit *unit) {
    return unit_is_reading(unit) ? product_of(units, units->one, unit, 1) : unit;
}

const Unit *unit_multiply(Units *units, const Unit *a, const Unit *b) {
    if (a == units->one || b == units->one)
        return unit_interval(units, a == units->one ? b : a);
    return product_of(units, a, b, 1);
}

const Unit *unit_divide(Units *units, const Unit *a, const Unit *b) {
    return b == units->one ? unit_interval(units, a) : product_of(units, a, b, -1);
}

const Unit *unit_power(Units *units, const Unit *unit, double power) {
    if (!isfinite(power) || !isnormal((double)powl(unit->scale, power)))
        return NULL;
    return power == 1 ? unit_interval(units, unit) : product_of(units, units->one, unit, power);
}

bool unit_is_scaled(const Unit *unit) {
    static const Unit plain;
    return fabsl(unit->scale - 1) > 1e-12L && unit_same_dimension(unit, &plain);
}

bool unit_is_reading(const Unit *unit) { return unit->zero != 0; }

bool unit_is_absolute(const Unit *unit) { return unit->absolute; }

int unit_months(const Unit *unit) { return unit->months; }

bool unit_is_per_calendar_period(const Unit *unit) { return unit->calendar_power < 0; }

int unit_calendar_months(const Unit *unit) { return unit->calendar_months; }

const char *unit_name(const Unit *unit) { return unit->name; }
