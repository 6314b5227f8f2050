#include "gis/layer.h"

#include <glib/gstdio.h>
#include <stdlib.h>

#include "gis/internal.h"
#include "gis/layer_content.h"

#define LARGEST_FILE ((size_t)900 << 20) /* the store may keep all its shapes, and SQLite takes 1e9 bytes in a row */

typedef struct {
    const char *driver;
    const char *extensions[LAYER_MOST_FILES]; /* the main file's, then its sidecars' */
    int required;                             /* how many of them must be there */
} Format;

static const Format formats[] = {
    {"GPKG", {".gpkg"}, 1},
    {"GeoJSON", {".geojson"}, 1},
    {"GeoJSON", {".json"}, 1},
    {"ESRI Shapefile", {".shp", ".shx", ".dbf", ".prj", ".cpg"}, 3},
};

struct Layer {
    char *failure; /* kept, so that a bad file too is read once */
    char *key;
    const char *paths[LAYER_MOST_FILES]; /* of the files that were read; the archive owns them */
    bool is_extract;
    LayerContent content;
    Geometry **geometries; /* those asked for so far */
};

static const Format *format_of(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(extension, formats[i].extensions[0]) == 0)
            return &formats[i];
    return NULL;
}

bool layer_is_named(const char *path) { return format_of(path); }

static bool has_bytes(const Archive *archive, const char *path) {
    g_autofree char *real_path = archive_real_path(archive, path);
    GStatBuf status;
    return g_stat(real_path, &status) == 0 && status.st_size > 0;
}

/* The path of the file beside `path` with this extension in either case; NULL if there is none. */
static const char *find_sidecar(Archive *archive, const char *path, const char *extension) {
    g_autofree char *upper = g_ascii_strup(extension, -1);
    const char *spellings[] = {extension, upper};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *name = g_strdup_printf("%.*s%s", (int)(strrchr(path, '.') - path), path, spellings[i]);
        if (archive_recall(archive, name) || has_bytes(archive, name))
            return archive_resolve(archive, NULL, name);
    }
    return NULL;
}

/* SQLite blanks the start of a journal that it no longer needs. */
static bool is_live_log(const char *path) {
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return g_file_test(path, G_FILE_TEST_EXISTS);
    bool is_live = fgetc(file) > 0;
    (void)fclose(file);
    return is_live;
}

/* With either of SQLite's logs beside it, a file's own bytes are not the database. They lie beside a link's target. */
static bool check_logs(const Archive *archive, const char *path, char **why) {
    g_autofree char *named = archive_real_path(archive, path), *target = realpath(named, NULL);
    if (!target)
        return true;
    g_autofree char *log = g_strconcat(target, "-wal", NULL), *journal = g_strconcat(target, "-journal", NULL);
    if (is_live_log(log))
        *why = g_strdup_printf("its latest changes are still in '%s'; close the program that has it open", log);
    else if (is_live_log(journal))
        *why = g_strdup_printf("an edit of it is unfinished, as '%s' shows; close the program that has it open, or, if "
                               "that crashed, run `sqlite3 FILE .tables`, which undoes the edit",
                               journal);
    return !*why;
}

static bool gather_files(Archive *archive, const char *path, const Format *format, LayerFile *files, const char **paths,
                         char **why) {
    if (!archive_recall(archive, path) && !check_logs(archive, path, why))
        return false;
    paths[0] = path;
    files[0] = (LayerFile){format->extensions[0], archive_read(archive, path, LARGEST_FILE, why)};
    for (int i = 1; !*why && i < LAYER_MOST_FILES && format->extensions[i]; i++) {
        const char *extension = format->extensions[i], *file = paths[i] = find_sidecar(archive, path, extension);
        if (!file && i < format->required)
            *why = g_strdup_printf("its '%s' file is missing", extension);
        else if (file)
            files[i] = (LayerFile){extension, archive_read(archive, file, LARGEST_FILE, why)};
    }
    return !*why;
}

/* What the store keeps of a layer's shapes, so it never changes: the crs, where each feature's WKB ends, and the WKB.
 */
#define EXTRACT_FORM "(ayauay)"

/* Between this machine's order of bytes and the stored one, which is little-endian. It takes `value`. */
static GVariant *reorder(GVariant *value) {
    g_autoptr(GVariant) own = g_variant_ref_sink(value);
    return G_BYTE_ORDER == G_LITTLE_ENDIAN ? g_steal_pointer(&own) : g_variant_byteswap(own);
}

/* `asked` has an entry for each feature, which is NULL for one to leave out. The shapes of `earlier`, an extract that
 * another load has left, stay; it may be NULL. */
static GBytes *write_extract(const LayerContent *content, Geometry *const *asked, GBytes *earlier) {
    g_autoptr(GVariant) old =
        earlier ? reorder(g_variant_new_from_bytes(G_VARIANT_TYPE(EXTRACT_FORM), earlier, FALSE)) : NULL;
    g_autoptr(GVariant) old_ends = old ? g_variant_get_child_value(old, 1) : NULL;
    gsize old_count = 0;
    const guint *old_end = old ? g_variant_get_fixed_array(old_ends, &old_count, sizeof(guint)) : NULL;
    g_autoptr(GByteArray) wkb = g_byte_array_new();
    g_autoptr(GArray) ends = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0, start = 0; i < content->wkb_ends->len; i++) {
        guint end = g_array_index(content->wkb_ends, guint, i);
        if (asked[i] || (i < old_count && old_end[i] > (i ? old_end[i - 1] : 0)))
            g_byte_array_append(wkb, content->wkb->data + start, end - start);
        g_array_append_val(ends, wkb->len);
        start = end;
    }
    g_autoptr(GVariant) value =
        reorder(g_variant_new("(^ay@au@ay)", content->crs,
                              g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, ends->data, ends->len, sizeof(guint)),
                              g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, wkb->data, wkb->len, 1)));
    return g_variant_get_data_as_bytes(value);
}

/* The features get no attributes. False if the bytes are damaged. */
static bool read_extract(GBytes *bytes, LayerContent *content) {
    g_autoptr(GVariant) value = reorder(g_variant_new_from_bytes(G_VARIANT_TYPE(EXTRACT_FORM), bytes, FALSE));
    g_autoptr(GVariant) ends = NULL;
    g_autoptr(GVariant) wkb = NULL;
    const char *crs = NULL;
    g_variant_get(value, "(^&ay@au@ay)", &crs, &ends, &wkb);
    gsize count = 0, size = 0;
    const guint *end = g_variant_get_fixed_array(ends, &count, sizeof(guint));
    const guint8 *data = g_variant_get_fixed_array(wkb, &size, 1);
    for (gsize i = 0; i < count; i++)
        if (end[i] > size || (i > 0 && end[i] < end[i - 1]))
            return false;
    content->crs = g_string_chunk_insert(content->texts, crs);
    g_array_append_vals(content->wkb_ends, end, (guint)count);
    g_byte_array_append(content->wkb, data, (guint)size);
    return true;
}

static char *extract_name(const Layer *layer) { return g_strconcat(ARCHIVE_EXTRACT "shapes:", layer->key, NULL); }

static bool read_content(Archive *archive, const char *path, LayerRequest *request, Layer *layer, char **why) {
    const Format *format = format_of(path);
    if (!format) {
        *why = g_strdup("the name of a layer's file ends in .gpkg, .shp, .geojson or .json");
        return false;
    }
    request->driver = format->driver;
    if (gather_files(archive, path, format, request->files, layer->paths, why)) {
        if (g_str_equal(format->driver, "GeoJSON") && plain_geojson_read(request->files[0].bytes, &layer->content))
            return true;
        const Plugin *plugin = plugin_load(why);
        return plugin && plugin->read_layer(request, &layer->content, why);
    }
    g_autofree char *name = extract_name(layer);
    GBytes *extract = archive_recall(archive, name);
    return layer->is_extract = extract && read_extract(extract, &layer->content);
}

/* Takes `key`. */
static Layer *layer_new(Space *space, Archive *archive, const char *path, char *key, LayerRequest request,
                        const char *crs) {
    Layer *layer = g_new0(Layer, 1);
    layer->key = key;
    LayerContent *content = &layer->content;
    *content = (LayerContent){.texts = g_string_chunk_new(1 << 16),
                              .columns = g_ptr_array_new(),
                              .cells = g_ptr_array_new(),
                              .wkb = g_byte_array_new(),
                              .wkb_ends = g_array_new(FALSE, FALSE, sizeof(guint))};
    g_autofree char *why = NULL;
    bool read = read_content(archive, path, &request, layer, &why);
    if (crs)
        content->crs = g_string_chunk_insert(content->texts, crs);
    if (!read)
        layer->failure = g_strdup_printf("cannot read the layer '%s': %s", path, why);
    else if (!content->crs)
        layer->failure = g_strdup_printf("the layer '%s' names no CRS; say which it is in with 'crs' beside its "
                                         "'file', such as 'crs: EPSG:32636' or 'crs: local'",
                                         path);
    else if (!frame_find(space, content->crs))
        layer->failure = g_strdup_printf("cannot place the layer '%s': %s%s", path, space->failure,
                                         crs ? "" : " ('crs' beside its 'file' overrides the file's own)");
    layer->geometries = g_new0(Geometry *, layer_feature_count(layer));
    return layer;
}

static void layer_free(void *thing) {
    Layer *layer = thing;
    g_free(layer->geometries);
    g_array_unref(layer->content.wkb_ends);
    g_byte_array_unref(layer->content.wkb);
    g_ptr_array_unref(layer->content.cells);
    g_ptr_array_unref(layer->content.columns);
    g_string_chunk_free(layer->content.texts);
    g_free(layer->failure);
    g_free(layer->key);
    g_free(layer);
}

Layer *layer_open(Space *space, Archive *archive, const char *path, const char *name, const char *crs,
                  const char *encoding) {
    if (!space->layers)
        space->layers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, layer_free);
    g_autofree char *key = g_strjoin("\n", path, name ? name : "", crs ? crs : "", encoding ? encoding : "", NULL);
    Layer *layer = g_hash_table_lookup(space->layers, key);
    if (!layer) {
        layer = layer_new(space, archive, path, g_steal_pointer(&key),
                          (LayerRequest){.name = name, .encoding = encoding}, crs);
        g_hash_table_insert(space->layers, layer->key, layer);
    }
    if (!layer->failure)
        return layer;
    space_fail(space, "%s", layer->failure);
    return NULL;
}

uint32_t layer_column_count(const Layer *layer) { return layer->content.columns->len; }

const char *const *layer_columns(const Layer *layer) { return (const char *const *)layer->content.columns->pdata; }

uint32_t layer_feature_count(const Layer *layer) { return layer->content.wkb_ends->len; }

const char *const *layer_cells(const Layer *layer, uint32_t feature) {
    return (const char *const *)layer->content.cells->pdata + (size_t)feature * layer_column_count(layer);
}

Geometry *layer_geometry(Space *space, Layer *layer, uint32_t feature) {
    const LayerContent *content = &layer->content;
    guint start = feature > 0 ? g_array_index(content->wkb_ends, guint, feature - 1) : 0;
    guint size = g_array_index(content->wkb_ends, guint, feature) - start;
    if (size == 0)
        space_fail(space, "%s",
                   layer->is_extract ? "the store holds only the shapes that the run read; " ARCHIVE_ADVICE
                                     : "the feature has no geometry");
    else if (!layer->geometries[feature])
        layer->geometries[feature] = space_read_wkb(space, content->wkb->data + start, size, content->crs);
    return layer->geometries[feature];
}

const char *layer_key(const Layer *layer) { return layer->key; }

bool layer_is_extract(const Layer *layer) { return layer->is_extract; }

void layer_keep_extract(const Layer *layer, Archive *archive) {
    for (size_t i = 0; i < LAYER_MOST_FILES; i++)
        if (layer->paths[i])
            archive_withhold(archive, layer->paths[i]);
    g_autofree char *name = extract_name(layer);
    archive_keep_extract(archive, name,
                         write_extract(&layer->content, layer->geometries, archive_recall(archive, name)));
}
