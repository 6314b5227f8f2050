/* Holds the geodesy to Karney's algorithms, as PROJ ships them. */
#include <dlfcn.h>
#include <geodesic.h>
#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "gis/geodesy.h"

typedef struct {
    struct geod_geodesic wgs84;
    __typeof__(geod_inverse) *inverse;
    __typeof__(geod_direct) *direct;
    __typeof__(geod_polygonarea) *area;
    GRand *random;
} Reference;

static int load_reference(void **state) {
    void *proj = dlopen("libproj.so", RTLD_LAZY);
    if (!proj)
        return -1;
    Reference *reference = *state = g_new(Reference, 1);
    __typeof__(geod_init) *init = dlsym(proj, "geod_init");
    init(&reference->wgs84, 6378137, 1 / 298.257223563);
    reference->inverse = dlsym(proj, "geod_inverse");
    reference->direct = dlsym(proj, "geod_direct");
    reference->area = dlsym(proj, "geod_polygonarea");
    reference->random = g_rand_new_with_seed(1);
    return 0;
}

static int free_reference(void **state) {
    Reference *reference = *state;
    g_rand_free(reference->random);
    g_free(reference);
    return 0;
}

static double between(const Reference *reference, double low, double high) {
    return g_rand_double_range(reference->random, low, high);
}

static Position anywhere(const Reference *reference) {
    double longitude = between(reference, -180, 180);
    return (Position){longitude, between(reference, -90, 90)};
}

static Position travel(const Reference *reference, Position from, ShortestWay course) {
    Position to;
    reference->direct(&reference->wgs84, from.y, from.x, course.azimuth, course.metres, &to.y, &to.x, NULL);
    return to;
}

static double true_metres(const Reference *reference, Position from, Position to) {
    double metres = 0;
    reference->inverse(&reference->wgs84, from.y, from.x, to.y, to.x, &metres, NULL, NULL);
    return metres;
}

static void courses_agree_from_a_centimetre_to_half_the_earth(void **state) {
    const Reference *reference = *state;
    for (int i = 0; i < 20000; i++) {
        Position from = anywhere(reference);
        ShortestWay course = {.metres = pow(10, between(reference, -2, 7.29))};
        course.azimuth = between(reference, -180, 180);
        Position to = travel(reference, from, course);
        ShortestWay found = geodesy_course(from, to);
        assert_true(fabs(found.metres - course.metres) < 1e-7 + 1e-9 * course.metres);
        assert_true(fabs(remainder(found.azimuth - course.azimuth, 360)) < 1e-4);
        assert_true(true_metres(reference, geodesy_destination(from, course), to) < 1e-3);
    }
}

static void antipodes_are_measured(void **state) {
    const Reference *reference = *state;
    for (int i = 0; i < 5000; i++) {
        Position from = anywhere(reference);
        from.y = i % 4 == 0 ? 0 : from.y * 0.98;
        Position to = {from.x + 180 - (i % 3 ? between(reference, -1, 1) : 0), -from.y};
        to.y += i % 5 < 2 ? 0 : between(reference, -1, 1);
        assert_true(fabs(geodesy_course(from, to).metres - true_metres(reference, from, to)) < 1);
    }
}

static void chords_are_within_their_bound(void **state) {
    const Reference *reference = *state;
    for (int i = 0; i < 20000; i++) {
        Position from = anywhere(reference), to = anywhere(reference);
        double a[3], b[3];
        geodesy_to_cartesian(from, a);
        geodesy_to_cartesian(to, b);
        double chord = hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
        assert_true(chord <= geodesy_longest_chord(true_metres(reference, from, to)) + 1e-6);
        assert_true(true_metres(reference, geodesy_from_cartesian(a), from) < 1e-6);
    }
}

static void areas_agree_at_any_size_and_round_the_poles(void **state) {
    const Reference *reference = *state;
    enum { CORNERS = 5 };
    for (int i = 0; i < 2000; i++) {
        Position centre = anywhere(reference), ring[CORNERS + 1];
        double radius = pow(10, between(reference, 1, 6.5)), longitudes[CORNERS], latitudes[CORNERS], area = 0;
        centre.y = i % 10 == 0 ? copysign(90 - radius / 2e5 * between(reference, 0, 4), centre.y) : centre.y;
        for (int k = 0; k < CORNERS; k++) {
            ring[k] = travel(reference, centre, (ShortestWay){radius * between(reference, 0.5, 1), 72.0 * k + i});
            longitudes[k] = ring[k].x;
            latitudes[k] = ring[k].y;
        }
        ring[CORNERS] = ring[0];
        reference->area(&reference->wgs84, latitudes, longitudes, CORNERS, &area, NULL);
        assert_true(fabs(geodesy_ring_area(ring, CORNERS + 1) - fabs(area)) < 0.2 + 1e-5 * fabs(area));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(courses_agree_from_a_centimetre_to_half_the_earth),
        cmocka_unit_test(antipodes_are_measured),
        cmocka_unit_test(chords_are_within_their_bound),
        cmocka_unit_test(areas_agree_at_any_size_and_round_the_poles),
    };
    return cmocka_run_group_tests(tests, load_reference, free_reference);
}
