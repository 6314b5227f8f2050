/* Reads the results of studies and analyses from the model's store, as a report does, and saves the report itself. A
 * result is known by one of its runs. */
#include "db/store/analysis.h"
#include "engine/loading.h"
#include "workbench/cli/request.h"
#include "workbench/report/page_file.h"
#include "workbench/serve/call.h"

/* The name of the model's store, to g_free(). NULL after saying why it cannot be used. */
static char *name_store(PageCall *call, json_t *arguments) {
    const char *model = NULL;
    g_autofree char *store =
        page_call_unpack(call, arguments, "{ss}", "model", &model) ? request_default_store(model) : NULL;
    return store && page_call_allows(call, store) ? g_steal_pointer(&store) : NULL;
}

/* The run of the latest study, and of the latest analysis of each kind. */
static bool find_latest(Store *store, Arena *arena, json_t *latest) {
    int64_t number = 0;
    Study study = {0};
    if (!store_find_study(store, 0, &number) || (number && !store_read_study(store, number, arena, &study)) ||
        !store_find_analysis(store, NULL, &number))
        return false;
    if (study.ranked && study.situations[0].run)
        json_object_set_new(latest, "compare", json_integer(study.situations[0].run));
    for (; number >= 1; number--) {
        Arena *own = arena_new();
        StoredAnalysis analysis;
        bool is_read = store_read_analysis(store, number, own, &analysis);
        if (is_read && analysis.run && !json_object_get(latest, analysis.command))
            json_object_set_new(latest, analysis.command, json_integer(analysis.run));
        arena_free(own);
        if (!is_read)
            return false;
    }
    return true;
}

/* Gives {store, latest}, where `latest` has a run for each command that has a result. */
static json_t *list_results(PageCall *call, json_t *arguments) {
    g_autofree char *path = name_store(call, arguments);
    if (!path)
        return NULL;
    json_t *latest = json_object();
    json_auto_t *answer = json_pack("{so so}", "store", report_text(path), "latest", latest);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return json_incref(answer);
    Store *store = host_open_store(call->host, path, STORE_READ);
    Arena *arena = arena_new();
    bool sound = store && (find_latest(store, arena, latest) || !host_fail_store(call->host, SITU_FAILED, store));
    arena_free(arena);
    store_close(store);
    return sound ? json_incref(answer) : NULL;
}

/* {run} gives {changed}: the files that differ from those that the run read. */
static json_t *list_changed(PageCall *call, json_t *arguments) {
    json_int_t number = 0;
    g_autofree char *path =
        page_call_unpack(call, arguments, "{sI}", "run", &number) ? name_store(call, arguments) : NULL;
    Store *store = path ? host_open_store(call->host, path, STORE_READ) : NULL;
    if (!store)
        return NULL;
    Arena *arena = arena_new();
    StoredRun run;
    bool is_read = store_read_run(store, number, arena, &run) || !host_fail_store(call->host, SITU_FAILED, store);
    Archive *archive = is_read ? loading_stored_archive(call->host, store, &run) : NULL;
    json_t *changed = archive ? json_array() : NULL;
    for (size_t i = 0; archive && i < archive_count(archive); i++)
        if (archive_entry_changed(archive, i))
            json_array_append_new(changed, report_text(archive_entry(archive, i).name));
    archive_free(archive);
    arena_free(arena);
    store_close(store);
    return changed ? json_pack("{so}", "changed", changed) : NULL;
}

/* Gathers the report of the arguments' `run`. False after saying why not. Call report_finish() in either case. */
static bool gather_report(PageCall *call, json_t *arguments, const char *path, Report *report) {
    static char *const no_patterns[] = {NULL};
    int64_t run = json_integer_value(json_object_get(arguments, "run"));
    report->arena = arena_new();
    report->patterns = no_patterns;
    report->pool = pool_start();
    report->json = json_object();
    report->store = path ? host_open_store(call->host, path, STORE_READ) : NULL;
    return report->store && ((report_choose_runs(report, &run, 1) &&
                              report_gather(report, json_is_true(json_object_get(arguments, "withOthers")))) ||
                             !host_fail_store(call->host, SITU_FAILED, report->store));
}

/* {run} gives {report, pool}, for unpackReport(). It has only the series that the pane charts. */
static json_t *give_result(PageCall *call, json_t *arguments) {
    g_autofree char *path = name_store(call, arguments);
    Report report = {.is_brief = true};
    json_t *answer = gather_report(call, arguments, path, &report)
                         ? json_pack("{sO so}", "report", report.json, "pool", pool_values(&report.pool))
                         : NULL;
    report_finish(&report);
    return answer;
}

/* {run, file, withOthers, withBudgets} writes the report, and gives its {size}. */
static json_t *save_report(PageCall *call, json_t *arguments) {
    const char *file = NULL;
    if (!page_call_unpack(call, arguments, "{ss}", "file", &file) || !page_call_allows(call, file))
        return NULL;
    if (!g_str_has_suffix(file, ".html"))
        return page_call_fail(call, "the name of a report ends in .html");
    if (!page_file_check(call->host, file))
        return NULL;
    g_autofree char *path = name_store(call, arguments);
    Report report = {0};
    bool sound = gather_report(call, arguments, path, &report);
    store_close(g_steal_pointer(&report.store));
    if (sound && json_is_true(json_object_get(arguments, "withBudgets")))
        sound = report_add_budgets(&report, path);
    g_autoptr(GString) page = sound && !host_is_interrupted(call->host) ? report_page(&report) : NULL;
    report_finish(&report);
    return page && page_file_write(call->host, file, page) == STATUS_DONE
               ? json_pack("{sI}", "size", (json_int_t)page->len)
               : NULL;
}

/* All but the last are quick, and must not wait for a study. */
const PageCallEntry finding_calls[] = {
    {"decide_latest", IN_RUN_WORKER, list_results},
    {"decide_changed", IN_RUN_WORKER, list_changed},
    {"decide_result", IN_RUN_WORKER, give_result},
    {"decide_save_report", IN_STUDY_WORKER, save_report},
    {0},
};
