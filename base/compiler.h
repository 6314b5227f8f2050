/* Compiles C into a shared library, keeps it in the user's cache and loads it. */
#ifndef BASE_COMPILER_H
#define BASE_COMPILER_H

#include "base/diagnostics.h"

/* The address of `symbol` in a module: a `.so`, or a `.c` with the files that it includes, all read through the
 * archive. The library stays loaded. On NULL the errors are reported, the compiler's at their own lines and the others
 * at `where`. A store's module is neither compiled nor loaded unless it is trusted (base/trust.h). */
const void *compiler_load_module(Archive *archive, Diagnostics *diagnostics, const char *path, Location where,
                                 const char *symbol);

/* A NativeCompiler's `load` (kernel/run.h), which needs no context. It fails quietly, since the VM can serve. */
const void *compiler_load_source(void *context, const char *source, const char *symbol, bool only_if_cached);

#endif
