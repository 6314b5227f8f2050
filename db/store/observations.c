/* The tables of a model's observations. */
#include "db/store/scores.h"
#include "db/store/sql.h"

static const char schema[] = {
#include "embedded/db/store/scores.sql.inc"
};

bool scores_have_tables(Store *store) {
    return store_integer(store, "SELECT count(*) FROM sqlite_master WHERE name = 'situ_observations'", NULL);
}

void scores_prepare_tables(Store *store) {
    if (!scores_have_tables(store))
        store_script(store, schema);
}

/* NULL if it is empty. A blob of another length is damage. */
static const void *column_array(Store *store, sqlite3_stmt *row, int column, size_t size, Arena *arena) {
    const void *bytes = sqlite3_column_blob(row, column);
    if (bytes && (size_t)sqlite3_column_bytes(row, column) == size)
        return arena_copy(arena, bytes, size);
    if (bytes)
        store_fail_damaged(store);
    return NULL;
}

static Observed read_observed(Store *store, sqlite3_stmt *row, Arena *arena) {
    size_t count = (size_t)sqlite3_column_bytes(row, 18) / sizeof(Time);
    return (Observed){
        .name = store_column_text(row, 2, arena),
        .about = store_column_text(row, 3, arena),
        .of = store_column_text(row, 4, arena),
        .unit = store_column_text(row, 5, arena),
        .origin = store_column_text(row, 6, arena),
        .resource = (uint32_t)sqlite3_column_int64(row, 7),
        .conversion = {sqlite3_column_double(row, 8), sqlite3_column_double(row, 9), sqlite3_column_double(row, 10)},
        .is_stock = sqlite3_column_int(row, 11),
        .moves_from = sqlite3_column_int64(row, 12),
        .by = store_column_choice(store, row, 13, LOSS_NAMES, LOSS_COUNT),
        .transform = store_column_choice(store, row, 14, TRANSFORM_NAMES, TRANSFORM_COUNT),
        .sd = sqlite3_column_type(row, 15) == SQLITE_NULL ? NAN : sqlite3_column_double(row, 15),
        .weight = sqlite3_column_double(row, 16),
        .outside = (size_t)sqlite3_column_int64(row, 17),
        .count = count,
        .times = column_array(store, row, 18, count * sizeof(Time), arena),
        .ends = column_array(store, row, 19, count * sizeof(Time), arena),
        .values = column_array(store, row, 20, count * sizeof(double), arena),
        .lines = column_array(store, row, 21, count * sizeof(uint32_t), arena),
    };
}

void scores_read_observations(Store *store, int64_t number, Arena *arena, StoredModel *model) {
    if (!scores_have_tables(store))
        return;
    GArray *items = g_array_new(false, false, sizeof(Observed));
    sqlite3_stmt *row =
        store_query(store, "SELECT * FROM situ_observations WHERE model = ? ORDER BY id", BIND(INTEGER(number)));
    while (store_step(store, row)) {
        Observed observed = read_observed(store, row, arena);
        if (observed.name && observed.of && observed.unit && observed.origin && observed.times && observed.values &&
            observed.lines && observed.resource < model->resource_count)
            g_array_append_val(items, observed);
        else
            store_fail_damaged(store);
    }
    size_t count = 0;
    model->observations = store_keep_array(arena, items, &count);
    model->observation_count = (uint32_t)count;
}
