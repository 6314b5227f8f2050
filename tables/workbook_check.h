/* Checks a workbook that has just been written. */
#ifndef TABLES_WORKBOOK_CHECK_H
#define TABLES_WORKBOOK_CHECK_H

#include <stdbool.h>

/* Whether each part of the archive, all of which are XML, goes on to close its first element. */
bool workbook_is_whole(const char *path);

#endif
