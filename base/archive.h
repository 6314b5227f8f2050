/* Everything that loading a model reads from outside: files and the answers to queries. Loading goes through the
 * archive and the store keeps it, so that a run can be loaded again whatever has become of the originals. */
#ifndef BASE_ARCHIVE_H
#define BASE_ARCHIVE_H

#include <glib.h>
#include <stdbool.h>

#include "base/relocation.h"
#include "base/secrets.h"

typedef struct Archive Archive;

typedef struct {
    const char *name; /* a file's path as archive_resolve() gave it, or the key of a memo */
    GBytes *bytes;    /* as stored: a model file has no passwords, and what is withheld is its fingerprint */
    bool is_file;
} ArchiveEntry;

/* Relative paths start from `directory`; NULL is the current one. */
Archive *archive_new(const char *directory);
void archive_free(Archive *archive);
/* Another archive with the same contents, from which the model can be loaded again. It shares their bytes. */
Archive *archive_copy(const Archive *archive);
/* Has this text read in place of a file, which need not exist. `file` is absolute or starts from the directory. */
void archive_stand_in(Archive *archive, const char *file, const char *text);
const char *archive_directory(const Archive *archive);
/* For the archive of a stored run, whose folder may have been copied or moved since. It takes `relocation`. */
void archive_relocate(Archive *archive, Relocation *relocation);
/* Or NULL. */
const Relocation *archive_relocation(const Archive *archive);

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
/* The same for rules or C. The passwords of comments are left out, and one in a string is a failure. */
GBytes *archive_read_code(Archive *archive, const char *path, SecretsLanguage language, size_t limit, char **why);
/* What one of those three gave for this path, or NULL. It reads nothing. */
GBytes *archive_peek(const Archive *archive, const char *path);

/* What a query answered while the model loaded, or a file's bytes if they were read. NULL if the archive has none. */
GBytes *archive_recall(const Archive *archive, const char *key);
/* Takes a reference of its own. The first bytes given for a key stay. */
void archive_remember(Archive *archive, const char *key, GBytes *bytes);

/* Of a table or a layer, the store keeps an extract: a memo, under a key with this prefix, of what the model read. */
#define ARCHIVE_EXTRACT "extract:"
/* For a model that needs more than that. */
#define ARCHIVE_ADVICE "put the file back as it was, or read the model afresh with resume --model"
/* Takes `bytes`, in place of any earlier ones. */
void archive_keep_extract(Archive *archive, const char *key, GBytes *bytes);
/* Has the store keep only the fingerprint of this file or memo: its size and hash. */
void archive_withhold(Archive *archive, const char *name);
bool archive_is_withheld(const Archive *archive, const char *name);
/* Whether the fingerprint is all that there is, so that archive_read() fails and archive_recall() gives no more. */
bool archive_lacks(const Archive *archive, const char *name);
/* Reads again those withheld files that are still there and unchanged, for a model that may need more of them. */
void archive_recover_files(Archive *archive);

/* A grid may be too large to read whole, so the archive takes only its *stamp*: a fingerprint for which a large file's
 * size and time of change are hashed in place of its bytes. False as for archive_read(). */
bool archive_stamp(Archive *archive, const char *path, char **why);
/* Whether the file is still there with that stamp. */
bool archive_stamp_holds(const Archive *archive, const char *path);

typedef struct {
    size_t size;
    char sha256[64 + 1];
    bool is_stamp;
} Fingerprint;

enum { FINGERPRINT_MOST_BYTES = 128 };

/* False if an entry's bytes are not a fingerprint. */
bool archive_parse_fingerprint(GBytes *bytes, Fingerprint *fingerprint);

/* For the store: the entries in the order in which they came, and the way to put them back, which copies. */
size_t archive_count(const Archive *archive);
ArchiveEntry archive_entry(const Archive *archive, size_t index);
void archive_restore(Archive *archive, ArchiveEntry entry);
/* Whether its entries came from a store. */
bool archive_is_restored(const Archive *archive);
/* A stored module that was compiled with other headers in <...> than its run had; NULL if there is none. */
const char *archive_altered_module(const Archive *archive);
void archive_note_altered_module(Archive *archive, const char *path);
/* Of its bytes, in hexadecimal. The archive owns it. */
const char *archive_entry_sha256(const Archive *archive, size_t index);
/* Whether the file of this entry is gone or now differs. */
bool archive_entry_changed(const Archive *archive, size_t index);

#endif
