#include "model/formula/names.h"

#include "model/formula/constants.h"
#include "model/formula/elements.h"
#include "model/formula/kelvins.h"
#include "model/formula/root_keys.h"
#include "model/formula/shape_constants.h"
#include "model/formula/trails.h"

static uint32_t find_local(const FormulaContext *work, const char *name) {
    return work->job ? job_find_local(work->job, name) : NO_ID;
}

bool formula_may_be_word(const Scope *scope, const Syntax *syntax) {
    if (syntax_is_if(syntax))
        return formula_may_be_word(scope, syntax->arguments[1]) && formula_may_be_word(scope, syntax->arguments[2]);
    if (syntax->kind != SYNTAX_NAME || syntax->name_count > 1 || formula_staged(scope->work, syntax->text, NULL) ||
        find_local(scope->work, syntax->text) != NO_ID || formula_dimension(scope, syntax))
        return false;
    const Variable *variable = formula_find(scope, syntax).variable;
    return !variable || (variable->quantity && variable->quantity->type.kind < VALUE_CATEGORY);
}

static const Term *constant_resource(const Scope *scope, Variable *variable) {
    Model *model = scope_model(scope);
    if (!variable_evaluate(model, variable))
        return NULL;
    if (!variable->drawn)
        return term_derived(model, term_type_of(variable->quantity), (Derived){variable->value, variable->derivation});
    Term *term = term_new(model, TERM_LOAD, term_type_of(variable->quantity));
    term->variable = variable;
    return term;
}

/* False after reporting an estimate that would stand in for data. An on-demand process may run for the sake of another
 * of its outputs, and what it gives a resource that has a value is then thrown away. */
static bool is_kept(const Scope *scope, const Syntax *name, const Resource *output) {
    const ProcessDraft *job = scope->work->job;
    if (!job || job->process->trigger != TRIGGER_ON_DEMAND || !output->details->series || formula_is_as_written(scope))
        return true;
    uint32_t outputs = 0;
    for (uint32_t i = 0; i < job->drafts->target_count; i++)
        outputs += job->drafts->targets[i].variable != NULL;
    if (outputs < 2)
        return true;
    formula_error(scope, name, "this would be the estimate above, even while '%s' has data", output->path);
    return formula_hint(scope, "to read the data too, move this formula to a process of its own; for the estimate "
                               "alone, keep that in a temporary");
}

static const Term *present_value(const Scope *scope, const Syntax *syntax, Variable *variable) {
    Model *model = scope_model(scope);
    FormulaContext *work = scope->work;
    if (scope->subject && (!*scope->subject || *scope->subject == variable)) {
        *scope->subject = variable;
        return term_new(model, TERM_LOCAL, term_type_of(variable->quantity));
    }
    if (!formula_may_vary(scope, syntax))
        return NULL;
    const Term *staged = formula_staged(work, NULL, variable);
    if (staged)
        return is_kept(scope, syntax, resource_at(model, variable->id)) ? staged : NULL;
    bool is_summary = false;
    if (!formula_reads_periods(scope, syntax, variable, &is_summary))
        return NULL;
    bool moves = formula_follows_stocks(scope, variable) || resource_at(model, variable->id)->supply == SUPPLY_STOCK;
    if (resource_at(model, variable->id)->supply >= SUPPLY_TIMED)
        g_array_append_val(work->needs, variable->id);
    Term *term = term_new(model, TERM_LOAD, term_type_of(variable->quantity));
    term->variable = variable;
    return duration_is_zero(work->per) ? term : formula_at_period_end(scope, syntax, term, is_summary || moves);
}

const Term *formula_resource(const Scope *scope, const Syntax *syntax, Variable *named) {
    Model *model = scope_model(scope);
    Variable *variable = named->target;
    if (!variable || !variable->quantity || !named->quantity)
        return NULL;
    g_array_append_val(scope->work->reads, variable->id);
    if (scope->work->named)
        g_ptr_array_add(scope->work->named, (void *)named->quantity);
    if (scope->lag)
        resource_at(model, variable->id)->lagged = true;
    bool has_past = scope->lag && !scope->work->only_constants && model_constant_has_changed(model, variable->path);
    bool is_constant = variable_is_constant(variable) && !has_past;
    if (scope->lag && !is_constant)
        return formula_lagged(scope, syntax, named);
    const Term *term = is_constant ? constant_resource(scope, variable) : present_value(scope, syntax, variable);
    const Unit *unit = named->quantity == variable->quantity ? NULL : named->quantity->unit;
    if (term && unit && unit_is_reading(unit))
        term = formula_may_store(scope, syntax, term, unit) ? formula_as_temperature(scope, syntax, term) : NULL;
    return formula_through_alias(model, named, term);
}

static const Term *local_value(const Scope *scope, const Syntax *syntax, uint32_t index) {
    Model *model = scope_model(scope);
    if (!formula_may_vary(scope, syntax))
        return NULL;
    const Local *local = &scope->work->job->process->locals[index];
    if (!local->type)
        return NULL;
    Term *term = term_new(model, TERM_LOCAL, term_type_of(quantity_of(local->type)));
    term->operand.index = index;
    term->unbounded = strcmp(local->name, "remaining") == 0; /* of a wait for ever */
    scope->work->reads_local = true;
    if (scope->work->named)
        g_ptr_array_add(scope->work->named, (void *)local->type);
    return term;
}

/* In the largest unit that divides the period, so that a whole step is a whole number and products with it are exact.
 */
static const Term *step_length(const Scope *scope, const Syntax *syntax) {
    Model *model = scope_model(scope);
    const ProcessDraft *job = scope->work->job;
    if (!job || job->process->trigger != TRIGGER_EVERY) {
        formula_error(scope, syntax, "only a process that runs on 'every' has a 'dt'");
        return formula_hint(scope, "'elapsed' is the time since a process last ran");
    }
    if (job->bad)
        return NULL;
    Duration period = clock_at(model, job->process->clock)->period;
    const char *name = period.micros % TIME_DAY == 0      ? "d"
                       : period.micros % TIME_HOUR == 0   ? "h"
                       : period.micros % TIME_MINUTE == 0 ? "min"
                                                          : "s";
    g_autofree char *why = NULL;
    Term *term = term_new(model, TERM_DT, term_type_number(unit_microsecond(model->units)));
    term->operand.index = job->process->clock;
    scope->work->reads_dt = true;
    return term_to_unit(model, term, unit_parse(model->units, name, &why));
}

static const Term *clock_value(const Scope *scope, const Syntax *syntax) {
    Model *model = scope_model(scope);
    if (!formula_may_vary(scope, syntax))
        return NULL;
    scope->work->reads_clock = true;
    if (syntax_is_word(syntax, "time"))
        return term_new(model, TERM_TIME, (TermType){.kind = VALUE_DATE});
    if (syntax_is_word(syntax, "dt"))
        return step_length(scope, syntax);
    if (!scope->work->job && !scope->work->has_process)
        return formula_error(scope, syntax, "only a process has an 'elapsed'; write 'time - start'");
    scope->work->reads_elapsed = true;
    TermType sort = {.kind = VALUE_NUMBER, .unit = unit_microsecond(model->units), .derived = true};
    return term_apply(model, TERM_SERVICE, SERVICE_ELAPSED, (Operand){0}, sort, NULL, 0);
}

static bool is_clock_word(const Syntax *syntax) {
    return syntax_is_word(syntax, "time") || syntax_is_word(syntax, "dt") || syntax_is_word(syntax, "elapsed");
}

static const Term *built_in_value(const Scope *scope, const Syntax *syntax, Found found, const ValueType *expected) {
    Model *model = scope_model(scope);
    if (found.lookup.named) {
        if (!model->lowering->quiet)
            names_report(model, scope->object, syntax, found, formula_location(scope, syntax), NULL);
        return NULL;
    }
    if (is_clock_word(syntax))
        return clock_value(scope, syntax);
    if (syntax_is_word(syntax, "start") || syntax_is_word(syntax, "end")) {
        root_read_time(model, scope->object);
        Time time = syntax->text[0] == 's' ? model->plan.start : model->plan.end;
        if (time == TIME_NONE)
            return formula_error(scope, syntax, "'%s' is not yet known here", syntax->text);
        return term_constant(model, (TermType){.kind = VALUE_DATE}, (double)time);
    }
    if (syntax_is_word(syntax, "pi"))
        return term_constant(model, term_type_number(unit_one(model->units)), G_PI);
    if (g_ascii_strcasecmp(syntax->text, "true") == 0 || g_ascii_strcasecmp(syntax->text, "false") == 0)
        return term_constant(model, (TermType){.kind = VALUE_FLAG}, g_ascii_tolower(syntax->text[0]) == 't');
    if (syntax_is_word(syntax, "never"))
        return formula_error(scope, syntax, "'never' stands only as a 'wait', or as a branch of an 'if' that is one");
    if (syntax_is_word(syntax, "remaining"))
        return formula_error(scope, syntax, "only a track with 'unless' has a 'remaining'");
    const Function *function = function_find(model->lowering->builtins, syntax->text);
    if (!expected && function && function->least == 0 && strlen(syntax->text) > 1)
        return formula_error(scope, syntax, "there is no resource '%s'; the function is written '%s()'", syntax->text,
                             syntax->text);
    if (!model->lowering->quiet)
        names_report(model, scope->object, syntax, found, formula_location(scope, syntax), expected);
    return NULL;
}

const Term *formula_name(const Scope *scope, const Syntax *syntax, const ValueType *expected) {
    Model *model = scope_model(scope);
    uint32_t word = 0;
    if (expected && formula_find_word(model, expected, syntax->text, &word))
        return term_constant(model, term_type_of(quantity_of(expected)), word);
    const Term *staged = formula_staged(scope->work, syntax->text, NULL);
    if (staged)
        return formula_may_vary(scope, syntax) ? staged : NULL;
    uint32_t local = find_local(scope->work, syntax->text);
    if (local != NO_ID)
        return local_value(scope, syntax, local);
    Found found = formula_find(scope, syntax);
    const Dimension *dimension = formula_dimension(scope, syntax);
    if (dimension && (!found.variable || element_place(scope->node->element, dimension, &(uint32_t){0})))
        return formula_element(scope, syntax);
    bool wants_shape = expected && expected->kind == VALUE_GEOMETRY;
    if (wants_shape && !found.variable && found.object && found.reached == syntax->name_count)
        return shape_of_object(scope, syntax, found.object);
    if (!found.variable)
        return built_in_value(scope, syntax, found, wants_shape ? NULL : expected);
    if (is_clock_word(syntax) && found.variable->object != scope->object && !formula_is_as_written(scope)) {
        formula_error(scope, syntax, "here '%s' could be the clock's, or the resource '%s'", syntax->text,
                      found.variable->path);
        return formula_advise(scope, "rename the resource, or write 'self.%s' for it", syntax->text);
    }
    return formula_resource(scope, syntax, found.variable);
}
