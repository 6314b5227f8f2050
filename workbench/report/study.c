/* A study's ranking, and the spread of its replicates, for the report. */
#include "engine/study/rank.h"
#include "workbench/report/parts.h"

enum { MOST_SITUATIONS = 500, MOST_BAND_BYTES = 3000000 };

static json_t *describe_criterion(Pool *pool, const StudyCriterion *c) {
    json_t *terms = json_pack("{so so so so so si so so so so so}", "name", report_text(c->name), "about",
                              report_text(c->about), "formula", report_text(c->formula), "unit", report_text(c->unit),
                              "percentile", report_number(c->percentile), "better", c->better, "nominal",
                              report_number(c->nominal), "tolerance", report_number(c->tolerance), "limit",
                              report_number(c->limit), "per", report_text(c->per), "across", report_number(c->across));
    return json_pack("{so so so sb sb so}", "terms", pool_add(pool, terms), "value", report_number(c->value),
                     "deviation", report_number(c->deviation), "beyondLimit", c->passes_limit, "unsure", c->is_unsure,
                     "interval",
                     c->low < c->high ? json_pack("[oo]", report_number(c->low), report_number(c->high)) : json_null());
}

static json_t *describe_situation(Report *report, uint32_t index) {
    const Study *study = &report->study;
    const StudySituation *s = &study->situations[index];
    json_t *criteria = json_array();
    for (uint32_t i = 0; i < study->criterion_count; i++)
        json_array_append_new(criteria, describe_criterion(&report->pool, &s->criteria[i]));
    int matched_by = s->matched_by < study->situation_count ? (int)study->situations[s->matched_by].rank : 0;
    return json_pack("{so sI si so sb sb si so si so so}", "name", report_text(s->name), "run", (json_int_t)s->run,
                     "rank", (int)s->rank, "score", report_number(s->score), "acceptable", s->acceptable, "unsure",
                     s->is_unsure, "matchedBy", matched_by, "firstShare", report_number(s->first_share), "unfinished",
                     (int)s->unfinished, "cause", report_text(s->cause), "criteria", criteria);
}

static json_t *describe_band(Pool *pool, const Band *band) {
    g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(double));
    for (const BandPeriod *period = band->periods; period < band->periods + band->period_count; period++) {
        const double ends[] = {(double)period->from / 1000, (double)period->to / 1000};
        g_array_append_vals(bounds, ends, G_N_ELEMENTS(ends));
        g_array_append_vals(levels, &period->levels[BAND_P5], BAND_P95 - BAND_P5 + 1);
    }
    json_t *periods = pool_add(pool, report_doubles(bounds));
    return json_pack("{so so so so}", "path", report_text(band->resource), "unit", report_text(band->unit), "periods",
                     periods, "levels", pool_add(pool, report_doubles(levels)));
}

/* Band by band, so that where room runs out all situations lack the same ones. */
static bool add_bands(Report *report, json_t *study) {
    const Band **bands = ARENA_NEW(report->arena, const Band *, report->run_count);
    size_t *counts = ARENA_NEW(report->arena, size_t, report->run_count), most = 0;
    for (uint32_t r = 0; r < report->run_count; r++) {
        uint32_t situation = report->runs[r].situation;
        if (situation != NO_ID &&
            !store_read_bands(report->store, report->study.number, situation, report->arena, &bands[r], &counts[r]))
            return false;
        most = MAX(most, counts[r]);
        json_object_set_new(report->runs[r].json, "fans", json_array());
    }
    size_t full = report->pool.text->len + MOST_BAND_BYTES, shown = 0;
    for (; shown < most && report->pool.text->len < full; shown++)
        for (uint32_t r = 0; r < report->run_count; r++)
            if (shown < counts[r] && bands[r][shown].period_count)
                json_array_append_new(json_object_get(report->runs[r].json, "fans"),
                                      describe_band(&report->pool, &bands[r][shown]));
    json_object_set_new(study, "fansLeftOut", json_integer((json_int_t)(most - shown)));
    return true;
}

bool report_add_study(Report *report) {
    const Study *study = &report->study;
    if (!study->number)
        return true;
    json_t *situations = json_array();
    int acceptable = 0;
    for (uint32_t i = 0; i < study->situation_count; i++) {
        acceptable += study->situations[i].acceptable;
        if ((study->ranked ? study->situations[i].rank : i + 1) <= MOST_SITUATIONS)
            json_array_append_new(situations, describe_situation(report, i));
    }
    json_t *json = json_pack("{si sb si si so sf si}", "replicates", (int)study->replicates, "ranked", study->ranked,
                             "count", (int)study->situation_count, "acceptable", acceptable, "situations", situations,
                             "clearShare", STUDY_CLEAR_SHARE, "enoughReplicates", STUDY_ENOUGH_REPLICATES);
    uint32_t sole = rank_sole_criterion(study);
    g_autofree uint32_t *order = rank_order(study);
    bool is_tie =
        study->situation_count > 1 && rank_is_tie(study, &study->situations[order[0]], &study->situations[order[1]]);
    json_object_set_new(json, "rankedBy", report_text(sole == NO_ID ? NULL : study->situations->criteria[sole].name));
    json_object_set_new(json, "isTie", json_boolean(is_tie));
    json_object_set_new(report->json, "study", json);
    return !study->ranked || study->replicates < 2 || add_bands(report, json);
}
