#include "base/confinement.h"

#include <errno.h>
#include <glib.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/home.h"

static char *folder;
static GHashTable *files_read;
G_LOCK_DEFINE_STATIC(files_read);

void confinement_begin(void) {
    folder = realpath(".", NULL);
    if (!folder)
        g_error("cannot find the current directory: %s", g_strerror(errno));
    files_read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

bool confinement_is_on(void) { return folder; }

/* As realpath(), but the last parts need not exist. NULL if there is no telling where the path leads, as for a broken
 * link. */
static char *follow_links(const char *path) {
    char *real = realpath(path, NULL);
    if (real || errno != ENOENT || strlen(path) >= PATH_MAX || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return real;
    g_autofree char *parent = g_path_get_dirname(path), *name = g_path_get_basename(path);
    if (strlen(parent) >= strlen(path) && !g_str_equal(parent, "."))
        return NULL;
    g_autofree char *real_parent = *name == '.' ? NULL : follow_links(parent);
    return real_parent ? g_build_filename(real_parent, name, NULL) : NULL;
}

/* The rest of the path, or NULL if it lies elsewhere. */
static const char *name_within(const char *root, const char *real) {
    if (!root || !real || !g_str_has_prefix(real, root))
        return NULL;
    const char *rest = real + strlen(root);
    if (*rest == '/')
        return rest + 1;
    return !*rest || g_str_equal(root, "/") ? rest : NULL;
}

static bool is_hidden(const char *name) { return *name == '.' || strstr(name, "/."); }

bool confinement_holds(const char *path, char **why) {
    if (!folder)
        return true;
    g_autofree char *real = follow_links(path);
    const char *name = name_within(folder, real);
    if (name && !is_hidden(name))
        return true;
    if (why)
        *why = g_strdup("the workbench keeps to the project's folder, and leaves out its hidden files: copy the file "
                        "there, or serve a folder that holds both it and the model");
    return false;
}

static bool is_shipped(const char *real) {
    static const char *const names[] = {"library", "rules", "examples"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *shipped = home_folder(names[i]);
        g_autofree char *root = realpath(shipped, NULL);
        if (name_within(root, real))
            return true;
    }
    return false;
}

bool confinement_may_read(const char *path, char **why) {
    if (!folder)
        return true;
    g_autofree char *real = follow_links(path);
    const char *name = name_within(folder, real);
    if (!name || is_hidden(name))
        return is_shipped(real) || confinement_holds(path, why);
    G_LOCK(files_read);
    g_hash_table_add(files_read, g_strdup(name));
    G_UNLOCK(files_read);
    return true;
}

char **confinement_take_read(void) {
    G_LOCK(files_read);
    char **names = (char **)g_hash_table_get_keys_as_array(files_read, NULL);
    g_hash_table_steal_all(files_read);
    G_UNLOCK(files_read);
    return names;
}
