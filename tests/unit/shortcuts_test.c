/* Each of the kernel's shortcuts against the plain way, on models that are sure to take it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/compiler.h"
#include "kernel/fast/plain_steps.h"
#include "kernel/fast/shortcuts.h"
#include "kernel/snapshot/snapshot.h"
#include "tests/support/rig.h"

static bool has_tape(const Shortcuts *shortcuts, bool (*is_wanted)(const Tape *tape)) {
    for (size_t i = 0; i < TAPE_BUCKETS; i++)
        for (const Tape *tape = shortcuts->buckets[i]; tape; tape = tape->next)
            if (is_wanted(tape))
                return true;
    return false;
}

static bool is_compiled(const Tape *tape) { return tape->native; }

static bool has_packed_test(const Tape *tape) {
    for (size_t i = 0; i < tape->tests.count; i++)
        if (tape->tests.items[i].packed)
            return true;
    return false;
}

/* A clock and two series go in step, but for gaps and a slower clock. At last a program stops, or an input lapses. */
static void a_compiled_tape_agrees_with_the_general_scheduler(void **state) {
    (void)state;
    static const char text[] = "situ: 1\ntime: {start: 2021-01-01, end: 2021-06-01}\nresources:\n"
                               "  a: {data: {file: data.csv, column: a}, valid: 3d}\n"
                               "  b: {data: {file: data.csv, column: b}}\n"
                               "  root: {every: 1d, formula: 'sqrt(b) + a * uniform(0, 1)'}\n"
                               "  stored: {initial: 1, rate: root / 1 d}\n"
                               "  monthly: {every: 1mo, formula: 'mean(root) + stored'}\n";
    for (int lapses = 0; lapses < 2; lapses++) {
        g_autoptr(GString) data = g_string_new("date,a,b\n");
        g_autoptr(GDate) date = g_date_new_dmy(1, G_DATE_JANUARY, 2021);
        for (int day = 0; day < 151; day++, g_date_add_days(date, 1)) {
            g_string_append_printf(data, "2021-%02d-%02d,", g_date_get_month(date), g_date_get_day(date));
            if (day % 37 != 20 && !(lapses && day > 100))
                g_string_append_printf(data, "%d", day % 7);
            g_string_append_printf(data, ",%d\n", 130 - day);
        }
        g_auto(Rig) rig = rig_open(text, data->str, (LoadOptions){0});
        RunStatus status = lapses ? RUN_PAUSED : RUN_FAILED;
        assert_int_equal(rig_run(&rig), status);
        g_autofree char *expected = rig_digest(&rig, "*");
        rig.shortcuts = shortcuts_new(&rig.model->plan, (NativeCompiler){.load = compiler_load_source});
        for (int run = 0; run < 2; run++) {
            assert_true(run == 0 || (shortcuts_compile(rig.shortcuts) && has_tape(rig.shortcuts, is_compiled)));
            assert_int_equal(rig_run(&rig), status);
            g_autofree char *got = rig_digest(&rig, "*");
            assert_string_equal(got, expected);
        }
    }
}

/* The rows, the failure, and a snapshot from each tenth day. */
static char *whole_course(Rig *rig) {
    g_autoptr(GChecksum) states = g_checksum_new(G_CHECKSUM_MD5);
    rig_forget(rig);
    Run *run = rig_new_run(rig);
    for (Time until = rig->model->plan.start + TIME_HOUR; run_advance(run, until) == RUN_REACHED;
         until += 10 * TIME_DAY) {
        size_t size = 0;
        void *snapshot = snapshot_save(run, &size);
        g_checksum_update(states, snapshot, (gssize)size);
        free(snapshot);
    }
    g_autofree char *rows = rig_digest(rig, "*");
    char *course = g_strdup_printf("%s%s\n%s", rows, g_checksum_get_string(states),
                                   run_failure(run) ? run_failure(run) : "finished");
    run_free(run);
    return course;
}

/* The last step is short. In two of the models, several processes fail at one instant, in an operation whose fault a
 * later one hides, or in a range. */
static void packed_tasks_agree_with_the_general_scheduler(void **state) {
    (void)state;
    static const char text[] =
        "situ: 1\ntime: {start: 2021-01-01, end: 2021-04-01T05:00}\nresources:\n"
        "  day: {formula: (time - start) / 1 d}\n"
        "  fast: {every: 6h, formula: 'floor(day / 3) + if(hour() == 6, mod(day, 2), 0)'}\n"
        "  monthly: {every: 1mo, formula: 'sum(row, member.gone) + dt / 1 d'}\n"
        "objects:\n  row:\n    each:\n      count: 5\n      type:\n        resources:\n"
        "          smooth: {initial: 1, formula: '0.5 * prev(smooth) + if(index > 2 and day > 3, 2, day) * dt / 1 d'}\n"
        "          passed: {formula: 'smooth * mod(fast / 2, 5) + index + sum(upstream, member.passed)'}\n"
        "          store: {initial: 0, rate: (passed + fast) / 1 d}\n"
        "          gone: {formula: 'min(1, 1 / (%s - day + store * 0)) + lookup(store, 0, 1, 100, 2)'}\n"
        "          later: {range: [0, %s], formula: day * 2}\n";
    static const char *const limits[][3] = {
        {"1000", "1000", "finished"}, {"50", "99", "row.n1.gone"}, {"1000", "99", "row.n1.later"}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        g_autofree char *model = g_strdup_printf(text, limits[i][0], limits[i][1]);
        g_auto(Rig) rig =
            rig_open(model, NULL, (LoadOptions){.record = (const char *const[]){"*.gone", "monthly", NULL}});
        g_autofree char *expected = whole_course(&rig);
        assert_non_null(strstr(g_strrstr(expected, " rows, "), limits[i][2]));
        rig.shortcuts = shortcuts_new(&rig.model->plan, (NativeCompiler){.load = compiler_load_source});
        assert_true(shortcuts_compile(rig.shortcuts) && rig.shortcuts->has_packed_code);
        for (int run = 0; run < 2; run++) {
            g_autofree char *got = whole_course(&rig);
            assert_string_equal(got, expected);
        }
    }
}

/* Gives the plain way's course. The rig is left with its compiled shortcuts. */
static char *assert_courses_agree(Rig *rig) {
    char *expected = whole_course(rig);
    rig->shortcuts = shortcuts_new(&rig->model->plan, (NativeCompiler){.load = compiler_load_source});
    for (int run = 0; run < 3; run++) {
        assert_true(run != 1 || shortcuts_compile(rig->shortcuts));
        g_autofree char *got = whole_course(rig);
        assert_string_equal(got, expected);
    }
    return expected;
}

/* Daily rows of `a`, of which about one in `gaps` is missing. */
static char *random_rows(GRand *random, int days, int gaps) {
    GString *data = g_string_new("date,a\n");
    g_autoptr(GDate) date = g_date_new_dmy(1, G_DATE_JANUARY, 2021);
    for (int day = 0; day < days; day++, g_date_add_days(date, 1))
        if (!day || g_rand_int_range(random, 0, gaps))
            g_string_append_printf(data, "2021-%02d-%02d,%d\n", g_date_get_month(date), g_date_get_day(date),
                                   g_rand_int_range(random, 0, 9));
    return g_string_free(data, false);
}

/* With no conditions and no windows, an instant in lockstep is bare. A row, a stock or a formula may end the run. */
static void bare_instants_agree_with_the_general_scheduler(void **state) {
    (void)state;
    static const char text[] = "situ: 1\ntime: {start: 2021-01-01, end: 2021-05-01T07:00}\nresources:\n"
                               "  a: {data: {file: data.csv, column: a}, valid: 30d, range: [0, 8]}\n"
                               "  twice: {on_demand: true, formula: 2 * a}\n"
                               "  root: {formula: 'sqrt(%d - stored) + twice'}\n"
                               "  stored: {initial: 1, range: [0, %d], rate: a / 1 d}\n";
    for (guint32 seed = 1; seed <= 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *data = random_rows(random, 121, 15),
                        *model = g_strdup_printf(text, seed % 3 == 1 ? 300 : 9000, seed % 3 == 2 ? 300 : 9000);
        g_auto(Rig) rig = rig_open(model, data, (LoadOptions){0});
        g_autofree char *course = assert_courses_agree(&rig);
        assert_true(has_tape(rig.shortcuts, is_compiled));
        assert_true(g_str_has_suffix(course, "finished") == (seed % 3 == 0));
    }
}

/* Customers queue, pick their way, tie on whole hours, wait for no time or for ever, and in some models fail. */
static void plain_steps_agree_with_the_general_scheduler(void **state) {
    (void)state;
    static const char text[] =
        "situ: 1\nseed: %u\ntime: {start: 2021-01-01, end: 2021-02-15}\nresources:\n"
        "  waiting: {shared: true, initial: 0}\n  served: {shared: true, initial: 0}\n"
        "  backlog: {on_demand: true, formula: 2 * waiting}\n"
        "  ticks: {initial: 0, formula: prev(ticks) + waiting, wait: exponential(9 h)}\n"
        "processes:\n  arrivals:\n    track:\n"
        "      - {name: arrive, formulas: {waiting: waiting + 1}, wait: exponential(2 h), next: arrive}\n"
        "  servers:\n    initiators: %d\n    track:\n"
        "      - {name: take, until: 'waiting > 0 * sqrt(%d - served)', formulas: {waiting: waiting - 1},\n"
        "         wait: 'floor(uniform(0, 3)) * 1 h', next: 'if(chance(0.7), count, check)'}\n"
        "      - {name: check, formulas: {served: 'served + if(chance(0.3), min(backlog, 1), 0)'}}\n"
        "      - {name: rest, wait: exponential(1 h), unless: waiting > 2, else: count}\n"
        "      - {name: count, formulas: {served: 'served + 1 + 0 * sqrt(%d - served)'}, next: take}\n"
        "  idlers:\n    initiators: %d\n    track:\n"
        "      - {name: idle, wait: exponential(2 d), next: 'if(chance(0.9), idle, if(chance(0.5), leave, stay))'}\n"
        "      - {name: stay, wait: never}\n      - {name: leave, wait: 1 h}\n";
    for (guint32 seed = 1; seed <= 9; seed++) {
        g_autofree char *model = g_strdup_printf(text, seed, 1 + seed % 2, seed % 3 == 1 ? 300 : 9000,
                                                 seed % 3 == 2 ? 300 : 9000, seed > 5 ? 400 : 1);
        g_auto(Rig) rig = rig_open(model, NULL, (LoadOptions){0});
        g_autofree char *course = assert_courses_agree(&rig);
        int plain_tests = 0;
        for (uint32_t p = 0; p < rig.model->plan.process_count; p++)
            plain_tests += rig.shortcuts->plain_steps[p] && rig.shortcuts->plain_steps[p]->test;
        assert_int_equal(plain_tests, 1);
        assert_true(g_str_has_suffix(course, "finished") == (seed % 3 == 0));
    }
}

/* Conditions fire at random, pull values ahead of the tape, set each other off, and in some models fail. */
static void packed_tests_and_windows_agree_with_the_general_scheduler(void **state) {
    (void)state;
    static const char text[] =
        "situ: 1\nseed: %u\ntime: {start: 2021-01-01, end: 2021-03-01T05:00, step: 6h}\nresources:\n"
        "  a: {data: {file: data.csv, column: a}, valid: 30d}\n"
        "  alarms: {initial: 0, shared: true}\n"
        "objects:\n  row:\n    each:\n      count: 6\n      type:\n        resources:\n"
        "          inflow: {every: 6h, formula: 'a * uniform(0, 2)'}\n"
        "          store: {initial: 1, rate: (inflow - passed) / 1 d}\n"
        "          level: {on_demand: true, formula: store / 3}\n"
        "          spare: {on_demand: true, formula: store + 5}\n"
        "          passed: {formula: '0.5 * level + 0.1 * sum(upstream, member.passed) + 0.01 * spare'}\n"
        "          high: {initial: 0, when: 'sqrt(%d - level) * level > %d', formula: 'prev(high) + 1'}\n"
        "          low: {initial: 0, when: 'level < 5 + alarms / 9', formula: 'prev(low) + spare'}\n"
        "          after: {initial: 0, when: 'mod(high, 2) > 0', formula: level}\n"
        "          wet: {initial: 0, when: 'a > index', formula: level}\n"
        "          peak: {every: 1d, formula: 'highest(store, 3d) + lowest(passed, 30h) + total(inflow, 2d) / 1 d'}\n"
        "          usual: {every: 5d, formula: 'mean(peak) + highest(high)'}\n"
        "        processes:\n          warn: {when: 'level > 6', formulas: {alarms: alarms + 1}}\n";
    int finished = 0;
    for (guint32 seed = 1; seed <= 12; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autofree char *data = random_rows(random, 61, 9),
                        *model = g_strdup_printf(text, seed, seed % 4 ? 100 : 6, g_rand_int_range(random, 30, 70));
        const char *const some[] = {"*.peak", "*.usual", "*.high", "*.low", "*.after", "*.wet", NULL};
        g_auto(Rig) rig = rig_open(model, data, (LoadOptions){.record = seed % 3 ? NULL : some});
        g_autofree char *course = assert_courses_agree(&rig);
        assert_true(has_tape(rig.shortcuts, has_packed_test));
        finished += g_str_has_suffix(course, "finished");
    }
    assert_in_range(finished, 9, 11);
}

static const void *count_compilings(void *count, const char *source, const char *symbol, bool only_if_cached) {
    (void)source, (void)symbol;
    *(int *)count += !only_if_cached;
    return NULL;
}

static void a_short_run_compiles_only_if_many_are_to_follow(void **state) {
    (void)state;
    g_auto(Rig) rig = rig_open("situ: 1\ntime: {start: 2001-01-01, end: 2011-01-01, step: 1h}\n"
                               "resources: {x: {initial: 0, formula: 'sqrt(prev(x) + 2)'}}\n",
                               NULL, (LoadOptions){.record = (const char *const[]){NULL}});
    for (uint64_t later_runs = 0; later_runs <= 1000; later_runs += 1000) {
        int count = 0;
        Shortcuts *shortcuts = shortcuts_new(&rig.model->plan, (NativeCompiler){&count, count_compilings});
        for (int second = 0; second < 2; second++) {
            Run *run = run_new(&rig.model->plan, &(RunOptions){.shortcuts = shortcuts, .later_runs = later_runs});
            assert_int_equal(run_advance(run, TIME_NEVER), RUN_FINISHED);
            assert_int_equal(count > 0, second && later_runs);
            run_free(run);
        }
        shortcuts_free(shortcuts);
    }
}

static void assert_ids_equal(Ids ids, Ids expected) {
    assert_int_equal(ids.count, expected.count);
    if (ids.count)
        assert_memory_equal(ids.items, expected.items, ids.count * sizeof *ids.items);
}

/* Only the sum of a plain name is shared, so `+ 0` gives the same model with each sum written out. The members change
 * within an instant, are read before they are ready, and stand beside a formula's own inputs and outputs. */
static void shared_sums_agree_with_sums_that_are_written_out(void **state) {
    (void)state;
    static const char text[] =
        "situ: 1\nseed: %u\ntime: {start: 2021-01-01, end: 2021-01-15}\ndimensions: {size: [fine, coarse]}\n"
        "objects:\n  wells:\n    each:\n      count: 33\n      type:\n        resources:\n"
        "          q: {every: 1d, formula: 'index * uniform(1, 2)'}\n"
        "          own: {every: 36h, formula: 'uniform(1, 2)'}\n"
        "          load: {over: size, formula: 'q * if(size == fine, 1, 3)'}\n"
        "          turns: {initial: 1, shared: true}\n"
        "          asked: {on_demand: true, formula: turns * q}\n"
        "          pool: {initial: 2 * q, rate: (a_part - 0.01 * pool) / 1 d}\n"
        "          a_part: {formula: 'q / sum(wells, q@)'}\n"
        "          both: {formula: 'own * avg(wells, q@) + sum(wells, pool@) + sum(wells, self.own@)'}\n"
        "          by_size: {over: size, formula: 'load / sum(wells, load@) + sum(size, sum(wells, load@))'}\n"
        "          rank: {value: 'index / sum(wells, index@) + max(wells, index@)'}\n"
        "          large: {initial: 0, when: 'q > avg(wells, q@)', formula: 'rank + sum(wells, asked@)'}\n"
        "          seen: {}\n"
        "        processes:\n"
        "          turn: {formulas: {_before: 'sum(wells, turns@)', turns: turns + 1,\n"
        "                            seen: '_before / sum(wells, turns@) + sum(wells, asked@)'}}\n";
    for (guint32 seed = 1; seed <= 2; seed++) {
        g_autofree char *form = g_strdup_printf(text, seed);
        g_autoptr(GString) plain = g_string_new(form), written = g_string_new(form);
        g_string_replace(plain, "@", "", 0);
        g_string_replace(written, "@", " + 0", 0);
        g_auto(Rig) rig = rig_open(plain->str, NULL, (LoadOptions){0});
        g_auto(Rig) other = rig_open(written->str, NULL, (LoadOptions){0});
        const Plan *plan = &rig.model->plan;
        g_autoptr(GHashTable) lists = g_hash_table_new(NULL, NULL);
        for (uint32_t id = 0; id < plan->process_count; id++) {
            assert_ids_equal(plan->processes[id].steps->needs, other.model->plan.processes[id].steps->needs);
            assert_ids_equal(plan->processes[id].steps->reads, other.model->plan.processes[id].steps->reads);
            if (g_str_has_suffix(plan->processes[id].path, "a_part"))
                g_hash_table_add(lists, (void *)plan->processes[id].steps->needs.items);
        }
        assert_in_range(g_hash_table_size(lists), 1, 2);
        assert_int_equal(rig_run(&other), RUN_FINISHED);
        rig.shortcuts = shortcuts_new(plan, (NativeCompiler){0});
        assert_int_equal(rig_run(&rig), RUN_FINISHED);
        g_autofree char *expected = rig_digest(&other, "*"), *got = rig_digest(&rig, "*");
        assert_string_equal(got, expected);
    }
}

int main(int argc, char **argv) {
    cmocka_set_test_filter(argc > 1 ? argv[1] : NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_compiled_tape_agrees_with_the_general_scheduler),
        cmocka_unit_test(bare_instants_agree_with_the_general_scheduler),
        cmocka_unit_test(packed_tasks_agree_with_the_general_scheduler),
        cmocka_unit_test(packed_tests_and_windows_agree_with_the_general_scheduler),
        cmocka_unit_test(plain_steps_agree_with_the_general_scheduler),
        cmocka_unit_test(a_short_run_compiles_only_if_many_are_to_follow),
        cmocka_unit_test(shared_sums_agree_with_sums_that_are_written_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
