#include "gis/raster_file.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/confinement.h"
#include "gis/plugin.h"

struct RasterFile {
    Archive *archive;
    const char *path;
    RasterRequest request;
    char *key;
    GVariant *description; /* which the layout points into */
    RasterLayout layout;
    const RasterDriver *driver;
    RasterReader *reader; /* or NULL */
    pid_t opened_by;
};

/* After a fork the reader shares its place in the file with the parent's, so it is left alone. */
static void disown_inherited_reader(RasterFile *file) {
    if (file->reader && file->opened_by != getpid())
        file->reader = NULL;
}

void raster_file_close(RasterFile *file) {
    disown_inherited_reader(file);
    if (file->reader)
        file->driver->close(g_steal_pointer(&file->reader));
}

void raster_file_free(RasterFile *file) {
    raster_file_close(file);
    g_clear_pointer(&file->description, g_variant_unref);
    g_free(file->key);
    g_free(file);
}

/* GDAL also opens files that lie beside a grid and are named after it, and any of those may be a link. */
static bool may_read_with_companions(const char *path, char **why) {
    if (!confinement_is_on())
        return true;
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *stem = g_strdup_printf("%.*s.", (int)strcspn(name, "."), name);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *other; entries && (other = g_dir_read_name(entries));) {
        g_autofree char *beside = g_build_filename(folder, other, NULL);
        if (g_str_has_prefix(other, stem) && g_file_test(beside, G_FILE_TEST_IS_SYMLINK) &&
            !confinement_may_read(beside, why))
            return false;
    }
    return confinement_may_read(path, why);
}

/* Gives the description, to unref. GDAL gets only the plain path of a file on this machine. */
static GVariant *open_reader(RasterFile *file, char **why) {
    g_autofree char *written = archive_real_path(file->archive, file->path);
    g_autofree char *real = realpath(written, NULL);
    const Plugin *plugin = real && may_read_with_companions(real, why) ? plugin_load(why) : NULL;
    GVariant *description = NULL;
    if (!real)
        *why = g_strdup("it is gone");
    if (!plugin)
        return NULL;
    file->driver = plugin->rasters;
    file->reader = file->driver->open(real, &file->request, &description, why);
    file->opened_by = getpid();
    return description;
}

static const double *numbers_at(GVariant *description, const char *key, size_t count) {
    g_autoptr(GVariant) field = g_variant_lookup_value(description, key, G_VARIANT_TYPE("ad"));
    size_t found = 0;
    const double *numbers = field ? g_variant_get_fixed_array(field, &found, sizeof(double)) : NULL;
    return found == count ? numbers : NULL;
}

static const char *text_at(GVariant *description, const char *key) {
    const char *text = NULL;
    return g_variant_lookup(description, key, "&s", &text) ? text : NULL;
}

static uint32_t count_at(const double *numbers, size_t index) {
    return numbers && numbers[index] >= 0 ? (uint32_t)MIN(numbers[index], RASTER_MOST_TIMES) : 0;
}

static bool read_layout(GVariant *description, bool over_time, RasterLayout *layout) {
    const double *size = numbers_at(description, "size", 3), *block = numbers_at(description, "block", 3);
    const double *metres = numbers_at(description, "axis_metres", 1);
    size_t times = count_at(size, 0), rows = count_at(size, 1), columns = count_at(size, 2);
    *layout = (RasterLayout){.times = times,
                             .rows = rows,
                             .columns = columns,
                             .block_times = count_at(block, 0),
                             .block_rows = count_at(block, 1),
                             .block_columns = count_at(block, 2),
                             .crs = text_at(description, "crs"),
                             .unit = text_at(description, "unit"),
                             .transform = numbers_at(description, "transform", 6),
                             .x_edges = numbers_at(description, "x_edges", columns + 1),
                             .y_edges = numbers_at(description, "y_edges", rows + 1),
                             .axis_metres = metres ? *metres : 0,
                             .time_units = text_at(description, "time_units"),
                             .calendar = text_at(description, "calendar"),
                             .stamps = numbers_at(description, "stamps", times),
                             .bounds = numbers_at(description, "bounds", 2 * times)};
    return times && rows && columns && (layout->transform || (layout->x_edges && layout->y_edges)) &&
           (layout->stamps || !over_time);
}

static char *name_request(const char *path, RasterRequest request) {
    GString *name = g_string_new(ARCHIVE_EXTRACT "layout:");
    g_string_append_printf(name, "%s\n%s\n%d %d", path, request.variable ? request.variable : "", request.band,
                           request.over_time);
    for (size_t i = 0; i < request.level_count; i++)
        g_string_append_printf(name, "\n%s=%.17g", request.levels[i].dimension, request.levels[i].coordinate);
    return g_string_free(name, FALSE);
}

static void add_bytes(GChecksum *checksum, GBytes *bytes) {
    g_checksum_update(checksum, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

static bool refuse_lost(char **why) {
    *why = g_strdup("it is gone or has changed, and the store holds only what the run took from it; " ARCHIVE_ADVICE);
    return false;
}

static bool describe(RasterFile *file, char **why) {
    Archive *archive = file->archive;
    g_autofree char *name = name_request(file->path, file->request);
    if (!archive_recall(archive, name)) {
        if (archive_recall(archive, file->path) ? !archive_stamp_holds(archive, file->path) && !refuse_lost(why)
                                                : !archive_stamp(archive, file->path, why))
            return false;
        g_autoptr(GVariant) fresh = open_reader(file, why);
        if (!fresh)
            return false;
        g_autoptr(GBytes) bytes = g_variant_get_data_as_bytes(fresh);
        archive_remember(archive, name, bytes);
    }
    GBytes *kept = archive_recall(archive, name), *stamp = archive_recall(archive, file->path);
    file->description = g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE_VARDICT, kept, FALSE));
    if (!stamp || !read_layout(file->description, file->request.over_time, &file->layout)) {
        *why = g_strdup("what the store holds of it is damaged");
        return false;
    }
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)name, (gssize)strlen(name) + 1);
    add_bytes(checksum, stamp);
    add_bytes(checksum, kept);
    file->key = g_strdup(g_checksum_get_string(checksum));
    return true;
}

RasterFile *raster_file_new(Archive *archive, const char *path, RasterRequest request, char **why) {
    RasterFile *file = g_new(RasterFile, 1);
    *file = (RasterFile){.archive = archive, .path = path, .request = request};
    if (!describe(file, why))
        g_clear_pointer(&file, raster_file_free);
    return file;
}

const RasterLayout *raster_file_layout(const RasterFile *file) { return &file->layout; }

const char *raster_file_key(const RasterFile *file) { return file->key; }

bool raster_file_read(RasterFile *file, RasterWindow window, double *cells, char **why) {
    disown_inherited_reader(file);
    if (!file->reader) {
        if (!archive_stamp_holds(file->archive, file->path))
            return refuse_lost(why);
        g_autoptr(GVariant) description = open_reader(file, why);
        if (!description)
            return false;
    }
    return file->driver->read(file->reader, window, cells, why);
}
