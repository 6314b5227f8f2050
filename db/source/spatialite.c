#include "db/source/spatialite.h"

#include <glib.h>

#include "base/confinement.h"

/* SpatiaLite's predicates give -1 for NULL, which WHERE takes as true. They are replaced under both their names, and
 * the originals are called in a second database. */
#define PREDICATE(name, count, parameters)                                                                             \
    { name, "SELECT nullif(" name "(" parameters "), -1)", count, true }
#define PROPERTY(name) PREDICATE(name, 1, "?1")
#define RELATION(name) PREDICATE(name, 2, "?1, ?2")

static const struct {
    const char *name, *sql;
    int argument_count;
    bool is_predicate;
} definitions[] = {
    RELATION("Contains"),
    RELATION("CoveredBy"),
    RELATION("Covers"),
    RELATION("Crosses"),
    RELATION("Disjoint"),
    RELATION("Equals"),
    RELATION("Intersects"),
    RELATION("Overlaps"),
    RELATION("Touches"),
    RELATION("Within"),
    RELATION("MbrContains"),
    RELATION("MbrDisjoint"),
    RELATION("MbrEqual"),
    RELATION("MbrIntersects"),
    RELATION("MbrOverlaps"),
    RELATION("MbrTouches"),
    RELATION("MbrWithin"),
    PREDICATE("Relate", 3, "?1, ?2, ?3"),
    PROPERTY("IsClosed"),
    PROPERTY("IsEmpty"),
    PROPERTY("IsRing"),
    PROPERTY("IsSimple"),
    PROPERTY("IsValid"),
    {"ST_DWithin", "SELECT ST_Distance(?1, ?2) <= ?3", 3, false},
    {"ST_MakePoint", "SELECT MakePoint(?1, ?2)", 2, false},
    {"ST_SetSRID", "SELECT SetSRID(?1, CAST(?2 AS integer))", 2, false},
    /* Rules pass whole numbers as floats, for which SpatiaLite silently gives NULL. */
    {"ST_GeomFromText", "SELECT GeomFromText(?1, CAST(?2 AS integer))", 2, false},
    {"ST_Transform", "SELECT Transform(?1, CAST(?2 AS integer))", 2, false},
};

struct Spatialite {
    sqlite3 *originals;
    sqlite3_stmt *functions[G_N_ELEMENTS(definitions)];
    sqlite3_stmt *to_ewkb;
};

static void call_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    sqlite3_stmt *statement = sqlite3_user_data(context);
    for (int i = 0; i < count; i++)
        sqlite3_bind_value(statement, i + 1, arguments[i]);
    if (sqlite3_step(statement) == SQLITE_ROW)
        sqlite3_result_value(context, sqlite3_column_value(statement, 0));
    else
        sqlite3_result_error(context, sqlite3_errmsg(sqlite3_db_handle(statement)), -1);
    sqlite3_reset(statement);
}

static bool define_function(Spatialite *spatialite, sqlite3 *database, size_t index) {
    sqlite3 *home = definitions[index].is_predicate ? spatialite->originals : database;
    g_autofree char *prefixed =
        definitions[index].is_predicate ? g_strconcat("ST_", definitions[index].name, NULL) : NULL;
    bool defined =
        sqlite3_prepare_v2(home, definitions[index].sql, -1, &spatialite->functions[index], NULL) == SQLITE_OK;
    for (const char **name = (const char *[]){definitions[index].name, prefixed, NULL}; defined && *name; name++)
        defined = sqlite3_create_function(database, *name, definitions[index].argument_count,
                                          SQLITE_UTF8 | SQLITE_DETERMINISTIC, spatialite->functions[index],
                                          call_function, NULL, NULL) == SQLITE_OK;
    return defined;
}

static bool define_functions(Spatialite *spatialite, sqlite3 *database) {
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++)
        if (!define_function(spatialite, database, i))
            return false;
    return sqlite3_prepare_v2(database, "SELECT AsEWKB(?1)", -1, &spatialite->to_ewkb, NULL) == SQLITE_OK;
}

static int refuse_file_functions(G_GNUC_UNUSED void *data, int action, G_GNUC_UNUSED const char *table,
                                 const char *function, G_GNUC_UNUSED const char *database,
                                 G_GNUC_UNUSED const char *view) {
    bool reaches_files = action == SQLITE_FUNCTION &&
                         g_regex_match_simple("^(sqlproc|storedproc|zipfile|proj|xb)_", function, G_REGEX_CASELESS, 0);
    return reaches_files ? SQLITE_DENY : SQLITE_OK;
}

/* A database can declare a virtual table over any file on the machine, and some functions take a path too. */
static void keep_from_files(sqlite3 *database) {
    static const char *harmless[] = {"rtree",
                                     "rtree_i32",
                                     "fts3",
                                     "fts4",
                                     "fts5",
                                     "json_each",
                                     "json_tree",
                                     "VirtualSpatialIndex",
                                     "VirtualKNN",
                                     "VirtualKNN2",
                                     "VirtualElementary",
                                     "VirtualGPKG",
                                     NULL};
    sqlite3_drop_modules(database, harmless);
    sqlite3_set_authorizer(database, refuse_file_functions, NULL);
}

static bool load_into(sqlite3 *database, char **error) {
    /* This opens the C call alone, and not SQL's load_extension(). */
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 1, NULL);
    int status = sqlite3_load_extension(database, "mod_spatialite", NULL, error);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    if (confinement_is_on())
        keep_from_files(database);
    return status == SQLITE_OK &&
           sqlite3_exec(database, "SELECT EnableGpkgAmphibiousMode()", NULL, NULL, error) == SQLITE_OK;
}

Spatialite *spatialite_load(sqlite3 *database, char **why) {
    char *error = NULL;
    Spatialite *spatialite = g_new0(Spatialite, 1);
    if (sqlite3_open(":memory:", &spatialite->originals) != SQLITE_OK || !load_into(spatialite->originals, &error) ||
        !load_into(database, &error) || !define_functions(spatialite, database)) {
        *why = g_strdup_printf("cannot load SpatiaLite: %s", error ? error : sqlite3_errmsg(database));
        g_clear_pointer(&spatialite, spatialite_free);
    }
    sqlite3_free(error);
    return spatialite;
}

void spatialite_free(Spatialite *spatialite) {
    if (!spatialite)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(definitions); i++)
        sqlite3_finalize(spatialite->functions[i]);
    sqlite3_finalize(spatialite->to_ewkb);
    sqlite3_close(spatialite->originals);
    g_free(spatialite);
}

bool spatialite_is_geometry(const unsigned char *blob, size_t size) {
    enum { TINY_POINT_SIZE = 24, BOX_END_AT = 38, BOX_END = 0x7C, END = 0xFE, TINY_POINT = 0x80 };
    return size >= TINY_POINT_SIZE && blob[0] == 0 && blob[size - 1] == END &&
           ((blob[1] & TINY_POINT) || (size > BOX_END_AT && blob[BOX_END_AT] == BOX_END));
}

char *spatialite_to_ewkb(Spatialite *spatialite, sqlite3_value *geometry) {
    sqlite3_stmt *statement = spatialite->to_ewkb;
    sqlite3_bind_value(statement, 1, geometry);
    char *digits =
        sqlite3_step(statement) == SQLITE_ROW ? g_strdup((const char *)sqlite3_column_text(statement, 0)) : NULL;
    sqlite3_reset(statement);
    return digits;
}
