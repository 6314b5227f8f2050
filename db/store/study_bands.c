/* The means that each run of a study leaves, and the percentile bands that are made of them. */
#include "db/store/sql.h"
#include "db/store/study_write.h"

bool store_read_means(Store *store, const Study *study, uint32_t situation, size_t first, size_t count, double *means) {
    store_begin_reading(store);
    sqlite3_stmt *row = store_query(
        store, "SELECT run FROM situ_replicates WHERE study = ? AND situation = ? ORDER BY replicate LIMIT ?",
        BIND(INTEGER(study->number), INTEGER(situation), INTEGER(study->replicates)));
    sqlite3_blob *blob = NULL;
    for (; store_step(store, row); means += count) {
        int64_t run = sqlite3_column_int64(row, 0);
        int code = blob ? sqlite3_blob_reopen(blob, run)
                        : sqlite3_blob_open(store->db, "main", "situ_means", "bytes", run, 0, &blob);
        if (code == SQLITE_OK)
            code = sqlite3_blob_read(blob, means, (int)(count * sizeof *means), (int)(first * sizeof *means));
        store_check(store, code == SQLITE_ERROR ? SQLITE_CORRUPT : code); /* the row is missing or short */
    }
    sqlite3_blob_close(blob);
    return store_commit(store);
}

bool store_add_band_period(Store *store, const Study *study, uint32_t situation, size_t index, uint32_t count,
                           const double levels[BAND_LEVELS]) {
    const Watch *watch = &study->situations[situation].watch;
    uint32_t period = (uint32_t)(index % watch->periods);
    char from[TIME_TEXT_SIZE], to[TIME_TEXT_SIZE];
    store_begin(store);
    store_execute(store, "INSERT OR REPLACE INTO situ_bands VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  BIND(INTEGER(study->number), INTEGER(situation), INTEGER(index / watch->periods), INTEGER(period),
                       TEXT(time_format(watch_boundary(watch, period), from)),
                       TEXT(time_format(watch_boundary(watch, period + 1), to)), INTEGER(count), REAL(levels[BAND_MIN]),
                       REAL(levels[BAND_P5]), REAL(levels[BAND_P25]), REAL(levels[BAND_P50]), REAL(levels[BAND_P75]),
                       REAL(levels[BAND_P95]), REAL(levels[BAND_MAX])));
    return store_commit(store);
}

static Time column_time(Store *store, sqlite3_stmt *row, int column) {
    const char *text = (const char *)sqlite3_column_text(row, column);
    Time time = 0;
    if (!text || !time_parse(text, 0, &time))
        store_fail_damaged(store);
    return time;
}

static void read_periods(Store *store, const Bound *key, Arena *arena, Band *band) {
    sqlite3_stmt *row = store_query(store,
                                    "SELECT min, p5, p25, p50, p75, p95, max, time, until, count FROM situ_bands"
                                    " WHERE study = ? AND situation = ? AND watched = ? ORDER BY period",
                                    key);
    GArray *periods = g_array_new(false, false, sizeof(BandPeriod));
    while (store_step(store, row)) {
        BandPeriod period = {.from = column_time(store, row, BAND_LEVELS),
                             .to = column_time(store, row, BAND_LEVELS + 1),
                             .count = (uint32_t)sqlite3_column_int(row, BAND_LEVELS + 2)};
        for (int i = 0; i < BAND_LEVELS; i++)
            period.levels[i] = sqlite3_column_double(row, i);
        g_array_append_val(periods, period);
    }
    band->periods = store_keep_array(arena, periods, &band->period_count);
}

bool store_read_bands(Store *store, int64_t study, uint32_t situation, Arena *arena, const Band **bands,
                      size_t *count) {
    store_begin_reading(store);
    sqlite3_stmt *row = store_query(store,
                                    "SELECT id, coalesce(resource, ''), coalesce(unit, '') FROM situ_watched"
                                    " WHERE study = ? AND situation = ? ORDER BY id",
                                    BIND(INTEGER(study), INTEGER(situation)));
    GArray *found = g_array_new(false, false, sizeof(Band));
    while (store_step(store, row)) {
        Band band = {.resource = store_column_text(row, 1, arena), .unit = store_column_text(row, 2, arena)};
        read_periods(store, BIND(INTEGER(study), INTEGER(situation), INTEGER(sqlite3_column_int64(row, 0))), arena,
                     &band);
        if (band.period_count)
            g_array_append_val(found, band);
    }
    *bands = store_keep_array(arena, found, count);
    return store_commit(store);
}
