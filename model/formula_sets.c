/* Sets of objects and measures on the map. Objects do not move, so both are worked out at load. */
#include "gis/space.h"
#include "model/formula.h"

enum { LEAST_FOR_A_LIST = 4 };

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

static bool has_map(const Scope *scope, const Syntax *call) {
    if (!scope_model(scope)->plan.objects)
        formula_error(scope, call, "'%s' needs the whole map, so it cannot decide how many objects there are",
                      call->text);
    return scope_model(scope)->plan.objects != NULL;
}

static TreeObject *read_object(const Scope *scope, const Syntax *syntax) {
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

static bool read_radius(const Scope *scope, const Syntax *radius, double *metres) {
    g_autofree char *why = NULL;
    const char *outer = scope->work->only_constants;
    GPtrArray *named = scope->work->named;
    scope->work->only_constants = "the radius of 'within'";
    scope->work->named = NULL;
    const Term *term =
        formula_fit(scope, radius, formula_term(scope, radius, NULL),
                    sort_number(unit_parse(scope_model(scope)->units, "m", &why)), scope->work->only_constants);
    term = constant_settle(scope, radius, term);
    scope->work->only_constants = outer;
    scope->work->named = named;
    if (!term)
        return false;
    *metres = term->operand.number;
    return !(*metres < 0) || formula_error(scope, radius, "the radius of 'within' cannot be negative");
}

static bool search(const Scope *scope, const Syntax *call, const TreeObject *group, GArray *found) {
    Space *space = scope_model(scope)->space;
    uint32_t from = scope->object->index;
    double metres = 0;
    if (call->function->code == SET_WITHIN && !read_radius(scope, call->arguments[1], &metres))
        return false;
    bool fine =
        call->function->code == SET_WITHIN
            ? space_within(space, from, group->index, metres, found)
            : (call->function->code == SET_NEAREST ? space_nearest : space_touching)(space, from, group->index, found);
    return fine || formula_error(scope, call, "%s", space_failure(space));
}

bool formula_read_set(const Scope *scope, const Syntax *syntax, TreeObjects *set) {
    Model *model = scope_model(scope);
    const TreeObject *object = scope->object;
    if (formula_is_link(syntax) && (object->in_network || !formula_named_object(scope, syntax))) {
        /* Like any name, the links are looked for in the ancestors too. */
        while (!object->in_network && object->parent)
            object = object->parent;
        if (!object->in_network && !model->lowering->quiet) {
            diagnostics_warning(model->diagnostics, formula_location(scope, syntax),
                                "'%s' is empty here, since nothing links this object to others", syntax->text);
            diagnostics_hint(model->diagnostics, "an 'each' makes the links, from 'flows_to' or 'count'");
        }
        *set = syntax->text[0] == 'u' ? object->upstream : object->downstream;
        return true;
    }
    if (formula_is_search(syntax) && syntax->count != syntax->function->least)
        return formula_call(scope, syntax, NULL);
    const TreeObject *group = read_object(scope, formula_is_search(syntax) ? syntax->arguments[0] : syntax);
    if (!group || !formula_is_search(syntax)) {
        *set = group ? group->children : *set;
        return group;
    }
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(uint32_t));
    if (!has_map(scope, syntax) || !search(scope, syntax, group, found))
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
    const TreeObject *group = read_object(scope, syntax->arguments[0]);
    double metres = 0;
    if (!group || (syntax->function->code == SET_WITHIN && !read_radius(scope, syntax->arguments[1], &metres)))
        return 0;
    return space_count_candidates(scope_model(scope)->space, scope->object->index, group->index, metres);
}

const Term *function_misplaced_set(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    formula_error(scope, call, "'%s' gives a set of objects, not a value", call->text);
    return formula_hint(scope, "put it in 'sum', 'avg', 'min', 'max' or 'count'");
}

/* A long sum of resources is one instruction with a list, so that sums of any length share a shape. */
static const Term *add_up(Model *model, const Term **terms, uint32_t count) {
    bool listed = count >= LEAST_FOR_A_LIST;
    for (uint32_t i = 0; listed && i < count; i++)
        listed = terms[i]->kind == TERM_LOAD && !terms[i]->variable->drawn;
    if (!listed)
        return term_apply(model, TERM_FOLD, OP_ADD, (Operand){0}, terms[0]->sort, terms, count);
    uint32_t *ids = ARENA_NEW(model->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        ids[i] = terms[i]->variable->id;
    Ids *list = ARENA_NEW(model->arena, Ids, 1);
    *list = (Ids){ids, count};
    return term_apply(model, TERM_SERVICE, SERVICE_SUM, (Operand){.pointer = list}, terms[0]->sort, NULL, 0);
}

static const Term **read_members(const Scope *scope, const Syntax *call, TreeObjects set, bool counting) {
    Model *model = scope_model(scope);
    const Term **terms = ARENA_NEW(model->lowering->scratch, const Term *, 2 * (size_t)set.count),
               **written = terms + set.count;
    Scope member = *scope;
    member.in_set = true;
    for (uint32_t i = 0; i < set.count; i++) {
        member.object = set.items[i];
        const Term *term =
            counting ? formula_flag(&member, call->arguments[1]) : formula_term(&member, call->arguments[1], NULL);
        if (term && !counting && term->sort.kind != VALUE_NUMBER &&
            (term->sort.kind != VALUE_DATE || call->function->code == OP_ADD))
            term = formula_error(scope, call->arguments[1], "'%s' cannot take %s", call->text,
                                 sort_describe(model, term->sort));
        written[i] = terms[i] = counting ? term_as(model, term, sort_number(unit_one(model->units))) : term;
        if (!term)
            return NULL;
    }
    return terms_unify(model, terms, set.count) || formula_mismatch(scope, call, written, set.count) ? terms : NULL;
}

/* Over nothing there is no unit to go by. Where a value is needed, the run fails if it comes to it. */
static const Term *over_nothing(const Scope *scope, const Syntax *call) {
    Model *model = scope_model(scope);
    Sort sort = {VALUE_NUMBER, unit_one(model->units), .any_unit = true, .unknown = true};
    if (strcmp(call->text, "sum") == 0)
        return term_constant(model, sort, 0);
    const char *cause = arena_printf(model->arena, "'%s' has no value over an empty set", call->text);
    return term_apply(model, TERM_SERVICE, SERVICE_FAIL, (Operand){.pointer = cause}, sort, NULL, 0);
}

const Term *function_over_set(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    Sort plain = sort_number(unit_one(model->units));
    TreeObjects set = {0};
    if (!formula_admit_members(scope, call, 0) || !formula_read_set(scope, call->arguments[0], &set))
        return NULL;
    bool counting = strcmp(call->text, "count") == 0;
    if (counting && (call->count == 1 || !set.count))
        return term_constant(model, plain, set.count);
    if (!set.count)
        return over_nothing(scope, call);
    const Term **terms =
        formula_admit_members(scope, call, set.count) ? read_members(scope, call, set, counting) : NULL;
    if (!terms)
        return NULL;
    if (call->function->code != OP_ADD)
        return term_apply(model, TERM_FOLD, call->function->code, (Operand){0}, terms[0]->sort, terms, set.count);
    const Term *sum = add_up(model, terms, set.count);
    return strcmp(call->text, "avg") == 0
               ? term_pure(model, OP_DIVIDE, sum->sort, sum, term_constant(model, plain, set.count))
               : sum;
}

const Term *function_measure(const Scope *scope, const Syntax *call, const ValueType *expected) {
    static const char *const units[] = {
        [MEASURE_AREA] = "m2",    [MEASURE_LENGTH] = "m",       [MEASURE_X] = "",        [MEASURE_Y] = "",
        [MEASURE_DISTANCE] = "m", [MEASURE_BEARING] = "degree", [MEASURE_OVERLAP] = "m2"};
    (void)expected;
    Model *model = scope_model(scope);
    Measure measure = call->function->code;
    const TreeObject *a = call->count ? read_object(scope, call->arguments[0]) : scope->object;
    const TreeObject *b = call->count > 1 ? read_object(scope, call->arguments[1]) : a;
    double value = 0;
    if (!a || !b || !has_map(scope, call))
        return NULL;
    if (!space_measure(model->space, measure, a->index, b->index, &value))
        return formula_error(scope, call, "%s", space_failure(model->space));
    g_autofree char *why = NULL;
    Sort sort = sort_number(unit_parse(model->units, units[measure], &why));
    sort.coordinate = measure == MEASURE_X || measure == MEASURE_Y;
    return term_constant(model, sort, value);
}
