#include "model/formula/calendar_rates.h"

#include "model/formula/elements.h"
#include "model/formula/scale.h"
#include "model/formula/sets.h"

enum { MOST_NAMES_FOLLOWED = 50 };

typedef struct {
    int months; /* of the period over which the rate is added up */
    int names_left;
} Search;

/* A rate per year states no number for a month, so only whole periods of its own can disagree with it. */
static bool fills_period(const Search *search, const Unit *unit) {
    return unit_calendar_months(unit) && search->months % unit_calendar_months(unit) == 0;
}

static bool is_per_period(const Search *search, const Unit *unit) {
    return unit && unit_is_per_calendar_period(unit) && !unit_is_scaled(unit) && fills_period(search, unit);
}

static const char *written_rate(const Scope *scope, const Syntax *syntax, Search *search);

/* What gives the resource its value, if that is one formula; or NULL. It sets where the formula stands. */
static const Node *formula_of(const Model *model, const Variable *variable, TreeObject **object) {
    *object = variable->object;
    if (variable_is_constant(variable))
        return variable_value_node(variable);
    Ids producers = resource_at(model, variable->id)->producers;
    const ProcessDraft *job = producers.count == 1 ? job_at(model, producers.items[0]) : NULL;
    for (uint32_t i = 0; job && job->drafts->has_formulas && i < job->drafts->target_count; i++) {
        if (job->drafts->targets[i].variable && job->drafts->targets[i].variable->target == variable) {
            *object = job->object;
            return job->drafts->targets[i].node;
        }
    }
    return NULL;
}

static const char *written_rate_of(const Scope *scope, const Variable *named, Search *search) {
    const Variable *variable = named ? named->target : NULL;
    if (!variable || !variable->quantity || !is_per_period(search, variable->quantity->unit) ||
        resource_at(scope_model(scope), variable->id)->details->series || node_as_written(variable->member->spec))
        return NULL;
    if (variable->member->parameter && !scope_model(scope)->plan.derived) /* the verdict hangs on how it is written */
        scope_model(scope)->parameters[variable->member->parameter - 1].needs_load = true;
    TreeObject *object = NULL;
    const Node *node = formula_of(scope_model(scope), variable, &object);
    const Syntax *syntax = node && search->names_left-- > 0 ? syntax_of(scope_model(scope), node) : NULL;
    if (!syntax || syntax_is_numeral(syntax))
        return unit_name(variable->quantity->unit);
    return written_rate(&(Scope){scope->work, node, object, .self = object}, syntax, search);
}

/* The unit of a number in the formula that is stated for each month or year, or NULL. */
static const char *written_rate(const Scope *scope, const Syntax *syntax, Search *search) {
    Model *model = scope_model(scope);
    if (syntax->kind == SYNTAX_NUMBER)
        return is_per_period(search, syntax->unit) && syntax->number != 0 ? syntax->text : NULL;
    if (syntax->kind == SYNTAX_NAME)
        return written_rate_of(scope, formula_find(scope, syntax).variable, search);
    if (syntax->kind >= SYNTAX_NOT && syntax->kind <= SYNTAX_UNEQUAL)
        return NULL;
    const Syntax *divisor = syntax->kind == SYNTAX_DIVIDE ? syntax->arguments[1] : NULL;
    if (divisor && divisor->kind == SYNTAX_NUMBER && divisor->unit && unit_months(divisor->unit) &&
        fills_period(search, divisor->unit))
        return arena_printf(model->lowering->scratch, "1/%s", divisor->text);
    const BoundTable *table = syntax->kind == SYNTAX_CALL ? formula_table(scope, syntax) : NULL;
    if (table)
        return is_per_period(search, table->y_unit) ? unit_name(table->y_unit) : NULL;
    Scope member = *scope;
    TreeObjects set = {0};
    if (syntax->kind == SYNTAX_CALL && syntax->count == 2 && formula_is_set(scope, syntax->arguments[0]) &&
        formula_read_set(scope, syntax->arguments[0], &set) && set.count)
        member = (Scope){scope->work, scope->node, set.items[0], scope->self, .in_set = true};
    if (formula_runs_over(scope, syntax))
        member = formula_at_element(scope, formula_runs_over(scope, syntax), 0);
    const char *unit = NULL;
    for (uint32_t i = 0; !unit && i < (divisor ? 1 : syntax->count); i++)
        unit = written_rate(&member, syntax->arguments[i], search);
    return unit;
}

bool formula_adds_up(const Scope *scope, const Syntax *rate, Duration period) {
    const char *unit = period.months && !formula_is_as_written(scope)
                           ? written_rate(scope, rate, &(Search){period.months, MOST_NAMES_FOLLOWED})
                           : NULL;
    if (!unit)
        return true;
    formula_error(scope, rate,
                  "a rate in %s is per mean month or year, so calendar periods would not add up to its number", unit);
    return formula_advise(scope,
                          "divide the amount for each period by 'dt', or say 'as_written: true' for a steady rate");
}
