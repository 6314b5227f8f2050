#include "workbench/serve/project.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/archive.h"
#include "base/confinement.h"

static int64_t microseconds(struct timespec time) { return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000; }

/* A link to a folder is not followed, so that no file is listed twice. */
static void list_entry(const char *path, json_t *files, GQueue *folders) {
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    if (S_ISDIR(status.st_mode))
        g_queue_push_tail(folders, g_strconcat(path, "/", NULL));
    if (S_ISLNK(status.st_mode) && (!confinement_holds(path, NULL) || stat(path, &status) != 0))
        return;
    if (S_ISREG(status.st_mode))
        json_object_set_new(files, path,
                            json_sprintf("%jd %ju %jd", (intmax_t)status.st_size, (uintmax_t)status.st_ino,
                                         (intmax_t)microseconds(status.st_ctim)));
}

json_t *project_list(void) {
    json_t *files = json_object();
    GQueue folders = G_QUEUE_INIT;
    g_queue_push_tail(&folders, g_strdup(""));
    for (int seen = 0; folders.length && seen < PROJECT_MOST_ENTRIES;) {
        g_autofree char *folder = g_queue_pop_head(&folders);
        g_autoptr(GDir) entries = g_dir_open(*folder ? folder : ".", 0, NULL);
        for (const char *name; entries && seen < PROJECT_MOST_ENTRIES && (name = g_dir_read_name(entries)); seen++) {
            g_autofree char *path = g_strconcat(folder, name, NULL);
            if (*name != '.')
                list_entry(path, files, &folders);
        }
    }
    g_queue_clear_full(&folders, g_free);
    return files;
}

char *project_version_of(const char *bytes, size_t size) {
    return g_compute_checksum_for_data(G_CHECKSUM_SHA1, (const guchar *)bytes, size);
}

char *project_version(const char *file) {
    if (access(file, F_OK) != 0 && errno == ENOENT)
        return NULL;
    Archive *archive = archive_new(NULL);
    GBytes *bytes = archive_read(archive, file, PROJECT_LARGEST_TEXT, NULL);
    char *version = bytes ? project_version_of(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : g_strdup("");
    archive_free(archive);
    return version;
}

/* A time in the future comes of another machine's clock, and says nothing. */
bool project_changed_since(const char *file, int64_t time) {
    struct stat status;
    return stat(file, &status) == 0 && microseconds(status.st_mtim) > time &&
           microseconds(status.st_mtim) <= g_get_real_time();
}

/* A file is replaced through its folder. One that nobody may write is meant to stay, even for root. */
bool project_is_read_only(const char *file) {
    g_autofree char *target = realpath(file, NULL);
    g_autofree char *folder = target ? g_path_get_dirname(target) : NULL;
    struct stat status;
    return target && stat(target, &status) == 0 &&
           (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) || access(target, W_OK) != 0 ||
            access(folder, W_OK) != 0);
}

static bool fail_as_system(GError **error) {
    int number = errno;
    g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(number), g_strerror(number));
    return false;
}

bool project_write(const char *file, const char *text, GError **error) {
    if (project_is_read_only(file)) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_ACCES, "it or its folder is read-only");
        return false;
    }
    if (!text)
        return unlink(file) == 0 || errno == ENOENT || fail_as_system(error);
    g_autofree char *target = realpath(file, NULL), *folder = g_path_get_dirname(file);
    struct stat old = {.st_mode = DEFFILEMODE};
    if (target ? stat(target, &old) != 0 : g_mkdir_with_parents(folder, ACCESSPERMS) != 0)
        return fail_as_system(error);
    int mode = (int)(old.st_mode & ACCESSPERMS);
    if (!g_file_set_contents_full(target ? target : file, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, mode, error))
        return false;
    /* The new file has the user's own group, and the umask may have taken the group's rights. */
    if (target && chown(target, (uid_t)-1, old.st_gid) != 0)
        mode = (mode & ~S_IRWXG) | (mode & S_IRWXO) << 3;
    if (target)
        chmod(target, mode);
    return true;
}
