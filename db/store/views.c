#include "db/store/views.h"

#include <math.h>

#include "db/store/sql.h"

#define OF_RUN(view, order)                                                                                            \
    { #view, "SELECT * FROM " #view " WHERE run = ?" order }
#define OF_STUDY(view, order)                                                                                          \
    { #view, "SELECT * FROM " #view " WHERE study = (SELECT study FROM situ_replicates WHERE run = ?)" order }

static const struct {
    const char *name, *query;
} views[] = {
    OF_RUN(runs, ""),
    OF_RUN(scores, ""),
    OF_STUDY(situations, " ORDER BY rank"),
    OF_STUDY(criteria, ""),
    OF_STUDY(replicates, " ORDER BY run"),
    OF_STUDY(replicate_values, ""),
    OF_STUDY(bands, ""),
    OF_RUN(analyses, ""),
    {"findings", "SELECT * FROM findings WHERE analysis IN (SELECT analysis FROM analyses WHERE run = ?)"},
};

static ViewCell read_cell(sqlite3_stmt *row, int column) {
    ViewCell cell = {sqlite3_column_name(row, column), .number = NAN};
    int type = sqlite3_column_type(row, column);
    if (type == SQLITE_FLOAT || (type == SQLITE_INTEGER && fabs(sqlite3_column_double(row, column)) < 1e15))
        cell.number = sqlite3_column_double(row, column);
    else
        cell.text = (const char *)sqlite3_column_text(row, column);
    return cell;
}

bool store_read_views(Store *store, int64_t run, ViewRowTaker take, void *context) {
    store_begin_reading(store);
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        if (!store_integer(store, "SELECT 1 FROM sqlite_master WHERE name = ?", BIND(TEXT(views[i].name))))
            continue;
        sqlite3_stmt *row = store_query(store, views[i].query, BIND(INTEGER(run)));
        int count = sqlite3_column_count(row);
        g_autofree ViewCell *cells = g_new(ViewCell, count);
        for (size_t index = 0; store_step(store, row); index++) {
            for (int column = 0; column < count; column++)
                cells[column] = read_cell(row, column);
            take(context, views[i].name, index, cells, count);
        }
    }
    return store_commit(store);
}
