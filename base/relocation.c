#include "base/relocation.h"

#include <stdbool.h>
#include <string.h>

#include "base/secrets.h"

struct Relocation {
    char *origin;
    char *from, *to; /* the folder that has become another, each with a slash at its end; NULL if none has */
    char *project;   /* the model's old folder, likewise, if the model has come along */
};

static bool exists(const char *path) { return g_file_test(path, G_FILE_TEST_EXISTS); }

static char *folder_of(const char *path) { return g_strndup(path, (size_t)(strrchr(path, '/') + 1 - path)); }

static void drop_last_folder(char *folder) {
    folder[strlen(folder) - 1] = '\0';
    strrchr(folder, '/')[1] = '\0';
}

/* From `a/first/out/` to `b/second/out/` it is `first` that has moved, with all that lies beside `out`. */
static void drop_common_end(char *from, char *to) {
    while (from[1] && to[1]) {
        g_autofree char *old_name = g_path_get_basename(from), *new_name = g_path_get_basename(to);
        if (!g_str_equal(old_name, new_name))
            return;
        drop_last_folder(from);
        drop_last_folder(to);
    }
}

static char *new_place(const Relocation *relocation, const char *path) {
    return relocation->from && g_str_has_prefix(path, relocation->from)
               ? g_strconcat(relocation->to, path + strlen(relocation->from), NULL)
               : NULL;
}

/* A store that does not say where it was made is taken to have lain beside its model, if it now lies beside the same.
 */
static char *guess_origin(const char *model, GBytes *text, const char *store) {
    g_autofree char *name = g_path_get_basename(model), *folder = folder_of(store), *now = NULL;
    g_autofree char *neighbour = g_strconcat(folder, name, NULL);
    if (!text || !g_file_test(neighbour, G_FILE_TEST_IS_REGULAR) || !g_file_get_contents(neighbour, &now, NULL, NULL))
        return NULL;
    g_autofree char *kept = secrets_strip(now);
    return g_strcmp0(kept, g_bytes_get_data(text, NULL)) == 0 ? g_strdup(model) : NULL;
}

static void find_move(Relocation *relocation, const char *model, const char *store) {
    relocation->from = folder_of(relocation->origin);
    relocation->to = folder_of(store);
    drop_common_end(relocation->from, relocation->to);
    g_autofree char *moved_model = new_place(relocation, model);
    if (moved_model && exists(moved_model))
        relocation->project = folder_of(model);
    bool store_went_alone = !relocation->project && exists(model);
    if (store_went_alone || g_str_equal(relocation->from, relocation->to))
        g_clear_pointer(&relocation->from, g_free);
}

Relocation *relocation_new(const char *directory, const char *model, GBytes *text, const char *was, const char *store) {
    g_autofree char *start = g_canonicalize_filename(directory, NULL), *now = g_canonicalize_filename(store, NULL);
    g_autofree char *model_path = g_canonicalize_filename(model, start);
    Relocation *relocation = g_new0(Relocation, 1);
    relocation->origin = was ? g_canonicalize_filename(was, NULL) : guess_origin(model_path, text, now);
    if (relocation->origin)
        find_move(relocation, model_path, now);
    return relocation;
}

void relocation_free(Relocation *relocation) {
    if (!relocation)
        return;
    g_free(relocation->origin);
    g_free(relocation->from);
    g_free(relocation->to);
    g_free(relocation->project);
    g_free(relocation);
}

const char *relocation_origin(const Relocation *relocation) { return relocation ? relocation->origin : NULL; }

/* A file of the project's own that the copy lacks is missing. One from outside it may have stayed behind. */
char *relocation_follow(const Relocation *relocation, char *path) {
    if (!relocation || !relocation->from)
        return path;
    g_autofree char *plain = g_canonicalize_filename(path, NULL), *moved = new_place(relocation, plain);
    if (!moved || !(exists(moved) || (relocation->project && g_str_has_prefix(plain, relocation->project))))
        return path;
    g_free(path);
    return g_steal_pointer(&moved);
}
