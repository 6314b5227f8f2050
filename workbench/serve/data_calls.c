/* Shows a data file as it is written, and what a model would make of it: see page/data_picker.js. */
#include <math.h>

#include "engine/edit/sites.h"
#include "model/data/table_formats.h"
#include "model/data/table_text.h"
#include "tables/sheet.h"
#include "workbench/serve/edit_form.h"
#include "workbench/serve/outline_model.h"

enum { SHOWN_ROWS = 60, SHOWN_COLUMNS = 200, MOST_POINTS = 50000 };

static json_t *grid_json(const Grid *grid) {
    json_t *rows = json_array();
    for (size_t row = 0; row < MIN(grid_row_count(grid), SHOWN_ROWS); row++) {
        json_t *cells = json_array();
        for (size_t column = 0; column < MIN(grid->column_count, SHOWN_COLUMNS); column++)
            json_array_append_new(cells, report_text(row ? grid_cell(grid, row, column) : grid_heading(grid, column)));
        json_array_append_new(rows, json_pack("{si so}", "line", (int)grid_row(grid, row)->line, "cells", cells));
    }
    return json_pack("{so sI ss#}", "rows", rows, "count", (json_int_t)grid_row_count(grid) - 1, "separator",
                     &grid->separator, grid->separator ? 1 : 0);
}

/* No column is known yet, so it takes the likeliest heading, and then the rows under that. */
static const Grid *read_grid(TableText *text, Diagnostics *diagnostics, const char *heading) {
    uint32_t line = !heading                        ? HEADING_SOUGHT
                    : g_str_equal(heading, "false") ? HEADING_NONE
                                                    : (uint32_t)g_ascii_strtoull(heading, NULL, 10);
    Wanted wanted = {.names = KEYS("\n"), .count = 1, .heading = line};
    const Grid *grid = table_text_grid(text, diagnostics, wanted, (Location){0});
    if (!grid || line == HEADING_NONE)
        return grid;
    wanted.names = KEYS(grid_heading(grid, MAX(grid_named_columns(grid), 1) - 1));
    return table_text_grid(text, diagnostics, wanted, (Location){0});
}

/* The keys are those of a model's `data`. It gives the first `rows`, the heading among them, and a workbook's `sheets`.
 */
static json_t *show_cells(PageCall *call, json_t *arguments) {
    const char *file = NULL, *separator = page_call_string(arguments, "separator"),
               *option = page_call_string(arguments, "encoding");
    if (!page_call_unpack(call, arguments, "{ss}", "file", &file))
        return NULL;
    g_autoptr(Draft) draft = draft_new(call->host, NULL, NULL);
    g_autofree char *why = NULL;
    bool is_workbook = g_regex_match_simple("\\.xls[xm]$", file, G_REGEX_CASELESS, 0);
    DelimitedSource source = {.kind = is_workbook ? GRID_SHEET : GRID_TEXT,
                              .path = archive_resolve(draft->originals, NULL, file)};
    if (separator)
        source.separator = (char)(g_str_equal(separator, "tab")     ? '\t'
                                  : g_str_equal(separator, "space") ? ' '
                                                                    : *separator);
    g_autoptr(GArray) sheets =
        is_workbook ? table_formats_read_sheets(draft->originals, source.path, NULL, &why) : NULL;
    json_auto_t *names = json_array();
    for (guint i = 0; sheets && i < sheets->len; i++)
        json_array_append_new(names, report_text(g_array_index(sheets, SheetText, i).name));
    if (is_workbook)
        option = page_call_string(arguments, "sheet") ? page_call_string(arguments, "sheet")
                                                      : json_string_value(json_array_get(names, 0));
    Diagnostics *diagnostics = diagnostics_new(draft->originals);
    TableText *text = table_text_read(diagnostics, draft->originals, source, option);
    const Grid *grid = text ? read_grid(text, diagnostics, page_call_string(arguments, "heading")) : NULL;
    g_autofree char *error = diagnostics_first_error(diagnostics);
    json_t *answer = grid ? grid_json(grid) : page_call_fail(call, "%s", error ? error : "the file has no rows");
    json_object_set(answer, "sheets", names);
    g_clear_pointer(&text, table_text_free);
    diagnostics_free(diagnostics);
    return answer;
}

static void add_problem(void *problems, Diagnostic message) {
    bool is_in_data = message.where.file && !g_str_has_suffix(message.where.file, ".yaml");
    json_array_append_new(
        problems, json_pack("{ss si so}", "severity", message.severity == SITU_ERROR ? "error" : "warning", "line",
                            is_in_data ? (int)message.where.line : 0, "text", report_text(message.text)));
}

/* A long record is thinned, but for the rows whose cells are shown. */
static json_t *series_json(const Series *series) {
    json_t *rows = json_array();
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0, stride = series->count / MOST_POINTS + 1; i < series->count; i++) {
        least = MIN(least, series->values[i]);
        most = MAX(most, series->values[i]);
        if (i % stride == 0 || i + 1 == series->count || (series->lines[i] && series->lines[i] < 2 * SHOWN_ROWS))
            json_array_append_new(
                rows, json_pack("[f f i]", (double)series->times[i] / 1000, series->values[i], (int)series->lines[i]));
    }
    char lasts[TIME_TEXT_SIZE];
    return json_pack("{so sI ss sf sf}", "rows", rows, "count", (json_int_t)series->count, "lasts",
                     duration_format(series->lasts, lasts), "least", least, "most", most);
}

static json_t *time_of(const Model *model) {
    char start[TIME_TEXT_SIZE], end[TIME_TEXT_SIZE];
    bool is_known = model && model->plan.start != TIME_NONE && model->plan.end > model->plan.start;
    return json_pack("{ss ss so*}", "start", is_known ? time_format(model->plan.start, start) : "2000-01-01", "end",
                     is_known ? time_format(model->plan.end, end) : "2000-01-02", "zone",
                     model ? edit_node_json(sites_follow(model->tree.root, KEYS("time", "zone"))) : NULL);
}

/* Loads a model that has only this resource or table, over the time of the open one. */
static json_t *try_reading(PageCall *call, json_t *arguments) {
    const char *section = NULL, *name = NULL;
    json_t *spec = NULL;
    if (!page_call_unpack(call, arguments, "{ss ss so}", "section", &section, "name", &name, "spec", &spec))
        return NULL;
    const Catalogue *open = outline_model_get(call, arguments);
    json_auto_t *root =
        json_pack("{ss so s{sO}}", "situ", "1", "time", time_of(open ? open->model : NULL), section, name, spec);
    g_autofree char *text = json_dumps(root, 0);
    g_autoptr(Draft) draft = draft_new(call->host, NULL, NULL);
    const Catalogue *catalogue = draft_load_as(draft, text ? text : "", NULL, true);
    if (!catalogue)
        return NULL;
    Model *model = catalogue->model;
    TreeObject *object = model->tree.objects.items[0];
    if (object->tables.count)
        table_of(model, object, object->tables.items);
    const Series *series = model->plan.resource_count ? model->plan.resources[0].details->series : NULL;
    json_t *problems = json_array();
    diagnostics_visit(model->diagnostics, add_problem, problems);
    return json_pack("{so so*}", "problems", problems, "series", series && series->count ? series_json(series) : NULL);
}

const PageCallEntry data_calls[] = {
    {"data_cells", IN_CHECK_WORKER, show_cells},
    {"data_reading", IN_CHECK_WORKER, try_reading},
    {0},
};
