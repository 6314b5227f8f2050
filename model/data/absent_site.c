#include "model/data/absent_site.h"

#include <string.h>

#include "model/data/placeholder.h"
#include "model/data/table_file.h"

enum { LETTERS_FOR_A_SLIP = 4, LETTERS_OF_A_REMARK = 2, LONGEST_NAME = 80, ANY_LETTER = '?' };

/* The sites in a column that no object of the model takes, by their spellings. Each gives the site's first row. */
typedef struct {
    GHashTable *rows_by_form, *rows_by_slip;
    bool any_is_taken;
} Strays;

/* A name's letters and numbers, without case, accents, marks and leading zeros. */
typedef struct {
    gunichar letters[LONGEST_NAME];
    int word_length[LONGEST_NAME]; /* of the word that each letter is in; 0 for a digit */
    bool starts_word[LONGEST_NAME];
    int length;
} Outline;

/* Two names are near if they share a form, or if a slip of one is a form of the other. Looking these up spares
 * comparing each name with each. A changed digit or a changed short word is no slip: it makes another site. */
typedef struct {
    GPtrArray *forms; /* the outline, and it with any letter in one place */
    GPtrArray *slips; /* with a letter dropped, with two swapped, or without its last words */
} Spellings;

static void measure_words(Outline *outline) {
    for (int start = 0, end = 0; start < outline->length; start = end) {
        for (end = start + 1; end < outline->length && !outline->starts_word[end];)
            end++;
        for (int i = start; i < end; i++)
            outline->word_length[i] = g_unichar_isdigit(outline->letters[i]) ? 0 : end - start;
    }
}

static Outline outline_of(const char *name) {
    Outline outline = {0};
    g_autofree char *plain = g_utf8_normalize(name, -1, G_NORMALIZE_ALL);
    gunichar last = ' ';
    for (const char *at = plain; at && *at && outline.length < LONGEST_NAME; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (g_unichar_ismark(letter) || (letter == '0' && !g_unichar_isdigit(last) && g_ascii_isdigit(at[1])))
            continue;
        if (g_unichar_isalnum(letter)) {
            outline.starts_word[outline.length] = !g_unichar_isalnum(last) ||
                                                  g_unichar_isdigit(last) != g_unichar_isdigit(letter) ||
                                                  (g_unichar_islower(last) && g_unichar_isupper(letter));
            outline.letters[outline.length++] = g_unichar_tolower(letter);
        }
        last = letter;
    }
    measure_words(&outline);
    return outline;
}

/* Adds the outline with `count` of its letters from `at` replaced by `instead`, which ends with 0. */
static void add_spelling(GPtrArray *spellings, const Outline *outline, int at, int count, const gunichar *instead) {
    GString *text = g_string_new("");
    for (int i = 0; i < outline->length; i++) {
        for (; i == at && *instead; instead++)
            g_string_append_unichar(text, *instead);
        if (i < at || i >= at + count)
            g_string_append_unichar(text, outline->letters[i]);
    }
    g_ptr_array_add(spellings, g_string_free(text, FALSE));
}

static Spellings spellings_of(const char *name) {
    static const gunichar nothing[] = {0};
    Spellings spellings = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    Outline outline = outline_of(name);
    add_spelling(spellings.forms, &outline, 0, 0, nothing);
    for (int i = 0; i < outline.length; i++) {
        if (i > 0 && outline.starts_word[i] && outline.word_length[i] >= LETTERS_OF_A_REMARK)
            add_spelling(spellings.slips, &outline, i, outline.length, nothing);
        if (outline.word_length[i] < LETTERS_FOR_A_SLIP)
            continue;
        add_spelling(spellings.forms, &outline, i, 1, (gunichar[]){ANY_LETTER, 0});
        add_spelling(spellings.slips, &outline, i, 1, nothing);
        if (!outline.starts_word[i])
            add_spelling(spellings.slips, &outline, i - 1, 2,
                         (gunichar[]){outline.letters[i], outline.letters[i - 1], 0});
    }
    return spellings;
}

static void spellings_clear(Spellings *spellings) {
    g_ptr_array_unref(spellings->forms);
    g_ptr_array_unref(spellings->slips);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spellings, spellings_clear)

static void index_spellings(GHashTable *rows, const GPtrArray *spellings, size_t row) {
    for (guint i = 0; i < spellings->len; i++)
        if (!g_hash_table_contains(rows, spellings->pdata[i]))
            g_hash_table_insert(rows, g_strdup(spellings->pdata[i]), GSIZE_TO_POINTER(row));
}

/* 0 if none of them has a row. */
static size_t find_spelling(GHashTable *rows, const GPtrArray *spellings) {
    size_t row = 0;
    for (guint i = 0; i < spellings->len && !row; i++)
        row = GPOINTER_TO_SIZE(g_hash_table_lookup(rows, spellings->pdata[i]));
    return row;
}

static Strays *strays_new(Model *model, Grid *grid, size_t column, const Node *pattern) {
    Strays *strays = g_new(Strays, 1);
    *strays = (Strays){.rows_by_form = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .rows_by_slip = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL); /* the sites, by their arrays of rows */
    for (uint32_t i = 0; i < model->tree.objects.count; i++) {
        const TreeObject *object = model->tree.objects.items[i];
        if (!object->row_name || object->row_name == object->parent->row_name)
            continue;
        const char *site = placeholder_fill(model, pattern, object->row_name, "'where'")->text;
        const GArray *rows = grid_rows_with(grid, column, site);
        if (rows)
            g_hash_table_add(met, (void *)rows);
    }
    strays->any_is_taken = g_hash_table_size(met) > 0;
    g_autoptr(GHashTable) cells = g_hash_table_new(g_str_hash, g_str_equal); /* spares folding each row */
    for (size_t row = grid->first_data_row; row < grid_row_count(grid); row++) {
        const char *site = grid_cell(grid, row, column);
        if (!g_hash_table_add(cells, (char *)site) ||
            !g_hash_table_add(met, (void *)grid_rows_with(grid, column, site)))
            continue;
        g_auto(Spellings) spellings = spellings_of(site);
        index_spellings(strays->rows_by_form, spellings.forms, row);
        index_spellings(strays->rows_by_slip, spellings.slips, row);
    }
    return strays;
}

static void strays_free(void *data) {
    Strays *strays = data;
    g_hash_table_unref(strays->rows_by_form);
    g_hash_table_unref(strays->rows_by_slip);
    g_free(strays);
}

static const Strays *strays_of(Model *model, Grid *grid, size_t column, const Node *pattern) {
    if (!model->unclaimed_rows)
        model->unclaimed_rows =
            arena_own(model->arena, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, strays_free),
                      (GDestroyNotify)g_hash_table_unref);
    GHashTable *known = model->unclaimed_rows;
    g_autofree char *key = g_strdup_printf("%p %zu %s", (void *)grid, column, pattern->text ? pattern->text : "");
    Strays *strays = g_hash_table_lookup(known, key);
    if (!strays)
        g_hash_table_insert(known, g_steal_pointer(&key), strays = strays_new(model, grid, column, pattern));
    return strays;
}

/* The first row of a site that nearly has this name; or 0. */
static size_t find_near(const Strays *strays, const char *site) {
    g_auto(Spellings) spellings = spellings_of(site);
    size_t row = find_spelling(strays->rows_by_form, spellings.forms);
    row = row ? row : find_spelling(strays->rows_by_slip, spellings.forms);
    return row ? row : find_spelling(strays->rows_by_form, spellings.slips);
}

static bool check_filter(Model *model, Grid *grid, size_t column, const Node *pattern, const char *row_name) {
    const char *text = placeholder_fill(model, pattern, row_name, "'where'")->text;
    if (grid_rows_with(grid, column, text))
        return true;
    const Strays *strays = placeholder_is_in(pattern) ? strays_of(model, grid, column, pattern) : NULL;
    size_t near = strays ? find_near(strays, text) : 0;
    const char *heading = grid_heading(grid, column);
    if (near)
        diagnostics_error(model->diagnostics, pattern->where,
                          "%s has no rows where '%s' is '%s', but %s %u has '%s', which no object takes", grid->origin,
                          heading, text, grid_has_lines(grid) ? "line" : "row", grid_row(grid, near)->line,
                          grid_cell(grid, near, column));
    else if (!strays || !strays->any_is_taken)
        diagnostics_error(model->diagnostics, pattern->where, "%s has no rows where '%s' is '%s'%s; its first has '%s'",
                          grid->origin, heading, text, strays ? ", or the name of any other object" : "",
                          grid_cell(grid, grid->first_data_row, column));
    else
        return true;
    diagnostics_hint(model->diagnostics, "spell it as the data does; if there are no such rows, add as_written: true");
    return false;
}

bool absent_site_check(Model *model, const Table *table, const Node *where, const char *row_name) {
    Grid *grid = table_grid(table);
    if (grid_row_count(grid) == grid->first_data_row)
        return true;
    for (uint32_t i = 0; i < where->count; i++) {
        size_t column = table_find_column(table, where->keys[i]->text);
        if (column != TABLE_NO_COLUMN && !check_filter(model, grid, column, where->items[i], row_name))
            return false;
    }
    return true;
}
