#include "expert/check/stand_ins.h"

#include <string.h>

static const char *skip_spaces(const char *text) {
    while (g_ascii_isspace(*text))
        text++;
    return text;
}

/* A long query may be laid out differently in the two files. */
static bool same_words(const char *a, const char *b) {
    for (a = skip_spaces(a), b = skip_spaces(b); *a || *b;) {
        if (g_ascii_isspace(*a) || g_ascii_isspace(*b)) {
            a = skip_spaces(a);
            b = skip_spaces(b);
        } else if (*a++ != *b++) {
            return false;
        }
    }
    return true;
}

static bool stands_for(const StandIn *stand_in, const HostCall *call) {
    if (stand_in->function != call->function || stand_in->call->count != call->count + 1)
        return false;
    for (size_t i = 0; i < call->count; i++) {
        Atom written = atom_of_form(stand_in->call->items[i + 1]), given = call->arguments[i];
        if (written.text && given.text ? !same_words(written.text, given.text)
                                       : written.text || given.text || written.number != given.number)
            return false;
    }
    return true;
}

static Outcome answer_from_table(Host *host, const HostCall *call, HostAnswer *answer) {
    StandIns *table = (StandIns *)host;
    for (const StandIn *item = table->items; item < table->items + table->count; item++)
        if (stands_for(item, call)) {
            g_array_append_vals(answer->atoms, item->atoms, item->count);
            answer->columns = item->columns;
            return OUTCOME_DONE;
        }
    Outcome outcome =
        host_function_needs_no_run(call->function) ? table->model->answer(table->model, call, answer) : OUTCOME_NEED;
    if (outcome != OUTCOME_NEED)
        return outcome;
    table->missed = call->function;
    if (table->missed_call)
        host_append_call(table->missed_call, call);
    return OUTCOME_NEED;
}

static Outcome answer_shape(Host *self, const HostCall *call, HostAnswer *answer, double *key) {
    Host *model = ((StandIns *)self)->model;
    return model->shape ? model->shape(model, call, answer, key) : OUTCOME_DONE;
}

StandIns stand_ins_new(Host *model, const StandIn *items, size_t count, GString *missed_call) {
    return (StandIns){{answer_from_table, model->release, answer_shape}, model, items, count, NULL, missed_call};
}

bool stand_in_read_call(StandIn *stand_in, Arena *arena, Diagnostics *diagnostics, const char *text, Location where) {
    const Form *call = form_read_all(arena, diagnostics, text, strlen(text), where);
    if (!call)
        return false;
    stand_in->call = call = call->count == 1 && call->items[0]->kind == FORM_LIST ? call->items[0] : call;
    stand_in->function = host_function_named(form_head(call));
    if (!stand_in->function) {
        const char *names[FUNCTION_COUNT];
        for (FunctionId id = 0; id < FUNCTION_COUNT; id++)
            names[id] = host_function(id)->name;
        diagnostics_error(diagnostics, where, "'%s' is no function that a stand-in can answer", form_head(call));
        diagnostics_suggest(diagnostics, form_head(call), names, FUNCTION_COUNT);
        return false;
    }
    for (uint32_t i = 1; i < call->count; i++)
        if (!form_is_literal(call->items[i]))
            return diagnostics_error(diagnostics, where, "a stand-in names the values of its arguments, not '%.*s'",
                                     (int)call->items[i]->length, call->items[i]->source);
    return true;
}
