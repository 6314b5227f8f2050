/* The column `flows_to` of `each`: which sibling each row flows into. */
#include "model/tree/column_names.h"
#include "model/tree/private.h"
#include "tables/number.h"
#include "tables/table.h"

enum { MOST_LINKS_SHOWN = 12 };

static void report_unknown(Expansion *expansion, const Table *table, size_t row, size_t column,
                           TreeObject *const *by_row) {
    const char *cell = table_cell(table, row, column);
    diagnostics_listed_error(expansion->diagnostics, table_location(table, row, column),
                             "'%s' flows to '%s', but no row has that name", by_row[row]->row_name, cell);
    if (!diagnostics_wants_advice(expansion->diagnostics))
        return;
    g_autofree const char **names = g_new(const char *, table_row_count(table));
    for (size_t i = 0; i < table_row_count(table); i++)
        names[i] = by_row[i] ? by_row[i]->row_name : NULL;
    diagnostics_suggest(expansion->diagnostics, cell, names, table_row_count(table));
    diagnostics_hint(expansion->diagnostics, "the cell of an outlet is empty");
}

static TreeObject *next_down(const TreeObject *object) {
    return object->downstream.count ? object->downstream.items[0] : NULL;
}

static void report_loop(Expansion *expansion, const TreeObject *start) {
    g_autoptr(GString) loop = g_string_new(NULL);
    const TreeObject *object = start;
    for (int shown = 0; shown == 0 || (object != start && shown < MOST_LINKS_SHOWN);
         shown++, object = next_down(object))
        g_string_append_printf(loop, "%s -> ", object->row_name);
    diagnostics_error(expansion->diagnostics, start->where, "'flows_to' makes a cycle: %s%s%s", loop->str,
                      object == start ? "" : "... -> ", start->row_name);
}

/* Each walk downstream marks what it passes, so it has met a loop if it ends on its own mark. */
static void check_loops(Expansion *expansion, TreeObject *const *by_row, size_t count) {
    g_autoptr(GHashTable) walked_from = g_hash_table_new(NULL, NULL);
    for (size_t row = 0; row < count; row++) {
        TreeObject *object = by_row[row];
        for (; object && !g_hash_table_contains(walked_from, object); object = next_down(object))
            g_hash_table_insert(walked_from, object, by_row[row]);
        if (object && g_hash_table_lookup(walked_from, object) == by_row[row])
            report_loop(expansion, object);
    }
}

/* On entry each `upstream` holds only its count. */
static void fill_upstream(Arena *arena, TreeObject *const *by_row, size_t count) {
    for (size_t row = 0; row < count; row++)
        if (by_row[row] && by_row[row]->upstream.count)
            by_row[row]->upstream = (TreeObjects){ARENA_NEW(arena, TreeObject *, by_row[row]->upstream.count), 0};
    for (size_t row = 0; row < count; row++) {
        TreeObject *target = by_row[row] ? next_down(by_row[row]) : NULL;
        if (target)
            target->upstream.items[target->upstream.count++] = by_row[row];
    }
    for (size_t row = 0; row < count; row++)
        if (by_row[row])
            tree_sort_objects(by_row[row]->upstream);
}

void tree_link_rows(Expansion *expansion, const EachRows *rows, const Node *column_name, TreeObject *const *by_row,
                    const bool *links_itself, GHashTable *by_name) {
    const Table *table = each_rows_table(rows);
    size_t column = each_rows_need_column(rows, column_name), count = table_row_count(table);
    if (column == TABLE_NO_COLUMN)
        return;
    for (size_t row = 0; row < count; row++) {
        const char *cell = table_cell(table, row, column);
        if (by_row[row])
            by_row[row]->in_network = true;
        if (!by_row[row] || !*cell || links_itself[row])
            continue;
        g_autofree char *name = column_names_make_name(cell);
        TreeObject *target = g_hash_table_lookup(by_name, name);
        if (!target) {
            g_autofree char *whole = g_strndup(cell, number_whole_length(cell)),
                            *whole_name = column_names_make_name(whole);
            target = g_hash_table_lookup(by_name, whole_name);
        }
        if (target) {
            by_row[row]->downstream = (TreeObjects){arena_copy(expansion->arena, &target, sizeof target), 1};
            by_row[row]->flows_to = NULL;
            by_row[row]->link = arena_copy(
                expansion->arena, &(FlowLink){target, .where = table_location(table, row, column)}, sizeof(FlowLink));
            target->upstream.count++;
        } else if (!table_cell_is_missing(cell)) {
            report_unknown(expansion, table, row, column, by_row);
        }
    }
    fill_upstream(expansion->arena, by_row, count);
    check_loops(expansion, by_row, count);
}
