/* The key `each`: children from a count, or from the rows of a table, a query or a map layer. */
#include <stdlib.h>
#include <string.h>

#include "model/tree/column_names.h"
#include "model/tree/columns.h"
#include "model/tree/private.h"
#include "model/tree/totals.h"

typedef struct {
    Expansion *expansion;
    TreeObject *parent;
    MergedBody *shape;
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
static const MergedBody *add_child(Each *each, TreeObject *child, const Recipe *listed) {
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
static bool listed_overrides(const Model *model, const Recipe *listed, const Member *member) {
    for (uint32_t i = 0; listed && i < listed->own.count; i++) {
        const Node *own = node_get(node_get(listed->own.bodies[i], "resources"), member->name);
        bool is_bare = own && own->kind == NODE_SCALAR;
        if (own && (node_get(own, "initial") ||
                    (tree_names_a_source(model, own) && (is_bare || !node_get(member->spec, "initial")))))
            return true;
    }
    return false;
}

static bool listed_has(const Recipe *listed, const char *key) {
    for (uint32_t i = 0; listed && i < listed->own.count; i++)
        if (node_get(listed->own.bodies[i], key))
            return true;
    return false;
}

static void set_from_row(Each *each, TreeObject *child, const Recipe *listed, Member *member, const Node *cell) {
    if (!cell || listed_overrides(each->expansion->model, listed, member))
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
            !g_strv_contains((const char *const[]){"type", "count", "flows_to", "as_written", NULL}, key))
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
        !expansion->formulas->integer(expansion->model, each->parent, count_node, "'count'", 0, TREE_MOST_OBJECTS,
                                      &count) ||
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
        const MergedBody *shape = add_child(each, child, listed);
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
    g_autofree char *name = column_names_make_name(cell);
    const TreeObject *rival = g_hash_table_lookup(by_name, name);
    if (rival) {
        diagnostics_listed_error(expansion->diagnostics, where, "two rows, '%s' and '%s', would both be named '%s'",
                                 rival->row_name, cell, name);
        if (rival->where.line != where.line)
            diagnostics_hint(expansion->diagnostics, "the first is on line %u", rival->where.line);
        return NULL;
    }
    if (!name[strspn(name, "_")] && !node_as_written(each->shape->each)) {
        diagnostics_listed_error(expansion->diagnostics, where,
                                 "the row '%s' would be an object, though its name has no letter or digit", cell);
        diagnostics_hint(expansion->diagnostics,
                         "leave it out with 'skip: [\"%s\"]' in 'each', or keep it with 'as_written: true'", cell);
        return NULL;
    }
    TreeObject *child = ARENA_NEW(expansion->arena, TreeObject, 1);
    child->name = arena_string(expansion->arena, name);
    child->row_name = strcmp(name, cell) == 0 ? child->name : arena_string(expansion->arena, cell);
    child->where = where;
    g_hash_table_insert(by_name, (char *)child->name, child);
    return child;
}

static void check_rows(const Each *each, const Table *table, size_t name_column) {
    Diagnostics *diagnostics = each->expansion->diagnostics;
    /* Within a row of another table, it is usual for some to have none. */
    if (!table_row_count(table) && !each->parent->row_name) {
        diagnostics_error(diagnostics, each->shape->each->where, "'each' finds no rows, so it makes no objects");
        diagnostics_hint(diagnostics, "mend its 'where', file or query, or allow none with 'as_written: true'");
    }
    totals_refuse(table, name_column, diagnostics);
}

static void add_rows(Each *each, const Node *spec) {
    Expansion *expansion = each->expansion;
    g_autoptr(EachRows) rows = each_rows_open(expansion->model, spec, each->parent->row_name);
    if (!rows)
        return;
    const Table *table = each_rows_table(rows);
    size_t name_column = each_rows_need_column(rows, node_get(spec, "name"));
    if (name_column == TABLE_NO_COLUMN || !tree_has_room(expansion, table_row_count(table), spec->where))
        return;
    if (!node_as_written(spec))
        check_rows(each, table, name_column);
    g_autoptr(Columns) columns = columns_new(expansion->model, expansion->formulas, rows);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree TreeObject **by_row = g_new0(TreeObject *, table_row_count(table) + 1);
    g_autofree bool *links_itself = g_new0(bool, table_row_count(table) + 1);
    for (size_t row = 0; row < table_row_count(table); row++) {
        TreeObject *child = by_row[row] = name_row(each, table, row, name_column, by_name);
        if (!child)
            continue;
        const Recipe *listed = listed_child(each, child->name);
        const MergedBody *shape = add_child(each, child, listed);
        if (!shape)
            return;
        for (uint32_t i = 0; i < child->resources.count; i++) {
            Member *member = &child->resources.items[i];
            set_from_row(each, child, listed, member, columns_setting(columns, row, child->resources, member));
        }
        links_itself[row] = listed_has(listed, "flows_to");
        if (each_rows_has_geometry(rows, row) && !listed_has(listed, "geometry"))
            each_rows_place(rows, row, child);
        else
            tree_place(expansion, child, shape->geometry);
    }
    if (node_get(spec, "flows_to"))
        tree_link_rows(expansion, rows, node_get(spec, "flows_to"), by_row, links_itself, by_name);
}

/* The listed children that match no row. */
static void add_strays(Each *each) {
    g_autoptr(GPtrArray) strays = g_ptr_array_new();
    for (uint32_t i = 0; i < each->shape->child_count; i++)
        if (!each->listed_has_row[i])
            g_ptr_array_add(strays, &each->shape->children[i]);
    if (!strays->len || each->expansion->too_large)
        return;
    TreeObjects rows = {(TreeObject **)each->children->pdata, each->children->len};
    tree_sort_objects(rows);
    g_autoptr(GPtrArray) names = g_ptr_array_sized_new(rows.count);
    for (uint32_t i = 0; i < rows.count; i++)
        g_ptr_array_add(names, (char *)rows.items[i]->name);
    tree_check_misnamed_children(each->expansion, strays, names, true);
    for (guint i = 0; i < strays->len && !each->expansion->too_large; i++)
        g_ptr_array_add(each->children, tree_expand_listed(each->expansion, each->parent, strays->pdata[i]));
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
