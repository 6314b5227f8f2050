/* What the files of engine/trials share. */
#ifndef ENGINE_TRIALS_PRIVATE_H
#define ENGINE_TRIALS_PRIVATE_H

#include "engine/trials/setup.h"

/* By path, since a model that is loaded again may number its resources otherwise. */
typedef struct {
    const char *path;
    Answer answer;
} NamedAnswer;

typedef struct {
    const char *const *settings;
    const char *const *parameters; /* the paths of the varied parameters that it has, in their order */
    const char **targets;          /* for each varied parameter, its resource's own path; or NULL */
    GArray *answers;               /* of NamedAnswer */
    const Model *model;            /* NULL for all but the first few, which would take too much memory */
} SituationSetup;

struct Trials {
    const EngineHost *host;
    const StudyOptions *options;
    Arena *arena;
    TrialSpace space;
    SituationSetup *setups;
    Archive *archive; /* with the files of all situations */
    const char *identity;

    /* Only trials_run() changes these. */
    TrialBoard *board;
    TrialLog *log;
    Arena *outcomes;
    TrialTally tally;
    bool asked_a_source;
};

/* The options for a trial's load. The settings come after the situation's own, and may be NULL. */
LoadOptions trials_load_options(const Trials *trials, uint32_t situation, const char *const *settings, Arena *arena);

#endif
