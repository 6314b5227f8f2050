#include "model/yaml/parsed_files.h"

#include "model/yaml/passwords.h"

/* Counts its references: one from each model that uses it, and one from the table. */
typedef struct {
    GBytes *bytes; /* the nodes point into them */
    Arena *arena;
    const Node *root;
    uint64_t number; /* that no other parse has */
} Parsed;

/* The lock also guards the counts of references. */
static struct {
    pthread_mutex_t lock;
    char *model_file;
    GHashTable *by_path;
    uint64_t count;
    GBytes *approved; /* the `parses` of a model; or NULL */
} kept = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void parsed_clear(void *data) {
    Parsed *parsed = data;
    g_bytes_unref(parsed->bytes);
    arena_free(parsed->arena);
}

static void parsed_unref(void *parsed) { g_rc_box_release_full(parsed, parsed_clear); }

static void parsed_release(void *parsed) {
    pthread_mutex_lock(&kept.lock);
    parsed_unref(parsed);
    pthread_mutex_unlock(&kept.lock);
}

static size_t message_count(const Model *model) {
    return diagnostics_error_count(model->diagnostics) + diagnostics_warning_count(model->diagnostics);
}

/* A new reference, or NULL. Another model's files are forgotten, so that a host's memory does not grow. */
static Parsed *find(const Model *model, const char *path, GBytes *bytes) {
    pthread_mutex_lock(&kept.lock);
    if (!kept.by_path)
        kept.by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, parsed_unref);
    if (g_strcmp0(kept.model_file, model->options.file) != 0) {
        g_hash_table_remove_all(kept.by_path);
        g_free(kept.model_file);
        kept.model_file = g_strdup(model->options.file);
    }
    Parsed *parsed = g_hash_table_lookup(kept.by_path, path);
    parsed = bytes && parsed && g_bytes_equal(bytes, parsed->bytes) ? g_rc_box_acquire(parsed) : NULL;
    pthread_mutex_unlock(&kept.lock);
    return parsed;
}

static Parsed *parse(Model *model, const char *path, Location where) {
    size_t earlier_messages = message_count(model);
    Parsed *parsed = g_rc_box_new0(Parsed);
    parsed->arena = arena_new();
    parsed->root = node_read(parsed->arena, model->archive, model->diagnostics, path, where);
    if (parsed->root && !passwords_check_file(parsed->arena, model->archive, model->diagnostics, path, parsed->root))
        parsed->root = NULL;
    pthread_mutex_lock(&kept.lock);
    parsed->number = ++kept.count;
    /* A file that has something said of it is parsed for each model, so that each gets the message. */
    if (message_count(model) == earlier_messages) {
        parsed->bytes = g_bytes_ref(archive_peek(model->archive, path));
        g_hash_table_insert(kept.by_path, g_strdup(path), g_rc_box_acquire(parsed));
    }
    pthread_mutex_unlock(&kept.lock);
    return parsed;
}

const Node *parsed_files_read(Model *model, const char *path, Location where) {
    Parsed *parsed = find(model, path, archive_read_model(model->archive, path, NODE_MOST_BYTES, NULL));
    parsed = arena_own(model->arena, parsed ? parsed : parse(model, path, where), parsed_release);
    g_array_append_val(model->parses, parsed->number);
    return parsed->root;
}

static GBytes *parses_of(const Model *model) {
    return g_bytes_new(model->parses->data, model->parses->len * sizeof(uint64_t));
}

bool parsed_files_are_approved(const Model *model) {
    g_autoptr(GBytes) parses = parses_of(model);
    pthread_mutex_lock(&kept.lock);
    bool approved = kept.approved && g_bytes_equal(kept.approved, parses);
    pthread_mutex_unlock(&kept.lock);
    return approved;
}

void parsed_files_approve(const Model *model) {
    pthread_mutex_lock(&kept.lock);
    g_bytes_unref(kept.approved);
    kept.approved = parses_of(model);
    pthread_mutex_unlock(&kept.lock);
}
