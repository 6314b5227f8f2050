/* situ run */
#include "workbench/cli/request.h"

static ExitStatus run_model(Worker *worker, const Request *request, const situ_model *model) {
    const Plan *plan = supervised_plan(model);
    DriveOptions drive_options;
    if (!request_drive_options(request, plan, plan->start, &drive_options))
        return STATUS_BAD_INPUT;
    situ_run_options options = {.size = sizeof options,
                                .answers = (const char *const *)request->answers,
                                .answer_files = (const char *const *)request->answer_files,
                                .store = request->store,
                                .overrides = (const char *const *)request->overrides};
    situ_run *run;
    ExitStatus status = situ_run_new(model, &options, &run);
    if (status != STATUS_DONE)
        return status;
    *request->under_way = situ_run_number(run);
    return drive_run(worker, run, drive_options);
}

static ExitStatus load_and_run(Worker *worker, const Request *request) {
    situ_load_options options = {.size = sizeof options,
                                 .settings = (const char *const *)request->settings,
                                 .choices = (const char *const *)request->choices,
                                 .record = (const char *const *)request->record,
                                 .has_seed = request->has_seed,
                                 .seed = request->seed};
    situ_context *context = supervised_context(worker_host(worker));
    situ_model *model;
    ExitStatus status = situ_model_load(context, request->model, &options, &model);
    if (status == STATUS_DONE)
        status = run_model(worker, request, model);
    situ_model_free(model);
    situ_context_free(context);
    return status;
}

static ExitStatus run(const Command *command, char **words) {
    Request request = {.work = load_and_run};
    const GOptionEntry options[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &request.store,
         "The store (default: the model file's name with .gpkg)", "STORE"},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status;
    if (request_parse(command, words, options, &request, &status)) {
        request.model = g_strdup(words[0]);
        if (!request.store)
            request.store = request_default_store(request.model);
        status = request_supervise(&request);
    }
    request_clear(&request);
    return status;
}

const Command run_command = {
    .name = "run",
    .operands = "MODEL",
    .summary = "Run a model, and add the run to a store",
    .details = "SITU_TIME_LIMIT (seconds) limits one execution of a module, rule set or query, and SITU_MEMORY_LIMIT\n"
               "(megabytes) the whole run.",
    .least = 1,
    .most = 1,
    .run = run,
};
