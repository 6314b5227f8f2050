/* Works out tests and actions, argument by argument as CLIPS does. */
#include "expert/check/reading.h"
#include "expert/clips/engine.h"
#include "expert/direct/engine.h"

static const Datum nothing = {DATUM_NONE, .whole = 0};

static Datum flag(bool truth) { return (Datum){DATUM_SYMBOL, .text = truth ? "TRUE" : "FALSE"}; }

/* It gives up unless that is a number or a text. */
static inline Datum take(DirectEngine *engine, const Expression *expression) {
    Datum datum = expression->operation == DO_SLOT      ? engine->slots[expression->index]
                  : expression->operation == DO_LITERAL ? expression->literal
                                                        : direct_evaluate(engine, expression);
    return datum.kind >= DATUM_FLOAT ? datum : direct_give_up(engine);
}

static inline Number take_number(DirectEngine *engine, const Expression *expression) {
    Datum datum = take(engine, expression);
    if (datum_is_number(datum))
        return datum_number(datum);
    direct_give_up(engine);
    return number_real(1);
}

static Datum give_number(DirectEngine *engine, Number number) {
    if (number.is_whole)
        return (Datum){DATUM_INTEGER, .whole = number.whole};
    return isfinite(number.real) ? (Datum){DATUM_FLOAT, .real = number.real} : direct_give_up(engine);
}

static inline bool is_less(Number a, Number b) {
    return a.is_whole && b.is_whole ? a.whole < b.whole : a.real < b.real;
}

/* `=` and `<>` hold each argument against the first, and the others against the one before it. */
static bool compare(DirectEngine *engine, const Expression *call) {
    Number left = take_number(engine, call->arguments);
    for (uint32_t i = 1; i < call->count; i++) {
        Number right = take_number(engine, &call->arguments[i]);
        /* By operation from DO_LESS on, the outcomes that pass: 1 for less, 2 for equal and 4 for greater. */
        static const uint8_t passing[] = {1, 1 | 2, 4, 2 | 4, 2, 1 | 4};
        if (!(passing[call->operation - DO_LESS] >> (1 + is_less(right, left) - is_less(left, right)) & 1))
            return false;
        if (call->operation < DO_EQUAL)
            left = right;
    }
    return true;
}

static bool all_match(DirectEngine *engine, const Expression *call, bool as_same) {
    Datum first = take(engine, call->arguments);
    for (uint32_t i = 1; i < call->count; i++)
        if (datum_matches(first, take(engine, &call->arguments[i])) != as_same)
            return false;
    return true;
}

static bool any_is(DirectEngine *engine, const Expression *call, bool truth) {
    for (uint32_t i = 0; i < call->count; i++)
        if (direct_holds(engine, &call->arguments[i]) == truth)
            return true;
    return false;
}

static bool counts_as_true(Datum datum) {
    if (datum.kind < DATUM_SYMBOL)
        return datum_number(datum).real != 0;
    return g_ascii_strcasecmp(datum.text, "false") != 0 &&
           (datum.kind == DATUM_STRING || strcmp(datum.text, "nil") != 0);
}

bool direct_holds(DirectEngine *engine, const Expression *expression) {
    DirectOperation operation = expression->operation;
    if (operation >= DO_LESS && operation <= DO_UNEQUAL)
        return compare(engine, expression);
    switch (operation) {
    case DO_EQ:
    case DO_NEQ:
        return all_match(engine, expression, operation == DO_EQ);
    case DO_AND:
        return !any_is(engine, expression, false);
    case DO_OR:
        return any_is(engine, expression, true);
    case DO_NOT:
        return !direct_holds(engine, expression->arguments);
    case DO_NUMBERP:
        return datum_is_number(take(engine, expression->arguments));
    default:
        return counts_as_true(take(engine, expression));
    }
}

/* What CLIPS refuses is not finite here. */
static Number combine(DirectOperation operation, Number a, Number b) {
    switch (operation) {
    case DO_ADD:
        return number_add(a, b);
    case DO_SUBTRACT:
        return number_subtract(a, b);
    case DO_MULTIPLY:
        return number_multiply(a, b);
    case DO_DIVIDE:
        return number_real(a.real / b.real);
    case DO_DIV:
        return number_divide_whole(a, b);
    case DO_MOD:
        return number_modulo(a, b);
    case DO_POWER:
        return number_real(a.real == 0 && b.real <= 0 ? NAN : pow(a.real, b.real));
    case DO_MIN:
        return is_less(b, a) ? b : a;
    default:
        return is_less(a, b) ? b : a;
    }
}

static Datum fold(DirectEngine *engine, const Expression *call) {
    Number total = take_number(engine, call->arguments);
    for (uint32_t i = 1; i < call->count && isfinite(total.real); i++)
        total = combine(call->operation, total, take_number(engine, &call->arguments[i]));
    return give_number(engine, total);
}

static Number apply(DirectOperation operation, Number a) {
    switch (operation) {
    case DO_ABS:
        return number_abs(a);
    case DO_ROUND:
        return number_round(a);
    case DO_INTEGER:
        return number_truncate(a);
    case DO_SQRT:
        return number_real(sqrt(a.real));
    case DO_EXP:
        return number_real(exp(a.real));
    case DO_LOG:
        return number_real(log(a.real));
    case DO_LOG10:
        return number_real(log10(a.real));
    default:
        return number_real(a.real);
    }
}

static Datum do_in_turn(DirectEngine *engine, const Expression *sequence) {
    Datum last = flag(false);
    for (uint32_t i = 0; i < sequence->count && !engine->is_stopped; i++)
        last = direct_evaluate(engine, &sequence->arguments[i]);
    return last;
}

static Datum assert_fact(DirectEngine *engine, const Expression *fact) {
    Datum field = fact->count ? take(engine, fact->arguments) : (Datum){DATUM_EMPTY, .whole = 0};
    if (!engine->is_stopped)
        engine->assert_fact(engine, fact->index, field);
    return nothing;
}

static Datum state_bound(DirectEngine *engine, const Expression *call) {
    double value = take_number(engine, call->arguments).real + 0.0;
    RankedBound bound = {call->index, engine->report.firings->len - 1, engine->acting->salience,
                         call->operation == DO_UPPER_BOUND, value};
    if (!engine->is_stopped && call->index != NO_PORT)
        g_array_append_val(engine->report.bounds, bound);
    return nothing;
}

Datum direct_keep(DirectEngine *engine, Atom atom) {
    engine->has_called = true;
    if (!isfinite(atom.number))
        return direct_give_up(engine);
    atom.text = arena_string(engine->texts, atom.text);
    return datum_of_atom(atom);
}

/* The kernel may have acted on a call that got no answer, so the attempt ends here and is not handed to CLIPS. */
static Datum stop_at_call(DirectEngine *engine, const HostCall *call, Outcome outcome) {
    engine->is_stopped = true;
    engine->report.outcome = outcome;
    engine->report.rule = engine->acting->rule;
    if (outcome == OUTCOME_FAIL && engine->answer.why->len) {
        g_autofree char *cause = host_call_failure(call, engine->answer.why->str);
        g_string_assign(engine->report.cause, cause);
    }
    return nothing;
}

/* CLIPS has an order of its own for the calls that it makes while it matches a new fact. */
static __attribute__((noinline)) Datum call_host(DirectEngine *engine, const Expression *expression) {
    const RuleAttempt *attempt = engine->attempt;
    Atom atoms[MOST_CALL_ARGUMENTS];
    for (uint32_t i = 0; i < expression->count; i++) {
        const Expression *argument = &expression->arguments[i];
        Datum datum = take(engine, argument);
        if (engine->is_stopped)
            return nothing;
        atoms[i] = datum_atom(datum);
        atoms[i].literal = argument->operation == DO_LITERAL && argument->index;
    }
    engine->has_called = true;
    HostCall call = {host_function(expression->index),
                     atoms,
                     expression->count,
                     attempt->activation,
                     attempt->in_place,
                     engine->kept,
                     engine->calls_made[expression->index]++};
    if (engine->is_stopped || !engine->acting || !host_call_fits(&call))
        return direct_give_up(engine);
    Outcome outcome = host_ask(attempt->host, &call, &engine->answer);
    if (outcome != OUTCOME_DONE)
        return stop_at_call(engine, &call, outcome);
    const GArray *answer = engine->answer.atoms;
    if (attempt_spend(attempt, &engine->report, call.function->work + answer->len) ||
        engine->report.work > ENGINE_MOST_WORK / 2)
        return direct_give_up(engine);
    return call.function->gives == GIVES_LIST ? (Datum){DATUM_INTEGER, .whole = answer->len}
                                              : direct_keep(engine, g_array_index(answer, Atom, 0));
}

Datum direct_evaluate(DirectEngine *engine, const Expression *expression) {
    const Expression *arguments = expression->arguments;
    DirectOperation operation = expression->operation;
    switch (operation) {
    case DO_LITERAL:
        return expression->literal;
    case DO_SLOT:
        return engine->slots[expression->index].kind ? engine->slots[expression->index] : direct_give_up(engine);
    case DO_IF:
        return direct_evaluate(engine, &arguments[direct_holds(engine, arguments) ? 1 : 2]);
    case DO_SEQUENCE:
        return do_in_turn(engine, expression);
    case DO_BIND:
        return engine->slots[expression->index] = take(engine, arguments);
    case DO_ASSERT:
        return assert_fact(engine, expression);
    case DO_LOWER_BOUND:
    case DO_UPPER_BOUND:
        return state_bound(engine, expression);
    case DO_CALL:
        return call_host(engine, expression);
    default:
        if (operation < DO_ADD)
            return flag(direct_holds(engine, expression));
        return operation < DO_ABS ? fold(engine, expression)
                                  : give_number(engine, apply(operation, take_number(engine, arguments)));
    }
}
