/* Writes the region of a gap or an overlap as the cells of a row. */
#include "executors/decision/draft.h"
#include "tables/months.h"

static void append_word(GString *out, const DecisionColumn *input, int word) {
    char text[VALUE_TEXT_SIZE];
    g_string_append(out, out->len ? ", " : "");
    g_string_append(out, input->is_month ? month_short_name(word) : value_format(&input->own->type, word, text));
}

/* The end of a cell that lies at this place, so that a new cell can meet it exactly. Else the place itself. */
static CellEnd end_at(const DecisionDraft *draft, uint32_t input, double place) {
    for (uint32_t row = 0; row < draft->text->row_count; row++) {
        const CellTest *test = decision_test(draft->table, row, input);
        for (uint32_t i = 0; i < 2 * test->count; i++) {
            CellEnd end = i % 2 ? test->ranges[i / 2].to : test->ranges[i / 2].from;
            if (cell_end_place(end) == place)
                return end;
        }
    }
    bool is_top = place == draft->table->inputs[input].range.to;
    return (CellEnd){is_top ? nextafter(place, -INFINITY) : place, NO_ID, is_top, NULL};
}

static void append_end(GString *out, const char *before, const DecisionColumn *input, CellEnd end) {
    char text[VALUE_TEXT_SIZE];
    double shown = input->own->unit && input->shown->unit != input->own->unit && !input->sort.difference
                       ? unit_convert_literal(end.value, input->own->unit, input->shown->unit)
                       : end.value;
    g_string_append(out, before);
    g_string_append(out, end.formula ? end.formula->text : value_format(&input->own->type, shown, text));
}

static void append_numbers(GString *out, const DecisionDraft *draft, uint32_t index, ValueSpan span) {
    const DecisionColumn *input = &draft->table->inputs[index];
    CellEnd from = end_at(draft, index, span.from), to = end_at(draft, index, span.to);
    if (span.to == nextafter(span.from, INFINITY) && !from.is_past) {
        append_end(out, "", input, from);
    } else if (span.from <= input->range.from) {
        append_end(out, to.is_past ? "<= " : "< ", input, to);
    } else if (span.to >= input->range.to) {
        append_end(out, from.is_past ? "> " : ">= ", input, from);
    } else { /* no cell can leave out a span's lower end, so this may also hold there */
        append_end(out, "", input, from);
        append_end(out, "..", input, to);
        if (to.is_past)
            append_end(out, ", ", input, to);
    }
}

static const char *spell_cell(const DecisionDraft *draft, uint32_t index, ValueSpan span) {
    const DecisionColumn *input = &draft->table->inputs[index];
    if (span.from <= input->range.from && span.to >= input->range.to)
        return "-";
    g_autoptr(GString) cell = g_string_new(NULL);
    if (input->is_month || input->own->type.kind == VALUE_CATEGORY || input->own->type.kind == VALUE_FLAG)
        for (int word = (int)span.from; word < span.to; word++)
            append_word(cell, input, word);
    else
        append_numbers(cell, draft, index, span);
    return arena_string(draft->build->model->arena, cell->str);
}

void decision_mark_sheet(const DecisionDraft *draft, const CoverageFinding *finding) {
    DecisionSheet *sheet = draft->text->sheet;
    const char **cells = ARENA_NEW(draft->build->model->arena, const char *, sheet->column_count);
    for (uint32_t input = 0; finding->region && input < draft->table->input_count; input++)
        for (uint32_t column = 0; column < sheet->column_count; column++)
            if (sheet->headings[column] == draft->text->headings[draft->table->inputs[input].place]->text)
                cells[column] = spell_cell(draft, input, finding->region[input]);
    SheetFault fault = {draft->build->job->id, finding->kind, finding->row, finding->above, cells};
    g_array_append_val(sheet->faults, fault);
}
