/* The functions of a library that is loaded only when it is needed. */
#ifndef BASE_SYMBOLS_H
#define BASE_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *name;
    size_t offset; /* of its pointer in the caller's struct */
} Symbol;

/* Fills the struct. The library stays loaded. On false, dlerror() says why. */
bool symbols_load(const char *library, const Symbol *symbols, size_t count, void *functions);

#endif
