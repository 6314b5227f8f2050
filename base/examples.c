#include "base/examples.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "base/home.h"
#include "kernel/compare.h"

/* In path order, without the stores that runs have left there. NULL with an error. */
static GPtrArray *list_folder(const char *folder, GError **error) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
    if (!listing)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (!strstr(name, ".gpkg"))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_texts);
    return names;
}

GPtrArray *examples_list(GError **error) {
    g_autofree char *shelf = home_folder("examples");
    return list_folder(shelf, error);
}

char *examples_readme(const char *example) {
    g_autofree char *shelf = home_folder("examples"), *file = g_build_filename(shelf, example, "README.md", NULL);
    char *readme = NULL;
    return g_file_get_contents(file, &readme, NULL, NULL) ? readme : g_strdup("");
}

static bool copy_file(const char *from, const char *to, GError **error) {
    g_autofree char *bytes = NULL;
    gsize size;
    return g_file_get_contents(from, &bytes, &size, error) &&
           g_file_set_contents_full(to, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0666, error);
}

static bool copy_folder(const char *from, const char *to, GError **error) {
    if (g_mkdir_with_parents(to, 0777) != 0) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot make the folder %s: %s", to, g_strerror(errno));
        return false;
    }
    g_autoptr(GPtrArray) names = list_folder(from, error);
    bool sound = names != NULL;
    for (guint i = 0; sound && i < names->len; i++) {
        g_autofree char *source = g_build_filename(from, names->pdata[i], NULL);
        g_autofree char *target = g_build_filename(to, names->pdata[i], NULL);
        sound = (g_file_test(source, G_FILE_TEST_IS_DIR) ? copy_folder : copy_file)(source, target, error);
    }
    return sound;
}

bool examples_may_copy_to(const char *folder) {
    GStatBuf status;
    if (g_lstat(folder, &status) != 0)
        return true;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    return listing && !g_dir_read_name(listing);
}

bool examples_copy(const char *example, const char *folder, GError **error) {
    g_autofree char *shelf = home_folder("examples"), *source = g_build_filename(shelf, example, NULL);
    return copy_folder(source, folder, error);
}
