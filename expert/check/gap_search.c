#include "expert/check/gap_search.h"

#include <math.h>

#include "expert/check/trial_values.h"

enum {
    MOST_FINDINGS = 20,
    MOST_SHOWN = 4,
    MOST_CALLS_SHOWN = 6,
    LEAST_TRIAL_EFFORT = SEARCH_MOST_EFFORT / SEARCH_MOST_TRIALS
};

/* One fault, however many trials showed it. */
typedef struct {
    bool is_failure; /* of a rule, rather than of an output */
    Fault fault;
    char *what;
    char *inputs[MOST_SHOWN];
    uint32_t count;
} Finding;

typedef struct {
    const SearchOptions *options;
    const Wiring *wiring;
    const Outline *outline;
    TrialValues trial_values;
    TrialHost host;
    GRand *idle; /* picks the values of idle inputs, where there is no room for all their combinations; or NULL */
    double *in, *out;
    Finding findings[MOST_FINDINGS];
    uint32_t finding_count, trials, unanswered;
    uint64_t effort;
    GString *first_call;
} Search;

bool search_reads_map(const Outline *outline) {
    for (guint i = 0; i < outline->calls->len; i++) {
        const HostFunction *function = host_function_named(form_head(g_array_index(outline->calls, RuleUse, i).form));
        if (function && host_function_needs_no_run(function))
            return true;
    }
    return false;
}

/* Those that the rules read, and that are fixed or not. */
static void append_inputs(const Search *search, GString *text, bool fixed) {
    for (uint32_t i = 0; i < search->wiring->input_count; i++) {
        if (search->wiring->input_relations[i] == NO_RELATION || fixed == (isnan(search->options->constants[i]) != 0))
            continue;
        g_string_append_printf(text, "%s%s = ", text->len ? ", " : "", search->wiring->inputs[i].name);
        port_append_value(&search->wiring->inputs[i], text, search->in[i]);
    }
}

static char *describe_inputs(const Search *search) {
    GString *text = g_string_new(NULL);
    append_inputs(search, text, false);
    const GPtrArray *told = search->host.told;
    for (guint i = 0; i < MIN(told->len, MOST_CALLS_SHOWN); i++)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", (const char *)told->pdata[i]);
    if (told->len > MOST_CALLS_SHOWN)
        g_string_append_printf(text, " and %u more calls", told->len - MOST_CALLS_SHOWN);
    return g_string_free(g_string_prepend(text, text->len ? "at " : "as the inputs stand"), false);
}

static bool same_finding(const Finding *finding, bool is_failure, const Fault *fault) {
    const uint32_t *a = finding->fault.rules, *b = fault->rules;
    return finding->is_failure == is_failure && finding->fault.kind == fault->kind &&
           finding->fault.output == fault->output && ((a[0] == b[0] && a[1] == b[1]) || (a[0] == b[1] && a[1] == b[0]));
}

/* `failure` is NULL for a fault of an output. */
static void record(Search *search, const Fault *fault, const RuleReport *failure) {
    Finding *finding = search->findings, *end = finding + search->finding_count;
    while (finding < end && !same_finding(finding, failure != NULL, fault))
        finding++;
    if (finding == search->findings + MOST_FINDINGS)
        return;
    if (finding == end) {
        g_autofree char *cause = failure ? rule_executor_failure(search->options->rules, failure) : NULL;
        GString *what = g_string_new(NULL);
        if (cause)
            g_string_printf(what, "the run would fail: %s", cause);
        else
            rule_executor_append_fault(search->options->rules, what, fault);
        *finding = (Finding){failure != NULL, *fault, .what = g_string_free(what, false)};
        search->finding_count++;
    }
    if (finding->count < MOST_SHOWN)
        finding->inputs[finding->count] = describe_inputs(search);
    finding->count++;
}

static uint32_t effort_of_trial(const Outline *outline) { return MAX(LEAST_TRIAL_EFFORT, outline->rules->len); }

/* A rule that fails on a guessed answer, or makes a misfit of it, may only have expected another kind. */
static bool is_unanswered(Search *search, const RuleReport *report) {
    bool misfits = report->outcome != OUTCOME_DONE;
    for (guint i = 0; i < report->faults->len; i++) {
        FaultKind kind = g_array_index(report->faults, Fault, i).kind;
        misfits |= kind == FAULT_MISFIT || kind == FAULT_NO_ELEMENT;
    }
    if (misfits && search->host.guessed && !search->unanswered++)
        g_string_assign(search->first_call, search->host.guessed);
    return misfits && search->host.guessed;
}

static void try_inputs(Search *search) {
    Activation place = search->options->place;
    RuleAttempt attempt = {search->wiring, &search->host.host, &place, search->in, .out = search->out};
    search->options->before_trial(search->options->context);
    const RuleReport *report = rule_set_attempt(search->options->rules->set, &attempt);
    search->trials++;
    search->effort += MAX(effort_of_trial(search->outline), 2 * report->work);
    if (is_unanswered(search, report))
        return;
    if (report->outcome == OUTCOME_FAIL)
        record(search, &(Fault){.rules = {report->rule}}, report);
    for (guint i = 0; i < report->faults->len; i++) {
        const Fault *fault = &g_array_index(report->faults, Fault, i);
        if (fault->kind == FAULT_GAP && search->options->allows_gaps)
            continue;
        const char *output = port_stem(&search->wiring->outputs[fault->output]);
        if (search->wiring->output_relations[fault->output] != NO_RELATION ||
            effects_may_bound(search->wiring->effects, NO_RULE, output)) /* otherwise the lint has said it all */
            record(search, fault, NULL);
    }
}

static double count_combinations(const Search *search) {
    double count = 1;
    for (uint32_t i = 0; i < search->wiring->input_count; i++)
        if (!search->idle || !search->trial_values.is_idle[i])
            count *= ((const GArray *)search->trial_values.values->pdata[i])->len;
    return count;
}

static void set_inputs(Search *search, uint32_t combination) {
    for (uint32_t i = 0; i < search->wiring->input_count; i++) {
        const GArray *values = search->trial_values.values->pdata[i];
        GRand *random = search->idle && search->trial_values.is_idle[i] ? search->idle : search->host.random;
        search->in[i] = g_array_index(values, double, (random ? g_rand_int(random) : combination) % values->len);
        combination /= random ? 1 : values->len;
    }
}

/* Each combination of the inputs, with every answer to each call that it reaches. False if the budget ends first. */
static bool try_in_turn(Search *search, double combinations, uint64_t budget) {
    for (uint32_t combination = 0; combination < combinations; combination++) {
        set_inputs(search, combination);
        do {
            if (search->effort >= budget)
                return false;
            try_inputs(search);
        } while (trial_host_advance(&search->host));
    }
    return true;
}

/* Every combination in turn if the budget has room for them all, and otherwise a sample, the same each time. Only the
 * trials show how many calls are reached, so with calls a part of the budget is kept for the sample. Where idle
 * inputs were only picked, a sample follows in any case. */
static bool try_combinations(Search *search, double combinations) {
    uint64_t budget = search->host.inputs->count ? (uint64_t)SEARCH_MOST_EFFORT / 4 * 3 : SEARCH_MOST_EFFORT;
    bool is_whole =
        combinations * effort_of_trial(search->outline) <= (double)budget && try_in_turn(search, combinations, budget);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (search->host.random = random; (!is_whole || search->idle) && search->effort < SEARCH_MOST_EFFORT;) {
        trial_host_advance(&search->host);
        set_inputs(search, 0);
        try_inputs(search);
    }
    search->host.random = NULL;
    return is_whole;
}

/* A gap is shown at the first rule that could have filled it. */
static Location place_of(const Search *search, const Finding *finding) {
    const Fault *fault = &finding->fault;
    uint32_t rule = fault->rules[0];
    if (!finding->is_failure && fault->kind == FAULT_GAP) {
        const Port *port = &search->wiring->outputs[fault->output];
        for (guint i = 0; i < search->outline->assertions->len; i++) {
            const Form *fact = g_array_index(search->outline->assertions, RuleUse, i).form;
            if (g_str_equal(form_head(fact), port_stem(port)))
                return fact->where;
        }
        for (guint i = 0; i < search->outline->calls->len; i++) {
            const Form *call = g_array_index(search->outline->calls, RuleUse, i).form;
            if (outline_is_bound(search->outline, call) && g_str_equal(call->items[1]->text, port_stem(port)))
                return call->where;
        }
        return port->where;
    }
    if (rule == NO_RULE)
        return search->options->where;
    return ((const Form *)search->outline->rules->pdata[rule])->where;
}

static bool same_place(Location a, Location b) { return a.file == b.file && a.line == b.line && a.column == b.column; }

static void hint_constants(const Search *search, Diagnostics *diagnostics) {
    g_autoptr(GString) text = g_string_new(NULL);
    append_inputs(search, text, true);
    const char *object = search->options->object;
    if (text->len)
        diagnostics_hint(diagnostics, "with the constants %s%s%s", text->str, *object ? " of " : "", object);
    else if (*object && search_reads_map(search->outline))
        diagnostics_hint(diagnostics, "at the place of %s", object);
    if (search->options->loosened)
        diagnostics_hint(diagnostics, "this takes another value of a constant, as --set would give");
}

/* A place takes one warning, so later findings there become its advice. */
static void report_finding(const Search *search, Diagnostics *diagnostics, const Finding *finding) {
    Location where = place_of(search, finding);
    for (const Finding *earlier = search->findings; earlier < finding; earlier++)
        if (same_place(where, place_of(search, earlier)))
            return;
    diagnostics_warning(diagnostics, where, "%s %s", finding->inputs[0], finding->what);
    hint_constants(search, diagnostics);
    for (uint32_t i = 1; i < MIN(finding->count, MOST_SHOWN); i++)
        diagnostics_hint(diagnostics, "also %s", finding->inputs[i]);
    if (finding->count > MOST_SHOWN)
        diagnostics_hint(diagnostics, "and in %u more of %u trials", finding->count - MOST_SHOWN, search->trials);
    if (!finding->is_failure && finding->fault.kind == FAULT_GAP)
        diagnostics_hint(diagnostics,
                         "add a rule, or a value under 'defaults', or a 'range' that rules these inputs out");
    for (const Finding *later = finding + 1; later < search->findings + search->finding_count; later++)
        if (same_place(where, place_of(search, later)))
            diagnostics_hint(diagnostics, "%s %s", later->inputs[0], later->what);
}

/* The rules of a shipped set cover both sides of their comparisons, and the user could not change them anyway. */
static bool is_all_shipped(const Outline *outline) {
    for (guint i = 0; i < outline->rules->len; i++)
        if (!form_is_shipped(outline->rules->pdata[i]))
            return false;
    return true;
}

static void note_unexamined(const Search *search, Diagnostics *diagnostics, double combinations, bool tried_all) {
    Location where = search->options->where;
    const Form *inexact = search->trial_values.inexact;
    if (search->unanswered)
        diagnostics_note(diagnostics, where,
                         "gaps and conflicts were left unexamined in %u of %u trials, since the rules do not show what "
                         "kind of answer they expect from %s",
                         search->unanswered, search->trials, search->first_call->str);
    if (!tried_all)
        diagnostics_note(
            diagnostics, where,
            "the budget allowed %u trials for %s%.6g combinations of inputs; the rest were left unexamined",
            search->trials, combinations > search->trials ? "" : "over ", fmax(combinations, search->trials));
    if (inexact && search->unanswered < search->trials && !is_all_shipped(search->outline))
        diagnostics_note(diagnostics, (Location){.file = inexact->where.file},
                         "the search could only guess the inputs at which the comparison on line %u turns",
                         inexact->where.line);
    for (uint32_t i = 0; i < search->wiring->input_count; i++)
        if (search->wiring->inputs[i].type->kind == VALUE_DATE && isnan(search->options->constants[i]) &&
            search->wiring->input_relations[i] != NO_RELATION)
            diagnostics_note(diagnostics, (Location){.file = where.file},
                             "dates other than those in the rules were left unexamined for '%s'",
                             search->wiring->inputs[i].name);
}

uint64_t search_rules(const SearchOptions *options, Diagnostics *diagnostics) {
    const Wiring *wiring = &options->rules->wiring;
    const Outline *outline = rule_set_outline(options->rules->set);
    g_autofree double *values = g_new(double, wiring->input_count + wiring->output_count + 1);
    g_autoptr(GString) first_call = g_string_new(NULL);
    Arena *arena = arena_new();
    CallInputs calls = call_inputs_find(arena, outline, options->formulas);
    Search search = {.options = options,
                     .wiring = wiring,
                     .outline = outline,
                     .trial_values = trial_values_find(arena, wiring, &calls, options->constants),
                     .in = values,
                     .out = values + wiring->input_count,
                     .first_call = first_call};
    trial_host_init(&search.host, options->rules->host, &calls);
    g_autoptr(GRand) idle = g_rand_new_with_seed(2);
    if (count_combinations(&search) * call_inputs_combinations(&calls) * effort_of_trial(outline) >
        SEARCH_MOST_EFFORT / 2.0)
        search.idle = idle;
    double combinations = count_combinations(&search);
    bool tried_all = try_combinations(&search, combinations);
    for (Finding *finding = search.findings; finding < search.findings + search.finding_count; finding++) {
        report_finding(&search, diagnostics, finding);
        g_free(finding->what);
        for (uint32_t i = 0; i < MOST_SHOWN; i++)
            g_free(finding->inputs[i]);
    }
    note_unexamined(&search, diagnostics, combinations * call_inputs_combinations(&calls), tried_all);
    trial_host_clear(&search.host);
    arena_free(arena);
    return search.effort;
}
