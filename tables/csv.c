#include "tables/csv.h"

#include <csv.h>
#include <string.h>

enum { MOST_HEADING_LINES = 100, BUFFER_STEP = 1 << 16 };

typedef struct {
    Grid *grid;
    CsvPlace row_start;
    bool in_row;
    bool has_lines;      /* the row goes on past its first line */
    bool has_ditto_pair; /* one of its cells may lie between two ditto marks */
    Doubt doubt;
} Splitter;

static CsvPlace after_line_end(const char *end, uint32_t line) {
    end += *end == '\r';
    return (CsvPlace){end + (*end == '\n'), line + 1};
}

CsvPlace csv_next_line(CsvPlace place) { return after_line_end(place.at + strcspn(place.at, "\r\n"), place.line); }

/* Two ditto marks quote all that lies between them, which starts and ends where a cell does. */
static bool lies_between_cells(const char *text, size_t length, char separator) {
    const char *end = text + length - 1;
    while (text < end && *text == ' ')
        text++;
    while (text < end && *end == ' ')
        end--;
    return (*text == separator || *text == '\n') && (*end == separator || *end == '\n');
}

/* Whether a cell of several lines has the separators of a whole row. In prose a space would follow them. */
static bool holds_row(const Grid *grid, const char *text, size_t length) {
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += text[i] == grid->separator && (i + 1 == length || text[i + 1] != ' ');
    return count > 0 && count + 1 >= grid->column_count && grid->separator != ' ';
}

static void end_cell(void *text, size_t length, void *context) {
    Splitter *splitter = context;
    Grid *grid = splitter->grid;
    if (!text && grid->separator == ' ')
        return;
    bool is_plain = !text || !length || (!splitter->has_lines && g_ascii_isalnum(*(const char *)text));
    if (!is_plain && grid->kind == GRID_TEXT && grid_row_count(grid)) {
        bool has_lines = splitter->has_lines && memchr(text, '\n', length);
        bool is_pair = lies_between_cells(text, length, grid->separator);
        splitter->has_ditto_pair |= is_pair;
        if (has_lines && (is_pair || holds_row(grid, text, length)))
            splitter->doubt = is_pair ? DOUBT_DITTO : DOUBT_OPEN_QUOTE;
    }
    grid_add_cell(grid, text ? text : "", length);
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    Splitter *splitter = context;
    Grid *grid = splitter->grid;
    size_t row = grid_row_count(grid);
    bool is_short = grid->cell_count - grid_row(grid, row)->first_cell < grid->column_count;
    if (grid_end_row(grid, splitter->row_start.line, (uint32_t)(splitter->row_start.at - grid->source)))
        grid_doubt(grid, row, splitter->has_ditto_pair && is_short ? DOUBT_DITTO : splitter->doubt);
    *splitter = (Splitter){.grid = grid};
}

bool csv_starts_with_hash(const char *text) {
    /* What a spreadsheet shows in place of a value: the rest of its row is data. */
    static const char *const errors[] = {"#N/A",   "#REF!", "#VALUE!", "#DIV/0!",
                                         "#NAME?", "#NUM!", "#NULL!",  "#NOT-CALCULATED"};
    for (size_t i = 0; *text == '#' && i < G_N_ELEMENTS(errors); i++)
        if (g_str_has_prefix(text, errors[i]))
            return false;
    return *text == '#';
}

static size_t count_in_line(const char *line, char mark) {
    size_t count = 0;
    for (; *line && *line != '\r' && *line != '\n'; line++)
        count += *line == mark;
    return count;
}

size_t csv_count_separators(const Grid *grid, size_t row) {
    return count_in_line(grid->source + grid_row(grid, row)->offset, grid->separator);
}

/* False for a line that may be a row whose name starts with `#`, or a heading like the first. */
static bool is_plain_comment(const Grid *grid, const char *line) {
    const char *at = line + strspn(line, " ");
    at += *at == '"';
    if (!csv_starts_with_hash(at) || g_ascii_isdigit(at[1]))
        return false;
    bool may_be_row = !strchr(" #\r\n", at[1]) || *grid_cell(grid, 0, 0) == '#';
    return !may_be_row || count_in_line(line, '"') % 2 ||
           (grid->column_count > 1 && !count_in_line(line, grid->separator));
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
        if (!splitter.in_row && grid_row_count(grid) && is_plain_comment(grid, place.at)) {
            grid->lacks_lines = true;
        } else {
            /* A stray quote is harmless within a line, but must not swallow the rows that follow. */
            csv_set_opts(&parser, CSV_REPALL_NL | CSV_EMPTY_IS_NULL | (splitter.in_row ? CSV_STRICT : 0));
            if (splitter.in_row)
                splitter.has_lines = true;
            else
                splitter.row_start = place;
            splitter.in_row = true;
            if (!feed(&parser, &splitter, place.at, length) || !feed(&parser, &splitter, "\n", 1))
                break;
        }
        place = after_line_end(place.at + length, place.line);
        if (extent == CSV_ONE_ROW && (!splitter.in_row || place.line - first_line > MOST_HEADING_LINES))
            break;
    }
    csv_free(&parser);
    return splitter.in_row ? splitter.row_start.line : 0;
}
