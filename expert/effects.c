#include "expert/effects.h"

#include <string.h>

#include "expert/check/reading.h"

/* What is written in one rule, or in all the definitions of one function. */
typedef struct {
    Mentions mentions;
    GPtrArray *callees, *early_callees; /* their names; the second are those of a left side */
} Body;

typedef struct {
    Effects *effects;
    Arena *arena;
    Body *rules, outside; /* the second for deffacts and globals */
    GHashTable *functions;
} Survey;

static Mentions mentions_new(Arena *arena) {
    return (Mentions){arena_array(arena, sizeof(Mention)), arena_array(arena, sizeof(Mention)),
                      arena_array(arena, sizeof(Mention)), arena_pointers(arena), false};
}

static Body *body_of(Survey *survey, const RuleUse *use) {
    static const char *const functions[] = {"deffunction", "defmethod", NULL};
    Body *body = use->rule == NO_RULE ? &survey->outside : &survey->rules[use->rule];
    if (form_starts_with(use->construct, functions)) {
        const char *name = outline_name(use->construct);
        if (!(body = g_hash_table_lookup(survey->functions, name)))
            g_hash_table_insert(survey->functions, (gpointer)name, body = ARENA_NEW(survey->arena, Body, 1));
    }
    if (!body->callees)
        *body = (Body){mentions_new(survey->arena), arena_pointers(survey->arena), arena_pointers(survey->arena)};
    return body;
}

static void mention(const Survey *survey, GArray *list, const char *relation, Mention what) {
    what.relation = outline_relation(survey->effects->outline, relation);
    if (what.relation != NO_RELATION)
        g_array_append_val(list, what);
}

static void add_pattern(Survey *survey, const RuleUse *use) {
    Mention test = {use->form, .place = use->form};
    for (const Form *form = use->form; form->parent != use->construct; form = form->parent) {
        const char *group = form_head(form->parent);
        bool is_forall = g_str_equal(group, "forall"), is_not = g_str_equal(group, "not");
        test.awaited |= is_forall || is_not || g_str_equal(group, "exists");
        test.negated ^= is_not || (is_forall && form->parent->items[1] == form);
    }
    mention(survey, body_of(survey, use)->mentions.tests, form_head(use->form), test);
}

static bool is_variable(const Form *form, const Form *variable) {
    return form->kind == FORM_VARIABLE && g_str_equal(form->text, variable->text);
}

/* Adds the relations of the patterns and fact queries that bind a variable to a fact. False if `bind` may do so too. */
static bool find_addressed(const Form *form, const Form *variable, GPtrArray *relations) {
    bool known = !(g_str_equal(form_head(form), "bind") && form->count > 1 && is_variable(form->items[1], variable));
    const Form *members = outline_is_fact_query(form) ? form->items[1] : NULL;
    for (uint32_t m = 0; members && m < members->count; m++)
        for (uint32_t i = 1; i < members->items[m]->count && is_variable(members->items[m]->items[0], variable); i++)
            g_ptr_array_add(relations, (gpointer)members->items[m]->items[i]->text);
    for (uint32_t i = 0; i < form->count; i++) {
        if (i + 2 < form->count && is_variable(form->items[i], variable) && form_is_symbol(form->items[i + 1], "<-"))
            g_ptr_array_add(relations, (gpointer)form_head(form->items[i + 2]));
        known &= find_addressed(form->items[i], variable, relations);
    }
    return known;
}

/* `retract`, `modify` or `duplicate`, of the fact at one address. */
static void add_change(Survey *survey, const RuleUse *use, const Form *address) {
    const Outline *outline = survey->effects->outline;
    const Mentions *mentions = &body_of(survey, use)->mentions;
    bool asserts = !g_str_equal(form_head(use->form), "retract"),
         retracts = !g_str_equal(form_head(use->form), "duplicate");
    g_autoptr(GPtrArray) relations = g_ptr_array_new();
    bool known = find_addressed(use->construct, address, relations) && relations->len;
    if (!known && !asserts)
        g_array_append_vals(mentions->retractions, &(Mention){.place = use->form, .relation = NO_RELATION}, 1);
    for (guint i = 0; !known && asserts && i < outline->relations->len; i++)
        if (g_hash_table_contains(outline->templates, outline->relations->pdata[i]))
            g_ptr_array_add(relations, outline->relations->pdata[i]);
    for (guint i = 0; i < relations->len; i++) {
        if (asserts)
            mention(survey, mentions->assertions, relations->pdata[i], (Mention){use->form, .place = use->form});
        if (retracts)
            mention(survey, mentions->retractions, relations->pdata[i], (Mention){.place = use->form});
    }
}

static bool steers(const Form *call) {
    static const char *const heads[] = {"halt", "focus", "pop-focus", NULL};
    return form_starts_with(call, heads) ||
           (g_str_equal(form_head(call), "bind") && call->count > 1 && g_str_has_prefix(call->items[1]->text, "?*")) ||
           (g_str_equal(form_head(call), "funcall") && call->count > 1 && !form_is_text(call->items[1]));
}

static void add_call(Survey *survey, const RuleUse *use) {
    static const char *const indirect[] = {"funcall", "sort", NULL}, *const changes[] = {"modify", "duplicate", NULL};
    const Form *call = use->form, *members = outline_is_fact_query(call) ? call->items[1] : NULL;
    Body *body = body_of(survey, use);
    const char *callee = form_starts_with(call, indirect) && call->count > 1 ? call->items[1]->text : form_head(call);
    bool is_early = outline_is_on_left_side(use);
    body->mentions.steers |= steers(call);
    if (outline_is_bound(survey->effects->outline, call))
        g_ptr_array_add(body->mentions.bounds, (gpointer)call);
    if (g_hash_table_contains(survey->effects->outline->functions, callee))
        g_ptr_array_add(is_early ? body->early_callees : body->callees, (gpointer)callee);
    if (g_str_equal(form_head(call), "sql-facts"))
        mention(survey, body->mentions.assertions, call->items[1]->text, (Mention){.place = call});
    if (form_starts_with(call, changes) && call->count > 1)
        add_change(survey, use, call->items[1]);
    for (uint32_t i = 1; g_str_equal(form_head(call), "retract") && i < call->count; i++)
        add_change(survey, use, call->items[i]);
    for (uint32_t m = 0; members && m < members->count; m++)
        for (uint32_t i = 1; i < members->items[m]->count; i++)
            mention(survey, body->mentions.tests, members->items[m]->items[i]->text,
                    (Mention){.place = call, .awaited = true, .negated = true, .is_early_query = is_early});
}

static void attribute(Effects *effects, const Mentions *written, uint32_t rule, bool is_early) {
    if (rule != NO_RULE) {
        g_ptr_array_extend(effects->of_rule[rule].bounds, written->bounds, NULL, NULL);
        effects->of_rule[rule].steers |= written->steers;
    }
    for (int kind = 0; kind < 3; kind++) {
        const GArray *list = kind == 0 ? written->tests : kind == 1 ? written->assertions : written->retractions;
        for (guint i = 0; i < list->len; i++) {
            Mention one = g_array_index(list, Mention, i);
            one.rule = rule;
            one.is_early_query |= is_early && kind == 0;
            const Mentions *holders[] = {rule == NO_RULE ? NULL : &effects->of_rule[rule],
                                         one.relation == NO_RELATION ? NULL : &effects->of_relation[one.relation]};
            for (size_t h = 0; h < G_N_ELEMENTS(holders); h++)
                if (holders[h])
                    g_array_append_val(kind == 0   ? holders[h]->tests
                                       : kind == 1 ? holders[h]->assertions
                                                   : holders[h]->retractions,
                                       one);
            if (one.relation == NO_RELATION)
                g_array_append_val(effects->blind_retractions, one);
        }
    }
}

static void attribute_callees(const Survey *survey, GPtrArray *names, GHashTable *seen, uint32_t rule, bool is_early) {
    for (guint i = 0; i < names->len; i++) {
        Body *callee = g_hash_table_lookup(survey->functions, names->pdata[i]);
        if (callee && g_hash_table_add(seen, callee)) {
            attribute(survey->effects, &callee->mentions, rule, is_early);
            g_ptr_array_extend(names, callee->callees, NULL, NULL);
        }
    }
}

/* The body's lists of callees grow to all that it can reach. */
static void attribute_with_callees(const Survey *survey, const Body *body, uint32_t rule) {
    if (!body->callees)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    attribute(survey->effects, &body->mentions, rule, false);
    attribute_callees(survey, body->early_callees, seen, rule, true);
    attribute_callees(survey, body->callees, seen, rule, false);
}

static int compare_names(gconstpointer a, gconstpointer b, gpointer rules) {
    const GPtrArray *forms = rules;
    return strcmp(outline_name(forms->pdata[*(const uint32_t *)a]), outline_name(forms->pdata[*(const uint32_t *)b]));
}

Effects *effects_new(Arena *arena, const Outline *outline) {
    guint count = outline->rules->len;
    Effects *effects = ARENA_NEW(arena, Effects, 1);
    *effects = (Effects){outline,
                         ARENA_NEW(arena, uint32_t, count + 1),
                         ARENA_NEW(arena, Mentions, count + 1),
                         ARENA_NEW(arena, Mentions, outline->relations->len + 1),
                         arena_array(arena, sizeof(Mention)),
                         arena_table(arena, g_str_hash, g_str_equal, g_free),
                         arena};
    for (guint i = 0; i < count; i++) {
        effects->by_name[i] = i;
        effects->of_rule[i] = mentions_new(arena);
    }
    g_qsort_with_data(effects->by_name, (gint)count, sizeof(uint32_t), compare_names, outline->rules);
    for (guint i = 0; i < outline->relations->len; i++)
        effects->of_relation[i] = mentions_new(arena);
    Arena *scratch = arena_new();
    Survey survey = {effects, scratch, ARENA_NEW(scratch, Body, count + 1),
                     .functions = arena_table(scratch, g_str_hash, g_str_equal, NULL)};
    for (guint i = 0; i < outline->patterns->len; i++)
        add_pattern(&survey, &g_array_index(outline->patterns, RuleUse, i));
    for (guint i = 0; i < outline->assertions->len; i++) {
        const RuleUse *use = &g_array_index(outline->assertions, RuleUse, i);
        mention(&survey, body_of(&survey, use)->mentions.assertions, form_head(use->form),
                (Mention){use->form, .place = use->form});
    }
    for (guint i = 0; i < outline->calls->len; i++)
        add_call(&survey, &g_array_index(outline->calls, RuleUse, i));
    attribute_with_callees(&survey, &survey.outside, NO_RULE);
    for (guint i = 0; i < count; i++)
        attribute_with_callees(&survey, &survey.rules[effects->by_name[i]], effects->by_name[i]);
    arena_free(scratch);
    return effects;
}

const GArray *effects_suppliers(Effects *effects, const Form *pattern, uint32_t relation) {
    g_autofree char *text =
        pattern ? g_strndup(pattern->source, pattern->length) : g_strdup(effects->outline->relations->pdata[relation]);
    GArray *rules = g_hash_table_lookup(effects->suppliers, text);
    if (rules)
        return rules;
    g_hash_table_insert(effects->suppliers, g_steal_pointer(&text),
                        rules = arena_array(effects->arena, sizeof(uint32_t)));
    const GArray *assertions = effects->of_relation[relation].assertions;
    for (guint i = 0; i < assertions->len; i++) {
        const Mention *assertion = &g_array_index(assertions, Mention, i);
        if ((!rules->len || g_array_index(rules, uint32_t, rules->len - 1) != assertion->rule) &&
            (!pattern || !assertion->form || reading_may_match(pattern, assertion->form)))
            g_array_append_val(rules, assertion->rule);
    }
    return rules;
}

bool effects_may_retract(const Effects *effects, uint32_t relation) {
    return effects->blind_retractions->len || effects->of_relation[relation].retractions->len;
}

bool effects_may_bound(const Effects *effects, uint32_t rule, const char *output) {
    uint32_t end = rule == NO_RULE ? effects->outline->rules->len : rule + 1;
    for (uint32_t r = rule == NO_RULE ? 0 : rule; r < end; r++)
        for (guint i = 0; i < effects->of_rule[r].bounds->len; i++)
            if (g_str_equal(((const Form *)effects->of_rule[r].bounds->pdata[i])->items[1]->text, output))
                return true;
    return false;
}

bool effects_only_bounds(const Effects *effects, uint32_t rule) {
    const Mentions *own = &effects->of_rule[rule];
    return own->bounds->len && !own->assertions->len && !own->retractions->len && !own->steers;
}
