#include "gis/plugin.h"

#include <dlfcn.h>
#include <pthread.h>

#include "base/home.h"

const Plugin *plugin_load(char **why) {
    g_autofree char *path = home_gdal_plugin();
    /* The loader has a lock of its own, but ThreadSanitizer cannot see that one. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    pthread_mutex_unlock(&lock);
    const Plugin *plugin = library ? dlsym(library, "situ_gdal_plugin") : NULL;
    if (!plugin)
        *why = g_strdup_printf("GDAL, which reads layers, projections and workbooks, cannot be loaded: %s", dlerror());
    return plugin;
}
