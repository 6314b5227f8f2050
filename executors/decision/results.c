/* The outputs of a decision table's rows, and which rows agree in them. */
#include "executors/decision/cell.h"
#include "executors/decision/draft.h"
#include "executors/decision/formulas.h"
#include "model/formula/constants.h"

enum { MOST_BAD_CELLS = 10 };

static const Term **results_of(const DecisionDraft *draft, uint32_t output) {
    return &draft->results[(size_t)output * (draft->text->row_count + 1)];
}

static bool check_default_keys(const DecisionDraft *draft, const Node *defaults) {
    Model *model = draft->build->model;
    const char **names = ARENA_NEW(model->lowering->scratch, const char *, draft->table->output_count + 1);
    for (uint32_t i = 0; i < draft->table->output_count; i++)
        names[i] = draft->table->outputs[i].name;
    for (uint32_t i = 0; i < node_key_count(defaults); i++) {
        if (g_strv_contains(names, defaults->keys[i]->text))
            continue;
        diagnostics_error(model->diagnostics, defaults->keys[i]->where, "'%s' is not one of the outputs",
                          defaults->keys[i]->text);
        diagnostics_suggest(model->diagnostics, defaults->keys[i]->text, names, draft->table->output_count);
        return false;
    }
    return !defaults || node_expect(model->diagnostics, defaults, NODE_MAP, "'defaults'");
}

/* An end of a resource's range in a port's unit, or infinite. */
static double range_end(Model *model, const Target *target, const Quantity *spoken, bool is_high) {
    const Variable *variable = target->variable ? target->variable->target : NULL;
    const Resource *resource =
        variable ? resource_at(model, variable->id) : &(Resource){.low = -INFINITY, .high = INFINITY};
    double end = is_high ? resource->high : resource->low;
    if (!variable || !isfinite(end))
        return end;
    const Term *term =
        term_to(model, term_constant(model, term_type_of(variable->quantity), end), term_type_of(spoken));
    return term_is_constant(term) ? term->operand.number : end * INFINITY;
}

/* As for a rule set, a bare number there is in the unit of the port. */
static bool read_defaults(DecisionDraft *draft) {
    StepBuild *build = draft->build;
    Model *model = build->model;
    DecisionTable *table = draft->table;
    const Node *defaults = node_get(table->spec, "defaults");
    Port *ports = ARENA_NEW(model->arena, Port, table->output_count);
    bool fine = check_default_keys(draft, defaults);
    table->has_all_defaults = true;
    for (uint32_t i = 0; i < table->output_count; i++) {
        const DecisionColumn *output = &table->outputs[i];
        const Target *target = &build->draft->targets[output->target];
        const Quantity *spoken = target->spoken ? target->spoken : output->own;
        const Node *node = node_get(defaults, output->name);
        const Term *value = node ? constant_read(model, build->job->object, node, "a default", spoken) : NULL;
        ports[output->target] = (Port){output->name,
                                       &spoken->type,
                                       range_end(model, target, spoken, false),
                                       range_end(model, target, spoken, true),
                                       value ? value->operand.number : NAN,
                                       .where = target->node->where};
        results_of(draft, i)[draft->text->row_count] = term_to(model, value, term_type_of(output->own));
        table->has_all_defaults &= node != NULL;
        fine &= value || !node;
    }
    table->executor.outputs = ports;
    return fine;
}

static bool read_result(DecisionDraft *draft, uint32_t output, uint32_t row, GHashTable *known) {
    Model *model = draft->build->model;
    const DecisionColumn *column = &draft->table->outputs[output];
    const Node *cell = decision_text_cell(draft->text, row, column->place);
    const Term **results = results_of(draft, output);
    if (cell_is_blank(cell->text)) {
        results[row] = results[draft->text->row_count];
        if (results[row] || draft->table->is_on_demand)
            return true;
        diagnostics_error(model->diagnostics, cell->where, "row '%s' gives no '%s', which has no default",
                          draft->text->names[row], column->name);
        diagnostics_hint(model->diagnostics, "fill the cell, or add 'defaults: {%s: VALUE}'", column->name);
        return false;
    }
    if (!(results[row] = g_hash_table_lookup(known, cell->text)))
        results[row] = decision_result_term(&draft->build->work, draft->table, column, row);
    g_hash_table_insert(known, (void *)cell->text, (void *)results[row]);
    return results[row] || decision_hint_forms(model, draft->table, row, column);
}

/* The same for two terms that surely have the same value, such as `2 * q` and `q*2`. */
static guint64 number_term(GHashTable *numbers, const Term *term) {
    if (!term)
        return 0;
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%d %d %p ", term->kind, term->code, (const void *)term->variable);
    if (term->kind == TERM_CONSTANT)
        g_string_append_printf(key, "%a", term->operand.number + 0.0);
    else if (term->kind == TERM_SERVICE && service_takes_pointer(term->code))
        g_string_append_printf(key, "%p", term->operand.pointer);
    else
        g_string_append_printf(key, "%u", term->operand.index);
    g_autofree guint64 *parts = g_new0(guint64, term->count + 2);
    for (uint32_t i = 0; i < term->count; i++)
        parts[i] = number_term(numbers, term->arguments[i]);
    bool swaps = term->kind == TERM_PURE && (term->code == OP_ADD || term->code == OP_MULTIPLY) && parts[0] > parts[1];
    for (uint32_t i = 0; i < term->count; i++)
        g_string_append_printf(key, " %" G_GUINT64_FORMAT, parts[swaps ? 1 - i : i]);
    if (!g_hash_table_contains(numbers, key->str))
        g_hash_table_insert(numbers, g_strdup(key->str), GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    return GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key->str));
}

static const uint32_t *number_outcomes(const DecisionDraft *draft) {
    uint32_t *outcomes = ARENA_NEW(draft->build->model->arena, uint32_t, draft->text->row_count);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Term **outputs = ARENA_NEW(draft->build->model->lowering->scratch, const Term *, draft->table->output_count);
    for (uint32_t row = 0; row < draft->text->row_count; row++) {
        for (uint32_t i = 0; i < draft->table->output_count; i++)
            outputs[i] = results_of(draft, i)[row];
        outcomes[row] = (uint32_t)number_term(
            numbers, &(Term){TERM_FOLD, .code = OP_MOVE, .count = draft->table->output_count, .arguments = outputs});
    }
    return outcomes;
}

bool decision_read_results(DecisionDraft *draft) {
    Model *model = draft->build->model;
    DecisionTable *table = draft->table;
    size_t rows = draft->text->row_count;
    bool *gives = ARENA_NEW(model->arena, bool, rows * table->output_count);
    draft->results = ARENA_NEW(model->lowering->scratch, const Term *, (rows + 1) * table->output_count);
    if (!read_defaults(draft))
        return false;
    uint32_t bad = 0;
    for (uint32_t i = 0; i < table->output_count; i++) {
        const DecisionColumn *output = &table->outputs[i];
        g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
        for (uint32_t row = 0; row < rows && bad < MOST_BAD_CELLS; row++) {
            bad += !read_result(draft, i, row, known);
            gives[row * table->output_count + i] =
                !cell_is_blank(decision_text_cell(draft->text, row, output->place)->text);
        }
    }
    table->gives = gives;
    table->outcomes = bad ? NULL : number_outcomes(draft);
    return !bad;
}

static void fix_constants(Model *model, const Term *term) {
    if (term_is_constant(term))
        term_fix(model, term);
    for (uint32_t i = 0; term && i < term->count; i++)
        fix_constants(model, term->arguments[i]);
}

void decision_fix_results(const DecisionDraft *draft, uint32_t row) {
    for (uint32_t i = 0; i < draft->table->output_count; i++) {
        const Term **results = results_of(draft, i);
        bool has_twin = false;
        for (uint32_t other = 0; other < draft->text->row_count && !has_twin; other++)
            has_twin = draft->table->outcomes[other] == draft->table->outcomes[row] && results[other] != results[row];
        if (has_twin)
            fix_constants(draft->build->model, results[row]);
    }
}
