/* Finds why a resource had its value at some time, by replaying the instants that led to it. */
#ifndef ENGINE_EXPLAIN_INQUIRY_H
#define ENGINE_EXPLAIN_INQUIRY_H

#include "engine/explain/instant_trace.h"
#include "engine/explain/reason.h"

enum { INQUIRY_USUAL_DEPTH = 3 };

typedef struct Inquiry Inquiry;

/* About a run, or with 0 the latest. NULL after saying why not. */
Inquiry *inquiry_new(Store *store, const EngineHost *host, int64_t run);
void inquiry_free(Inquiry *inquiry);

/* The tree has `depth` levels below its root, and lives as long as the inquiry. */
situ_status inquiry_ask(Inquiry *inquiry, const char *path, Time time, unsigned depth, const Reason **reason);
/* One of the run's times, as the user typed it. */
situ_status inquiry_read_time(Inquiry *inquiry, const char *text, Time *time);

#endif
