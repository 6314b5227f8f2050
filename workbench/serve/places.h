/* The server's side of its three workers. Each starts at its first call, and again at the next call after it is lost.
 */
#ifndef WORKBENCH_SERVE_PLACES_H
#define WORKBENCH_SERVE_PLACES_H

#include "workbench/serve/call.h"
#include "workbench/workers/supervisor.h"

/* Takes one line of a reply, as performing.h describes it. */
typedef void (*ReplyHandler)(void *caller, const char *line, size_t size, bool is_last);

/* A worker closes every descriptor from `first_private` on, so that it keeps no port or connection open. */
void places_begin(Supervisor *supervisor, int first_private);
/* Refuses all calls, those that come later too. */
void places_end(void);

/* Queues a call for its worker. `id` is the page's name for it, or NULL. */
void places_submit(const PageCallEntry *entry, const GString *arguments, const char *id, ReplyHandler handler,
                   void *caller);
/* The call still gets its last line. */
void places_cancel(const char *id);
/* Cancels the call of a caller that has gone, which gets no more lines. */
void places_forget(const void *caller);
/* To be called at SIGCHLD. */
void places_reap(void);
/* A new list that says, for each `place`, the `count` of workers lost and `why` the last was. */
json_t *places_losses(void);

#endif
