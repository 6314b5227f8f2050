/* The store has the trials by pages of consecutive serial numbers, so that only one page need be in memory. A page may
 * come in many parts, from several commits and shards. A part is a row of records: a header, and then the bytes. */
#include "engine/trials/log.h"

#include <string.h>

#include "db/store/analysis.h"

enum { PAGE_TRIALS = 1024, MOST_UNSAVED_BYTES = 1 << 20, SAVE_MICROSECONDS = 2000000 };

typedef struct {
    uint16_t place; /* in its page */
    uint8_t state, asked_a_source;
    uint32_t size;
} RecordHeader;

typedef struct {
    int64_t page;
    GByteArray *records;
} UnsavedPart;

struct TrialLog {
    const EngineHost *host;
    Store *store;
    int64_t analysis;
    bool has_failed;
    TrialLog *earlier; /* or NULL */

    int64_t last_page; /* that the store had at first, or -1 */
    int64_t page;      /* that has been read, or -1 */
    Arena *page_bytes;
    LoggedTrial found[PAGE_TRIALS];

    GArray *unsaved;
    size_t unsaved_bytes;
    gint64 due;
};

static void clear_part(void *part) { g_byte_array_unref(((UnsavedPart *)part)->records); }

TrialLog *trial_log_open(const EngineHost *host, Store *store, int64_t analysis) {
    TrialLog *log = g_new(TrialLog, 1);
    *log = (TrialLog){host,
                      store,
                      analysis,
                      .page = -1,
                      .page_bytes = arena_new(),
                      .unsaved = g_array_new(false, false, sizeof(UnsavedPart)),
                      .due = g_get_monotonic_time() + SAVE_MICROSECONDS};
    g_array_set_clear_func(log->unsaved, clear_part);
    log->has_failed = !store_last_trial_page(store, analysis, &log->last_page);
    return log;
}

void trial_log_follow(TrialLog *log, TrialLog *earlier) { log->earlier = earlier; }

void trial_log_close(TrialLog *log) {
    g_clear_pointer(&log->earlier, trial_log_close);
    arena_free(log->page_bytes);
    g_array_unref(log->unsaved);
    g_free(log);
}

/* A record that is cut short is left out, and its trial is run again. */
static void read_part(void *context, const void *bytes, size_t size) {
    TrialLog *log = context;
    const char *at = arena_copy(log->page_bytes, bytes, size), *end = at + size;
    for (RecordHeader header; (size_t)(end - at) >= sizeof header; at += header.size) {
        memcpy(&header, at, sizeof header);
        at += sizeof header;
        if (header.place >= PAGE_TRIALS || header.state > TRIAL_PAUSED || header.size > (size_t)(end - at))
            return;
        log->found[header.place] = (LoggedTrial){header.state, header.asked_a_source, at, header.size};
    }
}

static bool find_own(TrialLog *log, uint64_t serial, LoggedTrial *trial) {
    int64_t page = (int64_t)(serial / PAGE_TRIALS);
    if (log->has_failed || page > log->last_page)
        return false;
    if (page != log->page) {
        arena_clear(log->page_bytes);
        memset(log->found, 0, sizeof log->found);
        log->page = page;
        log->has_failed = !store_read_trials(log->store, log->analysis, page, read_part, log);
    }
    *trial = log->found[serial % PAGE_TRIALS];
    return trial->bytes != NULL;
}

bool trial_log_find(TrialLog *log, uint64_t serial, LoggedTrial *trial) {
    return find_own(log, serial, trial) || (log->earlier && find_own(log->earlier, serial, trial));
}

static GByteArray *unsaved_records(TrialLog *log, int64_t page) {
    for (guint i = log->unsaved->len; i-- > 0;)
        if (g_array_index(log->unsaved, UnsavedPart, i).page == page)
            return g_array_index(log->unsaved, UnsavedPart, i).records;
    UnsavedPart part = {page, g_byte_array_new()};
    g_array_append_val(log->unsaved, part);
    return part.records;
}

void trial_log_add(TrialLog *log, uint64_t serial, LoggedTrial trial) {
    GByteArray *records = unsaved_records(log, (int64_t)(serial / PAGE_TRIALS));
    RecordHeader header = {serial % PAGE_TRIALS, trial.state, trial.asked_a_source, (uint32_t)trial.size};
    g_byte_array_append(records, (const guint8 *)&header, sizeof header);
    g_byte_array_append(records, trial.bytes, header.size);
    log->unsaved_bytes += sizeof header + trial.size;
}

bool trial_log_save(TrialLog *log, bool at_once) {
    gint64 now = g_get_monotonic_time();
    if (!log->has_failed && log->unsaved->len &&
        (at_once || now >= log->due || log->unsaved_bytes > MOST_UNSAVED_BYTES)) {
        store_begin(log->store);
        for (guint i = 0; i < log->unsaved->len; i++) {
            const UnsavedPart *part = &g_array_index(log->unsaved, UnsavedPart, i);
            store_add_trials(log->store, log->analysis, part->page, part->records->data, part->records->len);
        }
        log->has_failed = !store_commit(log->store);
        g_array_set_size(log->unsaved, 0);
        log->unsaved_bytes = 0;
        log->due = now + SAVE_MICROSECONDS;
    }
    if (log->has_failed)
        host_fail_store(log->host, SITU_FAILED, log->store);
    return !log->has_failed;
}
