/* Time zones as models and data files name them. */
#ifndef TABLES_ZONES_H
#define TABLES_ZONES_H

#include <glib.h>

#include "kernel/time.h"

/* `+03:00`, `UTC` or `Europe/Oslo`; otherwise NULL. Free it with g_time_zone_unref(). */
GTimeZone *zones_find(const char *name);
/* The same for a name in a file, which may also be `GMT-5`, or a short name that has one meaning, such as `MSK`. */
GTimeZone *zones_find_stated(const char *name);
/* Whether it is a zone's short name, be it one with several meanings, as `CST` is. */
bool zones_is_short_name(const char *name);
/* The name of a zone in a heading such as `Time (UTC+1)` or `time_utc`, to g_free(); or NULL. Of `CET/CEST` it is all.
 */
char *zones_in_heading(const char *heading);

#endif
