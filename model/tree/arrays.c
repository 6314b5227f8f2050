/* The key `over`: puts a member for each element in the place of the resource or process that has it. */
#include <string.h>

#include "base/home.h"
#include "model/tree/columns.h"
#include "model/tree/element_specs.h"
#include "model/tree/private.h"
#include "model/yaml/executor_keys.h"

/* What the objects with one name and spec share. */
typedef struct {
    const char *name;
    Element first;
    const Node *spec; /* NULL after an error */
    Member *elements; /* with only their names, specs and elements; made once there is known to be room */
} Array;

static bool refuse_dimension(Expansion *expansion, const Node *name) {
    diagnostics_error(expansion->diagnostics, name->where, "there is no dimension '%s'", name->text);
    const Node *declared = node_get(expansion->model->tree.root, "dimensions");
    g_autofree const char **names = g_new(const char *, node_key_count(declared) + 1);
    for (uint32_t i = 0; i < node_key_count(declared); i++)
        names[i] = declared->keys[i]->text;
    if (node_key_count(declared))
        diagnostics_suggest(expansion->diagnostics, name->text, names, declared->count);
    else
        diagnostics_hint(expansion->diagnostics, "list its elements under 'dimensions', at the root");
    return false;
}

static bool read_over(Expansion *expansion, const Node *over, Element *first) {
    Diagnostics *diagnostics = expansion->diagnostics;
    uint32_t count = !over ? 0 : over->kind == NODE_LIST ? over->count : 1;
    if (count > MOST_DIMENSIONS)
        return diagnostics_error(diagnostics, over->where, "'over' names %u dimensions, and the limit is %d", count,
                                 MOST_DIMENSIONS);
    for (uint32_t i = 0; i < count; i++) {
        const Node *name = over->kind == NODE_LIST ? over->items[i] : over;
        if (!node_text(diagnostics, name, "'over'"))
            return false;
        const Dimension *dimension = tree_dimension(&expansion->model->tree, name->text);
        if (!dimension && !g_str_equal(name->text, DIMENSION_SUBSTANCE))
            return refuse_dimension(expansion, name);
        if (dimension && element_place(first, dimension, &(uint32_t){0})) {
            diagnostics_error(diagnostics, name->where, "'over' names '%s' twice", name->text);
            diagnostics_hint(diagnostics, "declare a second dimension with the same elements");
            return false;
        }
        if (dimension)
            first->over[first->rank++] = dimension;
    }
    return !over || element_count(first) <= ARRAY_MOST_ELEMENTS ||
           diagnostics_error(diagnostics, over->where,
                             "this array has %" G_GUINT64_FORMAT " elements, and the limit is %d", element_count(first),
                             ARRAY_MOST_ELEMENTS);
}

static bool may_be_array(const Node *spec) {
    for (uint32_t i = 0; i < spec->count; i++) {
        const char *key = spec->keys[i]->text;
        if (spec->items[i]->kind == NODE_MAP
                ? g_strv_contains((const char *const[]){"over", "value", "initial", "formula", "rate", NULL}, key)
                : *key == 'o' && g_str_equal(key, "over"))
            return true;
    }
    return false;
}

/* NULL for a member that stays as it is. */
static Array *array_of(Expansion *expansion, const Member *member) {
    if (!may_be_array(member->spec))
        return NULL;
    Array *array = g_hash_table_lookup(expansion->arrays, member->spec);
    /* A YAML alias may give two names one spec. */
    if (!array || !g_str_equal(array->name, member->name)) {
        array = ARENA_NEW(expansion->arena, Array, 1);
        array->name = array->first.array = member->name;
        if (read_over(expansion, node_get(member->spec, "over"), &array->first))
            array->spec =
                element_specs_check(expansion->model, member->spec, &array->first, expansion->formulas->unit_of);
        g_hash_table_insert(expansion->arrays, (Node *)member->spec, array);
    }
    expansion->has_bad_array |= !array->spec;
    return array->spec && array->first.rank ? array : NULL;
}

static void make_elements(Expansion *expansion, Array *array) {
    Member *member = array->elements = ARENA_NEW(expansion->arena, Member, element_count(&array->first));
    Element at = array->first;
    do {
        member->element = arena_copy(expansion->arena, &at, sizeof at);
        member->name = element_name(expansion->arena, array->name, &at);
        member->spec = element_specs_make(expansion->model, array->spec, member->element);
        member++;
    } while (element_advance(&at));
}

/* Below the root, a namesake that is worked out, or that an object sets over its type, is not what the column means. */
static bool takes_column(const Model *model, const Member *member, bool is_root) {
    static const char *const suppliers[] = {"formula", EXECUTOR_KEYS, "data", "is", NULL};
    /* The parts' results of these names are no inputs, and a table of substances has such columns. */
    if (!is_root && g_str_has_prefix(member->where.file, HOME_PREFIX) &&
        g_strv_contains((const char *const[]){"decay", "made", "solid", NULL}, member->name))
        return false;
    return !member->is_overridden && (is_root || !executor_keys_find(model, member->spec, suppliers));
}

/* Gives each element the cell of its row. */
static void set_elements(Expansion *expansion, Member *first, const Dimension *dimension, const Node *const *cells) {
    for (Member *member = first; member < first + element_count(first->element); member++) {
        uint32_t row = 0;
        element_place(member->element, dimension, &row);
        if (cells[row] && member->setting) {
            diagnostics_error(expansion->diagnostics, member->where, "the tables of two dimensions both set '%s'",
                              member->name);
            return;
        }
        member->setting = cells[row] ? cells[row] : member->setting;
    }
}

static void set_from_rows(Expansion *expansion, Members whole, Members elements, DimensionRows source, bool is_root) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Member));
    for (uint32_t i = 0; i < whole.count; i++) {
        const Element *element = tree_named(elements, whole.items[i].name)->element;
        if (element_place(element, source.dimension, &(uint32_t){0}) &&
            takes_column(expansion->model, &whole.items[i], is_root)) {
            Member member = whole.items[i];
            member.spec = array_of(expansion, &member)->spec;
            g_array_append_val(found, member);
        }
    }
    if (!found->len)
        return;
    Members arrays = {(Member *)(void *)found->data, found->len};
    size_t rows = source.dimension->count;
    g_autoptr(Columns) columns = columns_new(expansion->model, expansion->formulas, source.rows);
    g_autofree const Node **cells = g_new0(const Node *, rows *arrays.count);
    for (size_t row = 0; row < rows; row++)
        for (uint32_t i = 0; i < arrays.count; i++)
            cells[i * rows + row] = columns_setting(columns, row, arrays, &arrays.items[i]);
    for (uint32_t i = 0; i < arrays.count; i++)
        set_elements(expansion, tree_named(elements, arrays.items[i].name), source.dimension, &cells[i * rows]);
}

Members tree_expand_arrays(Expansion *expansion, Members whole, bool are_resources) {
    size_t count = 0;
    const Member *last = NULL;
    for (const Member *member = whole.items; member < whole.items + whole.count; member++) {
        const Array *array = array_of(expansion, member);
        count += array ? element_count(&array->first) : 1;
        last = array ? member : last;
    }
    if (!last)
        return whole;
    expansion->member_count += count;
    bool fits = tree_has_room(expansion, 0, last->where);
    expansion->member_count -= count;
    if (!fits)
        return whole;
    Members members = {ARENA_NEW(expansion->arena, Member, count), 0};
    for (const Member *member = whole.items; member < whole.items + whole.count; member++) {
        Array *array = array_of(expansion, member);
        if (array && !array->elements)
            make_elements(expansion, array);
        for (uint64_t i = 0; i < (array ? element_count(&array->first) : 1); i++) {
            Member *made = &members.items[members.count++];
            *made = *member;
            if (array) {
                made->name = array->elements[i].name;
                made->spec = array->elements[i].spec;
                made->element = array->elements[i].element;
            }
        }
    }
    for (guint i = 0; are_resources && i < expansion->dimension_rows->len; i++)
        set_from_rows(expansion, whole, members, g_array_index(expansion->dimension_rows, DimensionRows, i),
                      expansion->object_count == 1);
    return members;
}
