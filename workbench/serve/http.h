/* HTTP on GLib's main loop, with no thread, so that the server can fork. `GET` gives the static page, and
 * `POST /api/NAME` makes a call, whose reply comes line by line as performing.h describes it. */
#ifndef WORKBENCH_SERVE_HTTP_H
#define WORKBENCH_SERVE_HTTP_H

#include "workbench/serve/call.h"
#include "workbench/serve/gate.h"

/* Takes the listening socket. `own_calls` are those about the server itself. False after saying why not. */
bool http_start(int listener, Gate gate, const PageCallEntry *own_calls);
/* After places_end(). */
void http_stop(void);

#endif
