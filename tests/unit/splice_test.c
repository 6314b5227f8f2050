/* Edits of YAML texts. EDITS=100000 tries more of the random ones. */
#include "model/yaml/splice.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#include "model/yaml/node.h"

/* `path` has slashes between its keys. `edit` is a value in JSON, "delete", or ">" and a new key. */
static bool apply(GString *text, const char *path, const char *edit) {
    g_auto(GStrv) split = g_strsplit(path, "/", -1);
    const char *const *keys = (const char *const *)split;
    g_autofree char *why = NULL;
    json_auto_t *value = json_loads(edit, JSON_DECODE_ANY, NULL);
    bool done = value          ? splice_set(text, keys, value, &why)
                : *edit == '>' ? splice_rename(text, keys, edit + 1, &why)
                               : splice_delete(text, keys, &why);
    assert_true(done == !why);
    return done;
}

static void test_examples(void **state) {
    (void)state;
    static const char *const cases[][4] = {
        {"a: 1   # one\n", "a", "0.1", "a: 0.1   # one\n"},
        {"a: {f: x}", "a/f", "\"max(a, b)\"", "a: {f: \"max(a, b)\"}"},
        {"a: 'x'\n", "a", "\"it's\"", "a: 'it''s'\n"},
        {"a: 1\n", "a", "\"null\"", "a: \"null\"\n"},
        {"", "set/pond.x", "\"2 m\"", "set:\n  pond.x: 2 m\n"},
        {"# top", "a", "[1, true]", "# top\na: [1, true]\n"},
        {"\xEF\xBB\xBFя:\r\n    б: 1 # ё\r\n\r\n# z\r\nz: 2\r\n", "я/в/г", "{\"u\": \"m\"}",
         "\xEF\xBB\xBFя:\r\n    б: 1 # ё\r\n    в:\r\n        г: {u: m}\r\n\r\n# z\r\nz: 2\r\n"},
        {"a: {} # none\nb:\n", "a/x", "1", "a: # none\n  x: 1\nb:\n"},
        {"a: # note\n  x: 1\nb: 2\n", "a/x", "delete", "a: {} # note\nb: 2\n"},
        {"a:\n  x: 1 # kept\n  y: 2\n", "a", "{\"x\": 3, \"z\": 4}", "a:\n  x: 3 # kept\n  z: 4\n"},
        {"a: [x, y]\n", "a/-", "\"situ:pool\"", "a: [x, y, situ:pool]\n"},
        {"a: [x, y, z]\n", "a/2", "delete", "a: [x, y]\n"},
        {"a:\n- x: 1\n  y: 2\n", "a/0/x", "delete", "a:\n- y: 2\n"},
        {"a: >\n  long\n  text\n\nb: 1\n", "a", "\"short\"", "a: short\n\nb: 1\n"},
        {"a: {x, y: 1}\n", "a/x", "2", "a: {x: 2, y: 1}\n"},
        {"a: &d {x: 1}\nb: *d\n", "b/x", "2", "a: &d {x: 1}\nb: {<<: *d, x: 2}\n"},
        {"a: &d {x: 1, y: 2}\nb: *d\n", "b/x", "delete", "a: &d {x: 1, y: 2}\nb: {y: 2}\n"},
        {"a: &d {r: {x: 1}}\nb:\n  <<: *d\n", "b/r/y", "2",
         "a: &d {r: {x: 1}}\nb:\n  <<: *d\n  r:\n    x: 1\n    y: 2\n"},
        {"a: &d {x: 1}\nb: *d\n", "a/x", "2", NULL},
        {"a: &d {x: 1}\nb: *d\n", "a", "delete", NULL},
        {"a: 1\nb: 2\n", "a", ">b", NULL},
        {"a: 1\n", "a/b", "2", NULL},
        {"a: [1\n", "a", "2", NULL},
        {"a: 1\na: 2\n", "a", "3", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(cases[i][0]);
        bool done = apply(text, cases[i][1], cases[i][2]);
        assert_string_equal(text->str, cases[i][3] ? cases[i][3] : cases[i][0]);
        assert_int_equal(done, cases[i][3] != NULL);
    }
}

static void test_rewording(void **state) {
    (void)state;
    g_autoptr(GString) text = g_string_new("ё: > # ё\r\n  ё +\r\n  2 * ё\r\nb: {f: 'x''ё', g: ё}\r\n");
    g_autofree char *why = NULL;
    Rewording words[] = {{1, 4, 9, 2, "pond"}, {1, 1, 0, 2, "pond"}, {1, 4, 0, 2, "pond"},
                         {1, 4, 0, 2, "pond"}, {4, 8, 2, 2, "pond"}, {4, 19, 0, 2, "f(a, b)"}};
    assert_true(splice_reword(text, words, G_N_ELEMENTS(words), &why));
    assert_string_equal(text->str, "pond: > # ё\r\n  pond +\r\n  2 * pond\r\nb: {f: 'x''pond', g: \"f(a, b)\"}\r\n");
    assert_false(splice_reword(text, &(Rewording){1, 1, 0, 4, "b"}, 1, &why));
    g_clear_pointer(&why, g_free);
    assert_false(splice_reword(g_string_assign(text, "ё: 1"), &(Rewording){1, 1, 1, 1, ""}, 1, &why));
}

/* An entry of a random text, with the bytes that it and its value take. */
typedef struct {
    char path[200];
    size_t start, value, end;
    bool has_key, is_scalar, is_map, is_alone;
} Written;

typedef struct {
    GRand *random;
    GString *text;
    GArray *entries;
    const char *newline;
} Writer;

#define PICK(writer, ...)                                                                                              \
    ((const char *[]){                                                                                                 \
        __VA_ARGS__})[g_rand_int_range((writer)->random, 0, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))]

static int below(Writer *writer, int count) { return g_rand_int_range(writer->random, 0, count); }

static void break_line(Writer *writer, int column) {
    g_string_append_printf(writer->text, "%s%s", PICK(writer, "", "", "  # beside: [é", " "), writer->newline);
    if (!below(writer, 4))
        g_string_append_printf(writer->text, "%s%s", PICK(writer, "", "# alone 🌊"), writer->newline);
    g_string_append_printf(writer->text, "%*s", column, "");
}

static void write_collection(Writer *writer, const char *path, int column, int depth, bool is_map, bool in_brackets) {
    GString *text = writer->text;
    bool in_lines = !in_brackets || !below(writer, 4);
    for (int i = 0, count = 1 + below(writer, 3); i < count; i++) {
        if (i && in_brackets)
            g_string_append(text, in_lines ? "," : PICK(writer, ", ", ","));
        if (in_lines && (i || in_brackets))
            break_line(writer, column);
        Written entry = {.start = text->len, .has_key = is_map, .is_alone = count == 1};
        g_autofree char *key =
            is_map ? g_strdup_printf("%s%zu", PICK(writer, "k", "ключ", "a b"), text->len) : g_strdup_printf("%d", i);
        g_snprintf(entry.path, sizeof entry.path, "%s%s%s", path, *path ? "/" : "", key);
        const char *quote = PICK(writer, "", "", "'", "\"");
        if (is_map)
            g_string_append_printf(text, "%s%s%s:", quote, key, quote);
        int kind = depth < 3 ? below(writer, 6) : 0, inner = column + 2;
        bool is_block = kind >= 4 && !in_brackets;
        if (is_block && is_map)
            break_line(writer, inner = column + (kind == 4 ? 0 : 1) + 2 * below(writer, 2));
        else
            g_string_append(text, is_map ? " " : in_brackets ? "" : "- ");
        entry.value = text->len;
        entry.is_scalar = kind < 2;
        entry.is_map = kind > 2 && kind != 4;
        if (entry.is_scalar) {
            g_string_append(text, PICK(writer, "1", "12 km2", "'a, ''b'' #'", "\"é\\n: 水\"", "&x пруд", "~", "x:y"));
        } else {
            g_string_append(text, is_block ? "" : entry.is_map ? "{" : "[");
            write_collection(writer, entry.path, inner, depth + 1, entry.is_map, !is_block);
            g_string_append(text, is_block ? "" : entry.is_map ? "}" : "]");
        }
        entry.end = is_block ? g_array_index(writer->entries, Written, writer->entries->len - 1).end : text->len;
        g_array_append_val(writer->entries, entry);
    }
}

static json_t *json_of(const Node *node) {
    if (node->kind == NODE_SCALAR)
        return node_is_null(node) ? json_null() : json_string(node->text);
    json_t *whole = node->kind == NODE_MAP ? json_object() : json_array();
    for (uint32_t i = 0; i < node->count; i++)
        if (node->kind == NODE_MAP)
            json_object_set_new(whole, node->keys[i]->text, json_of(node->items[i]));
        else
            json_array_append_new(whole, json_of(node->items[i]));
    return whole;
}

/* What the loader of models, and not the editor, finds at a path. */
static json_t *loaded(const char *text, const char *path) {
    Arena *arena = arena_new();
    Archive *archive = archive_new(NULL);
    Diagnostics *diagnostics = diagnostics_new(archive);
    archive_stand_in(archive, "m.yaml", text);
    const Node *node = node_read(arena, archive, diagnostics, archive_resolve(archive, NULL, "m.yaml"), (Location){0});
    assert_int_equal(diagnostics_error_count(diagnostics), 0);
    g_auto(GStrv) keys = g_strsplit(path, "/", -1);
    for (char **key = keys; node && *key; key++)
        node = node->kind == NODE_LIST ? node->items[g_ascii_strtoull(*key, NULL, 10)] : node_get(node, *key);
    json_t *value = node ? json_of(node) : NULL;
    diagnostics_free(diagnostics);
    archive_free(archive);
    arena_free(arena);
    return value;
}

static void check_kept(const GString *before, const GString *after, size_t start, size_t end) {
    size_t tail = before->len - end;
    if (after->len < start + tail || memcmp(before->str, after->str, start) != 0 ||
        memcmp(before->str + end, after->str + after->len - tail, tail) != 0)
        fail_msg("more than bytes %zu to %zu differ between\n%s\nand\n%s", start, end, before->str, after->str);
}

/* An entry may take along its blanks, one comma, and the comment beside it. */
static void check_deleted(const GString *before, const GString *after, Written entry) {
    size_t start = entry.start, end = entry.end + strspn(before->str + entry.end, ", ");
    while (start && strchr(", \r\n", before->str[start - 1]))
        start--;
    if (strchr("#\r\n", before->str[end]))
        end += strcspn(before->str + end, "\n");
    check_kept(before, after, start, end + strspn(before->str + end, "\n "));
    assert_true(after->len <= before->len - (entry.end - entry.start));
}

static void try_edit(Writer *writer, Written entry) {
    const GString *before = writer->text;
    g_autoptr(GString) after = g_string_new(before->str);
    const char *edit = PICK(writer, "\"3 m\"", "\"if(a, b[c], -1)\"", "\"x: #ж\\u00a0\\n\"", "\"\"", "null", "\"- *a\"",
                            "[\"a\", {\"b\": \"c?\"}]", "{\"a\": {\"b\": {\"c\": \"'\"}}}");
    g_autofree char *path = g_strdup(entry.path);
    int kind = below(writer, 3);
    if (kind == 0 && !entry.is_alone) {
        edit = "delete";
    } else if (kind == 1 && entry.has_key) {
        edit = ">новое, имя";
    } else if (!entry.is_scalar) {
        g_free(path);
        path = g_strconcat(entry.path, entry.is_map ? "/new" : "/-", NULL);
    }
    if (!apply(after, path, edit))
        fail_msg("%s at %s is refused in\n%s", edit, path, before->str);
    json_auto_t *wanted = json_loads(edit, JSON_DECODE_ANY, NULL);
    json_auto_t *found = wanted || entry.has_key ? loaded(after->str, entry.path) : NULL;
    if (!wanted) {
        assert_null(found);
        if (*edit == '>')
            check_kept(before, after, entry.start, entry.start + strcspn(before->str + entry.start, ":"));
        else
            check_deleted(before, after, entry);
    } else if (entry.is_scalar) {
        assert_true(json_equal(found, wanted));
        if (!json_is_object(wanted))
            check_kept(before, after, entry.value, entry.end);
    } else {
        assert_true(json_equal(wanted, entry.is_map ? json_object_get(found, "new")
                                                    : json_array_get(found, json_array_size(found) - 1)));
        size_t same = 0;
        while (same < before->len && before->str[same] == after->str[same])
            same++;
        check_kept(before, after, same, same);
    }
    if (*writer->newline == '\r')
        assert_false(g_regex_match_simple("(?<!\r)\n", after->str, G_REGEX_RAW, 0));
}

static void test_random_edits_keep_every_other_byte(void **state) {
    (void)state;
    guint64 edits = g_getenv("EDITS") ? g_ascii_strtoull(g_getenv("EDITS"), NULL, 10) : 1000;
    for (guint32 seed = 0; seed < edits; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Written));
        Writer writer = {random, text, entries, seed % 2 ? "\r\n" : "\n"};
        g_string_printf(text, "%s# a model%s", seed % 3 ? "" : "\xEF\xBB\xBF", writer.newline);
        write_collection(&writer, "", 0, 0, true, false);
        g_string_append(text, PICK(&writer, writer.newline, ""));
        try_edit(&writer, g_array_index(entries, Written, below(&writer, (int)entries->len)));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_examples), cmocka_unit_test(test_rewording),
                                       cmocka_unit_test(test_random_edits_keep_every_other_byte)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
