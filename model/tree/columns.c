#include "model/tree/columns.h"

#include "base/words.h"
#include "model/data/data_column.h"
#include "model/data/number_column.h"
#include "model/tree/column_names.h"
#include "tables/number.h"
#include "tables/times.h"

#include <math.h>
#include <string.h>

/* The column that sets a resource. */
typedef struct {
    size_t index, name_length; /* as in a NumberRequest */
    NoValue codes;
    const Node *spec;      /* of the resource for which `numbers` was last looked up */
    NumberColumn *numbers; /* NULL after an error */
} Column;

struct Columns {
    Model *model;
    const TreeFormulas *formulas;
    EachRows *rows;
    const Table *table;
    ColumnNames *names;
    GHashTable *found;   /* a Column or NULL, by the pointer to a resource's name, which objects of one type share */
    GHashTable *numbers; /* a NumberColumn or NULL, by column and unit */
    GPtrArray *in_row;   /* the NumberColumns of the present row that a column of units may be for */
    bool has_sought_units, sets_unit; /* whether a column sets some resource that has a unit */
};

Columns *columns_new(Model *model, const TreeFormulas *formulas, EachRows *rows) {
    Columns *columns = g_new(Columns, 1);
    *columns = (Columns){model,
                         formulas,
                         rows,
                         each_rows_table(rows),
                         column_names_new(model, formulas, each_rows_spec(rows), each_rows_table(rows)),
                         g_hash_table_new_full(NULL, NULL, NULL, g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_ptr_array_new(),
                         false,
                         false};
    return columns;
}

void columns_free(Columns *columns) {
    column_names_free(columns->names);
    g_hash_table_unref(columns->found);
    g_hash_table_unref(columns->numbers);
    g_ptr_array_unref(columns->in_row);
    g_free(columns);
}

static bool is_word_of(const Node *values, const char *cell) {
    for (uint32_t i = 0; values && values->kind == NODE_LIST && i < values->count; i++)
        if (g_strcmp0(values->items[i]->text, cell) == 0)
            return true;
    return false;
}

static bool is_flag_word(const char *text) {
    return text && (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0);
}

static ValueKind kind_of(const Node *spec) {
    const Node *values = node_get(spec, "values"), *value = node_get(spec, "value");
    if (values && values->kind == NODE_LIST)
        return VALUE_CATEGORY;
    if (values && g_strcmp0(values->text, "geometry") == 0)
        return VALUE_GEOMETRY;
    if (values)
        return g_strcmp0(values->text, "flag") == 0 ? VALUE_FLAG : VALUE_DATE;
    value = value ? value : node_get(spec, "initial");
    Time time = 0;
    if (value && value->text && time_parse(value->text, 0, &time))
        return VALUE_DATE;
    return value && is_flag_word(value->text) ? VALUE_FLAG : VALUE_NUMBER;
}

/* A setting may be a formula, but a cell may not: `5-10` is not meant to be -5. */
static bool check_literal(Columns *columns, size_t row, size_t column, const char *text) {
    Time time = 0;
    if (time_parse(text, 0, &time) || is_flag_word(text))
        return true;
    char *rest = NULL;
    g_autofree char *why = NULL;
    bool is_number = isfinite(g_ascii_strtod(text, &rest)) && rest > text;
    const char *unit = is_number ? rest + strspn(rest, " ") : "";
    if (is_number &&
        (!*unit || (!strchr("+-.,0123456789", unit[*unit == '/']) && unit_parse(columns->model->units, unit, &why))))
        return true;
    table_error(columns->table, columns->model->diagnostics, row, column,
                "'%s' in the column '%s' is not a number, a date or a flag", text,
                table_heading(columns->table, column));
    diagnostics_hint(columns->model->diagnostics, "%s",
                     why ? why
                         : "leave a cell empty for no value; a resource takes words if it lists them in 'values'");
    return false;
}

static Column *find_column(Columns *columns, Members resources, const Member *resource) {
    void *known = NULL;
    if (g_hash_table_lookup_extended(columns->found, resource->name, NULL, &known))
        return known;
    Column column = {.index = column_names_find(columns->names, resources, resource)};
    if (column.index != TABLE_NO_COLUMN && resource->element &&
        g_str_has_prefix(table_heading(columns->table, column.index), resource->name))
        column.name_length = strlen(resource->name);
    if (column.index != TABLE_NO_COLUMN &&
        no_value_open(&column.codes, columns->model, each_rows_spec(columns->rows), columns->table, column.index))
        known = g_memdup2(&column, sizeof column);
    g_hash_table_insert(columns->found, (char *)resource->name, known);
    return known;
}

static bool sets_resource_with_unit(Columns *columns, Members resources) {
    for (uint32_t i = 0; !columns->has_sought_units && i < resources.count; i++) {
        const char *unit = columns->formulas->unit_of(columns->model, resources.items[i].spec);
        columns->sets_unit |= unit && *unit && find_column(columns, resources, &resources.items[i]);
    }
    columns->has_sought_units = true;
    return columns->sets_unit;
}

static NumberColumn *open_numbers(Columns *columns, Members resources, const Column *source, const char *unit) {
    size_t column = source->index;
    const Node *spec = each_rows_spec(columns->rows);
    size_t units = number_column_find_units(spec, columns->table, column);
    if (units != TABLE_NO_COLUMN && column_names_is_taken(columns->names, resources, units))
        units = TABLE_NO_COLUMN;
    /* In `grade, samples, unit`, the `%` of the grade would also fit the count. */
    if (unit && !*unit && number_column_is_shared(columns->table, units) && sets_resource_with_unit(columns, resources))
        units = TABLE_NO_COLUMN;
    NumberRequest request = {
        .spec = spec,
        .table = columns->table,
        .column = column,
        .mark = each_rows_decimal_mark(columns->rows, column),
        .wanted = unit,
        .cure =
            "mend the unit in the file; or give the resource the unit that the column holds, and add as_written: true "
            "to 'each'",
        .unit_column = units,
        .name_length = source->name_length,
        .shares_units = true};
    NumberColumn numbers;
    return request.mark && number_column_open(&numbers, columns->model, request) ? g_memdup2(&numbers, sizeof numbers)
                                                                                 : NULL;
}

/* A listed child may give the resource another unit than the type does. */
static NumberColumn *numbers_for(Columns *columns, Members resources, const Member *resource, Column *column) {
    if (column->spec == resource->spec)
        return column->numbers;
    const char *unit = columns->formulas->unit_of(columns->model, resource->spec);
    g_autofree char *key = g_strdup_printf("%zu %s", column->index, unit ? unit : "\n");
    void *numbers = NULL;
    if (!g_hash_table_lookup_extended(columns->numbers, key, NULL, &numbers)) {
        numbers = open_numbers(columns, resources, column, unit);
        g_hash_table_insert(columns->numbers, g_steal_pointer(&key), numbers);
    }
    column->spec = resource->spec;
    return column->numbers = numbers;
}

/* An end that is a formula is not known yet. The range is then checked with the constant, which keeps a code out. */
static bool range_may_include(Model *model, const Node *range, const char *unit, double value) {
    if (!range || range->kind != NODE_LIST || range->count != 2)
        return false;
    for (uint32_t i = 0; i < 2; i++) {
        const Node *node = range->items[i];
        g_autofree char *why = NULL;
        double end = value;
        if (!node->text || node_is_null(node))
            return false;
        if (unit &&
            units_parse_value(model->units, &(ValueType){.kind = VALUE_NUMBER, .unit = unit}, 0, node->text, &end,
                              &why) &&
            (i == 0 ? value < end : value > end))
            return false;
    }
    return true;
}

/* NULL if the cell has no value, or after reporting. */
static char *spell_number(Columns *columns, size_t row, NumberColumn *numbers, const Node *spec) {
    const NumberRequest *request = &numbers->request;
    const char *cell = table_cell(columns->table, row, request->column);
    double bare = 0;
    bool is_bare = number_parse(cell, request->mark, &bare);
    if (!is_bare && no_value_is_text(&numbers->codes, cell))
        return NULL;
    g_autofree char *text = number_respell(cell, request->mark);
    /* An alias may name a date or a flag, and has no unit to convert a cell's own to. */
    if (!is_bare && !request->wanted)
        return check_literal(columns, row, request->column, text) ? g_steal_pointer(&text) : NULL;
    NumberCell read;
    if (!number_column_read(numbers, row, &read) || isnan(read.value))
        return NULL;
    if (read.is_likely_code &&
        !range_may_include(columns->model, node_get(spec, "range"), request->wanted, read.value)) {
        no_value_refuse(&numbers->codes, row);
        return NULL;
    }
    if (is_bare && read.value == bare && (request->wanted || !numbers->unit))
        return g_steal_pointer(&text);
    char digits[VALUE_TEXT_SIZE];
    value_format_number(read.value, digits);
    if (request->wanted)
        return g_strdup(digits);
    g_autofree char *whole = g_strjoin(" ", digits, numbers->unit_text, NULL);
    return check_literal(columns, row, request->column, whole) ? g_steal_pointer(&whole) : NULL;
}

/* `values` lists a category's words, or is NULL for a flag. */
static char *spell_word(Columns *columns, size_t row, size_t column, const Node *values) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (uint32_t i = 0; values && i < values->count; i++)
        if (values->items[i]->text)
            g_ptr_array_add(words, (char *)values->items[i]->text);
    const char *cell = table_cell(columns->table, row, column);
    const char *word =
        values ? data_column_word(cell, (const char *const *)words->pdata, words->len) : data_column_flag(cell);
    if (values ? is_word_of(values, word) : is_flag_word(word))
        return g_strdup(word);
    g_ptr_array_add(words, NULL);
    g_autofree char *list = values ? g_strjoinv(", ", (char **)words->pdata) : g_strdup("true, false");
    table_error(columns->table, columns->model->diagnostics, row, column, "'%s' in the column '%s' is not one of %s",
                cell, table_heading(columns->table, column), list);
    diagnostics_suggest(columns->model->diagnostics, cell, (const char *const *)words->pdata, words->len - 1);
    return NULL;
}

/* NULL if the cell has no value, or after reporting. */
static char *spell_cell(Columns *columns, size_t row, Members resources, const Member *resource, Column *column) {
    ValueKind kind = kind_of(resource->spec);
    if (kind == VALUE_NUMBER) {
        NumberColumn *numbers = numbers_for(columns, resources, resource, column);
        if (numbers && numbers->request.unit_column != TABLE_NO_COLUMN)
            g_ptr_array_add(columns->in_row, numbers);
        return numbers ? spell_number(columns, row, numbers, resource->spec) : NULL;
    }
    const char *cell = table_cell(columns->table, row, column->index);
    const Node *values = node_get(resource->spec, "values");
    if (no_value_is_text(&column->codes, cell) && !(table_cell_is_missing(cell) && is_word_of(values, cell)))
        return NULL;
    if (kind == VALUE_GEOMETRY)
        return g_strdup(cell);
    return kind == VALUE_DATE ? times_respell(columns->table, columns->model->diagnostics, row, column->index)
                              : spell_word(columns, row, column->index, kind == VALUE_CATEGORY ? values : NULL);
}

const Node *columns_setting(Columns *columns, size_t row, Members resources, const Member *resource) {
    Column *column = find_column(columns, resources, resource);
    g_autofree char *text = column ? spell_cell(columns, row, resources, resource, column) : NULL;
    if (resource == &resources.items[resources.count - 1] && columns->in_row->len) {
        number_column_check_row((NumberColumn *const *)columns->in_row->pdata, columns->in_row->len, row);
        g_ptr_array_set_size(columns->in_row, 0);
    }
    return text ? node_scalar(columns->model->arena, text, table_location(columns->table, row, column->index)) : NULL;
}
