#include "workbench/study/runner.h"

#include <stdlib.h>

#include "kernel/snapshot.h"
#include "workbench/run/pause.h"
#include "workbench/study/means.h"

/* Times by the wall clock, in microseconds. */
enum { SNAPSHOT_INTERVAL = 2000000, WORK_PER_SNAPSHOT_COST = 50, MOST_JOURNAL_BYTES = 8 << 20 };

struct Runner {
    Outbox *outbox;
    Arena *arena;
    Replicate loaded_for;
    bool is_alike_for_first; /* the first replicate records what the others do */
    Replay *replay;
    Results results; /* of the run that it was loaded for, which says what is recorded */
    Means *means;
    Row *kept; /* room for the recorded rows of an instant */

    /* Of the run under way. */
    uint32_t task;
    Recorder *recorder; /* NULL while it repeats what the store has */
    size_t recorded_bytes;
    Time entered; /* the outbox or the store has the instants before this */
    gint64 next_snapshot;
};

/* The kernel hands over only the rows of recorded resources, so the watched ones are added. */
static const char *const *record_with_watched(const StoredRun *run, const StudySituation *situation, Arena *arena) {
    const char *const *own = run->record ? run->record : situation->record;
    if (g_strv_contains(own, "*"))
        return own;
    GPtrArray *patterns = arena_pointers(arena);
    g_ptr_array_add(patterns, "none");
    for (; *own; own++)
        g_ptr_array_add(patterns, (char *)*own);
    for (uint32_t i = 0; i < situation->watch.count; i++)
        g_ptr_array_add(patterns, (char *)situation->watch.resources[i]);
    g_ptr_array_add(patterns, NULL);
    return (const char *const *)patterns->pdata;
}

Runner *runner_open(Worker *worker, Outbox *outbox, const Study *study, const Replicate *replicate) {
    const StudySituation *situation = &study->situations[replicate->situation];
    Arena *arena = arena_new();
    Runner *runner = ARENA_NEW(arena, Runner, 1);
    *runner = (Runner){outbox, arena, .loaded_for = *replicate};
    const StoredRun *stored = &runner->results.run;
    if (results_open(outbox->store, replicate->run, arena, &runner->results)) {
        LoadOptions options = loading_stored_options(stored);
        options.record = record_with_watched(stored, situation, arena);
        runner->replay = replay_open(outbox->store, worker, stored, options);
    } else {
        command_fail_store(STATUS_FAILED, outbox->store);
    }
    if (!runner->replay) {
        arena_free(arena);
        return NULL;
    }
    arena_own(arena, runner->replay, (GDestroyNotify)replay_free);
    runner->is_alike_for_first = replicate->replicate == 0 && stored->record;
    runner->means = means_new(&situation->watch, runner->replay->plan, &runner->results);
    arena_own(arena, runner->means, (GDestroyNotify)means_free);
    runner->kept = ARENA_NEW(arena, Row, runner->results.recorded.count);
    return runner;
}

void runner_close(Runner *runner) { arena_free(runner->arena); }

bool runner_suits(const Runner *runner, const Replicate *replicate) {
    const Replicate *loaded = &runner->loaded_for;
    /* A run that was resumed may have answers of its own, which say how long values last. */
    return replicate->situation == loaded->situation && replicate->untouched && loaded->untouched &&
           !runner->replay->plan->bound_to_replicate &&
           (runner->is_alike_for_first || (replicate->replicate > 0 && loaded->replicate > 0));
}

static void take_rows(void *context, Time now, const Row *rows, size_t count) {
    Runner *runner = context;
    means_add(runner->means, now, rows, count);
    if (!runner->recorder)
        return;
    const StoredModel *model = &runner->results.model;
    size_t kept = 0;
    for (size_t i = 0; runner->results.recorded.count && i < count; i++)
        if (rows[i].resource < model->resource_count && model->resources[rows[i].resource].recorded)
            runner->kept[kept++] = rows[i];
    runner->recorded_bytes += kept * sizeof(Row);
    recorder_settled(runner->recorder, now, runner->kept, kept);
}

static void take_note(void *context, uint32_t process, NoteKind kind, const char *text) {
    Runner *runner = context;
    if (runner->recorder) {
        runner->recorded_bytes += sizeof(Row);
        recorder_note(runner->recorder, process, kind, text);
    }
}

/* Repeats what the store has of a run that was begun before: from its last sums, or else from the start. */
static ExitStatus catch_up(Runner *runner) {
    Replay *replay = runner->replay;
    const StoredRun *stored = &replay->stored;
    g_autoptr(GBytes) sums = NULL;
    Time summed = TIME_NONE;
    if (!replay_refresh(replay))
        return STATUS_FAILED;
    if (!store_read_sums(replay->store, stored->number, &summed, &sums))
        return command_fail_store(STATUS_FAILED, replay->store);
    if (!sums || !replay_seek(replay, summed) || replay->began != summed || !means_restore(runner->means, sums))
        replay_restart(replay);
    Time until = stored->state == STATE_FINISHED ? replay_limit(stored) : MIN(stored->reached, replay->plan->end - 1);
    return replay->began < until ? replay_advance(replay, until) : STATUS_DONE;
}

static Entry make_entry(Runner *runner, RunState state) {
    Time from = runner->entered, reached = runner->entered = run_time(runner->replay->run);
    Entry entry = {runner->task, runner->recorder, state, from, reached, .recorded_bytes = runner->recorded_bytes};
    if (runner->recorder)
        entry.journal = journal_take(runner->replay->journal, from, reached + (state == STATE_FINISHED));
    runner->recorded_bytes = 0;
    return entry;
}

/* The run fails if a module cannot save its state, and goes on without a snapshot that is too large. */
static void add_snapshot(Runner *runner, Entry *entry) {
    gint64 began = g_get_monotonic_time();
    size_t size = 0;
    void *bytes = snapshot_save(runner->replay->run, &size);
    if (size > STORE_LARGEST_SNAPSHOT) {
        free(bytes);
    } else if (bytes) {
        entry->snapshot = g_bytes_new_with_free_func(bytes, size, free, bytes);
        entry->sums = means_save(runner->means);
    } else {
        entry->state = STATE_FAILED;
        entry->cause = g_strdup(run_failure(runner->replay->run));
    }
    runner->next_snapshot = began + MAX(SNAPSHOT_INTERVAL, (g_get_monotonic_time() - began) * WORK_PER_SNAPSHOT_COST);
}

static void evaluate_criteria(Runner *runner, Entry *entry) {
    const Model *model = runner->replay->loaded.model;
    Run *run = runner->replay->run;
    entry->values = g_new(double, model->criterion_count);
    for (uint32_t i = 0; i < model->criterion_count; i++) {
        if (!run_evaluate(run, &model->criteria[i].probe, &entry->values[i])) {
            entry->cause =
                g_strdup_printf("criterion '%s' has no value: %s", model->criteria[i].name, run_failure(run));
            return;
        }
    }
    entry->value_count = model->criterion_count;
    entry->means = means_finish(runner->means, entry->reached, &entry->mean_count);
}

static void enter_end(Runner *runner, RunStatus status) {
    const Replay *replay = runner->replay;
    Entry entry = make_entry(runner, status == RUN_FAILED   ? STATE_FAILED
                                     : status == RUN_PAUSED ? STATE_PAUSED
                                                            : STATE_FINISHED);
    if (status == RUN_FAILED)
        entry.cause = g_strdup(run_failure(replay->run));
    else if (status == RUN_PAUSED)
        entry.cause = pause_headline(replay->plan, run_pause(replay->run));
    else
        evaluate_criteria(runner, &entry);
    outbox_add(runner->outbox, entry);
    runner->recorder = NULL;
}

/* Between two instants. If the run is left for good, the outbox has taken the recorder. */
static ExitStatus attend(Runner *runner) {
    const Replay *replay = runner->replay;
    const Plan *plan = replay->plan;
    Outbox *outbox = runner->outbox;
    outbox->job->part = (double)(run_time(replay->run) - plan->start) / (double)(plan->end - plan->start);
    bool stops = worker_is_interrupted(replay->worker) || outbox->list->halted;
    bool saves = stops || g_get_monotonic_time() >= runner->next_snapshot;
    if (!saves && !recorder_is_full(runner->recorder) && journal_size(replay->journal) <= MOST_JOURNAL_BYTES)
        return outbox_is_due(outbox) ? outbox_write(outbox) : STATUS_DONE;
    Entry entry = make_entry(runner, stops ? STATE_INTERRUPTED : STATE_RUNNING);
    if (saves)
        add_snapshot(runner, &entry);
    if (entry.state != STATE_RUNNING)
        runner->recorder = NULL;
    outbox->list->tasks[runner->task].replicate.untouched = false;
    outbox_add(outbox, entry);
    return outbox_write(outbox);
}

static ExitStatus go_on(Runner *runner) {
    Replay *replay = runner->replay;
    runner->recorder = recorder_new(replay->store, replay->stored.number, replay->plan);
    recorder_alert(runner->recorder, worker_beacon(replay->worker));
    runner->entered = replay->stored.reached;
    runner->next_snapshot = g_get_monotonic_time() + SNAPSHOT_INTERVAL;
    ExitStatus status = STATUS_DONE;
    while (status == STATUS_DONE && runner->recorder) {
        RunStatus stop = run_advance(replay->run, TIME_NEVER);
        if (stop == RUN_YIELDED)
            status = attend(runner);
        else
            enter_end(runner, stop);
    }
    g_clear_pointer(&runner->recorder, recorder_free);
    return status;
}

ExitStatus runner_run(Runner *runner, uint32_t task) {
    Replay *replay = runner->replay;
    const Replicate *replicate = &runner->outbox->list->tasks[task].replicate;
    if (!store_claim_run(replay->store, replicate->run))
        return command_fail_store(STATUS_FAILED, replay->store);
    runner->task = task;
    replay->stored.number = replicate->run;
    replay->stored.replicate = replicate->replicate;
    replay->host = (RunHost){.context = runner, .settled = take_rows, .note = take_note};
    means_restart(runner->means);
    ExitStatus status = STATUS_DONE;
    if (replicate->untouched)
        replay_restart(replay);
    else
        status = catch_up(runner);
    if (status == STATUS_INTERRUPTED)
        return status;
    if (status != STATUS_DONE)
        outbox_add(runner->outbox, (Entry){task, .state = STATE_FAILED,
                                           .cause = g_strdup("what the store has of it cannot be repeated")});
    else if (replay->stored.state == STATE_FINISHED)
        enter_end(runner, RUN_FINISHED);
    else
        return go_on(runner);
    return STATUS_DONE;
}
