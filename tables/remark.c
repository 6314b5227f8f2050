#include "tables/remark.h"

#include <string.h>

#include "tables/csv.h"
#include "tables/csv_checks.h"
#include "tables/layout.h"
#include "tables/stamp.h"

#define DIGITS "0123456789"

enum { WORDS_OF_A_PHRASE = 3, SMALL_WORDS_OF_A_SENTENCE = 4 };

typedef struct {
    size_t count;
    size_t small; /* those that start with a small letter */
} Words;

static Words count_words(const char *text) {
    Words words = {0};
    for (const char *at = text; *at; at += strcspn(at, " "), at += strspn(at, " ")) {
        words.count++;
        words.small += g_unichar_islower(g_utf8_get_char(at));
    }
    return words;
}

static bool has_letter(const char *text) {
    for (; *text; text = g_utf8_next_char(text))
        if (g_unichar_isalpha(g_utf8_get_char(text)))
            return true;
    return false;
}

/* Whether nothing that Situ would make an object of is called so. */
static bool is_no_name(const char *text) {
    static const char pattern[] = "^\\W*(end|eof|finished|done|notes?|remarks|draft|provisional( data)?)\\W*$|^(\\*[* "
                                  "]|--|==|©|\\d+[.)] \\D+ \\D+$)|"
                                  "^\\W*(end of (the )?(data|file|list|table|report|record|log|export|output|download)|"
                                  "(sources?|notes?|remarks?|data) ?:|copyright |page \\d|\\d+ (rows?|records?)\\b|"
                                  "(generated|exported|printed|created|downloaded|compiled|prepared|checked)( ?:| "
                                  "(by|on|at|from|with) | \\d{4}))";
    return (!has_letter(text) && !strpbrk(text, DIGITS)) || g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

static bool is_sentence(const char *text) { return count_words(text).small >= SMALL_WORDS_OF_A_SENTENCE; }

/* Of a row that is one cell, in the column of names. A row that lacks even its separators is likelier a remark. */
static Remark judge_name(const Grid *grid, size_t row, const char *name) {
    bool has_columns = grid->column_count > 1;
    bool stands_apart =
        has_columns && row > grid->first_data_row && grid_row(grid, row)->line > grid_row(grid, row - 1)->line + 1;
    bool lacks_cells = has_columns && grid->kind == GRID_TEXT && !csv_count_separators(grid, row);
    if (is_no_name(name) || (is_sentence(name) && (stands_apart || lacks_cells || g_str_has_suffix(name, "."))))
        return REMARK_TEXT;
    Words words = count_words(name);
    bool is_phrase = words.count >= WORDS_OF_A_PHRASE || (words.count > 1 && words.small) || strchr(name, ':');
    return stands_apart || is_sentence(name) || (lacks_cells && is_phrase) ? REMARK_EITHER : REMARK_NAME;
}

/* Whether a line's first text cannot be the start of a row, even a mistyped one. */
static bool starts_no_row(const Grid *grid, const char *text) {
    if (!strpbrk(text, DIGITS))
        return true;
    Stamp stamp;
    if (!has_letter(text) || stamp_parse(text, DAY_FIRST, &stamp) != STAMP_UNKNOWN)
        return false;
    bool rows_start_with_digits = grid_cell_is_number(grid_cell(grid, grid->first_data_row, 0));
    return is_no_name(text) || is_sentence(text) ||
           (rows_start_with_digits && !grid_cell_is_number(text) && count_words(text).count >= WORDS_OF_A_PHRASE);
}

Remark remark_judge(const Grid *grid, size_t row, size_t key, bool named_rows) {
    size_t first = grid_first_filled(grid, row), width = grid_cell_count(grid, row);
    const char *text = grid_cell(grid, row, first);
    bool is_alone = first + 1 == width;
    if (csv_checks_has_other_separator(grid, row, true))
        return REMARK_ROW;
    if (is_alone && named_rows && first == key)
        return judge_name(grid, row, text);
    if (is_alone)
        return starts_no_row(grid, text) && (first == 0 || count_words(text).count > 1) ? REMARK_TEXT : REMARK_ROW;
    /* A sentence is parted at its commas, and a space follows each. */
    const char *line = grid->source + grid_row(grid, row)->offset;
    const char *parted = memchr(line, grid->separator, strcspn(line, "\r\n"));
    bool is_prose = first == 0 && parted && parted[1] == ' ' && count_words(text).count > 1;
    if (is_prose && is_no_name(text))
        return REMARK_TEXT;
    return is_prose && !named_rows && key == 0 && starts_no_row(grid, text) && !grid_row_has_number(grid, row)
               ? REMARK_TEXT
               : REMARK_ROW;
}
