/* Opens a raster by its first bytes, with one of three drivers. None of them follows a file to another place, as the
 * drivers of VRT and of web services would. */
#include <gdal_frmts.h>
#include <stdio.h>

#include "gis/gdal/raster_parts.h"

struct RasterReader {
    Band *band;
    NetcdfVariable *variable;
};

/* Neither libnetcdf nor HDF5 may be used by two threads at once. */
static GMutex lock;

static void begin(Visit *visit) {
    g_mutex_lock(&lock);
    visit_begin(visit);
}

static void end(Visit *visit) {
    visit_end(visit);
    g_mutex_unlock(&lock);
}

static void close_reader(RasterReader *reader) {
    Visit visit;
    begin(&visit);
    g_clear_pointer(&reader->band, band_close);
    g_clear_pointer(&reader->variable, netcdf_close);
    end(&visit);
    g_free(reader);
}

static bool open_either(RasterReader *reader, const char *path, const RasterRequest *request, GVariantBuilder *fields,
                        char **why) {
    char mark[4] = {0};
    FILE *file = fopen(path, "rbe");
    bool has_mark = file && fread(mark, sizeof mark, 1, file) == 1;
    if (file)
        (void)fclose(file);
    bool is_classic = has_mark && memcmp(mark, "CDF", 3) == 0;
    if (is_classic || (has_mark && memcmp(mark, "\x89HDF", 4) == 0)) {
        GDALRegister_netCDF();
        return (reader->variable = netcdf_open(path, is_classic, request, fields, why)) != NULL;
    }
    if (request->variable || request->over_time || request->level_count)
        return raster_refuse(why, "it is not a NetCDF file, which '%s' needs",
                             request->level_count && !request->variable ? "where" : "variable");
    if (has_mark && (memcmp(mark, "\xEF\xBB\xBF", 3) == 0 || memcmp(mark, "\xFF\xFE", 2) == 0))
        return raster_refuse(
            why, "it starts with a byte order mark, which an ASCII grid cannot have; save it as plain ASCII");
    GDALRegister_GTiff();
    GDALRegister_AAIGrid();
    return (reader->band = band_open(path, request, fields, why)) != NULL;
}

static RasterReader *open_reader(const char *path, const RasterRequest *request, GVariant **description, char **why) {
    if (g_str_has_prefix(path, "/vsi")) {
        raster_refuse(why, "GDAL would take a path that starts with /vsi for an address");
        return NULL;
    }
    RasterReader *reader = g_new0(RasterReader, 1);
    g_auto(GVariantBuilder) fields = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE_VARDICT);
    Visit visit;
    begin(&visit);
    bool is_open = open_either(reader, path, request, &fields, why);
    if (!is_open && !*why)
        raster_refuse(why, "it is damaged, or is not a GeoTIFF, an ASCII grid or a NetCDF file");
    end(&visit);
    if (is_open)
        *description = g_variant_ref_sink(g_variant_builder_end(&fields));
    else
        g_clear_pointer(&reader, close_reader);
    return reader;
}

static bool read_window(RasterReader *reader, RasterWindow window, double *cells, char **why) {
    Visit visit;
    begin(&visit);
    bool is_read = reader->band ? band_read(reader->band, window, cells) : netcdf_read(reader->variable, window, cells);
    is_read = (is_read && !visit.error) ||
              raster_refuse(why, "it is damaged: %s", visit.error ? visit.error : "its cells cannot be read");
    end(&visit);
    return is_read;
}

const RasterDriver raster_driver = {open_reader, read_window, close_reader};
