/* How the engine reaches whoever drives it: the command, or a caller of the library. The engine never prints. A
 * function that fails tells its host why, and then gives a status, false or NULL. */
#ifndef ENGINE_HOST_H
#define ENGINE_HOST_H

#include "base/diagnostics.h"
#include "base/watchdog.h"
#include "db/store/store.h"
#include "situ/situ.h"

typedef enum {
    MESSAGE_ERROR,
    MESSAGE_WARNING,
    MESSAGE_NOTE, /* an account of what was done, such as the list of changes at a takeover */
} MessageKind;

/* The texts last for the call. They may have several lines, and have no line feed at the end. */
typedef struct {
    MessageKind kind;
    const char *text;
    const char *cure; /* what to do about a run that cannot be repeated; otherwise NULL */
} Message;

/* Any member may be NULL. A host must outlive all that it is given to, and is called on the caller's thread. */
typedef struct {
    void *context;
    void (*message)(void *context, const Message *message);
    /* The errors and warnings, if any, about a model or another of the user's files. */
    void (*diagnostics)(void *context, const Diagnostics *diagnostics);
    /* The run has done every instant before `now`. */
    void (*progress)(void *context, Time now);
    /* Whether to stop between two instants. */
    bool (*interrupted)(void *context);
    /* The engine is about to write to a store, and from here on asks `interrupted` and stops in good order. */
    void (*defer_interrupts)(void *context);
    /* Users' code from `file` is being loaded, or with NULL no longer. */
    void (*entering)(void *context, const char *file);
    /* A run of this plan begins, so the monitor's `process` is one of the plan's. */
    void (*starting)(void *context, const Plan *plan);
    /* Shows where a run is. Setting its `attention` has the run call `progress` and `interrupted`. */
    RunMonitor *monitor;
    /* On one execution of a rule set or a query, for a host that has no supervisor. */
    const ExecutionLimits *limits;
} EngineHost;

/* Errors and warnings are lower-case phrases, from which any password is taken out. The first two return `status`. */
situ_status host_fail(const EngineHost *host, situ_status status, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* The error is the store's last. */
situ_status host_fail_store(const EngineHost *host, situ_status status, const Store *store);
void host_warn(const EngineHost *host, const char *format, ...) G_GNUC_PRINTF(2, 3);
void host_note(const EngineHost *host, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Says why a run cannot be repeated, and what to do about it. Gives SITU_BAD_INPUT. */
situ_status host_refuse_replay(const EngineHost *host, const char *cure, const char *format, ...) G_GNUC_PRINTF(3, 4);
void host_report(const EngineHost *host, const Diagnostics *diagnostics);

bool host_is_interrupted(const EngineHost *host);
void host_defer_interrupts(const EngineHost *host);

/* NULL after saying why not, which is SITU_BAD_INPUT. */
Store *host_open_store(const EngineHost *host, const char *path, StoreAccess access);

#endif
