#include "engine/search/minimizers.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#define NLOPT_SYMBOL(name) {"libnlopt.so.0", #name, offsetof(Minimizers, name)},

situ_status minimizers_load(const EngineHost *host, Minimizers *minimizers) {
    static const struct {
        const char *library, *name;
        size_t offset;
    } symbols[] = {NLOPT_FUNCTIONS(NLOPT_SYMBOL){"libcminpack.so.1", "lmder", offsetof(Minimizers, lmder)}};
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        void *library = dlopen(symbols[i].library, RTLD_NOW | RTLD_LOCAL);
        void *address = library ? dlsym(library, symbols[i].name) : NULL;
        if (!address)
            return host_fail(host, SITU_FAILED, "a search needs NLopt and cminpack: %s", dlerror());
        memcpy((char *)minimizers + symbols[i].offset, (const void *)&address, sizeof address);
    }
    return SITU_OK;
}
