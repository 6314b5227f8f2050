/* Adds, links and removes. */
#include <string.h>

#include "base/words.h"
#include "engine/edit/edit.h"
#include "engine/edit/mentions.h"
#include "engine/edit/sites.h"
#include "model/tree/tree.h"

bool edit_check_name(Draft *draft, const TreeObject *object, EntryKind kind, const char *name) {
    if (!words_is_name(name) || *name == '_')
        return draft_refuse(draft, "'%s' cannot be a name: begin with a letter, and use only letters, digits and '_'",
                            name);
    bool is_read = kind == ENTRY_OBJECT || kind == ENTRY_RESOURCE;
    if (is_read &&
        g_strv_contains(KEYS("time", "start", "end", "dt", "elapsed", "pi", "true", "false", "self", "member",
                             "upstream", "downstream", "never", "remaining", "and", "or", "not", "as"),
                        name))
        return draft_refuse(draft, "'%s' has a meaning of its own in formulas; choose another name", name);
    bool is_taken = is_read                 ? tree_child(object, name) || tree_named(object->resources, name)
                    : kind == ENTRY_PROCESS ? tree_named(object->processes, name) != NULL
                                            : tree_named(object->tables, name) || tree_named(object->rasters, name);
    return !is_taken || draft_refuse(draft, "%s has a '%s' already", object->parent ? object->path : "the model", name);
}

static bool add_include(Draft *draft, const char *include) {
    YamlSite site = {draft->file, KEYS("include")};
    json_auto_t *old = draft_get(draft, site);
    json_auto_t *value = json_is_array(old)    ? json_string(include)
                         : json_is_string(old) ? json_pack("[O s]", old, include)
                                               : json_pack("[s]", include);
    return draft_set(draft, json_is_array(old) ? site_below(draft->arena, site, KEYS("-")) : site, value);
}

bool edit_add(Draft *draft, const char *parent, EntryKind kind, const char *name, json_t *body, const char *include) {
    const Catalogue *catalogue = NULL;
    const CatalogueEntry *holder = draft_find(draft, parent, ENTRY_OBJECT, &catalogue);
    if (!holder || !edit_check_name(draft, holder->object, kind, name))
        return false;
    const char *type = json_string_value(json_object_get(body, "type"));
    if (include && type && !sites_follow(catalogue->model->tree.root, KEYS("types", type)) &&
        !add_include(draft, include))
        return false;
    YamlSite site = sites_of_object(draft->arena, catalogue->model, holder->object, KEYS(sites_section(kind), name));
    if (kind != ENTRY_OBJECT || !json_object_size(body))
        return draft_set(draft, site, body);
    /* Key by key, an object gets a line for each, and so has room to grow. */
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(body, key, value) {
        if (!draft_set(draft, site_below(draft->arena, site, KEYS(key)), value))
            return false;
    }
    return true;
}

/* The shortest end of the target's path that leads to it; or NULL. */
static const char *path_from(TreeObject *from, const TreeObject *to) {
    for (const TreeObject *first = to; first->parent; first = first->parent)
        if (tree_link_scope(from, first->name) == first->parent)
            return to->path + strlen(first->path) - strlen(first->name);
    return NULL;
}

/* A link that the model would refuse is refused at once, in the same words. */
typedef struct {
    Location where;
    char *text;
} ErrorAt;

static void find_error(void *context, Diagnostic message) {
    ErrorAt *error = context;
    if (!error->text && message.severity == SITU_ERROR && sites_are_one(message.where, error->where))
        error->text = g_strdup(message.text);
}

static bool check_link(Draft *draft, const char *from) {
    const Catalogue *catalogue = NULL;
    const CatalogueEntry *entry = draft_find(draft, from, ENTRY_OBJECT, &catalogue);
    if (!entry)
        return false;
    ErrorAt error = {entry->object->flows_to->where, NULL};
    diagnostics_visit(catalogue->model->diagnostics, find_error, &error);
    g_autofree char *text = error.text;
    return !text || draft_refuse(draft, "%s", text);
}

bool edit_link(Draft *draft, const char *from, const char *to) {
    const Catalogue *catalogue = NULL;
    const CatalogueEntry *entry = draft_find(draft, from, ENTRY_OBJECT, &catalogue);
    if (!entry)
        return false;
    TreeObject *object = entry->object;
    YamlSite site = sites_of_object(draft->arena, catalogue->model, object, KEYS("flows_to"));
    if (!to) {
        if (!draft_delete(draft, site) || !(entry = draft_find(draft, from, ENTRY_OBJECT, &catalogue)))
            return false;
        return !entry->object->link || draft_set(draft, site, json_null());
    }
    uint32_t target = catalogue_find(catalogue, to, ENTRY_OBJECT);
    if (target == NO_ID || !*to || !*from || g_str_equal(from, to))
        return draft_refuse(draft, "a link leads from one object to another");
    const char *path = path_from(object, catalogue->entries[target].object);
    if (!path)
        return draft_refuse(draft, "from '%s', a nearer object of the same name hides '%s'; rename one of them", from,
                            to);
    json_auto_t *value = json_string(path);
    return draft_set(draft, site, value) && check_link(draft, from);
}

static bool goes_with(const NameMention *mention, const CatalogueEntry *entry) {
    const char *owner = mention->owner;
    return g_str_has_prefix(owner, entry->path) && strchr(entry->member ? "" : ".", owner[strlen(entry->path)]);
}

static void add_reader(json_t *readers, GHashTable *listed, const NameMention *mention) {
    if (g_hash_table_add(listed, (char *)mention->owner))
        json_array_append_new(readers, json_pack("{ss ss si}", "path", mention->owner, "file", mention->where.file,
                                                 "line", (int)mention->where.line));
}

/* The NameMentions that lead to the entry from outside it; NULL after saying why not. */
static GPtrArray *find_uses(Draft *draft, const CatalogueEntry *entry) {
    const GArray *mentions =
        mentions_find(draft, KEYS(entry->member ? member_stem(entry->member) : entry->object->name), NULL);
    const char *path = arena_text(draft->arena, entry->path, strcspn(entry->path, "["));
    GPtrArray *uses = mentions ? arena_pointers(draft->arena) : NULL;
    for (guint i = 0; mentions && i < mentions->len; i++) {
        NameMention *mention = &g_array_index(mentions, NameMention, i);
        if (mention->role != MENTION_DEFINITION && mention->role != MENTION_MATCH && mention->holder &&
            mention->kind == entry->kind && g_str_equal(mention_path(draft->arena, mention), path) &&
            !goes_with(mention, entry))
            g_ptr_array_add(uses, mention);
    }
    return uses;
}

bool edit_list_diverted(Draft *draft, const CatalogueEntry *entry, json_t *readers) {
    TreeObject *around = (entry->member ? entry->object : entry->object->parent)->parent;
    const char *name = entry->member ? member_stem(entry->member) : entry->object->name;
    while (around && !tree_child(around, name) && !tree_named(around->resources, name) &&
           !tree_named(around->tables, name))
        around = around->parent;
    const GPtrArray *uses = around ? find_uses(draft, entry) : NULL;
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; uses && i < uses->len; i++)
        add_reader(readers, listed, uses->pdata[i]);
    return uses || !around;
}

static char *place_text(Arena *arena, Location where) {
    return arena_printf(arena, "%s:%u:%u", where.file, where.line, where.column);
}

static bool has_body_at(const TreeObject *object, const char *const *keys, Location where) {
    for (uint32_t i = 0; i < object->keys->layers.count; i++) {
        const Node *written = sites_follow(object->keys->layers.bodies[i], keys);
        if (written && sites_are_one(written->where, where))
            return true;
    }
    return false;
}

/* Whether the object has these keys in a place where `other`, which is of another load, does not. */
static bool has_other_body(const TreeObject *object, const TreeObject *other, const char *const *keys) {
    for (uint32_t i = 0; i < object->keys->layers.count; i++) {
        const Node *written = sites_follow(object->keys->layers.bodies[i], keys);
        if (written && !has_body_at(other, keys, written->where))
            return true;
    }
    return false;
}

/* Another alternative may have a thing of the same path, which stays. So does a link that serves there too. */
static bool unlink_and_list(Draft *draft, const CatalogueEntry *entry, const char *const *keys, json_t *readers) {
    const TreeObject *holder = entry->member ? entry->object : entry->object->parent;
    const GPtrArray *uses = find_uses(draft, entry);
    g_autoptr(GHashTable) needed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; uses && i < uses->len; i++) {
        const NameMention *use = uses->pdata[i];
        if (has_other_body(use->holder, holder, keys))
            g_hash_table_add(needed, place_text(draft->arena, use->where));
    }
    for (guint i = 0; uses && i < uses->len; i++) {
        const NameMention *use = uses->pdata[i];
        if (has_other_body(use->holder, holder, keys))
            continue;
        bool goes = use->role == MENTION_LINK && !g_hash_table_contains(needed, place_text(draft->arena, use->where));
        YamlSite link = goes ? sites_of_node(draft->arena, use->model, use->node) : (YamlSite){0};
        if (!link.keys || g_str_equal(*link.keys, "types"))
            add_reader(readers, listed, use);
        else if (!draft_delete(draft, link))
            return false;
    }
    return uses != NULL;
}

bool edit_remove(Draft *draft, EditTarget target, json_t *readers) {
    const Catalogue *catalogue = NULL;
    const CatalogueEntry *entry = draft_find(draft, target.path, target.kind, &catalogue);
    if (!entry)
        return false;
    const TreeObject *holder = entry->member ? entry->object : entry->object->parent;
    if (!holder)
        return draft_refuse(draft, "the model itself cannot be deleted");
    if (!entry->member && sites_is_row(entry->object))
        return draft_refuse(draft, "'%s' is made by the 'each' of its group, so take it out of that table or count",
                            entry->path);
    const char *const *keys =
        KEYS(sites_section(entry->kind), entry->member ? member_stem(entry->member) : entry->object->name);
    if (!unlink_and_list(draft, entry, keys, readers))
        return false;
    for (uint32_t i = 0; i < holder->keys->layers.count; i++) {
        const Node *body = holder->keys->layers.bodies[i], *written = sites_follow(body, keys);
        if (!written)
            continue;
        if (sites_is_shipped(written))
            return draft_refuse(draft, "'%s' belongs to a part of the library, and cannot be deleted", entry->path);
        if (!target.for_type && !sites_is_own(draft->arena, catalogue->model, holder, body))
            return draft_refuse(draft, "'%s' comes from its type, and can be deleted only there", entry->path);
        /* A YAML alias gives one node several places, so it is sought from the object where that can be done. */
        YamlSite site = sites_of_object(draft->arena, catalogue->model, holder, keys);
        if (sites_follow(catalogue->model->tree.root, site.keys) != written)
            site = sites_of_node(draft->arena, catalogue->model, written);
        if (!draft_delete(draft, site))
            return false;
    }
    return true;
}
