#include "expert/goals.h"

#include "expert/check/reading.h"

/* Rules that have been reached, each once, in the order in which they are followed. */
typedef struct {
    bool *reached;
    uint32_t *queue;
    uint32_t count;
} Spread;

static void reach(Spread *spread, uint32_t rule) {
    if (rule == NO_RULE || spread->reached[rule])
        return;
    spread->reached[rule] = true;
    spread->queue[spread->count++] = rule;
}

static void reach_authors(Spread *spread, const GArray *mentions) {
    for (guint i = 0; i < mentions->len; i++)
        reach(spread, g_array_index(mentions, Mention, i).rule);
}

static bool lists_all_facts(const Outline *outline) {
    for (guint i = 0; i < outline->calls->len; i++)
        if (g_str_equal(form_head(g_array_index(outline->calls, RuleUse, i).form), "get-fact-list"))
            return true;
    return false;
}

/* What a rule does by a global, `halt` or `focus` cannot be followed, so it counts as leading. */
static void reach_ends(Spread *spread, const Effects *effects, const char *const *outputs) {
    bool all = lists_all_facts(effects->outline);
    for (uint32_t rule = 0; rule < effects->outline->rules->len; rule++)
        if (all || effects->of_rule[rule].bounds->len || effects->of_rule[rule].steers)
            reach(spread, rule);
    reach_authors(spread, effects->blind_retractions);
    for (; *outputs; outputs++) {
        uint32_t relation = outline_relation(effects->outline, *outputs);
        if (relation == NO_RELATION)
            continue;
        reach_authors(spread, effects->of_relation[relation].assertions);
        reach_authors(spread, effects->of_relation[relation].retractions);
    }
}

const bool *goals_find_leading(Effects *effects, const char *const *outputs) {
    guint count = effects->outline->rules->len;
    g_autofree uint32_t *queue = g_new(uint32_t, count + 1);
    Spread spread = {ARENA_NEW(effects->arena, bool, count + 1), queue, 0};
    reach_ends(&spread, effects, outputs);
    for (uint32_t next = 0; next < spread.count; next++) {
        const GArray *tests = effects->of_rule[queue[next]].tests;
        for (guint i = 0; i < tests->len; i++) {
            const Mention *test = &g_array_index(tests, Mention, i);
            const GArray *suppliers = effects_suppliers(effects, test->form, test->relation);
            for (guint k = 0; k < suppliers->len; k++)
                reach(&spread, g_array_index(suppliers, uint32_t, k));
            reach_authors(&spread, effects->of_relation[test->relation].retractions);
        }
    }
    return spread.reached;
}

bool goals_is_side_input(const Effects *effects, const bool *leading, const char *input) {
    uint32_t relation = outline_relation(effects->outline, input);
    const GArray *tests = relation == NO_RELATION ? NULL : effects->of_relation[relation].tests;
    for (guint i = 0; tests && i < tests->len; i++) {
        uint32_t rule = g_array_index(tests, Mention, i).rule;
        if (rule == NO_RULE || leading[rule])
            return false;
    }
    return tests && tests->len;
}

/* A rule that needs such a fact may still get it from elsewhere, and fire. One that tests for its lack may not. */
static void doubt_readers(Spread *spread, const Effects *effects, const bool *leading, const Mention *change,
                          bool is_retraction, bool *muted) {
    const GArray *tests = effects->of_relation[change->relation].tests;
    for (guint i = 0; i < tests->len; i++) {
        const Mention *test = &g_array_index(tests, Mention, i);
        if (test->rule == NO_RULE || leading[test->rule] ||
            (test->form && change->form && !reading_may_match(test->form, change->form)))
            continue;
        muted[test->rule] |= test->negated || is_retraction;
        reach(spread, test->rule);
    }
}

void goals_mute_rule(const Effects *effects, const bool *leading, uint32_t rule, bool *muted) {
    guint count = effects->outline->rules->len;
    g_autofree uint32_t *queue = g_new(uint32_t, count);
    g_autofree bool *doubted = g_new0(bool, count);
    Spread spread = {doubted, queue, 0};
    muted[rule] = true;
    reach(&spread, rule);
    for (uint32_t next = 0; next < spread.count; next++) {
        const Mentions *own = &effects->of_rule[queue[next]];
        for (guint i = 0; i < own->assertions->len; i++)
            doubt_readers(&spread, effects, leading, &g_array_index(own->assertions, Mention, i), false, muted);
        for (guint i = 0; i < own->retractions->len; i++)
            doubt_readers(&spread, effects, leading, &g_array_index(own->retractions, Mention, i), true, muted);
    }
}

void goals_mute_readers(const Effects *effects, const bool *leading, uint32_t relation, bool *muted) {
    const GArray *tests = effects->of_relation[relation].tests;
    for (guint i = 0; i < tests->len; i++)
        if (!muted[g_array_index(tests, Mention, i).rule])
            goals_mute_rule(effects, leading, g_array_index(tests, Mention, i).rule, muted);
}
