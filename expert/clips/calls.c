/* Carries the calls of expert/host.h out of CLIPS, and their answers back. */
#include "expert/clips/inside.h"

#include <math.h>

enum { MOST_DESCRIBED_ATOMS = 100 };

typedef struct {
    struct deftemplate *template;
    struct multifield *cells;
    size_t columns;
} Rows;

static bool push_field(Engine *engine, const HostFunction *function, struct field field, bool literal) {
    Atom atom;
    if (!engine_atom(field, &atom) || !isfinite(atom.number)) {
        engine_fail(engine, "'%s' takes only finite numbers, words and texts", function->name);
        return false;
    }
    atom.literal = literal;
    g_array_append_val(engine->arguments, atom);
    return true;
}

/* A multifield counts as its fields. */
static bool push_arguments(Engine *engine, const HostFunction *function) {
    for (struct expr *next = EvaluationData(engine->clips)->CurrentExpression->argList; next; next = next->nextArg) {
        DATA_OBJECT value;
        if (EvaluateExpression(engine->clips, next, &value) || engine_stopped(engine))
            return false;
        if (value.type != MULTIFIELD) {
            if (!push_field(engine, function, (struct field){value.type, value.value}, next->type == value.type))
                return false;
            continue;
        }
        for (long i = value.begin; i <= value.end; i++)
            if (!push_field(engine, function, *GetMFPtr(value.value, i + 1), false))
                return false;
    }
    return true;
}

static void fail_call(Engine *engine, const HostCall *call, const char *cause, const char *detail) {
    g_autofree char *text = host_call_failure(call, cause);
    engine_fail(engine, "%s%s", text, detail);
}

static void remark_call(Engine *engine, const HostCall *call) {
    const HostAnswer *answer = &engine->answer;
    GString *text = g_string_new("(");
    host_append_call(text, call);
    g_string_append(text, answer->atoms->len ? ")\n" : ")\nnothing");
    for (guint i = 0; i < MIN(answer->atoms->len, MOST_DESCRIBED_ATOMS); i++) {
        if (i > 0)
            g_string_append_c(text, answer->columns && i % answer->columns == 0 ? '\n' : ' ');
        atom_append(text, g_array_index(answer->atoms, Atom, i));
    }
    if (answer->atoms->len > MOST_DESCRIBED_ATOMS)
        g_string_append_printf(text, " and %u more", answer->atoms->len - MOST_DESCRIBED_ATOMS);
    engine_remark(engine, NOTE_CALL, g_string_free(text, false));
}

/* NO_RULE for a global or a deffacts. */
static uint32_t calling_rule(const Engine *engine) {
    if (engine->matching != NO_RULE || EngineData(engine->clips)->JoinOperationInProgress ||
        !EngineData(engine->clips)->ExecutingRule)
        return engine->matching;
    return engine_rule_of(engine, engine->report.firings->len - 1);
}

static bool ask_host(Engine *engine, const HostCall *call) {
    HostAnswer *answer = &engine->answer;
    if (!host_call_fits(call)) {
        fail_call(engine, call, "the arguments do not fit ", call->function->usage);
        return false;
    }
    Outcome outcome = host_ask(engine->attempt->host, call, answer);
    if (outcome != OUTCOME_DONE)
        engine->report.rule = calling_rule(engine);
    if (outcome == OUTCOME_FAIL && answer->why->len)
        fail_call(engine, call, answer->why->str, "");
    else if (outcome != OUTCOME_DONE)
        engine_stop(engine, outcome);
    else if (engine->attempt->traced)
        remark_call(engine, call);
    engine_spend(engine, call->function->work + answer->atoms->len);
    return !engine_stopped(engine);
}

static void fill(Engine *engine, struct multifield *list) {
    for (guint i = 0; i < engine->answer.atoms->len; i++)
        *GetMFPtr(list, i + 1) = engine_field(engine, g_array_index(engine->answer.atoms, Atom, i));
}

void engine_assert_pending(Engine *engine) {
    for (Rows *rows; (rows = g_queue_pop_head(&engine->pending)); g_free(rows)) {
        for (long i = 0; i < rows->cells->multifieldLength && !engine_stopped(engine); i += (long)rows->columns)
            engine_assert(engine, rows->template, GetMFPtr(rows->cells, i + 1), rows->columns);
        MultifieldDeinstall(engine->clips, rows->cells);
        ReturnMultifield(engine->clips, rows->cells);
    }
}

/* CLIPS cannot assert while it matches, so the rows of a call on a left side wait until it is through. */
static void give_facts(Engine *engine, const char *name) {
    uint32_t relation = outline_relation(engine->outline, name);
    if (relation == NO_RELATION || !engine->answer.atoms->len)
        return;
    if (!engine->templates[relation]->implied) {
        engine_fail(engine, "'sql-facts' asserts ordered facts, but '%s' is a deftemplate", name);
        return;
    }
    Rows rows = {engine->templates[relation], CreateMultifield2(engine->clips, engine->answer.atoms->len),
                 engine->answer.columns};
    fill(engine, rows.cells);
    MultifieldInstall(engine->clips, rows.cells);
    g_queue_push_tail(&engine->pending, g_memdup2(&rows, sizeof rows));
    if (EngineData(engine->clips)->ExecutingRule && !EngineData(engine->clips)->JoinOperationInProgress)
        engine_assert_pending(engine);
}

static void give_atom(Engine *engine, Atom atom, DATA_OBJECT *result) {
    struct field field = engine_field(engine, atom);
    *result = (DATA_OBJECT){.type = field.type, .value = field.value};
}

static void give_answer(Engine *engine, const HostCall *call, DATA_OBJECT *result) {
    const HostAnswer *answer = &engine->answer;
    if (call->function->gives == GIVES_LIST) {
        struct multifield *list = EnvCreateMultifield(engine->clips, answer->atoms->len);
        fill(engine, list);
        *result = (DATA_OBJECT){.type = MULTIFIELD, .value = list, .end = (long)answer->atoms->len - 1};
    } else if (call->function->gives == GIVES_FACTS) {
        size_t rows = answer->columns ? answer->atoms->len / answer->columns : 0;
        give_facts(engine, call->arguments[0].text);
        give_atom(engine, atom_float((double)rows), result);
    } else {
        give_atom(engine, g_array_index(answer->atoms, Atom, 0), result);
    }
}

/* A value that the surrounding expression is likely to accept, where the true one does not matter. */
static void give_placeholder(Engine *engine, Gives gives, DATA_OBJECT *result) {
    if (gives == GIVES_LIST)
        EnvSetMultifieldErrorValue(engine->clips, result);
    else if (gives == GIVES_TEXT)
        give_atom(engine, atom_string("2000-01-01T00:00:00"), result);
    else
        give_atom(engine, gives == GIVES_FLAG || gives == GIVES_OBJECT ? atom_flag(false) : atom_float(1), result);
}

static void call_host(void *clips, DATA_OBJECT *result) {
    Engine *engine = engine_of(clips);
    const HostFunction *function = GetEnvironmentFunctionContext(clips);
    guint base = engine->arguments->len;
    bool answered = false;
    engine->called_host = true;
    if (engine->phase == PHASE_LIVE && !engine_stopped(engine) && push_arguments(engine, function)) {
        size_t count = engine->arguments->len - base;
        HostCall call = {function,
                         count ? &g_array_index(engine->arguments, Atom, base) : NULL,
                         count,
                         engine->attempt->activation,
                         engine->attempt->in_place,
                         engine->kept,
                         engine->calls_made[function->id]++};
        answered = ask_host(engine, &call);
        if (answered)
            give_answer(engine, &call, result);
    }
    g_array_set_size(engine->arguments, base);
    if (!answered)
        give_placeholder(engine, function->gives, result);
}

/* Gives its second argument. The first is the index of the rule on whose left side it stands. */
static void in_turn(void *clips, DATA_OBJECT *result) {
    Engine *engine = engine_of(clips);
    uint32_t outer = engine->matching;
    engine->matching = (uint32_t)EnvRtnLong(clips, 1);
    EnvRtnUnknown(clips, 2, result);
    engine->matching = outer;
}

void engine_define_calls(Engine *engine) {
    EnvDefineFunction(engine->clips, FUNCTION_IN_TURN, 'u', (int (*)(void *))(AnyFunction)in_turn, FUNCTION_IN_TURN);
    for (FunctionId id = 0; id < FUNCTION_COUNT; id++) {
        const HostFunction *function = host_function(id);
        EnvDefineFunctionWithContext(engine->clips, function->name, 'u', (int (*)(void *))(AnyFunction)call_host,
                                     function->name, (void *)function);
    }
}
