#include "model/formula/scale.h"

enum { MOST_NAMES_FOLLOWED = 50, LARGEST_FACTOR = 100, LEAST_SIZE_OF_RATIO = 10 };
/* A plain number does not look like a fraction from the first on, or if it comes to more than the second in the unit.
 */
enum { LEAST_LARGE = 2, MOST_IN_UNIT = 2000 };

/* Which bare numbers are taken to lack their unit. */
typedef enum {
    DOUBT_ALL,         /* but for 0, and 1 beside a percentage */
    DOUBT_LARGE,       /* among plain numbers: those that do not look like a fraction */
    DOUBT_CONVERSIONS, /* among factors: the one that would convert to the unit by hand */
} Doubt;

typedef struct {
    double whole; /* how many of the unit make a plain 1 */
    int names_left;
    double number;      /* what was found */
    const char *name;   /* the first that led to it, or NULL */
    const Term *factor; /* the parameters in a product of bare numbers, multiplied out; or NULL */
} Search;

static double whole_in(Model *model, const Unit *unit) { return unit_convert_literal(1, unit_one(model->units), unit); }

/* The number with which one converts by hand: 100 for `%`, and for degrees the 180 or 360 that goes with `pi`. */
static bool converts(double number, double whole) {
    double half_turns = number / G_PI / whole;
    return number == whole || fabs(half_turns - 1) < 1e-9 || fabs(half_turns - 2) < 1e-9;
}

static bool is_product(const Syntax *syntax) {
    return syntax->kind == SYNTAX_MULTIPLY || syntax->kind == SYNTAX_DIVIDE;
}

/* The value of arithmetic on bare numbers alone; otherwise NaN. */
static double numeral(const Syntax *syntax) {
    static const Operation operations[] = {OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_POWER};
    if (syntax->kind == SYNTAX_NUMBER)
        return syntax->unit ? NAN : syntax->number;
    if (syntax->kind == SYNTAX_NEGATE)
        return -numeral(syntax->arguments[0]);
    double right = syntax->kind >= SYNTAX_ADD ? numeral(syntax->arguments[1]) : NAN,
           left = isnan(right) ? NAN : numeral(syntax->arguments[0]);
    return isnan(left) ? NAN : operation_apply(operations[syntax->kind - SYNTAX_ADD], left, right, 0);
}

bool syntax_is_numeral(const Syntax *syntax) { return !isnan(numeral(syntax)); }

static bool calls_one_of(const Syntax *syntax, const char *const *names) {
    return syntax->kind == SYNTAX_CALL && syntax->function && syntax->count >= syntax->function->least &&
           g_strv_contains(names, syntax->text);
}

/* Whether the call's result is on the scale of this argument. */
static bool passes_on(const Syntax *call, uint32_t argument) {
    static const char *const all[] = {"min",         "max",        "clamp", "abs",        "mod",     "sum",
                                      "avg",         "floor",      "ceil",  "round",      "uniform", "normal",
                                      "exponential", "triangular", "pert",  "loguniform", "gumbel",  NULL};
    static const char *const first[] = {"lognormal", "ago", NULL}, *const lookup[] = {"lookup", NULL};
    static const char *const second[] = {"gamma", "weibull", NULL}, *const pick[] = {"pick", NULL};
    return calls_one_of(call, all) || (calls_one_of(call, second) && argument == 1) ||
           (calls_one_of(call, pick) && argument % 2 == 0) || (calls_one_of(call, first) && argument == 0) ||
           (calls_one_of(call, lookup) && argument && argument % 2 == 0) || (syntax_is_if(call) && argument);
}

static bool has_only_numerals(const Syntax *syntax) {
    for (uint32_t i = 0; syntax->kind == SYNTAX_CALL && i < syntax->count; i++)
        if (passes_on(syntax, i) && !has_only_numerals(syntax->arguments[i]))
            return false;
    return syntax->kind == SYNTAX_CALL
               ? syntax->count && (passes_on(syntax, 0) || passes_on(syntax, 1) || passes_on(syntax, 2))
               : syntax_is_numeral(syntax);
}

static bool is_doubtful(const Search *search, double number, Doubt doubt) {
    if (doubt == DOUBT_ALL)
        return number != 0 && !(number == 1 && search->whole == 100);
    if (doubt == DOUBT_LARGE)
        return fabs(number) >= LEAST_LARGE || fabs(number) * search->whole > MOST_IN_UNIT;
    return converts(number, search->whole);
}

static bool find_bare(Search *search, const Scope *scope, const Syntax *syntax, Doubt doubt);

/* The formula behind a temporary, or behind a resource that states no unit; or NULL. It moves the scope there. */
static const Node *formula_behind(Scope *scope, const Syntax *name) {
    const StepDraft *draft = work_draft(scope->work);
    if (draft && formula_staged(scope->work, name->text, NULL)) {
        for (const Target *target = draft->targets; target < draft->targets + draft->target_count; target++)
            if (!target->variable && target->local == NO_ID && g_str_equal(target->port, name->text))
                return target->node;
        return NULL;
    }
    const Variable *named = formula_find(scope, name).variable, *variable = named ? named->target : NULL;
    if (!variable || named->spec->typed || variable->spec->typed)
        return NULL;
    const Node *node =
        variable_is_constant(variable) ? variable_value_node(variable) : node_get(variable->member->spec, "formula");
    *scope = (Scope){scope->work, node, variable->object, .self = variable->object};
    return node;
}

static const Syntax *follow_name(Search *search, Scope *scope, const Syntax *name) {
    const Node *node = search->names_left-- > 0 ? formula_behind(scope, name) : NULL;
    return node && node->kind == NODE_SCALAR ? syntax_of(scope_model(scope), node) : NULL;
}

/* The parameter that the name stands for, if its text `behind` is a bare number; or NULL. With another text, the
 * search would go another way once it was set. */
static const Term *bare_parameter(const Scope *scope, const Syntax *name, const Syntax *behind) {
    Model *model = scope_model(scope);
    const Variable *named =
        behind && model->parameter_count && !model->plan.derived ? formula_find(scope, name).variable : NULL;
    const Variable *variable = named ? named->target : NULL;
    if (!variable || !variable->member->parameter || !variable_is_constant(variable))
        return NULL;
    if (syntax_is_numeral(behind) && variable->derivation && syntax_of(model, variable_value_node(variable)) == behind)
        return term_derived(model, term_type_number(NULL), (Derived){variable->value, variable->derivation});
    model->parameters[variable->member->parameter - 1].needs_load = true;
    return NULL;
}

/* The plan serves only the parameters that leave this number on its side of DOUBT_LARGE. */
static void fix_size(Model *model, const Search *search, const Term *number) {
    const Term *size = term_pure(model, OP_ABS, number->sort, number, NULL);
    term_compare(model, size, OP_AT_LEAST, LEAST_LARGE);
    term_compare(model,
                 term_pure(model, OP_MULTIPLY, size->sort, size, term_constant(model, size->sort, search->whole)),
                 OP_GREATER, MOST_IN_UNIT);
}

static bool find_behind_name(Search *search, const Scope *scope, const Syntax *name) {
    Scope there = *scope;
    const Syntax *syntax = follow_name(search, &there, name);
    const Term *parameter = bare_parameter(scope, name, syntax);
    if (parameter)
        fix_size(scope_model(scope), search, parameter);
    if (!syntax || !find_bare(search, &there, syntax, DOUBT_LARGE))
        return false;
    search->name = name->text;
    return true;
}

/* The value of a product of bare numbers and names for them, with a part of the date counted as 1; otherwise NaN. One
 * resource over another is a ratio, and over 100 it has been converted, so neither is bare. */
static double bare_product(Search *search, const Scope *scope, const Syntax *syntax) {
    static const char *const date_parts[] = {"month", "day", "hour", "doy", NULL};
    const Syntax *const *parts = syntax->arguments;
    if (syntax->kind == SYNTAX_MULTIPLY) {
        double right = bare_product(search, scope, parts[1]);
        return isnan(right) ? NAN : bare_product(search, scope, parts[0]) * right;
    }
    if (syntax->kind == SYNTAX_DIVIDE) {
        double divisor = numeral(parts[1]);
        return isnan(divisor) || divisor == search->whole ? NAN : bare_product(search, scope, parts[0]) / divisor;
    }
    if (syntax->kind != SYNTAX_NAME)
        return calls_one_of(syntax, date_parts) ? 1 : numeral(syntax);
    Scope there = *scope;
    const Syntax *behind = follow_name(search, &there, syntax);
    if (!search->name)
        search->name = syntax->text;
    const Term *parameter = bare_parameter(scope, syntax, behind);
    if (parameter) {
        search->factor = search->factor
                             ? term_pure(scope_model(scope), OP_MULTIPLY, parameter->sort, search->factor, parameter)
                             : parameter;
        return 1;
    }
    return behind ? bare_product(search, &there, behind) : NAN;
}

/* The bare numbers of a product, multiplied out. `*is_ratio` is set if it divides by anything else. */
static double bare_factor(const Syntax *syntax, bool *is_ratio) {
    if (!is_product(syntax))
        return syntax_is_numeral(syntax) ? numeral(syntax) : 1;
    double left = bare_factor(syntax->arguments[0], is_ratio), right = bare_factor(syntax->arguments[1], is_ratio);
    *is_ratio |= syntax->kind == SYNTAX_DIVIDE && !syntax_is_numeral(syntax->arguments[1]);
    return syntax->kind == SYNTAX_DIVIDE ? left / right : left * right;
}

/* A factor needs no unit, unless all that it multiplies is a curve such as a sine, or other bare numbers; or it is
 * large and multiplies a ratio. */
static bool find_in_product(Search *search, const Scope *scope, const Syntax *product, Doubt doubt) {
    static const char *const curves[] = {"sin", "cos", "exp", "tanh", "erf", NULL};
    Search whole = *search;
    whole.number = doubt == DOUBT_CONVERSIONS ? NAN : bare_product(&whole, scope, product);
    if (whole.factor && !isnan(whole.number)) {
        Model *model = scope_model(scope);
        const Term *number = term_pure(model, OP_MULTIPLY, whole.factor->sort, whole.factor,
                                       term_constant(model, whole.factor->sort, whole.number));
        fix_size(model, search, number);
        whole.number = term_is_constant(number) ? number->operand.number : INFINITY;
    }
    if (is_doubtful(search, whole.number, DOUBT_LARGE)) {
        *search = whole;
        return true;
    }
    for (uint32_t i = 0; i < (product->kind == SYNTAX_MULTIPLY ? 2 : 1); i++) {
        const Syntax *factor = product->arguments[i], *other = product->arguments[1 - i];
        bool sets_size = product->kind == SYNTAX_MULTIPLY && doubt != DOUBT_CONVERSIONS &&
                         (calls_one_of(other, curves) || (syntax_is_numeral(other) && factor->kind == SYNTAX_CALL));
        if (find_bare(search, scope, factor, sets_size ? DOUBT_LARGE : DOUBT_CONVERSIONS))
            return true;
    }
    bool is_ratio = false;
    search->number = doubt == DOUBT_ALL ? bare_factor(product, &is_ratio) : NAN;
    return is_ratio && fabs(search->number) >= LEAST_SIZE_OF_RATIO;
}

static bool find_bare(Search *search, const Scope *scope, const Syntax *syntax, Doubt doubt) {
    search->number = numeral(syntax);
    if (!isnan(search->number))
        return is_doubtful(search, search->number, doubt);
    if (is_product(syntax))
        return find_in_product(search, scope, syntax, doubt);
    if (doubt == DOUBT_CONVERSIONS)
        return false;
    if (syntax->kind == SYNTAX_NAME)
        return find_behind_name(search, scope, syntax);
    if (!syntax_is_if(syntax) && !has_only_numerals(syntax))
        doubt = DOUBT_LARGE;
    bool adds = syntax->kind == SYNTAX_ADD || syntax->kind == SYNTAX_SUBTRACT || syntax->kind == SYNTAX_NEGATE;
    for (uint32_t i = 0; i < syntax->count; i++)
        if ((adds || passes_on(syntax, i)) && find_bare(search, scope, syntax->arguments[i], doubt))
            return true;
    return false;
}

bool formula_has_scale(const Scope *scope, const Syntax *syntax, const Term *term, TermType beside) {
    Model *model = scope_model(scope);
    const Unit *unit = term_type_scale(beside);
    if (!unit || formula_is_as_written(scope))
        return true;
    /* What has a scale of its own can still be converted twice, as in `100 * (1 - removal)`. */
    bool is_plain = term->sort.unit == unit_one(model->units) && !term->sort.blend;
    if (!is_plain && !(is_product(syntax) && unit == beside.unit))
        return true;
    Doubt doubt = !is_plain ? DOUBT_CONVERSIONS : unit == beside.unit ? DOUBT_ALL : DOUBT_LARGE;
    Search search = {whole_in(model, unit), .names_left = MOST_NAMES_FOLLOWED};
    if (!find_bare(&search, scope, syntax, doubt))
        return true;
    const char *name = unit_name(unit);
    formula_error(scope, syntax, "a bare number has no unit, so beside a value in %s this %.15g would be %g %s", name,
                  search.number, search.number * search.whole, name);
    if (search.name)
        return formula_advise(scope, "give '%s' its unit, or write '(%s as 1)' if a plain number is meant", search.name,
                              search.name);
    if (converts(search.number, search.whole) && !syntax_is_numeral(syntax))
        return formula_advise(scope, "leave out the factor, since Situ converts to %s; or say 'as_written: true'",
                              name);
    return formula_advise(scope, "write it with its unit, %s, or as '(%.15g as 1)' if a plain number is meant", name,
                          search.number);
}

bool formula_rate_has_scale(const Scope *scope, const Syntax *rate, TermType stock) {
    Model *model = scope_model(scope);
    if (!term_type_scale(stock))
        return true;
    const Syntax *amount = rate->kind == SYNTAX_DIVIDE ? rate->arguments[0] : NULL;
    if (amount && (amount->kind == SYNTAX_NAME || has_only_numerals(amount)))
        return formula_has_scale(scope, amount, term_constant(model, term_type_number(unit_one(model->units)), 1),
                                 stock);
    bool adds = rate->kind == SYNTAX_ADD || rate->kind == SYNTAX_SUBTRACT || rate->kind == SYNTAX_NEGATE;
    for (uint32_t i = 0; i < rate->count; i++)
        if ((adds || passes_on(rate, i)) && !formula_rate_has_scale(scope, rate->arguments[i], stock))
            return false;
    return true;
}

/* A parameter that is set is a bare number, so the plan serves only values of a size that gives the same verdict. */
static void fix_count(Model *model, const Variable *variable, bool is_count) {
    Derived number = {variable->value, variable->derivation};
    if (!number.derivation || derived_compare(model, number, OP_GREATER, LARGEST_FACTOR) != is_count)
        model->parameters[variable->member->parameter - 1].needs_load = true;
}

bool formula_is_count(const Scope *scope, const Syntax *syntax) {
    if (calls_one_of(syntax, (const char *const[]){"prev", NULL}))
        syntax = syntax->arguments[0];
    const Variable *named = syntax->kind == SYNTAX_NAME ? formula_find(scope, syntax).variable : NULL;
    if (!named || !named->target || named->spec->typed || named->target->spec->typed)
        return false;
    const Node *node = variable_value_node(named->target);
    const Syntax *value = node && node->kind == NODE_SCALAR ? syntax_of(scope_model(scope), node) : NULL;
    bool is_count = value && numeral(value) > LARGEST_FACTOR;
    if (named->target->member->parameter && !scope_model(scope)->plan.derived)
        fix_count(scope_model(scope), named->target, is_count);
    return is_count;
}

/* The unit of a resource among the factors, if this divisor would convert it by hand; or NULL. */
static const Unit *converted_factor(const Scope *scope, const Syntax *syntax, double divisor) {
    Model *model = scope_model(scope);
    if (is_product(syntax)) {
        const Unit *unit =
            syntax->kind == SYNTAX_MULTIPLY ? converted_factor(scope, syntax->arguments[1], divisor) : NULL;
        return unit ? unit : converted_factor(scope, syntax->arguments[0], divisor);
    }
    const Variable *named = syntax->kind == SYNTAX_NAME ? formula_find(scope, syntax).variable : NULL;
    const Unit *unit = named && named->quantity ? named->quantity->unit : NULL;
    return unit && unit_is_scaled(unit) && converts(divisor, whole_in(model, unit)) ? unit : NULL;
}

bool formula_converts_once(const Scope *scope, const Syntax *quotient) {
    const Syntax *divisor = quotient->arguments[1];
    double number = numeral(divisor);
    const Unit *unit = number == 100 || number == 180 || number == 1e6
                           ? converted_factor(scope, quotient->arguments[0], number)
                           : NULL;
    if (!unit || formula_is_as_written(scope))
        return true;
    formula_error(scope, divisor, "Situ converts a value in %s by itself, so dividing by %.15g would do it twice",
                  unit_name(unit), number);
    return formula_advise(scope, "leave out the conversion, or say 'as_written: true'");
}

bool formula_may_round(const Scope *scope, const Syntax *call, const Term *term) {
    if (!unit_is_scaled(term->sort.unit) || term->sort.blend || formula_is_as_written(scope))
        return true;
    const char *name = unit_name(term->sort.unit);
    formula_error(scope, call, "'%s' takes a plain number, so it would not give whole %s", call->text, name);
    return formula_advise(scope, "write '%s(x / 1 %s) * 1 %s', or '%s(x as 1)' if a plain number is meant", call->text,
                          name, name, call->text);
}

bool formula_says_scale(const Scope *scope, const Syntax *syntax, TermType found, const Quantity *given) {
    const Unit *unit = term_type_scale(found);
    if (!unit || syntax->kind == SYNTAX_AS || (!found.blend && given->unit == found.unit) ||
        formula_is_as_written(scope))
        return true;
    formula_error(scope, syntax,
                  "this is worked out from a value in %s, so it could be given in %s or as a plain number",
                  unit_name(unit), unit_name(unit));
    return formula_advise(scope, "say which is meant, with 'as %s' or 'as 1'", unit_name(unit));
}
