#include "model/formula/decay.h"

#include "kernel/vm/decay_chain.h"
#include "model/formula/constants.h"
#include "model/formula/elements.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/trails.h"
#include "model/substances.h"

static const double NO_SOLUBILITY = 1e200;

static TermType sort_in(Model *model, const char *unit) {
    g_autofree char *why = NULL;
    return term_type_number(unit_parse(model->units, unit, &why));
}

static void read_constant(Model *model, SubstanceConstant *constant, const char *what, const char *unit) {
    if (!constant->node)
        return;
    TreeObject *root = model->tree.objects.items[0];
    FormulaContext work;
    work_open(&work, model, NULL);
    work.only_constants = what;
    work.no_chance = true;
    const Term *term =
        constant_term(&work, root, constant->node, quantity_number(model, unit, sort_in(model, unit).unit), what);
    if (term && !term_is_constant(term))
        term = constant_settle(&(Scope){&work, constant->node, root, .self = root}, syntax_of(model, constant->node),
                               term);
    work_close(&work);
    if (term_compare(model, term, OP_LESS, 0))
        diagnostics_error(model->diagnostics, constant->node->where, "%s cannot be negative", what);
    else if (term)
        constant->term =
            arena_copy(model->arena, term_derived(model, sort_in(model, unit), term_number(term)), sizeof *term);
    arena_clear(model->lowering->scratch);
}

void decay_read_constants(Model *model) {
    const Substances *all = model->tree.substances;
    for (uint32_t place = 0; all && place < all->dimension->count; place++) {
        Substance *substance = &all->items[place];
        read_constant(model, &substance->decay, "'decay'", "1/d");
        read_constant(model, &substance->solubility, "'solubility'", "mg/L");
        for (guint i = 0; substance->parents && i < substance->parents->len; i++)
            read_constant(model, &g_array_index(substance->parents, ParentSubstance, i).yield, "a yield", "1");
    }
}

static const Substance *substance_at(const Scope *scope) {
    static const uint32_t first = 0;
    static const Substance inert = {.chain = &first, .chain_length = 1};
    const Substances *all = scope_model(scope)->tree.substances;
    uint32_t place = 0;
    return all && element_place(scope->node->element, all->dimension, &place) ? &all->items[place] : &inert;
}

static const Term *constant_or(Model *model, SubstanceConstant constant, const char *unit, double otherwise) {
    return constant.term ? constant.term : term_constant(model, sort_in(model, unit), otherwise);
}

const Term *function_solubility(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)call, (void)expected;
    return constant_or(scope_model(scope), substance_at(scope)->solubility, "mg/L", NO_SOLUBILITY);
}

const Term *function_decay(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)call, (void)expected;
    return constant_or(scope_model(scope), substance_at(scope)->decay, "1/d", 0);
}

/* The part's own rate and the substance's together, in 1/d. */
static const Term *rate_of_loss(const Scope *scope, const Syntax *rate) {
    const Term *decay = function_decay(scope, NULL, NULL);
    return term_pure(scope_model(scope), OP_ADD, decay->sort, decay,
                     formula_fit(scope, rate, formula_number(scope, rate), decay->sort, "a rate of decay"));
}

static const Term *rate_of_making(Model *model, const ParentSubstance *parent) {
    const Term *decay = constant_or(model, model->tree.substances->items[parent->place].decay, "1/d", 0);
    return term_pure(model, OP_MULTIPLY, decay->sort, decay, constant_or(model, parent->yield, "1", 0));
}

static const Term *nothing(Model *model) {
    return term_constant(
        model, (TermType){.kind = VALUE_NUMBER, .unit = unit_one(model->units), .any_unit = true, .unknown = true}, 0);
}

/* Adds a share of an amount to a sum, which is NULL at first. False after an error. */
static bool add_share(Model *model, const Term **sum, const Term *amount, const Term *share) {
    if (!amount || !share)
        return false;
    if (term_is_constant(share) && !share->derivation && share->operand.number == 0)
        return true;
    const Term *product = term_pure(model, OP_MULTIPLY, amount->sort, amount, share);
    *sum = *sum ? term_pure(model, OP_ADD, amount->sort, *sum, product) : product;
    return true;
}

const Term *function_made(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    const GArray *parents = substance_at(scope)->parents;
    const Term *sum = NULL;
    for (guint i = 0; parents && i < parents->len; i++) {
        const ParentSubstance *parent = &g_array_index(parents, ParentSubstance, i);
        const Term *making = rate_of_making(model, parent);
        if (term_compare(model, making, OP_EQUAL, 0))
            continue;
        Scope there = formula_at_element(scope, model->tree.substances->dimension, parent->place);
        const Term *share =
            term_pure(model, OP_DIVIDE, sort_in(model, "1"), making, rate_of_loss(&there, call->arguments[1]));
        if (!add_share(model, &sum, formula_number(&there, call->arguments[0]), share))
            return NULL;
    }
    return sum ? sum : nothing(model);
}

/* A call of SERVICE_CHAIN. */
typedef struct {
    Operand operand;
    const Term **arguments, **amounts; /* the one runs on into the other */
    uint32_t members, count;
    bool has_constant_rates;
} Chain;

static void add_links(Model *model, const Substance *last, uint32_t member, const Term ***next) {
    const GArray *parents = member ? model->tree.substances->items[last->chain[member]].parents : NULL;
    for (guint i = 0; parents && i < parents->len; i++) {
        const ParentSubstance *parent = &g_array_index(parents, ParentSubstance, i);
        uint32_t from = 0;
        while (last->chain[from] != parent->place)
            from++;
        *(*next)++ = term_constant(model, sort_in(model, "1"), from);
        *(*next)++ = term_constant(model, sort_in(model, "1"), member);
        *(*next)++ = rate_of_making(model, parent);
    }
}

/* All but the length of time. False after an error. */
static bool read_chain(const Scope *scope, const Syntax *call, Chain *chain) {
    Model *model = scope_model(scope);
    const Substance *last = substance_at(scope);
    uint32_t parts = call->function->code & (DECAY_OF_OWN | DECAY_OF_PARENTS);
    uint32_t members = parts == DECAY_OF_OWN ? 1 : last->chain_length,
             most_links = MIN(members * members, CHAIN_MOST_LINKS);
    const Term **arguments = ARENA_NEW(model->lowering->scratch, const Term *, 1 + 2 * members + 3 * most_links);
    const Term **next = arguments + 1 + members;
    for (uint32_t i = 0; i < members; i++)
        add_links(model, last, i, &next);
    uint32_t before = (uint32_t)(next - arguments);
    *chain = (Chain){chain_operand(call->function->code & ~parts, members, (before - 1 - members) / 3),
                     arguments,
                     next,
                     members,
                     before + members,
                     true};
    for (uint32_t i = 0; i < members; i++) {
        bool is_own = i + 1 == members;
        Scope there = is_own ? *scope : formula_at_element(scope, model->tree.substances->dimension, last->chain[i]);
        arguments[1 + i] = rate_of_loss(&there, call->arguments[1]);
        next[i] = is_own && parts == DECAY_OF_PARENTS ? term_constant(model, next[0]->sort, 0)
                                                      : formula_number(&there, call->arguments[0]);
        if (!arguments[1 + i] || !next[i])
            return false;
        chain->has_constant_rates &= term_is_constant(arguments[1 + i]);
    }
    return true;
}

static const Term *call_chain(Model *model, const Chain *chain, const Term *days) {
    chain->arguments[0] = days;
    return term_apply(model, TERM_SERVICE, SERVICE_CHAIN, chain->operand, chain->amounts[chain->members - 1]->sort,
                      chain->arguments, chain->count);
}

/* With constant rates and a constant length, each member's share is worked out once. */
static const Term *fold_chain(Model *model, const Chain *chain, const Term *days) {
    Chain alone = *chain;
    alone.arguments =
        arena_copy(model->lowering->scratch, (const void *)chain->arguments, chain->count * sizeof(Term *));
    alone.amounts = alone.arguments + chain->count - chain->members;
    const Term *zero = term_constant(model, sort_in(model, "1"), 0), *one = term_constant(model, zero->sort, 1),
               *sum = NULL;
    for (uint32_t i = 0; i < chain->members; i++) {
        for (uint32_t k = 0; k < chain->members; k++)
            alone.amounts[k] = k == i ? one : zero;
        if (!add_share(model, &sum, chain->amounts[i], call_chain(model, &alone, days)))
            return NULL;
    }
    return sum ? sum : term_constant(model, chain->amounts[0]->sort, 0);
}

static Time micros_of(Model *model, const Term *length) {
    return (Time)llround(term_to_unit(model, length, unit_microsecond(model->units))->operand.number);
}

/* A part's own rate that varies, or that a resume has changed, as its mean over this length, of which the part `coming`
 * lies after now. It is in 1/d, and has the substance's rate added. NULL if the present rate serves. */
static const Term *mean_rate_of_loss(const Scope *scope, const Syntax *rate, const Term *length, const Term *coming) {
    Model *model = scope_model(scope);
    const Variable *named = formula_find(scope, rate).variable;
    Time whole = micros_of(model, length), ahead = micros_of(model, coming);
    if (named && whole > ahead && variable_is_constant(named->target))
        resource_at(model, named->target->id)->lagged = true; /* so that a resume tells of its change */
    if (!named || whole <= ahead ||
        (variable_is_constant(named->target) && !model_constant_has_changed(model, named->target->path)))
        return NULL;
    char text[TIME_TEXT_SIZE];
    Trail trail = {TRAIL_TOTAL, named->target->id, {.micros = whole - ahead}, .text = "total(decay_rate)"};
    trail.key = arena_printf(model->lowering->scratch, "total %s", duration_format(trail.length, text));
    trail_note_read(scope, named);
    trail_keep_up(scope->work, resource_at(model, trail.resource));
    const Term *decay = function_decay(scope, NULL, NULL), *sum = decay;
    TermType own = term_type_of(named->target->quantity);
    const Term *past = term_pure(model, OP_DIVIDE, own, trail_read(model, SERVICE_TOTAL, trail, own, NULL),
                                 term_constant(model, own, (double)whole));
    add_share(model, &sum, formula_fit(scope, rate, formula_number(scope, rate), decay->sort, "a rate of decay"),
              term_constant(model, sort_in(model, "1"), (double)ahead / (double)whole));
    return term_pure(model, OP_ADD, decay->sort, sum, term_to(model, past, decay->sort));
}

const Term *function_chain(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    if (call->function->code != CHAIN_LEFT &&
        (term_compare(model, rate_of_loss(scope, call->arguments[1]), OP_EQUAL, 0) ||
         (call->function->code & DECAY_OF_PARENTS && substance_at(scope)->chain_length == 1)))
        return nothing(model);
    Chain chain;
    if (!read_chain(scope, call, &chain))
        return NULL;
    TermType in_days = sort_in(model, "d"), micros = term_type_number(unit_microsecond(model->units));
    if (call->count >= 3) {
        const Term *days = formula_fit(scope, call, formula_number(scope, call->arguments[2]), in_days, "a length");
        const Term *coming =
            call->count == 4 ? formula_fit(scope, call, formula_number(scope, call->arguments[3]), in_days, "a length")
                             : NULL;
        const Term *mean =
            coming && term_is_constant(coming) && chain.members == 1 && term_is_constant(days) && scope->work->job
                ? mean_rate_of_loss(scope, call->arguments[1], days, coming)
                : NULL;
        chain.arguments[1] = mean ? mean : chain.arguments[1];
        chain.has_constant_rates &= !mean;
        return chain.has_constant_rates && term_is_constant(days) ? fold_chain(model, &chain, days)
                                                                  : call_chain(model, &chain, days);
    }
    const ProcessDraft *job = scope->work->job;
    if (!job || job->bad || job->process->trigger != TRIGGER_EVERY)
        return formula_error(scope, call, "only a process that runs on 'every' has a 'dt'");
    Term *dt = term_new(model, TERM_DT, micros);
    dt->operand.index = job->process->clock;
    scope->work->reads_dt = true;
    const Term *any_step = call_chain(model, &chain, term_to_unit(model, dt, in_days.unit));
    Duration period = job_period(model, job);
    if (!chain.has_constant_rates || period.months)
        return any_step;
    /* The last step of a run may be shorter. */
    const Term *whole = term_constant(model, micros, (double)period.micros);
    return term_if(model, term_pure(model, OP_EQUAL, (TermType){.kind = VALUE_FLAG}, dt, whole),
                   fold_chain(model, &chain, term_to_unit(model, whole, in_days.unit)), any_step);
}

const Term *function_fast_decay(const Scope *scope, const Syntax *call, const ValueType *expected) {
    static const char cause[] = "the substance decays within one of the pool's steps, but what links bring between its "
                                "ticks cannot decay before the next. Give the pool a shorter 'step', as in 'step: 1h'";
    (void)expected;
    Model *model = scope_model(scope);
    TermType plain = sort_in(model, "1");
    return term_if(model, formula_flag(scope, call->arguments[0]),
                   term_apply(model, TERM_SERVICE, SERVICE_FAIL, (Operand){.pointer = cause}, plain, NULL, 0),
                   term_constant(model, plain, 0));
}
