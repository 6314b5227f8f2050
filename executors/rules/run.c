#include "executors/rules/run.h"

#include <math.h>

#include "executors/given.h"
#include "expert/executor.h"
#include "kernel/run.h"
#include "model/workspace.h"

static void *stacks_new(G_GNUC_UNUSED Workspace *workspace) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)engine_stack_free);
}

/* An EngineStack for each rule set. Every attempt begins with a reset, so a run leaves nothing in them. */
static const WorkspacePart STACKS = {stacks_new, .free = (GDestroyNotify)g_hash_table_unref};

/* One that cannot be made ready is NaN. */
static Outcome gather_side_inputs(const RuleExecutor *rules, Activation *activation, double *in) {
    for (uint32_t i = 0; i < rules->wiring.input_count; i++) {
        const Probe *probe = rules->side_inputs[i];
        Outcome outcome = probe ? activation_evaluate(activation, probe, true, &in[i]) : OUTCOME_DONE;
        if (outcome == OUTCOME_NEED && activation_forgo(activation))
            in[i] = NAN;
        else if (outcome != OUTCOME_DONE)
            return outcome;
    }
    return OUTCOME_DONE;
}

static Outcome run_with_inputs(const RuleExecutor *rules, EngineStack *stack, Activation *activation) {
    Outcome outcome = rule_executor_run(rules, stack, &activation->workspace->watchdog, activation);
    for (uint32_t i = 0; activation->question && outcome != OUTCOME_NEED && i < rules->wiring.input_count; i++)
        given_note_input(activation, &rules->wiring.inputs[i], activation->in[i]);
    for (uint32_t i = 0; activation->question && outcome == OUTCOME_DONE && i < rules->wiring.output_count; i++)
        given_note_output(activation, &rules->wiring.outputs[i], activation->out[i]);
    return outcome;
}

Outcome rules_run(const Executor *executor, Activation *activation) {
    const RuleExecutor *rules = (const RuleExecutor *)executor;
    Workspace *workspace = activation->workspace;
    GHashTable *stacks = workspace_part(workspace, &STACKS);
    EngineStack *stack = g_hash_table_lookup(stacks, rules->set);
    if (!stack) {
        model_lock(workspace->model);
        g_hash_table_insert(stacks, rules->set, stack = engine_stack_new(rules->set));
        model_unlock(workspace->model);
    }
    if (!rules->side_inputs)
        return run_with_inputs(rules, stack, activation);
    g_autofree double *in = g_memdup2(activation->in, rules->wiring.input_count * sizeof *in);
    Activation whole = *activation;
    whole.in = in;
    Outcome outcome = gather_side_inputs(rules, &whole, in);
    return outcome == OUTCOME_DONE ? run_with_inputs(rules, stack, &whole) : outcome;
}
