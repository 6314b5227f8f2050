/* An export that someone has filled in may have been given back with --answers. A store keeps the answers and not the
 * name of their file, so such a file is known by its rows. */
#ifndef WORKBENCH_EXPORT_GIVEN_ANSWERS_H
#define WORKBENCH_EXPORT_GIVEN_ANSWERS_H

#include "db/store/store.h"

/* Whether a CSV file has a row of a resource for which one of the store's runs has answers, and none of a resource that
 * takes no answers. On false, see store_error(). */
bool given_answers_are_in(Store *store, const char *path, bool *are_in);

#endif
