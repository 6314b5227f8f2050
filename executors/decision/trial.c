/* The cells' formulas are read again, with each given name standing for a constant, so that they fold to numbers. */
#include "executors/decision/trial.h"

#include "executors/decision/formulas.h"
#include "model/formula/formula.h"
#include "model/formula/past.h"

typedef struct {
    const DecisionTrial *trial;
    FormulaContext work;
    Location where;
    const char *fault;
} Attempt;

typedef struct {
    GArray *list, *resources;
} TrialPorts;

static void add_port(const TrialPorts *ports, const char *name, const Quantity *quantity, uint32_t resource) {
    for (guint i = 0; i < ports->list->len; i++)
        if (g_str_equal(g_array_index(ports->list, Port, i).name, name))
            return;
    g_array_append_vals(ports->list, &(Port){name, &quantity->type, -INFINITY, INFINITY, NAN, .optional = true}, 1);
    g_array_append_val(ports->resources, resource);
}

static void add_names(Model *model, const DecisionTable *table, const Syntax *syntax, const TrialPorts *ports) {
    for (uint32_t i = 0; i < syntax->count; i++)
        add_names(model, table, syntax->arguments[i], ports);
    if (syntax->kind != SYNTAX_NAME)
        return;
    uint32_t local = job_find_local(table->job, syntax->text);
    const Variable *variable =
        names_find_at(model, table->job->object, syntax->names, syntax->name_count, table->spec->element).variable;
    const Quantity *quantity = local != NO_ID                   ? quantity_of(table->job->process->locals[local].type)
                               : variable                       ? variable->quantity
                               : syntax_is_word(syntax, "time") ? model->lowering->date
                                                                : NULL;
    if (quantity)
        add_port(ports, syntax->text, quantity, local == NO_ID && variable ? variable->target->id : NO_ID);
}

static void add_names_in(Model *model, const DecisionTable *table, const Node *formula, const TrialPorts *ports) {
    if (formula)
        add_names(model, table, syntax_of(model, formula), ports);
}

const DecisionTrial *decision_trial_new(Model *model, const DecisionTable *table) {
    const TrialPorts *ports =
        &(TrialPorts){arena_array(model->arena, sizeof(Port)), arena_array(model->arena, sizeof(uint32_t))};
    for (uint32_t i = 0; i < table->input_count; i++)
        add_port(ports, table->inputs[i].name, table->inputs[i].own, NO_ID);
    for (uint32_t i = 0; i < table->port_count; i++)
        add_port(ports, table->ports[i].name, table->ports[i].quantity, NO_ID);
    for (uint32_t row = 0; row < table->text->row_count; row++) {
        for (uint32_t input = 0; input < table->input_count; input++) {
            const CellTest *test = decision_test(table, row, input);
            for (uint32_t i = 0; i < test->count; i++) {
                add_names_in(model, table, test->ranges[i].from.formula, ports);
                add_names_in(model, table, test->ranges[i].to.formula, ports);
            }
        }
        for (uint32_t i = 0; i < table->output_count; i++)
            add_names_in(model, table, decision_result_formula(model, table, &table->outputs[i], row), ports);
    }
    DecisionTrial trial = {model, table, (const Port *)(void *)ports->list->data, ports->list->len,
                           (const uint32_t *)(void *)ports->resources->data};
    return arena_copy(model->arena, &trial, sizeof trial);
}

static bool needs_run(const Term *term) {
    return term->kind == TERM_SERVICE ? term->code >= SERVICE_FIRST_IMPURE
                                      : term->kind != TERM_CONSTANT && term->kind < TERM_PURE;
}

/* False after reporting. The value is NaN if the formula has none, which is the attempt's fault. */
static bool evaluate(Attempt *attempt, const Node *formula, const Term *term, double *value) {
    Model *model = attempt->trial->model;
    if (!term || term_contains(term, needs_run) ||
        (formula && syntax_contains(syntax_of(model, formula), syntax_reads_past))) {
        diagnostics_error(model->diagnostics, attempt->where, "'given' lacks a value that '%s' needs", formula->text);
        diagnostics_hint(model->diagnostics,
                         "give each name in it; if it reads the past, the clock or chance, make it a "
                         "port under 'inputs' and give that");
        return false;
    }
    char *why = NULL;
    if (!term_evaluate(term, NULL, value, &why)) {
        attempt->fault = arena_printf(model->lowering->scratch, "%s, in '%s'", why, formula->text);
        *value = NAN;
    }
    free(why);
    return true;
}

static void stage(Attempt *attempt, const char *name, TermType sort, double value) {
    Staged staged = {name, NULL, term_constant(attempt->trial->model, sort, value)};
    g_array_append_val(attempt->work.staged, staged);
}

/* A port that is not given is worked out from what is. NaN if it cannot be. */
static double port_value(Attempt *attempt, const Node *formula, const Quantity *quantity) {
    Model *model = attempt->trial->model;
    const Term *term = term_to(model, formula_read(&attempt->work, attempt->trial->table->job->object, formula, NULL),
                               term_type_of(quantity));
    return term_is_constant(term) && !syntax_contains(syntax_of(model, formula), syntax_reads_past)
               ? term->operand.number
               : NAN;
}

static bool stage_given(Attempt *attempt, const double *given, double *values) {
    const DecisionTrial *trial = attempt->trial;
    const DecisionTable *table = trial->table;
    for (uint32_t i = 0; i < trial->input_count; i++)
        if (!isnan(given[i]))
            stage(attempt, trial->inputs[i].name,
                  i < table->input_count ? table->inputs[i].sort : term_type_of(quantity_of(trial->inputs[i].type)),
                  given[i]);
    for (const DecisionPort *port = table->ports; port < table->ports + table->port_count; port++) {
        double value =
            formula_staged(&attempt->work, port->name, NULL) ? NAN : port_value(attempt, port->formula, port->quantity);
        if (!isnan(value))
            stage(attempt, port->name, term_type_of(port->quantity), value);
    }
    g_autoptr(GString) missing = g_string_new(NULL);
    for (uint32_t i = 0; i < table->input_count; i++) {
        const DecisionColumn *input = &table->inputs[i];
        values[i] = isnan(given[i]) ? port_value(attempt, input->formula, input->own) : given[i];
        if (isnan(values[i]))
            g_string_append_printf(missing, "%s'%s'", missing->len ? ", " : "", input->name);
    }
    return !missing->len ||
           diagnostics_error(trial->model->diagnostics, attempt->where, "'given' has no value for %s", missing->str);
}

static bool fix_end(Attempt *attempt, uint32_t input, CellEnd *end) {
    const DecisionTable *table = attempt->trial->table;
    end->bound = NO_ID;
    return !end->formula ||
           evaluate(attempt, end->formula,
                    decision_bound_term(&attempt->work, table, &table->inputs[input], end->formula), &end->value);
}

/* Other constants may make any rows overlap. */
static bool fix_bounds(Attempt *attempt, DecisionTable *table) {
    Arena *scratch = attempt->trial->model->lowering->scratch;
    size_t rows = table->text->row_count, count = rows * table->input_count;
    CellTest *tests = arena_copy(scratch, table->tests, (count + 1) * sizeof *tests);
    for (size_t i = 0; i < count; i++) {
        CellRange *ranges = ARENA_NEW(scratch, CellRange, tests[i].count + 1);
        for (uint32_t k = 0; k < tests[i].count; k++) {
            ranges[k] = tests[i].ranges[k];
            if (!fix_end(attempt, (uint32_t)(i % table->input_count), &ranges[k].from) ||
                !fix_end(attempt, (uint32_t)(i % table->input_count), &ranges[k].to))
                return false;
        }
        tests[i].ranges = ranges;
    }
    table->tests = tests;
    table->bound_count = 0;
    table->shares = memset(arena_alloc(scratch, rows), !table->first_wins, rows);
    return true;
}

static bool give_outputs(Attempt *attempt, uint32_t row, double *out) {
    Model *model = attempt->trial->model;
    const DecisionTable *table = attempt->trial->table;
    for (uint32_t i = 0; i < table->output_count; i++) {
        const DecisionColumn *output = &table->outputs[i];
        const Port *port = &table->executor.outputs[output->target];
        out[output->target] = port->fallback;
        if (row == table->text->row_count || !table->gives[(size_t)row * table->output_count + i])
            continue;
        const Term *term = term_to(model, decision_result_term(&attempt->work, table, output, row),
                                   term_type_of(quantity_of(port->type)));
        const Node *formula = decision_result_formula(model, table, output, row);
        if (!formula)
            out[output->target] = term->operand.number;
        else if (!evaluate(attempt, formula, term, &out[output->target]))
            return false;
    }
    return true;
}

static bool decide(Attempt *attempt, DecisionOutcome *outcome, bool *fired, double *out) {
    Arena *scratch = attempt->trial->model->lowering->scratch;
    const DecisionTable *table = &outcome->table;
    uint32_t count = table->text->row_count, first = decision_next_row(table, 0, outcome->values);
    g_autofree char *fault = decision_fault(table, outcome->values);
    if (fault && !decision_gives_way(table, outcome->values))
        attempt->fault = arena_string(scratch, fault);
    for (uint32_t row = first; !fault && row < count;
         row = table->first_wins ? count : decision_next_row(table, row + 1, outcome->values))
        fired[row] = true;
    return fault || give_outputs(attempt, first, out);
}

bool decision_trial_try(const DecisionTrial *trial, const double *given, Location where, DecisionOutcome *outcome) {
    Lowering *lowering = trial->model->lowering;
    const DecisionTable *table = trial->table;
    arena_clear(lowering->scratch);
    double *values = ARENA_NEW(lowering->scratch, double, table->input_count + 1),
           *out = ARENA_NEW(lowering->scratch, double, table->output_count);
    bool *fired = ARENA_NEW(lowering->scratch, bool, table->text->row_count);
    for (uint32_t i = 0; i < table->output_count; i++)
        out[i] = NAN;
    *outcome = (DecisionOutcome){*table, values, fired, out, NULL};
    Attempt attempt = {trial, .where = where};
    work_open(&attempt.work, trial->model, table->job);
    lowering->quiet = true;
    bool fine = stage_given(&attempt, given, values) && fix_bounds(&attempt, &outcome->table) &&
                (attempt.fault || decide(&attempt, outcome, fired, out));
    lowering->quiet = false;
    work_close(&attempt.work);
    outcome->fault = attempt.fault;
    return fine;
}
