/* Opens the table that a map of keys names, while a model loads. Each file is parsed once, and each query run once. */
#ifndef MODEL_DATA_TABLE_FILE_H
#define MODEL_DATA_TABLE_FILE_H

#include "gis/layer.h"
#include "model/model.h"
#include "tables/table.h"

/* The keys that table_file_open() reads, to put in the caller's list for node_check_keys(). */
#define TABLE_FILE_KEYS                                                                                                \
    "file", "sheet", "encoding", "heading", "separator", "where", "skip", "decimal", "missing", "source", "query",     \
        "as_written"

typedef struct {
    const Node *spec;           /* a map with `file`, or with `source` and `query` */
    const Node *const *columns; /* scalars: the columns by which the heading is known; at least one for a file.
 The first, after a series' `column`, tells the rows apart. */
    size_t column_count;
    const char *row_name; /* what `{name}` stands for, or NULL */
    bool named_rows;      /* the first of `columns` holds names, as for `each`, and not numbers or dates */
    bool holds_rules;     /* it is a decision table, in whose headings a unit may follow the names of `columns` */
} TableRequest;

/* A table that has all of `columns`, to free before table_files_release(). NULL after reporting. */
Table *table_file_open(Model *model, TableRequest request);
/* The same for the attributes of a layer that was opened from `path`. A row's line is its feature's number from 1. */
Table *table_file_open_layer(Model *model, const Layer *layer, const char *path, TableRequest request);
/* The same, with a file read through another archive than the model's. */
Table *table_file_open_from(Model *model, Archive *archive, TableRequest request);
/* The decimal mark that `spec` states, or else table_decimal_mark(). 0 after reporting. */
char table_file_decimal_mark(Model *model, const Node *spec, const Table *table, size_t column);
/* Says which rows an empty table was meant to have. Free it with g_free(). */
char *table_file_describe_no_rows(const Table *table, const Node *spec, const char *row_name);

/* Once the model is loaded: gives the archive what was read of each table, frees the rest, and closes the sources. */
void table_files_release(Model *model);

#endif
