#include "engine/loading.h"

#include "engine/executor_types.h"
#include "engine/takeover/structures_load.h"
#include "model/load.h"

enum { CHANGES_SHOWN = 10 };

static Loaded begin(const EngineHost *host, Archive *archive, LoadOptions *options) {
    options->entering = host->entering;
    options->context = host->context;
    if (host->monitor)
        host->monitor->now = TIME_NONE;
    return (Loaded){.archive = archive, .diagnostics = diagnostics_new(archive)};
}

Loaded loading_load_partly(const EngineHost *host, Archive *archive, LoadOptions options) {
    Loaded loaded = begin(host, archive, &options);
    loaded.model = model_load_partly(&options, EXECUTOR_TYPES, archive, loaded.diagnostics);
    if (!loaded.model || !loaded.model->tree.changing_count || diagnostics_error_count(loaded.diagnostics))
        return loaded;
    loaded.model = structures_load(loaded.model);
    if (!loaded.model)
        loaded.model = model_load_partly(&options, EXECUTOR_TYPES, archive, loaded.diagnostics);
    return loaded;
}

Loaded loading_load(const EngineHost *host, Archive *archive, LoadOptions options) {
    Loaded loaded = begin(host, archive, &options);
    loaded.model = model_load(&options, EXECUTOR_TYPES, archive, loaded.diagnostics);
    if (loaded.model && loaded.model->tree.changing_count)
        loaded.model = structures_load(loaded.model);
    return loaded;
}

void loading_free(Loaded *loaded) {
    g_clear_pointer(&loaded->model, model_free);
    g_clear_pointer(&loaded->diagnostics, diagnostics_free);
    g_clear_pointer(&loaded->archive, archive_free);
}

static bool restore_files(const EngineHost *host, Store *store, const StoredRun *run, Archive *archive) {
    if (!store_restore_archive(store, run->archive, archive))
        return !host_fail_store(host, SITU_BAD_INPUT, store);
    /* Files from a folder that the store names would pass for the user's own. */
    return archive_is_restored(archive) ||
           !host_fail(host, SITU_BAD_INPUT, "%s is damaged: it lacks the files of run %" G_GINT64_FORMAT,
                      store_path(store), run->number);
}

Archive *loading_stored_archive(const EngineHost *host, Store *store, const StoredRun *run) {
    Archive *archive = archive_new(run->directory);
    if (!restore_files(host, store, run, archive)) {
        archive_free(archive);
        return NULL;
    }
    if (!store_is_temporary(store))
        archive_relocate(archive, relocation_new(run->directory, run->file, archive_recall(archive, run->file),
                                                 run->origin, store_path(store)));
    return archive;
}

LoadOptions loading_stored_options(const StoredRun *run) {
    return (LoadOptions){.file = run->file,
                         .settings = run->settings,
                         .changed = run->changed,
                         .choices = run->choices,
                         .record = run->record,
                         .has_seed = true,
                         .seed = run->seed,
                         .replicate = run->replicate};
}

void loading_warn_of_changes(const EngineHost *host, const Archive *archive, const char *advice) {
    g_autoptr(GString) names = g_string_new(NULL);
    size_t count = 0;
    for (size_t i = 0; i < archive_count(archive); i++) {
        ArchiveEntry entry = archive_entry(archive, i);
        if (entry.is_file && archive_entry_changed(archive, i) && count++ < CHANGES_SHOWN)
            g_string_append_printf(names, "%s%s", count > 1 ? ", " : "", entry.name);
    }
    if (count > CHANGES_SHOWN)
        g_string_append_printf(names, " and %zu more files", count - CHANGES_SHOWN);
    if (count > 0)
        host_warn(host, "%s %s changed since the run began; %s", names->str, count > 1 ? "have" : "has", advice);
}
