#include "model/yaml/passwords.h"

#include <string.h>

#include "base/excerpt.h"
#include "base/secrets.h"

static bool refuse(Diagnostics *diagnostics, Location where) {
    diagnostics_error(diagnostics, where, "this holds a password, which must not go into the store with the model");
    diagnostics_hint(diagnostics, SECRETS_ADVICE);
    return false;
}

static bool is_description(const Node *key) {
    return key && (g_str_equal(key->text, "about") || g_str_equal(key->text, "ask"));
}

/* `kept` is the node as the store would have it. */
static bool compare(Diagnostics *diagnostics, const Node *key, const Node *node, const Node *kept, const Node *exempt) {
    if (node->kind != kept->kind || (node->kind != NODE_SCALAR && node->count != kept->count))
        return refuse(diagnostics, node->where);
    if (node->kind == NODE_SCALAR) {
        if (is_description(key) && !g_str_equal(node->text, kept->text))
            ((Node *)node)->text = kept->text;
        return g_str_equal(node->text, kept->text) || refuse(diagnostics, node->where);
    }
    for (uint32_t i = 0; node != exempt && i < node->count; i++) {
        const Node *name = node->kind == NODE_MAP ? node->keys[i] : NULL;
        if ((name && !compare(diagnostics, NULL, name, kept->keys[i], NULL)) ||
            !compare(diagnostics, name, node->items[i], kept->items[i], exempt))
            return false;
    }
    return true;
}

static Location first_difference(const char *path, const char *text, const char *kept) {
    size_t same = 0;
    while (text[same] && text[same] == kept[same])
        same++;
    return excerpt_locate(path, text, text + same);
}

bool passwords_check_file(Arena *arena, const Archive *archive, Diagnostics *diagnostics, const char *path,
                          const Node *root) {
    GBytes *written = archive_peek(archive, path), *stored = archive_recall(archive, path);
    if (g_bytes_equal(written, stored))
        return true;
    /* No file has the empty name, so these bytes are read and not an original's. */
    Archive *aside = archive_new(NULL);
    archive_restore(aside, (ArchiveEntry){.name = "", .bytes = stored, .is_file = true});
    Diagnostics *unheard = diagnostics_new(aside);
    const Node *kept = node_read(arena, aside, unheard, "", (Location){0});
    bool sound = kept ? compare(diagnostics, NULL, root, kept, node_get(root, "sources"))
                      : refuse(diagnostics,
                               first_difference(path, g_bytes_get_data(written, NULL), g_bytes_get_data(stored, NULL)));
    diagnostics_free(unheard);
    archive_free(aside);
    return sound;
}
