/* What a pool's outlets would ask for if it were full. A pump that was off when a step began would have started on the
 * way up, had the step been shorter, so the formulas between the volume and the demands are read once more with the
 * capacity in place of the volume. */
#include "base/home.h"
#include "model/formula/formula.h"
#include "model/formula/names.h"
#include "model/formula/water.h"

enum { MOST_PROCESSES_SEARCHED = 500, MOST_FORMULAS_REPEATED = 16 };

typedef struct {
    Model *model;
    const Variable *volume;
    GHashTable *follows; /* by process: whether it follows the volume */
    GPtrArray *between;  /* those that do, each after its inputs */
} Controls;

static bool any_follows(Controls *controls, Ids resources);

static bool condition_follows(Controls *controls, uint32_t condition) {
    return condition != NO_ID && any_follows(controls, condition_at(controls->model, condition)->reads);
}

/* A process with a clock of its own would act no sooner in a shorter step, and another part has its own volume. */
static bool may_follow(const Controls *controls, const ProcessDraft *job) {
    const char *file = job->process->where.file;
    Trigger trigger = job->process->trigger;
    return trigger != TRIGGER_WAIT && trigger != TRIGGER_AT && !node_get(job->spec, "every") &&
           (job->object == controls->volume->object || !file || !g_str_has_prefix(file, HOME_PREFIX));
}

static bool process_follows(Controls *controls, ProcessDraft *job) {
    void *known = NULL;
    if (g_hash_table_lookup_extended(controls->follows, job, NULL, &known) || !may_follow(controls, job) ||
        g_hash_table_size(controls->follows) == MOST_PROCESSES_SEARCHED)
        return known;
    g_hash_table_insert(controls->follows, job, NULL);
    bool follows = condition_follows(controls, job->process->condition);
    for (const Step *step = job->process->steps; step < job->process->steps + job->process->step_count; step++) {
        follows |= any_follows(controls, step->reads);
        follows |= condition_follows(controls, step->until);
        follows |= condition_follows(controls, step->unless);
    }
    if (follows) {
        g_hash_table_insert(controls->follows, job, job);
        g_ptr_array_add(controls->between, job);
    }
    return follows;
}

static bool any_follows(Controls *controls, Ids resources) {
    bool follows = false;
    for (uint32_t i = 0; i < resources.count; i++) {
        Ids producers = resource_at(controls->model, resources.items[i])->producers;
        follows |= resources.items[i] == controls->volume->id;
        for (uint32_t p = 0; p < producers.count; p++)
            follows |= process_follows(controls, job_at(controls->model, producers.items[p]));
    }
    return follows;
}

/* Whether its formulas mean the same in another process. */
static bool can_be_repeated(const ProcessDraft *job) {
    const Step *step = job->process->steps;
    if (!step->has_formulas || step->writes_shared || node_get(job->spec, "from") || node_get(job->spec, "to") ||
        (job->process->trigger != TRIGGER_EVERY && job->process->trigger != TRIGGER_ON_DEMAND))
        return false;
    const Shape *shape = step->program.shape;
    for (const Instruction *at = shape->instructions; at < shape->instructions + shape->count; at++)
        if (at->operation == OP_SERVICE && (at->c == SERVICE_DRAW || at->c == SERVICE_ELAPSED))
            return false;
    return true;
}

/* The resource whose last write or last step the term reads, or NULL. That past would be nearer in a shorter step. */
static const Variable *recalled_by(const Model *model, const Term *term, const ProcessDraft *job) {
    if (term->kind == TERM_PREV)
        return term->variable;
    if (term->kind != TERM_SERVICE || (term->code != SERVICE_LAG && term->code != SERVICE_SUMMARY))
        return NULL;
    const Trail *trail = trail_at(model, term->operand.index);
    return duration_mean_micros(trail->length) <= duration_mean_micros(job_period(model, job))
               ? model->lowering->variables->pdata[trail->resource]
               : NULL;
}

/* The term in a pool that has been full for some steps. `known` has the terms that have been done. */
static const Term *with_full_past(FormulaContext *work, const Term *term, GHashTable *known) {
    const Term *done = g_hash_table_lookup(known, term);
    if (!term || done)
        return done;
    const Variable *recalled = recalled_by(work->model, term, work->job);
    done = recalled ? formula_staged(work, NULL, recalled) : NULL;
    if (done) {
        done = term_as(work->model, done, term->sort);
    } else {
        Arena *scratch = work->model->lowering->scratch;
        Term *copy = arena_copy(scratch, term, sizeof *term);
        copy->arguments = ARENA_NEW(scratch, const Term *, term->count + 1);
        done = term;
        for (uint32_t i = 0; i < term->count; i++)
            if ((copy->arguments[i] = with_full_past(work, term->arguments[i], known)) != term->arguments[i])
                done = copy;
    }
    g_hash_table_insert(known, (void *)term, (void *)done);
    return done;
}

static bool repeat(FormulaContext *work, const ProcessDraft *job, const Target *target) {
    const Variable *result = target->variable ? target->variable->target : NULL;
    const Term *term = result ? formula_read_as(work, job->object, target->node, target->variable->quantity, "a result")
                              : formula_read(work, job->object, target->node, NULL);
    if (result)
        term = resource_at(work->model, result->id)->details->series
                   ? NULL
                   : term_to(work->model, term, term_type_of(result->quantity));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < work->staged->len; i++) {
        const Term *staged = g_array_index(work->staged, Staged, i).term;
        g_hash_table_insert(known, (void *)staged, (void *)staged);
    }
    term = with_full_past(work, term, known);
    g_array_append_vals(work->staged, &(Staged){result ? NULL : target->port, result, term}, 1);
    return term;
}

/* Stages the capacity for the volume, and all that follows from it. False if that cannot be done. */
static bool stage_full_pool(const Scope *scope, const Syntax *call, const Controls *controls) {
    Model *model = controls->model;
    const Member *capacity = tree_member(controls->volume->object->resources, "capacity");
    const Term *full =
        term_to(model, formula_resource(scope, call, capacity->bound), term_type_of(controls->volume->quantity));
    g_array_append_vals(scope->work->staged, &(Staged){NULL, controls->volume, full}, 1);
    uint32_t formulas = 0;
    for (guint i = 0; full && i < controls->between->len; i++) {
        const ProcessDraft *job = controls->between->pdata[i];
        if (!can_be_repeated(job) || (formulas += job->drafts->target_count) > MOST_FORMULAS_REPEATED)
            return false;
        for (uint32_t t = 0; t < job->drafts->target_count; t++)
            if (!repeat(scope->work, job, &job->drafts->targets[t]))
                return false;
    }
    return full;
}

const Term *function_when_full(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    const TreeObject *pool = scope->self->parent;
    if (!pool || pool->water != WATER_POOL || !model->tree.is_compiled)
        return formula_number(scope, call->arguments[0]);
    g_autoptr(GHashTable) follows = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) between = g_ptr_array_new();
    Controls controls = {model, ((const Variable *)tree_member(pool->resources, "volume")->bound)->target, follows,
                         between};
    for (uint32_t i = 0; controls.volume->object == pool && i < scope->self->children.count; i++) {
        const Member *demand = tree_member(scope->self->children.items[i]->resources, "demand");
        if (demand)
            any_follows(&controls, (Ids){&((const Variable *)demand->bound)->target->id, 1});
    }
    if (!between->len)
        return formula_number(scope, call->arguments[0]);
    guint staged = scope->work->staged->len;
    bool quiet = model->lowering->quiet;
    model->lowering->quiet = true;
    const Term *seen = stage_full_pool(scope, call, &controls) ? formula_number(scope, call->arguments[0]) : NULL;
    model->lowering->quiet = quiet;
    g_array_set_size(scope->work->staged, staged);
    return seen ? seen : formula_number(scope, call->arguments[1]);
}

const Term *function_false_spill(const Scope *scope, const Syntax *call, const ValueType *expected) {
    static const char cause[] = "the pool has spilled over 1 % of its inflow that its outlets would have taken in "
                                "shorter steps. Give the pool a shorter 'step', as in 'step: 15min'";
    (void)expected;
    Model *model = scope_model(scope);
    TermType plain = term_type_number(unit_one(model->units));
    const Variable *turnover = names_find(model, scope->self, (const char *const[]){"turnover"}, 1).variable;
    if (turnover && turnover->target && isinf(resource_at(model, turnover->target->id)->high))
        return term_constant(model, plain, 0);
    return term_if(model, formula_flag(scope, call->arguments[0]),
                   term_apply(model, TERM_SERVICE, SERVICE_FAIL, (Operand){.pointer = cause}, plain, NULL, 0),
                   term_constant(model, plain, 0));
}
