/* Whether a term is a reading on a scale, a temperature in kelvins, or a rise. */
#include "model/formula/term.h"

static const Unit *kelvin(Model *model) {
    g_autofree char *why = NULL;
    return unit_parse(model->units, "K", &why);
}

bool term_is_reading(const Term *term) {
    return term->sort.kind == VALUE_NUMBER && !term->sort.any_unit && unit_is_reading(term->sort.unit);
}

TemperatureKind term_temperature(Model *model, const Term *term) {
    TermType sort = term->sort;
    if (sort.difference || sort.derived)
        return sort.difference ? TEMPERATURE_INTERVAL : sort.temperature;
    if (sort.kind != VALUE_NUMBER || !unit_is_temperature(sort.unit) || unit_is_reading(sort.unit))
        return TEMPERATURE_UNSAID;
    if (!unit_is_absolute(sort.unit))
        return TEMPERATURE_INTERVAL;
    return term_is_constant(term) &&
                   derived_compare(model, term_convert_constant(model, term, sort.unit, kelvin(model)), OP_LESS,
                                   COLDEST_KELVINS)
               ? TEMPERATURE_UNSAID
               : TEMPERATURE_ABSOLUTE;
}
