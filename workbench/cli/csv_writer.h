/* Writes CSV, quickly. Failures show in the stream's error flag. */
#ifndef WORKBENCH_CLI_CSV_WRITER_H
#define WORKBENCH_CLI_CSV_WRITER_H

#include <glib.h>
#include <stdio.h>

#include "kernel/value.h"

typedef struct {
    FILE *stream;
    GString *pending;
    Time day; /* the midnight that `date` spells */
    char date[TIME_TEXT_SIZE];
    size_t date_length;
} Csv;

Csv csv_start(FILE *stream);
void csv_finish(Csv *csv);

/* Each adds a cell and then `after`: a comma or a line feed. Text that a spreadsheet would take for a formula gets an
 * apostrophe in front. */
void csv_put_text(Csv *csv, const char *text, char after);
void csv_put_time(Csv *csv, Time time, char after);
void csv_put_value(Csv *csv, const ValueType *type, double value, char after);

#endif
