#include "base/home.h"

#include <dlfcn.h>
#include <glib.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>

/* The file that holds this code, which is the shared library or else the program. NULL if it is unknown. */
static char *find_own_file(void) {
    static const char marker = 0;
    Dl_info symbol;
    struct link_map *object = NULL;
    char folder[PATH_MAX];
    if (!dladdr1(&marker, &symbol, (void **)&object, RTLD_DL_LINKMAP) || !*object->l_name)
        return g_file_read_link("/proc/self/exe", NULL);
    /* The library's name may be relative to a directory that the host has left since. Its origin is absolute. */
    if (dlinfo(object, RTLD_DI_ORIGIN, folder) != 0)
        return NULL;
    g_autofree char *name = g_path_get_basename(object->l_name), *path = g_build_filename(folder, name, NULL);
    return realpath(path, NULL);
}

static char *find_prefix(void) {
    g_autofree char *file = find_own_file();
    g_autofree char *folder = g_path_get_dirname(file ? file : "/usr/bin/situ");
    g_autofree char *share = g_build_filename(folder, "share", "situ", NULL);
    return g_file_test(share, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&folder) : g_path_get_dirname(folder);
}

char *home_folder(const char *name) {
    g_autofree char *prefix = find_prefix();
    return g_build_filename(prefix, "share", "situ", name, NULL);
}

char *home_shipped_file(const char *name) {
    static const struct {
        const char *folder, *ending;
    } places[] = {{"library", ""}, {"rules", ""}, {"library", ".yaml"}, {"rules", ".clp"}};
    g_autofree char *share = home_folder(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_strconcat(share, "/", places[i].folder, "/", name, places[i].ending, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return g_build_filename(share, "library", name, NULL);
}

char *home_gdal_plugin(void) {
    g_autofree char *prefix = find_prefix();
    return g_build_filename(prefix, "lib", "situ", "situ-gdal.so", NULL);
}
