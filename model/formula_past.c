/* prev, ago and the windows: the trails that they need, and what must be kept up for them. */
#include "model/emitter.h"

enum { MOST_DEPTH = 10000000 };

bool syntax_reads_past(const Syntax *syntax) {
    Builtin *build = syntax->function ? syntax->function->build : NULL;
    return build == function_prev || build == function_ago || build == function_window;
}

uint32_t trail_share(Model *model, Trail trail) {
    Lowering *lowering = model->lowering;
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

static void keep_up(const Work *work, Resource *resource) {
    resource->upkeep = MAX(resource->upkeep, work->in_call ? UPKEEP_IF_POSSIBLE : UPKEEP_ALWAYS);
}

static bool lasts_an_instant(const Resource *resource) {
    return resource->supply == SUPPLY_LASTING && resource->lasts.micros == 1;
}

static void note_read(const Scope *scope, const Variable *named) {
    scope->work->reads_clock = true;
    g_array_append_val(scope->work->reads, named->target->id);
    if (scope->work->named)
        g_ptr_array_add(scope->work->named, (void *)named->quantity);
}

/* A lasting on-demand value is kept up for another process's lag, or that would show how often it was needed. */
static void note_lag(const Scope *scope, const Syntax *syntax, const Variable *named) {
    Model *model = scope_model(scope);
    Resource *resource = resource_at(model, named->target->id);
    note_read(scope, named);
    bool own = false;
    for (uint32_t i = 0; scope->work->job && i < resource->producers.count; i++)
        own |= resource->producers.items[i] == scope->work->job->id;
    if (lasts_an_instant(resource) && !model->lowering->quiet) {
        diagnostics_warning(model->diagnostics, formula_location(scope, syntax),
                            "'%s' lasts for an instant only, so its past is whatever was last needed", syntax->text);
        diagnostics_hint(model->diagnostics, "give it 'valid', or a clock in place of 'on_demand'");
    } else if (resource->supply == SUPPLY_LASTING && resource->producers.count && !lasts_an_instant(resource) && !own) {
        keep_up(scope->work, resource);
    }
}

/* The resource that is a function's first argument. */
static Variable *subject_of(const Scope *scope, const Syntax *call) {
    const Syntax *name = call->arguments[0];
    if (!formula_may_vary(scope, call))
        return NULL;
    Found found = name->kind == SYNTAX_NAME ? formula_find(scope, name) : (Found){0};
    if (found.variable)
        return found.variable->target && found.variable->quantity && found.variable->target->quantity ? found.variable
                                                                                                      : NULL;
    if (name->kind != SYNTAX_NAME || formula_term(scope, name, NULL)) {
        formula_error(scope, name, "'%s' takes the name of a resource", call->text);
        formula_hint(scope, "give this formula a resource of its own");
    }
    return NULL;
}

static const Term *read_trail(Model *model, ServiceId service, Trail trail, Sort sort, const Term *argument) {
    return term_apply(model, TERM_SERVICE, service, (Operand){.index = trail_share(model, trail)}, sort, &argument,
                      argument != NULL);
}

const Term *function_prev(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    Variable *named = subject_of(scope, call);
    if (call->count > 1 && call->arguments[1]->kind == SYNTAX_NUMBER && call->arguments[1]->unit) {
        formula_error(scope, call->arguments[1], "'prev' counts writes, so it takes a plain number");
        return formula_hint(scope, "'ago' goes back by a duration");
    }
    const Term *depth =
        call->count > 1 ? formula_plain(scope, call->arguments[1]) : term_constant(model, sort_number(NULL), 1);
    if (!named || !depth)
        return NULL;
    double n = depth->operand.number;
    if (!term_is_constant(depth) || n != floor(n) || n < 1 || n > MOST_DEPTH)
        return formula_error(scope, call->arguments[1],
                             "the count of 'prev' must be a constant whole number from 1 to %d", MOST_DEPTH);
    resource_at(model, named->target->id)->lagged = true;
    if (variable_is_constant(named->target))
        return formula_resource(scope, call->arguments[0], named);
    if (named->target->spec->shared) {
        formula_error(scope, call, "'%s' is shared, so it has no 'prev'", call->arguments[0]->text);
        return formula_hint(scope, "read it as it is, or as it was with 'ago'");
    }
    note_lag(scope, call->arguments[0], named);
    Sort sort = sort_of(named->target->quantity);
    if (n > 1) {
        Trail trail = {TRAIL_PREV, named->target->id, .depth = (uint32_t)n,
                       .key = arena_printf(model->lowering->scratch, "prev %.0f", n)};
        return formula_through_alias(model, named, read_trail(model, SERVICE_LAG, trail, sort, NULL));
    }
    Term *term = term_new(model, TERM_PREV, sort);
    term->variable = named->target;
    return formula_through_alias(model, named, term);
}

static bool read_length(const Scope *scope, const Syntax *call, DurationUse use, Duration *length) {
    Model *model = scope_model(scope);
    const Syntax *syntax = call->arguments[1];
    Scope constant = {scope->work, scope->node, scope->object, scope->self, .in_set = scope->in_set};
    const char *outer = scope->work->only_constants,
               *what = arena_printf(model->lowering->scratch, "the length of '%s'", call->text);
    GPtrArray *named = scope->work->named;
    scope->work->only_constants = what;
    scope->work->named = NULL;
    const Term *term = constant_settle(&constant, syntax, formula_term(&constant, syntax, NULL));
    scope->work->only_constants = outer;
    scope->work->named = named;
    if (!formula_duration(scope, syntax, term, what, use, length))
        return false;
    return (length->months >= 0 && length->micros >= 0) ||
           formula_error(scope, syntax, "%s must not be negative", what);
}

const Term *formula_lagged(const Scope *scope, const Syntax *syntax, Variable *named) {
    Model *model = scope_model(scope);
    char length[TIME_TEXT_SIZE];
    note_lag(scope, syntax, named);
    Trail trail = {TRAIL_AGO, named->target->id, *scope->lag,
                   .key = arena_printf(model->lowering->scratch, "ago %s", duration_format(*scope->lag, length))};
    return formula_through_alias(model, named,
                                 read_trail(model, SERVICE_LAG, trail, sort_of(named->target->quantity), NULL));
}

const Term *function_ago(const Scope *scope, const Syntax *call, const ValueType *expected) {
    Duration lag;
    if (!formula_may_vary(scope, call) || !read_length(scope, call, DURATION_SPAN, &lag))
        return NULL;
    Scope past = *scope;
    past.lag = lag.months || lag.micros ? &lag : NULL;
    return formula_term(&past, call->arguments[0], expected);
}

/* In SI units, and as words, so that a changed model still knows the window when the resource has another unit or
 * order. */
static void spell_constants(const Term *term, GString *key) {
    if (term->kind == TERM_CONSTANT && term->sort.kind == VALUE_NUMBER && term->sort.unit)
        g_string_append_printf(key, " %.15g", unit_to_si(term->operand.number, term->sort.unit));
    else if (term->kind == TERM_CONSTANT && term->sort.category)
        g_string_append_printf(key, " %s", term->sort.category->words[(size_t)term->operand.number]);
    else if (term->kind == TERM_CONSTANT)
        g_string_append_printf(key, " %.17g", term->operand.number);
    else if (term->kind == TERM_LOAD)
        g_string_append_printf(key, " %s", term->variable->path);
    else if (term->kind == TERM_SERVICE && term->code == SERVICE_CURVE)
        for (size_t i = 0; i < ((const Curve *)term->operand.pointer)->count; i++)
            g_string_append_printf(key, " %.17g %.17g", ((const Curve *)term->operand.pointer)->x[i],
                                   ((const Curve *)term->operand.pointer)->y[i]);
    for (uint32_t i = 0; i < term->count; i++)
        spell_constants(term->arguments[i], key);
}

static void warn_of_calendar(const Scope *scope, const Syntax *call, const Variable *named, Duration length) {
    Model *model = scope_model(scope);
    const Job *job = scope->work->job;
    if (call->count == 1 && job && job->process.trigger == TRIGGER_EVERY && !job->bad)
        length = clock_at(model, job->process.clock)->period;
    if (length.months && !model->lowering->quiet)
        warn_of_calendar_rate(model, formula_location(scope, call), named->quantity->unit);
}

static const Term *add_window(const Scope *scope, const Syntax *call, Variable *named, Trail trail, const char *test,
                              Sort sort) {
    static const char *const kinds[] = {
        [TRAIL_TOTAL] = "total", [TRAIL_LOWEST] = "lowest", [TRAIL_HIGHEST] = "highest"};
    Model *model = scope_model(scope);
    Work *work = scope->work;
    trail.resource = named->target->id;
    Resource *resource = resource_at(model, trail.resource);
    if (call->count > 1 && !read_length(scope, call, DURATION_PERIOD, &trail.length))
        return NULL;
    if (lasts_an_instant(resource)) {
        formula_error(scope, call, "'%s' lasts for an instant only, so a window over it would be all holes",
                      named->path);
        return formula_hint(scope, "give it 'valid', or a clock in place of 'on_demand'");
    }
    char length[TIME_TEXT_SIZE];
    trail.key = call->count > 1
                    ? arena_printf(model->lowering->scratch, "%s %s%s", kinds[trail.kind],
                                   duration_format(trail.length, length), test)
                    : arena_printf(model->lowering->scratch, "%s for '%s'%s", kinds[trail.kind], work->owner, test);
    const char *text = arena_text(model->lowering->scratch, scope->node->text + call->offset, call->length);
    trail.text = array_share(model, text, call->length + 1);
    note_read(scope, named);
    if (work->is_criterion && call->count == 1)
        warn_of_unseen_initial(scope, call, resource);
    if (resource->answerable || (resource->supply == SUPPLY_TIMED && isnan(resource->initial)))
        keep_up(work, resource);
    int function = call->function->code;
    if (function == WINDOW_TOTAL)
        warn_of_calendar(scope, call, named, trail.length);

    const Term *present = NULL;
    if (function != WINDOW_TOTAL && function != WINDOW_SHARE) {
        present = formula_staged(work, NULL, named->target);
        /* A module's state has moved on, so its activation cannot be started again for a value that is found wanting.
         */
        if (!present && work->after_module && resource->supply >= SUPPLY_TIMED && isnan(resource->initial))
            g_array_append_val(work->needs, trail.resource);
        present = present ? present : term_constant(model, sort, NAN);
    }
    const Term *term = read_trail(model,
                                  present                    ? SERVICE_SUMMARY
                                  : function == WINDOW_TOTAL ? SERVICE_TOTAL
                                                             : SERVICE_SHARE,
                                  trail, sort, present);
    if (call->count == 1)
        g_array_append_val(work->restarts, term->operand.index);
    return term;
}

static const Term *share(const Scope *scope, const Syntax *call) {
    Model *model = scope_model(scope);
    Variable *subject = NULL;
    if (!formula_may_vary(scope, call))
        return NULL;
    Scope inner = *scope;
    inner.subject = &subject;
    guint first_read = scope->work->reads->len;
    const Term *test = formula_flag(&inner, call->arguments[0]);
    if (!test)
        return NULL;
    /* A resource that `--set` has made a constant is still the one that is compared. */
    if (!subject && scope->work->reads->len > first_read)
        subject =
            g_ptr_array_index(model->lowering->variables, g_array_index(scope->work->reads, uint32_t, first_read));
    if (!subject)
        return formula_error(scope, call->arguments[0],
                             "'share' compares one resource with constants, and there is none here");
    g_autoptr(GString) key = g_string_new(" of ");
    g_string_append_len(key, scope->node->text + call->arguments[0]->offset, call->arguments[0]->length);
    spell_constants(test, key);
    Trail trail = {TRAIL_TOTAL, .test = emitter_result(model, test)};
    return trail.test.shape ? add_window(scope, call, subject, trail, key->str, sort_number(unit_one(model->units)))
                            : NULL;
}

const Term *function_window(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    int function = call->function->code;
    if (function == WINDOW_SHARE)
        return share(scope, call);
    Variable *named = subject_of(scope, call);
    if (!named)
        return NULL;
    Sort sort = sort_of(named->target->quantity);
    if (sort.kind != VALUE_NUMBER) {
        formula_error(scope, call->arguments[0], "'%s' takes a number, but this is %s", call->text,
                      sort_describe(model, sort));
        return formula_hint(scope, "'share' gives the fraction of the time for which a condition held");
    }
    if (function != WINDOW_TOTAL) {
        Trail trail = {.kind = function == WINDOW_MEAN     ? TRAIL_TOTAL
                               : function == WINDOW_LOWEST ? TRAIL_LOWEST
                                                           : TRAIL_HIGHEST};
        return formula_through_alias(model, named, add_window(scope, call, named, trail, "", sort));
    }
    if (unit_is_reading(sort.unit)) {
        formula_error(scope, call, "a reading in %s has no true zero, so it has no total", unit_name(sort.unit));
        return formula_hint(scope, "for degree-days, total a resource that is 'air - 0 degC'");
    }
    const Unit *unit = unit_multiply(model->units, sort.unit, unit_microsecond(model->units));
    return add_window(
        scope, call, named, (Trail){.kind = TRAIL_TOTAL}, "",
        (Sort){VALUE_NUMBER, unit, .derived = true, .warmth = term_warmth(model, term_new(model, TERM_LOAD, sort))});
}
