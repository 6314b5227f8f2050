#include "tables/zip.h"

#include <minizip/unzip.h>
#include <stdbool.h>
#include <stdio.h>

enum { ANY_LETTER_CASE = 2 };

static void *open_bytes(void *zip, G_GNUC_UNUSED const void *name, G_GNUC_UNUSED int mode) {
    return fmemopen((void *)g_bytes_get_data(zip, NULL), g_bytes_get_size(zip), "r");
}

static GBytes *read_current(unzFile file, size_t limit, char **why) {
    unz_file_info64 info;
    bool opened =
        unzGetCurrentFileInfo64(file, &info, NULL, 0, NULL, 0, NULL, 0) == UNZ_OK && unzOpenCurrentFile(file) == UNZ_OK;
    if (opened && info.uncompressed_size > limit) {
        *why = g_strdup_printf("it unpacks to more than the limit of %zu MiB", limit >> 20);
        return NULL;
    }
    size_t size = opened ? info.uncompressed_size : 0;
    g_autofree char *bytes = g_malloc(size + 1);
    /* Closing checks the checksum. */
    if (opened && unzReadCurrentFile(file, bytes, size) == (int)size && unzCloseCurrentFile(file) == UNZ_OK)
        return g_bytes_new_take(g_steal_pointer(&bytes), size);
    *why = g_strdup("it is damaged");
    return NULL;
}

GBytes *zip_read_member(GBytes *zip, const char *member, size_t limit, char **why) {
    zlib_filefunc64_def stream;
    fill_fopen64_filefunc(&stream);
    stream.zopen64_file = open_bytes;
    stream.opaque = zip;
    unzFile file = unzOpen2_64("", &stream);
    if (!file)
        return NULL;
    GBytes *bytes = unzLocateFile(file, member, ANY_LETTER_CASE) == UNZ_OK ? read_current(file, limit, why) : NULL;
    unzClose(file);
    return bytes;
}
