/* A resource's keys, and the type that they give it. */
#include "base/words.h"
#include "model/lowering.h"

const char *const RESOURCE_KEYS[] = {
    "unit",  "values",  "value",    "initial",    "rate",   "data",    "ask",      "valid", "shared", "is",
    "range", "formula", "rules",    "module",     "sql",    "every",   "wait",     "at",    "when",   "on_demand",
    "from",  "to",      "priority", "test_every", "inputs", "outputs", "defaults", "also",  NULL};
enum { FIRST_EXECUTOR_KEY = 11, FIRST_PROCESS_KEY = 15, MOST_WORDS = 10000 };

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
    diagnostics_error(model->diagnostics, values->where, "'values' is a list of words, 'flag' or 'date'");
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

static bool keys_agree(Model *model, const Node *map, const ResourceSpec *spec) {
    static const char *const sources[] = {"value",  "rate", "is",   "formula", "rules",
                                          "module", "sql",  "data", "ask",     "valid"};
    enum { SOLE = 3, EXECUTORS = 7 }; /* the first go with no other; the next, with none of each other */
    bool clash = refuse_pair(model, map, "value", "initial") || refuse_pair(model, map, "is", "initial");
    for (size_t a = 0; a < G_N_ELEMENTS(sources); a++) {
        for (size_t b = a + 1; b < (a < SOLE ? G_N_ELEMENTS(sources) : EXECUTORS); b++)
            clash |= refuse_pair(model, map, sources[a], sources[b]);
        if (spec->shared && (a < SOLE || a >= EXECUTORS))
            clash |= refuse_pair(model, map, "shared", sources[a]);
    }
    for (const char *const *key = RESOURCE_KEYS + FIRST_PROCESS_KEY; *key && !spec->executor; key++) {
        const Node *at = node_key(map, *key);
        if (at && !(spec->rate && (strcmp(*key, "every") == 0 || strcmp(*key, "priority") == 0)))
            clash |= !diagnostics_error(
                model->diagnostics, at->where,
                "'%s' belongs to a process, so it needs 'formula', 'rules', 'module' or 'sql' beside it", *key);
    }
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
    for (size_t i = FIRST_EXECUTOR_KEY; i < FIRST_PROCESS_KEY && !spec->executor; i++)
        spec->executor = node_key(map, RESOURCE_KEYS[i]);
    const Node *shared = node_get(map, "shared");
    node_check_keys(model->diagnostics, map, RESOURCE_KEYS, "a resource");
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
