#include "gis/gdal/raster_parts.h"

bool raster_refuse(char **why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    *why = g_utf8_make_valid(text, -1);
    return false;
}

void description_add_text(GVariantBuilder *description, const char *key, const char *text) {
    if (text && *text)
        g_variant_builder_add(description, "{sv}", key, g_variant_new_take_string(g_utf8_make_valid(text, -1)));
}

void description_add_numbers(GVariantBuilder *description, const char *key, const double *numbers, size_t count) {
    g_variant_builder_add(description, "{sv}", key,
                          g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, numbers, count, sizeof(double)));
}

void description_add_crs(GVariantBuilder *description, OGRSpatialReferenceH crs) {
    GStringChunk *texts = g_string_chunk_new(1);
    description_add_text(description, "crs", features_crs_text(crs, texts));
    g_string_chunk_free(texts);
}
