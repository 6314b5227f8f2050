#include "model/data/table_axis.h"

#include <string.h>

#include "model/data/placeholder.h"
#include "model/data/table_file.h"

bool table_axis_read(Model *model, const Member *member, const char *key, const char *row_name, TableAxis *axis) {
    const Node *node = node_get(member->spec, key);
    if (!node)
        return diagnostics_error(model->diagnostics, member->where, "table '%s' needs '%s: COLUMN as UNIT'",
                                 member->name, key);
    if (!(node = placeholder_fill(model, node, row_name, *key == 'x' ? "'x'" : "'y'")))
        return false;
    const char *as = g_strrstr(node->text, " as ");
    size_t length = as ? (size_t)(as - node->text) : strlen(node->text);
    axis->name = node_scalar(model->arena, g_strchomp(arena_text(model->arena, node->text, length)), node->where);
    axis->unit_text = as ? as + 3 + strspn(as + 3, " ") : "";
    g_autofree char *why = NULL;
    axis->unit = unit_parse(model->units, axis->unit_text, &why);
    return axis->unit || diagnostics_error(model->diagnostics, node_location_at(node, length + 4), "%s", why);
}

bool table_axis_open(Model *model, const Node *spec, const Table *table, TableAxis *axis, bool is_free) {
    axis->column = table_find_column(table, axis->name->text);
    axis->values = ARENA_NEW(model->arena, double, table_row_count(table));
    size_t units = number_column_find_units(spec, table, axis->column);
    NumberRequest request = {.spec = spec,
                             .table = table,
                             .column = axis->column,
                             .mark = table_file_decimal_mark(model, spec, table, axis->column),
                             .wanted = *axis->unit_text ? axis->unit_text : NULL,
                             .cure =
                                 "say what the column holds with 'as UNIT' after its name, and add as_written: true",
                             .unit_column = *axis->unit_text || is_free ? units : TABLE_NO_COLUMN,
                             .shares_units = true};
    if (!request.mark || !number_column_open(&axis->numbers, model, request))
        return false;
    axis->unit_text = axis->numbers.unit ? axis->numbers.unit_text : "";
    axis->unit = axis->numbers.unit ? axis->numbers.unit : axis->unit;
    return true;
}

bool table_axis_cell(TableAxis *axis, size_t row, double *number) {
    NumberCell cell;
    if (!number_column_read(&axis->numbers, row, &cell))
        return false;
    *number = cell.value;
    return !cell.is_likely_code || no_value_refuse(&axis->numbers.codes, row);
}
