#include "model/tree_columns.h"

#include "base/words.h"
#include "db/number.h"
#include "db/times.h"
#include "model/data_column.h"

#include <math.h>
#include <string.h>

#define MARKS "*?!:.+^~"

enum { SHAPEFILE_NAME_BYTES = 10 };

typedef struct {
    size_t index;
    const char *unit;
    bool repeated;
} Column;

struct Columns {
    Model *model;
    Roster *rows;
    const Table *table;
    GHashTable *exact; /* by heading */
    GHashTable *loose; /* by the name that a heading makes, in any letter case and without a unit */
    GTree *sorted;     /* the columns' indices, by heading in lower case less any marks before it */
    GHashTable *found; /* by the pointer to a resource's name, which objects of one type share */
};

char *columns_make_name(const char *text) {
    GString *name = g_string_new("n");
    /* Some programs save an accent apart from its letter, but keyboards type them as one. */
    g_autofree char *composed = g_str_is_ascii(text) ? NULL : g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
    for (const char *at = composed ? composed : text; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool fits = g_unichar_isalpha(letter) || g_unichar_isdigit(letter) || g_unichar_ismark(letter);
        g_string_append_unichar(name, fits ? letter : '_');
    }
    if (words_is_name(name->str + 1))
        g_string_erase(name, 0, 1);
    return g_string_free(name, false);
}

static void add_column(GHashTable *table, char *key, Column column) {
    column.repeated = g_hash_table_contains(table, key);
    g_hash_table_insert(table, key, g_memdup2(&column, sizeof column));
}

static int compare_texts(const void *a, const void *b, void *context G_GNUC_UNUSED) { return strcmp(a, b); }

Columns *columns_new(Model *model, Roster *rows) {
    Columns *columns = g_new(Columns, 1);
    *columns = (Columns){model,
                         rows,
                         roster_table(rows),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         g_tree_new_full(compare_texts, NULL, g_free, NULL),
                         g_hash_table_new(NULL, NULL)};
    for (size_t i = 0; i < table_column_count(columns->table); i++) {
        Column column = {i, data_column_unit_row(model, columns->table, i), false};
        g_autofree char *heading = data_column_split_heading(model, table_heading(columns->table, i), &column.unit);
        g_autofree char *name = columns_make_name(heading);
        add_column(columns->exact, g_strdup(table_heading(columns->table, i)), column);
        add_column(columns->loose, words_fold(name), column);
        const char *whole = table_heading(columns->table, i);
        g_tree_insert(columns->sorted, words_fold(whole + strspn(whole, MARKS)), GSIZE_TO_POINTER(i));
    }
    return columns;
}

void columns_free(Columns *columns) {
    g_hash_table_unref(columns->exact);
    g_hash_table_unref(columns->loose);
    g_tree_unref(columns->sorted);
    g_hash_table_unref(columns->found);
    g_free(columns);
}

/* Whether the text is a unit for what the resource measures, as far as its `unit` or a literal value tells. */
static bool suits_as_unit(Model *model, const char *text, const Node *spec) {
    const Node *unit = node_get(spec, "unit"), *value = node_get(spec, "value");
    const char *own = unit ? unit->text : value && value->text ? strchr(value->text, ' ') : NULL;
    UnitMatch match = data_column_match_units(model, own ? own + (*own == ' ') : "", text);
    return match == UNITS_EQUAL || match == UNITS_OF_OTHER_SIZES;
}

/* Why a heading that starts with the resource's name is not taken for it; or NULL if it seems meant for another thing.
 */
static const char *near_miss(Model *model, const char *heading, const Member *resource) {
    const char *rest = heading + strspn(heading, MARKS);
    rest += MIN(strlen(rest), strlen(resource->name));
    if (!rest[strspn(rest, MARKS " ")])
        return *rest ? "marks follow the name" : "marks come before the name";
    if (strspn(rest + strspn(rest, " "), "([,"))
        return "what follows the name is no unit";
    const char *unit = rest + strspn(rest, "_ /-" MARKS);
    bool may_be_unit = unit > rest && (suits_as_unit(model, unit, resource->spec) ||
                                       ((g_str_has_prefix(unit, "in ") || g_str_has_prefix(unit, "in_")) &&
                                        suits_as_unit(model, unit + 3, resource->spec)));
    return may_be_unit ? "a unit is read only in brackets" : NULL;
}

static void hint_at_unit(Model *model, const char *heading) {
    const char *bracket = strpbrk(heading, "([");
    g_autofree char *why = NULL, *unit = bracket ? g_strndup(bracket + 1, strcspn(bracket + 1, ")]")) : NULL;
    if (unit && !unit_parse(model->units, unit, &why))
        diagnostics_hint(model->diagnostics, "%s", why);
}

static const char *heading_of(const Columns *columns, void *index) {
    return table_heading(columns->table, GPOINTER_TO_SIZE(index));
}

static void warn_of_column(const Columns *columns, const char *heading, const Member *resource, const char *cause) {
    diagnostics_warning(columns->model->diagnostics, resource->where, "the column '%s' does not set '%s', since %s",
                        heading, resource->name, cause);
    hint_at_unit(columns->model, heading);
}

/* The type's value would otherwise stay in silence. */
static void warn_of_near_column(const Columns *columns, Members resources, const Member *resource, const char *folded) {
    g_autofree char *cut = g_strndup(folded, SHAPEFILE_NAME_BYTES);
    void *index = NULL;
    if (strlen(folded) > SHAPEFILE_NAME_BYTES && g_tree_lookup_extended(columns->sorted, cut, NULL, &index) &&
        !tree_member(resources, heading_of(columns, index))) {
        warn_of_column(columns, heading_of(columns, index), resource, "its name is cut short, as in a Shapefile");
        return;
    }
    for (GTreeNode *node = g_tree_lower_bound(columns->sorted, folded);
         node && g_str_has_prefix(g_tree_node_key(node), folded); node = g_tree_node_next(node)) {
        const char *heading = heading_of(columns, g_tree_node_value(node));
        const char *cause = tree_member(resources, heading) ? NULL : near_miss(columns->model, heading, resource);
        if (cause) {
            warn_of_column(columns, heading, resource, cause);
            return;
        }
    }
}

static void check_column(const Columns *columns, const Column *column, const Member *resource) {
    Model *model = columns->model;
    const char *under = data_column_unit_row(model, columns->table, column->index);
    UnitMatch match = data_column_match_units(model, column->unit, under);
    if (column->repeated)
        diagnostics_error(model->diagnostics, resource->where, "two columns are named like '%s'", resource->name);
    else if (match == UNITS_OF_OTHER_SIZES || match == UNITS_OF_OTHER_KINDS)
        diagnostics_error(model->diagnostics, resource->where,
                          "in %s, the column '%s' has the unit '%s' under its heading", table_origin(columns->table),
                          table_heading(columns->table, column->index), under);
    table_warn_of_twin(columns->table, model->diagnostics, column->index, resource->where);
}

static const Column *find_column(Columns *columns, Members resources, const Member *resource) {
    const Column *column = g_hash_table_lookup(columns->exact, resource->name);
    if (!column) {
        g_autofree char *folded = words_fold(resource->name);
        column = g_hash_table_lookup(columns->loose, folded);
        if (!column)
            warn_of_near_column(columns, resources, resource, folded);
        const char *heading = column ? table_heading(columns->table, column->index) : "";
        g_autofree char *name = g_strndup(heading, words_name_length(heading));
        const Member *owner = tree_member(resources, name);
        /* The column `Q` is not for `q` where there is a resource `Q`. */
        if (owner && owner != resource && g_utf8_strlen(name, -1) == g_utf8_strlen(resource->name, -1))
            return NULL;
    }
    if (column)
        check_column(columns, column, resource);
    return column;
}

static bool is_word_of(const Node *values, const char *cell) {
    for (uint32_t i = 0; values && values->kind == NODE_LIST && i < values->count; i++)
        if (g_strcmp0(values->items[i]->text, cell) == 0)
            return true;
    return false;
}

static bool is_flag_word(const char *text) {
    return text && (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0);
}

static ValueKind kind_of(const Node *spec) {
    const Node *values = node_get(spec, "values"), *value = node_get(spec, "value");
    if (values && values->kind == NODE_LIST)
        return VALUE_CATEGORY;
    if (values)
        return g_strcmp0(values->text, "flag") == 0 ? VALUE_FLAG : VALUE_DATE;
    value = value ? value : node_get(spec, "initial");
    Time time = 0;
    if (value && value->text && time_parse(value->text, 0, &time))
        return VALUE_DATE;
    return value && is_flag_word(value->text) ? VALUE_FLAG : VALUE_NUMBER;
}

/* A setting may be a formula, but a cell may not: `5-10` is not meant to be -5. */
static bool check_literal(Columns *columns, size_t row, size_t column, const char *text) {
    Time time = 0;
    if (time_parse(text, 0, &time) || is_flag_word(text))
        return true;
    char *rest = NULL;
    g_autofree char *why = NULL;
    bool is_number = isfinite(g_ascii_strtod(text, &rest)) && rest > text;
    const char *unit = is_number ? rest + strspn(rest, " ") : "";
    if (is_number &&
        (!*unit || (!strchr("+-.,0123456789", unit[*unit == '/']) && unit_parse(columns->model->units, unit, &why))))
        return true;
    table_error(columns->table, columns->model->diagnostics, row, column,
                "'%s' in the column '%s' is not a number, a date or a flag", text,
                table_heading(columns->table, column));
    diagnostics_hint(columns->model->diagnostics, "%s",
                     why ? why
                         : "leave a cell empty for no value; a resource takes words if it lists them in 'values'");
    return false;
}

static char *spell_number(Columns *columns, size_t row, const Column *column) {
    const char *cell = table_cell(columns->table, row, column->index);
    char mark = roster_decimal_mark(columns->rows, column->index);
    if (!mark)
        return NULL;
    double number = 0;
    g_autofree char *text = number_respell(cell, mark);
    bool needs_unit = *column->unit && strcmp(column->unit, "-") != 0 && number_parse(cell, mark, &number);
    g_autofree char *whole = g_strjoin(" ", text, needs_unit ? column->unit : NULL, NULL);
    return check_literal(columns, row, column->index, whole) ? g_steal_pointer(&whole) : NULL;
}

/* `values` lists a category's words, or is NULL for a flag. */
static char *spell_word(Columns *columns, size_t row, size_t column, const Node *values) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (uint32_t i = 0; values && i < values->count; i++)
        if (values->items[i]->text)
            g_ptr_array_add(words, (char *)values->items[i]->text);
    const char *cell = table_cell(columns->table, row, column);
    const char *word =
        values ? data_column_word(cell, (const char *const *)words->pdata, words->len) : data_column_flag(cell);
    if (values ? is_word_of(values, word) : is_flag_word(word))
        return g_strdup(word);
    g_ptr_array_add(words, NULL);
    g_autofree char *list = values ? g_strjoinv(", ", (char **)words->pdata) : g_strdup("true, false");
    table_error(columns->table, columns->model->diagnostics, row, column, "'%s' in the column '%s' is not one of %s",
                cell, table_heading(columns->table, column), list);
    diagnostics_suggest(columns->model->diagnostics, cell, (const char *const *)words->pdata, words->len - 1);
    return NULL;
}

const Node *columns_setting(Columns *columns, size_t row, Members resources, const Member *resource) {
    void *known = NULL;
    if (!g_hash_table_lookup_extended(columns->found, resource->name, NULL, &known)) {
        known = (Column *)find_column(columns, resources, resource);
        g_hash_table_insert(columns->found, (char *)resource->name, known);
    }
    const Column *column = known;
    if (!column)
        return NULL;
    const char *cell = table_cell(columns->table, row, column->index);
    const Node *values = node_get(resource->spec, "values");
    if (table_cell_is_missing(cell) && !is_word_of(values, cell))
        return NULL;
    ValueKind kind = kind_of(resource->spec);
    g_autofree char *text = kind == VALUE_NUMBER ? spell_number(columns, row, column)
                            : kind == VALUE_DATE
                                ? times_respell(columns->table, columns->model->diagnostics, row, column->index)
                                : spell_word(columns, row, column->index, kind == VALUE_CATEGORY ? values : NULL);
    return text ? node_scalar(columns->model->arena, text, table_location(columns->table, row, column->index)) : NULL;
}
