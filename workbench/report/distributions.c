/* How a study's criteria are distributed over the replicates of each situation that the report shows. */
#include <math.h>

#include "db/store/study_write.h"
#include "engine/study/statistics.h"
#include "workbench/report/parts.h"

enum { QUANTILE_STEPS = 100, MOST_CRITERIA = 40 };

static json_t *describe_estimate(Estimate estimate) {
    json_t *json = json_pack("{so}", "value", report_number(estimate.value));
    if (!isnan(estimate.low))
        json_object_update_new(
            json, json_pack("{so so}", "low", report_number(estimate.low), "high", report_number(estimate.high)));
    return json;
}

static json_t *describe_distribution(const StudyCriterion *c, const double *sorted, size_t count, double worth) {
    json_t *quantiles = json_array();
    for (int step = 0; step <= QUANTILE_STEPS; step++)
        json_array_append_new(quantiles,
                              report_number(statistics_percentile(sorted, count, 100.0 * step / QUANTILE_STEPS).value));
    bool high_is_bad = c->better ? c->better < 0 : c->limit > c->nominal;
    size_t beyond = 0;
    for (size_t i = 0; i < count; i++)
        beyond += high_is_bad ? sorted[i] > c->limit : sorted[i] < c->limit;
    return json_pack("{so sb sb so so so so so}", "quantiles", quantiles, "isCondition", c->is_condition, "highIsBad",
                     high_is_bad, "beyond",
                     isnan(c->limit) ? json_null() : describe_estimate(statistics_share(beyond, count, worth)), "mean",
                     describe_estimate(statistics_join(sorted, count, worth, NAN, c->is_condition)), "p5",
                     describe_estimate(statistics_join(sorted, count, worth, 5, c->is_condition)), "p50",
                     describe_estimate(statistics_join(sorted, count, worth, 50, c->is_condition)), "p95",
                     describe_estimate(statistics_join(sorted, count, worth, 95, c->is_condition)));
}

bool report_add_distributions(Report *report, ShownRun *run) {
    const Study *study = &report->study;
    if (!study->ranked || study->replicates < 2 || run->situation == NO_ID ||
        study->situations[run->situation].unfinished)
        return true;
    g_autofree double *values = g_new(double, (size_t)study->criterion_count * study->replicates);
    if (!store_read_values(report->store, study, run->situation, values))
        return false;
    json_t *list = json_array();
    for (uint32_t i = 0; i < MIN(study->criterion_count, MOST_CRITERIA); i++) {
        double *own = values + (size_t)i * study->replicates;
        const StudyCriterion *criterion = &study->situations[run->situation].criteria[i];
        double worth = statistics_worth(own, study->replicates, criterion->cycle);
        statistics_sort(own, study->replicates);
        json_array_append_new(list, describe_distribution(criterion, own, study->replicates, worth));
    }
    json_object_set_new(run->json, "distributions", list);
    return true;
}
