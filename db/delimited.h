/* A file of delimited text as people save it: finds its heading and separator, and splits it once. */
#ifndef DB_DELIMITED_H
#define DB_DELIMITED_H

#include "base/diagnostics.h"
#include "db/grid.h"

typedef struct Delimited Delimited;

/* `bytes` have a NUL after them. `encoding` is NULL for UTF-8. `path` outlives the result, and `where` is what named
 * it, with no file if that was the command line. A GRID_SHEET is a sheet that was written out with tabs. NULL after
 * reporting. */
Delimited *delimited_new(Diagnostics *diagnostics, GridKind kind, const char *path, GBytes *bytes, const char *encoding,
                         Location where);
void delimited_free(Delimited *file);

typedef struct {
    const char *const *names;
    size_t count;
    bool named_rows; /* the first column of `names` holds names, and not numbers or dates */
} Wanted;

/* The grid under the heading that has these columns. If there is none, it is the likeliest heading alone, from which to
 * tell what is missing. The file owns it. NULL after reporting. */
Grid *delimited_grid(Delimited *file, Diagnostics *diagnostics, Wanted wanted);

#endif
