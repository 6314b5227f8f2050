/* Sets the `attention` of monitors ten times a second, as the command's supervisor does for its workers. So a long run
 * commits and looks for an interrupt, and a short one never reads the clock.
 *
 * One thread serves the process. It takes no signals, and ends once it has nothing to watch. */
#ifndef ENGINE_API_TICKER_H
#define ENGINE_API_TICKER_H

#include "kernel/run.h"

enum { TICKER_MICROSECONDS = 100000 };

void ticker_watch(RunMonitor *monitor);
void ticker_unwatch(RunMonitor *monitor);

#endif
