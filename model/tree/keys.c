/* Checks bodies as they are written, so that a mistake shows even in a type or an alternative that is not in use. The
 * expansion then skips quietly whatever has the wrong form. */
#include <string.h>

#include "base/home.h"
#include "base/words.h"
#include "model/data/bind_table.h"
#include "model/data/raster.h"
#include "model/data/table_file.h"
#include "model/tree/private.h"
#include "model/yaml/parsed_files.h"

#define OBJECT_KEYS                                                                                                    \
    "type", "objects", "resources", "processes", "tables", "rasters", "geometry", "each", "one_of", "chosen_by",       \
        "method", "tolerance", "step", "flows_to", "as_written"

static const char *const TREE_OBJECT_KEYS[] = {OBJECT_KEYS, NULL};
static const char *const LIBRARY_OBJECT_KEYS[] = {OBJECT_KEYS, "water", "with_links", "with_children", NULL};
const char *const TREE_ROOT_KEYS[] = {"situ",         "name",       "time",       "seed",   "crs",      "sources",
                                      "history",      "types",      "include",    "record", "criteria", "observations",
                                      "correlations", "dimensions", "substances", "vary",   "set",      "choose",
                                      "charts",       OBJECT_KEYS,  NULL};
const char *const TREE_EACH_KEYS[] = {"type",     "count", "name",  "flows_to",      "x", "y",
                                      "geometry", "crs",   "layer", TABLE_FILE_KEYS, NULL};
static const char *const TREE_GEOMETRY_KEYS[] = {"file",   "where", "layer",      "crs", "encoding",
                                                 "source", "query", "as_written", NULL};

typedef struct {
    Diagnostics *diagnostics;
    const Node *types;
} Checker;

static void check_body(const Checker *checker, const Node *body, const char *const *keys, const char *what);

static void check_type_name(const Checker *checker, const Node *type) {
    const char *name = node_text(checker->diagnostics, type, "'type'");
    if (!name || node_get(checker->types, name))
        return;
    diagnostics_error(checker->diagnostics, type->where, "unknown type '%s'", name);
    if (!diagnostics_wants_advice(checker->diagnostics))
        return;
    uint32_t count = node_key_count(checker->types);
    g_autofree const char **names = g_new(const char *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        names[i] = checker->types->keys[i]->text;
    if (words_nearest(name, names, count))
        diagnostics_suggest(checker->diagnostics, name, names, count);
    else
        diagnostics_hint(checker->diagnostics, "define it under 'types', or 'include' the file that does");
}

static void check_name(const Checker *checker, const Node *name, const Node *item) {
    if (words_is_name(name->text))
        return;
    diagnostics_error(checker->diagnostics, name->where, "'%s' cannot be a name", name->text);
    if (node_is_null(item) && g_ascii_isdigit(*name->text))
        diagnostics_hint(checker->diagnostics, "between { and } a comma ends a value: write decimals with a point");
    else
        diagnostics_hint(checker->diagnostics, "a name has letters, digits and '_', and does not start with a digit");
}

/* The section's map after checking its names; or NULL. */
static const Node *named_section(const Checker *checker, const Node *body, const char *key) {
    const Node *section = node_get(body, key);
    if (!section || node_is_null(section))
        return NULL;
    g_autofree char *what = g_strdup_printf("'%s'", key);
    if (!node_expect(checker->diagnostics, section, NODE_MAP, what))
        return NULL;
    for (uint32_t i = 0; i < section->count; i++)
        check_name(checker, section->keys[i], section->items[i]);
    return section;
}

static void check_bodies(const Checker *checker, const Node *body, const char *key, const char *what) {
    const Node *section = named_section(checker, body, key);
    for (uint32_t i = 0; i < node_key_count(section); i++)
        check_body(checker, section->items[i], TREE_OBJECT_KEYS, what);
}

/* As a formula, `31/12/2055` would quietly be a small number. */
static void check_constant(const Checker *checker, const Node *constant) {
    static const char date[] = "^(\\d\\d?([-/])\\d\\d?\\2(1[89]|2[0-2])\\d\\d|(1[89]|2[0-2])\\d\\d/\\d\\d?/\\d\\d?)$";
    const char *text = constant ? constant->text : NULL;
    /* The pattern is slow, so it sees only digits with marks between them. */
    if (!text || text[strspn(text, "0123456789-/")] || !strpbrk(text, "-/") || *text == '-' ||
        !g_regex_match_simple(date, text, 0, 0))
        return;
    diagnostics_error(checker->diagnostics, constant->where, "'%s' could be a date or a calculation", text);
    diagnostics_hint(checker->diagnostics, "write a date as YEAR-MONTH-DAY, and a calculation with spaces");
}

/* One, or a map of them by element. */
static void check_constants(const Checker *checker, const Node *constants) {
    check_constant(checker, constants);
    for (uint32_t i = 0; i < node_key_count(constants); i++)
        check_constants(checker, constants->items[i]);
}

static void check_members(const Checker *checker, const Node *body, const char *key, const char *what,
                          bool has_short_form) {
    const Node *section = named_section(checker, body, key);
    for (uint32_t i = 0; i < node_key_count(section); i++) {
        const Node *item = section->items[i];
        check_constant(checker, item);
        check_constants(checker, node_get(item, "value"));
        check_constants(checker, node_get(item, "initial"));
        if (!node_is_null(item) && !(has_short_form && item->kind == NODE_SCALAR))
            node_expect(checker->diagnostics, item, NODE_MAP, what);
    }
}

static void check_each(const Checker *checker, const Node *each) {
    node_check_keys(checker->diagnostics, each, TREE_EACH_KEYS, "'each'");
    const Node *type = node_get(each, "type");
    if (type && type->kind == NODE_MAP)
        check_body(checker, type, TREE_OBJECT_KEYS, "a type");
    else if (type)
        check_type_name(checker, type);
}

static void check_body(const Checker *checker, const Node *body, const char *const *keys, const char *what) {
    if (node_is_null(body))
        return;
    bool is_of_library = keys == TREE_OBJECT_KEYS && g_str_has_prefix(body->where.file, HOME_PREFIX);
    node_check_keys(checker->diagnostics, body, is_of_library ? LIBRARY_OBJECT_KEYS : keys, what);
    const Node *type = node_get(body, "type"), *each = node_get(body, "each");
    const Node *geometry = node_get(body, "geometry"), *one_of = node_get(body, "one_of");
    if (node_get(body, "chosen_by"))
        node_text(checker->diagnostics, node_get(body, "chosen_by"), "'chosen_by'");
    if (type)
        check_type_name(checker, type);
    if (each)
        check_each(checker, each);
    if (geometry && geometry->kind == NODE_MAP)
        node_check_keys(checker->diagnostics, geometry, TREE_GEOMETRY_KEYS, "'geometry'");
    else if (geometry)
        node_text(checker->diagnostics, geometry, "'geometry'");
    if (one_of && (node_is_null(one_of) || (one_of->kind == NODE_MAP && !one_of->count)))
        diagnostics_error(checker->diagnostics, one_of->where, "'one_of' lists no alternatives");
    check_members(checker, body, "resources", "a resource", true);
    check_members(checker, body, "processes", "a process", false);
    const Node *tables = named_section(checker, body, "tables");
    for (uint32_t i = 0; i < node_key_count(tables); i++)
        node_check_keys(checker->diagnostics, tables->items[i], TABLE_KEYS, "a table");
    const Node *rasters = named_section(checker, body, "rasters");
    for (uint32_t i = 0; i < node_key_count(rasters); i++)
        node_check_keys(checker->diagnostics, rasters->items[i], RASTER_KEYS, "a raster");
    check_bodies(checker, body, "objects", "an object");
    check_bodies(checker, body, "one_of", "an alternative");
}

static bool check_ancestry(const Checker *checker, const Node *name, const Node *body) {
    g_autoptr(GString) chain = g_string_new(name->text);
    for (int depth = 0; depth < TREE_MOST_DEPTH; depth++) {
        const Node *type = node_get(body, "type");
        body = type && type->text ? node_get(checker->types, type->text) : NULL;
        if (!body)
            return true;
        g_string_append_printf(chain, " -> %s", type->text);
        if (strcmp(type->text, name->text) == 0)
            return diagnostics_error(checker->diagnostics, name->where,
                                     "the type '%s' is built on itself, in a cycle: %s", name->text, chain->str);
    }
    return diagnostics_error(checker->diagnostics, name->where,
                             "the type '%s' is built on more than the limit of %d others, or on a cycle", name->text,
                             TREE_MOST_DEPTH - 1);
}

bool tree_check_bodies(Model *model, const Node *root) {
    if (parsed_files_are_approved(model))
        return true;
    Checker checker = {model->diagnostics, node_get(root, "types")};
    check_body(&checker, root, TREE_ROOT_KEYS, "the model");
    check_bodies(&checker, root, "types", "a type");
    named_section(&checker, root, "sources");
    bool sound = true;
    for (uint32_t i = 0; i < node_key_count(checker.types); i++)
        sound &= check_ancestry(&checker, checker.types->keys[i], checker.types->items[i]);
    if (diagnostics_error_count(model->diagnostics) + diagnostics_warning_count(model->diagnostics) == 0)
        parsed_files_approve(model);
    return sound;
}
