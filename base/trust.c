#include "base/trust.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/home.h"
#include "base/scratch.h"

/* The library's modules in each release, which the stores of that release hold. */
static const char *const RELEASED[] = {
    "bbe49018c789fe12b3ebda06f3ef6d04b694a1b90aa12c56cb129f8013026590", /* plume.c of 1.0 */
    "4a23be0d60ea28f121f27c0f1f7d23799bd8050581b6c2de2044be5936bd6085", /* plume_rise.c of 1.0 */
    "023cf8fac11790a525b8e0588c4576a05f75fa298402dbe5a437a6a37ac2824a", /* gr4j.c of 1.0 */
    NULL,
};

static _Thread_local bool trusts_all, was_withheld;
/* A file in memory, which the command's workers share, of the digests that the record could not take. */
static int unrecorded = -1;

/* Another, of the modules to ask about. */
static int questions = -1;
static bool is_asking;

static int open_shared_lines(void) {
    int file = memfd_create("situ-trust", MFD_CLOEXEC);
    fcntl(file, F_SETFL, O_APPEND);
    return file;
}

static void open_unrecorded(void) { unrecorded = open_shared_lines(); }

void trust_begin(bool all) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_unrecorded);
    trusts_all = all;
    was_withheld = false;
}

static void add_part(GChecksum *checksum, const char *kind, const void *bytes, size_t size) {
    g_autofree char *head = g_strdup_printf("%s %zu\n", kind, size);
    g_checksum_update(checksum, (const guchar *)head, -1);
    g_checksum_update(checksum, bytes, (gssize)size);
}

char *trust_digest_source(const Bundle *bundle) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (const BundleFile *file = bundle->files; file < bundle->files + bundle->count; file++)
        if (file->path)
            add_part(checksum, "source", file->text->str, file->text->len);
    return g_strdup(g_checksum_get_string(checksum));
}

char *trust_digest_library(GBytes *library, const char *place) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    add_part(checksum, "library", g_bytes_get_data(library, NULL), g_bytes_get_size(library));
    if (place)
        add_part(checksum, "place", place, strlen(place));
    return g_strdup(g_checksum_get_string(checksum));
}

char *trust_digest_server(const char *address) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    add_part(checksum, "server", address, strlen(address));
    return g_strdup(g_checksum_get_string(checksum));
}

static char *record_folder(void) { return g_build_filename(g_get_user_state_dir(), "situ", "trusted", NULL); }

static bool is_recorded(const char *digest) {
    g_autofree char *folder = record_folder();
    g_autofree char *path = g_build_filename(folder, digest, NULL);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(GMappedFile) others = unrecorded < 0 ? NULL : g_mapped_file_new_from_fd(unrecorded, FALSE, NULL);
    size_t size = others ? g_mapped_file_get_length(others) : 0;
    return size && memmem(g_mapped_file_get_contents(others), size, digest, strlen(digest));
}

/* From the installed files, whatever a store says of its own. */
static char **shipped;

static void digest_shipped_modules(void) {
    g_autoptr(GStrvBuilder) digests = g_strv_builder_new();
    g_autofree char *folder = home_folder("library");
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    Archive *archive = archive_new(folder);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        GBytes *source = g_str_has_suffix(name, ".c") ? archive_read(archive, name, BUNDLE_LARGEST_FILE, NULL) : NULL;
        g_autoptr(Bundle) bundle = source ? bundle_from_module(archive, name, source) : NULL;
        g_autofree char *digest = bundle ? trust_digest_source(bundle) : NULL;
        if (digest)
            g_strv_builder_add(digests, digest);
    }
    archive_free(archive);
    shipped = g_strv_builder_end(digests);
}

static bool is_known(const char *digest) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (g_strv_contains(RELEASED, digest) || is_recorded(digest))
        return true;
    pthread_once(&once, digest_shipped_modules);
    return g_strv_contains((const char *const *)shipped, digest);
}

bool trust_allows(const char *digest) {
    bool allowed = trusts_all || is_known(digest);
    was_withheld |= !allowed;
    return allowed;
}

bool trust_was_withheld(void) { return was_withheld; }

void trust_record(const char *digest) {
    if (is_known(digest))
        return;
    g_autofree char *folder = record_folder();
    g_autofree char *path = scratch_write(folder, digest, "", 0, NULL);
    if (!path)
        dprintf(unrecorded, "%s\n", digest);
}

void trust_begin_asking(void) {
    is_asking = true;
    questions = open_shared_lines();
}

bool trust_is_asking(void) { return is_asking; }

void trust_ask(const char *digest, const char *path) {
    dprintf(questions, "%s %.*s\n", digest, (int)strcspn(path, "\n"), path);
}

char **trust_take_questions(void) {
    g_autoptr(GMappedFile) file = questions < 0 ? NULL : g_mapped_file_new_from_fd(questions, FALSE, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    g_autofree char *lines = size ? g_strndup(g_mapped_file_get_contents(file), size - 1) : g_strdup("");
    if (size && ftruncate(questions, 0) != 0)
        g_error("cannot empty a file in memory");
    return g_strsplit(lines, "\n", -1);
}
