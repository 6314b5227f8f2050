/* The expected metres are those of PostGIS's geography type. Distances to lines are the least of 20,000 geodesics by
 * PROJ's geod_inverse(), since PostGIS looks for the nearest point on a sphere. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "gis/internal.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Space, space_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Geometry, geometry_free)

#define assert_near(found, expected) assert_float_equal((found) / (expected), 1, 1e-5)

static Space *space_in(const char *crs) {
    Space *space = space_new();
    assert_true(space_set_crs(space, crs));
    return space;
}

static Geometry *shape(Space *space, const char *text) {
    Geometry *geometry = space_read_text(space, text, NULL);
    if (!geometry)
        fail_msg("%s: %s", text, space_failure(space));
    return geometry;
}

static double measure_made(Space *space, Measure kind, Geometry *a, Geometry *b) {
    double result = NAN;
    assert_true(geometry_measure(space, kind, a, b, &result));
    return result;
}

static double measure(Space *space, Measure kind, const char *a, const char *b) {
    return measure_made(space, kind, shape(space, a), b ? shape(space, b) : NULL);
}

static void assert_failure(const Space *space, const char *words) {
    if (!strstr(space_failure(space), words))
        fail_msg("'%s' lacks '%s'", space_failure(space), words);
}

static void measures_are_true_at_high_latitudes_and_any_width(G_GNUC_UNUSED void **state) {
    g_autoptr(Space) space = space_new();
    const char *holed = "POLYGON((30 66,40 66,40 70,30 70,30 66),(32 67,33 67,33 68,32 67))";
    assert_near(measure(space, MEASURE_AREA, holed, NULL), 183364872997.129);
    assert_near(measure(space, MEASURE_LENGTH, holed, NULL), 2001862.689);
    assert_near(measure(space, MEASURE_LENGTH, "LINESTRING(0 0,100 40)", NULL) +
                    measure(space, MEASURE_DISTANCE, "POINT(100 40)", "POINT(-170 -30)"),
                22944716.927);
    assert_near(measure(space, MEASURE_BEARING, "POINT(34 68)", "POINT(33 67)"), 201.42257);
    assert_near(measure(space, MEASURE_DISTANCE, "POINT(33 68)", "POINT(34 68)"), 41821.073);
    assert_near(measure(space, MEASURE_DISTANCE, "LINESTRING(30 68,31 69)", "LINESTRING(33 67,31.5 68.5,34 70)"),
                38752.580);
    assert_near(measure(space, MEASURE_DISTANCE, "LINESTRING(30 68,40 68)", "POINT(35 69)"), 103083.647);
    assert_near(measure(space, MEASURE_DISTANCE, "POINT(0 89)", "LINESTRING(170 88,-170 88)"), 331689.850);
    assert_true(measure(space, MEASURE_DISTANCE, holed, "POINT(35 68)") == 0);
}

static void every_crs_gives_the_same_metres(G_GNUC_UNUSED void **state) {
    static const char *const spellings[][2] = {
        {"EPSG:2263", "POLYGON((984250 157872.58,1012019.668 157888.431,1011978.077 194321.166,984250 157872.58))"},
        {"epsg:3857", "POLYGON((-8237642.319 4953519.587,-8226510.37 4953519.587,-8226510.37 4968191.93,"
                      "-8237642.319 4953519.587))"},
        {"+proj=utm +zone=18 +datum=WGS84",
         "POLYGON((584608.575 4494835.337,593069.586 4494936.255,592930.738 4506036.842,584608.575 4494835.337))"},
        {"EPSG:4269", "POLYGON((-74 40.6,-73.9 40.6,-73.9 40.7,-74 40.6))"},
    };
    const char *lonlat = "SRID=4326;POLYGON((-74 40.6,-73.9 40.6,-73.9 40.7,-74 40.6))";
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autoptr(Space) space = space_in(spellings[i][0]);
        assert_near(measure(space, MEASURE_AREA, spellings[i][1], NULL), 46996142.167);
        assert_near(measure(space, MEASURE_LENGTH, spellings[i][1], NULL), 33527.764);
        assert_float_equal(measure(space, MEASURE_OVERLAP, spellings[i][1], lonlat) / 46996142.167, 1, 1e-3);
    }
    g_autoptr(Space) polar = space_in("EPSG:3413");
    assert_near(measure(polar, MEASURE_AREA, "POLYGON((-1e5 -1e5,1e5 -1e5,1e5 1e5,-1e5 1e5,-1e5 -1e5))", NULL),
                42524920808.0);
}

static void the_antimeridian_is_no_edge(G_GNUC_UNUSED void **state) {
    g_autoptr(Space) space = space_new();
    const char *across = "POLYGON((179 65,-179 65,-179 66,179 66,179 65))";
    const char *cut =
        "MULTIPOLYGON(((179 65,180 65,180 66,179 66,179 65)),((-180 65,-179 65,-179 66,-180 66,-180 65)))";
    const char *beyond = "POLYGON((-179.8 65.2,-179.5 65.2,-179.5 65.4,-179.8 65.2))";
    assert_near(measure(space, MEASURE_AREA, across, NULL), 10321411388.399);
    assert_near(measure(space, MEASURE_DISTANCE, "POINT(179.5 65)", "POINT(-179.5 65)"), 47175.039);
    assert_near(measure(space, MEASURE_OVERLAP, beyond, across), 156616897.692);
    assert_near(fabs(measure(space, MEASURE_X, cut, NULL)), 180);
    assert_float_equal(
        measure(space, MEASURE_OVERLAP, across, "POLYGON((-179.5 65,-178 65,-178 66,-179.5 66,-179.5 65))") /
            10321411388.399,
        0.25, 1e-3);
    assert_true(measure(space, MEASURE_CONTAINS, across, beyond));
    assert_true(measure(space, MEASURE_CONTAINS, cut, "POINT(-180 65.5)"));
    assert_false(measure(space, MEASURE_INTERSECTS, across, "POINT(0 65.5)"));
    assert_true(measure(space, MEASURE_INTERSECTS, "POINT(180 10)", "POINT(-180 10)"));
}

static void a_vertex_on_an_edge_still_touches_after_reprojection(G_GNUC_UNUSED void **state) {
    g_autoptr(Space) space = space_new();
    const char *block = "SRID=32636;POLYGON((5e5 75e5,52e4 75e5,52e4 751e4,5e5 751e4,5e5 75e5))";
    space_add_object(space, "", 0, NULL);
    space_add_object(space, "block", 0, shape(space, block));
    space_add_object(space, "north", 0, shape(space, "SRID=32636;LINESTRING(51e4 751e4,51e4 752e4)"));
    space_add_object(space, "south", 0, shape(space, "SRID=32636;LINESTRING(51e4 75e5,51e4 749e4)"));
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    assert_true(space_touching(space, 1, 0, found));
    assert_int_equal(found->len, 2);
    assert_true(measure(space, MEASURE_CONTAINS, block,
                        "SRID=32636;POLYGON((51e4 75e5,511e3 7505e3,51e4 751e4,509e3 7505e3,51e4 75e5))"));
}

static void buffers_are_true_metres(G_GNUC_UNUSED void **state) {
    static const char *const systems[] = {"EPSG:4326", "EPSG:3857"};
    for (size_t i = 0; i < G_N_ELEMENTS(systems); i++) {
        g_autoptr(Space) space = space_in(systems[i]);
        Geometry *centre = shape(space, i ? "SRID=4326;POINT(33 68)" : "POINT(179.99 68)");
        g_autoptr(Geometry) disc = geometry_buffer(space, centre, 5000);
        assert_float_equal(measure_made(space, MEASURE_AREA, disc, NULL) / (M_PI * 25e6), 1, 2e-4);
        assert_true(measure_made(space, MEASURE_CONTAINS, disc, centre));
        g_autoptr(Geometry) nothing = geometry_buffer(space, disc, -6000);
        assert_true(geometry_is_empty(nothing));
        assert_null(geometry_buffer(space, shape(space, "SRID=4326;LINESTRING(0 0,20 0)"), 10));
        assert_failure(space, "within 500 km");
    }
}

static void geometry_comes_back_as_it_went_in(G_GNUC_UNUSED void **state) {
    g_autoptr(Space) space = space_new();
    Geometry *point = shape(space, "POINT Z (33.123456789012344 0.0000001 12)");
    g_autofree char *wkt = geometry_wkt(space, point),
                    *json = geometry_geojson(space, shape(space, "POINT(33.5 68)"), 0);
    assert_string_equal(wkt, "POINT (33.123456789012344 0.0000001)");
    assert_string_equal(json, "{\"type\":\"Point\",\"coordinates\":[33.5,68.0]}");
    g_autoptr(GBytes) wkb = geometry_wkb(space, point);
    Geometry *again = space_read_wkb(space, g_bytes_get_data(wkb, NULL), g_bytes_get_size(wkb), NULL);
    assert_int_equal(g_bytes_get_size(wkb), 21);
    assert_true(again->model.envelope.min_x == 33.123456789012344);
    /* PostGIS's POINT Z in UTM zone 36, and a GeoPackage's point. */
    assert_near(measure(space, MEASURE_Y, "01010000A07C7F0000FBFFFFFF7F841E414D70051314C65C410000000000001440", NULL),
                68);
    assert_near(measure(space, MEASURE_X, "47500001E6100000010100000000000000008040400000000000005140", NULL), 33);
}

static void bad_geometry_is_refused_with_its_cause(G_GNUC_UNUSED void **state) {
    g_autoptr(GString) deep_text = g_string_new(NULL), deep_bytes = g_string_new(NULL);
    for (int i = 0; i < 100000; i++) {
        g_string_append(deep_text, "GEOMETRYCOLLECTION(");
        g_string_append(deep_bytes, "010700000001000000");
    }
    const char *const bad[][2] = {
        {"POLYGON((0 0,10 10,10 0,0 10,0 0))", "self-intersection at (5 5)"},
        {"POLYGON((0 0,1 0,1 1,0 1))", "closed"},
        {"POINT EMPTY", "empty"},
        {"POINT(33,68)", "not WKT"},
        {"POINT(33 68), POINT(34 68)", "after its last bracket"},
        {"POINT(500000 7500000)", "not a longitude"},
        {"POINT(60 120)", "longitude comes first"},
        {"LINESTRING(0 0,nan 1)", "not a longitude"},
        {"POLYGON((0 80,120 80,-120 80,0 80))", "round a pole"},
        {"POLYGON((-180 -60,180 -60,180 60,-180 60,-180 -60))", "which way round"},
        {"SRID=999999;POINT(1 1)", "'EPSG:999999' is unknown"},
        {"SRID=4978;POINT(1 1)", "neither a map projection"},
        {"SRID=32636;POINT(1e11 1e11)", "outside the reach"},
        {"0101000000000000000080", "not the WKB"},
        {deep_text->str, "nested more than 32"},
        {deep_bytes->str, "at most 32 deep"},
    };
    g_autoptr(Space) space = space_new();
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        assert_null(space_read_text(space, bad[i][0], NULL));
        assert_failure(space, bad[i][1]);
    }
    assert_false(space_set_crs(space, "Amers"));
    assert_true(space_set_crs(space, "local"));
    assert_null(space_read_text(space, "SRID=4326;POINT(1 1)", NULL));
    assert_failure(space, "crs: local");
    assert_non_null(space_read_text(space, "SRID=32636;POINT(1 1)", "local"));
}

static void objects_inherit_and_ties_go_to_the_first(G_GNUC_UNUSED void **state) {
    g_autoptr(Space) space = space_new();
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    space_add_object(space, "", 0, NULL);
    space_add_object(space, "site", 0, shape(space, "POINT(33 68)"));
    space_add_object(space, "site.east", 1, shape(space, "POINT(33.1 68)"));
    space_add_object(space, "site.east.pump", 2, NULL);
    space_add_object(space, "site.west", 1, shape(space, "POINT(32.9 68)"));
    space_add_object(space, "unplaced", 0, NULL);
    assert_true(space_nearest(space, 1, 1, found));
    assert_int_equal(g_array_index(found, uint32_t, 0), 2);
    assert_true(space_nearest(space, 3, 2, found));
    assert_int_equal(found->len, 0);
    assert_null(space_own_geometry(space, 3));
    assert_ptr_equal(space_geometry(space, 3), space_own_geometry(space, 2));
    assert_false(space_within(space, 1, 0, 10, found));
    assert_failure(space, "'unplaced' has no geometry");
}

/* On a coarse grid, so that many touch and many distances are equal. */
static Geometry *random_geometry(Space *space, GRand *random, double west, double south, double step) {
    double x = west + step * g_rand_int_range(random, 0, 28), y = south + step * g_rand_int_range(random, 0, 28);
    double east = remainder(x + step * g_rand_int_range(random, 1, 4), 360), north = y + 2 * step;
    x = remainder(x, 360);
    int kind = g_rand_int_range(random, 0, 3);
    g_autofree char *text =
        kind == 0   ? g_strdup_printf("POINT(%f %f)", x, y)
        : kind == 1 ? g_strdup_printf("LINESTRING(%f %f,%f %f)", x, y, east, north)
                    : g_strdup_printf("POLYGON((%f %f,%f %f,%f %f,%f %f))", x, y, east, y, east, north, x, y);
    return shape(space, text);
}

static void assert_same_objects(const GArray *found, const GArray *expected) {
    assert_int_equal(found->len, expected->len);
    assert_memory_equal(found->data, expected->data, found->len * sizeof(uint32_t));
}

static void check_searches(Space *space, uint32_t object, uint32_t count, double radius) {
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) touching = g_array_copy(found), within = g_array_copy(found);
    double least = INFINITY, metres = 0, meets = 0;
    uint32_t nearest = 0;
    for (uint32_t other = 1; other <= count; other++) {
        if (other == object)
            continue;
        assert_true(space_measure(space, MEASURE_DISTANCE, object, other, &metres));
        assert_true(space_measure(space, MEASURE_INTERSECTS, object, other, &meets));
        g_array_append_vals(touching, &other, meets != 0);
        g_array_append_vals(within, &other, metres <= radius);
        if (metres < least - 1e-7) {
            least = metres;
            nearest = other;
        }
    }
    assert_true(space_touching(space, object, 0, found));
    assert_same_objects(found, touching);
    assert_true(space_within(space, object, 0, radius, found));
    assert_same_objects(found, within);
    assert_true(space_nearest(space, object, 0, found));
    assert_int_equal(g_array_index(found, uint32_t, 0), nearest);
}

static void searches_agree_with_trying_every_object(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *crs;
        double west, south, step, radius;
    } maps[] = {{"local", 0, 0, 4, 20},
                {"EPSG:4326", 179.75, 68, 1. / 64, 5e3},
                {"EPSG:4326", 178, 86, 1. / 8, 4e4},
                {"EPSG:4326", 100, -75, 5, 3e6}};
    enum { COUNT = 60 };
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        g_autoptr(Space) space = space_in(maps[i].crs);
        space_add_object(space, "", 0, NULL);
        for (int k = 0; k < COUNT; k++)
            space_add_object(space, "n", 0, random_geometry(space, random, maps[i].west, maps[i].south, maps[i].step));
        for (uint32_t object = 1; object <= COUNT; object++)
            check_searches(space, object, COUNT, maps[i].radius);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measures_are_true_at_high_latitudes_and_any_width),
        cmocka_unit_test(every_crs_gives_the_same_metres),
        cmocka_unit_test(the_antimeridian_is_no_edge),
        cmocka_unit_test(a_vertex_on_an_edge_still_touches_after_reprojection),
        cmocka_unit_test(buffers_are_true_metres),
        cmocka_unit_test(geometry_comes_back_as_it_went_in),
        cmocka_unit_test(bad_geometry_is_refused_with_its_cause),
        cmocka_unit_test(objects_inherit_and_ties_go_to_the_first),
        cmocka_unit_test(searches_agree_with_trying_every_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
