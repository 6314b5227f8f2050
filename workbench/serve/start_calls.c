/* The calls that bring files into the project: a copy of an example, or a file of the user's. */
#include "base/examples.h"
#include "workbench/serve/call.h"

static json_t *list_examples(PageCall *call, G_GNUC_UNUSED json_t *arguments) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = examples_list(&error);
    if (!names)
        return page_call_fail(call, "the examples are not installed: %s", error->message);
    json_t *examples = json_array();
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *readme = examples_readme(names->pdata[i]);
        json_array_append_new(
            examples, json_pack("{so so}", "name", report_text(names->pdata[i]), "readme", report_text(readme)));
    }
    return json_pack("{so}", "examples", examples);
}

static json_t *copy_example(PageCall *call, json_t *arguments) {
    const char *example = NULL, *folder = NULL;
    if (!page_call_unpack(call, arguments, "{ss ss}", "example", &example, "folder", &folder) ||
        !page_call_allows(call, folder))
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = examples_list(NULL);
    if (!names || !g_ptr_array_find_with_equal_func(names, example, g_str_equal, NULL))
        return page_call_fail(call, "there is no example '%s'", example);
    if (!examples_may_copy_to(folder))
        return page_call_fail(call, "%s is there already, and is left as it is: choose another name", folder);
    return examples_copy(example, folder, &error) ? json_object() : page_call_fail(call, "%s", error->message);
}

/* `bytes` are in base 64. It writes over no file. */
static json_t *upload(PageCall *call, json_t *arguments) {
    const char *file = NULL, *encoded = NULL;
    if (!page_call_unpack(call, arguments, "{ss ss}", "file", &file, "bytes", &encoded) ||
        !page_call_allows(call, file))
        return NULL;
    if (g_file_test(file, G_FILE_TEST_EXISTS))
        return page_call_fail(call, "the project has a file '%s' already", file);
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(encoded, &size);
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(file, (const char *)bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0666,
                                  &error))
        return page_call_fail(call, "cannot save '%s': %s", file, error->message);
    return json_object();
}

const PageCallEntry start_calls[] = {
    {"examples", IN_SERVER, list_examples},
    {"example_copy", IN_SERVER, copy_example},
    {"file_upload", IN_SERVER, upload},
    {0},
};
