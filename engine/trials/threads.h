/* The jobs of an analysis as threads, for the library. */
#ifndef ENGINE_TRIALS_THREADS_H
#define ENGINE_TRIALS_THREADS_H

#include "engine/trials/board.h"

typedef struct TrialThreads TrialThreads;

/* One for each of the board's jobs. NULL after saying why not. */
TrialThreads *trial_threads_start(const EngineHost *host, const Trials *trials, TrialBoard *board);
/* Halts the board, and waits for them. */
void trial_threads_stop(TrialThreads *threads);

#endif
