#include "model/formula/changing_sets.h"

#include "gis/space.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/places.h"
#include "model/formula/sets.h"

static bool changes(const Term *term) {
    if (term->kind == TERM_SERVICE)
        return term->code >= SERVICE_FIRST_IMPURE && term->code != SERVICE_DRAW;
    return term->kind == TERM_LOAD ? !term->variable->drawn : term->kind >= TERM_PREV && term->kind <= TERM_DT;
}

/* The argument is read again by whoever reads the set, which then reports its errors. */
bool formula_set_changes(const Scope *scope, const Syntax *syntax) {
    if (!formula_is_search(syntax) || syntax->count != 2 || syntax->function->code == SET_TOUCHING ||
        syntax->arguments[1]->kind == SYNTAX_NUMBER || scope->work->only_constants)
        return false;
    uint32_t draws = scope->work->draws;
    GPtrArray *named = g_steal_pointer(&scope->work->named);
    const Term *reach = formula_term(scope, syntax->arguments[1], NULL);
    scope->work->named = named;
    scope->work->draws = draws;
    return !reach || term_contains(reach, changes);
}

static const Term *fail_if(Model *model, const Term *condition, const char *cause, const Term *term) {
    return term_if(model, condition,
                   term_apply(model, TERM_SERVICE, SERVICE_FAIL, (Operand){.pointer = cause}, term->sort, NULL, 0),
                   term);
}

/* In metres, or a count. */
static const Term *read_reach(const Scope *scope, const Syntax *call) {
    Model *model = scope_model(scope);
    const TermType flag = {.kind = VALUE_FLAG};
    bool is_radius = call->function->code == SET_WITHIN;
    g_autofree char *why = NULL;
    TermType sort = term_type_number(unit_parse(model->units, is_radius ? "m" : "", &why));
    GPtrArray *named = g_steal_pointer(&scope->work->named);
    const Term *reach = formula_fit(scope, call->arguments[1], formula_term(scope, call->arguments[1], NULL), sort,
                                    is_radius ? "the radius of 'within'" : "the count of 'nearest'");
    scope->work->named = named;
    if (!reach)
        return NULL;
    if (!is_radius)
        reach = fail_if(model, term_pure(model, OP_UNEQUAL, flag, reach, term_pure(model, OP_ROUND, sort, reach, NULL)),
                        "the count of 'nearest' must be a whole number", reach);
    return fail_if(
        model, term_pure(model, OP_LESS, flag, reach, term_constant(model, sort, 0)),
        is_radius ? "the radius of 'within' cannot be negative" : "the count of 'nearest' cannot be negative", reach);
}

/* How far the `range` of a resource that is the whole radius lets it reach. */
static double furthest(const Scope *scope, const Syntax *radius) {
    Model *model = scope_model(scope);
    const Variable *named = radius->kind == SYNTAX_NAME ? formula_find(scope, radius).variable : NULL;
    const Variable *target = named ? named->target : NULL;
    if (!target || target->id == NO_ID || !target->quantity->unit || resource_at(model, target->id)->high < 0 ||
        formula_staged(scope->work, radius->text, NULL) ||
        (scope->work->job && job_find_local(scope->work->job, radius->text) != NO_ID))
        return INFINITY;
    const double rounding = 1 + 1e-9;
    return unit_to_si(resource_at(model, target->id)->high, target->quantity->unit) * rounding;
}

static bool names_change(const Scope *scope, const Syntax *syntax) {
    const Variable *named = syntax->kind == SYNTAX_NAME ? formula_find(scope, syntax).variable : NULL;
    bool reads_clock = syntax->kind == SYNTAX_CALL
                           ? !syntax->count && syntax->function && syntax->function->most == 1 &&
                                 syntax->function->build != function_measure
                           : !named && syntax_is_word(syntax, "time");
    bool does = reads_clock || (named && named->target && !variable_is_constant(named->target));
    for (uint32_t i = 0; !does && i < syntax->count; i++)
        does = names_change(scope, syntax->arguments[i]);
    return does;
}

uint32_t formula_estimate_changing_set(const Scope *scope, const Syntax *syntax) {
    if (!formula_is_search(syntax) || syntax->count != 2 || !names_change(scope, syntax->arguments[1]))
        return 0;
    const TreeObject *group = formula_named_object(scope, syntax->arguments[0]);
    double most = syntax->function->code == SET_WITHIN ? furthest(scope, syntax->arguments[1]) : INFINITY;
    if (!group || isinf(most))
        return group ? group->children.count - (scope->object->parent == group) : 0;
    return space_count_candidates(scope_model(scope)->space, scope->object->index, group->index, most);
}

bool formula_read_changing_set(const Scope *scope, const Syntax *syntax, TreeObjects *set, const Term ***belongs) {
    Model *model = scope_model(scope);
    const TreeObject *group = formula_read_object(scope, syntax->arguments[0]);
    const Term *reach = read_reach(scope, syntax);
    if (!group || !reach || !formula_has_map(scope, syntax))
        return false;
    bool is_radius = syntax->function->code == SET_WITHIN;
    uint32_t self = scope->object->index;
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint32_t));
    double most = is_radius ? furthest(scope, syntax->arguments[1]) : INFINITY;
    if (!(is_radius ? space_within(model->space, self, group->index, most, found)
                    : space_nearest_few(model->space, self, group->index, UINT32_MAX, found)))
        return formula_error(scope, syntax, "%s", space_failure(model->space));
    *set = (TreeObjects){ARENA_NEW(model->lowering->scratch, TreeObject *, found->len), found->len};
    *belongs = ARENA_NEW(model->lowering->scratch, const Term *, found->len);
    for (guint i = 0; i < found->len; i++) {
        double least = i + 1;
        set->items[i] = model->tree.objects.items[g_array_index(found, uint32_t, i)];
        if (is_radius && !space_measure(model->space, MEASURE_DISTANCE, self, set->items[i]->index, &least))
            return formula_error(scope, syntax, "%s", space_failure(model->space));
        (*belongs)[i] = term_pure(model, OP_AT_LEAST, (TermType){.kind = VALUE_FLAG}, reach,
                                  term_constant(model, reach->sort, least));
    }
    return true;
}
