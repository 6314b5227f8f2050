/* The run's log, and the notes of its rules until they are written. */
#include <string.h>

#include "base/secrets.h"
#include "db/store/parts.h"

enum { LOG_BATCH = 1024 };

static const char *const log_kinds[] = {[LOG_WARNING] = "warning", [LOG_PRINTED] = "printed"};

struct Notes {
    const Plan *plan;
    Firings *firings;
    GArray *printed; /* of LogEntry */
    guint settled_printed;
    Arena *arena; /* holds the texts */
    size_t size;
};

Notes *notes_new(const Plan *plan) {
    Notes *notes = g_new(Notes, 1);
    *notes = (Notes){
        .plan = plan,
        .firings = firings_new(plan),
        .printed = g_array_new(false, false, sizeof(LogEntry)),
        .arena = arena_new(),
    };
    return notes;
}

void notes_free(Notes *notes) {
    if (!notes)
        return;
    firings_free(notes->firings);
    g_array_free(notes->printed, true);
    arena_free(notes->arena);
    g_free(notes);
}

size_t notes_size(const Notes *notes) { return notes->size + firings_size(notes->firings); }

static __attribute__((noinline)) void add_printed(Notes *notes, uint32_t process, const char *text) {
    size_t length = strlen(text);
    LogEntry entry = {LOG_PRINTED, TIME_NONE, notes->plan->processes[process].path,
                      arena_text(notes->arena, text, length)};
    g_array_append_val(notes->printed, entry);
    notes->size += sizeof entry + length;
}

void notes_add(Notes *notes, uint32_t process, NoteKind kind, const char *text) {
    if (kind == NOTE_PRINTED)
        add_printed(notes, process, text);
    else
        firings_add(notes->firings, process, kind, text);
}

void notes_settle_failure(Notes *notes, Time now) { firings_settle(notes->firings, now); }

void notes_settle(Notes *notes, Time now) {
    firings_settle(notes->firings, now);
    for (; notes->settled_printed < notes->printed->len; notes->settled_printed++)
        g_array_index(notes->printed, LogEntry, notes->settled_printed).time = now;
}

static void write_log(Store *store, int64_t run, const LogEntry *entries, size_t count) {
    int64_t last = count ? store_integer(store, "SELECT max(id) FROM situ_log WHERE run = ?", BIND(INTEGER(run))) : 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = secrets_strip(entries[i].text);
        store_execute(store, "INSERT INTO situ_log VALUES (?, ?, ?, ?, ?, ?)",
                      BIND(INTEGER(run), INTEGER(last + 1 + (int64_t)i), INTEGER(entries[i].time),
                           TEXT(log_kinds[entries[i].kind]), TEXT(entries[i].process), TEXT(text)));
    }
}

void notes_write(Notes *notes, Store *store, int64_t run, Time reached) {
    firings_write(notes->firings, store, run, reached);
    write_log(store, run, (const LogEntry *)notes->printed->data, notes->settled_printed);
    g_array_set_size(notes->printed, 0);
    arena_clear(notes->arena);
    notes->settled_printed = 0;
    notes->size = 0;
}

bool store_add_log(Store *store, int64_t run, LogEntry entry) {
    store_begin(store);
    write_log(store, run, &entry, 1);
    return store_commit(store);
}

/* Reads on after the entry `*id`. */
static size_t read_log_batch(Store *store, int64_t run, int64_t *id, Arena *arena, LogEntry entries[LOG_BATCH]) {
    store_begin_reading(store);
    sqlite3_stmt *row =
        store_query(store, "SELECT id, kind, time, process, text FROM situ_log WHERE run = ? AND id > ? ORDER BY id",
                    BIND(INTEGER(run), INTEGER(*id)));
    size_t count = 0;
    while (count < LOG_BATCH && store_step(store, row)) {
        *id = sqlite3_column_int64(row, 0);
        entries[count++] = (LogEntry){store_column_choice(store, row, 1, log_kinds, G_N_ELEMENTS(log_kinds)),
                                      sqlite3_column_int64(row, 2), store_column_text(row, 3, arena),
                                      store_column_text(row, 4, arena)};
    }
    return store_commit(store) ? count : 0;
}

bool store_read_log(Store *store, int64_t run, bool (*each)(void *context, const LogEntry *entry), void *context) {
    Arena *arena = arena_new();
    LogEntry entries[LOG_BATCH];
    int64_t id = 0;
    bool wanted = true;
    for (size_t count = 0; wanted && (count = read_log_batch(store, run, &id, arena, entries)); arena_clear(arena))
        for (size_t i = 0; wanted && i < count; i++)
            wanted = each(context, &entries[i]);
    arena_free(arena);
    return !store->failed;
}
