#include "expert/check/lint_bounds.h"

#include "expert/check/reading.h"

static void refuse_subject(const Wiring *wiring, Diagnostics *diagnostics, const Form *call) {
    const Form *name = call->items[1];
    bool is_side_result = reading_port(wiring->outputs, wiring->output_count, name->text) != NO_PORT,
         is_input = reading_port(wiring->inputs, wiring->input_count, name->text) != NO_PORT;
    diagnostics_error(diagnostics, name->where, "'%s' bounds an output, and '%s' is %s", form_head(call), name->text,
                      is_side_result ? "only a side result"
                      : is_input     ? "an input"
                                     : "none");
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < wiring->output_count; i += port_span(&wiring->outputs[i], wiring->output_count - i))
        if (!wiring->outputs[i].optional)
            g_ptr_array_add(names, (gpointer)port_stem(&wiring->outputs[i]));
    if (is_side_result)
        diagnostics_hint(diagnostics, "list it under the process's 'outputs'");
    else
        diagnostics_suggest(diagnostics, name->text, (const char *const *)names->pdata, names->len);
}

static void check_bound(const Wiring *wiring, Diagnostics *diagnostics, const Form *call) {
    uint32_t output = reading_port(wiring->outputs, wiring->output_count, call->items[1]->text);
    if (output == NO_PORT && form_is_shipped(call))
        return;
    if (output == NO_PORT || (wiring->outputs[output].optional && !form_is_shipped(call))) {
        refuse_subject(wiring, diagnostics, call);
        return;
    }
    const Port *port = &wiring->outputs[output];
    uint32_t keys = port_key_count(port);
    if (port->type->kind != VALUE_NUMBER) {
        diagnostics_error(diagnostics, call->items[1]->where, "'%s' bounds a number, and the output '%s' is none",
                          form_head(call), port_stem(port));
    } else if (call->count != keys + 3 || !g_str_equal(call->items[1]->text, port_stem(port))) {
        g_autofree char *words = keys ? g_strjoinv(" ", (char **)port->keys) : g_strdup("");
        diagnostics_error(diagnostics, call->where, "a bound on %s'%s' is written (%s %s %s%sNUMBER)",
                          keys ? "an element of the array " : "", port_stem(port), form_head(call), port_stem(port),
                          words, keys ? " " : "");
    } else {
        for (uint32_t i = 0; i < keys; i++)
            if (form_is_literal(call->items[i + 2]))
                reading_check_element(diagnostics, port, wiring->outputs + wiring->output_count, i, call->items[i + 2]);
    }
}

void lint_bounds(const Outline *outline, const Wiring *wiring, Diagnostics *diagnostics) {
    for (guint i = 0; i < outline->calls->len; i++)
        if (outline_is_bound(outline, g_array_index(outline->calls, RuleUse, i).form))
            check_bound(wiring, diagnostics, g_array_index(outline->calls, RuleUse, i).form);
}
