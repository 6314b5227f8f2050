/* An export of a run's results, and the formats that it can take. What fails has been reported. */
#ifndef WORKBENCH_EXPORT_EXPORT_H
#define WORKBENCH_EXPORT_EXPORT_H

#include "workbench/cli/command.h"
#include "workbench/export/column.h"

typedef struct {
    Arena *arena;
    Results results;
    const Coarsening *coarsening; /* or NULL */
    ExportSpan span;
    bool is_wide, has_patterns;
    const char *output;   /* the file as the user named it, or NULL */
    GArray *chosen;       /* of resources, in path order */
    GArray *named;        /* of bools: whether each of them was asked for by its full path */
    int left_out, patchy; /* resources that were warned of, or would have been */
} Export;

const char *export_statistic_name(Statistic by);

/* Fills `chosen` and `named`. With no patterns it takes all. */
bool export_choose(Export *export, char **patterns);
void export_leave_out(Export *export, const char *path, const char *cause);
/* The column of `chosen[index]`, as one of `open_count` that are read side by side. */
Column export_open_column(const Export *export, guint index, guint open_count);
/* Warns of its gaps, and closes it like column_close(). */
bool export_finish_column(Export *export, Column *column);
/* The WKT of a geometry's value, to g_free(). On NULL, see store_error(). */
char *export_read_shape(const Export *export, double key);
/* The warnings that follow a whole export. */
void export_remark(const Export *export);

typedef struct {
    const char *ending;
    /* Writes to a file that exists and is empty. */
    ExitStatus (*write)(Export *export, const char *path);
    /* Whether a file is as this format writes it, so that another export may take its place. */
    bool (*recognises)(const char *path);
} ExportFormat;

extern const ExportFormat csv_format, workbook_format, layers_format;

/* Failures of the stream show in its error flag. */
ExitStatus export_print_csv(Export *export, FILE *stream);

#endif
