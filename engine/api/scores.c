/* The scores of a run against its model's observations. */
#include "engine/api/run.h"
#include "engine/scorer.h"

static situ_score describe(const ScoredObservation *scored, Arena *arena) {
    const Pairing *pairing = &scored->pairing;
    const Observed *observed = pairing->observed;
    const Score *score = &scored->score;
    return (situ_score){.name = observed->name,
                        .of = observed->of,
                        .unit = observed->unit,
                        .by = LOSS_NAMES[observed->by],
                        .transform = observed->transform ? TRANSFORM_NAMES[observed->transform] : NULL,
                        .weight = observed->weight,
                        .count = score->count,
                        .outside = score->outside,
                        .unpaired = score->unpaired,
                        .loss = score->loss,
                        .nse = score->nse,
                        .kge = score->kge,
                        .rmse = score->rmse,
                        .bias = score->bias,
                        .autocorrelation = score->autocorrelation,
                        .problem = arena_string(arena, scored->problem),
                        .times = observed->times,
                        .observed = observed->values,
                        .modelled = pairing->modelled};
}

/* A run in memory has had no answers since it began, or it would be in a store. */
static const ScoredObservation *score_in_memory(situ_run *run, const Replay *replay) {
    Scorer *scorer =
        scorer_new(replay->model->first, (const Answer *)(void *)replay->answers->data, replay->answers->len);
    arena_own(run->results, scorer, (GDestroyNotify)scorer_free);
    for (uint32_t i = 0; run->rows.by_resource && i < replay->model->observation_count; i++) {
        const RowArrays *rows = &run->rows.by_resource[replay->model->first->observations[i].resource];
        for (size_t row = 0; row < rows->count; row++)
            scorer_add(scorer, i, rows->times[row], rows->values[row]);
    }
    return scorer_finish(scorer, replay->stored.reached, replay->stored.state == STATE_FINISHED);
}

static situ_status find_scores(situ_run *run, const situ_scores **scores) {
    const Replay *replay = run->session ? session_replay(run->session) : NULL;
    Store *store = replay ? replay->store : run->store;
    const ScoredObservation *scored = NULL;
    size_t count = 0;
    if (replay && !store) {
        scored = score_in_memory(run, replay);
        count = replay->model->observation_count;
    } else if (!store_score_run(store, api_run_record(run)->number, run->results, &scored, &count)) {
        return host_fail_store(&run->call.host, SITU_FAILED, store);
    }
    const situ_score **items = ARENA_NEW(run->results, const situ_score *, count);
    for (size_t i = 0; i < count; i++) {
        situ_score score = describe(&scored[i], run->results);
        items[i] = arena_copy(run->results, &score, sizeof score);
    }
    *scores = arena_copy(run->results, &(situ_scores){count, items}, sizeof(situ_scores));
    return SITU_OK;
}

situ_status situ_run_scores(situ_run *run, const situ_scores **scores) {
    if (!scores)
        return call_refuse_null("scores");
    *scores = NULL;
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    return call_end(&run->call, find_scores(run, scores));
}
