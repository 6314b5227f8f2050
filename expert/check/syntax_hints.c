#include "expert/check/syntax_hints.h"

static const char *const on_numbers[] = {"+", "-", "*", "/", "**", "<", "<=", ">", ">=", "=", "<>", "!=", NULL};

static bool check_infix(Diagnostics *diagnostics, const Form *form) {
    static const char *const others[] = {"==", "and", "or", "eq", "neq", NULL};
    const Form *middle = form->count > 2 && !*form_head(form) ? form->items[1] : NULL;
    if (middle && middle->kind == FORM_SYMBOL &&
        (g_strv_contains(on_numbers, middle->text) || g_strv_contains(others, middle->text)))
        return diagnostics_error(diagnostics, middle->where, "the operation comes first, as in (%s ?a ?b)",
                                 g_str_equal(middle->text, "==") ? "=" : middle->text);
    bool sound = true;
    for (uint32_t i = 0; i < form->count; i++)
        sound &= check_infix(diagnostics, form->items[i]);
    return sound;
}

static bool check_left_side(Diagnostics *diagnostics, const Form *rule) {
    uint32_t arrow = outline_arrow(rule);
    for (uint32_t i = 2; i < arrow && arrow < rule->count; i++) {
        const Form *item = rule->items[i];
        if (form_is_symbol(rule->items[i + 1], "<-") || form_is_symbol(item, "<-") || item->kind == FORM_LIST ||
            (i == 2 && item->kind == FORM_STRING))
            continue;
        diagnostics_error(diagnostics, item->where, "'%s' stands outside any pattern", item->text);
        diagnostics_hint(diagnostics, "a rule's name is one word, and each condition has brackets: (level ?h)");
        return false;
    }
    return true;
}

static bool check_numbers(Diagnostics *diagnostics, const Form *call) {
    for (uint32_t i = 1; i < call->count; i++) {
        const Form *word = call->items[i];
        if (!form_is_text(word))
            continue;
        diagnostics_error(diagnostics, word->where, "'%s' takes numbers, and '%s' is none", form_head(call),
                          word->text);
        if (g_ascii_isdigit(*word->text) || (i > 1 && form_is_number(call->items[i - 1])))
            diagnostics_hint(diagnostics, "a number in a rule has a decimal point and no unit");
        else
            diagnostics_hint(diagnostics, "name an input's value in a pattern, as in (%s ?x); compare words with 'eq'",
                             word->text);
        return false;
    }
    return true;
}

static bool check_call(Diagnostics *diagnostics, const Form *call) {
    if (form_starts_with(call, on_numbers))
        return check_numbers(diagnostics, call);
    if (g_str_equal(form_head(call), "if") && (call->count < 3 || !form_is_symbol(call->items[2], "then")))
        return diagnostics_error(diagnostics, call->where, "'if' is written (if CONDITION then ... else ...)");
    for (uint32_t i = 1; g_str_equal(form_head(call), "assert") && i < call->count; i++)
        if (call->items[i]->kind != FORM_LIST)
            return diagnostics_error(diagnostics, call->items[i]->where,
                                     "a fact has brackets of its own, as in (assert (release 0.5))");
    return true;
}

void syntax_hints_check(const Outline *outline, Diagnostics *diagnostics) {
    for (guint i = 0; i < outline->constructs->len; i++) {
        const Form *construct = outline->constructs->pdata[i];
        if (!check_infix(diagnostics, construct) ||
            (g_str_equal(form_head(construct), "defrule") && !check_left_side(diagnostics, construct)))
            g_hash_table_add(outline->refused, (gpointer)construct);
    }
    for (guint i = 0; i < outline->calls->len; i++) {
        const RuleUse *call = &g_array_index(outline->calls, RuleUse, i);
        if (!check_call(diagnostics, call->form))
            g_hash_table_add(outline->refused, (gpointer)call->construct);
    }
}
