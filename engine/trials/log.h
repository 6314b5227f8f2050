/* The outcomes of an unfinished analysis's trials, as its store keeps them. A trial is known by its serial number, its
 * place among all that the analysis hands out. */
#ifndef ENGINE_TRIALS_LOG_H
#define ENGINE_TRIALS_LOG_H

#include "engine/trials/setup.h"

typedef struct {
    TrialState state;
    bool asked_a_source;
    const void *bytes; /* its numbers, or else its cause with no NUL; not aligned */
    size_t size;
} LoggedTrial;

TrialLog *trial_log_open(const EngineHost *host, Store *store, int64_t analysis);
/* For a shard: what the log lacks is then sought in the store itself. It takes over `earlier`. */
void trial_log_follow(TrialLog *log, TrialLog *earlier);
/* It drops what has not been saved. */
void trial_log_close(TrialLog *log);

/* Serial numbers should come in rising order. The bytes last until the next call. */
bool trial_log_find(TrialLog *log, uint64_t serial, LoggedTrial *trial);
void trial_log_add(TrialLog *log, uint64_t serial, LoggedTrial trial);
/* Writes what was added, every few seconds or `at_once`. False after reporting that the store has failed. */
bool trial_log_save(TrialLog *log, bool at_once);

#endif
