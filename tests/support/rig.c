#include "tests/support/rig.h"

#include <setjmp.h>

#include <cmocka.h>

#include "base/words.h"
#include "engine/executor_types.h"
#include "model/load.h"

static void add_file(Archive *archive, const char *name, const char *text) {
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_strdup(text), strlen(text));
    archive_restore(archive, (ArchiveEntry){name, bytes, true});
}

static int compare_paths(const void *a, const void *b, void *unused) {
    (void)unused;
    return strcmp(a, b);
}

Rig rig_load(const char *text, const char *data, LoadOptions options) {
    Rig rig = {.archive = archive_new(NULL),
               .rows = g_tree_new_full(compare_paths, NULL, NULL, (GDestroyNotify)g_array_unref)};
    rig.diagnostics = diagnostics_new(rig.archive);
    add_file(rig.archive, options.file = "m.yaml", text);
    if (data)
        add_file(rig.archive, "data.csv", data);
    rig.model = model_load(&options, EXECUTOR_TYPES, rig.archive, rig.diagnostics);
    return rig;
}

Rig rig_open(const char *text, const char *data, LoadOptions options) {
    Rig rig = rig_load(text, data, options);
    if (!rig.model)
        fail_msg("%s", diagnostics_render(rig.diagnostics, false));
    return rig;
}

void rig_close(Rig *rig) {
    g_tree_unref(rig->rows);
    shortcuts_free(rig->shortcuts);
    model_free(rig->model);
    diagnostics_free(rig->diagnostics);
    archive_free(rig->archive);
}

static void settled(void *context, Time now, const Row *rows, size_t count) {
    Rig *rig = context;
    for (size_t i = 0; i < count; i++) {
        char *path = (char *)rig->model->plan.resources[rows[i].resource].path;
        GArray *samples = g_tree_lookup(rig->rows, path);
        if (!samples)
            g_tree_insert(rig->rows, path, samples = g_array_new(false, false, sizeof(Sample)));
        g_array_append_vals(samples, (&(Sample){now, rows[i].value}), 1);
    }
}

Run *rig_new_run(Rig *rig) {
    return run_new(&rig->model->plan, &(RunOptions){.seed = rig->model->plan.seed,
                                                    .replicate = rig->model->options.replicate,
                                                    .shortcuts = rig->shortcuts,
                                                    .host = {rig, .settled = settled}});
}

void rig_forget(Rig *rig) { g_tree_remove_all(rig->rows); }

RunStatus rig_run(Rig *rig) {
    rig_forget(rig);
    Run *run = rig_new_run(rig);
    RunStatus status = run_advance(run, TIME_NEVER);
    run_free(run);
    return status;
}

const GArray *rig_samples(const Rig *rig, const char *path) {
    const GArray *samples = g_tree_lookup(rig->rows, path);
    assert_non_null(samples);
    return samples;
}

double rig_last(const Rig *rig, const char *path) {
    const GArray *samples = rig_samples(rig, path);
    return g_array_index(samples, Sample, samples->len - 1).value;
}

char *rig_digest(const Rig *rig, const char *pattern) {
    GString *digest = g_string_new(NULL);
    for (GTreeNode *node = g_tree_node_first(rig->rows); node; node = g_tree_node_next(node)) {
        const GArray *samples = g_tree_node_value(node);
        if (!words_match(pattern, g_tree_node_key(node)))
            continue;
        g_autofree char *hash =
            g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)samples->data, samples->len * sizeof(Sample));
        g_string_append_printf(digest, "%s: %u rows, %s\n", (char *)g_tree_node_key(node), samples->len, hash);
    }
    return g_string_free(digest, false);
}
