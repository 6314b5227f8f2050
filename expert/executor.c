#include "expert/executor.h"

#include <math.h>

enum { MOST_NAMED = 8 };

bool port_excludes(const Port *port, double value) {
    return port->type->kind == VALUE_NUMBER && fmax(port->low - value, value - port->high) > 1e-12 * fabs(value);
}

void port_append_value(const Port *port, GString *out, double value) {
    char text[VALUE_TEXT_SIZE];
    g_string_append(out, value_format(port->type, value, text));
    if (port->type->kind == VALUE_NUMBER && *port->type->unit)
        g_string_append_printf(out, g_ascii_isdigit(*port->type->unit) ? " (%s)" : " %s", port->type->unit);
}

void port_append_kind(const Port *port, GString *out) {
    static const char *const kinds[] = {
        [VALUE_NUMBER] = "a finite number",
        [VALUE_FLAG] = "TRUE or FALSE",
        [VALUE_DATE] = "a date such as \"2020-05-01T00:00:00\"",
        [VALUE_CATEGORY] = "one of the words",
    };
    g_string_append(out, kinds[port->type->kind]);
    for (uint32_t i = 0; port->type->kind == VALUE_CATEGORY && i < port->type->word_count; i++)
        g_string_append_printf(out, "%s %s", i ? "," : "", port->type->words[i]);
}

static void append_author(const Outline *outline, GString *out, uint32_t rule) {
    if (rule == NO_RULE)
        g_string_append(out, "a deffacts");
    else
        outline_append_rule(outline, out, rule);
}

void rule_executor_append_fault(const RuleExecutor *rules, GString *out, const Fault *fault) {
    const Outline *outline = rule_set_outline(rules->set);
    const Port *port = &rules->wiring.outputs[fault->output];
    if (fault->kind == FAULT_GAP) {
        g_string_append_printf(out, "no rule gives %s", port->name);
    } else if (fault->kind == FAULT_MISFIT) {
        append_author(outline, out, fault->rules[0]);
        g_string_append_printf(out, " asserts %s, but %s is ", fault->fact, port->name);
        port_append_kind(port, out);
    } else {
        g_string_append_printf(out, "%s has two values: ", port->name);
        for (int i = 0; i < 2; i++) {
            port_append_value(port, out, fault->values[i]);
            g_string_append(out, " from ");
            append_author(outline, out, fault->rules[i]);
            g_string_append(out, i ? "" : " and ");
        }
    }
}

static void append_candidates(const Outline *outline, GString *out, const char *output) {
    uint32_t count = 0, last = NO_RULE;
    for (guint i = 0; i < outline->assertions->len; i++) {
        const Use *use = &g_array_index(outline->assertions, Use, i);
        if (use->rule == NO_RULE || use->rule == last || !g_str_equal(form_head(use->form), output))
            continue;
        last = use->rule;
        if (++count > MOST_NAMED)
            continue;
        g_string_append(out, count == 1 ? "; it could have come from " : " or ");
        outline_append_rule(outline, out, use->rule);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(out, " or %u more", count - MOST_NAMED);
}

char *rule_executor_failure(const RuleExecutor *rules, const Report *report) {
    if (!report->cause->len && !report->faults->len)
        return NULL;
    const Outline *outline = rule_set_outline(rules->set);
    GString *out = g_string_new(NULL);
    if (report->rule != NO_RULE) {
        outline_append_rule(outline, out, report->rule);
        g_string_append(out, ": ");
    }
    g_string_append(out, report->cause->str);
    for (guint i = 0; i < report->faults->len; i++) {
        const Fault *fault = &g_array_index(report->faults, Fault, i);
        g_string_append(out, i ? "; " : "");
        rule_executor_append_fault(rules, out, fault);
        if (fault->kind == FAULT_GAP)
            append_candidates(outline, out, rules->wiring.outputs[fault->output].name);
    }
    return g_string_free(out, false);
}

static void pass_on_notes(const Executor *executor, Activation *activation, const Report *report) {
    for (guint fired = 0, next = 0;; fired++) {
        for (; next < report->remarks->len && g_array_index(report->remarks, Remark, next).firings == fired; next++) {
            const Remark *remark = &g_array_index(report->remarks, Remark, next);
            activation_note(activation, remark->kind, remark->text);
        }
        if (fired == report->firings->len)
            break;
        activation_note(activation, NOTE_FIRED, executor->rules[g_array_index(report->firings, Firing, fired).rule]);
    }
    if (report->printed->len)
        activation_note(activation, NOTE_PRINTED, report->printed->str);
}

static Outcome fail(const RuleExecutor *rules, Activation *activation, const Report *report) {
    g_autofree char *failure = rule_executor_failure(rules, report);
    g_autoptr(GString) inputs = g_string_new(NULL);
    for (uint32_t i = 0; i < rules->wiring.input_count; i++) {
        g_string_append_printf(inputs, "%s%s = ", i ? ", " : "; the inputs were ", rules->wiring.inputs[i].name);
        port_append_value(&rules->wiring.inputs[i], inputs, activation->in[i]);
    }
    return activation_fail(activation, "%s%s", failure, inputs->str);
}

static void name_caller(const RuleExecutor *rules, Activation *activation, uint32_t rule) {
    g_autoptr(GString) caller = g_string_new(NULL);
    outline_append_rule(rule_set_outline(rules->set), caller, rule);
    activation_name_caller(activation, caller->str);
}

static Outcome run_rules(Executor *executor, Activation *activation) {
    const RuleExecutor *rules = (const RuleExecutor *)executor;
    Attempt attempt = {.wiring = &rules->wiring,
                       .host = rules->host,
                       .activation = activation,
                       .in = activation->in,
                       .out = activation->out,
                       .witnessed = activation->witnessed};
    const Report *report = rule_set_attempt(rules->set, &attempt);
    bool failed = report->cause->len || report->faults->len;
    if (report->outcome == OUTCOME_DONE || failed)
        pass_on_notes(executor, activation, report);
    if (!failed && report->rule != NO_RULE)
        name_caller(rules, activation, report->rule);
    return failed ? fail(rules, activation, report) : report->outcome;
}

bool rule_executor_init(RuleExecutor *rules, RuleSet *set, Wiring ports, Host *host) {
    const GPtrArray *names = rule_set_outline(set)->rule_names;
    *rules = (RuleExecutor){{run_rules, (const char *const *)names->pdata, .rule_count = names->len}, set, ports, host};
    return rule_set_wire(set, &rules->wiring);
}
