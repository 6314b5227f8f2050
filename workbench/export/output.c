#include "workbench/export/output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "workbench/export/given_answers.h"

const ExportFormat *output_format(const char *path) {
    static const ExportFormat *const formats[] = {&csv_format, &workbook_format, &layers_format};
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strcasecmp(ending, formats[i]->ending) == 0)
            return formats[i];
    command_fail(STATUS_BAD_INPUT, "-o takes a file that ends in .csv, .xlsx or .gpkg, not '%s'", path);
    return NULL;
}

static bool is_file_at(const struct stat *file, const char *path) {
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* A store keeps no list of the databases that a run has asked, so the name is sought in its model files. */
static bool model_names(Store *store, const StoredRun *run, const char *name) {
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strconcat("^[^#\n]*[:/]\\s*[\"']?", escaped, "[\"']?[ \t]*([,}#\r]|$)", NULL);
    g_autoptr(GRegex) value = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    Archive *archive = archive_new(run->directory);
    bool is_named = false;
    store_restore_archive(store, run->archive, archive);
    for (size_t i = 0; value && !is_named && i < archive_count(archive); i++) {
        ArchiveEntry entry = archive_entry(archive, i);
        gsize size = 0;
        const char *text = g_bytes_get_data(entry.bytes, &size);
        is_named = entry.is_file && size && g_regex_match_full(value, text, (gssize)size, 0, 0, NULL, NULL);
    }
    archive_free(archive);
    return is_named;
}

/* Where the store has moved, its runs' files may have moved too, and so their last names must do. */
static bool run_has_read(Store *store, const StoredRun *run, const char *path, const struct stat *file, Arena *arena) {
    struct stat own;
    bool has_moved = !run->origin || stat(store_path(store), &own) != 0 || !is_file_at(&own, run->origin);
    g_autofree char *name = g_path_get_basename(path);
    const StoredFile *files = NULL;
    size_t count = 0;
    store_read_files(store, run->archive, arena, &files, &count);
    for (size_t i = 0; i < count; i++) {
        if (!files[i].is_file)
            continue;
        g_autofree char *input = g_canonicalize_filename(files[i].name, run->directory);
        if (is_file_at(file, input) || (has_moved && strcmp(strrchr(input, '/') + 1, name) == 0))
            return true;
    }
    return output_format(path) == &layers_format && model_names(store, run, name);
}

/* Gives the first of the store's runs that read the file, or 0. */
static bool find_reader(Store *store, const char *path, const struct stat *file, int64_t *reader) {
    Arena *arena = arena_new();
    int64_t count = 0, archive = 0;
    store_begin(store);
    store_count_runs(store, &count);
    StoredRun run;
    for (int64_t number = 1; !*reader && number <= count && store_read_run(store, number, arena, &run); number++) {
        if (run.archive != archive && run_has_read(store, &run, path, file, arena))
            *reader = number;
        archive = run.archive;
        arena_clear(arena);
    }
    arena_free(arena);
    return store_commit(store);
}

/* SQLite would play such a file into whatever database next has that name. */
static bool has_journal(const char *path) {
    g_autofree char *journal = g_strconcat(path, "-journal", NULL), *log = g_strconcat(path, "-wal", NULL);
    return g_file_test(journal, G_FILE_TEST_EXISTS) || g_file_test(log, G_FILE_TEST_EXISTS);
}

static ExitStatus check_loss(const Export *export, const ExportFormat *format, const char *target) {
    const char *path = export->output;
    Store *store = export->results.store;
    struct stat file;
    int64_t reader = 0;
    if (stat(target, &file) != 0)
        return STATUS_DONE;
    if (is_file_at(&file, store_path(store)))
        return command_fail(STATUS_BAD_INPUT, "%s is the store itself: give -o another name", path);
    if (!S_ISREG(file.st_mode))
        return command_fail(STATUS_BAD_INPUT, "%s is not a plain file: give -o another name", path);
    if (!find_reader(store, path, &file, &reader))
        return command_fail_store(STATUS_BAD_INPUT, store);
    if (reader)
        return command_fail(STATUS_BAD_INPUT, "%s is an input of run %" G_GINT64_FORMAT ": give -o another name", path,
                            reader);
    if (access(target, R_OK | W_OK) != 0)
        return command_fail(STATUS_BAD_INPUT, "cannot write %s: %s", path, g_strerror(errno));
    if (file.st_size && !format->recognises(target))
        return command_fail(STATUS_BAD_INPUT,
                            "%s would be lost, and is not an export as Situ wrote it: give -o another name", path);
    bool holds_answers = false;
    if (format == &csv_format && !given_answers_are_in(store, target, &holds_answers))
        return command_fail_store(STATUS_BAD_INPUT, store);
    if (holds_answers)
        return command_fail(STATUS_BAD_INPUT, "%s may be a file of answers, and would be lost: give -o another name",
                            path);
    if (has_journal(target))
        return command_fail(STATUS_BAD_INPUT, "%s is open in another program: close it, or give -o another name", path);
    return STATUS_DONE;
}

static const char *volatile unfinished; /* the file that a signal removes */

static void remove_unfinished(int number) {
    if (unfinished)
        unlink(unfinished);
    signal(number, SIG_DFL);
    raise(number);
}

static void remove_on_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = remove_unfinished}, NULL);
    }
}

ExitStatus output_write(Export *export, const ExportFormat *format) {
    g_autofree char *real = realpath(export->output, NULL);
    const char *target = real ? real : export->output;
    ExitStatus status = check_loss(export, format, target);
    if (status != STATUS_DONE)
        return status;
    g_autofree char *folder = g_path_get_dirname(target), *aside = g_build_filename(folder, ".situ-XXXXXX", NULL);
    /* The new file keeps the old one's permissions, so that a private one stays private. */
    struct stat old;
    bool exists = stat(target, &old) == 0;
    remove_on_signals();
    int descriptor = g_mkstemp_full(aside, O_RDWR | O_CLOEXEC, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (descriptor < 0)
        return command_fail(STATUS_BAD_INPUT, "cannot write %s: %s", export->output, g_strerror(errno));
    unfinished = aside;
    status = format->write(export, aside);
    if (status == STATUS_DONE && ((exists && fchmod(descriptor, old.st_mode & ACCESSPERMS) != 0) ||
                                  fsync(descriptor) != 0 || rename(aside, target) != 0))
        status = command_fail(STATUS_FAILED, "cannot write %s: %s", export->output, g_strerror(errno));
    if (status != STATUS_DONE)
        unlink(aside);
    unfinished = NULL;
    close(descriptor);
    return status;
}
