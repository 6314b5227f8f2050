/* What must not change a result, on seeded random models. SITU_MODELS sets how many, and an argument which tests. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/compiler.h"
#include "kernel/fast/shortcuts.h"
#include "kernel/snapshot/snapshot.h"
#include "tests/support/random_model.h"
#include "tests/support/rig.h"

static guint32 model_count(void) {
    return getenv("SITU_MODELS") ? (guint32)g_ascii_strtoull(getenv("SITU_MODELS"), NULL, 10) : 60;
}

static Rig open_model(Recipe recipe, LoadOptions options) {
    g_autofree char *data = NULL, *text = random_model(recipe, &data);
    return rig_open(text, data, options);
}

static char *results(Rig *rig, const char *pattern) {
    if (rig_run(rig) != RUN_FINISHED)
        fail_msg("model %" G_GUINT64_FORMAT " does not finish", rig->model->plan.seed);
    return rig_digest(rig, pattern);
}

static void assert_same(Recipe recipe, const char *expected, const char *got) {
    assert_true(strlen(expected) > 0);
    if (strcmp(expected, got) == 0)
        return;
    g_autofree char *data = NULL, *text = random_model(recipe, &data);
    (void)fprintf(stderr, "-- m.yaml --\n%s-- data.csv --\n%s-- expected --\n%s-- got --\n%s", text, data, expected,
                  got);
    fail_msg("model %u differs", recipe.seed);
}

static void assert_recipes_agree(Recipe recipe, Recipe other, LoadOptions options, const char *pattern) {
    g_auto(Rig) first = open_model(recipe, (LoadOptions){0});
    g_auto(Rig) second = open_model(other, options);
    g_autofree char *expected = results(&first, pattern), *got = results(&second, pattern);
    assert_same(recipe, expected, got);
}

static void the_order_of_declaration_changes_nothing(void **state) {
    (void)state;
    for (guint32 seed = 1; seed <= model_count(); seed++)
        assert_recipes_agree((Recipe){seed, .shared = seed % 2}, (Recipe){seed, seed % 2, .order = seed},
                             (LoadOptions){0}, "*");
}

static void what_is_recorded_changes_nothing(void **state) {
    (void)state;
    for (guint32 seed = 1; seed <= model_count(); seed++) {
        Recipe recipe = {seed, .shared = seed % 2};
        assert_recipes_agree(recipe, recipe, (LoadOptions){.record = (const char *const[]){"r1*", NULL}}, "r1*");
    }
}

static void without_shared_resources_priorities_change_nothing(void **state) {
    (void)state;
    for (guint32 seed = 1; seed <= model_count(); seed++)
        assert_recipes_agree((Recipe){.seed = seed}, (Recipe){seed, .priorities = 1}, (LoadOptions){0}, "*");
}

static void an_added_process_changes_nobody_elses_draws(void **state) {
    (void)state;
    for (guint32 seed = 1; seed <= model_count(); seed++)
        assert_recipes_agree((Recipe){seed, .shared = seed % 2}, (Recipe){seed, seed % 2, .extra = true},
                             (LoadOptions){0}, "r*");
}

static void assert_shortcuts_agree(Recipe recipe, NativeCompiler compiler) {
    g_auto(Rig) rig = open_model(recipe, (LoadOptions){0});
    g_autofree char *expected = results(&rig, "*");
    rig.shortcuts = shortcuts_new(&rig.model->plan, compiler);
    if (compiler.load) {
        g_free(results(&rig, "*")); /* finds the tape that is compiled with the shapes */
        assert_true(shortcuts_compile(rig.shortcuts));
    }
    /* The second run finds its tapes ready, from the first instant on. */
    for (int run = 0; run < 3; run++) {
        g_autofree char *got = results(&rig, "*");
        assert_same(recipe, expected, got);
    }
}

static void tapes_agree_with_the_general_scheduler(void **state) {
    (void)state;
    for (guint32 seed = 1; seed <= 2 * model_count(); seed++)
        assert_shortcuts_agree((Recipe){seed, .shared = seed % 2}, (NativeCompiler){0});
}

static void native_code_agrees_with_the_vm(void **state) {
    (void)state;
    for (guint32 seed = 1; seed <= MIN(model_count() / 10, 20); seed++)
        assert_shortcuts_agree((Recipe){seed, .shared = seed % 2}, (NativeCompiler){.load = compiler_load_source});
}

static void assert_stops_change_nothing(Recipe recipe, const Takeover *takeover) {
    g_auto(Rig) rig = open_model(recipe, (LoadOptions){0});
    g_autoptr(GRand) random = g_rand_new_with_seed(recipe.seed);
    g_autofree char *expected = results(&rig, "*");
    const Plan *plan = &rig.model->plan;
    rig.shortcuts = shortcuts_new(plan, (NativeCompiler){0});
    rig_forget(&rig);
    Run *run = rig_new_run(&rig);
    for (Time until = plan->start; run_advance(run, until) == RUN_REACHED;) {
        size_t size = 0;
        void *snapshot = snapshot_save(run, &size);
        run_free(run);
        run = rig_new_run(&rig);
        if (!snapshot_load(run, snapshot, size, takeover))
            fail_msg("model %u: %s", recipe.seed, run_failure(run));
        free(snapshot);
        until += g_rand_int_range(random, 0, 9) * (g_rand_boolean(random) ? TIME_DAY : 187 * TIME_MINUTE);
    }
    bool finished = run_advance(run, TIME_NEVER) == RUN_FINISHED;
    g_autofree char *got =
        finished ? rig_digest(&rig, "*") : g_strdup(run_failure(run) ? run_failure(run) : "a pause\n");
    run_free(run);
    assert_same(recipe, expected, got);
}

static void stopping_at_random_instants_changes_nothing(void **state) {
    (void)state;
    for (guint32 seed = 1; seed <= model_count(); seed++)
        assert_stops_change_nothing((Recipe){seed, .shared = seed % 2}, NULL);
}

static void an_unchanged_model_takes_over_without_a_trace(void **state) {
    (void)state;
    for (guint32 seed = 1; seed <= model_count(); seed++)
        assert_stops_change_nothing((Recipe){seed, .shared = seed % 2}, &(Takeover){0});
}

static void a_damaged_snapshot_is_refused(void **state) {
    (void)state;
    g_auto(Rig) rig = open_model((Recipe){1, .shared = true}, (LoadOptions){0});
    Run *run = rig_new_run(&rig);
    assert_int_equal(run_advance(run, rig.model->plan.start + 9 * TIME_DAY), RUN_REACHED);
    size_t size = 0;
    unsigned char *snapshot = snapshot_save(run, &size);
    run_free(run);
    for (size_t at = 0; at < size; at += 37) {
        for (int cut = 0; cut < 2; cut++) {
            snapshot[at] ^= !cut;
            run = rig_new_run(&rig);
            assert_false(snapshot_load(run, snapshot, cut ? at : size, NULL));
            assert_string_equal(run_failure(run), "the snapshot is damaged");
            run_free(run);
            snapshot[at] ^= !cut;
        }
    }
    free(snapshot);
}

int main(int argc, char **argv) {
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_declaration_changes_nothing),
        cmocka_unit_test(what_is_recorded_changes_nothing),
        cmocka_unit_test(without_shared_resources_priorities_change_nothing),
        cmocka_unit_test(an_added_process_changes_nobody_elses_draws),
        cmocka_unit_test(tapes_agree_with_the_general_scheduler),
        cmocka_unit_test(native_code_agrees_with_the_vm),
        cmocka_unit_test(stopping_at_random_instants_changes_nothing),
        cmocka_unit_test(an_unchanged_model_takes_over_without_a_trace),
        cmocka_unit_test(a_damaged_snapshot_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
