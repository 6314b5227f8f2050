#include "model/formula/water.h"

#include "model/formula/delay.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/object_steps.h"

static const double NEGLIGIBLE_SHARE = 1e-17;

static const Term *nothing(Model *model) {
    return term_constant(
        model, (TermType){.kind = VALUE_NUMBER, .unit = unit_one(model->units), .any_unit = true, .unknown = true}, 0);
}

static const Term *add_up(const Scope *scope, const Syntax *call, const Term **terms, uint32_t count) {
    Model *model = scope_model(scope);
    if (!count)
        return nothing(model);
    const Term **written = arena_copy(model->lowering->scratch, (const void *)terms, count * sizeof(Term *));
    return terms_unify(model, terms, count)
               ? term_apply(model, TERM_FOLD, OP_ADD, (Operand){0}, terms[0]->sort, terms, count)
               : formula_mismatch(scope, call, written, count);
}

static const Term *read_in(const Scope *scope, TreeObject *object, const Syntax *syntax) {
    Scope member = *scope;
    member.object = object;
    member.in_set = true;
    return formula_number(&member, syntax);
}

const Term *function_links(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    const TreeObject *part = scope->self->water || !scope->self->parent ? scope->self : scope->self->parent;
    const Term **terms = ARENA_NEW(scope_model(scope)->lowering->scratch, const Term *, part->upstream.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < part->upstream.count; i++) {
        TreeObject *feeder = part->upstream.items[i];
        if (!water_feeds(feeder, part) || call->function->code == (feeder->link->is_late ? LINKS_STEADY : LINKS_LATE))
            continue;
        if (!(terms[count++] = read_in(scope, feeder, call->arguments[0])))
            return NULL;
    }
    return add_up(scope, call, terms, count);
}

const Term *function_at_once(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    const Term *share = formula_plain(scope, call->arguments[0]);
    if ((scope->self->link && scope->self->link->is_on_loop) || term_compare(model, share, OP_LESS, 1e-9))
        return nothing(model);
    const Term *whole = formula_number(scope, call->arguments[1]);
    return whole && call->function->code == AT_ONCE_SHARE ? term_pure(model, OP_MULTIPLY, whole->sort, whole, share)
                                                          : whole;
}

const Term *function_delayed(const Scope *scope, const Syntax *call, const ValueType *expected) {
    Model *model = scope_model(scope);
    return term_compare(model, formula_number(scope, call->arguments[1]), OP_EQUAL, 0)
               ? nothing(model)
               : function_delay(scope, call, expected);
}

const Term *function_spread(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    if (!scope->self->parent)
        return formula_error(scope, call, "'%s' stands only in the cells of a path", call->text);
    TreeObjects cells = scope->self->parent->children;
    uint32_t own = 0, count = 0;
    while (cells.items[own] != scope->self)
        own++;
    const Term **terms = ARENA_NEW(model->lowering->scratch, const Term *, own + 1);
    for (uint32_t distance = 0; distance <= own; distance++) {
        const Term *weight = read_in(scope, cells.items[distance], call->arguments[1]);
        /* The weights rise and then fall. */
        if (term_compare(model, weight, OP_LESS, NEGLIGIBLE_SHARE)) {
            if (count)
                break;
            continue;
        }
        const Term *amount = read_in(scope, cells.items[own - distance], call->arguments[0]);
        if (!amount || !(terms[count++] = term_pure(model, OP_MULTIPLY, amount->sort, amount, weight)))
            return NULL;
    }
    return add_up(scope, call, terms, count);
}

const Term *function_period(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)call, (void)expected;
    Model *model = scope_model(scope);
    Duration step = object_step(model, scope->object);
    return term_constant(model, term_type_number(unit_microsecond(model->units)),
                         (double)(step.micros > 0 ? step.micros : TIME_DAY));
}
