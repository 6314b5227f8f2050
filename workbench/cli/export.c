/* situ export: a run's rows as CSV, as a workbook or as map layers. */
#include <string.h>

#include "workbench/export/output.h"

static bool parse_coarsening(const char *every, const char *by, Coarsening *coarsening) {
    if (!every) {
        command_fail(STATUS_BAD_INPUT, "--by needs a period, such as --every 1mo");
        return false;
    }
    if (!command_parse_every(every, &coarsening->period))
        return false;
    for (coarsening->by = BY_MEAN; coarsening->by <= BY_LAST; coarsening->by++)
        if (!by || strcmp(by, export_statistic_name(coarsening->by)) == 0)
            return true;
    command_fail(STATUS_BAD_INPUT, "--by takes mean, total, min, max or last, not '%s'", by);
    return false;
}

static bool parse_time(const char *option, const char *text, Time zone, Time *time) {
    if (!text || time_parse(text, zone, time))
        return true;
    command_fail(STATUS_BAD_INPUT, "%s takes a date such as 2020-05-01 or 2020-05-01T06:00, not '%s'", option, text);
    return false;
}

static bool parse_span(Export *export, const char *from, const char *to) {
    Results *results = &export->results;
    export->span = (ExportSpan){TIME_NONE, TIME_NEVER};
    if (!parse_time("--from", from, results->model.zone, &export->span.from) ||
        !parse_time("--to", to, results->model.zone, &export->span.to))
        return false;
    if (export->span.from >= export->span.to) {
        command_fail(STATUS_BAD_INPUT, "--to %s must come after --from %s, since the export stops short of it", to,
                     from);
        return false;
    }
    results->limit = MIN(results->limit, export->span.to);
    return true;
}

/* With no format it prints. */
static ExitStatus export_run(Export *export, char **patterns, const ExportFormat *format) {
    export->has_patterns = *patterns != NULL;
    export->chosen = arena_array(export->arena, sizeof(uint32_t));
    export->named = arena_array(export->arena, sizeof(bool));
    if (!export_choose(export, patterns))
        return STATUS_BAD_INPUT;
    ExitStatus status = format ? output_write(export, format) : export_print_csv(export, stdout);
    if (status == STATUS_DONE)
        export_remark(export);
    return status;
}

static ExitStatus run_export(const Command *command, char **words) {
    g_autofree char *run_text = NULL, *every = NULL, *by = NULL, *from = NULL, *to = NULL, *output = NULL;
    gboolean wide = false, partial = false;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write a .csv, .xlsx or .gpkg file (default: print CSV)",
         "FILE"},
        {"run", 0, 0, G_OPTION_ARG_FILENAME, &run_text, "Which run (default: the latest)", "N"},
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from, "Begin at this time, with the values then in force", "TIME"},
        {"to", 0, 0, G_OPTION_ARG_FILENAME, &to, "Stop short of this time", "TIME"},
        {"wide", 0, 0, G_OPTION_ARG_NONE, &wide, "A line for each time and a column for each resource", NULL},
        {"every", 0, 0, G_OPTION_ARG_FILENAME, &every, "One value for each period, such as 1d or 1mo", "PERIOD"},
        {"by", 0, 0, G_OPTION_ARG_FILENAME, &by, "By mean (the default), total, min, max or last", "STATISTIC"},
        {"partial", 0, 0, G_OPTION_ARG_NONE, &partial, "Give totals even for periods in which data is missing", NULL},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status = STATUS_DONE;
    if (!command_parse(command, words, options, &status))
        return status;
    int64_t run = 0;
    Coarsening coarsening = {.partial = partial};
    const ExportFormat *format = output ? output_format(output) : NULL;
    if ((output && !format) || !command_parse_run(run_text, &run) ||
        ((every || by) && !parse_coarsening(every, by, &coarsening)))
        return STATUS_BAD_INPUT;
    Store *store = command_open_store(words[0], STORE_READ);
    if (!store)
        return STATUS_BAD_INPUT;
    Export export = {arena_new(), .coarsening = every ? &coarsening : NULL, .is_wide = wide, .output = output};
    if (!results_open(store, run, export.arena, &export.results))
        status = command_fail_store(STATUS_BAD_INPUT, store);
    else
        status = parse_span(&export, from, to) ? export_run(&export, words + 1, format) : STATUS_BAD_INPUT;
    arena_free(export.arena);
    store_close(store);
    return status;
}

const Command export_command = {
    .name = "export",
    .operands = "STORE [PATTERN...]",
    .summary = "Give a run's results as CSV, as a workbook or as map layers",
    .details = "A pattern is a resource's path, in which * stands for any text: 'pond.*'. The default is everything.\n"
               "Periods count from the run's start, and weigh each value by how long it held.",
    .least = 1,
    .most = G_MAXINT,
    .run = run_export,
};
