/* The traps of CLIPS 6.30, each against its remedy, with a host that counts what it is asked. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/rule_bench.h"

static void assert_holds(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("'%s' is not in '%s'", part, text);
}

static void assert_refused(const char *rules, const char *message) {
    g_autoptr(Bench) bench = bench_try_loading(rules);
    g_autofree char *said = diagnostics_render(bench->diagnostics, false);
    assert_null(bench->set);
    assert_holds(said, message);
}

/* At x = 1 the rule `bad` must fail; at x = 0 the same engine must still work. */
static void assert_fails(const char *rules, const char *message) {
    g_autofree char *text = g_strconcat(rules, "(defrule fine (x 0.0) => (assert (y 5)))", NULL);
    g_autoptr(Bench) bench = bench_load(text);
    const RuleReport *report = bench_attempt(bench, 1);
    if (report->outcome != OUTCOME_FAIL)
        fail_msg("%s did not fail", rules);
    assert_holds(report->cause->str, message);
    assert_int_not_equal(report->rule, NO_RULE);
    assert_string_equal(rule_set_outline(bench->set)->rule_names->pdata[report->rule], "bad");
    assert_true(bench_y_at(bench, 0) == 5);
}

static char *nest(const char *before, const char *open, int depth, const char *core, const char *close) {
    GString *text = g_string_new(before);
    for (int i = 0; i < depth; i++)
        g_string_append(text, open);
    g_string_append(text, core);
    for (int i = 0; i < depth; i++)
        g_string_append(text, close);
    return g_string_free(g_string_append(text, *open == '(' && strstr(before, "=>") ? ")" : " =>)"), false);
}

static void what_reaches_outside_is_refused_at_its_line(void **state G_GNUC_UNUSED) {
    static const char *const calls[] = {"exit",  "open",  "remove",        "read",  "load",   "save",
                                        "batch", "build", "eval",          "clear", "system", "set-strategy",
                                        "time",  "seed",  "assert-string", "reset"};
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autofree char *direct = g_strdup_printf("\n(defrule r => (%s))", calls[i]);
        g_autofree char *message = g_strdup_printf("r.clp:2:16: error: rules may not use '%s'", calls[i]);
        assert_refused(direct, message);
    }
    assert_refused("(defglobal ?*g* = (exit))", "may not use 'exit'");
    assert_refused("(defrule r => (funcall \"open\" a b))", "r.clp:1:24: error: rules may not use 'open'");
    assert_refused("(defrule r => (funcall funcall exit))", "may not use 'exit'");
    assert_refused("(defrule r => (sort exit 1 2))", "may not use 'exit'");
    assert_refused("(defclass A (is-a USER))", "cannot hold 'defclass'");
    assert_fails("(defrule bad (x 1.0) => (funcall (sym-cat ex it)))", "funcall");
}

static void a_fact_may_have_the_name_of_a_refused_function(void **state G_GNUC_UNUSED) {
    g_autoptr(Bench) bench = bench_load("(deftemplate gate (slot open))"
                                        "(defrule a (x ?x) => (assert (load ?x) (gate (open (+ ?x 1)))))"
                                        "(defrule b (load ?l) (gate (open ?o)) => (assert (y (* ?l ?o))))");
    assert_true(bench_y_at(bench, 3) == 12);
}

static void a_guarded_test_does_not_fail_the_next_attempt(void **state G_GNUC_UNUSED) {
    g_autoptr(Bench) bench = bench_load("(defrule a (x 0) => (assert (dry) (y 0)))"
                                        "(defrule b (declare (salience -1)) (x ?x) => (assert (flow ?x)))"
                                        "(defrule c (flow ?q) (not (dry)) (test (> (/ 1 ?q) 0)) => (assert (y ?q)))");
    assert_true(bench_y_at(bench, 0) == 0);
    assert_true(bench_y_at(bench, 2) == 2);
}

static void shapes_that_break_clips_are_refused(void **state G_GNUC_UNUSED) {
    assert_refused("(defrule r (e ?x) (forall (a ?x ?y) (b ?y)) (forall (c ?x ?y) (d ?y)) =>)", "more than one group");
    assert_refused("(defrule r (exists (a ?x) (b ?x)) (not (and (c ?y) (d ?y))) =>)", "more than one group");
    assert_refused("(defrule r (::) =>)", "a fact starts with a plain name");
    g_autofree char *groups = nest("(defrule r ", "(not (and (a) ", 15, "(b)", "))");
    assert_refused(groups, "more than one group");
    assert_refused("(defrule r (x ?x&1.0&:(> ?x 5)) =>)", "r.clp:1:15: error: CLIPS 6.30 ignores a test");
    assert_refused("(deftemplate t (slot a) (slot b)) (defrule r (t (a ?v) (b ?v&1)) =>)", "ignores a test");
    g_autofree char *ors = nest("(defrule r ", "(or (a) (b)) ", 30, "", "");
    assert_refused(ors, "alternatives");
    g_autofree char *sums = nest("(defrule r => ", "(+ 1 ", 100000, "1", ")");
    assert_refused(sums, "brackets are nested more than");
}

static void deep_nesting_loads(void **state G_GNUC_UNUSED) {
    g_autofree char *ifs = nest("(defrule r (x ?x) => ", "(if (> ?x 0) then ", 90, "(assert (y 1))", ")");
    g_autoptr(Bench) bench = bench_load(ifs);
    assert_true(bench_y_at(bench, 1) == 1);
}

static void errors_have_their_places(void **state G_GNUC_UNUSED) {
    assert_refused("\xEF\xBB\xBF;\r\n;\r\n(defrule r (x ?level) =>\r\n (assert (y ?levl)))",
                   "r.clp:4:13: error: '?levl' has no value here");
    assert_refused("(defrule r (x ?a&:(> ?b 1)) =>)", "r.clp:1:22: error: '?b' has no value here");
    assert_refused("(defrule r =>)\n(defrule r =>)", "r.clp:2:10: error: the rule 'r' is defined twice");
    assert_refused("(defrule a => (assert (y 1))\n(defrule b =>)", "r.clp:1:1: error: this bracket is never closed");
    assert_refused("(defrule a =>\n\n (sqrt 1 2)\n (assert (y 1)))", "r.clp:3:");
    assert_refused("(defrule a => (durnig \"a\" 1d))", "'during'");
    assert_refused("(defrule a (x ?f) => (value ?f))", "must be a literal");
    assert_refused("(defrule a => (value \xE2\x80\x9Cx\xE2\x80\x9D))", "straight quote");
    assert_refused(";\n; \xD3\xF0", "r.clp:2:3: error: this is not UTF-8");
    assert_refused("(defrule a (declare (salience (integer (value \"p\")))) =>)", "fixed at load");
    assert_refused("(defglobal ?*g* = (/ 1 (- (value \"p\") 1)))", "let it hold the call alone");
    assert_refused("(deffunction f () (f)) (defglobal ?*g* = (f))", "nested calls");
}

static void a_newcomers_slips_are_explained(void **state G_GNUC_UNUSED) {
    assert_refused("(defrule a (x ?x) (test (?x > 5)) =>)", "r.clp:1:29: error: the operation comes first");
    assert_refused("(defrule a (x ?x&:(> ?x 5 m)) =>)", "a decimal point and no unit");
    assert_refused("(defrule a (test (> x 5)) =>)", "as in (x ?x)");
    assert_refused("(defrule a (x ?x) (> ?x 5) =>)", "stands inside (test ...)");
    assert_refused("(defrule a (x ?x&(> ?x 5)) =>)", "needs '&:' before it");
    assert_refused("(defrule open wide (x ?) =>)", "'wide' stands outside any pattern");
    assert_refused("(defrule a => (if TRUE (assert (y 1))))", "(if CONDITION then");
    assert_refused("(defrule a => (assert y 1))", "brackets of its own");
    assert_refused("(defrule a => (bind 1))", "this does not fit the syntax of bind");
}

static void budgets_stop_what_would_not_end(void **state G_GNUC_UNUSED) {
    assert_fails("(defrule bad (x 1.0) => (while TRUE do (sql-value db \"q\")))", "steps of work");
    assert_fails("(defrule bad (x 1.0) => (bind ?s ab) (while TRUE do (bind ?s (str-cat ?s \"-------\"))))",
                 "steps of work");
    assert_fails("(defrule bad (x 1.0) => (loop-for-count (?i 999) (loop-for-count (?k 999) (assert (a ?i ?k)))))",
                 "facts");
    assert_fails("(deffunction f (?n) (+ 1 (f ?n))) (defrule bad (x 1.0) => (f 0))", "500 nested calls");
    assert_fails("(deffunction f (?n) (funcall f ?n)) (defrule bad (x ?x&~0.0&:(f ?x)) =>)", "nested calls");
    assert_fails("(defgeneric g) (defmethod g (?n) (g ?n)) (defrule bad (x 1.0) => (g 0))", "nested calls");
    assert_fails("(defrule bad (x 1.0) => (while TRUE do (format t \"%999d\" 1)))", "printed text");
}

static void errors_on_either_side_fail(void **state G_GNUC_UNUSED) {
    assert_fails("(defrule bad (x ?x&1.0) => (assert (y (/ 1 (- ?x 1)))))", "divide by zero");
    assert_fails("(defrule bad (x ?x&~0.0&:(> ?x (nth$ 1 (create$ a)))) =>)", "integer or float");
    assert_fails("(defrule first (x 1.0) => (assert (z nil))) (defrule bad (x ?x) (z ?z) (test (> ?x ?z)) =>)",
                 "integer or float");
    assert_fails("(defrule bad (x 1.0) => (within wells (- (exp 1000) (exp 1000))))", "finite");
}

static void format_and_print_are_safe(void **state G_GNUC_UNUSED) {
    g_autoptr(Bench) bench =
        bench_load("(defrule r (x ?x) => (assert (y (str-length (format nil \"%f\" 1e300))))"
                   " (format t \"%05.1f|%-3d|%3s|%%%n\" -2.25 ?x \xD1\x8F)"
                   " (printout t a 1.5 crlf) (printout nil b) (print \"c\" tab) (println (create$ d)))");
    assert_string_equal(bench_attempt(bench, 4)->printed->str, "-02.2|4  |  \xD1\x8F|%\na1.5\nc\t(d)\n");
    assert_true(bench->y == 308);
    assert_fails("(defrule bad (x 1.0) => (format nil \"%d %d\" 1))", "fewer arguments");
}

static void outputs_are_compared_as_numbers(void **state G_GNUC_UNUSED) {
    g_autoptr(Bench) bench = bench_load("(defrule a (x 0.0|1.0) => (assert (y 0) (y 0.0) (y -0.0)))"
                                        "(defrule b (x 1.0) => (assert (y 2)))"
                                        "(defrule c (x 2.0) => (assert (y high)))");
    assert_true(bench_y_at(bench, -0.0) == 0);
    const Fault *fault = &g_array_index(bench_attempt(bench, 1)->faults, Fault, 0);
    assert_true(fault->kind == FAULT_CONFLICT && fault->rules[0] + fault->rules[1] == 1);
    fault = &g_array_index(bench_attempt(bench, 2)->faults, Fault, 0);
    assert_true(fault->kind == FAULT_MISFIT && fault->rules[0] == 2);
    assert_int_equal(g_array_index(bench_attempt(bench, 3)->faults, Fault, 0).kind, FAULT_GAP);
}

static void the_host_hears_only_the_present_attempt(void **state G_GNUC_UNUSED) {
    g_autoptr(Bench) bench = bench_load("(defglobal ?*g* = (* 2 (value \"g\")))"
                                        "(defrule block (declare (salience 1)) (x ?) => (assert (wall)))"
                                        "(defrule late (x ?x) (not (wall)) (test (> (area (str-cat ?x)) 0)) =>)"
                                        "(defrule bare (test (> (value \"t\") 0)) => (assert (y ?*g*)))");
    assert_string_equal(bench->asked->str, "");
    for (int x = 1; x <= 3; x++) {
        g_autofree char *present = g_strdup_printf("area \"%d.0\";", x);
        assert_true(bench_y_at(bench, x) == 14);
        assert_true(g_string_replace(bench->asked, present, "", 0) > 0);
        assert_string_equal(bench->asked->str, "value \"g\";value \"t\";");
    }
    bench->outcome = OUTCOME_NEED;
    assert_int_equal(bench_attempt(bench, 1)->outcome, OUTCOME_NEED);
    assert_string_equal(bench->asked->str, "value \"g\";");
    bench->outcome = OUTCOME_DONE;
    assert_true(bench_y_at(bench, 1) == 14);
}

static void rows_can_come_from_a_left_side(void **state G_GNUC_UNUSED) {
    g_autoptr(Bench) bench = bench_load("(defrule a (x ?) (test (sql-facts row db \"q\")) =>)"
                                        "(defrule b (x ?x) (row ?x ?name) => (assert (y (str-index ?name \"-ab\"))))");
    assert_true(bench_y_at(bench, 1) == 2);
    assert_true(bench_y_at(bench, 2) == 3);
}

/* Each attempt of a used engine must equal the first of a new one. */
static void nothing_is_remembered(void **state G_GNUC_UNUSED) {
    static const char rules[] =
        "(defglobal ?*n* = 0)"
        "(defrule make (x ?x) => (loop-for-count (?i (integer ?x)) (assert (a (mod ?i 7) ?i) (b (mod (* ?i 3) 11)))))"
        "(defrule pair ?f <- (a ?k ?i) (b ?k) (not (done ?k)) =>"
        " (bind ?*n* (+ ?*n* 1)) (assert (done ?k)) (print (gensym*) (fact-index ?f) ?i ?*n* \" \")"
        " (if (= ?i 201) then (/ 1 0)))";
    g_autoptr(Bench) used = bench_load(rules);
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int i = 0; i < 40; i++) {
        double x = i % 5 ? g_rand_int_range(random, 1, 900) : 203;
        g_autoptr(Bench) fresh = bench_load(rules);
        assert_string_equal(bench_attempt(used, x)->printed->str, bench_attempt(fresh, x)->printed->str);
    }
}

static void modules_share_the_ports(void **state G_GNUC_UNUSED) {
    g_autoptr(Bench) bench =
        bench_load("(defmodule MAIN (export ?ALL)) (defrule go (x ?) (not (y ?)) => (focus NEXT))"
                   "(defmodule NEXT (import MAIN ?ALL)) (defrule NEXT::r (x ?x) => (assert (y ?x)))");
    assert_true(bench_y_at(bench, 4) == 4);
    assert_refused("(defrule a (x ?) =>) (defmodule B) (defrule b (x ?) =>)", "two modules");
}

static void clips_leaves_ctrl_c_alone(void **state G_GNUC_UNUSED) {
    signal(SIGINT, SIG_IGN);
    g_autoptr(Bench) bench = bench_load("(defrule r =>)");
    assert_true(signal(SIGINT, SIG_DFL) == SIG_IGN);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_reaches_outside_is_refused_at_its_line),
        cmocka_unit_test(a_fact_may_have_the_name_of_a_refused_function),
        cmocka_unit_test(a_guarded_test_does_not_fail_the_next_attempt),
        cmocka_unit_test(shapes_that_break_clips_are_refused),
        cmocka_unit_test(deep_nesting_loads),
        cmocka_unit_test(errors_have_their_places),
        cmocka_unit_test(a_newcomers_slips_are_explained),
        cmocka_unit_test(budgets_stop_what_would_not_end),
        cmocka_unit_test(errors_on_either_side_fail),
        cmocka_unit_test(format_and_print_are_safe),
        cmocka_unit_test(outputs_are_compared_as_numbers),
        cmocka_unit_test(the_host_hears_only_the_present_attempt),
        cmocka_unit_test(rows_can_come_from_a_left_side),
        cmocka_unit_test(nothing_is_remembered),
        cmocka_unit_test(modules_share_the_ports),
        cmocka_unit_test(clips_leaves_ctrl_c_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
