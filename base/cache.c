#include "base/cache.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

#include "base/headers.h"
#include "base/scratch.h"

enum { CHECKSUM_LENGTH = 64 };

static char *entry_folder(CacheKey key) { return g_build_filename(g_get_user_cache_dir(), "situ", key.content, NULL); }

/* The key is part of it, so that an entry under another's name counts as damaged. */
static char *entry_checksum(CacheKey key, const char *library, size_t size) {
    return g_compute_hmac_for_data(G_CHECKSUM_SHA256, (const guchar *)key.content, strlen(key.content),
                                   (const guchar *)library, size);
}

static char *newest_entry(const char *folder) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    char *newest = NULL;
    time_t newest_time = 0;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_str_has_suffix(name, ".so") && stat(path, &status) == 0 && status.st_mtime >= newest_time) {
            g_free(newest);
            newest = g_steal_pointer(&path);
            newest_time = status.st_mtime;
        }
    }
    return newest;
}

static void *open_file(const char *path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL); }

void *cache_open(CacheKey key, char **headers) {
    g_autofree char *folder = entry_folder(key);
    g_autofree char *path = key.maker ? g_strconcat(folder, "/", key.maker, ".so", NULL) : newest_entry(folder);
    g_autofree char *entry = NULL;
    size_t size = 0;
    if (!path || !g_file_get_contents(path, &entry, &size, NULL) || size < CHECKSUM_LENGTH)
        return NULL;
    g_autofree char *checksum = entry_checksum(key, entry, size - CHECKSUM_LENGTH);
    if (!g_str_equal(checksum, entry + size - CHECKSUM_LENGTH))
        return NULL;
    entry[size - CHECKSUM_LENGTH] = '\0';
    const char *nul = memrchr(entry, '\0', size - CHECKSUM_LENGTH);
    void *handle = nul && headers_are_unchanged(nul + 1, !key.maker) ? open_file(path) : NULL;
    if (handle && headers)
        *headers = g_strdup(nul + 1);
    return handle;
}

/* The system's loader crashes on a library that was cut short. */
static bool is_whole_library(const char *library, size_t size) {
    ElfW(Ehdr) header;
    if (size < sizeof header || memcmp(library, ELFMAG, SELFMAG) != 0)
        return false;
    memcpy(&header, library, sizeof header);
    ElfW(Phdr) segment;
    if (header.e_phoff > size || header.e_phnum > (size - header.e_phoff) / sizeof segment)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        memcpy(&segment, library + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_offset > size || segment.p_filesz > size - segment.p_offset)
            return false;
    }
    return true;
}

static void *open_kept_copy(CacheKey key, const char *library, size_t size, const char *headers) {
    g_autofree char *folder = entry_folder(key);
    g_autofree char *name = g_strconcat(key.maker, ".so", NULL);
    g_autoptr(GString) entry = g_string_new_len(library, (gssize)size);
    g_string_append(g_string_append_c(entry, '\0'), headers);
    g_autofree char *checksum = entry_checksum(key, entry->str, entry->len);
    g_string_append(entry, checksum);
    g_autofree char *path = scratch_write(folder, name, entry->str, entry->len, NULL);
    return path ? open_file(path) : NULL;
}

static void *open_temporary_copy(CacheKey key, const char *library, size_t size, GError **error) {
    char *scratch = scratch_new(error);
    g_autofree char *path = scratch ? scratch_write(scratch, key.content, library, size, error) : NULL;
    void *handle = path ? open_file(path) : NULL;
    if (path && !handle) {
        const char *cause = dlerror();
        if (g_str_has_prefix(cause, path))
            cause += strlen(path) + strspn(cause + strlen(path), ": ");
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, cause);
    }
    scratch_free(scratch);
    return handle;
}

void *cache_add(CacheKey key, GBytes *library, const char *headers, GError **error) {
    size_t size = 0;
    const char *bytes = g_bytes_get_data(library, &size);
    if (!is_whole_library(bytes, size)) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                            "it is not a whole shared library for this machine");
        return NULL;
    }
    void *handle = open_kept_copy(key, bytes, size, headers);
    return handle ? handle : open_temporary_copy(key, bytes, size, error);
}
