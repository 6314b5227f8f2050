#include "tables/times.h"

#include <string.h>

#include "tables/centuries.h"
#include "tables/number.h"
#include "tables/stamp.h"
#include "tables/time_neighbours.h"
#include "tables/zones.h"

enum { MOST_BAD_ROWS = 5 };

typedef struct {
    const Table *table;
    Diagnostics *diagnostics;
    const TimeColumns *columns;
    DateOrder order;
    GString *joined;
    bool has_read_one;
    size_t clock_column, zone_column; /* or TABLE_NO_COLUMN */
    int *years;                       /* of each row, if the format gives two digits; or NULL */
    GTimeZone *zone;                  /* of stamps that state none; or NULL */
    GHashTable *zones;                /* by their names in the file */
    Time month_from, month_to;        /* the month of the last row, in which the next is likely to lie */
    const GTimeZone *steady_zone;
    Time steady_from, steady_to, steady_offset; /* local times over which that zone's offset does not change */
} Reader;

static Reader reader_new(const Table *table, Diagnostics *diagnostics, const TimeColumns *columns) {
    return (Reader){.table = table,
                    .diagnostics = diagnostics,
                    .columns = columns,
                    .joined = g_string_new(""),
                    .clock_column = TABLE_NO_COLUMN,
                    .zone_column = TABLE_NO_COLUMN,
                    .zone = columns->zone,
                    .zones = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_time_zone_unref)};
}

static void reader_clear(Reader *reader) {
    g_string_free(reader->joined, TRUE);
    g_hash_table_unref(reader->zones);
    g_free(reader->years);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static void append_part(GString *joined, const char *cell) {
    g_string_append_len(joined, cell, (gssize)number_whole_length(cell));
}

static const char *row_text(Reader *reader, size_t row) {
    const TimeColumns *columns = reader->columns;
    const char *first = table_cell(reader->table, row, columns->columns[0]);
    if (columns->column_count == 1)
        return first;
    const char *marks = columns->format ? "     " : number_whole_length(first) <= 4 ? "-- ::" : " ::::";
    append_part(g_string_truncate(reader->joined, 0), first);
    for (size_t i = 1; i < columns->column_count; i++)
        append_part(g_string_append_c(reader->joined, marks[i - 1]),
                    table_cell(reader->table, row, columns->columns[i]));
    return reader->joined->str;
}

static void hint_formats(const Reader *reader, const char *text) {
    g_autofree char *day_first = stamp_pattern(text, DAY_FIRST), *month_first = stamp_pattern(text, MONTH_FIRST);
    if (!reader->columns->takes_format)
        diagnostics_hint(reader->diagnostics, "write dates as 2019-01-31");
    else if (g_str_equal(day_first, month_first))
        diagnostics_hint(reader->diagnostics, "give its pattern, such as format: \"%s\"", day_first);
    else
        diagnostics_hint(reader->diagnostics, "add format: \"%s\" or format: \"%s\"", day_first, month_first);
}

static void hint_time_column(const Reader *reader) {
    for (size_t column = 0; column < table_column_count(reader->table); column++) {
        const char *cell = table_cell(reader->table, 0, column);
        Stamp stamp;
        if (strlen(cell) > strlen("2019") && stamp_parse(cell, DAY_FIRST, &stamp) != STAMP_UNKNOWN) {
            diagnostics_hint(reader->diagnostics, "if the dates are in the column '%s', name it with 'time'",
                             table_heading(reader->table, column));
            return;
        }
    }
    diagnostics_hint(reader->diagnostics, "'time' names the column of dates, and 'format' gives their pattern");
}

/* False after reporting that one of these rows can be read two ways. */
static bool choose_order(Reader *reader, size_t from, size_t to) {
    size_t column = reader->columns->columns[0];
    unsigned clues = table_clues(reader->table, column, CLUES_DATE, stamp_clue);
    unsigned proofs = clues & (CLUE_DAY_FIRST | CLUE_MONTH_FIRST);
    reader->order = proofs == CLUE_MONTH_FIRST ? MONTH_FIRST : DAY_FIRST;
    if (proofs == CLUE_DAY_FIRST || proofs == CLUE_MONTH_FIRST)
        return true;
    for (size_t row = from; clues && row < to; row++) {
        const char *cell = table_cell(reader->table, row, column);
        if (!(stamp_clue(cell) & (CLUE_EITHER_FIRST | CLUE_MONTH_FIRST)))
            continue;
        table_error(reader->table, reader->diagnostics, row, column,
                    proofs ? "'%s' is in a column where some dates put the day first and some the month"
                           : "'%s' may put the day or the month first, and no date in its column tells which",
                    cell);
        hint_formats(reader, cell);
        return false;
    }
    return true;
}

static bool refuse(Reader *reader, size_t row, const char *text, StampStatus status) {
    const TimeColumns *columns = reader->columns;
    const Table *table = reader->table;
    size_t column = columns->columns[0];
    if (!*text)
        return table_error(table, reader->diagnostics, row, column, "this row has no time in column '%s'",
                           table_heading(table, column));
    if (status == STAMP_IMPOSSIBLE) {
        table_error(table, reader->diagnostics, row, column, "the date or time '%s' does not exist", text);
        if (!columns->format && stamp_parse(text, MONTH_FIRST, &(Stamp){0}) == STAMP_READ)
            hint_formats(reader, text);
        return false;
    }
    if (columns->format)
        return table_error(table, reader->diagnostics, row, column, "'%s' does not fit the format '%s'", text,
                           columns->format);
    table_error(table, reader->diagnostics, row, column,
                status == STAMP_SHORT_YEAR ? "'%s' in column '%s' has a year of two digits, and so several readings"
                                           : "'%s' in column '%s' is not a date",
                text, table_heading(table, column));
    if (strspn(text, "0123456789") == strlen("43496"))
        diagnostics_hint(reader->diagnostics, "if this is a spreadsheet's day number, format the cells as dates");
    else if (!columns->takes_format)
        diagnostics_hint(reader->diagnostics, "write dates as 2019-01-31 or 2019-01-31T06:00");
    else if (status == STAMP_SHORT_YEAR)
        hint_formats(reader, text);
    else if (row == 0)
        hint_time_column(reader);
    else if (reader->has_read_one)
        diagnostics_hint(reader->diagnostics, "if this row holds no data, leave it out with skip: [\"%s\"]",
                         table_cell(table, row, column));
    return false;
}

static StampStatus parse(const Reader *reader, size_t row, const char *text, Stamp *stamp) {
    const char *format = reader->columns->format;
    if (!format)
        return stamp_parse(text, reader->order, stamp);
    return stamp_parse_near(text, format, reader->years ? MAX(reader->years[row], 0) : 0, stamp);
}

static bool add_clock(const Reader *reader, size_t row, Stamp *stamp) {
    const char *cell = table_cell(reader->table, row, reader->clock_column);
    Time date = stamp->local;
    if (table_cell_is_missing(cell))
        return true;
    if (stamp_parse_clock(cell, stamp) == STAMP_READ) {
        stamp->local += date;
        return true;
    }
    table_error(reader->table, reader->diagnostics, row, reader->clock_column,
                "'%s' in column '%s', beside the dates, is not a time of day", cell,
                table_heading(reader->table, reader->clock_column));
    if (reader->columns->takes_format)
        diagnostics_hint(reader->diagnostics, "to read the dates alone, add time: [\"%s\"]",
                         table_heading(reader->table, reader->columns->columns[0]));
    return false;
}

/* NULL if the name tells no one zone. */
static GTimeZone *find_zone(const Reader *reader, const char *name) {
    GTimeZone *zone = g_hash_table_lookup(reader->zones, name);
    if (!zone && (zone = zones_find_stated(name)))
        g_hash_table_insert(reader->zones, g_strdup(name), zone);
    return zone;
}

static bool refuse_zone(const Reader *reader, size_t row, size_t column, const char *name) {
    table_error(reader->table, reader->diagnostics, row, column, "the zone '%s' of column '%s' %s", name,
                table_heading(reader->table, column),
                zones_is_short_name(name) || strchr(name, '/') ? "is ambiguous" : "is not known");
    diagnostics_hint(reader->diagnostics,
                     reader->columns->takes_format
                         ? "say which is meant with 'zone', such as zone: America/Chicago or zone: \"-06:00\""
                         : "write its offset in place of the name, such as UTC-06:00");
    return false;
}

/* From the headings of the time's columns, or the rows of units under them. */
static bool read_heading_zone(Reader *reader, size_t row) {
    const TimeColumns *columns = reader->columns;
    for (size_t i = 0; !reader->zone && i <= columns->column_count; i++) {
        size_t column = i < columns->column_count ? columns->columns[i] : reader->clock_column;
        if (column == TABLE_NO_COLUMN)
            continue;
        g_autofree char *name = zones_in_heading(table_heading(reader->table, column));
        for (size_t under = 0; !name && under < table_unit_row_count(reader->table); under++)
            name = zones_in_heading(table_unit_in_row(reader->table, under, column));
        if (name && !(reader->zone = find_zone(reader, name)))
            return refuse_zone(reader, row, column, name);
    }
    return true;
}

static Time offset_at(GTimeZone *zone, Time utc) {
    gint64 seconds = utc / TIME_SECOND - (utc % TIME_SECOND < 0);
    return g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, seconds)) * TIME_SECOND;
}

/* A time that comes twice is the later one if the row before has passed the earlier. TIME_NONE if clocks skip it. */
static Time local_to_utc(Reader *reader, GTimeZone *zone, Time local, Time previous) {
    if (zone == reader->steady_zone && local >= reader->steady_from && local < reader->steady_to)
        return local - reader->steady_offset;
    Time before = offset_at(zone, local - TIME_DAY), after = offset_at(zone, local + 2 * TIME_DAY);
    if (before == after) {
        reader->steady_zone = zone;
        reader->steady_from = local;
        reader->steady_to = local + TIME_DAY;
        reader->steady_offset = before;
        return local - before;
    }
    Time early = local - before, late = local - after;
    bool early_fits = offset_at(zone, early) == before, late_fits = offset_at(zone, late) == after;
    if (early_fits && late_fits)
        return previous >= early && previous < late ? late : early;
    return early_fits ? early : late_fits ? late : TIME_NONE;
}

/* The row's own zone, or else the column's, which may be NULL. The key `zone` settles a name that tells none. */
static bool find_row_zone(const Reader *reader, size_t row, const Stamp *stamp, GTimeZone **zone) {
    bool in_column = !*stamp->zone && reader->zone_column != TABLE_NO_COLUMN;
    const char *name = in_column ? table_cell(reader->table, row, reader->zone_column) : stamp->zone;
    *zone = *name ? find_zone(reader, name) : NULL;
    if (*name && !*zone && !reader->columns->zone)
        return refuse_zone(reader, row, in_column ? reader->zone_column : reader->columns->columns[0], name);
    *zone = *zone ? *zone : reader->zone;
    return true;
}

static bool is_month_end(Reader *reader, Time local) {
    if (local < reader->month_from || local >= reader->month_to) {
        Civil civil = time_to_civil(local);
        reader->month_from = time_from_civil((Civil){.year = civil.year, .month = civil.month, .day = 1});
        reader->month_to = reader->month_from + time_days_in_month(civil.year, civil.month) * TIME_DAY;
    }
    return local >= reader->month_to - TIME_DAY;
}

/* `*is_zoned` tells whether the time was converted to the model's zone. */
static bool read_row(Reader *reader, size_t row, Time previous, Time *time, bool *is_zoned) {
    const TimeColumns *columns = reader->columns;
    const char *text = row_text(reader, row);
    *time = TIME_NONE;
    if (columns->is_missing && columns->is_missing(columns->context, text))
        return true;
    Stamp stamp;
    StampStatus status = parse(reader, row, text, &stamp);
    if (status != STAMP_READ)
        return refuse(reader, row, text, status);
    GTimeZone *zone = NULL;
    if ((reader->clock_column != TABLE_NO_COLUMN && !add_clock(reader, row, &stamp)) ||
        (stamp.offset == TIME_NONE && !find_row_zone(reader, row, &stamp, &zone)))
        return false;
    reader->has_read_one = true;
    if (columns->month_ends)
        columns->month_ends[row] = is_month_end(reader, stamp.local - stamp.closes_day);
    *is_zoned = zone || stamp.offset != TIME_NONE;
    if (!zone) {
        *time = stamp.local + (stamp.offset == TIME_NONE ? 0 : columns->model_zone - stamp.offset);
        return true;
    }
    Time utc =
        local_to_utc(reader, zone, stamp.local, previous == TIME_NONE ? previous : previous - columns->model_zone);
    if (utc == TIME_NONE) {
        table_error(reader->table, reader->diagnostics, row, columns->columns[0],
                    "'%s' does not exist in %s, where the clocks went forward", text, g_time_zone_get_identifier(zone));
        diagnostics_hint(reader->diagnostics, "if this clock kept no summer time, give its offset as the 'zone'");
        return false;
    }
    *time = utc + columns->model_zone;
    return true;
}

static bool is_newest_first(Reader *reader, size_t count) {
    Stamp first, last;
    return parse(reader, 0, row_text(reader, 0), &first) == STAMP_READ &&
           parse(reader, count - 1, row_text(reader, count - 1), &last) == STAMP_READ && first.local > last.local;
}

static void choose_centuries(Reader *reader, size_t count) {
    int *years = g_new(int, count);
    for (size_t row = 0; row < count; row++) {
        Stamp stamp;
        bool is_read = parse(reader, row, row_text(reader, row), &stamp) == STAMP_READ;
        years[row] = is_read ? time_to_civil(stamp.local - stamp.closes_day).year % 100 : -1;
    }
    const Time least = time_from_civil((Civil){.year = 1, .month = 1, .day = 1});
    const Time most = time_from_civil((Civil){.year = TIME_LAST_YEAR, .month = 1, .day = 1});
    centuries_assign(years, count, time_to_civil(CLAMP(reader->columns->near_from, least, most)).year,
                     time_to_civil(CLAMP(reader->columns->near_to - 1, least, most)).year);
    reader->years = years;
}

static bool are_bare_dates(Reader *reader, size_t count) {
    for (size_t row = 0; row < count; row++) {
        Stamp stamp;
        if (parse(reader, row, row_text(reader, row), &stamp) == STAMP_READ &&
            (stamp.local % TIME_DAY || stamp.closes_day || stamp.offset != TIME_NONE || *stamp.zone))
            return false;
    }
    return true;
}

static void find_neighbours(Reader *reader, size_t count) {
    const TimeColumns *columns = reader->columns;
    size_t clock = columns->takes_clock
                       ? time_neighbours_clock(reader->table, columns->columns[0], columns->value_column)
                       : TABLE_NO_COLUMN;
    if (clock != TABLE_NO_COLUMN && are_bare_dates(reader, count))
        reader->clock_column = clock;
    if (columns->takes_neighbours && !columns->zone)
        reader->zone_column = time_neighbours_zone(reader->table, columns->value_column);
}

/* Otherwise a list of the month, the day and the year would be read with the day first. */
static bool check_year_first(const Reader *reader) {
    const TimeColumns *columns = reader->columns;
    const char *cell = table_cell(reader->table, 0, columns->columns[0]);
    if (columns->column_count < 3 || !*cell || number_whole_length(cell) > 2)
        return true;
    table_error(reader->table, reader->diagnostics, 0, columns->columns[0], "'%s' is not a year of four digits", cell);
    diagnostics_hint(reader->diagnostics,
                     "'time' lists the year, month and day in that order, unless 'format' says otherwise");
    return false;
}

Time *times_read(const Table *table, Diagnostics *diagnostics, const TimeColumns *columns) {
    g_auto(Reader) reader = reader_new(table, diagnostics, columns);
    size_t count = table_row_count(table), bad_rows = 0;
    if (count == 0 || (!columns->format && !(check_year_first(&reader) && choose_order(&reader, 0, count))))
        return NULL;
    if (columns->format && stamp_has_short_year(columns->format))
        choose_centuries(&reader, count);
    find_neighbours(&reader, count);
    if (!read_heading_zone(&reader, 0))
        return NULL;
    g_autofree Time *times = g_new(Time, count);
    bool backwards = reader.zone && is_newest_first(&reader, count), is_zoned = false;
    Time previous = TIME_NONE;
    for (size_t i = 0; i < count && bad_rows < MOST_BAD_ROWS; i++) {
        size_t row = backwards ? count - 1 - i : i;
        if (read_row(&reader, row, previous, &times[row], &is_zoned))
            previous = times[row];
        else if (++bad_rows == 2 && i == 1)
            break; /* the whole column is amiss */
    }
    return bad_rows ? NULL : g_steal_pointer(&times);
}

char *times_respell(const Table *table, Diagnostics *diagnostics, size_t row, size_t column) {
    const TimeColumns columns = {.columns = {column}, .column_count = 1};
    g_auto(Reader) reader = reader_new(table, diagnostics, &columns);
    Time time = 0;
    bool is_zoned = false;
    if (!choose_order(&reader, row, row + 1) || !read_heading_zone(&reader, row) ||
        !read_row(&reader, row, TIME_NONE, &time, &is_zoned))
        return NULL;
    char text[TIME_TEXT_SIZE];
    return g_strconcat(time_format(time, text), is_zoned ? "Z" : "", NULL);
}
