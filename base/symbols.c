#include "base/symbols.h"

#include <dlfcn.h>
#include <string.h>

bool symbols_load(const char *library, const Symbol *symbols, size_t count, void *functions) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    for (size_t i = 0; i < count; i++) {
        void *address = handle ? dlsym(handle, symbols[i].name) : NULL;
        if (!address)
            return false;
        memcpy((char *)functions + symbols[i].offset, (const void *)&address, sizeof address);
    }
    return true;
}
