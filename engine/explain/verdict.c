#include "engine/explain/verdict.h"

#include <math.h>

#include <inttypes.h>
#include <string.h>

#include "engine/build_check.h"
#include "engine/explain/eras.h"
#include "engine/explain/origin.h"
#include "engine/overrides.h"
#include "engine/rule_names.h"

enum { MOST_NAMED = 8 };

static situ_status refuse_several(const Inquiry *inquiry, const Plan *plan, const char *rule, const GArray *processes) {
    g_autoptr(GString) paths = g_string_new(NULL);
    for (guint i = 0; i < MIN(processes->len, MOST_NAMED); i++)
        g_string_append_printf(paths, "%s%s", i ? ", " : "",
                               plan->processes[g_array_index(processes, uint32_t, i)].path);
    if (processes->len > MOST_NAMED)
        g_string_append_printf(paths, " and %u more", processes->len - MOST_NAMED);
    return host_fail(inquiry->host, SITU_BAD_INPUT, "%u processes have the rule '%s', so name one with --process: %s",
                     processes->len, rule, paths->str);
}

/* Listens to a replay for the activations of one process. */
typedef struct {
    const Process *process;
    uint32_t id;
    GHashTable *rules; /* the names, by pointer, of the steps that are looked for */
    bool has_run;      /* in the instant under way */
    Time last;
} Lookout;

static void hear_note(void *context, uint32_t process, NoteKind kind, const char *text) {
    Lookout *lookout = context;
    lookout->has_run |= process == lookout->id && (kind == NOTE_NONE_FIRED ||
                                                   (kind == NOTE_FIRED && g_hash_table_contains(lookout->rules, text)));
}

static void hear_instant(void *context, Time now, G_GNUC_UNUSED const Row *rows, G_GNUC_UNUSED size_t count) {
    Lookout *lookout = context;
    lookout->last = lookout->has_run ? now : lookout->last;
    lookout->has_run = false;
}

/* The last instant of the era before `until` in which the process may have tried the rule, or TIME_NONE. It goes back
 * a snapshot at a time. */
static Time find_activation(Inquiry *inquiry, const Era *era, uint32_t process, const char *rule, Time until) {
    Replay *replay = era->replay;
    g_autoptr(GHashTable) rules = g_hash_table_new(NULL, NULL);
    Lookout lookout = {&replay->plan->processes[process], process, rules, false, TIME_NONE};
    for (const Step *step = lookout.process->steps; step < lookout.process->steps + lookout.process->step_count; step++)
        for (uint32_t i = step_has_rule(step, rule) ? step->executor->rule_count : 0; i-- > 0;)
            g_hash_table_add(rules, (char *)step->executor->rules[i]);
    for (Time first = MAX(era->segment.from, replay->plan->start);
         lookout.last == TIME_NONE && until > first && inquiry->status == SITU_OK; until = replay->began) {
        inquiry->status = replay_seek(replay, MIN(until, replay->plan->end) - 1) ? SITU_OK : SITU_BAD_INPUT;
        if (inquiry->status == SITU_OK && replay->began < first) /* the snapshot is of an earlier structure */
            inquiry->status = replay_advance(replay, first);
        replay->listener = (RunHost){.context = &lookout, .settled = hear_instant, .note = hear_note};
        if (inquiry->status == SITU_OK)
            inquiry->status = replay_advance(replay, until);
        replay->listener = (RunHost){0};
    }
    return inquiry->status == SITU_OK ? lookout.last : TIME_NONE;
}

static void add_short_windows(RuleVerdict *verdict, const Plan *plan, const TracedStep *traced_step, Arena *arena) {
    for (const TraceEvent *mark = traced_step->first; mark; mark = mark->next) {
        const char *shortfall = mark->is_note ? NULL : origin_find_shortfall(&mark->event, arena);
        char *sentence = shortfall ? arena_printf(arena, "a window over %s is short: %s",
                                                  plan->resources[mark->event.resource].path, shortfall)
                                   : NULL;
        if (sentence && !g_ptr_array_find_with_equal_func(verdict->short_windows, sentence, g_str_equal, NULL))
            g_ptr_array_add(verdict->short_windows, sentence);
    }
}

static void find_overrides(const GArray *firings, const Replay *replay, Time time) {
    for (guint i = 0; firings && i < firings->len; i++) {
        const GArray *effects = g_array_index(firings, TracedFiring, i).effects;
        for (guint k = 0; k < effects->len; k++) {
            RuleEffect *effect = &g_array_index(effects, RuleEffect, k);
            if (effect->resource != NO_ID && effect->kind != NOTE_OVERRULED)
                effect->override = overrides_find(replay->model, replay->overrides, effect->resource, NAN, time);
        }
    }
}

/* False if the process did not try the rule in this instant. */
static bool judge_instant(Inquiry *inquiry, Era *era, uint32_t process, Time time, RuleVerdict *verdict) {
    const Plan *plan = era->replay->plan;
    const InstantTrace *trace =
        eras_question(inquiry, time, (TraceQuestion){process, verdict->rule ? verdict->rule : ""});
    const TracedStep *found = trace ? instant_trace_last_with_rules(trace) : NULL;
    while (found && (found->end.process != process ||
                     !step_has_rule(&plan->processes[process].steps[found->end.step], verdict->rule)))
        found = found->earlier_with_rules;
    if (!found)
        return false;
    const Step *step = &plan->processes[process].steps[found->end.step];
    verdict->time = time;
    verdict->run = eras_ancestor(inquiry, era);
    verdict->model = era->replay->model;
    verdict->trace = trace;
    verdict->traced_step = found;
    verdict->track_step = step->name;
    verdict->executor = step->executor;
    verdict->account = rule_account_new(plan, found, NULL, inquiry->arena);
    find_overrides(verdict->account.firings, era->replay, time);
    verdict->failure = instant_trace_failure(trace);
    verdict->gave_way = found->end.kind == EVENT_ABANDONED && !found->has_failed;
    for (const TraceEvent *mark = found->first; mark; mark = mark->next)
        if (mark->is_note && mark->note == NOTE_CALL)
            g_array_append_vals(verdict->calls, (Detail[]){origin_read_call(mark->event.text, inquiry->arena)}, 1);
    add_short_windows(verdict, plan, found, inquiry->arena);
    return true;
}

static bool judge_era(Inquiry *inquiry, Era *era, Time until, RuleVerdict *verdict) {
    const Plan *plan = era->replay->plan;
    g_autoptr(GArray) processes = rule_names_find(plan, verdict->rule, verdict->process);
    if (!processes->len)
        return false;
    uint32_t process = g_array_index(processes, uint32_t, 0);
    Ids outputs = plan->processes[process].steps->outputs;
    if (outputs.count && outputs.items[0] < plan->named_count &&
        !build_check_covers(era->replay, model_whole_id(era->replay->model, outputs.items[0])))
        inquiry->status = SITU_BAD_INPUT;
    /* An instant that failed is never settled, so only a trace tells of it. */
    if (eras_failed_at(inquiry, until - 1) && judge_instant(inquiry, era, process, --until, verdict))
        return true;
    while ((until = find_activation(inquiry, era, process, verdict->rule, until)) != TIME_NONE)
        if (judge_instant(inquiry, era, process, until, verdict))
            return true;
    return false;
}

situ_status verdict_find(Inquiry *inquiry, const char *rule, const char *process, Time time,
                         const RuleVerdict **verdict) {
    char text[TIME_TEXT_SIZE];
    Era *era = eras_admit(inquiry, time, time_format(time, text));
    if (!era)
        return inquiry->status;
    const Plan *plan = era->replay->plan;
    g_autoptr(GArray) processes = rule_names_find(plan, rule, process);
    if (processes->len != 1)
        return processes->len ? refuse_several(inquiry, plan, rule, processes)
                              : rule_names_refuse(inquiry->host, plan, "the model that made that time", rule, process);
    if (!eras_vouch(inquiry, era))
        return SITU_BAD_INPUT;
    RuleVerdict *found = ARENA_NEW(inquiry->arena, RuleVerdict, 1);
    *found = (RuleVerdict){.asked = time,
                           .process = plan->processes[g_array_index(processes, uint32_t, 0)].path,
                           .rule = rule,
                           .calls = arena_array(inquiry->arena, sizeof(Detail)),
                           .short_windows = arena_pointers(inquiry->arena)};
    *verdict = found;
    for (Time until = time + 1; era && inquiry->status == SITU_OK;) {
        if (judge_era(inquiry, era, until, found))
            return inquiry->status;
        until = era->segment.from;
        era = until > plan->start ? era_at(inquiry, until - 1) : NULL;
    }
    if (inquiry->status != SITU_OK)
        return inquiry->status;
    return host_fail(inquiry->host, SITU_BAD_INPUT,
                     "process '%s' has not tried %s by %s: it was neither due nor needed", found->process,
                     rule ? "that rule" : "its rules", text);
}
