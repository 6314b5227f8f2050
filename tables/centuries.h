/* The centuries of years that are written with two digits. */
#ifndef TABLES_CENTURIES_H
#define TABLES_CENTURIES_H

#include <stddef.h>

/* Turns years from 0 to 99 into whole ones, so that the record has no jump of a century, and lies as near as it can to
 * the years from `from` to `to`. A negative year is none, and stays. */
void centuries_assign(int *years, size_t count, int from, int to);

#endif
