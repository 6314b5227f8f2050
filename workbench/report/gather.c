/* Gathers all that a page shows of the runs that were chosen. */
#include "base/version.h"
#include "workbench/report/parts.h"

bool report_gather(Report *report, bool takes_latest) {
    g_autofree char *name = g_path_get_basename(store_path(report->store));
    json_object_update_new(
        report->json,
        json_pack("{so ss so}", "store", report_text(name), "version", SITU_VERSION, "patterns",
                  report_texts((const char *const *)report->patterns, g_strv_length((char **)report->patterns))));
    bool sound = true;
    for (ShownRun *run = report->runs; sound && run < report->runs + report->run_count; run++) {
        report_choose_resources(report, run);
        sound = report_add_record(report, run) && report_add_structure(report, run) &&
                report_add_observations(report, &run->results, run->json) && report_add_distributions(report, run);
    }
    return sound && report_add_study(report) && report_add_analyses(report, takes_latest) &&
           report_add_series(report) && report_add_shapes(report);
}

void report_finish(Report *report) {
    store_close(report->store);
    json_decref(report->json);
    pool_finish(&report->pool);
    arena_free(report->arena);
}
