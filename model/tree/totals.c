#include "model/tree/totals.h"

#include <math.h>
#include <string.h>

#include "base/words.h"
#include "tables/number.h"

/* A row that begins with "All" is a total only if its numbers say so: it may be All Saints. */
typedef enum { ROW_PLAIN, ROW_ALL, ROW_TOTAL } RowKind;

static RowKind kind_of(const char *name) {
    static const char *const anywhere[] = {"total",     "totals", "subtotal", "subtotals", "gesamt",
                                           "insgesamt", "summe",  "итого",    "всего",     NULL};
    static const char *const alone[] = {"sum", "mean", "average", NULL};
    static const char *const first[] = {"all", "overall", "alle", "все", NULL};
    g_auto(GStrv) words = words_split(name);
    if (!words[0])
        return ROW_PLAIN;
    for (char **word = words; *word; word++)
        if (g_strv_contains(anywhere, *word))
            return ROW_TOTAL;
    if (!words[1] && !strpbrk(name, G_CSET_DIGITS) && g_strv_contains(alone, words[0]))
        return ROW_TOTAL;
    return g_strv_contains(first, words[0]) ? ROW_ALL : ROW_PLAIN;
}

typedef struct {
    double value;
    double rounding; /* the most that printing can have changed it */
    size_t count;    /* of the cells that are numbers */
} Sum;

static Sum read_cell(const char *cell, char mark) {
    Sum sum = {0};
    if (!number_parse(cell, mark, &sum.value))
        return (Sum){0};
    const char *point = strchr(cell, mark);
    sum.rounding = point ? pow(10, -(double)strspn(point + 1, G_CSET_DIGITS)) / 2 : 0;
    sum.count = 1;
    return sum;
}

static void add(Sum *sum, Sum cell) {
    *sum = (Sum){sum->value + cell.value, sum->rounding + cell.rounding, sum->count + cell.count};
}

static bool is_sum(Sum cell, Sum others) {
    return cell.count && others.count > 1 && cell.value != 0 &&
           fabs(cell.value - others.value) <= cell.rounding + others.rounding + 1e-9 * fabs(cell.value);
}

/* Finds the rows that equal the sum of all plain rows, or of the group of them just above or below. */
static void find_sums(const Table *table, size_t column, char mark, RowKind *kinds, size_t count) {
    Sum all = {0};
    for (int upwards = 0; upwards < 2; upwards++) {
        Sum group = {0};
        for (size_t i = 0; i < count; i++) {
            size_t row = upwards ? count - 1 - i : i;
            Sum cell = read_cell(table_peek(table, row, column), mark);
            if (kinds[row] == ROW_PLAIN) {
                add(&group, cell);
                add(&all, upwards ? (Sum){0} : cell);
                continue;
            }
            if (is_sum(cell, group) || (upwards && is_sum(cell, all)))
                kinds[row] = ROW_TOTAL;
            group = (Sum){0};
        }
    }
}

void totals_refuse(const Table *table, size_t name_column, Diagnostics *diagnostics) {
    size_t count = table_row_count(table);
    if (count < 2)
        return;
    g_autofree RowKind *kinds = g_new0(RowKind, count);
    bool has_all = false;
    for (size_t row = 0; row < count; row++)
        has_all |= (kinds[row] = kind_of(table_cell(table, row, name_column))) == ROW_ALL;
    for (size_t column = 0; has_all && column < table_column_count(table); column++) {
        find_sums(table, column, '.', kinds, count);
        find_sums(table, column, ',', kinds, count);
    }
    for (size_t row = 0; row < count; row++) {
        if (kinds[row] != ROW_TOTAL)
            continue;
        const char *name = table_cell(table, row, name_column);
        diagnostics_listed_error(diagnostics, table_location(table, row, name_column),
                                 "the row '%s' seems to sum up others, and as an object would count them twice", name);
        diagnostics_hint(diagnostics,
                         "leave it out with 'skip: [\"%s\"]' in 'each', or keep it with 'as_written: true'", name);
    }
}
