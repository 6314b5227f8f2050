/* The algebra of units, and their spelling. */
#include "units/private.h"

#include <math.h>
#include <string.h>

Unit unit_of_number(long double number) { return (Unit){.scale = number, .factor = number}; }

Unit unit_of_dimension(int dimension, long double scale) {
    Unit unit = {.scale = scale, .factor = 1};
    unit.powers[dimension] = 1;
    return unit;
}

static void add_term(Unit *unit, const char *word, double power) {
    int i = 0;
    while (i < unit->term_count && strcmp(unit->terms[i].word, word) != 0)
        i++;
    if (i < unit->term_count)
        unit->terms[i].power += power;
    else if (unit->term_count < 0 || i == MOST_TERMS || power != round(power))
        unit->term_count = -1;
    else
        unit->terms[unit->term_count++] = (UnitTerm){word, power};
}

Unit unit_combine(const Unit *a, const Unit *b, double power) {
    Unit product = {
        .scale = a->scale * powl(b->scale, power),
        .factor = a->factor * powl(b->factor, power),
        .calendar_power = a->calendar_power + b->calendar_power * power,
        .calendar_months = MAX(a->calendar_months, b->calendar_months),
        .term_count = b->term_count < 0 ? -1 : a->term_count,
    };
    for (int i = 0; i < MOST_DIMENSIONS; i++)
        product.powers[i] = a->powers[i] + b->powers[i] * power;
    memcpy(product.terms, a->terms, sizeof product.terms);
    for (int i = 0; i < b->term_count; i++)
        add_term(&product, b->terms[i].word, b->terms[i].power * power);
    return product;
}

static void append_terms(GString *name, const UnitTerm *terms, int count, long double factor) {
    g_string_append_printf(name, "%.15Lg", factor);
    const char *joint = " ";
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (int i = 0; i < count; i++) {
            double power = sign * terms[i].power;
            if (power <= 0)
                continue;
            g_string_append_printf(name, "%s%s", sign < 0 ? "/" : joint, terms[i].word);
            if (power != 1)
                g_string_append_printf(name, "%.0f", power);
            joint = "*";
        }
    }
    if (g_str_has_prefix(name->str, "1 "))
        g_string_erase(name, 0, 2);
}

static const char *spell(Units *units, const Unit *unit) {
    g_autoptr(GString) name = g_string_new(NULL);
    if (unit_is_temperature(unit)) {
        bool fahrenheit = fabsl(unit->scale * 1.8L - 1) < 1e-15L;
        append_terms(name, &(UnitTerm){fahrenheit ? "delta_degF" : "delta_degC", 1}, 1, fahrenheit ? 1 : unit->scale);
    } else if (unit->term_count >= 0) {
        append_terms(name, unit->terms, unit->term_count, unit->factor);
    } else {
        UnitTerm terms[MOST_DIMENSIONS];
        for (int i = 0; i < units->dimension_count; i++)
            terms[i] = (UnitTerm){units->dimensions[i], unit->powers[i]};
        append_terms(name, terms, units->dimension_count, unit->scale);
    }
    return arena_text(units->arena, name->str, name->len);
}

const Unit *unit_intern(Units *units, const Unit *unit) {
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%.15Le %.14Le %d %d %g", unit->scale, unit->zero, unit->absolute, unit->months,
                    unit->calendar_power + 0.0);
    for (int i = 0; i < units->dimension_count; i++)
        if (unit->powers[i] != 0)
            g_string_append_printf(key, " %d^%.0f", i, unit->powers[i]);
    Unit *known = g_hash_table_lookup(units->interned, key->str);
    if (!known) {
        known = g_memdup2(unit, sizeof *unit); /* an arena does not align long doubles */
        known->name = unit->name ? unit->name : spell(units, unit);
        g_hash_table_insert(units->interned, g_strdup(key->str), known);
    } else if (unit->named_by_user && !known->named_by_user) {
        known->name = unit->name;
        known->named_by_user = true;
    }
    g_string_free(key, true);
    return known;
}

const Unit *unit_one(Units *units) { return units->one; }

bool unit_has_temperature(const Unit *unit) { return unit->powers[DIMENSION_TEMPERATURE] != 0; }

bool unit_is_temperature(const Unit *unit) {
    if (!unit_has_temperature(unit))
        return false;
    Unit kelvin = unit_of_dimension(DIMENSION_TEMPERATURE, 1);
    return unit_same_dimension(unit, &kelvin);
}

bool unit_same_dimension(const Unit *a, const Unit *b) {
    for (int i = 0; a != b && i < MOST_DIMENSIONS; i++)
        if (a->powers[i] != b->powers[i])
            return false;
    return true;
}
