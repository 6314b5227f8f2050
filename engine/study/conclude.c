#include "engine/study/conclude.h"

#include <inttypes.h>

#include "db/store/study_write.h"
#include "engine/study/bands.h"
#include "engine/study/rank.h"
#include "engine/study/situations.h"

enum { MOST_RUNS_REPORTED = 10 };

static void note_unfinished(const EngineHost *host, const Replicate *run, Arena *arena, StudyOutcome *outcome) {
    StudySituation *situation = &outcome->study.situations[run->situation];
    bool is_paused = run->state == STATE_PAUSED;
    ++*(is_paused ? &outcome->paused : &outcome->failed);
    if (situation->unfinished++ > 0)
        return;
    situation->cause = run->cause;
    if (outcome->reported == MOST_RUNS_REPORTED)
        return;
    outcome->reported++;
    host_fail(host, SITU_FAILED, "run %" PRId64 ", replicate %" PRIu32 " of %s, %s: %s", run->run, run->replicate,
              situation_describe(situation->name, arena), is_paused ? "paused" : "failed", run->cause);
}

situ_status study_read_outcome(const EngineHost *host, Store *store, int64_t number, Arena *arena,
                               StudyOutcome *outcome) {
    const Replicate *replicates = NULL;
    size_t count = 0;
    *outcome = (StudyOutcome){0};
    if (!store_read_study(store, number, arena, &outcome->study) ||
        !store_read_replicates(store, number, arena, &replicates, &count))
        return host_fail_store(host, SITU_FAILED, store);
    for (size_t i = 0; i < count; i++)
        if (replicates[i].replicate < outcome->study.replicates && replicates[i].cause)
            note_unfinished(host, &replicates[i], arena, outcome);
    return SITU_OK;
}

situ_status study_outcome_status(const StudyOutcome *outcome) {
    return outcome->failed ? SITU_FAILED : outcome->paused ? SITU_PAUSED : SITU_OK;
}

situ_status study_conclude(const EngineHost *host, Store *store, Study *study, Arena *arena) {
    double **values = ARENA_NEW(arena, double *, study->situation_count);
    for (uint32_t i = 0; i < study->situation_count; i++) {
        if (host_is_interrupted(host))
            return SITU_INTERRUPTED;
        if (study->situations[i].unfinished)
            continue;
        values[i] = ARENA_NEW(arena, double, (size_t)study->replicates * study->criterion_count);
        if (!store_read_values(store, study, i, values[i]) || (study->replicates > 1 && !bands_store(store, study, i)))
            return host_fail_store(host, SITU_FAILED, store);
    }
    rank_study(study, (const double *const *)values);
    return store_rank_study(store, study) ? SITU_OK : host_fail_store(host, SITU_FAILED, store);
}
