/* Goes through the keys of a model that may hold names. */
#include "engine/edit/mentions.h"

#include <string.h>

#include "engine/edit/scan.h"
#include "engine/edit/sites.h"

static const char *join(Arena *arena, const TreeObject *holder, const char *name) {
    return holder->parent ? arena_printf(arena, "%s.%s", holder->path, name) : name;
}

const char *mention_path(Arena *arena, const NameMention *mention) {
    return join(arena, mention->holder, mention->name);
}

static void scan_paths(Scan *scan, const Node *node, EntryKind kind) {
    if (scan_may_hold(scan, node))
        scan_path(scan, node, 0, scan->object, kind);
}

static void scan_keys(Scan *scan, const Node *map, const char *const *keys) {
    for (; *keys; keys++)
        scan_formulas(scan, node_get(map, *keys));
}

static void scan_ports(Scan *scan, const Node *ports) {
    scan->role = ports && ports->kind != NODE_MAP ? MENTION_PORT : MENTION_USE;
    scan->ports = ports;
    scan_formulas(scan, ports);
    scan->role = MENTION_USE;
}

/* A resource, a process, or a step of a track. */
static void scan_spec(Scan *scan, const Node *spec, const Member *member) {
    if (spec->kind == NODE_SCALAR)
        scan_formulas(scan, spec);
    const Node *outer_locals = scan->locals, *formulas = node_get(spec, "formulas"), *track = node_get(spec, "track");
    const Node *locals = node_get(spec, "local"), *words = node_get(spec, "values");
    for (uint32_t i = 0; i < node_key_count(locals); i++)
        scan_spec(scan, locals->items[i], NULL);
    for (uint32_t i = 0; words && words->kind == NODE_LIST && i < words->count; i++)
        if (words->items[i]->text && g_strv_contains(scan->names, words->items[i]->text))
            g_hash_table_add(scan->words, (char *)words->items[i]->text);
    scan->locals = locals ? locals : outer_locals;
    scan_keys(scan, spec,
              KEYS("value", "initial", "rate", "formula", "formulas", "range", "valid", "every", "wait", "at", "when",
                   "from", "to", "priority", "test_every", "initiators", "defaults", "until", "unless", "tolerance"));
    scan_formulas(scan, sites_follow(spec, KEYS("data", "shift")));
    if (node_get(spec, "next") && node_get(spec, "next")->text && strchr(node_get(spec, "next")->text, '('))
        scan_formulas(scan, node_get(spec, "next"));
    for (uint32_t i = 0; i < node_key_count(formulas); i++)
        scan_paths(scan, formulas->keys[i], ENTRY_RESOURCE);
    scan_paths(scan, node_get(spec, "spawn"), ENTRY_PROCESS);
    scan->alias = member;
    scan_paths(scan, node_get(spec, "is"), ENTRY_RESOURCE);
    scan->alias = NULL;
    scan_ports(scan, node_get(spec, "inputs"));
    scan_ports(scan, node_get(spec, "outputs"));
    for (uint32_t i = 0; track && track->kind == NODE_LIST && i < track->count; i++) {
        scan_spec(scan, track->items[i], NULL);
        scan_executors(scan, track->items[i]);
    }
    scan->locals = outer_locals;
}

static Members members_of(const TreeObject *object, EntryKind kind) {
    return kind == ENTRY_RESOURCE  ? object->resources
           : kind == ENTRY_PROCESS ? object->processes
           : kind == ENTRY_TABLE   ? object->tables
                                   : object->rasters;
}

static const char *obstacle_to(const Scan *scan, EntryKind kind, const char *name) {
    if (kind == ENTRY_OBJECT) {
        const TreeObject *child = tree_child(scan->object, name);
        return child && sites_is_row(child) ? "its name comes from the 'each' of its group" : NULL;
    }
    Members members = members_of(scan->object, kind);
    for (const Member *member = tree_named(members, name);
         member && member < members.items + members.count && g_str_equal(member_stem(member), name); member++)
        if (member->setting && !sites_setting_key(scan->catalogue->model, member))
            return arena_printf(scan->draft->arena, "it is also the heading of a column in %s",
                                g_str_has_suffix(member->setting->where.file, ".yaml") ? "a layer or a query"
                                                                                       : member->setting->where.file);
    return NULL;
}

static void scan_definition(Scan *scan, EntryKind kind, const Node *key, const Node *spec) {
    const char *name = scan_sought(scan, key->text, strlen(key->text));
    if (!name)
        return;
    NameMention *mention = scan_note(scan, key, 0, name);
    mention->role = MENTION_DEFINITION;
    mention->holder = scan->object;
    mention->kind = kind;
    mention->obstacle = obstacle_to(scan, kind, name);
    bool has_port = node_get(spec, "rules") || node_get(spec, "module") || node_get(spec, "sql");
    mention->ports = kind == ENTRY_RESOURCE && has_port && !node_get(spec, "outputs") ? spec : NULL;
}

/* The user's texts are read as they are written, so that those which others hide stay right too. */
static void scan_body(Scan *scan, const Node *body) {
    Arena *arena = scan->draft->arena;
    bool is_users = !sites_is_shipped(body);
    for (EntryKind kind = 0; kind < ENTRY_KIND_COUNT; kind++) {
        const Node *section = node_get(body, sites_section(kind));
        for (uint32_t i = 0; i < node_key_count(section); i++) {
            const char *name = section->keys[i]->text;
            scan->owner = is_users ? join(arena, scan->object, name) : name;
            scan_definition(scan, kind, section->keys[i], section->items[i]);
            if (is_users && (kind == ENTRY_RESOURCE || kind == ENTRY_PROCESS))
                scan_spec(scan, section->items[i], tree_named(scan->object->resources, name));
        }
    }
    scan->owner = scan->object->path;
    scan_keys(scan, body, KEYS("step", "tolerance"));
    scan_formulas(scan, sites_follow(body, KEYS("each", "count")));
    scan_paths(scan, node_get(body, "chosen_by"), ENTRY_RESOURCE);
    scan->role = MENTION_LINK;
    scan_paths(scan, node_get(body, "flows_to"), ENTRY_OBJECT);
    scan->role = MENTION_USE;
}

/* Of the library's texts, only those count that the user has not replaced. */
static void scan_merged(Scan *scan, const CatalogueEntry *entry) {
    const Member *member = entry->member;
    if (member->element && member != tree_named(members_of(entry->object, entry->kind), member_stem(member)))
        return;
    scan->owner = entry->path;
    scan_executors(scan, member->spec);
    scan->wants_shipped = true;
    scan_spec(scan, member->spec, entry->kind == ENTRY_RESOURCE ? member : NULL);
    scan_executors(scan, member->spec);
    scan->wants_shipped = false;
}

/* A pattern, a path, or a list of them. */
static void scan_patterns(Scan *scan, const Node *node) {
    for (uint32_t i = 0; node && node->kind == NODE_LIST && i < node->count; i++)
        scan_patterns(scan, node->items[i]);
    if (node && node->text && strchr(node->text, '*'))
        scan_pattern(scan, node);
    else
        scan_paths(scan, node, ENTRY_RESOURCE);
}

/* A value under `set` is read in the object of what it sets. */
static void scan_settings(Scan *scan, const Node *set) {
    TreeObject *root = scan->object;
    for (uint32_t i = 0; i < node_key_count(set); i++) {
        scan_paths(scan, set->keys[i], ENTRY_RESOURCE);
        uint32_t id = catalogue_find(scan->catalogue, set->keys[i]->text, ENTRY_RESOURCE);
        const Variable *variable = id == NO_ID ? NULL : catalogue_variable(&scan->catalogue->entries[id]);
        scan->object = variable && variable->target ? variable->target->object : root;
        scan_formulas(scan, set->items[i]);
        scan->object = root;
    }
}

static void scan_entry_of_root(Scan *scan, const char *section, const Node *key, const Node *item) {
    scan->owner = arena_printf(scan->draft->arena, "%s: %s", section, key->text);
    if (g_str_equal(section, "vary") || g_str_equal(section, "choose"))
        scan_paths(scan, key, ENTRY_RESOURCE);
    if (g_str_equal(section, "time") &&
        g_strv_contains(KEYS("start", "end", "step", "stop_when", "test_every", "tolerance"), key->text))
        scan_formulas(scan, item);
    if (g_str_equal(section, "vary") && item->kind == NODE_LIST)
        scan_formulas(scan, item);
    if (g_str_equal(section, "charts"))
        scan_patterns(scan, item->kind == NODE_MAP ? node_get(item, "show") : item);
    scan_keys(scan, item,
              KEYS("value", "nominal", "tolerance", "limit", "limits", "per", "of", "from", "to", "sd", "weight",
                   "valid", "range", "decay", "into", "solubility", "count"));
}

static void scan_root(Scan *scan, const Node *root) {
    for (const char *const *section =
             KEYS("time", "criteria", "observations", "vary", "choose", "substances", "dimensions", "charts");
         *section; section++) {
        const Node *entries = node_get(root, *section);
        for (uint32_t i = 0; i < node_key_count(entries); i++)
            scan_entry_of_root(scan, *section, entries->keys[i], entries->items[i]);
    }
    scan_settings(scan, node_get(root, scan->owner = "set"));
    scan_formulas(scan, node_get(root, scan->owner = "seed"));
    scan_formulas(scan, node_get(root, scan->owner = "correlations"));
    scan_patterns(scan, node_get(root, scan->owner = "record"));
    scan_patterns(scan, node_get(root, scan->owner = "history"));
}

static void scan_model(Scan *scan, const Catalogue *catalogue, GHashTable *used_types) {
    scan->catalogue = catalogue;
    scan_list_tables(scan);
    for (const CatalogueEntry *entry = catalogue->entries; entry < catalogue->entries + catalogue->entry_count;
         entry++) {
        scan->object = entry->object;
        if (entry->kind == ENTRY_RESOURCE || entry->kind == ENTRY_PROCESS)
            scan_merged(scan, entry);
        for (uint32_t i = 0; !entry->member && i < entry->object->keys->layers.count; i++) {
            const Node *body = entry->object->keys->layers.bodies[i], *type = node_get(body, "type");
            scan_body(scan, body);
            if (type && type->text)
                g_hash_table_add(used_types, (char *)type->text);
        }
        /* A row's name is written nowhere in the model. */
        const char *name = entry->member ? NULL : scan_sought(scan, entry->object->name, strlen(entry->object->name));
        if (name && sites_is_row(entry->object)) {
            scan->object = entry->object->parent;
            scan_definition(scan, ENTRY_OBJECT, node_scalar(catalogue->model->arena, name, entry->object->where), NULL);
        }
    }
    scan->object = catalogue->model->tree.objects.items[0];
    scan_root(scan, catalogue->model->tree.root);
}

/* Each alternative that no earlier situation has had, on top of the choices under which it arises. */
static void add_situations(Arena *arena, GPtrArray *situations, GHashTable *seen, const char *const *chosen,
                           const Choice *choices, uint32_t count) {
    for (const Choice *choice = choices; count && choice < choices + count; choice++) {
        for (uint32_t i = 0; i < choice->count; i++) {
            const char *word = arena_printf(arena, "%s=%s", choice->object, choice->names[i]);
            char *place =
                arena_printf(arena, "%s:%u:%u %s", choice->where.file, choice->where.line, choice->where.column, word);
            if (g_hash_table_add(seen, place) && i != choice->chosen)
                g_ptr_array_add(situations, (void *)keys_join(arena, chosen, KEYS(word)));
        }
    }
}

/* The text of a model that includes the draft's, with an object of each type that it never uses; or NULL. */
static char *with_unused_types(const Draft *draft, const Node *types, GHashTable *used_types) {
    json_auto_t *objects = json_object();
    for (uint32_t i = 0; types && i < node_key_count(types); i++) {
        const char *type = types->keys[i]->text;
        if (!sites_is_shipped(types->keys[i]) && !g_hash_table_contains(used_types, type))
            json_object_set_new(objects, arena_printf(draft->arena, "_%s", type), json_pack("{ss}", "type", type));
    }
    json_auto_t *model = json_pack("{ss ss sO}", "situ", "1", "include", draft->file, "objects", objects);
    return json_object_size(objects) ? json_dumps(model, 0) : NULL;
}

const GArray *mentions_find(Draft *draft, const char *const *names, GPtrArray *loaded) {
    Arena *arena = draft->arena;
    Scan scan = {.draft = draft,
                 .names = keys_join(arena, names, KEYS(NULL)),
                 .mentions = arena_array(arena, sizeof(NameMention)),
                 .words = arena_table(arena, g_str_hash, g_str_equal, NULL),
                 .visited = arena_table(arena, g_str_hash, g_str_equal, g_free),
                 .role = MENTION_USE};
    GHashTable *seen = arena_table(arena, g_str_hash, g_str_equal, NULL);
    GHashTable *used_types = arena_table(arena, g_str_hash, g_str_equal, NULL);
    GPtrArray *situations = arena_pointers(arena);
    g_ptr_array_add(situations, (void *)keys_join(arena, KEYS(NULL), KEYS(NULL)));
    const Node *types = NULL;
    for (guint i = 0; i < situations->len; i++) {
        const Catalogue *catalogue = draft_load_as(draft, NULL, situations->pdata[i], true);
        if (!catalogue || (host_is_interrupted(draft->host) && !draft_refuse(draft, "the edit was cancelled")))
            return NULL;
        const Tree *tree = &catalogue->model->tree;
        add_situations(arena, situations, seen, situations->pdata[i], tree->choices, tree->choice_count);
        add_situations(arena, situations, seen, situations->pdata[i], tree->changing, tree->changing_count);
        scan_model(&scan, catalogue, used_types);
        types = node_get(tree->root, "types");
        if (loaded)
            g_ptr_array_add(loaded, (void *)catalogue);
    }
    g_autofree char *text = with_unused_types(draft, types, used_types);
    const Catalogue *unused = text ? draft_load_as(draft, text, NULL, false) : NULL;
    if (unused)
        scan_model(&scan, unused, used_types);
    for (guint i = 0; i < scan.mentions->len; i++) {
        NameMention *mention = &g_array_index(scan.mentions, NameMention, i);
        mention->may_be_word &= g_hash_table_contains(scan.words, mention->name);
    }
    return scan.mentions;
}
