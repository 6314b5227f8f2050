/* The tables that a model took from one file, answer or layer. The store keeps what was read of them in place of the
 * whole: their headings and units, and the cells of the columns that were read, each with its line. */
#ifndef TABLES_EXTRACT_H
#define TABLES_EXTRACT_H

#include "tables/table.h"

typedef struct Extract Extract;

Extract *extract_new(void);
/* It has those tables that come before any damage. `origin` outlives it. */
Extract *extract_read(GBytes *bytes, const char *origin);
void extract_free(Extract *extract);

/* `identity` stands for all the keys that chose the table's rows. It takes the reference. */
void extract_add(Extract *extract, const char *identity, Table *table);
/* Both give a table that the extract owns, or NULL: the one of this grid, or the one that best serves these columns. */
Table *extract_find(const Extract *extract, const char *identity, const Grid *grid);
Table *extract_seek(const Extract *extract, const char *identity, const char *const *columns, size_t count);

/* Whether one of the tables was all that its source holds, and was read in full. */
bool extract_is_whole(const Extract *extract);
GBytes *extract_write(const Extract *extract);

#endif
