/* For whoever drives an analysis: loads the trials, and connects them to their jobs and their store. */
#ifndef ENGINE_TRIALS_SETUP_H
#define ENGINE_TRIALS_SETUP_H

#include "engine/loading.h"
#include "engine/trials/trials.h"

typedef struct {
    bool varies;       /* the model's `vary` names parameters */
    bool over_choices; /* all situations, and not only the one that the options choose */
    OutputChoice outputs;
} TrialScope;

/* Loads every situation, and reports its mistakes. The options must outlive the trials. Files are read only here, so
 * threads and forked processes all run the model as it was now. */
situ_status trials_open(const EngineHost *host, const StudyOptions *options, TrialScope scope, Trials **trials);
void trials_free(Trials *trials);
/* A hash of all that the outcome of a trial depends on: the files, options, answers, seed and build. */
const char *trials_identity(const Trials *trials);

/* A situation as a plain run would load it, with these settings after the options' own, which may be NULL. It reports
 * nothing. The options live in the arena. */
Loaded trials_load_plain(const Trials *trials, const EngineHost *host, uint32_t situation, const char *const *settings,
                         Arena *arena);
/* The situation at its own values, with the parameters; NULL if it was not kept. */
const Model *trials_situation_model(const Trials *trials, uint32_t situation);
/* Those of the options' settings that it has; or NULL. */
const char *const *trials_given_settings(const Trials *trials, uint32_t situation);
/* A GArray of Answer, for a model of that situation. */
GArray *trials_answers(const Trials *trials, uint32_t situation, const Model *model);

typedef struct TrialBoard TrialBoard;
typedef struct TrialLog TrialLog;

/* From here on trials_run() works, and reports to `host`. The log may be NULL. */
void trials_connect(Trials *trials, const EngineHost *host, TrialBoard *board, TrialLog *log);
/* Whether a trial has asked a database, which may answer otherwise another time. */
bool trials_asked_a_source(const Trials *trials);

#endif
