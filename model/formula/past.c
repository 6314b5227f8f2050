#include "model/formula/past.h"

#include "kernel/geometries.h"
#include "model/formula/calendar_rates.h"
#include "model/formula/constants.h"
#include "model/formula/emitter.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/ids.h"
#include "model/formula/names.h"
#include "model/formula/trails.h"

enum { MOST_DEPTH = 10000000 };

/* A call with too few arguments is that of a model's own table, such as one called `percentile`. */
bool syntax_is_window(const Syntax *syntax) {
    return syntax->function && syntax->function->build == function_window && syntax->count >= syntax->function->least;
}

bool syntax_reads_past(const Syntax *syntax) {
    Builtin *build = syntax->function ? syntax->function->build : NULL;
    return build == function_prev || build == function_ago || syntax_is_window(syntax);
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

const Term *function_prev(const Scope *scope, const Syntax *call, const ValueType *expected) {
    (void)expected;
    Model *model = scope_model(scope);
    Variable *named = subject_of(scope, call);
    if (call->count > 1 && call->arguments[1]->kind == SYNTAX_NUMBER && call->arguments[1]->unit) {
        formula_error(scope, call->arguments[1], "'prev' counts writes, so it takes a plain number");
        return formula_hint(scope, "'ago' goes back by a duration");
    }
    const Term *depth =
        call->count > 1 ? formula_plain(scope, call->arguments[1]) : term_constant(model, term_type_number(NULL), 1);
    if (!named || !depth)
        return NULL;
    double n = depth->operand.number;
    if (!term_is_constant(depth) || n != floor(n) || n < 1 || n > MOST_DEPTH)
        return formula_error(scope, call->arguments[1],
                             "the count of 'prev' must be a constant whole number from 1 to %d", MOST_DEPTH);
    if (depth->derivation)
        term_shapes(model, depth, "the count of 'prev'", formula_location(scope, call->arguments[1]));
    resource_at(model, named->target->id)->lagged = true;
    if (variable_is_constant(named->target) && model_constant_has_changed(model, named->target->path)) {
        if (n > 1) {
            formula_error(scope, call,
                          "'%s' has changed during the run, and a constant has no writes for 'prev' to count",
                          named->path);
            return formula_hint(scope, "go back by a duration with 'ago', or make the change in a new run");
        }
        Scope past = *scope;
        past.lag = &(Duration){.micros = 1};
        return formula_resource(&past, call->arguments[0], named);
    }
    if (variable_is_constant(named->target))
        return formula_resource(scope, call->arguments[0], named);
    if (named->target->spec->shared) {
        formula_error(scope, call, "'%s' is shared, so it has no 'prev'", call->arguments[0]->text);
        return formula_hint(scope, "read it as it is, or as it was with 'ago'");
    }
    if (!trail_note_lag(scope, call->arguments[0], named))
        return NULL;
    TermType sort = term_type_of(named->target->quantity);
    if (n > 1 || !duration_is_zero(scope->work->per)) {
        Trail trail = {TRAIL_PREV, named->target->id, .depth = (uint32_t)n,
                       .key = arena_printf(model->lowering->scratch, "prev %.0f", n)};
        return formula_through_alias(
            model, named, trail_read(model, SERVICE_LAG, trail_for_periods(scope, trail, false), sort, NULL));
    }
    Term *term = term_new(model, TERM_PREV, sort);
    term->variable = named->target;
    return formula_through_alias(model, named, term);
}

const Term *formula_constant_argument(const Scope *scope, const Syntax *syntax, const char *what) {
    Scope constant = {scope->work, scope->node, scope->object, scope->self, .in_set = scope->in_set};
    const char *outer = scope->work->only_constants;
    GPtrArray *named = scope->work->named;
    scope->work->only_constants = what;
    scope->work->named = NULL;
    const Term *term = constant_settle(&constant, syntax, formula_term(&constant, syntax, NULL));
    scope->work->only_constants = outer;
    scope->work->named = named;
    return term;
}

static bool read_length(const Scope *scope, const Syntax *call, const Syntax *syntax, DurationUse use,
                        Duration *length) {
    const char *what = arena_printf(scope_model(scope)->lowering->scratch, "the length of '%s'", call->text);
    if (!formula_duration(scope, syntax, formula_constant_argument(scope, syntax, what), what, use, length))
        return false;
    return (length->months >= 0 && length->micros >= 0) ||
           formula_error(scope, syntax, "%s must not be negative", what);
}

bool formula_window_length(const Scope *scope, const Syntax *call, Duration *length) {
    return read_length(scope, call, window_length_argument(call), DURATION_PERIOD, length);
}

bool formula_lag_length(const Scope *scope, const Syntax *call, Duration *length) {
    return read_length(scope, call, call->arguments[1], DURATION_SPAN, length);
}

const Term *function_ago(const Scope *scope, const Syntax *call, const ValueType *expected) {
    Duration lag;
    if (!formula_may_vary(scope, call) || !formula_lag_length(scope, call, &lag))
        return NULL;
    Scope past = *scope;
    past.lag = lag.months || lag.micros ? &lag : NULL;
    return formula_term(&past, call->arguments[0], expected);
}

static void spell_surface(const Surface *surface, GString *key) {
    for (size_t i = 0; i < surface->rows.count; i++)
        g_string_append_printf(key, " %.17g", surface->rows.at[i]);
    for (size_t i = 0; i < surface->columns.count; i++)
        g_string_append_printf(key, " %.17g", surface->columns.at[i]);
    for (size_t i = 0; i < surface->height * surface->width; i++)
        g_string_append_printf(key, " %.17g", surface->values[i]);
}

/* In SI units, and as words, so that a changed model still knows the window when the resource has another unit or
 * order. */
static void spell_constants(const Term *term, GString *key) {
    if (term->kind == TERM_CONSTANT && term->sort.kind == VALUE_NUMBER && term->sort.unit)
        g_string_append_printf(key, " %.15g", unit_to_si(term->operand.number, term->sort.unit));
    else if (term->kind == TERM_CONSTANT && term->sort.kind == VALUE_CATEGORY)
        g_string_append_printf(key, " %s", term->sort.category->words[(size_t)term->operand.number]);
    else if (term->kind == TERM_CONSTANT)
        g_string_append_printf(key, " %.17g", term->operand.number);
    else if (term->kind == TERM_LOAD)
        g_string_append_printf(key, " %s", term->variable->path);
    else if (term->kind == TERM_SERVICE && term->code == SERVICE_CALL)
        g_string_append_printf(key, " %s", ((const ModelFunction *)term->operand.pointer)->name);
    else if (term->kind == TERM_SERVICE && term->code == SERVICE_SURFACE)
        spell_surface(term->operand.pointer, key);
    else if (term->kind == TERM_SERVICE && term->code == SERVICE_CURVE)
        for (size_t i = 0; i < ((const Curve *)term->operand.pointer)->count; i++)
            g_string_append_printf(key, " %.17g %.17g", ((const Curve *)term->operand.pointer)->x[i],
                                   ((const Curve *)term->operand.pointer)->y[i]);
    for (uint32_t i = 0; i < term->count; i++)
        spell_constants(term->arguments[i], key);
}

/* False after reporting a total, or a criterion's window, that would leave out the time before its data begins. */
static bool has_data_in_time(const Scope *scope, const Syntax *call, const Resource *resource) {
    const FormulaContext *work = scope->work;
    const Series *series = resource->details->series;
    bool matters =
        work->is_criterion ? !window_length_argument(call) : call->function->code == WINDOW_TOTAL && work->job;
    if (!matters || !series || !series->count || resource->producers.count || formula_is_as_written(scope))
        return true;
    Time begins = MAX(work->model->plan.start, work->job ? work->job->process->from : TIME_NONE);
    if (series->times[0] < MIN(series_lapse(series, begins), work->model->plan.end))
        return true;
    char when[TIME_TEXT_SIZE];
    formula_error(scope, call, "the data of '%s' begins at %s, so '%s' would leave out the time before that",
                  resource->path, time_format(series->times[0], when), call->text);
    return formula_hint(scope, "start when the data does, or say 'as_written: true'");
}

static const Term *read_share_of_time(const Scope *scope, const Syntax *call) {
    Model *model = scope_model(scope);
    const Term *share = formula_plain(scope, call->arguments[1]);
    if (!share || (term_compare(model, share, OP_AT_LEAST, 0) && term_compare(model, share, OP_AT_MOST, 1)))
        return share;
    formula_error(scope, call->arguments[1], "the share of 'percentile' must be a constant from 0 %% to 100 %%");
    return formula_hint(scope, "write it as in 'percentile(level, 95 %)'");
}

/* The service that reads a window, given the value that stands for an empty one, if it has such a value. */
static const Term *read_trail(const Scope *scope, const Syntax *call, Trail trail, TermType sort, const Term *present) {
    Model *model = scope_model(scope);
    int function = call->function->code;
    if (function == WINDOW_PERCENTILE)
        return term_apply(model, TERM_SERVICE, SERVICE_SUMMARY, (Operand){.index = trail_share(model, trail)}, sort,
                          (const Term *[]){present, read_share_of_time(scope, call)}, 2);
    ServiceId service = present ? SERVICE_SUMMARY : function == WINDOW_TOTAL ? SERVICE_TOTAL : SERVICE_SHARE;
    return trail_read(model, service, trail, sort, present);
}

static const Term *add_window(const Scope *scope, const Syntax *call, Variable *named, Trail trail, const char *test,
                              TermType sort) {
    static const char *const kinds[] = {[TRAIL_TOTAL] = "total",
                                        [TRAIL_PERCENTILE] = "percentile",
                                        [TRAIL_LOWEST] = "lowest",
                                        [TRAIL_HIGHEST] = "highest"};
    Model *model = scope_model(scope);
    FormulaContext *work = scope->work;
    trail.resource = named->target->id;
    Resource *resource = resource_at(model, trail.resource);
    bool has_length = window_length_argument(call);
    if (has_length && !formula_window_length(scope, call, &trail.length))
        return NULL;
    if (resource_lasts_an_instant(resource)) {
        formula_error(scope, call, "'%s' lasts for an instant only, so a window over it would be all holes",
                      named->path);
        return formula_hint(scope, "give it 'valid', or a clock in place of 'on_demand'");
    }
    if (!has_data_in_time(scope, call, resource) ||
        !formula_reads_periods(scope, call, named->target, &trail.by_period))
        return NULL;
    char length[TIME_TEXT_SIZE];
    trail.key = has_length
                    ? arena_printf(model->lowering->scratch, "%s %s%s", kinds[trail.kind],
                                   duration_format(trail.length, length), test)
                    : arena_printf(model->lowering->scratch, "%s for '%s'%s", kinds[trail.kind], work->owner, test);
    const char *text = arena_text(model->lowering->scratch, scope->node->text + call->offset, call->length);
    trail.text = array_share(model, text, call->length + 1);
    trail_note_read(scope, named);
    if (resource->answerable || (resource->supply == SUPPLY_TIMED && isnan(resource->initial)))
        trail_keep_up(work, resource);
    int function = call->function->code;
    Duration period = has_length ? trail.length : work->job ? job_period(model, work->job) : work->per;
    if (function == WINDOW_TOTAL && !formula_adds_up(scope, call->arguments[0], period))
        return NULL;

    const Term *present = NULL;
    if (function != WINDOW_TOTAL && function != WINDOW_SHARE) {
        present = formula_staged(work, NULL, named->target);
        /* A module's state has moved on, so its activation cannot be started again for a value that is found wanting.
         */
        if (!present && work->after_module && resource->supply >= SUPPLY_TIMED && isnan(resource->initial))
            g_array_append_val(work->needs, trail.resource);
        present = present ? present : term_constant(model, sort, NAN);
    }
    bool moves = formula_follows_stocks(scope, named->target);
    trail = trail_for_periods(scope, trail, moves || resource->supply == SUPPLY_STOCK);
    const Term *term = read_trail(scope, call, trail, sort, present);
    if (term && !has_length)
        g_array_append_val(work->restarts, term->operand.index);
    /* The total of a formula is that of its rows, as in a balance. */
    if (!moves || function > WINDOW_TOTAL || (function == WINDOW_TOTAL && resource->supply != SUPPLY_STOCK))
        return term;
    /* A stock moves from the amount at which a step begins to that at which it ends, and so each counts for half. */
    trail.by_period = true;
    term = term_pure(model, OP_ADD, sort, term, read_trail(scope, call, trail, sort, present));
    return term_pure(model, OP_DIVIDE, sort, term, term_constant(model, sort, 2));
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
    term_shapes(model, test, "what 'share' counts", formula_location(scope, call->arguments[0]));
    Trail trail = {TRAIL_TOTAL, .test = emitter_result(model, test)};
    return trail.test.shape
               ? add_window(scope, call, subject, trail, key->str, term_type_number(unit_one(model->units)))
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
    TermType sort = term_type_of(named->target->quantity);
    if (sort.kind != VALUE_NUMBER) {
        formula_error(scope, call->arguments[0], "'%s' takes a number, but this is %s", call->text,
                      term_type_describe(model, sort));
        return formula_hint(scope, "'share' gives the fraction of the time for which a condition held");
    }
    if (function != WINDOW_TOTAL) {
        Trail trail = {.kind = function == WINDOW_MEAN         ? TRAIL_TOTAL
                               : function == WINDOW_LOWEST     ? TRAIL_LOWEST
                               : function == WINDOW_PERCENTILE ? TRAIL_PERCENTILE
                                                               : TRAIL_HIGHEST};
        return formula_through_alias(model, named, add_window(scope, call, named, trail, "", sort));
    }
    if (unit_is_reading(sort.unit)) {
        formula_error(scope, call, "a reading in %s has no true zero, so it has no total", unit_name(sort.unit));
        return formula_hint(scope, "for degree-days, total a resource that is 'air - 0 degC'");
    }
    const Unit *unit = unit_multiply(model->units, sort.unit, unit_microsecond(model->units));
    return add_window(scope, call, named, (Trail){.kind = TRAIL_TOTAL}, "",
                      (TermType){.kind = VALUE_NUMBER,
                                 .unit = unit,
                                 .derived = true,
                                 .temperature = term_temperature(model, term_new(model, TERM_LOAD, sort))});
}
