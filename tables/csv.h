/* Splits delimited text into a grid. The one place that speaks to libcsv. */
#ifndef TABLES_CSV_H
#define TABLES_CSV_H

#include "tables/grid.h"

typedef struct {
    const char *at; /* the start of a line of the grid's `source` */
    uint32_t line;
} CsvPlace;

/* The line after this one. Lines end in LF, CRLF or CR. */
CsvPlace csv_next_line(CsvPlace place);

/* Whether a row that starts so is a comment, or looks like one. */
bool csv_starts_with_hash(const char *text);
/* How often the grid's separator stands in the first line of this row, in quotes or not. */
size_t csv_count_separators(const Grid *grid, size_t row);

typedef enum { CSV_ONE_ROW, CSV_ALL_ROWS } CsvExtent;

/* Adds the rows from `place` on to a grid with a `source` and a `separator`. A space stands for any run of spaces.
 * Comments are left out, but for those that may be rows or headings. Gives 0, or the line of a row whose quote is never
 * closed. */
uint32_t csv_split(Grid *grid, CsvPlace place, CsvExtent extent);

#endif
