#include "expert/executor.h"

#include <math.h>

#include "expert/goals.h"
#include "kernel/overrides.h"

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
        [VALUE_GEOMETRY] = "a shape, an object or WKT",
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

static void append_bound(const Port *port, GString *out, bool is_upper, double value) {
    port_append_value(port, g_string_append(out, is_upper ? "at most " : "at least "), value);
}

static void append_gap(const Port *port, GString *out, const double ends[2]) {
    g_string_append_printf(out, "no rule gives %s", port->name);
    for (int i = 0; i < 2; i++)
        if (isfinite(ends[i]))
            append_bound(port, g_string_append(out, i && isfinite(ends[0]) ? " and " : ", and its bounds say only "), i,
                         ends[i]);
}

void rule_executor_append_fault(const RuleExecutor *rules, GString *out, const Fault *fault) {
    const Outline *outline = rule_set_outline(rules->set);
    const Port *port = &rules->wiring.outputs[fault->output];
    if (fault->kind == FAULT_GAP) {
        append_gap(port, out, fault->values);
    } else if (fault->kind == FAULT_BOUNDS) {
        g_string_append_printf(out, "%s has bounds of one salience that exclude each other: ", port->name);
        for (int i = 0; i < 2; i++) {
            append_bound(port, g_string_append(out, i ? " and " : ""), i, fault->values[i]);
            append_author(outline, g_string_append(out, " from "), fault->rules[i]);
        }
    } else if (fault->kind == FAULT_NO_ELEMENT) {
        append_author(outline, out, fault->rules[0]);
        g_autofree char *keys = g_strjoinv(" ", (char **)port->keys);
        g_string_append_printf(out,
                               " asserts %s, but %s is an array, and needs an element and a value, as in (%s %s VALUE)",
                               fault->fact, port->array, port->array, keys);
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

static bool asserts(const Effects *effects, uint32_t rule, const char *output) {
    const GArray *facts = effects->of_rule[rule].assertions;
    uint32_t relation = outline_relation(effects->outline, output);
    for (guint i = 0; i < facts->len; i++)
        if (g_array_index(facts, Mention, i).relation == relation)
            return true;
    return false;
}

static void append_candidates(const Effects *effects, GString *out, const char *output) {
    uint32_t count = 0;
    for (uint32_t rule = 0; rule < effects->outline->rules->len; rule++) {
        if (!asserts(effects, rule, output) && !effects_may_bound(effects, rule, output))
            continue;
        if (++count > MOST_NAMED)
            continue;
        g_string_append(out, count == 1 ? "; it could have come from " : " or ");
        outline_append_rule(effects->outline, out, rule);
    }
    if (count > MOST_NAMED)
        g_string_append_printf(out, " or %u more", count - MOST_NAMED);
}

char *rule_executor_failure(const RuleExecutor *rules, const RuleReport *report) {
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
            append_candidates(rules->wiring.effects, out, port_stem(&rules->wiring.outputs[fault->output]));
    }
    return g_string_free(out, false);
}

static void note_bound(const Wiring *wiring, Activation *activation, const RankedBound *bound) {
    const Port *port = &wiring->outputs[bound->output];
    g_autoptr(GString) text = g_string_append_c(g_string_new(port->name), ' ');
    append_bound(port, text, bound->is_upper, bound->value);
    activation_note(activation, NOTE_BOUND, text->str);
}

static void pass_on_notes(const RuleExecutor *rules, Activation *activation, const RuleReport *report) {
    const GArray *bounds = report->bounds, *rulings = report->rulings;
    for (guint fired = 0, next = 0, bound = 0, ruled = 0;; fired++) {
        for (; next < report->remarks->len && g_array_index(report->remarks, RuleRemark, next).firings == fired;
             next++) {
            const RuleRemark *remark = &g_array_index(report->remarks, RuleRemark, next);
            activation_note(activation, remark->kind, remark->text);
        }
        if (fired == report->firings->len)
            break;
        activation_note(activation, NOTE_FIRED,
                        rules->executor.rules[g_array_index(report->firings, Firing, fired).rule]);
        for (; activation->traced && bound < bounds->len && g_array_index(bounds, RankedBound, bound).firing == fired;
             bound++)
            note_bound(&rules->wiring, activation, &g_array_index(bounds, RankedBound, bound));
        for (; ruled < rulings->len && g_array_index(rulings, Ruling, ruled).firing == fired; ruled++) {
            const Ruling *ruling = &g_array_index(rulings, Ruling, ruled);
            activation_note(activation, ruling->effect, rules->wiring.outputs[ruling->output].name);
        }
    }
    if (!report->firings->len)
        activation_note(activation, NOTE_NONE_FIRED, NULL);
    if (report->printed->len)
        activation_note(activation, NOTE_PRINTED, report->printed->str);
}

static Outcome fail(const RuleExecutor *rules, Activation *activation, const RuleReport *report) {
    g_autofree char *failure = rule_executor_failure(rules, report);
    g_autoptr(GString) inputs = g_string_new(NULL);
    for (uint32_t i = 0; i < rules->wiring.input_count; i++) {
        if (isnan(activation->in[i]))
            continue;
        g_string_append_printf(inputs, "%s%s = ", inputs->len ? ", " : "; the inputs were ",
                               rules->wiring.inputs[i].name);
        port_append_value(&rules->wiring.inputs[i], inputs, activation->in[i]);
    }
    return activation_fail(activation, "%s%s", failure, inputs->str);
}

static void name_caller(const RuleExecutor *rules, Activation *activation, uint32_t rule) {
    g_autoptr(GString) caller = g_string_new(NULL);
    outline_append_rule(rule_set_outline(rules->set), caller, rule);
    activation_name_caller(activation, caller->str);
}

bool rule_executor_gives_way(const RuleExecutor *rules, const RuleReport *report) {
    for (guint i = 0; i < report->faults->len; i++)
        if (g_array_index(report->faults, Fault, i).kind != FAULT_GAP)
            return false;
    return rules->gives_way && report->faults->len;
}

static bool *none_muted(const RuleExecutor *rules) { return g_new0(bool, rules->executor.rule_count + 1); }

/* NULL if every input has a value. */
static bool *mute_for_inputs(const RuleExecutor *rules, const double *in) {
    const Wiring *wiring = &rules->wiring;
    bool *muted = NULL;
    for (uint32_t i = 0; rules->side_inputs && i < wiring->input_count; i++)
        if (rules->side_inputs[i] && isnan(in[i]))
            goals_mute_readers(wiring->effects, wiring->leading, wiring->input_relations[i],
                               muted = muted ? muted : none_muted(rules));
    return muted;
}

/* A rule may have acted before its call turned out to have no answer, so the attempt starts again without it. */
static const RuleReport *attempt_for_outputs(const RuleExecutor *rules, EngineStack *engines, RuleAttempt *attempt) {
    const Wiring *wiring = &rules->wiring;
    g_autofree bool *muted = mute_for_inputs(rules, attempt->in);
    for (;;) {
        attempt->muted = muted;
        const RuleReport *report = engine_stack_attempt(engines, attempt);
        uint32_t rule = report->rule;
        attempt->muted = NULL;
        if (report->outcome != OUTCOME_NEED || rule == NO_RULE || wiring->leading[rule] || (muted && muted[rule]) ||
            !activation_forgo(attempt->activation))
            return report;
        goals_mute_rule(wiring->effects, wiring->leading, rule, muted = muted ? muted : none_muted(rules));
    }
}

/* Whether the user has overridden each output that is at fault. The kernel sees to a rule set with only one. */
static bool is_excused(const RuleExecutor *rules, const RuleReport *report, Activation *activation) {
    bool excused = !report->cause->len && rules->wiring.output_count > 1;
    for (guint i = 0; excused && i < report->faults->len; i++) {
        uint32_t output = g_array_index(report->faults, Fault, i).output;
        /* A fault leaves the other elements of its array unread. */
        excused = !rules->wiring.outputs[output].array && activation_excuse(activation, output);
    }
    return excused;
}

Outcome rule_executor_run(const RuleExecutor *rules, EngineStack *engines, Watchdog *watchdog, Activation *activation) {
    RuleAttempt attempt = {.wiring = &rules->wiring,
                           .host = rules->host,
                           .activation = activation,
                           .in = activation->in,
                           .out = activation->out,
                           .traced = activation->traced,
                           .watchdog = watchdog,
                           .question = activation->question,
                           .direct = rules->direct};
    const RuleReport *report = attempt_for_outputs(rules, engines, &attempt);
    bool failed = report->cause->len || report->faults->len;
    if (report->outcome != OUTCOME_NEED)
        pass_on_notes(rules, activation, report);
    if (failed && is_excused(rules, report, activation))
        return OUTCOME_DONE;
    if (rule_executor_gives_way(rules, report))
        return OUTCOME_DECLINE;
    if (!failed && report->outcome == OUTCOME_FAIL && report->rule != NO_RULE)
        name_caller(rules, activation, report->rule);
    return failed ? fail(rules, activation, report) : report->outcome;
}

bool rule_executor_init(RuleExecutor *rules, RuleSet *set, Wiring ports, Host *host) {
    const GPtrArray *names = rule_set_outline(set)->rule_names;
    *rules = (RuleExecutor){
        {.rules = (const char *const *)names->pdata, .rule_count = names->len, .rule_places = rule_set_places(set)},
        set,
        ports,
        .host = host};
    if (!rule_set_wire(set, &rules->wiring))
        return false;
    rules->direct = rule_set_compile(set, &rules->wiring);
    return true;
}
