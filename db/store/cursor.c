/* Rows come out of the store's chunks, which schema.sql describes. */
#include <math.h>

#include "db/store/digits.h"
#include "db/store/parts.h"

enum { COLUMN_TIME = 3, COLUMN_STEP = 5, COLUMN_COUNT, COLUMN_V0, COLUMN_V1, COLUMN_V2 };

struct Cursor {
    const Results *results;
    uint32_t resource;
    Time from;
    Time head;      /* of the last chunk read */
    Time next_time; /* just after that chunk's time, or at it if only `taken` of its rows have been read */
    int taken;
    size_t batch;
    bool is_covering, ended, failed;
    GArray *samples;
};

Cursor *cursor_new(const Results *results, uint32_t resource, Time from, size_t batch) {
    Cursor *cursor = g_new(Cursor, 1);
    *cursor = (Cursor){
        .results = results, .resource = resource, .from = from, .head = from, .next_time = TIME_NONE, .batch = batch};
    cursor->samples = g_array_new(false, false, sizeof(StoredSample));
    return cursor;
}

Cursor *cursor_new_covering(const Results *results, uint32_t resource, Time from, size_t batch) {
    Cursor *cursor = cursor_new(results, resource, from, batch);
    cursor->is_covering = true;
    return cursor;
}

bool cursor_close(Cursor *cursor) {
    bool sound = !cursor->failed;
    g_array_free(cursor->samples, true);
    g_free(cursor);
    return sound;
}

static bool is_of_type(const ValueType *type, double value) {
    if (type->kind == VALUE_CATEGORY)
        return value >= 0 && value < type->word_count;
    return type->kind == VALUE_DATE ? fabs(value) < 0x1p63 : isfinite(value);
}

static ChunkKind kind_of(sqlite3_stmt *row) {
    if (!sqlite3_column_int64(row, COLUMN_STEP))
        return CHUNK_IRREGULAR;
    if (sqlite3_column_type(row, COLUMN_V1) == SQLITE_NULL)
        return CHUNK_LEVEL;
    return sqlite3_column_type(row, COLUMN_V2) == SQLITE_BLOB ? CHUNK_PACKED : CHUNK_REGULAR;
}

/* Those of the chunk's rows from `first` to before `end`. */
static void read_values(sqlite3_stmt *row, ChunkKind kind, int first, int end, StoredSample *samples) {
    Digits digits = {sqlite3_column_double(row, COLUMN_V0), sqlite3_column_double(row, COLUMN_V1), 0};
    const uint8_t *bytes = kind == CHUNK_PACKED ? sqlite3_column_blob(row, COLUMN_V2) : NULL;
    if (bytes)
        digits.width = sqlite3_column_bytes(row, COLUMN_V2) / sqlite3_column_int(row, COLUMN_COUNT);
    for (int i = first; i < end; i++, samples++) {
        if (kind == CHUNK_PACKED)
            samples->value = digits.width ? digits_read(digits, bytes + (size_t)i * digits.width) : NAN;
        else
            samples->value = kind == CHUNK_LEVEL ? digits.least : sqlite3_column_double(row, COLUMN_V0 + i);
    }
}

/* False if the chunk makes no sense. Of a long one it takes the next REGULAR_ROWS rows, so that a cursor stays small.
 */
static bool unpack_chunk(Cursor *cursor, sqlite3_stmt *row) {
    const ValueType *type = &cursor->results->model.resources[cursor->resource].type;
    Time first = sqlite3_column_int64(row, COLUMN_TIME), step = sqlite3_column_int64(row, COLUMN_STEP), last = 0;
    static const int most[] = {[CHUNK_IRREGULAR] = IRREGULAR_ROWS,
                               [CHUNK_REGULAR] = REGULAR_ROWS,
                               [CHUNK_PACKED] = PACKED_ROWS,
                               [CHUNK_LEVEL] = LEVEL_ROWS};
    ChunkKind kind = kind_of(row);
    int count = sqlite3_column_int(row, COLUMN_COUNT), kept = 0;
    if (count < 1 || count > most[kind] || __builtin_mul_overflow(step, count - 1, &last))
        return false;
    Time ahead = 0;
    if (step > 0 && !__builtin_sub_overflow(cursor->from, first, &ahead) && ahead > 0)
        cursor->taken = MAX(cursor->taken, (int)MIN(ahead / step, count - 1));
    int end = MIN(count, cursor->taken + REGULAR_ROWS);
    StoredSample samples[REGULAR_ROWS];
    read_values(row, kind, cursor->taken, end, samples);
    for (int i = cursor->taken; i < end; i++) {
        Time offset = step ? i * step : sqlite3_column_int64(row, COLUMN_V0 + IRREGULAR_ROWS + i);
        StoredSample *sample = &samples[kept];
        sample->value = samples[i - cursor->taken].value;
        if (__builtin_add_overflow(first, offset, &sample->time) || !is_of_type(type, sample->value))
            return false;
        kept += (cursor->is_covering || sample->time >= cursor->from) && sample->time < cursor->results->limit;
    }
    g_array_append_vals(cursor->samples, samples, (guint)kept);
    cursor->head = sqlite3_column_int64(row, COLUMN_V0 + REGULAR_ROWS);
    cursor->taken = end < count ? end : 0;
    cursor->next_time = first + !cursor->taken;
    return true;
}

static void fetch(Cursor *cursor, Store *store, const StoredRun *run) {
    if (store_integer(store, "SELECT rewinds FROM situ_runs WHERE run = ?", BIND(INTEGER(run->number))) != run->rewinds)
        store_fail(store, "changed while it was read: run %" G_GINT64_FORMAT " was resumed from an earlier time",
                   run->number);
    if (cursor->next_time == TIME_NONE && cursor->from != TIME_NONE)
        cursor->head = store_integer(store,
                                     "SELECT coalesce(max(time), ?3) FROM situ_chunks"
                                     " WHERE followers IS NOT NULL AND run = ?1 AND resource = ?2 AND time <= ?3",
                                     BIND(INTEGER(run->number), INTEGER(cursor->resource), INTEGER(cursor->from)));
    sqlite3_stmt *row =
        store_query(store,
                    "SELECT chunk.*, head.time" FROM_CHUNKS " AND head.resource = ?2 AND head.time >= ?3"
                    " AND head.time < ?4 AND chunk.time >= ?5 ORDER BY head.time, chunk.fid",
                    BIND(INTEGER(run->number), INTEGER(cursor->resource), INTEGER(cursor->head),
                         INTEGER(cursor->results->limit), INTEGER(cursor->next_time)));
    cursor->ended = !store_step(store, row);
    while (!cursor->ended && !store->failed) {
        if (!unpack_chunk(cursor, row))
            store_fail_damaged(store);
        if (cursor->samples->len >= MAX(cursor->batch, 1))
            break;
        cursor->ended = !cursor->taken && !store_step(store, row);
    }
    sqlite3_reset(row);
}

size_t cursor_read(Cursor *cursor, const StoredSample **samples) {
    if (cursor->ended || cursor->failed)
        return 0;
    Store *store = cursor->results->store;
    g_array_set_size(cursor->samples, 0);
    store_begin_reading(store);
    fetch(cursor, store, &cursor->results->run);
    cursor->failed = !store_commit(store);
    *samples = (const StoredSample *)cursor->samples->data;
    return cursor->failed ? 0 : cursor->samples->len;
}
