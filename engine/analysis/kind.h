/* What one kind of analysis supplies. engine/analysis/analysis.h does all else that they have in common. */
#ifndef ENGINE_ANALYSIS_KIND_H
#define ENGINE_ANALYSIS_KIND_H

#include "engine/analysis/findings.h"
#include "engine/trials/setup.h"

typedef struct {
    StudyOptions study; /* `replicates` is 0 unless it was given, and `store` is NULL to keep nothing */
    const char *method; /* one of the kind's; NULL for its first */
    uint64_t runs;      /* the most that it may make, or 0 for its own choice */
    bool front;
} AnalysisOptions;

typedef struct {
    const char *name;           /* of its command */
    const char *const *methods; /* the usual one first, and NULL last; or NULL */
    TrialScope scope;
    bool takes_replicates, takes_front;
    /* A search finds a best trial, and goes round those that fail. The trials of any other kind do not depend on each
     * other, so copies under a launcher can share them. Such a kind must bear TRIAL_ELSEWHERE. */
    bool is_search;
    /* Refuses a model or options that it cannot work with, before any store is touched. It runs no trials. */
    situ_status (*check)(const Trials *trials, const AnalysisOptions *options);
    /* The rows `failed` and `runs`, and the remarks on trials that failed or paused, are added for it. With any status
     * but SITU_OK it has reported why it has no results. */
    situ_status (*run)(Trials *trials, const AnalysisOptions *options, Findings *findings);
} AnalysisKind;

static inline bool analysis_uses(const AnalysisOptions *options, const char *method) {
    return g_strcmp0(options->method, method) == 0;
}

#endif
