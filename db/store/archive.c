/* The files and memos that models were loaded from, kept once for each content. */
#include <string.h>

#include "db/store/sql.h"

static void write_entry(Store *store, int64_t archive, size_t id, ArchiveEntry entry, const char *sha256) {
    size_t size = 0;
    const void *bytes = g_bytes_get_data(entry.bytes, &size);
    store_execute(
        store, "INSERT INTO situ_files VALUES (?, ?, ?, ?, ?, ?)",
        BIND(INTEGER(archive), INTEGER(id), TEXT(entry.name), INTEGER(entry.is_file), INTEGER(size), TEXT(sha256)));
    if (!store_integer(store, "SELECT 1 FROM situ_contents WHERE sha256 = ?", BIND(TEXT(sha256))))
        store_execute(store, "INSERT INTO situ_contents VALUES (?, ?)", BIND(TEXT(sha256), BLOB(bytes, size)));
}

int64_t store_add_archive(Store *store, const Archive *archive) {
    size_t count = archive_count(archive);
    g_autoptr(GChecksum) whole = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < count; i++) {
        ArchiveEntry entry = archive_entry(archive, i);
        g_autofree char *line =
            g_strdup_printf("%s %d %s", archive_entry_sha256(archive, i), entry.is_file, entry.name);
        g_checksum_update(whole, (const guchar *)line, (gssize)strlen(line) + 1);
    }
    const Bound *hash = BIND(TEXT(g_checksum_get_string(whole)));
    store_begin(store);
    int64_t number = store_integer(store, "SELECT archive FROM situ_archives WHERE sha256 = ?", hash);
    if (!number) {
        number = store_insert(store, "INSERT INTO situ_archives (sha256) VALUES (?)", hash);
        for (size_t i = 0; i < count; i++)
            write_entry(store, number, i, archive_entry(archive, i), archive_entry_sha256(archive, i));
    }
    return store_commit(store) ? number : 0;
}

bool store_restore_archive(Store *store, int64_t number, Archive *archive) {
    store_begin_reading(store);
    sqlite3_stmt *row = store_query(store,
                                    "SELECT name, is_file, sha256, bytes FROM situ_files"
                                    " LEFT JOIN situ_contents USING (sha256) WHERE archive = ? ORDER BY id",
                                    BIND(INTEGER(number)));
    while (store_step(store, row)) {
        const char *name = (const char *)sqlite3_column_text(row, 0);
        const void *data = sqlite3_column_blob(row, 3);
        g_autoptr(GBytes) bytes = g_bytes_new_static(data, (size_t)sqlite3_column_bytes(row, 3));
        g_autofree char *sha256 = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
        if (g_strcmp0(sha256, (const char *)sqlite3_column_text(row, 2)) == 0)
            archive_restore(archive, (ArchiveEntry){name, bytes, sqlite3_column_int(row, 1)});
        else
            store_fail(store, "is damaged: its copy of '%s' does not match its hash", name);
    }
    return store_commit(store);
}

bool store_read_files(Store *store, int64_t archive, Arena *arena, const StoredFile **files, size_t *count) {
    store_begin_reading(store);
    sqlite3_stmt *row = store_query(store,
                                    "SELECT name, sha256, size, is_file,"
                                    " (SELECT bytes FROM situ_contents WHERE size <= ? AND sha256 = situ_files.sha256)"
                                    " FROM situ_files WHERE archive = ?"
                                    " AND (is_file OR name NOT GLOB '" ARCHIVE_EXTRACT "*') ORDER BY id",
                                    BIND(INTEGER(FINGERPRINT_MOST_BYTES), INTEGER(archive)));
    GArray *found = g_array_new(false, false, sizeof(StoredFile));
    while (store_step(store, row)) {
        StoredFile file = {store_column_text(row, 0, arena), store_column_text(row, 1, arena),
                           sqlite3_column_int64(row, 2), sqlite3_column_int(row, 3)};
        const void *data = sqlite3_column_blob(row, 4);
        g_autoptr(GBytes) bytes = g_bytes_new_static(data, (size_t)sqlite3_column_bytes(row, 4));
        Fingerprint whole;
        if (archive_parse_fingerprint(bytes, &whole)) {
            file.sha256 = arena_string(arena, whole.sha256);
            file.size = (int64_t)whole.size;
        }
        g_array_append_val(found, file);
    }
    *files = store_keep_array(arena, found, count);
    return store_commit(store);
}
