/* Shards: the stores beside a study's store, into which copies of `compare` have run their shares. Each function
 * reports what goes wrong. */
#ifndef ENGINE_STUDY_SHARDS_H
#define ENGINE_STUDY_SHARDS_H

#include "db/store/study_write.h"
#include "engine/study/options.h"

/* To g_free(). */
char *shard_path(const char *store, Share share);
/* The paths of those that are there, in order. */
GPtrArray *shards_list(const char *store);
/* Refuses a shard of another study. `*study` is its own, or 0 if it has none yet. */
situ_status shard_check(const EngineHost *host, Store *shard, const StudyIdentity *identity, int64_t *study);

/* Refuses, before anything is taken in, unless all of the store's shards are of this study. */
situ_status shards_check(const EngineHost *host, const char *store, const StudyIdentity *identity);
/* Moves their runs into the study, and removes each shard once the store has what it held. */
situ_status shards_gather(const EngineHost *host, Store *store, const Study *study, bool *took_any);

#endif
