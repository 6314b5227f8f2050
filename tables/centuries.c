#include "tables/centuries.h"

#include <glib.h>
#include <stdbool.h>

enum { CENTURY = 100, LAST_CENTURY = 99 };

/* From -50 to 49. */
static int step_between(int from, int to) { return ((to - from) % CENTURY + CENTURY * 3 / 2) % CENTURY - CENTURY / 2; }

static bool is_in_order(const int *years, size_t count) {
    bool rises = false, falls = false;
    int last = -1;
    for (size_t i = 0; i < count; i++) {
        int step = years[i] < 0 || last < 0 ? 0 : step_between(last, years[i]);
        rises |= step > 0;
        falls |= step < 0;
        last = years[i] < 0 ? last : years[i];
    }
    return !rises || !falls;
}

/* Rows in order may span more than a century. */
static void run_on(int *years, size_t count) {
    int last = -1;
    for (size_t i = 0; i < count; i++)
        if (years[i] >= 0)
            last = years[i] =
                last < 0 ? LAST_CENTURY * CENTURY + years[i] : last + step_between(last % CENTURY, years[i]);
}

/* Rows in no order begin after the longest stretch of years that has none. */
static void begin_after_gap(int *years, size_t count) {
    bool has_row[CENTURY] = {false};
    for (size_t i = 0; i < count; i++)
        if (years[i] >= 0)
            has_row[years[i]] = true;
    int first = years[0], longest = 0, gap = 0;
    for (int year = 0; year < 2 * CENTURY; year++) {
        if (has_row[year % CENTURY] && gap > longest) {
            longest = gap;
            first = year % CENTURY;
        }
        gap = has_row[year % CENTURY] ? 0 : gap + 1;
    }
    for (size_t i = 0; i < count; i++)
        years[i] += years[i] >= 0 && years[i] < first ? CENTURY : 0;
}

void centuries_assign(int *years, size_t count, int from, int to) {
    if (is_in_order(years, count))
        run_on(years, count);
    else
        begin_after_gap(years, count);
    int first = G_MAXINT, last = -1;
    for (size_t i = 0; i < count; i++) {
        first = years[i] < 0 ? first : MIN(first, years[i]);
        last = MAX(last, years[i]);
    }
    if (last < 0)
        return;
    /* The overlap is negative for a record that lies apart. Of equals the earliest serves, as records are of the past.
     */
    int best = 0, most = G_MININT;
    for (int move = ((from - last) / CENTURY - 1) * CENTURY; first + move <= to + CENTURY; move += CENTURY) {
        int overlap = MIN(last + move, to) - MAX(first + move, from);
        if (overlap > most) {
            most = overlap;
            best = move;
        }
    }
    for (size_t i = 0; i < count; i++)
        years[i] += years[i] < 0 ? 0 : best;
}
