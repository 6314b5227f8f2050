#include "model/tree/column_names.h"

#include <string.h>

#include "base/words.h"
#include "model/data/stated_unit.h"
#include "model/yaml/executor_keys.h"

enum { SHAPEFILE_NAME_BYTES = 10, SHORTEST_SLIP = 4, LONGEST_SLIP = 64, LONG_NAME = 7 };

/* A heading up to its brackets or comma, as a name in lower case: `Well depth (ft)` gives `well_depth`. */
typedef struct {
    char *name, *text;
    bool is_marked;  /* as `depth*` is */
    bool has_remark; /* it goes on after the name */
    bool is_taken;
} Heading;

struct ColumnNames {
    Model *model;
    const TreeFormulas *formulas;
    const Node *spec;
    const Table *table;
    Heading *headings;
    GHashTable *by_heading, *by_name; /* GArrays of columns */
    GHashTable *by_element;           /* the same, by a heading up to its first `]` */
    GHashTable *by_stem;              /* the same, by each part of a name that ends before a `_` */
    GHashTable *by_slip;              /* the same, by a name with no `_` and perhaps a letter less; made when needed */
    bool knows_taken;
};

char *column_names_make_name(const char *text) {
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

static GHashTable *new_index(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

static void index_add(GHashTable *index, const char *key, size_t column) {
    GArray *columns = g_hash_table_lookup(index, key);
    if (!columns)
        g_hash_table_insert(index, g_strdup(key), columns = g_array_new(FALSE, FALSE, sizeof(size_t)));
    g_array_append_val(columns, column);
}

static size_t column_at(const GArray *columns, size_t i) {
    return columns && i < columns->len ? g_array_index(columns, size_t, i) : TABLE_NO_COLUMN;
}

static Heading read_heading(const char *whole) {
    static const char marks[] = "*?!:.+^~ ";
    size_t length = strcspn(whole, "([{,"), start = strspn(whole, marks), end = length;
    while (end > start && strchr(marks, whole[end - 1]))
        end--;
    Heading heading = {.text = g_strndup(whole + start, end - MIN(start, end)),
                       .is_marked = start || strspn(whole + end, " ") < length - end,
                       .has_remark = whole[length]};
    g_autofree char *name = column_names_make_name(heading.text);
    heading.name = words_fold(name);
    return heading;
}

/* What may be an element's name, as `grade[fine]` in `grade[fine] (%)`; or NULL. Free it with g_free(). */
static char *element_in(const char *heading) {
    const char *end = strchr(heading, ']');
    return end ? g_strndup(heading, (size_t)(end + 1 - heading)) : NULL;
}

ColumnNames *column_names_new(Model *model, const TreeFormulas *formulas, const Node *spec, const Table *table) {
    ColumnNames *names = g_new(ColumnNames, 1);
    *names = (ColumnNames){.model = model,
                           .formulas = formulas,
                           .spec = spec,
                           .table = table,
                           .headings = g_new(Heading, table_column_count(table)),
                           .by_heading = new_index(),
                           .by_name = new_index(),
                           .by_element = new_index(),
                           .by_stem = new_index()};
    for (size_t i = 0; i < table_column_count(table); i++) {
        const char *name = (names->headings[i] = read_heading(table_heading(table, i))).name;
        index_add(names->by_heading, table_heading(table, i), i);
        index_add(names->by_name, name, i);
        g_autofree char *element = element_in(table_heading(table, i));
        if (element)
            index_add(names->by_element, element, i);
        for (const char *at = strchr(name, '_'); at && at - name <= LONGEST_SLIP; at = strchr(at + 1, '_')) {
            g_autofree char *stem = g_strndup(name, (size_t)(at - name));
            index_add(names->by_stem, stem, i);
        }
    }
    return names;
}

void column_names_free(ColumnNames *names) {
    for (size_t i = 0; i < table_column_count(names->table); i++) {
        g_free(names->headings[i].name);
        g_free(names->headings[i].text);
    }
    g_free(names->headings);
    g_hash_table_unref(names->by_heading);
    g_hash_table_unref(names->by_name);
    g_hash_table_unref(names->by_element);
    g_hash_table_unref(names->by_stem);
    g_clear_pointer(&names->by_slip, g_hash_table_unref);
    g_free(names);
}

/* What follows the resource's name and a mark in a heading that begins so. */
static const char *ending_of(const Heading *heading, const Member *resource) {
    glong length = g_utf8_strlen(resource->name, -1);
    const char *ending = g_utf8_offset_to_pointer(heading->text, MIN(length, g_utf8_strlen(heading->text, -1)));
    ending += strspn(ending, "_ ./-");
    return ending + (g_str_has_prefix(ending, "in ") || g_str_has_prefix(ending, "in_") ? strlen("in ") : 0);
}

/* The column `Q` is not for `q` where there is a resource `Q`, nor `depth_m` for `depth` where there is `depth_m`. */
static bool is_for_another(const ColumnNames *names, Members resources, const Member *resource, size_t column) {
    const Heading *heading = &names->headings[column];
    g_autofree char *element = element_in(table_heading(names->table, column));
    const Member *owner = element ? tree_member(resources, element) : NULL;
    if (owner)
        return true;
    owner = tree_member(resources, heading->text);
    if (!owner && g_utf8_strlen(heading->name, -1) != g_utf8_strlen(resource->name, -1))
        owner = tree_member(resources, heading->name);
    return owner && owner != resource;
}

/* Nothing but a unit follows the name. */
static bool states_name(const ColumnNames *names, const Member *resource, size_t column, bool has_ending) {
    const Heading *heading = &names->headings[column];
    if (heading->is_marked || !(has_ending || heading->has_remark))
        return !heading->is_marked;
    const char *unit = names->formulas->unit_of(names->model, resource->spec);
    if (has_ending)
        return !heading->has_remark && !node_get(resource->spec, "values") &&
               stated_unit_is_ending(names->model, ending_of(heading, resource), unit);
    const char *whole = table_heading(names->table, column);
    return g_str_has_suffix(whole, "(-)") || g_str_has_suffix(whole, "[-]") ||
           stated_unit_in_heading(names->model, whole, unit).fit != STATED_NOTHING;
}

/* An element under the name of its array. */
static Member whole_array(const Member *element) {
    return (Member){member_stem(element), element->where, .spec = element->spec};
}

/* `*count` is that of the columns which fit equally well. An element with no column of its own takes its array's. */
static size_t match(const ColumnNames *names, Members resources, const Member *resource, size_t *count) {
    if (resource->element) {
        const GArray *own = g_hash_table_lookup(names->by_element, resource->name);
        Member whole = whole_array(resource);
        *count = own ? own->len : 0;
        return own ? column_at(own, 0) : match(names, resources, &whole, count);
    }
    const GArray *exact = g_hash_table_lookup(names->by_heading, resource->name);
    size_t found = column_at(exact, 0);
    *count = exact ? exact->len : 0;
    g_autofree char *folded = exact ? NULL : words_fold(resource->name);
    for (int has_ending = 0; has_ending < 2 && !*count; has_ending++) {
        const GArray *columns = g_hash_table_lookup(has_ending ? names->by_stem : names->by_name, folded);
        for (size_t i = 0, column = 0; (column = column_at(columns, i)) != TABLE_NO_COLUMN; i++)
            if (!is_for_another(names, resources, resource, column) &&
                states_name(names, resource, column, has_ending)) {
                found = column;
                ++*count;
            }
    }
    return found;
}

static void take(ColumnNames *names, size_t column) {
    if (column != TABLE_NO_COLUMN)
        names->headings[column].is_taken = true;
}

bool column_names_is_taken(ColumnNames *names, Members resources, size_t column) {
    static const char *const keys[] = {"name", "flows_to", "x", "y", "geometry"};
    const Node *where = node_get(names->spec, "where");
    for (uint32_t i = 0; !names->knows_taken && i < resources.count; i++)
        take(names, match(names, resources, &resources.items[i], &(size_t){0}));
    for (uint32_t i = 0; !names->knows_taken && i < node_key_count(where); i++)
        take(names, table_find_column(names->table, where->keys[i]->text));
    for (size_t i = 0; !names->knows_taken && i < G_N_ELEMENTS(keys); i++)
        if (node_get(names->spec, keys[i]) && node_get(names->spec, keys[i])->text)
            take(names, table_find_column(names->table, node_get(names->spec, keys[i])->text));
    names->knows_taken = true;
    return names->headings[column].is_taken;
}

/* The name with no `_`, and then with each letter left out. Two names that share one differ by a slip. Digits stay,
 * since `no2` is no slip for `no3`; and so does the first letter of a short name, since `date` is none for `rate`. */
static GPtrArray *slips_of(const char *name) {
    g_autoptr(GString) joined = g_string_new(name);
    g_string_replace(joined, "_", "", 0);
    GPtrArray *slips = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(slips, g_strdup(joined->str));
    glong length = g_utf8_strlen(joined->str, -1);
    for (const char *at = joined->str; length >= SHORTEST_SLIP && length <= LONGEST_SLIP && *at;
         at = g_utf8_next_char(at))
        if (!g_ascii_isdigit(*at) && (at > joined->str || length >= LONG_NAME))
            g_ptr_array_add(slips,
                            g_strdup_printf("%.*s%s", (int)(at - joined->str), joined->str, g_utf8_next_char(at)));
    return slips;
}

static const char *first_cell(const Table *table, size_t column) {
    for (size_t row = 0; row < table_row_count(table); row++)
        if (!table_cell_is_missing(table_peek(table, row, column)))
            return table_peek(table, row, column);
    return "";
}

/* It sets nothing, and holds what the resource could take: a `country` of words is no slip for a `count`. */
static bool is_free_for(ColumnNames *names, Members resources, const Member *resource, size_t column) {
    if (column_names_is_taken(names, resources, column) || is_for_another(names, resources, resource, column))
        return false;
    const char *cell = first_cell(names->table, column);
    const Node *value = node_get(resource->spec, "value");
    bool takes_words = node_get(resource->spec, "values") || (value && value->text && g_ascii_isalpha(*value->text));
    return takes_words ? *cell : g_ascii_isdigit(cell[strspn(cell, "+-.,")]);
}

static size_t first_free(ColumnNames *names, Members resources, const Member *resource, const GArray *columns) {
    size_t column = 0;
    for (size_t i = 0; (column = column_at(columns, i)) != TABLE_NO_COLUMN; i++)
        if (is_free_for(names, resources, resource, column))
            break;
    return column;
}

/* `k_a` and `k_b`, or `depth` and `depth_x`, are two things. */
static bool ends_in_letter(const char *name) {
    const char *mark = strrchr(name, '_');
    return mark && g_utf8_strlen(mark, -1) == 2;
}

static size_t find_slip(ColumnNames *names, Members resources, const Member *resource, const char *folded) {
    if (!names->by_slip) {
        names->by_slip = new_index();
        for (size_t column = 0; column < table_column_count(names->table); column++) {
            const char *name = names->headings[column].name;
            if (column_names_is_taken(names, resources, column) || ends_in_letter(name))
                continue;
            g_autoptr(GPtrArray) slips = slips_of(name);
            for (guint i = 0; i < slips->len; i++)
                index_add(names->by_slip, slips->pdata[i], column);
        }
    }
    g_autoptr(GPtrArray) slips = slips_of(folded);
    size_t column = TABLE_NO_COLUMN;
    bool is_short = g_utf8_strlen(folded, -1) < SHORTEST_SLIP;
    for (guint i = 0; !is_short && i < slips->len && column == TABLE_NO_COLUMN; i++)
        column = first_free(names, resources, resource, g_hash_table_lookup(names->by_slip, slips->pdata[i]));
    return column;
}

/* An ending that looks like a unit or a year, as in `depth_FT`, `flow_mm` or `people_2020`; but not `depth_class`. */
static size_t find_odd_ending(ColumnNames *names, Members resources, const Member *resource, const char *folded) {
    const GArray *columns = g_hash_table_lookup(names->by_stem, folded);
    size_t column = 0;
    for (size_t i = 0; (column = column_at(columns, i)) != TABLE_NO_COLUMN; i++) {
        g_autofree char *ending = g_strdelimit(g_strdup(ending_of(&names->headings[column], resource)), "_", '/');
        g_autofree char *heading = g_strdup_printf("(%s)", ending);
        if (is_free_for(names, resources, resource, column) &&
            (g_ascii_isdigit(*ending) ||
             stated_unit_in_heading(names->model, heading, names->formulas->unit_of(names->model, resource->spec))
                     .fit >= STATED_OTHER))
            break;
    }
    return column;
}

/* Outside a Shapefile, `population` is a whole word, and not `population_growth` cut short. */
static size_t find_cut_name(ColumnNames *names, Members resources, const Member *resource, const char *folded) {
    if (strlen(folded) <= SHAPEFILE_NAME_BYTES)
        return TABLE_NO_COLUMN;
    g_autofree char *origin = g_ascii_strdown(table_origin(names->table), -1);
    if (folded[SHAPEFILE_NAME_BYTES] == '_' && !g_str_has_suffix(origin, ".shp"))
        return TABLE_NO_COLUMN;
    g_autofree char *cut = g_strndup(folded, SHAPEFILE_NAME_BYTES);
    size_t column = first_free(names, resources, resource, g_hash_table_lookup(names->by_name, cut));
    /* A second name with the same beginning ends in a number. */
    g_autofree char *second = g_strdup_printf("%.*s_1", SHAPEFILE_NAME_BYTES - 2, folded);
    return column != TABLE_NO_COLUMN
               ? column
               : first_free(names, resources, resource, g_hash_table_lookup(names->by_name, second));
}

static size_t find_remark(ColumnNames *names, Members resources, const Member *resource, const char *folded) {
    return first_free(names, resources, resource, g_hash_table_lookup(names->by_name, folded));
}

/* The type's value would otherwise stay in silence. What a process or data supplies is not meant to be set. */
static void refuse_near_heading(ColumnNames *names, Members resources, const Member *resource) {
    static const char *const suppliers[] = {"formula", EXECUTOR_KEYS, "data", "is", NULL};
    static const struct {
        size_t (*find)(ColumnNames *, Members, const Member *, const char *);
        const char *cause;
    } searches[] = {
        {find_remark, "what stands beside the name is no unit"},
        {find_odd_ending, "its ending is not exactly a unit that fits"},
        {find_cut_name, "its name is cut short, as in a Shapefile"},
        {find_slip, "it is spelt otherwise"},
    };
    if (executor_keys_find(names->model, resource->spec, suppliers))
        return;
    g_autofree char *folded = words_fold(resource->name);
    for (size_t i = 0; i < G_N_ELEMENTS(searches); i++) {
        size_t column = searches[i].find(names, resources, resource, folded);
        if (column == TABLE_NO_COLUMN)
            continue;
        diagnostics_listed_error(
            names->model->diagnostics, names->spec->where, "the column '%s' of %s does not set '%s', since %s",
            table_heading(names->table, column), table_origin(names->table), resource->name, searches[i].cause);
        diagnostics_hint(names->model->diagnostics,
                         "give the two one name, with any unit in brackets; if they are different things, add "
                         "as_written: true to 'each'");
        return;
    }
}

/* As `grade_fine` or `grade fine` is for `grade[fine]`. */
static void refuse_joined_heading(ColumnNames *names, Members resources, const Member *element) {
    g_autofree char *joined = g_strdelimit(g_strndup(element->name, strlen(element->name) - 1), "[,", '_');
    g_autofree char *folded = words_fold(joined);
    size_t column = first_free(names, resources, element, g_hash_table_lookup(names->by_name, folded));
    if (column == TABLE_NO_COLUMN)
        return;
    diagnostics_listed_error(names->model->diagnostics, names->spec->where, "the column '%s' of %s does not set '%s'",
                             table_heading(names->table, column), table_origin(names->table), element->name);
    diagnostics_hint(names->model->diagnostics,
                     "head it '%s'; if they are different things, add as_written: true to 'each'", element->name);
}

size_t column_names_find(ColumnNames *names, Members resources, const Member *resource) {
    size_t count = 0, column = match(names, resources, resource, &count);
    if (count > 1)
        diagnostics_error(names->model->diagnostics, resource->where, "two columns are named like '%s'",
                          resource->name);
    if (count || node_as_written(names->spec) || node_as_written(resource->spec))
        return column;
    Member whole = whole_array(resource);
    if (resource->element)
        refuse_joined_heading(names, resources, resource);
    refuse_near_heading(names, resources, resource->element ? &whole : resource);
    return column;
}
