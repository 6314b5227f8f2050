/* The goal of `optimize`: the criteria of a design over its replicates, held to their limits by their estimates. */
#ifndef ENGINE_ANALYSIS_CRITERIA_GOAL_H
#define ENGINE_ANALYSIS_CRITERIA_GOAL_H

#include "engine/search/search.h"
#include "engine/study/statistics.h"

/* A design's figures: these, for each criterion. Formulas can make the last three depend on the design. */
enum { FIGURE_VALUE, FIGURE_LOW, FIGURE_HIGH, FIGURE_NOMINAL, FIGURE_TOLERANCE, FIGURE_LIMIT, CRITERION_FIGURES };

typedef struct {
    Goal goal;
    const Model *model;
    uint32_t sole; /* the criterion whose best is sought, or NO_ID for the lowest score */
    double *sorted;
} CriteriaGoal;

/* It lives in the arena. */
CriteriaGoal *criteria_goal_new(const Model *model, uint32_t replicates, Arena *arena);
/* Where no criterion has a nominal: the only one with `better`, or else the only such one with no limit; or NO_ID. */
uint32_t criteria_goal_sole(const Model *model);

Estimate criteria_goal_estimate(const double *figures, uint32_t criterion);
/* By the whole interval, or else by the value alone. */
LimitVerdict criteria_goal_judge(const CriteriaGoal *goal, const double *figures, uint32_t criterion, bool by_interval);
/* As a study ranks by; NaN if no criterion has a nominal. */
double criteria_goal_score(const CriteriaGoal *goal, const double *figures);

#endif
