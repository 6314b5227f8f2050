#include "workbench/export/wide.h"

#include <math.h>

static StoredSample next_or_never(Column *column) {
    StoredSample sample;
    return column_next(column, &sample) ? sample : (StoredSample){.time = TIME_NEVER};
}

WideTable wide_open(const Export *export) {
    guint count = export->chosen->len;
    WideTable table = {.count = count,
                       .columns = g_new(Column, count),
                       .values = g_new(double, count),
                       .next = g_new(StoredSample, count),
                       .later = TIME_NEVER};
    for (guint i = 0; i < count; i++) {
        table.columns[i] = export_open_column(export, i, count);
        table.next[i] = next_or_never(&table.columns[i]);
        table.later = MIN(table.later, table.next[i].time);
    }
    return table;
}

bool wide_next_line(WideTable *table) {
    if (table->later == TIME_NEVER)
        return false;
    table->time = table->later;
    table->later = TIME_NEVER;
    for (guint i = 0; i < table->count; i++) {
        table->values[i] = NAN;
        if (table->next[i].time == table->time) {
            table->values[i] = table->next[i].value;
            table->next[i] = next_or_never(&table->columns[i]);
        }
        table->later = MIN(table->later, table->next[i].time);
    }
    return true;
}

bool wide_close(WideTable *table, Export *export) {
    bool sound = true;
    for (guint i = 0; i < table->count; i++)
        sound &= export ? export_finish_column(export, &table->columns[i]) : column_close(&table->columns[i]);
    g_free(table->columns);
    g_free(table->values);
    g_free(table->next);
    return sound;
}
