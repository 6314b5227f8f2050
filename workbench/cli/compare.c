/* situ compare */
#include <inttypes.h>
#include <string.h>

#include "engine/study/conclude.h"
#include "engine/study/prepare.h"
#include "engine/study/rank.h"
#include "engine/study/shards.h"
#include "workbench/cli/ranking_table.h"
#include "workbench/cli/request.h"
#include "workbench/workers/jobs.h"
#include "workbench/workers/launcher.h"

typedef struct {
    StudyOptions options;
    bool as_csv;
    bool forgives_runs; /* one that fails or pauses leaves the exit status 0 */
    StudyClaim claim;
    TaskList *list;
} Comparison;

static void print_advice(const StudyOptions *options, const StudyOutcome *outcome) {
    if (outcome->failed + outcome->paused > outcome->reported)
        fprintf(stderr, "in all, %zu runs failed and %zu paused; 'situ runs %s' lists them\n", outcome->failed,
                outcome->paused, options->target);
    if (outcome->paused)
        fprintf(stderr, "compare again with --answers FILE, or after 'situ resume %s --run N' for each paused run\n",
                options->target);
    if (options->share.count)
        fprintf(stderr, "%s has its share; the same command without a launcher gathers the shards and ranks\n",
                options->target);
}

static void print_summary(const StudyOptions *options, const Study *study) {
    g_autofree uint32_t *ranking = rank_order(study);
    fprintf(stderr,
            "study %" PRId64 " in %s: %" PRIu32 " situation%s, %" PRIu32 " replicate%s; the series of rank 1 are "
            "run %" PRId64 "\n",
            study->number, options->store, study->situation_count, study->situation_count == 1 ? "" : "s",
            study->replicates, study->replicates == 1 ? "" : "s", study->situations[ranking[0]].run);
    if (study->situation_count > 1 && study->replicates > 1 && study->replicates < STUDY_ENOUGH_REPLICATES)
        fprintf(stderr, "%" PRIu32 " replicates are too few to be sure of the first place: run at least %d\n",
                study->replicates, STUDY_ENOUGH_REPLICATES);
}

static ExitStatus print_outcome(const Comparison *comparison, Store *store, int64_t number, Arena *arena) {
    const StudyOptions *options = &comparison->options;
    StudyOutcome outcome;
    ExitStatus status = study_read_outcome(command_host(), store, number, arena, &outcome);
    if (status != STATUS_DONE)
        return status;
    print_advice(options, &outcome);
    if (options->share.count)
        return comparison->forgives_runs ? STATUS_DONE : study_outcome_status(&outcome);
    status = study_conclude(command_host(), store, &outcome.study, arena);
    if (status != STATUS_DONE)
        return status;
    print_summary(options, &outcome.study);
    (comparison->as_csv ? study_print_csv : study_print_table)(&outcome.study, stdout);
    return study_outcome_status(&outcome);
}

static ExitStatus conclude(const Comparison *comparison, int64_t study) {
    Store *store = command_open_store(comparison->options.target, STORE_WRITE);
    if (!store)
        return STATUS_FAILED;
    Arena *arena = arena_new();
    ExitStatus status = print_outcome(comparison, store, study, arena);
    arena_free(arena);
    store_close(store);
    return status;
}

static int prepare(Worker *worker, void *context) {
    const Comparison *comparison = context;
    return study_prepare(worker_host(worker), &comparison->options, comparison->claim, comparison->list);
}

/* Frees the supervisor. */
static ExitStatus run_study(Supervisor *supervisor, Comparison *comparison) {
    TaskList *list = comparison->list = supervisor_share(supervisor, sizeof *list);
    Verdict verdict = supervisor_run(supervisor, prepare, comparison);
    if (verdict.cause)
        command_fail(verdict.status, "%s", verdict.cause);
    g_free(verdict.cause);
    ExitStatus status = supervisor_was_interrupted(supervisor) ? STATUS_INTERRUPTED : (ExitStatus)verdict.status;
    if (status == STATUS_DONE && (status = jobs_run(supervisor, &comparison->options, list)) != STATUS_DONE)
        fprintf(stderr, "%s with %u of %" PRIu32 " runs done; the same command goes on from there\n",
                status == STATUS_INTERRUPTED ? "interrupted" : "stopped", list->done_before + list->stored,
                list->done_before + list->task_count);
    int64_t study = list->study;
    supervisor_free(supervisor);
    return status == STATUS_DONE ? conclude(comparison, study) : status;
}

static ExitStatus carry_out(Comparison *comparison) {
    Supervisor *supervisor = supervisor_new();
    if (!supervisor)
        return STATUS_BAD_INPUT;
    ExitStatus status = study_claim(command_host(), &comparison->options, &comparison->claim);
    if (status != STATUS_DONE) {
        supervisor_free(supervisor);
        return status;
    }
    status = run_study(supervisor, comparison);
    study_release(comparison->claim);
    return status;
}

/* The options as they were typed. */
typedef struct {
    char *replicates, *jobs, *seed, *format;
    gboolean alone;
} Typed;

static bool read_typed(Comparison *comparison, const Typed *typed, const char *model) {
    StudyOptions *options = &comparison->options;
    Launch launch;
    if (!launcher_read(typed->alone, &launch))
        return false;
    uint64_t replicates = 1, jobs = launch.cores;
    if ((typed->replicates &&
         !command_parse_integer("--replicates", typed->replicates, 1, STUDY_MOST_RUNS, &replicates)) ||
        (typed->jobs && !command_parse_integer("--jobs", typed->jobs, 1, STUDY_MOST_JOBS, &jobs)) ||
        (typed->seed && !command_parse_integer("--seed", typed->seed, 0, INT64_MAX, &options->seed)))
        return false;
    comparison->as_csv = g_strcmp0(typed->format, "csv") == 0;
    if (typed->format && !comparison->as_csv && strcmp(typed->format, "table") != 0)
        return !command_fail(STATUS_BAD_INPUT, "--format takes 'table' or 'csv', not '%s'", typed->format);
    options->has_seed = typed->seed != NULL;
    options->replicates = (uint32_t)replicates;
    options->jobs = (uint32_t)jobs;
    options->share = launch.share;
    comparison->forgives_runs = launch.fails_as_one;
    options->model = g_strdup(model);
    if (!options->store)
        options->store = request_default_store(model);
    options->target = options->share.count ? shard_path(options->store, options->share) : g_strdup(options->store);
    return true;
}

static ExitStatus compare(const Command *command, char **words) {
    Comparison comparison = {0};
    StudyOptions *options = &comparison.options;
    Typed typed = {0};
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options->store,
         "The store (default: the model file's name with .gpkg)", "STORE"},
        {"replicates", 0, 0, G_OPTION_ARG_FILENAME, &typed.replicates, "Run each situation this often (default: 1)",
         "N"},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &typed.jobs, "Run this many at once (default: the cores)", "N"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &typed.format, "Print a table (the default), or csv", "FORMAT"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->settings, "Give a constant or an initial value",
         "PATH=VALUE"},
        {"choose", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->choices, "Fix a one_of to this alternative",
         "OBJECT=NAME"},
        {"seed", 0, 0, G_OPTION_ARG_FILENAME, &typed.seed, "Use this seed in place of the model's", "N"},
        {"answers", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->answer_files,
         "Read answers from a table with the columns time,resource,value", "FILE"},
        {"record", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->record,
         "Store what matches, or none, of every replicate", "PATTERN"},
        {"alone", 0, 0, G_OPTION_ARG_NONE, &typed.alone, "Do the whole study, even under mpirun or Slurm", NULL},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status;
    if (command_parse(command, words, entries, &status))
        status = read_typed(&comparison, &typed, words[0]) ? carry_out(&comparison) : STATUS_BAD_INPUT;
    char *texts[] = {typed.replicates, typed.jobs,     typed.seed,     typed.format,
                     options->model,   options->store, options->target};
    char **lists[] = {options->settings, options->choices, options->record, options->answer_files};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_strfreev(lists[i]);
    return status;
}

const Command compare_command = {
    .name = "compare",
    .operands = "MODEL",
    .summary = "Run and rank the situations of a model",
    .details =
        "Runs that the store already has are not done again, so the same command goes on after an interruption.\n"
        "Under mpirun or Slurm each copy runs its share into a shard, and the next plain compare gathers them.",
    .least = 1,
    .most = 1,
    .replays = true,
    .run = compare,
};
