/* Rows of text under a heading, from a delimited file, a sheet, a query or a layer. model/data/table_file.h opens them.
 */
#ifndef TABLES_TABLE_H
#define TABLES_TABLE_H

#include "base/diagnostics.h"
#include "tables/grid.h"

/* Some rows of a grid, which outlives it. */
typedef struct Table Table;

#define TABLE_NO_COLUMN SIZE_MAX

/* Takes `rows`, as selection_apply() gives them. With `as_written` it does not refuse a column for its twin. */
Table *table_new(Grid *grid, GArray *rows, bool as_written);
/* Another reference, for a reader whose mistakes in choosing a column are reported at `where`. */
Table *table_share(Table *table, Diagnostics *diagnostics, Location where);
/* Drops one reference. */
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

size_t table_row_count(const Table *table);
size_t table_column_count(const Table *table);
/* Texts are UTF-8 without their padding, and belong to the grid. A cell that is absent or SQL's NULL is "". A geometry
 * from a query is WKT, or WKB or EWKB in hexadecimal digits. */
const char *table_heading(const Table *table, size_t column);
/* The column then counts as read, and so goes into the store. It reports a column that an extract lacks. */
const char *table_cell(const Table *table, size_t row, size_t column);
/* A glance at a column that the model may not use. When a run is loaded from its store, a column at which it only
 * glanced has only "", which must lead to the same choice. */
const char *table_peek(const Table *table, size_t row, size_t column);
/* What a row of units under the heading says of this column, or "". */
const char *table_unit(const Table *table, size_t column);
/* The same for each of the rows of units, from 0. */
size_t table_unit_row_count(const Table *table);
const char *table_unit_in_row(const Table *table, size_t row, size_t column);
/* An empty cell or `NA`. */
bool table_cell_is_missing(const char *cell);

/* The column of this name, in any letter case if none matches exactly; or TABLE_NO_COLUMN. */
size_t table_find_column(const Table *table, const char *name);
/* The same for a column that must be there, once, and that counts as read. Otherwise it reports at `where`. */
size_t table_need_column(const Table *table, Diagnostics *diagnostics, const char *name, Location where);

/* The file, or the source and its query. */
const char *table_origin(const Table *table);
/* The line in the file, or the number from 1 of the query's row or the layer's feature. */
uint32_t table_line(const Table *table, size_t row);
/* For a query or a layer, where it was written. */
Location table_location(const Table *table, size_t row, size_t column);
/* Reports a mistake in a cell. Always false. */
bool table_error(const Table *table, Diagnostics *diagnostics, size_t row, size_t column, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

/* The decimal mark of a column, for tables/number.h. It is 0 after reporting that the column can be read two
 * ways, which the key `decimal` settles. */
char table_decimal_mark(const Table *table, Diagnostics *diagnostics, size_t column);

/* The same where the user has said that it is '.' or ','. */
char table_stated_mark(const Table *table, char mark);
/* Reads a cell with that mark. It reports one that is no number, and the caller may then add a hint. */
bool table_number(const Table *table, Diagnostics *diagnostics, size_t row, size_t column, char mark, double *number);

/* The union of `clue` over the column's cells, those that a filter left out too. It is worked out once. */
unsigned table_clues(const Table *table, size_t column, ClueKind kind, unsigned (*clue)(const char *cell));

/* For tables/extract.h. */
Grid *table_grid(const Table *table);
ColumnUse table_use(const Table *table, size_t column);

#endif
