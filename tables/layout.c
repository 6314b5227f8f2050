#include "tables/layout.h"

#include <string.h>

#include "base/words.h"
#include "tables/csv.h"
#include "tables/number.h"
#include "tables/remark.h"

enum { MOST_UNIT_ROWS = 3 };

typedef struct {
    Grid *grid;
    Wanted wanted;
    size_t key, named_columns;
    bool *drop;         /* for each row */
    GHashTable *titles; /* the lines above the heading, once they are needed */
} Layout;

static bool has_two_digits_running(const char *text) {
    for (; *text; text++)
        if (g_ascii_isdigit(text[0]) && g_ascii_isdigit(text[1]))
            return true;
    return false;
}

/* Such as `cm`, `1/d`, `1000 m3`, `[mg/L at 25 C]` or `UTC+01:00`. */
static bool may_be_unit(const char *cell, bool is_key) {
    double number = 0;
    if (number_parse(cell, '.', &number) || number_parse(cell, ',', &number))
        return false;
    if (strchr("[(", *cell) || g_str_has_prefix(cell, "UTC") || g_str_has_prefix(cell, "GMT"))
        return true;
    if (grid_cell_is_number(cell))
        return g_str_has_prefix(cell, "1/")
                   ? g_ascii_isalpha(cell[2])
                   : !is_key && g_regex_match_simple("^(10+|0[.,]0*1|10\\^-?\\d+|1e-?\\d+) ?[^\\d.,:/ -]", cell, 0, 0);
    return !has_two_digits_running(cell) ||
           (strpbrk(cell, "/^") && g_ascii_isalpha(cell[strcspn(cell, "/^") + 1]) && !is_key);
}

/* Among named rows it must lack a name as well. */
static bool is_unit_row(const Layout *layout, size_t row) {
    const Grid *grid = layout->grid;
    const char *key = grid_cell(grid, row, layout->key);
    bool is_name = *key && ((!strchr("[(", *key) && !g_str_equal(key, "-")) || grid_cell_count(grid, row) == 1);
    if (layout->wanted.named_rows && is_name)
        return false;
    for (size_t column = 0; column < grid_cell_count(grid, row); column++)
        if (!may_be_unit(grid_cell(grid, row, column), column == layout->key))
            return false;
    return true;
}

/* Less what a heading may start with: a `#`, or the byte order mark of a file that was joined on. */
static const char *as_name(const char *cell) {
    if (cell[0] == '\xEF' && cell[1] == '\xBB' && cell[2] == '\xBF')
        cell += 3;
    return *cell == '#' ? cell + strspn(cell, "# ") : cell;
}

static bool are_same(const Grid *grid, size_t row, size_t other) {
    for (size_t i = 0; i < MAX(grid_cell_count(grid, row), grid_cell_count(grid, other)); i++) {
        const char *cell = as_name(grid_cell(grid, row, i)), *its = as_name(grid_cell(grid, other, i));
        if ((other == 0 ? g_ascii_strcasecmp(cell, its) : strcmp(cell, its)) != 0)
            return false;
    }
    return true;
}

/* Whether it has a number or a date where a heading would not, as one of years would. */
static bool has_value(const Layout *layout, size_t row) {
    const Grid *grid = layout->grid;
    for (size_t column = 0; column < grid_cell_count(grid, row); column++)
        if (grid_cell_is_number(grid_cell(grid, row, column)) && !grid_cell_is_number(grid_cell(grid, 0, column)))
            return true;
    return false;
}

/* The names of the heading that a row holds. */
typedef struct {
    size_t count;   /* of different columns, up to 2 */
    size_t wanted;  /* of those that the model names */
    bool has_moved; /* one of those is in another column */
    bool has_key;   /* in its own column */
} Echo;

static Echo find_names(const Layout *layout, size_t row) {
    const Grid *grid = layout->grid;
    Echo echo = {0};
    size_t first = SIZE_MAX;
    for (size_t column = 0; column < grid_cell_count(grid, row); column++) {
        const char *cell = as_name(grid_cell(grid, row, column));
        size_t named = *cell && !grid_cell_is_number(cell) ? grid_find_column(grid, cell, true) : SIZE_MAX;
        if (named == SIZE_MAX || named == first)
            continue;
        echo.count = first == SIZE_MAX ? 1 : 2;
        first = first == SIZE_MAX ? named : first;
        echo.has_key |= named == layout->key && column == named;
        for (size_t i = 0; i < layout->wanted.count; i++)
            if (grid_find_column(grid, layout->wanted.names[i], true) == named) {
                echo.wanted++;
                echo.has_moved |= column != named;
            }
    }
    return echo;
}

/* Whether it has words for all that is wanted, and no digit where a date or a number belongs. */
static bool has_only_words(const Layout *layout, size_t row) {
    const Grid *grid = layout->grid;
    for (size_t i = 0; i < layout->wanted.count; i++) {
        const char *cell = grid_cell(grid, row, grid_find_column(grid, layout->wanted.names[i], true));
        if (!*cell || g_ascii_strcasecmp(cell, "NA") == 0)
            return false;
    }
    const char *key = grid_cell(grid, row, layout->key);
    return *key && !strpbrk(key, "0123456789");
}

/* An object may be named as its column is, or hold that word in another column, so one name is not enough. */
static bool may_head_named_rows(const Layout *layout, size_t row, Echo echo) {
    const Grid *grid = layout->grid;
    size_t width = grid_cell_count(grid, row);
    if (layout->wanted.heading != HEADING_SOUGHT || !echo.wanted)
        return false;
    if (echo.has_key || width > layout->named_columns)
        return width > 1;
    for (size_t column = 0; width == layout->named_columns && row + 1 < grid_row_count(grid) && column < width;
         column++)
        if (*grid_cell(grid, row, column) && grid_cell_is_number(grid_cell(grid, row + 1, column)))
            return true;
    return false;
}

static Doubt doubt_as_heading(const Layout *layout, size_t row) {
    if (has_value(layout, row))
        return DOUBT_NONE;
    Echo echo = find_names(layout, row);
    if (row < layout->grid->first_data_row) {
        bool is_sought = layout->wanted.heading == HEADING_SOUGHT;
        bool is_wider = grid_cell_count(layout->grid, row) > layout->named_columns;
        return is_sought && echo.wanted >= layout->wanted.count && (echo.has_moved || is_wider) ? DOUBT_TITLE
                                                                                                : DOUBT_NONE;
    }
    if (echo.count > 1)
        return DOUBT_HEADING;
    if (csv_starts_with_hash(grid_cell(layout->grid, row, 0)))
        return DOUBT_NONE;
    if (layout->wanted.named_rows)
        return may_head_named_rows(layout, row, echo) ? DOUBT_TITLE : DOUBT_NONE;
    bool heads_rows = row + 1 < grid_row_count(layout->grid) && has_value(layout, row + 1);
    return heads_rows && (echo.has_key || has_only_words(layout, row)) ? DOUBT_HEADING : DOUBT_NONE;
}

/* Of a row that starts with `#`: whether it cannot be one whose first cell is a name such as `#B-2`. */
static bool is_comment(const Layout *layout, size_t row) {
    const Grid *grid = layout->grid;
    const char *first = grid_cell(grid, row, 0);
    size_t width = grid_cell_count(grid, row);
    return strchr(" #", first[1]) || (!layout->wanted.named_rows && layout->key == 0) || width > grid->column_count ||
           (strchr(first, ' ') && !grid_row_has_number(grid, row));
}

static bool is_title(Layout *layout, size_t row) {
    const Grid *grid = layout->grid;
    if (!layout->titles) {
        layout->titles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (CsvPlace place = {grid->source, 1}; place.line < grid_row(grid, 0)->line; place = csv_next_line(place))
            g_hash_table_add(layout->titles, g_strndup(place.at, strcspn(place.at, "\r\n")));
    }
    const char *start = grid->source + grid_row(grid, row)->offset;
    g_autofree char *line = g_strndup(start, strcspn(start, "\r\n"));
    return g_hash_table_contains(layout->titles, line);
}

/* The lines of text after the last row that lies between `first` and `end`. */
static void drop_closing_lines(Layout *layout, size_t first, size_t end) {
    Grid *grid = layout->grid;
    bool before_heading = end < grid_row_count(grid);
    for (size_t row = end; row-- > first;) {
        if (layout->drop[row] || (layout->drop[row] = before_heading && is_title(layout, row)))
            continue;
        Remark remark = remark_judge(grid, row, layout->key, layout->wanted.named_rows);
        if (remark == REMARK_ROW || grid_row(grid, row)->doubt)
            return;
        layout->drop[row] = remark == REMARK_TEXT;
        if (remark == REMARK_EITHER || (remark == REMARK_NAME && before_heading))
            grid_doubt(grid, row, DOUBT_TEXT);
    }
}

/* Of the heading that comes again in `row`. Gives the last of its rows of units, or `row`. */
static size_t drop_repeated_heading(Layout *layout, size_t row) {
    Grid *grid = layout->grid;
    layout->drop[row] = true;
    for (size_t nth = 1; nth <= MOST_UNIT_ROWS && row + 1 < grid_row_count(grid); nth++, row++) {
        size_t next = row + 1;
        if (nth < grid->first_data_row && are_same(grid, next, nth))
            layout->drop[next] = true;
        else if (grid_cell_count(grid, next) > 1 && is_unit_row(layout, next) && !are_same(grid, next, 0))
            grid_doubt(grid, next, DOUBT_UNITS);
        else
            break;
    }
    return row;
}

/* It leaves the rows that start with `#` only where they may be data or a heading. */
static void drop_comments(Layout *layout) {
    Grid *grid = layout->grid;
    for (size_t row = 1; row < grid_row_count(grid); row++) {
        const char *first = grid_cell(grid, row, 0);
        if (!csv_starts_with_hash(first) || (layout->wanted.named_rows && g_ascii_isdigit(first[1])))
            continue;
        if (*grid_cell(grid, 0, 0) == '#' && (are_same(grid, row, 0) || doubt_as_heading(layout, row)))
            continue;
        layout->drop[row] = is_comment(layout, row);
        grid_doubt(grid, row, DOUBT_HASH);
    }
}

static void drop_marked(Layout *layout) {
    size_t count = grid_row_count(layout->grid);
    if (memchr(layout->drop, true, count))
        grid_drop_rows(layout->grid, layout->drop);
    memset(layout->drop, 0, count);
}

/* Of a decision table. Only a line that has nothing but its first cell can be a remark. */
static void drop_around_rules(Layout *layout) {
    Grid *grid = layout->grid;
    size_t end = grid_row_count(grid);
    for (size_t row = 1; row < end; row++)
        layout->drop[row] = are_same(grid, row, 0);
    while (end > 1 && grid_cell_count(grid, end - 1) == 1)
        end--;
    layout->key = 0;
    drop_closing_lines(layout, end, grid_row_count(grid));
    drop_marked(layout);
}

void layout_sort_rows(Grid *grid, Wanted wanted) {
    size_t key = wanted.key ? grid_find_column(grid, wanted.key, true) : 0;
    g_autofree bool *drop = g_new0(bool, grid_row_count(grid));
    Layout layout = {grid, wanted, key, grid_named_columns(grid), drop, NULL};
    bool has_heading = wanted.heading != HEADING_NONE;
    drop_comments(&layout);
    drop_marked(&layout);
    if (wanted.holds_rules) {
        drop_around_rules(&layout);
        return;
    }
    while (has_heading && grid->first_data_row < MIN(grid_row_count(grid), 1 + MOST_UNIT_ROWS) &&
           is_unit_row(&layout, grid->first_data_row) && !are_same(grid, grid->first_data_row, 0))
        grid->first_data_row++;
    size_t first = grid->first_data_row;
    for (size_t row = 1; has_heading && row < grid_row_count(grid); row++) {
        Doubt doubt = DOUBT_NONE;
        if (row >= first && are_same(grid, row, 0)) {
            drop_closing_lines(&layout, first, row);
            row = drop_repeated_heading(&layout, row);
            first = row + 1;
        } else if (grid_row(grid, row)->doubt != DOUBT_HASH && (doubt = doubt_as_heading(&layout, row))) {
            grid_doubt(grid, row, doubt);
        }
    }
    drop_closing_lines(&layout, first, grid_row_count(grid));
    drop_marked(&layout);
    g_clear_pointer(&layout.titles, g_hash_table_unref);
}
