/* The NetCDF files of a gridded series, and what they hold at a geometry. */
#ifndef MODEL_DATA_GRIDDED_FILES_H
#define MODEL_DATA_GRIDDED_FILES_H

#include "model/data/raster_source.h"

typedef struct {
    const char *path;
    RasterFile *file;
    const CellMap *map; /* the same as the one before, if their cells lie alike */
} GriddedFile;

typedef struct {
    RasterKeys keys;
    const char *origin; /* the files, as messages name them */
    Location where;
    const GriddedFile *files;
    size_t file_count;
    size_t time_count;    /* of all the files, one after another */
    const char *key;      /* of what the archive keeps for a geometry */
    const char *spelling; /* of the keys that decide what is read */
} GriddedSource;

/* Whether a resource's `data` names a grid. */
bool gridded_is_named(const Node *data);
/* Keys that read the same get the same. It lives as long as the model. NULL after reporting. */
const GriddedSource *gridded_source(Model *model, const Node *data, const char *row_name);
/* The geometries of all the objects whose resources read this source. */
const GPtrArray *gridded_places(Model *model, const GriddedSource *source);

#endif
