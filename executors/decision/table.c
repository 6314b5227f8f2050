#include "executors/decision/table.h"

#include "executors/decision/cell.h"
#include "executors/given.h"
#include "tables/months.h"

static bool is_reached(const DecisionTable *table, CellEnd end, double value, const double *values) {
    double at = end.bound == NO_ID ? end.value : values[table->input_count + end.bound];
    return end.is_past ? value > at : value >= at;
}

static bool cell_holds(const DecisionTable *table, uint32_t row, uint32_t input, const double *values) {
    const CellTest *test = decision_test(table, row, input);
    for (uint32_t i = 0; i < test->count; i++)
        if (is_reached(table, test->ranges[i].from, values[input], values) &&
            !is_reached(table, test->ranges[i].to, values[input], values))
            return !test->is_negated;
    return test->is_negated;
}

/* The number of inputs if all hold. */
static uint32_t first_failing(const DecisionTable *table, uint32_t row, const double *values) {
    uint32_t input = 0;
    while (input < table->input_count && cell_holds(table, row, input, values))
        input++;
    return input;
}

bool decision_row_applies(const DecisionTable *table, uint32_t row, const double *values) {
    return first_failing(table, row, values) == table->input_count;
}

uint32_t decision_next_row(const DecisionTable *table, uint32_t row, const double *values) {
    while (row < table->text->row_count && !decision_row_applies(table, row, values))
        row++;
    return row;
}

static bool gives(const DecisionTable *table, uint32_t row, uint32_t output) {
    return row < table->text->row_count && table->gives[(size_t)row * table->output_count + output];
}

static const Port *port_of(const DecisionTable *table, uint32_t output) {
    return &table->executor.outputs[table->outputs[output].target];
}

bool decision_row_is_whole(const DecisionTable *table, uint32_t row) {
    for (uint32_t i = 0; i < table->output_count; i++)
        if (!gives(table, row, i) && isnan(port_of(table, i)->fallback))
            return false;
    return true;
}

/* In the unit of the heading, unless rounding would then move it to the other side of a bound. */
static void append_value(const DecisionColumn *input, double value, GString *out) {
    const Quantity *quantity = input->own;
    char text[VALUE_TEXT_SIZE];
    if (input->is_month && value >= 1 && value < MONTHS_IN_YEAR + 1) {
        g_string_append(out, month_short_name((int)value));
        return;
    }
    if (quantity->unit && input->shown->unit != quantity->unit && !input->sort.difference) {
        double shown = unit_convert_literal(value, quantity->unit, input->shown->unit);
        if (unit_convert_literal(shown, input->shown->unit, quantity->unit) == value) {
            quantity = input->shown;
            value = shown;
        }
    }
    g_string_append(out, value_format(&quantity->type, value, text));
    if (quantity->unit && *quantity->type.unit)
        g_string_append_printf(out, g_ascii_isdigit(*quantity->type.unit) ? " (%s)" : " %s", quantity->type.unit);
}

static void append_input(const DecisionTable *table, uint32_t input, const double *values, GString *out) {
    g_string_append_printf(out, "%s = ", table->inputs[input].name);
    append_value(&table->inputs[input], values[input], out);
}

static void append_bound(const DecisionTable *table, uint32_t bound, const double *values, GString *out) {
    if (bound == NO_ID || isnan(values[table->input_count + bound]))
        return;
    g_string_append_printf(out, ", %s = ", table->bounds[bound].formula->text);
    append_value(&table->inputs[table->bounds[bound].input], values[table->input_count + bound], out);
}

void decision_append_place(const DecisionTable *table, const double *values, GString *out) {
    enum { MOST_BOUNDS_SHOWN = 10 };
    for (uint32_t i = 0; i < table->input_count; i++)
        append_input(table, i, values, g_string_append(out, i ? ", " : "at "));
    for (uint32_t i = 0; i < MIN(table->bound_count, MOST_BOUNDS_SHOWN); i++)
        append_bound(table, i, values, out);
    g_string_append(out, table->input_count ? " " : "");
}

/* The value of a cell's input, and those of its bounds. */
static void append_seen(const DecisionTable *table, uint32_t row, uint32_t input, const double *values, GString *out) {
    const CellTest *test = decision_test(table, row, input);
    append_input(table, input, values, out);
    for (uint32_t i = 0; i < test->count; i++) {
        append_bound(table, test->ranges[i].from.bound, values, out);
        if (test->ranges[i].to.bound != test->ranges[i].from.bound)
            append_bound(table, test->ranges[i].to.bound, values, out);
    }
}

static const char *cell_text(const DecisionTable *table, uint32_t row, const DecisionColumn *column) {
    return decision_text_cell(table->text, row, column->place)->text;
}

static void append_row(const DecisionTable *table, uint32_t row, GString *out) {
    const DecisionRow *named = &table->text->rows[row];
    g_string_append_printf(out, "rule '%s' (%s:%u)", named->name, named->where.file, named->where.line);
}

/* A row that applies beside this one, with other outputs; or else the number of rows. */
static uint32_t find_rival(const DecisionTable *table, uint32_t row, const double *values) {
    uint32_t count = table->text->row_count, other = row;
    if (row == count || !table->shares[row])
        return count;
    do
        other = decision_next_row(table, other + 1, values);
    while (other < count && table->outcomes[other] == table->outcomes[row]);
    return other;
}

char *decision_fault(const DecisionTable *table, const double *values) {
    uint32_t count = table->text->row_count, row = decision_next_row(table, 0, values),
             rival = find_rival(table, row, values);
    if (rival == count && decision_row_is_whole(table, row))
        return NULL;
    GString *out = g_string_new(NULL);
    decision_append_place(table, values, out);
    if (row == count)
        g_string_append_printf(out, "no row applies in %s", table->text->origin);
    else
        append_row(table, row, out);
    if (rival < count)
        append_row(table, rival, g_string_append(out, " and "));
    if (row < count)
        g_string_append(out, rival < count ? " both apply, with different outputs" : " leaves an output unset");
    return g_string_free(out, false);
}

bool decision_gives_way(const DecisionTable *table, const double *values) {
    return table->is_on_demand &&
           find_rival(table, decision_next_row(table, 0, values), values) == table->text->row_count;
}

Unmet decision_why_not(const DecisionTable *table, uint32_t row, const double *values, Arena *arena) {
    uint32_t input = first_failing(table, row, values), winner = decision_next_row(table, 0, values);
    Unmet unmet = {table->text->names[row], table->text->rows[row].where, "", NULL};
    g_autoptr(GString) seen = g_string_new(NULL);
    if (input < table->input_count) {
        const DecisionColumn *column = &table->inputs[input];
        unmet.condition =
            arena_printf(arena, "%s: %s", table->text->headings[column->place]->text, cell_text(table, row, column));
        append_seen(table, row, input, values, seen);
    } else if (winner < row && table->first_wins) {
        append_row(table, winner, g_string_append(seen, "all its cells hold, but "));
        g_string_append(seen, " comes first");
    } else {
        g_autofree char *fault = decision_fault(table, values);
        g_string_append_printf(seen, "all its cells hold, but %s", fault);
    }
    unmet.seen = arena_string(arena, seen->str);
    return unmet;
}

static void note_cells(const DecisionTable *table, uint32_t row, Activation *activation) {
    g_autoptr(GString) lines = g_string_new(NULL);
    for (uint32_t i = 0; i < table->input_count; i++) {
        if (!decision_test(table, row, i)->count)
            continue;
        append_seen(table, row, i, activation->in + 1, g_string_append(lines, lines->len ? "\n" : ""));
        g_string_append_printf(lines, " ('%s')", cell_text(table, row, &table->inputs[i]));
    }
    activation_note(activation, NOTE_MATCH, lines->str);
    g_string_truncate(lines, 0);
    for (uint32_t i = 0; i < table->output_count; i++)
        g_string_append_printf(lines, "%s%s: %s", i ? "\n" : "", table->text->headings[table->outputs[i].place]->text,
                               gives(table, row, i) ? cell_text(table, row, &table->outputs[i]) : "the default");
    if (table->text->rows[row].about)
        g_string_append_printf(lines, "\nabout: %s", table->text->rows[row].about);
    activation_note(activation, NOTE_CONCLUDED, lines->str);
}

static void note_row(const DecisionTable *table, uint32_t row, Activation *activation) {
    activation_note(activation, NOTE_FIRED, table->executor.rules[row]);
    if (activation->traced)
        note_cells(table, row, activation);
    for (uint32_t i = 0; i < table->output_count; i++)
        if (gives(table, row, i))
            activation_note(activation, NOTE_SET, port_of(table, i)->name);
}

static void note_given(const DecisionTable *table, Activation *activation) {
    const double *values = activation->in + 1;
    for (uint32_t i = 0; i < table->port_count; i++)
        given_note_input(activation, &(Port){table->ports[i].name, .type = &table->ports[i].quantity->type},
                         values[table->ports[i].place]);
    for (uint32_t i = 0; i < table->input_count; i++)
        given_note_input(activation, &(Port){table->inputs[i].name, .type = &table->inputs[i].own->type}, values[i]);
}

/* `first` is the first row that fires, or the number of rows. */
static void answer_question(const DecisionTable *table, uint32_t first, Activation *activation) {
    const double *values = activation->in + 1;
    note_given(table, activation);
    Arena *arena = arena_new();
    for (uint32_t row = 0; row < table->text->row_count; row++) {
        bool fires = row == first || (row > first && !table->first_wins && decision_row_applies(table, row, values));
        if (fires || !unmet_is_asked(activation->question, table->text->names[row]))
            continue;
        Unmet unmet = decision_why_not(table, row, values, arena);
        g_autofree char *note = unmet_spell(&unmet);
        activation_note(activation, NOTE_UNMET, note);
    }
    arena_free(arena);
}

Outcome decision_run(const Executor *executor, Activation *activation) {
    const DecisionTable *table = (const DecisionTable *)executor;
    const double *values = activation->in + 1;
    uint32_t count = table->text->row_count;
    bool has_answer =
        activation->in[0] != DECISION_NO_ANSWER && find_rival(table, (uint32_t)activation->in[0], values) == count;
    uint32_t first = has_answer ? (uint32_t)activation->in[0] : count;
    for (uint32_t row = first; row < count;
         row = table->shares[row] ? decision_next_row(table, row + 1, values) : count)
        note_row(table, row, activation);
    if (first == count)
        activation_note(activation, NOTE_NONE_FIRED, NULL);
    if (activation->question)
        answer_question(table, first, activation);
    if (has_answer)
        return OUTCOME_DONE;
    if (decision_gives_way(table, values))
        return OUTCOME_DECLINE;
    g_autofree char *fault = decision_fault(table, values);
    return activation_fail(activation, "%s", fault);
}
