#include "db/delimited.h"

#include <string.h>

#include "base/excerpt.h"
#include "db/csv.h"
#include "db/doubts.h"
#include "db/number.h"

enum { LINES_FOR_A_BETTER_HEADING = 30, MOST_UNIT_ROWS = 3 };
enum { FIT_NONE, FIT_ANY_CASE, FIT_EXACT, FIT_WIDE_ANY_CASE, FIT_WIDE_EXACT };

/* A line, split at one of the separators. */
typedef struct {
    CsvPlace place;
    Grid *heading;
    Grid *whole[2]; /* by `named_rows` */
    bool broken;
} Candidate;

struct Delimited {
    GridKind kind;
    const char *path, *text;
    Location where;
    GBytes *bytes;
    GPtrArray *candidates; /* as far as they have been needed */
    CsvPlace unsplit;
    uint32_t last_line; /* on which a heading is sought */
};

static void candidate_free(void *data) {
    Candidate *candidate = data;
    grid_free(candidate->heading);
    grid_free(candidate->whole[0]);
    grid_free(candidate->whole[1]);
    g_free(candidate);
}

static GBytes *decode(Diagnostics *diagnostics, const char *path, GBytes *bytes, const char *encoding, Location where) {
    if (!encoding)
        return g_bytes_ref(bytes);
    size_t size = 0;
    const char *raw = g_bytes_get_data(bytes, &size);
    g_autoptr(GError) error = NULL;
    char *text = g_convert(raw, (gssize)size, "UTF-8", encoding, NULL, &size, &error);
    if (text)
        return g_bytes_new_take(text, size);
    if (error->code == G_CONVERT_ERROR_NO_CONVERSION)
        diagnostics_error(diagnostics, where, "unknown encoding '%s'; `iconv -l` lists them", encoding);
    else
        diagnostics_error(diagnostics, where, "%s is not in the encoding '%s'", path, encoding);
    return NULL;
}

static bool check_text(Diagnostics *diagnostics, const char *path, GBytes *bytes, Location where) {
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size), *bad = NULL;
    if (g_utf8_validate_len(text, size, &bad))
        return true;
    if (excerpt_is_database(text))
        return diagnostics_error(diagnostics, where, "%s is a store or another database, not a table", path);
    diagnostics_error(diagnostics, excerpt_locate(path, text, bad), "this is not UTF-8 text");
    diagnostics_hint(diagnostics, "save it as UTF-8%s",
                     where.file ? ", or name its encoding: encoding: CP1252, CP1251 or UTF-16, say" : "");
    return false;
}

Delimited *delimited_new(Diagnostics *diagnostics, GridKind kind, const char *path, GBytes *bytes, const char *encoding,
                         Location where) {
    if (g_bytes_get_size(bytes) == 0) {
        diagnostics_error(diagnostics, where, "%s is empty", path);
        return NULL;
    }
    g_autoptr(GBytes) decoded = decode(diagnostics, path, bytes, encoding, where);
    if (!decoded)
        return NULL;
    /* A sheet has no lines that its user would know. */
    g_autoptr(GBytes) shown = kind == GRID_SHEET ? g_bytes_new(NULL, 0) : g_bytes_ref(decoded);
    diagnostics_quote_from(diagnostics, path, shown);
    if (!check_text(diagnostics, path, decoded, where))
        return NULL;
    const char *text = g_bytes_get_data(decoded, NULL);
    while (strncmp(text, "\ufeff", 3) == 0)
        text += 3;
    Delimited *file = g_new(Delimited, 1);
    *file = (Delimited){.kind = kind,
                        .path = path,
                        .text = text,
                        .where = where,
                        .bytes = g_steal_pointer(&decoded),
                        .candidates = g_ptr_array_new_with_free_func(candidate_free),
                        .unsplit = {text, 1},
                        .last_line = GRID_MOST_TITLE_LINES + 1};
    return file;
}

void delimited_free(Delimited *file) {
    if (!file)
        return;
    g_ptr_array_unref(file->candidates);
    g_bytes_unref(file->bytes);
    g_free(file);
}

static Grid *new_grid(const Delimited *file, char separator) {
    Grid *grid = grid_new(file->kind, file->path);
    grid->source = file->text;
    grid->separator = separator;
    return grid;
}

/* A line with no separator is a heading of one column, whose cells may hold commas. */
static void add_candidates(Delimited *file, CsvPlace place) {
    size_t length = strcspn(place.at, "\r\n"), before = file->candidates->len;
    const char *separators = file->kind == GRID_SHEET ? "\t" : ";,\t";
    for (const char *separator = separators; *separator && strspn(place.at, " \t;,") < length; separator++) {
        bool is_last_resort = !separator[1] && file->candidates->len == before;
        if (!is_last_resort && !memchr(place.at, *separator, length) && !memchr(place.at, '"', length))
            continue;
        Candidate *candidate = g_new(Candidate, 1);
        *candidate = (Candidate){.place = place, .heading = new_grid(file, *separator)};
        if (csv_split(candidate->heading, place, CSV_HEADING_ONLY) == 0)
            g_ptr_array_add(file->candidates, candidate);
        else
            candidate_free(candidate);
    }
}

/* NULL beyond the last. */
static Candidate *candidate_at(Delimited *file, size_t index) {
    while (index >= file->candidates->len && *file->unsplit.at && file->unsplit.line <= file->last_line &&
           file->unsplit.at - file->text <= GRID_MOST_TITLE_BYTES) {
        add_candidates(file, file->unsplit);
        file->unsplit = csv_next_line(file->unsplit);
    }
    Candidate *candidate = index < file->candidates->len ? g_ptr_array_index(file->candidates, index) : NULL;
    return candidate && candidate->place.line <= file->last_line ? candidate : NULL;
}

static size_t count_found(const Grid *heading, Wanted wanted, bool in_any_case) {
    size_t found = 0;
    for (size_t i = 0; i < wanted.count; i++)
        found += grid_find_column(heading, wanted.names[i], in_any_case) != SIZE_MAX;
    return found;
}

/* A title that is a column's name alone must not pass for the heading, even with a spreadsheet's empty cells after it.
 */
static int fit(const Grid *heading, Wanted wanted) {
    bool exact = count_found(heading, wanted, false) == wanted.count;
    if (!exact && count_found(heading, wanted, true) < wanted.count)
        return FIT_NONE;
    bool wide =
        g_hash_table_size(heading->column_by_folded_name) - (grid_find_column(heading, "", false) != SIZE_MAX) > 1;
    bool has_index = heading->column_count > 1 && !*grid_heading(heading, 0);
    return (wide || has_index ? FIT_WIDE_ANY_CASE : FIT_ANY_CASE) + exact;
}

static bool is_comment(const Candidate *candidate) { return *grid_cell(candidate->heading, 0, 0) == '#'; }

/* Whether the line, split at the heading's separator, has no cell beyond its columns. */
static bool could_be_row(const Delimited *file, CsvPlace place, const Grid *heading) {
    Grid *row = new_grid(file, heading->separator);
    csv_split(row, place, CSV_HEADING_ONLY);
    size_t width = row->column_count;
    while (width && !*grid_cell(row, 0, width - 1))
        width--;
    grid_free(row);
    return width > 1 && width <= heading->column_count;
}

/* A comment that mentions the columns gives way to a line of words that has them too: to one that is too wide to be its
 * row, or to the first under the comments if that has them in the same place. */
static Candidate *pass_comment(Delimited *file, size_t index, Wanted wanted) {
    Candidate *comment = candidate_at(file, index), *best = comment, *first = NULL;
    while ((first = candidate_at(file, index)) && is_comment(first))
        index++;
    size_t column = grid_find_column(comment->heading, wanted.names[0], true);
    for (Candidate *line = first; line && line->place.line <= first->place.line + LINES_FOR_A_BETTER_HEADING;
         line = candidate_at(file, ++index)) {
        const Grid *heading = line->heading;
        if (best != comment && line->place.line > best->place.line)
            break;
        bool is_alike = best == comment && line->place.line == first->place.line &&
                        grid_find_column(heading, wanted.names[0], true) == column;
        if (fit(heading, wanted) >= FIT_WIDE_ANY_CASE && !is_comment(line) && !doubts_row_has_number(heading, 0) &&
            (is_alike || (heading->column_count > best->heading->column_count &&
                          !could_be_row(file, line->place, comment->heading))))
            best = line;
    }
    return best;
}

static Candidate *find_heading(Delimited *file, Wanted wanted) {
    Candidate *best = NULL, *candidate = NULL;
    size_t best_index = 0;
    int best_fit = FIT_NONE;
    for (size_t i = 0; (candidate = candidate_at(file, i)); i++) {
        uint32_t reach = best_fit == FIT_WIDE_EXACT ? 0 : LINES_FOR_A_BETTER_HEADING;
        if (best && candidate->place.line > best->place.line + reach)
            break;
        int its_fit = fit(candidate->heading, wanted);
        bool is_wider = best && candidate->place.line == best->place.line &&
                        candidate->heading->column_count > best->heading->column_count;
        if (its_fit > best_fit || (its_fit == best_fit && is_wider)) {
            best = candidate;
            best_fit = its_fit;
            best_index = i;
        }
    }
    return best && is_comment(best) ? pass_comment(file, best_index, wanted) : best;
}

static size_t count_words(const Grid *heading) {
    size_t words = 0;
    for (size_t i = 0; i < heading->column_count; i++)
        words += *grid_heading(heading, i) && !g_ascii_isdigit(*grid_heading(heading, i));
    return words;
}

/* The first line with the most of the wanted columns, and then the most words, among those as wide as the next. */
static Grid *likeliest_heading(Delimited *file, Wanted wanted) {
    Grid *best = NULL;
    size_t best_score = 0;
    for (size_t i = 0; candidate_at(file, i); i++) {
        Grid *heading = candidate_at(file, i)->heading;
        bool has_rows = false;
        for (size_t next = i + 1; next < MIN(i + 4, file->candidates->len); next++) {
            const Grid *row = ((Candidate *)g_ptr_array_index(file->candidates, next))->heading;
            has_rows |= row->separator == heading->separator && row->column_count == heading->column_count &&
                        row->column_count > 1;
        }
        size_t score = (count_found(heading, wanted, true) << 32) + ((size_t)has_rows << 31) + count_words(heading);
        if (!best || score > best_score) {
            best = heading;
            best_score = score;
        }
    }
    return best;
}

static bool has_two_digits_running(const char *text) {
    for (; *text; text++)
        if (g_ascii_isdigit(text[0]) && g_ascii_isdigit(text[1]))
            return true;
    return false;
}

/* A row that holds no number or date. Among named rows it must lack a name as well. */
static bool is_unit_row(const Grid *grid, size_t row, Wanted wanted) {
    const char *key = grid_cell(grid, row, grid_find_column(grid, wanted.names[0], true));
    bool is_name = *key && ((!strchr("[(", *key) && !g_str_equal(key, "-")) || grid_cell_count(grid, row) == 1);
    if (wanted.named_rows && is_name)
        return false;
    for (size_t column = 0; column < grid->column_count; column++) {
        const char *cell = grid_cell(grid, row, column);
        double number = 0;
        bool is_unit = strpbrk(cell, "/^") && g_ascii_isalpha(cell[strcspn(cell, "/^") + 1]);
        if (number_parse(cell, '.', &number) || number_parse(cell, ',', &number) ||
            (has_two_digits_running(cell) && !is_unit && !strchr("[(", *cell)))
            return false;
    }
    return true;
}

static Grid *split_whole(const Delimited *file, Diagnostics *diagnostics, const Candidate *candidate, Wanted wanted) {
    Grid *grid = new_grid(file, candidate->heading->separator);
    uint32_t open_line = csv_split(grid, candidate->place, wanted.named_rows ? CSV_NAMED_ROWS : CSV_ALL_ROWS);
    if (open_line)
        diagnostics_error(diagnostics, (Location){file->path, open_line, 1}, "a quote in this row is never closed");
    while (!open_line && grid->first_data_row < MIN(grid_row_count(grid), 1 + MOST_UNIT_ROWS) &&
           is_unit_row(grid, grid->first_data_row, wanted))
        grid->first_data_row++;
    if (open_line || !doubts_check(grid, diagnostics, wanted)) {
        grid_free(grid);
        return NULL;
    }
    return grid;
}

Grid *delimited_grid(Delimited *file, Diagnostics *diagnostics, Wanted wanted) {
    Candidate *candidate = find_heading(file, wanted);
    if (!candidate) {
        Grid *heading = likeliest_heading(file, wanted);
        if (!heading)
            diagnostics_error(diagnostics, file->where, "%s has no heading and no rows", file->path);
        else /* The model cannot load now, so its other objects need not search the whole file again. */
            file->last_line = MIN(file->last_line, grid_row(heading, 0)->line + LINES_FOR_A_BETTER_HEADING);
        return heading;
    }
    Grid **whole = &candidate->whole[wanted.named_rows];
    if (!*whole && !candidate->broken)
        *whole = split_whole(file, diagnostics, candidate, wanted);
    candidate->broken = !*whole;
    return *whole;
}
