/* Reads the store's public tables and views as they are, for what belongs to one run. */
#ifndef DB_STORE_VIEWS_H
#define DB_STORE_VIEWS_H

#include "db/store/store.h"

typedef struct {
    const char *column;
    const char *text; /* or NULL. A whole number of more than 15 digits is text too */
    double number;    /* NaN if it has a text, or is NULL */
} ViewCell;

/* The cells last for the call. `index` counts the view's rows from 0. */
typedef void (*ViewRowTaker)(void *context, const char *view, size_t index, const ViewCell *cells, int count);

/* Gives the run's row of `runs`, its `scores`, the views of its study and those of its analyses, in that order. */
bool store_read_views(Store *store, int64_t run, ViewRowTaker take, void *context);

#endif
