#include "tables/workbook_check.h"

#include <glib.h>
#include <minizip/unzip.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16, TAIL_BYTES = 256 };

/* The first element follows the XML declaration. */
static char *closing_tag(const char *head) {
    const char *root = *head ? strchr(head + 1, '<') : NULL;
    return root ? g_strdup_printf("</%.*s>", (int)strcspn(root + 1, " >"), root + 1) : NULL;
}

static bool part_is_whole(unzFile zip) {
    if (unzOpenCurrentFile(zip) != UNZ_OK)
        return false;
    g_autoptr(GString) tail = g_string_new(NULL);
    g_autofree char *block = g_malloc(BLOCK_BYTES), *closing = NULL;
    int size = 0;
    while ((size = unzReadCurrentFile(zip, block, BLOCK_BYTES)) > 0) {
        g_string_erase(tail, 0, (gssize)(tail->len - MIN(tail->len, TAIL_BYTES)));
        g_string_append_len(tail, block, size);
        closing = closing ? closing : closing_tag(tail->str);
    }
    return unzCloseCurrentFile(zip) == UNZ_OK && size == 0 && closing &&
           g_str_has_suffix(g_strchomp(tail->str), closing);
}

bool workbook_is_whole(const char *path) {
    unzFile zip = unzOpen64(path);
    if (!zip)
        return false;
    int code = unzGoToFirstFile(zip);
    while (code == UNZ_OK && part_is_whole(zip))
        code = unzGoToNextFile(zip);
    unzClose(zip);
    return code == UNZ_END_OF_LIST_OF_FILE;
}
