/* The input is a byte that picks an edit, a line with a path, a line with a text, and then the YAML to edit. */
#include <string.h>

#include "model/yaml/splice.h"
#include "tests/fuzz/trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *input = size ? g_strndup((const char *)data + 1, size - 1) : g_strdup("");
    g_auto(GStrv) lines = g_strsplit(input, "\n", 3);
    if (g_strv_length(lines) < 3 || !g_utf8_validate(lines[0], -1, NULL) || !g_utf8_validate(lines[1], -1, NULL))
        return 0;
    g_auto(GStrv) keys = g_strsplit(lines[0], "/", NODE_MOST_DEPTH);
    const char *const *path = (const char *const *)keys;
    g_autoptr(GString) text = g_string_new(lines[2]);
    g_autofree char *why = NULL;
    json_auto_t *value = data[0] % 5 ? json_string(lines[1]) : json_pack("{s:[s]}", lines[1], lines[1]);
    Rewording word = {1 + data[0] / 64, 1 + data[0] / 5 % 12, strlen(lines[0]) % 4, 1, lines[1]};
    bool done = data[0] % 5 < 2    ? splice_set(text, path, value, &why)
                : data[0] % 5 == 2 ? splice_delete(text, path, &why)
                : data[0] % 5 == 3 ? splice_rename(text, path, lines[1], &why)
                                   : splice_reword(text, &word, 1, &why);
    g_assert_true(done == !why && (done || strcmp(text->str, lines[2]) == 0));
    json_auto_t *found = splice_get(text->str, path);
    g_assert_true(!done || data[0] % 5 > 1 || g_strv_contains(path, "-") || json_equal(found, value));
    return 0;
}
