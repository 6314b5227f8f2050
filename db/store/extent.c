#include "db/store/extent.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MIN_X, MAX_X, MIN_Y, MAX_Y, SIDES }; /* in the order of a GeoPackage's envelope */
enum { MOST_NESTING = 64 };

typedef struct {
    const uint8_t *at;
    size_t left;
    bool little_endian;
    double sides[SIDES]; /* NaN while it is empty */
} Extent;

static bool take(Extent *extent, size_t size, uint64_t *bits) {
    if (size > extent->left)
        return false;
    *bits = 0;
    for (size_t i = 0; i < size; i++)
        *bits = *bits << 8 | extent->at[extent->little_endian ? size - 1 - i : i];
    extent->at += size;
    extent->left -= size;
    return true;
}

static bool take_number(Extent *extent, double *number) {
    uint64_t bits = 0;
    bool taken = take(extent, sizeof bits, &bits);
    memcpy(number, &bits, sizeof bits);
    return taken;
}

static bool take_points(Extent *extent, uint64_t count, size_t dimensions) {
    for (uint64_t i = 0; i < count * dimensions; i++) {
        double coordinate = 0;
        size_t axis = i % dimensions;
        if (!take_number(extent, &coordinate))
            return false;
        if (axis < 2) {
            extent->sides[2 * axis] = fmin(extent->sides[2 * axis], coordinate);
            extent->sides[2 * axis + 1] = fmax(extent->sides[2 * axis + 1], coordinate);
        }
    }
    return true;
}

static bool take_wkb(Extent *extent, int depth) {
    enum { POINT = 1, LINE, POLYGON };
    uint64_t order = 0, code = 0, count = 1, points = 0;
    if (depth > MOST_NESTING || !take(extent, 1, &order))
        return false;
    extent->little_endian = order;
    if (!take(extent, 4, &code) || (code % 1000 != POINT && !take(extent, 4, &count)))
        return false;
    size_t dimensions = 2 + (code >= 1000) + (code >= 3000); /* 1000 is added for a height, 2000 for a measure */
    if (code % 1000 <= LINE)
        return take_points(extent, count, dimensions);
    for (uint64_t i = 0; i < count; i++)
        if (code % 1000 == POLYGON ? !take(extent, 4, &points) || !take_points(extent, points, dimensions)
                                   : !take_wkb(extent, depth + 1))
            return false;
    return true;
}

/* False if the value is no GeoPackage geometry. */
static bool measure(sqlite3_value *geometry, Extent *extent) {
    enum { FLAGS_AT = 3, HEADER_SIZE = 8, HAS_ENVELOPE = 0x0E };
    const uint8_t *bytes = sqlite3_value_blob(geometry);
    size_t size = (size_t)sqlite3_value_bytes(geometry);
    if (size < HEADER_SIZE || memcmp(bytes, "GP", 2) != 0)
        return false;
    *extent = (Extent){bytes + HEADER_SIZE, size - HEADER_SIZE, bytes[FLAGS_AT] & 1, {NAN, NAN, NAN, NAN}};
    if (!(bytes[FLAGS_AT] & HAS_ENVELOPE))
        return take_wkb(extent, 0);
    for (int side = 0; side < SIDES; side++)
        if (!take_number(extent, &extent->sides[side]))
            return false;
    return true;
}

static void give_side(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    Extent extent;
    if (measure(arguments[0], &extent))
        sqlite3_result_double(context, extent.sides[GPOINTER_TO_INT(sqlite3_user_data(context))]);
}

static void give_is_empty(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    Extent extent;
    if (measure(arguments[0], &extent))
        sqlite3_result_int(context, isnan(extent.sides[MIN_X]) != 0);
}

int store_extent_define(sqlite3 *database) {
    static const char *const names[SIDES] = {"ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"};
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
    int code = sqlite3_create_function(database, "ST_IsEmpty", 1, flags, NULL, give_is_empty, NULL, NULL);
    for (int side = 0; side < SIDES && code == SQLITE_OK; side++)
        code = sqlite3_create_function(database, names[side], 1, flags, GINT_TO_POINTER(side), give_side, NULL, NULL);
    return code;
}
