/* The engine inside a host's process, where no supervisor watches it and the host has settings of its own. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <glib.h>
#include <locale.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/api/sharing.h"

#define MODEL_HEAD "situ: 1\ntime: {start: 2021-01-01, end: 2021-01-04}\nsources: {server: 'postgresql://'}\n"
/* Each of these takes very long if the gain is above 1. */
#define SLOW_SQLITE                                                                                                    \
    "{source: model, query: 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE :gain > 1) "         \
    "SELECT count(*) AS result FROM n'}"
#define SLOW_POSTGRESQL "{source: server, query: 'SELECT 1 AS result FROM pg_sleep(40 * (:gain - 1))'}"
#define SLOW_RULE                                                                                                      \
    "(defrule spin (gain ?g) => (while (> ?g 1) (area (buffer (point 33.0 67.0) 100.0))) (assert (result 1.0)))"

static const char *const slow_executors[] = {"sql: " SLOW_SQLITE, "sql: " SLOW_POSTGRESQL, "rules: slow.clp"};

static situ_model *load_slow(const situ_context_options *options, const char *executor) {
    g_autofree char *text =
        g_strdup_printf(MODEL_HEAD "resources: {gain: 1, result: {inputs: [gain], %s}}\n", executor);
    assert_true(g_file_set_contents("slow.yaml", text, -1, NULL));
    assert_true(g_file_set_contents("slow.clp", SLOW_RULE, -1, NULL));
    situ_context *context = NULL;
    assert_int_equal(situ_context_new(options, &context), SITU_OK);
    situ_model *model = sharing_load(context, "slow.yaml");
    situ_context_free(context);
    assert_non_null(model);
    return model;
}

/* The next run is given what the stopped one used. */
static void expect_sound_afterwards(situ_model *model) {
    g_autofree char *result = sharing_finish(sharing_start(model, 0));
    assert_non_null(result);
    assert_string_equal(result, "1 1 1 ");
    situ_model_free(model);
}

static void the_time_limit_ends_an_execution(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(slow_executors); i++) {
        g_setenv("SITU_TIME_LIMIT", "0.5", true);
        situ_model *model = load_slow(NULL, slow_executors[i]);
        g_unsetenv("SITU_TIME_LIMIT");
        situ_run *run = sharing_start(model, 1);
        assert_int_equal(situ_run_advance(run, SITU_NEVER), SITU_FAILED);
        assert_non_null(strstr(situ_messages(), "stopped at the time limit of 0.5 s"));
        situ_run_free(run);
        expect_sound_afterwards(model);
    }
}

static int read_flag(void *flag, G_GNUC_UNUSED double done) { return *(bool *)flag; }

static void an_interrupt_ends_an_execution(G_GNUC_UNUSED void **state) {
    for (size_t i = 0; i < G_N_ELEMENTS(slow_executors); i++) {
        bool interrupts = false;
        situ_context_options options = {sizeof options, read_flag, &interrupts};
        situ_model *model = load_slow(&options, slow_executors[i]);
        situ_run *run = sharing_start(model, 1);
        interrupts = true;
        assert_int_equal(situ_run_advance(run, SITU_NEVER), SITU_INTERRUPTED);
        assert_int_equal(situ_run_state(run), SITU_RUN_STOPPED);
        interrupts = false;
        situ_run_free(run);
        expect_sound_afterwards(model);
    }
}

static void a_replaced_database_is_opened_again(G_GNUC_UNUSED void **state) {
    situ_model *model = sharing_load(NULL, "sqlite.yaml");
    g_autofree char *before = sharing_finish(sharing_start(model, 0));
    sharing_write_lab(40);
    g_autofree char *after = sharing_finish(sharing_start(model, 0)), *alone = sharing_run_alone("sqlite.yaml", 0);
    assert_true(before && after && alone);
    assert_string_not_equal(after, before);
    assert_string_equal(after, alone);
    situ_model_free(model);
}

static void a_forked_child_makes_its_own_connections(G_GNUC_UNUSED void **state) {
    situ_model *model = load_slow(NULL, "sql: {source: server, query: 'SELECT pg_backend_pid() AS result'}");
    g_autofree char *parent = sharing_finish(sharing_start(model, 0));
    assert_non_null(parent);
    pid_t child = fork();
    if (child == 0) {
        const char *own = sharing_finish(sharing_start(model, 0));
        situ_model_free(model);
        _exit(!own || g_str_equal(own, parent));
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    g_autofree char *again = sharing_finish(sharing_start(model, 0));
    assert_non_null(again);
    assert_string_equal(again, parent);
    situ_model_free(model);
}

/* While LOCPATH is set, glibc's newlocale() leaks a copy of it. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) { return "leak:__argz_add_sep"; }
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

static void ignore_signal(G_GNUC_UNUSED int number) {}

/* Each signal's handler and flags, and whether it is blocked. */
static char *describe_signals(void) {
    GString *text = g_string_new(NULL);
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        g_string_append_printf(text, "%d:%p:%d ", number, (void *)action.sa_handler, sigismember(&blocked, number));
    }
    return g_string_free(text, false);
}

static char *run_if_it_can(const char *file, const char *store) {
    situ_context *context;
    situ_model *model;
    situ_run *run;
    const char *text = NULL;
    situ_context_new(NULL, &context);
    situ_status status = situ_model_load(context, file, NULL, &model);
    situ_context_free(context);
    if (status != SITU_OK)
        return g_strdup(situ_messages());
    situ_run_options options = {sizeof options, (const char *[]){"gain=1.25", NULL}, .store = store};
    if (situ_run_new(model, &options, &run) == SITU_OK && situ_run_advance(run, SITU_NEVER) == SITU_OK)
        situ_run_explain(run, "result", situ_model_outline(model)->start, 3, SITU_TEXT, &text);
    char *account = g_strdup(text ? text : situ_messages());
    situ_run_free(run);
    situ_model_free(model);
    return account;
}

/* Results, explanations and errors from every library that the engine uses. */
static char *use_everything(const char *store) {
    static const char *const sound[] = {"rules.yaml",  "history.yaml", "sqlite.yaml", "map.yaml",
                                        "native.yaml", "module.yaml",  "layer.yaml"};
    static const char *const faulty[][2] = {
        {"result: {rules: bad.clp}", "(defrule broken (gain ?g) => (assert (result"},
        {"result: {rules: bad.clp, inputs: [gain]}",
         "(defrule loud (gain ?g) => (printout t ?g crlf) (assert (result (/ ?g 0.0))))"},
        {"result: {rules: bad.clp, inputs: [gain]}", "(defrule leave (gain ?g) => (exit))"},
        {"result: {module: bad.c}", ""},
        {"result: {unit: m/furlng, value: 1.5}", ""},
        {"result: {sql: {source: server, query: 'SELECT 1.5 / 0 AS result'}}", ""},
        {"result: 1}\nobjects: {a: {each: {file: bad.geojson, name: name, type: {}}}", ""},
        {"result: 1}\ncrs: EPSG:1\nobjects: {a: {geometry: POINT(1.5 2)}", ""},
        {"result: 1}\nobjects: {a: {geometry: 'POLYGON((0 0, 1.5 1, 1 0, 0 1, 0 0))'}", ""}};
    GString *all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(sound); i++) {
        g_autofree char *bits = sharing_run_alone(sound[i], 1), *account = run_if_it_can(sound[i], store);
        g_string_append_printf(all, "%s\n%s", bits ? bits : "no result", account);
    }
    g_file_set_contents("bad.c", "not C", -1, NULL);
    g_file_set_contents("bad.geojson", "{\"type\": \"FeatureCollection\", \"features\": [{", -1, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(faulty); i++) {
        g_autofree char *text = g_strdup_printf(MODEL_HEAD "resources: {gain: 1, %s}\n", faulty[i][0]);
        g_file_set_contents("bad.yaml", text, -1, NULL);
        g_file_set_contents("bad.clp", faulty[i][1], -1, NULL);
        g_autofree char *account = run_if_it_can("bad.yaml", NULL);
        g_string_append(all, strstr(account, "error") && !strstr(account, "bad.c:") ? account
                             : strstr(account, "bad.c:")                            ? "the compiler's words\n"
                                                                                    : "no error\n");
    }
    return g_string_free(all, false);
}

/* What it prints goes to the file `printed`. */
static char *use_everything_overheard(void) {
    fflush(NULL);
    int out = dup(STDOUT_FILENO), error = dup(STDERR_FILENO), file = creat("printed", 0600);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    char *all = use_everything("comma.gpkg");
    fflush(NULL);
    dup2(out, STDOUT_FILENO);
    dup2(error, STDERR_FILENO);
    close(out);
    close(error);
    close(file);
    return all;
}

/* It comes first, so that it sees what each library does on first use. */
static void the_hosts_output_locale_and_handlers_are_left_alone(void **state) {
    int status = -1;
    assert_true(g_spawn_command_line_sync("localedef -i de_DE -f ISO-8859-1 ./comma", NULL, NULL, &status, NULL));
    assert_int_equal(status, 0);
    g_setenv("LOCPATH", *state, true);
    assert_non_null(setlocale(LC_ALL, "comma"));
    signal(SIGINT, ignore_signal);
    g_autofree char *before = describe_signals(), *with_comma = use_everything_overheard();
    g_autofree char *after = describe_signals(), *printed = NULL;
    signal(SIGINT, SIG_DFL);
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_string_equal(setlocale(LC_ALL, NULL), "comma");
    setlocale(LC_ALL, "C");
    g_unsetenv("LOCPATH");
    assert_true(g_file_get_contents("printed", &printed, NULL, NULL));
    assert_string_equal(printed, "");
    assert_string_equal(after, before);
    g_autofree char *plain = use_everything(NULL);
    assert_string_equal(with_comma, plain);
    assert_true(!strstr(plain, "no result") && !strstr(plain, "no error"));
}

static void closing_a_store_keeps_the_locks_of_the_process(G_GNUC_UNUSED void **state) {
    situ_model *model = sharing_load(NULL, "history.yaml");
    situ_run_options options = {sizeof options, .store = "locked.gpkg"};
    situ_run *first, *second;
    assert_int_equal(situ_run_new(model, &options, &first), SITU_OK);
    assert_int_equal(situ_run_new(model, &options, &second), SITU_OK);
    assert_int_equal(situ_run_advance(second, SITU_NEVER), SITU_OK);
    int file = open("locked.gpkg", O_RDWR);
    struct flock range = {.l_type = F_RDLCK, .l_len = INT32_MAX};
    sqlite3 *database = NULL; /* it stands for the first run, writing in another thread */
    sqlite3_open("locked.gpkg", &database);
    assert_int_equal(sqlite3_exec(database, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    situ_run_free(second);
    assert_int_equal(fcntl(file, F_OFD_GETLK, &range), 0);
    assert_int_equal(range.l_type, F_WRLCK);
    sqlite3_close(database);
    close(file);
    situ_run_free(first);
    situ_model_free(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hosts_output_locale_and_handlers_are_left_alone),
        cmocka_unit_test(closing_a_store_keeps_the_locks_of_the_process),
        cmocka_unit_test(the_time_limit_ends_an_execution),
        cmocka_unit_test(an_interrupt_ends_an_execution),
        cmocka_unit_test(a_replaced_database_is_opened_again),
        cmocka_unit_test(a_forked_child_makes_its_own_connections),
    };
    return cmocka_run_group_tests(tests, sharing_set_up, sharing_tear_down);
}
