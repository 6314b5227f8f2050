/* Geometry as users and databases spell it. GEOS's readers recurse without a limit, and ignore what follows the
 * geometry, so both are checked first. */
#include "gis/internal.h"

enum { CRS_NAME_SIZE = 32, HAS_SRID = 1 << 29 };

static Geometry *keep(Space *space, const char *crs, int64_t srid, GEOSGeometry *shape) {
    char name[CRS_NAME_SIZE];
    if (srid > 0 && !crs) {
        g_snprintf(name, sizeof name, "EPSG:%" G_GINT64_FORMAT, srid);
        crs = name;
    }
    const GeoFrame *frame = frame_find(space, crs);
    if (!frame) {
        libgeos()->GEOSGeom_destroy_r(space->geos, shape);
        return NULL;
    }
    Geometry *geometry = geometry_new(space, frame, shape);
    if (geometry)
        g_ptr_array_add(space->geometries, geometry);
    return geometry;
}

Geometry *space_read_xy(Space *space, double x, double y, const char *crs) {
    return keep(space, crs, 0, libgeos()->GEOSGeom_createPointFromXY_r(space_geos(space), x, y));
}

/* The text after its `SRID=4326;`, if it has one. */
static const char *skip_srid(const char *text, int64_t *srid) {
    if (g_ascii_strncasecmp(text, "SRID=", strlen("SRID=")) != 0)
        return text;
    char *end = NULL;
    *srid = g_ascii_strtoll(text + strlen("SRID="), &end, 10);
    return *end == ';' ? end + 1 : text;
}

Geometry *space_read_wkt(Space *space, const char *text, const char *crs) {
    int64_t srid = 0;
    text = skip_srid(text, &srid);
    GEOSGeometry *shape = shape_of_text(space, text);
    return shape ? keep(space, crs, srid, shape) : NULL;
}

typedef struct {
    const uint8_t *at;
    size_t left;
} Bytes;

static bool skip(Bytes *bytes, size_t size) {
    if (size > bytes->left)
        return false;
    bytes->at += size;
    bytes->left -= size;
    return true;
}

static bool take_word(Bytes *bytes, bool little_endian, uint32_t *word) {
    if (!skip(bytes, sizeof *word))
        return false;
    memcpy(word, bytes->at - sizeof *word, sizeof *word);
    *word = little_endian ? GUINT32_FROM_LE(*word) : GUINT32_FROM_BE(*word);
    return true;
}

static bool skip_wkb(Bytes *bytes, int depth) {
    enum { POINT = 1, LINE, POLYGON, COLLECTION = 7 };
    const uint32_t has_z = 1U << 31, has_m = 1U << 30;
    uint32_t code = 0, count = 0, points = 0;
    if (depth > MOST_NESTING || !skip(bytes, 1) || bytes->at[-1] > 1)
        return false;
    bool little = bytes->at[-1];
    if (!take_word(bytes, little, &code) || !skip(bytes, code & HAS_SRID ? 4 : 0))
        return false;
    /* ISO adds 1000 for a height, 2000 for a measure; PostGIS sets a bit for each. */
    uint32_t type = (code & 0xffff) % 1000, iso = (code & 0xffff) / 1000;
    size_t point_size = sizeof(double) * (2 + (code & has_z || iso & 1) + (code & has_m || iso & 2));
    if (type == POINT)
        return skip(bytes, point_size);
    if (type < POINT || type > COLLECTION || iso > 3 || !take_word(bytes, little, &count))
        return false;
    if (type == LINE)
        return skip(bytes, count * point_size);
    for (uint32_t i = 0; i < count; i++)
        if (type == POLYGON ? !take_word(bytes, little, &points) || !skip(bytes, points * point_size)
                            : !skip_wkb(bytes, depth + 1))
            return false;
    return true;
}

static bool skip_geopackage_header(Bytes *bytes, uint32_t *srid) {
    static const size_t envelope_sizes[8] = {0, 32, 48, 48, 64};
    if (bytes->left < 4 || memcmp(bytes->at, "GP", 2) != 0)
        return true;
    uint8_t flags = bytes->at[3];
    return skip(bytes, 4) && take_word(bytes, flags & 1, srid) && skip(bytes, envelope_sizes[flags >> 1 & 7]);
}

Geometry *space_read_wkb(Space *space, const void *bytes, size_t size, const char *crs) {
    Bytes wkb = {bytes, size};
    uint32_t srid = 0;
    bool has_body = skip_geopackage_header(&wkb, &srid);
    Bytes rest = wkb;
    if (!has_body || !skip_wkb(&rest, 0) || rest.left > 0) {
        space_fail(space,
                   "the geometry is not the WKB of points, lines or polygons, nested at most %d deep; in a query, "
                   "ST_CurveToLine() straightens PostGIS's arcs and AsEWKB() converts SpatiaLite's geometry",
                   MOST_NESTING);
        return NULL;
    }
    GEOSWKBReader *reader = libgeos()->GEOSWKBReader_create_r(space_geos(space));
    GEOSGeometry *shape = libgeos()->GEOSWKBReader_read_r(space->geos, reader, wkb.at, wkb.left);
    libgeos()->GEOSWKBReader_destroy_r(space->geos, reader);
    return keep(space, crs, shape && srid == 0 ? libgeos()->GEOSGetSRID_r(space->geos, shape) : (int32_t)srid, shape);
}

/* Up to `most` bytes of a text in hexadecimal digits that is long enough for a geometry; otherwise NULL. */
static GBytes *from_hexadecimal(const char *text, size_t most) {
    enum { SHORTEST_WKB = 9 };
    const char *digits = g_str_has_prefix(text, "\\x") ? text + 2 : text;
    size_t length = strspn(digits, "0123456789abcdefABCDEF"), size = MIN(length / 2, most);
    if (length / 2 < SHORTEST_WKB || length % 2 != 0 || digits[length] != '\0')
        return NULL;
    uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = g_ascii_xdigit_value(digits[2 * i]) * 16 + g_ascii_xdigit_value(digits[2 * i + 1]);
    return g_bytes_new_take(bytes, size);
}

Geometry *space_read_text(Space *space, const char *text, const char *crs) {
    g_autoptr(GBytes) bytes = from_hexadecimal(text, SIZE_MAX);
    return bytes ? space_read_wkb(space, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), crs)
                 : space_read_wkt(space, text, crs);
}

bool space_text_is_geometry(const char *text) {
    g_autoptr(GBytes) bytes = from_hexadecimal(text, 1);
    return bytes || strchr(text, '(');
}

/* WKB counts no parts, or for a point has NaN. */
static bool wkb_is_empty(GBytes *bytes) {
    Bytes wkb = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    uint32_t srid = 0, code = 0, first = 0, second = 0;
    if (!skip_geopackage_header(&wkb, &srid) || !skip(&wkb, 1))
        return false;
    bool little = wkb.at[-1];
    if (!take_word(&wkb, little, &code) || !skip(&wkb, code & HAS_SRID ? 4 : 0) || !take_word(&wkb, little, &first))
        return false;
    const uint32_t quiet_nan = 0x7ff80000;
    if ((code & 0xffff) % 1000 == 1)
        return take_word(&wkb, little, &second) && ((little ? second : first) & quiet_nan) == quiet_nan;
    return first == 0 && wkb.left == 0;
}

bool space_text_is_empty(const char *text) {
    enum { LONGEST_EMPTY = 256 };
    if (strlen(text) > LONGEST_EMPTY || strchr(text, '('))
        return false;
    g_autoptr(GBytes) bytes = from_hexadecimal(text, LONGEST_EMPTY);
    return bytes ? wkb_is_empty(bytes)
                 : g_regex_match_simple("^\\s*(SRID=\\d+;)?((MULTI)?(POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)"
                                        "( Z?M?)?\\s+EMPTY\\s*$",
                                        text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

Geometry *space_read_empty(Space *space) {
    Geometry *geometry = geometry_computed(space, libgeos()->GEOSGeom_createEmptyPolygon_r(space_geos(space)));
    g_ptr_array_add(space->geometries, geometry);
    return geometry;
}

int64_t space_text_srid(const char *text) {
    enum { LONGEST_HEADER = 72 };
    int64_t written = 0;
    g_autoptr(GBytes) head = skip_srid(text, &written) == text ? from_hexadecimal(text, LONGEST_HEADER) : NULL;
    if (!head)
        return written;
    Bytes bytes = {g_bytes_get_data(head, NULL), g_bytes_get_size(head)};
    uint32_t srid = 0, code = 0;
    if (skip_geopackage_header(&bytes, &srid) && !srid && skip(&bytes, 1)) {
        bool little = bytes.at[-1];
        if (take_word(&bytes, little, &code) && code & HAS_SRID)
            take_word(&bytes, little, &srid);
    }
    return (int32_t)srid;
}
