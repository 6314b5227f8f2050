#include "model/formula/trails.h"

#include "model/formula/ids.h"

uint32_t trail_share(Model *model, Trail trail) {
    Lowering *lowering = model->lowering;
    if (trail.by_period)
        trail.key = arena_printf(lowering->scratch, "%s by periods", trail.key);
    char *key = g_strdup_printf("%u %s", trail.resource, trail.key);
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(lowering->trail_set, key)) - 1;
    if (id == NO_ID) {
        id = lowering->trails->len;
        trail.key = array_share(model, trail.key, strlen(trail.key) + 1);
        g_array_append_val(lowering->trails, trail);
        ids_add(model, &resource_at(model, trail.resource)->trails, id);
    }
    g_hash_table_insert(lowering->trail_set, key, GUINT_TO_POINTER(id + 1));
    return id;
}

void trail_keep_up(const FormulaContext *work, Resource *resource) {
    resource->upkeep = MAX(resource->upkeep, work->in_call ? UPKEEP_IF_POSSIBLE : UPKEEP_ALWAYS);
}

void trail_note_read(const Scope *scope, const Variable *named) {
    scope->work->reads_clock = true;
    g_array_append_val(scope->work->reads, named->target->id);
    if (scope->work->named)
        g_ptr_array_add(scope->work->named, (void *)named->quantity);
}

/* A lasting on-demand value is kept up for another process's lag, or that would show how often it was needed. One that
 * lasts for an instant cannot be, and only its own process may count on the last one. False after reporting. */
bool trail_note_lag(const Scope *scope, const Syntax *syntax, const Variable *named) {
    Resource *resource = resource_at(scope_model(scope), named->target->id);
    trail_note_read(scope, named);
    bool own = false;
    for (uint32_t i = 0; scope->work->job && i < resource->producers.count; i++)
        own |= resource->producers.items[i] == scope->work->job->id;
    if (resource_lasts_an_instant(resource) && (!own || scope->lag) && !formula_is_as_written(scope) &&
        !node_as_written(named->target->member->spec)) {
        formula_error(scope, syntax, "'%s' lasts for an instant only, so its past would be whatever was last needed",
                      syntax->text);
        return formula_hint(scope, "give it 'valid', or a clock in place of 'on_demand'");
    }
    if (resource->supply == SUPPLY_LASTING && resource->producers.count && !resource_lasts_an_instant(resource) && !own)
        trail_keep_up(scope->work, resource);
    return true;
}

const Term *trail_read(Model *model, ServiceId service, Trail trail, TermType sort, const Term *argument) {
    return term_apply(model, TERM_SERVICE, service, (Operand){.index = trail_share(model, trail)}, sort, &argument,
                      argument != NULL);
}

Trail trail_for_periods(const Scope *scope, Trail trail, bool closes) {
    char per[TIME_TEXT_SIZE];
    if (duration_is_zero(scope->work->per))
        return trail;
    trail.per = scope->work->per;
    trail.per_from = scope_model(scope)->plan.start;
    trail.closes = closes;
    trail.key = arena_printf(scope_model(scope)->lowering->scratch, "%s per %s%s", trail.key,
                             duration_format(trail.per, per), closes ? " closed" : "");
    return trail;
}

const Term *formula_at_period_end(const Scope *scope, const Syntax *syntax, const Term *last, bool closes) {
    if (!trail_note_lag(scope, syntax, last->variable))
        return NULL;
    Trail trail = trail_for_periods(scope, (Trail){TRAIL_AGO, last->variable->id, .key = "last"}, closes);
    return trail_read(scope_model(scope), SERVICE_LAG, trail, last->sort, last);
}

const Term *formula_lagged(const Scope *scope, const Syntax *syntax, Variable *named) {
    Model *model = scope_model(scope);
    char length[TIME_TEXT_SIZE];
    if (!trail_note_lag(scope, syntax, named))
        return NULL;
    Trail trail = {TRAIL_AGO, named->target->id, *scope->lag,
                   .key = arena_printf(model->lowering->scratch, "ago %s", duration_format(*scope->lag, length))};
    return formula_through_alias(model, named,
                                 trail_read(model, SERVICE_LAG, trail_for_periods(scope, trail, false),
                                            term_type_of(named->target->quantity), NULL));
}
