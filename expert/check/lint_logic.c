#include "expert/check/lint_logic.h"

#include <string.h>

#include "expert/check/reading.h"
#include "expert/premises.h"

enum { MOST_NAMED = 6 };

void lint_hint_as_written(Diagnostics *diagnostics) {
    diagnostics_hint(diagnostics, "if you mean it, give the process 'as_written: true'");
}

static void refuse_call(Diagnostics *diagnostics, const Form *call) {
    static const char *const equalities[] = {"eq", "=", NULL};
    const char *head = form_head(call);
    if (form_starts_with(call, equalities)) {
        diagnostics_error(diagnostics, call->where,
                          "this can never hold: '%s' asks for a value that is all of these at once", head);
        diagnostics_hint(diagnostics, "for any of them, write (or (%s ...) (%s ...)), or a|b in a pattern", head, head);
    } else {
        diagnostics_error(diagnostics, call->where,
                          "this can never hold: no value meets all the comparisons of this '%s'", head);
        diagnostics_hint(diagnostics, "for a range that wraps round, write (or (>= ?m 11) (<= ?m 2))");
    }
    lint_hint_as_written(diagnostics);
}

/* As in (> ?h 5 10), where the two numbers are the wrong way round whatever ?h is. */
static bool has_falling_ends(const Form *call) {
    const char *head = form_head(call);
    for (uint32_t i = 2; call->count > 3 && strchr("<>", *head) && i < call->count; i++) {
        const Form *a = call->items[i - 1], *b = call->items[i];
        if (form_is_number(a) && form_is_number(b) && (*head == '<' ? a->number > b->number : a->number < b->number))
            return true;
    }
    return false;
}

/* Last to first, so that a call is met before the `and` round it. */
static void check_calls(Premises *premises, const Outline *outline, GHashTable *faulty, Diagnostics *diagnostics) {
    static const char *const heads[] = {"<", "<=", ">", ">=", "=", "eq", "and", NULL};
    for (guint i = outline->calls->len; i-- > 0;) {
        const RuleUse *use = &g_array_index(outline->calls, RuleUse, i);
        bool may_repeat = g_str_equal(form_head(use->form), "and") && g_hash_table_contains(faulty, use->construct);
        if (use->form->count > 2 && form_starts_with(use->form, heads) && !may_repeat &&
            (has_falling_ends(use->form) || premises_call_never_holds(premises, use->form))) {
            refuse_call(diagnostics, use->form);
            g_hash_table_add(faulty, (gpointer)use->construct);
        }
    }
}

static void check_rules(Premises *premises, const Outline *outline, GHashTable *faulty, Diagnostics *diagnostics) {
    for (guint i = 0; i < outline->rules->len; i++) {
        const Form *rule = outline->rules->pdata[i];
        if (g_hash_table_contains(faulty, rule) || !premises_rule_never_holds(premises, i))
            continue;
        diagnostics_error(diagnostics, rule->where,
                          "the rule '%s' can never fire: no inputs within their ranges meet all its conditions",
                          rule->items[1]->text);
        diagnostics_hint(diagnostics, "check the units of its numbers, and join alternatives with 'or'");
        lint_hint_as_written(diagnostics);
    }
}

static bool mentions(const GArray *list, uint32_t relation) {
    for (guint i = 0; i < list->len; i++)
        if (g_array_index(list, Mention, i).relation == relation)
            return true;
    return false;
}

/* Whether a rule has a condition such as (not (limit ?)), so that it serves only where there is no such input. */
static bool is_fallback(const Mentions *rule, uint32_t relation) {
    for (guint i = 0; i < rule->tests->len; i++) {
        const Mention *test = &g_array_index(rule->tests, Mention, i);
        if (test->relation == relation && test->negated && test->form && test->form->count == 2 &&
            !form_is_literal(test->form->items[1]))
            return true;
    }
    return false;
}

/* Whether some rule takes the input's value away and gives it no other. Only a run shows if it does so in time. */
static bool may_be_cleared(const Effects *effects, uint32_t relation) {
    const GArray *retractions = effects->of_relation[relation].retractions;
    for (guint i = 0; i < retractions->len; i++) {
        uint32_t rule = g_array_index(retractions, Mention, i).rule;
        if (rule != NO_RULE && !mentions(effects->of_rule[rule].assertions, relation))
            return true;
    }
    return effects->blind_retractions->len > 0;
}

static void check_second_values(const Effects *effects, const Port *input, uint32_t relation,
                                Diagnostics *diagnostics) {
    const GArray *assertions = effects->of_relation[relation].assertions;
    if (!assertions->len || may_be_cleared(effects, relation))
        return;
    for (guint i = 0; i < assertions->len; i++) {
        const Mention *fact = &g_array_index(assertions, Mention, i);
        const Mentions *own = fact->rule == NO_RULE ? NULL : &effects->of_rule[fact->rule];
        if (own && (mentions(own->retractions, relation) || is_fallback(own, relation)))
            continue;
        diagnostics_error(diagnostics, fact->place->where,
                          "this gives the input '%s' a second value, so the rules would see two", port_stem(input));
        diagnostics_hint(diagnostics, "use another name, or retract the input first: ?old <- (%s ?) => (retract ?old)",
                         port_stem(input));
        lint_hint_as_written(diagnostics);
    }
}

/* The facts of a deffacts are there before the inputs, and so in time for a rule that starts with an input. */
static bool may_come_late(const Effects *effects, const Wiring *wiring, uint32_t relation, uint32_t rule) {
    const Mention *first = &g_array_index(effects->of_rule[rule].tests, Mention, 0);
    bool starts_with_input =
        !first->awaited && reading_port(wiring->inputs, wiring->input_count, form_head(first->form)) != NO_PORT;
    const GArray *assertions = effects->of_relation[relation].assertions;
    for (guint i = 0; i < assertions->len; i++) {
        uint32_t author = g_array_index(assertions, Mention, i).rule;
        if (author == NO_RULE ? !starts_with_input : author != rule)
            return true;
    }
    return false;
}

/* CLIPS works a `test` out once, when the patterns before it match, so it cannot wait for facts that come later. */
static void check_fact_queries(const Effects *effects, const Wiring *wiring, uint32_t rule, Diagnostics *diagnostics) {
    const Form *form = effects->outline->rules->pdata[rule];
    const GArray *tests = effects->of_rule[rule].tests;
    for (guint i = 0; i < tests->len; i++) {
        const Mention *test = &g_array_index(tests, Mention, i);
        if (!test->is_early_query || !may_come_late(effects, wiring, test->relation, rule))
            continue;
        diagnostics_error(diagnostics, test->place->where,
                          "'%s' in a condition of the rule '%s' would miss the facts '%s' that come later",
                          form_head(test->place), outline_name(form),
                          (const char *)effects->outline->relations->pdata[test->relation]);
        diagnostics_hint(diagnostics, "use a pattern with 'exists' or 'not', or move the query after the '=>'");
        lint_hint_as_written(diagnostics);
        return;
    }
}

/* Whoever adds rules to a shipped set may not know that it bounds an output, and so take the fact for the result. */
static void check_shipped_bound(const Effects *effects, const Form *bound, Diagnostics *diagnostics) {
    uint32_t relation =
        form_is_shipped(bound) ? outline_relation(effects->outline, bound->items[1]->text) : NO_RELATION;
    const GArray *tests = relation == NO_RELATION ? NULL : effects->of_relation[relation].tests;
    for (guint i = 0; tests && i < tests->len; i++) {
        const Form *place = g_array_index(tests, Mention, i).place;
        if (form_is_shipped(place))
            continue;
        diagnostics_error(diagnostics, place->where, "this would see '%s' before the bounds of %s have moved it",
                          bound->items[1]->text, bound->where.file);
        diagnostics_hint(diagnostics,
                         "read the resource in a process of its own, or add a bound with 'at-least' or 'at-most'");
        lint_hint_as_written(diagnostics);
    }
}

static void refuse_circle(const Outline *outline, const GArray *circle, Diagnostics *diagnostics) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < MIN(circle->len, MOST_NAMED); i++) {
        g_string_append(names, !i ? "" : i + 1 == circle->len ? " and " : ", ");
        outline_append_rule(outline, names, g_array_index(circle, uint32_t, i));
    }
    if (circle->len > MOST_NAMED)
        g_string_append_printf(names, " and %u more", circle->len - MOST_NAMED);
    diagnostics_error(diagnostics, ((const Form *)outline->rules->pdata[g_array_index(circle, uint32_t, 0)])->where,
                      "%s wait for each other: each tests for the lack of what another could assert", names->str);
    diagnostics_hint(diagnostics, "give the one that goes first a higher salience, as in (declare (salience 10))");
    lint_hint_as_written(diagnostics);
}

void lint_logic(const RuleExecutor *rules, GHashTable *faulty, Diagnostics *diagnostics) {
    const Wiring *wiring = &rules->wiring;
    Effects *effects = rule_set_effects(rules->set);
    Arena *arena = arena_new();
    Premises *premises = premises_new(arena, effects, wiring);
    check_calls(premises, effects->outline, faulty, diagnostics);
    check_rules(premises, effects->outline, faulty, diagnostics);
    arena_free(arena);
    for (uint32_t i = 0; i < wiring->input_count; i += port_span(&wiring->inputs[i], wiring->input_count - i))
        if (wiring->input_relations[i] != NO_RELATION)
            check_second_values(effects, &wiring->inputs[i], wiring->input_relations[i], diagnostics);
    for (uint32_t i = 0; i < effects->outline->rules->len; i++)
        check_fact_queries(effects, wiring, i, diagnostics);
    for (uint32_t i = 0; i < effects->outline->rules->len; i++)
        for (guint k = 0; k < effects->of_rule[i].bounds->len; k++)
            check_shipped_bound(effects, effects->of_rule[i].bounds->pdata[k], diagnostics);
    for (guint i = 0; i < wiring->order->circles->len; i++)
        refuse_circle(effects->outline, wiring->order->circles->pdata[i], diagnostics);
}
