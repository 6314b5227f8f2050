#include "expert/check/reading.h"

uint32_t reading_port(const Port *ports, uint32_t count, const char *name) {
    for (uint32_t i = 0; i < count; i++)
        if (g_str_equal(ports[i].name, name) || g_str_equal(port_stem(&ports[i]), name))
            return i;
    return NO_PORT;
}

uint32_t reading_value_start(const Form *pattern, const Port *port) {
    uint32_t start = 1;
    for (uint32_t keys = port_key_count(port); keys && start < pattern->count; keys--)
        start = pattern->items[start]->kind == FORM_SEQUENCE ? pattern->count : reading_field_end(pattern, start);
    return start;
}

static uint32_t bound_by(const Wiring *wiring, const Form *pattern, const char *variable) {
    bool names_it = false;
    for (uint32_t i = 1; i < pattern->count; i++)
        names_it |= pattern->items[i]->kind == FORM_VARIABLE && g_str_equal(pattern->items[i]->text, variable);
    uint32_t input = names_it ? reading_port(wiring->inputs, wiring->input_count, form_head(pattern)) : NO_PORT;
    uint32_t start = input == NO_PORT ? pattern->count : reading_value_start(pattern, &wiring->inputs[input]);
    return start < pattern->count && pattern->items[start]->kind == FORM_VARIABLE &&
                   g_str_equal(pattern->items[start]->text, variable)
               ? input
               : NO_PORT;
}

static uint32_t find_binding(const Wiring *wiring, const Form *list, uint32_t end, const char *variable) {
    uint32_t input = NO_PORT;
    for (uint32_t i = 1; i < end && input == NO_PORT; i++) {
        const Form *item = list->items[i];
        input = outline_is_group(item) ? find_binding(wiring, item, item->count, variable)
                                       : bound_by(wiring, item, variable);
    }
    return input;
}

uint32_t reading_input_of(const Wiring *wiring, const Form *construct, const Form *variable) {
    if (variable->kind != FORM_VARIABLE || !g_str_equal(form_head(construct), "defrule"))
        return NO_PORT;
    return find_binding(wiring, construct, outline_arrow(construct), variable->text);
}

static bool opens_call(const Form *pattern, uint32_t index) {
    return index + 1 < pattern->count && pattern->items[index + 1]->kind == FORM_LIST;
}

uint32_t reading_field_end(const Form *pattern, uint32_t start) {
    uint32_t end = start + 1;
    for (; end < pattern->count; end++) {
        const Form *item = pattern->items[end];
        bool joins = item->kind == FORM_CONNECTIVE && *item->text != '~';
        if (!joins && item->kind != FORM_LIST && pattern->items[end - 1]->kind != FORM_CONNECTIVE)
            break;
    }
    return end;
}

bool reading_is_literal(const Form *pattern, uint32_t index) {
    return form_is_literal(pattern->items[index]) && !opens_call(pattern, index);
}

/* A test that is no literal counts as passed. */
static bool admits_literal(const Form *pattern, uint32_t start, uint32_t end, const Form *literal) {
    bool admitted = true;
    for (uint32_t i = start; i < end; i++) {
        if (*pattern->items[i]->source == '|' && admitted)
            return true;
        if (*pattern->items[i]->source == '|')
            admitted = true;
        else if (reading_is_literal(pattern, i))
            admitted &= form_same_value(pattern->items[i], literal) != (*pattern->items[i - 1]->source == '~');
    }
    return admitted;
}

static bool may_admit(const Form *pattern, uint32_t start, uint32_t end, const Form *value) {
    if (g_str_equal(form_head(value), "if") && value->count == 6 && form_is_symbol(value->items[4], "else"))
        return may_admit(pattern, start, end, value->items[3]) || may_admit(pattern, start, end, value->items[5]);
    return !form_is_literal(value) || admits_literal(pattern, start, end, value);
}

/* A computed value may be a list, so positions after it are known only where the two have the same length. */
static bool fields_may_match(const Form *pattern, const Form *fact) {
    uint32_t fields = 0, values = 0;
    bool open = false, computed = false;
    for (uint32_t start = 1; start < pattern->count; start = reading_field_end(pattern, start), fields++)
        open |= pattern->items[start]->kind == FORM_SEQUENCE;
    for (uint32_t i = 1; i < fact->count; i++) {
        if (form_is_symbol(fact->items[i], "=") && opens_call(fact, i))
            return true;
        computed |= !form_is_literal(fact->items[i]);
        values++;
    }
    if (fields != values && !open && !computed)
        return false;
    for (uint32_t start = 1, end, i = 1; start < pattern->count && i < fact->count; start = end, i++) {
        end = reading_field_end(pattern, start);
        if (pattern->items[start]->kind == FORM_SEQUENCE ||
            (!form_is_literal(fact->items[i]) && (open || fields != values)))
            return true;
        if (!may_admit(pattern, start, end, fact->items[i]))
            return false;
    }
    return true;
}

bool reading_may_match(const Form *pattern, const Form *fact) {
    if (pattern->count > 1 && pattern->items[1]->kind == FORM_LIST) {
        for (uint32_t p = 1; p < pattern->count; p++)
            for (uint32_t f = 1; f < fact->count; f++)
                if (g_str_equal(form_head(pattern->items[p]), form_head(fact->items[f])) &&
                    !fields_may_match(pattern->items[p], fact->items[f]))
                    return false;
        return true;
    }
    return fields_may_match(pattern, fact);
}

void reading_check_element(Diagnostics *diagnostics, const Port *first, const Port *end, uint32_t place,
                           const Form *literal) {
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    for (uint32_t i = 0, span = port_span(first, (uint32_t)(end - first)); i < span; i++) {
        if (form_is_text(literal) && g_str_equal(first[i].keys[place], literal->text))
            return;
        g_ptr_array_add(words, (char *)first[i].keys[place]);
    }
    diagnostics_error(diagnostics, literal->where, "%.*s is no element of the array '%s'", (int)literal->length,
                      literal->source, first->array);
    diagnostics_suggest(diagnostics, literal->text, (const char *const *)words->pdata, words->len);
}
