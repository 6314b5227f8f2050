/* Puts a decision table to coverage.h, and words what that finds. */
#include "executors/decision/draft.h"

enum { MOST_FINDINGS = 3 };

/* Where an input may lie, against a bound that moves. */
enum { SIDE_BELOW, SIDE_ON, SIDE_ABOVE, SIDE_COUNT };

static bool moves(CellEnd end) { return isnan(end.value); }

static int compare_spans(const void *a, const void *b) {
    double left = ((const ValueSpan *)a)->from, right = ((const ValueSpan *)b)->from;
    return (left > right) - (left < right);
}

/* Of spans in any order, with room for one more; or of what they leave out. */
static ValueSet join_spans(ValueSpan *spans, uint32_t count, bool is_negated) {
    qsort(spans, count, sizeof *spans, compare_spans);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept && spans[i].from <= spans[kept - 1].to)
            spans[kept - 1].to = MAX(spans[kept - 1].to, spans[i].to);
        else if (spans[i].from < spans[i].to)
            spans[kept++] = spans[i];
    }
    if (!is_negated)
        return (ValueSet){spans, kept};
    double from = -INFINITY;
    count = 0;
    for (uint32_t i = 0; i <= kept; i++) {
        ValueSpan next = i < kept ? spans[i] : (ValueSpan){INFINITY, INFINITY};
        if (from < next.from)
            spans[count++] = (ValueSpan){from, next.from};
        from = next.to;
    }
    return (ValueSet){spans, count};
}

static ValueSet allowed_values(Arena *arena, const CellTest *test) {
    ValueSpan *spans = ARENA_NEW(arena, ValueSpan, test->count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < test->count; i++) {
        CellEnd from = test->ranges[i].from, to = test->ranges[i].to;
        if (!test->is_negated || (!moves(from) && !moves(to)))
            spans[count++] =
                (ValueSpan){moves(from) ? -INFINITY : cell_end_place(from), moves(to) ? INFINITY : cell_end_place(to)};
    }
    return join_spans(spans, count, test->is_negated);
}

/* Whether sides of single bounds say all that the cell's moving bounds do. A list or a negation may join them by "or".
 */
static bool is_told_by_sides(const CellTest *test) {
    bool has_moving = false;
    for (uint32_t i = 0; i < test->count; i++)
        has_moving |= moves(test->ranges[i].from) || moves(test->ranges[i].to);
    return !has_moving || (test->count == 1 && !test->is_negated);
}

static ValueSet allowed_sides(Arena *arena, const CellTest *test, uint32_t bound) {
    ValueSpan *span = ARENA_NEW(arena, ValueSpan, 2);
    *span = (ValueSpan){SIDE_BELOW, SIDE_COUNT};
    if (test->count == 1 && !test->is_negated && test->ranges->from.bound == bound)
        span->from = SIDE_ON + test->ranges->from.is_past;
    if (test->count == 1 && !test->is_negated && test->ranges->to.bound == bound)
        span->to = SIDE_ON + test->ranges->to.is_past;
    return join_spans(span, 1, false);
}

/* A row that sides cannot tell gets a further input to itself, so that nothing is taken to be sure of it. */
static void add_moving_inputs(const DecisionDraft *draft, GArray *ranges, GArray *owners) {
    const DecisionTable *table = draft->table;
    for (uint32_t bound = 0; bound < table->bound_count; bound++)
        if (!term_is_constant(draft->bound_terms->pdata[bound]))
            g_array_append_val(owners, bound);
    for (uint32_t row = 0; row < draft->text->row_count; row++) {
        bool is_told = true;
        for (uint32_t input = 0; input < table->input_count; input++)
            is_told &= is_told_by_sides(decision_test(table, row, input));
        if (!is_told)
            g_array_append_vals(owners, &(uint32_t){table->bound_count + row}, 1);
    }
    for (guint i = 0; i < owners->len; i++)
        g_array_append_vals(ranges, &(ValueSpan){SIDE_BELOW, SIDE_COUNT}, 1);
}

static CoverageQuestion pose_question(DecisionDraft *draft) {
    static const ValueSpan all_sides = {SIDE_BELOW, SIDE_COUNT}, one_side = {SIDE_ON, SIDE_ABOVE};
    const DecisionTable *table = draft->table;
    Arena *scratch = draft->build->model->lowering->scratch;
    GArray *ranges = arena_array(scratch, sizeof(ValueSpan)), *owners = arena_array(scratch, sizeof(uint32_t));
    for (uint32_t i = 0; i < table->input_count; i++)
        g_array_append_val(ranges, table->inputs[i].range);
    add_moving_inputs(draft, ranges, owners);
    size_t rows = draft->text->row_count;
    ValueSet *cells = ARENA_NEW(scratch, ValueSet, rows * ranges->len + 1), *cell = cells;
    draft->allowed = ARENA_NEW(scratch, ValueSet, rows * table->input_count + 1);
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t i = 0; i < table->input_count; i++)
            *cell++ = draft->allowed[row * table->input_count + i] =
                allowed_values(scratch, decision_test(table, row, i));
        for (guint i = 0; i < owners->len; i++) {
            uint32_t owner = g_array_index(owners, uint32_t, i);
            *cell++ = owner < table->bound_count
                          ? allowed_sides(scratch, decision_test(table, row, table->bounds[owner].input), owner)
                          : (ValueSet){owner - table->bound_count == row ? &one_side : &all_sides, 1};
        }
    }
    return (CoverageQuestion){
        (uint32_t)rows, table->input_count, owners->len,       (const ValueSpan *)(void *)ranges->data,
        cells,          table->outcomes,    table->first_wins, table->is_on_demand || table->has_all_defaults,
        MOST_FINDINGS};
}

static GBytes *bytes_of(const CoverageQuestion *question) {
    uint32_t width = question->input_count + question->moving_count,
             sizes[] = {width, question->input_count, question->first_wins, question->may_have_gaps};
    GString *bytes = g_string_new_len((const char *)sizes, sizeof sizes);
    g_string_append_len(bytes, (const char *)question->ranges, (gssize)(width * sizeof(ValueSpan)));
    g_string_append_len(bytes, (const char *)question->outcomes, (gssize)(question->row_count * sizeof(uint32_t)));
    for (const ValueSet *cell = question->cells; cell < question->cells + (size_t)question->row_count * width; cell++) {
        g_string_append_len(bytes, (const char *)&cell->count, sizeof cell->count);
        g_string_append_len(bytes, (const char *)cell->spans, (gssize)(cell->count * sizeof(ValueSpan)));
    }
    return g_string_free_to_bytes(bytes);
}

/* The objects of a type mostly ask the same. */
static Coverage examine(DecisionDraft *draft) {
    DecisionText *text = draft->text;
    CoverageQuestion question = pose_question(draft);
    g_autoptr(GBytes) bytes = bytes_of(&question);
    if (!text->last_question || !g_bytes_equal(bytes, text->last_question)) {
        text->last_answer = coverage_examine(&question, draft->build->model->arena);
        g_clear_pointer(&text->last_question, g_bytes_unref);
        text->last_question = g_steal_pointer(&bytes);
    }
    return text->last_answer;
}

static int compare_constants(const void *a, const void *b) {
    double left = (*(const Term *const *)a)->operand.number, right = (*(const Term *const *)b)->operand.number;
    return (left > right) - (left < right);
}

/* The findings hold for all parameters that leave the bounds of each input in the same order. */
static void fix_order(const DecisionDraft *draft, uint32_t input) {
    Model *model = draft->build->model;
    const DecisionTable *table = draft->table;
    const DecisionColumn *column = &table->inputs[input];
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    g_ptr_array_add(ends, (void *)term_constant(model, column->sort, column->range.from));
    g_ptr_array_add(ends, (void *)term_constant(model, column->sort, nextafter(column->range.to, -INFINITY)));
    for (uint32_t row = 0; row < draft->text->row_count; row++) {
        const CellTest *test = decision_test(table, row, input);
        for (uint32_t i = 0; i < 2 * test->count; i++) {
            CellEnd end = i % 2 ? test->ranges[i / 2].to : test->ranges[i / 2].from;
            if (isfinite(end.value))
                g_ptr_array_add(ends, end.bound == NO_ID ? (void *)term_constant(model, column->sort, end.value)
                                                         : draft->bound_terms->pdata[end.bound]);
        }
    }
    g_ptr_array_sort(ends, compare_constants);
    for (guint i = 1; i < ends->len; i++) {
        const Term *low = ends->pdata[i - 1], *high = ends->pdata[i];
        if (low->derivation != high->derivation)
            term_fix(model, term_pure(model, low->operand.number < high->operand.number ? OP_LESS : OP_EQUAL,
                                      (TermType){.kind = VALUE_FLAG}, low, high));
    }
}

static void fix_parameters(const DecisionDraft *draft) {
    for (uint32_t input = 0; input < draft->table->input_count; input++)
        fix_order(draft, input);
    for (uint32_t row = 0; row < draft->text->row_count; row++)
        if (draft->table->shares[row])
            decision_fix_results(draft, row);
}

static int digits_of(double value) {
    char text[VALUE_TEXT_SIZE];
    return (int)strlen(value_format_number(value, text));
}

/* A bound as it was written, if the span includes one; otherwise a round number. */
static double example_in(const DecisionColumn *input, ValueSpan span) {
    enum { MOST_DIGITS = 12 };
    double last = nextafter(span.to, -INFINITY), unit = input->own->type.kind == VALUE_DATE ? (double)TIME_DAY : 1;
    bool is_open_below = span.from == -DBL_MAX, is_open_above = last == DBL_MAX;
    if (input->own->type.kind == VALUE_DATE && !(is_open_below && is_open_above))
        return is_open_below ? span.to - unit : span.from == floor(span.from) ? span.from : MIN(span.from + unit, last);
    if (!is_open_below && digits_of(span.from) < MOST_DIGITS)
        return span.from;
    if (!is_open_above && digits_of(last) < MOST_DIGITS)
        return last;
    if (is_open_below && is_open_above)
        return 0;
    double guess = is_open_below ? ceil(last) - 1 : is_open_above ? floor(span.from) + 1 : span.from / 2 + last / 2;
    for (int digits = 1; digits < MOST_DIGITS && !is_open_below && !is_open_above; digits++) {
        char text[VALUE_TEXT_SIZE];
        g_snprintf(text, sizeof text, "%.*g", digits, guess);
        double rounded = g_ascii_strtod(text, NULL);
        if (rounded >= span.from && rounded <= last)
            return rounded;
    }
    return CLAMP(guess, span.from, last);
}

static char *describe_example(const DecisionTable *table, const ValueSpan *region) {
    g_autofree double *values = g_new(double, table->input_count + table->bound_count + 1);
    for (uint32_t i = 0; i < table->input_count + table->bound_count; i++)
        values[i] = i < table->input_count ? example_in(&table->inputs[i], region[i]) : NAN;
    GString *place = g_string_new(NULL);
    decision_append_place(table, values, place);
    return g_string_free(place, false);
}

static void report(const DecisionDraft *draft, const CoverageFinding *finding) {
    Diagnostics *diagnostics = draft->build->model->diagnostics;
    const DecisionRow *row = &draft->text->rows[finding->row];
    g_autofree char *place = finding->region ? describe_example(draft->table, finding->region) : NULL;
    if (finding->kind == COVERAGE_GAP) {
        diagnostics_listed_error(diagnostics, draft->text->where, "%sno row applies", place);
        diagnostics_hint(diagnostics,
                         "add a row, give every output of '%s' a value under 'defaults', or rule this out with an "
                         "input's 'range'",
                         draft->build->job->process->path);
        return;
    }
    if (!finding->region) {
        diagnostics_error(diagnostics, row->where,
                          "row '%s' can never win: it applies nowhere within the inputs' ranges", row->name);
        return;
    }
    const DecisionRow *above = &draft->text->rows[finding->above];
    if (finding->kind == COVERAGE_OVERLAP) {
        diagnostics_listed_error(diagnostics, row->where,
                                 "%srows '%s' (line %u) and '%s' both apply, with different outputs", place,
                                 above->name, above->where.line, row->name);
        diagnostics_hint(diagnostics, "narrow one of them, or write 'hit: first' beside 'decide' to let the upper win");
    } else {
        diagnostics_error(diagnostics, row->where,
                          "row '%s' can never win, since the rows above it cover all its cases: %srow '%s' (line %u) "
                          "comes first",
                          row->name, place, above->name, above->where.line);
        diagnostics_hint(diagnostics, "move it up, or delete it");
    }
}

bool decision_check(DecisionDraft *draft) {
    Model *model = draft->build->model;
    Coverage coverage = examine(draft);
    draft->table->shares = coverage.shares;
    for (uint32_t i = 0; i < coverage.finding_count; i++) {
        report(draft, &coverage.findings[i]);
        decision_mark_sheet(draft, &coverage.findings[i]);
    }
    if (coverage.is_unfinished)
        diagnostics_error(model->diagnostics, draft->text->where,
                          "the rows of this table overlap in too many ways to be checked; split it into two tables, of "
                          "which one gives an input of the other");
    if (model->derivations)
        fix_parameters(draft);
    return !coverage.finding_count && !coverage.is_unfinished;
}
