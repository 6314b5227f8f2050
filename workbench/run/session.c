/* What is in the store is always a run that has done every instant before its time reached, with the query results of
 * those instants and some snapshots. So whatever ends a session, the next one can catch up and go on. */
#include "workbench/run/session.h"

#include <inttypes.h>
#include <stdlib.h>

#include "db/store_recorder.h"
#include "kernel/snapshot.h"
#include "workbench/run/pause.h"
#include "workbench/run/progress.h"
#include "workbench/run/summary.h"
#include "workbench/run/trace.h"

/* Times by the wall clock, in microseconds. */
enum {
    COMMIT_INTERVAL = 1000000,
    LEAST_SNAPSHOT_INTERVAL = 500000,
    WORK_PER_SNAPSHOT_COST = 50,
    STORED_BYTES_PER_MICROSECOND = 100,
    JOURNAL_BYTES = 8 << 20,
};

typedef struct {
    Replay *replay;
    Course course;
    Recorder *recorder;
    Trace trace;
    Progress progress;
    gint64 next_commit, next_snapshot;
    bool was_too_large; /* for a snapshot */
} Session;

#define TOO_LARGE "the run's state is over the limit of 1 GB for a snapshot"

/* `*snapshot` is NULL if a module could not save its state. The run has then failed, and the checkpoint says so. */
static void add_snapshot(Run *run, Checkpoint *checkpoint, void **snapshot) {
    checkpoint->snapshot = *snapshot = snapshot_save(run, &checkpoint->snapshot_size);
    if (!*snapshot)
        *checkpoint = (Checkpoint){.reached = checkpoint->reached, .state = STATE_FAILED, .message = run_failure(run)};
}

ExitStatus session_save_state(Replay *replay) {
    Checkpoint checkpoint = {.reached = replay->stored.reached, .state = STATE_RUNNING};
    void *snapshot;
    add_snapshot(replay->run, &checkpoint, &snapshot);
    if (!snapshot)
        return command_fail(STATUS_FAILED, "%s", checkpoint.message);
    if (checkpoint.snapshot_size > STORE_LARGEST_SNAPSHOT)
        checkpoint.snapshot = NULL;
    if (!checkpoint.snapshot && replay->stored.parent && replay->stored.branched == checkpoint.reached) {
        free(snapshot);
        return command_fail(STATUS_BAD_INPUT, TOO_LARGE ", so a changed model cannot take it over");
    }
    Recorder *recorder = recorder_new(replay->store, replay->stored.number, replay->plan);
    bool saved = recorder_commit(recorder, &checkpoint);
    recorder_free(recorder);
    free(snapshot);
    return saved ? STATUS_DONE : command_fail_store(STATUS_FAILED, replay->store);
}

ExitStatus session_catch_up(Replay *replay) {
    const StoredRun *stored = &replay->stored;
    bool differed = replay->differs;
    ExitStatus status = replay_catch_up(replay);
    if (status != STATUS_DONE)
        return status;
    LogEntry warning = {LOG_WARNING, stored->reached, NULL,
                        "the run was resumed here, from a replay that differed from what was recorded"};
    if (replay->differs && !differed && !store_add_log(replay->store, stored->number, warning))
        return command_fail_store(STATUS_FAILED, replay->store);
    if (replay->began < stored->reached && run_time(replay->run) == stored->reached)
        return session_save_state(replay);
    return store_set_state(replay->store, stored->number, STATE_RUNNING, NULL)
               ? STATUS_DONE
               : command_fail_store(STATUS_FAILED, replay->store);
}

static guint hash_slot(const void *answer) {
    return g_int64_hash(&((const Answer *)answer)->time) * 31 + ((const Answer *)answer)->resource;
}

static gboolean same_slot(const void *first, const void *second) {
    const Answer *a = first, *b = second;
    return a->time == b->time && a->resource == b->resource;
}

/* A file of answers is often given again with more rows. Of two answers for one time and resource the later counts. */
static GArray *find_news(const GArray *known, const Answer *answers, size_t count) {
    g_autoptr(GHashTable) before = g_hash_table_new(hash_slot, same_slot);
    g_autoptr(GHashTable) latest = g_hash_table_new(hash_slot, same_slot);
    for (guint i = 0; i < known->len; i++)
        g_hash_table_add(before, &g_array_index(known, Answer, i));
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(latest, (void *)&answers[i]);
    GArray *news = g_array_new(false, false, sizeof(Answer));
    for (const Answer *answer = answers; answer < answers + count; answer++) {
        const Answer *old = g_hash_table_lookup(before, answer);
        bool repeats = old && old->value == answer->value && old->lasts.micros == answer->lasts.micros &&
                       old->lasts.months == answer->lasts.months;
        if (!repeats && g_hash_table_lookup(latest, answer) == answer)
            g_array_append_val(news, *answer);
    }
    return news;
}

/* Finds the time from which the run must be done again for this answer to count. */
static ExitStatus find_way_back(Replay *replay, const Answer *answer, Time *back) {
    const StoredRun *stored = &replay->stored;
    const char *path = replay->plan->resources[answer->resource].path;
    char time[TIME_TEXT_SIZE], other[TIME_TEXT_SIZE];
    time_format(answer->time, time);
    if (stored->parent && answer->time < stored->branched)
        return command_fail(STATUS_BAD_INPUT,
                            "the answer for '%s' at %s lies before %s, in the history that is inherited from run "
                            "%" PRId64 "; give it to that run with --run %" PRId64,
                            path, time, time_format(stored->branched, other), stored->parent, stored->parent);
    int64_t runs;
    if (!store_count_runs(replay->store, &runs))
        return command_fail_store(STATUS_FAILED, replay->store);
    for (int64_t number = stored->number + 1; number <= runs; number++) {
        StoredRun later;
        if (!store_read_run(replay->store, number, replay->arena, &later))
            return command_fail_store(STATUS_FAILED, replay->store);
        if (later.parent == stored->number && later.branched > answer->time)
            return command_fail(STATUS_BAD_INPUT,
                                "the answer for '%s' at %s would change the history that run %" PRId64
                                " has inherited; start a new run with --answers",
                                path, time, number);
    }
    if (!replay_seek(replay, answer->time))
        return STATUS_BAD_INPUT;
    *back = replay->began;
    command_warn("the answer for '%s' at %s lies in the past, so run %" PRId64 " is done again from %s", path, time,
                 stored->number, time_format(*back, other));
    return STATUS_DONE;
}

ExitStatus session_add_answers(Replay *replay, const Answer *answers, size_t count) {
    g_autoptr(GArray) news = count ? find_news(replay->answers, answers, count) : NULL;
    if (!news || news->len == 0)
        return STATUS_DONE;
    const Answer *first = (const Answer *)news->data, *earliest = first;
    for (guint i = 1; i < news->len; i++)
        if (first[i].time < earliest->time)
            earliest = &first[i];
    const StoredRun *stored = &replay->stored;
    bool goes_back = earliest->time < stored->reached;
    Time back = stored->reached;
    ExitStatus status = goes_back ? find_way_back(replay, earliest, &back) : STATUS_DONE;
    if (status != STATUS_DONE)
        return status;
    store_begin(replay->store);
    if (goes_back)
        store_rewind_run(replay->store, stored->number, back);
    store_add_answers(replay->store, stored->number, first, news->len);
    if (!store_commit(replay->store))
        return command_fail_store(STATUS_FAILED, replay->store);
    return replay_refresh(replay) ? STATUS_DONE : STATUS_FAILED;
}

/* A snapshot only saves time, so the run goes on without it. */
static void forgo_snapshot(Session *session, Checkpoint *checkpoint) {
    checkpoint->snapshot = NULL;
    if (!session->was_too_large)
        command_warn(TOO_LARGE ", so resuming and explaining will repeat more of the run");
    session->was_too_large = true;
}

/* Leaves the outcome in `replay->stored`. If the store refuses, the run has failed at its last commit. */
static void commit(Session *session, RunState state, const char *message, bool with_snapshot) {
    Replay *replay = session->replay;
    StoredRun *stored = &replay->stored;
    Checkpoint checkpoint = {.reached = run_time(replay->run), .state = state, .message = message};
    void *snapshot = NULL;
    if (with_snapshot) {
        gint64 began = g_get_monotonic_time();
        add_snapshot(replay->run, &checkpoint, &snapshot);
        gint64 cost = g_get_monotonic_time() - began + checkpoint.snapshot_size / STORED_BYTES_PER_MICROSECOND;
        session->next_snapshot = began + MAX(LEAST_SNAPSHOT_INTERVAL, cost * WORK_PER_SNAPSHOT_COST);
        if (checkpoint.snapshot_size > STORE_LARGEST_SNAPSHOT)
            forgo_snapshot(session, &checkpoint);
    }
    JournalSpan *span = &checkpoint.journal;
    *span = (JournalSpan){.from = stored->reached, .to = checkpoint.reached + (state == STATE_FINISHED)};
    g_autoptr(GBytes) answers = journal_take(replay->journal, span->from, span->to);
    if (answers)
        span->bytes = g_bytes_get_data(answers, &span->size);
    if (recorder_commit(session->recorder, &checkpoint)) {
        stored->reached = checkpoint.reached;
        stored->state = checkpoint.state;
        stored->message = arena_string(replay->arena, checkpoint.message);
    } else {
        stored->state = STATE_FAILED;
        stored->message = arena_string(replay->arena, store_error(replay->store));
        store_set_state(replay->store, stored->number, STATE_FAILED, stored->message);
    }
    free(snapshot);
    session->next_commit = g_get_monotonic_time() + COMMIT_INTERVAL;
}

static void attend(Session *session) {
    Replay *replay = session->replay;
    gint64 now = g_get_monotonic_time();
    if (worker_is_interrupted(replay->worker))
        commit(session, STATE_INTERRUPTED, NULL, true);
    else if (now >= session->next_commit || recorder_is_full(session->recorder) ||
             journal_size(replay->journal) > JOURNAL_BYTES)
        commit(session, STATE_RUNNING, NULL, now >= session->next_snapshot);
    progress_show(&session->progress, run_time(replay->run));
}

static void advance(Session *session) {
    Replay *replay = session->replay;
    const Course *course = &session->course;
    g_autofree char *missing = NULL;
    switch (run_advance(replay->run, course->until)) {
    case RUN_YIELDED:
        attend(session);
        break;
    case RUN_FINISHED:
        commit(session, STATE_FINISHED, NULL, false);
        break;
    case RUN_REACHED:
        commit(session, course->stop_as, course->cause, true);
        break;
    case RUN_PAUSED:
        missing = pause_headline(replay->plan, run_pause(replay->run));
        commit(session, STATE_PAUSED, missing, false);
        break;
    case RUN_FAILED:
        commit(session, STATE_FAILED, run_failure(replay->run), false);
        break;
    }
}

static void run_to_stop(Session *session) {
    Replay *replay = session->replay;
    session->recorder = recorder_new(replay->store, replay->stored.number, replay->plan);
    recorder_alert(session->recorder, worker_beacon(replay->worker));
    replay->host = (RunHost){.context = session->recorder, .settled = recorder_settled, .note = recorder_note};
    if (session->course.trace)
        run_witness(replay->run, trace_event, &session->trace);
    session->next_commit = session->next_snapshot = g_get_monotonic_time() + COMMIT_INTERVAL;
    session->progress =
        progress_start(replay->plan, run_time(replay->run), session->course.until, session->course.trace);
    for (replay->stored.state = STATE_RUNNING; replay->stored.state == STATE_RUNNING;)
        advance(session);
    status_line_wipe(&session->progress.line);
    trace_flush(&session->trace);
    replay->host = (RunHost){0};
    recorder_free(session->recorder);
}

static ExitStatus status_of(RunState state) {
    static const ExitStatus statuses[] = {
        [STATE_PAUSED] = STATUS_PAUSED, [STATE_INTERRUPTED] = STATUS_INTERRUPTED, [STATE_FAILED] = STATUS_FAILED};
    return statuses[state];
}

ExitStatus session_go_on(Replay *replay, Course course) {
    Session session = {.replay = replay, .course = course, .trace = trace_start(replay->worker, replay->plan)};
    gint64 began = g_get_monotonic_time();
    ExitStatus status;
    for (;;) {
        run_to_stop(&session);
        status = status_of(replay->stored.state);
        if (status == STATUS_FAILED && g_strcmp0(replay->stored.message, course.cause) != 0)
            command_fail(status, "%s", replay->stored.message);
        if (status != STATUS_PAUSED)
            break;
        pause_print(replay);
        Answer answer;
        if (!course.may_ask || !pause_ask(replay, &answer))
            break;
        if ((status = session_add_answers(replay, &answer, 1)) != STATUS_DONE ||
            (status = session_catch_up(replay)) != STATUS_DONE)
            return status;
    }
    if (status == STATUS_PAUSED && worker_is_interrupted(replay->worker))
        status = STATUS_INTERRUPTED;
    summary_print(replay, (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC);
    if (session.trace.error && status == STATUS_DONE)
        return command_fail(STATUS_FAILED, "the trace is cut short: %s", g_strerror(session.trace.error));
    return status;
}
