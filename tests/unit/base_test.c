#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/diagnostics.h"
#include "base/path_index.h"
#include "base/scratch.h"
#include "base/secrets.h"
#include "base/version.h"
#include "base/words.h"

static void count_call(void *calls) { ++*(int *)calls; }

static void an_arena_gives_zeroed_separate_memory(G_GNUC_UNUSED void **state) {
    Arena *arena = arena_new();
    int calls = 0;
    arena_own(arena, &calls, count_call);
    for (size_t size = 1; size < 3000000; size += size / 3 + 1) {
        char *bytes = arena_alloc(arena, size);
        assert_int_equal((uintptr_t)bytes % sizeof(double), 0);
        assert_int_equal(bytes[0] | bytes[size - 1], 0);
        memset(bytes, 1, size);
    }
    arena_clear(arena);
    assert_string_equal(arena_printf(arena, "n%d", 2), "n2");
    arena_free(arena);
    assert_int_equal(calls, 1);
}

static void names_patterns_and_slips(G_GNUC_UNUSED void **state) {
    assert_int_equal(words_name_length("пруд_2.x"), strlen("пруд_2"));
    assert_true(words_is_name("पानी"));
    assert_false(words_is_name("2a") || words_is_name("") || words_is_name("a\xFF"));
    assert_true(words_match("*.flow*", "a.b.flow"));
    assert_false(words_match("a*b", "a.b.c") || words_match("a?", "ab"));
    const char *const known[] = {"initiators", "initial", "unit", "объём", "x", "reservoirs", "reservoir"};
    const char *const slips[][2] = {
        {"intial", "initial"}, {"uint", "unit"}, {"ОБЪЕМ", "объём"}, {"X", "x"}, {"resevoir", "reservoir"}};
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++)
        assert_string_equal(words_nearest(slips[i][0], known, G_N_ELEMENTS(known)), slips[i][1]);
    assert_null(words_nearest("y", known, G_N_ELEMENTS(known)));
    assert_null(words_nearest("volume", known, G_N_ELEMENTS(known)));
}

static char *random_word(GRand *chance, const char *letters, Arena *arena) {
    char *word = arena_alloc(arena, 8);
    for (int i = g_rand_int_range(chance, 0, 7); i-- > 0;)
        word[i] = letters[g_rand_int_range(chance, 0, (int)strlen(letters))];
    return word;
}

static void an_index_finds_what_a_scan_does(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(PathIndex) index = path_index_new();
    g_autoptr(PathIndex) empty = path_index_new();
    Arena *arena = arena_new();
    const char *paths[300];
    for (uint32_t id = 0; id < G_N_ELEMENTS(paths); id++)
        path_index_add(index, paths[id] = random_word(chance, "ab.\xD0", arena), id);
    for (int round = 0; round < 2000; round++) {
        const char *pattern = random_word(chance, "ab.\xD0*", arena);
        const uint32_t *ids = NULL;
        assert_int_equal(path_index_find(empty, pattern, &ids), 0);
        uint32_t count = path_index_find(index, pattern, &ids), seen = 0;
        for (uint32_t id = 0; id < G_N_ELEMENTS(paths); id++)
            if (words_match(pattern, paths[id]))
                assert_true(seen < count && ids[seen++] == id);
        assert_int_equal(seen, count);
    }
    arena_free(arena);
}

static void passwords_are_stripped(G_GNUC_UNUSED void **state) {
    const char *const texts[][2] = {
        {"a: postgresql://me:pw@host:5432/db", "a: postgresql://me@host:5432/db"},
        {"{a: \"postgres://me:p@s/s w@h/db\", b: c@d}", "{a: \"postgres://me@h/db\", b: c@d}"},
        {"postgresql://me:c2VjcmV0==@h/db?user=a@b", "postgresql://me@h/db?user=a@b"},
        {"postgresql://h/db?password=pw&user=me", "postgresql://h/db?user=me"},
        {"{a: postgresql:///db?user=me&sslpassword=pw, b: 1}", "{a: postgresql:///db?user=me&, b: 1}"},
        {"a: host=h password = 'p \\' w' user=me\nb: 1", "a: host=h  user=me\nb: 1"},
        {"{a: 'host=h password=''p w''', b: \"password=p\\\"w\"}", "{a: 'host=h ', b: \"\"}"},
        {"a: >\r\n  host=h\r\n  Password=p,w\r\n", "a: >\r\n  host=h\r\n  \r\n"},
        {"{a: postgresql://me:p,w@h, b: c@d}", "{a: postgresql://me@h, b: c@d}"},
        {"a: {password: \"p, w\", user: me} # password: p w\n", "a: {password: , user: me} # password: \n"},
        {"cannot reach 'postgresql://me:pw@h'", "cannot reach 'postgresql://me@h'"},
        {"postgresql://h:5432/db?user=a@b", "postgresql://h:5432/db?user=a@b"},
        {"SELECT 1 WHERE password = :key AND (u.password=v.password)",
         "SELECT 1 WHERE password = :key AND (u.password=v.password)"},
        {"WHERE password = 'pw' # user and password=pw", "WHERE  # user and "},
        {"# export PGPASSWORD=pw; DB_PASSWORD='p w' situ run", "# export   situ run"},
        {"# log in as ann.b:p@w@db.invalid:5432, not bob@h", "# log in as ann.b@db.invalid:5432, not bob@h"},
        {"mailto:ann@h 12:00@site a::jsonb@>b git@h:x/y", "mailto:ann@h 12:00@site a::jsonb@>b git@h:x/y"},
        {"user=%s password=%s postgres://%s:%s@h password=", "user=%s password=%s postgres://%s:%s@h password="},
        {"if(password == 1, my_password=2, 0)", "if(password == 1, my_password=2, 0)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *stripped = secrets_strip(texts[i][0]);
        assert_string_equal(stripped, texts[i][1]);
    }
}

static void code_loses_the_passwords_of_its_comments(G_GNUC_UNUSED void **state) {
    const struct {
        SecretsLanguage language;
        const char *code, *kept;
    } trials[] = {
        {SECRETS_IN_RULES, "(a \"; b\") ; password=pw\r\n(c)", "(a \"; b\") ; \r\n(c)"},
        {SECRETS_IN_RULES, "; \"\n(a \"b\n\\\" password=pw\")", "on its line 2"},
        {SECRETS_IN_C, "int password=1, q = '\"'; /* me:pw@h\npassword=pw*/ // PGPASSWORD=pw",
         "int password=1, q = '\"'; /* me@h\n*/ // "},
        {SECRETS_IN_C, "\n\nf(\"postgres://me:pw@h\");", "on its line 3"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        g_autofree char *why = NULL;
        g_autoptr(GBytes) code = g_bytes_new_static(trials[i].code, strlen(trials[i].code));
        g_autoptr(GBytes) kept = secrets_strip_code(code, trials[i].language, &why);
        if (kept)
            assert_string_equal(g_bytes_get_data(kept, NULL), trials[i].kept);
        else
            assert_non_null(strstr(why, trials[i].kept));
    }
}

static size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void stripping_any_text_keeps_its_lines(G_GNUC_UNUSED void **state) {
    const char *const pieces[] = {"password", "=", "://", ":", ": ", "@", "'", "\"", "\\",
                                  "\n",       " ", "{",   "}", ",",  "?", "&", "1",  "a"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 50000; trial++) {
        g_autoptr(GString) built = g_string_new("");
        for (int i = 0; i < trial % 16; i++)
            g_string_append(built, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *text = g_strdup(built->str);
        size_t offset = built->len;
        g_autoptr(GString) stripped = secrets_strip_bytes(text, built->len, &offset);
        assert_int_equal(count_lines(stripped->str), count_lines(text));
        assert_int_equal(offset, stripped->len);
    }
}

static void paths_resolve_from_their_holder(G_GNUC_UNUSED void **state) {
    char *folder = scratch_new(NULL);
    g_autofree char *link = g_build_filename(folder, "link", NULL);
    assert_int_equal(symlink("far/away", link), 0);
    Archive *archive = archive_new(folder);
    const char *const paths[][3] = {
        {"a/m.yaml", "./b//c", "a/b/c"}, {"a/m.yaml", "../../c", "../c"},      {"/m.yaml", "c", "/c"},
        {"a/m.yaml", "/c", "/c"},        {"a/m.yaml", "situ:c", "situ:c"},     {"situ:m", "c.c", "situ:c.c"},
        {"situ:a/m", "../c", "situ:c"},  {"link/m.yaml", "../c", "link/../c"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        assert_string_equal(archive_resolve(archive, paths[i][0], paths[i][1]), paths[i][2]);
    assert_ptr_equal(archive_resolve(archive, "a/m.yaml", "../c"), archive_resolve(archive, NULL, "c"));
    archive_free(archive);
    scratch_free(folder);
}

static void put(const char *folder, const char *name, const char *text) {
    g_free(scratch_write(folder, name, text, strlen(text), NULL));
}

static void only_regular_files_within_the_limit_are_read(G_GNUC_UNUSED void **state) {
    char *folder = scratch_new(NULL);
    put(folder, "five", "12345");
    g_autofree char *fifo = g_build_filename(folder, "fifo", NULL);
    assert_int_equal(mkfifo(fifo, 0600), 0);
    Archive *archive = archive_new(folder);
    const char *const causes[][2] = {{"five", "it is larger than the limit of 4 bytes"},
                                     {"fifo", "it is not a regular file"},
                                     {".", "it is a folder"},
                                     {"gone", "no such file or directory"}};
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        g_autofree char *why = NULL;
        assert_null(archive_read(archive, causes[i][0], 4, &why));
        assert_string_equal(why, causes[i][1]);
    }
    assert_string_equal(g_bytes_get_data(archive_read(archive, "five", 5, NULL), NULL), "12345");
    archive_free(archive);
    scratch_free(folder);
}

static void assert_restored_model(const Archive *first, const char *text, bool changed) {
    Archive *archive = archive_new(archive_directory(first));
    archive_restore(archive, archive_entry(first, 0));
    assert_string_equal(g_bytes_get_data(archive_read_model(archive, "m.yaml", 99, NULL), NULL), text);
    assert_int_equal(archive_entry_changed(archive, 0), changed);
    archive_free(archive);
}

static void a_stored_model_gets_passwords_from_its_original(G_GNUC_UNUSED void **state) {
    char *folder = scratch_new(NULL);
    put(folder, "m.yaml", "a: postgresql://me:old@h");
    Archive *archive = archive_new(folder);
    assert_string_equal(g_bytes_get_data(archive_read_model(archive, "m.yaml", 99, NULL), NULL),
                        "a: postgresql://me:old@h");
    put(folder, "m.yaml", "a: postgresql://me:new@h");
    assert_restored_model(archive, "a: postgresql://me:new@h", false);
    put(folder, "m.yaml", "a: postgresql://me:new@other");
    assert_restored_model(archive, "a: postgresql://me@h", true);
    archive_free(archive);
    scratch_free(folder);
}

static char *render_error_in(const char *text, uint32_t line, uint32_t column) {
    Archive *archive = archive_new(NULL);
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    archive_restore(archive, (ArchiveEntry){"f", bytes, true});
    Diagnostics *diagnostics = diagnostics_new(archive);
    diagnostics_error(diagnostics, (Location){"f", line, column}, "bad");
    char *rendered = diagnostics_render(diagnostics, false);
    diagnostics_free(diagnostics);
    archive_free(archive);
    return rendered;
}

static void the_caret_stands_under_its_character(G_GNUC_UNUSED void **state) {
    g_autofree char *wide = render_error_in("a\r\nя水\t\033\xFFx\r\n", 2, 6);
    assert_string_equal(wide, "f:2:6: error: bad\n    2 | я水 \uFFFD\uFFFDx\n      |       ^\n");
    g_autofree char *secret = render_error_in("password=abc x", 1, 14);
    assert_string_equal(secret, "f:1:14: error: bad\n    1 |  x\n      |  ^\n");
    g_autofree char *beyond = render_error_in("a\n", 9, 1);
    assert_string_equal(beyond, "f:9:1: error: bad\n");

    g_autofree char *line = g_strnfill(100000, '-');
    line[50000] = 'X';
    g_autofree char *cut = render_error_in(line, 1, 50001);
    g_auto(GStrv) lines = g_strsplit(cut, "\n", -1);
    assert_in_range(strlen(lines[1]), 100, 160);
    assert_int_equal(lines[1][strcspn(lines[2], "^")], 'X');
}

static void messages_are_sorted_merged_and_capped(G_GNUC_UNUSED void **state) {
    Diagnostics *diagnostics = diagnostics_new(NULL);
    diagnostics_warning(diagnostics, (Location){"f", 9, 0}, "see %s", "postgresql://me:pw@h");
    for (int i = 0; i < 100000; i++) {
        diagnostics_error(diagnostics, (Location){"f", 2, 1}, "unknown 'uint' in n%d", i);
        diagnostics_suggest(diagnostics, "uint", (const char *[]){"unit"}, 1);
        diagnostics_hint(diagnostics, "look");
    }
    g_autofree char *few = diagnostics_render(diagnostics, false);
    assert_string_equal(few, "f:2:1: error: unknown 'uint' in n0; did you mean 'unit'? (and 99999 more like it)\n"
                             "  hint: look\nf:9: warning: see postgresql://me@h\n");
    g_autofree char *first = diagnostics_first_error(diagnostics);
    assert_string_equal(first, "unknown 'uint' in n0; did you mean 'unit'?\n  hint: look");
    for (uint32_t line = 1; line <= 60; line++)
        diagnostics_error(diagnostics, (Location){"g", line, 1}, "bad");
    g_autofree char *many = diagnostics_render(diagnostics, false);
    assert_true(g_str_has_suffix(many, "g:49:1: error: bad\n11 more errors are not shown\n"));
    assert_int_equal(diagnostics_error_count(diagnostics), 100060);
    diagnostics_free(diagnostics);
}

static void the_build_has_an_identity(G_GNUC_UNUSED void **state) {
    g_autofree char *id = version_build_id();
    assert_true(g_regex_match_simple("^[0-9a-f]{16,}$", id, 0, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arena_gives_zeroed_separate_memory),
        cmocka_unit_test(names_patterns_and_slips),
        cmocka_unit_test(an_index_finds_what_a_scan_does),
        cmocka_unit_test(passwords_are_stripped),
        cmocka_unit_test(code_loses_the_passwords_of_its_comments),
        cmocka_unit_test(stripping_any_text_keeps_its_lines),
        cmocka_unit_test(paths_resolve_from_their_holder),
        cmocka_unit_test(only_regular_files_within_the_limit_are_read),
        cmocka_unit_test(a_stored_model_gets_passwords_from_its_original),
        cmocka_unit_test(the_caret_stands_under_its_character),
        cmocka_unit_test(messages_are_sorted_merged_and_capped),
        cmocka_unit_test(the_build_has_an_identity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
