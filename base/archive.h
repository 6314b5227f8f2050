/* Everything that loading a model reads from outside: files and the answers to queries. Loading goes through the
 * archive and the store keeps it, so that a run can be loaded again whatever has become of the originals. */
#ifndef BASE_ARCHIVE_H
#define BASE_ARCHIVE_H

#include <glib.h>
#include <stdbool.h>

typedef struct Archive Archive;

typedef struct {
    const char *name; /* a file's path as archive_resolve() gave it, or the key of a memo */
    GBytes *bytes;    /* for a model file, without its passwords */
    bool is_file;
} ArchiveEntry;

/* Relative paths start from `directory`; NULL is the current one. */
Archive *archive_new(const char *directory);
void archive_free(Archive *archive);
const char *archive_directory(const Archive *archive);

/* The path of `name` as written in `holder`, a file or NULL. `situ:NAME` stays as it is, and what such a file names
 * gets the same prefix. The archive owns the result; equal paths are one pointer. */
const char *archive_resolve(Archive *archive, const char *holder, const char *name);
/* Where a resolved path lies on this machine. Free it with g_free(). */
char *archive_real_path(const Archive *archive, const char *path);

/* The file's bytes, read once and owned by the archive, with a NUL after them. NULL if it is unreadable, not a regular
 * file or over `limit` bytes: then `*why`, if asked for, is a cause to g_free(). */
GBytes *archive_read(Archive *archive, const char *path, size_t limit, char **why);
/* The same for a model file, which may hold passwords. Its entry has none, so the original serves where it is still
 * there and differs by its passwords alone. */
GBytes *archive_read_model(Archive *archive, const char *path, size_t limit, char **why);
/* What one of those two gave for this path, or NULL. It reads nothing. */
GBytes *archive_peek(const Archive *archive, const char *path);

/* What a query answered while the model loaded, or a file's bytes if they were read. NULL if the archive has none. */
GBytes *archive_recall(const Archive *archive, const char *key);
/* Takes a reference of its own. The first bytes given for a key stay. */
void archive_remember(Archive *archive, const char *key, GBytes *bytes);

/* For the store: the entries in the order in which they came, and the way to put them back, which copies. */
size_t archive_count(const Archive *archive);
ArchiveEntry archive_entry(const Archive *archive, size_t index);
void archive_restore(Archive *archive, ArchiveEntry entry);
/* Of its bytes, in hexadecimal. The archive owns it. */
const char *archive_entry_sha256(const Archive *archive, size_t index);
/* Whether the file of this entry is gone or now differs. */
bool archive_entry_changed(const Archive *archive, size_t index);

#endif
