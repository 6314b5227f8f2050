#include "db/csv.h"

#include <csv.h>
#include <string.h>

enum { MOST_HEADING_LINES = 100, BUFFER_STEP = 1 << 16 };

typedef struct {
    Grid *grid;
    CsvPlace row_start;
    bool in_row;
    bool opens_with_ditto; /* of a row that goes on past its first line */
} Splitter;

static CsvPlace after_line_end(const char *end, uint32_t line) {
    end += *end == '\r';
    return (CsvPlace){end + (*end == '\n'), line + 1};
}

CsvPlace csv_next_line(CsvPlace place) { return after_line_end(place.at + strcspn(place.at, "\r\n"), place.line); }

static void end_cell(void *text, size_t length, void *context) {
    grid_add_cell(((Splitter *)context)->grid, text, length);
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    Splitter *splitter = context;
    grid_end_row(splitter->grid, splitter->row_start.line, (uint32_t)(splitter->row_start.at - splitter->grid->source));
    splitter->in_row = false;
}

/* What a spreadsheet shows in place of a value: the rest of its row is data. */
static bool is_spreadsheet_error(const char *text) {
    static const char *const errors[] = {"#N/A",   "#REF!", "#VALUE!", "#DIV/0!",
                                         "#NAME?", "#NUM!", "#NULL!",  "#NOT-CALCULATED"};
    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++)
        if (g_str_has_prefix(text, errors[i]))
            return true;
    return false;
}

static bool skip_comment(Grid *grid, CsvPlace place, size_t length, CsvExtent extent) {
    const char *at = place.at;
    while (*at == ' ')
        at++;
    at += *at == '"';
    if (*at != '#' || is_spreadsheet_error(at) || (extent == CSV_NAMED_ROWS && g_ascii_isdigit(at[1])))
        return false;
    if (extent == CSV_NAMED_ROWS && !grid->doubtful_line && g_unichar_isalpha(g_utf8_get_char(at + 1)) &&
        memchr(place.at, grid->separator, length))
        grid->doubtful_line = place.line;
    return true;
}

/* Whether a quote is alone in a cell of this line. */
static bool has_ditto_mark(const char *line, char separator) {
    const char ends[] = {separator, '\r', '\n', '\0'};
    for (;; line++) {
        line += strspn(line, " ");
        if (*line == '"' && strchr(ends, line[1 + strspn(line + 1, " ")]))
            return true;
        line += strcspn(line, ends);
        if (*line != separator)
            return false;
    }
}

/* Whether the line starts as the open row does: with numbers or dates in the same cells, and in one at least. */
static bool starts_like_open_row(const Grid *grid, const char *line) {
    const char ends[] = {grid->separator, '\r', '\n', '\0'};
    bool has_number = false;
    for (uint32_t i = grid_row(grid, grid_row_count(grid))->first_cell; i < grid->cells->len; i++) {
        const char *above = grid->texts->str + g_array_index(grid->cells, uint32_t, i);
        size_t length = strcspn(line, ends);
        bool is_number = g_ascii_isdigit(line[strspn(line, " -")]) && strspn(line, "0123456789 +-.,:/TZ") >= length;
        if (line[length] != grid->separator || (length && *above && is_number != g_ascii_isdigit(above[*above == '-'])))
            return false;
        has_number |= is_number;
        line += length + 1;
    }
    return has_number;
}

static void note_swallowed_row(Splitter *splitter, CsvPlace place) {
    Grid *grid = splitter->grid;
    if (place.line == splitter->row_start.line + 1)
        splitter->opens_with_ditto = has_ditto_mark(splitter->row_start.at, grid->separator);
    if (!grid->swallowed_line && grid_row_count(grid) &&
        (starts_like_open_row(grid, place.at) ||
         (splitter->opens_with_ditto && has_ditto_mark(place.at, grid->separator))))
        grid->swallowed_line = place.line;
}

static bool feed(struct csv_parser *parser, Splitter *splitter, const char *text, size_t length) {
    return csv_parse(parser, text, length, end_cell, end_row, splitter) == length;
}

uint32_t csv_split(Grid *grid, CsvPlace place, CsvExtent extent) {
    Splitter splitter = {.grid = grid};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)grid->separator);
    csv_set_blk_size(&parser, BUFFER_STEP);
    uint32_t first_line = place.line;
    while (*place.at) {
        size_t length = strcspn(place.at, "\r\n");
        if (splitter.in_row || place.line == first_line || !skip_comment(grid, place, length, extent)) {
            /* A stray quote is harmless within a line, but must not swallow the rows that follow. */
            csv_set_opts(&parser, CSV_REPALL_NL | (splitter.in_row ? CSV_STRICT : 0));
            if (splitter.in_row)
                note_swallowed_row(&splitter, place);
            else
                splitter.row_start = place;
            splitter.in_row = true;
            if (!feed(&parser, &splitter, place.at, length) || !feed(&parser, &splitter, "\n", 1))
                break;
        }
        place = after_line_end(place.at + length, place.line);
        if (extent == CSV_HEADING_ONLY && (!splitter.in_row || place.line - first_line > MOST_HEADING_LINES))
            break;
    }
    csv_free(&parser);
    return splitter.in_row ? splitter.row_start.line : 0;
}
