#include "base/bundle.h"

#include <string.h>

#include "base/home.h"

static const char module_header[] = {
#include "embedded/include/situ/module.h.inc"
};

static size_t add_file(Bundle *bundle, BundleFile file) {
    bundle->files = g_renew(BundleFile, bundle->files, bundle->count + 1);
    bundle->files[bundle->count] = file;
    return bundle->count++;
}

Bundle *bundle_from_text(const char *source) {
    Bundle *bundle = g_new0(Bundle, 1);
    add_file(bundle, (BundleFile){.name = g_strdup("generated.c"), .text = g_string_new(source)});
    return bundle;
}

void bundle_free(Bundle *bundle) {
    if (!bundle)
        return;
    for (size_t i = 0; i < bundle->count; i++) {
        g_free(bundle->files[i].name);
        g_string_free(bundle->files[i].text, TRUE);
    }
    g_free(bundle->files);
    g_free(bundle);
}

/* The name of this file's copy. It keeps the file's own name in sight, for the sake of assert(). */
static const char *add_user_file(Bundle *bundle, const char *path, GBytes *bytes) {
    enum { LONGEST_NAME = 100 };
    for (size_t i = 0; i < bundle->count; i++)
        if (bundle->files[i].path == path)
            return bundle->files[i].name;
    g_autofree char *own_name =
        g_path_get_basename(path + (g_str_has_prefix(path, HOME_PREFIX) ? strlen(HOME_PREFIX) : 0));
    g_strcanon(own_name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
    size_t length = strlen(own_name);
    char *name = g_strdup_printf("%zu-%s", bundle->count, own_name + length - MIN(length, LONGEST_NAME));
    GString *text = g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
    add_file(bundle, (BundleFile){path, name, text});
    return name;
}

typedef struct {
    Bundle *bundle;
    Archive *archive;
    const char *holder;
} Includer;

static gboolean redirect_include(const GMatchInfo *match, GString *text, void *data) {
    const Includer *includer = data;
    g_autofree char *directive = g_match_info_fetch(match, 1);
    g_autofree char *name = g_match_info_fetch(match, 2);
    const char *path = archive_resolve(includer->archive, includer->holder, name);
    g_autofree char *why = NULL, *real_path = archive_real_path(includer->archive, path);
    GBytes *bytes = archive_read_code(includer->archive, path, SECRETS_IN_C, BUNDLE_LARGEST_FILE, &why);
    if (!bytes && g_file_test(real_path, G_FILE_TEST_IS_REGULAR))
        g_string_append_printf(text, "#pragma GCC error \"cannot read '%s': %s\"", name, why);
    else
        g_string_append_printf(text, "%s\"%s\"", directive,
                               bytes ? add_user_file(includer->bundle, path, bytes) : name);
    return includer->bundle->count > BUNDLE_MOST_FILES;
}

Bundle *bundle_from_module(Archive *archive, const char *path, GBytes *source) {
    g_autoptr(GRegex) include = g_regex_new("^((?:\\xEF\\xBB\\xBF)?[ \\t]*#[ \\t]*include[ \\t]*)\"([^\"\\n]+)\"",
                                            G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_ANYCRLF, 0, NULL);
    g_autoptr(Bundle) bundle = g_new0(Bundle, 1);
    add_user_file(bundle, archive_resolve(archive, NULL, path), source);
    for (size_t i = 0; i < bundle->count; i++) {
        Includer includer = {bundle, archive, bundle->files[i].path};
        GString *text = bundle->files[i].text;
        g_autofree char *redirected =
            g_regex_replace_eval(include, text->str, (gssize)text->len, 0, 0, redirect_include, &includer, NULL);
        if (bundle->count > BUNDLE_MOST_FILES)
            return NULL;
        /* Text with a NUL in it goes to the compiler as it is, and not cut short. */
        if (redirected && strlen(text->str) == text->len)
            g_string_assign(text, redirected);
    }
    add_file(bundle, (BundleFile){.name = g_strdup("situ/module.h"), .text = g_string_new(module_header)});
    return g_steal_pointer(&bundle);
}

static uint32_t fetch_number(const GMatchInfo *match, const char *name) {
    g_autofree char *digits = g_match_info_fetch_named(match, name);
    return (uint32_t)g_ascii_strtoull(digits, NULL, 10);
}

/* Has no file unless the place is in one of the user's. */
static Location fetch_place(const Bundle *bundle, const GMatchInfo *match) {
    g_autofree char *name = g_match_info_fetch_named(match, "file");
    for (size_t i = 0; i < bundle->count; i++)
        if (g_str_equal(bundle->files[i].name, name))
            return (Location){bundle->files[i].path, fetch_number(match, "line"), fetch_number(match, "column")};
    return (Location){0};
}

/* An error inside a macro of a header lies at the user's line that a note after it names. */
static Location place_in_notes(const Bundle *bundle, const GRegex *message, char **lines, Location otherwise) {
    for (; *lines && !strstr(*lines, "error: "); lines++) {
        g_autoptr(GMatchInfo) match = NULL;
        Location place = g_regex_match(message, *lines, 0, &match) ? fetch_place(bundle, match) : (Location){0};
        if (place.file)
            return place;
    }
    return otherwise;
}

static void report_line(const Bundle *bundle, const GRegex *message, char **lines, Diagnostics *diagnostics,
                        Location where) {
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(message, *lines, 0, &match))
        return;
    g_autofree char *kind = g_match_info_fetch_named(match, "kind");
    g_autofree char *text = g_match_info_fetch_named(match, "text");
    bool from_linker = g_str_has_prefix(text, "undefined reference to ");
    if (!from_linker && !g_str_has_suffix(kind, "error"))
        return;
    Location place = fetch_place(bundle, match);
    if (!place.file)
        place = place_in_notes(bundle, message, lines + 1, where);
    diagnostics_error(diagnostics, place, "%s", from_linker ? g_strdelimit(text, "`", '\'') : text);
    if (from_linker)
        diagnostics_hint(diagnostics,
                         "a .c module is linked to libc and libm alone; with other libraries, build a .so");
}

void bundle_report(const Bundle *bundle, const char *output, Diagnostics *diagnostics, Location where) {
    g_autoptr(GRegex) message =
        g_regex_new("(?<file>[^/: ]+):(?<line>\\d+):(?<column>\\d*)(?::|\\(\\S+\\):)? "
                    "(?:(?<kind>error|fatal error|warning|note): )?(?<text>.+?)(?: \\[-W.*\\])?$",
                    G_REGEX_RAW, 0, NULL);
    size_t errors_before = diagnostics_error_count(diagnostics);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line != ' ')
            report_line(bundle, message, line, diagnostics, where);
    if (diagnostics_error_count(diagnostics) > errors_before)
        return;
    diagnostics_error(diagnostics, where, "the C compiler failed on '%s'", bundle->files[0].path);
    enum { MOST_LINES = 10 };
    for (size_t i = 0; i < MOST_LINES && lines[i]; i++)
        if (*lines[i])
            diagnostics_hint(diagnostics, "%s", lines[i]);
}
