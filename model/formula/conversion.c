/* Bringing a term to another unit or category, with the special rules for temperatures. */
#include "gis/space.h"
#include "model/formula/ids.h"
#include "model/formula/term.h"

static const Term *scaled(Model *model, const Term *term, const Unit *from, const Unit *to, TermType sort) {
    if (from == to)
        return term_as(model, term, sort);
    if (term_is_constant(term)) {
        Derived number = term_convert_constant(model, term, from, to);
        if (isfinite(number.value))
            return term_derived(model, sort, number);
    }
    Conversion conversion = unit_conversion(from, to);
    term = term_pure(model, OP_MULTIPLY, sort, term, term_constant(model, sort, conversion.times));
    term = term_pure(model, OP_DIVIDE, sort, term, term_constant(model, sort, conversion.over));
    return conversion.offset == 0 ? term
                                  : term_pure(model, OP_ADD, sort, term, term_constant(model, sort, conversion.offset));
}

static const Unit *map_unit(Model *model) {
    double metres = space_crs(model->space)->metres_per_unit;
    char number[VALUE_TEXT_SIZE];
    g_autofree char *text =
        metres > 0 ? g_strdup_printf("%s m", value_format_number(metres, number)) : g_strdup("degree");
    g_autofree char *why = NULL;
    return unit_parse(model->units, text, &why);
}

/* The unit in which the term is to be read on its way to `unit`, or NULL if it does not go there. */
static const Unit *unit_towards(Model *model, const Term *term, const Unit *unit) {
    if (!term || term->sort.kind != VALUE_NUMBER)
        return NULL;
    if (term->sort.any_unit)
        return unit;
    const Unit *own = term->sort.coordinate && unit != unit_one(model->units) ? map_unit(model) : term->sort.unit;
    return own && unit_same_dimension(own, unit) ? own : NULL;
}

const Term *term_to_interval(Model *model, const Term *term, const Unit *unit) {
    const Unit *from = unit_towards(model, term, unit), *to = unit_interval(model->units, unit);
    if (!from)
        return NULL;
    return scaled(model, term, unit_interval(model->units, from), to,
                  (TermType){.kind = VALUE_NUMBER, .unit = to, .difference = true});
}

const Term *term_to_unit(Model *model, const Term *term, const Unit *unit) {
    const Unit *from = unit_towards(model, term, unit);
    if (!from)
        return NULL;
    if (term->sort.difference)
        return term_to_interval(model, term, unit);
    /* Kelvins that come of a product may be a rise or a temperature, so the modeller must say which. */
    if (unit_is_reading(unit) && !unit_is_reading(from) && term->sort.derived)
        return NULL;
    return scaled(model, term, from, unit, term_type_number(unit));
}

static int word_index(const ValueType *category, const char *word) {
    for (uint32_t i = 0; i < category->word_count; i++)
        if (strcmp(category->words[i], word) == 0)
            return (int)i;
    return -1;
}

/* Every word of the term's category must be one of the other's. */
static const Term *to_category(Model *model, const Term *term, TermType sort) {
    const ValueType *from = term->sort.category;
    g_autofree double *indices = g_new(double, from->word_count);
    bool same = true;
    for (uint32_t i = 0; from != sort.category && i < from->word_count; i++) {
        indices[i] = word_index(sort.category, from->words[i]);
        same &= indices[i] == i;
        if (indices[i] < 0)
            return NULL;
    }
    if (same)
        return term_as(model, term, sort);
    Curve *map = ARENA_NEW(model->arena, Curve, 1);
    *map = (Curve){.count = from->word_count,
                   .y = array_share(model, indices, from->word_count * sizeof(double)),
                   .name = "a category"};
    return term_apply(model, TERM_SERVICE, SERVICE_MAP, (Operand){.pointer = map}, sort, &term, 1);
}

/* It stands for a value over an empty set, or for a formula with an error. */
static bool fits_any_kind(const Term *term) {
    return term->sort.unknown &&
           (term->kind == TERM_STAGED || (term->kind == TERM_SERVICE && term->code == SERVICE_FAIL));
}

const Term *term_to(Model *model, const Term *term, TermType sort) {
    if (term && sort.kind != VALUE_NUMBER && fits_any_kind(term))
        return term_as(model, term, sort);
    if (!term || term->sort.kind != sort.kind)
        return NULL;
    if (sort.kind == VALUE_NUMBER)
        return term_to_unit(model, term, sort.unit);
    return sort.kind == VALUE_CATEGORY ? to_category(model, term, sort) : term;
}

/* Converting a constant is exact and free, and a unit that was written is the likelier one to be wanted. */
static int claim(const Term *term) {
    if (term->sort.kind == VALUE_CATEGORY)
        return (int)term->sort.category->word_count;
    if (term->sort.any_unit || term->sort.coordinate)
        return !term->sort.any_unit;
    return 2 + 4 * term->sort.difference + 2 * !term_is_constant(term) + !term->sort.derived;
}

static bool is_in_months(const Term *term) { return term->sort.kind == VALUE_NUMBER && unit_months(term->sort.unit); }

static const Term *remember_months(Model *model, const Term *converted, const Term *written) {
    if (converted->sort.unit == written->sort.unit || (!is_in_months(converted) && !is_in_months(written)))
        return converted;
    Term *copy = arena_copy(model->lowering->scratch, converted, sizeof *converted);
    copy->written = term_as_written(written);
    return copy;
}

bool terms_unify(Model *model, const Term **terms, size_t count) {
    const Term *leader = terms[0], *reading = NULL;
    for (size_t i = 0; i < count; i++) {
        if (fits_any_kind(terms[i]))
            continue;
        leader = fits_any_kind(leader) ? terms[i] : leader;
        if (terms[i]->sort.kind != leader->sort.kind)
            return false;
        leader = claim(terms[i]) > claim(leader) ? terms[i] : leader;
        if (!term_is_reading(terms[i]))
            continue;
        if (reading && reading->sort.unit != terms[i]->sort.unit)
            return false;
        reading = !reading || term_is_constant(reading) ? terms[i] : reading;
    }
    TermType sort = leader->sort;
    /* Beside a difference, `2 degC` is two degrees; a reading that varies is not. */
    if (reading && (sort.derived || (sort.difference && !term_is_constant(reading))))
        return false;
    for (size_t i = 0; sort.temperature != TEMPERATURE_UNSAID && i < count; i++)
        if (!terms[i]->sort.any_unit && term_temperature(model, terms[i]) != sort.temperature)
            sort.temperature = TEMPERATURE_UNSAID;
    for (size_t i = 0; !sort.blend && i < count; i++) {
        TermType own = terms[i]->sort;
        if (own.blend || (own.unit != sort.unit && !own.any_unit))
            sort.blend = term_type_scale(own) ? term_type_scale(own) : term_type_scale(sort);
    }
    for (size_t i = 0; i < count; i++) {
        const Term *term =
            sort.difference ? term_to_interval(model, terms[i], sort.unit) : term_to(model, terms[i], sort);
        if (!term)
            return false;
        terms[i] = remember_months(model, term_as(model, term, sort), terms[i]);
    }
    return true;
}

const char *conversion_advice(Model *model, const Term *term, TermType sort) {
    if (term->sort.kind == VALUE_FLAG && sort.kind == VALUE_NUMBER)
        return sort.unit == unit_one(model->units)
                   ? "a resource that is true or false needs 'values: flag'; to count a flag, write 'if(flag, 1, 0)'"
                   : "to count a flag, write 'if(flag, 1, 0)'";
    if (term->sort.kind == VALUE_DATE && sort.unit == unit_one(model->units))
        return "a resource that is a date needs 'values: date'; year(), month() and doy() give numbers";
    if (term->sort.kind == VALUE_NUMBER && sort.kind == VALUE_DATE)
        return "write a date as 2020-05-01 or 2020-05-01T06:00";
    if (term->sort.kind == VALUE_NUMBER && sort.kind == VALUE_FLAG)
        return "a flag is 'true', 'false' or a comparison, as in 'x > 0'";
    if (term->sort.kind == VALUE_CATEGORY && sort.kind == VALUE_CATEGORY)
        return "the two categories have different words";
    if (term->sort.kind != VALUE_NUMBER || sort.kind != VALUE_NUMBER)
        return NULL;
    if (!unit_same_dimension(term->sort.unit, sort.unit)) {
        if (sort.unit == unit_microsecond(model->units))
            return "a duration is a number with ms, s, min, h, d, wk, mo or yr";
        if (term->sort.unit == unit_one(model->units))
            return "a bare number other than 0 has no unit: write one after it";
        return sort.unit == unit_one(model->units)
                   ? "a resource without 'unit' is dimensionless; to drop a unit, divide by it, as in 'x / 1 m'"
                   : NULL;
    }
    if (unit_is_reading(term->sort.unit) && unit_is_reading(sort.unit))
        return "readings of two scales do not mix: convert one with 'as'";
    if (term->sort.difference || sort.difference)
        return "a reading less a reading is an interval; to lower a reading, take kelvins from it, as in 'x - 2 K'";
    if (unit_is_reading(term->sort.unit) && !sort.derived)
        return "bring both to one scale with 'as'";
    return "write '0 degC + x' for a rise in temperature, or '(x as K)' for an absolute one";
}
