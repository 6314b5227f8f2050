/* The changed model of a branch: the old run's options, with the new ones over them. */
#ifndef ENGINE_RESUME_OPTIONS_H
#define ENGINE_RESUME_OPTIONS_H

#include "engine/replay.h"

/* What a branch changes. Lists end with NULL, or are NULL, and are as in LoadOptions. */
typedef struct {
    const char *model; /* a file to read afresh, or NULL for the model that the old run has stored */
    Archive *archive;  /* to read `model` through, which is taken over; or NULL */
    char **settings, **choices, **record;
    bool has_seed;
    uint64_t seed;
    const char *const *answers, *const *answer_files; /* for session_branch(), as in answers_gather() */
    const char *const *overrides;                     /* as the user wrote them */
    bool has_time;                                    /* for session_branch(): it takes over at `time` */
    Time time;
    bool drops_options; /* none of the old run's settings, choices and `record` is carried over */
} ModelEdit;

/* Loads it, and reports its errors and warnings, and which of the old settings and choices still apply. The options
 * live in the arena. */
Loaded resume_options_load(const Replay *old, const ModelEdit *edit, Arena *arena);

#endif
