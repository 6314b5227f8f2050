#include "model/data/gridded_files.h"

#include <glob.h>

#include "base/confinement.h"
#include "model/data/placeholder.h"
#include "tables/samples.h"

enum { MOST_FILES = 50000 };

bool gridded_is_named(const Node *data) {
    const Node *file = node_get(data, "file");
    return node_get(data, "variable") ||
           (file && file->text && (g_str_has_suffix(file->text, ".nc") || g_str_has_suffix(file->text, ".nc4")));
}

static void spell_node(GString *spelling, const Node *node, const char *row_name) {
    if (node->kind == NODE_SCALAR)
        g_string_append_printf(spelling, "%zu:%s", strlen(node->text), node->text);
    for (uint32_t i = 0; node->kind != NODE_SCALAR && i < node->count; i++)
        spell_node(g_string_append(spelling, node->kind == NODE_MAP ? node->keys[i]->text : "-"), node->items[i],
                   row_name);
    if (row_name && placeholder_is_in(node))
        g_string_append_printf(spelling, "{%s}", row_name);
}

static char *spell_keys(const Node *data, const char *row_name) {
    const Node *file = node_get(data, "file");
    GString *spelling = g_string_new(file ? file->where.file : NULL);
    for (const char *const *key = (const char *const[]){"file", "as_written", RASTER_SOURCE_KEYS, NULL}; *key; key++)
        if (node_get(data, *key))
            spell_node(g_string_append(g_string_append_c(spelling, '\n'), *key), node_get(data, *key), row_name);
    return g_string_free(spelling, FALSE);
}

static int compare_paths(const void *a, const void *b) { return path_compare(*(char *const *)a, *(char *const *)b); }

/* Only `*` stands for something. */
static char *escape_pattern(const char *text, bool has_stars) {
    GString *pattern = g_string_new("");
    for (; *text; text++)
        g_string_append_c(
            strchr("\\?[", *text) || (*text == '*' && !has_stars) ? g_string_append_c(pattern, '\\') : pattern, *text);
    return g_string_free(pattern, FALSE);
}

/* The names, each with a NUL after it. */
static GBytes *list_matches(const Archive *archive, const char *pattern) {
    g_autofree char *fixed = g_strndup(pattern, strcspn(pattern, "*"));
    char *slash = strrchr(fixed, '/');
    *(slash ? slash + 1 : fixed) = '\0';
    g_autofree char *folder = archive_real_path(archive, *fixed ? fixed : ".");
    g_autofree char *start = g_strconcat(folder, g_str_has_suffix(folder, "/") ? "" : "/", NULL);
    g_autofree char *head = escape_pattern(start, false), *tail = escape_pattern(pattern + strlen(fixed), true);
    g_autofree char *whole = g_strconcat(head, tail, NULL);
    GString *names = g_string_new("");
    glob_t found = {0};
    if (glob(whole, GLOB_NOSORT, NULL, &found) == 0)
        qsort((void *)found.gl_pathv, found.gl_pathc, sizeof(char *), compare_paths);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (confinement_may_read(found.gl_pathv[i], NULL))
            g_string_append_printf(names, "%s%s%c", fixed, found.gl_pathv[i] + strlen(start), '\0');
    globfree(&found);
    return g_string_free_to_bytes(names);
}

/* The archive keeps the list, so that a stored run meets the same files. */
static bool add_paths(Model *model, const Node *name, GPtrArray *paths) {
    const char *path = archive_resolve(model->archive, name->where.file, name->text);
    if (!strchr(name->text, '*')) {
        g_ptr_array_add(paths, (char *)path);
        return true;
    }
    g_autofree char *memo = g_strconcat(ARCHIVE_EXTRACT "files:", path, NULL);
    if (!archive_recall(model->archive, memo)) {
        g_autoptr(GBytes) found = list_matches(model->archive, path);
        archive_remember(model->archive, memo, found);
    }
    size_t size = 0;
    const char *names = g_bytes_get_data(archive_recall(model->archive, memo), &size);
    for (size_t at = 0; at < size; at += strlen(names + at) + 1)
        g_ptr_array_add(paths, arena_string(model->arena, names + at));
    return size || diagnostics_error(model->diagnostics, name->where, "no file matches '%s'", path);
}

static bool list_paths(Model *model, const Node *file, const char *row_name, GriddedSource *source, GPtrArray *paths) {
    bool is_list = file->kind == NODE_LIST;
    uint32_t count = is_list ? file->count : 1;
    for (uint32_t i = 0; i < count; i++) {
        const Node *name = placeholder_fill(model, is_list ? file->items[i] : file, row_name, "'file'");
        if (!name || !add_paths(model, name, paths))
            return false;
        const char *path = archive_resolve(model->archive, name->where.file, name->text);
        if (i == 0)
            source->origin = arena_string(model->arena, path);
        else if (i + 1 == count)
            source->origin = arena_printf(model->arena, "%s %s %s", source->origin, count == 2 ? "and" : "to", path);
    }
    if (paths->len > MOST_FILES)
        return diagnostics_error(model->diagnostics, file->where, "these are more than the limit of %d files",
                                 MOST_FILES);
    return paths->len || diagnostics_error(model->diagnostics, file->where, "'file' lists no files");
}

static bool lie_alike(const RasterLayout *a, const RasterLayout *b) {
    return a->rows == b->rows && a->columns == b->columns && a->axis_metres == b->axis_metres &&
           g_strcmp0(a->crs, b->crs) == 0 && a->x_edges && b->x_edges &&
           memcmp(a->x_edges, b->x_edges, (a->columns + 1) * sizeof(double)) == 0 &&
           memcmp(a->y_edges, b->y_edges, (a->rows + 1) * sizeof(double)) == 0;
}

static bool open_files(Model *model, const GPtrArray *paths, GriddedSource *source) {
    GriddedFile *files = ARENA_NEW(model->arena, GriddedFile, paths->len);
    g_autoptr(GString) key = g_string_new(source->keys.identity);
    g_string_append_printf(key, "\n%d %d ", source->keys.partial, source->keys.takes_usual_codes);
    for (GriddedFile *each = files; each < files + paths->len; each++) {
        each->path = paths->pdata[each - files];
        if (!(each->file = raster_source_open(model, &source->keys, each->path, source->where)))
            return false;
        const RasterLayout *layout = raster_file_layout(each->file);
        each->map = each > files && lie_alike(layout, raster_file_layout(each[-1].file))
                        ? each[-1].map
                        : raster_source_map(model, &source->keys, each->file, each->path, source->where);
        if (!each->map)
            return false;
        if ((source->time_count += layout->times) > SAMPLES_MOST)
            return diagnostics_error(model->diagnostics, source->where, "%s has more than the limit of %d times",
                                     source->origin, SAMPLES_MOST);
        g_string_append(key, raster_file_key(each->file));
    }
    source->files = files;
    source->file_count = paths->len;
    source->key = arena_own(model->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, key->str, -1), g_free);
    return true;
}

static bool read_source(Model *model, const Node *data, const char *row_name, GriddedSource *source) {
    const Node *file = node_get(data, "file");
    if (!file)
        return diagnostics_error(model->diagnostics, data->where, "data with a 'variable' needs the key 'file'");
    source->where = file->where;
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    if (!raster_keys_read(model, data, row_name, &source->keys) || !list_paths(model, file, row_name, source, paths))
        return false;
    source->keys.request.over_time = true;
    return open_files(model, paths, source);
}

const GriddedSource *gridded_source(Model *model, const Node *data, const char *row_name) {
    GHashTable *sources = rasters_of(model)->series;
    g_autofree char *spelling = spell_keys(data, row_name);
    if (g_hash_table_contains(sources, spelling))
        return g_hash_table_lookup(sources, spelling);
    GriddedSource *source = ARENA_NEW(model->arena, GriddedSource, 1);
    source->spelling = spelling;
    source = read_source(model, data, row_name, source) ? source : NULL;
    g_hash_table_insert(sources, g_steal_pointer(&spelling), source);
    return source;
}

static void add_place(Model *model, GHashTable *places, const TreeObject *object, const Node *data) {
    Geometry *geometry = gridded_is_named(data) ? space_geometry(model->space, object->index) : NULL;
    if (!geometry)
        return;
    g_autofree char *spelling = spell_keys(data, placeholder_row_name(object));
    if (!g_hash_table_contains(places, spelling))
        g_hash_table_insert(places, g_strdup(spelling), arena_pointers(model->arena));
    g_ptr_array_add(g_hash_table_lookup(places, spelling), geometry);
}

const GPtrArray *gridded_places(Model *model, const GriddedSource *source) {
    Rasters *rasters = rasters_of(model);
    if (!rasters->series_places) {
        rasters->series_places = arena_table(model->arena, g_str_hash, g_str_equal, g_free);
        for (uint32_t i = 0; i < model->tree.objects.count; i++) {
            const TreeObject *object = model->tree.objects.items[i];
            for (uint32_t k = 0; k < object->resources.count; k++)
                if (!object->resources.items[k].setting)
                    add_place(model, rasters->series_places, object, node_get(object->resources.items[k].spec, "data"));
        }
    }
    const GPtrArray *places = g_hash_table_lookup(rasters->series_places, source->spelling);
    return places ? places : arena_pointers(model->arena);
}
