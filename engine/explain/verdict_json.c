#include "engine/explain/verdict.h"

#include "engine/explain/json_parts.h"

static json_t *describe_rule(const Executor *executor, uint32_t rule) {
    json_t *object = json_object();
    explained_put_text(object, "name", executor->rules[rule]);
    if (executor->rule_places)
        explained_put_place(object, executor->rule_places[rule]);
    json_object_set_new(object, "fired", json_false());
    return object;
}

static void put_rules(json_t *object, const RuleVerdict *verdict) {
    const Executor *executor = verdict->executor;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < executor->rule_count; i++) {
        if (verdict->rule && !g_str_equal(executor->rules[i], verdict->rule))
            continue;
        json_t *rule = describe_rule(executor, i);
        g_hash_table_insert(by_name, (char *)executor->rules[i], rule);
        explained_append(object, "rules", rule);
    }
    for (guint i = 0; i < verdict->account.firings->len; i++) {
        const TracedFiring *firing = &g_array_index(verdict->account.firings, TracedFiring, i);
        json_t *rule = g_hash_table_lookup(by_name, firing->rule), *item = rule ? json_object() : NULL;
        if (!rule)
            continue;
        explained_put_lines(item, "matched", firing->matched);
        explained_put_firing(item, firing);
        json_object_set_new(rule, "fired", json_true());
        explained_append(rule, "firings", item);
    }
    for (guint i = 0; i < verdict->account.unmet->len; i++) {
        const Unmet *unmet = &g_array_index(verdict->account.unmet, Unmet, i);
        explained_put_unmet(g_hash_table_lookup(by_name, unmet->rule), unmet);
    }
}

char *verdict_json(const RuleVerdict *verdict) {
    json_t *object = json_object();
    explained_put_time(object, "asked", verdict->asked);
    explained_put_time(object, "time", verdict->time);
    explained_put_text(object, "process", verdict->process);
    explained_put_text(object, "step", verdict->track_step);
    if (verdict->run)
        json_object_set_new(object, "run", json_integer(verdict->run));
    if (verdict->gave_way)
        json_object_set_new(object, "gave_way", json_true());
    explained_put_text(object, "failure", verdict->failure);
    put_rules(object, verdict);
    for (guint i = 0; i < verdict->calls->len; i++) {
        json_t *call = json_object();
        explained_put_text(call, "call", g_array_index(verdict->calls, Detail, i).name);
        explained_put_text(call, "answer", g_array_index(verdict->calls, Detail, i).text);
        explained_append(object, "calls", call);
    }
    for (guint i = 0; i < verdict->short_windows->len; i++)
        explained_append(object, "short", json_string(verdict->short_windows->pdata[i]));
    return explained_dump(object);
}
