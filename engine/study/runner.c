#include "engine/study/runner.h"

#include "engine/advance.h"
#include "engine/study/means.h"

/* In microseconds, by the wall clock. */
enum { COMMIT_INTERVAL = 2000000 };

struct Runner {
    WriteBatch *write_batch;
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

Runner *runner_open(WriteBatch *write_batch, const Study *study, const Replicate *replicate) {
    const StudySituation *situation = &study->situations[replicate->situation];
    Arena *arena = arena_new();
    Runner *runner = ARENA_NEW(arena, Runner, 1);
    *runner = (Runner){write_batch, arena, .loaded_for = *replicate};
    const StoredRun *stored = &runner->results.run;
    if (results_open(write_batch->store, replicate->run, arena, &runner->results)) {
        LoadOptions options = loading_stored_options(stored);
        options.record = record_with_watched(stored, situation, arena);
        runner->replay = replay_open(write_batch->store, write_batch->host, stored, options);
    } else {
        host_fail_store(write_batch->host, SITU_FAILED, write_batch->store);
    }
    if (!runner->replay) {
        arena_free(arena);
        return NULL;
    }
    arena_own(arena, runner->replay, (GDestroyNotify)replay_free);
    runner->is_alike_for_first = replicate->replicate == 0 && stored->record;
    runner->means = means_new(&situation->watch, runner->replay->whole, &runner->results);
    arena_own(arena, runner->means, (GDestroyNotify)means_free);
    runner->kept = ARENA_NEW(arena, Row, runner->results.recorded.count);
    return runner;
}

void runner_close(Runner *runner) { arena_free(runner->arena); }

bool runner_suits(const Runner *runner, const Replicate *replicate) {
    const Replicate *loaded = &runner->loaded_for;
    /* A run that was resumed may have answers of its own, which say how long values last. */
    return replicate->situation == loaded->situation && replicate->untouched && loaded->untouched &&
           !runner->replay->model->first->plan.bound_to_replicate &&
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
static situ_status catch_up(Runner *runner) {
    Replay *replay = runner->replay;
    const StoredRun *stored = &replay->stored;
    g_autoptr(GBytes) sums = NULL;
    Time summed = TIME_NONE;
    if (!replay_refresh(replay))
        return SITU_FAILED;
    if (!store_read_sums(replay->store, stored->number, &summed, &sums))
        return host_fail_store(replay->host, SITU_FAILED, replay->store);
    if (!sums || !replay_seek(replay, summed) || replay->began != summed || !means_restore(runner->means, sums))
        replay_restart(replay);
    Time until = stored->state == STATE_FINISHED ? replay_limit(stored) : MIN(stored->reached, replay->plan->end - 1);
    return replay->began < until ? replay_advance(replay, until) : SITU_OK;
}

static void evaluate_criteria(Runner *runner, Entry *entry) {
    const Model *model = runner->replay->model;
    Run *run = runner->replay->run;
    if (!run_close_periods(run)) {
        entry->cause = g_strdup_printf("the criteria have no value: %s", run_failure(run));
        return;
    }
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

static SinkRequest poll_batch(void *context) {
    const Runner *runner = context;
    const WriteBatch *write_batch = runner->write_batch;
    const Plan *plan = runner->replay->plan;
    write_batch->job->part = (double)(run_time(runner->replay->run) - plan->start) / (double)(plan->end - plan->start);
    if (write_batch->list->halted)
        return SINK_STOP;
    return recorder_is_full(runner->recorder) || write_batch_is_due(write_batch) ? SINK_COMMIT : SINK_GO_ON;
}

/* A run that has ended waits in the batch for others. A stretch of one that has not is written at once. A snapshot only
 * saves time, so one that is too large is left out. */
static situ_status commit_to_batch(void *context, const Commit *commit) {
    Runner *runner = context;
    WriteBatch *write_batch = runner->write_batch;
    Entry entry = {runner->task,
                   runner->recorder,
                   commit->state,
                   commit->from,
                   commit->reached,
                   .journal = commit->journal ? g_bytes_ref(commit->journal) : NULL,
                   .recorded_bytes = runner->recorded_bytes,
                   .cause = g_strdup(commit->message)};
    if (commit->snapshot && g_bytes_get_size(commit->snapshot) <= STORE_LARGEST_SNAPSHOT) {
        entry.snapshot = g_bytes_ref(commit->snapshot);
        entry.sums = means_save(runner->means);
    }
    if (commit->state == STATE_FINISHED)
        evaluate_criteria(runner, &entry);
    if (commit->state != STATE_RUNNING)
        runner->recorder = NULL; /* the batch takes it over */
    runner->recorded_bytes = 0;
    write_batch_add(write_batch, entry);
    if (entry_has_ended(&entry))
        return SITU_OK;
    write_batch->list->tasks[runner->task].replicate.untouched = false;
    return write_batch_commit(write_batch);
}

static situ_status go_on(Runner *runner) {
    Replay *replay = runner->replay;
    const Sink sink = {.context = runner,
                       .settled = take_rows,
                       .note = take_note,
                       .poll = poll_batch,
                       .commit = commit_to_batch,
                       .commit_interval = COMMIT_INTERVAL};
    runner->recorder = recorder_new(replay->store, replay->stored.number, replay->whole);
    recorder_alert(runner->recorder, replay->monitor);
    recorder_spell_shapes(runner->recorder, replay_spell_shape, replay);
    situ_status status = advance_run(replay, &sink, (Stop){.until = TIME_NEVER, .state = STATE_STOPPED});
    g_clear_pointer(&runner->recorder, recorder_free);
    return status;
}

/* More would make no difference to what is worth compiling. */
static uint32_t count_later_runs(const Runner *runner, uint32_t task) {
    enum { ENOUGH = 100 };
    const TaskList *list = runner->write_batch->list;
    uint32_t count = 0;
    while (count < ENOUGH && ++task < list->task_count && runner_suits(runner, &list->tasks[task].replicate))
        count++;
    return count;
}

situ_status runner_run(Runner *runner, uint32_t task) {
    Replay *replay = runner->replay;
    const Replicate *replicate = &runner->write_batch->list->tasks[task].replicate;
    if (!store_claim_run(replay->store, replicate->run))
        return host_fail_store(replay->host, SITU_FAILED, replay->store);
    runner->task = task;
    runner->replay->later_runs = count_later_runs(runner, task);
    replay->stored = runner->results.run;
    replay->stored.number = replicate->run;
    replay->stored.replicate = replicate->replicate;
    replay->listener = (RunHost){.context = runner, .settled = take_rows, .note = take_note};
    replay->hears_whole = true;
    means_restart(runner->means);
    situ_status status = SITU_OK;
    if (replicate->untouched)
        replay_restart(replay);
    else
        status = catch_up(runner);
    if (status == SITU_INTERRUPTED)
        return status;
    if (status != SITU_OK)
        return commit_to_batch(
            runner, &(Commit){.state = STATE_FAILED, .message = "what the store has of it cannot be repeated"});
    if (replay->stored.state == STATE_FINISHED) /* it lacks only its criteria */
        return commit_to_batch(runner, &(Commit){.state = STATE_FINISHED, .reached = run_time(replay->run)});
    return go_on(runner);
}
