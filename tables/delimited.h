/* A file of delimited text as people save it: finds its heading and separator, and splits it once. */
#ifndef TABLES_DELIMITED_H
#define TABLES_DELIMITED_H

#include "base/diagnostics.h"
#include "tables/layout.h"

typedef struct Delimited Delimited;

typedef struct {
    GridKind kind;              /* a GRID_SHEET is a sheet that was written out with tabs */
    const char *path;           /* it outlives the file */
    const char *encoding;       /* NULL for UTF-8 */
    char separator;             /* 0 for whichever of a comma, a semicolon and a tab the heading has */
    Location where;             /* what named it, with no file if that was the command line */
    bool has_units_in_headings; /* `level` finds `level (m)` too */
} DelimitedSource;

/* `bytes` have a NUL after them. NULL after reporting. */
Delimited *delimited_new(Diagnostics *diagnostics, DelimitedSource source, GBytes *bytes);
void delimited_free(Delimited *file);

/* The grid under the heading that has these columns. If there is none, it is the likeliest heading alone, from which to
 * tell what is missing. The file owns it. NULL after reporting. */
Grid *delimited_grid(Delimited *file, Diagnostics *diagnostics, Wanted wanted);

typedef enum { HOLDS_NOTHING, HOLDS_HEADING, HOLDS_NUMBERS } Holding;

/* Whether the file has a heading with these columns, and numbers or dates just under it, as a legend has not. */
Holding delimited_holds(Delimited *file, Wanted wanted);

#endif
