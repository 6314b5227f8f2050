/* Geometry in the answers of queries. An SRID is the source's own number, which its table of systems explains. On NULL
 * the cause is in space_failure(). */
#ifndef EXECUTORS_SQL_QUERY_GEOMETRY_H
#define EXECUTORS_SQL_QUERY_GEOMETRY_H

#include "gis/space.h"
#include "model/data/queries.h"
#include "model/model.h"
#include "tables/rows.h"

/* During a run: notes which source gave the geometry among these rows. */
void query_geometry_note(const Activation *activation, const char *source, const SqlRows *rows);
/* `ask` is given the activation, and looks up an SRID in the source that gave the text. */
Geometry *query_geometry_read(const Activation *activation, const char *text, SridQuery *ask);

#endif
