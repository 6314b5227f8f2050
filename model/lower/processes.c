#include "model/lower/processes.h"

#include "kernel/compare.h"
#include "model/formula/constants.h"
#include "model/formula/ids.h"
#include "model/formula/object_steps.h"
#include "model/lower/outputs.h"
#include "model/lower/track.h"
#include "model/yaml/executor_keys.h"

const char *const PROCESS_KEYS[] = {"every",    "wait",        "at",       "when",       "on_demand",  "track",
                                    "from",     "to",          "priority", "test_every", "initiators", "local",
                                    "formulas", EXECUTOR_KEYS, "inputs",   "outputs",    "defaults",   "also",
                                    "hit",      "as_written",  "over",     NULL};
enum {
    TRIGGER_COUNT = TRIGGER_TRACK + 1,
    MOST_PRIORITY = 1000000000,
    MOST_LEVELS = 500000,
    MOST_FIRST_INITIATORS = 10000000
};

#define ONLY(trigger) (1U << (trigger))
static const struct {
    const char *key;
    unsigned triggers;
    const char *spelt;
} trigger_keys[] = {
    {"from", ONLY(TRIGGER_EVERY) | ONLY(TRIGGER_WAIT), "'every' and 'wait'"},
    {"to", ONLY(TRIGGER_EVERY) | ONLY(TRIGGER_WAIT) | ONLY(TRIGGER_AT), "'every', 'wait' and 'at'"},
    {"test_every", ONLY(TRIGGER_WHEN) | ONLY(TRIGGER_TRACK), "'when' and 'track'"},
    {"initiators", ONLY(TRIGGER_TRACK), "'track'"},
    {"local", ONLY(TRIGGER_TRACK), "'track'"},
};

/* The first keys of PROCESS_KEYS are the triggers, in the order of their enum. */
static void read_trigger(Model *model, ProcessDraft *job) {
    const char *found = NULL;
    for (int trigger = 0; trigger < TRIGGER_COUNT; trigger++) {
        const Node *node = node_get(job->spec, PROCESS_KEYS[trigger]);
        bool wanted = node != NULL;
        if (node && trigger == TRIGGER_ON_DEMAND)
            job->bad |= !node_flag(model->diagnostics, node, "'on_demand'", &wanted);
        if (wanted && found) {
            job->bad = !diagnostics_error(model->diagnostics, node_key(job->spec, PROCESS_KEYS[trigger])->where,
                                          "a process has one trigger, but this has both '%s' and '%s'", found,
                                          PROCESS_KEYS[trigger]);
        } else if (wanted) {
            found = PROCESS_KEYS[trigger];
            job->process->trigger = trigger;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(trigger_keys); i++) {
        const Node *key = node_key(job->spec, trigger_keys[i].key);
        if (key && !(trigger_keys[i].triggers & ONLY(job->process->trigger)))
            diagnostics_error(model->diagnostics, key->where, "'%s' goes only with %s", key->text,
                              trigger_keys[i].spelt);
    }
}

static void declare(Model *model, TreeObject *object, Member *member, Variable *shorthand) {
    ProcessDraft *job = ARENA_NEW(model->arena, ProcessDraft, 1);
    Process *process = ARENA_NEW(model->lowering->unranked, Process, 1);
    *process = (Process){.clock = NO_ID,
                         .condition = NO_ID,
                         .to = TIME_NEVER,
                         .object = object->index,
                         .path = shorthand ? shorthand->path : path_join(model, object, member->name),
                         .about = about_of(member->spec),
                         .where = member->where};
    *job = (ProcessDraft){.process = process,
                          .spec = member->spec,
                          .object = object,
                          .shorthand = shorthand,
                          .stock = shorthand && shorthand->spec->rate};
    g_ptr_array_add(model->lowering->jobs, job);
    if (!shorthand)
        member->bound = job;
    if (!shorthand && g_hash_table_add(model->lowering->checked, (void *)member->spec))
        executor_keys_check(model, member->spec, PROCESS_KEYS, "a process");
    read_trigger(model, job);
    if (job->process->trigger == TRIGGER_TRACK) {
        track_declare(model, job);
        return;
    }
    job->process->step_count = 1;
    job->drafts = ARENA_NEW(model->arena, StepDraft, 1);
    job->drafts->spec = job->spec;
    outputs_declare(model, job, job->drafts);
}

void processes_declare(Model *model) {
    for (uint32_t i = 0; i < model->tree.objects.count; i++) {
        TreeObject *object = model->tree.objects.items[i];
        for (uint32_t m = 0; m < object->processes.count; m++)
            declare(model, object, &object->processes.items[m], NULL);
        for (uint32_t m = 0; m < object->resources.count; m++) {
            Member *member = &object->resources.items[m], *twin = NULL;
            Variable *variable = member->bound;
            if (!variable->quantity || variable->spec->alias || (!variable->spec->executor && !variable->spec->rate))
                continue;
            if ((twin = tree_named(object->processes, member->name)) != NULL)
                diagnostics_error(model->diagnostics, twin->where,
                                  "the resource '%s' already has a process of this name", variable->path);
            declare(model, object, member, variable);
        }
    }
}

static uint32_t share_clock(Model *model, Clock clock) {
    const int64_t fields[] = {clock.from, clock.to, clock.period.micros, clock.period.months,
                              (int64_t)(intptr_t)clock.times};
    void *key = (void *)array_share(model, fields, sizeof fields);
    GArray *clocks = model->lowering->clocks;
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(model->lowering->clock_set, key));
    if (!place) {
        place = g_array_append_val(clocks, clock)->len;
        g_hash_table_insert(model->lowering->clock_set, key, GUINT_TO_POINTER(place));
    }
    return place - 1;
}

uint32_t clock_every(Model *model, Time from, Time to, Duration period) {
    return share_clock(model, (Clock){from, to, period, .times = NULL});
}

static bool read_times(Model *model, ProcessDraft *job, const Node *at) {
    uint32_t listed = at->kind == NODE_LIST ? at->count : 1, count = 0;
    Time *times = ARENA_NEW(model->lowering->scratch, Time, listed + 1);
    bool fine = listed || diagnostics_error(model->diagnostics, at->where, "'at' needs at least one time");
    for (uint32_t i = 0; i < listed; i++)
        fine &= constant_date(model, job->object, at->kind == NODE_LIST ? at->items[i] : at, "'at'", &times[i]);
    if (!fine)
        return false;
    qsort(times, listed, sizeof *times, compare_times);
    job->process->from = times[0];
    for (uint32_t i = 0; i < listed; i++)
        if (times[i] < job->process->to && (!count || times[i] != times[count - 1]))
            times[count++] = times[i];
    job->process->clock = share_clock(
        model,
        (Clock){.to = TIME_NEVER, .times = array_share(model, times, count * sizeof *times), .time_count = count});
    return true;
}

static bool read_schedule(Model *model, ProcessDraft *job) {
    Process *process = job->process;
    const Node *from = node_get(job->spec, "from"), *to = node_get(job->spec, "to"),
               *every = node_get(job->spec, "every");
    const Node *priority = node_get(job->spec, "priority"), *initiators = node_get(job->spec, "initiators");
    int64_t rank = 0, count = 1;
    Duration period = object_step(model, job->object);
    process->from = model->plan.start;
    bool fine =
        !priority || constant_integer(model, job->object, priority, "'priority'", -MOST_PRIORITY, MOST_PRIORITY, &rank);
    fine &= !initiators ||
            constant_integer(model, job->object, initiators, "'initiators'", 0, MOST_FIRST_INITIATORS, &count);
    fine &= !from || constant_date(model, job->object, from, "'from'", &process->from);
    fine &= !to || constant_date(model, job->object, to, "'to'", &process->to);
    fine &= !every || constant_period(model, job->object, every, "'every'", &period);
    process->priority = (int)rank;
    process->initiators = process->trigger == TRIGGER_TRACK ? (uint32_t)count : 0;
    if (fine && from && to && process->to < process->from)
        fine = diagnostics_error(model->diagnostics, to->where, "'to' is before 'from'");
    if (fine && process->trigger == TRIGGER_EVERY)
        process->clock = clock_every(model, process->from, process->to, period);
    return fine && (process->trigger != TRIGGER_AT || read_times(model, job, node_get(job->spec, "at")));
}

static int compare_ranks(const void *a, const void *b) {
    const Process *left = (*(const ProcessDraft *const *)a)->process,
                  *right = (*(const ProcessDraft *const *)b)->process;
    if (left->priority != right->priority)
        return left->priority > right->priority ? -1 : 1;
    return path_compare_arrays(left->path, right->path);
}

static void place_in_plan(Model *model) {
    Lowering *lowering = model->lowering;
    lowering->processes = ARENA_NEW(model->arena, Process, lowering->jobs->len);
    for (uint32_t id = 0; id < lowering->jobs->len; id++) {
        lowering->processes[id] = *job_at(model, id)->process;
        job_at(model, id)->process = &lowering->processes[id];
    }
    arena_clear(lowering->unranked);
}

void processes_schedule(Model *model) {
    Lowering *lowering = model->lowering;
    for (guint i = 0; i < lowering->jobs->len; i++) {
        job_at(model, i)->bad |= !read_schedule(model, job_at(model, i));
        arena_clear(lowering->scratch);
    }
    g_ptr_array_sort(lowering->jobs, compare_ranks);
    place_in_plan(model);
    for (uint32_t id = 0, level = 0; id < lowering->jobs->len; id++) {
        ProcessDraft *job = job_at(model, id);
        level += id && job->process->priority != job_at(model, id - 1)->process->priority;
        if (level == MOST_LEVELS)
            diagnostics_error(model->diagnostics, job->process->where,
                              "a model may have %d different priorities at most", MOST_LEVELS);
        job->id = id;
        job->process->level = level;
        if (job->process->clock != NO_ID)
            ids_add(model, &clock_at(model, job->process->clock)->members, id);
    }
}
