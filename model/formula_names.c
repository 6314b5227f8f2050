/* What a name in a formula stands for: a word, a staged value, a local, a resource or the clock, in that order. */
#include "model/formula.h"

static bool is_own_word(const Syntax *path) {
    return strcmp(path->names[0], "self") == 0 || strcmp(path->names[0], "member") == 0;
}

Found formula_find(const Scope *scope, const Syntax *path) {
    if (!is_own_word(path) || (path->names[0][0] == 'm' && !scope->in_set))
        return names_find(scope_model(scope), scope->object, path->names, path->name_count);
    TreeObject *object = path->names[0][0] == 'm' ? scope->object : scope->self;
    if (path->name_count == 1)
        return (Found){.object = object, .reached = 1};
    Found found = names_find(scope_model(scope), object, path->names + 1, path->name_count - 1);
    found.object = found.object || found.variable ? found.object : object;
    found.reached++;
    return found;
}

const Term *formula_staged(const Work *work, const char *name, const Variable *variable) {
    for (guint i = work->staged->len; i-- > 0;) {
        const Staged *staged = &g_array_index(work->staged, Staged, i);
        if (name ? staged->name && strcmp(staged->name, name) == 0 : staged->variable == variable)
            return staged->term;
    }
    return NULL;
}

static uint32_t find_local(const Work *work, const char *name) {
    return work->job ? job_find_local(work->job, name) : NO_ID;
}

bool formula_may_be_word(const Scope *scope, const Syntax *syntax) {
    if (syntax_is_if(syntax))
        return formula_may_be_word(scope, syntax->arguments[1]) && formula_may_be_word(scope, syntax->arguments[2]);
    if (syntax->kind != SYNTAX_NAME || syntax->name_count > 1 || formula_staged(scope->work, syntax->text, NULL) ||
        find_local(scope->work, syntax->text) != NO_ID)
        return false;
    const Variable *variable = formula_find(scope, syntax).variable;
    return !variable || (variable->quantity && variable->quantity->type.kind != VALUE_CATEGORY);
}

const Term *formula_through_alias(Model *model, const Variable *named, const Term *term) {
    return named->quantity == named->target->quantity ? term : term_to(model, term, sort_of(named->quantity));
}

static const Term *constant_resource(const Scope *scope, Variable *variable) {
    Model *model = scope_model(scope);
    if (!variable_evaluate(model, variable))
        return NULL;
    if (!variable->drawn)
        return term_constant(model, sort_of(variable->quantity), variable->value);
    Term *term = term_new(model, TERM_LOAD, sort_of(variable->quantity));
    term->variable = variable;
    return term;
}

static const Term *present_value(const Scope *scope, const Syntax *syntax, Variable *variable) {
    Model *model = scope_model(scope);
    Work *work = scope->work;
    if (scope->subject && (!*scope->subject || *scope->subject == variable)) {
        *scope->subject = variable;
        return term_new(model, TERM_LOCAL, sort_of(variable->quantity));
    }
    if (!formula_may_vary(scope, syntax))
        return NULL;
    const Term *staged = formula_staged(work, NULL, variable);
    if (staged) {
        warn_of_estimate(scope, syntax, resource_at(model, variable->id));
        return staged;
    }
    if (resource_at(model, variable->id)->supply >= SUPPLY_TIMED)
        g_array_append_val(work->needs, variable->id);
    Term *term = term_new(model, TERM_LOAD, sort_of(variable->quantity));
    term->variable = variable;
    return term;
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
    if (variable_is_constant(variable))
        return formula_through_alias(model, named, constant_resource(scope, variable));
    if (scope->lag)
        return formula_lagged(scope, syntax, named);
    return formula_through_alias(model, named, present_value(scope, syntax, variable));
}

static const Term *local_value(const Scope *scope, const Syntax *syntax, uint32_t index) {
    Model *model = scope_model(scope);
    if (!formula_may_vary(scope, syntax))
        return NULL;
    const Local *local = &scope->work->job->process.locals[index];
    if (!local->type)
        return NULL;
    Term *term = term_new(model, TERM_LOCAL, sort_of(quantity_of(local->type)));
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
    const Job *job = scope->work->job;
    if (!job || job->process.trigger != TRIGGER_EVERY) {
        formula_error(scope, syntax, "only a process that runs on 'every' has a 'dt'");
        return formula_hint(scope, "'elapsed' is the time since a process last ran");
    }
    if (job->bad)
        return NULL;
    Duration period = clock_at(model, job->process.clock)->period;
    const char *name = period.micros % TIME_DAY == 0      ? "d"
                       : period.micros % TIME_HOUR == 0   ? "h"
                       : period.micros % TIME_MINUTE == 0 ? "min"
                                                          : "s";
    g_autofree char *why = NULL;
    Term *term = term_new(model, TERM_DT, sort_number(unit_microsecond(model->units)));
    term->operand.index = job->process.clock;
    scope->work->reads_dt = true;
    return term_to_unit(model, term, unit_parse(model->units, name, &why));
}

static const Term *clock_value(const Scope *scope, const Syntax *syntax) {
    Model *model = scope_model(scope);
    if (!formula_may_vary(scope, syntax))
        return NULL;
    scope->work->reads_clock = true;
    if (syntax_is_word(syntax, "time"))
        return term_new(model, TERM_TIME, (Sort){.kind = VALUE_DATE});
    if (syntax_is_word(syntax, "dt"))
        return step_length(scope, syntax);
    if (!scope->work->job && !scope->work->has_process)
        return formula_error(scope, syntax, "only a process has an 'elapsed'; write 'time - start'");
    scope->work->reads_elapsed = true;
    Sort sort = {VALUE_NUMBER, unit_microsecond(model->units), .derived = true};
    return term_apply(model, TERM_SERVICE, SERVICE_ELAPSED, (Operand){0}, sort, NULL, 0);
}

static bool is_clock_word(const Syntax *syntax) {
    return syntax_is_word(syntax, "time") || syntax_is_word(syntax, "dt") || syntax_is_word(syntax, "elapsed");
}

static const Term *built_in_value(const Scope *scope, const Syntax *syntax, Found found, const ValueType *expected) {
    Model *model = scope_model(scope);
    if (is_clock_word(syntax))
        return clock_value(scope, syntax);
    if (syntax_is_word(syntax, "start") || syntax_is_word(syntax, "end")) {
        settings_read_time(model, scope->object);
        Time time = syntax->text[0] == 's' ? model->plan.start : model->plan.end;
        if (time == TIME_NONE)
            return formula_error(scope, syntax, "'%s' is not yet known here", syntax->text);
        return term_constant(model, (Sort){.kind = VALUE_DATE}, (double)time);
    }
    if (syntax_is_word(syntax, "pi"))
        return term_constant(model, sort_number(unit_one(model->units)), G_PI);
    if (g_ascii_strcasecmp(syntax->text, "true") == 0 || g_ascii_strcasecmp(syntax->text, "false") == 0)
        return term_constant(model, (Sort){.kind = VALUE_FLAG}, g_ascii_tolower(syntax->text[0]) == 't');
    if (syntax_is_word(syntax, "never"))
        return formula_error(scope, syntax, "'never' stands only as a 'wait', or as a branch of an 'if' that is one");
    if (syntax_is_word(syntax, "remaining"))
        return formula_error(scope, syntax, "only a track with 'unless' has a 'remaining'");
    if (!expected && function_find(syntax->text) && function_find(syntax->text)->least == 0 && strlen(syntax->text) > 1)
        return formula_error(scope, syntax, "there is no resource '%s'; the function is written '%s()'", syntax->text,
                             syntax->text);
    if (!model->lowering->quiet)
        names_report(model, scope->object, syntax, found, formula_location(scope, syntax), expected);
    return NULL;
}

const Term *formula_name(const Scope *scope, const Syntax *syntax, const ValueType *expected) {
    Model *model = scope_model(scope);
    for (uint32_t i = 0; expected && i < expected->word_count; i++)
        if (strcmp(expected->words[i], syntax->text) == 0)
            return term_constant(model, sort_of(quantity_of(expected)), i);
    const Term *staged = formula_staged(scope->work, syntax->text, NULL);
    if (staged)
        return formula_may_vary(scope, syntax) ? staged : NULL;
    uint32_t local = find_local(scope->work, syntax->text);
    if (local != NO_ID)
        return local_value(scope, syntax, local);
    Found found = formula_find(scope, syntax);
    if (!found.variable)
        return built_in_value(scope, syntax, found, expected);
    if (is_clock_word(syntax) && found.variable->object != scope->object && !model->lowering->quiet)
        diagnostics_warning(model->diagnostics, formula_location(scope, syntax),
                            "here '%s' is the resource '%s', and not the clock's", syntax->text, found.variable->path);
    return formula_resource(scope, syntax, found.variable);
}
