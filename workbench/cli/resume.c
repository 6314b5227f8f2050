/* situ resume */
#include <inttypes.h>

#include "engine/branch.h"
#include "engine/overrides.h"
#include "engine/resume.h"
#include "workbench/cli/request.h"

static ExitStatus add_answers(Replay *replay, const Request *request) {
    Time time = replay->stored.reached;
    if (request->answers && replay->stored.state == STATE_PAUSED) {
        ExitStatus status = resume_find_pause_time(replay, &time);
        if (status != STATUS_DONE)
            return status;
    }
    g_autoptr(GArray) answers = request_answers(request, replay->model, time);
    return answers ? resume_add_answers(replay, (const Answer *)answers->data, answers->len) : STATUS_BAD_INPUT;
}

static ExitStatus catch_up(Replay *replay, const Request *request, const char *const *overrides,
                           DriveOptions *options) {
    if (!request_drive_options(request, replay->plan, replay->stored.reached, options))
        return STATUS_BAD_INPUT;
    loading_warn_of_changes(replay->host, replay->model->archive,
                            "the run goes on with what was stored, and --model reads afresh");
    host_defer_interrupts(replay->host);
    ExitStatus status = add_answers(replay, request);
    if (status != STATUS_DONE || (status = resume_add_overrides(replay, overrides)) != STATUS_DONE)
        return status;
    *request->under_way = replay->stored.number;
    return resume_catch_up(replay);
}

static ExitStatus branch_to(Replay **replay, const Request *request, const ModelEdit *edit, Loaded *loaded,
                            DriveOptions *options) {
    g_autoptr(GPtrArray) overrides = branch_read_overrides(*replay, loaded->model, edit);
    if (!overrides)
        return STATUS_BAD_INPUT;
    const Plan *plan = &loaded->model->plan;
    Time reached = (*replay)->stored.reached;
    g_autoptr(GArray) answers = request_answers(request, loaded->model, reached);
    if (!answers || !branch_has_time_left(*replay, plan) || !request_drive_options(request, plan, reached, options))
        return STATUS_BAD_INPUT;
    return branch_take_over(replay, loaded, request->settings, (const Answer *)answers->data, answers->len,
                            (const char *const *)overrides->pdata);
}

/* Replaces `*replay` with that of a new run, which the arena must outlive. */
static ExitStatus branch(Replay **replay, const Request *request, Arena *arena, DriveOptions *options) {
    ModelEdit edit = {.model = request->model,
                      .settings = request->settings,
                      .choices = request->choices,
                      .record = request->record,
                      .has_seed = request->has_seed,
                      .seed = request->seed,
                      .overrides = (const char *const *)request->overrides};
    Loaded loaded = resume_options_load(*replay, &edit, arena);
    ExitStatus status = loaded.model ? branch_to(replay, request, &edit, &loaded, options) : STATUS_BAD_INPUT;
    loading_free(&loaded);
    if (status == STATUS_DONE)
        *request->under_way = (*replay)->stored.number;
    return status;
}

/* An override for a time that has passed makes a branch. */
static ExitStatus go_on_or_branch(Replay **replay, const Request *request, Arena *arena, DriveOptions *options) {
    const StoredRun *stored = &(*replay)->stored;
    g_autoptr(GPtrArray) texts =
        overrides_gather((*replay)->host, (*replay)->model, (const char *const *)request->overrides, stored->reached);
    if (!texts)
        return STATUS_BAD_INPUT;
    const char *const *overrides = (const char *const *)texts->pdata;
    if (overrides_earliest(overrides) < replay_limit(stored))
        return branch(replay, request, arena, options);
    if (stored->state == STATE_FINISHED)
        return command_fail(STATUS_BAD_INPUT, "run %" PRId64 " was ended by stop_when before the time of the override",
                            stored->number);
    return catch_up(*replay, request, overrides, options);
}

static ExitStatus leave_finished(const Request *request, const StoredRun *stored) {
    if (request->answers || request->answer_files)
        return command_fail(STATUS_BAD_INPUT,
                            "run %" PRId64 " of %s has finished, and takes no more answers; give them to 'situ run'",
                            stored->number, request->store);
    command_warn("run %" PRId64 " of %s has finished, so there is nothing to resume", stored->number, request->store);
    return STATUS_DONE;
}

static ExitStatus resume_stored(Worker *worker, const Request *request, Store *store, Arena *arena) {
    StoredRun stored;
    ExitStatus status = resume_claim(store, worker_host(worker), request->run, arena, &stored);
    if (status != STATUS_DONE)
        return status;
    bool branches = request->model || request->settings || request->choices || request->record || request->has_seed;
    if (!branches && !request->overrides && stored.state == STATE_FINISHED)
        return leave_finished(request, &stored);
    Replay *replay = replay_open(store, worker_host(worker), &stored, loading_stored_options(&stored));
    if (!replay)
        return STATUS_BAD_INPUT;
    DriveOptions options = {0};
    if (!resume_is_allowed(replay, request->model != NULL))
        status = STATUS_BAD_INPUT;
    else
        status =
            branches ? branch(&replay, request, arena, &options) : go_on_or_branch(&replay, request, arena, &options);
    if (status == STATUS_DONE)
        return drive_session(worker, session_adopt(replay), options);
    replay_free(replay);
    return status;
}

static ExitStatus open_and_resume(Worker *worker, const Request *request) {
    Store *store = command_open_store(request->store, STORE_WRITE);
    if (!store)
        return STATUS_BAD_INPUT;
    Arena *arena = arena_new();
    ExitStatus status = resume_stored(worker, request, store, arena);
    arena_free(arena);
    store_close(store);
    return status;
}

static ExitStatus resume(const Command *command, char **words) {
    Request request = {.work = open_and_resume};
    g_autofree char *number = NULL;
    const GOptionEntry options[] = {
        {"run", 0, 0, G_OPTION_ARG_FILENAME, &number, "The run to go on from (default: the latest)", "N"},
        {"model", 0, 0, G_OPTION_ARG_FILENAME, &request.model, "Go on with this model, reading its files afresh",
         "EDITED"},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status;
    if (request_parse(command, words, options, &request, &status)) {
        request.store = g_strdup(words[0]);
        status = command_parse_run(number, &request.run) ? request_supervise(&request) : STATUS_BAD_INPUT;
    }
    request_clear(&request);
    return status;
}

const Command resume_command = {
    .name = "resume",
    .operands = "STORE",
    .summary = "Go on from a pause, a stop or a crash, perhaps with a changed model",
    .details = "--model, --set, --choose, --seed and --record make a new run, which inherits the old one's history.\n"
               "An answer or an override may end in 'at TIME', and then in 'for DURATION', 'for now' or 'until TIME'.\n"
               "An override for a time that has passed makes a new run too.",
    .least = 1,
    .most = 1,
    .replays = true,
    .run = resume,
};
