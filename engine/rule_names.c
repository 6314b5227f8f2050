#include "engine/rule_names.h"

#include "base/words.h"

bool step_has_rule(const Step *step, const char *rule) {
    for (uint32_t i = 0; step->executor && i < step->executor->rule_count; i++)
        if (!rule || g_str_equal(step->executor->rules[i], rule))
            return true;
    return false;
}

GArray *rule_names_find(const Plan *plan, const char *rule, const char *path) {
    GArray *found = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t p = 0; p < plan->process_count; p++) {
        const Process *process = &plan->processes[p];
        bool fits = false;
        for (uint32_t s = 0; !fits && s < process->step_count && (!path || g_strcmp0(process->path, path) == 0); s++)
            fits = step_has_rule(&process->steps[s], rule);
        if (fits)
            g_array_append_val(found, p);
    }
    return found;
}

situ_status rule_names_refuse(const EngineHost *host, const Plan *plan, const char *model, const char *rule,
                              const char *path) {
    g_autoptr(GArray) named = rule_names_find(plan, NULL, path);
    g_autoptr(GArray) processes = named->len ? g_array_ref(named) : rule_names_find(plan, NULL, NULL);
    if (!processes->len)
        return host_fail(host, SITU_BAD_INPUT, "%s has no rules", model);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = &plan->processes[g_array_index(processes, uint32_t, i)];
        if (!named->len)
            g_ptr_array_add(names, (char *)process->path);
        for (const Step *step = process->steps; named->len && step < process->steps + process->step_count; step++)
            for (uint32_t r = 0; step->executor && r < step->executor->rule_count; r++)
                g_ptr_array_add(names, (char *)step->executor->rules[r]);
    }
    const char *near = words_nearest(named->len ? rule : path, (const char *const *)names->pdata, names->len);
    g_autofree char *advice = near ? g_strdup_printf("; did you mean '%s'?", near) : g_strdup("");
    if (!named->len)
        return host_fail(host, SITU_BAD_INPUT, "there is no process '%s' that has rules%s", path, advice);
    return path ? host_fail(host, SITU_BAD_INPUT, "process '%s' has no rule '%s'%s", path, rule, advice)
                : host_fail(host, SITU_BAD_INPUT, "there is no rule '%s'%s", rule, advice);
}
