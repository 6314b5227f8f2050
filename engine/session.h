/* A run that its caller drives in steps: advance to a time, read, answer, and advance again.
 *
 * A run is in a store, or in memory. One in memory opens no store until something has to repeat a part of it, as an
 * answer, an explanation or a branch does. It then moves into a temporary store, and is a stored run like any other. */
#ifndef ENGINE_SESSION_H
#define ENGINE_SESSION_H

#include "engine/advance.h"
#include "engine/resume_options.h"

typedef struct Session Session;

/* A new run. The answers are copied, and all else must outlive the session. */
typedef struct {
    Model *model;
    uint64_t seed;
    uint32_t replicate;
    const Answer *answers;
    size_t answer_count;
    const char *const *overrides; /* as in engine/overrides.h */
    const double *parameters;     /* as in RunOptions, or NULL */
    /* With parameters: the same values as PATH=VALUE, to g_strfreev(). It is called when the run enters a store, which
     * keeps them after the model's own settings. */
    char **(*parameter_settings)(void *context);
    void *context;
} RunSetup;

/* Adds the run to a store, which must outlive the session. NULL on failure, which is SITU_FAILED. */
Session *session_start_in_store(const EngineHost *host, const RunSetup *setup, Store *store);
/* The sink is copied. It has `copy_rows` and no `commit`. */
Session *session_start_in_memory(const EngineHost *host, const RunSetup *setup, const Sink *memory);
/* Claims a stored run (0 for the latest), and brings it to the time that it has reached. */
situ_status session_resume(const EngineHost *host, Store *store, int64_t number, Session **session);
/* Takes over the replay of a claimed run, which stands at the time reached. */
Session *session_adopt(Replay *replay);
/* Starts a new run, which takes over from a stored one with a changed model, and leaves that as it is. The session has
 * its own connection to the store, or its own copy of a temporary one, so `store` may be closed first. */
situ_status session_branch(const EngineHost *host, Store *store, int64_t number, const ModelEdit *edit,
                           Session **session);
/* A claim on the run lasts until its store is closed. */
void session_free(Session *session);

/* For reading. Its `run` is another after each answer, and its `store` is NULL while the run is in memory. */
Replay *session_replay(const Session *session);
/* The run's store, into which a run in memory first moves: its sink then hears no more. NULL on failure. */
Store *session_store(Session *session);

/* Runs the instants before `stop.until`. It gives SITU_OK there and at the run's end, and otherwise SITU_PAUSED,
 * SITU_INTERRUPTED or SITU_FAILED. The replay's `stored` has the state and the cause, which the caller shows. A run
 * that has paused or failed stays so until it is answered. */
situ_status session_advance(Session *session, Stop stop);
/* Adds answers, and brings the run back to the time reached. An answer before that time takes the run further back. */
situ_status session_answer(Session *session, const Answer *answers, size_t count);
/* Likewise for the full texts of overrides, none of which lies before the time reached. */
situ_status session_override(Session *session, const char *const *overrides);

#endif
