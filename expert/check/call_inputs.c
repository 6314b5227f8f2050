#include "expert/check/call_inputs.h"

#include <math.h>

#include "expert/check/reading.h"

enum { MOST_QUOTED_CHARACTERS = 70 };

typedef struct {
    guint taken, count;
} Choice;

/* The call, with `?` for each argument that is worked out. */
static char *skeleton_of(const Form *call) {
    GString *text = g_string_new(NULL);
    for (uint32_t i = 0; i < call->count; i++) {
        const Form *item = call->items[i];
        g_string_append_len(g_string_append_c(text, ' '), form_is_literal(item) ? item->source : "?",
                            form_is_literal(item) ? (gssize)item->length : 1);
    }
    return g_string_free(text, false);
}

static uint32_t count_columns(const Outline *outline, const char *relation) {
    uint32_t most = 1;
    for (guint i = 0; i < outline->patterns->len; i++) {
        const Form *pattern = g_array_index(outline->patterns, RuleUse, i).form;
        uint32_t fields = 0;
        for (uint32_t start = 1; g_str_equal(form_head(pattern), relation) && start < pattern->count;
             start = reading_field_end(pattern, start))
            fields++;
        most = MAX(most, fields);
    }
    return most;
}

static bool is_measure(const HostFunction *function) {
    return function->id >= FUNCTION_DISTANCE && function->id <= FUNCTION_CONTAINS;
}

static CallInput describe(const HostFunction *function, const Form *call, FormulaPorts formulas) {
    static const ValueType number = {VALUE_NUMBER, .unit = ""}, flag = {VALUE_FLAG, .unit = ""},
                           date = {VALUE_DATE, .unit = ""};
    CallInput input = {function, call, 1, .port = {function->name, &number, -INFINITY, .high = INFINITY}};
    input.is_open = function->id >= FUNCTION_SQL_VALUE && function->id <= FUNCTION_SQL_FACTS;
    if (function->id == FUNCTION_VALUE || function->id == FUNCTION_VALUE_OF) {
        formulas.describe(formulas.context, call->items[call->count - 1], &input.port);
    } else if (function->id == FUNCTION_MOMENT || function->id == FUNCTION_NOW) {
        input.port.type = function->id == FUNCTION_NOW ? &date : &flag;
    } else if (function->id == FUNCTION_RANDOM) {
        input.port.low = call->count == 3 && form_is_number(call->items[1]) ? call->items[1]->number : 0;
        input.port.high = call->count == 3 && form_is_number(call->items[2]) ? call->items[2]->number : INT32_MAX;
    } else if (is_measure(function)) {
        input.port.type = function->gives == GIVES_FLAG ? &flag : &number;
        input.port.low = 0;
    } else if (!input.is_open) {
        input.port.low = 0;
        input.port.high = 1;
    }
    return input;
}

CallInputs call_inputs_find(Arena *arena, const Outline *outline, FormulaPorts formulas) {
    GArray *items = arena_array(arena, sizeof(CallInput));
    GHashTable *by_form = arena_table(arena, NULL, NULL, NULL);
    g_autoptr(GHashTable) by_skeleton = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < outline->calls->len; i++) {
        const Form *call = g_array_index(outline->calls, RuleUse, i).form;
        const HostFunction *function = host_function_named(form_head(call));
        if (!function || (host_function_needs_no_run(function) && !(formulas.has_shapes && is_measure(function))))
            continue;
        g_autofree char *skeleton = skeleton_of(call);
        gpointer place = g_hash_table_lookup(by_skeleton, skeleton);
        if (!place) {
            g_hash_table_insert(by_skeleton, g_steal_pointer(&skeleton), place = GUINT_TO_POINTER(items->len + 1));
            CallInput input = describe(function, call, formulas);
            input.columns = function->gives == GIVES_FACTS ? count_columns(outline, call->items[1]->text) : 1;
            for (uint32_t column = 0; column < input.columns; column++) {
                input.answers = arena_array(arena, sizeof(Atom));
                g_array_append_val(items, input);
            }
        }
        g_hash_table_insert(by_form, (gpointer)call, place);
    }
    return (CallInputs){items->len ? &g_array_index(items, CallInput, 0) : NULL, items->len, by_form};
}

static bool may_be_empty(const HostFunction *function) {
    return function->gives == GIVES_LIST || function->gives == GIVES_FACTS;
}

double call_inputs_combinations(const CallInputs *inputs) {
    double count = 1;
    for (uint32_t i = 0; i < inputs->count; i += inputs->items[i].columns) {
        double answers = 1;
        for (uint32_t column = 0; column < inputs->items[i].columns; column++)
            answers *= inputs->items[i + column].answers->len;
        count *= answers + may_be_empty(inputs->items[i].function);
    }
    return count;
}

/* How many of the call's arguments are written in this form; -1 if it is another call. */
static int likeness(const Form *form, const HostCall *call) {
    int alike = 0;
    for (uint32_t i = 1; i < form->count && i <= call->count; i++) {
        if (!form_is_literal(form->items[i]))
            continue;
        Atom written = atom_of_form(form->items[i]), given = call->arguments[i - 1];
        if (g_strcmp0(written.text, given.text) != 0 || written.number != given.number)
            return -1;
        alike++;
    }
    return alike;
}

static const CallInput *find_input(const CallInputs *inputs, const HostCall *call) {
    const CallInput *best = NULL;
    int most = -1;
    for (uint32_t i = 0; i < inputs->count; i += inputs->items[i].columns) {
        int alike = inputs->items[i].function == call->function ? likeness(inputs->items[i].call, call) : -1;
        best = alike > most ? &inputs->items[i] : best;
        most = MAX(most, alike);
    }
    return best;
}

/* The choice at `*next`, which is made if the trial has not come so far before. */
static guint choose(TrialHost *host, guint *next, guint count) {
    if (*next == host->choices->len)
        g_array_append_vals(host->choices, &(Choice){host->random ? g_rand_int(host->random) % count : 0, count}, 1);
    guint taken = g_array_index(host->choices, Choice, (*next)++).taken;
    host->used = MAX(host->used, *next);
    return taken;
}

static Atom drawn_within(const HostCall *call, double wanted) {
    double drawn = call->count == 2 ? fmax(call->arguments[0].number, fmin(wanted, call->arguments[1].number)) : wanted;
    return (Atom){
        .kind = ATOM_INTEGER, .number = floor(drawn), .integer = (int64_t)fmax(-0x1p51, fmin(floor(drawn), 0x1p51))};
}

static char *quote(const char *call) {
    g_autofree char *start = g_utf8_substring(call, 0, MIN(g_utf8_strlen(call, -1), MOST_QUOTED_CHARACTERS));
    return g_strdup_printf("(%s%s)", start, g_str_equal(start, call) ? "" : "...");
}

static void tell(TrialHost *host, const char *call, const HostAnswer *answer) {
    g_autofree char *quoted = quote(call);
    GString *text = g_string_append(g_string_new(quoted), answer->atoms->len ? " =" : " = no row");
    for (guint i = 0; i < answer->atoms->len; i++)
        atom_append(g_string_append_c(text, ' '), g_array_index(answer->atoms, Atom, i));
    g_ptr_array_add(host->told, g_string_free(text, false));
}

static Outcome answer_in_trial(Host *self, const HostCall *call, HostAnswer *answer) {
    TrialHost *host = (TrialHost *)self;
    /* Even such a function needs a run if it is asked about a shape that changes. */
    Outcome outcome =
        host_function_needs_no_run(call->function) ? host->model->answer(host->model, call, answer) : OUTCOME_NEED;
    if (outcome != OUTCOME_NEED)
        return outcome;
    if (call->function->id == FUNCTION_BUFFER || call->function->id == FUNCTION_WKT)
        return host_give(answer, call->arguments[0]);
    g_autoptr(GString) text = g_string_new(NULL);
    host_append_call(text, call);
    const CallInput *input = find_input(host->inputs, call);
    if (!input) {
        host->guessed = host->guessed ? host->guessed : quote(text->str);
        return OUTCOME_NEED;
    }
    bool is_draw = call->function->id == FUNCTION_RANDOM;
    gpointer first = NULL;
    bool is_new = is_draw || !g_hash_table_lookup_extended(host->asked, text->str, NULL, &first);
    guint next = is_new ? host->used : GPOINTER_TO_UINT(first);
    if (is_new)
        g_hash_table_insert(host->asked, g_strdup(text->str), GUINT_TO_POINTER(next));
    bool is_empty = may_be_empty(call->function) && choose(host, &next, 2);
    answer->columns = call->function->gives == GIVES_FACTS ? input->columns : 0;
    for (const CallInput *column = input; !is_empty && column < input + input->columns; column++) {
        Atom atom = g_array_index(column->answers, Atom, choose(host, &next, column->answers->len));
        host_give(answer, is_draw ? drawn_within(call, atom.number) : atom);
        if (column->is_guess && !host->guessed)
            host->guessed = quote(text->str);
    }
    if (is_new && (input->answers->len > 1 || call->function->id != FUNCTION_NOW))
        tell(host, text->str, answer);
    return OUTCOME_DONE;
}

void trial_host_init(TrialHost *host, Host *model, const CallInputs *inputs) {
    *host = (TrialHost){{answer_in_trial, model->release, NULL},
                        model,
                        inputs,
                        .choices = g_array_new(false, false, sizeof(Choice)),
                        .asked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .told = g_ptr_array_new_with_free_func(g_free)};
}

void trial_host_clear(TrialHost *host) {
    g_array_unref(host->choices);
    g_hash_table_unref(host->asked);
    g_ptr_array_unref(host->told);
    g_free(host->guessed);
}

bool trial_host_advance(TrialHost *host) {
    guint kept = host->random ? 0 : host->used;
    while (kept && ++g_array_index(host->choices, Choice, kept - 1).taken ==
                       g_array_index(host->choices, Choice, kept - 1).count)
        kept--;
    g_array_set_size(host->choices, kept);
    host->used = 0;
    g_hash_table_remove_all(host->asked);
    g_ptr_array_set_size(host->told, 0);
    g_free(g_steal_pointer(&host->guessed));
    return kept > 0;
}
