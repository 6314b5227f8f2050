#include "executors/rules/type.h"

#include "executors/rules/bind.h"
#include "executors/rules/results.h"
#include "executors/rules/run.h"
#include "expert/executor.h"

static const char *side_formula(const RuleExecutor *rules, uint32_t input) {
    bool is_side = rules->side_inputs && input < rules->wiring.input_count && rules->side_inputs[input];
    return is_side ? rules->side_inputs[input]->part.text : NULL;
}

/* The formulas of side inputs are no part of the step's program. */
static bool same_rules(const Step *old, const Step *step) {
    const RuleExecutor *before = (const RuleExecutor *)old->executor, *after = (const RuleExecutor *)step->executor;
    for (uint32_t i = 0; i < after->wiring.input_count; i++)
        if (g_strcmp0(side_formula(before, i), side_formula(after, i)) != 0)
            return false;
    return g_str_equal(old->executor->digest, step->executor->digest);
}

const ExecutorType RULES_EXECUTOR = {
    .key = "rules",
    .noun = "rule set",
    .may_pull = true,
    .takes_arrays = true,
    .reads_clock = true,
    .bind = bind_rules,
    .declare_outputs = rule_results_declare,
    .find_side_inputs = bind_rules_find_side_inputs,
    .run = rules_run,
    .same_as = same_rules,
};
