#include <cpl_conv.h>
#include <cpl_http.h>
#include <cpl_vsi.h>

#include "gis/gdal/parts.h"

static void keep_error(CPLErr level, CPLErrorNum number G_GNUC_UNUSED, const char *message) {
    Visit *visit = CPLGetErrorHandlerUserData();
    if (level < CE_Failure || visit->error)
        return;
    g_autofree char *text = g_utf8_make_valid(message, (gssize)strcspn(message, "\n"));
    GString *error = g_string_new(text);
    g_string_replace(error, visit->stem, "", 0);
    visit->error = g_string_free(error, FALSE);
}

/* A GeoJSON file can give its CRS as a link. */
static CPLHTTPResult *refuse_fetch(const char *url G_GNUC_UNUSED, CSLConstList options G_GNUC_UNUSED,
                                   GDALProgressFunc progress G_GNUC_UNUSED, void *progress_context G_GNUC_UNUSED,
                                   CPLHTTPFetchWriteFunc write G_GNUC_UNUSED, void *write_context G_GNUC_UNUSED,
                                   void *context G_GNUC_UNUSED) {
    CPLError(CE_Failure, CPLE_AppDefined, "it refers to the network, which Situ does not follow");
    CPLHTTPResult *result = CPLCalloc(1, sizeof *result);
    result->nStatus = 1;
    return result;
}

void visit_begin(Visit *visit) {
    /* GDAL's files in memory are shared by all threads, so no name is used twice. */
    g_autofree char *unique = g_uuid_string_random();
    *visit = (Visit){.stem = g_strconcat("/vsimem/", unique, NULL), .paths = g_ptr_array_new_with_free_func(g_free)};
    CPLPushErrorHandlerEx(keep_error, visit);
    CPLHTTPPushFetchCallback(refuse_fetch, NULL);
}

const char *visit_lend(Visit *visit, const char *extension, GBytes *bytes) {
    char *path = g_strconcat(visit->stem, extension, NULL);
    gsize size = 0;
    GByte *data = (GByte *)g_bytes_get_data(bytes, &size);
    VSIFCloseL(VSIFileFromMemBuffer(path, data, size, FALSE));
    g_ptr_array_add(visit->paths, path);
    return path;
}

void visit_end(Visit *visit) {
    for (guint i = 0; i < visit->paths->len; i++)
        VSIUnlink(visit->paths->pdata[i]);
    CPLHTTPPopFetchCallback();
    CPLPopErrorHandler();
    g_ptr_array_unref(visit->paths);
    g_free(visit->stem);
    g_free(visit->error);
}
