#include "workbench/report/page_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every report has this near its top; its script then gives it the model's name. */
#define MARK "<title>Situ report</title>"
enum { MARK_WITHIN_BYTES = 1024 };

/* A device, a pipe or a descriptor that the shell has opened, which is written to as it is. */
static bool is_stream(const char *path) {
    return g_regex_match_simple("^/(dev/stdout$|dev/fd/|proc/)", path, G_REGEX_RAW, 0) ||
           (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
}

static bool is_report_or_empty(FILE *file) {
    char head[MARK_WITHIN_BYTES + 1] = "";
    size_t size = fread(head, 1, MARK_WITHIN_BYTES, file);
    return !ferror(file) && (size == 0 || (g_str_has_prefix(head, "<!DOCTYPE html>") && strstr(head, MARK)));
}

bool page_file_check(const EngineHost *host, const char *path) {
    if (g_str_has_suffix(path, ".gpkg")) {
        host_fail(host, STATUS_BAD_INPUT, "%s names a store: give -o a name that ends in .html", path);
        return false;
    }
    if (is_stream(path))
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    FILE *file = fopen(path, "r+");
    if (!file && errno == ENOENT && access(folder, W_OK) == 0)
        return true;
    if (!file) {
        host_fail(host, STATUS_BAD_INPUT, "cannot write %s: %s", path, g_strerror(errno));
        return false;
    }
    bool may_replace = is_report_or_empty(file);
    fclose(file);
    if (!may_replace)
        host_fail(host, STATUS_BAD_INPUT, "%s would be lost, and is not a page that Situ wrote: give -o another name",
                  path);
    return may_replace;
}

static ExitStatus write_stream(const EngineHost *host, const char *path, const GString *page) {
    FILE *file = fopen(path, "w");
    if (!file)
        return host_fail(host, STATUS_BAD_INPUT, "cannot write %s: %s", path, g_strerror(errno));
    bool whole = fwrite(page->str, 1, page->len, file) == page->len;
    if (fclose(file) != 0 || !whole)
        return host_fail(host, STATUS_FAILED, "cannot write %s: %s", path, g_strerror(errno));
    return STATUS_DONE;
}

/* The new page keeps the old one's permissions, so that a private one stays private. */
static ExitStatus replace_file(const EngineHost *host, const char *path, const GString *page) {
    if (!page_file_check(host, path))
        return STATUS_BAD_INPUT;
    g_autofree char *target = realpath(path, NULL);
    struct stat old;
    bool exists = target && stat(target, &old) == 0;
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(exists ? target : path, page->str, (gssize)page->len, G_FILE_SET_CONTENTS_CONSISTENT,
                                  exists ? old.st_mode & ACCESSPERMS : DEFFILEMODE, &error))
        return host_fail(host, STATUS_FAILED, "cannot write %s: %s", path, error->message);
    return STATUS_DONE;
}

ExitStatus page_file_write(const EngineHost *host, const char *path, const GString *page) {
    return is_stream(path) ? write_stream(host, path, page) : replace_file(host, path, page);
}
