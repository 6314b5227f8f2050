/* Turns a NetCDF variable at an object into the samples of a series. */
#ifndef MODEL_DATA_GRIDDED_H
#define MODEL_DATA_GRIDDED_H

#include "model/data/series_cells.h"

typedef struct {
    TreeObject *object;
    bool has_valid; /* the resource's `valid` then says how long a row lasts, and not the file */
    bool filled;    /* something else can supply what it lacks */
} GriddedRequest;

/* As series_cells_read(). A sample's row is its place among the times of the files. It takes a shift that is not in
 * months out of the keys, since that goes by the file's own calendar. */
bool gridded_cells_read(Model *model, SeriesKeys *keys, GriddedRequest request, SeriesCells *cells,
                        const char **origin);

#endif
