#include "model/formula/sets.h"

#include "gis/space.h"
#include "model/formula/constants.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"

bool formula_is_link(const Syntax *syntax) {
    return syntax_is_word(syntax, "upstream") || syntax_is_word(syntax, "downstream");
}
bool formula_is_search(const Syntax *syntax) {
    return syntax->function && syntax->function->build == function_misplaced_set;
}

TreeObject *formula_named_object(const Scope *scope, const Syntax *syntax) {
    Found found = syntax->kind == SYNTAX_NAME ? formula_find(scope, syntax) : (Found){0};
    return !found.variable && found.reached == syntax->name_count ? found.object : NULL;
}

bool formula_is_set(const Scope *scope, const Syntax *syntax) {
    if (formula_is_link(syntax))
        return !formula_find(scope, syntax).variable;
    return formula_is_search(syntax) ||
           (formula_named_object(scope, syntax) && !formula_staged(scope->work, syntax->text, NULL));
}

TreeObject *formula_read_object(const Scope *scope, const Syntax *syntax) {
    Model *model = scope_model(scope);
    TreeObject *object = formula_named_object(scope, syntax);
    TreeObjects set = {0};
    if (object)
        return object;
    if (formula_is_link(syntax) || formula_is_search(syntax)) {
        if (formula_read_set(scope, syntax, &set) && set.count != 1)
            formula_error(scope, syntax, "for '%s', '%s' holds %u objects, and one is needed here", scope->object->path,
                          syntax->text, set.count);
        return set.count == 1 ? set.items[0] : NULL;
    }
    Found found = syntax->kind == SYNTAX_NAME ? formula_find(scope, syntax) : (Found){0};
    if (syntax->kind != SYNTAX_NAME || found.variable) {
        formula_error(scope, syntax, "an object is needed here");
        formula_hint(scope, found.variable
                                ? "to sum up a resource over time, use 'total', 'mean', 'lowest' or 'highest'"
                                : NULL);
    } else if (!model->lowering->quiet) {
        names_report(model, scope->object, syntax, found, formula_location(scope, syntax), NULL);
    }
    return NULL;
}

/* The radius of `within` in metres, or the count of `nearest`. */
static bool read_reach(const Scope *scope, const Syntax *call, double *reach) {
    const Syntax *syntax = call->arguments[1];
    bool is_radius = call->function->code == SET_WITHIN;
    g_autofree char *why = NULL;
    const char *outer = scope->work->only_constants,
               *what = is_radius ? "the radius of 'within'" : "the count of 'nearest'";
    GPtrArray *named = scope->work->named;
    scope->work->only_constants = outer ? outer : what;
    scope->work->named = NULL;
    const Term *term =
        formula_fit(scope, syntax, formula_term(scope, syntax, NULL),
                    term_type_number(unit_parse(scope_model(scope)->units, is_radius ? "m" : "", &why)), what);
    scope->work->only_constants = what;
    term = constant_settle(scope, syntax, term);
    scope->work->only_constants = outer;
    scope->work->named = named;
    if (!term)
        return false;
    *reach = term->operand.number;
    if (!is_radius && *reach != floor(*reach))
        return formula_error(scope, syntax, "%s must be a whole number", what);
    return !(*reach < 0) || formula_error(scope, syntax, "%s cannot be negative", what);
}

static int compare_indices(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool search(const Scope *scope, const Syntax *call, const TreeObject *group, GArray *found) {
    Space *space = scope_model(scope)->space;
    uint32_t from = scope->object->index;
    double reach = 0;
    if (call->count > 1 && !read_reach(scope, call, &reach))
        return false;
    bool fine = call->function->code == SET_TOUCHING ? space_touching(space, from, group->index, found)
                : call->function->code == SET_WITHIN ? space_within(space, from, group->index, reach, found)
                : call->count == 1
                    ? space_nearest(space, from, group->index, found)
                    : space_nearest_few(space, from, group->index, (uint32_t)fmin(reach, UINT32_MAX), found);
    g_array_sort(found, compare_indices);
    return fine || formula_error(scope, call, "%s", space_failure(space));
}

bool formula_read_set(const Scope *scope, const Syntax *syntax, TreeObjects *set) {
    Model *model = scope_model(scope);
    TreeObject *object = scope->object;
    if (formula_is_link(syntax) && (object->in_network || !formula_named_object(scope, syntax))) {
        /* Like any name, the links are looked for in the ancestors too. */
        while (!object->in_network && object->parent)
            object = object->parent;
        if (!object->in_network && !formula_is_as_written(scope)) {
            formula_error(scope, syntax, "'%s' would be empty, since nothing links this object to others",
                          syntax->text);
            return formula_hint(scope, "'flows_to' makes a link, and so does the 'count' of an 'each'; if none is "
                                       "meant, say 'as_written: true'");
        }
        object->reads_upstream |= syntax->text[0] == 'u';
        *set = syntax->text[0] == 'u' ? object->upstream : object->downstream;
        return true;
    }
    if (formula_is_search(syntax) &&
        (syntax->count < syntax->function->least || syntax->count > syntax->function->most))
        return formula_call(scope, syntax, NULL);
    const TreeObject *group = formula_read_object(scope, formula_is_search(syntax) ? syntax->arguments[0] : syntax);
    if (!group || !formula_is_search(syntax)) {
        *set = group ? group->children : *set;
        return group;
    }
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint32_t));
    if (!formula_has_map(scope, syntax) || !search(scope, syntax, group, found))
        return false;
    *set = (TreeObjects){ARENA_NEW(model->lowering->scratch, TreeObject *, found->len), found->len};
    for (guint i = 0; i < found->len; i++)
        set->items[i] = model->tree.objects.items[g_array_index(found, uint32_t, i)];
    return true;
}

uint32_t formula_estimate_set(const Scope *scope, const Syntax *syntax) {
    TreeObjects set = {0};
    if (!formula_is_search(syntax))
        return formula_read_set(scope, syntax, &set) ? set.count : 0;
    if (syntax->function->code == SET_NEAREST)
        return 0;
    const TreeObject *group = formula_read_object(scope, syntax->arguments[0]);
    double metres = 0;
    if (!group || (syntax->function->code == SET_WITHIN && !read_reach(scope, syntax, &metres)))
        return 0;
    return space_count_candidates(scope_model(scope)->space, scope->object->index, group->index, metres);
}

const Term *function_misplaced_set(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    formula_error(scope, call, "'%s' gives a set of objects, not a value", call->text);
    return formula_hint(scope, "put it in 'sum', 'avg', 'min', 'max' or 'count'");
}
