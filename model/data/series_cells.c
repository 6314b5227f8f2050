#include "model/data/series_cells.h"

#include <math.h>

#include "model/data/data_column.h"
#include "model/data/number_column.h"
#include "model/data/table_file.h"

enum { MOST_BAD_ROWS = 5 };

typedef struct {
    Model *model;
    const SeriesKeys *keys;
    const Table *table;
    SeriesCells *result;
    size_t column;
    NumberColumn numbers;
    Time *dates; /* of a column of dates */
} Cells;

size_t series_cells_time_column(const SeriesKeys *keys, const Table *table) {
    return keys->time_count ? table_find_column(table, keys->columns[1]->text) : 0;
}

static bool read_number(Cells *cells, size_t row, double *value) {
    NumberCell cell;
    if (!number_column_read(&cells->numbers, row, &cell))
        return false;
    *value = cell.is_below_limit ? cell.value * cells->keys->below_limit : cell.value;
    if (cell.is_likely_code)
        g_array_append_vals(cells->result->codes, &(Sample){.value = *value, .row = (uint32_t)row}, 1);
    if (!cell.is_below_limit || !isnan(*value))
        return true;
    table_error(cells->table, cells->model->diagnostics, row, cells->column, "'%s' is below a limit of detection",
                table_cell(cells->table, row, cells->column));
    diagnostics_hint(cells->model->diagnostics, "say what it counts as: below_limit: 0.5 takes half the limit");
    return false;
}

static bool read_word(const Cells *cells, size_t row, const char *cell, double *value) {
    g_autofree char *why = NULL;
    const char *word = table_cell_is_missing(cell) ? cell : data_column_respell(cell, cells->keys->type);
    bool is_word = units_parse_value(cells->model->units, cells->keys->type, 0, word, value, &why);
    if (no_value_is_text(&cells->result->no_value, cell) && !(is_word && table_cell_is_missing(cell)))
        *value = NAN;
    else if (!is_word)
        return table_error(cells->table, cells->model->diagnostics, row, cells->column, "%s", why);
    return true;
}

static bool read_value(Cells *cells, size_t row, double *value) {
    if (cells->dates) {
        *value = cells->dates[row] == TIME_NONE ? NAN : (double)cells->dates[row];
        return true;
    }
    if (cells->keys->type->kind == VALUE_NUMBER)
        return read_number(cells, row, value);
    return read_word(cells, row, table_cell(cells->table, row, cells->column), value);
}

static bool find_columns(Cells *cells, TimeColumns *times) {
    const SeriesKeys *keys = cells->keys;
    const Table *table = cells->table;
    for (size_t i = 0; i < keys->time_count; i++)
        times->columns[i] = table_find_column(table, keys->columns[1 + i]->text);
    if (!keys->columns[0] && (table_column_count(table) != 2 || keys->time_count > 1))
        return diagnostics_error(
            cells->model->diagnostics, node_get(keys->data, "query")->where,
            "the query must give two columns, a time and a value, unless 'column' names the value");
    cells->column = keys->columns[0] ? table_find_column(table, keys->columns[0]->text) : !times->columns[0];
    if (keys->columns[0] && !keys->time_count && cells->column == 0)
        return diagnostics_error(cells->model->diagnostics, keys->columns[0]->where,
                                 "'%s' is the first column of %s, so 'time' must name the column of dates",
                                 keys->columns[0]->text, table_origin(table));
    return true;
}

/* The key `total` must agree with the unit, whether the model or the file states that. */
static bool settle_total(const Cells *cells) {
    const SeriesKeys *keys = cells->keys;
    const Node *key = node_key(keys->data, "total");
    cells->result->unit = cells->numbers.unit_text;
    cells->result->total = keys->unit ? keys->total : cells->numbers.is_amount;
    if (!key || keys->total == cells->result->total)
        return true;
    return diagnostics_error(cells->model->diagnostics, key->where,
                             keys->total ? "'total' needs the 'unit' of the totals, such as mm for mm/d"
                                         : "the file gives an amount for each row, so 'unit' must say what rate it is");
}

static bool prepare_numbers(Cells *cells) {
    const SeriesKeys *keys = cells->keys;
    NumberRequest request = {.spec = keys->data,
                             .table = cells->table,
                             .column = cells->column,
                             .mark = table_file_decimal_mark(cells->model, keys->data, cells->table, cells->column),
                             .wanted = keys->unit ? keys->unit : keys->type->unit,
                             .cure = *keys->type->unit
                                         ? "say what the column holds with 'unit' beside 'column'"
                                         : "give the resource a 'unit', or take plain numbers with unit: 1 in 'data'",
                             .unit_column = number_column_find_units(keys->data, cells->table, cells->column),
                             .overrules_file = keys->unit != NULL,
                             .keeps_unit = true,
                             .takes_limits = true};
    return request.mark && number_column_open(&cells->numbers, cells->model, request) && settle_total(cells);
}

static bool is_no_date(const void *codes, const char *cell) { return no_value_is_text(codes, cell); }

static bool prepare_values(Cells *cells) {
    const SeriesKeys *keys = cells->keys;
    if (!no_value_open(&cells->result->no_value, cells->model, keys->data, cells->table, cells->column))
        return false;
    if (keys->type->kind != VALUE_DATE)
        return keys->type->kind != VALUE_NUMBER || prepare_numbers(cells);
    TimeColumns dates = {.columns = {cells->column},
                         .column_count = 1,
                         .is_missing = is_no_date,
                         .context = &cells->result->no_value,
                         .zone = keys->zone,
                         .model_zone = cells->model->plan.zone};
    return (cells->dates = times_read(cells->table, cells->model->diagnostics, &dates)) != NULL;
}

static bool read_samples(Cells *cells, const Time *times) {
    guint count = (guint)table_row_count(cells->table), bad_rows = 0;
    GArray *samples = g_array_set_size(g_array_sized_new(FALSE, FALSE, sizeof(Sample), count), count);
    cells->result->samples = samples;
    for (guint row = 0; row < count && bad_rows < MOST_BAD_ROWS; row++) {
        *samples_at(samples, row) = (Sample){.time = times ? times[row] : 0, .row = row};
        bad_rows += !read_value(cells, row, &samples_at(samples, row)->value);
    }
    return times && !bad_rows;
}

/* A list under `time` is all that makes a stamp. One name with `duplicates` asks for a value a day. */
static bool may_take_clock(const SeriesKeys *keys) {
    const Node *time = node_get(keys->data, "time");
    return !time || (time->kind == NODE_SCALAR && keys->duplicates == DUPLICATES_REFUSED);
}

bool series_cells_read(Model *model, const SeriesKeys *keys, const Table *table, SeriesCells *result) {
    *result = (SeriesCells){.unit = keys->type->unit,
                            .month_ends = g_new(bool, table_row_count(table)),
                            .codes = g_array_new(FALSE, FALSE, sizeof(Sample))};
    Cells cells = {.model = model, .keys = keys, .table = table, .result = result};
    TimeColumns columns = {.column_count = MAX(keys->time_count, 1),
                           .format = keys->format,
                           .takes_format = true,
                           .takes_neighbours = true,
                           .takes_clock = may_take_clock(keys),
                           .zone = keys->zone,
                           .model_zone = model->plan.zone,
                           .near_from = time_add(model->plan.start, keys->shift, -1),
                           .near_to = time_add(model->plan.end, keys->shift, -1),
                           .month_ends = result->month_ends};
    if (!find_columns(&cells, &columns))
        return false;
    columns.value_column = cells.column;
    g_autofree Time *times = times_read(table, model->diagnostics, &columns);
    bool is_read = prepare_values(&cells) && read_samples(&cells, times);
    g_free(cells.dates);
    return is_read;
}

void series_cells_clear(SeriesCells *cells) {
    g_clear_pointer(&cells->samples, g_array_unref);
    g_clear_pointer(&cells->month_ends, g_free);
    g_clear_pointer(&cells->codes, g_array_unref);
}
