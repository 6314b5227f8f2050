#include "expert/turns.h"

#include "expert/host.h"

static const char *callee_of(const Form *call) {
    static const char *const indirect[] = {"funcall", "sort", NULL};
    return form_starts_with(call, indirect) && call->count > 1 ? call->items[1]->text : form_head(call);
}

static bool may_pull(const Form *call, GHashTable *pulling) {
    const HostFunction *function = host_function_named(callee_of(call));
    return (function && function->id <= FUNCTION_SIMILAR) || g_hash_table_contains(pulling, callee_of(call));
}

/* The names of the functions that may pull, themselves or through others. */
static GHashTable *find_pulling(const Outline *outline) {
    static const char *const functions[] = {"deffunction", "defmethod", NULL};
    GHashTable *pulling = g_hash_table_new(g_str_hash, g_str_equal);
    for (bool grew = true; grew;) {
        grew = false;
        for (guint i = 0; i < outline->calls->len; i++) {
            const RuleUse *use = &g_array_index(outline->calls, RuleUse, i);
            if (form_starts_with(use->construct, functions) && may_pull(use->form, pulling))
                grew |= g_hash_table_add(pulling, (gpointer)outline_name(use->construct));
        }
    }
    return pulling;
}

/* The hidden rule repeats the first conditions, so those must make no call that counts or draws. */
static bool may_not_repeat(const Outline *outline, const Form *call) {
    static const char *const heads[] = {"gensym", "gensym*", "bind",     "funcall", "sort",
                                        "print",  "println", "printout", "format",  NULL};
    return host_function_named(form_head(call)) || g_hash_table_contains(outline->functions, form_head(call)) ||
           form_starts_with(call, heads);
}

static const Form *condition_of(const RuleUse *use) {
    const Form *form = use->form;
    while (form->parent != use->construct)
        form = form->parent;
    return form;
}

static bool lies_in(const Form *form, const Form *outer) {
    return outer && form->source >= outer->source && form->source < outer->source + outer->length;
}

void turns_survey(Outline *outline) {
    g_autoptr(GHashTable) pulling = find_pulling(outline);
    const Form *outermost = NULL, *unrepeated = NULL, *rule = NULL;
    for (guint i = 0; i < outline->calls->len; i++) {
        const RuleUse *use = &g_array_index(outline->calls, RuleUse, i);
        if (!outline_is_on_left_side(use) || g_str_equal(form_head(condition_of(use)), "declare"))
            continue;
        if (rule != use->construct)
            outermost = unrepeated = NULL;
        rule = use->construct;
        if (!lies_in(use->form, outermost))
            outermost = use->form;
        if (!unrepeated && may_not_repeat(outline, use->form))
            unrepeated = condition_of(use);
        /* A rule with auto-focus brings its own turn about, by matching. */
        if (may_pull(use->form, pulling) && !outline_declared(outline->rules->pdata[use->rule], "auto-focus")) {
            g_hash_table_add(outline->turn_calls, (gpointer)outermost);
            g_hash_table_insert(outline->turn_rules, (gpointer)rule, (gpointer)unrepeated);
        }
    }
}
