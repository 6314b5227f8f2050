/* Sets the keys of an object or a member, for that object or for its type. */
#include <string.h>

#include "engine/edit/edit.h"
#include "engine/edit/sites.h"
#include "model/formula/name_lookup.h"

#define EXECUTORS "formula", "decide", "rules", "module", "sql"

static const char *const SOURCES[] = {"value", "rate", "data", "ask", "is", "shared", EXECUTORS, NULL};
static const char *const TRIGGERS[] = {"every", "wait", "at", "when", "on_demand", NULL};

/* A key stays beside a new source only if it serves that. */
static bool serves(const char *key, const char *source) {
    if (g_str_equal(source, "is"))
        return g_strv_contains(KEYS("is", "unit", "values", "about", "over", "range"), key);
    if (g_strv_contains(KEYS("every", "from", "to", "priority"), key))
        return g_strv_contains(KEYS(EXECUTORS, "rate"), source);
    if (g_strv_contains(TRIGGERS, key))
        return g_strv_contains(KEYS(EXECUTORS), source);
    if (g_strv_contains(KEYS("method", "tolerance"), key))
        return g_str_equal(source, "rate");
    if (g_str_equal(key, "valid"))
        return g_strv_contains(KEYS("data", "ask"), source);
    if (g_str_equal(key, "initial"))
        return !g_str_equal(source, "value");
    return !g_strv_contains(SOURCES, key) &&
           !g_strv_contains(KEYS("inputs", "outputs", "defaults", "also", "hit", "as_written"), key);
}

static void displace(json_t *spec, const char *by, bool is_resource) {
    bool is_source = is_resource && g_strv_contains(SOURCES, by), is_trigger = g_strv_contains(TRIGGERS, by);
    const char *key = NULL;
    json_t *item = NULL;
    void *next = NULL;
    json_object_foreach_safe(spec, next, key, item) {
        if ((is_source && !serves(key, by)) || (is_trigger && g_strv_contains(TRIGGERS, key)))
            json_object_del(spec, key);
    }
}

static void apply(json_t *spec, const char *const *keys, json_t *value) {
    if (keys[1] && value && !json_is_object(json_object_get(spec, *keys)))
        json_object_set_new(spec, *keys, json_object());
    if (keys[1])
        apply(json_object_get(spec, *keys), keys + 1, value);
    else if (value)
        json_object_set(spec, *keys, value);
    else
        json_object_del(spec, *keys);
}

static bool holds_amount(const Member *member) {
    return node_get(member->spec, "rate") || node_get(member->spec, "shared");
}

/* A resource that has a short form, or none yet, gets one if it can. */
static bool change_member(Draft *draft, const CatalogueEntry *entry, YamlSite site, const KeyChange *changes,
                          size_t count) {
    bool is_resource = entry->kind == ENTRY_RESOURCE;
    const char *short_key = holds_amount(entry->member) ? "initial" : "value";
    json_auto_t *old = draft_get(draft, site);
    json_auto_t *spec = json_is_object(old)   ? json_deep_copy(old)
                        : json_is_string(old) ? json_pack("{sO}", short_key, old)
                                              : json_object();
    for (const KeyChange *change = changes; change < changes + count; change++) {
        if (!*change->keys)
            return change->value ? draft_set(draft, site, change->value) : draft_delete(draft, site);
        if (change->value && !json_object_get(spec, *change->keys))
            displace(spec, *change->keys, is_resource);
        apply(spec, change->keys, change->value);
    }
    if (!json_is_object(old) && json_object_get(spec, "unit")) { /* it comes first, as in the manual */
        json_auto_t *rest = spec;
        spec = json_pack("{sO}", "unit", json_object_get(rest, "unit"));
        json_object_update(spec, rest);
    }
    json_t *only = is_resource && json_object_size(spec) == 1 ? json_object_get(spec, short_key) : NULL;
    if (!json_object_size(spec) && (!old || entry->member->first_layer < entry->member->last_layer))
        return draft_delete(draft, site);
    return draft_set(draft, site, json_is_string(only) && !json_is_object(old) ? only : spec);
}

static YamlSite site_in_type(Draft *draft, const Model *model, const TreeObject *object, const char *const *keys) {
    const Node *body = sites_type_body(draft->arena, model, object, keys);
    YamlSite site = body ? sites_of_node(draft->arena, model, body) : (YamlSite){0};
    if (site.keys)
        return site_below(draft->arena, site, keys);
    draft_refuse(draft, "'%s' has no type of the model's own, and the library's types cannot be changed", object->path);
    return site;
}

static bool set_in_object(Draft *draft, const Model *model, const TreeObject *object, bool for_type, KeyChange change) {
    if (!*change.keys)
        return draft_refuse(draft, "say which key of '%s' is to change", object->path);
    YamlSite own = sites_of_object(draft->arena, model, object, change.keys);
    YamlSite site = for_type ? site_in_type(draft, model, object, change.keys) : own;
    return site.keys && (!for_type || draft_delete(draft, own)) &&
           (change.value ? draft_set(draft, site, change.value) : draft_delete(draft, site));
}

/* The root's `set` would overrule the change. So a new value goes there, and any other source takes the entry away. */
static bool change_setting(Draft *draft, const Model *model, const CatalogueEntry *entry, KeyChange change,
                           bool *is_done) {
    const Node *key = sites_setting_key(model, entry->member);
    bool is_value = *change.keys && g_strv_contains(KEYS("value", "initial"), *change.keys);
    if (!key || (*change.keys && !is_value &&
                 (!g_strv_contains(SOURCES, *change.keys) || node_get(entry->member->spec, *change.keys))))
        return true;
    if (!g_str_equal(key->text, entry->path))
        return draft_refuse(draft, "'%s' gets its value from '%s' under 'set', at %s:%u; change it there", entry->path,
                            key->text, key->where.file, key->where.line);
    YamlSite site = {key->where.file, KEYS("set", key->text)};
    *is_done = is_value && json_is_string(change.value);
    return *is_done ? draft_set(draft, site, change.value) : draft_delete(draft, site);
}

/* What the object says itself would hide the type's new keys. */
static bool give_way_to_type(Draft *draft, const CatalogueEntry *entry, YamlSite own, const KeyChange *changes,
                             size_t count) {
    json_auto_t *spec = draft_get(draft, own);
    for (const KeyChange *change = changes; spec && change < changes + count; change++) {
        if (!*change->keys || (!json_is_object(spec) &&
                               (g_strv_contains(SOURCES, *change->keys) || g_str_equal(*change->keys, "initial"))))
            return draft_delete(draft, own);
        displace(spec, *change->keys, entry->kind == ENTRY_RESOURCE);
        apply(spec, change->keys, NULL);
    }
    return !spec ||
           (json_is_string(spec) || json_object_size(spec) ? draft_set(draft, own, spec) : draft_delete(draft, own));
}

static bool set_in_member(Draft *draft, const Model *model, const CatalogueEntry *entry, EditTarget target,
                          const KeyChange *changes, size_t count) {
    g_autoptr(GArray) left = g_array_new(false, false, sizeof(KeyChange));
    for (size_t i = 0; i < count; i++) {
        bool is_done = false;
        if (!change_setting(draft, model, entry, changes[i], &is_done))
            return false;
        g_array_append_vals(left, &changes[i], !is_done);
    }
    if (!left->len)
        return true;
    const char *const *keys = KEYS(sites_section(entry->kind), member_stem(entry->member));
    YamlSite own = sites_of_object(draft->arena, model, entry->object, keys);
    YamlSite site = target.for_type ? site_in_type(draft, model, entry->object, keys) : own;
    if (target.for_alternative && !(site = sites_of_alternative(draft->arena, model, entry->object, keys)).keys)
        return draft_refuse(draft, "'%s' has no alternatives of its own", entry->object->path);
    return site.keys && (!target.for_type || give_way_to_type(draft, entry, own, changes, count)) &&
           change_member(draft, entry, site, (const KeyChange *)left->data, left->len);
}

bool edit_set(Draft *draft, EditTarget target, const KeyChange *changes, size_t count) {
    const Catalogue *catalogue = NULL;
    const CatalogueEntry *entry = draft_find(draft, target.path, target.kind, &catalogue);
    if (entry && entry->member)
        return set_in_member(draft, catalogue->model, entry, target, changes, count);
    for (size_t i = 0; entry && i < count; i++)
        if (!set_in_object(draft, catalogue->model, entry->object, target.for_type, changes[i]))
            return false;
    return entry != NULL;
}

static bool may_change(Model *model, TreeObject *scope, const Syntax *syntax) {
    if (syntax->kind == SYNTAX_NAME) {
        const char *last = syntax->names[syntax->name_count - 1];
        const char **names = arena_copy(model->arena, syntax->names, syntax->name_count * sizeof *names);
        names[syntax->name_count - 1] = arena_text(model->arena, last, strcspn(last, "["));
        Found found = names_find(model, scope, names, syntax->name_count);
        const Variable *variable = found.lookup.named ? found.lookup.named->bound : found.variable;
        if (variable)
            return !variable->target || !variable_is_constant(variable->target);
        return !g_strv_contains(KEYS("start", "end", "pi", "true", "false"), syntax->text);
    }
    bool changes = syntax->kind == SYNTAX_CALL && !syntax->count;
    for (uint32_t i = 0; i < syntax->count; i++)
        changes |= may_change(model, scope, syntax->arguments[i]);
    return changes;
}

static bool is_word_of(const Member *member, const char *text) {
    const Node *words = node_get(member->spec, "values");
    for (uint32_t i = 0; words && words->kind == NODE_LIST && i < words->count; i++)
        if (g_strcmp0(words->items[i]->text, text) == 0)
            return true;
    return false;
}

/* Bare numbers elsewhere, as in rules, ranges and other objects, are in the unit that the old value stated. */
static bool only_changes_scale(Model *model, const char *old, const Syntax *literal) {
    g_autofree char *why = NULL;
    const Unit *unit = old && *old && literal && literal->unit ? unit_parse(model->units, old, &why) : NULL;
    return unit && !g_str_equal(old, literal->text) && unit_same_dimension(unit, literal->unit) &&
           !unit_months(unit) == !unit_months(literal->unit);
}

bool edit_set_typed(Draft *draft, EditTarget target, const char *text) {
    const Catalogue *catalogue = NULL;
    const CatalogueEntry *entry = draft_find(draft, target.path, ENTRY_RESOURCE, &catalogue);
    if (!entry)
        return false;
    Model *model = catalogue->model;
    const Node *spec = entry->member->spec;
    const Syntax *syntax =
        syntax_of(model, node_scalar(model->arena, arena_string(model->arena, text), entry->member->where));
    const Syntax *bare = syntax && syntax->kind == SYNTAX_NEGATE ? syntax->arguments[0] : syntax;
    bool is_literal = is_word_of(entry->member, text) || (bare && bare->kind <= SYNTAX_DATE);
    bool has_trigger = false;
    for (const char *const *trigger = TRIGGERS; *trigger; trigger++)
        has_trigger |= node_get(spec, *trigger) != NULL;
    bool was_formula = node_get(spec, "formula");
    const char *key = holds_amount(entry->member)                                     ? "initial"
                      : was_formula && (has_trigger || !is_literal)                   ? "formula"
                      : is_literal                                                    ? "value"
                      : node_get(spec, "is") && syntax && syntax->kind == SYNTAX_NAME ? "is"
                      : !syntax                                                       ? "value"
                      : may_change(model, entry->object, syntax)                      ? "formula"
                                                                                      : "value";
    /* A unit that only the old value stated would go with it. */
    const char *unit = node_get(spec, "unit") ? NULL : resource_stated_unit(model, spec);
    if (is_literal && unit && !*unit && node_get(spec, "value"))
        unit = "1"; /* so that 30 % over 0.3 is still 0.3 to a rule */
    if (is_literal && !only_changes_scale(model, unit, bare))
        unit = NULL;
    json_auto_t *value = json_string(text);
    json_auto_t *unit_value = unit && *unit ? json_string(unit) : NULL;
    const KeyChange changes[] = {{KEYS("unit"), unit_value}, {KEYS(key), value}};
    return set_in_member(draft, model, entry, target, changes + !unit_value, unit_value ? 2 : 1);
}
