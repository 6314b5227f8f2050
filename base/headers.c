/* A line of the list is `STAMP DIGEST PATH`. The stamp spares reading a file that has not been touched. */
#include "base/headers.h"

#include <glib.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

#define NONE "-"

enum { STAMP, DIGEST, PATH, FIELDS };

char *headers_search_path(void) {
    const char *first = g_getenv("CPATH"), *second = g_getenv("C_INCLUDE_PATH");
    return g_strdup_printf("%s::%s", first ? first : "", second ? second : "");
}

static char *stamp_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return g_strdup(NONE);
    return g_strdup_printf("%ju:%jd:%jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                           (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

static char *digest_of(const char *path) {
    g_autofree char *bytes = NULL;
    size_t size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(path, &bytes, &size, NULL))
        return g_strdup(NONE);
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size);
}

static void add_line(GString *list, const char *path) {
    g_autofree char *stamp = stamp_of(path), *digest = digest_of(path);
    g_string_append_printf(list, "%s %s %s\n", stamp, digest, path);
}

/* The next path of the rule, in which a space or `#` has a backslash before it and `$` is doubled. */
static char *take_path(const char **rule) {
    GString *path = g_string_new(NULL);
    const char *at = *rule + strspn(*rule, " \\\n");
    for (; *at && *at != ' ' && *at != '\n'; at++) {
        at += (*at == '\\' && (at[1] == ' ' || at[1] == '#')) || (*at == '$' && at[1] == '$');
        g_string_append_c(path, *at);
    }
    *rule = at;
    return g_string_free(path, FALSE);
}

/* A header that is put into a folder of the search path would hide this one, so those places are listed as empty. The
 * rule does not say how the #include named it: that is some tail of its path. */
static void add_hiding_places(GString *list, const char *path, GStrv folders) {
    for (char **folder = folders; *folder; folder++) {
        for (const char *tail = path; g_path_is_absolute(*folder) && tail; tail = strchr(tail + 1, '/')) {
            g_autofree char *place = g_strconcat(*folder, tail, NULL);
            if (!g_file_test(place, G_FILE_TEST_EXISTS))
                add_line(list, place);
        }
    }
}

char *headers_list(const char *rule) {
    g_autofree char *search_path = headers_search_path();
    g_auto(GStrv) folders = g_strsplit(search_path, ":", -1);
    GString *list = g_string_new(NULL);
    while (*rule) {
        g_autofree char *path = take_path(&rule);
        if (g_path_is_absolute(path)) { /* the others are the bundle's own */
            add_line(list, path);
            add_hiding_places(list, path, folders);
        }
    }
    return g_string_free(list, FALSE);
}

char *headers_digest_own(const char *list) {
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    g_autoptr(GString) digests = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", FIELDS);
        if (g_strv_length(fields) == FIELDS && !g_str_equal(fields[DIGEST], NONE) &&
            !g_str_has_prefix(fields[PATH], "/usr/"))
            g_string_append(digests, fields[DIGEST]);
    }
    return digests->len ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, digests->str, -1) : NULL;
}

static bool is_unchanged(GStrv fields, bool may_be_gone) {
    g_autofree char *stamp = stamp_of(fields[PATH]);
    if (g_str_equal(stamp, fields[STAMP]) || (may_be_gone && g_str_equal(stamp, NONE)))
        return true;
    g_autofree char *digest = digest_of(fields[PATH]);
    return g_str_equal(digest, fields[DIGEST]);
}

bool headers_are_unchanged(const char *list, bool may_be_gone) {
    g_auto(GStrv) lines = g_strsplit(list, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, " ", FIELDS);
        if (g_strv_length(fields) == FIELDS && !is_unchanged(fields, may_be_gone))
            return false;
    }
    return true;
}
