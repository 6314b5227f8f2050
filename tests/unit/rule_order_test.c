/* The order of firing, on seeded random rule sets and on the shapes that make a rule wait. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "tests/support/rule_bench.h"

enum { SETS = 60, RULES = 8, FACTS = 5, INPUTS = 4 };

static char *join_shuffled(GRand *random, GPtrArray *rules) {
    for (guint i = rules->len; i > 1; i--)
        g_ptr_array_insert(rules, (gint)i - 1, g_ptr_array_steal_index(rules, g_rand_int_range(random, 0, (gint)i)));
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < rules->len; i++)
        g_string_append(text, rules->pdata[i]);
    return g_string_free(text, false);
}

/* Its rules compete for facts, wait in circles and call the host from their left sides. */
static char *unruly_rule(GRand *random, int number) {
    static const char *const conditions[] = {"(f%d ?)", "(not (f%d ?))",      "(exists (f%d ?))",
                                             "(f%d 1)", "(not (f%d 2))",      "(forall (f%d ?v) (x ?v))",
                                             "(x ~%d)", "(or (f%d 1) (x 2))", "(test (> (area \"%d\") 0))"};
    GString *text = g_string_new(NULL);
    g_string_printf(text, "(defrule r%d (declare (salience %d)) (x ?x)", number, g_rand_int_range(random, 0, 4) / 3);
    for (int i = g_rand_int_range(random, 0, 3), kind = 0; i > 0; i--) {
        kind += g_rand_int_range(random, 1, G_N_ELEMENTS(conditions)); /* never two of a kind, as with `forall` */
        g_string_append_printf(text, " %s", conditions[kind % G_N_ELEMENTS(conditions)]);
        g_string_replace(text, "%d", (char[]){(char)('0' + g_rand_int_range(random, 0, FACTS)), 0}, 0);
    }
    int takes = g_rand_int_range(random, 0, 3 * FACTS);
    if (takes < FACTS)
        g_string_append_printf(text, " ?f <- (f%d ?) => (retract ?f) (assert (y %d))", takes, number);
    else
        g_string_append_printf(text, " => (assert (f%d %d))", takes % FACTS, g_rand_int_range(random, 1, 3));
    g_string_append_printf(text, " (print r%d \" \"))\n", number);
    return g_string_free(text, false);
}

static char *describe_attempts(const char *rules) {
    g_autoptr(Bench) bench = bench_load(rules);
    GString *text = g_string_new(NULL);
    for (int x = 0; x < INPUTS; x++) {
        const RuleReport *report = bench_attempt(bench, x);
        g_string_append_printf(text, "%s| %s| %s| %g\n", report->printed->str, bench->asked->str, report->cause->str,
                               bench->y);
    }
    g_string_append_printf(text, "%u circles", bench->wiring.order->circles->len);
    return g_string_free(text, false);
}

static void shuffling_the_rules_changes_nothing(void **state G_GNUC_UNUSED) {
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    for (int set = 0; set < SETS; set++) {
        g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func(g_free);
        for (int i = 0; i < RULES; i++)
            g_ptr_array_add(rules, unruly_rule(random, i));
        g_autofree char *one = join_shuffled(random, rules), *other = join_shuffled(random, rules);
        g_autofree char *first = describe_attempts(one), *second = describe_attempts(other);
        assert_string_equal(first, second);
    }
}

/* Each rule gives fact i from earlier facts or their lack, so working them out in turn is the only right answer. */
static void layered_rules_need_no_salience(void **state G_GNUC_UNUSED) {
    enum { LAYERS = 12 };
    g_autoptr(GRand) random = g_rand_new_with_seed(12);
    for (int set = 0; set < SETS; set++) {
        g_autoptr(GPtrArray) rules = g_ptr_array_new_with_free_func(g_free);
        unsigned facts[INPUTS] = {0};
        for (int i = 0; i < 2 * LAYERS; i++) {
            int gives = i / 2, least = g_rand_int_range(random, -2, INPUTS);
            GString *text = g_string_new(NULL);
            g_string_printf(text, "(defrule r%u-%d (x ?x&:(>= ?x %d))", g_rand_int(random), i, least);
            unsigned present = 0, absent = 0;
            for (int k = 0; gives && k < 2; k++) {
                int fact = g_rand_int_range(random, 0, gives), how = g_rand_int_range(random, 0, 4);
                g_string_append_printf(text,
                                       how == 0   ? " (f %d)"
                                       : how == 1 ? " (exists (f %d))"
                                                  : " (not (f %d))",
                                       fact);
                *(how < 2 ? &present : &absent) |= 1U << fact;
            }
            g_string_append_printf(text, " => (assert (f %d)))\n", gives);
            g_ptr_array_add(rules, g_string_free(text, false));
            for (int x = MAX(least, 0); x < INPUTS; x++)
                facts[x] |= (unsigned)((facts[x] & present) == present && !(facts[x] & absent)) << gives;
        }
        g_ptr_array_add(rules,
                        g_strdup("(defrule add-up => (bind ?sum 0)"
                                 " (do-for-all-facts ((?f f)) TRUE (bind ?sum (+ ?sum (** 2 (nth$ 1 ?f:implied)))))"
                                 " (assert (y ?sum)))"));
        g_autofree char *text = join_shuffled(random, rules);
        g_autoptr(Bench) bench = bench_load(text);
        assert_int_equal(bench->wiring.order->circles->len, 0);
        for (int x = 0; x < INPUTS; x++)
            assert_int_equal(bench_y_at(bench, x), facts[x]);
    }
}

/* `a` would be first by its name. */
static void assert_waits(const char *condition, const char *others) {
    g_autofree char *text = g_strdup_printf("%s (defrule a %s => (assert (y 1)))"
                                            "(defrule fallback (declare (salience -1)) (not (y ?)) => (assert (y 0)))",
                                            others, condition);
    g_autoptr(Bench) bench = bench_load(text);
    if (bench_y_at(bench, 1) != 0)
        fail_msg("%s did not wait for %s", condition, others);
}

static void a_rule_waits_however_the_fact_may_come(void **state G_GNUC_UNUSED) {
    assert_waits("(not (d))", "(defrule b (c) => (assert (d))) (defrule z => (assert (c)))");
    assert_waits("(not (d))", "(defrule b (declare (salience 5)) (c) => (assert (d))) (defrule z => (assert (c)))");
    assert_waits("(not (d))",
                 "(deffacts f (c)) (defrule b (not (c)) => (assert (d))) (defrule z ?c <- (c) => (retract ?c))");
    assert_waits("(not (d))", "(deffunction g () (assert (d))) (deffunction f () (g)) (defrule z => (funcall f))");
    assert_waits("(not (row ? a))", "(defrule z => (sql-facts row db \"q\"))");
    assert_waits("(not (d 1))", "(defrule z (x ?x) => (assert (d ?x)))");
    assert_waits("(not (d $? 3))", "(defrule z => (assert (d (create$ 1 2) 3)))");
    assert_waits("(not (d ~good))", "(defrule z => (assert (d \"bad\")))");
    assert_waits("(forall (w ?w) (tested ?w))", "(defrule z => (assert (w 1)))");
    assert_waits("(not (gate (is open)))", "(deftemplate gate (slot is)) (deffacts f (gate (is shut)))"
                                           "(defrule z ?g <- (gate (is shut)) => (modify ?g (is open)))");
}

static void assert_circles(guint count, const char *first, const char *second, const char *others) {
    g_autofree char *text = g_strdup_printf("%s (defrule a %s (not (y ?)) => (assert (y 1)))"
                                            "(defrule b %s (not (y ?)) => (assert (y 2)))",
                                            others, first, second);
    g_autoptr(Bench) bench = bench_load(text);
    if (bench->wiring.order->circles->len != count)
        fail_msg("%s and %s make %u circles", first, second, bench->wiring.order->circles->len);
}

static void rules_that_exclude_each_other_make_no_circle(void **state G_GNUC_UNUSED) {
    static const char zones[] = "(defrule low (x ?x&:(< ?x 3)) => (assert (zone low)))"
                                "(defrule high (x ?x&:(>= ?x 3)) => (assert (zone high)))"
                                "(defrule odd (x 1) => (assert (zone odd)))"
                                "(defrule half (x ?x) => (assert (half (/ ?x 2))))";
    assert_circles(0, "(x ?h&:(> ?h 5))", "(x ?k) (test (>= 5 ?k))", "");
    assert_circles(0, "(x 1|2)", "(x ~1&~2.0)", "");
    assert_circles(0, "(x 1)", "(not (x 1))", "");
    assert_circles(0, "(or (x 1) (x 7))", "(x ?h&:(< 1 ?h 7))", "");
    assert_circles(0, "(x ?h) (test (> ?h (value \"l\")))", "(x ?k&:(not (< (value \"l\") ?k)))", "");
    assert_circles(0, "(x ?h&:(> ?h ?*top*))", "(x ?h&:(< ?h ?*low*))", "(defglobal ?*low* = 1 ?*top* = 2)");
    assert_circles(0, "(zone low)", "(zone high)", zones);
    assert_circles(0, "(zone odd)", "(not (zone odd))", zones);
    assert_circles(0, "(half ?h&:(> ?h 1))", "(half ?h&:(< ?h 1))", zones);
    assert_circles(1, "(x ?h&:(>= ?h 5))", "(x ?k) (test (>= 5 ?k))", "");
    assert_circles(1, "(zone low)", "(zone odd)", zones);
    assert_circles(1, "(w ?h&:(> ?h 1))", "(w ?h&:(< ?h 1))", "(deffacts f (w 0) (w 2))");
    assert_circles(1, "(test (> (random) 1))", "(test (< (random) 1))", "");
    assert_circles(1, "(x 1)", "(x 2)", "(defrule z ?x <- (x 1) => (retract ?x) (assert (x 2)))");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shuffling_the_rules_changes_nothing),
        cmocka_unit_test(layered_rules_need_no_salience),
        cmocka_unit_test(a_rule_waits_however_the_fact_may_come),
        cmocka_unit_test(rules_that_exclude_each_other_make_no_circle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
