/* Runs that share a model give the same bits as runs that have it to themselves. `make test` also runs this program
 * under ThreadSanitizer. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <pthread.h>
#include <stdio.h>

#include "tests/api/sharing.h"

enum { VARIANTS = 4, THREADS = 4, DAYS_INTERLEAVED = 15 };

typedef struct {
    const char *file;
    const situ_model *model; /* NULL if the thread loads its own */
    pthread_barrier_t *start;
    int first;
    char *results[VARIANTS];
} Job;

static void *run_variants(void *data) {
    Job *job = data;
    pthread_barrier_wait(job->start);
    situ_model *own = job->model ? NULL : sharing_load(NULL, job->file);
    for (int i = 0; i < VARIANTS; i++) {
        int variant = (job->first + i) % VARIANTS;
        job->results[variant] = sharing_finish(sharing_start(own ? own : job->model, variant));
    }
    situ_model_free(own);
    return NULL;
}

static void run_in_threads(void *(*work)(void *), const char *file, const situ_model *model, Job jobs[THREADS]) {
    pthread_t threads[THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (Job){file, model, &start, .first = i};
        assert_int_equal(pthread_create(&threads[i], NULL, work, &jobs[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&start);
}

/* It frees the result. */
static void expect(char *result, const char *alone) {
    assert_non_null(result);
    assert_string_equal(result, alone);
    g_free(result);
}

static void expect_of_jobs(Job jobs[THREADS], char *const alone[VARIANTS]) {
    for (int i = 0; i < THREADS; i++)
        for (int variant = 0; variant < VARIANTS; variant++)
            expect(jobs[i].results[variant], alone[variant]);
}

static void interleave(const situ_model *model, char *const alone[VARIANTS]) {
    const situ_time day = (situ_time)86400 * G_USEC_PER_SEC, start = situ_model_outline(model)->start;
    situ_run *runs[VARIANTS];
    for (int variant = 0; variant < VARIANTS; variant++)
        runs[variant] = sharing_start(model, variant);
    for (int days = 1; days <= DAYS_INTERLEAVED; days++)
        for (int variant = 0; variant < VARIANTS; variant++)
            assert_int_equal(situ_run_advance(runs[variant], start + days * day), SITU_OK);
    for (int variant = 0; variant < VARIANTS; variant++)
        expect(sharing_finish(runs[variant]), alone[variant]);
}

/* The threads come first, so that they meet whatever the process and the model set up on first use. */
static void check_sharing(const char *file) {
    Job loading[THREADS], sharing[THREADS];
    run_in_threads(run_variants, file, NULL, loading);
    situ_model *model = sharing_load(NULL, file);
    assert_non_null(model);
    run_in_threads(run_variants, file, model, sharing);
    char *alone[VARIANTS];
    for (int variant = 0; variant < VARIANTS; variant++) {
        assert_non_null(alone[variant] = sharing_run_alone(file, variant));
        assert_string_not_equal(alone[variant], variant ? alone[variant - 1] : "");
    }
    expect_of_jobs(loading, alone);
    expect_of_jobs(sharing, alone);
    interleave(model, alone);
    situ_model_free(model);
    for (int variant = 0; variant < VARIANTS; variant++)
        g_free(alone[variant]);
}

static void rules_are_kept_apart(G_GNUC_UNUSED void **state) { check_sharing("rules.yaml"); }

static void histories_are_kept_apart(G_GNUC_UNUSED void **state) { check_sharing("history.yaml"); }

static void queries_are_kept_apart(G_GNUC_UNUSED void **state) { check_sharing("sqlite.yaml"); }

static void maps_are_kept_apart(G_GNUC_UNUSED void **state) { check_sharing("map.yaml"); }

static void modules_are_kept_apart(G_GNUC_UNUSED void **state) { check_sharing("module.yaml"); }

static void layers_are_kept_apart(G_GNUC_UNUSED void **state) { check_sharing("layer.yaml"); }

/* A step, an explanation and a branch. `file` is the store, or NULL. */
static void *use_a_store(void *data) {
    Job *job = data;
    const situ_time middle = situ_model_outline(job->model)->start + 5 * G_TIME_SPAN_DAY;
    situ_run_options options = {sizeof options, .values = &(double){1.5}, .value_count = 1, .store = job->file};
    situ_branch_options change = {sizeof change, .settings = (const char *[]){"gain=2", NULL}};
    situ_run *run = NULL, *branch = NULL;
    const char *text;
    pthread_barrier_wait(job->start);
    if (situ_run_new(job->model, &options, &run) || situ_run_advance(run, middle) ||
        situ_run_explain(run, "result", middle - 1, 2, SITU_TEXT, &text) || situ_run_branch(run, &change, &branch))
        fputs(situ_messages(), stderr);
    job->results[0] = sharing_finish(run);
    job->results[1] = sharing_finish(branch);
    return NULL;
}

static void threads_share_a_store(G_GNUC_UNUSED void **state) {
    situ_model *model = sharing_load(NULL, "history.yaml");
    assert_non_null(model);
    Job jobs[THREADS];
    run_in_threads(use_a_store, "shared.gpkg", model, jobs);
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, 1);
    Job alone = {NULL, model, &start, .first = 0};
    use_a_store(&alone);
    pthread_barrier_destroy(&start);
    for (int result = 0; result < 2; result++) {
        assert_non_null(alone.results[result]);
        for (int i = 0; i < THREADS; i++)
            expect(jobs[i].results[result], alone.results[result]);
        g_free(alone.results[result]);
    }
    situ_model_free(model);
}

static unsigned count_cached_libraries(void) {
    g_autoptr(GDir) entries = g_dir_open("situ", 0, NULL);
    unsigned count = 0;
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        count += !g_str_equal(name, "trusted");
    return count;
}

static void native_code_is_kept_apart(G_GNUC_UNUSED void **state) {
    unsigned before = count_cached_libraries();
    check_sharing("native.yaml");
    assert_int_equal(count_cached_libraries(), before + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_are_kept_apart),   cmocka_unit_test(histories_are_kept_apart),
        cmocka_unit_test(queries_are_kept_apart), cmocka_unit_test(maps_are_kept_apart),
        cmocka_unit_test(modules_are_kept_apart), cmocka_unit_test(native_code_is_kept_apart),
        cmocka_unit_test(layers_are_kept_apart),  cmocka_unit_test(threads_share_a_store),
    };
    return cmocka_run_group_tests(tests, sharing_set_up, sharing_tear_down);
}
