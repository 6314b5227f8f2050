#include "model/formula/fit.h"

#include "model/formula/kelvins.h"
#include "model/formula/scale.h"

const Term *formula_mismatch(const Scope *scope, const Syntax *syntax, const Term *const *terms, size_t count) {
    Model *model = scope_model(scope);
    size_t first = 0, other = count - 1;
    while (first < other && terms[first]->sort.any_unit)
        first++;
    for (size_t i = count; i-- > first + 1;)
        if (!terms_unify(model, (const Term *[]){terms[first], terms[i]}, 2))
            other = i;
    const Term *a = terms[first], *b = terms[other];
    formula_error(scope, syntax, "'%s' cannot join %s and %s", syntax->text, term_type_describe(model, a->sort),
                  term_type_describe(model, b->sort));
    bool plain_first = a->sort.kind == VALUE_FLAG || a->sort.unit == unit_one(model->units);
    return formula_hint(scope,
                        plain_first ? conversion_advice(model, a, b->sort) : conversion_advice(model, b, a->sort));
}

const Term *formula_fit(const Scope *scope, const Syntax *syntax, const Term *term, TermType sort, const char *what) {
    Model *model = scope_model(scope);
    if (sort.unit && unit_is_reading(sort.unit))
        term = formula_as_temperature(scope, syntax, term);
    const Term *fitted = term_to(model, term, sort);
    if (fitted || !term)
        return fitted && formula_has_scale(scope, syntax, term, sort) ? fitted : NULL;
    formula_error(scope, syntax, "%s takes %s, but this is %s", what, term_type_describe(model, sort),
                  term_type_describe(model, term->sort));
    return formula_hint(scope, conversion_advice(model, term, sort));
}

const Term *formula_to_plain(const Scope *scope, const Syntax *syntax, const Term *term) {
    const Term *plain = term_to_unit(scope_model(scope), term, unit_one(scope_model(scope)->units));
    if (plain || !term)
        return plain;
    formula_error(scope, syntax, "this must be a plain number, but is %s",
                  term_type_describe(scope_model(scope), term->sort));
    return formula_hint(scope, unit_is_reading(term->sort.unit) ? "count its degrees, as in '(x - 0 degC) / 1 K'"
                                                                : "divide it by its unit, as in 'x / 1 m'");
}

bool formula_unify(const Scope *scope, const Syntax *whole, const Syntax *const *parts, const Term **terms,
                   size_t count) {
    Model *model = scope_model(scope);
    bool has_reading = false;
    for (size_t i = 0; i < count; i++)
        has_reading |= term_is_reading(terms[i]);
    for (size_t i = 0; has_reading && i < count; i++)
        if (!(terms[i] = formula_as_temperature(scope, parts[i], terms[i])))
            return false;
    const Term **written = arena_copy(model->lowering->scratch, terms, count * sizeof(Term *));
    if (!terms_unify(model, terms, count))
        return formula_mismatch(scope, whole, written, count);
    TermType beside = terms[0]->sort;
    if (!term_type_scale(beside))
        return true;
    for (size_t i = 0; i < count; i++)
        beside = unit_is_scaled(written[i]->sort.unit) ? written[i]->sort : beside;
    for (size_t i = 0; i < count; i++)
        if (!formula_has_scale(scope, parts[i], written[i], beside))
            return false;
    return true;
}

bool formula_duration(const Scope *scope, const Syntax *syntax, const Term *term, const char *what, DurationUse use,
                      Duration *duration) {
    Model *model = scope_model(scope);
    term = term_as_written(term);
    const Term *micros = formula_fit(scope, syntax, term, term_type_number(unit_microsecond(model->units)), what);
    if (!micros)
        return false;
    if (!term_is_constant(term) || !term_is_constant(micros))
        return formula_error(scope, syntax, "%s must be a constant", what);
    if (term->derivation)
        term_shapes(model, term, what, formula_location(scope, syntax));
    if (fabs(micros->operand.number) > (double)duration_mean_micros((Duration){.months = 12 * TIME_LAST_YEAR}))
        return formula_error(scope, syntax, "%s may be %d years at most", what, TIME_LAST_YEAR);
    double months = term->operand.number * unit_months(term->sort.unit);
    bool whole = fabs(months - round(months)) <= 1e-9;
    if (use == DURATION_PERIOD && micros->operand.number < 1 - 1e-9)
        return formula_error(scope, syntax, "%s must be positive: a microsecond at least", what);
    if (use == DURATION_PERIOD && !whole) {
        formula_error(scope, syntax, "%s is %g months, which is not a whole number of them", what, months);
        return formula_hint(scope, "write it in days");
    }
    *duration = whole && round(months) != 0 ? (Duration){.months = (int32_t)lround(months)}
                                            : (Duration){.micros = llround(micros->operand.number)};
    return true;
}
