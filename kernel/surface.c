#include "kernel/surface.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernel/memory.h"

enum { DAYS_BEFORE_LEAP_DAY = 59, DAYS_OF_A_LEAP_YEAR = 366 };

/* Two neighbouring rows or columns, and how far the argument has come from the first to the second. */
typedef struct {
    size_t first, second;
    double share; /* NaN if the table does not reach the argument */
} Bracket;

/* The cells that an axis runs along. Its empty ones are passed over. */
typedef struct {
    const double *first; /* or NULL, if all count */
    size_t stride;
} CellLine;

static bool counts(CellLine line, size_t place) { return !line.first || !isnan(line.first[place * line.stride]); }

static size_t count_reached(const SurfaceAxis *axis, double x) {
    size_t low = 0;
    for (size_t high = axis->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (axis->at[middle] <= x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Bracket bracket_number(const SurfaceAxis *axis, CellLine line, double x, bool hold) {
    size_t after = count_reached(axis, x), reached = after;
    while (reached && !counts(line, reached - 1))
        reached--;
    while (after < axis->count && !counts(line, after))
        after++;
    if (reached && after < axis->count)
        return (Bracket){reached - 1, after, (x - axis->at[reached - 1]) / (axis->at[after] - axis->at[reached - 1])};
    size_t end = reached ? reached - 1 : after;
    /* A value that misses an end by the rounding of a conversion is on it. */
    bool is_on =
        end < axis->count && (hold || fabs(x - axis->at[end]) <= 1e-12 * (axis->at[axis->count - 1] - axis->at[0]));
    return (Bracket){end, end, is_on ? 0 : NAN};
}

static Time start_of(int year) { return time_from_civil((Civil){.year = year, .month = 1, .day = 1}); }

static bool lacks_leap_day(int year) { return start_of(year + 1) - start_of(year) < DAYS_OF_A_LEAP_YEAR * TIME_DAY; }

static double time_of_day(int year, double day) {
    return (double)start_of(year) + (day - (day > DAYS_BEFORE_LEAP_DAY && lacks_leap_day(year))) * (double)TIME_DAY;
}

static Bracket bracket_date(const SurfaceAxis *axis, CellLine line, double date) {
    int year = time_to_civil((Time)date).year, years[] = {year, year};
    double day = (date - (double)start_of(year)) / (double)TIME_DAY;
    size_t second = count_reached(axis, day + (day >= DAYS_BEFORE_LEAP_DAY && lacks_leap_day(year))), first = second;
    for (size_t tried = 0; tried == 0 || !counts(line, first); tried++) {
        if (tried == axis->count)
            return (Bracket){.share = NAN};
        years[0] -= first == 0;
        first = (first ? first : axis->count) - 1;
    }
    for (; second == axis->count || !counts(line, second); second = second == axis->count ? 0 : second + 1)
        years[1] += second == axis->count;
    double from = time_of_day(years[0], axis->at[first]), to = time_of_day(years[1], axis->at[second]);
    return (Bracket){first, second, (date - from) / (to - from)};
}

static Bracket bracket_of(const Surface *surface, const SurfaceAxis *axis, CellLine line, double x) {
    switch (axis->kind) {
    case SURFACE_NUMBERS:
        return bracket_number(axis, line, x, surface->hold);
    case SURFACE_DAYS:
        return bracket_date(axis, line, x);
    case SURFACE_WORDS:
        if (x >= 0 && x < (double)axis->count && x == floor(x) && axis->at[(size_t)x] >= 0)
            return (Bracket){(size_t)axis->at[(size_t)x], (size_t)axis->at[(size_t)x], 0};
        return (Bracket){.share = NAN};
    default:
        return (Bracket){0};
    }
}

static double blend(double a, double b, double share) { return share == 0 ? a : a + (b - a) * share; }

double surface_value(const Surface *surface, const double *arguments) {
    const CellLine all = {0};
    Bracket column =
        bracket_of(surface, &surface->columns, all, surface->columns.kind == SURFACE_UNUSED ? 0 : arguments[1]);
    if (isnan(column.share))
        return NAN;
    /* Each word's column is a curve of its own, but a surface has no value beside an empty cell. */
    CellLine line =
        surface->columns.kind == SURFACE_NUMBERS ? all : (CellLine){surface->values + column.first, surface->width};
    Bracket row = bracket_of(surface, &surface->rows, line, arguments[0]);
    if (isnan(row.share))
        return NAN;
    const double *upper = surface->values + row.first * surface->width,
                 *lower = surface->values + row.second * surface->width;
    return blend(blend(upper[column.first], upper[column.second], column.share),
                 blend(lower[column.first], lower[column.second], column.share), row.share);
}

static char *spell_argument(const SurfaceAxis *axis, double x) {
    char text[TIME_TEXT_SIZE];
    if (axis->kind == SURFACE_DAYS)
        return memory_printf("%s", time_format((Time)x, text));
    if (axis->kind == SURFACE_WORDS && x >= 0 && x < (double)axis->count && x == floor(x) && axis->words[(size_t)x])
        return memory_printf("'%s'", axis->words[(size_t)x]);
    return memory_printf("%.15g%s%s", x, *axis->unit ? " " : "", axis->unit);
}

/* NULL if the axis reaches the argument. */
static char *axis_fault(const Surface *surface, const SurfaceAxis *axis, const char *what, double x,
                        const char *spelt) {
    if (!isnan(bracket_of(surface, axis, (CellLine){0}, x).share))
        return NULL;
    if (axis->kind == SURFACE_WORDS)
        return memory_printf("table '%s' has no %s for %s", surface->name, what, spelt);
    return memory_printf("%s is outside table '%s', whose %ss go from %.15g to %.15g; extend it, or give it "
                         "'beyond: hold'",
                         spelt, surface->name, what, axis->at[0], axis->at[axis->count - 1]);
}

char *surface_fault(const Surface *surface, double x, double y) {
    bool has_columns = surface->columns.kind != SURFACE_UNUSED;
    char *first = spell_argument(&surface->rows, x),
         *second = has_columns ? spell_argument(&surface->columns, y) : NULL;
    char *fault = axis_fault(surface, &surface->rows, "row", x, first);
    if (!fault && has_columns)
        fault = axis_fault(surface, &surface->columns, "column", y, second);
    if (!fault)
        fault = memory_printf("table '%s' has an empty cell where it is needed for %s%s%s", surface->name, first,
                              second ? " and " : "", second ? second : "");
    free(first);
    free(second);
    return fault;
}

static bool axes_are_equal(const SurfaceAxis *a, const SurfaceAxis *b) {
    return a->kind == b->kind && a->count == b->count &&
           (!a->count || memcmp(a->at, b->at, a->count * sizeof(double)) == 0);
}

bool surfaces_are_equal(const Surface *a, const Surface *b) {
    return a->hold == b->hold && a->height == b->height && a->width == b->width && axes_are_equal(&a->rows, &b->rows) &&
           axes_are_equal(&a->columns, &b->columns) &&
           memcmp(a->values, b->values, a->height * a->width * sizeof(double)) == 0;
}
