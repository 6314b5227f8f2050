#include "model/formula/variables.h"

#include "base/words.h"
#include "model/formula/drafts.h"
#include "model/geometries.h"
#include "model/yaml/executor_keys.h"

/* The keys of the process that a resource stands for if it has an executor. */
#define SHORTHAND_KEYS                                                                                                 \
    "every", "wait", "at", "when", "on_demand", "from", "to", "priority", "test_every", "inputs", "outputs",           \
        "defaults", "also", "hit"
static const char *const RESOURCE_KEYS[] = {
    "over", "as_written", "method", "tolerance", "unit",  "values",  "value",       "initial",      "rate", "data",
    "ask",  "valid",      "shared", "is",        "range", "formula", EXECUTOR_KEYS, SHORTHAND_KEYS, NULL};
static const char *const EXECUTORS[] = {"formula", EXECUTOR_KEYS, NULL};
enum { MOST_WORDS = 10000 };

const Quantity QUANTITY_GEOMETRY = {{VALUE_GEOMETRY, .unit = ""}, NULL};

const char *path_join(Model *model, const TreeObject *object, const char *name) {
    if (!object->parent)
        return name;
    size_t length = strlen(object->path);
    char *path = arena_alloc(model->arena, length + strlen(name) + 2);
    g_stpcpy(g_stpcpy(g_stpcpy(path, object->path), "."), name);
    return path;
}

const Quantity *quantity_number(Model *model, const char *text, const Unit *unit) {
    Quantity *quantity = g_hash_table_lookup(model->lowering->quantities, text);
    if (quantity && quantity->unit == unit)
        return quantity;
    quantity = ARENA_NEW(model->arena, Quantity, 1);
    *quantity = (Quantity){{VALUE_NUMBER, .unit = arena_string(model->arena, text)}, unit};
    g_hash_table_replace(model->lowering->quantities, (void *)quantity->type.unit, quantity);
    return quantity;
}

static const Quantity *read_words(Model *model, const Node *values) {
    Diagnostics *diagnostics = model->diagnostics;
    if (!values->count || values->count > MOST_WORDS) {
        diagnostics_error(diagnostics, values->where, "a category has from 1 to %d words", MOST_WORDS);
        return NULL;
    }
    const char **words = ARENA_NEW(model->arena, const char *, values->count + 1);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < values->count; i++) {
        const char *word = node_text(diagnostics, values->items[i], "a category's word");
        if (word && !words_is_name(word))
            diagnostics_error(diagnostics, values->items[i]->where,
                              "'%s' cannot be a category's word: use letters, digits and '_', with no digit first",
                              word);
        else if (word && !g_hash_table_add(listed, (char *)word))
            diagnostics_error(diagnostics, values->items[i]->where, "the word '%s' is listed twice", word);
        else
            words[i] = word;
        if (!words[i])
            return NULL;
    }
    Quantity *quantity = ARENA_NEW(model->arena, Quantity, 1);
    quantity->type = (ValueType){VALUE_CATEGORY, values->count, words, ""};
    return quantity;
}

static const Quantity *read_values(Model *model, const Node *values) {
    if (values->kind == NODE_LIST)
        return read_words(model, values);
    if (g_strcmp0(values->text, "flag") == 0 || g_strcmp0(values->text, "date") == 0)
        return values->text[0] == 'f' ? model->lowering->flag : model->lowering->date;
    if (g_strcmp0(values->text, "geometry") == 0) {
        geometries_expect(model);
        return &QUANTITY_GEOMETRY;
    }
    diagnostics_error(model->diagnostics, values->where, "'values' is a list of words, 'flag', 'date' or 'geometry'");
    return NULL;
}

const Quantity *quantity_read(Model *model, const Node *spec, const Node *literal) {
    const Node *unit = node_get(spec, "unit"), *values = node_get(spec, "values");
    if (unit && values) {
        diagnostics_error(model->diagnostics, node_key(spec, "unit")->where,
                          "only a number has a 'unit', and 'values' makes this something else");
        return NULL;
    }
    if (values)
        return read_values(model, values);
    if (unit) {
        g_autofree char *why = NULL;
        const char *text = node_text(model->diagnostics, unit, "'unit'");
        const Unit *parsed = text ? unit_parse(model->units, text, &why) : NULL;
        if (why)
            diagnostics_error(model->diagnostics, unit->where, "%s", why);
        return parsed ? quantity_number(model, text, parsed) : NULL;
    }
    const Syntax *syntax = literal ? syntax_of(model, literal) : NULL;
    if (!syntax)
        return literal ? NULL : quantity_number(model, "", unit_one(model->units));
    if (syntax->kind == SYNTAX_DATE)
        return model->lowering->date;
    if (syntax->kind == SYNTAX_NAME &&
        (g_ascii_strcasecmp(syntax->text, "true") == 0 || g_ascii_strcasecmp(syntax->text, "false") == 0))
        return model->lowering->flag;
    return syntax->unit ? quantity_number(model, syntax->text, syntax->unit) : quantity_read(model, NULL, NULL);
}

static bool refuse_pair(Model *model, const Node *map, const char *first, const char *second) {
    if (!node_get(map, first) || !node_get(map, second))
        return false;
    diagnostics_error(model->diagnostics, node_key(map, second)->where, "a resource cannot have both '%s' and '%s'",
                      first, second);
    return true;
}

static bool refuse_process_key(Model *model, const Node *key) {
    KeyList executors = executor_keys_fill(model, EXECUTORS);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; executors.keys[i]; i++)
        g_string_append_printf(list, "%s'%s'", !i ? "" : executors.keys[i + 1] ? ", " : " or ", executors.keys[i]);
    return !diagnostics_error(model->diagnostics, key->where, "'%s' belongs to a process, so it needs %s beside it",
                              key->text, list->str);
}

static bool keys_agree(Model *model, const Node *map, const ResourceSpec *spec) {
    KeyList list = executor_keys_fill(
        model, (const char *const[]){"value", "rate", "is", "formula", EXECUTOR_KEYS, "data", "ask", "valid", NULL});
    const char *const *sources = list.keys;
    /* The first three go with no other. The executors, which come next, go with none of each other. */
    enum { SOLE = 3, AFTER_EXECUTORS = 3 };
    size_t count = g_strv_length((char **)sources), executors_end = count - AFTER_EXECUTORS;
    bool clash = refuse_pair(model, map, "value", "initial") || refuse_pair(model, map, "is", "initial");
    for (size_t a = 0; a < count; a++) {
        for (size_t b = a + 1; b < (a < SOLE ? count : executors_end); b++)
            clash |= refuse_pair(model, map, sources[a], sources[b]);
        if (spec->shared && (a < SOLE || a >= executors_end))
            clash |= refuse_pair(model, map, "shared", sources[a]);
    }
    for (const char *const *key = (const char *const[]){SHORTHAND_KEYS, NULL}; *key && !spec->executor; key++) {
        const Node *at = node_key(map, *key);
        if (at && !(spec->rate && (strcmp(*key, "every") == 0 || strcmp(*key, "priority") == 0)))
            clash |= refuse_process_key(model, at);
    }
    for (const char *const *key = (const char *const[]){"method", "tolerance", NULL}; *key && !spec->rate; key++)
        if (node_key(map, *key))
            clash |= !diagnostics_error(model->diagnostics, node_key(map, *key)->where,
                                        "'%s' belongs to a stock, so it needs 'rate' beside it", *key);
    bool is_geometry = node_get(map, "values") && g_strcmp0(node_get(map, "values")->text, "geometry") == 0;
    for (const char *const *key = (const char *const[]){"data", "ask", "rate", NULL}; *key && is_geometry; key++)
        if (node_key(map, *key))
            clash |= !diagnostics_error(model->diagnostics, node_key(map, *key)->where,
                                        "a geometry cannot have '%s': give it a 'value', a 'formula', 'rules' or 'sql'",
                                        *key);
    return !clash;
}

static const ResourceSpec *read_spec(Model *model, const Node *map) {
    ResourceSpec *spec = g_hash_table_lookup(model->lowering->specs, map);
    if (spec)
        return spec;
    spec = ARENA_NEW(model->arena, ResourceSpec, 1);
    g_hash_table_insert(model->lowering->specs, (void *)map, spec);
    *spec = (ResourceSpec){.typed = node_get(map, "unit") || node_get(map, "values"),
                           .value = node_get(map, "value"),
                           .initial = node_get(map, "initial"),
                           .rate = node_get(map, "rate"),
                           .data = node_get(map, "data"),
                           .ask = node_get(map, "ask"),
                           .valid = node_get(map, "valid"),
                           .alias = node_get(map, "is"),
                           .range = node_get(map, "range"),
                           .about = about_of(map)};
    spec->executor = executor_keys_find(model, map, EXECUTORS);
    const Node *shared = node_get(map, "shared");
    executor_keys_check(model, map, RESOURCE_KEYS, "a resource");
    bool fine = !shared || node_flag(model->diagnostics, shared, "'shared'", &spec->shared);
    const Quantity *quantity = quantity_read(model, map, spec->value);
    spec->quantity = keys_agree(model, map, spec) && fine ? quantity : NULL;
    return spec;
}

const char *about_of(const Node *map) {
    const Node *about = node_get(map, "about");
    return about ? about->text : NULL;
}

Variable *variable_of(Model *model, TreeObject *object, Member *member) {
    if (member->bound)
        return member->bound;
    Variable *variable = member->bound = ARENA_NEW(model->arena, Variable, 1);
    const ResourceSpec *spec = read_spec(model, member->spec);
    *variable = (Variable){member, object, spec, path_join(model, object, member->name), .id = NO_ID, .value = NAN};
    if (!spec->alias) {
        variable->target = variable;
        variable->quantity = spec->quantity;
        variable->linking = VARIABLE_KNOWN;
        variable->produced = spec->executor != NULL;
    }
    return variable;
}

bool variable_is_constant(const Variable *variable) {
    const ResourceSpec *spec = variable->spec;
    return spec->value || (variable->member->setting && !spec->rate && !spec->shared && !variable->produced);
}

const BoundTable *table_of(Model *model, TreeObject *object, Member *member) {
    if (!member->bound) {
        const BoundTable *table = bind_table(model, object, member);
        member->bound = table ? (void *)table : member;
    }
    return member->bound == member ? NULL : member->bound;
}

const Node *variable_value_node(const Variable *variable) {
    const Node *setting = variable->member->setting;
    return setting ? setting : variable->spec->value ? variable->spec->value : variable->spec->initial;
}

const char *resource_stated_unit(Model *model, const Node *spec) {
    const Node *unit = node_get(spec, "unit"), *value = node_get(spec, "value");
    g_autofree char *why = NULL;
    if (unit)
        return unit->text && unit_parse(model->units, unit->text, &why) ? unit->text : NULL;
    if (node_get(spec, "is"))
        return NULL;
    const Syntax *syntax = value && value->text ? syntax_of(model, value) : NULL;
    return syntax && syntax->unit ? syntax->text : "";
}
