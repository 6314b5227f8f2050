/* From the cells of a decision table's inputs to tests. */
#include "executors/decision/cell.h"
#include "executors/decision/draft.h"
#include "executors/decision/formulas.h"
#include "tables/grid.h"
#include "tables/months.h"

enum { MOST_BAD_CELLS = 10, MOST_BOUNDS = 200 };

typedef struct {
    DecisionDraft *draft;
    Model *model;
    uint32_t input;
    const DecisionColumn *column;
    const Node *cell;
    GHashTable *known; /* the CellEnd of each text in this column */
    GArray *bounds;
} CellReader;

static const CellEnd LOWEST = {-INFINITY, NO_ID, false, NULL}, HIGHEST = {INFINITY, NO_ID, false, NULL};

static CellEnd fixed_end(double value) { return (CellEnd){value, NO_ID, false, NULL}; }

static CellEnd past(CellEnd end) { return (CellEnd){end.value, end.bound, true, end.formula}; }

static bool refuse(const CellReader *reader, const char *cause) {
    return diagnostics_error(reader->model->diagnostics, reader->cell->where, "cannot read the cell '%s': %s",
                             reader->cell->text, cause);
}

/* `2-5` would be worked out as -3. */
static bool is_dashed_span(const char *text) {
    static const char digits[] = G_CSET_DIGITS "., ";
    const char *dash = text + strspn(text, digits), *rest = *dash ? g_utf8_next_char(dash) : dash;
    return g_ascii_isdigit(*text) && (*dash == '-' || g_str_has_prefix(dash, "–")) &&
           g_ascii_isdigit(rest[strspn(rest, " ")]);
}

static bool add_bound(CellReader *reader, const Node *formula, const Term *term, CellEnd *end) {
    StepBuild *build = reader->draft->build;
    if (reader->bounds->len == MOST_BOUNDS)
        return diagnostics_error(reader->model->diagnostics, reader->cell->where,
                                 "a decision table may have %d different bounds that move or come of parameters",
                                 MOST_BOUNDS);
    *end = (CellEnd){term_is_constant(term) ? term->operand.number : NAN, reader->bounds->len, false, NULL};
    g_array_append_vals(reader->bounds, &(DecisionBound){formula, reader->input}, 1);
    step_begin_part(build, formula->text, &(Node){.where = formula->where});
    g_ptr_array_add(reader->draft->bound_terms, (void *)term);
    g_ptr_array_add(reader->draft->values, (void *)emitter_stage(&build->emitter, term));
    return true;
}

static bool read_number(CellReader *reader, const char *text, CellEnd *end) {
    const CellEnd *known = g_hash_table_lookup(reader->known, text);
    if (known) {
        *end = *known;
        return true;
    }
    if (reader->column->own->unit && is_dashed_span(text))
        return refuse(reader, "a span has '..' between its bounds");
    const DecisionTable *table = reader->draft->table;
    const Node *formula = decision_formula(reader->model, table, reader->cell, text);
    const Term *term =
        formula ? decision_bound_term(&reader->draft->build->work, table, reader->column, formula) : NULL;
    if (!term)
        return false;
    if (term_is_constant(term) && !term->derivation)
        *end = fixed_end(term->operand.number);
    else if (!add_bound(reader, formula, term, end))
        return false;
    end->formula = decision_is_bare_number(reader->column, formula, &(double){0}) ? NULL : formula;
    g_hash_table_insert(reader->known, (void *)text, arena_copy(reader->model->lowering->scratch, end, sizeof *end));
    return true;
}

static CellRange range_for(CellRelation relation, CellEnd first, CellEnd after_first) {
    switch (relation) {
    case CELL_BELOW:
        return (CellRange){LOWEST, first};
    case CELL_AT_MOST:
        return (CellRange){LOWEST, after_first};
    case CELL_ABOVE:
        return (CellRange){after_first, HIGHEST};
    case CELL_AT_LEAST:
        return (CellRange){first, HIGHEST};
    default:
        return (CellRange){first, after_first};
    }
}

/* These add an item's ranges. */
static bool read_numbers(CellReader *reader, const CellItem *item, CellRange *ranges, uint32_t *count) {
    CellEnd first = {0};
    if (!read_number(reader, item->first, &first))
        return false;
    CellRange *range = &ranges[(*count)++];
    *range = range_for(item->relation, first, past(first));
    if (!item->second)
        return true;
    if (!read_number(reader, item->second, &range->to))
        return false;
    bool are_numerals = grid_cell_is_number(item->first) && grid_cell_is_number(item->second);
    return !are_numerals || first.bound != NO_ID || range->to.bound != NO_ID || first.value < range->to.value ||
           refuse(reader, "a span includes its first bound and not its second, so this one is empty");
}

static bool read_month(const CellReader *reader, const char *text, int *month) {
    guint64 number = 0;
    *month = g_ascii_string_to_unsigned(text, 10, 1, MONTHS_IN_YEAR, &number, NULL) ? (int)number : month_parse(text);
    return *month || refuse(reader, arena_printf(reader->model->lowering->scratch, "'%s' is not a month", text));
}

static bool read_months(CellReader *reader, const CellItem *item, CellRange *ranges, uint32_t *count) {
    int first = 0, last = 0;
    if (!read_month(reader, item->first, &first) ||
        !read_month(reader, item->second ? item->second : item->first, &last))
        return false;
    if (last < first) {
        ranges[(*count)++] = (CellRange){LOWEST, fixed_end(last + 1)};
        ranges[(*count)++] = (CellRange){fixed_end(first), HIGHEST};
    } else {
        ranges[(*count)++] = range_for(item->relation, fixed_end(first), fixed_end(last + 1));
    }
    return true;
}

static bool read_word(CellReader *reader, const CellItem *item, CellRange *ranges, uint32_t *count) {
    const ValueType *type = &reader->column->own->type;
    uint32_t word = 0;
    if (item->relation != CELL_VALUE)
        return refuse(reader, "words have no order");
    if (!decision_find_word(type, item->first, &word)) {
        diagnostics_error(reader->model->diagnostics, reader->cell->where, "'%s' is not one of the values of '%s'",
                          item->first, reader->column->name);
        diagnostics_suggest(reader->model->diagnostics, item->first, type->words, type->word_count);
        return false;
    }
    ranges[(*count)++] = (CellRange){fixed_end(word), fixed_end(word + 1)};
    return true;
}

static bool read_cell(CellReader *reader, CellTest *test) {
    const ValueType *type = &reader->column->own->type;
    bool has_words = type->kind == VALUE_CATEGORY || type->kind == VALUE_FLAG;
    CellForm form;
    const char *fault =
        cell_parse(reader->model->lowering->scratch, reader->cell->text, has_words || reader->column->is_month, &form);
    if (fault)
        return refuse(reader, fault);
    if (form.count && form.is_negated && decision_find_word(type, reader->cell->text, &(uint32_t){0}))
        return refuse(reader, "it may be one word, or 'not' and another; write '_' in the word, or '!=' for 'not'");
    CellRange *ranges = ARENA_NEW(reader->model->arena, CellRange, (size_t)form.count << reader->column->is_month);
    *test = (CellTest){ranges, 0, form.is_negated};
    for (uint32_t i = 0; i < form.count; i++)
        if (!(has_words                  ? read_word
              : reader->column->is_month ? read_months
                                         : read_numbers)(reader, &form.items[i], ranges, &test->count))
            return false;
    return true;
}

bool decision_read_conditions(DecisionDraft *draft) {
    Model *model = draft->build->model;
    DecisionTable *table = draft->table;
    CellTest *tests = ARENA_NEW(model->arena, CellTest, (size_t)draft->text->row_count * table->input_count + 1);
    g_autoptr(GArray) bounds = g_array_new(false, false, sizeof(DecisionBound));
    uint32_t bad = 0;
    for (uint32_t input = 0; input < table->input_count; input++) {
        g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
        CellReader reader = {draft, model, input, &table->inputs[input], NULL, known, bounds};
        for (uint32_t row = 0; row < draft->text->row_count && bad < MOST_BAD_CELLS; row++) {
            reader.cell = decision_text_cell(draft->text, row, reader.column->place);
            if (!read_cell(&reader, &tests[(size_t)row * table->input_count + input]))
                bad += !decision_hint_forms(model, table, row, reader.column);
        }
    }
    table->tests = tests;
    table->bound_count = bounds->len;
    table->bounds = bounds->len ? arena_copy(model->arena, bounds->data, bounds->len * sizeof(DecisionBound)) : NULL;
    return !bad;
}
