#include "engine/study/write_batch.h"

enum { WRITE_INTERVAL = 1000000, MOST_BYTES = 8 << 20, BYTES_PER_ENTRY = 512 };

static void clear_entry(void *data) {
    Entry *entry = data;
    if (entry->state != STATE_RUNNING)
        recorder_free(entry->recorder);
    g_bytes_unref(entry->snapshot);
    g_bytes_unref(entry->sums);
    g_bytes_unref(entry->journal);
    g_free(entry->cause);
    g_free(entry->values);
    g_free(entry->means);
}

WriteBatch write_batch_open(const EngineHost *host, Store *store, TaskList *list, JobStatus *job) {
    WriteBatch write_batch = {host, store, list, job, .entries = g_array_new(false, false, sizeof(Entry))};
    g_array_set_clear_func(write_batch.entries, clear_entry);
    return write_batch;
}

void write_batch_close(WriteBatch *write_batch) { g_array_unref(write_batch->entries); }

void write_batch_add(WriteBatch *write_batch, Entry entry) {
    if (write_batch->entries->len == 0)
        write_batch->due = g_get_monotonic_time() + WRITE_INTERVAL;
    g_array_append_val(write_batch->entries, entry);
    write_batch->bytes += BYTES_PER_ENTRY + entry.recorded_bytes + entry.mean_count * sizeof(double) +
                          (entry.journal ? g_bytes_get_size(entry.journal) : 0);
    write_batch->job->unkept += entry_has_ended(&entry);
}

bool write_batch_is_due(const WriteBatch *write_batch) {
    return write_batch->entries->len > 0 &&
           (write_batch->bytes > MOST_BYTES || g_get_monotonic_time() >= write_batch->due);
}

static void write_entry(Store *store, int64_t run, const Entry *entry) {
    Checkpoint checkpoint = {.reached = entry->reached,
                             .state = entry->state,
                             .message = entry->state == STATE_FINISHED ? NULL : entry->cause,
                             .journal = {entry->from, entry->reached + (entry->state == STATE_FINISHED)}};
    if (entry->snapshot)
        checkpoint.snapshot = g_bytes_get_data(entry->snapshot, &checkpoint.snapshot_size);
    if (entry->journal)
        checkpoint.journal.bytes = g_bytes_get_data(entry->journal, &checkpoint.journal.size);
    if (entry->recorder)
        recorder_commit(entry->recorder, &checkpoint);
    if (entry->sums)
        store_keep_sums(store, run, entry->reached, entry->sums);
    if (entry_has_ended(entry))
        store_add_yield(store, run,
                        &(Yield){entry->cause, entry->values, entry->means, entry->value_count, entry->mean_count});
}

situ_status write_batch_commit(WriteBatch *write_batch) {
    const Entry *entries = (const Entry *)write_batch->entries->data;
    const StudyTask *tasks = write_batch->list->tasks;
    guint count = write_batch->entries->len;
    if (count == 0)
        return SITU_OK;
    store_begin(write_batch->store);
    for (guint i = 0; i < count; i++)
        write_entry(write_batch->store, tasks[entries[i].task].replicate.run, &entries[i]);
    bool written = store_commit(write_batch->store);
    for (guint i = 0; written && i < count; i++) {
        if (entry_has_ended(&entries[i])) {
            store_release_run(write_batch->store, tasks[entries[i].task].replicate.run);
            task_list_mark_stored(write_batch->list, entries[i].task);
        }
    }
    g_array_set_size(write_batch->entries, 0);
    write_batch->bytes = 0;
    write_batch->job->unkept = 0;
    return written ? SITU_OK : host_fail_store(write_batch->host, SITU_FAILED, write_batch->store);
}
