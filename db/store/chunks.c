/* Rows go into the store in the chunks that schema.sql describes. */
#include "db/store/digits.h"
#include "db/store/parts.h"

enum { GROUP_CHUNKS = 32 /* a head and its followers */, FIRST_VALUE = 7 /* the parameter of v0 */ };

typedef struct {
    ChunkKind kind;
    int count;
    const StoredSample *samples;
    Time step; /* 0 if they are irregular */
    Digits digits;
} Chunk;

/* Offsets are kept in REAL columns, which hold whole numbers exactly up to here. */
#define LONGEST_OFFSET (INT64_C(1) << 53)

#define EIGHT_VALUES ", ?, ?, ?, ?, ?, ?, ?, ?"
static const char insert_wide[] = "INSERT INTO situ_chunks VALUES (NULL, ?, ?, ?, ?, ?, ?" EIGHT_VALUES EIGHT_VALUES
    EIGHT_VALUES EIGHT_VALUES EIGHT_VALUES EIGHT_VALUES EIGHT_VALUES EIGHT_VALUES ")";
static const char insert_narrow[] = "INSERT INTO situ_chunks (run, resource, time, followers, step, count, v0, v1, v2)"
                                    " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";

/* As many of the samples as fit, in the cheapest kind of chunk that takes enough of them. */
static Chunk next_chunk(const StoredSample *samples, size_t count) {
    const int enough = (int)MIN(count, IRREGULAR_ROWS);
    Time step = count > 1 ? samples[1].time - samples[0].time : 1;
    Chunk chunk = {CHUNK_LEVEL, .samples = samples, .step = step};
    int length = 1;
    while (length < (int)MIN(count, LEVEL_ROWS) && samples[length].value == samples[0].value &&
           samples[length].time - samples[length - 1].time == step)
        length++;
    if ((chunk.count = length) >= enough)
        return chunk;
    while (length < (int)MIN(count, PACKED_ROWS) && samples[length].time - samples[length - 1].time == step)
        length++;
    chunk.kind = CHUNK_PACKED;
    if (length >= enough && (chunk.count = digits_fit(samples, length, &chunk.digits)) >= enough)
        return chunk;
    if (length >= enough)
        return (Chunk){CHUNK_REGULAR, MIN(length, REGULAR_ROWS), samples, .step = step};
    length = 1;
    while (length < enough && samples[length].time - samples[0].time < LONGEST_OFFSET)
        length++;
    return (Chunk){CHUNK_IRREGULAR, length, samples, .step = 0};
}

static void bind_columns(sqlite3_stmt *insert, Chunk chunk) {
    const StoredSample *samples = chunk.samples;
    for (int i = 0; i < chunk.count; i++)
        sqlite3_bind_double(insert, FIRST_VALUE + i, samples[i].value);
    for (int i = chunk.count; i < REGULAR_ROWS; i++) {
        int row = i - IRREGULAR_ROWS;
        if (chunk.kind == CHUNK_IRREGULAR && row >= 0 && row < chunk.count)
            sqlite3_bind_int64(insert, FIRST_VALUE + i, samples[row].time - samples[0].time);
        else
            sqlite3_bind_null(insert, FIRST_VALUE + i);
    }
}

static void write_chunk(Store *store, int64_t run, uint32_t resource, Chunk chunk, Bound followers) {
    bool is_packed = chunk.kind == CHUNK_PACKED, is_narrow = is_packed || chunk.kind == CHUNK_LEVEL;
    uint8_t bytes[PACKED_ROWS * DIGITS_MOST_WIDTH];
    if (is_packed)
        digits_write(chunk.digits, chunk.samples, chunk.count, bytes);
    sqlite3_stmt *insert =
        store_query(store, is_narrow ? insert_narrow : insert_wide,
                    BIND(INTEGER(run), INTEGER(resource), INTEGER(chunk.samples[0].time), followers,
                         chunk.step ? INTEGER(chunk.step) : NOTHING, INTEGER(chunk.count),
                         REAL(is_packed ? chunk.digits.least : chunk.samples[0].value),
                         is_packed ? REAL(chunk.digits.unit) : NOTHING,
                         is_packed ? BLOB(bytes, (size_t)chunk.count * chunk.digits.width) : NOTHING));
    if (insert && !is_narrow)
        bind_columns(insert, chunk);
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
