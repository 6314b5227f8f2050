/* Analyses, with threads for their jobs. */
#include <inttypes.h>

#include "engine/analysis/analysis.h"
#include "engine/api/call.h"
#include "engine/trials/threads.h"

struct situ_analysis {
    Arena *arena;
    situ_findings findings;
};

/* The call's own host, which also learns how far the trials have come. */
typedef struct {
    Call *call;
    const TrialBoard *board;
} Relay;

static void relay_message(void *context, const Message *message) {
    const EngineHost *host = &((Relay *)context)->call->host;
    host->message(host->context, message);
}

static bool relay_interrupted(void *context) {
    const Relay *relay = context;
    uint64_t expected = relay->board->expected;
    relay->call->done = expected ? MIN((double)relay->board->ended / (double)expected, 1) : 0;
    return host_is_interrupted(&relay->call->host);
}

static situ_status run_on_threads(Call *call, Analysis *analysis) {
    const TrialSpace *space = trials_space(analysis->trials);
    uint32_t jobs = analysis->options.study.jobs;
    g_autofree TrialBoard *board = board_open(g_malloc0(board_size(space, jobs)), space, jobs);
    TrialThreads *threads = trial_threads_start(&call->host, analysis->trials, board);
    if (!threads)
        return SITU_FAILED;
    const EngineHost host = {&(Relay){call, board}, relay_message, .interrupted = relay_interrupted};
    situ_status status = analysis_run(analysis, &host, board);
    trial_threads_stop(threads);
    return status;
}

static const char *const *copy_texts(Arena *arena, const char *const *texts) {
    const char *const *copy = call_copy_list(arena, texts);
    return copy ? copy : ARENA_NEW(arena, const char *, 1);
}

static situ_analysis *describe(const StoredAnalysis *result) {
    Arena *arena = arena_new();
    const situ_finding **rows = ARENA_NEW(arena, const situ_finding *, result->finding_count);
    for (size_t i = 0; i < result->finding_count; i++) {
        const Finding *own = &result->findings[i];
        situ_finding row = {arena_string(arena, own->name), arena_string(arena, own->quantity), own->value,
                            arena_string(arena, own->text), arena_string(arena, own->unit)};
        rows[i] = arena_copy(arena, &row, sizeof row);
    }
    situ_analysis *analysis = ARENA_NEW(arena, situ_analysis, 1);
    *analysis = (situ_analysis){arena,
                                {rows, result->finding_count, copy_texts(arena, result->remarks),
                                 copy_texts(arena, result->settings), copy_texts(arena, result->choices), result->run}};
    return analysis;
}

static situ_status carry_out(Call *call, const AnalysisKind *kind, const AnalysisOptions *options, const char *save,
                             situ_analysis **described) {
    Analysis *analysis = NULL;
    situ_status status = save ? analysis_check_save(&call->host, kind, options, save) : SITU_OK;
    if (status == SITU_OK)
        status = analysis_open(&call->host, kind, options, &analysis);
    if (status == SITU_OK)
        status = run_on_threads(call, analysis);
    if (status == SITU_OK && save && analysis_has_best(analysis))
        status = analysis_save(analysis, &call->host, save);
    if (status == SITU_OK)
        status = analysis_add_run(analysis, &call->host);
    if (status == SITU_OK) {
        *described = describe(&analysis->result);
        status = (situ_status)analysis->result.status;
    }
    analysis_free(analysis);
    return status;
}

static bool is_within(Call *call, const char *name, uint64_t number, uint64_t most) {
    return number <= most ||
           !host_fail(&call->host, SITU_BAD_INPUT, "'%s' can be at most %" PRIu64 ", not %" PRIu64, name, most, number);
}

static situ_status analyse(Call *call, const char *name, const char *file, const situ_analysis_options *given,
                           situ_analysis **analysis) {
    situ_analysis_options own;
    if (!call_requires(call, call->context, "context") || !call_requires(call, name, "kind") ||
        !call_requires(call, file, "file") || !call_options(call, &own, sizeof own, given) ||
        !call_takes_seed(call, own.has_seed, own.seed) ||
        !is_within(call, "replicates", own.replicates, TRIALS_MOST_RUNS) ||
        !is_within(call, "runs", own.runs, TRIALS_MOST_RUNS) || !is_within(call, "jobs", own.jobs, STUDY_MOST_JOBS))
        return SITU_BAD_INPUT;
    const AnalysisKind *kind = analysis_kind(name);
    if (!kind)
        return host_fail(&call->host, SITU_BAD_INPUT,
                         "an analysis is 'fit', 'sample', 'sensitivity' or 'optimize', not '%s'", name);
    Arena *arena = arena_new();
    AnalysisOptions options = {{.model = (char *)file,
                                .store = (char *)own.store,
                                .target = (char *)own.store,
                                .settings = (char **)call_copy_list(arena, own.settings),
                                .choices = (char **)call_copy_list(arena, own.choices),
                                .answer_files = (char **)call_copy_list(arena, own.answer_files),
                                .has_seed = own.has_seed,
                                .seed = own.seed,
                                .replicates = own.replicates,
                                .jobs = own.jobs ? own.jobs : study_default_jobs()},
                               own.method,
                               own.runs,
                               own.front};
    situ_status status = carry_out(call, kind, &options, own.save, analysis);
    arena_free(arena);
    return status;
}

situ_status situ_analyse(situ_context *context, const char *kind, const char *file,
                         const situ_analysis_options *options, situ_analysis **analysis) {
    if (!analysis)
        return call_refuse_null("analysis");
    *analysis = NULL;
    Call call;
    call_begin(&call, context);
    return call_end(&call, analyse(&call, kind, file, options, analysis));
}

const situ_findings *situ_analysis_findings(const situ_analysis *analysis) {
    return analysis ? &analysis->findings : NULL;
}

void situ_analysis_free(situ_analysis *analysis) {
    if (analysis)
        arena_free(analysis->arena);
}
