#include "workbench/serve/edit_form.h"

#include <string.h>

#include "engine/edit/sites.h"
#include "workbench/serve/call.h"

enum { MOST_FIELDS = 300, MOST_ELEMENTS = 200 };

typedef struct {
    Arena *arena;
    const Catalogue *catalogue;
    const TreeObject *object;
    bool *is_own; /* by layer */
} Form;

json_t *edit_node_json(const Node *node) {
    if (!node || node->kind == NODE_SCALAR)
        return !node ? NULL : node_is_null(node) ? json_null() : report_text(node->text);
    json_t *whole = node->kind == NODE_MAP ? json_object() : json_array();
    for (uint32_t i = 0; i < node->count; i++)
        if (node->kind == NODE_MAP)
            json_object_set_new(whole, node->keys[i]->text, edit_node_json(node->items[i]));
        else
            json_array_append_new(whole, edit_node_json(node->items[i]));
    return whole;
}

/* Gathers the messages about the text from one place to the end of a node. */
typedef struct {
    Location from;
    const Node *last;
    json_t *problems;
} Stretch;

static void add_if_within(void *context, Diagnostic message) {
    const Stretch *stretch = context;
    Location at = message.where, end = stretch->last->where;
    uint32_t width = stretch->last->text ? (uint32_t)strlen(stretch->last->text) + 2 : 2;
    bool is_block = stretch->last->text && strchr(stretch->last->text, '\n');
    if (message.severity == SITU_NOTE || g_strcmp0(at.file, stretch->from.file) != 0 || at.line < stretch->from.line ||
        (at.line == stretch->from.line && at.column < stretch->from.column) || at.line > end.line + is_block ||
        (at.line == end.line && at.column > end.column + width))
        return;
    json_array_append_new(stretch->problems,
                          json_pack("{ss so}", "severity", message.severity == SITU_ERROR ? "error" : "warning", "text",
                                    report_text(message.text)));
}

static void add_problems(const Form *form, json_t *problems, const Node *key, const Node *item) {
    if (!key || sites_is_shipped(key))
        return;
    while (item->kind != NODE_SCALAR && item->count)
        item = item->items[item->count - 1];
    diagnostics_visit(form->catalogue->model->diagnostics, add_if_within, &(Stretch){key->where, item, problems});
}

static bool lacks_source(const CatalogueEntry *entry) {
    const Node *spec = entry->member->spec;
    const Variable *variable = catalogue_variable(entry);
    if (entry->kind == ENTRY_TABLE)
        return !node_get(spec, "file") && !node_get(spec, "source");
    if (!variable || variable->produced || entry->member->setting)
        return false;
    if (node_get(spec, "is"))
        return !variable->target && sites_is_shipped(node_get(spec, "is"));
    for (const char *const *key = KEYS("value", "rate", "data", "ask", "shared", "initial"); *key; key++)
        if (node_get(spec, *key))
            return false;
    return true;
}

/* Whether a part of the library expects its user to give it, as against working it out. */
static bool is_input(const Form *form, const CatalogueEntry *entry) {
    const Node *spec = entry->member->spec, *value = node_get(spec, node_get(spec, "rate") ? "initial" : "value");
    const Variable *variable = catalogue_variable(entry);
    if (!variable || variable->produced || node_get(spec, "shared"))
        return entry->kind == ENTRY_TABLE;
    if (node_get(spec, "is"))
        return !variable->target ||
               (variable->target->object != form->object && strchr(node_get(spec, "is")->text, '.')) ||
               g_str_equal(node_get(spec, "is")->text, member_stem(entry->member));
    return !value || !value->text || !strpbrk(value->text, "(*");
}

static json_t *elements_json(const Member *member) {
    const Dimension *dimension = member->element && member->element->rank == 1 ? member->element->over[0] : NULL;
    json_t *words = dimension && dimension->count <= MOST_ELEMENTS ? json_array() : NULL;
    for (uint32_t i = 0; words && i < dimension->count; i++)
        json_array_append_new(words, report_text(dimension->words[i]));
    return words;
}

/* What `set` or a table gives it. For an array, the text is a map of the elements that are given so. */
static json_t *setting_json(const Form *form, const Member *member) {
    const Members members = form->object->resources;
    const Node *setting = member->element ? NULL : member->setting;
    json_auto_t *text = setting ? report_text(setting->text) : json_object();
    for (const Member *each = members.items; member->element && each < members.items + members.count; each++) {
        if (!each->element || !each->setting || !g_str_equal(member_stem(each), member_stem(member)))
            continue;
        const char *words = each->name + strlen(member_stem(each)) + 1;
        json_object_set_new(text, arena_text(form->arena, words, strcspn(words, "]")),
                            report_text(each->setting->text));
        setting = setting ? setting : each->setting;
    }
    return setting ? json_pack("{sO so si}", "text", text, "file", report_text(setting->where.file), "line",
                               (int)setting->where.line)
                   : NULL;
}

static json_t *type_json(const Form *form, const char *const *keys) {
    const Model *model = form->catalogue->model;
    const Node *body = sites_type_body(form->arena, model, form->object, keys);
    YamlSite site = body ? sites_of_node(form->arena, model, body) : (YamlSite){0};
    if (!site.keys)
        return NULL;
    int count = 0;
    for (uint32_t i = 0; i < model->tree.objects.count; i++)
        for (uint32_t k = 0; k < model->tree.objects.items[i]->keys->layers.count; k++)
            count += model->tree.objects.items[i]->keys->layers.bodies[k] == body;
    return json_pack("{ss ss si}", "name", g_str_equal(*site.keys, "types") ? site.keys[1] : "", "file", site.file,
                     "count", count);
}

static json_t *field_json(const Form *form, const CatalogueEntry *entry) {
    const Member *member = entry->member;
    const char *const *keys = KEYS(sites_section(entry->kind), member_stem(member));
    json_t *spec = edit_node_json(member->spec), *problems = json_array();
    bool is_own = false, is_inherited = false, is_users = false;
    for (uint32_t i = 0; i < form->object->keys->layers.count; i++) {
        const Node *section = node_get(form->object->keys->layers.bodies[i], keys[0]),
                   *written = node_get(section, keys[1]);
        if (!written)
            continue;
        is_own |= form->is_own[i];
        is_inherited |= !form->is_own[i];
        is_users |= !sites_is_shipped(written);
        add_problems(form, problems, node_key(section, keys[1]), written);
        /* An element's own keys have only its share of a value by element. */
        for (const char *const *key = KEYS("value", "initial", "formula", "rate"); member->element && *key; key++)
            if (json_object_get(spec, *key) && (node_get(written, *key) || (written->text && **key != 'r')))
                json_object_set_new(spec, *key, edit_node_json(written->text ? written : node_get(written, *key)));
    }
    const Variable *variable = catalogue_variable(entry);
    const Node *written_unit = node_get(member->spec, "unit");
    const char *unit = variable && variable->quantity ? variable->quantity->type.unit
                       : written_unit                 ? written_unit->text
                                                      : NULL;
    g_autofree char *path = g_strndup(entry->path, strcspn(entry->path, "["));
    json_t *field = json_pack(
        "{ss ss ss so so so* so so* so* si sb sb sb sb sb}", "path", path, "name", keys[1], "section", keys[0], "spec",
        spec, "unit", report_text(unit), "elements", elements_json(member), "problems", problems, "setting",
        setting_json(form, member), "type", is_inherited && is_users ? type_json(form, keys) : NULL, "line",
        (int)member->where.line, "own", is_own, "inherited", is_inherited, "input", is_users || is_input(form, entry),
        "needed", lacks_source(entry), "written", variable && variable->produced && !variable->spec->executor);
    /* Its other alternatives would share a change, unless the chosen one speaks of it already. */
    YamlSite alternative = sites_of_alternative(form->arena, form->catalogue->model, form->object, keys);
    if (alternative.keys && !sites_follow(form->catalogue->model->tree.root, alternative.keys))
        json_object_set_new(field, "alternative",
                            json_string(alternative.keys[g_strv_length((char **)alternative.keys) - 3]));
    return field;
}

static const Node *first_key(const Form *form, const CatalogueEntry *entry) {
    const Node *body = form->object->keys->layers.bodies[entry->member->first_layer];
    return node_key(node_get(body, sites_section(entry->kind)), member_stem(entry->member));
}

static int compare_as_written(const void *a, const void *b, void *form) {
    const CatalogueEntry *left = *(const CatalogueEntry *const *)a, *right = *(const CatalogueEntry *const *)b;
    if (left->member->first_layer != right->member->first_layer)
        return left->member->first_layer - right->member->first_layer;
    Location first = first_key(form, left)->where, second = first_key(form, right)->where;
    return first.line != second.line ? (int)first.line - (int)second.line : (int)first.column - (int)second.column;
}

static json_t *fields_json(const Form *form) {
    const Catalogue *catalogue = form->catalogue;
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    const char *last = NULL;
    for (uint32_t id = catalogue->first_members[form->object->index];
         id < catalogue->first_members[form->object->index + 1] && entries->len < MOST_FIELDS; id++) {
        CatalogueEntry *entry = &catalogue->entries[id];
        if ((entry->kind == ENTRY_RESOURCE || entry->kind == ENTRY_TABLE) &&
            g_strcmp0(last, member_stem(entry->member)) != 0)
            g_ptr_array_add(entries, entry);
        last = member_stem(entry->member);
    }
    g_ptr_array_sort_with_data(entries, compare_as_written, (Form *)form);
    json_t *fields = json_array();
    for (guint i = 0; i < entries->len; i++)
        json_array_append_new(fields, field_json(form, entries->pdata[i]));
    return fields;
}

/* An object's own keys by their paths, as `time.start`, each with its value and its problems. */
static json_t *settings_json(const Form *form) {
    json_t *settings = json_object();
    for (uint32_t i = 0; i < form->object->keys->layers.count; i++) {
        const Node *body = form->object->keys->layers.bodies[i];
        for (uint32_t k = 0; k < node_key_count(body); k++) {
            const char *key = body->keys[k]->text;
            bool is_section = g_strv_contains(KEYS("time", "criteria", "substances", "observations", "vary"), key) &&
                              !node_get(body->items[k], "file");
            if (!is_section &&
                (!g_strv_contains(KEYS("name", "about", "seed", "crs", "step", "geometry", "flows_to", "substances"),
                                  key) ||
                 (g_str_equal(key, "about") && !form->is_own[i])))
                continue;
            const Node *map = is_section ? body->items[k] : body;
            for (uint32_t n = is_section ? 0 : k; n < (is_section ? node_key_count(map) : k + 1); n++) {
                json_t *problems = json_array();
                add_problems(form, problems, map->keys[n], map->items[n]);
                json_object_set_new(settings,
                                    is_section ? arena_printf(form->arena, "%s.%s", key, map->keys[n]->text) : key,
                                    json_pack("{so so}", "value", edit_node_json(map->items[n]), "problems", problems));
            }
        }
    }
    return settings;
}

json_t *edit_form_json(const Catalogue *catalogue, const CatalogueEntry *entry) {
    const TreeObject *object = entry->object;
    Form form = {arena_new(), catalogue, object, NULL};
    form.is_own = ARENA_NEW(form.arena, bool, object->keys->layers.count);
    for (uint32_t i = 0; i < object->keys->layers.count; i++)
        form.is_own[i] = sites_is_own(form.arena, catalogue->model, object, object->keys->layers.bodies[i]);
    const char *const *keys = entry->member ? KEYS(sites_section(entry->kind), member_stem(entry->member)) : KEYS(NULL);
    json_t *answer =
        json_pack("{ss ss so* so so}", "path", entry->path, "file",
                  sites_of_object(form.arena, catalogue->model, object, keys).file, "type",
                  type_json(&form, KEYS(NULL)), "settings", entry->member ? json_object() : settings_json(&form),
                  "fields", entry->member ? json_pack("[o]", field_json(&form, entry)) : fields_json(&form));
    arena_free(form.arena);
    return answer;
}
