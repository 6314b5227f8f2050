/* Whether the rows of a value that moves are fit for what adds them up or takes their extremes. The value is followed
 * along the course that the solver has found, which changes no result, and is judged as the run ends.
 *
 * A course is added up in whole steps and at instants, never at a pause, so a resumed run comes to the same verdict. */
#ifndef KERNEL_SOLVER_SAMPLES_H
#define KERNEL_SOLVER_SAMPLES_H

#include "kernel/solver/course.h"

/* What is known of one SolvedSample. Sums are in value * microseconds. */
typedef struct {
    Time row_at;                  /* when the reader last saw the value; TIME_NONE before that */
    double row, last;             /* the value then, and as far as it has been followed */
    double step_sum, step_gross;  /* since that row */
    double step_low, step_high;   /* likewise */
    double length;                /* of the steps up to that row */
    double sum, gross, low, high; /* of the course in them */
    double held_sum, line_sum;    /* of the rows, if each holds, and if straight lines join them */
    double row_low, row_high;
    double worst; /* the most that the rows missed in one step: of its extreme, or of the mean of a window */
} SampleTally;

/* The samples of one system in a run. */
typedef struct {
    SampleTally *tallies;
    double *values; /* by resource; the systems of a run share them */
    Time instant;   /* the last one */
} SampleWatch;

void samples_open(SampleWatch *watch, const Course *course, double *values);
/* Follows the course's last step as far as `to`. The cells must be those of the last instant. */
void samples_follow(SampleWatch *watch, Course *course, double to);
/* As an instant closes, with the stocks at these amounts. */
void samples_take_rows(SampleWatch *watch, const Course *course, const double *amounts);
/* As the run ends. False after failing it. */
bool samples_judge(const SampleWatch *watch, const Course *course);

/* For a snapshot: words, to free(). A changed model keeps the tallies of the readers that it still has. */
uint64_t *samples_save(const SampleWatch *watch, const Course *course, size_t *size);
void samples_restore(SampleWatch *watch, const Course *course, const char *bytes, size_t size);

#endif
