/* The calls by which the page reads and saves the project's files, and trusts a module. */
#include <string.h>

#include "base/home.h"
#include "base/trust.h"
#include "workbench/serve/call.h"
#include "workbench/serve/project.h"

/* Gives a `stamp` of them all, and the `files` unless the page has that stamp already. */
static json_t *list_files(G_GNUC_UNUSED PageCall *call, json_t *arguments) {
    json_auto_t *files = project_list();
    g_autofree char *text = json_dumps(files, JSON_COMPACT);
    g_autofree char *stamp = project_version_of(text, strlen(text));
    bool is_known = g_strcmp0(stamp, page_call_string(arguments, "stamp")) == 0;
    return json_pack("{ss sO*}", "stamp", stamp, "files", is_known ? NULL : files);
}

static json_t *read_through(PageCall *call, Archive *archive, const char *file) {
    g_autofree char *why = NULL;
    GBytes *bytes = archive_read(archive, file, PROJECT_LARGEST_TEXT, &why);
    if (!bytes)
        return page_call_fail(call, "cannot read '%s': %s", file, why);
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autofree char *version = project_version_of(text, size);
    if (g_utf8_validate_len(text, size, NULL))
        return json_pack("{ss ss}", "text", text, "version", version);
    /* Other text is only shown. No file has this version, so nothing is saved over it. */
    bool is_wide = g_str_has_prefix(text, "\xFF\xFE") || g_str_has_prefix(text, "\xFE\xFF");
    g_autofree char *converted = is_wide ? g_convert(text, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, NULL) : NULL;
    if (!converted && strlen(text) < size)
        return page_call_fail(call, "cannot show '%s': it is not text", file);
    return json_pack("{so ss+}", "text", report_text(converted ? converted : text), "version", "inexact ", version);
}

/* The `text` and the `version` are null if there is no such file. */
static json_t *read_file(PageCall *call, json_t *arguments) {
    const char *file = NULL;
    if (!page_call_unpack(call, arguments, "{ss}", "file", &file))
        return NULL;
    bool is_shipped = g_str_has_prefix(file, HOME_PREFIX);
    if (!is_shipped && !page_call_allows(call, file))
        return NULL;
    if (!is_shipped && !g_file_test(file, G_FILE_TEST_EXISTS))
        return json_pack("{sn sn}", "text", "version");
    Archive *archive = archive_new(NULL);
    json_t *answer = read_through(call, archive, file);
    archive_free(archive);
    return answer;
}

static bool is_text_or_null(json_t *value) { return json_is_string(value) || json_is_null(value); }

static bool may_save(PageCall *call, json_t *edit) {
    const char *file = page_call_string(edit, "file"), *text = page_call_string(edit, "text");
    if (!file || !is_text_or_null(json_object_get(edit, "text")) || !is_text_or_null(json_object_get(edit, "version")))
        return page_call_fail(call, "each file to save has a name, a text and a version");
    if (g_str_has_prefix(file, HOME_PREFIX))
        return page_call_fail(call, "'%s' ships with Situ, and cannot be changed", file);
    if (text && strlen(text) > PROJECT_LARGEST_TEXT)
        return page_call_fail(call, "'%s' would pass the limit of %d MiB", file, PROJECT_LARGEST_TEXT >> 20);
    return page_call_allows(call, file);
}

/* For each file, the `tab` that last saved it and the `version` that this gave. */
static json_t *last_saves;

/* A tab that is closing cannot wait to hear of its last save, and so may write over that too. */
static bool is_unchanged(json_t *edit, json_t *arguments) {
    const char *file = page_call_string(edit, "file");
    g_autofree char *version = project_version(file);
    if (version && !*version)
        return false;
    json_t *last = json_object_get(last_saves, file);
    return g_strcmp0(version, page_call_string(edit, "version")) == 0 ||
           (json_is_true(json_object_get(arguments, "closing")) &&
            g_strcmp0(version, page_call_string(last, "version")) == 0 &&
            json_equal(json_object_get(last, "tab"), json_object_get(arguments, "tab")));
}

/* Gives the new `versions`, or else writes nothing and gives the files that have `changed` since they were read. */
static json_t *save_files(PageCall *call, json_t *arguments) {
    json_t *edits = json_object_get(arguments, "files");
    json_auto_t *changed = json_array();
    json_auto_t *versions = json_object();
    last_saves = last_saves ? last_saves : json_object();
    for (size_t i = 0; i < json_array_size(edits); i++) {
        json_t *edit = json_array_get(edits, i);
        if (!may_save(call, edit))
            return NULL;
        if (!is_unchanged(edit, arguments))
            json_array_append(changed, json_object_get(edit, "file"));
    }
    for (size_t i = 0; i < json_array_size(edits) && !json_array_size(changed); i++) {
        const char *file = page_call_string(json_array_get(edits, i), "file"),
                   *text = page_call_string(json_array_get(edits, i), "text");
        g_autoptr(GError) error = NULL;
        if (!project_write(file, text, &error))
            return page_call_fail(call, "cannot save '%s': %s", file, error->message);
        g_autofree char *version = text ? project_version_of(text, strlen(text)) : NULL;
        json_object_set_new(versions, file, report_text(version));
        json_object_set_new(last_saves, file,
                            json_pack("{sO? ss?}", "tab", json_object_get(arguments, "tab"), "version", version));
    }
    return json_pack("{sO sO}", "versions", versions, "changed", changed);
}

static json_t *trust_module(PageCall *call, json_t *arguments) {
    const char *digest = NULL;
    if (!page_call_unpack(call, arguments, "{ss}", "digest", &digest))
        return NULL;
    if (!g_regex_match_simple("^[0-9a-f]{64}$", digest, G_REGEX_DOLLAR_ENDONLY, 0))
        return page_call_fail(call, "'%s' is not the digest of a module", digest);
    trust_record(digest);
    return json_object();
}

const PageCallEntry file_calls[] = {
    {"file_list", IN_SERVER, list_files},
    {"file_read", IN_SERVER, read_file},
    {"file_save", IN_SERVER, save_files},
    {"trust", IN_SERVER, trust_module},
    {0},
};
