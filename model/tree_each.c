/* The key `each`: children from a count, or from the rows of a table, a query or a map layer. */
#include "model/constants.h"
#include "model/tree_columns.h"
#include "model/tree_private.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Expansion *expansion;
    TreeObject *parent;
    Shape *shape;
    GPtrArray *children;
    bool *listed_has_row;
} Each;

static int compare_name_with_recipe(const void *name, const void *recipe) {
    return path_compare(name, ((const Recipe *)recipe)->name->text);
}

static const Recipe *listed_child(const Each *each, const char *name) {
    return bsearch(name, each->shape->children, each->shape->child_count, sizeof(Recipe), compare_name_with_recipe);
}

/* Makes the child, with what is listed under its name over the type. */
static const Shape *add_child(Each *each, TreeObject *child, const Recipe *listed) {
    Recipe *recipe = &each->shape->row, merged;
    if (listed) {
        each->listed_has_row[listed - each->shape->children] = true;
        merged =
            (Recipe){.base = recipe->base, .own = tree_layers_join(each->expansion->arena, recipe->own, listed->own)};
        recipe = &merged;
    }
    child->parent = each->parent;
    g_ptr_array_add(each->children, child);
    return tree_expand(each->expansion, child, recipe);
}

/* Whether the listed child gives a value that the row's cell would otherwise replace. */
static bool listed_overrides(const Recipe *listed, const Member *member) {
    for (uint32_t i = 0; listed && i < listed->own.count; i++) {
        const Node *own = node_get(node_get(listed->own.bodies[i], "resources"), member->name);
        if (own && (node_get(own, "initial") || (tree_names_a_source(own) && !node_get(member->spec, "initial"))))
            return true;
    }
    return false;
}

static bool listed_has_geometry(const Recipe *listed) {
    for (uint32_t i = 0; listed && i < listed->own.count; i++)
        if (node_get(listed->own.bodies[i], "geometry"))
            return true;
    return false;
}

static void set_from_row(Each *each, TreeObject *child, const Recipe *listed, Member *member, const Node *cell) {
    if (!cell || listed_overrides(listed, member))
        return;
    if (node_get(member->spec, "is"))
        g_array_append_vals(each->expansion->alias_cells, &(AliasCell){child, member, cell}, 1);
    else
        member->setting = cell;
}

static bool refuse_row_keys(const Each *each) {
    const Node *spec = each->shape->each;
    bool sound = true;
    for (uint32_t i = 0; i < spec->count; i++) {
        const char *key = spec->keys[i]->text;
        if (g_strv_contains(TREE_EACH_KEYS, key) &&
            !g_strv_contains((const char *const[]){"type", "count", "flows_to", NULL}, key))
            sound = diagnostics_error(each->expansion->diagnostics, spec->keys[i]->where,
                                      "'%s' does not go with 'count'", key);
    }
    return sound;
}

static void add_counted(Each *each, const Node *count_node) {
    Expansion *expansion = each->expansion;
    Arena *arena = expansion->arena;
    int64_t count = 0;
    if (!refuse_row_keys(each) ||
        !constant_integer(expansion->model, each->parent, count_node, "'count'", 0, TREE_MOST_OBJECTS, &count) ||
        !tree_has_room(expansion, (size_t)count, count_node->where))
        return;
    if (!each->shape->row.base) {
        const Node *index = node_pair(arena, "index", node_scalar(arena, "0", count_node->where));
        each->shape->row.base = node_pair(arena, "resources", index);
    }
    TreeObject *children = ARENA_NEW(arena, TreeObject, (size_t)count);
    TreeObject **links = ARENA_NEW(arena, TreeObject *, (size_t)count);
    for (uint32_t i = 0; i < count; i++) {
        TreeObject *child = links[i] = &children[i];
        child->name = child->row_name = arena_printf(arena, "n%u", i + 1);
        child->where = count_node->where;
        const Recipe *listed = listed_child(each, child->name);
        const Shape *shape = add_child(each, child, listed);
        if (!shape)
            return;
        set_from_row(each, child, listed, tree_member(child->resources, "index"),
                     node_scalar(arena, child->name + 1, child->where));
        tree_place(expansion, child, shape->geometry);
        child->in_network = true;
        if (i > 0) {
            child->upstream = (TreeObjects){&links[i - 1], 1};
            children[i - 1].downstream = (TreeObjects){&links[i], 1};
        }
    }
}

/* NULL after reporting a row that has no name of its own. */
static TreeObject *name_row(Each *each, const Table *table, size_t row, size_t column, GHashTable *by_name) {
    Expansion *expansion = each->expansion;
    const char *cell = table_cell(table, row, column);
    Location where = table_location(table, row, column);
    if (!*cell) {
        diagnostics_listed_error(expansion->diagnostics, where, "row %zu has no name in the column '%s'", row + 1,
                                 table_heading(table, column));
        return NULL;
    }
    g_autofree char *name = columns_make_name(cell);
    const TreeObject *rival = g_hash_table_lookup(by_name, name);
    if (rival) {
        diagnostics_listed_error(expansion->diagnostics, where, "two rows, '%s' and '%s', would both be named '%s'",
                                 rival->row_name, cell, name);
        if (rival->where.line != where.line)
            diagnostics_hint(expansion->diagnostics, "the first is on line %u", rival->where.line);
        return NULL;
    }
    if (!name[strspn(name, "_")])
        diagnostics_warning(expansion->diagnostics, where,
                            "the row '%s' becomes an object, though its name has no letter or digit", cell);
    TreeObject *child = ARENA_NEW(expansion->arena, TreeObject, 1);
    child->name = arena_string(expansion->arena, name);
    child->row_name = strcmp(name, cell) == 0 ? child->name : arena_string(expansion->arena, cell);
    child->where = where;
    g_hash_table_insert(by_name, (char *)child->name, child);
    return child;
}

static void warn_of_total(Diagnostics *diagnostics, const TreeObject *last) {
    static const char *const sums[] = {"total",  "totals", "grand total", "sum",   "mean", "average",
                                       "gesamt", "summe",  "итого",       "всего", NULL};
    g_autofree char *name = g_utf8_casefold(last->row_name, (gssize)strcspn(last->row_name, ":"));
    if (!g_strv_contains(sums, name))
        return;
    diagnostics_warning(diagnostics, last->where, "the last row, '%s', becomes an object like the others",
                        last->row_name);
    diagnostics_hint(diagnostics, "if it sums them up, delete it or start it with '# '");
}

static void add_rows(Each *each, const Node *spec) {
    Expansion *expansion = each->expansion;
    g_autoptr(Roster) rows = roster_open(expansion->model, spec, each->parent->row_name);
    if (!rows)
        return;
    const Table *table = roster_table(rows);
    size_t name_column = roster_need_column(rows, node_get(spec, "name"));
    if (name_column == TABLE_NO_COLUMN || !tree_has_room(expansion, table_row_count(table), spec->where))
        return;
    if (!table_row_count(table) && !each->parent->row_name)
        diagnostics_warning(expansion->diagnostics, spec->where, "'each' finds no rows, so it makes no objects");
    g_autoptr(Columns) columns = columns_new(expansion->model, rows);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree TreeObject **by_row = g_new0(TreeObject *, table_row_count(table) + 1);
    for (size_t row = 0; row < table_row_count(table); row++) {
        TreeObject *child = by_row[row] = name_row(each, table, row, name_column, by_name);
        if (!child)
            continue;
        const Recipe *listed = listed_child(each, child->name);
        const Shape *shape = add_child(each, child, listed);
        if (!shape)
            return;
        for (uint32_t i = 0; i < child->resources.count; i++) {
            Member *member = &child->resources.items[i];
            set_from_row(each, child, listed, member, columns_setting(columns, row, child->resources, member));
        }
        if (roster_has_geometry(rows, row) && !listed_has_geometry(listed))
            roster_place(rows, row, child);
        else
            tree_place(expansion, child, shape->geometry);
    }
    if (table_row_count(table) > 1 && by_row[table_row_count(table) - 1])
        warn_of_total(expansion->diagnostics, by_row[table_row_count(table) - 1]);
    if (node_get(spec, "flows_to"))
        tree_link_rows(expansion, rows, node_get(spec, "flows_to"), by_row, by_name);
}

static void warn_of_stray(const Each *each, const Recipe *listed, uint32_t row_count) {
    Diagnostics *diagnostics = each->expansion->diagnostics;
    for (uint32_t i = 0; i < listed->own.count; i++)
        if (node_get(listed->own.bodies[i], "type"))
            return;
    diagnostics_warning(diagnostics, listed->name->where,
                        "'each' makes no '%s', so this is a further child, without its type", listed->name->text);
    if (!diagnostics_wants_advice(diagnostics))
        return;
    g_autofree const char **names = g_new(const char *, row_count + 1);
    for (uint32_t i = 0; i < row_count; i++)
        names[i] = ((const TreeObject *)each->children->pdata[i])->name;
    diagnostics_suggest(diagnostics, listed->name->text, names, row_count);
}

static void add_strays(Each *each) {
    uint32_t row_count = each->children->len;
    for (uint32_t i = 0; i < each->shape->child_count && !each->expansion->too_large; i++) {
        if (each->listed_has_row[i])
            continue;
        if (row_count)
            warn_of_stray(each, &each->shape->children[i], row_count);
        g_ptr_array_add(each->children, tree_expand_listed(each->expansion, each->parent, &each->shape->children[i]));
    }
}

void tree_expand_each(Expansion *expansion, Group group) {
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    g_autofree bool *listed_has_row = g_new0(bool, group.shape->child_count + 1);
    Each each = {expansion, group.object, group.shape, children, listed_has_row};
    const Node *spec = group.shape->each;
    if (node_get(spec, "count"))
        add_counted(&each, node_get(spec, "count"));
    else if (!node_get(spec, "file") && !node_get(spec, "source") && !node_get(spec, "query"))
        diagnostics_error(expansion->diagnostics, spec->where,
                          "'each' needs a 'count', a 'file', or a 'source' and a 'query'");
    else if (!node_get(spec, "name"))
        diagnostics_error(expansion->diagnostics, spec->where,
                          "'each' needs 'name', the column that names the objects");
    else
        add_rows(&each, spec);
    add_strays(&each);
    if (expansion->too_large)
        return;
    group.object->children =
        (TreeObjects){arena_copy(expansion->arena, children->pdata, children->len * sizeof(void *)), children->len};
    tree_sort_objects(group.object->children);
}
