#include "engine/example.h"

#include <math.h>

#include "expert/unmet.h"
#include "model/workspace.h"

static void report_missing(const Subject *subject, const Example *example, const StandIns *stand_ins) {
    static const char *const samples[] = {
        [GIVES_NUMBER] = "NUMBER",
        [GIVES_FLAG] = "true",
        [GIVES_OBJECT] = "PATH",
        [GIVES_TEXT] = "TEXT",
        [GIVES_ANY] = "VALUE",
        [GIVES_LIST] = "[VALUE, ...]",
        [GIVES_FACTS] = "[[VALUE, ...], ...]",
    };
    Diagnostics *diagnostics = subject->model->diagnostics;
    const char *sample = samples[stand_ins->missed->gives];
    diagnostics_error(diagnostics, example->node->where, "the call (%s) needs a run, so '%s' needs a stand-in for it",
                      stand_ins->missed_call->str, example->name);
    g_string_replace(stand_ins->missed_call, "'", "''", 0);
    if (node_get(example->node, "calls"))
        diagnostics_hint(diagnostics, "add to its 'calls':  '%s': %s", stand_ins->missed_call->str, sample);
    else
        diagnostics_hint(diagnostics, "add the line  calls: {'%s': %s}", stand_ins->missed_call->str, sample);
}

static void append_outcome(const Port *port, GString *out, double value) {
    if (isnan(value))
        g_string_append(out, "unset");
    else
        port_append_value(port, out, value);
}

static bool agrees(const Port *port, double value, double expected, double tolerance) {
    if (isnan(value) || isnan(expected))
        return isnan(value) && isnan(expected);
    return fabs(value - expected) <= (port->type->kind == VALUE_NUMBER ? tolerance * fabs(expected) : 0);
}

static void compare_outputs(const Wiring *wiring, const Example *example, const double *out, GString *failures) {
    for (uint32_t i = 0; i < wiring->output_count; i++) {
        const Port *port = &wiring->outputs[i];
        bool unexpected = example->checked[i] && !agrees(port, out[i], example->expected[i], example->tolerance);
        if (!unexpected && !port_excludes(port, out[i]))
            continue;
        g_string_append_printf(failures, "%s is ", port->name);
        append_outcome(port, failures, out[i]);
        if (unexpected)
            append_outcome(port, g_string_append(failures, ", expected "), example->expected[i]);
        g_string_append(failures, unexpected ? "\n" : ", outside its range\n");
    }
}

/* Tries the rules again, with a question. */
static void append_why_not(const Subject *subject, RuleAttempt attempt, const char *rule, GString *failures) {
    attempt.question = rule;
    const GArray *remarks = rule_set_attempt(subject->rules->set, &attempt)->remarks;
    g_string_append_printf(failures, "%s did not fire", rule);
    for (guint i = 0; i < remarks->len; i++) {
        const RuleRemark *remark = &g_array_index(remarks, RuleRemark, i);
        if (remark->kind != NOTE_UNMET)
            continue;
        Unmet unmet = unmet_read(remark->text, subject->model->arena);
        unmet_append(failures, &unmet);
    }
    g_string_append_c(failures, '\n');
}

static void compare_firings(const Subject *subject, const Example *example, const RuleAttempt *attempt,
                            const RuleReport *report, GString *failures) {
    const Executor *executor = &subject->rules->executor;
    g_autofree bool *fired = g_new0(bool, executor->rule_count + 1);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < report->firings->len; i++) {
        uint32_t rule = g_array_index(report->firings, Firing, i).rule;
        if (!fired[rule])
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", executor->rules[rule]);
        fired[rule] = subject->fired[rule] = true;
    }
    for (uint32_t rule = 0; rule < executor->rule_count; rule++)
        if (example->fires[rule] && !fired[rule])
            append_why_not(subject, *attempt, executor->rules[rule], failures);
        else if (example->not_fires[rule] && fired[rule])
            g_string_append_printf(failures, "%s fired, but should not have\n", executor->rules[rule]);
    if (failures->len)
        g_string_append_printf(failures, "fired: %s\n", names->len ? names->str : "no rule");
}

static void judge(const Subject *subject, const Example *example, const RuleAttempt *attempt, const RuleReport *report,
                  GString *failures) {
    const RuleExecutor *rules = subject->rules;
    double *out = attempt->out;
    bool gives_way = rule_executor_gives_way(rules, report);
    for (uint32_t i = 0; gives_way && i < rules->wiring.output_count; i++)
        out[i] = NAN;
    g_autofree char *failure = gives_way ? NULL : rule_executor_failure(rules, report);
    if (failure)
        g_string_append_printf(failures, "%s\n", failure);
    else
        compare_outputs(&rules->wiring, example, out, failures);
    compare_firings(subject, example, attempt, report, failures);
    if (failures->len && report->printed->len)
        g_string_append_printf(failures, "printed: %s\n", report->printed->str);
}

static void try_table(const Subject *subject, const Example *example, GString *failures) {
    const Executor *executor = subject->executor;
    const Node *given = node_get(example->node, "given");
    DecisionOutcome outcome;
    if (!decision_trial_try(subject->table, example->given, (given ? given : example->node)->where, &outcome)) {
        g_string_append(failures, "a value is missing\n");
        return;
    }
    if (outcome.fault)
        g_string_append_printf(failures, "%s\n", outcome.fault);
    else
        compare_outputs(subject->wiring, example, outcome.out, failures);
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t row = 0; row < executor->rule_count; row++) {
        subject->fired[row] |= outcome.fired[row];
        if (outcome.fired[row])
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", executor->rules[row]);
        if (example->not_fires[row] && outcome.fired[row])
            g_string_append_printf(failures, "%s fired, but should not have\n", executor->rules[row]);
        if (example->fires[row] && !outcome.fired[row] && !outcome.fault) {
            Unmet unmet = decision_why_not(&outcome.table, row, outcome.values, subject->model->arena);
            g_string_append_printf(failures, "%s did not fire", executor->rules[row]);
            unmet_append(failures, &unmet);
            g_string_append_c(failures, '\n');
        }
    }
    if (failures->len)
        g_string_append_printf(failures, "fired: %s\n", names->len ? names->str : "no rule");
}

static void try_rules(const Subject *subject, const Example *example, GString *failures) {
    const RuleExecutor *rules = subject->rules;
    g_autofree double *out = g_new(double, rules->wiring.output_count + 1);
    g_autoptr(GString) missed_call = g_string_new(NULL);
    StandIns stand_ins = stand_ins_new(rules->host, example->stand_ins, example->stand_in_count, missed_call);
    Activation place = {.process = subject->process,
                        .object = subject->model->plan.processes[subject->process].object,
                        .workspace = workspace_take(subject->model)};
    RuleAttempt attempt = {&rules->wiring, &stand_ins.host, &place, example->given, .out = out};
    model_entering(subject->model, example->node->where.file);
    const RuleReport *report = rule_set_attempt(rules->set, &attempt);
    if (stand_ins.missed) {
        g_string_append_printf(failures, "no stand-in for (%s)\n", missed_call->str);
        report_missing(subject, example, &stand_ins);
    } else {
        judge(subject, example, &attempt, report, failures);
    }
    model_entering(subject->model, NULL);
    workspace_give_back(place.workspace);
}

void example_try(const Subject *subject, const Example *example, GString *failures) {
    (subject->table ? try_table : try_rules)(subject, example, failures);
}
