#include "kernel/solver/gains.h"

/* The terms may miss the stock's change by this many tolerances, up to this share. More stays in the residual. */
enum { MOST_TOLERANCES = 1000 };
#define MOST_SHARE 0.01

static void add_rate(TermSum *sum, double rate, double length) {
    bool is_first = sum->gross == 0 && sum->lowest == 0 && sum->highest == 0;
    sum->lowest = is_first ? rate : fmin(sum->lowest, rate);
    sum->highest = is_first ? rate : fmax(sum->highest, rate);
    sum->added += rate * length;
    sum->gross += fabs(rate) * length;
}

/* By Gauss's rule of three points, which is exact for the solver's polynomials. */
void gains_add(Course *course, TermSum *sums, double from, double to) {
    static const double nodes[] = {0.1127016653792583, 0.5, 0.8872983346207417},
                        weights[] = {5. / 18, 8. / 18, 5. / 18};
    for (int node = 0; from < to && node < 3; node++) {
        double time = from + (to - from) * nodes[node];
        if (!course_rates(course, time, course_amounts(course, time)))
            continue;
        for (uint32_t i = 0; i < course->system->count; i++) {
            Ids terms = course->system->stocks[i].terms;
            for (uint32_t t = 0; t < terms.count; t++)
                add_rate(&sums[terms.items[t]], course->values[terms.items[t]], (to - from) * weights[node]);
        }
    }
}

/* The solver's error belongs to the terms that vary, and they share it by their size. */
void gains_tell(const Course *course, TermSum *sums, uint32_t stock, SolvedGains gains, GainsListener *listener,
                void *context) {
    const SolvedStock *solved = &course->system->stocks[stock];
    double error = gains.last - gains.first, varying = 0;
    for (uint32_t t = 0; t < solved->terms.count; t++) {
        const TermSum *sum = &sums[solved->terms.items[t]];
        error -= sum->added;
        varying += sum->lowest == sum->highest ? 0 : sum->gross;
    }
    bool is_shared = varying > 0 && fabs(error) <= fmin(MOST_TOLERANCES * solved->tolerance, MOST_SHARE) *
                                                       (varying + course->bearings[stock].peak);
    Row *rows = memory_new(solved->terms.count, sizeof *rows);
    for (uint32_t t = 0; t < solved->terms.count; t++) {
        TermSum *sum = &sums[solved->terms.items[t]];
        double share = is_shared && sum->lowest != sum->highest ? error * (sum->gross / varying) : 0;
        rows[t] = (Row){solved->terms.items[t], sum->added + share};
        *sum = (TermSum){0};
    }
    gains.terms = rows;
    gains.term_count = solved->terms.count;
    listener(context, &gains);
    free(rows);
}
