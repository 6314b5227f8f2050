/* The main loop: time jumps to the next instant at which something is due, and that instant is run. */
#include "kernel/fast/lockstep.h"
#include "kernel/fast/lone_events.h"
#include "kernel/instant.h"

/* The instants between attempts at lockstep. They grow while attempts gain nothing. */
typedef struct {
    uint64_t left, length;
} LockstepWait;

static inline Outcome try_lockstep(Run *run, Time until, LockstepWait *wait) {
    enum { LONGEST_WAIT = 256 };
    if (!run->tape || run->solver || (wait->left && wait->left--))
        return OUTCOME_DONE;
    uint64_t count = 0;
    Outcome outcome = lockstep_run(run, until, &count);
    wait->left = wait->length = count >= LOCKSTEP_WORTH_WHILE ? 0 : wait->length + (wait->length < LONGEST_WAIT);
    return outcome;
}

/* The stocks take their last step. */
static RunStatus finish(Run *run) {
    const Plan *plan = run->plan;
    instant_begin(run, plan->end);
    if (run->solver && !solver_open_instant(run))
        return RUN_FAILED;
    for (uint32_t c = 0; c < plan->clock_count; c++)
        if (!stocks_end_step(run, &plan->clocks[c]))
            return RUN_FAILED;
    instant_settle(run);
    run->finished = true;
    return run->failure ? RUN_FAILED : RUN_FINISHED;
}

void run_set_guards(Run *run, const Row *guards, uint32_t count) {
    run->guards = guards;
    run->guard_count = count;
}

bool run_breaks_guard(const Run *run) {
    return run->time > run->plan->start && !run->finished && !run->failure && run->status != RUN_PAUSED &&
           run_has_broken_guard(run);
}

static RunStatus advance(Run *run, Time until) {
    if (!run->prepared && !start_afresh(run))
        return RUN_FAILED;
    run->horizon = until = until < run->plan->end ? until : run->plan->end;
    for (LockstepWait wait = {0}; !run->finished;) {
        Time next = run->instant_pending ? run->time : calendar_next(run);
        if (RARELY(run->solver) && !solver_advance(run, &next, until))
            return RUN_FAILED;
        if (next >= until && until == run->plan->end)
            return finish(run);
        if (next >= until) {
            run->time = until > run->time ? until : run->time;
            return RUN_REACHED;
        }
        if (atomic_load_explicit(&run->monitor->attention, memory_order_relaxed)) {
            run->monitor->attention = 0;
            run->time = next;
            return RUN_YIELDED;
        }
        if (run->work >= run->work_checkpoint)
            native_consider(run);
        QueueEntry event;
        bool is_lone = lone_events_are_possible(run) && lone_event_take(run, &event);
        Outcome outcome = is_lone ? lone_events_run(run, event, until) : instant_run(run, next);
        if (outcome == OUTCOME_DONE)
            outcome = try_lockstep(run, until, &wait);
        if (outcome == OUTCOME_NEED)
            run_note_pause(run);
        if (outcome != OUTCOME_DONE)
            return outcome == OUTCOME_NEED ? RUN_PAUSED : RUN_FAILED;
        run->finished = run->stopping;
        if (run_has_broken_guard(run))
            until = run->time + 1;
    }
    return RUN_FINISHED;
}

RunStatus run_advance(Run *run, Time until) {
    if (run->failure)
        return RUN_FAILED;
    if (run->status != RUN_PAUSED)
        run->status = advance(run, until);
    if (run->solver && (run->status == RUN_REACHED || run->status == RUN_YIELDED))
        solver_pause(run);
    return run->status;
}

Time run_time(const Run *run) { return run->time; }

RunMonitor *run_monitor(const Run *run) { return run->monitor; }

double run_initial(const Run *run, uint32_t resource) { return run->initials[resource]; }

Reading run_read(const Run *run, uint32_t resource) {
    if (!run->prepared)
        return (Reading){.value = NAN, .written = TIME_NONE, .lapses = TIME_NONE};
    const Cell *cell = &run->machine.cells[resource];
    Reading reading = {cell->value, cell->stamp, cell->until, run->resources[resource].origin, 0};
    if (cell->stamp == TIME_NONE && isnan(run->initials[resource]) && !isnan(run->plan->resources[resource].initial))
        reading =
            (Reading){.value = NAN, .written = TIME_NONE, .lapses = TIME_NONE}; /* a late `initial` is still to come */
    else if (cell->stamp == TIME_NONE)
        reading.origin = isnan(cell->value) ? ORIGIN_NONE : ORIGIN_INITIAL;
    else if (!run->plan->resources[resource].answerable || reading.origin == ORIGIN_NONE)
        reading.origin = ORIGIN_PROCESS;
    const Series *series = run->plan->resources[resource].details->series;
    if (reading.origin == ORIGIN_DATA && series)
        reading.row = calendar_first_row(series, cell->stamp);
    /* After a change of model, the value may have come from data that is gone. */
    if (reading.origin == ORIGIN_DATA && (!series || reading.row == series->count))
        reading.origin = ORIGIN_INITIAL;
    return reading;
}
