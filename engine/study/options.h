/* What a study is to do, and which part of it falls to this copy of the program. */
#ifndef ENGINE_STUDY_OPTIONS_H
#define ENGINE_STUDY_OPTIONS_H

#include "engine/host.h"

enum { STUDY_MOST_SITUATIONS = 10000, STUDY_MOST_RUNS = 1000000, STUDY_MOST_JOBS = 1024 };

/* Copy `index` of `count`, from 0. `count` is 0 if no launcher started it. */
typedef struct {
    uint32_t index, count;
} Share;

/* Lists end with NULL, or are NULL. */
typedef struct {
    char *model, *store;
    char *target; /* where the runs go: the store, or with a share its shard */
    char **settings, **choices, **record, **answer_files;
    bool has_seed;
    uint64_t seed;
    uint32_t replicates, jobs;
    Share share;
} StudyOptions;

/* One for each core that this process may use. */
uint32_t study_default_jobs(void);

#endif
