/* Queries while a model loads, and the geometry in their answers. An SRID is the source's own number, which its table
 * of systems explains. */
#ifndef MODEL_DATA_QUERIES_H
#define MODEL_DATA_QUERIES_H

#include "db/source/sources.h"
#include "gis/space.h"
#include "model/model.h"

/* The statement of a map with `source` and `query`, where `{name}` has become the parameter SQL_ROW_NAME. Its
 * text goes to `*text`, to g_free(). NULL after reporting. */
Statement *query_declare(Model *model, const Node *spec, const char *row_name, char **text);

/* A cell of the file or query that `spec` names. A `crs` that is not NULL overrules the cell's SRID. On NULL the cause
 * is in space_failure(). */
Geometry *query_geometry_of_cell(Model *model, const Node *spec, const char *text, const char *crs);

/* Sends a query that takes one argument. It gives rows that last until it is next called, or NULL. */
typedef const SqlRows *SridQuery(void *context, const char *source, const char *text, const SqlValue *srid);

bool srid_needs_looking_up(int64_t srid);
/* The name of the system, to g_free(). An SRID that the source does not explain is an EPSG code. */
char *srid_look_up(const Model *model, Space *space, const char *source, int64_t srid, SridQuery *ask, void *context);

#endif
