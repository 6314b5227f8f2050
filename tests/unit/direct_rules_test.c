/* The direct engine agrees with CLIPS on seeded random rule sets: in values, firings, failures and calls. The variable
 * SETS asks for more of them. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "expert/direct/direct.h"
#include "tests/support/random_rules.h"
#include "tests/support/rule_bench.h"

enum { SETS = 500, TRIALS = 30, INPUTS = 4, OUTPUTS = 3, MOST_RULES = 8 };

static const ValueType number = {.unit = ""}, flag = {.kind = VALUE_FLAG},
                       category = {.kind = VALUE_CATEGORY,
                                   .words = (const char *const[]){"dry", "wet", "nil"},
                                   .word_count = 3};
static const Port inputs[INPUTS] = {
    {"a", .type = &number}, {"s", .type = &category}, {"b", .type = &number}, {"f", .type = &flag}};
static const Port outputs[][OUTPUTS] = {
    {{"y", &number, .fallback = NAN},
     {"z", &category, .fallback = 1},
     {"w", &number, .fallback = NAN, .optional = true}},
    {{"y", &number, .fallback = 1.5}, {"z", &category, .fallback = 0}, {"w", &number, .fallback = 4}}};

typedef struct {
    Host host;
    GString *asked;
    guint trial;
} Oracle;

/* The answer depends on the trial and the call. A call that is repeated is noted once. */
static Outcome answer(Host *host, const HostCall *call, HostAnswer *answer) {
    Oracle *oracle = (Oracle *)host;
    g_autoptr(GString) text = g_string_new("(");
    host_append_call(text, call);
    for (size_t i = 0; i < call->count; i++)
        g_string_append_printf(text, " %d%d", call->arguments[i].kind, call->arguments[i].literal);
    g_string_append_printf(text, " #%u)", call->function->id == FUNCTION_RANDOM ? call->ordinal : 0);
    if (!strstr(oracle->asked->str, text->str))
        g_string_append(oracle->asked, text->str);
    guint chance = (g_str_hash(text->str) + oracle->trial) * 2654435761U >> 16;
    if (chance % 40 < 3)
        return chance % 40 == 0 ? OUTCOME_NEED : chance % 40 == 1 ? OUTCOME_FAIL : host_refuse(answer, "no");
    for (guint i = 0; call->function->gives == GIVES_LIST && i < chance % 3; i++)
        host_give(answer, atom_symbol("well"));
    if (call->function->gives == GIVES_LIST)
        return OUTCOME_DONE;
    if (call->function->gives == GIVES_FLAG)
        return host_give(answer, atom_flag(chance % 2));
    FunctionId id = call->function->id;
    if (call->function->gives == GIVES_OBJECT || id == FUNCTION_NOW || id == FUNCTION_VALUE_OF || chance % 31 == 0) {
        const char *word = g_string_assign(answer->text, chance % 3 ? "wet" : "nil")->str;
        return host_give(answer, chance % 2 ? atom_symbol(word) : atom_string(word));
    }
    return host_give(answer, id == FUNCTION_RANDOM ? (Atom){ATOM_INTEGER, .number = chance % 3, .integer = chance % 3}
                                                   : atom_float(chance % 7 / 2.0));
}

static char *describe(const RuleReport *report, const double *out, const Oracle *oracle) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "calls: %s\noutcome %d of rule %d: %s\nfired:", oracle->asked->str, report->outcome,
                    (int)report->rule, report->cause->str);
    for (guint i = 0; i < report->firings->len; i++)
        g_string_append_printf(text, " %u", report_rule_of(report, i));
    for (guint i = 0; i < report->bounds->len; i++) {
        RankedBound bound = g_array_index(report->bounds, RankedBound, i);
        g_string_append_printf(text, "\nbound %u %u %d %d %a", bound.output, bound.firing, bound.rank, bound.is_upper,
                               bound.value);
    }
    for (guint i = 0; i < report->rulings->len; i++) {
        Ruling ruling = g_array_index(report->rulings, Ruling, i);
        g_string_append_printf(text, "\nruling %d %u %u", ruling.effect, ruling.output, ruling.firing);
    }
    for (guint i = 0; i < report->faults->len; i++) {
        Fault fault = g_array_index(report->faults, Fault, i);
        g_string_append_printf(text, "\nfault %d %u %d %d %a %a", fault.kind, fault.output, (int)fault.rules[0],
                               (int)fault.rules[1], fault.values[0], fault.values[1]);
    }
    for (int i = 0; i < OUTPUTS; i++)
        g_string_append_printf(text, "\noutput %a", out[i]);
    return g_string_free(text, false);
}

static double draw_input(GRand *random, const ValueType *type) {
    static const double numbers[] = {0, -0.0, 1, 2, 2.5, 3, -1, 7, 0.1, 1e300, 0x1p53};
    if (g_rand_int_range(random, 0, 25) == 0)
        return NAN;
    return type == &number ? numbers[g_rand_int_range(random, 0, G_N_ELEMENTS(numbers))]
                           : g_rand_int_range(random, 0, type == &flag ? 2 : 3);
}

typedef struct {
    int loaded, compiled, trials, agreed, stopped, chained;
} Counts;

static void try_both(Bench *bench, const DirectRules *direct, DirectEngine *engine, GRand *random, const char *rules,
                     Counts *counts) {
    g_autoptr(GString) asked = g_string_new(NULL), asked_directly = g_string_new(NULL);
    Oracle oracle = {{answer, NULL, NULL}, asked, g_rand_int(random)};
    double in[INPUTS], out[OUTPUTS] = {NAN, NAN, NAN}, direct_out[OUTPUTS] = {NAN, NAN, NAN};
    bool muted[MOST_RULES] = {false};
    for (int i = 0; i < INPUTS; i++)
        in[i] = draw_input(random, inputs[i].type);
    muted[oracle.trial % MOST_RULES] = true;
    RuleAttempt attempt = {&bench->wiring, &oracle.host, .in = in, .out = out,
                           .muted = oracle.trial % 5 ? NULL : muted};
    g_autofree char *expected = describe(rule_set_attempt(bench->set, &attempt), out, &oracle);
    oracle.asked = asked_directly;
    attempt.out = direct_out;
    attempt.direct = direct;
    const RuleReport *report = direct_attempt(engine, &attempt);
    g_autofree char *found = report ? describe(report, direct_out, &oracle) : NULL;
    if (report ? !g_str_equal(found, expected) : !g_str_has_prefix(asked->str, asked_directly->str)) {
        g_printerr("%s\nat a = %g, s = %g, b = %g, f = %g\n\nCLIPS:\n%s\n\ndirect:\n%s\n", rules, in[0], in[1], in[2],
                   in[3], expected, report ? found : asked_directly->str);
        fail();
    }
    counts->trials++;
    counts->agreed += report != NULL;
    counts->stopped += report && report->outcome != OUTCOME_DONE;
    counts->chained += report && report->firings->len > 2;
}

static void random_rule_sets_agree(void **state G_GNUC_UNUSED) {
    int sets = g_getenv("SETS") ? (int)g_ascii_strtoll(g_getenv("SETS"), NULL, 10) : SETS;
    Counts counts = {0};
    for (int set = 0; set < sets; set++) {
        g_autoptr(GRand) random = g_rand_new_with_seed((guint32)(sets + set));
        g_autofree char *rules = random_rules(random);
        g_autoptr(Bench) bench = bench_try_loading(rules);
        bench->wiring = (Wiring){inputs, outputs[set % 2], INPUTS, .output_count = OUTPUTS};
        if (!bench->set || !rule_set_wire(bench->set, &bench->wiring))
            continue;
        const DirectRules *direct = rule_set_compile(bench->set, &bench->wiring);
        DirectEngine *engine = direct_engine_new();
        for (int trial = 0; direct && trial < TRIALS; trial++)
            try_both(bench, direct, engine, random, rules, &counts);
        direct_engine_free(engine);
        counts.loaded++;
        counts.compiled += direct != NULL;
    }
    print_message("%d sets loaded and %d compiled; %d trials of %d ran directly, %d to a call without an answer and %d "
                  "to several firings\n",
                  counts.loaded, counts.compiled, counts.agreed, counts.trials, counts.stopped, counts.chained);
    assert_true(counts.compiled > sets / 2);
    assert_in_range(counts.agreed, counts.trials / 2, counts.trials - 1);
    assert_true(counts.stopped > 0 && counts.chained > 0);
}

static void what_needs_a_search_is_left_to_clips(void **state G_GNUC_UNUSED) {
    static const char *const sets[] = {
        "(defrule r ?f <- (x ?v) => (retract ?f) (assert (y ?v)))",
        "(defrule r (x ?v) => (assert (pair ?v 2) (y 1)))",
        "(defrule r (x ?v) (p ?v) => (assert (y 1)))",
        "(defrule r (x $?v) => (assert (y 1)))",
        "(defrule r (forall (p ?v) (q ?v)) => (assert (y 1)))",
        "(defrule r (not (and (p) (q))) => (assert (y 1)))",
        "(defrule r (initial-fact) => (assert (y 1)))",
        "(defrule r (x ?v&:(> (area lake) ?v)) => (assert (y 1)))",
        "(defrule r (x ?v) => (println ?v) (assert (y 1)))",
        "(defrule r (x ?v) => (bind ?v 2) (assert (y ?v)))",
        "(defrule r => (assert (x 1) (y 1)))",
        "(defrule r => (assert (y (if (eq [a] \"[a]\") then 1 else 2))))",
        "(deffacts start (y 1))",
        "(defglobal ?*n* = 0) (defrule r => (bind ?*n* 1) (assert (y ?*n*)))",
        "(deffunction f (?n) (if (> ?n 0) then (f (- ?n 1)) else 1)) (defrule r (x ?v) => (assert (y (f ?v))))",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
        g_autoptr(Bench) bench = bench_load(sets[i]);
        if (rule_set_compile(bench->set, &bench->wiring))
            fail_msg("this was compiled: %s", sets[i]);
    }
}

/* More than one word of the agenda holds, in which the last rule enables the first. */
static void a_long_chain_fires_to_its_end(void **state G_GNUC_UNUSED) {
    enum { LENGTH = 150 };
    g_autoptr(GString) rules = g_string_new("(defrule end (p0 ?v) => (assert (y ?v)))");
    for (int i = 1; i <= LENGTH; i++)
        g_string_append_printf(rules, "(defrule r%03d (p%d ?v) => (assert (p%d (+ ?v 1))))", i, i, i - 1);
    g_string_append_printf(rules, "(defrule start (x ?v) => (assert (p%d ?v)))", LENGTH);
    g_autoptr(Bench) bench = bench_load(rules->str);
    DirectEngine *engine = direct_engine_new();
    RuleAttempt attempt = {&bench->wiring, .in = &(double){1}, .out = &bench->y,
                           .direct = rule_set_compile(bench->set, &bench->wiring)};
    assert_non_null(attempt.direct);
    assert_non_null(direct_attempt(engine, &attempt));
    assert_true(bench->y == LENGTH + 1);
    direct_engine_free(engine);
}

static void shipped_rule_sets_are_compiled(void **state G_GNUC_UNUSED) {
    static const char *const names[] = {"situ:adverse-weather", "situ:dam-triggers",    "situ:discharge-limit",
                                        "situ:pump-control",    "situ:reservoir-zones", "situ:water-quality"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(Bench) bench = bench_load("");
        rule_set_free(bench->set);
        bench->set = rule_set_load(bench->archive, bench->diagnostics,
                                   &(RuleFile){.path = archive_resolve(bench->archive, NULL, names[i])}, 1);
        assert_non_null(bench->set);
        assert_true(rule_set_wire(bench->set, &bench->wiring));
        assert_non_null(rule_set_compile(bench->set, &bench->wiring));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_rule_sets_agree),
        cmocka_unit_test(what_needs_a_search_is_left_to_clips),
        cmocka_unit_test(a_long_chain_fires_to_its_end),
        cmocka_unit_test(shipped_rule_sets_are_compiled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
