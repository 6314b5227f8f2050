/* Making a run, and bringing it to `start`. */
#include <string.h>

#include "kernel/draws.h"
#include "kernel/fast/shortcuts.h"
#include "kernel/overrides.h"
#include "kernel/schedule/calendar.h"
#include "kernel/solver/solver.h"
#include "kernel/stocks.h"
#include "kernel/transit.h"

static int compare_answers(const void *a, const void *b) {
    const Answer *left = *(const Answer *const *)a, *right = *(const Answer *const *)b;
    if (left->time != right->time)
        return left->time < right->time ? -1 : 1;
    return (left > right) - (left < right);
}

/* By time, and otherwise as they were given. */
static Answer *sorted_answers(const Answer *answers, size_t count) {
    const Answer **order = memory_new(count, sizeof(Answer *));
    for (size_t i = 0; i < count; i++)
        order[i] = &answers[i];
    qsort(order, count, sizeof(Answer *), compare_answers);
    Answer *sorted = memory_new(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = *order[i];
    free(order);
    return sorted;
}

static ProcessState first_state(const Plan *plan, const Process *process) {
    const Step *step = process->steps;
    if (process->trigger == TRIGGER_TRACK)
        return (ProcessState){.due = TIME_NONE, .spare = NO_ID};
    uint32_t output = step->outputs.count ? step->outputs.items[0] : 0;
    bool lapses_on_shared_write =
        process->trigger == TRIGGER_ON_DEMAND && step->outputs.count && plan->resources[output].lapses_on_shared_write;
    return (ProcessState){.direct = !step_may_pull(step) && !step->needs.count ? step->program : (Program){0},
                          .due = process->trigger == TRIGGER_WAIT ? start_first_wait(process, plan->start) : TIME_NONE,
                          .to = process->to,
                          .output = output,
                          .repeats = process->trigger == TRIGGER_WHEN || lapses_on_shared_write,
                          .watched = process->calls.count > 0};
}

static void open_elements(Run *run) {
    const Plan *plan = run->plan;
    for (uint32_t i = 0; i < plan->process_count; i++) {
        run->machine.last_run[i] = TIME_NONE;
        run->cut_off[i] = TIME_NEVER;
        run->processes[i] = first_state(plan, &plan->processes[i]);
    }
    for (uint32_t i = 0; i < plan->condition_count; i++)
        run->conditions[i] = (ConditionState){.turn = NOT_CALLED,
                                              .standing = plan->conditions[i].kind != CONDITION_UNTIL &&
                                                          plan->conditions[i].kind != CONDITION_UNLESS,
                                              .is_rate = plan->conditions[i].kind == CONDITION_RATE,
                                              .first = NO_ID,
                                              .last = NO_ID,
                                              .cursor = NO_ID};
    for (uint32_t i = 0; i < plan->trail_count; i++)
        trail_open(&plan->trails[i], &run->trails[i], plan->start);
}

Time start_first_wait(const Process *process, Time from) {
    Time first = process->from > from ? process->from : from;
    return first < process->to ? first : TIME_NEVER;
}

/* The run's own copy, or NULL if every draw is left to its stream. */
static double *choose_uniforms(const Plan *plan, const RunOptions *options) {
    const double *handed = options->uniforms ? options->uniforms : plan->uniforms;
    if (handed && plan->draw_count)
        return memcpy(memory_new(plan->draw_count, sizeof *handed), handed, plan->draw_count * sizeof *handed);
    return plan->correlations ? draws_correlated(plan, options->seed, options->replicate) : NULL;
}

Run *run_new(const Plan *plan, const RunOptions *options) {
    Run *run = memory_new(1, sizeof *run);
    run->plan = plan;
    run->options = *options;
    run->options.answers = sorted_answers(options->answers, options->answer_count);
    run->options.uniforms = choose_uniforms(plan, options);
    run->monitor = options->host.monitor ? options->host.monitor : &run->own_monitor;
    run->monitor->process = NO_ID;
    run->time = plan->start;
    run->answered_until = run->last_answer = TIME_NONE;
    run->epoch = run->renewals = 1;
    run->relays = relays_new(plan);
    run->calendar = WHEEL_EMPTY;
    run->work_checkpoint = UINT64_MAX;
    run->initials = memory_new(plan->resource_count, sizeof *run->initials);
    run->resources = memory_new(plan->resource_count, sizeof *run->resources);
    run->rows = memory_new(plan->resource_count, sizeof *run->rows);
    run->processes = memory_new_aligned(plan->process_count, sizeof *run->processes);
    run->lag_changes = memory_new(plan->trail_count, sizeof *run->lag_changes);
    run->clocks = memory_new(plan->clock_count, sizeof *run->clocks);
    run->step_ends = memory_new(plan->clock_count, sizeof *run->step_ends);
    run->cut_off = memory_new(plan->process_count, sizeof *run->cut_off);
    run->conditions = memory_new(plan->condition_count, sizeof *run->conditions);
    run->trails = memory_new(plan->trail_count, sizeof *run->trails);
    run->states = memory_new(plan->state_count, sizeof *run->states);
    run->machine = (Machine){.cells = memory_new_aligned(plan->resource_count / 2 + 1, 2 * sizeof(Cell)),
                             .now = plan->start,
                             .last_run = memory_new(plan->process_count, sizeof(Time)),
                             .step_ends = run->step_ends,
                             .written = memory_new(plan->resource_count, sizeof(uint32_t)),
                             .process = NO_ID,
                             .services = run_services,
                             .execute = execute_step};
    if (options->parameters && plan->derived_count) {
        size_t size = plan->derived_count * sizeof(double);
        run->machine.derived = run->options.parameters = memcpy(memory_new(1, size), options->parameters, size);
    } else {
        run->options.parameters = NULL;
        run->machine.derived = plan->derived;
    }
    run->machine.resource_states = (char *)run->resources;
    run->machine.condition_states = (char *)run->conditions;
    open_elements(run);
    stocks_open(run);
    if (plan->solving)
        solver_open(run);
    transits_open(run);
    if (options->shortcuts)
        shortcuts_lend(options->shortcuts, run);
    return run;
}

void run_free(Run *run) {
    if (!run)
        return;
    states_close(run);
    stocks_close(run);
    solver_close(run);
    transits_close(run);
    if (run->overrides)
        overrides_free(run);
    if (run->memo.content)
        run->memo.free(run->memo.content);
    wheel_free(&run->calendar);
    relays_free(&run->relays);
    if (run->options.shortcuts)
        run->options.shortcuts->work += run->work;
    for (uint32_t i = 0; i < run->plan->trail_count; i++)
        trail_close(&run->trails[i]);
    for (size_t i = 0; i < run->initiators.count; i++)
        free(run->initiators.items[i]);
    void *parts[] = {run->machine.cells,
                     run->machine.last_run,
                     run->machine.written,
                     (void *)run->options.answers,
                     (void *)run->options.uniforms,
                     run->earlier_stamps,
                     run->initials,
                     run->resources,
                     run->processes,
                     run->clocks,
                     run->step_ends,
                     run->cut_off,
                     run->conditions,
                     run->trails,
                     run->states,
                     run->initiators.items,
                     run->lag_changes,

                     run->due_clocks.items,
                     run->lapsed.items,
                     run->first_rows.items,
                     run->agenda.items,
                     run->late.items,
                     run->tests.items,
                     run->looping.items,
                     run->rows,
                     run->frames.items,
                     run->cause,
                     run->failure,
                     run->chain.items,
                     (void *)run->options.parameters};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        free(parts[i]);
    free(run);
}

static void set_initial(Run *run, uint32_t id, double value) {
    bool in_force = !isnan(value) && run->plan->resources[id].supply < SUPPLY_LASTING;
    run->initials[id] = value;
    run->machine.cells[id] = (Cell){value, value, TIME_NONE, in_force ? TIME_NEVER : TIME_NONE};
}

bool start_prepare(Run *run) {
    const Plan *plan = run->plan;
    run->prepared = true;
    for (uint32_t i = 0; i < plan->resource_count; i++) {
        const Resource *resource = &plan->resources[i];
        set_initial(run, i, resource->derivation ? run->machine.derived[resource->derivation] : resource->initial);
    }
    for (uint32_t i = 0; i < plan->drawn.count; i++) {
        run->drawing = plan->drawn.items[i];
        const Resource *resource = &plan->resources[run->drawing];
        if (!vm_run(run, resource->details->draw)) {
            program_outcome(run, resource->details->draw, &(Part){resource->path, NULL, resource->where});
            return false;
        }
        set_initial(run, run->drawing, run->machine.result);
        if (!resource_check(run, run->drawing, run->machine.result))
            return false;
    }
    for (uint32_t i = 0; i < plan->late_initial_count; i++)
        run->initials[plan->late_initials[i].resource] = NAN;
    return states_open(run);
}

static void recall(Run *run, uint32_t resource, Time time, double value, Time lapse, Origin origin) {
    cell_write(&run->machine.cells[resource], time, value, lapse);
    run->resources[resource].origin = origin;
    past_remember(run, resource, time, value, lapse);
}

static void recall_rows(Run *run, uint32_t resource) {
    const Resource *of = &run->plan->resources[resource];
    const Series *series = of->details->series;
    size_t rows = series ? calendar_first_row(series, run->time) : 0, row = rows && !of->trails.count ? rows - 1 : 0;
    const Answer *answer = run->options.answers, *last = answer + run->options.answer_count;
    for (;;) {
        while (answer < last && answer->time < run->time && answer->resource != resource)
            answer++;
        Time answered = answer < last && answer->time < run->time ? answer->time : TIME_NEVER;
        for (; row < rows && series->times[row] <= answered; row++)
            if (series->times[row] < answered)
                recall(run, resource, series->times[row], series->values[row], series_lapse(series, series->times[row]),
                       ORIGIN_DATA);
        if (answered == TIME_NEVER)
            return;
        const Answer *final = answer;
        for (; answer < last && answer->time == answered; answer++)
            final = answer->resource == resource ? answer : final;
        recall(run, resource, answered, final->value, answer_lapse(run, final), ORIGIN_ANSWER);
    }
}

void start_resource(Run *run, uint32_t id) {
    const Resource *resource = &run->plan->resources[id];
    if (resource->answerable)
        recall_rows(run, id);
    if (run->machine.cells[id].until == TIME_NEVER && run->machine.cells[id].stamp == TIME_NONE &&
        (resource->recorded || resource->trails.count))
        LIST_ADD(run->first_rows) = id;
    if (resource->upkeep)
        LIST_ADD(run->lapsed) = id;
}

bool start_afresh(Run *run) {
    const Plan *plan = run->plan;
    if (!start_prepare(run))
        return false;
    for (uint32_t i = 0; i < plan->named_count; i++)
        start_resource(run, i);
    for (uint32_t i = 0; i < plan->process_count; i++)
        if (plan->processes[i].trigger == TRIGGER_TRACK && !tracks_begin(run, i))
            return false;
    for (uint32_t i = 0; i < plan->condition_count; i++)
        condition_call(run, i);
    run->instant_pending = true;
    calendar_fill(run);
    return !run->failure;
}
