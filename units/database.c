/* The one place that speaks to UDUNITS. It only names units: its own parser would stack prefixes on any word, and so
 * read `cfs` as a centifemtosecond. */
#include "units/private.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <udunits2.h>

typedef struct {
    const Units *units;
    Unit unit;
} Visit;

static ut_status visit(const ut_unit *unit, Visit *state);

/* The database is written in decimals, and a few of its units are ninths of such; UDUNITS keeps them as doubles. */
static long double restore_decimal(double number) {
    for (int parts = 1; parts <= 9; parts += 8) {
        char digits[VALUE_TEXT_SIZE];
        (void)snprintf(digits, sizeof digits, "%.12g", number * parts);
        long double decimal = strtold(digits, NULL) / parts;
        if (fabsl(decimal - number) <= 1e-15 * fabs(number))
            return decimal;
    }
    return number;
}

static ut_status visit_product(const ut_unit *unit, int count, const ut_unit *const *bases, const int *powers,
                               void *data) {
    (void)unit;
    Visit *state = data;
    /* The radian is the one base that matches none: angles are plain numbers. */
    for (int i = 0; i < count; i++)
        for (int dimension = 0; dimension < SI_DIMENSIONS; dimension++)
            if (g_strcmp0(ut_get_symbol(bases[i], UT_ASCII), state->units->dimensions[dimension]) == 0)
                state->unit.powers[dimension] += powers[i];
    return UT_SUCCESS;
}

static ut_status visit_basic(const ut_unit *unit, void *data) { return visit_product(unit, 1, &unit, &(int){1}, data); }

static ut_status visit_galilean(const ut_unit *unit, double scale, const ut_unit *underlying, double offset,
                                void *data) {
    (void)unit;
    Visit *state = data;
    state->unit.scale *= restore_decimal(scale);
    state->unit.zero = restore_decimal(offset) * state->unit.scale;
    return visit(underlying, state);
}

static ut_status visit_timestamp(const ut_unit *unit, const ut_unit *step, double origin, void *data) {
    (void)unit, (void)step, (void)origin, (void)data;
    return UT_MEANINGLESS;
}

static ut_status visit_logarithmic(const ut_unit *unit, double base, const ut_unit *reference, void *data) {
    return visit_timestamp(unit, reference, base, data);
}

static ut_status visit(const ut_unit *unit, Visit *state) {
    const ut_visitor visitor = {visit_basic, visit_product, visit_galilean, visit_timestamp, visit_logarithmic};
    return ut_accept_visitor(unit, &visitor, state);
}

/* UDUNITS keeps its status and its parser's state in globals, so one thread at a time may call it. Its database is
 * read once for the whole process. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ut_system *database;

static bool find(const Units *units, const char *word, Unit *unit, char **why) {
    if (!database && !(database = ut_read_xml(NULL))) {
        ut_status status = UT_SUCCESS;
        *why = g_strdup_printf("cannot read UDUNITS's list of units, '%s'", ut_get_path_xml(NULL, &status));
        return false;
    }
    ut_unit *found = ut_get_unit_by_symbol(database, word);
    found = found ? found : ut_get_unit_by_name(database, word);
    if (!found)
        return false;
    Visit state = {units, unit_of_number(1)};
    bool linear = visit(found, &state) == UT_SUCCESS && state.unit.scale > 0;
    ut_free(found);
    if (!linear) {
        *why =
            g_strdup_printf("'%s' is logarithmic or reversed, so it cannot be scaled: give the resource no unit", word);
        return false;
    }
    *unit = state.unit;
    Unit kelvin = unit_of_dimension(DIMENSION_TEMPERATURE, 1);
    unit->absolute = unit_same_dimension(unit, &kelvin);
    return true;
}

bool unit_database_find(Units *units, const char *word, Unit *unit, char **why) {
    pthread_mutex_lock(&lock);
    ut_error_message_handler hosts_handler = ut_set_error_message_handler(ut_ignore);
    bool found = find(units, word, unit, why);
    ut_set_error_message_handler(hosts_handler);
    pthread_mutex_unlock(&lock);
    return found;
}
