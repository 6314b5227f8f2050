/* Ends a study whose runs are all in the store. */
#ifndef ENGINE_STUDY_CONCLUDE_H
#define ENGINE_STUDY_CONCLUDE_H

#include "db/store/study.h"
#include "engine/host.h"

typedef struct {
    Study study;
    size_t failed, paused; /* runs */
    size_t reported;       /* of those: the first of each situation, up to a limit */
} StudyOutcome;

/* Reads the study into the arena, and reports the runs that gave no result. The status is only that of the reading. */
situ_status study_read_outcome(const EngineHost *host, Store *store, int64_t number, Arena *arena,
                               StudyOutcome *outcome);
/* SITU_FAILED if a run failed, or else SITU_PAUSED if one paused. */
situ_status study_outcome_status(const StudyOutcome *outcome);
/* Ranks the situations of an outcome's study, and stores the ranking and the bands. */
situ_status study_conclude(const EngineHost *host, Store *store, Study *study, Arena *arena);

#endif
