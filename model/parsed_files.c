#include "model/parsed_files.h"

/* Counts its references: one from each model that uses it, and one from the table. */
typedef struct {
    GBytes *bytes; /* the nodes point into them */
    Arena *arena;
    const Node *root;
} Parsed;

static GHashTable *parsed_by_path;
static char *approved_file; /* NULL once any file is parsed anew */

static void parsed_clear(void *data) {
    Parsed *parsed = data;
    g_bytes_unref(parsed->bytes);
    arena_free(parsed->arena);
}

static void parsed_release(void *parsed) { g_rc_box_release_full(parsed, parsed_clear); }

static size_t message_count(const Model *model) {
    return diagnostics_error_count(model->diagnostics) + diagnostics_warning_count(model->diagnostics);
}

const Node *parsed_files_read(Model *model, const char *path, Location where) {
    if (!parsed_by_path)
        parsed_by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, parsed_release);
    GBytes *bytes = archive_read_model(model->archive, path, NODE_MOST_BYTES, NULL);
    Parsed *parsed = g_hash_table_lookup(parsed_by_path, path);
    if (bytes && parsed && g_bytes_equal(bytes, parsed->bytes)) {
        arena_own(model->arena, g_rc_box_acquire(parsed), parsed_release);
        return parsed->root;
    }
    g_clear_pointer(&approved_file, g_free);
    size_t earlier_messages = message_count(model);
    parsed = arena_own(model->arena, g_rc_box_new0(Parsed), parsed_release);
    parsed->arena = arena_new();
    parsed->root = node_read(parsed->arena, model->archive, model->diagnostics, path, where);
    /* A file that has something said of it is parsed for each model, so that each gets the message. */
    if (message_count(model) == earlier_messages) {
        parsed->bytes = g_bytes_ref(archive_peek(model->archive, path));
        g_hash_table_insert(parsed_by_path, g_strdup(path), g_rc_box_acquire(parsed));
    }
    return parsed->root;
}

bool parsed_files_are_approved(const Model *model) { return g_strcmp0(approved_file, model->options.file) == 0; }

void parsed_files_approve(const Model *model) {
    g_free(approved_file);
    approved_file = g_strdup(model->options.file);
}
