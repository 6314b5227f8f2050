#include "model/data/number_column.h"

#include <math.h>
#include <string.h>

#include "base/words.h"
#include "tables/number.h"

static Model *model_of(const NumberColumn *column) { return column->codes.model; }

static bool is_units_heading(const char *heading) {
    static const char *const usual[] = {"unit", "units", "uom", "unit of measure", "unit_of_measure"};
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        if (g_ascii_strcasecmp(heading, usual[i]) == 0)
            return true;
    return false;
}

static bool is_named_by_keys(const Node *spec, const Table *table, size_t column) {
    static const char *const keys[] = {"name", "flows_to"};
    const Node *where = node_get(spec, "where");
    for (uint32_t i = 0; i < node_key_count(where); i++)
        if (table_find_column(table, where->keys[i]->text) == column)
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const Node *name = node_get(spec, keys[i]);
        if (name && name->text && table_find_column(table, name->text) == column)
            return true;
    }
    return false;
}

size_t number_column_find_units(const Node *spec, const Table *table, size_t column) {
    static const char *const own_endings[] = {"_unit", "_units", " unit", " units", "unit", "units"};
    size_t found = TABLE_NO_COLUMN;
    for (size_t i = 0; i < G_N_ELEMENTS(own_endings) && found == TABLE_NO_COLUMN; i++) {
        g_autofree char *name = g_strconcat(table_heading(table, column), own_endings[i], NULL);
        found = table_find_column(table, name);
    }
    if (found == TABLE_NO_COLUMN && column + 1 < table_column_count(table) &&
        is_units_heading(table_heading(table, column + 1)))
        found = column + 1;
    for (const char *const *name = (const char *const[]){"unit", "units", "uom", NULL};
         *name && found == TABLE_NO_COLUMN; name++)
        found = table_find_column(table, *name);
    return found == column || found == TABLE_NO_COLUMN || is_named_by_keys(spec, table, found) ? TABLE_NO_COLUMN
                                                                                               : found;
}

bool number_column_is_shared(const Table *table, size_t units) {
    return units != TABLE_NO_COLUMN && is_units_heading(table_heading(table, units)) &&
           table_find_column(table, table_heading(table, units)) == units;
}

static bool can_take(const NumberColumn *column, StatedUnit stated) {
    return stated.fit == STATED_FITTING || (stated.fit == STATED_AMOUNT && column->request.keeps_unit);
}

/* Why the unit cannot be used. Free it with g_free(). */
static char *describe_fault(const NumberColumn *column, StatedUnit stated) {
    const char *wanted = column->request.wanted;
    if (stated.fit == STATED_AMBIGUOUS)
        return g_strdup("which can be read in several ways");
    if (stated.fit == STATED_NOTHING || stated.fit == STATED_UNKNOWN || !wanted)
        return g_strdup("which is not known");
    return *wanted ? g_strdup_printf("which cannot be converted to '%s'", wanted)
                   : g_strdup("but the model gives it no unit");
}

/* The place of the column's name among the keys, or else of the keys. */
static Location place_in_model(const NumberColumn *column) {
    const NumberRequest *request = &column->request;
    const Node *name = node_get(request->spec, "column");
    return name            ? name->where
           : request->spec ? request->spec->where
                           : table_location(request->table, 0, request->column);
}

static bool refuse_stated(const NumberColumn *column, StatedUnit stated, const char *fault) {
    const NumberRequest *request = &column->request;
    Diagnostics *diagnostics = model_of(column)->diagnostics;
    diagnostics_listed_error(diagnostics, place_in_model(column), "%s gives column '%s' the unit '%s', %s",
                             table_origin(request->table), table_heading(request->table, request->column),
                             stated.written, fault);
    diagnostics_hint(diagnostics, "%s", request->cure);
    return false;
}

static bool refuse_row(const NumberColumn *column, size_t row, const char *fault) {
    const NumberRequest *request = &column->request;
    Diagnostics *diagnostics = model_of(column)->diagnostics;
    const char *cell = table_cell(request->table, row, request->unit_column);
    const char *heading = table_heading(request->table, request->column);
    if (*cell)
        table_error(request->table, diagnostics, row, request->unit_column,
                    "this row gives column '%s' the unit '%s', %s", heading, cell, fault);
    else
        table_error(request->table, diagnostics, row, request->unit_column,
                    "this row gives column '%s' no unit, though other rows do", heading);
    diagnostics_hint(diagnostics, "%s", request->cure);
    return false;
}

/* A query's column is headed by its expression, and `avg(m)` or `100 * level_m` states no unit. */
static bool is_expression(const NumberRequest *request, const char *heading) {
    return node_get(request->spec, "query") && !words_is_name(heading) &&
           g_regex_match_simple(
               "^(sum|avg|min|max|total|count|abs|round|cast|coalesce|ifnull|nullif|ln|log\\d*|exp|sqrt|"
               "pow|power) ?\\(|^\\(|^[^([]*[-+*/]",
               heading, G_REGEX_CASELESS, 0);
}

static bool read_stated(NumberColumn *column) {
    const NumberRequest *request = &column->request;
    Model *model = model_of(column);
    const char *whole = table_heading(request->table, request->column);
    g_autofree char *heading = g_strconcat(request->name_length ? "value" : "", whole + request->name_length, NULL);
    StatedUnit above = {STATED_NOTHING}, below = {STATED_NOTHING};
    if (!is_expression(request, heading))
        above = stated_unit_in_heading(model, heading, request->wanted);
    for (size_t row = 0; row < table_unit_row_count(request->table) && below.fit == STATED_NOTHING; row++)
        below = stated_unit_in_cell(model, table_unit_in_row(request->table, row, request->column), request->wanted);
    /* `rain (mm)` over `mm/d` gives the period that the heading left out, but `(ft)` over `cm` leaves a doubt. */
    bool disagree = stated_unit_is_usable(above) && below.fit != STATED_NOTHING && below.fit != STATED_UNKNOWN &&
                    below.unit != above.unit && !(above.fit == STATED_AMOUNT && below.fit == STATED_FITTING);
    StatedUnit stated = below.fit > above.fit ? below : above;
    if (!disagree && (stated.fit == STATED_NOTHING || can_take(column, stated))) {
        column->stated = stated;
        return true;
    }
    if (node_as_written(request->spec))
        return true;
    g_autofree char *fault =
        disagree ? g_strdup_printf("but '%s' under its heading", below.written) : describe_fault(column, stated);
    return refuse_stated(column, disagree ? above : stated, fault);
}

static StatedUnit unit_of_row(const NumberColumn *column, size_t row) {
    const NumberRequest *request = &column->request;
    return stated_unit_in_cell(model_of(column), table_peek(request->table, row, request->unit_column),
                               request->wanted);
}

static bool has_value(const NumberColumn *column, size_t row) {
    const char *cell = table_cell(column->request.table, row, column->request.column);
    double number = 0;
    return !no_value_is_text(&column->codes, cell) &&
           !(number_parse(cell, column->request.mark, &number) && no_value_is_number(&column->codes, number));
}

static void take_unit(NumberColumn *column, StatedUnit stated) {
    column->unit_text = stated.spelling;
    column->unit = stated.unit;
    column->is_amount = stated.fit == STATED_AMOUNT;
}

/* A column headed `unit` in which no cell is a unit holds something else, such as aquifers or generators. So does one
 * that never fits a column which states its own. */
static void survey_row_units(NumberColumn *column) {
    NumberRequest *request = &column->request;
    StatedUnit first = {STATED_NOTHING};
    bool has_units = false, varies = false;
    const char *last = "";
    for (size_t row = 0; row < table_row_count(request->table); row++) {
        const char *cell = table_peek(request->table, row, request->unit_column);
        if (g_str_equal(cell, last) || !has_value(column, row))
            continue;
        StatedUnit stated = unit_of_row(column, row);
        last = cell;
        has_units |= stated.fit >= (column->stated.fit == STATED_NOTHING ? STATED_UNKNOWN : STATED_AMOUNT);
        if (!can_take(column, stated))
            continue;
        (void)table_cell(request->table, row, request->unit_column); /* so that the store keeps it */
        first = first.unit ? first : stated;
        varies |= stated.unit != first.unit;
        column->has_other_unit |= stated.unit != column->unit;
    }
    column->takes_row_units = first.unit;
    if (!has_units)
        request->unit_column = TABLE_NO_COLUMN;
    else if (first.unit && (!request->wanted || (request->keeps_unit && (!varies || first.fit == STATED_AMOUNT))))
        take_unit(column, first);
}

bool number_column_open(NumberColumn *column, Model *model, NumberRequest request) {
    g_autofree char *why = NULL;
    *column = (NumberColumn){.request = request,
                             .unit_text = request.wanted,
                             .unit = request.wanted ? unit_parse(model->units, request.wanted, &why) : NULL};
    if (!no_value_open(&column->codes, model, request.spec, request.table, request.column))
        return false;
    if (request.overrules_file) {
        column->request.unit_column = TABLE_NO_COLUMN;
        return true;
    }
    column->request.shares_units &= number_column_is_shared(request.table, request.unit_column);
    if (!read_stated(column))
        return false;
    if (column->stated.fit != STATED_NOTHING && (request.keeps_unit || !request.wanted))
        take_unit(column, column->stated);
    if (request.unit_column != TABLE_NO_COLUMN && !request.mixes_rows)
        survey_row_units(column);
    return true;
}

/* `30:15:00`, as a workbook shows a duration. */
static bool read_clock_duration(const char *text, double *seconds) {
    if (!strchr(text, ':') || !g_regex_match_simple("^-?\\d+:[0-5]\\d:[0-5]\\d(\\.\\d+)?$", text, 0, 0))
        return false;
    char *rest = NULL;
    *seconds = g_ascii_strtod(text + (*text == '-'), &rest) * 3600;
    *seconds += g_ascii_strtod(rest + 1, &rest) * 60;
    *seconds += g_ascii_strtod(rest + 1, NULL);
    *seconds *= *text == '-' ? -1 : 1;
    return true;
}

/* A cell such as `15 cm` or `5%`. */
static bool read_with_unit(const NumberColumn *column, const char *text, double *number, const Unit **unit) {
    Units *units = model_of(column)->units;
    g_autofree char *plain = number_respell(text, column->request.mark), *why = NULL;
    char *rest = plain;
    if (read_clock_duration(text, number)) {
        *unit = unit_parse(units, "s", &why);
    } else {
        *number = g_ascii_strtod(plain, &rest);
        if (rest == plain || strspn(plain, "+-.0123456789eE") < (size_t)(rest - plain) || !isfinite(*number))
            return false;
        rest += strspn(rest, " ");
        /* A unit may start with a factor, which would turn `1 20 m` into 20 m. */
        bool is_unit = *rest && (!strchr("+-.,0123456789", rest[*rest == '/']) || g_str_has_prefix(rest, "1/"));
        *unit = is_unit ? unit_parse(units, rest, &why) : NULL;
    }
    return *unit && unit_same_dimension(*unit, column->unit ? column->unit : unit_one(units));
}

/* The unit of a bare number in this row. False after reporting. */
static bool find_row_unit(const NumberColumn *column, size_t row, const Unit **unit) {
    const NumberRequest *request = &column->request;
    bool is_stated = column->stated.fit != STATED_NOTHING;
    *unit = is_stated ? column->stated.unit : column->unit;
    if (request->unit_column == TABLE_NO_COLUMN)
        return true;
    const char *cell = table_cell(request->table, row, request->unit_column);
    StatedUnit stated = unit_of_row(column, row);
    bool is_exact = request->wanted && g_str_equal(cell, request->wanted);
    g_autofree char *fault = NULL;
    if (can_take(column, stated)) {
        if (is_stated && stated.unit != *unit)
            fault = g_strdup_printf("but its heading has '%s'", column->stated.written);
        else if (!unit_same_dimension(stated.unit, column->unit))
            fault = g_strdup_printf("but other rows have '%s'", column->unit_text);
        else
            *unit = stated.unit;
    } else if (table_cell_is_missing(cell) || g_str_equal(cell, "-")) {
        fault = column->has_other_unit && !is_stated ? describe_fault(column, stated) : NULL;
    } else if (!is_exact && (!request->shares_units || stated.fit == STATED_AMBIGUOUS)) {
        fault = describe_fault(column, stated);
    }
    return !fault || node_as_written(request->spec) || refuse_row(column, row, fault);
}

static bool refuse_text(const NumberColumn *column, size_t row, const char *text) {
    const NumberRequest *request = &column->request;
    Diagnostics *diagnostics = model_of(column)->diagnostics;
    table_number(request->table, diagnostics, row, request->column, request->mark, &(double){0});
    if (request->spec && !strpbrk(text, "0123456789"))
        diagnostics_hint(diagnostics, "if it stands for no value, add missing: [\"%s\"]", text);
    else if (column->unit && g_ascii_isalpha(text[strlen(text) - 1]))
        diagnostics_hint(diagnostics, "a unit in a cell must be one that converts to %s",
                         *column->unit_text ? column->unit_text : "a plain number");
    return false;
}

bool number_column_read(NumberColumn *column, size_t row, NumberCell *cell) {
    const NumberRequest *request = &column->request;
    const char *text = table_cell(request->table, row, request->column), *rest = text;
    const Unit *unit = NULL;
    *cell = (NumberCell){.value = NAN};
    if (!number_parse(text, request->mark, &cell->written)) {
        if (no_value_is_text(&column->codes, text))
            return true;
        cell->is_below_limit = request->takes_limits && *text == '<';
        rest += cell->is_below_limit ? 1 + (text[1] == ' ') : 0;
        if (!number_parse(rest, request->mark, &cell->written) && !read_with_unit(column, rest, &cell->written, &unit))
            return refuse_text(column, row, text);
    }
    if (!cell->is_below_limit && no_value_is_number(&column->codes, cell->written))
        return true;
    if (!unit && !find_row_unit(column, row, &unit))
        return false;
    const Unit *to = column->unit || !unit ? column->unit : unit_one(model_of(column)->units);
    cell->value = unit == to ? cell->written : unit_convert_literal(cell->written, unit, to);
    cell->is_likely_code = no_value_is_likely(&column->codes, cell->written, request->mark);
    return isfinite(cell->value) || table_error(request->table, model_of(column)->diagnostics, row, request->column,
                                                "'%s' is too large in %s", text, column->unit_text);
}

bool number_column_check_row(NumberColumn *const *columns, size_t count, size_t row) {
    const NumberColumn *left_out = NULL;
    for (size_t i = 0; i < count; i++) {
        const NumberRequest *request = &columns[i]->request;
        if (request->unit_column == TABLE_NO_COLUMN || !request->shares_units)
            continue;
        const char *cell = table_cell(request->table, row, request->unit_column);
        if (table_cell_is_missing(cell) || g_str_equal(cell, "-") || node_as_written(request->spec) ||
            unit_of_row(columns[i], row).fit >= STATED_FITTING)
            return true;
        if (has_value(columns[i], row) && request->wanted && *request->wanted)
            left_out = columns[i];
    }
    g_autofree char *fault = left_out ? describe_fault(left_out, unit_of_row(left_out, row)) : NULL;
    return !left_out || refuse_row(left_out, row, fault);
}
