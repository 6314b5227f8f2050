/* What is in the store is always a run that has done every instant before its time reached, with the query results of
 * those instants and some snapshots. So whatever ends a session, the next one can catch up and go on. */
#include "engine/resume.h"

#include <inttypes.h>
#include <stdlib.h>

#include "db/store/recorder.h"
#include "db/store/steering.h"
#include "engine/build_check.h"
#include "engine/store_sink.h"
#include "kernel/snapshot/snapshot.h"

enum { CLAIM_TRIES = 40, CLAIM_WAIT_MICROSECONDS = 50000 };

/* The worker of a command that has just been killed may take a moment to go. */
static bool claim_patiently(Store *store, int64_t run) {
    for (int tries = 1; !store_claim_run(store, run); tries++) {
        if (tries == CLAIM_TRIES)
            return false;
        g_usleep(CLAIM_WAIT_MICROSECONDS);
    }
    return true;
}

situ_status resume_claim(Store *store, const EngineHost *host, int64_t number, Arena *arena, StoredRun *stored) {
    if (!store_read_run(store, number, arena, stored))
        return host_fail_store(host, SITU_BAD_INPUT, store);
    if (!claim_patiently(store, stored->number) || !store_read_run(store, stored->number, arena, stored))
        return host_fail_store(host, SITU_FAILED, store);
    return SITU_OK;
}

bool resume_is_allowed(const Replay *replay, bool reads_afresh) {
    const char *cure = "put the old header back, or go on with the new one as a new run, with --model";
    return (reads_afresh || build_check_has_same_headers(replay, cure)) && build_check_pass_ancestors(replay);
}

situ_status resume_save_state(Replay *replay) {
    Checkpoint checkpoint = {.reached = replay->stored.reached, .state = STATE_RUNNING};
    void *snapshot = snapshot_save(replay->run, &checkpoint.snapshot_size);
    if (!snapshot)
        return host_fail(replay->host, SITU_FAILED, "%s", run_failure(replay->run));
    checkpoint.snapshot = checkpoint.snapshot_size > STORE_LARGEST_SNAPSHOT ? NULL : snapshot;
    if (!checkpoint.snapshot && replay->stored.parent && replay->stored.branched == checkpoint.reached) {
        free(snapshot);
        return host_fail(replay->host, SITU_BAD_INPUT, SNAPSHOT_TOO_LARGE ", so a changed model cannot take it over");
    }
    Recorder *recorder = recorder_new(replay->store, replay->stored.number, replay->whole);
    bool saved = recorder_commit(recorder, &checkpoint);
    recorder_free(recorder);
    free(snapshot);
    return saved ? SITU_OK : host_fail_store(replay->host, SITU_FAILED, replay->store);
}

situ_status resume_catch_up(Replay *replay) {
    const StoredRun *stored = &replay->stored;
    situ_status status = replay_reach(replay, stored->reached);
    if (status != SITU_OK)
        return status;
    if (replay->model->structure && !store_drop_later_changes(replay->store, stored->number))
        return host_fail_store(replay->host, SITU_FAILED, replay->store);
    if (replay->began < stored->reached && run_time(replay->run) == stored->reached)
        return resume_save_state(replay);
    return store_set_state(replay->store, stored->number, STATE_RUNNING, NULL)
               ? SITU_OK
               : host_fail_store(replay->host, SITU_FAILED, replay->store);
}

/* The store does not say when the missing value is wanted, which is before the time reached if the past has a hole. So
 * the run is taken to its pause once more, with nothing recorded. */
situ_status resume_find_pause_time(Replay *replay, Time *time) {
    situ_status status = resume_catch_up(replay);
    if (status != SITU_OK)
        return status;
    RunStatus outcome;
    do
        outcome = simulation_advance(replay->simulation, replay->stored.reached + 1);
    while (outcome == RUN_YIELDED);
    if (outcome == RUN_PAUSED)
        *time = run_pause(replay->run).time;
    if (!store_set_state(replay->store, replay->stored.number, STATE_PAUSED, replay->stored.message))
        return host_fail_store(replay->host, SITU_FAILED, replay->store);
    return SITU_OK;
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
    Time earliest = TIME_NEVER;
    for (size_t i = 0; i < count; i++) {
        g_hash_table_add(latest, (void *)&answers[i]);
        earliest = MIN(earliest, answers[i].time);
    }
    for (guint i = 0; i < known->len; i++)
        if (g_array_index(known, Answer, i).time >= earliest)
            g_hash_table_add(before, &g_array_index(known, Answer, i));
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
static situ_status find_way_back(Replay *replay, const Answer *answer, Time *back) {
    const StoredRun *stored = &replay->stored;
    const char *path = replay->whole->resources[answer->resource].path;
    char time[TIME_TEXT_SIZE], other[TIME_TEXT_SIZE];
    time_format(answer->time, time);
    if (stored->parent && answer->time < stored->branched)
        return host_fail(replay->host, SITU_BAD_INPUT,
                         "the answer for '%s' at %s lies before %s, in the history that is inherited from run "
                         "%" PRId64 "; give it to that run with --run %" PRId64,
                         path, time, time_format(stored->branched, other), stored->parent, stored->parent);
    int64_t runs;
    if (!store_count_runs(replay->store, &runs))
        return host_fail_store(replay->host, SITU_FAILED, replay->store);
    for (int64_t number = stored->number + 1; number <= runs; number++) {
        StoredRun later;
        if (!store_read_run(replay->store, number, replay->arena, &later))
            return host_fail_store(replay->host, SITU_FAILED, replay->store);
        if (later.parent == stored->number && later.branched > answer->time)
            return host_fail(replay->host, SITU_BAD_INPUT,
                             "the answer for '%s' at %s would change the history that run %" PRId64
                             " has inherited; start a new run with --answers",
                             path, time, number);
    }
    if (!replay_seek(replay, answer->time))
        return SITU_BAD_INPUT;
    *back = replay->began;
    host_warn(replay->host, "the answer for '%s' at %s lies in the past, so run %" PRId64 " is done again from %s",
              path, time, stored->number, time_format(*back, other));
    return SITU_OK;
}

situ_status resume_add_overrides(Replay *replay, const char *const *overrides) {
    Store *store = replay->store;
    if (!overrides || !*overrides)
        return SITU_OK;
    return store_add_overrides(store, replay->stored.number, overrides) &&
                   store_read_overrides(store, replay->stored.number, replay->arena, &replay->overrides)
               ? SITU_OK
               : host_fail_store(replay->host, SITU_FAILED, store);
}

situ_status resume_add_answers(Replay *replay, const Answer *answers, size_t count) {
    g_autoptr(GArray) news = count ? find_news(replay->answers, answers, count) : NULL;
    if (!news || news->len == 0)
        return SITU_OK;
    const Answer *first = (const Answer *)news->data, *earliest = first;
    for (guint i = 1; i < news->len; i++)
        if (first[i].time < earliest->time)
            earliest = &first[i];
    const StoredRun *stored = &replay->stored;
    bool goes_back = earliest->time < stored->reached;
    Time back = stored->reached;
    situ_status status = goes_back ? find_way_back(replay, earliest, &back) : SITU_OK;
    if (status != SITU_OK)
        return status;
    store_begin(replay->store);
    if (goes_back)
        store_rewind_run(replay->store, stored->number, back);
    store_add_answers(replay->store, stored->number, first, news->len);
    if (!store_commit(replay->store))
        return host_fail_store(replay->host, SITU_FAILED, replay->store);
    if (goes_back)
        return replay_refresh(replay) ? SITU_OK : SITU_FAILED;
    g_array_append_vals(replay->answers, first, news->len);
    return SITU_OK;
}
