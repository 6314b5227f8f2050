/* Prints UDUNITS's units as the rows of the table in units/database.c. It is run by the build, since reading their XML
 * would be a fifth of a small command. UDUNITS cannot list its words, so they are gathered from its files, and it is
 * asked about each. */
#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <udunits2.h>

#include "units/private.h"

typedef struct {
    int powers[SI_DIMENSIONS];
    long double scale, zero;
} Meaning;

static ut_status visit(const ut_unit *unit, Meaning *meaning);

/* The database is written in decimals, and a few of its units are ninths of such; UDUNITS keeps them as doubles. */
static long double restore_decimal(double number) {
    for (int parts = 1; parts <= 9; parts += 8) {
        char digits[VALUE_TEXT_SIZE];
        (void)snprintf(digits, sizeof digits, "%.12g", number * parts);
        long double decimal = strtold(digits, NULL) / parts;
        if (fabsl(decimal - number) <= 1e-15 * fabs(number))
            return decimal;
    }
    return number;
}

static ut_status visit_product(const ut_unit *unit, int count, const ut_unit *const *bases, const int *powers,
                               void *data) {
    static const char *const symbols[SI_DIMENSIONS] = {SI_SYMBOLS};
    (void)unit;
    Meaning *meaning = data;
    /* The radian is the one base that matches none: angles are plain numbers. */
    for (int i = 0; i < count; i++)
        for (int dimension = 0; dimension < SI_DIMENSIONS; dimension++)
            if (g_strcmp0(ut_get_symbol(bases[i], UT_ASCII), symbols[dimension]) == 0)
                meaning->powers[dimension] += powers[i];
    return UT_SUCCESS;
}

static ut_status visit_basic(const ut_unit *unit, void *data) { return visit_product(unit, 1, &unit, &(int){1}, data); }

static ut_status visit_galilean(const ut_unit *unit, double scale, const ut_unit *underlying, double offset,
                                void *data) {
    (void)unit;
    Meaning *meaning = data;
    meaning->scale *= restore_decimal(scale);
    meaning->zero = restore_decimal(offset) * meaning->scale;
    return visit(underlying, meaning);
}

static ut_status visit_timestamp(const ut_unit *unit, const ut_unit *step, double origin, void *data) {
    (void)unit, (void)step, (void)origin, (void)data;
    return UT_MEANINGLESS;
}

static ut_status visit_logarithmic(const ut_unit *unit, double base, const ut_unit *reference, void *data) {
    return visit_timestamp(unit, reference, base, data);
}

static ut_status visit(const ut_unit *unit, Meaning *meaning) {
    const ut_visitor visitor = {visit_basic, visit_product, visit_galilean, visit_timestamp, visit_logarithmic};
    return ut_accept_visitor(unit, &visitor, meaning);
}

typedef struct {
    char *folder;
    GTree *words;
} Gathering;

static bool gather_file(Gathering *gathering, const char *path, GError **error);

static void add_word(Gathering *gathering, char *word) { g_tree_insert(gathering->words, word, NULL); }

static void gather_text(GMarkupParseContext *parser, const char *text, gsize length, void *context, GError **error) {
    Gathering *gathering = context;
    const char *element = g_markup_parse_context_get_element(parser);
    g_autofree char *word = g_strstrip(g_strndup(text, length));
    if (strcmp(element, "import") == 0) {
        g_autofree char *path = g_canonicalize_filename(word, gathering->folder);
        gather_file(gathering, path, error);
    } else if (strcmp(element, "symbol") == 0) {
        add_word(gathering, g_strdup(word));
    } else if (*word && (strcmp(element, "singular") == 0 || strcmp(element, "plural") == 0)) {
        /* With each plural that UDUNITS may have formed. */
        g_autofree char *name = g_ascii_strdown(word, -1);
        add_word(gathering, g_strdup(name));
        add_word(gathering, g_strconcat(name, "s", NULL));
        add_word(gathering, g_strconcat(name, "es", NULL));
        add_word(gathering, g_strdup_printf("%.*sies", (int)strlen(name) - 1, name));
    }
}

static bool gather_file(Gathering *gathering, const char *path, GError **error) {
    static const GMarkupParser handlers = {.text = gather_text};
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&handlers, 0, gathering, NULL);
    g_autofree char *text = NULL;
    return g_file_get_contents(path, &text, NULL, error) && g_markup_parse_context_parse(parser, text, -1, error);
}

/* It takes the unit, which may be NULL. */
static void print_row(const char *word, bool is_name, ut_unit *unit) {
    if (!unit)
        return;
    Meaning meaning = {.scale = 1};
    if (visit(unit, &meaning) != UT_SUCCESS || !(meaning.scale > 0))
        meaning = (Meaning){0};
    ut_free(unit);
    g_autofree char *escaped = g_strescape(word, NULL);
    printf("{\"%s\", %d, {", escaped, is_name);
    for (int i = 0; i < SI_DIMENSIONS; i++)
        printf("%d, ", meaning.powers[i]);
    printf("}, %LaL, %LaL},\n", meaning.scale, meaning.zero);
}

static gboolean print_rows(void *word, G_GNUC_UNUSED void *value, void *database) {
    g_autofree char *lower = g_ascii_strdown(word, -1);
    print_row(word, false, ut_get_unit_by_symbol(database, word));
    if (strcmp(word, lower) == 0)
        print_row(word, true, ut_get_unit_by_name(database, word));
    return false;
}

static int compare_words(const void *a, const void *b, G_GNUC_UNUSED void *context) { return strcmp(a, b); }

int main(void) {
    ut_set_error_message_handler(ut_ignore);
    const char *path = ut_get_path_xml(NULL, &(ut_status){UT_SUCCESS});
    ut_system *database = ut_read_xml(path);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GTree) words = g_tree_new_full(compare_words, NULL, g_free, NULL);
    if (!database || !gather_file(&(Gathering){folder, words}, path, NULL)) {
        (void)fprintf(stderr, "cannot read UDUNITS's list of units, '%s'\n", path);
        return 1;
    }
    g_tree_foreach(words, print_rows, database);
    return fflush(stdout) != 0;
}
