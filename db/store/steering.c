/* The rows of a change of structure have its time as their `id`. */
#include "db/store/steering.h"

#include <stdlib.h>

#include "db/store/parts.h"
#include "kernel/compare.h"

#define BEFORE_REACHED " AND id < (SELECT reached + (state = 'finished') FROM situ_runs WHERE run = ?1) ORDER BY id"

bool store_add_overrides(Store *store, int64_t run, const char *const *texts) {
    store_begin(store);
    for (; texts && *texts; texts++)
        store_execute(store,
                      "INSERT INTO situ_options SELECT ?1, 'override', count(*), ?2 FROM situ_options"
                      " WHERE run = ?1 AND option = 'override'",
                      BIND(INTEGER(run), TEXT(*texts)));
    return store_commit(store);
}

bool store_read_overrides(Store *store, int64_t run, Arena *arena, const char *const **texts) {
    store_begin_reading(store);
    sqlite3_stmt *row = store_query(
        store, "SELECT text FROM situ_options WHERE run = ? AND option = 'override' ORDER BY id", BIND(INTEGER(run)));
    GPtrArray *list = arena_pointers(arena);
    while (store_step(store, row))
        g_ptr_array_add(list, (void *)store_column_text(row, 0, arena));
    g_ptr_array_add(list, NULL);
    *texts = (const char *const *)list->pdata;
    return store_commit(store);
}

bool store_add_structure_changes(Store *store, int64_t run, const StructureChange *changes, size_t count) {
    static const char insert[] = "INSERT OR REPLACE INTO situ_options VALUES (?, ?, ?, ?)";
    g_autoptr(GString) gone = g_string_new(NULL);
    store_begin(store);
    for (const StructureChange *change = changes; change < changes + count; change++) {
        store_execute(store, insert, BIND(INTEGER(run), TEXT("structure"), INTEGER(change->time), TEXT(change->name)));
        g_string_truncate(gone, 0);
        for (uint32_t i = 0; i < change->gone.count; i++)
            g_string_append_printf(gone, "%u ", change->gone.items[i]);
        if (gone->len)
            store_execute(store, insert, BIND(INTEGER(run), TEXT("gone"), INTEGER(change->time), TEXT(gone->str)));
    }
    return store_commit(store);
}

bool store_read_structure_changes(Store *store, int64_t run, Arena *arena, const StructureChange **changes,
                                  size_t *count) {
    store_begin_reading(store);
    sqlite3_stmt *row =
        store_query(store, "SELECT id, text FROM situ_options WHERE run = ?1 AND option = 'structure'" BEFORE_REACHED,
                    BIND(INTEGER(run)));
    GArray *found = g_array_new(false, false, sizeof(StructureChange));
    while (store_step(store, row)) {
        StructureChange change = {sqlite3_column_int64(row, 0), .name = store_column_text(row, 1, arena)};
        if (change.name)
            g_array_append_val(found, change);
    }
    *changes = store_keep_array(arena, found, count);
    return store_commit(store);
}

bool store_drop_later_changes(Store *store, int64_t run) {
    store_begin(store);
    store_execute(store,
                  "DELETE FROM situ_options WHERE run = ?1 AND option IN ('structure', 'gone')"
                  " AND id >= (SELECT reached FROM situ_runs WHERE run = ?1)",
                  BIND(INTEGER(run)));
    return store_commit(store);
}

int64_t steering_count_lapses(Store *store, int64_t run) {
    return store_integer(store, "SELECT count(*) FROM situ_options WHERE run = ? AND option = 'gone'",
                         BIND(INTEGER(run)));
}

void steering_add_lapses(Store *store, int64_t run, Arena *arena, StoredModel *model) {
    sqlite3_stmt *row =
        store_query(store, "SELECT id, text FROM situ_options WHERE run = ? AND option = 'gone'", BIND(INTEGER(run)));
    g_autofree GArray **lapses = NULL;
    while (store_step(store, row)) {
        Time time = sqlite3_column_int64(row, 0);
        const char *text = (const char *)sqlite3_column_text(row, 1);
        lapses = lapses ? lapses : g_new0(GArray *, model->resource_count + 1);
        for (char *end = NULL; text; text = end) {
            guint64 id = g_ascii_strtoull(text, &end, 10);
            if (end == text || id >= model->resource_count)
                break;
            if (!lapses[id])
                lapses[id] = g_array_append_vals(arena_array(arena, sizeof(Time)), model->resources[id].lapses,
                                                 model->resources[id].lapse_count);
            g_array_append_val(lapses[id], time);
        }
    }
    for (uint32_t id = 0; lapses && id < model->resource_count; id++) {
        if (!lapses[id])
            continue;
        g_array_sort(lapses[id], compare_times);
        model->resources[id].lapses = (const Time *)(void *)lapses[id]->data;
        model->resources[id].lapse_count = lapses[id]->len;
    }
}
