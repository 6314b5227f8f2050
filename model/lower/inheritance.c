/* A resource or table that nothing reads, and whose name is a slip for one that its object inherits. */
#include "model/lower/inheritance.h"

#include "base/words.h"
#include "model/formula/variables.h"
#include "model/lower/substance_loads.h"

/* On each side in path order, so that the search stays linear for a type of any size. */
enum { MOST_NEIGHBOURS = 250 };

typedef struct {
    const Member *member;
    const char *meant;
} Suspect;

typedef struct {
    Model *model;
    GHashTable *meant; /* by the pointer to a name, which the objects of one declaration share; "" for none */
    GArray *suspects;
} Search;

static bool is_read(const Member *member, bool is_table) { return is_table ? member->bound != NULL : member->named; }

static const char *nearest_inherited(Members members, uint32_t at, bool are_tables) {
    const Member *member = &members.items[at];
    uint32_t from = at - MIN(at, MOST_NEIGHBOURS), to = MIN(members.count, at + MOST_NEIGHBOURS);
    for (int slips = 0; slips <= 2; slips++) {
        for (const Member *other = members.items + from; other < members.items + to; other++) {
            /* Nobody sets a result, so its name must be closer: `overflow` is no slip for `outflow`. */
            bool is_result = !are_tables && ((const Variable *)other->bound)->produced;
            if (other->first_layer < member->first_layer && !(is_result && slips > 1) &&
                words_are_near(member_stem(member), member_stem(other), slips))
                return member_stem(other);
        }
    }
    return "";
}

/* Adds the names in a text that stand alone or, with `in_paths`, after a point too. */
static void add_names(GHashTable *names, const char *text, bool in_paths) {
    for (const char *at = text; *at;) {
        size_t length = words_name_length(at);
        if (length && (in_paths || at == text || at[-1] != '.'))
            g_hash_table_add(names, g_strndup(at, length));
        at = length ? at + length : g_utf8_next_char(at);
    }
}

static GHashTable *names_new(void) { return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL); }

/* As in `spills: {formula: spill > 0}`. */
static bool is_made_from(const Member *member, const char *name) {
    g_autoptr(GHashTable) names = names_new();
    for (const char *const *key = (const char *const[]){"value", "formula", "rate", "is", NULL}; *key; key++) {
        const Node *formula = node_get(member->spec, *key);
        if (formula && formula->text)
            add_names(names, formula->text, false);
    }
    return g_hash_table_contains(names, name);
}

static void find_suspects(Search *search, Members members, bool are_tables) {
    for (uint32_t i = 0; i < members.count; i++) {
        const Member *member = &members.items[i];
        if (!member->first_layer || is_read(member, are_tables) || member->as_written)
            continue;
        const char *name = g_hash_table_lookup(search->meant, member_stem(member));
        if (!name) {
            name = nearest_inherited(members, i, are_tables);
            name = *name && is_made_from(member, name) ? "" : name;
            g_hash_table_insert(search->meant, (char *)member_stem(member), (char *)name);
        }
        /* Where the inherited one is set as well, nothing was lost. */
        const Member *meant = *name ? tree_named(members, name) : NULL;
        if (meant && meant->last_layer < member->first_layer)
            g_array_append_vals(search->suspects, &(Suspect){member, name}, 1);
    }
}

/* A declaration is no slip if any of its objects reads it. */
static void clear_those_read(Search *search, Members members, bool are_tables) {
    for (uint32_t i = 0; i < members.count; i++)
        if (is_read(&members.items[i], are_tables))
            g_hash_table_remove(search->meant, member_stem(&members.items[i]));
}

static void add_mentions(GHashTable *names, const Node *node) {
    if (node->kind == NODE_SCALAR) {
        add_names(names, node->text, true);
        return;
    }
    for (uint32_t i = 0; i < node->count; i++)
        if (node->kind == NODE_LIST || strcmp(node->keys[i]->text, "about") != 0)
            add_mentions(names, node->items[i]);
}

static void report(Search *search) {
    Model *model = search->model;
    /* An alternative that is not chosen may be what reads it. */
    g_autoptr(GHashTable) mentions = names_new();
    if (model->tree.choice_count || model->tree.changing_count)
        add_mentions(mentions, model->tree.root);
    for (guint i = 0; i < search->suspects->len; i++) {
        Suspect suspect = g_array_index(search->suspects, Suspect, i);
        const char *name = member_stem(suspect.member);
        if (!g_hash_table_contains(search->meant, name) || g_hash_table_contains(mentions, name))
            continue;
        diagnostics_error(model->diagnostics, suspect.member->where,
                          "nothing reads '%s', and it does not set the inherited '%s'", name, suspect.meant);
        diagnostics_hint(model->diagnostics, "write '%s', or give '%s' 'as_written: true'", suspect.meant, name);
    }
}

static void check_names(Model *model) {
    g_autoptr(GHashTable) meant = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) suspects = g_array_new(false, false, sizeof(Suspect));
    Search search = {model, meant, suspects};
    TreeObjects objects = model->tree.objects;
    for (uint32_t i = 0; i < objects.count; i++) {
        find_suspects(&search, objects.items[i]->resources, false);
        find_suspects(&search, objects.items[i]->tables, true);
    }
    if (!suspects->len)
        return;
    for (uint32_t i = 0; i < objects.count; i++) {
        clear_those_read(&search, objects.items[i]->resources, false);
        clear_those_read(&search, objects.items[i]->tables, true);
    }
    report(&search);
}

void inheritance_check(Model *model) {
    if (!diagnostics_error_count(model->diagnostics))
        check_names(model);
    /* A misspelt load is reported as that alone. */
    if (!diagnostics_error_count(model->diagnostics))
        substance_loads_check(model);
}
