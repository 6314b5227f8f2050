/* Does a call in this process. The reply is lines of JSON: any number of `{"progress": ...}`, and then one with
 * `answer` or `error`. That one also has `messages`, the files that models have `read`, and the modules that they found
 * `untrusted`. */
#ifndef WORKBENCH_SERVE_PERFORMING_H
#define WORKBENCH_SERVE_PERFORMING_H

#include "workbench/serve/call.h"

#define PROGRESS_START "{\"progress\":"

/* Makes this process a worker, whose progress goes to `output`. */
void performing_begin(Worker *worker, FILE *output);
/* `body` is the JSON of the arguments. Gives the last line of the reply, to g_free(). */
char *performing_call(const PageCallEntry *entry, const char *body, size_t size);
/* The last line of a reply that failed for this reason. */
char *performing_refusal(const char *cause);

#endif
