/* What the `situ` command needs beyond situ.h. The shared library does not export it. */
#ifndef ENGINE_API_SUPERVISED_H
#define ENGINE_API_SUPERVISED_H

#include "engine/session.h"

/* A context whose calls use this host, which must outlive it. The host gets the messages as they arise, and its
 * supervisor watches the runs. Only a run's pause or failure is left for the caller to show. */
situ_context *supervised_context(const EngineHost *host);
/* For checking the command line against the model's span. */
const Plan *supervised_plan(const situ_model *model);
/* A run that takes over a session which the command has resumed. It can only be advanced, answered and freed. An
 * advance leaves it in the state, and with the cause, that `stop` has. */
situ_run *supervised_run(const EngineHost *host, Session *session, Stop stop);
/* For the trace and the summary of a run that was not opened from a store. */
Session *supervised_session(const situ_run *run);

#endif
