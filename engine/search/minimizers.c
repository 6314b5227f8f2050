#include "engine/search/minimizers.h"

#include <dlfcn.h>

#include "base/symbols.h"

#define NLOPT_SYMBOL(name) {#name, offsetof(Minimizers, name)},

situ_status minimizers_load(const EngineHost *host, Minimizers *minimizers) {
    static const Symbol nlopt[] = {NLOPT_FUNCTIONS(NLOPT_SYMBOL)}, cminpack = {"lmder", offsetof(Minimizers, lmder)};
    if (!symbols_load("libnlopt.so.0", nlopt, G_N_ELEMENTS(nlopt), minimizers) ||
        !symbols_load("libcminpack.so.1", &cminpack, 1, minimizers))
        return host_fail(host, SITU_FAILED, "a search needs NLopt and cminpack: %s", dlerror());
    return SITU_OK;
}
