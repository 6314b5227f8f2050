#include "workbench/serve/run_account.h"

#include <math.h>

#include "base/secrets.h"
#include "db/store/steering.h"

enum { MOST_WARNINGS = 50, MOST_SUGGESTED = 2 };

static json_t *list_texts(const char *const *texts) {
    return report_texts(texts, texts ? g_strv_length((char **)texts) : 0);
}

static json_t *describe_pause(situ_run *run) {
    const situ_pause *pause;
    if (situ_run_state(run) != SITU_RUN_PAUSED || situ_run_pause(run, &pause) != SITU_OK)
        return json_null();
    const situ_resource *resource = pause->resource;
    const char *const flags[] = {"false", "true"};
    return json_pack(
        "{so so so so so so}", "path", report_text(resource->path), "time", report_time(pause->time), "question",
        report_text(pause->question), "text", report_text(pause->text), "unit", report_text(resource->unit), "words",
        resource->kind == SITU_FLAG ? report_texts(flags, 2) : report_texts(resource->words, resource->word_count));
}

/* If they cannot be worked out, the host is told why, and they have no values. */
static json_t *describe_criteria(situ_run *run) {
    static const char *const ways[] = {[BETTER_NEITHER] = NULL, [BETTER_LOWER] = "lower", [BETTER_HIGHER] = "higher"};
    const Model *model = runs_replay(run)->model;
    const situ_criteria *found = NULL;
    if (model->criterion_count && situ_run_state(run) == SITU_RUN_FINISHED)
        situ_run_criteria(run, &found);
    json_t *list = json_array();
    for (uint32_t i = 0; i < model->criterion_count; i++) {
        const Criterion *criterion = &model->criteria[i];
        json_array_append_new(
            list, json_pack("{so so so so so so so}", "name", report_text(criterion->name), "about",
                            report_text(criterion->about), "unit", report_text(criterion->probe.type->unit), "value",
                            report_number(found ? found->values[i] : NAN), "nominal", report_number(criterion->nominal),
                            "limit", report_number(criterion->limit), "better", report_text(ways[criterion->better])));
    }
    return list;
}

static json_t *describe_scores(situ_run *run) {
    const situ_scores *scores = NULL;
    if (runs_replay(run)->model->observation_count)
        situ_run_scores(run, &scores);
    json_t *list = json_array();
    for (size_t i = 0; scores && i < scores->count; i++) {
        const situ_score *score = scores->items[i];
        json_array_append_new(list, json_pack("{so so so sI so so so so so}", "name", report_text(score->name), "of",
                                              report_text(score->of), "unit",
                                              report_text(score->transform ? "" : score->unit), "count",
                                              (json_int_t)score->count, "nse", report_number(score->nse), "kge",
                                              report_number(score->kge), "rmse", report_number(score->rmse), "bias",
                                              report_number(score->bias), "problem", report_text(score->problem)));
    }
    return list;
}

/* The first recorded stocks, and then other recorded values that can change. */
static json_t *suggest_charts(const Plan *plan) {
    json_t *paths = json_array();
    for (int wants_stock = 1; wants_stock >= 0; wants_stock--)
        for (const Resource *resource = plan->resources;
             resource < plan->resources + plan->named_count && json_array_size(paths) < MOST_SUGGESTED; resource++)
            if (resource->recorded && resource->supply != SUPPLY_CONSTANT && resource->type->kind != VALUE_GEOMETRY &&
                (resource->supply == SUPPLY_STOCK) == wants_stock)
                json_array_append_new(paths, report_text(resource->path));
    return paths;
}

static bool add_warning(void *list, const LogEntry *entry) {
    if (entry->kind == LOG_WARNING)
        json_array_append_new(list,
                              json_pack("{so so}", "time", report_time(entry->time), "text", report_text(entry->text)));
    return json_array_size(list) < MOST_WARNINGS;
}

json_t *run_account(PageCall *call, situ_run *run) {
    static const char *const states[] = {[SITU_RUN_STOPPED] = "stopped",
                                         [SITU_RUN_FINISHED] = "finished",
                                         [SITU_RUN_PAUSED] = "paused",
                                         [SITU_RUN_FAILED] = "failed"};
    const Replay *replay = runs_replay(run);
    const StoredRun *stored = &replay->stored;
    json_t *warnings = json_array();
    if (!store_read_log(replay->store, stored->number, add_warning, warnings)) {
        json_decref(warnings);
        host_fail_store(call->host, SITU_FAILED, replay->store);
        return NULL;
    }
    g_autofree char *failure = stored->state == STATE_FAILED ? secrets_strip(stored->message) : NULL;
    return json_pack("{ss ss so so so so so so so so so so so so so}", "id", runs_id(run), "state",
                     states[situ_run_state(run)], "start", report_time(replay->plan->start), "end",
                     report_time(replay->plan->end), "reached", report_time(stored->reached), "branched",
                     report_time(stored->parent ? stored->branched : TIME_NONE), "settings",
                     list_texts(stored->settings), "choices", list_texts(stored->choices), "overrides",
                     list_texts(replay->overrides), "failure", report_text(failure), "pause", describe_pause(run),
                     "criteria", describe_criteria(run), "scores", describe_scores(run), "warnings", warnings,
                     "suggested", suggest_charts(replay->whole));
}
