#include "model/formula/kelvins.h"

#include "model/formula/ids.h"

/* Less than any temperature of air or water, and more than most rises. */
enum { LARGEST_RISE_KELVINS = 180 };

static bool is_failure(const Term *term) { return term->kind == TERM_SERVICE && term->code == SERVICE_FAIL; }

static bool is_kelvins(const Term *term) {
    return term && term->sort.kind == VALUE_NUMBER && !term->sort.any_unit && !term->sort.derived &&
           !term->sort.difference && unit_is_absolute(term->sort.unit) && !unit_is_reading(term->sort.unit);
}

/* The same value, refused if it stands in this relation to `kelvins`. */
static const Term *refuse_if(const Scope *scope, const Syntax *syntax, const Term *term, Operation relation,
                             double kelvins, const char *cause, const char *advice) {
    Model *model = scope_model(scope);
    /* A check repeats its term, so checks within checks would grow without bound. */
    if (!is_kelvins(term) || formula_is_as_written(scope) || term_contains(term, is_failure))
        return term;
    const Term *bound = term_constant(model, term->sort, kelvins / unit_to_si(1, term->sort.unit)),
               *wrong = term_pure(model, relation, (TermType){.kind = VALUE_FLAG}, term, bound);
    if (term_compare(model, wrong, OP_EQUAL, 0))
        return term;
    const char *text = arena_printf(model->lowering->scratch, "'%.*s' %s", (int)syntax->length,
                                    scope->node->text + syntax->offset, cause);
    if (term_is_constant(wrong)) {
        formula_error(scope, syntax, "%s", text);
        return formula_advise(scope, "%s, or say 'as_written: true'", advice);
    }
    text = arena_printf(model->lowering->scratch, "%s: %s, or say 'as_written: true'", text, advice);
    Operand why = {.pointer = array_share(model, text, strlen(text) + 1)};
    return term_if(model, wrong, term_apply(model, TERM_SERVICE, SERVICE_FAIL, why, term->sort, NULL, 0), term);
}

const Term *formula_as_temperature(const Scope *scope, const Syntax *syntax, const Term *term) {
    return refuse_if(scope, syntax, term, OP_LESS, COLDEST_KELVINS,
                     "is so few kelvins that it looks like a rise, but here it meets a reading as a temperature",
                     "write rises in K or delta_degC throughout");
}

static const Term *as_rise(const Scope *scope, const Syntax *syntax, const Term *term) {
    return refuse_if(scope, syntax, term, OP_GREATER, LARGEST_RISE_KELVINS,
                     "is so many kelvins that it looks like a temperature, but here it is a rise beside a reading",
                     "write the rise in delta_degC, or bring both temperatures to one scale with 'as'");
}

bool formula_check_sum(const Scope *scope, const Syntax *sum, const Term **a, const Term **b) {
    const Syntax *const *parts = sum->arguments;
    bool adds = sum->kind == SYNTAX_ADD;
    if (adds && is_kelvins(*a) && term_is_reading(*b) && parts[1]->kind == SYNTAX_NUMBER && parts[1]->number != 0 &&
        parts[0]->kind != SYNTAX_NUMBER && !formula_is_as_written(scope)) {
        formula_error(scope, parts[1], "this is a reading, so the kelvins before it would be taken as a rise above it");
        return formula_hint(scope, "to raise a temperature, add K; if a reading is meant, write it first");
    }
    if (term_is_reading(*a))
        *b = as_rise(scope, parts[1], *b);
    else if (term_is_reading(*b))
        *a = (adds ? as_rise : formula_as_temperature)(scope, parts[0], *a);
    return *a && *b;
}

static bool is_written_reading(const Syntax *syntax) {
    return syntax->kind == SYNTAX_NUMBER && syntax->unit && unit_is_reading(syntax->unit);
}

/* Written degrees times a factor, or any degrees times a sine, say how far a reading moves. */
static bool is_amplitude(const Syntax *syntax) {
    bool found = false;
    for (int i = 0; i < (syntax->kind == SYNTAX_MULTIPLY ? 2 : syntax->kind == SYNTAX_DIVIDE); i++) {
        const Syntax *factor = syntax->arguments[i];
        bool is_sine =
            factor->kind == SYNTAX_CALL && (g_str_equal(factor->text, "sin") || g_str_equal(factor->text, "cos"));
        found |= is_sine || is_written_reading(factor) || is_amplitude(factor);
    }
    return found;
}

/* As in `air - 2 degC` with `air` in K, which is the rise above 2 degC and not a temperature 2 K lower. */
static bool takes_reading_from_kelvins(const Scope *scope, const Syntax *syntax) {
    const Syntax *const *parts = syntax->arguments;
    if (syntax->kind != SYNTAX_SUBTRACT || !is_written_reading(parts[1]) || parts[1]->number == 0)
        return false;
    const Variable *named = parts[0]->kind == SYNTAX_NAME ? formula_find(scope, parts[0]).variable : NULL;
    const Unit *unit = named && named->quantity ? named->quantity->unit : NULL;
    return unit && unit_is_absolute(unit) && !unit_is_reading(unit);
}

bool formula_may_store(const Scope *scope, const Syntax *syntax, const Term *term, const Unit *unit) {
    if (unit && unit_is_absolute(unit) && !unit_is_reading(unit) && takes_reading_from_kelvins(scope, syntax) &&
        !formula_is_as_written(scope)) {
        formula_error(scope, syntax->arguments[1], "this is a reading, so the result would be the rise above it");
        return formula_advise(scope, "to lower a temperature, take K from it; keep a rise in delta_degC");
    }
    if (syntax->kind == SYNTAX_SUBTRACT && is_amplitude(syntax->arguments[1]))
        return true;
    if (!unit || !unit_is_reading(unit) || term->sort.kind != VALUE_NUMBER || !unit_is_temperature(term->sort.unit) ||
        term_temperature(scope_model(scope), term) != TEMPERATURE_INTERVAL || formula_is_as_written(scope))
        return true;
    formula_error(scope, syntax, "this is a difference of temperatures, but a value in %s is a reading",
                  unit_name(unit));
    return formula_advise(scope, "keep a rise in %s; to lower a reading, take kelvins from it, as in 'x - 2 K'",
                          unit_to_si(1, unit) - unit_to_si(0, unit) < 0.9 ? "delta_degF" : "delta_degC");
}
