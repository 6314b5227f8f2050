/* Puts the arithmetic of expert/number.h in place of CLIPS's own, whose integers wrap. */
#include "expert/clips/inside.h"

#include "expert/number.h"

/* After an error, which CLIPS reports, it is 0. */
static Number take_number(void *clips, const struct expr *call, struct expr *argument, int position) {
    DATA_OBJECT value;
    if (!GetNumericArgument(clips, argument, ValueToString(ExpressionFunctionCallName(call)), &value, FALSE, position))
        return number_whole(0);
    return value.type == INTEGER ? number_whole(DOToLong(value)) : number_real(DOToDouble(value));
}

/* An infinity is one step from NaN, with which every comparison of CLIPS is true. */
static void give_number(void *clips, Number number, DATA_OBJECT *result) {
    if (!isfinite(number.real))
        engine_fail(engine_of(clips), "its arithmetic has no finite result");
    result->type = number.is_whole ? INTEGER : FLOAT;
    result->value = number.is_whole ? EnvAddLong(clips, number.whole) : EnvAddDouble(clips, number.real);
}

static void fold(void *clips, DATA_OBJECT *result, Number (*combine)(Number, Number)) {
    const struct expr *call = EvaluationData(clips)->CurrentExpression;
    Number total = take_number(clips, call, call->argList, 1);
    int position = 2;
    for (struct expr *next = call->argList->nextArg; next && !EvaluationData(clips)->EvaluationError;
         next = next->nextArg) {
        total = combine(total, take_number(clips, call, next, position++));
        if (isnan(total.real) && (combine == number_divide_whole || combine == number_modulo)) {
            engine_fail(engine_of(clips), "attempt to divide by zero");
            total = number_whole(0);
        }
    }
    give_number(clips, total, result);
}

static void call_add(void *clips, DATA_OBJECT *result) { fold(clips, result, number_add); }

static void call_subtract(void *clips, DATA_OBJECT *result) { fold(clips, result, number_subtract); }

static void call_multiply(void *clips, DATA_OBJECT *result) { fold(clips, result, number_multiply); }

static void call_div(void *clips, DATA_OBJECT *result) { fold(clips, result, number_divide_whole); }

static void call_mod(void *clips, DATA_OBJECT *result) { fold(clips, result, number_modulo); }

static Number take_only_number(void *clips) {
    const struct expr *call = EvaluationData(clips)->CurrentExpression;
    return take_number(clips, call, call->argList, 1);
}

static void call_round(void *clips, DATA_OBJECT *result) {
    give_number(clips, number_round(take_only_number(clips)), result);
}

static void call_integer(void *clips, DATA_OBJECT *result) {
    give_number(clips, number_truncate(take_only_number(clips)), result);
}

static void call_abs(void *clips, DATA_OBJECT *result) {
    give_number(clips, number_abs(take_only_number(clips)), result);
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
