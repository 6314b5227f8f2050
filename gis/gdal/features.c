/* Reads a layer's features into text and WKB. */
#include <cpl_conv.h>
#include <gdal.h>
#include <math.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include "gis/gdal/parts.h"

/* GDAL declares these for C++ only. Registering no others keeps out the formats that refer to further files. */
void RegisterOGRGeoJSON(void);
void RegisterOGRGeoPackage(void);
void RegisterOGRShape(void);

enum { UTC_FLAG = 100 };
#define DEGREES_AN_ARC_STEP 1.0

static const char *date_text(OGRFeatureH feature, int field, bool with_time, char text[CELL_SIZE]) {
    int year = 0, month = 0, day = 0, hour = 0, minute = 0, zone = 0;
    float second = 0;
    OGR_F_GetFieldAsDateTimeEx(feature, field, &year, &month, &day, &hour, &minute, &second, &zone);
    int length = g_snprintf(text, CELL_SIZE, "%04d-%02d-%02d", year, month, day);
    if (with_time)
        length +=
            g_snprintf(text + length, CELL_SIZE - length,
                       second == floorf(second) ? "T%02d:%02d:%02.0f" : "T%02d:%02d:%06.3f", hour, minute, second);
    /* GDAL counts quarters of an hour from its flag for UTC; 0 and 1 mean that there is no zone. */
    int offset = abs(zone - UTC_FLAG) * 15;
    if (with_time && zone > 1)
        g_snprintf(text + length, CELL_SIZE - length, "%c%02d:%02d", zone < UTC_FLAG ? '-' : '+', offset / 60,
                   offset % 60);
    return text;
}

static const char *cell_text(OGRFeatureH feature, int field, char text[CELL_SIZE]) {
    OGRFieldDefnH definition = OGR_F_GetFieldDefnRef(feature, field);
    OGRFieldType type = OGR_Fld_GetType(definition);
    OGRFieldSubType subtype = OGR_Fld_GetSubType(definition);
    if (!OGR_F_IsFieldSetAndNotNull(feature, field))
        return "";
    if (type == OFTReal)
        return features_number_text(OGR_F_GetFieldAsDouble(feature, field), subtype == OFSTFloat32, text);
    if (type == OFTDate || type == OFTDateTime)
        return date_text(feature, field, type == OFTDateTime, text);
    if (type == OFTInteger && subtype == OFSTBoolean)
        return OGR_F_GetFieldAsInteger(feature, field) ? "true" : "false";
    return OGR_F_GetFieldAsString(feature, field);
}

static bool add_text(LayerContent *content, GPtrArray *list, const char *text, char **why) {
    if (!g_utf8_validate(text, -1, NULL)) {
        *why = g_strdup("its text is not UTF-8; name the encoding beside the file, such as 'encoding: CP1251' or "
                        "'encoding: ISO-8859-1'");
        return false;
    }
    g_ptr_array_add(list, text[0] ? g_string_chunk_insert(content->texts, text) : "");
    return true;
}

static void add_geometry(LayerContent *content, OGRGeometryH geometry) {
    if (geometry && OGR_G_HasCurveGeometry(geometry, TRUE)) {
        OGRGeometryH straight = OGR_G_GetLinearGeometry(geometry, DEGREES_AN_ARC_STEP, NULL);
        add_geometry(content, straight);
        OGR_G_DestroyGeometry(straight);
        return;
    }
    if (geometry) {
        guint start = content->wkb->len;
        OGR_G_FlattenTo2D(geometry);
        g_byte_array_set_size(content->wkb, start + OGR_G_WkbSize(geometry));
        OGR_G_ExportToIsoWkb(geometry, wkbNDR, content->wkb->data + start);
    }
    g_array_append_val(content->wkb_ends, content->wkb->len);
}

static bool add_fields(LayerContent *content, OGRFeatureH feature, char **why) {
    char text[CELL_SIZE];
    int fields = OGR_F_GetFieldCount(feature);
    for (int field = 0; field < fields; field++)
        if (!add_text(content, content->cells, cell_text(feature, field, text), why))
            return false;
    if (content->columns->len > (guint)fields) {
        g_snprintf(text, sizeof text, "%lld", OGR_F_GetFID(feature));
        g_ptr_array_add(content->cells, g_string_chunk_insert(content->texts, text));
    }
    return true;
}

static bool is_geojson(const LayerRequest *request) { return g_str_equal(request->driver, "GeoJSON"); }

/* The pattern's first group where it first fits a GeoJSON file, to g_free(); otherwise NULL. */
static char *find_in_geojson(const LayerRequest *request, const char *pattern) {
    if (!is_geojson(request))
        return NULL;
    gsize size = 0;
    const char *text = g_bytes_get_data(request->files[0].bytes, &size);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match_full(regex, text, (gssize)size, 0, 0, &match, NULL) ? g_match_info_fetch(match, 1) : NULL;
}

/* A GeoPackage's key is a column to its users, but no field to GDAL: it comes last. */
static bool add_columns(LayerContent *content, OGRLayerH layer, char **why) {
    OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
    for (int field = 0; field < OGR_FD_GetFieldCount(definition); field++)
        if (!add_text(content, content->columns, OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, field)), why))
            return false;
    const char *key = OGR_L_GetFIDColumn(layer);
    return !key[0] || OGR_FD_GetFieldIndex(definition, key) >= 0 || add_text(content, content->columns, key, why);
}

const char *features_crs_text(OGRSpatialReferenceH crs, GStringChunk *texts) {
    /* A GeoPackage's ways of naming no CRS are an undefined geographic one and an undefined Cartesian one. */
    if (!crs || OSRIsLocal(crs) || (OSRGetName(crs) && g_ascii_strncasecmp(OSRGetName(crs), "Undefined", 9) == 0))
        return NULL;
    if (g_strcmp0(OSRGetAuthorityName(crs, NULL), "EPSG") == 0) {
        g_autofree char *code = g_strconcat("EPSG:", OSRGetAuthorityCode(crs, NULL), NULL);
        return g_string_chunk_insert(texts, code);
    }
    char *wkt = NULL;
    bool exported = OSRExportToWktEx(crs, &wkt, (const char *const[]){"FORMAT=WKT2_2019", NULL}) == OGRERR_NONE;
    const char *text = exported ? g_string_chunk_insert(texts, wkt) : NULL;
    CPLFree(wkt);
    return text;
}

/* GDAL takes a GeoJSON file whose CRS it cannot make out for longitude and latitude. The name is to be refused. */
static const char *unknown_crs_name(const LayerRequest *request, GStringChunk *texts) {
    /* The first alternative passes over a feature's properties, since one of them may have that name. */
    static const char pattern[] = "\"properties\"\\s*:\\s*(?&object)(*SKIP)(*FAIL)|"
                                  "\"crs\"\\s*:\\s*\\{[^{}]*\\{\\s*\"name\"\\s*:\\s*\"([^\"]*)\""
                                  "(?(DEFINE)(?<object>\\{(?:[^{}\"]++|\"(?:[^\"\\\\]++|\\\\.)*+\"|(?&object))*+\\}))";
    g_autofree char *name = find_in_geojson(request, pattern);
    if (!name || g_regex_match_simple("CRS:?84|\\b(4326|4979)$|^WGS ?84$", name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_string_chunk_insert(texts, valid);
}

static bool read_layer(OGRLayerH layer, const LayerRequest *request, LayerContent *content, char **why) {
    content->crs = features_crs_text(OGR_L_GetSpatialRef(layer), content->texts);
    bool is_default = g_strcmp0(content->crs, "EPSG:4326") == 0 || g_strcmp0(content->crs, "EPSG:4979") == 0;
    const char *unknown = is_default ? unknown_crs_name(request, content->texts) : NULL;
    content->crs = unknown ? unknown : content->crs;
    bool has_fields = !is_geojson(request);
    /* The count that a file states spares reading it, but may be too low. */
    int64_t stated = OGR_L_GetFeatureCount(layer, TRUE);
    bool good = (!has_fields || add_columns(content, layer, why)) && features_have_room(content, stated, why);
    for (OGRFeatureH feature; good && (feature = OGR_L_GetNextFeature(layer));) {
        add_geometry(content, OGR_F_GetGeometryRef(feature));
        good = (!has_fields || add_fields(content, feature, why)) &&
               features_have_room(content, MAX(stated, content->wkb_ends->len), why);
        OGR_F_Destroy(feature);
    }
    return good && (has_fields || properties_read(request->files[0].bytes, content, why));
}

static OGRLayerH choose_layer(GDALDatasetH dataset, const LayerRequest *request, char **why) {
    /* The other formats hold one layer, named after the file. */
    if (strcmp(request->driver, "GPKG") != 0 && GDALDatasetGetLayerCount(dataset) == 1)
        return GDALDatasetGetLayer(dataset, 0);
    g_autoptr(GString) names = g_string_new(NULL);
    OGRLayerH chosen = NULL;
    int matches = 0;
    for (int i = 0; i < GDALDatasetGetLayerCount(dataset); i++) {
        OGRLayerH layer = GDALDatasetGetLayer(dataset, i);
        if (OGR_L_GetGeomType(layer) == wkbNone)
            continue;
        g_string_append_printf(names, "%s'%s'", names->len ? ", " : "", OGR_L_GetName(layer));
        if (!request->name || g_ascii_strcasecmp(request->name, OGR_L_GetName(layer)) == 0) {
            chosen = layer;
            matches++;
        }
    }
    if (matches == 1)
        return chosen;
    if (names->len == 0)
        *why = g_strdup("it holds no layer with geometry");
    else if (request->name)
        *why = g_strdup_printf("it has no layer '%s', only %s", request->name, names->str);
    else
        *why = g_strdup_printf("it holds the layers %s; choose one with 'layer' beside the file", names->str);
    return NULL;
}

/* GDAL takes this mark in a .dbf for ISO-8859-1, but programs write it over text in any code page. */
static bool names_the_default_code_page(const LayerRequest *request) {
    enum { MARK_AT = 29, DEFAULT_MARK = 0x57 };
    bool marked = false;
    for (const LayerFile *file = request->files; file < request->files + LAYER_MOST_FILES; file++) {
        size_t size = 0;
        const uint8_t *bytes = file->bytes ? g_bytes_get_data(file->bytes, &size) : NULL;
        if (bytes && g_str_equal(file->extension, ".cpg"))
            return false;
        marked |= bytes && size > MARK_AT && g_str_equal(file->extension, ".dbf") && bytes[MARK_AT] == DEFAULT_MARK;
    }
    return marked;
}

static GDALDatasetH open_dataset(Visit *visit, const LayerRequest *request) {
    RegisterOGRGeoJSON();
    RegisterOGRGeoPackage();
    RegisterOGRShape();
    const char *path = visit_lend(visit, request->files[0].extension, request->files[0].bytes);
    for (int i = 1; i < LAYER_MOST_FILES; i++)
        if (request->files[i].bytes)
            visit_lend(visit, request->files[i].extension, request->files[i].bytes);
    /* A driver passes over an option marked @ that it does not know. An empty encoding leaves the text as it is. */
    g_autofree char *encoding = request->encoding || names_the_default_code_page(request)
                                    ? g_strconcat("@ENCODING=", request->encoding, NULL)
                                    : NULL;
    const char *const options[] = {"@IMMUTABLE=YES", encoding, NULL};
    return GDALOpenEx(path, GDAL_OF_VECTOR | GDAL_OF_READONLY, (const char *const[]){request->driver, NULL}, options,
                      NULL);
}

static char *describe_foreign(const LayerRequest *request) {
    g_autofree char *lead = find_in_geojson(request, "\\A((?:\\xEF\\xBB\\xBF)?+\\s*+)[^{]");
    if (!lead)
        return g_strdup_printf("it is not in the %s format", request->driver);
    size_t line = 1;
    for (const char *at = lead; *at; at++)
        line += *at == '\n';
    return g_strdup_printf(
        "it is not in the GeoJSON format: line %zu does not start with '{', and JSON has no comments", line);
}

bool features_read(const LayerRequest *request, LayerContent *content, char **why) {
    Visit visit;
    visit_begin(&visit);
    CPLSetThreadLocalConfigOption("ATTRIBUTES_SKIP", "YES"); /* of GeoJSON, which properties.c reads */
    GDALDatasetH dataset = open_dataset(&visit, request);
    OGRLayerH layer = dataset ? choose_layer(dataset, request, why) : NULL;
    /* GDAL goes on past a damaged feature, so any error of its own spoils the layer. */
    bool good = layer && read_layer(layer, request, content, why) && !visit.error;
    if (!good && !*why)
        *why = visit.error ? g_steal_pointer(&visit.error) : describe_foreign(request);
    if (dataset)
        GDALClose(dataset);
    visit_end(&visit);
    return good;
}
