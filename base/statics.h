/* The state that a loaded library could keep outside a run: in its static variables, or in the C library's random
 * numbers. */
#ifndef BASE_STATICS_H
#define BASE_STATICS_H

#include <stdbool.h>

/* The writable memory of the library that holds this address, as it was when first asked for; NULL if it has none. It
 * lasts as long as the process, as the library does. */
const void *statics_watch(const void *address);
bool statics_have_changed(const void *statics);

/* The name of a generator such as `rand` that this library takes from another, or NULL. */
const char *statics_find_generator(const void *address);

#endif
