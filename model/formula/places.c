#include "model/formula/places.h"

#include "gis/geometry.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/sets.h"
#include "model/formula/shape_constants.h"
#include "model/geometries.h"

typedef enum { SHAPE_MEASURE, SHAPE_POINT, SHAPE_BUFFER, SHAPE_OVERLAY } ShapeWork;

typedef struct {
    ModelFunction function;
    const Model *model;
    ShapeWork work;
    int code;
} ShapeFunction;

static double work_out(const ShapeFunction *own, const GeometryUse *use, const double *arguments) {
    bool has_two = own->work == SHAPE_OVERLAY || (own->work == SHAPE_MEASURE && own->code >= MEASURE_DISTANCE);
    Geometry *a = own->work == SHAPE_POINT ? NULL : geometries_find(use, arguments[0]);
    Geometry *b = a && has_two ? geometries_find(use, arguments[1]) : a;
    double result = NAN;
    if (!b && own->work != SHAPE_POINT)
        return NAN;
    if (own->work == SHAPE_MEASURE)
        return geometry_measure(use->space, own->code, a, b, &result) ? result : NAN;
    Geometry *made = own->work == SHAPE_POINT    ? geometry_point(use->space, arguments[0], arguments[1])
                     : own->work == SHAPE_BUFFER ? geometry_buffer(use->space, a, arguments[1])
                                                 : geometry_overlay(use->space, own->code, a, b);
    result = geometries_add(use, made);
    geometry_free(made);
    return result;
}

static double apply(const ModelFunction *function, Run *run, const double *arguments, char **why) {
    const ShapeFunction *own = (const ShapeFunction *)function;
    GeometryUse use = geometries_open(own->model, run);
    double result = work_out(own, &use, arguments);
    if (isnan(result) && why)
        *why = g_strdup(space_failure(use.space));
    geometries_close(&use);
    return result;
}

/* A run that derived a shape from its parameters would add it to the model's constants for good. So the run makes it
 * as it goes, or where only a constant will do, has a load of its own. */
const Term *formula_shape_call(const Scope *scope, const Syntax *call, const ModelFunction *function, TermType sort,
                               const Term *const *arguments, size_t count) {
    Model *model = scope_model(scope);
    geometries_expect(model);
    const Term *own[2] = {0};
    g_assert(count <= G_N_ELEMENTS(own));
    bool waits_for_run = false;
    for (size_t i = 0; i < count; i++) {
        if (!(own[i] = term_finite(model, arguments[i])))
            return NULL;
        if (own[i]->derivation && scope->work->only_constants) {
            term_shapes(model, own[i], "a shape", formula_location(scope, call));
            own[i] = term_constant(model, own[i]->sort, own[i]->operand.number);
        }
        waits_for_run |= own[i]->derivation != 0;
    }
    if (!waits_for_run)
        return term_apply(model, TERM_SERVICE, SERVICE_CALL, (Operand){.pointer = function}, sort, own, count);
    Term *term = term_new(model, TERM_SERVICE, sort);
    term->code = SERVICE_CALL;
    term->operand.pointer = function;
    term->count = (uint32_t)count;
    term->arguments = arena_copy(model->lowering->scratch, own, sizeof own);
    return term;
}

static const Term *call_shapes(const Scope *scope, const Syntax *call, ShapeWork work, TermType sort, const Term *a,
                               const Term *b) {
    Model *model = scope_model(scope);
    if (!a || !b || !formula_has_map(scope, call))
        return NULL;
    ShapeFunction *own = ARENA_NEW(model->arena, ShapeFunction, 1);
    *own = (ShapeFunction){{apply, call->function->name, NULL}, model, work, call->function->code};
    return formula_shape_call(scope, call, &own->function, sort, (const Term *[]){a, b}, call->count);
}

bool formula_is_shape(const Scope *scope, const Syntax *syntax) {
    if (syntax->kind != SYNTAX_NAME)
        return syntax->kind == SYNTAX_CALL && !formula_is_search(syntax);
    const Term *staged = formula_staged(scope->work, syntax->text, NULL);
    if (staged)
        return staged->sort.kind == VALUE_GEOMETRY;
    const ProcessDraft *job = scope->work->job;
    uint32_t local = job ? job_find_local(job, syntax->text) : NO_ID;
    if (local != NO_ID && job->process->locals[local].type && job->process->locals[local].type->kind == VALUE_GEOMETRY)
        return true;
    const Variable *variable = formula_find(scope, syntax).variable;
    return variable && (!variable->quantity || variable->quantity->type.kind == VALUE_GEOMETRY);
}

const Term *formula_shape(const Scope *scope, const Syntax *syntax) {
    if (!formula_is_shape(scope, syntax))
        return shape_of_object(scope, syntax, formula_read_object(scope, syntax));
    const Term *term = formula_term(scope, syntax, &QUANTITY_GEOMETRY.type);
    if (!term || term->sort.kind == VALUE_GEOMETRY)
        return term;
    return formula_error(scope, syntax, "an object is needed here, or a shape, but this is %s",
                         term_type_describe(scope_model(scope), term->sort));
}

static TermType unit_type(Model *model, const char *unit) {
    g_autofree char *why = NULL;
    return term_type_number(unit_parse(model->units, unit, &why));
}

static TermType measure_type(Model *model, Measure measure) {
    static const char *const units[] = {
        [MEASURE_AREA] = "m2",    [MEASURE_LENGTH] = "m",       [MEASURE_X] = "",        [MEASURE_Y] = "",
        [MEASURE_DISTANCE] = "m", [MEASURE_BEARING] = "degree", [MEASURE_OVERLAP] = "m2"};
    if (measure >= MEASURE_INTERSECTS)
        return (TermType){.kind = VALUE_FLAG};
    TermType sort = unit_type(model, units[measure]);
    sort.coordinate = measure == MEASURE_X || measure == MEASURE_Y;
    return sort;
}

const Term *function_measure(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    Measure measure = call->function->code;
    if (call->count &&
        (formula_is_shape(scope, call->arguments[0]) || formula_is_shape(scope, call->arguments[call->count - 1]))) {
        const Term *first = formula_shape(scope, call->arguments[0]);
        return call_shapes(scope, call, SHAPE_MEASURE, measure_type(model, measure), first,
                           call->count > 1 ? formula_shape(scope, call->arguments[1]) : first);
    }
    const TreeObject *a = call->count ? formula_read_object(scope, call->arguments[0]) : scope->object;
    const TreeObject *b = call->count > 1 ? formula_read_object(scope, call->arguments[1]) : a;
    double value = 0;
    if (!a || !b || !formula_has_map(scope, call))
        return NULL;
    if (!space_measure(model->space, measure, a->index, b->index, &value))
        return formula_error(scope, call, "%s", space_failure(model->space));
    return term_constant(model, measure_type(model, measure), value);
}

/* A plain number, or one in the map's unit. */
static const Term *read_coordinate(const Scope *scope, const Syntax *syntax) {
    Model *model = scope_model(scope);
    const Term *term = formula_number(scope, syntax);
    if (!term || term->sort.coordinate || term->sort.unit == unit_one(model->units))
        return term;
    char number[VALUE_TEXT_SIZE];
    double metres = space_crs(model->space)->metres_per_unit;
    g_autofree char *unit = metres == 1  ? g_strdup("m")
                            : metres > 0 ? g_strdup_printf("%s m", value_format_number(metres, number))
                                         : g_strdup("degree");
    return formula_fit(scope, syntax, term, unit_type(model, unit), "in this model's crs, 'point'");
}

const Term *function_point(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    if (!formula_has_map(scope, call))
        return NULL;
    const Term *x = read_coordinate(scope, call->arguments[0]);
    return call_shapes(scope, call, SHAPE_POINT, term_type_of(&QUANTITY_GEOMETRY), x,
                       read_coordinate(scope, call->arguments[1]));
}

const Term *function_buffer(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    const Term *shape = formula_shape(scope, call->arguments[0]);
    const Term *width = formula_fit(scope, call->arguments[1], formula_term(scope, call->arguments[1], NULL),
                                    unit_type(scope_model(scope), "m"), "the width of 'buffer'");
    return call_shapes(scope, call, SHAPE_BUFFER, term_type_of(&QUANTITY_GEOMETRY), shape, width);
}

const Term *function_overlay(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    const Term *first = formula_shape(scope, call->arguments[0]);
    return call_shapes(scope, call, SHAPE_OVERLAY, term_type_of(&QUANTITY_GEOMETRY), first,
                       formula_shape(scope, call->arguments[1]));
}
