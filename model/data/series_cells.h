/* Turns the cells of a table into the samples of a series. */
#ifndef MODEL_DATA_SERIES_CELLS_H
#define MODEL_DATA_SERIES_CELLS_H

#include "model/data/no_value.h"
#include "model/data/series_keys.h"

typedef struct {
    GArray *samples;  /* one for each row, in the table's order and in `unit` */
    const char *unit; /* of the column */
    bool total;       /* each is the amount over its interval */
    bool *month_ends; /* by row: its date is written as the last of a month. NULL for a grid */
    GArray *codes;    /* of Sample: those that look like a code for no value */
    NoValue no_value;
    /* Of a grid whose rows are uneven; otherwise 0. Each sample then lasts until the next, which may have no value. */
    Time longest_row;
} SeriesCells;

/* The table has rows. False after reporting. Either way, series_cells_clear() frees the arrays. */
bool series_cells_read(Model *model, const SeriesKeys *keys, const Table *table, SeriesCells *cells);
void series_cells_clear(SeriesCells *cells);
/* Where a row's time stands. */
size_t series_cells_time_column(const SeriesKeys *keys, const Table *table);

#endif
