/* Finding where, within a step of the solver, a switch or a comparison first comes out otherwise. */
#include "kernel/solver/course.h"

#define FINEST_SHARE 1e-14 /* of the stretch that is searched */

enum { CLOSER_LOOKS = 12 };

typedef struct {
    Course *course;
    ChangeSearch search;
    const Settings *base;
} Hunt;

static bool differs_at(Hunt hunt, double time, Settings *settings) {
    settings->count = 0;
    if (!hunt.search.probe(hunt.course, time, settings)) {
        settings->count = 0;
        return false;
    }
    if (settings->count != hunt.base->count)
        return true;
    for (size_t i = 0; i < settings->count; i++)
        if (settings->items[i].outcome != hunt.base->items[i].outcome)
            return true;
    return false;
}

static double between(Hunt hunt, double from, double to, double share) {
    double time = share == 1 ? to : from + (to - from) * share;
    return hunt.search.whole ? floor(time) : time;
}

static double halve(Hunt hunt, double same, double changed) {
    double finest = hunt.search.whole ? 1 : (changed - same) * FINEST_SHARE;
    while (changed - same > finest) {
        double middle = between(hunt, same, changed, 0.5);
        if (middle <= same || middle >= changed)
            break;
        *(differs_at(hunt, middle, &hunt.course->probe) ? &changed : &same) = middle;
    }
    return changed;
}

/* Where the parabola through three margins turns, if it comes near enough to 0 there that the margin may pass it. */
static double near_miss(const double times[3], const double margins[3]) {
    double first = (margins[1] - margins[0]) / (times[1] - times[0]);
    double second = (margins[2] - margins[1]) / (times[2] - times[1]);
    double bend = (second - first) / (times[2] - times[0]), turn = (times[0] + times[1] - first / bend) / 2;
    double least = margins[0] + (turn - times[0]) * (first + bend * (turn - times[1]));
    double doubt = fabs(bend) * (times[2] - times[0]) * (times[2] - times[0]) / 4;
    bool comes_near = margins[1] * bend > 0 && least * copysign(1, bend) <= doubt;
    return comes_near && turn > times[0] && turn < times[2] ? turn : NAN;
}

/* A time at which one margin has passed 0 between samples that all lie on one side of it; or NaN. */
static double find_dip(Hunt hunt, size_t index, double times[3], double margins[3]) {
    Settings *probe = &hunt.course->probe;
    for (int look = 0; look < CLOSER_LOOKS; look++) {
        double turn = near_miss(times, margins);
        turn = hunt.search.whole ? floor(turn) : turn;
        if (isnan(turn) || turn == times[0] || turn == times[1])
            return NAN;
        if (differs_at(hunt, turn, probe))
            return turn;
        if (!probe->count)
            return NAN;
        int side = turn < times[1] ? 0 : 2, place = side;
        if (fabs(probe->items[index].margin) < fabs(margins[1])) {
            times[2 - side] = times[1];
            margins[2 - side] = margins[1];
            place = 1;
        }
        times[place] = turn;
        margins[place] = probe->items[index].margin;
    }
    return NAN;
}

static double first_dip(Hunt hunt, const double *times, const Settings *samples) {
    double first = NAN;
    size_t count = hunt.base->count;
    if (samples[0].count != count || samples[1].count != count || samples[2].count != count)
        return NAN;
    for (size_t i = 0; i < count; i++) {
        double margins[] = {samples[0].items[i].margin, samples[1].items[i].margin, samples[2].items[i].margin};
        first = fmin(first, find_dip(hunt, i, (double[]){times[0], times[1], times[2]}, margins));
    }
    return first;
}

double search_change(Course *course, ChangeSearch search, const Settings *base, double from, double to) {
    Hunt hunt = {course, search, base};
    double times[COURSE_SAMPLES + 1] = {from};
    differs_at(hunt, from, course->samples);
    for (int i = 1; i <= COURSE_SAMPLES; i++) {
        times[i] = between(hunt, from, to, (double)i / COURSE_SAMPLES);
        bool differs = differs_at(hunt, times[i], &course->samples[i]);
        double dip = i > 1 ? first_dip(hunt, &times[i - 2], &course->samples[i - 2]) : NAN;
        if (!isnan(dip))
            return halve(hunt, times[i - 2], dip);
        if (differs)
            return halve(hunt, times[i - 1], times[i]);
    }
    return NAN;
}
