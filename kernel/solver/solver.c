/* Solves the systems from one instant to the next. */
#include "kernel/solver/crossings.h"
#include "kernel/solver/system_progress.h"
#include "kernel/stocks.h"

const Process *solver_rate_process(const Plan *plan, uint32_t stock) {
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
        SystemProgress *progress = &solver->systems[solver->count];
        *progress = (SystemProgress){.crossing = TIME_NEVER,
                                     .inputs = memory_new(system->inputs.count, sizeof(double)),
                                     .known_at = run->time,
                                     .amounts = memory_new(system->count, sizeof(double)),
                                     .shown = memory_new(system->count, sizeof(double))};
        for (uint32_t i = 0; i < system->count; i++)
            solver->places[system->stocks[i].resource] = (StockPlace){solver->count, i};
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
    for (SystemProgress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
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

static void add_gains(const Solver *solver, SystemProgress *progress, double to) {
    Course *course = &progress->course;
    if (solver->listener)
        gains_add(course, solver->sums, fmax(course->from, (double)(progress->known_at - course->anchor)), to);
}

bool solver_can_step(const SystemProgress *progress) {
    return progress->crossing == TIME_NEVER && !progress->course.failure;
}

void solver_repeat_step(const Solver *solver, SystemProgress *progress) {
    Course *course = &progress->course;
    add_gains(solver, progress, course->to);
    course_step(course);
    progress->crossing = crossing_find(course, progress->searched);
    progress->searched = course->anchor + (Time)fmin(course->to, LONGEST_SPAN);
}

static void take_step(const Solver *solver, SystemProgress *progress) {
    if (progress->samples.tallies)
        samples_follow(&progress->samples, &progress->course, progress->course.to);
    solver_repeat_step(solver, progress);
}

/* Of the systems with conditions, the one that is furthest behind takes the next step, so that none has left a crossing
 * behind when it is found. The others go in one run each, since a crossing of theirs fails the run. */
static Time solve_until(Solver *solver, Time until) {
    solver->behind.count = 0;
    for (uint32_t i = 0; i < solver->count; i++) {
        const SystemProgress *progress = &solver->systems[i];
        until = progress->crossing < until ? progress->crossing : until;
        if (progress->is_anchored && progress->searched < until && progress->course.system->conditions.count &&
            solver_can_step(progress))
            queue_push(&solver->behind, (QueueEntry){progress->searched, i, 0});
    }
    while (queue_first_key(&solver->behind) < until) {
        QueueEntry entry = queue_pop(&solver->behind);
        SystemProgress *progress = &solver->systems[entry.id];
        take_step(solver, progress);
        until = progress->crossing < until ? progress->crossing : until;
        if (solver_can_step(progress))
            queue_push(&solver->behind, (QueueEntry){progress->searched, entry.id, 0});
    }
    for (SystemProgress *progress = solver->systems; progress < solver->systems + solver->count; progress++) {
        while (progress->is_anchored && progress->searched < until && solver_can_step(progress))
            take_step(solver, progress);
        until = progress->crossing < until ? progress->crossing : until;
    }
    return until;
}

static void take_amounts(const Solver *solver, SystemProgress *progress, Time time) {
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
    const SystemProgress *stuck = NULL;
    for (const SystemProgress *progress = solver->systems; progress < solver->systems + solver->count; progress++)
        if (progress->is_anchored && progress->searched < (stuck ? stuck->searched : reached))
            stuck = progress;
    if (stuck) {
        run->time = stuck->searched > run->time ? stuck->searched : run->time;
        run_fail(run, "%s", stuck->course.failure);
        return false;
    }
    for (SystemProgress *progress = solver->systems; progress < solver->systems + solver->count; progress++)
        if (progress->is_anchored)
            take_amounts(solver, progress, reached);
    *next = reached < goal ? reached : *next;
    return true;
}

void solver_enter_gain(Run *run, const SystemProgress *progress, uint32_t stock) {
    uint32_t id = progress->course.system->stocks[stock].resource;
    if (progress->is_anchored && !isnan(stock_flow(run, id)->value))
        stock_set_earned(run, id, progress->shown[stock] - run->machine.cells[id].value);
}

void solver_pause(Run *run) {
    for (const SystemProgress *progress = run->solver->systems; progress < run->solver->systems + run->solver->count;
         progress++)
        for (uint32_t i = 0; i < progress->course.system->count; i++)
            solver_enter_gain(run, progress, i);
}
