#include "engine/scorer.h"

struct Scorer {
    const Model *model;
    Arena *arena;
    Results results; /* which says how long values last */
    ScoredObservation *scored;
    uint32_t *first, *next; /* the observations of each resource, as lists that count from 1 */
    bool *may_lapse;        /* by observation */
    uint32_t sole;          /* the resource of the only observation, if its values never lapse; otherwise NO_ID */
};

static int compare_answers(const void *a, const void *b) {
    const Answer *left = a, *right = b;
    if (left->resource != right->resource)
        return left->resource < right->resource ? -1 : 1;
    return (left->time > right->time) - (left->time < right->time);
}

/* As results_open() does. The sort is stable, and of two answers for one resource and time the later counts. */
static void take_answers(Scorer *scorer, const Answer *answers, size_t count) {
    Results *results = &scorer->results;
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(Answer));
    g_array_sort(g_array_append_vals(sorted, answers, (guint)count), compare_answers);
    Answer *timed = ARENA_NEW(scorer->arena, Answer, count);
    results->timed_answers = timed;
    for (size_t i = 0; i < count; i++) {
        const Answer *answer = &g_array_index(sorted, Answer, i);
        Opening *opening = &results->model.resources[answer->resource].opening;
        if (answer->time < results->model.start && (!opening->exists || opening->time <= answer->time))
            *opening = (Opening){true, answer->time, answer->value};
        if ((answer->lasts.micros || answer->lasts.months) && (i + 1 == count || compare_answers(answer, answer + 1)))
            timed[results->timed_answer_count++] = *answer;
    }
}

Scorer *scorer_new(const Model *model, const Answer *answers, size_t answer_count) {
    Arena *arena = arena_new();
    uint32_t count = model->observation_count;
    const Geography nowhere = {0};
    StoredModel described = store_describe_plan(&model->plan, &nowhere, arena);
    Scorer *scorer = ARENA_NEW(arena, Scorer, 1);
    *scorer = (Scorer){.model = model,
                       .arena = arena,
                       .results = {.model = described},
                       .scored = ARENA_NEW(arena, ScoredObservation, count),
                       .first = ARENA_NEW(arena, uint32_t, model->plan.resource_count),
                       .next = ARENA_NEW(arena, uint32_t, count),
                       .may_lapse = ARENA_NEW(arena, bool, count)};
    take_answers(scorer, answers, answer_count);
    for (uint32_t i = 0; i < count; i++) {
        const Observed *observed = &model->observations[i];
        const StoredResource *resource = &scorer->results.model.resources[observed->resource];
        scorer->scored[i].pairing.modelled = ARENA_NEW(arena, double, observed->count);
        scorer->may_lapse[i] =
            resource->lasts.micros != TIME_NEVER || resource->lapse_count || scorer->results.timed_answer_count;
        scorer->next[i] = scorer->first[observed->resource];
        scorer->first[observed->resource] = i + 1;
    }
    scorer->sole = count == 1 && !*scorer->may_lapse ? model->observations->resource : NO_ID;
    scorer_restart(scorer);
    return scorer;
}

static void forget_problems(Scorer *scorer) {
    for (uint32_t i = 0; i < scorer->model->observation_count; i++)
        g_free((char *)g_steal_pointer(&scorer->scored[i].problem));
}

void scorer_free(Scorer *scorer) {
    if (!scorer)
        return;
    forget_problems(scorer);
    arena_free(scorer->arena);
}

void scorer_restart(Scorer *scorer) {
    for (uint32_t i = 0; i < scorer->model->observation_count; i++) {
        Pairing *pairing = &scorer->scored[i].pairing;
        *pairing = results_begin_pairing(&scorer->results, &scorer->model->observations[i], pairing->modelled);
    }
}

static inline void add_row(Scorer *scorer, uint32_t observation, Time time, double value) {
    Pairing *pairing = &scorer->scored[observation].pairing;
    pairing_add(pairing, time, value,
                scorer->may_lapse[observation] ? results_lapse(&scorer->results, pairing->observed->resource, time)
                                               : TIME_NEVER);
}

void scorer_add(Scorer *scorer, uint32_t observation, Time time, double value) {
    add_row(scorer, observation, time, value);
}

static __attribute__((noinline)) void add_rows(Scorer *scorer, Time now, const Row *rows, size_t count) {
    for (const Row *row = rows; row < rows + count; row++)
        for (uint32_t place = scorer->first[row->resource]; place; place = scorer->next[place - 1])
            add_row(scorer, place - 1, now, row->value);
}

/* In a fit an instant usually has just the one row. That way ends in its only call, and so saves no registers. */
void scorer_settled(void *context, Time now, const Row *rows, size_t count) {
    Scorer *scorer = context;
    if (count == 1 && rows->resource == scorer->sole)
        pairing_add(&scorer->scored->pairing, now, rows->value, TIME_NEVER);
    else
        add_rows(scorer, now, rows, count);
}

const ScoredObservation *scorer_finish(Scorer *scorer, Time reached, bool is_finished) {
    forget_problems(scorer);
    for (uint32_t i = 0; i < scorer->model->observation_count; i++) {
        ScoredObservation *scored = &scorer->scored[i];
        pairing_end(&scored->pairing, results_pairing_limit(&scorer->results, reached, is_finished));
        scored->score = score_pairing(&scored->pairing);
        scored->problem = score_problem(&scored->pairing, &scored->score);
    }
    return scorer->scored;
}

size_t scorer_residual_count(const Model *model) {
    size_t count = 0;
    for (uint32_t i = 0; i < model->observation_count; i++)
        count += model->observations[i].weight > 0 ? model->observations[i].count : 0;
    return count;
}

void scorer_residuals(const Scorer *scorer, double *residuals) {
    for (uint32_t i = 0; i < scorer->model->observation_count; i++) {
        const ScoredObservation *scored = &scorer->scored[i];
        if (scored->pairing.observed->weight > 0) {
            score_residuals(&scored->pairing, &scored->score, residuals);
            residuals += scored->pairing.observed->count;
        }
    }
}
