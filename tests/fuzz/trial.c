#include "tests/fuzz/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/executor_types.h"
#include "kernel/snapshot/snapshot.h"
#include "model/load.h"
#include "model/workspace.h"

enum { INSTANTS = 12 };

Trial trial_begin(void) {
    Archive *archive = archive_new("/nowhere");
    return (Trial){.archive = archive, .diagnostics = diagnostics_new(archive)};
}

void trial_add_file(Trial *trial, const char *name, const void *bytes, size_t size) {
    g_autoptr(GBytes) contents = g_bytes_new_static(bytes, size);
    archive_restore(trial->archive, (ArchiveEntry){name, contents, true});
}

void trial_load(Trial *trial) {
    trial->model = model_load(&(LoadOptions){.file = "model.yaml"}, EXECUTOR_TYPES, trial->archive, trial->diagnostics);
    g_free(diagnostics_render(trial->diagnostics, false));
}

void trial_free(Trial *trial) {
    g_clear_pointer(&trial->workspace, workspace_give_back);
    model_free(trial->model);
    diagnostics_free(trial->diagnostics);
    archive_free(trial->archive);
}

Run *trial_new_run(Trial *trial, Shortcuts *shortcuts, void (*settled)(void *, Time, const Row *, size_t),
                   void *context) {
    const Plan *plan = &trial->model->plan;
    RunHost host = {context, settled, .monitor = &trial->monitor};
    if (!trial->workspace)
        trial->workspace = workspace_take(trial->model);
    return run_new(
        plan, &(RunOptions){.seed = plan->seed, .shortcuts = shortcuts, .host = host, .workspace = trial->workspace});
}

RunStatus trial_advance(Trial *trial, Run *run, int instants) {
    RunStatus status = RUN_REACHED;
    for (int i = 0; i < instants && status == RUN_REACHED; i++) {
        trial->monitor.attention = 1; /* so that it only finds the next instant */
        status = run_advance(run, TIME_NEVER);
        if (status == RUN_YIELDED)
            status = run_advance(run, run_time(run) + 1);
    }
    return status;
}

/* The rows of an instant come in no set order, so their hashes are added. */
static void digest_rows(void *context, Time now, const Row *rows, size_t count) {
    uint64_t *digest = context;
    for (size_t i = 0; i < count; i++) {
        g_assert_true(isfinite(rows[i].value));
        uint64_t bits;
        memcpy(&bits, &rows[i].value, sizeof bits);
        *digest += (bits ^ (uint64_t)now) * (2 * (uint64_t)rows[i].resource + 1);
    }
}

static const void *compile_nothing(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *source,
                                   G_GNUC_UNUSED const char *symbol, G_GNUC_UNUSED bool only_if_cached) {
    return NULL;
}

static Run *pass_through_snapshot(Trial *trial, Run *run, Shortcuts *shortcuts, uint64_t *digest) {
    size_t size;
    void *bytes = snapshot_save(run, &size);
    run_free(run);
    run = trial_new_run(trial, shortcuts, digest_rows, digest);
    if (!snapshot_load(run, bytes, size, NULL))
        g_error("a fresh snapshot does not load: %s", run_failure(run));
    free(bytes);
    return run;
}

static void evaluate_criteria(const Model *model, Run *run) {
    double value;
    for (uint32_t i = 0; i < model->criterion_count && run_evaluate(run, &model->criteria[i].probe, &value); i++)
        g_assert_true(isfinite(value));
}

static void run_both_ways(Trial *trial) {
    uint64_t plain_digest = 0, digest = 0;
    Run *run = trial_new_run(trial, NULL, digest_rows, &plain_digest);
    RunStatus plain_status = trial_advance(trial, run, INSTANTS);
    if (plain_status == RUN_FINISHED)
        evaluate_criteria(trial->model, run);
    run_free(run);

    Shortcuts *shortcuts = shortcuts_new(&trial->model->plan, (NativeCompiler){.load = compile_nothing});
    run = trial_new_run(trial, shortcuts, digest_rows, &digest);
    RunStatus status = trial_advance(trial, run, INSTANTS / 2);
    if (status == RUN_REACHED) {
        run = pass_through_snapshot(trial, run, shortcuts, &digest);
        status = trial_advance(trial, run, INSTANTS / 2);
    }
    g_assert_cmpint(status, ==, plain_status);
    g_assert_cmphex(digest, ==, plain_digest);
    run_free(run);
    shortcuts_free(shortcuts);
}

void trial_carry_out(Trial *trial) {
    trial_load(trial);
    if (trial->model)
        run_both_ways(trial);
    trial_free(trial);
}
