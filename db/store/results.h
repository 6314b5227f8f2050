/* Reads a run's rows. No lock is held between calls, so a slow reader never holds up a run. */
#ifndef DB_STORE_RESULTS_H
#define DB_STORE_RESULTS_H

#include "db/store/model.h"

/* The rows that a run had when it was read, whatever its writer adds later. */
typedef struct {
    Store *store;
    StoredRun run;
    StoredModel model;           /* with its resources */
    Ids recorded;                /* the resources that may have rows, in path order */
    Time limit;                  /* only the rows before this are read; the caller may lower it */
    const Answer *timed_answers; /* those that say how long they last, by resource and time */
    size_t timed_answer_count;
} Results;

/* Run 0 is the latest. It all lives in the arena. */
bool results_open(Store *store, int64_t run, Arena *arena, Results *results);
/* The same for cursors alone. It reads no answers, so it knows neither lapses nor opening values. */
bool results_open_rows(Store *store, int64_t run, Arena *arena, Results *results);
/* When the value of a row ends, unless another row comes first. It may be TIME_NEVER. */
Time results_lapse(const Results *results, uint32_t resource, Time written);
/* The same for the resource's opening value; TIME_NONE if it has none that lasts into the run. */
Time results_opening_lapse(const Results *results, uint32_t resource);

static inline bool results_last_an_instant(const StoredResource *resource) {
    return !resource->lasts.months && resource->lasts.micros == 1;
}

typedef struct {
    Time time;
    double value;
} StoredSample;

typedef struct Cursor Cursor;

/* The rows of one resource with `from <= time`, oldest first. It reads about `batch` rows at a time. */
Cursor *cursor_new(const Results *results, uint32_t resource, Time from, size_t batch);
/* The same, but it may begin earlier, so as to give the last row that is not after `from`. */
Cursor *cursor_new_covering(const Results *results, uint32_t resource, Time from, size_t batch);
/* The next rows, which last until the next call. 0 at the end or on a failure. */
size_t cursor_read(Cursor *cursor, const StoredSample **samples);
/* Frees it. False if a read failed, or the run was rewound meanwhile: see store_error(). */
bool cursor_close(Cursor *cursor);

/* Sums up the values in force over a stretch of time. It starts as zeros. */
typedef struct {
    long double integral; /* of value times microseconds */
    Time covered;         /* for how long a value was in force */
    double least, most, last;
    bool any;
} Tally;

/* A value that held for `length`, which may be 0. */
static inline void tally_add(Tally *tally, double value, Time length) {
    tally->integral += (long double)value * length;
    tally->covered += length;
    tally->least = tally->any && tally->least < value ? tally->least : value;
    tally->most = tally->any && tally->most > value ? tally->most : value;
    tally->last = value;
    tally->any = true;
}

/* Weighted by time; the last value if none held for any. */
double tally_mean(const Tally *tally);
/* The integral, with time counted in `unit` microseconds. */
double tally_total(const Tally *tally, Time unit);

#endif
