/* Runs that come from a store: those that are opened, and branches. */

#include "engine/api/outline.h"
#include "engine/api/run.h"

situ_status api_run_open_store(situ_run *run, const char *path, StoreAccess access) {
    /* A caller of the library may change its directory before the store is opened again. The command does not. */
    g_autofree char *directory = run->context->own_host || g_path_is_absolute(path) ? NULL : g_get_current_dir();
    g_autofree char *whole = directory ? g_build_filename(directory, path, NULL) : g_strdup(path);
    run->store = host_open_store(&run->call.host, whole, access);
    return run->store ? SITU_OK : SITU_BAD_INPUT;
}

static situ_status read_outline(situ_run *run, Store *store) {
    StoredModel *model = ARENA_NEW(run->arena, StoredModel, 1);
    if (!store_read_model(store, api_run_record(run)->model, MODEL_RESOURCES, run->arena, model))
        return host_fail_store(&run->call.host, SITU_BAD_INPUT, store);
    run->outline = outline_of_stored(model, run->arena);
    return SITU_OK;
}

static situ_status open_run(situ_run *run, const char *path, const situ_open_options *given) {
    Call *call = &run->call;
    situ_open_options options;
    if (!call_requires(call, run->context, "context") || !call_requires(call, path, "store") ||
        !call_options(call, &options, sizeof options, given))
        return SITU_BAD_INPUT;
    call->trusts = options.trust;
    situ_status status = api_run_open_store(run, path, STORE_READ);
    if (status != SITU_OK)
        return status;
    if (!store_read_run(run->store, options.run, run->arena, &run->opened))
        return host_fail_store(&call->host, SITU_BAD_INPUT, run->store);
    return read_outline(run, run->store);
}

situ_status situ_run_open(situ_context *context, const char *store, const situ_open_options *options, situ_run **run) {
    if (!run)
        return call_refuse_null("run");
    situ_run *made = api_run_begin(context, false);
    return api_run_hand_over(made, open_run(made, store, options), run);
}

static char **copy_list(situ_run *branch, const char *const *list) {
    return (char **)call_copy_list(branch->arena, list);
}

static situ_status take_over(situ_run *branch, Store *store, int64_t parent, const situ_branch_options *options) {
    Call *call = &branch->call;
    if (options->text_count && !options->file)
        return host_fail(&call->host, SITU_BAD_INPUT, "a branch takes texts only with the 'file' of its model");
    ModelEdit edit = {.model = options->file,
                      .settings = copy_list(branch, options->settings),
                      .choices = copy_list(branch, options->choices),
                      .record = copy_list(branch, options->record),
                      .has_seed = options->has_seed,
                      .seed = options->seed,
                      .overrides = options->overrides,
                      .answers = options->answers,
                      .answer_files = options->answer_files,
                      .has_time = options->has_time,
                      .time = options->time,
                      .drops_options = options->drops_options};
    if (options->file && !(edit.archive = call_archive(call, options->texts, options->text_count)))
        return SITU_BAD_INPUT;
    situ_status status = session_branch(&call->host, store, parent, &edit, &branch->session);
    return status == SITU_OK ? read_outline(branch, session_replay(branch->session)->store) : status;
}

situ_status situ_run_branch(situ_run *run, const situ_branch_options *options, situ_run **branch) {
    if (!branch)
        return call_refuse_null("branch");
    *branch = NULL;
    if (!run)
        return call_refuse_null("run");
    situ_branch_options taken;
    Store *store = NULL;
    call_enter(&run->call);
    bool is_sound = call_options(&run->call, &taken, sizeof taken, options) &&
                    call_takes_seed(&run->call, taken.has_seed, taken.seed);
    situ_status status = call_end(&run->call, is_sound ? api_run_store(run, &store) : SITU_BAD_INPUT);
    if (status != SITU_OK)
        return status;
    situ_run *made = api_run_begin(run->context, run->call.trusts);
    made->is_private = run->is_private;
    return api_run_hand_over(made, take_over(made, store, api_run_record(run)->number, &taken), branch);
}
