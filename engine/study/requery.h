/* A study keeps its runs only while the databases that they queried give the same answers. */
#ifndef ENGINE_STUDY_REQUERY_H
#define ENGINE_STUDY_REQUERY_H

#include "db/store/study_write.h"
#include "engine/study/preload.h"

/* Asks the kept queries of these runs again, and sets `is_stale` for each run that would now get another answer. The
 * runs are in order of situation. */
situ_status requery_runs(const EngineHost *host, Preload *preload, Store *store, const Replicate *runs, size_t count,
                         bool *is_stale);

#endif
