/* An export as CSV, long or wide. */
#include <errno.h>
#include <math.h>

#include "workbench/cli/csv_writer.h"
#include "workbench/export/wide.h"

static bool put_value(const Export *export, Csv *csv, const Column *column, double value, char after) {
    if (column->type.kind != VALUE_GEOMETRY) {
        csv_put_value(csv, &column->type, value, after);
        return true;
    }
    g_autofree char *wkt = export_read_shape(export, value);
    if (wkt)
        csv_put_text(csv, wkt, after);
    return wkt != NULL;
}

static bool write_long(Export *export, Csv *csv) {
    bool sound = true;
    fputs("time,resource,value,unit\n", csv->stream);
    for (guint i = 0; sound && i < export->chosen->len; i++) {
        Column column = export_open_column(export, i, 1);
        for (StoredSample sample; sound && !ferror_unlocked(csv->stream) && column_next(&column, &sample);) {
            csv_put_time(csv, sample.time, ',');
            csv_put_text(csv, column.path, ',');
            sound = put_value(export, csv, &column, sample.value, ',');
            csv_put_text(csv, column.type.unit, '\n');
        }
        sound &= export_finish_column(export, &column);
    }
    return sound;
}

/* A wide table has no place for them. */
static void tell_units_of_totals(const Export *export, const WideTable *table) {
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < table->count; i++) {
        const Column *column = &table->columns[i];
        const char *unit = export->results.model.resources[column->resource].type.unit;
        if (g_hash_table_add(told, (void *)unit))
            fprintf(stderr, "situ: totals of %s are in %s\n", *unit ? unit : "plain numbers",
                    *column->type.unit ? column->type.unit : "plain numbers");
    }
}

static bool write_wide(Export *export, Csv *csv) {
    WideTable table = wide_open(export);
    csv_put_text(csv, "time", table.count ? ',' : '\n');
    for (guint i = 0; i < table.count; i++)
        csv_put_text(csv, table.columns[i].path, i + 1 < table.count ? ',' : '\n');
    if (export->coarsening && export->coarsening->by == BY_TOTAL)
        tell_units_of_totals(export, &table);
    bool sound = true;
    while (sound && !ferror(csv->stream) && wide_next_line(&table)) {
        csv_put_time(csv, table.time, ',');
        for (guint i = 0; sound && i < table.count; i++) {
            char after = i + 1 < table.count ? ',' : '\n';
            if (isnan(table.values[i]))
                csv_put_text(csv, "", after);
            else
                sound = put_value(export, csv, &table.columns[i], table.values[i], after);
        }
    }
    return wide_close(&table, export) && sound;
}

ExitStatus export_print_csv(Export *export, FILE *stream) {
    Csv csv = csv_start(stream);
    bool sound = export->is_wide ? write_wide(export, &csv) : write_long(export, &csv);
    csv_finish(&csv);
    return sound ? STATUS_DONE : command_fail_store(STATUS_BAD_INPUT, export->results.store);
}

static ExitStatus write_csv(Export *export, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file)
        return command_fail(STATUS_FAILED, "cannot write %s: %s", export->output, g_strerror(errno));
    ExitStatus status = export_print_csv(export, file);
    bool is_whole = !ferror(file);
    if ((fclose(file) != 0 || !is_whole) && status == STATUS_DONE)
        return command_fail(STATUS_FAILED, "cannot write %s: %s", export->output, g_strerror(errno));
    return status;
}

/* A file of answers has other headings, and a table that someone has typed seldom has such stamps. */
static bool recognises_csv(const char *path) {
    enum { HEAD_BYTES = 1 << 26 };
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    g_autoptr(GRegex) head = g_regex_new("\\Atime(,resource,value,unit|(?!,resource,)(,[^\r\n]*+)?)\n"
                                         "(\\z|-?\\d{4,5}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d[,.])",
                                         G_REGEX_RAW, 0, NULL);
    return file && g_regex_match_full(head, g_mapped_file_get_contents(file),
                                      (gssize)MIN(g_mapped_file_get_length(file), HEAD_BYTES), 0, 0, NULL, NULL);
}

const ExportFormat csv_format = {".csv", write_csv, recognises_csv};
