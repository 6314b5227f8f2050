#include "workbench/cli/request.h"

#include <string.h>

#include "base/home.h"
#include "engine/answers.h"
#include "engine/resume.h"
#include "workbench/workers/supervisor.h"

bool request_parse(const Command *command, char **words, const GOptionEntry *own, Request *request,
                   ExitStatus *status) {
    g_autofree char *seed = NULL;
    const GOptionEntry shared[] = {
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->settings, "Give a constant or an initial value",
         "PATH=VALUE"},
        {"choose", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->choices, "Pick an alternative of a one_of",
         "OBJECT=NAME"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &seed, "Use this seed in place of the model's", "N"},
        {"until", 0, 0, G_OPTION_ARG_FILENAME, &request->until, "Stop before this time", "TIME"},
        {"answer", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->answers, "Supply a value that is asked for",
         "PATH=VALUE"},
        {"answers", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->answer_files,
         "Read answers from a table with the columns time,resource,value", "FILE"},
        {"override", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->overrides, "Put a value in place of the model's own",
         "PATH=VALUE"},
        {"record", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &request->record, "Store only what matches, or none", "PATTERN"},
        {"trace", 0, 0, G_OPTION_ARG_NONE, &request->trace, "Print each activation and its cause", NULL},
    };
    g_autoptr(GArray) options = g_array_new(true, true, sizeof(GOptionEntry));
    for (; own->long_name; own++)
        g_array_append_val(options, *own);
    g_array_append_vals(options, shared, G_N_ELEMENTS(shared));
    if (!command_parse(command, words, (const GOptionEntry *)options->data, status))
        return false;
    *status = STATUS_BAD_INPUT;
    request->has_seed = seed != NULL;
    return !seed || command_parse_integer("--seed", seed, 0, INT64_MAX, &request->seed);
}

void request_clear(Request *request) {
    g_free(request->store);
    g_free(request->model);
    g_free(request->until);
    g_strfreev(request->settings);
    g_strfreev(request->choices);
    g_strfreev(request->record);
    g_strfreev(request->answers);
    g_strfreev(request->overrides);
    g_strfreev(request->answer_files);
}

bool request_drive_options(const Request *request, const Plan *plan, Time from, DriveOptions *options) {
    *options =
        (DriveOptions){.stop = {.until = TIME_NEVER, .state = STATE_STOPPED}, .trace = request->trace, .may_ask = true};
    char time[TIME_TEXT_SIZE];
    if (request->until && !time_parse(request->until, plan->zone, &options->stop.until))
        command_fail(STATUS_BAD_INPUT, "--until takes a date such as 2020-05-01 or 2020-05-01T06:00, not '%s'",
                     request->until);
    else if (options->stop.until < from)
        command_fail(STATUS_BAD_INPUT, "--until %s lies before %s, %s", request->until, time_format(from, time),
                     from == plan->start ? "the model's start" : "which the run has reached");
    else
        return true;
    return false;
}

GArray *request_answers(const Request *request, Model *model, Time time) {
    return answers_gather(command_host(), model, (const char *const *)request->answer_files,
                          (const char *const *)request->answers, time);
}

char *request_default_store(const char *model) {
    if (g_str_has_prefix(model, HOME_PREFIX))
        model = strrchr(model, '/') ? strrchr(model, '/') + 1 : model + strlen(HOME_PREFIX);
    const char *dot = strrchr(model, '.');
    size_t stem = dot && !strchr(dot, '/') ? (size_t)(dot - model) : strlen(model);
    return g_strdup_printf("%.*s.gpkg", (int)stem, model);
}

typedef struct {
    const Request *request;
    Stop stop;
} Rescue;

/* Runs again what the lost worker had not yet committed, up to the instant at which it was cut off. */
static ExitStatus redo_lost_instants(Worker *worker, Store *store, const StoredRun *stored, Stop stop) {
    Replay *replay = replay_open(store, worker_host(worker), stored, loading_stored_options(stored));
    if (!replay)
        return STATUS_FAILED;
    stop.until = MIN(stop.until, replay->plan->end - 1);
    ExitStatus status = resume_catch_up(replay);
    if (status == STATUS_DONE)
        return drive_session(worker, session_adopt(replay), (DriveOptions){.stop = stop});
    replay_free(replay);
    return status;
}

static int rescue_run(Worker *worker, void *context) {
    const Rescue *rescue = context;
    Store *store = command_open_store(rescue->request->store, STORE_WRITE);
    if (!store)
        return STATUS_FAILED;
    int64_t number = *rescue->request->under_way;
    Arena *arena = arena_new();
    StoredRun stored;
    ExitStatus status = STATUS_FAILED;
    bool sound = store_claim_run(store, number) && store_read_run(store, number, arena, &stored);
    if (sound && stored.state != STATE_FINISHED) {
        if (rescue->stop.until >= stored.reached)
            status = redo_lost_instants(worker, store, &stored, rescue->stop);
        sound = store_set_state(store, number, rescue->stop.state, rescue->stop.cause);
    }
    if (!sound)
        command_fail_store(status, store);
    arena_free(arena);
    store_close(store);
    return status;
}

static void rescue_after(Supervisor *supervisor, const Request *request, Verdict lost) {
    Rescue rescue = {request,
                     {.until = lost.now, .state = lost.cause ? STATE_FAILED : STATE_INTERRUPTED, .cause = lost.cause}};
    Verdict second = supervisor_run(supervisor, rescue_run, &rescue);
    g_free(second.cause);
    if (second.returned)
        return;
    rescue.stop.until = TIME_NONE; /* the fault came back sooner, so only the state is set */
    g_free(supervisor_run(supervisor, rescue_run, &rescue).cause);
}

static int do_work(Worker *worker, void *context) {
    const Request *request = context;
    return request->work(worker, request);
}

ExitStatus request_supervise(Request *request) {
    Supervisor *supervisor = supervisor_new();
    if (!supervisor)
        return STATUS_BAD_INPUT;
    request->under_way = supervisor_share(supervisor, sizeof *request->under_way);
    Verdict verdict = supervisor_run(supervisor, do_work, request);
    if (verdict.cause)
        command_fail(verdict.status, "%s", verdict.cause);
    if (!verdict.returned && *request->under_way)
        rescue_after(supervisor, request, verdict);
    g_free(verdict.cause);
    supervisor_free(supervisor);
    return verdict.status;
}
