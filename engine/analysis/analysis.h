/* Carries out an analysis of any kind. Each function reports what goes wrong. */
#ifndef ENGINE_ANALYSIS_ANALYSIS_H
#define ENGINE_ANALYSIS_ANALYSIS_H

#include "engine/analysis/kind.h"

typedef struct {
    const AnalysisKind *kind;
    AnalysisOptions options;
    Trials *trials;
    Arena *arena;
    StoredAnalysis result;
} Analysis;

/* By the name of its command, or NULL. */
const AnalysisKind *analysis_kind(const char *name);

/* Loads and checks the model, and opens no store. What the options point to must outlive the analysis. */
situ_status analysis_open(const EngineHost *host, const AnalysisKind *kind, const AnalysisOptions *options,
                          Analysis **analysis);
void analysis_free(Analysis *analysis);

/* Has the board's jobs run the trials that the store lacks, and leaves the result in the store and in the analysis.
 * SITU_OK means that there is one, whatever its own `status`. A copy with a share only fills its shard. */
situ_status analysis_run(Analysis *analysis, const EngineHost *host, TrialBoard *board);
/* After that: adds the best trial of a search to the store, as a run that records all that the model says. For any
 * other kind it is the first replicate at the model's own values. The report takes the model from this run. */
situ_status analysis_add_run(Analysis *analysis, const EngineHost *host);
/* What that run is, as a phrase. */
const char *analysis_describe_run(const Analysis *analysis);
/* Whether a search has found values within the limits. */
bool analysis_has_best(const Analysis *analysis);
/* Refuses a file that analysis_save() should not or could not write, before the search has taken its time. */
situ_status analysis_check_save(const EngineHost *host, const AnalysisKind *kind, const AnalysisOptions *options,
                                const char *path);
/* Writes the best trial of a search as `set` and `choose`, with the options' own. */
situ_status analysis_save(const Analysis *analysis, const EngineHost *host, const char *path);

#endif
