#include "model/data/no_value.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "tables/number.h"

typedef struct {
    double code;
    double apart; /* 0; or, for one that is often a true value, how many times it must exceed the rest of its column */
} UsualCode;

static const UsualCode USUAL_CODES[] = {
    {-99.9, 0},    {-99.99, 0},    {-99.999, 0},   {-999, 0},          {-999.25, 0}, {-999.9, 0},   {-999.99, 0},
    {-999.999, 0}, {-6999, 0},     {-7777, 0},     {-7999, 0},         {-8888, 0},   {-9999, 0},    {-9999.9, 0},
    {-9999.99, 0}, {-9999.999, 0}, {-32767, 0},    {-32768, 0},        {-99999, 0},  {-99999.9, 0}, {-99999.99, 0},
    {-999999, 0},  {-9999999, 0},  {-99999999, 0}, {-FLT_MAX, 0},      {FLT_MAX, 0}, {-1e30, 0},    {9.96921e36, 0},
    {-99, 2},      {-777, 2},      {-888, 2},      {-9998, 2},         {999.9, 10},  {999.99, 10},  {9999.9, 10},
    {9999.99, 10}, {99999.9, 10},  {6999, 100},    {7999, 100},        {9999, 100},  {32767, 100},  {99999, 100},
    {999999, 100}, {1e20, 100},    {1e30, 100},    {-2147483648.0, 0},
};

/* A code may have passed through single precision, as -99.90000153 has. */
static bool is_code(double number, double code) {
    return number == code ||
           (code != trunc(code) && fabs(code) <= FLT_MAX && fabs(number) <= FLT_MAX && (float)number == (float)code);
}

static const UsualCode *find_usual(double number) {
    if (number > -99 && number < 999)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(USUAL_CODES); i++) {
        double code = USUAL_CODES[i].code;
        /* The huge ones are printed with any number of digits. */
        if (fabs(code) > 1e19 ? fabs(number / code - 1) < 1e-3 : fabs(number - code) < 1 && is_code(number, code))
            return &USUAL_CODES[i];
    }
    return NULL;
}

bool no_value_is_surely_code(double number) {
    const UsualCode *usual = find_usual(number);
    return usual && usual->apart == 0;
}

bool no_value_open(NoValue *codes, Model *model, const Node *spec, const Table *table, size_t column) {
    const Node *missing = node_get(spec, "missing");
    bool is_list = missing && missing->kind == NODE_LIST;
    size_t count = is_list ? missing->count : missing != NULL;
    *codes = (NoValue){.model = model,
                       .spec = spec,
                       .table = table,
                       .column = column,
                       .texts = ARENA_NEW(model->arena, const char *, count),
                       .numbers = ARENA_NEW(model->arena, double, count),
                       .takes_usual_codes = missing && (count == 0 || node_as_written(spec))};
    for (; codes->count < count; codes->count++) {
        const Node *item = is_list ? missing->items[codes->count] : missing;
        const char *text = codes->texts[codes->count] = node_text(model->diagnostics, item, "a code in 'missing'");
        double *number = &codes->numbers[codes->count];
        if (!text)
            return false;
        if (!number_parse(text, '.', number) && !number_parse(text, ',', number))
            *number = NAN;
    }
    return true;
}

bool no_value_is_text(const NoValue *codes, const char *cell) {
    for (size_t i = 0; i < codes->count; i++)
        if (g_ascii_strcasecmp(codes->texts[i], cell) == 0)
            return true;
    return table_cell_is_missing(cell);
}

bool no_value_is_number(const NoValue *codes, double number) {
    for (size_t i = 0; i < codes->count; i++)
        if (is_code(number, codes->numbers[i]))
            return true;
    return false;
}

static void find_extremes(NoValue *codes, char mark) {
    codes->has_extremes = true;
    for (size_t row = 0; row < table_row_count(codes->table); row++) {
        double number = 0;
        if (!number_parse(table_cell(codes->table, row, codes->column), mark, &number) || find_usual(number) ||
            no_value_is_number(codes, number))
            continue;
        codes->lowest = MIN(codes->lowest, number);
        codes->highest = MAX(codes->highest, number);
    }
}

bool no_value_is_likely(NoValue *codes, double number, char mark) {
    const UsualCode *usual = codes->takes_usual_codes ? NULL : find_usual(number);
    if (!usual || usual->apart == 0)
        return usual;
    if (!codes->has_extremes)
        find_extremes(codes, mark);
    double largest = MAX(codes->highest, -codes->lowest);
    return largest > 0 && (number < 0 ? -codes->lowest : largest) * usual->apart < fabs(number);
}

bool no_value_refuse(const NoValue *codes, size_t row) {
    Diagnostics *diagnostics = codes->model->diagnostics;
    const char *cell = table_cell(codes->table, row, codes->column);
    table_error(codes->table, diagnostics, row, codes->column, "'%s' in column '%s' is a usual code for no value", cell,
                table_heading(codes->table, codes->column));
    g_autofree char *text = g_strdup_printf(strchr(cell, ',') ? "\"%s\"" : "%s", cell);
    if (!codes->spec)
        diagnostics_hint(diagnostics, "delete a row whose value is missing; if it is a value, give the resource a "
                                      "'range' whose two ends include it");
    else if (codes->count)
        diagnostics_hint(diagnostics, "add %s to 'missing'; if it is a value, add as_written: true", text);
    else
        diagnostics_hint(diagnostics, "add missing: [%s]; if it is a value, add missing: []", text);
    return false;
}
