#include "base/version.h"

#include <glib.h>

/* The Makefile defines it. */
extern const char version_engine_hash[];

char *version_build_id(void) { return g_strdup(version_engine_hash); }
