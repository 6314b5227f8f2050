#include "db/store/scores.h"

#include "db/store/sql.h"

enum { BATCH = 4096 };

Pairing results_begin_pairing(const Results *results, const Observed *observed, double *modelled) {
    Pairing pairing = pairing_begin(observed, modelled, results->model.start);
    Time lapse = results_opening_lapse(results, observed->resource);
    if (lapse != TIME_NONE)
        pairing_add(&pairing, results->model.start, results->model.resources[observed->resource].opening.value, lapse);
    return pairing;
}

Time results_pairing_limit(const Results *results, Time reached, bool is_finished) {
    return is_finished ? MIN(reached, results->model.end) + 1 : reached;
}

static bool score_observation(const Results *results, const Observed *observed, Arena *arena,
                              ScoredObservation *scored) {
    scored->pairing = results_begin_pairing(results, observed, ARENA_NEW(arena, double, observed->count));
    Cursor *cursor = cursor_new(results, observed->resource, TIME_NONE, BATCH);
    const StoredSample *samples = NULL;
    for (size_t count = 0; (count = cursor_read(cursor, &samples));)
        for (const StoredSample *sample = samples; sample < samples + count; sample++)
            pairing_add(&scored->pairing, sample->time, sample->value,
                        results_lapse(results, observed->resource, sample->time));
    pairing_end(&scored->pairing,
                results_pairing_limit(results, results->run.reached, results->run.state == STATE_FINISHED));
    scored->score = score_pairing(&scored->pairing);
    char *problem = score_problem(&scored->pairing, &scored->score);
    scored->problem = problem ? arena_own(arena, problem, g_free) : NULL;
    return cursor_close(cursor);
}

static bool is_observed(Store *store, int64_t run) {
    return scores_have_tables(store) &&
           store_integer(store, "SELECT 1 FROM situ_runs JOIN situ_observations USING (model) WHERE run = ?",
                         BIND(INTEGER(run)));
}

bool store_score_run(Store *store, int64_t run, Arena *arena, const ScoredObservation **scored, size_t *count) {
    Results results = {0};
    store_begin_reading(store);
    if (is_observed(store, run) && results_open(store, run, arena, &results))
        scores_read_observations(store, results.run.model, arena, &results.model);
    bool sound = store_commit(store);
    uint32_t total = sound ? results.model.observation_count : 0;
    ScoredObservation *all = ARENA_NEW(arena, ScoredObservation, total);
    for (uint32_t i = 0; sound && i < total; i++)
        sound = score_observation(&results, &results.model.observations[i], arena, &all[i]);
    *scored = all;
    *count = sound ? total : 0;
    return sound;
}

void scores_write(Store *store, int64_t run) {
    if (!is_observed(store, run))
        return;
    Arena *arena = arena_new();
    const ScoredObservation *all = NULL;
    size_t count = 0;
    store_score_run(store, run, arena, &all, &count);
    for (size_t i = 0; i < count; i++) {
        const Observed *observed = all[i].pairing.observed;
        const Score *score = &all[i].score;
        store_execute(store, "INSERT INTO scores VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      BIND(INTEGER(run), TEXT(observed->name), TEXT(observed->of), TEXT(observed_error_unit(observed)),
                           TEXT(LOSS_NAMES[observed->by]),
                           TEXT(observed->transform ? TRANSFORM_NAMES[observed->transform] : NULL),
                           REAL(observed->weight), INTEGER(score->count), INTEGER(score->outside),
                           INTEGER(score->unpaired), REAL(score->loss), REAL(score->nse), REAL(score->kge),
                           REAL(score->rmse), REAL(score->bias), REAL(score->autocorrelation), TEXT(all[i].problem)));
    }
    arena_free(arena);
}
