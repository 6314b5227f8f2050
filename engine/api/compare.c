/* Studies. A study always runs into a store, so that it takes the same way as the command's. One that is to keep
 * nothing has a store in a temporary folder. */
#include <inttypes.h>
#include <unistd.h>

#include "engine/api/call.h"
#include "engine/study/conclude.h"
#include "engine/study/job_threads.h"
#include "engine/study/prepare.h"

struct situ_study {
    Arena *arena;
    situ_situation *situations; /* best first */
    size_t count;
};

static situ_situation describe_situation(const Study *study, const StudySituation *situation, Arena *arena) {
    uint32_t count = study->criterion_count;
    const char **names = ARENA_NEW(arena, const char *, count), **units = ARENA_NEW(arena, const char *, count);
    double *values = ARENA_NEW(arena, double, count), *deviations = ARENA_NEW(arena, double, count);
    double *lows = ARENA_NEW(arena, double, count), *highs = ARENA_NEW(arena, double, count);
    for (uint32_t i = 0; i < count; i++) {
        const StudyCriterion *criterion = &situation->criteria[i];
        names[i] = arena_string(arena, criterion->name);
        units[i] = arena_string(arena, criterion->unit);
        values[i] = criterion->value;
        lows[i] = criterion->low;
        highs[i] = criterion->high;
        deviations[i] = criterion->deviation;
    }
    situ_criteria criteria = {.count = count, .names = names, .units = units, .values = values};
    return (situ_situation){.name = arena_string(arena, situation->name),
                            .rank = situation->rank,
                            .score = situation->score,
                            .is_acceptable = situation->acceptable,
                            .criteria = arena_copy(arena, &criteria, sizeof criteria),
                            .deviations = deviations,
                            .worst = situation->worst == NO_ID ? NULL : names[situation->worst],
                            .first_share = situation->first_share,
                            .unfinished = situation->unfinished,
                            .cause = arena_string(arena, situation->cause),
                            .run = situation->run,
                            .is_unsure = situation->is_unsure,
                            .lows = lows,
                            .highs = highs};
}

static situ_study *describe_study(const Study *study) {
    Arena *arena = arena_new();
    situ_study *described = ARENA_NEW(arena, situ_study, 1);
    *described = (situ_study){arena, ARENA_NEW(arena, situ_situation, study->situation_count), study->situation_count};
    for (uint32_t i = 0; i < study->situation_count; i++)
        described->situations[study->situations[i].rank - 1] = describe_situation(study, &study->situations[i], arena);
    return described;
}

static situ_status conclude(const EngineHost *host, const char *path, int64_t number, situ_study **study) {
    Store *store = host_open_store(host, path, STORE_WRITE);
    if (!store)
        return SITU_FAILED;
    Arena *arena = arena_new();
    StudyOutcome outcome;
    situ_status status = study_read_outcome(host, store, number, arena, &outcome);
    if (status == SITU_OK)
        status = study_conclude(host, store, &outcome.study, arena);
    if (status == SITU_OK) {
        *study = describe_study(&outcome.study);
        status = study_outcome_status(&outcome);
    }
    arena_free(arena);
    store_close(store);
    return status;
}

static situ_status compare_in_store(Call *call, const StudyOptions *options, situ_study **study) {
    const EngineHost *host = &call->host;
    StudyClaim claim;
    situ_status status = study_claim(host, options, &claim);
    if (status != SITU_OK)
        return status;
    g_autofree TaskList *list = g_new0(TaskList, 1);
    status = study_prepare(host, options, claim, list);
    if (status == SITU_OK)
        status = job_threads_run(host, options, list, &call->done);
    if (status == SITU_OK)
        status = conclude(host, options->target, list->study, study);
    study_release(claim);
    return status;
}

/* Nobody could read its series, so it records none. */
static situ_status compare_without_store(Call *call, StudyOptions options, situ_study **study) {
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp("situ-study-XXXXXX", &error);
    if (!folder)
        return host_fail(&call->host, SITU_FAILED, "cannot make a temporary folder for the study: %s", error->message);
    g_autofree char *path = g_build_filename(folder, "study.gpkg", NULL);
    options.store = options.target = path;
    options.record = (char *[]){"none", NULL};
    situ_status status = compare_in_store(call, &options, study);
    unlink(path);
    rmdir(folder);
    for (size_t i = 0; *study && i < (*study)->count; i++)
        (*study)->situations[i].run = 0;
    return status;
}

static bool is_within(Call *call, const char *name, uint32_t number, int most) {
    if (number > (uint32_t)most)
        host_fail(&call->host, SITU_BAD_INPUT, "'%s' can be at most %d, not %" PRIu32, name, most, number);
    return number <= (uint32_t)most;
}

/* The engine takes NULL for a list that is empty, and changes none. */
static char **as_list(const char *const *list) { return list && *list ? (char **)list : NULL; }

static situ_status compare(Call *call, const char *file, const situ_compare_options *given, situ_study **study) {
    situ_compare_options own;
    if (!call_requires(call, call->context, "context") || !call_requires(call, file, "file") ||
        !call_options(call, &own, sizeof own, given) || !call_takes_seed(call, own.has_seed, own.seed) ||
        !is_within(call, "replicates", own.replicates, STUDY_MOST_RUNS) ||
        !is_within(call, "jobs", own.jobs, STUDY_MOST_JOBS))
        return SITU_BAD_INPUT;
    StudyOptions options = {.model = (char *)file,
                            .store = (char *)own.store,
                            .target = (char *)own.store,
                            .settings = as_list(own.settings),
                            .choices = as_list(own.choices),
                            .record = as_list(own.record),
                            .answer_files = as_list(own.answer_files),
                            .has_seed = own.has_seed,
                            .seed = own.seed,
                            .replicates = MAX(own.replicates, 1),
                            .jobs = own.jobs ? own.jobs : study_default_jobs()};
    return own.store ? compare_in_store(call, &options, study) : compare_without_store(call, options, study);
}

situ_status situ_compare(situ_context *context, const char *file, const situ_compare_options *options,
                         situ_study **study) {
    if (!study)
        return call_refuse_null("study");
    *study = NULL;
    Call call;
    call_begin(&call, context);
    return call_end(&call, compare(&call, file, options, study));
}

void situ_study_free(situ_study *study) {
    if (study)
        arena_free(study->arena);
}

const situ_situation *situ_study_situation(const situ_study *study, size_t index) {
    return study && index < study->count ? &study->situations[index] : NULL;
}
