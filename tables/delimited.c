#include "tables/delimited.h"

#include <string.h>

#include "base/excerpt.h"
#include "tables/csv.h"
#include "tables/csv_checks.h"

enum { LINES_FOR_A_BETTER_HEADING = 30, LINES_FOR_NUMBERS = 5 };

/* A line, split at one of the separators. */
typedef struct {
    CsvPlace place;
    Grid *heading;
} Candidate;

struct Delimited {
    DelimitedSource source;
    const char *text;
    GBytes *bytes;
    GPtrArray *candidates; /* as far as they have been needed */
    CsvPlace unsplit;
    uint32_t last_line; /* on which a heading is sought */
    GHashTable *grids;  /* by all that split_whole() goes by; NULL where it failed */
};

static void candidate_free(void *data) {
    Candidate *candidate = data;
    grid_free(candidate->heading);
    g_free(candidate);
}

static GBytes *decode(Diagnostics *diagnostics, const char *path, GBytes *bytes, const char *encoding, Location where) {
    if (!encoding)
        return g_bytes_ref(bytes);
    size_t size = 0;
    const char *raw = g_bytes_get_data(bytes, &size);
    g_autoptr(GError) error = NULL;
    char *text = g_convert(raw, (gssize)size, "UTF-8", encoding, NULL, &size, &error);
    if (text && size <= GRID_MOST_BYTES)
        return g_bytes_new_take(text, size);
    g_free(text);
    if (!error)
        diagnostics_error(diagnostics, where, "as UTF-8, %s is larger than the limit of %zu MiB", path,
                          GRID_MOST_BYTES >> 20);
    else if (error->code == G_CONVERT_ERROR_NO_CONVERSION)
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

Delimited *delimited_new(Diagnostics *diagnostics, DelimitedSource source, GBytes *bytes) {
    if (g_bytes_get_size(bytes) == 0) {
        diagnostics_error(diagnostics, source.where, "%s is empty", source.path);
        return NULL;
    }
    g_autoptr(GBytes) decoded = decode(diagnostics, source.path, bytes, source.encoding, source.where);
    if (!decoded)
        return NULL;
    /* A sheet has no lines that its user would know. */
    g_autoptr(GBytes) shown = source.kind == GRID_SHEET ? g_bytes_new(NULL, 0) : g_bytes_ref(decoded);
    diagnostics_quote_from(diagnostics, source.path, shown);
    if (!check_text(diagnostics, source.path, decoded, source.where))
        return NULL;
    const char *text = g_bytes_get_data(decoded, NULL);
    while (strncmp(text, "\ufeff", 3) == 0)
        text += 3;
    Delimited *file = g_new(Delimited, 1);
    *file = (Delimited){.source = source,
                        .text = text,
                        .bytes = g_steal_pointer(&decoded),
                        .candidates = g_ptr_array_new_with_free_func(candidate_free),
                        .unsplit = {text, 1},
                        .last_line = GRID_MOST_TITLE_LINES + 1,
                        .grids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)grid_free)};
    return file;
}

void delimited_free(Delimited *file) {
    if (!file)
        return;
    g_hash_table_unref(file->grids);
    g_ptr_array_unref(file->candidates);
    g_bytes_unref(file->bytes);
    g_free(file);
}

static Grid *new_grid(const Delimited *file, char separator) {
    Grid *grid = grid_new(file->source.kind, file->source.path);
    grid->source = file->text;
    grid->separator = separator;
    grid->has_fixed_names = !file->source.where.file || file->source.has_units_in_headings;
    return grid;
}

/* A line with no separator is a heading of one column, whose cells may hold commas. */
static void add_candidates(Delimited *file, CsvPlace place) {
    size_t length = strcspn(place.at, "\r\n"), before = file->candidates->len;
    const char stated[] = {file->source.separator, '\0'}, *separators = *stated ? stated : ";,\t";
    for (const char *separator = separators; *separator && strspn(place.at, " \t;,") < length; separator++) {
        bool is_last_resort = !separator[1] && file->candidates->len == before;
        if (!is_last_resort && !memchr(place.at, *separator, length) && !memchr(place.at, '"', length))
            continue;
        Candidate *candidate = g_new(Candidate, 1);
        *candidate = (Candidate){.place = place, .heading = new_grid(file, *separator)};
        if (csv_split(candidate->heading, place, CSV_ONE_ROW) == 0)
            g_ptr_array_add(file->candidates, candidate);
        else
            candidate_free(candidate);
    }
}

/* NULL beyond the last. */
static const Candidate *candidate_at(Delimited *file, size_t index) {
    while (index >= file->candidates->len && *file->unsplit.at && file->unsplit.line <= file->last_line &&
           file->unsplit.at - file->text <= GRID_MOST_TITLE_BYTES) {
        add_candidates(file, file->unsplit);
        file->unsplit = csv_next_line(file->unsplit);
    }
    const Candidate *candidate = index < file->candidates->len ? g_ptr_array_index(file->candidates, index) : NULL;
    return candidate && candidate->place.line <= file->last_line ? candidate : NULL;
}

static size_t count_found(const Candidate *line, Wanted wanted) {
    size_t found = 0;
    for (size_t i = 0; i < wanted.count; i++)
        found += grid_find_column(line->heading, wanted.names[i], true) != SIZE_MAX;
    return found;
}

/* The line at `*index`, split so that it has the most of the wanted columns, and then the most columns. `*index` moves
 * to the next line. NULL beyond the last. */
static const Candidate *take_line(Delimited *file, size_t *index, Wanted wanted) {
    const Candidate *best = candidate_at(file, *index), *other = NULL;
    while (best && (other = candidate_at(file, ++*index)) && other->place.line == best->place.line) {
        size_t found = count_found(other, wanted), most = count_found(best, wanted);
        if (found > most || (found == most && other->heading->column_count > best->heading->column_count))
            best = other;
    }
    return best;
}

static bool is_comment(const Candidate *line) { return *grid_cell(line->heading, 0, 0) == '#'; }

/* A spreadsheet puts empty cells after a title. */
static bool has_one_name(const Candidate *line) {
    const Grid *heading = line->heading;
    return *grid_heading(heading, 0) &&
           g_hash_table_size(heading->column_by_folded_name) - (grid_find_column(heading, "", false) != SIZE_MAX) == 1;
}

static bool has_all(const Candidate *line, Wanted wanted) { return count_found(line, wanted) == wanted.count; }

/* A comment, or a title that is a column's name alone, gives way to a heading that comes before any row. */
static const Candidate *pass_title(Delimited *file, size_t index, const Candidate *title, Wanted wanted) {
    const Candidate *line = NULL;
    while ((line = take_line(file, &index, wanted)) &&
           line->place.line <= title->place.line + LINES_FOR_A_BETTER_HEADING) {
        if (has_all(line, wanted) && !has_one_name(line) && !grid_row_has_number(line->heading, 0)) {
            title = line;
            if (!is_comment(line))
                break;
        } else if (!is_comment(line) && !has_one_name(line) && !has_one_name(title)) {
            break;
        }
    }
    return title;
}

static const Candidate *first_with_all(Delimited *file, Wanted wanted) {
    const Candidate *line = NULL;
    size_t index = 0;
    while ((line = take_line(file, &index, wanted)))
        if (has_all(line, wanted))
            return is_comment(line) || has_one_name(line) ? pass_title(file, index, line, wanted) : line;
    return NULL;
}

static const Candidate *stated_line(Delimited *file, Wanted wanted) {
    const Candidate *line = NULL;
    size_t index = 0;
    while ((line = take_line(file, &index, wanted)) && line->place.line < wanted.heading)
        continue;
    return line && line->place.line == wanted.heading ? line : NULL;
}

/* Where there is no heading, a semicolon or a tab goes before a comma, which may be a decimal mark. */
static const Candidate *first_row(Delimited *file) {
    const Candidate *best = NULL, *line = NULL;
    for (size_t i = 0; (line = candidate_at(file, i)) && (!best || line->place.line == best->place.line); i++) {
        const char *cell = grid_cell(line->heading, 0, 0);
        if (*cell == '#' && (strchr(" #", cell[1]) || line->heading->column_count == 1))
            continue;
        if (!best || best->heading->column_count == 1 ||
            (line->heading->separator == '\t' && line->heading->column_count > 1))
            best = line;
    }
    return best;
}

static const Candidate *find_heading(Delimited *file, Wanted wanted) {
    if (wanted.heading == HEADING_NONE)
        return first_row(file);
    return wanted.heading == HEADING_SOUGHT ? first_with_all(file, wanted) : stated_line(file, wanted);
}

/* For a message: the first line with the most of the wanted columns; with none, the first of words over as many cells
 * that are not. */
static const Candidate *likeliest_heading(Delimited *file, Wanted wanted) {
    const Candidate *best = NULL, *above = NULL, *line = NULL, *over_numbers = NULL;
    for (size_t index = 0; (line = take_line(file, &index, wanted)); above = line) {
        if (!best || count_found(line, wanted) > count_found(best, wanted))
            best = line;
        if (!over_numbers && above && above->heading->column_count == line->heading->column_count &&
            !grid_row_has_number(above->heading, 0) && grid_row_has_number(line->heading, 0))
            over_numbers = above;
    }
    return over_numbers && !count_found(best, wanted) ? over_numbers : best;
}

static void number_columns(Grid *grid, size_t count) {
    for (size_t column = 1; column <= count; column++) {
        char name[VALUE_TEXT_SIZE];
        grid_add_cell(grid, name, (size_t)g_snprintf(name, sizeof name, "%zu", column));
    }
    grid_end_row(grid, 0, 0);
}

static Grid *split_whole(const Delimited *file, Diagnostics *diagnostics, const Candidate *first, Wanted wanted) {
    Grid *grid = new_grid(file, first->heading->separator);
    grid->lacks_lines = first->place.line > 1;
    if (wanted.heading == HEADING_NONE)
        number_columns(grid, first->heading->column_count);
    uint32_t open_line = csv_split(grid, first->place, CSV_ALL_ROWS);
    if (open_line) {
        diagnostics_error(diagnostics, (Location){grid->origin, open_line, 1}, "a quote in this row is never closed");
        diagnostics_hint(diagnostics, "close it; if it is a ditto mark, write the value out");
        grid_free(grid);
        return NULL;
    }
    layout_sort_rows(grid, wanted);
    csv_checks_find(grid);
    return grid;
}

static Grid *report_no_heading(Delimited *file, Diagnostics *diagnostics, Wanted wanted) {
    const Candidate *line = wanted.heading == HEADING_SOUGHT ? likeliest_heading(file, wanted) : NULL;
    if (line) /* The model cannot load now, so its other objects need not search the whole file again. */
        file->last_line = MIN(file->last_line, line->place.line + LINES_FOR_A_BETTER_HEADING);
    else if (wanted.heading == HEADING_SOUGHT || wanted.heading == HEADING_NONE)
        diagnostics_error(diagnostics, file->source.where, "%s has no heading and no rows", file->source.path);
    else
        diagnostics_error(diagnostics, file->source.where, "'heading' names line %u of %s, which holds none",
                          wanted.heading, file->source.path);
    return line ? line->heading : NULL;
}

Grid *delimited_grid(Delimited *file, Diagnostics *diagnostics, Wanted wanted) {
    const Candidate *line = find_heading(file, wanted);
    if (!line)
        return report_no_heading(file, diagnostics, wanted);
    if (wanted.heading != HEADING_NONE && !has_all(line, wanted))
        return line->heading;
    g_autofree char *key = g_strdup_printf("%p %u %d %s", (const void *)line, wanted.heading, wanted.named_rows,
                                           wanted.key ? wanted.key : grid_heading(line->heading, 0));
    void *grid = NULL;
    if (!g_hash_table_lookup_extended(file->grids, key, NULL, &grid)) {
        grid = split_whole(file, diagnostics, line, wanted);
        g_hash_table_insert(file->grids, g_steal_pointer(&key), grid);
    }
    return grid;
}

Holding delimited_holds(Delimited *file, Wanted wanted) {
    const Candidate *heading = find_heading(file, wanted), *line = NULL;
    if (!heading || (wanted.heading != HEADING_NONE && !has_all(heading, wanted)))
        return HOLDS_NOTHING;
    for (size_t i = 0, under = 0; under < LINES_FOR_NUMBERS && (line = candidate_at(file, i)); i++) {
        bool is_under = line->place.line > heading->place.line || wanted.heading == HEADING_NONE;
        if (is_under && grid_row_has_number(line->heading, 0))
            return HOLDS_NUMBERS;
        under += is_under;
    }
    return HOLDS_HEADING;
}
