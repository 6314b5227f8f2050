#include "expert/check/lines.h"

#include <math.h>

/* How many variables are followed for one expression, so that rules which feed each other come to an end. */
enum { MOST_FOLLOWED = 32 };

static const InputLine UNKNOWN = {NAN, 0, NO_PORT};

static InputLine constant(double value) { return (InputLine){value, 0, NO_PORT}; }

InputLine lines_combine(char operation, InputLine a, InputLine b) {
    uint32_t input = a.input == NO_PORT ? b.input : a.input;
    if (b.input != NO_PORT && b.input != input)
        return UNKNOWN;
    if (operation == '+' || operation == '-') {
        double sign = operation == '+' ? 1 : -1;
        return (InputLine){a.offset + sign * b.offset, a.slope + sign * b.slope, input};
    }
    if (operation == '/')
        return b.input == NO_PORT ? (InputLine){a.offset / b.offset, a.slope / b.offset, input} : UNKNOWN;
    if (a.input != NO_PORT && b.input != NO_PORT)
        return UNKNOWN;
    return (InputLine){a.offset * b.offset, a.slope * b.offset + b.slope * a.offset, input};
}

static InputLine read_form(const LineReader *reader, const Form *construct, const Form *form, int *left);

static InputLine of_call(const LineReader *reader, const Form *call, uint32_t column) {
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(reader->calls->by_form, call));
    return place ? (InputLine){0, 1, reader->wiring->input_count + place - 1 + column} : UNKNOWN;
}

static const Form *construct_of(const Form *form) {
    while (form->parent->parent)
        form = form->parent;
    return form;
}

static InputLine read_field(const LineReader *reader, const Form *pattern, uint32_t field, int *left) {
    const Effects *effects = reader->wiring->effects;
    uint32_t relation = outline_relation(effects->outline, form_head(pattern));
    if (relation == NO_RELATION || g_hash_table_contains(effects->outline->templates, form_head(pattern)))
        return UNKNOWN;
    const GArray *facts = effects->of_relation[relation].assertions;
    const Mention *only = NULL;
    for (guint i = 0; i < facts->len; i++) {
        const Mention *fact = &g_array_index(facts, Mention, i);
        if (fact->form && (field + 1 >= fact->form->count || !reading_may_match(pattern, fact->form)))
            continue;
        if (only && only->place != fact->place)
            return UNKNOWN;
        only = fact;
    }
    if (!only)
        return UNKNOWN;
    return only->form ? read_form(reader, construct_of(only->form), only->form->items[field + 1], left)
                      : of_call(reader, only->place, field);
}

/* Where a variable gets its value: a field of a pattern, or a `bind` or `foreach`. */
typedef struct {
    const Form *form;
    uint32_t field, binders;
} Naming;

static void find_binders(const Form *form, const char *variable, Naming *naming) {
    static const char *const binders[] = {"bind", "foreach", NULL};
    if (form_starts_with(form, binders) && form->count > 2 && g_str_equal(form->items[1]->text, variable))
        *naming = (Naming){form->items[2], .binders = naming->binders + 1};
    for (uint32_t i = 0; i < form->count; i++)
        find_binders(form->items[i], variable, naming);
}

static bool find_pattern(const Form *list, uint32_t end, const char *variable, Naming *naming) {
    for (uint32_t i = 1; i < end; i++) {
        const Form *item = list->items[i];
        if (outline_is_group(item) && find_pattern(item, item->count, variable, naming))
            return true;
        for (uint32_t start = 1, field = 0; start < item->count && item->items[start]->kind != FORM_SEQUENCE;
             start = reading_field_end(item, start), field++)
            if (item->items[start]->kind == FORM_VARIABLE && g_str_equal(item->items[start]->text, variable)) {
                *naming = (Naming){item, field, 0};
                return true;
            }
    }
    return false;
}

static InputLine read_variable(const LineReader *reader, const Form *construct, const Form *variable, int *left) {
    const Form *global = g_hash_table_lookup(reader->globals, variable->text);
    if (global)
        return constant(global->number);
    uint32_t input = reading_input_of(reader->wiring, construct, variable);
    if (input != NO_PORT && reader->wiring->inputs[input].type->kind == VALUE_NUMBER)
        return isnan(reader->constants[input]) ? (InputLine){0, 1, input} : constant(reader->constants[input]);
    if (input != NO_PORT || --*left < 0)
        return UNKNOWN;
    Naming naming = {0};
    if (g_str_equal(form_head(construct), "defrule") &&
        find_pattern(construct, outline_arrow(construct), variable->text, &naming))
        return read_field(reader, naming.form, naming.field, left);
    find_binders(construct, variable->text, &naming);
    return naming.binders == 1 ? read_form(reader, construct, naming.form, left) : UNKNOWN;
}

static InputLine read_form(const LineReader *reader, const Form *construct, const Form *form, int *left) {
    static const char *const arithmetic[] = {"+", "-", "*", "/", NULL};
    if (form_is_number(form))
        return constant(form->number);
    if (form->kind == FORM_VARIABLE)
        return read_variable(reader, construct, form, left);
    if (!form_starts_with(form, arithmetic) || form->count < 2)
        return g_str_equal(form_head(form), "sql-facts") ? UNKNOWN : of_call(reader, form, 0);
    InputLine line = read_form(reader, construct, form->items[1], left);
    for (uint32_t i = 2; i < form->count; i++)
        line = lines_combine(*form_head(form), line, read_form(reader, construct, form->items[i], left));
    return line;
}

InputLine lines_read(const LineReader *reader, const Form *construct, const Form *form) {
    return read_form(reader, construct, form, &(int){MOST_FOLLOWED});
}

InputLine lines_read_field(const LineReader *reader, const Form *pattern, uint32_t field) {
    return read_field(reader, pattern, field, &(int){MOST_FOLLOWED});
}
