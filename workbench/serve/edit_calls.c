/* The calls that change the model. None writes: each gives `edits`, which the page saves. See page/model_edits.js. */
#include <string.h>

#include "base/home.h"
#include "engine/edit/edit.h"
#include "engine/edit/sites.h"
#include "workbench/serve/edit_form.h"
#include "workbench/serve/outline_entry.h"
#include "workbench/serve/outline_model.h"

/* Of a list of texts and numbers. */
static const char *const *keys_of(Arena *arena, json_t *list) {
    const char **keys = ARENA_NEW(arena, const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *key = json_array_get(list, i);
        keys[i] = json_is_string(key) ? json_string_value(key)
                                      : arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(key));
    }
    return keys;
}

static Draft *open_draft(PageCall *call, json_t *arguments) {
    const char *model = page_call_string(arguments, "model");
    Draft *draft = draft_new(call->host, model ? model : "model.yaml", NULL);
    draft->choices = keys_of(draft->arena, json_object_get(arguments, "choices"));
    return draft;
}

static json_t *answer_of(const Draft *draft, bool is_done) {
    return is_done ? json_pack("{so}", "edits", draft_edits(draft)) : NULL;
}

static EditTarget target_of(json_t *arguments) {
    const char *path = page_call_string(arguments, "path");
    return (EditTarget){path ? path : "", outline_entry_kind(json_object_get(arguments, "kind")),
                        g_strcmp0(page_call_string(arguments, "scope"), "type") == 0,
                        g_strcmp0(page_call_string(arguments, "scope"), "alternative") == 0};
}

static bool change_yaml(PageCall *call, Draft *draft, const char *file, json_t *change) {
    const char *operation = NULL;
    json_t *path = NULL, *value = json_object_get(change, "value");
    if (!page_call_unpack(call, change, "{ss so}", "op", &operation, "path", &path))
        return false;
    YamlSite site = {file, keys_of(draft->arena, path)};
    if (!*site.keys)
        return draft_refuse(draft, "a change's path is a list of keys");
    if (g_str_equal(operation, "set") && value)
        return draft_set(draft, site, value);
    if (g_str_equal(operation, "delete"))
        return draft_delete(draft, site);
    if (!g_str_equal(operation, "rename") || !json_is_string(value))
        return draft_refuse(draft, "a change is 'delete', or else 'set' or 'rename' with a value");
    GString *text = draft_open(draft, file);
    g_autofree char *why = NULL;
    return text && (splice_rename(text, site.keys, json_string_value(value), &why) ||
                    draft_refuse(draft, "in %s, %s", file, why));
}

static json_t *edit_yaml(PageCall *call, json_t *arguments) {
    const char *file = NULL;
    json_t *changes = NULL;
    if (!page_call_unpack(call, arguments, "{ss so}", "file", &file, "changes", &changes))
        return NULL;
    g_autoptr(Draft) draft = open_draft(call, arguments);
    bool is_done = true;
    for (size_t i = 0; is_done && i < json_array_size(changes); i++)
        is_done = change_yaml(call, draft, file, json_array_get(changes, i));
    return answer_of(draft, is_done);
}

static json_t *set_keys(PageCall *call, json_t *arguments) {
    g_autoptr(Draft) draft = open_draft(call, arguments);
    if (page_call_string(arguments, "typed"))
        return answer_of(draft, edit_set_typed(draft, target_of(arguments), page_call_string(arguments, "typed")));
    json_t *list = json_object_get(arguments, "changes");
    KeyChange *changes = ARENA_NEW(draft->arena, KeyChange, json_array_size(list));
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *change = json_array_get(list, i), *value = json_object_get(change, "value");
        changes[i] =
            (KeyChange){keys_of(draft->arena, json_object_get(change, "keys")), json_is_null(value) ? NULL : value};
    }
    return answer_of(draft, edit_set(draft, target_of(arguments), changes, json_array_size(list)));
}

/* It also gives the `form` that the new entry will have, and the `readers` that it takes from an outer namesake.
 * `typed` has texts for its inputs, by their names. */
static json_t *add_entry(PageCall *call, json_t *arguments) {
    const char *parent = NULL, *name = NULL, *input = NULL;
    json_t *body = NULL, *text = NULL;
    if (!page_call_unpack(call, arguments, "{ss ss so}", "parent", &parent, "name", &name, "body", &body))
        return NULL;
    EntryKind kind = outline_entry_kind(json_object_get(arguments, "kind"));
    if (kind == ENTRY_KIND_COUNT)
        return page_call_fail(call, "say what kind of thing is to be added");
    g_autoptr(Draft) draft = open_draft(call, arguments);
    if (!edit_add(draft, parent, kind, name, body, page_call_string(arguments, "include")))
        return NULL;
    const char *path = *parent ? arena_printf(draft->arena, "%s.%s", parent, name) : name;
    json_object_foreach(json_object_get(arguments, "typed"), input, text) {
        EditTarget target = {*input ? arena_printf(draft->arena, "%s.%s", path, input) : path, .kind = ENTRY_RESOURCE};
        if (json_is_string(text) && !edit_set_typed(draft, target, json_string_value(text)))
            return NULL;
    }
    const Catalogue *catalogue = NULL;
    const CatalogueEntry *entry = draft_find(draft, path, kind, &catalogue);
    json_auto_t *readers = json_array();
    if (!entry || !edit_list_diverted(draft, entry, readers))
        return NULL;
    return json_pack("{so so sO}", "edits", draft_edits(draft), "form", edit_form_json(catalogue, entry), "readers",
                     readers);
}

static json_t *link_objects(PageCall *call, json_t *arguments) {
    g_autoptr(Draft) draft = open_draft(call, arguments);
    return answer_of(draft, edit_link(draft, target_of(arguments).path, page_call_string(arguments, "to")));
}

static json_t *remove_entry(PageCall *call, json_t *arguments) {
    g_autoptr(Draft) draft = open_draft(call, arguments);
    json_auto_t *readers = json_array();
    json_t *answer = answer_of(draft, edit_remove(draft, target_of(arguments), readers));
    json_object_set(answer, "readers", readers);
    return answer;
}

static json_t *rename_entry(PageCall *call, json_t *arguments) {
    const char *name = NULL;
    if (!page_call_unpack(call, arguments, "{ss}", "name", &name))
        return NULL;
    g_autoptr(Draft) draft = open_draft(call, arguments);
    return answer_of(draft, edit_rename(draft, target_of(arguments), name));
}

static json_t *describe_form(PageCall *call, json_t *arguments) {
    const Catalogue *catalogue = outline_model_get(call, arguments);
    EditTarget target = target_of(arguments);
    uint32_t id = catalogue ? catalogue_find(catalogue, target.path, target.kind) : NO_ID;
    return json_pack("{so?}", "form", id == NO_ID ? NULL : edit_form_json(catalogue, &catalogue->entries[id]));
}

/* The shortest `text` by which a formula in the object `scope` names the resource. An `alias` does not find itself. */
static json_t *name_from(PageCall *call, json_t *arguments) {
    const char *scope = NULL, *path = NULL, *alias = page_call_string(arguments, "alias");
    if (!page_call_unpack(call, arguments, "{ss ss}", "scope", &scope, "path", &path))
        return NULL;
    const Catalogue *catalogue = outline_model_get(call, arguments);
    uint32_t from = catalogue ? catalogue_find(catalogue, scope, ENTRY_OBJECT) : NO_ID;
    uint32_t to = catalogue ? catalogue_find(catalogue, path, ENTRY_RESOURCE) : NO_ID;
    if (from == NO_ID || to == NO_ID)
        return page_call_fail(call, "the model has no '%s'", from == NO_ID ? scope : path);
    TreeObject *object = catalogue->entries[from].object;
    const Member *skipped = alias ? tree_named(object->resources, alias) : NULL;
    const char *first = member_stem(catalogue->entries[to].member);
    for (const TreeObject *holder = catalogue->entries[to].object; holder;
         first = holder->name, holder = holder->parent)
        if (tree_scope_of(object, first, skipped) == holder)
            return json_pack("{ss}", "text", path + strlen(holder->path) + (holder->parent != NULL));
    return page_call_fail(call, "in '%s', something nearer of the same name hides '%s'; rename one of them", scope,
                          path);
}

static void add_parts(json_t *parts, const Node *types, const char *include) {
    for (uint32_t i = 0; types && i < node_key_count(types); i++) {
        const Node *body = types->items[i], *base = node_get(body, "type");
        const Node *water = node_get(body, "water") || !base || !base->text
                                ? node_get(body, "water")
                                : sites_follow(types, KEYS(base->text, "water"));
        if (include || !sites_is_shipped(types->keys[i]))
            json_array_append_new(parts, json_pack("{so ss* so* so*}", "type", report_text(types->keys[i]->text),
                                                   "include", include, "about", edit_node_json(node_get(body, "about")),
                                                   "water", edit_node_json(water)));
    }
}

/* The model's own types, and then the library's. */
static json_t *list_parts(PageCall *call, json_t *arguments) {
    json_t *parts = json_array();
    const Catalogue *catalogue = outline_model_get(call, arguments);
    add_parts(parts, catalogue ? node_get(catalogue->model->tree.root, "types") : NULL, NULL);
    g_autoptr(Draft) draft = open_draft(call, arguments);
    g_autofree char *folder = home_folder("library");
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    Diagnostics *diagnostics = diagnostics_new(draft->originals);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, ".yaml"))
            continue;
        const char *file = arena_printf(draft->arena, HOME_PREFIX "%.*s", (int)strcspn(name, "."), name);
        add_parts(parts, node_get(node_read(draft->arena, draft->originals, diagnostics, file, (Location){0}), "types"),
                  file);
    }
    diagnostics_free(diagnostics);
    return json_pack("{so}", "parts", parts);
}

const PageCallEntry edit_calls[] = {
    {"edit_yaml", IN_CHECK_WORKER, edit_yaml},      {"edit_set", IN_CHECK_WORKER, set_keys},
    {"edit_add", IN_CHECK_WORKER, add_entry},       {"edit_link", IN_CHECK_WORKER, link_objects},
    {"edit_remove", IN_CHECK_WORKER, remove_entry}, {"edit_rename", IN_CHECK_WORKER, rename_entry},
    {"edit_form", IN_CHECK_WORKER, describe_form},  {"edit_name", IN_CHECK_WORKER, name_from},
    {"edit_parts", IN_CHECK_WORKER, list_parts},    {0},
};
