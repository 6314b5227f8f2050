#include "gis/libgeos.h"

#include <dlfcn.h>
#include <glib.h>
#include <pthread.h>

#include "base/symbols.h"

#define LIBGEOS_SYMBOL(name) {#name, offsetof(Libgeos, name)},

static Libgeos functions;

static void load(void) {
    static const Symbol symbols[] = {LIBGEOS_FUNCTIONS(LIBGEOS_SYMBOL)};
    if (!symbols_load("libgeos_c.so.1", symbols, G_N_ELEMENTS(symbols), &functions))
        g_error("GEOS, which works with geometries, cannot be loaded: %s", dlerror());
}

const Libgeos *libgeos(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return &functions;
}
