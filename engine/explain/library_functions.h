/* What the functions mean that only the library's parts can call, for the formulas that an explanation shows. */
#ifndef ENGINE_EXPLAIN_LIBRARY_FUNCTIONS_H
#define ENGINE_EXPLAIN_LIBRARY_FUNCTIONS_H

#include "kernel/plan.h"

typedef struct {
    const char *call, *meaning;
} LibraryFunction;

/* The next after `last` that the step's formulas call, or NULL. `last` is NULL for the first. */
const LibraryFunction *library_function_next(const Step *step, const LibraryFunction *last);

#endif
