#include "engine/explain/origin.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/explain/constant_inputs.h"
#include "engine/explain/library_functions.h"
#include "kernel/compare.h"
#include "model/formula/array_paths.h"
#include "model/load.h"

static const char *find_setting(const Model *model, uint32_t resource) {
    const char *found = NULL;
    for (const char *const *setting = model->options.settings; setting && *setting; setting++) {
        g_autofree char *path = g_strndup(*setting, strcspn(*setting, "="));
        g_autoptr(GArray) ids = array_paths_find(model, g_strstrip(path));
        for (guint i = 0; i < ids->len; i++)
            if (g_array_index(ids, uint32_t, i) == resource)
                found = *setting;
    }
    return found;
}

void origin_describe_constant(Reason *reason, const Model *model, uint32_t resource) {
    const Resource *of = &model->plan.resources[resource];
    reason->time = TIME_NONE;
    if ((reason->text = find_setting(model, resource))) {
        reason->source = SOURCE_SETTING;
        return;
    }
    reason->source = of->supply == SUPPLY_CONSTANT ? SOURCE_CONSTANT : SOURCE_INITIAL;
    const Node *written = constant_inputs_formula(model, resource);
    reason->where = written && written->where.file ? written->where : of->where;
    reason->text = written ? written->text : NULL;
}

bool origin_describe_row(Reason *reason, const Replay *replay, uint32_t resource, bool match_value) {
    const Resource *of = &replay->plan->resources[resource];
    const Structure *structure = replay->model->structure;
    for (guint i = 0; of->answerable && i < replay->answers->len; i++) {
        const Answer *answer = &g_array_index(replay->answers, Answer, i);
        if (answer->resource == model_whole_id(replay->model, resource) && answer->time == reason->time &&
            (!match_value ||
             (structure ? structure_from_whole(structure, resource, answer->value) : answer->value) == reason->value)) {
            reason->source = SOURCE_ANSWER;
            return true;
        }
    }
    const Series *series = of->details->series;
    const Time *row = series && series->count
                          ? bsearch(&reason->time, series->times, series->count, sizeof(Time), compare_times)
                          : NULL;
    if (!row || (match_value && series->values[row - series->times] != reason->value))
        return false;
    uint32_t line = series->lines[row - series->times];
    reason->source = line ? SOURCE_DATA : SOURCE_GAP;
    reason->where = (Location){.file = series->origin, .line = line};
    return true;
}

void origin_name_process(Reason *reason, const Plan *plan, uint32_t process, uint32_t step) {
    const Process *of = &plan->processes[process];
    reason->process = of->path;
    reason->where = of->where;
    reason->track_step = of->steps[step].name;
}

/* The `unless` that sent an initiator to this step, or NO_ID. */
static uint32_t find_unless(const Plan *plan, const Process *track, const TracedStep *traced_step) {
    const Step *left =
        traced_step->test && track->trigger == TRIGGER_TRACK ? &track->steps[traced_step->test->end.step] : NULL;
    bool cut = left && left->unless != NO_ID && left->otherwise == traced_step->end.step &&
               g_str_equal(plan->conditions[left->unless].part.text, traced_step->test->end.text);
    return cut ? left->unless : NO_ID;
}

const Condition *origin_find_condition(const Plan *plan, const TracedStep *traced_step) {
    const Process *process = &plan->processes[traced_step->end.process];
    uint32_t condition = traced_step->end.cause != CAUSE_CONDITION ? find_unless(plan, process, traced_step)
                         : process->trigger == TRIGGER_WHEN        ? process->condition
                                                                   : process->steps[traced_step->end.step].until;
    return condition == NO_ID ? NULL : &plan->conditions[condition];
}

static const char *describe_clock(const Plan *plan, const Process *process, Arena *arena) {
    char period[TIME_TEXT_SIZE];
    if (process->trigger == TRIGGER_EVERY)
        return arena_printf(arena, "it was due, as it is every %s",
                            duration_format(plan->clocks[process->clock].period, period));
    if (process->trigger == TRIGGER_TRACK)
        return "an initiator came to this step";
    return process->trigger == TRIGGER_AT ? "it was due, by its 'at'" : "it was due, by its 'wait'";
}

static void describe_cause(Reason *reason, const Plan *plan, const TracedStep *traced_step, Arena *arena) {
    static const char *const causes[] = {
        [CAUSE_CLOCK] = "clock", [CAUSE_CONDITION] = "condition", [CAUSE_NEED] = "need", [CAUSE_CHANGE] = "change"};
    const Condition *condition = origin_find_condition(plan, traced_step);
    reason->cause = causes[condition ? CAUSE_CONDITION : traced_step->end.cause];
    if (condition) {
        reason->because = arena_printf(
            arena, "%s: %s", condition->kind == CONDITION_UNLESS ? "a wait was cut short" : "its condition held",
            condition->part.text);
    } else if (traced_step->end.cause == CAUSE_CHANGE && plan->processes[traced_step->end.process].condition == NO_ID) {
        Ids outputs = plan->processes[traced_step->end.process].steps->outputs;
        reason->because = plan->resources[outputs.items[0]].supply == SUPPLY_FLOW &&
                                  !plan->resources[plan->resources[outputs.items[0]].flow].solved
                              ? "an override of something that its rate reads began or ended"
                              : "it runs on between its ticks, as adaptive stocks do";
    } else if (traced_step->end.cause == CAUSE_CHANGE) {
        reason->because = plan->processes[traced_step->end.process].trigger == TRIGGER_WHEN
                              ? "a step began, or something that it reads was written"
                              : "something that its rate reads was written, or had lapsed";
    } else if (traced_step->end.cause != CAUSE_NEED) {
        reason->because = describe_clock(plan, &plan->processes[traced_step->end.process], arena);
    } else {
        uint32_t needer = traced_step->needer ? traced_step->needer->end.process : NO_ID;
        reason->because =
            arena_printf(arena, "%s was needed%s%s", plan->resources[traced_step->end.resource].path,
                         needer == NO_ID ? "" : " by process ", needer == NO_ID ? "" : plan->processes[needer].path);
    }
}

static void add_detail(Reason *reason, DetailKind kind, const char *name, const char *text) {
    Detail detail = {kind, name, text, NULL};
    g_array_append_val(reason->details, detail);
}

static void add_local(Reason *reason, const Local *local, double value, Arena *arena) {
    char text[VALUE_TEXT_SIZE], length[TIME_TEXT_SIZE];
    bool is_wait = g_str_equal(local->name, "remaining") && g_str_equal(local->type->unit, "us");
    if (is_wait && value > 0 && value < (double)TIME_NEVER)
        add_detail(reason, DETAIL_LOCAL, local->name,
                   arena_string(arena, duration_format((Duration){.micros = (Time)value}, length)));
    else if (!is_wait)
        add_detail(reason, DETAIL_LOCAL, local->name,
                   arena_printf(arena, "%s%s%s", value_format(local->type, value, text), *local->type->unit ? " " : "",
                                local->type->unit));
}

Detail origin_read_call(const char *note, Arena *arena) {
    const char *feed = strchrnul(note, '\n');
    return (Detail){DETAIL_CALL, arena_text(arena, note, feed - note), feed + (*feed != '\0'), NULL};
}

const char *origin_find_shortfall(const Event *event, Arena *arena) {
    if (event->kind != EVENT_READ_WINDOW || duration_is_zero(event->length) ||
        event->time <= time_add(event->now, event->length, -1))
        return NULL;
    char passed[TIME_TEXT_SIZE], length[TIME_TEXT_SIZE];
    duration_format(event->length, length);
    return event->time >= event->now
               ? arena_printf(arena, "none of its %s has passed", length)
               : arena_printf(arena, "only %s of its %s has passed",
                              duration_format((Duration){.micros = event->now - event->time}, passed), length);
}

static void add_notes(Reason *reason, const Plan *plan, const TracedStep *traced_step, Arena *arena) {
    guint fired = 0;
    for (const TraceEvent *mark = traced_step->first; mark; mark = mark->next) {
        const char *text = mark->event.text;
        char value[VALUE_TEXT_SIZE];
        if (!mark->is_note) {
            if (mark->event.kind == EVENT_LOCAL)
                add_local(reason, &plan->processes[traced_step->end.process].locals[mark->event.resource],
                          mark->event.value, arena);
            else if (mark->event.kind == EVENT_DREW)
                add_detail(reason, DETAIL_DRAW, text,
                           arena_string(arena, value_format_number(mark->event.value, value)));
        } else if (mark->note == NOTE_FIRED) {
            const TracedFiring *firing = &g_array_index(reason->account.firings, TracedFiring, fired++);
            g_array_append_vals(reason->details, &(Detail){DETAIL_RULE, text, firing->matched, firing}, 1);
        } else if (mark->note == NOTE_CALL) {
            g_array_append_vals(reason->details, (Detail[]){origin_read_call(text, arena)}, 1);
        } else if (mark->note == NOTE_PRINTED) {
            add_detail(reason, DETAIL_PRINTED, NULL, text);
        }
    }
}

void origin_describe_act(Reason *reason, const Plan *plan, const TracedStep *traced_step, Arena *arena) {
    const Step *step = &plan->processes[traced_step->end.process].steps[traced_step->end.step];
    if (traced_step->end.kind != EVENT_ABANDONED)
        describe_cause(reason, plan, traced_step, arena);
    reason->has_rules = step->executor && step->executor->rule_count;
    if (reason->has_rules)
        reason->account =
            rule_account_new(plan, traced_step, reason->source == SOURCE_FAILURE ? NULL : reason->path, arena);
    reason->executor = step_executor_key(step);
    reason->executor_origin = step->origin;
    /* A port that is bound to the resource of its name needs no line. */
    for (const Part *part = step->parts; part < step->parts + step->part_count; part++)
        if (part->text && (step->has_formulas || g_strcmp0(part->name, part->text) != 0))
            add_detail(reason, DETAIL_FORMULA, part->name, part->text);
    for (const LibraryFunction *function = NULL; (function = library_function_next(step, function));)
        add_detail(reason, DETAIL_FORMULA, function->call, function->meaning);
    uint32_t condition = plan->processes[traced_step->end.process].condition;
    const Rate *rate =
        traced_step->end.cause == CAUSE_CHANGE && condition != NO_ID ? plan->conditions[condition].rate : NULL;
    for (uint32_t i = 0; rate && i < rate->held_count; i++)
        add_detail(reason, DETAIL_FORMULA, rate->held[i].text,
                   rate->held[i].renewed_by == NO_ID ? "as at the stock's last tick"
                                                     : "as at the stock's last tick, or at its own last write since");
    add_notes(reason, plan, traced_step, arena);
}
