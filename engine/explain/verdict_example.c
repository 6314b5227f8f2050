/* Writes an activation down as an example for `situ test`. */
#include <math.h>
#include <string.h>

#include "engine/explain/json_parts.h"
#include "engine/explain/origin.h"
#include "engine/explain/verdict.h"
#include "executors/decision/trial.h"
#include "executors/decision/type.h"
#include "executors/given.h"
#include "expert/executor.h"

static void put_value(json_t *map, const char *name, const ValueType *type, double value) {
    g_autoptr(GString) text = g_string_new(NULL);
    port_append_value(&(Port){.type = type}, text, value);
    if (!isnan(value) && type->kind != VALUE_GEOMETRY)
        explained_put_text(map, name, text->str);
}

static const Event *find_event(const RuleVerdict *verdict, EventKind kind, uint32_t resource) {
    for (const TraceEvent *mark = verdict->traced_step->first; mark; mark = mark->next)
        if (!mark->is_note && mark->event.kind == kind && mark->event.resource == resource)
            return &mark->event;
    return NULL;
}

/* A table's cells may name more than its inputs. Those that this activation did not read are left out. */
static void put_named_in_cells(json_t *given, const RuleVerdict *verdict) {
    const DecisionTable *table = (const DecisionTable *)verdict->executor;
    model_lock(verdict->model);
    const DecisionTrial *trial = decision_trial_new(verdict->model, table);
    model_unlock(verdict->model);
    for (uint32_t i = 0; i < trial->input_count; i++) {
        const Port *port = &trial->inputs[i];
        uint32_t id = trial->resources[i], local = job_find_local(table->job, port->name);
        const Event *read = id != NO_ID      ? find_event(verdict, EVENT_READ, id)
                            : local != NO_ID ? find_event(verdict, EVENT_LOCAL, local)
                                             : NULL;
        const ValueType *type = id != NO_ID ? verdict->model->plan.resources[id].type : port->type;
        if (json_object_get(given, port->name))
            continue;
        if (read)
            put_value(given, port->name, type, read->value);
        else if (id != NO_ID && variable_is_constant(verdict->model->lowering->variables->pdata[id]))
            put_value(given, port->name, type, instant_trace_before(verdict->trace, id).value);
        else if (id == NO_ID && g_str_equal(port->name, "time"))
            explained_put_time(given, port->name, verdict->time);
    }
}

static json_t *list_atoms(const Form *line) {
    json_t *atoms = json_array();
    for (uint32_t i = 0; i < line->count; i++)
        json_array_append_new(atoms, form_is_number(line->items[i]) ? json_real(line->items[i]->number)
                                                                    : json_string(line->items[i]->text));
    return atoms;
}

/* The note has the answer as the rules saw it, with a line for each row. */
static void put_call(json_t *calls, Detail call, Arena *arena) {
    const HostFunction *function = host_function_named(arena_text(arena, call.name + 1, strcspn(call.name + 1, " )")));
    if (!function || host_function_needs_no_run(function))
        return;
    bool is_one = function->gives != GIVES_LIST && function->gives != GIVES_FACTS;
    Diagnostics *unheard = diagnostics_new(NULL);
    json_auto_t *rows = json_array();
    g_auto(GStrv) lines = g_strsplit(is_one || !g_str_equal(call.text, "nothing") ? call.text : "", "\n",
                                     function->gives == GIVES_FACTS ? -1 : 1);
    for (char **line = lines; *line; line++) {
        const Form *atoms = form_read_all(arena, unheard, *line, strlen(*line), (Location){0});
        if (atoms)
            json_array_append_new(rows, list_atoms(atoms));
    }
    diagnostics_free(unheard);
    json_t *first = json_array_get(rows, 0);
    json_object_set(calls, arena_text(arena, call.name + 1, strlen(call.name) - 2),
                    is_one                                   ? json_array_get(first, 0)
                    : function->gives == GIVES_LIST && first ? first
                                                             : rows);
}

/* A rule set also notes its outputs, in the units of its ports, and those notes then take the place of these. */
static void put_written(json_t *expect, const RuleVerdict *verdict, const Step *step) {
    for (uint32_t i = 0; i < step->targets.count; i++) {
        uint32_t id = step->targets.items[i];
        const Event *write = id == NO_ID ? NULL : find_event(verdict, EVENT_WROTE, id);
        const Port *port = &verdict->executor->outputs[i];
        if (write)
            put_value(expect, port->name, verdict->model->plan.resources[id].type, write->value);
        else if (id != NO_ID)
            json_object_set_new(expect, port->name, json_null());
    }
}

char *verdict_example(const RuleVerdict *verdict) {
    const Event *end = &verdict->traced_step->end;
    const Step *step = &verdict->model->plan.processes[end->process].steps[end->step];
    json_t *given = json_object(), *calls = json_object(), *expect = json_object(), *fires = json_array();
    json_auto_t *fired = json_object();
    put_written(expect, verdict, step);
    Arena *arena = arena_new();
    for (const TraceEvent *mark = verdict->traced_step->first; mark; mark = mark->next) {
        if (mark->is_note && mark->note == NOTE_GIVEN) {
            Detail port = origin_read_call(mark->event.text, arena);
            bool is_output = *port.name == GIVEN_OUTPUT_MARK;
            explained_put_text(is_output ? expect : given, port.name + is_output, port.text);
        } else if (mark->is_note && mark->note == NOTE_CALL) {
            put_call(calls, origin_read_call(mark->event.text, arena), arena);
        } else if (mark->is_note && mark->note == NOTE_FIRED && !json_object_get(fired, mark->event.text)) {
            json_object_set_new(fired, mark->event.text, json_true());
            json_array_append_new(fires, json_string(mark->event.text));
        }
    }
    arena_free(arena);
    if (step_is_decision_table(step))
        put_named_in_cells(given, verdict);
    return explained_dump(json_pack("{so so so so}", "given", given, "calls", calls, "expect", expect, "fires", fires));
}
