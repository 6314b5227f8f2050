#include "db/layers/geopackage.h"

#include <math.h>
#include <sqlite3.h>
#include <string.h>

/* Each layer's description begins so. */
#define MARK "Exported by Situ"

enum { SRS_OF_LOCAL = -1, SRS_WITHOUT_CODE = 1000000 };
enum { AT_SHAPE = 1, AT_PATH, AT_TIME, AT_UNTIL, AT_FIELDS }; /* the parameters of `insert` */

static const char core_schema[] = {
#include "embedded/db/layers/core.sql.inc"
};
static const char own_schema[] = {
#include "embedded/db/layers/geopackage.sql.inc"
};

struct GeoPackage {
    sqlite3 *db;
    int32_t srs;
    int64_t run;
    GHashTable *layer_names;
    sqlite3_stmt *insert; /* into the current layer */
    WkbType type;
    char *error;
};

static void check(GeoPackage *package, int code) {
    if (package->error || code == SQLITE_OK || code == SQLITE_DONE)
        return;
    int cause = code == SQLITE_IOERR ? sqlite3_system_errno(package->db) : 0;
    package->error = g_strdup(cause ? g_strerror(cause) : sqlite3_errmsg(package->db));
}

/* The format is SQLite's: %w is for a name in double quotes, and %Q quotes a text. */
static void execute(GeoPackage *package, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!package->error)
        check(package, sqlite3_exec(package->db, sql, NULL, NULL, NULL));
    sqlite3_free(sql);
}

static int open_file(const char *path, const char *options, int flags, sqlite3 **db) {
    g_autofree char *escaped = g_uri_escape_string(path, NULL, false);
    g_autofree char *uri = g_strconcat("file:", escaped, options, NULL);
    return sqlite3_open_v2(uri, db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
}

GeoPackage *geopackage_new(const char *path, StoredCrs crs, int64_t run) {
    GeoPackage *package = g_new0(GeoPackage, 1);
    package->run = run;
    package->srs = !crs.definition ? SRS_OF_LOCAL : crs.epsg ? crs.epsg : SRS_WITHOUT_CODE;
    package->layer_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    check(package, open_file(path, "", SQLITE_OPEN_READWRITE, &package->db));
    execute(package, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN; %s %s", core_schema, own_schema);
    if (crs.definition)
        execute(package, "INSERT OR IGNORE INTO gpkg_spatial_ref_sys VALUES (%Q, %d, %Q, %d, %Q, NULL)", crs.name,
                package->srs, crs.epsg ? "EPSG" : "NONE", package->srs, crs.definition);
    return package;
}

bool geopackage_has_failed(const GeoPackage *package) { return package->error != NULL; }

bool geopackage_finish(GeoPackage *package, char **why) {
    sqlite3_finalize(package->insert);
    execute(package, "COMMIT");
    sqlite3_close(package->db);
    *why = package->error;
    g_hash_table_unref(package->layer_names);
    g_free(package);
    return !*why;
}

bool geopackage_is_own(const char *path) {
    static const char sql[] =
        "SELECT EXISTS (SELECT 1 FROM gpkg_contents) AND NOT EXISTS (SELECT 1 FROM sqlite_master"
        " WHERE type IN ('table', 'view') AND name NOT GLOB 'gpkg_*' AND name NOT GLOB 'sqlite_*'"
        " AND name NOT GLOB 'rtree_*'"
        " AND name NOT IN (SELECT table_name FROM gpkg_contents WHERE description GLOB '" MARK "*'))";
    sqlite3 *db = NULL;
    sqlite3_stmt *row = NULL;
    bool is_own = open_file(path, "?immutable=1", SQLITE_OPEN_READONLY, &db) == SQLITE_OK &&
                  sqlite3_prepare_v2(db, sql, -1, &row, NULL) == SQLITE_OK && sqlite3_step(row) == SQLITE_ROW &&
                  sqlite3_column_int(row, 0);
    sqlite3_finalize(row);
    sqlite3_close(db);
    return is_own;
}

/* SQL tells no letter cases apart. */
static char *take_name(GHashTable *taken, const char *wish) {
    char *name = g_strdup(wish);
    for (int number = 2; !g_hash_table_add(taken, g_ascii_strdown(name, -1)); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%d", wish, number);
    }
    return name;
}

static char *name_layer(GeoPackage *package, const char *wish) {
    g_autofree char *lower = g_ascii_strdown(wish, -1);
    bool is_reserved = g_regex_match_simple("^(gpkg|sqlite_|rtree_|layer_styles$)", lower, G_REGEX_RAW, 0);
    g_autofree char *free_wish = g_strconcat(is_reserved ? "_" : "", wish, NULL);
    return take_name(package->layer_names, free_wish);
}

/* Gives their definitions, to sqlite3_free(); NULL if there are none. */
static char *describe_fields(GeoPackage *package, const char *layer, const ResultField *fields, size_t count,
                             GHashTable *taken) {
    static const char *const types[] = {
        [VALUE_NUMBER] = "REAL", [VALUE_FLAG] = "BOOLEAN", [VALUE_DATE] = "DATETIME", [VALUE_CATEGORY] = "TEXT"};
    sqlite3_str *columns = sqlite3_str_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = take_name(taken, fields[i].name);
        sqlite3_str_appendf(columns, ", \"%w\" %s", name, types[fields[i].kind]);
        if (*fields[i].unit)
            execute(package, "INSERT INTO gpkg_data_columns (table_name, column_name, description) VALUES (%Q, %Q, %Q)",
                    layer, name, fields[i].unit);
    }
    return sqlite3_str_finish(columns);
}

void geopackage_add_layer(GeoPackage *package, const char *name, WkbType type, const ResultField *fields,
                          size_t count) {
    g_autofree char *layer = name_layer(package, name);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const char *const *own = (const char *[]){"path", "time", "until", NULL}; *own; own++)
        g_hash_table_add(taken, g_strdup(*own));
    char *columns = describe_fields(package, layer, fields, count, taken);
    g_autofree char *key = take_name(taken, "fid"), *shape = take_name(taken, "geom");
    execute(package,
            "CREATE TABLE \"%w\" (%s INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, %s %s, path TEXT, time DATETIME,"
            " until DATETIME%s);"
            "INSERT INTO gpkg_contents (table_name, data_type, identifier, description, srs_id)"
            " VALUES (%Q, 'features', %Q, '" MARK " from run %lld', %d);"
            "INSERT INTO gpkg_geometry_columns VALUES (%Q, %Q, %Q, %d, 0, 0)",
            layer, key, shape, wkb_type_name(type), columns, layer, layer, (long long)package->run, package->srs, layer,
            shape, wkb_type_name(type), package->srs);
    sqlite3_free(columns);

    sqlite3_str *insert = sqlite3_str_new(NULL);
    sqlite3_str_appendf(insert, "INSERT INTO \"%w\" VALUES (NULL", layer);
    for (size_t i = AT_SHAPE; i < AT_FIELDS + count; i++)
        sqlite3_str_appendall(insert, ", ?");
    sqlite3_str_appendall(insert, ")");
    sqlite3_finalize(g_steal_pointer(&package->insert));
    if (!package->error)
        check(package, sqlite3_prepare_v2(package->db, sqlite3_str_value(insert), -1, &package->insert, NULL));
    sqlite3_free(sqlite3_str_finish(insert));
    package->type = type;
}

void geopackage_set_object(GeoPackage *package, const char *path, GBytes *wkb) {
    if (package->error)
        return;
    /* Version 0, little-endian, with no envelope. */
    g_autoptr(GByteArray) blob = g_byte_array_append(g_byte_array_new(), (const guint8[]){'G', 'P', 0, 1}, 4);
    g_byte_array_append(blob, (const guint8 *)&(int32_t){GINT32_TO_LE(package->srs)}, sizeof(int32_t));
    wkb_append_as(blob, wkb, package->type);
    sqlite3_clear_bindings(package->insert);
    check(package, sqlite3_bind_blob64(package->insert, AT_SHAPE, blob->data, blob->len, SQLITE_TRANSIENT));
    check(package, sqlite3_bind_text(package->insert, AT_PATH, path, -1, SQLITE_STATIC));
}

static Time round_up(Time time) { return time + (GEOPACKAGE_TICK - time % GEOPACKAGE_TICK) % GEOPACKAGE_TICK; }

/* On the model's clock, with three decimals and no zone. QGIS compares these texts with its own of that form, so with
 * any other it draws the features of two periods at once. */
static int bind_time(GeoPackage *package, int parameter, Time time) {
    char text[TIME_TEXT_SIZE];
    /* An added microsecond makes it spell all six decimals. */
    size_t length = strlen(time_format(round_up(time) + 1, text)) - strlen("001");
    return sqlite3_bind_text(package->insert, parameter, text, (int)length, SQLITE_TRANSIENT);
}

void geopackage_set_field(GeoPackage *package, size_t field, const ValueType *type, double value) {
    int parameter = AT_FIELDS + (int)field;
    if (package->error)
        return;
    if (isnan(value))
        check(package, sqlite3_bind_null(package->insert, parameter));
    else if (type->kind == VALUE_DATE)
        check(package, bind_time(package, parameter, (Time)value));
    else if (type->kind == VALUE_CATEGORY)
        check(package, sqlite3_bind_text(package->insert, parameter, type->words[(size_t)value], -1, SQLITE_STATIC));
    else
        check(package, sqlite3_bind_double(package->insert, parameter, value));
}

void geopackage_add_feature(GeoPackage *package, Time time, Time until) {
    if (package->error || round_up(time) == round_up(until))
        return;
    check(package, bind_time(package, AT_TIME, time));
    check(package, bind_time(package, AT_UNTIL, until));
    check(package, sqlite3_step(package->insert));
    sqlite3_reset(package->insert);
}
