/* situ report */
#include <string.h>

#include "workbench/cli/command.h"
#include "workbench/report/page_file.h"
#include "workbench/report/parts.h"

static ExitStatus gather(Report *report, const GArray *numbers) {
    const char *unfinished = NULL;
    if (!report_find_lone_analysis(report, &unfinished))
        return command_fail_store(STATUS_BAD_INPUT, report->store);
    if (unfinished)
        return command_fail(
            STATUS_BAD_INPUT,
            "%s holds only an analysis with no result: if it was interrupted, the same 'situ %s' goes on",
            store_path(report->store), unfinished);
    if (!report_choose_runs(report, (const int64_t *)numbers->data, numbers->len))
        return command_fail_store(STATUS_BAD_INPUT, report->store);
    const char *idle = report_idle_pattern(report);
    if (idle)
        return command_fail(STATUS_BAD_INPUT, "no resource matches '%s'", idle);
    if (!report_gather(report, !numbers->len))
        return command_fail_store(STATUS_BAD_INPUT, report->store);
    if (report->runs->unchosen)
        command_warn("the page has no room for %u of the resources: choose with patterns such as 'pond.*'",
                     report->runs->unchosen);
    return STATUS_DONE;
}

static char *default_output(const char *store) {
    size_t length = strlen(store) - (g_str_has_suffix(store, ".gpkg") ? strlen(".gpkg") : 0);
    return g_strdup_printf("%.*s.html", (int)length, store);
}

static ExitStatus make_report(char *const *operands, const GArray *numbers, const char *output, bool budgets) {
    if (!page_file_check(command_host(), output))
        return STATUS_BAD_INPUT;
    Store *store = command_open_store(operands[0], STORE_READ);
    if (!store)
        return STATUS_BAD_INPUT;
    Report report = {store, arena_new(), operands + 1, .pool = pool_start(), .json = json_object()};
    ExitStatus status = gather(&report, numbers);
    store_close(g_steal_pointer(&report.store));
    if (status == STATUS_DONE && budgets && !report_add_budgets(&report, operands[0]))
        status = STATUS_INTERRUPTED;
    if (status == STATUS_DONE) {
        g_autoptr(GString) page = report_page(&report);
        g_autofree char *size = g_format_size(page->len);
        if ((status = page_file_write(command_host(), output, page)) == STATUS_DONE)
            fprintf(stderr, "situ: wrote %s (%s)\n", output, size);
    }
    report_finish(&report);
    return status;
}

static ExitStatus run_report(const Command *command, char **words) {
    g_autofree char *output = NULL;
    g_auto(GStrv) runs = NULL;
    gboolean budgets = true;
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "The page (default: the store's name with .html)", "FILE"},
        {"run", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &runs, "Which run (default: the latest); repeat it to overlay", "N"},
        {"no-budgets", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &budgets,
         "Do not repeat the runs to work out budgets", NULL},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status = STATUS_DONE;
    if (!command_parse(command, words, options, &status))
        return status;
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(int64_t));
    for (char **run = runs; run && *run; run++) {
        int64_t number = 0;
        if (!command_parse_run(*run, &number))
            return STATUS_BAD_INPUT;
        g_array_append_val(numbers, number);
    }
    if (!output)
        output = default_output(words[0]);
    return make_report(words, numbers, strcmp(output, "-") == 0 ? "/dev/stdout" : output, budgets);
}

const Command report_command = {
    .name = "report",
    .operands = "STORE [PATTERN...]",
    .summary = "Write one offline page: the ranking, a map, charts and the process graph",
    .details = "The page shows a run with its branches, or the study that it belongs to. A pattern such as 'pond.*'\n"
               "chooses resources; the fewer they are, the more of their rows are kept.",
    .least = 1,
    .most = G_MAXINT,
    .replays = true,
    .run = run_report,
};
