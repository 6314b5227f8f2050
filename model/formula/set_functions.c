#include "model/formula/set_functions.h"

#include <float.h>

#include "model/formula/changing_sets.h"
#include "model/formula/elements.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/set_limit.h"
#include "model/formula/set_sums.h"
#include "model/formula/sets.h"

enum { LEAST_FOR_A_LIST = 4, MOST_TERMS = 10000000 };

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

/* Over a dimension, the set has only its count. */
static const Term **read_members(const Scope *scope, const Syntax *call, TreeObjects set, bool counting) {
    Model *model = scope_model(scope);
    const Term **terms = ARENA_NEW(model->lowering->scratch, const Term *, 2 * (size_t)set.count),
               **written = terms + set.count;
    Scope member = *scope;
    const Dimension *dimension = formula_dimension(scope, call->arguments[0]);
    member.in_set |= set.items != NULL;
    for (uint32_t i = 0; i < set.count; i++) {
        if (set.items)
            member.object = set.items[i];
        else if (dimension)
            member = formula_at_element(scope, dimension, i);
        const Term *term =
            counting ? formula_flag(&member, call->arguments[1]) : formula_term(&member, call->arguments[1], NULL);
        if (term && !counting && term->sort.kind != VALUE_NUMBER &&
            (term->sort.kind != VALUE_DATE || call->function->code == OP_ADD))
            term = formula_error(scope, call->arguments[1], "'%s' cannot take %s", call->text,
                                 term_type_describe(model, term->sort));
        written[i] = terms[i] = counting ? term_as(model, term, term_type_number(unit_one(model->units))) : term;
        if (!term)
            return NULL;
    }
    return terms_unify(model, terms, set.count) || formula_mismatch(scope, call, written, set.count) ? terms : NULL;
}

static const Term *fold_members(const Scope *scope, const Syntax *call, TreeObjects set) {
    Model *model = scope_model(scope);
    const Term **terms = read_members(scope, call, set, strcmp(call->text, "count") == 0);
    if (terms && call->function->code != OP_ADD)
        return term_apply(model, TERM_FOLD, call->function->code, (Operand){0}, terms[0]->sort, terms, set.count);
    return terms ? add_up(model, terms, set.count) : NULL;
}

/* Over nothing there is no unit to go by. Where a value is needed, the run fails if it comes to it. */
static const Term *over_nothing(const Scope *scope, const Syntax *call) {
    Model *model = scope_model(scope);
    TermType sort = {.kind = VALUE_NUMBER, .unit = unit_one(model->units), .any_unit = true, .unknown = true};
    if (strcmp(call->text, "sum") == 0)
        return term_constant(model, sort, 0);
    const char *cause = arena_printf(model->arena, "'%s' has no value over an empty set", call->text);
    return term_apply(model, TERM_SERVICE, SERVICE_FAIL, (Operand){.pointer = cause}, sort, NULL, 0);
}

/* Each element of an array works its sum out afresh, so the whole cost is known at the first. */
static bool read_dimension(const Scope *scope, const Syntax *call, TreeObjects *set) {
    const Dimension *dimension = formula_dimension(scope, call->arguments[0]);
    uint64_t terms = set->count = dimension ? dimension->count : 1;
    for (const Element *at = scope->node->element; at && terms <= MOST_TERMS; at = at->outer)
        terms *= element_count(at);
    if (terms <= MOST_TERMS || call->count == 1)
        return !dimension || formula_dimension_is_clear(scope, call->arguments[0]);
    formula_error(scope, call, "over all the elements, this '%s' has more than the limit of %d terms", call->text,
                  MOST_TERMS);
    return formula_hint(scope, "if it is the same for many of them, give it a resource of its own");
}

/* Each member counts only while it belongs. */
static const Term *over_changing_set(const Scope *scope, const Syntax *call) {
    Model *model = scope_model(scope);
    TermType plain = term_type_number(unit_one(model->units));
    TreeObjects set = {0};
    const Term **belongs = NULL;
    if (!formula_read_changing_set(scope, call->arguments[0], &set, &belongs) ||
        !formula_admit_members(scope, call, set.count))
        return NULL;
    bool counting = strcmp(call->text, "count") == 0;
    if (!set.count)
        return counting ? term_constant(model, plain, 0) : over_nothing(scope, call);
    const Term *size = term_apply(model, TERM_FOLD, OP_ADD, (Operand){0}, plain, belongs, set.count);
    const Term **terms = call->count > 1 ? read_members(scope, call, set, counting) : NULL;
    if (!terms)
        return call->count > 1 ? NULL : size;
    Operation operation = call->function->code;
    TermType sort = terms[0]->sort;
    const Term *neutral = term_constant(model, sort,
                                        operation == OP_ADD   ? 0
                                        : operation == OP_MIN ? DBL_MAX
                                                              : -DBL_MAX);
    for (uint32_t i = 0; i < set.count; i++)
        terms[i] = term_if(model, belongs[i], terms[i], neutral);
    const Term *whole = term_apply(model, TERM_FOLD, operation, (Operand){0}, sort, terms, set.count);
    if (counting || strcmp(call->text, "sum") == 0)
        return whole;
    return term_if(model, size, operation == OP_ADD ? term_pure(model, OP_DIVIDE, sort, whole, size) : whole,
                   term_as(model, over_nothing(scope, call), sort));
}

const Term *function_over_set(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    TermType plain = term_type_number(unit_one(model->units));
    TreeObjects set = {0};
    if (formula_set_changes(scope, call->arguments[0]))
        return formula_admit_members(scope, call, 0) ? over_changing_set(scope, call) : NULL;
    if (!formula_admit_members(scope, call, 0) ||
        !(formula_is_dimension(scope, call->arguments[0]) ? read_dimension(scope, call, &set)
                                                          : formula_read_set(scope, call->arguments[0], &set)))
        return NULL;
    bool counting = strcmp(call->text, "count") == 0;
    if (counting && (call->count == 1 || !set.count))
        return term_constant(model, plain, set.count);
    if (!set.count)
        return over_nothing(scope, call);
    if (!formula_admit_members(scope, call, set.count))
        return NULL;
    const Term *sum = set_sum_share(scope, call, set, fold_members);
    return sum && strcmp(call->text, "avg") == 0
               ? term_pure(model, OP_DIVIDE, sum->sort, sum, term_constant(model, plain, set.count))
               : sum;
}
