#include "engine/analysis/criteria_goal.h"

#include <math.h>

#include "model/data/resample.h"

static const double *figures_of(const double *figures, uint32_t criterion) {
    return figures + (size_t)criterion * CRITERION_FIGURES;
}

static void sum_up(void *context, const Trial *trials, double *figures) {
    const CriteriaGoal *own = context;
    uint32_t replicates = own->goal.replicates;
    for (uint32_t i = 0; i < own->model->criterion_count; i++, figures += CRITERION_FIGURES) {
        const Criterion *criterion = &own->model->criteria[i];
        const double *targets = trials->extras + (size_t)i * TARGET_FIGURES;
        for (uint32_t k = 0; k < replicates; k++)
            own->sorted[k] = trials[k].outputs[i];
        double worth = statistics_worth(own->sorted, replicates, resample_cycle(own->model));
        statistics_sort(own->sorted, replicates);
        Estimate estimate =
            statistics_join(own->sorted, replicates, worth, criterion->over == OVER_MEAN ? NAN : criterion->percentile,
                            criterion->is_condition);
        figures[FIGURE_VALUE] = estimate.value;
        figures[FIGURE_LOW] = estimate.low;
        figures[FIGURE_HIGH] = estimate.high;
        figures[FIGURE_NOMINAL] = targets[TARGET_NOMINAL];
        figures[FIGURE_TOLERANCE] = targets[TARGET_TOLERANCE];
        figures[FIGURE_LIMIT] = targets[TARGET_LIMIT];
    }
}

Estimate criteria_goal_estimate(const double *figures, uint32_t criterion) {
    const double *own = figures_of(figures, criterion);
    return (Estimate){own[FIGURE_VALUE], own[FIGURE_LOW], own[FIGURE_HIGH]};
}

static bool high_is_bad(const Criterion *criterion, const double *own) {
    return criterion->better ? criterion->better == BETTER_LOWER : own[FIGURE_LIMIT] > own[FIGURE_NOMINAL];
}

LimitVerdict criteria_goal_judge(const CriteriaGoal *goal, const double *figures, uint32_t criterion,
                                 bool by_interval) {
    const double *own = figures_of(figures, criterion);
    return statistics_judge(by_interval ? criteria_goal_estimate(figures, criterion)
                                        : (Estimate){own[FIGURE_VALUE], NAN, NAN},
                            own[FIGURE_LIMIT], high_is_bad(&goal->model->criteria[criterion], own));
}

/* In tolerances, or else in shares of the limit. It is negative where there is no limit. */
static double margin_of(const Criterion *criterion, const double *own) {
    double limit = own[FIGURE_LIMIT],
           beyond = high_is_bad(criterion, own) ? own[FIGURE_VALUE] - limit : limit - own[FIGURE_VALUE];
    double scale = !isnan(own[FIGURE_TOLERANCE]) ? own[FIGURE_TOLERANCE] : limit != 0 ? fabs(limit) : 1;
    return isnan(limit) ? -1 : beyond / scale;
}

static void give_margins(void *context, const double *figures, double *margins) {
    const Model *model = ((const CriteriaGoal *)context)->model;
    for (uint32_t i = 0; i < model->criterion_count; i++)
        if (!isnan(model->criteria[i].limit))
            *margins++ = margin_of(&model->criteria[i], figures_of(figures, i));
}

/* The square of the score, which unlike the score is smooth at 0. */
static double mean_square(const Model *model, const double *figures) {
    double sum = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->criterion_count; i++) {
        const double *own = figures_of(figures, i);
        double deviation = (own[FIGURE_VALUE] - own[FIGURE_NOMINAL]) / own[FIGURE_TOLERANCE];
        Better better = model->criteria[i].better;
        if (isnan(own[FIGURE_NOMINAL]))
            continue;
        if (better != (deviation < 0 ? BETTER_LOWER : BETTER_HIGHER))
            sum += deviation * deviation;
        count++;
    }
    return count ? sum / count : NAN;
}

double criteria_goal_score(const CriteriaGoal *goal, const double *figures) {
    return sqrt(mean_square(goal->model, figures));
}

static Merit rate(void *context, const double *figures) {
    const CriteriaGoal *own = context;
    const Criterion *criteria = own->model->criteria;
    Merit merit = {0};
    for (uint32_t i = 0; i < own->model->criterion_count; i++)
        merit.breach += fmax(margin_of(&criteria[i], figures_of(figures, i)), 0);
    if (own->sole == NO_ID)
        merit.value = mean_square(own->model, figures);
    else
        merit.value =
            (criteria[own->sole].better == BETTER_LOWER ? 1 : -1) * figures_of(figures, own->sole)[FIGURE_VALUE];
    return merit;
}

static bool is_alike(void *context, const double *figures, const double *others) {
    const CriteriaGoal *own = context;
    for (uint32_t i = 0; i < own->goal.figure_count; i++)
        if (figures[i] != others[i] && !(isnan(figures[i]) && isnan(others[i])))
            return false;
    return true;
}

uint32_t criteria_goal_sole(const Model *model) {
    uint32_t directed = NO_ID, unlimited = NO_ID, directed_count = 0, unlimited_count = 0;
    for (uint32_t i = 0; i < model->criterion_count; i++) {
        const Criterion *criterion = &model->criteria[i];
        if (!isnan(criterion->nominal))
            return NO_ID;
        directed = criterion->better ? i : directed;
        directed_count += criterion->better != BETTER_NEITHER;
        unlimited = criterion->better && isnan(criterion->limit) ? i : unlimited;
        unlimited_count += unlimited == i;
    }
    return directed_count == 1 ? directed : unlimited_count == 1 ? unlimited : NO_ID;
}

CriteriaGoal *criteria_goal_new(const Model *model, uint32_t replicates, Arena *arena) {
    CriteriaGoal *own = ARENA_NEW(arena, CriteriaGoal, 1);
    *own = (CriteriaGoal){{own, replicates, model->criterion_count * CRITERION_FIGURES, .extras = EXTRAS_TARGETS,
                           .sum_up = sum_up, .rate = rate, .is_alike = is_alike, .margins = give_margins},
                          model,
                          criteria_goal_sole(model),
                          ARENA_NEW(arena, double, replicates)};
    for (uint32_t i = 0; i < model->criterion_count; i++)
        own->goal.margin_count += !isnan(model->criteria[i].limit);
    return own;
}
