/* Which values match, which hold, and arithmetic beyond 64 bits. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/rule_bench.h"

static void assert_prints(const char *expression, const char *text) {
    g_autofree char *rules = g_strdup_printf("(defrule r => (print %s))", expression);
    g_autoptr(Bench) bench = bench_load(rules);
    const RuleReport *report = bench_attempt(bench, 0);
    assert_string_equal(report->cause->str, "");
    assert_string_equal(report->printed->str, text);
}

static void functions_match_by_value_and_keep_the_spelling(void **state G_GNUC_UNUSED) {
    assert_prints("(eq 2 2.0 2) (eq wet \"wet\") (eq 0 -0.0) (eq (create$ 1 a) (create$ 1.0 \"a\"))",
                  "TRUETRUETRUETRUE");
    assert_prints("(eq 2 \"2\") (eq nil \"nil\") (eq 9007199254740993 9007199254740992.0) (neq 1 2 1.0)",
                  "FALSEFALSEFALSEFALSE");
    assert_prints("(switch \"b\" (case a then 1) (case b then 2) (default 3)) (switch 4 (case 1 then 1) (default 3))",
                  "23");
    assert_prints("(member$ 2.0 (create$ 1 2)) (member$ (create$ 2.0 3) (create$ 1 2 3)) (member$ 4 (create$ 1))",
                  "2(2 3)FALSE");
    assert_prints("(subsetp (create$ 2.0 a) (create$ \"a\" 2)) (subsetp (create$ 3) (create$ 2))", "TRUEFALSE");
    assert_prints(
        "(delete-member$ (create$ 1 2 3 \"a\" 2) 2.0 a) (replace-member$ (create$ 1 2 3) x (create$ 2.0 3.0))",
        "(1 3)(1 x)");
}

static void only_some_values_hold(void **state G_GNUC_UNUSED) {
    assert_prints("(or 0 0.0 nil (create$) FALSE \"false\") (and 1 -0.5 a \"nil\" (create$ 0)) (not (- 2 2))",
                  "FALSETRUETRUE");
    assert_prints("(progn (bind ?n 3) (while ?n do (bind ?n (- ?n 1))) (if ?n then some else none))", "none");
    g_autoptr(Bench) bench = bench_load("(deffunction rest (?x) (mod ?x 2))"
                                        "(defrule odd (x ?x&:(rest ?x)) => (assert (y 1)))"
                                        "(defrule even (x ?x) (not (test (rest ?x))) => (assert (y 2)))");
    assert_true(bench_y_at(bench, 3) == 1 && bench_y_at(bench, 4) == 2);
}

static void whole_numbers_go_on_as_floats(void **state G_GNUC_UNUSED) {
    assert_prints("(+ 9223372036854775000 1000) \" \" (- -9223372036854775000 1000)",
                  "9.22337203685478e+18 -9.22337203685478e+18");
    assert_prints("20000000000000000000 \" \" (integer -2e19) \" \" (div 4e19 2)", "2e+19 -2e+19 2e+19");
    assert_prints("(abs (- -9223372036854775000 808)) \" \" (div (- -9223372036854775000 808) -1)",
                  "9.22337203685478e+18 9.22337203685478e+18");
    assert_prints("(* 3 4) (div 7.9 2) (integer 2.7) (abs -2) (+ 1 0.5)", "123221.5");
    assert_prints("(round 2.5) (round -2.5) (mod -1 3) (mod 1 -3) (mod 7.5 2)", "3-32-21.5");
}

static void dates_compare_as_times(void **state G_GNUC_UNUSED) {
    assert_prints("(str-compare \"2055-06-01T00:00:00\" \"2055-06-01\") (str-compare \"9999-01-01\" \"10000-01-01\")",
                  "0-1");
    assert_prints("(str-compare ab b) (str-compare \"ab\" ab) (str-compare abc abd 2)", "-100");
}

static void facts_that_match_are_one_fact(void **state G_GNUC_UNUSED) {
    g_autoptr(Bench) bench = bench_load("(deftemplate t (slot n) (multislot m)) (defglobal ?*n* = 0)"
                                        "(deffacts f (w 2 a) (w 2.0 \"a\") (t (n 1) (m a)))"
                                        "(defrule a (x ?x) => (assert (w ?x a) (w 3 a) (t (n 1.0) (m \"a\"))))"
                                        "(defrule count (or (w ? ?) (t)) => (bind ?*n* (+ ?*n* 1)))"
                                        "(defrule give (declare (salience -1)) => (assert (y ?*n*)))");
    assert_true(bench_y_at(bench, 2) == 3 && bench_y_at(bench, 3) == 3 && bench_y_at(bench, 4) == 4);
}

enum { VALUES = 4, SHAPES = 8 };

/* Values 0 and 1 are numbers, and 2 and 3 are words. */
static const char *spell(GRand *random, int value) {
    static const char *const spellings[VALUES][2] = {{"0", "-0.0"}, {"1", "1.0"}, {"a", "\"a\""}, {"b", "\"b\""}};
    return spellings[value][g_rand_boolean(random)];
}

/* How often a shape matches with ?x and ?y, where `p` and `q` tell which pairs are facts and `k` is its literal. */
static int count_matches(int shape, bool p[VALUES][VALUES], bool q[VALUES][VALUES], int x, int y, int k) {
    bool any = false, all = true;
    for (int z = 0; z < VALUES; z++) {
        any |= q[y][z] && p[z][x];
        all &= !q[x][z] || p[z][y];
    }
    const bool holds[SHAPES] = {q[y][x], !q[x][y], x == y, x != y && y == k, x != k && q[x][k], any, !any, all};
    return p[x][y] && holds[shape];
}

static void patterns_match_however_the_values_are_spelt(void **state G_GNUC_UNUSED) {
    static const char *const shapes[SHAPES] = {"(p ?x ?y) (q ?y ?x)",
                                               "(p ?x ?y) (not (q ?x ?y))",
                                               "(p ?x ?x)",
                                               "(p ?x K) (test (neq ?x K))",
                                               "(p ?x&~K ?y) (q ?x K)",
                                               "(p ?x ?y) (exists (q ?y ?z) (p ?z ?x))",
                                               "(p ?x ?y) (not (and (q ?y ?z) (p ?z ?x)))",
                                               "(p ?x ?y) (forall (q ?x ?z) (p ?z ?y))"};
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    for (int trial = 0; trial < 20 * SHAPES; trial++) {
        bool facts[2][VALUES][VALUES];
        int shape = trial % SHAPES, k = g_rand_int_range(random, 0, VALUES), expected = 0;
        g_autoptr(GString) text = g_string_new("(defglobal ?*n* = 0) (deffacts f");
        for (int i = 0; i < 2 * VALUES * VALUES; i++) {
            int relation = i % 2, x = i / 2 % VALUES, y = i / 2 / VALUES;
            if (!(facts[relation][x][y] = g_rand_boolean(random)))
                continue;
            g_string_append_printf(text, " (%c %s", "pq"[relation], spell(random, x));
            g_string_append_printf(text, " %s)", spell(random, y));
        }
        g_string_append_printf(text,
                               ") (defrule count %s => (bind ?*n* (+ ?*n* 1)))"
                               "(defrule give (declare (salience -1)) => (assert (y ?*n*)))",
                               shapes[shape]);
        while (g_string_replace(text, "K", spell(random, k), 1))
            continue;
        for (int i = 0; i < VALUES * VALUES; i++)
            expected += count_matches(shape, facts[0], facts[1], i / VALUES, i % VALUES, k);
        g_autoptr(Bench) bench = bench_load(text->str);
        if (bench_y_at(bench, 0) != expected)
            fail_msg("%g and not %d matches in %s", bench->y, expected, text->str);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(functions_match_by_value_and_keep_the_spelling),
        cmocka_unit_test(only_some_values_hold),
        cmocka_unit_test(whole_numbers_go_on_as_floats),
        cmocka_unit_test(dates_compare_as_times),
        cmocka_unit_test(facts_that_match_are_one_fact),
        cmocka_unit_test(patterns_match_however_the_values_are_spelt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
