/* A space's GEOS context, its locks, and the cause of its last failure. */
#include "gis/internal.h"

static void keep_geos_message(const char *message, void *context) {
    Space *space = context;
    const char *after_class = strstr(message, "Exception: ");
    g_free(space->geos_message);
    space->geos_message = g_strchomp(g_utf8_make_valid(after_class ? strchr(after_class, ' ') + 1 : message, -1));
    space->geos_message[0] = g_ascii_tolower(space->geos_message[0]);
}

GEOSContextHandle_t space_geos(Space *space) {
    if (!space->geos) {
        space->geos = libgeos()->GEOS_init_r();
        libgeos()->GEOSContext_setErrorMessageHandler_r(space->geos, keep_geos_message, space);
    }
    return space->geos;
}

bool space_fail(Space *space, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *why = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_free(space->failure);
    space->failure = why;
    return false;
}

bool space_fail_in_geos(Space *space) { return space_fail(space, "%.200s", space->geos_message); }

const char *space_failure(const Space *space) { return space->failure; }

void space_lock_original(const Space *space) {
    if (space->original)
        pthread_mutex_lock(space->lock);
}

void space_unlock_original(const Space *space) {
    if (space->original)
        pthread_mutex_unlock(space->lock);
}

static pthread_mutex_t wkt_lock = PTHREAD_MUTEX_INITIALIZER;

void space_lock_wkt(void) { pthread_mutex_lock(&wkt_lock); }

void space_unlock_wkt(void) { pthread_mutex_unlock(&wkt_lock); }
