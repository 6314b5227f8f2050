/* Arithmetic in place of CLIPS's own, whose integers wrap. What no integer holds goes on as a float, and `round` and
 * `mod` agree with those of formulas. */
#include "expert/clips/inside.h"

#include <math.h>

typedef struct {
    bool is_whole;
    long long whole;
    double real; /* also of a whole number */
} Number;

static Number whole_number(long long whole) { return (Number){true, whole, (double)whole}; }

static Number real_number(double real) { return (Number){.real = real}; }

/* `real` has no fraction. */
static Number whole_if_it_fits(double real) {
    return fabs(real) < 0x1p63 ? whole_number((long long)real) : real_number(real);
}

/* After an error, which CLIPS reports, it is 0. */
static Number take_number(void *clips, const struct expr *call, struct expr *argument, int position) {
    DATA_OBJECT value;
    if (!GetNumericArgument(clips, argument, ValueToString(ExpressionFunctionCallName(call)), &value, FALSE, position))
        return whole_number(0);
    return value.type == INTEGER ? whole_number(DOToLong(value)) : real_number(DOToDouble(value));
}

/* An infinity is one step from NaN, with which every comparison of CLIPS is true. */
static void give_number(void *clips, Number number, DATA_OBJECT *result) {
    if (!isfinite(number.real))
        engine_fail(engine_of(clips), "its arithmetic has no finite result");
    result->type = number.is_whole ? INTEGER : FLOAT;
    result->value = number.is_whole ? EnvAddLong(clips, number.whole) : EnvAddDouble(clips, number.real);
}

static void fold(void *clips, DATA_OBJECT *result, Number (*combine)(Engine *, Number, Number)) {
    const struct expr *call = EvaluationData(clips)->CurrentExpression;
    Number total = take_number(clips, call, call->argList, 1);
    int position = 2;
    for (struct expr *next = call->argList->nextArg; next && !EvaluationData(clips)->EvaluationError;
         next = next->nextArg)
        total = combine(engine_of(clips), total, take_number(clips, call, next, position++));
    give_number(clips, total, result);
}

static Number add(Engine *engine G_GNUC_UNUSED, Number a, Number b) {
    long long whole = 0;
    return a.is_whole && b.is_whole && !__builtin_add_overflow(a.whole, b.whole, &whole) ? whole_number(whole)
                                                                                         : real_number(a.real + b.real);
}

static Number subtract(Engine *engine G_GNUC_UNUSED, Number a, Number b) {
    long long whole = 0;
    return a.is_whole && b.is_whole && !__builtin_sub_overflow(a.whole, b.whole, &whole) ? whole_number(whole)
                                                                                         : real_number(a.real - b.real);
}

static Number multiply(Engine *engine G_GNUC_UNUSED, Number a, Number b) {
    long long whole = 0;
    return a.is_whole && b.is_whole && !__builtin_mul_overflow(a.whole, b.whole, &whole) ? whole_number(whole)
                                                                                         : real_number(a.real * b.real);
}

static Number truncated(Number number) { return number.is_whole ? number : whole_if_it_fits(trunc(number.real)); }

static bool can_divide(Engine *engine, Number divisor) {
    if (divisor.real == 0)
        engine_fail(engine, "attempt to divide by zero");
    return divisor.real != 0;
}

/* As in CLIPS, `div` first drops the fractions of its arguments. */
static Number divide_whole(Engine *engine, Number a, Number b) {
    a = truncated(a);
    b = truncated(b);
    if (!can_divide(engine, b))
        return b;
    if (a.is_whole && b.is_whole)
        return b.whole == -1 ? multiply(engine, a, b) : whole_number(a.whole / b.whole);
    return whole_if_it_fits(trunc(a.real / b.real));
}

static Number modulo(Engine *engine, Number a, Number b) {
    if (!can_divide(engine, b))
        return b;
    Number rest = !a.is_whole || !b.is_whole ? real_number(fmod(a.real, b.real) + 0.0)
                                             : whole_number(b.whole == -1 || b.whole == 0 ? 0 : a.whole % b.whole);
    return rest.real != 0 && (rest.real < 0) != (b.real < 0) ? add(engine, rest, b) : rest;
}

static void call_add(void *clips, DATA_OBJECT *result) { fold(clips, result, add); }

static void call_subtract(void *clips, DATA_OBJECT *result) { fold(clips, result, subtract); }

static void call_multiply(void *clips, DATA_OBJECT *result) { fold(clips, result, multiply); }

static void call_div(void *clips, DATA_OBJECT *result) { fold(clips, result, divide_whole); }

static void call_mod(void *clips, DATA_OBJECT *result) { fold(clips, result, modulo); }

static Number take_only_number(void *clips) {
    const struct expr *call = EvaluationData(clips)->CurrentExpression;
    return take_number(clips, call, call->argList, 1);
}

static void call_round(void *clips, DATA_OBJECT *result) {
    Number number = take_only_number(clips);
    give_number(clips, number.is_whole ? number : whole_if_it_fits(round(number.real)), result);
}

static void call_integer(void *clips, DATA_OBJECT *result) {
    give_number(clips, truncated(take_only_number(clips)), result);
}

static void call_abs(void *clips, DATA_OBJECT *result) {
    Number number = take_only_number(clips);
    give_number(clips, number.real < 0 ? subtract(engine_of(clips), whole_number(0), number) : number, result);
}

void engine_define_numbers(Engine *engine) {
    static const struct {
        const char *name;
        void (*call)(void *, DATA_OBJECT *);
    } functions[] = {{"+", call_add},   {"-", call_subtract},  {"*", call_multiply},      {"div", call_div},
                     {"mod", call_mod}, {"round", call_round}, {"integer", call_integer}, {"abs", call_abs}};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        engine_replace(engine, functions[i].name, 'n', (AnyFunction)functions[i].call);
}
