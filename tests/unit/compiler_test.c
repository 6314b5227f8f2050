#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "base/compiler.h"
#include "base/scratch.h"

typedef struct {
    char *folder;
    Archive *archive;
    char *messages;
} Fixture;

static int set_up(void **state) {
    Fixture *fixture = *state = g_new0(Fixture, 1);
    fixture->folder = scratch_new(NULL);
    fixture->archive = archive_new(fixture->folder);
    g_unsetenv("CC");
    return 0;
}

static int tear_down(void **state) {
    Fixture *fixture = *state;
    archive_free(fixture->archive);
    scratch_free(fixture->folder);
    g_free(fixture->messages);
    g_free(fixture);
    return 0;
}

static void put(const Fixture *fixture, const char *name, const char *text) {
    g_free(scratch_write(fixture->folder, name, text, strlen(text), NULL));
}

/* What the module's function `answer` gives, or -1. */
static int answer(Fixture *fixture, const char *name) {
    Diagnostics *diagnostics = diagnostics_new(fixture->archive);
    const char *path = archive_resolve(fixture->archive, NULL, name);
    int (*function)(void) =
        compiler_load_module(fixture->archive, diagnostics, path, (Location){"m.yaml", 7, 3}, "answer");
    g_free(fixture->messages);
    fixture->messages = diagnostics_render(diagnostics, false);
    diagnostics_free(diagnostics);
    return function ? function() : -1;
}

static void assert_refused(Fixture *fixture, const char *name, const char *source, const char *message) {
    put(fixture, name, source);
    assert_int_equal(answer(fixture, name), -1);
    if (!strstr(fixture->messages, message))
        fail_msg("'%s' lacks '%s'", fixture->messages, message);
}

static void stored_files_serve_after_the_originals_change(void **state) {
    Fixture *fixture = *state;
    put(fixture, "a/m.c",
        "\xEF\xBB\xBF#include \"../b/one.h\"\r\n#include \"math.h\"\r\nint answer(void) { return ONE + TWO; }");
    put(fixture, "b/one.h", "#pragma once\n # include \"two.h\"\n#define ONE 1\n");
    put(fixture, "b/two.h", "#include \"one.h\"\n#define TWO 20\n");
    assert_int_equal(answer(fixture, "a/m.c"), 21);

    put(fixture, "b/two.h", "#define TWO 30\n");
    Archive *stored = archive_new("/nonexistent");
    for (size_t i = 0; i < archive_count(fixture->archive); i++)
        archive_restore(stored, archive_entry(fixture->archive, i));
    archive_free(fixture->archive);
    fixture->archive = stored;
    g_setenv("CC", "cc -DNOT_IN_THE_CACHE", TRUE);
    assert_int_equal(answer(fixture, "a/m.c"), 21);

    archive_free(fixture->archive);
    fixture->archive = archive_new(fixture->folder);
    assert_int_equal(answer(fixture, "a/m.c"), 31);
}

static void errors_lie_at_the_users_lines(void **state) {
    Fixture *fixture = *state;
    put(fixture, "части/b.h", "\n\tint x = nowhere;\n");
    assert_refused(fixture, "a.c", "#include \"части/b.h\"\n", "части/b.h:2:10: error: 'nowhere' undeclared");
    assert_refused(fixture, "b.c", "double f(double x) {\n return expp(x);\n}", "b.c:2:9: error: implicit declaration");
    assert_refused(fixture, "c.c", "int g(void);\nint answer(void) { return g() + 1; }",
                   "c.c:2: error: undefined reference to 'g'");
    assert_refused(fixture, "d.c", "#include \"gone.h\"\n", "d.c:1:10: error: gone.h: No such file");
    assert_refused(fixture, "e.c", "#include <situ/module.h>\nint f(int x) {\n return situ_uniform(x); }", "e.c:3:");
}

static void what_is_no_module_is_refused(void **state) {
    Fixture *fixture = *state;
    assert_refused(fixture, "a.c", "int other;", "m.yaml:7:3: error: 'a.c' does not define a module");
    assert_refused(fixture, "a.f90", "", "neither a .c nor a .so");
    assert_refused(fixture, "a.so", "text", "not a whole shared library");
}

static void own_functions_come_before_libcs(void **state) {
    put(*state, "a.c", "__attribute__((noipa)) int getpid(void) { return -7; }\nint answer(void) { return getpid(); }");
    assert_int_equal(answer(*state, "a.c"), -7);
}

static void the_cache_serves_without_a_compiler(void **state) {
    Fixture *fixture = *state;
    put(fixture, "a.c", "int answer(void) { return 5; }");
    assert_int_equal(answer(fixture, "a.c"), 5);
    g_setenv("CC", "/nonexistent/cc", TRUE);
    assert_int_equal(answer(fixture, "a.c"), 5);
    assert_refused(fixture, "b.c", "int answer(void) { return 6; }", "the C compiler '/nonexistent/cc' was not found");
    g_setenv("CC", "false", TRUE);
    assert_refused(fixture, "c.c", "int answer(void) { return 7; }", "the C compiler failed on 'c.c'");
}

static void generated_code_is_compiled_only_when_asked(G_GNUC_UNUSED void **state) {
    const char *source = "const int number = 42;";
    assert_null(compiler_load_source(NULL, source, "number", true));
    const int *number = compiler_load_source(NULL, source, "number", false);
    assert_int_equal(*number, 42);
    assert_ptr_equal(compiler_load_source(NULL, source, "number", true), number);
    assert_null(compiler_load_source(NULL, "not C", "number", false));
}

int main(void) {
    char *cache = scratch_new(NULL);
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    g_setenv("XDG_STATE_HOME", cache, TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(stored_files_serve_after_the_originals_change, set_up, tear_down),
        cmocka_unit_test_setup_teardown(errors_lie_at_the_users_lines, set_up, tear_down),
        cmocka_unit_test_setup_teardown(what_is_no_module_is_refused, set_up, tear_down),
        cmocka_unit_test_setup_teardown(own_functions_come_before_libcs, set_up, tear_down),
        cmocka_unit_test_setup_teardown(the_cache_serves_without_a_compiler, set_up, tear_down),
        cmocka_unit_test_setup_teardown(generated_code_is_compiled_only_when_asked, set_up, tear_down),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    scratch_free(cache);
    return failures;
}
