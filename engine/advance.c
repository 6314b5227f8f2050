#include "engine/advance.h"

#include <stdlib.h>

#include "db/store/steering.h"
#include "engine/pause.h"
#include "kernel/snapshot/snapshot.h"

/* Times by the wall clock, in microseconds. */
enum {
    LEAST_SNAPSHOT_INTERVAL = 500000,
    WORK_PER_SNAPSHOT_COST = 50,
    STORED_BYTES_PER_MICROSECOND = 100,
    MOST_JOURNAL_BYTES = 8 << 20,
};

typedef struct {
    Replay *replay;
    const Sink *sink;
    gint64 next_commit, next_snapshot;
    Breakpoint *breakpoint;
} Advance;

/* The run fails if a module cannot save its state. Snapshots are spaced so that they take a small share of the time. */
static void add_snapshot(Advance *advance, Commit *commit) {
    Run *run = advance->replay->run;
    gint64 began = g_get_monotonic_time();
    size_t size = 0;
    void *bytes = snapshot_save(run, &size);
    if (!bytes) {
        commit->state = STATE_FAILED;
        commit->message = run_failure(run);
        return;
    }
    commit->snapshot = g_bytes_new_with_free_func(bytes, size, free, bytes);
    gint64 cost = g_get_monotonic_time() - began + (gint64)size / STORED_BYTES_PER_MICROSECOND;
    advance->next_snapshot = began + MAX(LEAST_SNAPSHOT_INTERVAL, cost * WORK_PER_SNAPSHOT_COST);
}

static Ids list_dropped(Shift shift, Arena *arena) {
    uint32_t *ids = ARENA_NEW(arena, uint32_t, shift.from->model->plan.named_count), count = 0;
    for (uint32_t id = 0; id < shift.from->model->plan.named_count; id++)
        if (shift.to->own_ids[shift.from->resources[id].id] == NO_ID)
            ids[count++] = shift.from->resources[id].id;
    return (Ids){ids, count};
}

/* They go in before the stretch that made them, since a snapshot can be read only with the name of its structure. */
static bool store_shifts(Replay *replay, const Commit *commit) {
    GArray *shifts = replay->simulation->shifts;
    Arena *arena = arena_new();
    GArray *changes = arena_array(arena, sizeof(StructureChange));
    guint done = 0;
    for (; done < shifts->len; done++) {
        Shift shift = g_array_index(shifts, Shift, done);
        if (shift.time >= commit->reached + (commit->state == STATE_FINISHED))
            break;
        if (shift.time >= commit->from)
            g_array_append_vals(changes, &(StructureChange){shift.time, shift.to->name, list_dropped(shift, arena)}, 1);
    }
    bool sound = !changes->len || store_add_structure_changes(replay->store, replay->stored.number,
                                                              (StructureChange *)(void *)changes->data, changes->len);
    g_array_remove_range(shifts, 0, done);
    arena_free(arena);
    if (!sound)
        replay->stored.message = arena_string(replay->arena, store_error(replay->store));
    return sound;
}

static situ_status commit_to_sink(Advance *advance, Commit *commit, bool with_snapshot) {
    const Sink *sink = advance->sink;
    if (advance->replay->simulation->shifts && !store_shifts(advance->replay, commit))
        return SITU_FAILED;
    if (with_snapshot)
        add_snapshot(advance, commit);
    commit->journal = journal_take(advance->replay->simulation->journal, commit->from,
                                   commit->reached + (commit->state == STATE_FINISHED));
    situ_status status = sink->commit(sink->context, commit);
    g_bytes_unref(commit->snapshot);
    g_bytes_unref(commit->journal);
    advance->next_commit = g_get_monotonic_time() + sink->commit_interval;
    return status;
}

static situ_status end_stretch(Advance *advance, RunState state, const char *message, bool with_snapshot) {
    Replay *replay = advance->replay;
    StoredRun *stored = &replay->stored;
    Commit commit = {.state = state, .message = message, .from = stored->reached, .reached = run_time(replay->run)};
    situ_status status = advance->sink->commit ? commit_to_sink(advance, &commit, with_snapshot) : SITU_OK;
    if (status != SITU_OK) {
        stored->state = STATE_FAILED;
        return status;
    }
    stored->reached = commit.reached;
    stored->state = commit.state;
    stored->message = arena_string(replay->arena, commit.message);
    return SITU_OK;
}

situ_status advance_commit(Replay *replay, const Sink *sink, RunState state, const char *message, bool with_snapshot) {
    return end_stretch(&(Advance){.replay = replay, .sink = sink}, state, message, with_snapshot);
}

/* Between two instants. */
static situ_status attend(Advance *advance) {
    const Replay *replay = advance->replay;
    const EngineHost *host = replay->host;
    const Sink *sink = advance->sink;
    if (host->progress)
        host->progress(host->context, run_time(replay->run));
    SinkRequest request = sink->poll ? sink->poll(sink->context) : SINK_GO_ON;
    if (request == SINK_STOP || host_is_interrupted(host))
        return end_stretch(advance, STATE_INTERRUPTED, NULL, true);
    gint64 now = g_get_monotonic_time();
    if (request == SINK_COMMIT || now >= advance->next_commit ||
        journal_size(replay->simulation->journal) > MOST_JOURNAL_BYTES)
        return end_stretch(advance, STATE_RUNNING, NULL, now >= advance->next_snapshot);
    return SITU_OK;
}

static bool is_met(const Breakpoint *breakpoint) { return breakpoint && breakpoint->met != TIME_NONE; }

static void pass_rows(void *context, Time now, const Row *rows, size_t count) {
    const Sink *sink = ((Advance *)context)->sink;
    if (sink->settled)
        sink->settled(sink->context, now, rows, count);
}

static void look_for_rule(void *context, uint32_t process, NoteKind kind, const char *text) {
    const Advance *advance = context;
    const Replay *replay = advance->replay;
    Breakpoint *breakpoint = advance->breakpoint;
    if (advance->sink->note)
        advance->sink->note(advance->sink->context, process, kind, text);
    if (kind != NOTE_FIRED || is_met(breakpoint) || !g_str_equal(text, breakpoint->rule) ||
        (breakpoint->process && g_strcmp0(replay->whole->processes[process].path, breakpoint->process) != 0))
        return;
    breakpoint->met = run_time(replay->run);
    replay->monitor->attention = true;
}

static situ_status advance_once(Advance *advance, Stop stop) {
    const Replay *replay = advance->replay;
    if (is_met(stop.breakpoint))
        replay->monitor->attention = true;
    RunStatus outcome = simulation_advance(replay->simulation, stop.until);
    if (outcome == RUN_YIELDED && !is_met(stop.breakpoint))
        return attend(advance);
    if (outcome == RUN_FINISHED)
        return end_stretch(advance, STATE_FINISHED, NULL, false);
    if (outcome == RUN_REACHED || outcome == RUN_YIELDED)
        return end_stretch(advance, stop.state, stop.cause, true);
    if (outcome == RUN_FAILED && simulation_was_interrupted(replay->simulation))
        return end_stretch(advance, STATE_INTERRUPTED, NULL, false);
    if (outcome == RUN_FAILED)
        return end_stretch(advance, STATE_FAILED, run_failure(replay->run), false);
    g_autofree char *missing = pause_summary(replay->plan, run_pause(replay->run));
    return end_stretch(advance, STATE_PAUSED, missing, false);
}

situ_status advance_run(Replay *replay, const Sink *sink, Stop stop) {
    gint64 due = g_get_monotonic_time() + sink->commit_interval;
    Advance advance = {replay, sink, .next_commit = due, .next_snapshot = due, .breakpoint = stop.breakpoint};
    RunHost former = replay->listener;
    bool heard_whole = replay->hears_whole;
    replay->hears_whole = true;
    replay->listener = (RunHost){.context = sink->context, .settled = sink->settled, .note = sink->note};
    if (stop.breakpoint && stop.breakpoint->rule)
        replay->listener = (RunHost){.context = &advance, .settled = pass_rows, .note = look_for_rule};
    situ_status status = SITU_OK;
    for (replay->stored.state = STATE_RUNNING; replay->stored.state == STATE_RUNNING;)
        status = advance_once(&advance, stop);
    replay->listener = former;
    replay->hears_whole = heard_whole;
    return status;
}
