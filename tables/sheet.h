/* The sheets of an xlsx workbook as text, read through the archive. */
#ifndef TABLES_SHEET_H
#define TABLES_SHEET_H

#include <stdint.h>

#include "base/archive.h"

/* `row` counts from 1, as the spreadsheet shows it. An empty cell is "", a number has a decimal point, a percentage
 * is as it is shown, a date is ISO 8601 with its time of day unless that is midnight, and a clock time or a duration is
 * as in `30:00:00`. A row ends with its last cell that is not empty, and the cells last for the call. */
typedef struct {
    void (*begin)(void *context, const char *name);
    bool (*take)(void *context, uint32_t row, const char *const *cells, uint32_t count); /* false stops the reading */
    void *context;
} SheetReader;

/* Reads the rows that are not empty: of one sheet, or with no `name` of each that is visible. `path` is from
 * archive_resolve(). False if it cannot be read: then `*why` is a cause to g_free(). */
bool sheet_read(Archive *archive, const char *path, const char *name, SheetReader reader, char **why);

#endif
