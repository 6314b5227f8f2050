#include "model/yaml/node.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    Arena *arena;
    Archive *archive;
    Diagnostics *diagnostics;
    const Node *root;
} Document;

static void document_clear(Document *document) {
    diagnostics_free(document->diagnostics);
    archive_free(document->archive);
    arena_free(document->arena);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Document, document_clear)

static Document read_text(const char *text) {
    Document document = {.arena = arena_new(), .archive = archive_new(NULL)};
    document.diagnostics = diagnostics_new(document.archive);
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_strdup(text), strlen(text));
    archive_restore(document.archive, (ArchiveEntry){"m.yaml", bytes, true});
    document.root = node_read(document.arena, document.archive, document.diagnostics, "m.yaml", (Location){0});
    return document;
}

static void assert_refused(const char *text, const char *place, const char *words) {
    g_auto(Document) document = read_text(text);
    g_autofree char *messages = diagnostics_render(document.diagnostics, false);
    if (diagnostics_error_count(document.diagnostics) != 1 || !strstr(messages, place) || !strstr(messages, words))
        fail_msg("expected one error with '%s' and '%s', but got:\n%s", place, words, messages);
}

static void mistakes_are_located_and_explained(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"", "m.yaml:1:1", "empty"},
        {"# only a comment\n", "m.yaml:1:1", "empty"},
        {"a: 1\nb: 2\na: 3\n", "m.yaml:3:1", "first given on line 1"},
        {"a:\n\tb: 1\n", "m.yaml:2:1", "no tabs"},
        {"a: 1\nabout: note: this\n", "m.yaml:2:12", "in quotes"},
        {"a: {formula: max(b, c, c), unit: m}\n", "m.yaml:1:14", "\"max(b, c, c)\""},
        {"at: [max(a, b)]\n", "m.yaml:1:6", "at its comma"},
        {"a: \"open\nb: 1\n", "m.yaml:1:4", "closing quote"},
        {"a: {b: 1\nc: 2\n", "m.yaml:2:", "begins on line 1"},
        {"a: {unit: %}\n", "m.yaml:1:11", "in quotes"},
        {"a: \"C:\\data\\x.csv\"\n", "m.yaml:1:", "single quotes"},
        {"a: 1\nb: caf\xE9\n", "m.yaml:2:7", "UTF-8"},
        {"\xFF\xFE"
         "a",
         "m.yaml:1:1", "UTF-16"},
        {"a: 1\nb: \x01\n", "m.yaml:2:4", "control characters"},
        {"a: \"x\\0y\"\n", "m.yaml:1:4", "\\0"},
        {"a: 1\n---\nb: 2\n", "m.yaml:3:1", "second YAML document"},
        {"a: &x [1, *x]\n", "m.yaml:1:11", "inside what it names"},
        {"record: [*flow]\n", "m.yaml:1:10", "in quotes"},
        {"when: !wet\n", "m.yaml:1:7", "'not'"},
        {"[a]: 1\n", "m.yaml:1:1", "a key needs a single value"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1], cases[i][2]);
}

static char *nested(size_t depth, const char *inside) {
    g_autofree char *open = g_strnfill(depth, '['), *close = g_strnfill(depth, ']');
    return g_strconcat(open, inside, close, NULL);
}

static void nesting_is_limited_also_through_aliases(void **state) {
    (void)state;
    g_autofree char *deepest = nested(NODE_MOST_DEPTH, "1"), *beyond = nested(NODE_MOST_DEPTH + 1, "1");
    g_auto(Document) document = read_text(deepest);
    assert_non_null(document.root);
    assert_refused(beyond, "m.yaml:1:", "deeper than the limit");
    g_autofree char *first = nested(60, "1"), *second = nested(60, "*a");
    g_autofree char *both = g_strdup_printf("a: &a %s\nb: %s\n", first, second);
    assert_refused(both, "m.yaml:2:", "deeper than the limit");
}

static void aliases_cannot_multiply_without_end(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new("a0: &a0 [1, 1]\n");
    for (int i = 1; i < 80; i++)
        g_string_append_printf(text, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_refused(text->str, "m.yaml:", "counting those of each alias");
}

static void own_keys_win_over_merged_ones(void **state) {
    (void)state;
    g_auto(Document) document =
        read_text("---\na: &a {x: 1, y: 2}\nb: &b {y: 3, z: 4}\nc: {<<: [*a, *b], x: 5}\n---\n");
    const Node *merged = node_get(document.root, "c");
    assert_int_equal(diagnostics_error_count(document.diagnostics), 0);
    assert_int_equal(node_key_count(merged), 3);
    assert_string_equal(node_get(merged, "x")->text, "5");
    assert_string_equal(node_get(merged, "y")->text, "2");
    assert_string_equal(node_get(merged, "z")->text, "4");
}

static void assert_found_at(const Node *scalar, const char *word, uint32_t line, uint32_t column) {
    Location where = node_location_at(scalar, (size_t)(strstr(scalar->text, word) - scalar->text));
    assert_int_equal(where.line, line);
    assert_int_equal(where.column, column);
}

static void words_are_found_in_every_style_of_text(void **state) {
    (void)state;
    g_auto(Document) document = read_text(
        "\xEF\xBB\xBF"
        "сток: вода + here\r\nb: 'it''s here'\r\nc: >\r\n  one +\r\n  two * here\r\nd: \"x +\r\n   here\"\r\n");
    assert_found_at(node_get(document.root, "сток"), "here", 1, 14);
    assert_found_at(node_get(document.root, "b"), "here", 2, 11);
    assert_found_at(node_get(document.root, "c"), "here", 5, 9);
    assert_found_at(node_get(document.root, "d"), "here", 7, 4);
}

static void a_large_map_finds_its_keys_and_its_repeat(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 100000; i++)
        g_string_append_printf(text, "k%d: %d\n", i, i);
    g_string_append(text, "k7: again\n");
    g_auto(Document) document = read_text(text->str);
    assert_int_equal(diagnostics_error_count(document.diagnostics), 1);
    assert_int_equal(node_key_count(document.root), 100000);
    assert_string_equal(node_get(document.root, "k7")->text, "7");
    assert_string_equal(node_get(document.root, "k99999")->text, "99999");
    assert_null(node_get(document.root, "k100000"));
}

static void unknown_keys_get_advice(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"{intial: 2}", "'initial'"},
                                           {"{initial: 1,5}", "decimals with a point"},
                                           {"{unit:m}", "space after it"},
                                           {"{colour: red}", "unit, initial, about"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Document) document = read_text(cases[i][0]);
        node_check_keys(document.diagnostics, document.root, (const char *const[]){"unit", "initial", NULL},
                        "a resource");
        g_autofree char *message = diagnostics_first_error(document.diagnostics);
        if (!message || !strstr(message, cases[i][1]))
            fail_msg("%s gave: %s", cases[i][0], message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_are_located_and_explained),
        cmocka_unit_test(nesting_is_limited_also_through_aliases),
        cmocka_unit_test(aliases_cannot_multiply_without_end),
        cmocka_unit_test(own_keys_win_over_merged_ones),
        cmocka_unit_test(words_are_found_in_every_style_of_text),
        cmocka_unit_test(a_large_map_finds_its_keys_and_its_repeat),
        cmocka_unit_test(unknown_keys_get_advice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
