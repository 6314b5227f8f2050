/* Geometries as values. A value is a double, so a geometry goes by its *key*, which is a hash of its coordinates. Equal
 * geometries have one key in every run and thread, whatever was made before them. Failure is as in gis/space.h. */
#ifndef GIS_TABLE_H
#define GIS_TABLE_H

#include "gis/space.h"

typedef struct GeometryTable GeometryTable;

/* The space must outlive it. */
GeometryTable *geometry_table_new(Space *space);
void geometry_table_free(GeometryTable *table);

/* The key of a geometry, which stays the caller's. NaN on failure. */
double geometry_table_add(GeometryTable *table, const Geometry *geometry);
/* The same for what geometry_table_wkb() gave, from any table. */
double geometry_table_add_wkb(GeometryTable *table, const void *wkb, size_t size);

/* These give NULL for an unknown key. What they give lasts until it is swept. */
GBytes *geometry_table_wkb(GeometryTable *table, double key);
Geometry *geometry_table_find(GeometryTable *table, double key);

/* Begins a new round. What is added or asked for in a round counts as used in it. */
void geometry_table_next_round(GeometryTable *table);
/* Whether it has grown enough since the last sweep to repay another. */
bool geometry_table_is_full(const GeometryTable *table);
/* Frees all that this round has not used. */
void geometry_table_sweep(GeometryTable *table);

#endif
