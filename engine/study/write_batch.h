/* Holds what a job's runs have produced, so that many short runs cost one transaction and the store is seldom locked.
 */
#ifndef ENGINE_STUDY_WRITE_BATCH_H
#define ENGINE_STUDY_WRITE_BATCH_H

#include "db/store/recorder.h"
#include "engine/study/task_list.h"

/* A run, or its latest stretch. The write batch takes over all that it points to. */
typedef struct {
    uint32_t task;
    Recorder *recorder; /* NULL for a run that had finished before; only lent while the run is STATE_RUNNING */
    RunState state;
    Time from, reached;
    GBytes *snapshot, *sums, *journal; /* or NULL */
    size_t recorded_bytes;
    char *cause; /* why it has no values */
    double *values, *means;
    size_t value_count, mean_count;
} Entry;

static inline bool entry_has_ended(const Entry *entry) {
    return entry->state != STATE_RUNNING && entry->state != STATE_INTERRUPTED;
}

typedef struct {
    const EngineHost *host;
    Store *store;
    TaskList *list;
    JobStatus *job;
    GArray *entries;
    size_t bytes;
    gint64 due; /* by the wall clock */
} WriteBatch;

WriteBatch write_batch_open(const EngineHost *host, Store *store, TaskList *list, JobStatus *job);
/* What was not written is lost. */
void write_batch_close(WriteBatch *write_batch);

void write_batch_add(WriteBatch *write_batch, Entry entry);
bool write_batch_is_due(const WriteBatch *write_batch);
/* The plans of the recorders must still be there. It reports a failure. */
situ_status write_batch_commit(WriteBatch *write_batch);

#endif
