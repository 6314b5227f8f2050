/* Looks up the names in paths, formulas and patterns, as the load does. */
#include <string.h>

#include "base/words.h"
#include "engine/edit/scan.h"
#include "engine/edit/sites.h"
#include "model/formula/syntax.h"
#include "model/tree/tree.h"

bool scan_may_hold(const Scan *scan, const Node *node) {
    if (!node || !node->text || sites_is_shipped(node) != scan->wants_shipped)
        return false;
    for (const char *const *name = scan->names; *name; name++)
        if (strstr(node->text, *name))
            return true;
    return false;
}

const char *scan_sought(const Scan *scan, const char *text, size_t length) {
    for (const char *const *name = scan->names; *name; name++)
        if (strlen(*name) == length && memcmp(*name, text, length) == 0)
            return *name;
    return NULL;
}

NameMention *scan_note(Scan *scan, const Node *node, size_t offset, const char *name) {
    NameMention mention = {.role = scan->role == MENTION_PORT ? MENTION_USE : scan->role,
                           .name = name,
                           .model = scan->catalogue->model,
                           .node = node,
                           .where = node->where,
                           .offset = offset,
                           .owner = scan->owner,
                           .scope = scan->object};
    g_array_append_val(scan->mentions, mention);
    return &g_array_index(scan->mentions, NameMention, scan->mentions->len - 1);
}

/* What the name is in this object, as the last of a path for `wanted`; ENTRY_KIND_COUNT if it is nothing. */
static EntryKind kind_in(const TreeObject *object, const char *name, EntryKind wanted) {
    if (wanted == ENTRY_PROCESS)
        return tree_named(object->processes, name) ? ENTRY_PROCESS : ENTRY_KIND_COUNT;
    if (wanted == ENTRY_TABLE)
        return tree_named(object->tables, name)    ? ENTRY_TABLE
               : tree_named(object->rasters, name) ? ENTRY_RASTER
                                                   : ENTRY_KIND_COUNT;
    if (wanted == ENTRY_RESOURCE && tree_named(object->resources, name))
        return ENTRY_RESOURCE;
    return tree_child(object, name) ? ENTRY_OBJECT : ENTRY_KIND_COUNT;
}

static TreeObject *holder_of_first(const Scan *scan, TreeObject *scope, const char *name, EntryKind wanted) {
    if (scan->role == MENTION_LINK)
        return tree_link_scope(scope, name);
    if (wanted == ENTRY_RESOURCE || wanted == ENTRY_OBJECT)
        return tree_scope_of(scope, name, scan->alias);
    while (scope && kind_in(scope, name, wanted) == ENTRY_KIND_COUNT)
        scope = scope->parent;
    return scope;
}

TreeObject *scan_path(Scan *scan, const Node *node, size_t offset, TreeObject *scope, EntryKind kind) {
    const char *at = node->text + offset;
    bool is_alone = true;
    if (g_str_has_prefix(at, "self.") || g_str_has_prefix(at, "member.")) {
        scope = *at == 's' ? scan->object : scope;
        at = strchr(at, '.') + 1;
        is_alone = false;
    }
    TreeObject *holder = NULL;
    for (bool is_first = true;; is_first = is_alone = false) {
        size_t length = words_name_length(at);
        bool is_last = at[length] != '.' || !words_name_length(at + length + 1);
        g_autofree char *name = g_strndup(at, length);
        if (is_alone && is_last && node_key(scan->locals, name))
            return NULL;
        EntryKind wanted = is_last ? kind : ENTRY_OBJECT;
        holder = is_first ? holder_of_first(scan, scope, name, wanted) : holder;
        EntryKind found = holder ? kind_in(holder, name, wanted) : ENTRY_KIND_COUNT;
        const char *sought = scan_sought(scan, at, length);
        if (sought) {
            NameMention *mention = scan_note(scan, node, (size_t)(at - node->text), sought);
            mention->scope = scope;
            mention->holder = found == ENTRY_KIND_COUNT ? NULL : holder;
            mention->kind = found;
            mention->may_be_word = is_alone && is_last && scan->role == MENTION_USE && found == ENTRY_RESOURCE;
            mention->role = is_last ? scan->role : mention->role;
            mention->ports = scan->ports;
        }
        holder = found == ENTRY_OBJECT ? tree_child(holder, name) : NULL;
        if (is_last)
            return holder;
        at += length + 1;
    }
}

static TreeObject *scan_syntax(Scan *scan, const Node *node, const Syntax *syntax, TreeObject *scope);

/* `sum(SET, FORMULA)` and its like look names up from each member. False if the first argument is no set. */
static bool scan_set(Scan *scan, const Node *node, const Syntax *call, TreeObject *scope, const TreeObject *group) {
    const Syntax *set = call->arguments[0];
    TreeObjects members = group                               ? group->children
                          : syntax_is_word(set, "upstream")   ? scope->upstream
                          : syntax_is_word(set, "downstream") ? scope->downstream
                                                              : (TreeObjects){0};
    if (group && !strstr(node->text, "self") &&
        !g_hash_table_add(scan->visited, g_strdup_printf("%p %p", (const void *)call, (const void *)group)))
        return true;
    for (uint32_t i = 0; i < members.count; i++)
        scan_syntax(scan, node, call->arguments[1], members.items[i]);
    return group || syntax_is_word(set, "upstream") || syntax_is_word(set, "downstream");
}

/* Gives the object that it names, or among whose children it searches; or NULL. */
static TreeObject *scan_syntax(Scan *scan, const Node *node, const Syntax *syntax, TreeObject *scope) {
    if (syntax_is_word(syntax, "self") || syntax_is_word(syntax, "member"))
        return *syntax->text == 's' ? scan->object : scope;
    if (syntax->kind == SYNTAX_NAME)
        return scan_path(scan, node, syntax->offset, scope, ENTRY_RESOURCE);
    bool is_call = syntax->kind == SYNTAX_CALL;
    if (is_call)
        scan_path(scan, node, syntax->offset, scope, ENTRY_TABLE);
    TreeObject *first = syntax->count ? scan_syntax(scan, node, syntax->arguments[0], scope) : NULL;
    if (is_call && syntax->count == 2 && g_strv_contains(KEYS("sum", "avg", "min", "max", "count"), syntax->text) &&
        scan_set(scan, node, syntax, scope, first))
        return NULL;
    for (uint32_t i = 1; i < syntax->count; i++)
        scan_syntax(scan, node, syntax->arguments[i], scope);
    return is_call && g_strv_contains(KEYS("touching", "within", "nearest"), syntax->text) ? first : NULL;
}

void scan_formulas(Scan *scan, const Node *node) {
    for (uint32_t i = 0; node && node->kind != NODE_SCALAR && i < node->count; i++)
        scan_formulas(scan, node->items[i]);
    if (!node || !scan_may_hold(scan, node) || node_is_null(node))
        return;
    const Syntax *syntax = syntax_of(scan->catalogue->model, node);
    if (syntax) {
        scan_syntax(scan, node, syntax, scan->object);
        return;
    }
    for (const char *const *name = scan->names; *name; name++)
        if (strstr(node->text, *name))
            scan_note(scan, node, 0, *name)->obstacle = "this formula has a mistake; mend it first";
}

/* Where the pattern has this name between dots or at its ends; or NULL. */
static const char *spelt_in(const char *pattern, const char *name) {
    for (const char *at = strstr(pattern, name); at; at = strstr(at + 1, name))
        if ((at == pattern || strchr(".*", at[-1])) && strchr(".[*", at[strlen(name)]))
            return at;
    return NULL;
}

static void note_match(Scan *scan, const Node *pattern, const char *name, const TreeObject *holder, EntryKind kind) {
    if (!(name = scan_sought(scan, name, strlen(name))))
        return;
    const char *at = spelt_in(pattern->text, name);
    NameMention *mention = scan_note(scan, pattern, at ? (size_t)(at - pattern->text) : 0, name);
    mention->role = at ? MENTION_USE : MENTION_MATCH;
    mention->holder = holder;
    mention->kind = kind;
}

void scan_pattern(Scan *scan, const Node *node) {
    for (uint32_t id = 0; node->text && id < scan->catalogue->entry_count; id++) {
        const CatalogueEntry *entry = &scan->catalogue->entries[id];
        if (entry->kind != ENTRY_RESOURCE || !words_match(node->text, entry->path))
            continue;
        note_match(scan, node, member_stem(entry->member), entry->object, ENTRY_RESOURCE);
        for (const TreeObject *object = entry->object; object->parent; object = object->parent)
            note_match(scan, node, object->name, object->parent, ENTRY_OBJECT);
    }
}
