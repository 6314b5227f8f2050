/* Reads the model's file and those that it includes, into one root. */
#include "model/tree/private.h"
#include "model/yaml/parsed_files.h"

#include <string.h>

enum { MOST_INCLUDE_DEPTH = 32 };

typedef struct {
    Model *model;
    GHashTable *files; /* from each real path to whether it is still being read */
    GPtrArray *roots;
    GPtrArray *rising; /* the same, each after those that it includes */
} Files;

static bool check_format(Diagnostics *diagnostics, const Node *root, bool required) {
    const Node *format = node_get(root, "situ");
    if (!format && required) {
        diagnostics_error(diagnostics, root->where, "the key 'situ' is missing");
        diagnostics_hint(diagnostics, "a model starts with the line 'situ: 1', which names its format");
    }
    const char *text = format ? node_text(diagnostics, format, "'situ'") : NULL;
    return !text || strcmp(text, "1") == 0 || strcmp(text, "1.0") == 0 ||
           diagnostics_error(diagnostics, format->where, "the format is '%s', but this Situ reads format 1", text);
}

static bool read_file(Files *files, const char *path, Location where, int depth);

static bool read_includes(Files *files, const Node *include, int depth) {
    Diagnostics *diagnostics = files->model->diagnostics;
    bool several = include->kind == NODE_LIST, sound = true;
    for (uint32_t i = 0; i < (several ? include->count : 1); i++) {
        const Node *file = several ? include->items[i] : include;
        const char *name = node_text(diagnostics, file, "a file of 'include'");
        sound &= name && read_file(files, archive_resolve(files->model->archive, file->where.file, name), file->where,
                                   depth + 1);
    }
    return sound;
}

static bool read_file(Files *files, const char *path, Location where, int depth) {
    Model *model = files->model;
    g_autofree char *real_path = archive_real_path(model->archive, path);
    g_autofree char *key = g_canonicalize_filename(real_path, NULL);
    void *being_read = NULL;
    if (g_hash_table_lookup_extended(files->files, key, NULL, &being_read))
        return !being_read ||
               diagnostics_error(model->diagnostics, where, "'%s' includes itself, by way of this line", path);
    if (depth > MOST_INCLUDE_DEPTH)
        return diagnostics_error(model->diagnostics, where, "files include each other deeper than the limit of %d",
                                 MOST_INCLUDE_DEPTH);
    const Node *root = parsed_files_read(model, path, where);
    if (!root || !node_expect(model->diagnostics, root, NODE_MAP, "a model file") ||
        !check_format(model->diagnostics, root, depth == 0))
        return false;
    g_ptr_array_add(files->roots, (Node *)root);
    g_hash_table_insert(files->files, g_strdup(key), (Node *)root);
    const Node *include = node_get(root, "include");
    bool sound = !include || node_is_null(include) || read_includes(files, include, depth);
    g_hash_table_insert(files->files, g_strdup(key), NULL);
    g_ptr_array_add(files->rising, (Node *)root);
    return sound;
}

static void report_twice(Diagnostics *diagnostics, const Node *first, const Node *again) {
    diagnostics_error(diagnostics, again->where, "'%s' is defined twice", again->text);
    diagnostics_hint(diagnostics, "it is also defined at %s:%u", first->where.file, first->where.line);
}

static const Node *join_lists(Model *model, const GPtrArray *lists) {
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (uint32_t i = 0; i < lists->len; i++) {
        const Node *list = lists->pdata[i];
        for (uint32_t k = 0; k < (list->kind == NODE_LIST ? list->count : 1); k++)
            g_ptr_array_add(items, (Node *)(list->kind == NODE_LIST ? list->items[k] : list));
    }
    return node_list(model->arena, (const Node **)items->pdata, items->len, ((const Node *)lists->pdata[0])->where);
}

/* A file's entries override those of the files that it includes, and come after them. */
static const Node *join_overriding(const Files *files, const char *section, const Node *first) {
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) falling = g_ptr_array_new();
    for (uint32_t i = files->rising->len; i-- > 0;) {
        const Node *part = node_get(files->rising->pdata[i], section);
        if (part && !node_is_null(part) && part->kind != NODE_MAP)
            return part; /* its reader reports it */
        for (uint32_t k = part ? node_key_count(part) : 0; k-- > 0;) {
            if (g_hash_table_add(seen, (char *)part->keys[k]->text)) {
                g_ptr_array_add(falling, (Node *)part->keys[k]);
                g_ptr_array_add(falling, (Node *)part->items[k]);
            }
        }
    }
    for (uint32_t i = falling->len; i > 0; i -= 2) {
        g_ptr_array_add(keys, falling->pdata[i - 2]);
        g_ptr_array_add(items, falling->pdata[i - 1]);
    }
    return keys->len ? node_map(files->model->arena, (const Node **)keys->pdata, (const Node **)items->pdata, keys->len,
                                first->where)
                     : first;
}

static const Node *join_maps(const Files *files, const GPtrArray *maps, bool are_roots);

/* Joins what several files give for one key of the root. */
static const Node *join_section(const Files *files, const Node *key, const Node *first) {
    Model *model = files->model;
    const GPtrArray *roots = files->roots;
    static const char *const overriding[] = {"vary", "set", "choose", NULL};
    static const char *const maps[] = {"time",       "sources",      "types",  "criteria", "objects",
                                       "resources",  "processes",    "tables", "rasters",  "dimensions",
                                       "substances", "observations", "charts", NULL};
    static const char *const lists[] = {"record", "history", "correlations", NULL};
    static const char *const of_each_file[] = {"situ", "about", "include", NULL};
    bool is_map = g_strv_contains(maps, key->text), is_list = g_strv_contains(lists, key->text);
    if (!g_strv_contains(TREE_ROOT_KEYS, key->text) || g_strv_contains(of_each_file, key->text))
        return first;
    if (g_strv_contains(overriding, key->text))
        return join_overriding(files, key->text, first);
    g_autofree char *what = g_strdup_printf("'%s'", key->text);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (uint32_t i = 0; i < roots->len; i++) {
        const Node *part = node_get(roots->pdata[i], key->text);
        if (!part || node_is_null(part))
            continue;
        if (is_list || (is_map && node_expect(model->diagnostics, part, NODE_MAP, what)))
            g_ptr_array_add(parts, (Node *)part);
        else if (!is_map && part != first)
            report_twice(model->diagnostics, key, node_key(roots->pdata[i], key->text));
    }
    if (parts->len < 2)
        return parts->len ? parts->pdata[0] : first;
    return is_map ? join_maps(files, parts, false) : join_lists(model, parts);
}

static const Node *join_maps(const Files *files, const GPtrArray *maps, bool are_roots) {
    Model *model = files->model;
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < maps->len; i++) {
        const Node *map = maps->pdata[i];
        for (uint32_t k = 0; k < map->count; k++) {
            const Node *key = map->keys[k], *first = g_hash_table_lookup(seen, key->text);
            if (first && !are_roots)
                report_twice(model->diagnostics, first, key);
            /* What an included file says of itself is not about the model. */
            if (first || (are_roots && i > 0 && strcmp(key->text, "about") == 0))
                continue;
            g_hash_table_insert(seen, (char *)key->text, (Node *)key);
            g_ptr_array_add(keys, (Node *)key);
            g_ptr_array_add(items, (Node *)(are_roots ? join_section(files, key, map->items[k]) : map->items[k]));
        }
    }
    return node_map(model->arena, (const Node **)keys->pdata, (const Node **)items->pdata, keys->len,
                    ((const Node *)maps->pdata[0])->where);
}

const Node *tree_read_files(Model *model) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    g_autoptr(GPtrArray) rising = g_ptr_array_new();
    Files files = {model, seen, roots, rising};
    if (!read_file(&files, archive_resolve(model->archive, NULL, model->options.file), (Location){0}, 0))
        return NULL;
    return roots->len == 1 ? roots->pdata[0] : join_maps(&files, roots, true);
}
