#include "engine/edit/draft.h"

#include <string.h>

#include "base/home.h"
#include "engine/loading.h"

#define STAND_IN_FILE "(draft).yaml"

static void free_text(void *text) { g_string_free(text, true); }

Draft *draft_new(const EngineHost *host, const char *file, const char *const *choices) {
    Draft *draft = g_new(Draft, 1);
    *draft = (Draft){.host = host,
                     .choices = choices,
                     .arena = arena_new(),
                     .originals = archive_new(NULL),
                     .texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_text)};
    draft->file = file ? archive_resolve(draft->originals, NULL, file) : NULL;
    return draft;
}

void draft_free(Draft *draft) {
    g_hash_table_unref(draft->texts);
    arena_free(draft->arena);
    archive_free(draft->originals);
    g_free(draft);
}

bool draft_refuse(Draft *draft, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    host_fail(draft->host, SITU_BAD_INPUT, "%s", cause);
    return false;
}

const char *const *keys_join(Arena *arena, const char *const *keys, const char *const *more) {
    size_t first = g_strv_length((char **)keys), second = g_strv_length((char **)more);
    const char **all = ARENA_NEW(arena, const char *, first + second + 1);
    memcpy(all, keys, first * sizeof *all);
    memcpy(all + first, more, second * sizeof *all);
    return all;
}

GString *draft_open(Draft *draft, const char *file) {
    file = archive_resolve(draft->originals, NULL, file);
    GString *text = g_hash_table_lookup(draft->texts, file);
    if (text)
        return text;
    if (g_str_has_prefix(file, HOME_PREFIX)) {
        draft_refuse(draft, "%s ships with Situ, and cannot be changed", file);
        return NULL;
    }
    g_autofree char *why = NULL;
    GBytes *bytes = archive_read(draft->originals, file, NODE_MOST_BYTES, &why);
    const char *original = bytes ? g_bytes_get_data(bytes, NULL) : NULL;
    if (!bytes || !g_utf8_validate_len(original, g_bytes_get_size(bytes), NULL)) {
        draft_refuse(draft, "cannot change %s: %s", file, why ? why : "its encoding is not UTF-8");
        return NULL;
    }
    text = g_string_new(original);
    g_hash_table_insert(draft->texts, (char *)file, text);
    return text;
}

json_t *draft_get(Draft *draft, YamlSite site) {
    const GString *text = draft_open(draft, site.file);
    return text ? splice_get(text->str, site.keys) : NULL;
}

/* Those that stand before a new key of the root, in the order in which the manual writes them. */
static const char *const *keys_before(Arena *arena, const char *key) {
    static const char *const order[] = {"situ",   "name",      "about",      "time",       "seed",
                                        "crs",    "include",   "substances", "dimensions", "types",
                                        "tables", "resources", "processes",  "objects"};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (g_str_equal(order[i], key))
            return memcpy(ARENA_NEW(arena, const char *, i + 1), order, i * sizeof *order);
    return NULL;
}

bool draft_set(Draft *draft, YamlSite site, json_t *value) {
    GString *text = draft_open(draft, site.file);
    if (!text)
        return false;
    g_autofree char *why = NULL;
    size_t depth = g_strv_length((char **)site.keys);
    json_auto_t *section = depth ? splice_get(text->str, KEYS(site.keys[0])) : NULL;
    const char *const *after = depth && !section ? keys_before(draft->arena, site.keys[0])
                               : depth && g_str_equal(site.keys[depth - 1], "flows_to") ? KEYS("about", "type")
                                                                                        : NULL;
    return splice_set_after(text, site.keys, value, after, &why) || draft_refuse(draft, "in %s, %s", site.file, why);
}

bool draft_delete(Draft *draft, YamlSite site) {
    GString *text = draft_open(draft, site.file);
    json_auto_t *old = text ? splice_get(text->str, site.keys) : NULL;
    if (!old)
        return text != NULL;
    g_autofree char *why = NULL;
    size_t depth = g_strv_length((char **)site.keys);
    const char **holder = (const char **)keys_join(draft->arena, site.keys, KEYS(NULL));
    holder[depth - (depth > 0)] = NULL;
    json_auto_t *section = depth > 1 ? splice_get(text->str, holder) : NULL;
    bool is_last = json_object_size(section) == 1 &&
                   g_strv_contains(KEYS("resources", "processes", "objects", "tables", "rasters", "criteria",
                                        "substances", "observations", "vary", "set"),
                                   holder[depth - 2]) &&
                   (depth < 3 || !g_strv_contains(KEYS("objects", "types", "one_of", "resources"), holder[depth - 3]));
    return splice_delete(text, is_last ? holder : site.keys, &why) || draft_refuse(draft, "in %s, %s", site.file, why);
}

json_t *draft_edits(const Draft *draft) {
    json_t *edits = json_array();
    g_autoptr(GList) files = g_list_sort(g_hash_table_get_keys(draft->texts), (GCompareFunc)g_strcmp0);
    for (const GList *file = files; file; file = file->next) {
        const char *text = ((const GString *)g_hash_table_lookup(draft->texts, file->data))->str;
        if (g_strcmp0(text, g_bytes_get_data(archive_peek(draft->originals, file->data), NULL)) == 0)
            continue;
        g_autoptr(GString) plain =
            g_string_new(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
        g_string_replace(plain, "\r\n", "\n", 0);
        json_array_append_new(edits, json_pack("{ss ss}", "file", file->data, "text", plain->str));
    }
    return edits;
}

static void free_loaded(void *loaded) { loading_free(loaded); }
static void free_catalogue(void *catalogue) { catalogue_free(catalogue); }

const Catalogue *draft_load_as(Draft *draft, const char *text, const char *const *choices, bool must) {
    Archive *archive = archive_new(NULL);
    GHashTableIter texts;
    g_hash_table_iter_init(&texts, draft->texts);
    for (void *file = NULL, *changed = NULL; g_hash_table_iter_next(&texts, &file, &changed);)
        archive_stand_in(archive, file, ((const GString *)changed)->str);
    if (text)
        archive_stand_in(archive, STAND_IN_FILE, text);
    Loaded *loaded = ARENA_NEW(draft->arena, Loaded, 1);
    *loaded = loading_load_partly(draft->host, archive,
                                  (LoadOptions){.file = text ? STAND_IN_FILE : draft->file, .choices = choices});
    arena_own(draft->arena, loaded, free_loaded);
    if (loaded->model) {
        bool is_sound = diagnostics_error_count(loaded->diagnostics) == 0;
        return arena_own(draft->arena, catalogue_new(loaded->model, is_sound), free_catalogue);
    }
    g_autofree char *error = diagnostics_first_error(loaded->diagnostics);
    if (must)
        draft_refuse(draft, "the model cannot be read, so mend its text first: %s", error);
    return NULL;
}

const Catalogue *draft_load(Draft *draft) { return draft_load_as(draft, NULL, draft->choices, true); }

const CatalogueEntry *draft_find(Draft *draft, const char *path, EntryKind kind, const Catalogue **catalogue) {
    *catalogue = draft_load(draft);
    uint32_t id = *catalogue ? catalogue_find(*catalogue, path, kind) : NO_ID;
    if (*catalogue && id == NO_ID)
        draft_refuse(draft, "the model has no '%s'", path);
    return id == NO_ID ? NULL : &(*catalogue)->entries[id];
}
