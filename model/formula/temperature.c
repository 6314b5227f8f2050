/* Telling a temperature from a rise, once arithmetic has left both in kelvins. Only the first has an offset on its way
 * to a reading. */
#include "model/formula/term.h"

TemperatureKind product_temperature(Model *model, const Term *a, const Term *b) {
    if (!unit_has_temperature(a->sort.unit) || !unit_has_temperature(b->sort.unit))
        return term_temperature(model, unit_has_temperature(a->sort.unit) ? a : b);
    return term_temperature(model, a) == term_temperature(model, b) ? term_temperature(model, a) : TEMPERATURE_UNSAID;
}

const Term *term_settle_temperature(Model *model, const Term *term) {
    if (!term || !term->sort.derived || term->sort.temperature == TEMPERATURE_UNSAID ||
        !unit_is_temperature(term->sort.unit))
        return term;
    g_autofree char *why = NULL;
    return term->sort.temperature == TEMPERATURE_INTERVAL
               ? term_to_interval(model, term, term->sort.unit)
               : term_to_unit(model, term, unit_parse(model->units, "K", &why));
}

/* A reading moves by an interval. Two of one scale may be added, as for a mean; their difference is an interval. */
static const Term *sum_with_reading(Model *model, Operation operation, const Term *a, const Term *b) {
    if (term_is_reading(a) && term_is_reading(b)) {
        TermType difference = {
            .kind = VALUE_NUMBER, .unit = unit_interval(model->units, a->sort.unit), .difference = true};
        return a->sort.unit == b->sort.unit
                   ? term_pure(model, operation, operation == OP_ADD ? a->sort : difference, a, b)
                   : NULL;
    }
    if (term_is_reading(a) || (a->sort.difference && term_is_constant(b) && operation == OP_SUBTRACT))
        return term_pure(model, operation, a->sort, a, term_to_interval(model, b, a->sort.unit));
    if (operation == OP_ADD || a->sort.any_unit)
        return term_pure(model, operation, b->sort, term_to_interval(model, a, b->sort.unit), b);
    if (term_temperature(model, a) != TEMPERATURE_ABSOLUTE)
        return NULL;
    return term_to_interval(model, term_pure(model, operation, a->sort, a, term_to(model, b, a->sort)), a->sort.unit);
}

static bool may_be_a_rise(Model *model, const Term *term) {
    TemperatureKind temperature = term_temperature(model, term);
    return temperature == TEMPERATURE_INTERVAL || (temperature == TEMPERATURE_UNSAID && !term->sort.derived);
}

const Term *sum_of_temperatures(Model *model, Operation operation, const Term *a, const Term *b) {
    if (term_is_reading(a) || term_is_reading(b))
        return sum_with_reading(model, operation, a, b);
    bool a_absolute = term_temperature(model, a) == TEMPERATURE_ABSOLUTE,
         b_absolute = term_temperature(model, b) == TEMPERATURE_ABSOLUTE;
    if (a_absolute ? !b_absolute : b_absolute && operation == OP_ADD) {
        TermType sort = a_absolute ? a->sort : b->sort;
        return term_pure(model, operation, sort, term_to_unit(model, a, sort.unit), term_to_unit(model, b, sort.unit));
    }
    const Term *pair[] = {a, b};
    if (!terms_unify(model, pair, 2))
        return NULL;
    TermType sort = pair[0]->sort;
    if (sort.difference ? !may_be_a_rise(model, a) || !may_be_a_rise(model, b)
                        : operation == OP_SUBTRACT && !b->sort.any_unit)
        sort = (TermType){.kind = VALUE_NUMBER, .unit = sort.unit, .derived = true};
    return term_pure(model, operation, sort, pair[0], pair[1]);
}
