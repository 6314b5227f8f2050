#include "kernel/solver/solver.h"

#include <string.h>

#include "kernel/overrides.h"
#include "kernel/schedule/activation.h"
#include "kernel/solver/crossings.h"
#include "kernel/solver/gains.h"
#include "kernel/solver/samples.h"
#include "kernel/stocks.h"

#define HEADWAY 1e-6 /* of the period */

enum {
    STEPS_PER_ANCHOR = 2000, /* after so many a tick becomes the anchor, so that a resumed run has little to repeat */
    MOST_CROSSINGS = 1000,   /* in a row without headway */
};

/* A system in a run. */
typedef struct {
    Course course;
    bool is_anchored;  /* or else it has only its amounts, and is anchored at the next instant */
    Time searched;     /* up to here it has been solved, and has no crossing but `crossing` */
    Time crossing;     /* or TIME_NEVER */
    double *inputs;    /* as they were at the anchor */
    uint64_t watchers; /* likewise */
    Time known_at;     /* the time of `amounts` */
    double *amounts;   /* by stock, as the solver has them */
    double *shown;     /* and as the model sees them */
    bool ticks, is_called;
    uint32_t crossings;
    SampleWatch samples; /* if the system has any */
} Progress;

typedef struct {
    uint32_t resource, process;
    Cell cell;
} Borrowed;

typedef struct {
    uint32_t system, stock;
} Place;

typedef struct Solver {
    Progress *systems;
    uint32_t count;
    Place *places; /* by resource */
    double *values, *sizes, *sampled;
    Queue behind;            /* the systems, by how far they have come */
    LIST(Borrowed) borrowed; /* the cells that are to be put back after this instant */
    GainsListener *listener;
    void *context;
    TermSum *sums;
} Solver;

static const Process *rate_process(const Plan *plan, uint32_t stock) {
    return &plan->processes[plan->resources[plan->resources[stock].flow].producers.items[0]];
}

void solver_open(Run *run) {
    const Plan *plan = run->plan;
    Solver *solver = run->solver = memory_new(1, sizeof *solver);
    solver->systems = memory_new(plan->solving->count, sizeof *solver->systems);
    solver->places = memory_new(plan->named_count, sizeof *solver->places);
    solver->values = memory_new(plan->resource_count, sizeof *solver->values);
    solver->sizes = memory_new(plan->resource_count, sizeof *solver->sizes);
    while (solver->count < plan->solving->count) {
        const System *system = &plan->solving->systems[solver->count];
        Progress *progress = &solver->systems[solver->count];
        *progress = (Progress){.crossing = TIME_NEVER,
                               .inputs = memory_new(system->inputs.count, sizeof(double)),
                               .known_at = run->time,
                               .amounts = memory_new(system->count, sizeof(double)),
                               .shown = memory_new(system->count, sizeof(double))};
        for (uint32_t i = 0; i < system->count; i++)
            solver->places[system->stocks[i].resource] = (Place){solver->count, i};
        solver->count++;
        if (!course_open(&progress->course, run, system, solver->values, solver->sizes))
            return;
        if (system->sample_count && !solver->sampled)
            solver->sampled = memory_new(plan->resource_count, sizeof *solver->sampled);
        if (system->sample_count)
            samples_open(&progress->samples, &progress->course, solver->sampled);
    }
}

void solver_close(Run *run) {
    Solver *solver = run->solver;
    if (!solver)
        return;
    for (Progress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
        course_close(&progress->course);
        free(progress->inputs);
        free(progress->amounts);
        free(progress->shown);
        free(progress->samples.tallies);
    }
    void *parts[] = {solver->systems,        solver->places, solver->values,  solver->sizes, solver->behind.items,
                     solver->borrowed.items, solver->sums,   solver->sampled, solver};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        free(parts[i]);
}

void run_set_gains_listener(Run *run, GainsListener *listener, void *context) {
    if (!run->solver)
        return;
    run->solver->listener = listener;
    run->solver->context = context;
    if (!run->solver->sums)
        run->solver->sums = memory_new(run->plan->resource_count, sizeof(TermSum));
}

static void add_gains(const Solver *solver, Progress *progress, double to) {
    Course *course = &progress->course;
    if (solver->listener)
        gains_add(course, solver->sums, fmax(course->from, (double)(progress->known_at - course->anchor)), to);
}

static bool can_step(const Progress *progress) { return progress->crossing == TIME_NEVER && !progress->course.failure; }

static void repeat_step(const Solver *solver, Progress *progress) {
    Course *course = &progress->course;
    add_gains(solver, progress, course->to);
    course_step(course);
    progress->crossing = crossing_find(course, progress->searched);
    progress->searched = course->anchor + (Time)fmin(course->to, LONGEST_SPAN);
}

static void take_step(const Solver *solver, Progress *progress) {
    if (progress->samples.tallies)
        samples_follow(&progress->samples, &progress->course, progress->course.to);
    repeat_step(solver, progress);
}

/* Of the systems with conditions, the one that is furthest behind takes the next step, so that none has left a crossing
 * behind when it is found. The others go in one run each, since a crossing of theirs fails the run. */
static Time solve_until(Solver *solver, Time until) {
    solver->behind.count = 0;
    for (uint32_t i = 0; i < solver->count; i++) {
        const Progress *progress = &solver->systems[i];
        until = progress->crossing < until ? progress->crossing : until;
        if (progress->is_anchored && progress->searched < until && progress->course.system->conditions.count &&
            can_step(progress))
            queue_push(&solver->behind, (QueueEntry){progress->searched, i, 0});
    }
    while (queue_first_key(&solver->behind) < until) {
        QueueEntry entry = queue_pop(&solver->behind);
        Progress *progress = &solver->systems[entry.id];
        take_step(solver, progress);
        until = progress->crossing < until ? progress->crossing : until;
        if (can_step(progress))
            queue_push(&solver->behind, (QueueEntry){progress->searched, entry.id, 0});
    }
    for (Progress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
        while (progress->is_anchored && progress->searched < until && can_step(progress))
            take_step(solver, progress);
        until = progress->crossing < until ? progress->crossing : until;
    }
    return until;
}

static void take_amounts(const Solver *solver, Progress *progress, Time time) {
    Course *course = &progress->course;
    add_gains(solver, progress, (double)(time - course->anchor));
    const double *amounts = course_amounts(course, (double)(time - course->anchor));
    for (uint32_t i = 0; i < course->system->count; i++) {
        SolvedGains gains = {course->system->stocks[i].resource, progress->known_at, time, .first = progress->shown[i]};
        progress->amounts[i] = amounts[i];
        gains.last = progress->shown[i] = course_shown(course, i, amounts[i]);
        if (solver->listener && gains.from < time)
            gains_tell(course, solver->sums, i, gains, solver->listener, solver->context);
    }
    progress->known_at = time;
}

bool solver_advance(Run *run, Time *next, Time until) {
    Solver *solver = run->solver;
    Time goal = *next < until ? *next : until;
    goal = goal > run->time ? goal : run->time;
    Time reached = solve_until(solver, goal);
    const Progress *stuck = NULL;
    for (const Progress *progress = solver->systems; progress < solver->systems + solver->count; progress++)
        if (progress->is_anchored && progress->searched < (stuck ? stuck->searched : reached))
            stuck = progress;
    if (stuck) {
        run->time = stuck->searched > run->time ? stuck->searched : run->time;
        run_fail(run, "%s", stuck->course.failure);
        return false;
    }
    for (Progress *progress = solver->systems; progress < solver->systems + solver->count; progress++)
        if (progress->is_anchored)
            take_amounts(solver, progress, reached);
    *next = reached < goal ? reached : *next;
    return true;
}

static void enter_gain(Run *run, const Progress *progress, uint32_t stock) {
    uint32_t id = progress->course.system->stocks[stock].resource;
    if (progress->is_anchored && !isnan(stock_flow(run, id)->value))
        stock_set_earned(run, id, progress->shown[stock] - run->machine.cells[id].value);
}

void solver_pause(Run *run) {
    for (const Progress *progress = run->solver->systems; progress < run->solver->systems + run->solver->count;
         progress++)
        for (uint32_t i = 0; i < progress->course.system->count; i++)
            enter_gain(run, progress, i);
}

static void borrow(Run *run, uint32_t resource, uint32_t process) {
    LIST_ADD(run->solver->borrowed) = (Borrowed){resource, process, run->machine.cells[resource]};
}

/* Its `initial` may be worked out only in this instant. */
static bool is_new(const Run *run, const Progress *progress, uint32_t stock) {
    return run->machine.now == run->plan->start || isnan(progress->amounts[stock]);
}

static bool show_stock(Run *run, Progress *progress, uint32_t stock) {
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
        enter_gain(run, progress, stock);
    if (now == run->plan->end || run->clocks[rate_process(run->plan, id)->clock].next == now) {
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

static bool cross(Run *run, Progress *progress) {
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
    for (Progress *progress = run->solver->systems; progress < run->solver->systems + run->solver->count; progress++) {
        if (progress->samples.tallies && progress->is_anchored)
            samples_follow(&progress->samples, &progress->course, (double)(run->machine.now - progress->course.anchor));
        progress->samples.instant = run->machine.now;
    }
}

static bool judge_samples(const Solver *solver) {
    for (const Progress *progress = solver->systems; progress < solver->systems + solver->count; progress++)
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
    for (Progress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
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
        Borrowed borrowed = solver->borrowed.items[i];
        const Resource *resource = &run->plan->resources[borrowed.resource];
        if (!run->stopping && (borrowed.process == NO_ID || machine->last_run[borrowed.process] != machine->now))
            machine->cells[borrowed.resource] = borrowed.cell;
        else if (resource->recorded || resource->trails.count)
            machine->written[machine->written_count++] = borrowed.resource;
    }
    solver->borrowed.count = 0;
}

/* True if any has changed. */
static bool take_inputs(const Run *run, Progress *progress) {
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

static bool past_has_changed(const Run *run, const Progress *progress) {
    const System *system = progress->course.system;
    bool changed = system->reads_past && (progress->ticks || progress->is_called);
    for (uint32_t i = 0; i < system->recalled.count; i++)
        changed |= run->machine.cells[system->recalled.items[i]].stamp == run->machine.now;
    return changed;
}

static void begin_course(Progress *progress, Time anchor) {
    course_begin(&progress->course, anchor);
    progress->is_anchored = true;
    progress->searched = anchor;
    progress->crossing = TIME_NEVER;
}

static void anchor_now(const Run *run, Progress *progress) {
    Course *course = &progress->course;
    for (uint32_t i = 0; i < course->system->count; i++) {
        if (is_new(run, progress, i))
            progress->amounts[i] = progress->shown[i] = run->machine.cells[course->system->stocks[i].resource].value;
        course->anchored[i] = course->bearings[i];
        course->anchored[i].amount = progress->amounts[i];
        if (!progress->is_anchored)
            course->anchored[i].peak = fmax(course->anchored[i].peak, fabs(progress->amounts[i]));
    }
    begin_course(progress, run->machine.now);
    progress->known_at = run->machine.now;
}

/* A changed model may have a stock that is new, or whose rate reads something new, between two ticks. */
static Outcome make_ready(Run *run, const System *system) {
    Outcome outcome = OUTCOME_DONE;
    for (uint32_t i = 0; outcome == OUTCOME_DONE && i < system->count; i++) {
        const Process *rate = rate_process(run->plan, system->stocks[i].resource);
        uint32_t process = (uint32_t)(rate - run->plan->processes);
        outcome = isnan(stock_flow(run, system->stocks[i].resource)->value)
                      ? readiness_activate(run, process, 0, NO_ID, CAUSE_CHANGE)
                      : readiness_gather(run, rate->steps->needs, process);
    }
    return outcome;
}

Outcome solver_close_instant(Run *run) {
    Solver *solver = run->solver;
    for (const Progress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
        Outcome outcome = progress->is_anchored ? OUTCOME_DONE : make_ready(run, progress->course.system);
        if (outcome != OUTCOME_DONE)
            return outcome;
    }
    put_back(run);
    for (Progress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
        if (take_inputs(run, progress) || past_has_changed(run, progress) || !progress->is_anchored ||
            (run->overrides && overrides_turn_now(run)) || progress->crossing == run->machine.now ||
            (progress->ticks && progress->course.steps > STEPS_PER_ANCHOR))
            anchor_now(run, progress);
        progress->ticks = progress->is_called = false;
        if (progress->samples.tallies)
            samples_take_rows(&progress->samples, &progress->course, progress->shown);
    }
    return !run->stopping || judge_samples(solver) ? OUTCOME_DONE : OUTCOME_FAIL;
}

SolvedRecord solver_record(const Run *run, uint32_t stock) {
    Place place = run->solver->places[stock];
    const Progress *progress = &run->solver->systems[place.system];
    return (SolvedRecord){progress->is_anchored ? SOLVED_ANCHORED : SOLVED_LOOSE, progress->course.anchor,
                          progress->course.anchored[place.stock], progress->amounts[place.stock]};
}

uint64_t *solver_save_samples(const Run *run, uint32_t stock, size_t *size) {
    Place place = run->solver->places[stock];
    const Progress *progress = &run->solver->systems[place.system];
    *size = 0;
    return place.stock || !progress->samples.tallies ? NULL : samples_save(&progress->samples, &progress->course, size);
}

void solver_restore_samples(Run *run, uint32_t stock, const char *bytes, size_t size) {
    Progress *progress = &run->solver->systems[run->solver->places[stock].system];
    samples_restore(&progress->samples, &progress->course, bytes, size);
}

/* Until solver_resume(), `crossings` counts the stocks that have the anchor of the first. */
void solver_restore(Run *run, uint32_t stock, SolvedRecord record) {
    Place place = run->solver->places[stock];
    Progress *progress = &run->solver->systems[place.system];
    if (!progress->crossings)
        progress->course.anchor = record.anchor;
    progress->crossings += record.state == SOLVED_ANCHORED && record.anchor == progress->course.anchor;
    progress->course.anchored[place.stock] = progress->course.bearings[place.stock] = record.anchored;
    progress->amounts[place.stock] = record.amount;
}

/* Works the course out again as far as the present. False if it does not come to the amounts that were saved. */
static bool repeat_course(Run *run, Progress *progress) {
    Course *course = &progress->course;
    begin_course(progress, course->anchor);
    while (progress->searched < run->time && can_step(progress))
        repeat_step(run->solver, progress);
    if (progress->searched < run->time || progress->crossing < run->time)
        return false;
    const double *amounts = course_amounts(course, (double)(run->time - course->anchor));
    bool same = true;
    for (uint32_t i = 0; i < course->system->count; i++) {
        same &= amounts[i] == progress->amounts[i];
        progress->shown[i] = course_shown(course, i, amounts[i]);
    }
    return same;
}

/* The cell and the step under way give the amount, but for the digits that a small one has lost in them. */
static void drop_course(Run *run, Progress *progress) {
    progress->is_anchored = false;
    progress->crossing = TIME_NEVER;
    for (uint32_t i = 0; i < progress->course.system->count; i++) {
        uint32_t id = progress->course.system->stocks[i].resource;
        StockStretch stretch = run_stock_stretch(run, id);
        double row = run->machine.cells[id].value;
        double amount = row + (isnan(stretch.full) ? 0 : stretch.earned + stretch_gain(stretch, run->time));
        bool agrees = fabs(amount - progress->amounts[i]) < 4e-16 * fabs(row);
        progress->course.bearings[i] = progress->course.anchored[i];
        progress->amounts[i] = agrees ? progress->amounts[i] : amount;
        progress->shown[i] = course_shown(&progress->course, i, progress->amounts[i]);
    }
}

void solver_resume(Run *run, const bool *is_set) {
    Solver *solver = run->solver;
    for (Progress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
        const System *system = progress->course.system;
        bool is_whole = progress->crossings == system->count;
        for (uint32_t i = 0; is_set && i < system->count; i++)
            is_whole &= !is_set[system->stocks[i].resource];
        progress->crossings = 0;
        progress->known_at = run->time;
        take_inputs(run, progress);
        if (!is_whole || !repeat_course(run, progress)) {
            drop_course(run, progress);
            run->instant_pending = true;
        }
    }
}
