#include "model/formula/distributions.h"

#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/scale.h"

static const Term *refuse_sort(const Scope *scope, const Syntax *call, const Syntax *part, const Term *term) {
    return formula_error(scope, part, "'%s' cannot take %s", call->text,
                         term_type_describe(scope_model(scope), term->sort));
}

/* Numbers, or dates, in one sort. */
static bool read_alike(const Scope *scope, const Syntax *call, const Syntax *const *parts, uint32_t count,
                       const Term **terms) {
    bool takes_dates = call->function->code != DRAW_LOGUNIFORM && call->function->code != DRAW_NORMAL, fine = true;
    for (uint32_t i = 0; i < count; i++) {
        terms[i] = formula_term(scope, parts[i], NULL);
        if (terms[i] && terms[i]->sort.kind != VALUE_NUMBER && !(takes_dates && terms[i]->sort.kind == VALUE_DATE))
            terms[i] = refuse_sort(scope, call, parts[i], terms[i]);
        fine &= terms[i] != NULL;
    }
    return fine && formula_unify(scope, call, parts, terms, count);
}

/* The second argument, as a difference in the unit of `terms[0]`. */
static bool read_spread(const Scope *scope, const Syntax *call, const Term **terms) {
    Model *model = scope_model(scope);
    const Term *spread = formula_number(scope, call->arguments[1]);
    if (!terms[0] || !spread || !formula_has_scale(scope, call->arguments[0], terms[0], spread->sort) ||
        !formula_has_scale(scope, call->arguments[1], spread, terms[0]->sort))
        return false;
    if (terms[0]->sort.any_unit)
        terms[0] = term_is_reading(spread) ? term_to_interval(model, terms[0], spread->sort.unit)
                                           : term_as(model, terms[0], spread->sort);
    terms[1] = term_to_interval(model, spread, terms[0]->sort.unit);
    return terms[1] || formula_mismatch(scope, call, (const Term *[]){terms[0], spread}, 2);
}

static bool read_cut_normal(const Scope *scope, const Syntax *call, const Term **terms) {
    if (call->count == 3)
        return formula_error(scope, call, "'normal' takes a mean and an sd, and to cut it both a low and a high end");
    const Term *alike[3];
    if (!read_alike(scope, call, (const Syntax *[]){call->arguments[0], call->arguments[2], call->arguments[3]}, 3,
                    alike))
        return false;
    terms[0] = alike[0];
    terms[2] = alike[1];
    terms[3] = alike[2];
    return read_spread(scope, call, terms);
}

/* The number of pairs comes first, since a service is not told how many arguments it has. */
static bool read_picks(const Scope *scope, const Syntax *call, const ValueType *expected, const Term **terms) {
    Model *model = scope_model(scope);
    if (call->count % 2)
        return formula_error(scope, call,
                             "'pick' takes pairs of a value and its weight, and its last pair is not whole");
    size_t count = call->count / 2;
    const Term **values = ARENA_NEW(model->lowering->scratch, const Term *, 2 * count), **weights = values + count;
    const Syntax **parts = ARENA_NEW(model->lowering->scratch, const Syntax *, 2 * count);
    bool fine = true;
    for (size_t i = 0; i < count; i++) {
        values[i] = formula_term(scope, parts[i] = call->arguments[2 * i], expected);
        weights[i] = formula_number(scope, parts[count + i] = call->arguments[2 * i + 1]);
        fine &= values[i] && weights[i];
    }
    if (!fine || !formula_unify(scope, call, parts, values, count) ||
        !formula_unify(scope, call, parts + count, weights, count))
        return false;
    terms[0] = term_constant(model, term_type_number(unit_one(model->units)), (double)count);
    for (size_t i = 0; i < count; i++) {
        terms[1 + 2 * i] = values[i];
        terms[2 + 2 * i] = weights[i];
    }
    return true;
}

/* What multiplies a draw, or is drawn on a logarithmic scale, must count from a true zero. */
static bool has_true_zero(const Scope *scope, const Syntax *call, const Term *term) {
    return term && (!term_is_reading(term) ||
                    formula_error(scope, call, "a reading in %s has no true zero, so '%s' cannot take it",
                                  unit_name(term->sort.unit), call->text));
}

static bool read_parameters(const Scope *scope, const Syntax *call, Distribution distribution, const Term **terms) {
    const Syntax *const *parts = call->arguments;
    switch (distribution) {
    case DRAW_UNIFORM:
    case DRAW_TRIANGULAR:
    case DRAW_PERT:
        return read_alike(scope, call, parts, call->count, terms);
    case DRAW_LOGUNIFORM:
        return read_alike(scope, call, parts, call->count, terms) && has_true_zero(scope, call, terms[0]);
    case DRAW_CUT_NORMAL:
        return read_cut_normal(scope, call, terms);
    case DRAW_NORMAL:
    case DRAW_GUMBEL:
        terms[0] = formula_number(scope, parts[0]);
        return read_spread(scope, call, terms);
    case DRAW_GAMMA:
    case DRAW_WEIBULL:
        terms[0] = formula_plain(scope, parts[0]);
        terms[1] = formula_number(scope, parts[1]);
        return terms[0] && has_true_zero(scope, call, terms[1]);
    default: {
        bool has_unit = distribution == DRAW_EXPONENTIAL || distribution == DRAW_LOGNORMAL;
        terms[0] = (has_unit ? formula_number : formula_plain)(scope, parts[0]);
        return (call->count == 1 || (terms[1] = formula_plain(scope, parts[1]))) && terms[0];
    }
    }
}

const Term *function_draw(const Scope *scope, const Syntax *call, const ValueType *expected) {
    FormulaContext *work = scope->work;
    if (work->no_chance || scope->subject || scope->lag) {
        formula_error(scope, call, "'%s' draws by chance, which cannot be done here", call->text);
        return formula_hint(scope, "draw it in a resource of its own, and name that");
    }
    Distribution distribution = call->function->code;
    distribution = distribution == DRAW_NORMAL && call->count > 2 ? DRAW_CUT_NORMAL : distribution;
    bool picks = distribution == DRAW_PICK;
    const Term **terms = ARENA_NEW(work->model->lowering->scratch, const Term *, call->count + 1);
    if (!(picks ? read_picks(scope, call, expected, terms) : read_parameters(scope, call, distribution, terms)))
        return NULL;
    const Term *like = terms[picks || distribution == DRAW_GAMMA || distribution == DRAW_WEIBULL];
    if (!like)
        return NULL;
    TermType sort = distribution == DRAW_CHANCE ? (TermType){.kind = VALUE_FLAG} : like->sort;
    Operand operand = {.index = draw_operand(distribution, work->draw_context, work->draws++)};
    const Term *draw = term_apply(work->model, TERM_SERVICE, SERVICE_DRAW, operand, sort, terms, call->count + picks);
    return sort.kind == VALUE_DATE ? term_pure(work->model, OP_FLOOR, sort, draw, NULL) : draw;
}
