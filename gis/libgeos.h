/* GEOS, loaded on first use: linking it would add a quarter to the time of a short command. */
#ifndef GIS_LIBGEOS_H
#define GIS_LIBGEOS_H

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

// clang-format off
#define LIBGEOS_FUNCTIONS(F) \
    F(GEOSArea_r) F(GEOSBuffer_r) F(GEOSContains_r) F(GEOSContext_setErrorMessageHandler_r) \
    F(GEOSCoordSeq_copyToBuffer_r) F(GEOSCoordSeq_getSize_r) F(GEOSDifference_r) F(GEOSFree_r) \
    F(GEOSGeoJSONWriter_create_r) F(GEOSGeoJSONWriter_destroy_r) F(GEOSGeoJSONWriter_writeGeometry_r) \
    F(GEOSGeomFromWKB_buf_r) F(GEOSGeomFromWKT_r) F(GEOSGeomTypeId_r) F(GEOSGeom_clone_r) \
    F(GEOSGeom_createCollection_r) F(GEOSGeom_createEmptyPolygon_r) F(GEOSGeom_createPointFromXY_r) \
    F(GEOSGeom_destroy_r) F(GEOSGeom_getCoordSeq_r) F(GEOSGeom_getDimensions_r) F(GEOSGeom_getExtent_r) \
    F(GEOSGeom_transformXY_r) F(GEOSGetCentroid_r) F(GEOSGetExteriorRing_r) F(GEOSGetGeometryN_r) \
    F(GEOSGetInteriorRingN_r) F(GEOSGetNumCoordinates_r) F(GEOSGetNumGeometries_r) F(GEOSGetNumInteriorRings_r) \
    F(GEOSGetSRID_r) F(GEOSIntersection_r) F(GEOSIntersects_r) F(GEOSLength_r) F(GEOSMakeValid_r) F(GEOSPrepare_r) \
    F(GEOSPreparedContains_r) F(GEOSPreparedGeom_destroy_r) F(GEOSPreparedIntersects_r) \
    F(GEOSTopologyPreserveSimplify_r) F(GEOSUnaryUnion_r) F(GEOSUnion_r) F(GEOSWKBReader_create_r) \
    F(GEOSWKBReader_destroy_r) F(GEOSWKBReader_read_r) F(GEOSWKBWriter_create_r) F(GEOSWKBWriter_destroy_r) \
    F(GEOSWKBWriter_setByteOrder_r) F(GEOSWKBWriter_setOutputDimension_r) F(GEOSWKBWriter_write_r) \
    F(GEOSWKTReader_create_r) F(GEOSWKTReader_destroy_r) F(GEOSWKTReader_read_r) F(GEOSWKTWriter_create_r) \
    F(GEOSWKTWriter_destroy_r) F(GEOSWKTWriter_setOutputDimension_r) F(GEOSWKTWriter_setRoundingPrecision_r) \
    F(GEOSWKTWriter_setTrim_r) F(GEOSWKTWriter_write_r) F(GEOS_finish_r) F(GEOS_init_r) F(GEOSisEmpty_r) \
    F(GEOSisValidDetail_r) F(GEOSisValid_r)
// clang-format on

#define LIBGEOS_MEMBER(name) __typeof__ (&(name))(name);
typedef struct {
    LIBGEOS_FUNCTIONS(LIBGEOS_MEMBER)
} Libgeos;

/* Without the library the process ends, as it would if that were linked. */
const Libgeos *libgeos(void);

#endif
