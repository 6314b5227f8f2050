#include "model/formula/operators.h"

#include "model/formula/calendar_rates.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/kelvins.h"
#include "model/formula/scale.h"

static const TermType flag_type = {.kind = VALUE_FLAG};

static bool is_plain(Model *model, const Term *term) {
    return unit_same_dimension(term->sort.unit, unit_one(model->units));
}

static const Term *refuse_reading(const Scope *scope, const Syntax *syntax, const Term *reading) {
    const char *scale = unit_name(reading->sort.unit);
    formula_error(scope, syntax,
                  "a reading in %s has no true zero, so it cannot be multiplied or divided with a quantity", scale);
    return formula_hint(
        scope, arena_printf(scope_model(scope)->lowering->scratch,
                            "write '(x - 0 %s)' for the degrees above zero, or '(x as K)' for the absolute temperature",
                            scale));
}

static const Term *product(const Scope *scope, const Syntax *syntax, Operation operation, const Term *a,
                           const Term *b) {
    Model *model = scope_model(scope);
    if (!a || !b)
        return NULL;
    const Unit *one = unit_one(model->units);
    if (a->sort.unknown || b->sort.unknown)
        return term_pure(model, operation, a->sort.unknown ? a->sort : b->sort, a, b);
    bool a_plain = is_plain(model, a), b_plain = is_plain(model, b);
    if ((term_is_reading(a) && !b_plain) || (term_is_reading(b) && (!a_plain || operation == OP_DIVIDE)))
        return refuse_reading(scope, syntax, term_is_reading(a) ? a : b);

    /* A factor keeps the other's sort: half a reading is a reading, and twice `1 mo` is two calendar months. */
    bool a_keeps = b_plain && (!a_plain || b->sort.unit == one),
         b_keeps = !a_keeps && a_plain && operation == OP_MULTIPLY;
    if (a_keeps || b_keeps) {
        TermType sort = a_keeps ? a->sort : b->sort;
        sort.any_unit = false;
        return term_pure(model, operation, sort, a_keeps ? a : term_to_unit(model, a, one),
                         a_keeps ? term_to_unit(model, b, one) : b);
    }
    const Unit *unit =
        (operation == OP_MULTIPLY ? unit_multiply : unit_divide)(model->units, a->sort.unit, b->sort.unit);
    TermType sort = {
        .kind = VALUE_NUMBER, .unit = unit, .derived = true, .temperature = product_temperature(model, a, b)};
    if (!unit_same_dimension(unit, one))
        return term_settle_temperature(model, term_pure(model, operation, sort, a, b));
    /* In one unit first, so that `35 cm / 0.35 m` is exactly 1. */
    const Term *pair[] = {a, b};
    if (operation == OP_DIVIDE && terms_unify(model, pair, 2))
        return term_pure(model, operation, term_type_number(one), pair[0], pair[1]);
    return term_to_unit(model, term_pure(model, operation, sort, a, b), one);
}

static bool is_step_length(const Syntax *syntax) { return syntax_is_word(syntax, "dt"); }

static const Term *checked_product(const Scope *scope, const Syntax *syntax, const Term *a, const Term *b) {
    Model *model = scope_model(scope);
    const Syntax *const *parts = syntax->arguments;
    bool divides = syntax->kind == SYNTAX_DIVIDE;
    const Term *term = product(scope, syntax, divides ? OP_DIVIDE : OP_MULTIPLY, a, b);
    if (!term || (divides && !formula_converts_once(scope, syntax)))
        return NULL;
    for (int i = 0; i < 2 && !divides && scope->work->reads_dt; i++)
        if (job_period(model, scope->work->job).months && syntax_contains(parts[i], is_step_length) &&
            !formula_adds_up(scope, parts[1 - i], job_period(model, scope->work->job)))
            return NULL;
    /* Twice a percentage is a percentage, and one over another is a ratio. Any other plain product could be either. */
    TermType sort = term->sort;
    const Unit *left = term_type_scale(a->sort), *right = term_type_scale(b->sort);
    if (!left && !right)
        return term;
    if (!divides && is_plain(model, term) && !left != !right && formula_is_count(scope, parts[left ? 1 : 0])) {
        /* A share of a count is a count. */
        const Unit *one = unit_one(model->units);
        return term_as(model, term_to_unit(model, term, one), term_type_number(one));
    }
    if (!is_plain(model, term) || (divides && left && right))
        sort.blend = NULL;
    else if (syntax_is_numeral(parts[1]) || (syntax_is_numeral(parts[0]) && !divides))
        sort.blend = left ? a->sort.blend : b->sort.blend;
    else
        sort.blend = unit_is_scaled(sort.unit) || (left && right) ? (left ? left : right) : NULL;
    return term_as(model, term, sort);
}

const Term *formula_power(const Scope *scope, const Syntax *syntax, const Term *base, const Term *exponent) {
    Model *model = scope_model(scope);
    if (!base || !exponent)
        return NULL;
    if (term_is_reading(base))
        return refuse_reading(scope, syntax, base);
    TermType sort = term_type_number(unit_one(model->units));
    if (base->sort.unknown) {
        sort = base->sort;
    } else if (is_plain(model, base)) {
        base = term_to_unit(model, base, sort.unit);
    } else {
        sort.unit =
            term_is_constant(exponent) ? unit_power(model->units, base->sort.unit, exponent->operand.number) : NULL;
        if (exponent->derivation)
            term_shapes(model, exponent, "the unit of this power", formula_location(scope, syntax));
        sort.derived = true;
        sort.temperature = term_temperature(model, base);
    }
    if (!sort.unit) {
        formula_error(scope, syntax, "this power of %s has no unit", term_type_describe(model, base->sort));
        return formula_hint(scope, "make the base a plain number, as in '(depth / 1 m)^1.5 * 1 m3/s'");
    }
    Operation operation = term_compare(model, exponent, OP_EQUAL, 2)     ? OP_SQUARE
                          : term_compare(model, exponent, OP_EQUAL, 0.5) ? OP_SQRT
                                                                         : OP_POWER;
    return term_settle_temperature(model, term_pure(model, operation, sort, base, exponent));
}

static const Term *shift_date(const Scope *scope, const Syntax *syntax, const Term *date, const Term *span, bool back) {
    Model *model = scope_model(scope);
    span = term_as_written(span);
    if (span->kind == TERM_IF) /* each branch keeps its own sense of a month */
        return term_if(model, span->arguments[0], shift_date(scope, syntax, date, span->arguments[1], back),
                       shift_date(scope, syntax, date, span->arguments[2], back));
    int months = span->sort.kind == VALUE_NUMBER ? unit_months(span->sort.unit) : 0;
    if (months)
        span = term_pure(model, OP_MULTIPLY, span->sort, span, term_constant(model, span->sort, months));
    else
        span = formula_fit(scope, syntax, span, term_type_number(unit_microsecond(model->units)), "a date");
    if (span && back)
        span = term_pure(model, OP_NEGATE, span->sort, span, NULL);
    return term_apply(model, TERM_SERVICE, months ? SERVICE_SHIFT_MONTHS : SERVICE_SHIFT_DATE, (Operand){0}, date->sort,
                      (const Term *[]){date, span}, 2);
}

static const Term *sum_of_numbers(Model *model, Operation operation, const Term *a, const Term *b) {
    if (a->sort.kind != VALUE_NUMBER || b->sort.kind != VALUE_NUMBER)
        return NULL;
    if (unit_is_temperature(a->sort.unit) || unit_is_temperature(b->sort.unit))
        return sum_of_temperatures(model, operation, a, b);
    const Term *pair[] = {a, b};
    if (!terms_unify(model, pair, 2))
        return NULL;
    TermType sort = pair[0]->sort;
    if (operation == OP_SUBTRACT && !b->sort.any_unit) {
        sort.derived = true;
        sort.temperature = sort.temperature == TEMPERATURE_ABSOLUTE ? TEMPERATURE_UNSAID : sort.temperature;
    }
    return term_pure(model, operation, sort, pair[0], pair[1]);
}

static const Term *sum(const Scope *scope, const Syntax *syntax) {
    Model *model = scope_model(scope);
    Operation operation = syntax->kind == SYNTAX_ADD ? OP_ADD : OP_SUBTRACT;
    const Term *a = formula_term(scope, syntax->arguments[0], NULL),
               *b = formula_term(scope, syntax->arguments[1], NULL);
    if (!a || !b)
        return NULL;
    if (a->sort.kind == VALUE_DATE && b->sort.kind == VALUE_DATE && operation == OP_SUBTRACT)
        return term_pure(model, operation,
                         (TermType){.kind = VALUE_NUMBER, .unit = unit_microsecond(model->units), .derived = true}, a,
                         b);
    if (a->sort.kind == VALUE_DATE)
        return shift_date(scope, syntax->arguments[1], a, b, operation == OP_SUBTRACT);
    if (b->sort.kind == VALUE_DATE && operation == OP_ADD)
        return shift_date(scope, syntax->arguments[0], b, a, false);
    const Syntax *const *parts = syntax->arguments;
    if (!formula_check_sum(scope, syntax, &a, &b))
        return NULL;
    const Term *term = sum_of_numbers(model, operation, a, b);
    if (!term)
        return formula_mismatch(scope, syntax, (const Term *[]){a, b}, 2);
    return formula_has_scale(scope, parts[0], a, b->sort) && formula_has_scale(scope, parts[1], b, a->sort) ? term
                                                                                                            : NULL;
}

static const Term *comparison(const Scope *scope, const Syntax *syntax) {
    const Term *pair[2];
    if (!formula_pair(scope, syntax, syntax->arguments, NULL, pair))
        return NULL;
    if (syntax->kind < SYNTAX_EQUAL && pair[0]->sort.kind != VALUE_NUMBER && pair[0]->sort.kind != VALUE_DATE)
        return formula_error(scope, syntax, "%s has no order; compare it with '==' or '!='",
                             term_type_describe(scope_model(scope), pair[0]->sort));
    return term_pure(scope_model(scope), OP_LESS + (syntax->kind - SYNTAX_LESS), flag_type, pair[0], pair[1]);
}

const Term *formula_operator(const Scope *scope, const Syntax *syntax) {
    Model *model = scope_model(scope);
    const Syntax *const *operands = syntax->arguments;
    if (syntax->kind == SYNTAX_ADD || syntax->kind == SYNTAX_SUBTRACT)
        return sum(scope, syntax);
    if (syntax->kind >= SYNTAX_LESS && syntax->kind <= SYNTAX_UNEQUAL)
        return comparison(scope, syntax);
    bool logical = syntax->kind == SYNTAX_NOT || syntax->kind == SYNTAX_OR || syntax->kind == SYNTAX_AND;
    const Term *a = (logical ? formula_flag : formula_number)(scope, operands[0]);
    switch (syntax->kind) {
    case SYNTAX_NEGATE:
    case SYNTAX_NOT:
        return a ? term_pure(model, logical ? OP_NOT : OP_NEGATE, a->sort, a, NULL) : NULL;
    case SYNTAX_OR:
        return term_if(model, a, term_constant(model, flag_type, 1), formula_flag(scope, operands[1]));
    case SYNTAX_AND:
        return term_if(model, a, formula_flag(scope, operands[1]), term_constant(model, flag_type, 0));
    case SYNTAX_POWER:
        return formula_power(scope, syntax, a, formula_plain(scope, operands[1]));
    default:
        return checked_product(scope, syntax, a, formula_number(scope, operands[1]));
    }
}
