/* The inside of a situ_run. A new run and a branch have a session. A run that was opened is only read, until it is
 * advanced or answered. */
#ifndef ENGINE_API_RUN_H
#define ENGINE_API_RUN_H

#include "db/store/results.h"
#include "engine/api/memory_sink.h"
#include "engine/api/model.h"
#include "engine/session.h"

struct situ_run {
    Call call;
    situ_context *context;
    Arena *arena; /* lasts as long as the run */
    Session *session;
    Stop stop;       /* how an advance leaves it */
    Store *store;    /* that the caller named, unless the session has its own connection; otherwise NULL */
    bool is_private; /* the caller named no store, so any that the session has is temporary */

    /* Of a new run. */
    situ_model *model;
    MemoryRows rows;
    const double *values;        /* as the caller gave them for the model's parameters, or NULL */
    const char *const *settings; /* likewise */
    const double *derived;       /* from both, for the kernel; NULL if the run sets nothing, or has its own load */

    /* Of an opened run that has no session. */
    StoredRun opened;
    Replay *reader; /* made on first use, and standing at the time reached */

    /* What the caller has been given. */
    const situ_outline *outline;
    const situ_criteria *criteria;
    const char *criteria_failure;
    const Reading *last_readings; /* by resource, where working out the criteria changes values */
    Arena *results;               /* lasts until the run is next answered or advanced */
    const Results *stored_rows;   /* in `results`, or NULL */
    GHashTable *series;           /* likewise; by OutlineResource */
    situ_reading reading;
    char *explanation;
};

/* A run with neither a session nor a store yet, inside a call. `trusts` is as in Call. */
situ_run *api_run_begin(situ_context *context, bool trusts);
/* Ends that call. It hands the run over if the status is SITU_OK, and frees it otherwise. */
situ_status api_run_hand_over(situ_run *run, situ_status status, situ_run **handle);

const StoredRun *api_run_record(const situ_run *run);
/* The run as it stands, to read from. An opened run is first repeated up to there. */
situ_status api_run_replay(situ_run *run, Replay **replay);
/* Gives the constants and initial values to a run that has not begun. It runs no instant. */
situ_status api_run_prepare(situ_run *run, const Replay *replay);
/* situ_run_advance() within a call. The breakpoint may be NULL. */
situ_status api_run_advance(situ_run *run, Time until, Breakpoint *breakpoint);
/* The store that has the run, into which one in memory first moves. */
situ_status api_run_store(situ_run *run, Store **store);
/* Gives an opened run a session, so that it can go on. */
situ_status api_run_resume(situ_run *run);
/* Opens a store that the caller named, as `run->store`. */
situ_status api_run_open_store(situ_run *run, const char *path, StoreAccess access);

#endif
