/* The times in a row of situ_firings, in the forms that firings.sql describes. */
#ifndef DB_STORE_FIRING_OFFSETS_H
#define DB_STORE_FIRING_OFFSETS_H

#include "db/store/firings.h"

enum { FIRING_OFFSETS_SIZE = 20 * FIRINGS_IN_A_CHUNK };

typedef struct {
    Time step;
    int width;
    size_t length; /* of the text */
} FiringOffsets;

/* The times never fall. There are from 1 to FIRINGS_IN_A_CHUNK of them. */
FiringOffsets firing_offsets_spell(const Time *times, size_t count, char text[FIRING_OFFSETS_SIZE]);
/* False if the text is damaged. */
bool firing_offsets_read(FiringOffsets offsets, const char *text, Time first, Time *times, size_t count);

#endif
