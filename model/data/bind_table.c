#include "model/data/bind_table.h"

#include <math.h>
#include <string.h>

#include "model/data/bind_surface.h"
#include "model/data/data_column.h"
#include "model/data/placeholder.h"
#include "model/data/table_file.h"

const char *const TABLE_KEYS[] = {TABLE_FILE_KEYS, "x", "y", "columns", "unit", "beyond", "rising", NULL};

enum { MOST_BAD_ROWS = 5 };

/* A column of units is for `y`, unless it follows `x`, or `x` says by its `as` that it can take them. */
static bool open_axes(Model *model, const Node *spec, const Table *table, TableAxis *x, TableAxis *y) {
    size_t column = table_find_column(table, x->name->text);
    return table_axis_open(model, spec, table, x, number_column_find_units(spec, table, column) == column + 1) &&
           table_axis_open(model, spec, table, y,
                           !x->numbers.takes_row_units ||
                               number_column_find_units(spec, table, table_find_column(table, y->name->text)) !=
                                   x->numbers.request.unit_column);
}

/* Its `y` is read, and has a value. */
static bool read_row(Model *model, const Table *table, size_t row, TableAxis *x, TableAxis *y, size_t count) {
    Diagnostics *diagnostics = model->diagnostics;
    double *xs = x->values;
    if (!table_axis_cell(x, row, &xs[count]) ||
        !number_column_check_row((NumberColumn *[]){&x->numbers, &y->numbers}, 2, row))
        return false;
    if (isnan(xs[count]))
        return table_error(table, diagnostics, row, x->column, "this row has no number in column '%s'", x->name->text);
    if (count == 0)
        return true;
    bool x_grows = xs[count] > xs[count - 1];
    if (xs[count] == xs[count - 1] || x_grows != (xs[1] > xs[0]))
        return table_error(table, diagnostics, row, x->column,
                           "column '%s' must rise or fall strictly, but '%s' does not", x->name->text,
                           table_cell(table, row, x->column));
    double change = y->values[count] - y->values[count - 1];
    if (y->rising && (x_grows ? change < 0 : change > 0))
        return table_error(table, diagnostics, row, y->column, "column '%s' must rise with '%s', but '%s' does not",
                           y->name->text, x->name->text, table_cell(table, row, y->column));
    return true;
}

static void reverse(double *values, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        double first = values[i];
        values[i] = values[count - 1 - i];
        values[count - 1 - i] = first;
    }
}

/* The number of points; 0 after reporting. A row with no `y` belongs to another column's survey. */
static size_t read_points(Model *model, const Member *member, const Table *table, TableAxis *x, TableAxis *y) {
    size_t count = 0, bad_rows = 0;
    for (size_t row = 0; row < table_row_count(table) && bad_rows < MOST_BAD_ROWS; row++) {
        bool good = table_axis_cell(y, row, &y->values[count]);
        if (good && isnan(y->values[count]))
            continue;
        good = good && read_row(model, table, row, x, y, count);
        count += good;
        bad_rows += !good;
    }
    if (!bad_rows && count < 2)
        diagnostics_error(model->diagnostics, member->where, "table '%s' needs two rows or more, and %s gives it %zu",
                          member->name, table_origin(table), count);
    if (bad_rows || count < 2)
        return 0;
    if (x->values[1] < x->values[0]) {
        reverse(x->values, count);
        reverse(y->values, count);
    }
    return count;
}

static bool read_y(Model *model, const Member *member, const char *row_name, TableAxis *y) {
    const Node *columns = node_key(member->spec, "columns"), *unit = node_key(member->spec, "unit");
    if (columns && node_get(member->spec, "y"))
        return diagnostics_error(model->diagnostics, columns->where,
                                 "a table has 'y' for one column of values, or 'columns' for many, but not both");
    if (unit && !columns)
        return diagnostics_error(
            model->diagnostics, unit->where,
            "'unit' goes only with 'columns'; for one column of values, write 'y: COLUMN as UNIT'");
    return columns || table_axis_read(model, member, "y", row_name, y);
}

static bool is_free_of_dates(Model *model, const Table *table, const TableAxis *x) {
    size_t column = table_find_column(table, x->name->text);
    const char *cell = table_row_count(table) ? table_cell(table, 0, column) : "";
    if (!g_regex_match_simple("^\\d{4}-\\d\\d-\\d\\d", cell, 0, 0) || surface_has_days_as_dates(table, x))
        return true;
    table_error(table, model->diagnostics, 0, column, "'%s' in column '%s' is a date, and a table takes none", cell,
                x->name->text);
    diagnostics_hint(model->diagnostics, "write months or days of the year as text, such as 'Oct' or '01 Oct'; read a "
                                         "series of dates with 'data'");
    return false;
}

static const BoundTable *read_table(Model *model, const Member *member, const char *row_name) {
    const Node *spec = member->spec, *beyond = node_get(spec, "beyond"), *rising = node_get(spec, "rising");
    TableAxis x = {0}, y = {0};
    bool sound = node_check_keys(model->diagnostics, spec, TABLE_KEYS, "a table");
    sound &= table_axis_read(model, member, "x", row_name, &x);
    sound &= read_y(model, member, row_name, &y);
    sound &= !rising || node_flag(model->diagnostics, rising, "'rising'", &y.rising);
    if (beyond && g_strcmp0(beyond->text, "hold") != 0)
        sound = diagnostics_error(model->diagnostics, beyond->where, "'beyond' can only be 'hold'");
    if (!sound || !x.name)
        return NULL;
    TableRequest request = {.spec = spec,
                            .columns = (const Node *[]){x.name, y.name},
                            .column_count = y.name ? 2 : 1,
                            .row_name = row_name};
    g_autoptr(Table) table = table_file_open(model, request);
    if (!table || !is_free_of_dates(model, table, &x))
        return NULL;
    if (!y.name || surface_has_named_rows(table, &x)) {
        BoundTable bound = {.surface = bind_surface(model, member, table, &x, &y)};
        bound.y_unit = y.unit;
        return bound.surface ? arena_copy(model->arena, &bound, sizeof bound) : NULL;
    }
    size_t count = open_axes(model, spec, table, &x, &y) ? read_points(model, member, table, &x, &y) : 0;
    BoundTable bound = {{count, x.values, y.values, beyond != NULL, member->name, x.unit_text}, x.unit, y.unit, NULL};
    return count ? arena_copy(model->arena, &bound, sizeof bound) : NULL;
}

const BoundTable *bind_table(Model *model, TreeObject *object, const Member *table) {
    const char *row_name = placeholder_row_name(object);
    g_autofree char *use = g_strconcat("table ", table->name, NULL);
    DataMemo *memo = data_memo(model, table->spec, row_name, use);
    if (!memo->made)
        *memo = (DataMemo){true, read_table(model, table, row_name)};
    return memo->result;
}
