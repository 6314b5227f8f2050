/* Loads every situation before anything runs: to report its mistakes, and to learn what the store must know of it. */
#ifndef ENGINE_STUDY_PRELOAD_H
#define ENGINE_STUDY_PRELOAD_H

#include "db/store/study.h"
#include "engine/loading.h"
#include "engine/study/situations.h"

typedef struct Preload Preload;

/* The store gains the descriptions of the situations. `*result` and `*study` live in the arena. It reports what goes
 * wrong. */
situ_status preload_take(const EngineHost *host, const StudyOptions *options, Store *store, Arena *arena,
                         Preload **result, Study *study);
/* Adds a run that has not begun to the study, which is in the store by now. A failure of the store is left to the
 * caller's transaction; false is for a model that does not load as this replicate, which is reported. */
bool preload_add_replicate(Preload *preload, uint32_t situation, uint32_t replicate);
/* Loads a situation once more, from its files. False after reporting. Free `*loaded` in any case. */
bool preload_load(Preload *preload, uint32_t situation, Loaded *loaded);

#endif
