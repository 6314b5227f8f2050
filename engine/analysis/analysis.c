#include "engine/analysis/analysis.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "db/store/study.h"
#include "engine/study/shards.h"
#include "engine/trials/log.h"

static situ_status check_options(const EngineHost *host, const AnalysisKind *kind, AnalysisOptions *options) {
    const char *stray = options->method && !kind->methods                      ? "method"
                        : options->study.replicates && !kind->takes_replicates ? "replicates"
                        : options->front && !kind->takes_front                 ? "front"
                                                                               : NULL;
    if (stray)
        return host_fail(host, SITU_BAD_INPUT, "'%s' takes no '%s'", kind->name, stray);
    if (!kind->methods)
        return SITU_OK;
    if (!options->method)
        options->method = kind->methods[0];
    g_autofree char *methods = g_strjoinv("' or '", (char **)kind->methods);
    return g_strv_contains(kind->methods, options->method)
               ? SITU_OK
               : host_fail(host, SITU_BAD_INPUT, "the method of '%s' is '%s', not '%s'", kind->name, methods,
                           options->method);
}

static void identify(Analysis *analysis) {
    const AnalysisOptions *options = &analysis->options;
    g_autofree char *all = g_strdup_printf("%s %s %" PRIu32 " %" PRIu64 " %d %s", analysis->kind->name,
                                           options->method ? options->method : "", options->study.replicates,
                                           options->runs, options->front, trials_identity(analysis->trials));
    analysis->result = (StoredAnalysis){
        .identity = arena_own(analysis->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1), g_free),
        .command = analysis->kind->name,
        .method = options->method  ? options->method
                  : options->front ? "front"
                                   : "",
        .seed = trials_space(analysis->trials)->seed};
}

situ_status analysis_open(const EngineHost *host, const AnalysisKind *kind, const AnalysisOptions *options,
                          Analysis **analysis) {
    Arena *arena = arena_new();
    Analysis *own = *analysis = ARENA_NEW(arena, Analysis, 1);
    *own = (Analysis){kind, *options, .arena = arena};
    situ_status status = check_options(host, kind, &own->options);
    if (status == SITU_OK)
        status = trials_open(host, &own->options.study, kind->scope, &own->trials);
    if (status == SITU_OK)
        status = kind->check(own->trials, &own->options);
    if (status == SITU_OK)
        identify(own);
    else
        g_clear_pointer(analysis, analysis_free);
    return status;
}

void analysis_free(Analysis *analysis) {
    if (!analysis)
        return;
    trials_free(analysis->trials);
    arena_free(analysis->arena);
}

static void add_tally(const Analysis *analysis, Findings *findings) {
    const TrialTally *tally = trials_tally(analysis->trials);
    if (tally->failed)
        findings_remark(findings, "%" PRIu64 " of %" PRIu64 " runs failed. The first was %s", tally->failed,
                        tally->runs, tally->first_failure);
    if (tally->paused)
        findings_remark(findings,
                        "%" PRIu64 " of %" PRIu64 " runs paused for a value, which --answers can give. "
                        "The first was %s",
                        tally->paused, tally->runs, tally->first_pause);
    if (findings->status == SITU_OK && !analysis->kind->is_search)
        findings->status = tally->failed ? SITU_FAILED : tally->paused ? SITU_PAUSED : SITU_OK;
    findings_number(findings, "", "failed", (double)(tally->failed + tally->paused), "");
    findings_number(findings, "", "runs", (double)tally->runs, "");
}

static void add_word(json_t *words, const char *word) {
    g_autofree char *valid = g_utf8_make_valid(word, -1);
    json_array_append_new(words, json_string(valid));
}

static void add_option(json_t *words, const char *option, const char *const *values) {
    for (; values && *values; values++) {
        add_word(words, option);
        add_word(words, *values);
    }
}

static void add_count(json_t *words, const char *option, uint64_t count) {
    g_autofree char *text = g_strdup_printf("%" PRIu64, count);
    add_option(words, option, (const char *[]){count ? text : NULL, NULL});
}

/* For the report: the command that repeats the analysis, but for its seed. */
static void add_command(const Analysis *analysis, Findings *findings) {
    const AnalysisOptions *options = &analysis->options;
    json_t *words = json_pack("[s]", analysis->kind->name);
    add_word(words, options->study.model);
    if (options->front)
        add_word(words, "--front");
    add_option(words, "--method", (const char *[]){options->method, NULL});
    add_count(words, "--replicates", options->study.replicates);
    add_count(words, "--runs", options->runs);
    add_option(words, "--choose", (const char *const *)options->study.choices);
    add_option(words, "--set", (const char *const *)options->study.settings);
    add_option(words, "--answers", (const char *const *)options->study.answer_files);
    json_object_set_new(findings->details, "words", words);
}

static situ_status find(Analysis *analysis, const EngineHost *host, TrialBoard *board, TrialLog *log) {
    Findings *findings = findings_new(analysis->arena);
    trials_connect(analysis->trials, host, board, log);
    situ_status status = analysis->kind->run(analysis->trials, &analysis->options, findings);
    if (status != SITU_OK)
        return status;
    add_tally(analysis, findings);
    add_command(analysis, findings);
    findings_seal(findings, &analysis->result);
    analysis->result.may_be_stale = trials_asked_a_source(analysis->trials) || trials_tally(analysis->trials)->failed;
    return SITU_OK;
}

/* Refuses a shard of anything else. `*number` is the analysis's in the shard, or 0 if it has none yet. */
static situ_status check_shard(const Analysis *analysis, const EngineHost *host, Store *shard, int64_t *number) {
    int64_t last = 0, study = 0;
    if (!store_find_analysis(shard, analysis->result.identity, number) || !store_find_analysis(shard, NULL, &last) ||
        !store_find_study(shard, 0, &study))
        return host_fail_store(host, SITU_BAD_INPUT, shard);
    if (study || last != *number)
        return host_fail(host, SITU_BAD_INPUT,
                         "the shard '%s' was run with another command, model, seed, build or options\n"
                         "  gather it with the command that made it, remove it, or name another store with -o",
                         store_path(shard));
    return SITU_OK;
}

/* With no store, it only checks the shard. */
static situ_status gather_shard(const Analysis *analysis, const EngineHost *host, const char *path, Store *store) {
    int claim = -1;
    int64_t number = 0;
    Store *shard = NULL;
    situ_status status = SITU_BAD_INPUT;
    if (!store_claim_studies(path, &claim))
        status = host_fail(host, SITU_FAILED, "'%s' is in use\n  gather the shards once their jobs have ended", path);
    else if ((shard = host_open_store(host, path, STORE_CREATE)))
        status = check_shard(analysis, host, shard, &number);
    if (status == SITU_OK && store && number && !analysis->result.is_finished &&
        !store_copy_trials(store, analysis->result.number, shard, number))
        status = host_fail_store(host, SITU_FAILED, store_error(shard) ? shard : store);
    if (status == SITU_OK && store && unlink(path) != 0)
        host_warn(host, "the shard '%s' was taken in, but cannot be removed: %s", path, g_strerror(errno));
    store_close(shard);
    if (claim >= 0)
        close(claim);
    return status;
}

static situ_status gather_shards(const Analysis *analysis, const EngineHost *host, Store *store) {
    if (analysis->kind->is_search || analysis->options.study.share.count)
        return SITU_OK;
    g_autoptr(GPtrArray) paths = shards_list(analysis->options.study.store);
    situ_status status = SITU_OK;
    for (guint i = 0; status == SITU_OK && i < paths->len; i++)
        status = gather_shard(analysis, host, paths->pdata[i], store);
    if (status == SITU_OK && store && paths->len)
        host_note(host, "took in %u shard%s", paths->len, paths->len == 1 ? "" : "s");
    return status;
}

/* Takes up the same analysis where the store has it, and otherwise adds it. */
static situ_status enter(Analysis *analysis, const EngineHost *host, Store *store) {
    StoredAnalysis held = {0};
    int64_t number = 0, last_page = -1;
    situ_status status = analysis->options.study.share.count ? check_shard(analysis, host, store, &number)
                                                             : gather_shards(analysis, host, NULL);
    if (status != SITU_OK)
        return status;
    if (!store_find_analysis(store, analysis->result.identity, &number) ||
        (number && (!store_read_analysis(store, number, analysis->arena, &held) ||
                    !store_last_trial_page(store, number, &last_page))))
        return host_fail_store(host, SITU_FAILED, store);
    if (number && !held.may_be_stale && held.situation < trials_space(analysis->trials)->situation_count)
        analysis->result = held;
    else if (!(analysis->result.number = store_add_analysis(store, &analysis->result)))
        return host_fail_store(host, SITU_FAILED, store);
    if (analysis->result.is_finished)
        host_note(host, "%s has this analysis already", store_path(store));
    else if (last_page >= 0)
        host_note(host, "%s has some of the runs already", store_path(store));
    return gather_shards(analysis, host, store);
}

/* For a copy with a share: has it leave out what has been gathered before. Gives the store to close, or NULL. What
 * cannot be read here is only run again. */
static Store *look_at_gathered(Analysis *analysis, const EngineHost *host, TrialLog *log) {
    const StudyOptions *options = &analysis->options.study;
    g_autofree char *why = NULL;
    Store *store = options->share.count ? store_open(options->store, STORE_READ, &why) : NULL;
    int64_t number = 0;
    StoredAnalysis held;
    if (store && store_find_analysis(store, analysis->result.identity, &number) && number &&
        store_read_analysis(store, number, analysis->arena, &held) && !held.may_be_stale) {
        analysis->result.is_finished = held.is_finished;
        trial_log_follow(log, trial_log_open(host, store, number));
    }
    return store;
}

static situ_status run_in_store(Analysis *analysis, const EngineHost *host, TrialBoard *board, Store *store) {
    situ_status status = enter(analysis, host, store);
    if (status != SITU_OK || analysis->result.is_finished)
        return status;
    TrialLog *log = trial_log_open(host, store, analysis->result.number);
    Store *gathered = look_at_gathered(analysis, host, log);
    if (!analysis->result.is_finished)
        status = find(analysis, host, board, log);
    if (status == SITU_INTERRUPTED || (status == SITU_OK && analysis->options.study.share.count))
        status = trial_log_save(log, true) ? status : SITU_FAILED;
    else if (status == SITU_OK && !store_finish_analysis(store, &analysis->result))
        status = host_fail_store(host, SITU_FAILED, store);
    trial_log_close(log);
    store_close(gathered);
    return status;
}

situ_status analysis_run(Analysis *analysis, const EngineHost *host, TrialBoard *board) {
    const char *target = analysis->options.study.target;
    if (!target)
        return find(analysis, host, board, NULL);
    int claim = -1;
    Store *store = NULL;
    situ_status status = SITU_BAD_INPUT;
    host_defer_interrupts(host);
    if (!store_claim_studies(target, &claim))
        host_fail(host, status,
                  "another study or analysis is at work in '%s': wait for it to end, or name another "
                  "store with -o",
                  target);
    else if ((store = host_open_store(host, target, STORE_CREATE)))
        status = run_in_store(analysis, host, board, store);
    store_close(store);
    if (claim >= 0)
        close(claim);
    return status;
}
