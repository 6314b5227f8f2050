/* What the readers of a layer's attributes share. */
#include <math.h>

#include "gis/layer_content.h"

enum { MOST_CELLS = 200000000, MOST_WKB_BYTES = 1 << 30 };

const char *features_number_text(double number, bool single, char text[CELL_SIZE]) {
    for (int digits = single ? 6 : 15; digits <= 17; digits++) {
        g_snprintf(text, CELL_SIZE, "%.*g", digits, number);
        double back = g_ascii_strtod(text, NULL);
        if (single ? (float)back == (float)number : back == number)
            break;
    }
    return isnan(number) ? "" : text;
}

bool features_have_room(const LayerContent *content, int64_t features, char **why) {
    if (features <= LAYER_MOST_FEATURES && features * content->columns->len <= MOST_CELLS &&
        content->wkb->len <= MOST_WKB_BYTES)
        return true;
    *why = g_strdup_printf("it is over the limit of %d features, %d attribute values or %d MiB of geometry",
                           LAYER_MOST_FEATURES, MOST_CELLS, MOST_WKB_BYTES >> 20);
    return false;
}
