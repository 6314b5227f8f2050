/* The instructions of a decision table. Its rows are parted by one comparison after another while that pays, and what
 * is left of them is tried from the top. */
#include "executors/decision/draft.h"
#include "model/formula/ids.h"

enum { FEWEST_ROWS_TO_PART = 3 };

static const TermType FLAG = {.kind = VALUE_FLAG};

typedef struct {
    const DecisionDraft *draft;
    Model *model;
    const DecisionTable *table;
    TermType plain;
    const Term *yes, *no, *no_answer;
    ValueSpan *known; /* by input: where the comparisons so far have shown it to lie */
} Selector;

typedef struct {
    uint32_t input;
    double at;
    size_t below, above; /* the rows on each side */
} Parting;

static const Term *value_at(const Selector *selector, uint32_t place) { return selector->draft->values->pdata[place]; }

/* Whether the input has come to the end, or with `is_upper` whether it has not. */
static const Term *test_end(const Selector *selector, uint32_t input, CellEnd end, bool is_upper) {
    ValueSpan known = selector->known[input];
    if (end.bound == NO_ID && (cell_end_place(end) <= known.from || cell_end_place(end) >= known.to))
        return (cell_end_place(end) <= known.from) != is_upper ? selector->yes : selector->no;
    static const Operation operations[2][2] = {{OP_AT_LEAST, OP_GREATER}, {OP_LESS, OP_AT_MOST}};
    return term_pure(selector->model, operations[is_upper][end.is_past], FLAG, value_at(selector, input),
                     end.bound == NO_ID ? term_constant(selector->model, selector->plain, end.value)
                                        : value_at(selector, selector->table->input_count + end.bound));
}

static const Term *both(const Selector *selector, const Term *a, const Term *b) {
    return b == selector->yes || a == selector->no   ? a
           : a == selector->yes || b == selector->no ? b
                                                     : term_if(selector->model, a, b, selector->no);
}

static const Term *test_cell(const Selector *selector, uint32_t row, uint32_t input) {
    const CellTest *test = decision_test(selector->table, row, input);
    const Term **ranges = ARENA_NEW(selector->model->lowering->scratch, const Term *, test->count + 1);
    size_t count = 0;
    for (uint32_t i = 0; i < test->count; i++) {
        ranges[count] = both(selector, test_end(selector, input, test->ranges[i].from, false),
                             test_end(selector, input, test->ranges[i].to, true));
        if (ranges[count] == selector->yes)
            return test->is_negated ? selector->no : selector->yes;
        count += ranges[count] != selector->no;
    }
    if (!count)
        return test->is_negated ? selector->yes : selector->no;
    const Term *any = term_apply(selector->model, TERM_FOLD, OP_MAX, (Operand){0}, FLAG, ranges, count);
    return test->is_negated ? term_pure(selector->model, OP_NOT, FLAG, any, NULL) : any;
}

static const Term *test_row(const Selector *selector, uint32_t row) {
    const Term *all = selector->yes;
    for (uint32_t input = selector->table->input_count; input-- > 0 && all != selector->no;)
        all = both(selector, test_cell(selector, row, input), all);
    return all;
}

static const Term *answer_of(const Selector *selector, uint32_t row) {
    return decision_row_is_whole(selector->table, row) ? term_constant(selector->model, selector->plain, row)
                                                       : selector->no_answer;
}

/* Around all that the cell may allow. Bounds that come of parameters are not known here. */
static ValueSpan hull_of(const Selector *selector, uint32_t row, uint32_t input) {
    const CellTest *test = decision_test(selector->table, row, input);
    ValueSpan known = selector->known[input], hull = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < test->count; i++)
        if (test->ranges[i].from.bound != NO_ID || test->ranges[i].to.bound != NO_ID)
            return known;
    ValueSet set = selector->draft->allowed[(size_t)row * selector->table->input_count + input];
    for (uint32_t i = 0; i < set.count; i++)
        if (set.spans[i].from < known.to && set.spans[i].to > known.from)
            hull = (ValueSpan){MIN(hull.from, MAX(set.spans[i].from, known.from)), MIN(set.spans[i].to, known.to)};
    return hull;
}

static int compare_places(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A row on both sides counts against a parting more than an uneven split does. */
static size_t cost_of(Parting parting) {
    return MAX(parting.below, parting.above) + 2 * (parting.below + parting.above);
}

/* `spare` is how many rows may still be repeated. The parting has no rows if none pays. */
static Parting best_parting(const Selector *selector, const uint32_t *rows, size_t count, size_t spare) {
    Parting best = {0};
    g_autofree double *starts = g_new(double, count), *ends = g_new(double, count);
    for (uint32_t input = 0; input < selector->table->input_count; input++) {
        for (size_t i = 0; i < count; i++) {
            ValueSpan hull = hull_of(selector, rows[i], input);
            starts[i] = hull.from;
            ends[i] = hull.to;
        }
        qsort(starts, count, sizeof *starts, compare_places);
        qsort(ends, count, sizeof *ends, compare_places);
        for (size_t below = 1, ended = 0; below < count; below++) {
            while (ended < count && ends[ended] <= starts[below])
                ended++;
            Parting parting = {input, starts[below], below, count - ended};
            bool pays = starts[below] > starts[below - 1] && isfinite(starts[below]) && ended &&
                        below + parting.above <= count + spare && 8 * MAX(below, parting.above) <= 7 * count;
            if (pays && (!best.below || cost_of(parting) < cost_of(best)))
                best = parting;
        }
    }
    return best;
}

static const Term *try_in_turn(const Selector *selector, const uint32_t *rows, size_t count) {
    const Term *rest = answer_of(selector, selector->draft->text->row_count);
    while (count-- > 0)
        rest = term_if(selector->model, test_row(selector, rows[count]), answer_of(selector, rows[count]), rest);
    return rest;
}

static const Term *select_row(const Selector *selector, const uint32_t *rows, size_t count, size_t spare) {
    Parting parting = count < FEWEST_ROWS_TO_PART ? (Parting){0} : best_parting(selector, rows, count, spare);
    if (!parting.below)
        return try_in_turn(selector, rows, count);
    size_t total = parting.below + parting.above;
    spare = MIN(spare, count + spare - total);
    ValueSpan *known = &selector->known[parting.input], whole = *known;
    const Term *test = test_end(selector, parting.input, (CellEnd){parting.at, NO_ID, false, NULL}, true), *sides[2];
    g_autofree uint32_t *kept = g_new(uint32_t, count);
    for (int side = 0; side < 2; side++) {
        *known = side ? (ValueSpan){parting.at, whole.to} : (ValueSpan){whole.from, parting.at};
        size_t kept_count = 0;
        for (size_t i = 0; i < count; i++) {
            ValueSpan hull = hull_of(selector, rows[i], parting.input);
            if (hull.from < hull.to)
                kept[kept_count++] = rows[i];
        }
        sides[side] = select_row(selector, kept, kept_count, spare * kept_count / MAX(total, count));
    }
    *known = whole;
    return term_if(selector->model, test, sides[0], sides[1]);
}

/* Hands the row and the values to decision_run(). */
static const Term *call_table(const Selector *selector, const Term *row) {
    GPtrArray *values = selector->draft->values;
    for (DecisionPort *port = selector->table->ports; port < selector->table->ports + selector->table->port_count;
         port++)
        if (!g_ptr_array_find(values, port->term, &port->place)) {
            port->place = values->len;
            g_ptr_array_add(values, (void *)port->term);
        }
    const Term **arguments = ARENA_NEW(selector->model->lowering->scratch, const Term *, values->len + 1);
    arguments[0] = row;
    for (guint i = 0; i < values->len; i++)
        arguments[i + 1] = values->pdata[i];
    return term_apply(selector->model, TERM_SERVICE, SERVICE_EXECUTE,
                      (Operand){.pointer = selector->draft->build->step}, selector->plain, arguments, values->len + 1);
}

/* A failure names the cell, though only one whose formula can fail needs a part. */
static void emit_result(const Selector *selector, const DecisionColumn *output, uint32_t row, const Term *result) {
    StepBuild *build = selector->draft->build;
    const DecisionText *text = selector->draft->text;
    const Variable *variable = build->draft->targets[output->target].variable;
    const Resource *resource =
        variable && variable->target->quantity == output->own ? resource_at(build->model, variable->target->id) : NULL;
    bool is_safe = term_is_constant(result) && !result->derivation &&
                   (!resource || (result->operand.number >= resource->low && result->operand.number <= resource->high));
    if (!is_safe && row < text->row_count) {
        const Node *cell = decision_text_cell(text, row, output->place);
        g_autofree char *name = g_strdup_printf("rule '%s': %s: %s", text->names[row], output->name, cell->text);
        step_begin_part(build, array_share(build->model, name, strlen(name) + 1), &(Node){.where = cell->where});
    }
    const Term *staged = emitter_stage(&build->emitter, resource ? result : term_finite(build->model, result));
    if (!is_safe && resource)
        step_check_output(build, variable->target->id, staged, result->unbounded);
    build->emitter.part = PROGRAM_NO_PART;
}

/* Leaves the result of the row, which lies from `first` to `last`, in the next register. */
static void emit_results(const Selector *selector, uint32_t output, const Term *row, uint32_t first, uint32_t last) {
    Model *model = selector->model;
    Emitter *emitter = &selector->draft->build->emitter;
    const DecisionColumn *column = &selector->table->outputs[output];
    if (first == last) {
        const Term *result = selector->draft->results[(size_t)output * (selector->draft->text->row_count + 1) + first];
        emit_result(selector, column, first, result ? result : term_constant(model, term_type_of(column->own), 0));
        return;
    }
    uint32_t middle = (first + last) / 2;
    guint jump = emitter_begin_if(
        emitter, term_pure(model, OP_AT_MOST, FLAG, row, term_constant(model, selector->plain, middle)));
    emit_results(selector, output, row, first, middle);
    jump = emitter_begin_else(emitter, jump);
    emit_results(selector, output, row, middle + 1, last);
    emitter_end_if(emitter, jump);
}

void decision_emit(DecisionDraft *draft) {
    StepBuild *build = draft->build;
    Model *model = build->model;
    const DecisionTable *table = draft->table;
    uint32_t count = draft->text->row_count, *rows = ARENA_NEW(model->lowering->scratch, uint32_t, count);
    Selector selector = {draft,
                         model,
                         table,
                         term_type_number(unit_one(model->units)),
                         term_constant(model, FLAG, 1),
                         term_constant(model, FLAG, 0),
                         .known = ARENA_NEW(model->lowering->scratch, ValueSpan, table->input_count + 1)};
    selector.no_answer = term_constant(model, selector.plain, DECISION_NO_ANSWER);
    for (uint32_t i = 0; i < table->input_count; i++)
        selector.known[i] = table->inputs[i].own->unit || table->inputs[i].own->type.kind == VALUE_DATE
                                ? (ValueSpan){-INFINITY, INFINITY}
                                : table->inputs[i].range;
    for (uint32_t i = 0; i < count; i++)
        rows[i] = i;
    build->emitter.part = PROGRAM_NO_PART;
    const Term *row = emitter_stage(&build->emitter, select_row(&selector, rows, count, 2 * (size_t)count));
    const Term *call = call_table(&selector, row);
    /* With no answer, the call stops the program before any output is worked out. */
    if (table->is_on_demand || !table->has_all_defaults)
        emitter_stage(&build->emitter,
                      term_if(model, term_pure(model, OP_EQUAL, FLAG, row, selector.no_answer), call, row));
    const Term **outputs = ARENA_NEW(model->lowering->scratch, const Term *, table->output_count);
    for (uint32_t i = 0; i < table->output_count; i++) {
        emit_results(&selector, i, row, 0, count - !table->has_all_defaults);
        outputs[i] = emitter_last_staged(&build->emitter, term_type_of(table->outputs[i].own));
    }
    for (uint32_t i = 0; i < table->output_count; i++)
        step_give(build, table->outputs[i].target, outputs[i]);
    build->last_call = call;
}
