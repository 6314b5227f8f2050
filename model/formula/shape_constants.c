#include "model/formula/shape_constants.h"

#include "model/geometries.h"

/* Many formulas may name one large polygon, which is hashed only once. */
static const Term *constant_of(Model *model, const Geometry *geometry) {
    Lowering *lowering = model->lowering;
    if (!geometry)
        return NULL;
    if (!lowering->shape_keys)
        lowering->shape_keys = arena_table(model->arena, NULL, NULL, NULL);
    const double *key = g_hash_table_lookup(lowering->shape_keys, geometry);
    if (!key) {
        geometries_expect(model);
        GeometryUse use = geometries_open(model, NULL);
        key = arena_copy(model->arena, &(double){geometries_add(&use, geometry)}, sizeof *key);
        geometries_close(&use);
        g_hash_table_insert(lowering->shape_keys, (void *)geometry, (void *)key);
    }
    return isnan(*key) ? NULL : term_constant(model, term_type_of(&QUANTITY_GEOMETRY), *key);
}

const Term *shape_of_object(const Scope *scope, const Syntax *syntax, const TreeObject *object) {
    Model *model = scope_model(scope);
    if (!object || !formula_has_map(scope, syntax))
        return NULL;
    const Term *term = constant_of(model, space_geometry(model->space, object->index));
    return term ? term : formula_error(scope, syntax, "%s", space_failure(model->space));
}

bool shape_is_wkt(const Node *node) {
    return node && node->kind == NODE_SCALAR &&
           g_regex_match_simple("^\\s*(SRID=|(?i:(MULTI)?(LINESTRING|POLYGON)|MULTIPOINT|GEOMETRYCOLLECTION)\\s*"
                                "(Z?M?\\s*\\(|\\sEMPTY)|POINT\\b|(?i:point)\\s*\\([-+.\\d\\s]*\\))",
                                node->text, 0, 0);
}

const Term *shape_of_wkt(Model *model, const Node *node) {
    if (!model->plan.objects) {
        diagnostics_error(model->diagnostics, node->where, "a shape cannot decide how many objects there are");
        return NULL;
    }
    const Term *term =
        constant_of(model, space_text_is_empty(node->text) ? space_read_empty(model->space)
                                                           : space_read_wkt(model->space, node->text, NULL));
    if (!term)
        diagnostics_error(model->diagnostics, node->where, "%s", space_failure(model->space));
    return term;
}
