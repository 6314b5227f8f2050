#include "base/compiler.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/bundle.h"
#include "base/cache.h"
#include "base/headers.h"
#include "base/scratch.h"
#include "base/spawn.h"
#include "base/trust.h"

/* -Bsymbolic keeps a function that the user calls `step` or `index` from being taken for libc's. */
#define COMMON_FLAGS "-std=gnu11 -O2 -ffp-contract=off -fPIC -shared -Wl,-z,defs,-Bsymbolic"
#define GENERATED_FLAGS COMMON_FLAGS " -fno-math-errno"
/* Without the usual start files, a module that has no static variables has no writable memory for base/statics.h to
 * watch. atexit() needs a symbol of theirs. */
#define SEALING_FLAGS " -nostartfiles -Wl,-z,relro,-z,now,--defsym=__dso_handle=_DYNAMIC"
/* C lets these mistakes pass with a warning, and then gives wrong numbers. -g1 lets the linker name lines. */
#define MODULE_FLAGS                                                                                                   \
    COMMON_FLAGS SEALING_FLAGS                                                                                         \
        " -I. -g1 -ftabstop=1 -Werror=implicit-function-declaration -Werror=implicit-int -Werror=return-type"          \
        " -Werror=incompatible-pointer-types -Werror=int-conversion"

#define BUILD_ERROR g_quark_from_static_string("situ-build-error")
enum { BUILD_NO_COMPILER, BUILD_REFUSED /* the message is what the compiler printed */ };

static const char *compiler_setting(void) {
    const char *setting = g_getenv("CC");
    return setting && *setting ? setting : "cc";
}

/* The words of the compiler's command, the first a full path. NULL if there is no such program. */
static GStrv find_compiler(void) {
    g_auto(GStrv) words = NULL;
    char *path = g_shell_parse_argv(compiler_setting(), NULL, &words, NULL) ? g_find_program_in_path(words[0]) : NULL;
    if (!path)
        return NULL;
    g_free(words[0]);
    words[0] = path;
    return g_steal_pointer(&words);
}

/* Tells compilers apart by their files, since asking for a version would slow every start. */
static char *digest_compiler(GStrv compiler) {
    struct stat status;
    if (!compiler || stat(compiler[0], &status) != 0)
        return NULL;
    g_autofree char *command = g_strjoinv("\n", compiler);
    g_autofree char *search_path = headers_search_path();
    g_autofree char *identity =
        g_strdup_printf("%s %jd %jd %s", command, (intmax_t)status.st_size, (intmax_t)status.st_mtime, search_path);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
}

static char *digest_bundle(const Bundle *bundle, const char *flags) {
    struct utsname system = {0};
    uname(&system);
    g_autoptr(GString) all = g_string_new("");
    g_string_printf(all, "%s %s\n", system.machine, flags);
    for (const BundleFile *file = bundle->files; file < bundle->files + bundle->count; file++) {
        g_string_append_printf(all, "%s %zu\n", file->name, file->text->len);
        g_string_append_len(all, file->text->str, (gssize)file->text->len);
    }
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)all->str, all->len);
}

static bool run_compiler(GStrv compiler, const char *flags, const char *folder, const char *source, GError **error) {
    g_auto(GStrv) flag_words = g_strsplit(flags, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)compiler);
    g_strv_builder_addv(builder, (const char **)flag_words);
    g_strv_builder_add_many(builder, source, "-lm", "-MD", "-MF", "headers.d", "-o", "library.so", NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *output = NULL;
    int status = 0;
    if (!spawn_and_wait(folder, command, environment, &output, &status, error))
        return false;
    if (status != 0)
        g_set_error_literal(error, BUILD_ERROR, BUILD_REFUSED, output);
    return status == 0;
}

static GBytes *compile_in(const char *scratch, const Bundle *bundle, GStrv compiler, const char *flags,
                          GError **error) {
    for (const BundleFile *file = bundle->files; file < bundle->files + bundle->count; file++) {
        g_autofree char *path = scratch_write(scratch, file->name, file->text->str, file->text->len, error);
        if (!path)
            return NULL;
    }
    g_autofree char *path = g_build_filename(scratch, "library.so", NULL);
    char *library = NULL;
    size_t size = 0;
    bool built = run_compiler(compiler, flags, scratch, bundle->files[0].name, error) &&
                 g_file_get_contents(path, &library, &size, error);
    return built ? g_bytes_new_take(library, size) : NULL;
}

static char *list_headers_in(const char *scratch) {
    g_autofree char *path = g_build_filename(scratch, "headers.d", NULL), *rule = NULL;
    return headers_list(g_file_get_contents(path, &rule, NULL, NULL) ? rule : "");
}

/* With no compiler, as on a cluster's nodes, what any compiler left in the cache serves. */
static void *open_bundle(const Bundle *bundle, const char *flags, bool only_if_cached, char **headers, GError **error) {
    g_auto(GStrv) compiler = find_compiler();
    g_autofree char *content = digest_bundle(bundle, flags);
    g_autofree char *maker = digest_compiler(compiler);
    CacheKey key = {content, maker};
    void *handle = cache_open(key, headers);
    if (handle || only_if_cached)
        return handle;
    if (!maker) {
        g_set_error(error, BUILD_ERROR, BUILD_NO_COMPILER, "the C compiler '%s' was not found", compiler_setting());
        return NULL;
    }
    char *scratch = scratch_new(error);
    g_autoptr(GBytes) library = scratch ? compile_in(scratch, bundle, compiler, flags, error) : NULL;
    *headers = library ? list_headers_in(scratch) : NULL;
    scratch_free(scratch);
    return library ? cache_add(key, library, *headers, error) : NULL;
}

const void *compiler_load_source(G_GNUC_UNUSED void *context, const char *source, const char *symbol,
                                 bool only_if_cached) {
    g_autoptr(Bundle) bundle = bundle_from_text(source);
    g_autofree char *headers = NULL;
    void *handle = open_bundle(bundle, GENERATED_FLAGS, only_if_cached, &headers, NULL);
    return handle ? dlsym(handle, symbol) : NULL;
}

/* What a model file names, the user has chosen to run, unless it was only opened in the workbench. What a store holds
 * may be anyone's. */
static bool may_run(const Archive *archive, Diagnostics *diagnostics, const char *path, const char *digest,
                    Location where) {
    if ((!archive_is_restored(archive) && !trust_is_asking()) || trust_allows(digest))
        return true;
    if (trust_is_asking()) {
        trust_ask(digest, path);
        return diagnostics_error(diagnostics, where, "the module '%s' is not loaded until you trust it", path);
    }
    diagnostics_error(diagnostics, where, "the store holds the module '%s', which you have never run from a model file",
                      path);
    diagnostics_hint(diagnostics,
                     "it is native code, with all your rights: add --trust if you trust the store's author");
    return false;
}

static void *record_if_chosen(const Archive *archive, const char *digest, void *handle) {
    if (handle && !archive_is_restored(archive))
        trust_record(digest);
    return handle;
}

/* So that neither a study nor a run mixes results from before and after a header changed. */
static void remember_own_headers(Archive *archive, const char *path, const char *headers) {
    g_autofree char *digest = headers_digest_own(headers);
    if (!digest)
        return;
    g_autofree char *key = g_strconcat("headers:", path, NULL);
    g_autoptr(GBytes) bytes = g_string_free_to_bytes(g_string_new(digest));
    archive_remember(archive, key, bytes);
    if (!g_bytes_equal(archive_recall(archive, key), bytes))
        archive_note_altered_module(archive, path);
}

static void *open_source_module(Archive *archive, Diagnostics *diagnostics, const char *path, GBytes *source,
                                Location where) {
    g_autoptr(Bundle) bundle = bundle_from_module(archive, path, source);
    if (!bundle) {
        diagnostics_error(diagnostics, where, "the module '%s' has more than %d files", path, BUNDLE_MOST_FILES);
        return NULL;
    }
    g_autofree char *digest = trust_digest_source(bundle);
    if (!may_run(archive, diagnostics, path, digest, where))
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autofree char *headers = NULL;
    void *handle = open_bundle(bundle, MODULE_FLAGS, false, &headers, &error);
    if (!error) {
        remember_own_headers(archive, path, headers);
        return record_if_chosen(archive, digest, handle);
    }
    if (g_error_matches(error, BUILD_ERROR, BUILD_REFUSED))
        bundle_report(bundle, error->message, diagnostics, where);
    else
        diagnostics_error(diagnostics, where, "cannot compile the module '%s': %s", path, error->message);
    if (g_error_matches(error, BUILD_ERROR, BUILD_NO_COMPILER))
        diagnostics_hint(diagnostics, "install one, name one in the variable CC, or give the module as a .so");
    return NULL;
}

static bool lies_at(const char *real_path, GBytes *library) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(real_path, FALSE, NULL);
    g_autoptr(GBytes) now = file ? g_mapped_file_get_bytes(file) : NULL;
    return now && g_bytes_equal(now, library);
}

static void *open_built_module(const Archive *archive, Diagnostics *diagnostics, const char *path, GBytes *library,
                               Location where) {
    g_autofree char *digest = trust_digest_library(library, NULL);
    if (!may_run(archive, diagnostics, path, digest, where))
        return NULL;
    CacheKey key = {digest, "0"};
    g_autoptr(GError) error = NULL;
    void *handle = cache_open(key, NULL);
    if (!handle)
        handle = cache_add(key, library, "", &error);
    /* A library that finds others beside itself, through $ORIGIN, loads only from its own place. Those others are not
     * in its content, so the place must be trusted too. */
    g_autofree char *place = archive_real_path(archive, path);
    if (!handle && !g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_INVAL) && lies_at(place, library)) {
        g_autofree char *placed = trust_digest_library(library, place);
        if (!may_run(archive, diagnostics, path, placed, where))
            return NULL;
        handle = record_if_chosen(archive, placed, dlopen(place, RTLD_NOW | RTLD_LOCAL));
    }
    if (!handle && error)
        diagnostics_error(diagnostics, where, "cannot load the module '%s': %s", path, error->message);
    return record_if_chosen(archive, digest, handle);
}

const void *compiler_load_module(Archive *archive, Diagnostics *diagnostics, const char *path, Location where,
                                 const char *symbol) {
    bool is_source = g_str_has_suffix(path, ".c");
    if (!is_source && !g_str_has_suffix(path, ".so")) {
        diagnostics_error(diagnostics, where, "the module '%s' is neither a .c nor a .so file", path);
        diagnostics_hint(diagnostics, "code in another language is built into a .so first");
        return NULL;
    }
    g_autofree char *why = NULL;
    GBytes *bytes = is_source ? archive_read_code(archive, path, SECRETS_IN_C, BUNDLE_LARGEST_FILE, &why)
                              : archive_read(archive, path, BUNDLE_LARGEST_FILE, &why);
    if (!bytes) {
        diagnostics_error(diagnostics, where, "cannot read the module '%s': %s", path, why);
        return NULL;
    }
    void *handle = is_source ? open_source_module(archive, diagnostics, path, bytes, where)
                             : open_built_module(archive, diagnostics, path, bytes, where);
    const void *address = handle ? dlsym(handle, symbol) : NULL;
    if (handle && !address) {
        diagnostics_error(diagnostics, where, "'%s' does not define a module", path);
        diagnostics_hint(diagnostics, "end it with SITU_MODULE(.inputs = ..., .outputs = ..., .step = ...);");
    }
    return address;
}
