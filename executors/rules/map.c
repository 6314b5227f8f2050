#include "executors/rules/map.h"

#include <math.h>
#include <string.h>

#include "executors/rules/formulas.h"
#include "executors/sql/query.h"
#include "expert/check/lint_logic.h"
#include "gis/geometry.h"
#include "model/geometries.h"
#include "model/workspace.h"

TreeObject *rule_map_self(const Model *model, const HostCall *call) {
    return model->tree.objects.items[call->activation->object];
}

TreeObject *rule_map_object(const Model *model, const HostCall *call, Atom name, HostAnswer *answer) {
    TreeObject *object = NULL;
    if (!name.literal && !g_str_equal(name.text, "self"))
        object = rule_formulas_find_object(model->tree.objects.items[0], name.text);
    if (!object)
        object = rule_formulas_find_object(rule_map_self(model, call), name.text);
    if (!object)
        host_refuse(answer, "there is no object '%s'", name.text);
    return object;
}

Geometry *rule_map_made(const HostCall *call, Atom atom) {
    guint64 number = 0;
    bool is_made = atom.kind == ATOM_SYMBOL && call->kept->len && g_str_has_prefix(atom.text, MADE_PREFIX) &&
                   g_ascii_string_to_unsigned(atom.text + strlen(MADE_PREFIX), 10, 1, call->kept->len, &number, NULL);
    return is_made ? call->kept->pdata[number - 1] : NULL;
}

Space *rule_map_space(const HostCall *call) { return workspace_space(call->activation->workspace); }

static Outcome refuse_for_space(const HostCall *call, HostAnswer *answer) {
    return host_refuse(answer, "%s", space_failure(rule_map_space(call)));
}

/* Outside a run it is one of the model's constants, which the caller's own map needs a copy of. */
static Geometry *find_value(const Model *model, const HostCall *call, double key, HostAnswer *answer) {
    GeometryUse use = geometries_open(model, call->activation->run);
    Geometry *geometry = geometries_find(&use, key);
    if (!geometry)
        host_refuse(answer, "%s", space_failure(use.space));
    else if (!use.run)
        g_ptr_array_add(call->kept,
                        geometry = geometry_of_wkb(rule_map_space(call), geometry_table_wkb(use.table, key)));
    geometries_close(&use);
    return geometry;
}

static Geometry *find_geometry(const Model *model, const HostCall *call, size_t index, HostAnswer *answer) {
    Atom atom = call->arguments[index];
    Geometry *geometry = rule_map_made(call, atom);
    if (geometry)
        return geometry;
    double key = 0;
    if (model->plan.geometries && atom_is_shape_value(atom, &key))
        return find_value(model, call, key, answer);
    if (space_text_is_geometry(atom.text) || space_text_is_empty(atom.text)) {
        geometry = query_geometry_of_text(call->activation, atom.text);
    } else {
        const TreeObject *object = rule_map_object(model, call, atom, answer);
        if (!object)
            return NULL;
        geometry = space_geometry(rule_map_space(call), object->index);
    }
    if (!geometry)
        refuse_for_space(call, answer);
    return geometry;
}

Outcome rule_map_shape(const Model *model, const HostCall *call, HostAnswer *answer, double *key) {
    const Geometry *geometry = find_geometry(model, call, 0, answer);
    if (!geometry)
        return OUTCOME_FAIL;
    GeometryUse use = geometries_open(model, call->activation->run);
    *key = geometries_add(&use, geometry);
    geometries_close(&use);
    return isnan(*key) ? refuse_for_space(call, answer) : OUTCOME_DONE;
}

static Outcome measure(const Model *model, const HostCall *call, Measure what, HostAnswer *answer) {
    Geometry *a = find_geometry(model, call, 0, answer);
    Geometry *b = a && call->count > 1 ? find_geometry(model, call, 1, answer) : a;
    double result = 0;
    if (!b)
        return OUTCOME_FAIL;
    if (!geometry_measure(rule_map_space(call), what, a, b, &result))
        return refuse_for_space(call, answer);
    return host_give(answer, call->function->gives == GIVES_FLAG ? atom_flag(result != 0) : atom_float(result));
}

static Outcome give_made(const HostCall *call, Geometry *geometry, HostAnswer *answer) {
    if (!geometry)
        return refuse_for_space(call, answer);
    g_ptr_array_add(call->kept, geometry);
    g_string_printf(answer->text, MADE_PREFIX "%u", call->kept->len);
    return host_give(answer, atom_symbol(answer->text->str));
}

static Outcome derive(const Model *model, const HostCall *call, HostAnswer *answer) {
    Geometry *geometry = find_geometry(model, call, 0, answer);
    if (!geometry)
        return OUTCOME_FAIL;
    if (call->function->id == FUNCTION_BUFFER)
        return give_made(call, geometry_buffer(rule_map_space(call), geometry, call->arguments[1].number), answer);
    g_autofree char *text = geometry_wkt(rule_map_space(call), geometry);
    if (!text)
        return refuse_for_space(call, answer);
    return host_give(answer, atom_string(g_string_assign(answer->text, text)->str));
}

static Outcome list_children(const Model *model, const HostCall *call, HostAnswer *answer) {
    const TreeObject *group = rule_map_object(model, call, call->arguments[0], answer);
    for (uint32_t i = 0; group && i < group->children.count; i++)
        host_give(answer, atom_symbol(group->children.items[i]->path));
    return group ? OUTCOME_DONE : OUTCOME_FAIL;
}

static Outcome search(const Model *model, const HostCall *call, HostAnswer *answer) {
    const TreeObject *group = rule_map_object(model, call, call->arguments[0], answer);
    if (!group)
        return OUTCOME_FAIL;
    FunctionId id = call->function->id;
    uint32_t self = call->activation->object;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint32_t));
    bool searched = id == FUNCTION_WITHIN
                        ? space_within(rule_map_space(call), self, group->index, call->arguments[1].number, found)
                    : id == FUNCTION_NEAREST ? space_nearest(rule_map_space(call), self, group->index, found)
                                             : space_touching(rule_map_space(call), self, group->index, found);
    if (!searched)
        return refuse_for_space(call, answer);
    if (id == FUNCTION_NEAREST && !found->len)
        return host_refuse(answer, "'%s' holds no other object", group->path);
    for (guint i = 0; i < found->len; i++)
        host_give(answer, atom_symbol(model->tree.objects.items[g_array_index(found, uint32_t, i)]->path));
    return OUTCOME_DONE;
}

Outcome rule_map_answer(const Model *model, const HostCall *call, HostAnswer *answer) {
    switch (call->function->id) {
    case FUNCTION_SELF:
        return host_give(answer, atom_symbol(rule_map_self(model, call)->path));
    case FUNCTION_CHILDREN:
        return list_children(model, call, answer);
    case FUNCTION_DISTANCE:
        return measure(model, call, MEASURE_DISTANCE, answer);
    case FUNCTION_AREA:
        return measure(model, call, MEASURE_AREA, answer);
    case FUNCTION_OVERLAP:
        return measure(model, call, MEASURE_OVERLAP, answer);
    case FUNCTION_INTERSECTS:
        return measure(model, call, MEASURE_INTERSECTS, answer);
    case FUNCTION_CONTAINS:
        return measure(model, call, MEASURE_CONTAINS, answer);
    case FUNCTION_POINT:
        return give_made(
            call, geometry_point(rule_map_space(call), call->arguments[0].number, call->arguments[1].number), answer);
    case FUNCTION_BUFFER:
    case FUNCTION_WKT:
        return derive(model, call, answer);
    default:
        return search(model, call, answer);
    }
}

const GPtrArray *rule_map_find_touching(Model *model, const Outline *outline) {
    static const char *const heads[] = {"neighbours", "touching", NULL};
    GPtrArray *calls = arena_pointers(model->arena);
    for (guint i = 0; i < outline->calls->len; i++)
        if (form_starts_with(g_array_index(outline->calls, RuleUse, i).form, heads) &&
            g_array_index(outline->calls, RuleUse, i).form->count == 2)
            g_ptr_array_add(calls, (gpointer)g_array_index(outline->calls, RuleUse, i).form);
    return calls->len ? calls : NULL;
}

static bool is_lone_point(Space *space, const TreeObject *object, GArray *found) {
    double length = 0;
    return space_measure(space, MEASURE_LENGTH, object->index, object->index, &length) && length == 0 &&
           space_touching(space, object->index, object->parent->index, found) && !found->len;
}

static bool holds_only_lone_points(Model *model, const TreeObject *group) {
    GHashTable *known = model->lone_point_groups;
    gpointer verdict = NULL;
    if (g_hash_table_lookup_extended(known, group->path, NULL, &verdict))
        return verdict != NULL;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint32_t));
    bool all = group->children.count > 1;
    for (uint32_t i = 0; all && i < group->children.count; i++)
        all = is_lone_point(model->space, group->children.items[i], found);
    g_hash_table_insert(known, g_strdup(group->path), GINT_TO_POINTER(all));
    return all;
}

void rule_map_check_touching(const Binding *binding, const GPtrArray *calls) {
    Model *model = binding->model;
    const TreeObject *group = binding->object->parent;
    for (guint i = 0; group && i < calls->len; i++) {
        const Form *call = calls->pdata[i], *name = call->items[1];
        bool among_siblings = g_str_equal(form_head(call), "neighbours") ||
                              (form_is_text(name) && rule_formulas_find_object(binding->object, name->text) == group);
        if (!among_siblings || !holds_only_lone_points(model, group))
            continue;
        diagnostics_error(model->diagnostics, call->where,
                          "'%s' looks for siblings that touch, but %s and its siblings are points, and none touch",
                          form_head(call), binding->object->path);
        diagnostics_hint(model->diagnostics, "give them polygons, or look within a distance: (within GROUP METRES), or "
                                             "(neighbours \"CONDITION\" METRES)");
        lint_hint_as_written(model->diagnostics);
    }
}
