/* An export as a workbook: the results, a sheet on the run, and the tables of its study and its analyses. */
#include <math.h>
#include <string.h>

#include "db/store/views.h"
#include "workbench/export/wide.h"
#include "workbench/export/xlsx.h"

enum {
    MOST_CELLS = 50000000, /* so that a sheet stays below the 4 GB of a file in a plain archive */
    TIME_WIDTH = 21,
    NUMBER_WIDTH = 11,
    TEXT_WIDTH = 30,
};

typedef struct {
    Export *export;
    Xlsx *book;
} WorkbookWriter;

/* Reading is much quicker than writing, so a table that is too large is refused before any of it is written. */
static ExitStatus check_size(const Export *export) {
    if (export->chosen->len >= XLSX_MOST_COLUMNS)
        return command_fail(STATUS_BAD_INPUT,
                            "a sheet has room for %d resources, and not for %u: name fewer, or export to .csv",
                            XLSX_MOST_COLUMNS - 1, export->chosen->len);
    WideTable table = wide_open(export);
    int64_t lines = 0, cells = 0;
    for (; lines < XLSX_MOST_LINES && cells <= MOST_CELLS && wide_next_line(&table); lines++)
        for (guint i = 0; i < table.count; i++)
            cells += !isnan(table.values[i]);
    if (!wide_close(&table, NULL))
        return command_fail_store(STATUS_BAD_INPUT, export->results.store);
    if (lines < XLSX_MOST_LINES && cells <= MOST_CELLS)
        return STATUS_DONE;
    return command_fail(STATUS_BAD_INPUT,
                        "the results have more than the %d %s that a sheet can hold: give --every %s, or take a "
                        "part with --from and --to",
                        cells > MOST_CELLS ? MOST_CELLS : XLSX_MOST_LINES - 1, cells > MOST_CELLS ? "values" : "rows",
                        export->coarsening ? "a longer period" : "a period such as 1d");
}

static ExitStatus put_shape(const WorkbookWriter *writer, const Column *column, double key) {
    g_autofree char *wkt = export_read_shape(writer->export, key);
    if (!wkt)
        return command_fail_store(STATUS_BAD_INPUT, column->results->store);
    if (xlsx_put_text(writer->book, wkt))
        return STATUS_DONE;
    return command_fail(STATUS_BAD_INPUT,
                        "a shape of '%s' takes more than the %d characters that a cell can hold: name the other "
                        "resources, or export to .gpkg or .csv",
                        column->path, XLSX_LONGEST_TEXT);
}

static ExitStatus put_value(const WorkbookWriter *writer, const Column *column, double value) {
    char text[VALUE_TEXT_SIZE];
    if (isnan(value))
        xlsx_put_nothing(writer->book);
    else if (column->type.kind == VALUE_NUMBER)
        xlsx_put_number(writer->book, value);
    else if (column->type.kind == VALUE_FLAG)
        xlsx_put_flag(writer->book, value != 0);
    else if (column->type.kind == VALUE_DATE)
        xlsx_put_time(writer->book, (Time)value);
    else if (column->type.kind == VALUE_GEOMETRY)
        return put_shape(writer, column, value);
    else
        xlsx_put_text(writer->book, value_format(&column->type, value, text));
    return STATUS_DONE;
}

static ExitStatus write_results(const WorkbookWriter *writer) {
    Xlsx *book = writer->book;
    WideTable table = wide_open(writer->export);
    xlsx_add_sheet(book, "results");
    xlsx_put_heading(book, "time", TIME_WIDTH);
    for (guint i = 0; i < table.count; i++) {
        const Column *column = &table.columns[i];
        g_autofree char *heading =
            *column->type.unit ? g_strdup_printf("%s (%s)", column->path, column->type.unit) : g_strdup(column->path);
        xlsx_put_heading(book, heading, column->type.kind == VALUE_DATE ? TIME_WIDTH : NUMBER_WIDTH);
    }
    ExitStatus status = STATUS_DONE;
    while (status == STATUS_DONE && wide_next_line(&table)) {
        xlsx_next_line(book);
        xlsx_put_time(book, table.time);
        for (guint i = 0; status == STATUS_DONE && i < table.count; i++)
            status = put_value(writer, &table.columns[i], table.values[i]);
    }
    if (!wide_close(&table, writer->export) && status == STATUS_DONE)
        return command_fail_store(STATUS_BAD_INPUT, writer->export->results.store);
    return status;
}

static bool holds_times(const char *column) {
    return g_strv_contains((const char *[]){"time", "until", "reached", "branched", NULL}, column);
}

static void put_cell(Xlsx *book, const ViewCell *cell) {
    Time time = 0;
    if (!cell->text)
        xlsx_put_number(book, cell->number);
    else if (holds_times(cell->column) && time_parse(cell->text, 0, &time))
        xlsx_put_time(book, time);
    else
        xlsx_put_text(book, cell->text);
}

static Xlsx *begin_entry(Xlsx *book, const char *name) {
    xlsx_next_line(book);
    xlsx_put_text(book, name);
    return book;
}

/* The run's row of `runs` is turned on its side. The model's clock and the export's options follow it. */
static void write_run(const WorkbookWriter *writer, const ViewCell *cells, int count) {
    const Export *export = writer->export;
    const StoredModel *model = &export->results.model;
    Xlsx *book = writer->book;
    char text[TIME_TEXT_SIZE];
    xlsx_add_sheet(book, "run");
    xlsx_put_heading(book, "item", NUMBER_WIDTH);
    xlsx_put_heading(book, "value", TEXT_WIDTH);
    for (int i = 0; i < count; i++)
        if (cells[i].text || !isnan(cells[i].number))
            put_cell(begin_entry(book, cells[i].column), &cells[i]);
    if (model->about)
        xlsx_put_text(begin_entry(book, "about"), model->about);
    xlsx_put_time(begin_entry(book, "start"), model->start);
    xlsx_put_time(begin_entry(book, "end"), model->end);
    int minutes = (int)(ABS(model->zone) / TIME_MINUTE);
    g_snprintf(text, sizeof text, "UTC%c%02d:%02d", model->zone < 0 ? '-' : '+', minutes / 60, minutes % 60);
    xlsx_put_text(begin_entry(book, "zone"), text);
    if (export->span.from != TIME_NONE)
        xlsx_put_time(begin_entry(book, "from"), export->span.from);
    if (export->span.to != TIME_NEVER)
        xlsx_put_time(begin_entry(book, "to"), export->span.to);
    if (export->coarsening) {
        xlsx_put_text(begin_entry(book, "every"), duration_format(export->coarsening->period, text));
        xlsx_put_text(begin_entry(book, "by"), export_statistic_name(export->coarsening->by));
        if (export->coarsening->partial)
            xlsx_put_flag(begin_entry(book, "partial"), true);
    }
}

/* A view that fills its sheet goes on in another, such as `bands 2`. */
static void take_row(void *context, const char *view, size_t index, const ViewCell *cells, int count) {
    const WorkbookWriter *writer = context;
    if (strcmp(view, "runs") == 0) {
        write_run(writer, cells, count);
        return;
    }
    if (index % (XLSX_MOST_LINES - 1) == 0) {
        g_autofree char *name =
            index ? g_strdup_printf("%s %zu", view, index / (XLSX_MOST_LINES - 1) + 1) : g_strdup(view);
        xlsx_add_sheet(writer->book, name);
        for (int i = 0; i < count; i++)
            xlsx_put_heading(writer->book, cells[i].column, cells[i].text ? TIME_WIDTH : NUMBER_WIDTH);
    }
    xlsx_next_line(writer->book);
    for (int i = 0; i < count; i++)
        put_cell(writer->book, &cells[i]);
}

static ExitStatus write_workbook(Export *export, const char *path) {
    ExitStatus status = check_size(export);
    if (status != STATUS_DONE)
        return status;
    g_autofree char *why = NULL;
    WorkbookWriter writer = {export, xlsx_new(path, &why)};
    if (!writer.book)
        return command_fail(STATUS_FAILED, "%s", why);
    status = write_results(&writer);
    if (status == STATUS_DONE &&
        !store_read_views(export->results.store, export->results.run.number, take_row, &writer))
        status = command_fail_store(STATUS_BAD_INPUT, export->results.store);
    if (!xlsx_finish(writer.book, &why) && status == STATUS_DONE)
        return command_fail(STATUS_FAILED, "cannot write %s: %s", export->output, why);
    return status;
}

const ExportFormat workbook_format = {".xlsx", write_workbook, xlsx_is_own};
