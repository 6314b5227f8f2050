/* Collects the bounds that rules state. */
#include "expert/clips/inside.h"

#include <math.h>

#include "expert/check/reading.h"

/* The output, its element's words and the number, each of which may be computed. False if they are none of these. */
static bool read_arguments(Engine *engine, Atom atoms[PORT_MOST_KEYS + 2], uint32_t *count) {
    for (struct expr *next = EvaluationData(engine->clips)->CurrentExpression->argList; next; next = next->nextArg) {
        DATA_OBJECT value;
        if (EvaluateExpression(engine->clips, next, &value) || *count == PORT_MOST_KEYS + 2 ||
            !engine_atom((struct field){value.type, value.value}, &atoms[*count]))
            return false;
        if (!atoms[(*count)++].text && next->nextArg)
            return false;
    }
    return *count > 1;
}

static const Port *find_output(const Wiring *wiring, const Atom *words, uint32_t count) {
    uint32_t first = reading_port(wiring->outputs, wiring->output_count, words[0].text);
    const Port *port = first == NO_PORT ? NULL : &wiring->outputs[first];
    if (!port || port->type->kind != VALUE_NUMBER || port_key_count(port) != count - 1)
        return NULL;
    if (!port->array)
        return port;
    g_autoptr(GString) name = g_string_new(port->array);
    for (uint32_t i = 1; i < count; i++)
        g_string_append(g_string_append_c(name, i > 1 ? ',' : '['), words[i].text);
    return g_hash_table_lookup(wiring->elements, g_string_append_c(name, ']')->str);
}

static void refuse(Engine *engine, const char *function, const Atom *atoms, uint32_t count, const char *cause) {
    g_autoptr(GString) call = g_string_new(function);
    for (uint32_t i = 0; i < count; i++)
        atom_append(g_string_append_c(call, ' '), atoms[i]);
    engine_fail(engine, "(%s): %s", call->str, cause);
}

static void state_bound(Engine *engine, bool is_upper) {
    const char *function = is_upper ? OUTLINE_AT_MOST : OUTLINE_AT_LEAST;
    RuleReport *report = &engine->report;
    Atom atoms[PORT_MOST_KEYS + 2];
    uint32_t count = 0;
    if (engine->phase == PHASE_CLEARING || engine_stopped(engine))
        return;
    if (!EngineData(engine->clips)->ExecutingRule || EngineData(engine->clips)->JoinOperationInProgress) {
        engine_fail(engine, "'%s' is an action, and belongs after the '=>' of a rule", function);
        return;
    }
    if (!read_arguments(engine, atoms, &count)) {
        engine_fail(engine, "'%s' takes an output and one number, as in (%s release 2.5)", function, function);
        return;
    }
    const Wiring *wiring = engine->attempt->wiring;
    const Port *port = find_output(wiring, atoms, count - 1);
    uint32_t firing = report->firings->len - 1, rule = engine_rule_of(engine, firing);
    bool is_shipped = form_is_shipped(engine->outline->rules->pdata[rule]);
    if (!port && is_shipped)
        return; /* a process need not take all the outputs of a shipped rule set */
    port = port && port->optional && !is_shipped ? NULL : port;
    if (!port || atoms[count - 1].text || !isfinite(atoms[count - 1].number)) {
        refuse(engine, function, atoms, count,
               port ? "a bound is a finite number" : "there is no such output or element to bound");
        return;
    }
    RankedBound bound = {(uint32_t)(port - wiring->outputs), firing,
                         g_array_index(engine->rules, LoadedRule, rule).salience, is_upper, atoms[count - 1].number};
    g_array_append_val(report->bounds, bound);
    engine_spend(engine, 1);
}

static void at_least(void *clips) { state_bound(engine_of(clips), false); }

static void at_most(void *clips) { state_bound(engine_of(clips), true); }

void engine_define_bounds(Engine *engine) {
    const char *const names[] = {OUTLINE_AT_LEAST, OUTLINE_AT_MOST};
    const AnyFunction functions[] = {(AnyFunction)at_least, (AnyFunction)at_most};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (outline_names_bound(engine->outline, names[i]))
            EnvDefineFunction(engine->clips, names[i], 'v', (int (*)(void *))functions[i], names[i]);
}
