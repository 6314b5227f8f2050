#include "model/formula/term.h"

#include "kernel/random.h"

TermType term_type_of(const Quantity *quantity) {
    return (TermType){.kind = quantity->type.kind,
                      .unit = quantity->unit,
                      .category = quantity->type.kind >= VALUE_CATEGORY ? &quantity->type : NULL};
}

TermType term_type_number(const Unit *unit) { return (TermType){.kind = VALUE_NUMBER, .unit = unit}; }

const Unit *term_type_scale(TermType sort) { return sort.unit && unit_is_scaled(sort.unit) ? sort.unit : sort.blend; }

const char *term_type_describe(Model *model, TermType sort) {
    if (sort.kind == VALUE_CATEGORY)
        return arena_printf(model->lowering->scratch, "a category (%s%s)", sort.category->words[0],
                            sort.category->word_count > 1 ? ", ..." : "");
    if (sort.kind == VALUE_GEOMETRY)
        return "a shape";
    if (sort.kind != VALUE_NUMBER)
        return sort.kind == VALUE_FLAG ? "a flag" : "a date";
    if (sort.unit == unit_microsecond(model->units))
        return "a duration";
    if (sort.derived && unit_is_temperature(sort.unit))
        return "kelvins that may be a temperature or a rise";
    const char *name = unit_name(sort.unit);
    return *name ? arena_printf(model->lowering->scratch, "a number in %s", name) : "a plain number";
}

Term *term_new(Model *model, TermKind kind, TermType sort) {
    Term *term = ARENA_NEW(model->lowering->scratch, Term, 1);
    term->kind = kind;
    term->sort = sort;
    return term;
}

const Term *term_constant(Model *model, TermType sort, double value) {
    Term *term = term_new(model, TERM_CONSTANT, sort);
    term->operand.number = value;
    return term;
}

const Term *term_derived(Model *model, TermType sort, Derived number) {
    Term *term = term_new(model, TERM_CONSTANT, sort);
    term->operand.number = number.value;
    term->derivation = number.derivation;
    return term;
}

bool term_compare(Model *model, const Term *term, Operation relation, double bound) {
    return term_is_constant(term) && derived_compare(model, term_number(term), relation, bound);
}

void term_fix(Model *model, const Term *constant) { derivation_fix(model, constant->derivation); }

void term_shapes(Model *model, const Term *term, const char *what, Location where) {
    derivation_shapes(model, term->derivation, what, where);
    if (term->written)
        term_shapes(model, term->written, what, where);
    for (uint32_t i = 0; i < term->count; i++)
        term_shapes(model, term->arguments[i], what, where);
}

Derived term_convert_constant(Model *model, const Term *constant, const Unit *from, const Unit *to) {
    Derived number = term_number(constant);
    double value = unit_convert_literal(number.value, from, to);
    return (Derived){value,
                     derivation_add(model, (Arithmetic){DERIVE_CONVERSION, .from = from, .to = to}, &number, 1, value)};
}

/* Whether its number is the same in every run, so that a cheaper instruction can be chosen for it. */
static bool is_invariable(const Term *term) { return term_is_constant(term) && !term->derivation; }

static bool was_in_months(const Term *term) { return term->written != NULL; }

static bool same_term_type(TermType a, TermType b) {
    return a.kind == b.kind && a.unit == b.unit && a.category == b.category && a.any_unit == b.any_unit &&
           a.unknown == b.unknown && a.difference == b.difference && a.derived == b.derived &&
           a.coordinate == b.coordinate && a.temperature == b.temperature && a.blend == b.blend;
}

const Term *term_as(Model *model, const Term *term, TermType sort) {
    if (!term || same_term_type(term->sort, sort))
        return term;
    Term *copy = arena_copy(model->lowering->scratch, term, sizeof *term);
    copy->sort = sort;
    copy->written = sort.unit == term->sort.unit ? term->written : NULL;
    return copy;
}

const Term *term_finite(Model *model, const Term *term) {
    return term && term->unbounded ? term_pure(model, OP_FINITE, term->sort, term, NULL) : term;
}

/* Whether an overflow in this argument is sure to show in the result. */
static bool shows_overflow(TermKind kind, int code, size_t argument) {
    if (kind == TERM_SERVICE)
        return false;
    return code == OP_ADD || code == OP_SUBTRACT || code == OP_MULTIPLY || code == OP_SQUARE || code == OP_NEGATE ||
           code == OP_ABS || code == OP_FINITE || (code == OP_DIVIDE && argument == 0);
}

/* Whether this sum or product has a constant too small to take any finite number to infinity. */
static bool is_harmless(const Term *term, const Term *constant, const Term *other) {
    const double lost_beside_the_largest = 1e290;
    return term->kind == TERM_PURE && is_invariable(constant) && !other->unbounded &&
           fabs(constant->operand.number) <= (term->code == OP_MULTIPLY ? 1 : lost_beside_the_largest);
}

static bool may_overflow(const Term *term) {
    if (term->kind == TERM_SERVICE)
        return term->code == SERVICE_SUM || term->code == SERVICE_TRANSIT || term->code == SERVICE_TOTAL ||
               term->code == SERVICE_SUMMARY || term->code == SERVICE_DRAW || term->code == SERVICE_LOOKUP ||
               term->code == SERVICE_CURVE || term->code == SERVICE_SURFACE;
    if (term->code == OP_NEGATE || term->code == OP_ABS)
        return term->arguments[0]->unbounded;
    if (term->code != OP_ADD && term->code != OP_SUBTRACT && term->code != OP_MULTIPLY)
        return term->code == OP_SQUARE;
    return !is_harmless(term, term->arguments[0], term->arguments[1]) &&
           !is_harmless(term, term->arguments[1], term->arguments[0]);
}

static Arithmetic arithmetic_of_draw(Operand operand, const DrawSource *source) {
    Arithmetic arithmetic = {DERIVE_DRAW, .operand = operand, .key = source ? source->key : 0};
    for (uint32_t i = 0; source && i < source->handed_count; i++) {
        if (source->handed[i].site == draw_site(operand.index) && !isnan(source->handed[i].uniform)) {
            arithmetic.kind = DERIVE_QUANTILE;
            memcpy(&arithmetic.key, &source->handed[i].uniform, sizeof arithmetic.key);
        }
    }
    return arithmetic;
}

static Arithmetic arithmetic_of(const Term *term, const DrawSource *source) {
    if (term->kind == TERM_SERVICE && term->code == SERVICE_DRAW)
        return arithmetic_of_draw(term->operand, source);
    if (term->kind == TERM_SERVICE)
        return (Arithmetic){DERIVE_SERVICE, term->code, .operand = term->operand};
    return (Arithmetic){term->kind == TERM_IF     ? DERIVE_CHOICE
                        : term->kind == TERM_FOLD ? DERIVE_FOLD
                                                  : DERIVE_PURE,
                        .code = term->code};
}

Derived term_derive(Model *model, const Term *term, const DrawSource *source) {
    if (term->kind == TERM_CONSTANT)
        return term_number(term);
    if (term->kind == TERM_LOAD)
        return (Derived){term->variable->value, term->variable->derivation};
    Derived *arguments = ARENA_NEW(model->lowering->scratch, Derived, term->count);
    double *values = ARENA_NEW(model->lowering->scratch, double, term->count + 2);
    for (uint32_t i = 0; i < term->count; i++) {
        arguments[i] = term_derive(model, term->arguments[i], source);
        values[i] = arguments[i].value;
    }
    Arithmetic arithmetic = arithmetic_of(term, source);
    double value = arithmetic_apply(&arithmetic, values, term->count);
    return (Derived){value, derivation_add(model, arithmetic, arguments, term->count, value)};
}

/* What has no finite result is left for the run, since it may stand in a branch that is not taken. */
static const Term *fold(Model *model, const Term *term) {
    if (term->kind == TERM_SERVICE && term->code >= SERVICE_FIRST_IMPURE)
        return term;
    for (uint32_t i = 0; i < term->count; i++)
        if (term->arguments[i]->kind != TERM_CONSTANT)
            return term;
    Derived number = term_derive(model, term, NULL);
    /* The least or greatest of some durations keeps its own sense of a month. */
    if (term->kind == TERM_FOLD && term->code != OP_ADD && term_contains(term, was_in_months)) {
        for (uint32_t i = 0; i < term->count; i++)
            term_fix(model, term->arguments[i]);
        for (uint32_t i = 0; i < term->count; i++)
            if (term->arguments[i]->operand.number == number.value)
                return term_as(model, term->arguments[i], term->sort);
    }
    return isfinite(number.value) ? term_derived(model, term->sort, number) : term;
}

const Term *term_apply(Model *model, TermKind kind, int code, Operand operand, TermType sort,
                       const Term *const *arguments, size_t count) {
    if (kind == TERM_FOLD && count == 1)
        return term_as(model, arguments[0], sort);
    Term *term = term_new(model, kind, sort);
    term->code = code;
    term->operand = operand;
    term->count = (uint32_t)count;
    term->arguments = ARENA_NEW(model->lowering->scratch, const Term *, count);
    for (size_t i = 0; i < count; i++) {
        if (!arguments[i])
            return NULL;
        term->arguments[i] = shows_overflow(kind, code, i) ? arguments[i] : term_finite(model, arguments[i]);
    }
    term->unbounded = may_overflow(term);
    return fold(model, term);
}

const Term *term_pure(Model *model, Operation operation, TermType sort, const Term *a, const Term *b) {
    static const int arguments[] = {
#define X(name, count, checked, meaning) count,
        PURE_OPERATIONS(X)
#undef X
    };
    /* A parameter that is 1 stays in the product, which has the same bits, unless that loses the sense of a month. */
    if ((operation == OP_MULTIPLY || operation == OP_DIVIDE) && term_is_constant(b) &&
        (!b->derivation || (a && term_contains(a, was_in_months))) && term_compare(model, b, OP_EQUAL, 1))
        return term_as(model, a, sort);
    if (operation == OP_SUBTRACT && is_invariable(b) && b->operand.number == 0 && !signbit(b->operand.number))
        return term_as(model, a, sort);
    int exponent = 0;
    /* To halve, or to divide by any power of two, is to multiply: the same bits, and sooner. */
    if (operation == OP_DIVIDE && is_invariable(b) && frexp(b->operand.number, &exponent) == 0.5 && exponent > 1)
        return term_pure(model, OP_MULTIPLY, sort, a, term_constant(model, b->sort, 1 / b->operand.number));
    return term_apply(model, TERM_PURE, operation, (Operand){0}, sort, (const Term *[]){a, b},
                      MIN(arguments[operation], 2));
}

const Term *term_if(Model *model, const Term *condition, const Term *then, const Term *otherwise) {
    if (!condition || !then || !otherwise)
        return NULL;
    /* A parameter can choose between two plain constants without changing the program. */
    bool folds = condition->derivation && term_is_constant(then) && term_is_constant(otherwise) && !then->written &&
                 !otherwise->written;
    if (term_is_constant(condition) && !folds)
        return term_as(model, term_compare(model, condition, OP_UNEQUAL, 0) ? then : otherwise, then->sort);
    Term *term = term_new(model, TERM_IF, then->sort);
    term->count = 3;
    term->arguments =
        arena_copy(model->lowering->scratch, (const Term *[]){condition, then, otherwise}, 3 * sizeof(Term *));
    term->unbounded = then->unbounded || otherwise->unbounded;
    return folds ? term_derived(model, term->sort, term_derive(model, term, NULL)) : term;
}

bool term_evaluate(const Term *term, const DrawSource *source, double *value, char **why) {
    if (term->kind == TERM_CONSTANT || term->kind == TERM_LOAD) {
        *value = term->kind == TERM_LOAD ? term->variable->value : term->operand.number;
        return true;
    }
    if (term->kind == TERM_IF)
        return term_evaluate(term->arguments[0], source, value, why) &&
               term_evaluate(term->arguments[*value != 0 ? 1 : 2], source, value, why);
    g_autofree double *values = g_new0(double, term->count + 2);
    for (uint32_t i = 0; i < term->count; i++)
        if (!term_evaluate(term->arguments[i], source, &values[i], why))
            return false;
    Arithmetic arithmetic = arithmetic_of(term, source);
    *value = arithmetic_apply(&arithmetic, values, term->count);
    if (isfinite(*value))
        return true;
    *why = term->kind == TERM_SERVICE ? service_fault(term->code, term->operand, values[0], values[1])
                                      : operation_fault(term->code, values[0], values[1]);
    return false;
}

bool term_contains(const Term *term, bool (*test)(const Term *term)) {
    for (uint32_t i = 0; i < term->count; i++)
        if (term_contains(term->arguments[i], test))
            return true;
    return test(term);
}
