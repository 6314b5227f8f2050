/* Every run is entered before any begins, so that its number does not depend on which job or copy is quicker: first
 * the first replicate of each situation, then the second, and so on. */
#include "engine/study/prepare.h"

#include <inttypes.h>
#include <unistd.h>

#include "engine/study/requery.h"
#include "engine/study/shards.h"

/* In microseconds: other writers get their turn this often. */
enum { LONGEST_TRANSACTION = 1000000 };

typedef struct {
    const EngineHost *host;
    const StudyOptions *options;
    Store *store;
    Arena *arena;
    Preload *preload;
    Study study;
} Preparation;

static size_t slot_of(const Study *study, uint32_t situation, uint32_t replicate) {
    return (size_t)situation * study->replicates + replicate;
}

/* The runs that a store has of this study, but for those beyond its replicates. */
typedef struct {
    Replicate *runs;
    bool *is_stale; /* for each */
    size_t count;
} StoredRuns;

static situ_status read_stored_runs(const Preparation *preparation, Store *store, Arena *arena, StoredRuns *stored) {
    const Study *study = &preparation->study;
    const Replicate *replicates = NULL;
    size_t count = 0;
    int64_t number = 0;
    bool has_queried = false;
    *stored = (StoredRuns){0};
    if (!store_match_study(store, &study->identity, &number) ||
        (number && (!store_read_replicates(store, number, arena, &replicates, &count) ||
                    !store_study_has_queried(store, number, &has_queried))))
        return host_fail_store(preparation->host, SITU_FAILED, store);
    *stored = (StoredRuns){ARENA_NEW(arena, Replicate, count), ARENA_NEW(arena, bool, count), 0};
    for (size_t i = 0; i < count; i++)
        if (replicates[i].replicate < study->replicates)
            stored->runs[stored->count++] = replicates[i];
    return has_queried ? requery_runs(preparation->host, preparation->preload, store, stored->runs, stored->count,
                                      stored->is_stale)
                       : SITU_OK;
}

/* A share is dealt like cards, so that each copy gets some of every situation. What the store has is left out. */
static situ_status mark_others(const Preparation *preparation, bool *marks) {
    const StudyOptions *options = preparation->options;
    const Study *study = &preparation->study;
    for (size_t slot = 0; slot < slot_of(study, study->situation_count, 0); slot++)
        marks[slot] = slot % options->share.count != options->share.index;
    if (!g_file_test(options->store, G_FILE_TEST_EXISTS))
        return SITU_OK;
    Store *store = host_open_store(preparation->host, options->store, STORE_READ);
    Arena *arena = arena_new();
    StoredRuns stored = {0};
    situ_status status = store ? read_stored_runs(preparation, store, arena, &stored) : SITU_BAD_INPUT;
    for (size_t i = 0; i < stored.count; i++) {
        const Replicate *run = &stored.runs[i];
        marks[slot_of(study, run->situation, run->replicate)] |= run->done && !run->cause && !stored.is_stale[i];
    }
    arena_free(arena);
    store_close(store);
    return status;
}

/* Marks the slots of the runs that still serve. A stale one leaves the study, and stays as it is, since it may have
 * been published or branched. */
static situ_status open_study(Preparation *preparation, StoredRuns stored, bool *marks) {
    Store *store = preparation->store;
    size_t stale = 0;
    store_begin(store);
    store_open_study(store, &preparation->study);
    for (size_t i = 0; i < stored.count; i++) {
        const Replicate *run = &stored.runs[i];
        if (stored.is_stale[i])
            stale += store_drop_replicate(store, run->run);
        else
            marks[slot_of(&preparation->study, run->situation, run->replicate)] = true;
    }
    if (!store_commit(store))
        return host_fail_store(preparation->host, SITU_FAILED, store);
    if (stale)
        host_note(preparation->host,
                  "a database now gives other answers to the queries of %zu run%s, which %s done again", stale,
                  stale == 1 ? "" : "s", stale == 1 ? "is" : "are");
    return SITU_OK;
}

static situ_status add_replicates(Preparation *preparation, const bool *skipped) {
    Store *store = preparation->store;
    const Study *study = &preparation->study;
    size_t next = 0, count = slot_of(study, study->situation_count, 0);
    bool loads = true;
    while (loads && next < count) {
        if (host_is_interrupted(preparation->host))
            return SITU_INTERRUPTED;
        gint64 deadline = g_get_monotonic_time() + LONGEST_TRANSACTION;
        store_begin(store);
        for (; loads && next < count && g_get_monotonic_time() < deadline; next++) {
            uint32_t situation = next % study->situation_count, replicate = (uint32_t)(next / study->situation_count);
            loads = skipped[slot_of(study, situation, replicate)] ||
                    preload_add_replicate(preparation->preload, situation, replicate);
        }
        if (!store_commit(store))
            return host_fail_store(preparation->host, SITU_FAILED, store);
    }
    return loads ? SITU_OK : SITU_BAD_INPUT;
}

static situ_status enter_study(Preparation *preparation) {
    const StudyOptions *options = preparation->options;
    Store *store = preparation->store;
    Study *study = &preparation->study;
    bool *skipped = ARENA_NEW(preparation->arena, bool, slot_of(study, study->situation_count, 0));
    situ_status status = options->share.count ? shard_check(preparation->host, store, &study->identity, &(int64_t){0})
                                              : shards_check(preparation->host, options->store, &study->identity);
    StoredRuns stored = {0};
    if (status == SITU_OK && options->share.count)
        status = mark_others(preparation, skipped);
    if (status == SITU_OK)
        status = read_stored_runs(preparation, store, preparation->arena, &stored);
    if (status == SITU_OK)
        status = open_study(preparation, stored, skipped);
    if (status == SITU_OK)
        status = add_replicates(preparation, skipped);
    return status;
}

static situ_status list_tasks(Preparation *preparation, TaskList *list) {
    const Study *study = &preparation->study;
    const Replicate *replicates = NULL;
    size_t count = 0;
    if (!store_read_replicates(preparation->store, study->number, preparation->arena, &replicates, &count))
        return host_fail_store(preparation->host, SITU_FAILED, preparation->store);
    uint32_t done = 0;
    list->study = study->number;
    for (size_t i = 0; i < count; i++) {
        if (replicates[i].replicate < study->replicates && replicates[i].done)
            done++;
        else if (replicates[i].replicate < study->replicates)
            list->tasks[list->task_count++].replicate = replicates[i];
    }
    list->done_before = done;
    if (done)
        host_note(preparation->host, "%s has %" PRIu32 " of the %" PRIu32 " runs already",
                  store_path(preparation->store), done, done + list->task_count);
    return SITU_OK;
}

static situ_status prepare(Preparation *preparation, TaskList *list) {
    Store *store = preparation->store;
    Study *study = &preparation->study;
    bool took_any = false;
    situ_status status =
        preload_take(preparation->host, preparation->options, store, preparation->arena, &preparation->preload, study);
    if (status == SITU_OK)
        status = enter_study(preparation);
    if (status == SITU_OK && !preparation->options->share.count)
        status = shards_gather(preparation->host, store, study, &took_any);
    if (status == SITU_OK && took_any) /* those runs may be stale too */
        status = enter_study(preparation);
    return status == SITU_OK ? list_tasks(preparation, list) : status;
}

situ_status study_claim(const EngineHost *host, const StudyOptions *options, StudyClaim *claim) {
    claim->store_is_new = !g_file_test(options->target, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
    if (store_claim_studies(options->target, &claim->descriptor))
        return SITU_OK;
    study_release(*claim);
    return host_fail(host, SITU_BAD_INPUT,
                     "another 'situ compare' is at work in '%s': wait for it to end, or name another store with -o",
                     options->target);
}

void study_release(StudyClaim claim) {
    if (claim.descriptor >= 0)
        close(claim.descriptor);
}

situ_status study_prepare(const EngineHost *host, const StudyOptions *options, StudyClaim claim, TaskList *list) {
    Store *store = host_open_store(host, options->target, STORE_CREATE);
    if (!store)
        return SITU_BAD_INPUT;
    Preparation preparation = {host, options, store, .arena = arena_new()};
    situ_status status = prepare(&preparation, list);
    int64_t runs = 0;
    if (status != SITU_OK && claim.store_is_new && store_count_runs(store, &runs) && runs == 0)
        unlink(options->target);
    arena_free(preparation.arena);
    store_close(store);
    return status;
}
