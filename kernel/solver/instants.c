/* Shows the systems to an instant, and anchors those that it has changed. */
#include "kernel/overrides.h"
#include "kernel/schedule/activation.h"
#include "kernel/solver/crossings.h"
#include "kernel/solver/system_progress.h"
#include "kernel/stocks.h"

#define HEADWAY 1e-6 /* of the period */

enum {
    STEPS_PER_ANCHOR = 2000, /* after so many a tick becomes the anchor, so that a resumed run has little to repeat */
    MOST_CROSSINGS = 1000,   /* in a row without headway */
};

static void borrow(Run *run, uint32_t resource, uint32_t process) {
    LIST_ADD(run->solver->borrowed) = (BorrowedCell){resource, process, run->machine.cells[resource]};
}

/* Its `initial` may be worked out only in this instant. */
static bool is_new(const Run *run, const SystemProgress *progress, uint32_t stock) {
    return run->machine.now == run->plan->start || isnan(progress->amounts[stock]);
}

static bool show_stock(Run *run, SystemProgress *progress, uint32_t stock) {
    uint32_t id = progress->course.system->stocks[stock].resource;
    Time now = run->machine.now;
    Cell *cell = &run->machine.cells[id];
    if (is_new(run, progress, stock))
        return true;
    const RunOverride *set = now < run->plan->end ? override_at(run, id, now) : NULL;
    if (set) {
        progress->amounts[stock] = progress->shown[stock] = set->value;
        progress->is_anchored = false;
        resource_put(run, id, set->value, TIME_NEVER, ORIGIN_NONE);
        return true;
    }
    if (!resource_check(run, id, progress->shown[stock]))
        return false;
    if (now == run->plan->end)
        solver_enter_gain(run, progress, stock);
    if (now == run->plan->end || run->clocks[solver_rate_process(run->plan, id)->clock].next == now) {
        progress->ticks = true;
        resource_put(run, id, progress->shown[stock], TIME_NEVER, ORIGIN_NONE);
    } else if (progress->shown[stock] != cell->value) {
        borrow(run, id, NO_ID);
        if (run->tracer)
            run->earlier_stamps[id] = cell->stamp;
        cell_write(cell, now, progress->shown[stock], TIME_NEVER);
    }
    return true;
}

static bool has_inputs(const Run *run, const Step *step) {
    for (uint32_t i = 0; i < step->reads.count; i++)
        if (isnan(run->machine.cells[step->reads.items[i]].value))
            return false;
    return true;
}

/* Runs the formula, but leaves no mark of an activation. One that no system reads may fail, and then keeps its value.
 */
static bool show_formula(Run *run, uint32_t process, bool in_system) {
    Machine *machine = &run->machine;
    const Step *step = run->plan->processes[process].steps;
    if (!has_inputs(run, step))
        return true;
    size_t written = machine->written_count, borrowed = run->solver->borrowed.count;
    Time last_run = machine->last_run[process];
    for (uint32_t i = 0; i < step->outputs.count; i++)
        borrow(run, step->outputs.items[i], process);
    activation_begin(run, process, 0, NO_ID);
    bool done = program_run(run, step->program);
    if (run->overrides)
        done = overrides_end_step(run, done);
    if (!done && in_system)
        program_outcome(run, step->program, step->parts);
    if (!done)
        run->solver->borrowed.count = borrowed;
    if (run->tracer)
        run_tell(run, (Event){.kind = done ? EVENT_DONE : EVENT_ABANDONED, .cause = CAUSE_CHANGE, .resource = NO_ID});
    machine->written_count = written;
    machine->last_run[process] = last_run;
    return done || !in_system;
}

static bool show_formulas(Run *run, bool is_crossing) {
    const Solving *solving = run->plan->solving;
    bool all_are_due = true;
    for (uint32_t i = 0; all_are_due && i < solving->moving.count; i++) {
        uint32_t clock = run->plan->processes[solving->moving.items[i]].clock;
        all_are_due = clock != NO_ID && run->clocks[clock].next == run->machine.now;
    }
    for (uint32_t i = 0; !all_are_due && i < solving->moving.count; i++)
        if ((is_crossing || solving->shown[i] != SHOWN_AT_CROSSINGS) &&
            !show_formula(run, solving->moving.items[i], solving->shown[i] == SHOWN_SURELY))
            return false;
    return true;
}

static bool cross(Run *run, SystemProgress *progress) {
    Course *course = &progress->course;
    Equations conditions = course->system->conditions;
    for (const Equation *test = conditions.items; test < conditions.items + conditions.count; test++) {
        condition_call(run, test->condition);
        if (run->plan->conditions[test->condition].kind == CONDITION_WHEN)
            conditions_call(run, run->plan->processes[test->process].calls);
    }
    bool is_headway = (double)(run->machine.now - course->anchor) > HEADWAY * course->system->period;
    progress->crossings = is_headway ? 0 : progress->crossings + 1;
    char when[TIME_TEXT_SIZE];
    if (progress->crossings > MOST_CROSSINGS)
        run_fail(run,
                 "the stock '%s' cannot be solved beyond %s: it chatters, since each time that a condition fires it is "
                 "driven back over the threshold\n  Leave a gap between the 'when' that switches on and the one that "
                 "switches off.",
                 course_fastest(course)->path, time_format(run->machine.now, when));
    return !run->failure;
}

/* Up to this instant, before it changes anything. */
static void follow_samples(const Run *run) {
    for (SystemProgress *progress = run->solver->systems; progress < run->solver->systems + run->solver->count;
         progress++) {
        if (progress->samples.tallies && progress->is_anchored)
            samples_follow(&progress->samples, &progress->course, (double)(run->machine.now - progress->course.anchor));
        progress->samples.instant = run->machine.now;
    }
}

static bool judge_samples(const Solver *solver) {
    for (const SystemProgress *progress = solver->systems; progress < solver->systems + solver->count; progress++)
        if (!samples_judge(&progress->samples, &progress->course))
            return false;
    return true;
}

bool solver_open_instant(Run *run) {
    Solver *solver = run->solver;
    Time now = run->machine.now;
    bool is_crossing = false;
    if (solver->sampled)
        follow_samples(run);
    for (SystemProgress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
        for (uint32_t i = 0; i < progress->course.system->count; i++)
            if (!show_stock(run, progress, i))
                return false;
        is_crossing |= progress->crossing == now;
        if (progress->crossing == now && now < run->plan->end && !cross(run, progress))
            return false;
    }
    if (now == run->plan->end)
        return judge_samples(solver);
    return now == run->plan->start || show_formulas(run, is_crossing);
}

void solver_note_rates(Run *run) {
    for (size_t i = 0; i < run->rates.count; i++) {
        uint32_t stock = run->plan->conditions[run->rates.items[i]].rate->stock;
        if (run->plan->resources[stock].solved)
            run->solver->systems[run->solver->places[stock].system].is_called = true;
    }
}

/* A cell keeps its value if its process has run since, or if the run stops here. It then has a row. */
static void put_back(Run *run) {
    Solver *solver = run->solver;
    Machine *machine = &run->machine;
    for (size_t i = 0; i < solver->borrowed.count; i++) {
        BorrowedCell borrowed = solver->borrowed.items[i];
        const Resource *resource = &run->plan->resources[borrowed.resource];
        if (!run->stopping && (borrowed.process == NO_ID || machine->last_run[borrowed.process] != machine->now))
            machine->cells[borrowed.resource] = borrowed.cell;
        else if (resource->recorded || resource->trails.count)
            machine->written[machine->written_count++] = borrowed.resource;
    }
    solver->borrowed.count = 0;
}

bool solver_take_inputs(const Run *run, SystemProgress *progress) {
    const System *system = progress->course.system;
    uint64_t watchers = crossing_watchers(run, system);
    bool changed = watchers != progress->watchers;
    progress->watchers = watchers;
    for (uint32_t i = 0; i < system->inputs.count; i++) {
        double value = run->machine.cells[system->inputs.items[i]].value;
        changed |= value != progress->inputs[i] && !(isnan(value) && isnan(progress->inputs[i]));
        run->solver->values[system->inputs.items[i]] = progress->inputs[i] = value;
    }
    return changed;
}

static bool past_has_changed(const Run *run, const SystemProgress *progress) {
    const System *system = progress->course.system;
    bool changed = system->reads_past && (progress->ticks || progress->is_called);
    for (uint32_t i = 0; i < system->recalled.count; i++)
        changed |= run->machine.cells[system->recalled.items[i]].stamp == run->machine.now;
    return changed;
}

void solver_begin_course(SystemProgress *progress, Time anchor) {
    course_begin(&progress->course, anchor);
    progress->is_anchored = true;
    progress->searched = anchor;
    progress->crossing = TIME_NEVER;
}

static void anchor_now(const Run *run, SystemProgress *progress) {
    Course *course = &progress->course;
    for (uint32_t i = 0; i < course->system->count; i++) {
        if (is_new(run, progress, i))
            progress->amounts[i] = progress->shown[i] = run->machine.cells[course->system->stocks[i].resource].value;
        course->anchored[i] = course->bearings[i];
        course->anchored[i].amount = progress->amounts[i];
        if (!progress->is_anchored)
            course->anchored[i].peak = fmax(course->anchored[i].peak, fabs(progress->amounts[i]));
    }
    solver_begin_course(progress, run->machine.now);
    progress->known_at = run->machine.now;
}

/* A changed model may have a stock that is new, or whose rate reads something new, between two ticks. */
static Outcome make_ready(Run *run, const System *system) {
    Outcome outcome = OUTCOME_DONE;
    for (uint32_t i = 0; outcome == OUTCOME_DONE && i < system->count; i++) {
        const Process *rate = solver_rate_process(run->plan, system->stocks[i].resource);
        uint32_t process = (uint32_t)(rate - run->plan->processes);
        outcome = isnan(stock_flow(run, system->stocks[i].resource)->value)
                      ? readiness_activate(run, process, 0, NO_ID, CAUSE_CHANGE)
                      : readiness_gather(run, rate->steps->needs, process);
    }
    return outcome;
}

Outcome solver_close_instant(Run *run) {
    Solver *solver = run->solver;
    for (const SystemProgress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
        Outcome outcome = progress->is_anchored ? OUTCOME_DONE : make_ready(run, progress->course.system);
        if (outcome != OUTCOME_DONE)
            return outcome;
    }
    put_back(run);
    for (SystemProgress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
        if (solver_take_inputs(run, progress) || past_has_changed(run, progress) || !progress->is_anchored ||
            (run->overrides && overrides_turn_now(run)) || progress->crossing == run->machine.now ||
            (progress->ticks && progress->course.steps > STEPS_PER_ANCHOR))
            anchor_now(run, progress);
        progress->ticks = progress->is_called = false;
        if (progress->samples.tallies)
            samples_take_rows(&progress->samples, &progress->course, progress->shown);
    }
    return !run->stopping || judge_samples(solver) ? OUTCOME_DONE : OUTCOME_FAIL;
}
