#include "base/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/confinement.h"
#include "base/home.h"

/* No text, workbook, layer or answer starts so. */
static const char fingerprint_mark[] = "\xFF withheld ";
static const char stamp_mark[] = " stamp";

typedef struct {
    ArchiveEntry entry;
    GBytes *original; /* of a model file, with its passwords; or of what is withheld */
    char *sha256;     /* made on first use */
    bool withheld;    /* then the entry's bytes are made on first use too */
} Item;

struct Archive {
    char *directory;
    GStringChunk *names;
    GPtrArray *items;
    GHashTable *item_by_name;
    GHashTable *stand_ins; /* GBytes by canonical path; NULL if there are none */
    Relocation *relocation;
    bool restored;
    const char *altered_module;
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
    g_clear_pointer(&archive->stand_ins, g_hash_table_unref);
    g_clear_pointer(&archive->relocation, relocation_free);
    g_free(archive->directory);
    g_free(archive);
}

const char *archive_directory(const Archive *archive) { return archive->directory; }

void archive_relocate(Archive *archive, Relocation *relocation) { archive->relocation = relocation; }

const Relocation *archive_relocation(const Archive *archive) { return archive->relocation; }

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

static GBytes *share(GBytes *bytes) { return bytes ? g_bytes_ref(bytes) : NULL; }

Archive *archive_copy(const Archive *archive) {
    Archive *copy = archive_new(archive->directory);
    copy->stand_ins = archive->stand_ins ? g_hash_table_ref(archive->stand_ins) : NULL;
    copy->restored = archive->restored;
    for (guint i = 0; i < archive->items->len; i++) {
        const Item *item = g_ptr_array_index(archive->items, i);
        Item *twin = add_item(copy, item->entry.name, share(item->entry.bytes), item->entry.is_file);
        twin->original = share(item->original);
        twin->withheld = item->withheld;
    }
    return copy;
}

void archive_stand_in(Archive *archive, const char *file, const char *text) {
    if (!archive->stand_ins)
        archive->stand_ins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    g_hash_table_insert(archive->stand_ins, g_canonicalize_filename(file, archive->directory),
                        g_string_free_to_bytes(g_string_new(text)));
}

char *archive_real_path(const Archive *archive, const char *path) {
    if (g_str_has_prefix(path, HOME_PREFIX))
        return home_shipped_file(path + strlen(HOME_PREFIX));
    char *whole = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(archive->directory, path, NULL);
    return relocation_follow(archive->relocation, whole);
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

static bool is_regular(int file, struct stat *status, char **why) {
    if (file < 0 || fstat(file, status) != 0)
        return refuse(why, g_strdup(g_strerror(errno)));
    return S_ISREG(status->st_mode) ||
           refuse(why, g_strdup(S_ISDIR(status->st_mode) ? "it is a folder" : "it is not a regular file"));
}

static GBytes *read_descriptor(int file, size_t limit, char **why) {
    struct stat status = {0};
    if (!is_regular(file, &status, why))
        return NULL;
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
    g_autofree char *canonical = archive->stand_ins ? g_canonicalize_filename(real_path, NULL) : NULL;
    GBytes *text = canonical ? g_hash_table_lookup(archive->stand_ins, canonical) : NULL;
    if (text)
        return g_bytes_get_size(text) > limit ? refuse_size(why, limit) : g_bytes_ref(text);
    if (!confinement_may_read(real_path, why))
        return NULL;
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
    if (archive_lacks(archive, path))
        return refuse(why, g_strdup("the store holds only the part of it that the run read; " ARCHIVE_ADVICE));
    GBytes *bytes = archive_recall(archive, path);
    if (bytes)
        return g_bytes_get_size(bytes) > limit ? refuse_size(why, limit) : bytes;
    bytes = read_file(archive, path, limit, why);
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

GBytes *archive_read_code(Archive *archive, const char *path, SecretsLanguage language, size_t limit, char **why) {
    if (find_item(archive, path))
        return archive_read(archive, path, limit, why);
    g_autoptr(GBytes) written = read_file(archive, path, limit, why);
    GBytes *bytes = written ? secrets_strip_code(written, language, why) : NULL;
    return bytes ? add_item(archive, path, bytes, true)->entry.bytes : NULL;
}

GBytes *archive_peek(const Archive *archive, const char *path) {
    const Item *item = find_item(archive, path);
    if (!item)
        return NULL;
    return item->original || item->withheld ? item->original : item->entry.bytes;
}

GBytes *archive_recall(const Archive *archive, const char *key) {
    const Item *item = find_item(archive, key);
    if (!item)
        return NULL;
    return item->withheld && item->original ? item->original : item->entry.bytes;
}

void archive_remember(Archive *archive, const char *key, GBytes *bytes) {
    if (!find_item(archive, key))
        add_item(archive, key, g_bytes_ref(bytes), false);
}

void archive_note_altered_module(Archive *archive, const char *path) {
    archive->altered_module = g_string_chunk_insert(archive->names, path);
}

const char *archive_altered_module(const Archive *archive) { return archive->altered_module; }

void archive_keep_extract(Archive *archive, const char *key, GBytes *bytes) {
    Item *item = find_item(archive, key);
    item = item ? item : add_item(archive, key, NULL, false);
    g_bytes_unref(item->entry.bytes);
    g_clear_pointer(&item->sha256, g_free);
    item->entry.bytes = bytes;
}

void archive_withhold(Archive *archive, const char *name) {
    Item *item = find_item(archive, name);
    if (!item || item->withheld || item->original)
        return;
    item->withheld = true;
    item->original = g_steal_pointer(&item->entry.bytes);
    g_clear_pointer(&item->sha256, g_free);
}

bool archive_is_withheld(const Archive *archive, const char *name) {
    const Item *item = find_item(archive, name);
    return item && item->withheld;
}

bool archive_lacks(const Archive *archive, const char *name) {
    const Item *item = find_item(archive, name);
    return item && item->withheld && !item->original;
}

static GBytes *fingerprint_of(GBytes *bytes) {
    g_autofree char *sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    char *text = g_strdup_printf("%s%s %zu", fingerprint_mark, sha256, g_bytes_get_size(bytes));
    return g_bytes_new_take(text, strlen(text));
}

bool archive_parse_fingerprint(GBytes *bytes, Fingerprint *fingerprint) {
    size_t size = 0, mark = strlen(fingerprint_mark);
    const char *data = g_bytes_get_data(bytes, &size);
    if (size <= mark + sizeof fingerprint->sha256 || size > FINGERPRINT_MOST_BYTES ||
        memcmp(data, fingerprint_mark, mark) != 0)
        return false;
    char text[FINGERPRINT_MOST_BYTES + 1] = "";
    memcpy(text, data + mark, size - mark);
    g_strlcpy(fingerprint->sha256, text, sizeof fingerprint->sha256);
    fingerprint->size = g_ascii_strtoull(text + sizeof fingerprint->sha256, NULL, 10);
    fingerprint->is_stamp = g_str_has_suffix(text, stamp_mark);
    return true;
}

static GBytes *stamp_descriptor(int file, char **why) {
    enum { MOST_HASHED = 16 << 20 };
    struct stat status = {0};
    if (!is_regular(file, &status, why))
        return NULL;
    g_autoptr(GBytes) bytes =
        status.st_size <= MOST_HASHED
            ? read_descriptor(file, MOST_HASHED, why)
            : g_bytes_new((const int64_t[]){status.st_size, status.st_mtime}, 2 * sizeof(int64_t));
    if (!bytes)
        return NULL;
    g_autofree char *sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    char *text = g_strdup_printf("%s%s %zu%s", fingerprint_mark, sha256, (size_t)status.st_size, stamp_mark);
    return g_bytes_new_take(text, strlen(text));
}

static GBytes *take_stamp(const Archive *archive, const char *path, char **why) {
    g_autofree char *real_path = archive_real_path(archive, path);
    if (!confinement_may_read(real_path, why))
        return NULL;
    int file = open(real_path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    GBytes *stamp = stamp_descriptor(file, why);
    if (file >= 0)
        close(file);
    return stamp;
}

bool archive_stamp(Archive *archive, const char *path, char **why) {
    GBytes *stamp = take_stamp(archive, path, why);
    if (stamp)
        add_item(archive, path, stamp, true)->withheld = true;
    return stamp;
}

bool archive_stamp_holds(const Archive *archive, const char *path) {
    g_autoptr(GBytes) stamp = take_stamp(archive, path, NULL);
    GBytes *kept = archive_recall(archive, path);
    return stamp && kept && g_bytes_equal(stamp, kept);
}

/* The file that a fingerprint was taken of; NULL if it is gone or differs. */
static GBytes *read_unchanged(const Archive *archive, ArchiveEntry entry) {
    Fingerprint kept = {0};
    g_autoptr(GBytes) now = archive_parse_fingerprint(entry.bytes, &kept) && !kept.is_stamp
                                ? read_file(archive, entry.name, kept.size, NULL)
                                : NULL;
    g_autoptr(GBytes) fingerprint = now ? fingerprint_of(now) : NULL;
    return fingerprint && g_bytes_equal(fingerprint, entry.bytes) ? g_steal_pointer(&now) : NULL;
}

void archive_recover_files(Archive *archive) {
    for (size_t i = 0; i < archive->items->len; i++) {
        Item *item = g_ptr_array_index(archive->items, i);
        if (item->withheld && !item->original && item->entry.is_file)
            item->original = read_unchanged(archive, item->entry);
    }
}

size_t archive_count(const Archive *archive) { return archive->items->len; }

ArchiveEntry archive_entry(const Archive *archive, size_t index) {
    Item *item = g_ptr_array_index(archive->items, index);
    if (!item->entry.bytes)
        item->entry.bytes = fingerprint_of(item->original);
    return item->entry;
}

const char *archive_entry_sha256(const Archive *archive, size_t index) {
    Item *item = g_ptr_array_index(archive->items, index);
    if (!item->sha256)
        item->sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, archive_entry(archive, index).bytes);
    return item->sha256;
}

void archive_restore(Archive *archive, ArchiveEntry entry) {
    archive->restored = true;
    if (find_item(archive, entry.name))
        return;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(entry.bytes, &size);
    GString *with_nul = g_string_new_len(size ? bytes : "", (gssize)size);
    Item *item = add_item(archive, entry.name, g_string_free_to_bytes(with_nul), entry.is_file);
    item->withheld = archive_parse_fingerprint(entry.bytes, &(Fingerprint){0});
}

bool archive_is_restored(const Archive *archive) { return archive->restored; }

bool archive_entry_changed(const Archive *archive, size_t index) {
    enum { ROOM_FOR_PASSWORDS = 1 << 16 };
    ArchiveEntry entry = archive_entry(archive, index);
    if (!entry.is_file)
        return false;
    Fingerprint kept = {0};
    if (archive_parse_fingerprint(entry.bytes, &kept) && kept.is_stamp)
        return !archive_stamp_holds(archive, entry.name);
    if (archive_is_withheld(archive, entry.name)) {
        g_autoptr(GBytes) same = read_unchanged(archive, entry);
        return !same;
    }
    g_autoptr(GBytes) now = read_file(archive, entry.name, g_bytes_get_size(entry.bytes) + ROOM_FOR_PASSWORDS, NULL);
    if (!now || g_bytes_equal(now, entry.bytes))
        return !now;
    for (SecretsLanguage language = SECRETS_IN_RULES; language <= SECRETS_IN_C; language++) {
        g_autoptr(GBytes) code = secrets_strip_code(now, language, NULL);
        if (code && g_bytes_equal(code, entry.bytes))
            return false;
    }
    g_autoptr(GBytes) stripped = without_passwords(now);
    return !g_bytes_equal(stripped, entry.bytes);
}
