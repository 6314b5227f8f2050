#include "workbench/cli/analysis.h"

#include <inttypes.h>
#include <string.h>

#include "engine/study/shards.h"
#include "workbench/cli/findings_table.h"
#include "workbench/cli/request.h"
#include "workbench/workers/crew.h"
#include "workbench/workers/launcher.h"

typedef struct {
    const AnalysisKind *kind;
    AnalysisOptions options;
    bool as_csv;
    Launch launch;
    /* As they were typed. */
    char *replicates, *runs, *jobs, *seed, *format, *method, *save;
    gboolean front, alone;
} AnalysisRequest;

static situ_status conclude_share(const AnalysisRequest *request, const StoredAnalysis *result) {
    const char *target = request->options.study.target;
    if (result->status != STATUS_DONE)
        fprintf(stderr, "some of the runs in %s gave no result\n", target);
    fprintf(stderr, "%s has its share; the same command without a launcher gathers the shards\n", target);
    return request->launch.fails_as_one ? STATUS_DONE : (situ_status)result->status;
}

/* The results come first, since the run that goes with them could crash. */
static situ_status conclude(Analysis *analysis, const EngineHost *host, void *context) {
    const AnalysisRequest *request = context;
    const StoredAnalysis *result = &analysis->result;
    if (request->options.study.share.count)
        return conclude_share(request, result);
    (request->as_csv ? findings_print_csv : findings_print_table)(result, stdout);
    if (request->as_csv)
        findings_print_remarks(result, stderr);
    fflush(stdout);
    situ_status saved = request->save ? analysis_save(analysis, host, request->save) : SITU_OK;
    situ_status added = analysis_add_run(analysis, host);
    if (added != SITU_OK)
        return added;
    fprintf(stderr, "analysis %" PRId64 " in %s; run %" PRId64 " is %s\n", result->number, request->options.study.store,
            result->run, analysis_describe_run(analysis));
    return saved != SITU_OK ? saved : (situ_status)result->status;
}

static int work(Worker *worker, void *context) {
    AnalysisRequest *request = context;
    Analysis *analysis = NULL;
    situ_status status = analysis_open(worker_host(worker), request->kind, &request->options, &analysis);
    if (status == SITU_OK)
        status = crew_run(worker, analysis, conclude, request);
    analysis_free(analysis);
    return status;
}

static bool read_typed(AnalysisRequest *request, const char *model) {
    StudyOptions *study = &request->options.study;
    Launch *launch = &request->launch;
    if (!(request->kind->is_search ? launcher_read_for_one : launcher_read)(request->alone, launch))
        return false;
    uint64_t replicates = 0, jobs = launch->cores;
    if ((request->replicates &&
         !command_parse_integer("--replicates", request->replicates, 1, TRIALS_MOST_RUNS, &replicates)) ||
        (request->runs &&
         !command_parse_integer("--runs", request->runs, 1, TRIALS_MOST_RUNS, &request->options.runs)) ||
        (request->jobs && !command_parse_integer("--jobs", request->jobs, 1, STUDY_MOST_JOBS, &jobs)) ||
        (request->seed && !command_parse_integer("--seed", request->seed, 0, INT64_MAX, &study->seed)))
        return false;
    request->as_csv = g_strcmp0(request->format, "csv") == 0;
    if (request->format && !request->as_csv && strcmp(request->format, "table") != 0)
        return !command_fail(STATUS_BAD_INPUT, "--format takes 'table' or 'csv', not '%s'", request->format);
    request->options.method = request->method;
    request->options.front = request->front;
    study->has_seed = request->seed != NULL;
    study->replicates = (uint32_t)replicates;
    study->jobs = (uint32_t)jobs;
    study->share = launch->share;
    study->model = g_strdup(model);
    if (!study->store)
        study->store = request_default_store(model);
    study->target = study->share.count ? shard_path(study->store, study->share) : g_strdup(study->store);
    return !request->save ||
           analysis_check_save(command_host(), request->kind, &request->options, request->save) == SITU_OK;
}

static bool parse(const Command *command, char **words, AnalysisHelp help, AnalysisRequest *request,
                  ExitStatus *status) {
    StudyOptions *study = &request->options.study;
    const GOptionEntry all[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &study->store,
         "The store (default: the model file's name with .gpkg)", "STORE"},
        {"replicates", 0, 0, G_OPTION_ARG_FILENAME, &request->replicates, help.replicates, "N"},
        {"method", 0, 0, G_OPTION_ARG_FILENAME, &request->method, help.method, "METHOD"},
        {"front", 0, 0, G_OPTION_ARG_NONE, &request->front, help.front, NULL},
        {"runs", 0, 0, G_OPTION_ARG_FILENAME, &request->runs, help.runs ? help.runs : "Make at most this many runs",
         "N"},
        {"save", 0, 0, G_OPTION_ARG_FILENAME, &request->save,
         request->kind->is_search ? "Write the result as a file that a model can include" : NULL, "FILE"},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &request->jobs, "Run this many at once (default: the cores)", "N"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &request->format, "Print a table (the default), or csv", "FORMAT"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &study->settings, "Fix a constant or an initial value",
         "PATH=VALUE"},
        {"choose", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &study->choices, "Fix a one_of to this alternative",
         "OBJECT=NAME"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &request->seed, "Use this seed in place of the model's", "N"},
        {"answers", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &study->answer_files,
         "Read answers from a table with the columns time,resource,value", "FILE"},
        {"alone", 0, 0, G_OPTION_ARG_NONE, &request->alone, "Do all the work, even under mpirun or Slurm", NULL},
    };
    g_autoptr(GArray) entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i].description)
            g_array_append_val(entries, all[i]);
    return command_parse(command, words, (const GOptionEntry *)(void *)entries->data, status);
}

ExitStatus analysis_command_run(const Command *command, char **words, AnalysisHelp help) {
    AnalysisRequest request = {.kind = analysis_kind(command->name)};
    StudyOptions *study = &request.options.study;
    ExitStatus status;
    if (parse(command, words, help, &request, &status))
        status = !read_typed(&request, words[0]) ? STATUS_BAD_INPUT
                 : request.launch.is_spare       ? STATUS_DONE
                                                 : supervise(work, &request);
    char *texts[] = {request.replicates, request.runs, request.jobs, request.seed, request.format,
                     request.method,     request.save, study->model, study->store, study->target};
    char **lists[] = {study->settings, study->choices, study->answer_files};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    return status;
}
