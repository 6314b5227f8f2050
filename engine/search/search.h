/* A search over the varied parameters of one situation. The algorithms work on points of the unit cube, whose axes are
 * the shares of the parameters' scales. The search turns points into designs, and runs each design once. */
#ifndef ENGINE_SEARCH_SEARCH_H
#define ENGINE_SEARCH_SEARCH_H

#include "engine/trials/trials.h"

/* Lower is better. The breach decides first, and the value only between equal breaches. */
typedef struct {
    double breach; /* 0 within all limits; infinite if a run failed */
    double value;
} Merit;

static inline bool merit_is_better(Merit a, Merit b) {
    return a.breach != b.breach ? a.breach < b.breach : a.value < b.value;
}

typedef struct {
    uint32_t situation, value_count;
    double *values;  /* as a Trial has them */
    double *point;   /* that gave them */
    double *figures; /* the goal's; NULL if a run failed */
} Design;

/* What is sought. */
typedef struct {
    void *context;
    uint32_t replicates, figure_count, margin_count;
    TrialExtras extras;
    /* From the trials of a design, which have all finished. */
    void (*sum_up)(void *context, const Trial *trials, double *figures);
    Merit (*rate)(void *context, const double *figures);
    /* Whether two designs have the same outcome in all that the goal counts. */
    bool (*is_alike)(void *context, const double *figures, const double *others);
    /* How far the design is beyond each of its limits; negative within them. */
    void (*margins)(void *context, const double *figures, double *margins);
} Goal;

typedef struct {
    Trials *trials;
    const Goal *goal;
    uint32_t situation;
    uint32_t dimension, smooth_count; /* the axes that are not whole come first */
    const Varied **axes;
    double *own_point; /* nearest to the model's own values */

    uint64_t last_run; /* it starts no design that would take the tally of runs beyond this */
    bool is_cut_short; /* that has kept it from one */
    situ_status status;
    const Design *best; /* the first of those that are best; NULL before any */
    GPtrArray *designs; /* in the order in which they were run */

    Arena *arena;
    GHashTable *known;
} Search;

/* It lives in the arena. */
Search *search_new(Trials *trials, const Goal *goal, uint32_t situation, Arena *arena);
/* From now on it may make this many runs. */
void search_allow(Search *search, uint64_t runs);
uint64_t search_runs_left(const Search *search);

/* Gives the design of each point. False if the runs were used up, or `status` is not SITU_OK: some are NULL then. */
bool search_try(Search *search, const double *points, size_t count, const Design **designs);
/* One point; NULL likewise. */
const Design *search_try_one(Search *search, const double *point);
/* Like search_try(), but it runs known designs too, for a goal of one replicate. `residuals` gets
 * search_residual_count() numbers for each design that has figures. */
bool search_try_residuals(Search *search, const double *points, size_t count, const Design **designs,
                          double *residuals);
size_t search_residual_count(const Search *search);

Merit search_merit(const Search *search, const Design *design);
/* Finds `best` again, after the goal has changed how it rates. */
void search_rate_again(Search *search);

/* The place of an axis among the varied parameters. */
uint32_t search_place(const Search *search, uint32_t axis);
/* The number of designs, which is infinite unless all axes are whole. */
double search_design_count(const Search *search);
/* A stream of its own for each purpose and number. To g_rand_free(). */
GRand *search_chance(const Search *search, const char *purpose, uint32_t number);
/* Fills `points` with a Latin hypercube. */
void search_scatter(const Search *search, GRand *chance, double *points, size_t count);

#endif
