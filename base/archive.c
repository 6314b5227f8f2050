#include "base/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/home.h"
#include "base/secrets.h"

typedef struct {
    ArchiveEntry entry;
    GBytes *original; /* of a model file, with its passwords */
    char *sha256;     /* made on first use */
} Item;

struct Archive {
    char *directory;
    GStringChunk *names;
    GPtrArray *items;
    GHashTable *item_by_name;
    bool restored;
};

static void item_free(void *data) {
    Item *item = data;
    g_bytes_unref(item->entry.bytes);
    g_bytes_unref(item->original);
    g_free(item->sha256);
    g_free(item);
}

Archive *archive_new(const char *directory) {
    Archive *archive = g_new0(Archive, 1);
    g_autofree char *current = g_get_current_dir();
    archive->directory =
        directory && g_path_is_absolute(directory) ? g_strdup(directory) : g_build_filename(current, directory, NULL);
    archive->names = g_string_chunk_new(1024);
    archive->items = g_ptr_array_new_with_free_func(item_free);
    archive->item_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return archive;
}

void archive_free(Archive *archive) {
    if (!archive)
        return;
    g_hash_table_unref(archive->item_by_name);
    g_ptr_array_unref(archive->items);
    g_string_chunk_free(archive->names);
    g_free(archive->directory);
    g_free(archive);
}

const char *archive_directory(const Archive *archive) { return archive->directory; }

static Item *find_item(const Archive *archive, const char *name) {
    return g_hash_table_lookup(archive->item_by_name, name);
}

/* Takes `bytes`. */
static Item *add_item(Archive *archive, const char *name, GBytes *bytes, bool is_file) {
    char *kept_name = g_string_chunk_insert_const(archive->names, name);
    Item *item = g_new0(Item, 1);
    item->entry = (ArchiveEntry){kept_name, bytes, is_file};
    g_ptr_array_add(archive->items, item);
    g_hash_table_insert(archive->item_by_name, kept_name, item);
    return item;
}

char *archive_real_path(const Archive *archive, const char *path) {
    if (g_str_has_prefix(path, HOME_PREFIX))
        return home_shipped_file(path + strlen(HOME_PREFIX));
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(archive->directory, path, NULL);
}

/* `link/..` is not the folder that holds the link. The answer is kept, so that paths resolve alike once it is gone. */
static bool is_link(Archive *archive, const char *path) {
    g_autofree char *key = g_strconcat("link:", path, NULL);
    g_autofree char *real_path = archive_real_path(archive, path);
    if (!archive->restored && !find_item(archive, key) && g_file_test(real_path, G_FILE_TEST_IS_SYMLINK))
        add_item(archive, key, g_bytes_new_static("link", strlen("link")), false);
    return find_item(archive, key);
}

/* Appends one part of a path to `path`, whose first `root` bytes stay. */
static void walk(Archive *archive, GString *path, size_t root, const char *part) {
    if (!*part || g_str_equal(part, "."))
        return;
    const char *slash = memrchr(path->str + root, '/', path->len - root);
    const char *last = slash ? slash + 1 : path->str + root;
    if (g_str_equal(part, "..") && *last && !g_str_equal(last, "..") && !is_link(archive, path->str))
        g_string_truncate(path, slash ? (size_t)(slash - path->str) : root);
    else
        g_string_append(*last ? g_string_append_c(path, '/') : path, part);
}

static size_t root_length(const char *path) {
    return g_str_has_prefix(path, HOME_PREFIX) ? strlen(HOME_PREFIX) : (size_t)g_path_is_absolute(path);
}

const char *archive_resolve(Archive *archive, const char *holder, const char *name) {
    if (!root_length(name) && g_uri_peek_scheme(name) &&
        strstr(name, "://")) /* an address in place of a file keeps the form in which its password is found */
        return g_string_chunk_insert_const(archive->names, name);
    const char *base = holder && !root_length(name) ? holder : name;
    size_t root = root_length(base);
    const char *slash = base == name ? NULL : strrchr(holder + root, '/');
    g_autoptr(GString) path = g_string_new_len(base, slash ? slash - base : (gssize)root);
    g_auto(GStrv) parts = g_strsplit(name + root_length(name), "/", -1);
    for (char **part = parts; *part; part++)
        walk(archive, path, root, *part);
    return g_string_chunk_insert_const(archive->names, path->len ? path->str : ".");
}

static GBytes *refuse(char **why, char *cause) {
    cause[0] = g_ascii_tolower(cause[0]);
    if (why)
        *why = cause;
    else
        g_free(cause);
    return NULL;
}

static GBytes *refuse_size(char **why, size_t limit) {
    bool whole = limit && limit % (1 << 20) == 0;
    return refuse(why, g_strdup_printf("it is larger than the limit of %zu %s", whole ? limit >> 20 : limit,
                                       whole ? "MiB" : "bytes"));
}

static GBytes *read_descriptor(int file, size_t limit, char **why) {
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return refuse(why, g_strdup(g_strerror(errno)));
    if (!S_ISREG(status.st_mode))
        return refuse(why, g_strdup(S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file"));
    size_t size = (size_t)status.st_size;
    if (size > limit)
        return refuse_size(why, limit);
    g_autofree char *bytes = g_try_malloc(size + 1);
    if (!bytes)
        return refuse(why, g_strdup(g_strerror(ENOMEM)));
    size_t length = 0;
    for (ssize_t count = 1; count != 0 && length < size; length += (size_t)MAX(count, 0)) {
        count = read(file, bytes + length, size - length);
        if (count < 0 && errno != EINTR)
            return refuse(why, g_strdup(g_strerror(errno)));
    }
    bytes[length] = '\0';
    return g_bytes_new_take(g_steal_pointer(&bytes), length);
}

static GBytes *read_file(const Archive *archive, const char *path, size_t limit, char **why) {
    g_autofree char *real_path = archive_real_path(archive, path);
    /* Without O_NONBLOCK a named pipe would wait for a writer. */
    int file = open(real_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    GBytes *bytes = read_descriptor(file, limit, why);
    if (file >= 0)
        close(file);
    return bytes;
}

static GBytes *without_passwords(GBytes *bytes) {
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    return g_string_free_to_bytes(secrets_strip_bytes(text, size, NULL));
}

GBytes *archive_read(Archive *archive, const char *path, size_t limit, char **why) {
    const Item *item = find_item(archive, path);
    if (item)
        return g_bytes_get_size(item->entry.bytes) > limit ? refuse_size(why, limit) : item->entry.bytes;
    GBytes *bytes = read_file(archive, path, limit, why);
    if (bytes)
        add_item(archive, path, bytes, true);
    return bytes;
}

GBytes *archive_read_model(Archive *archive, const char *path, size_t limit, char **why) {
    Item *item = find_item(archive, path);
    if (item && item->original)
        return item->original;
    g_autoptr(GBytes) original = read_file(archive, path, limit, item ? NULL : why);
    if (!original)
        return item ? item->entry.bytes : NULL;
    g_autoptr(GBytes) stripped = without_passwords(original);
    if (!item)
        item = add_item(archive, path, g_bytes_ref(stripped), true);
    item->original = g_bytes_ref(g_bytes_equal(stripped, item->entry.bytes) ? original : item->entry.bytes);
    return item->original;
}

GBytes *archive_peek(const Archive *archive, const char *path) {
    const Item *item = find_item(archive, path);
    if (!item)
        return NULL;
    return item->original ? item->original : item->entry.bytes;
}

GBytes *archive_recall(const Archive *archive, const char *key) {
    const Item *item = find_item(archive, key);
    return item ? item->entry.bytes : NULL;
}

void archive_remember(Archive *archive, const char *key, GBytes *bytes) {
    if (!find_item(archive, key))
        add_item(archive, key, g_bytes_ref(bytes), false);
}

size_t archive_count(const Archive *archive) { return archive->items->len; }

ArchiveEntry archive_entry(const Archive *archive, size_t index) {
    return ((const Item *)g_ptr_array_index(archive->items, index))->entry;
}

const char *archive_entry_sha256(const Archive *archive, size_t index) {
    Item *item = g_ptr_array_index(archive->items, index);
    if (!item->sha256)
        item->sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, item->entry.bytes);
    return item->sha256;
}

void archive_restore(Archive *archive, ArchiveEntry entry) {
    archive->restored = true;
    if (find_item(archive, entry.name))
        return;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(entry.bytes, &size);
    GString *with_nul = g_string_new_len(size ? bytes : "", (gssize)size);
    add_item(archive, entry.name, g_string_free_to_bytes(with_nul), entry.is_file);
}

bool archive_entry_changed(const Archive *archive, size_t index) {
    enum { ROOM_FOR_PASSWORDS = 1 << 16 };
    ArchiveEntry entry = archive_entry(archive, index);
    if (!entry.is_file)
        return false;
    g_autoptr(GBytes) now = read_file(archive, entry.name, g_bytes_get_size(entry.bytes) + ROOM_FOR_PASSWORDS, NULL);
    if (!now || g_bytes_equal(now, entry.bytes))
        return !now;
    g_autoptr(GBytes) stripped = without_passwords(now);
    return !g_bytes_equal(stripped, entry.bytes);
}
