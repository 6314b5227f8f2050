/* Rows go into the store, and come out of it, in the chunks that schema.sql describes. */
#include <math.h>

#include "db/store/parts.h"

enum { REGULAR_ROWS = 64, IRREGULAR_ROWS = 32, GROUP_CHUNKS = 32 /* a head and its followers */ };
enum { LEAST_LEVEL_ROWS = 32, MOST_LEVEL_ROWS = 4096 };
enum { COLUMN_TIME = 3, COLUMN_STEP = 5, COLUMN_COUNT, COLUMN_V0 };

typedef struct {
    const StoredSample *samples;
    int count;
    Time step;     /* 0 if they are irregular */
    bool is_level; /* they are regular, and all have one value */
} Chunk;

/* Offsets are kept in REAL columns, which hold whole numbers exactly up to here. */
#define LONGEST_OFFSET (INT64_C(1) << 53)

#define EIGHT_VALUES ", ?, ?, ?, ?, ?, ?, ?, ?"
static const char insert_chunk[] = "INSERT INTO situ_chunks VALUES (NULL, ?, ?, ?, ?, ?, ?" EIGHT_VALUES EIGHT_VALUES
    EIGHT_VALUES EIGHT_VALUES EIGHT_VALUES EIGHT_VALUES EIGHT_VALUES EIGHT_VALUES ")";

static const char insert_level_chunk[] =
    "INSERT INTO situ_chunks (run, resource, time, followers, step, count, v0) VALUES (?, ?, ?, ?, ?, ?, ?)";

/* As many of the samples as fit. */
static Chunk next_chunk(const StoredSample *samples, size_t count) {
    int most = (int)MIN(count, REGULAR_ROWS), length = 1;
    Time step = count > 1 ? samples[1].time - samples[0].time : 1;
    while (length < (int)MIN(count, MOST_LEVEL_ROWS) && samples[length].value == samples[0].value &&
           samples[length].time - samples[length - 1].time == step)
        length++;
    if (length == most || length >= LEAST_LEVEL_ROWS)
        return (Chunk){samples, length, step, true};
    while (length < most && samples[length].time - samples[length - 1].time == step)
        length++;
    if (length == most || length >= IRREGULAR_ROWS)
        return (Chunk){samples, length, step, false};
    length = 1;
    while (length < MIN(most, IRREGULAR_ROWS) && samples[length].time - samples[0].time < LONGEST_OFFSET)
        length++;
    return (Chunk){samples, length, 0, false};
}

static void write_chunk(Store *store, int64_t run, uint32_t resource, Chunk chunk, Bound followers) {
    const StoredSample *samples = chunk.samples;
    sqlite3_stmt *insert = store_query(store, chunk.is_level ? insert_level_chunk : insert_chunk,
                                       BIND(INTEGER(run), INTEGER(resource), INTEGER(samples[0].time), followers,
                                            chunk.step ? INTEGER(chunk.step) : NOTHING, INTEGER(chunk.count)));
    if (!insert)
        return;
    for (int i = 0; i < (chunk.is_level ? 1 : chunk.count); i++)
        sqlite3_bind_double(insert, COLUMN_V0 + i, samples[i].value);
    for (int i = chunk.count; !chunk.is_level && i < REGULAR_ROWS; i++) {
        int row = i - IRREGULAR_ROWS;
        if (!chunk.step && row >= 0 && row < chunk.count)
            sqlite3_bind_int64(insert, COLUMN_V0 + i, samples[row].time - samples[0].time);
        else
            sqlite3_bind_null(insert, COLUMN_V0 + i);
    }
    store_step(store, insert);
}

void chunks_write(Store *store, int64_t run, uint32_t resource, const StoredSample *samples, size_t count) {
    for (size_t done = 0; done < count;) {
        Chunk group[GROUP_CHUNKS];
        int size = 0;
        for (; size < GROUP_CHUNKS && done < count; size++) {
            group[size] = next_chunk(samples + done, count - done);
            done += (size_t)group[size].count;
        }
        for (int i = 0; i < size; i++)
            write_chunk(store, run, resource, group[i], i ? NOTHING : INTEGER(size - 1));
    }
}

bool chunks_exist(Store *store, int64_t run) {
    store_begin_reading(store);
    bool exist = store_integer(store, "SELECT 1" FROM_CHUNKS, BIND(INTEGER(run)));
    /* After a failure they may: the caller then meets it again in reading them. */
    return !store_commit(store) || exist;
}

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

/* False if the chunk makes no sense. Of a long one it takes the next REGULAR_ROWS rows, so that a cursor stays small.
 */
static bool unpack_chunk(Cursor *cursor, sqlite3_stmt *row) {
    const ValueType *type = &cursor->results->model.resources[cursor->resource].type;
    Time first = sqlite3_column_int64(row, COLUMN_TIME), step = sqlite3_column_int64(row, COLUMN_STEP), last = 0;
    bool is_level = step && sqlite3_column_type(row, COLUMN_V0 + 1) == SQLITE_NULL;
    int count = sqlite3_column_int(row, COLUMN_COUNT), kept = 0;
    int most = is_level ? MOST_LEVEL_ROWS : step ? REGULAR_ROWS : IRREGULAR_ROWS;
    if (count < 1 || count > most || __builtin_mul_overflow(step, count - 1, &last))
        return false;
    StoredSample samples[REGULAR_ROWS];
    double level = sqlite3_column_double(row, COLUMN_V0);
    Time ahead = 0;
    if (is_level && step > 0 && !__builtin_sub_overflow(cursor->from, first, &ahead) && ahead > 0)
        cursor->taken = MAX(cursor->taken, (int)MIN(ahead / step, count - 1));
    int end = MIN(count, cursor->taken + REGULAR_ROWS);
    for (int i = cursor->taken; i < end; i++) {
        Time offset = step ? i * step : sqlite3_column_int64(row, COLUMN_V0 + IRREGULAR_ROWS + i);
        StoredSample *sample = &samples[kept];
        sample->value = is_level ? level : sqlite3_column_double(row, COLUMN_V0 + i);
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
