/* A zip file in memory. */
#ifndef TABLES_ZIP_H
#define TABLES_ZIP_H

#include <glib.h>

/* A member, unpacked. NULL with no cause if there is no such member, or this is no zip file; otherwise `*why` is a
 * cause to g_free(). */
GBytes *zip_read_member(GBytes *zip, const char *member, size_t limit, char **why);

#endif
