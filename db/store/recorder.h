/* Takes what a run produces, holds it in a few megabytes, and commits it to the store whole instants at a time. */
#ifndef DB_STORE_RECORDER_H
#define DB_STORE_RECORDER_H

#include "db/store/store.h"

typedef struct Recorder Recorder;

/* For a run that is in the store, and that goes on from the time which the store says it has reached. The store and
 * the plan must outlive the recorder. It touches the store only in recorder_commit(). */
Recorder *recorder_new(Store *store, int64_t run, const Plan *plan);
/* What was not committed is lost. */
void recorder_free(Recorder *recorder);

/* A RunHost's two functions; the context is the recorder. Rows of flows, NOTE_MATCH and NOTE_CALL are passed over. */
void recorder_settled(void *context, Time now, const Row *rows, size_t count);
void recorder_note(void *context, uint32_t process, NoteKind kind, const char *text);

/* Says where the WKT of a row's geometry comes from. `spell` is called as the row comes, and gives a text to g_free().
 */
void recorder_spell_shapes(Recorder *recorder, char *(*spell)(void *context, double key), void *context);

/* It is time to commit. A full recorder loses nothing, but grows. */
bool recorder_is_full(const Recorder *recorder);
/* Has recorder_settled() set this monitor's `attention` whenever the recorder is full. */
void recorder_alert(Recorder *recorder, RunMonitor *monitor);

typedef struct {
    Time reached; /* run_time() */
    RunState state;
    const char *message;  /* or NULL */
    const void *snapshot; /* of the state at `reached`, or NULL */
    size_t snapshot_size;
    JournalSpan journal; /* none if its size is 0 */
} Checkpoint;

/* Writes the settled instants and the checkpoint in one transaction, and forgets the notes of an unfinished instant.
 * Any state but STATE_RUNNING also writes the run's summary. On false, see store_error(): the store is as it was, and
 * the recorder can only be freed. */
bool recorder_commit(Recorder *recorder, const Checkpoint *checkpoint);

#endif
