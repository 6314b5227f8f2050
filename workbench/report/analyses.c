/* What fits, samples, sensitivities and optimisations have found, for the report. */
#include <string.h>

#include "db/store/analysis.h"
#include "workbench/report/parts.h"

enum { MOST_FINDINGS = 20000 };

static bool is_shown(const Report *report, int64_t run) {
    for (uint32_t i = 0; i < report->run_count; i++)
        if (report->runs[i].results.run.number == run)
            return true;
    return false;
}

static json_t *describe_list(const char *const *texts) {
    return report_texts(texts, texts ? g_strv_length((char **)texts) : 0);
}

/* The findings of the whole analysis come last, and are always kept. */
static json_t *describe_findings(const StoredAnalysis *analysis, size_t *left_out) {
    json_t *rows = json_array();
    bool is_full = false;
    for (size_t i = 0; i < analysis->finding_count; i++) {
        const Finding *finding = &analysis->findings[i];
        is_full |= i >= MOST_FINDINGS && strcmp(finding->name, finding[-1].name) != 0;
        if (is_full && *finding->name)
            ++*left_out;
        else
            json_array_append_new(rows,
                                  json_pack("[oooo]", report_text(finding->name), report_text(finding->quantity),
                                            finding->text ? report_text(finding->text) : report_number(finding->value),
                                            report_text(finding->unit)));
    }
    return rows;
}

/* The files that both runs read, but with other contents. */
static bool add_changed_files(Report *report, const StoredRun *run, const StoredRun *other, json_t *json) {
    const StoredFile *own = NULL, *others = NULL;
    size_t own_count = 0, other_count = 0;
    if (!store_read_files(report->store, run->archive, report->arena, &own, &own_count) ||
        !store_read_files(report->store, other->archive, report->arena, &others, &other_count))
        return false;
    g_autoptr(GHashTable) hashes = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < other_count; i++)
        g_hash_table_insert(hashes, (char *)others[i].name, (char *)others[i].sha256);
    json_t *changed = json_array();
    for (size_t i = 0; i < own_count; i++) {
        const char *hash = g_hash_table_lookup(hashes, own[i].name);
        if (hash && strcmp(hash, own[i].sha256) != 0)
            json_array_append_new(changed, report_text(own[i].name));
    }
    json_object_set_new(json, "changed", changed);
    return true;
}

static bool add_analysis(Report *report, const StoredAnalysis *analysis, json_t *list) {
    size_t left_out = 0;
    json_t *findings = describe_findings(analysis, &left_out);
    json_t *details = analysis->details ? json_loads(analysis->details, 0, NULL) : NULL;
    g_autofree char *seed = g_strdup_printf("%" G_GUINT64_FORMAT, analysis->seed);
    json_t *json = json_pack("{sI so so ss sb sb sI so sI so so}", "number", (json_int_t)analysis->number, "command",
                             report_text(analysis->command), "method", report_text(analysis->method), "seed", seed,
                             "isFinished", analysis->is_finished, "hasFailed", analysis->status != 0, "run",
                             (json_int_t)analysis->run, "findings", findings, "leftOut", (json_int_t)left_out,
                             "remarks", describe_list(analysis->remarks), "details", details ? details : json_object());
    json_array_append_new(list, json);
    if (!analysis->run)
        return true;
    Results results;
    if (!results_open(report->store, analysis->run, report->arena, &results))
        return false;
    json_object_update_new(json, json_pack("{so so so}", "file", report_text(results.run.file), "settings",
                                           describe_list(results.run.settings), "choices",
                                           describe_list(results.run.choices)));
    return add_changed_files(report, &results.run, &report->runs->results.run, json) &&
           (strcmp(analysis->command, "fit") != 0 || is_shown(report, analysis->run) ||
            report_add_observations(report, &results, json));
}

bool report_add_analyses(Report *report, bool takes_latest) {
    int64_t last = 0;
    if (!store_find_analysis(report->store, NULL, &last))
        return false;
    json_t *list = json_array();
    json_object_set_new(report->json, "analyses", list);
    g_autoptr(GHashTable) kinds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool sound = true;
    for (int64_t number = last; sound && number >= 1; number--) {
        Arena *arena = arena_new();
        StoredAnalysis analysis;
        if ((sound = store_read_analysis(report->store, number, arena, &analysis))) {
            const char *front = strcmp(analysis.method, "front") == 0 ? " front" : "";
            bool is_latest = analysis.is_finished ? g_hash_table_add(kinds, g_strconcat(analysis.command, front, NULL))
                                                  : number == last;
            if ((is_latest && takes_latest) || is_shown(report, analysis.run))
                sound = add_analysis(report, &analysis, list);
        }
        arena_free(arena);
    }
    return sound;
}

bool report_find_lone_analysis(Report *report, const char **command) {
    int64_t runs = 0, last = 0;
    StoredAnalysis analysis = {0};
    bool sound = store_count_runs(report->store, &runs) && store_find_analysis(report->store, NULL, &last) &&
                 (runs || !last || store_read_analysis(report->store, last, report->arena, &analysis));
    *command = analysis.command;
    return sound;
}
