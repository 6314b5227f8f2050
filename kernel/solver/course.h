/* The course of one system from its anchor, which is the last instant at which something that it reads changed.
 *
 * A course is worked out step by step as far as it is asked for, and its steps take no notice of instants. So it
 * depends on nothing but its anchor, and a run that is resumed finds the same bits by working it out again.
 *
 * Within a leg the switches keep their outcomes, so that the rates are smooth. Where one turns, the next leg begins.
 * Times of type double are microseconds after the anchor. */
#ifndef KERNEL_SOLVER_COURSE_H
#define KERNEL_SOLVER_COURSE_H

#include "kernel/solver/equations.h"
#include "kernel/solver/integrator.h"

/* What a course must know of a stock to go on. */
typedef struct {
    double amount;
    double peak; /* the largest size that it has had; 0 while it has gained nothing but rounding */
    double seed; /* an amount that is too small to matter, which was chosen when it last stood at 0 */
} Bearing;

enum { COURSE_SAMPLES = 4 }; /* the parts into which a step is cut in the search for a change */

typedef struct {
    Run *run;
    const System *system;
    double *values, *sizes; /* by resource; the courses of a run share them */
    Integrator *integrator;

    Time anchor;
    Bearing *anchored; /* by stock, at the anchor */
    Bearing *bearings; /* at `to` */

    double leg_from;   /* the integrator's time 0 */
    double from, to;   /* the last step, as far as the switches hold */
    bool leg_is_over;  /* or none has begun */
    Settings locked;   /* the switches of this leg */
    double *roundings; /* by stock: the size of the numbers whose rounding its rate bears */
    double step;       /* the length of the last one */
    double pulse;      /* the middle of one that a step passed over, and that shorter steps now close in on; or NaN */
    double looseness;  /* 1, or more after the integrator has failed or crawled */
    uint64_t steps;
    double checked_at;             /* when its pace was last checked */
    double advanced_at;            /* when it last made headway; since then: */
    uint32_t turns, faults, tries; /* of switches, of equations, and of the integrator */
    const Equation *faulty;        /* the last of those equations, and its fault */
    char *fault;
    char *failure; /* why it cannot go beyond `to`; or NULL */

    Settings samples[COURSE_SAMPLES + 1], probe, base;
    double *scratch; /* by stock */
} Course;

/* course.c. Opening fails the run if the library is missing. */
bool course_open(Course *course, Run *run, const System *system, double *values, double *sizes);
void course_close(Course *course);
/* Starts again from `anchored`, at this time. */
void course_begin(Course *course, Time anchor);
/* Moves `to` on, or sets `failure`. */
void course_step(Course *course);
/* The amounts at a time within the last step. They last until the next call. */
const double *course_amounts(Course *course, double time);
/* An amount as the model sees it. One that has passed 0 or an end of its range by an error of the solver is on it. */
double course_shown(const Course *course, uint32_t stock, double amount);
/* Leaves the rates in `values`. False if there are none. */
bool course_rates(Course *course, double time, const double *amounts);
/* The stock that moves fastest for its size. */
const Resource *course_fastest(Course *course);

/* search.c */
typedef struct {
    /* Lists the settings at this time. False if they cannot be told, which counts as no change. */
    bool (*probe)(Course *course, double time, Settings *settings);
    bool whole; /* only whole microseconds count */
} ChangeSearch;

/* The first time after `from`, and up to `to`, at which the outcomes differ from these. NaN if there is none. */
double search_change(Course *course, ChangeSearch search, const Settings *base, double from, double to);

#endif
