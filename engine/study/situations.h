/* Finds the situations that a model's choices reach. */
#ifndef ENGINE_STUDY_SITUATIONS_H
#define ENGINE_STUDY_SITUATIONS_H

#include "engine/study/options.h"

/* Lists end with NULL. */
typedef struct {
    const char *name;
    const char *const *choices;  /* one for each `one_of` that it reaches, in path options */
    const char *const *settings; /* those of the study whose resources it has */
} Situation;

/* In the order of the alternatives, in the arena. */
situ_status situations_find(const EngineHost *host, const StudyOptions *options, Arena *arena,
                            const Situation **situations, uint32_t *count);

/* For messages: "situation 'dam=low'", or "the model" if it has no choices. In the arena. */
const char *situation_describe(const char *name, Arena *arena);

#endif
