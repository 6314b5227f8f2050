#include "tables/time_neighbours.h"

#include <string.h>

#include "tables/stamp.h"

static const char *first_cell(const Table *table, size_t column) {
    for (size_t row = 0; row < table_row_count(table); row++)
        if (!table_cell_is_missing(table_peek(table, row, column)))
            return table_peek(table, row, column);
    return "";
}

static bool holds_clocks(const Table *table, size_t column, bool is_named_so) {
    const char *cell = first_cell(table, column);
    bool is_compact = is_named_so && strlen(cell) == strlen("1300") && strspn(cell, "0123456789") == strlen(cell);
    return (strchr(cell, ':') || is_compact) && stamp_parse_clock(cell, &(Stamp){0}) == STAMP_READ;
}

/* These tell when something happened on that day, or for how long. */
static bool is_other_clock(const char *heading) {
    return g_regex_match_simple("sun|rise|dawn|dusk|noon|tide|max|peak|min(?!ute)(?<!:min)|high|low|gust|durat|length|"
                                "elapsed|hours|total|run|work|down|\\bend|end\\b|stop|light",
                                heading, G_REGEX_CASELESS, 0);
}

static size_t find_named(const Table *table, const char *const *names, size_t values) {
    for (; *names; names++) {
        size_t column = table_find_column(table, *names);
        if (column != TABLE_NO_COLUMN && column != values)
            return column;
    }
    return TABLE_NO_COLUMN;
}

size_t time_neighbours_clock(const Table *table, size_t dates, size_t values) {
    static const char *const names[] = {"time", "clock", "hhmm", NULL};
    size_t named = find_named(table, names, values);
    if (named != TABLE_NO_COLUMN && named != dates && holds_clocks(table, named, true))
        return named;
    const size_t sides[] = {dates + 1, dates - 1};
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
        if (sides[i] < table_column_count(table) && sides[i] != values && holds_clocks(table, sides[i], false) &&
            !is_other_clock(table_heading(table, sides[i])))
            return sides[i];
    return TABLE_NO_COLUMN;
}

size_t time_neighbours_zone(const Table *table, size_t values) {
    static const char *const names[] = {"tz", "tz_cd", "timezone", "time_zone", "time zone", NULL};
    size_t column = find_named(table, names, values);
    return column != TABLE_NO_COLUMN && *first_cell(table, column) ? column : TABLE_NO_COLUMN;
}
