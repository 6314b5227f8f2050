#include "workbench/study/survey.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/version.h"
#include "db/store_study_write.h"
#include "model/answers.h"
#include "workbench/describe.h"
#include "workbench/loading.h"
#include "workbench/study/means.h"

/* What the runs of one situation have in common. */
typedef struct {
    StoredRun first, later; /* the first replicate, and the others */
    const Answer *answers;
    size_t answer_count;
    const char *warnings;
    bool bound_to_replicate;
} Pattern;

struct Survey {
    Worker *worker;
    const StudyOrder *order;
    Store *store;
    Arena *arena;
    Study *study;
    const Situation *situations;
    Pattern *patterns;
    GHashTable *warned;     /* the messages that were printed */
    GHashTable *unanswered; /* the resources of the answers that no situation so far has taken; NULL at first */
};

/* Most warnings are the same in every situation. A message goes on over the lines that are indented. */
static void warn_once(Survey *survey, const Loaded *loaded) {
    g_autofree char *text = diagnostics_render(loaded->diagnostics, command_wants_colour(stderr));
    g_auto(GStrv) messages = g_regex_split_simple("(?<=\n)(?=\\S)", text, G_REGEX_RAW, 0);
    for (char **message = messages; survey->order->share.index == 0 && *message; message++)
        if (g_hash_table_add(survey->warned, g_strdup(*message)))
            fputs(*message, stderr);
}

static gboolean is_missing_from(void *key, G_GNUC_UNUSED void *value, void *set) {
    return !g_hash_table_contains(set, key);
}

static bool read_answers(Survey *survey, Model *model, Arena *arena, Pattern *pattern) {
    if (!survey->order->answer_files)
        return true;
    GArray *answers = arena_array(arena, sizeof(Answer));
    GHashTable *passed_over = arena_table(survey->unanswered ? arena : survey->arena, g_str_hash, g_str_equal, g_free);
    bool sound = true;
    for (char **file = survey->order->answer_files; *file; file++)
        sound &= answers_read_common_file(model, *file, answers, passed_over);
    if (survey->unanswered)
        g_hash_table_foreach_remove(survey->unanswered, is_missing_from, passed_over);
    else
        survey->unanswered = passed_over;
    pattern->answers = (const Answer *)answers->data;
    pattern->answer_count = answers->len;
    return sound;
}

/* False after reporting. Free `*loaded` in any case. */
static bool load(Survey *survey, uint32_t id, uint32_t replicate, Arena *arena, Loaded *loaded, Pattern *pattern) {
    const StudyOrder *order = survey->order;
    const Situation *situation = &survey->situations[id];
    LoadOptions options = {.file = order->model,
                           .settings = situation->settings,
                           .choices = situation->choices,
                           .record = (const char *const *)order->record,
                           .has_seed = order->has_seed,
                           .seed = order->seed,
                           .replicate = replicate};
    *loaded = loading_load(survey->worker, archive_new(NULL), options);
    if (loaded->model && read_answers(survey, loaded->model, arena, pattern)) {
        pattern->warnings = arena_own(arena, g_strchomp(diagnostics_render(loaded->diagnostics, false)), g_free);
        pattern->bound_to_replicate = loaded->model->plan.bound_to_replicate;
        return true;
    }
    loading_report(loaded);
    if (replicate)
        command_fail(STATUS_BAD_INPUT, "%s does not load as replicate %" PRIu32,
                     situation_describe(situation->name, arena), replicate);
    else if (*situation->name)
        command_fail(STATUS_BAD_INPUT, "%s does not load", situation_describe(situation->name, arena));
    return false;
}

static void describe(Store *store, const Model *model, Arena *arena, StoredRun *run) {
    describe_run(store, model, run);
    run->directory = arena_string(arena, run->directory);
    run->build = arena_string(arena, run->build);
}

/* As if it had been loaded with `--record none`, unless the user says what to record. */
static void describe_later(Store *store, const Model *model, Arena *arena, StoredRun *run) {
    static const char *const nothing[] = {"none", NULL};
    g_autofree Resource *resources = g_memdup2(model->plan.resources, model->plan.resource_count * sizeof(Resource));
    Model quiet = *model;
    if (!model->options.record) {
        for (uint32_t i = 0; i < model->plan.named_count; i++)
            resources[i].recorded = false;
        quiet.plan.resources = resources;
        quiet.options.record = nothing;
    }
    describe(store, &quiet, arena, run);
}

static StudyCriterion *list_criteria(const Model *model, Arena *arena) {
    static const int signs[] = {[BETTER_LOWER] = -1, [BETTER_HIGHER] = 1};
    StudyCriterion *criteria = ARENA_NEW(arena, StudyCriterion, model->criterion_count);
    for (uint32_t i = 0; i < model->criterion_count; i++) {
        const Criterion *criterion = &model->criteria[i];
        criteria[i] = (StudyCriterion){.name = arena_string(arena, criterion->name),
                                       .about = arena_string(arena, criterion->about),
                                       .formula = arena_string(arena, criterion->probe.part.text),
                                       .unit = arena_string(arena, criterion->probe.type->unit),
                                       .percentile = criterion->over == OVER_MEAN ? NAN : criterion->percentile,
                                       .better = signs[criterion->better],
                                       .nominal = criterion->nominal,
                                       .tolerance = criterion->tolerance,
                                       .limit = criterion->limit};
    }
    return criteria;
}

static const char *const *list_record(const Model *model, Arena *arena) {
    const Node *record = node_get(model->tree.root, "record");
    bool is_list = record && record->kind == NODE_LIST;
    const char **patterns = ARENA_NEW(arena, const char *, (is_list ? record->count : 1) + 1);
    if (!is_list)
        patterns[0] = record ? arena_string(arena, record->text) : "*";
    for (uint32_t i = 0; is_list && i < record->count; i++)
        patterns[i] = arena_string(arena, record->items[i]->text);
    return patterns;
}

/* Whether it can stand in one table with the first situation. */
static bool check_situation(const Survey *survey, uint32_t id, const Model *model) {
    const StudySituation *situation = &survey->study->situations[id], *first = survey->study->situations;
    if (model->criterion_count == 0)
        return !command_fail(STATUS_BAD_INPUT,
                             "%s has no 'criteria' to rank by; add one such as\n"
                             "  criteria: {cost: {value: plant.cost, nominal: 0, tolerance: 10, better: lower}}",
                             survey->order->model);
    if (model->tree.choice_count != g_strv_length((char **)survey->situations[id].choices))
        return !command_fail(STATUS_BAD_INPUT,
                             "%s reaches other choices than these: a 'one_of' may depend on one above it, but not on "
                             "one beside it",
                             situation_describe(situation->name, survey->arena));
    for (uint32_t i = 0; i < model->criterion_count; i++)
        if (g_strcmp0(situation->criteria[i].unit, first->criteria[i].unit) != 0)
            return !command_fail(STATUS_BAD_INPUT,
                                 "criterion '%s' is in '%s' in situation '%s', but in '%s' in '%s'; give its 'nominal' "
                                 "one unit with 'as'",
                                 first->criteria[i].name, first->criteria[i].unit, first->name,
                                 situation->criteria[i].unit, situation->name);
    return true;
}

static void hash_bytes(GChecksum *hash, const void *bytes, size_t size) {
    g_checksum_update(hash, (const guchar *)&size, sizeof size);
    g_checksum_update(hash, bytes, (gssize)size);
}

static void hash_texts(GChecksum *hash, const char *const *texts) {
    for (; texts && *texts; texts++)
        hash_bytes(hash, *texts, strlen(*texts) + 1);
    hash_bytes(hash, "", 0);
}

/* Of the contents alone, so that it does not matter from which folder the model is named. */
static void hash_archive(GChecksum *hash, const Archive *archive) {
    for (size_t i = 0; i < archive_count(archive); i++)
        g_checksum_update(hash, (const guchar *)archive_entry_sha256(archive, i), -1);
}

static void hash_options(GChecksum *hash, const Pattern *pattern) {
    hash_texts(hash, pattern->first.choices);
    hash_texts(hash, pattern->first.settings);
    hash_texts(hash, pattern->first.record);
    for (size_t i = 0; i < pattern->answer_count; i++) {
        const Answer *answer = &pattern->answers[i];
        hash_bytes(hash, (int64_t[]){answer->time, answer->resource}, 2 * sizeof(int64_t));
        hash_bytes(hash, &answer->value, sizeof answer->value);
    }
}

static ExitStatus take_situation(Survey *survey, uint32_t id, const Loaded *loaded) {
    const Model *model = loaded->model;
    Arena *arena = survey->arena;
    Pattern *pattern = &survey->patterns[id];
    survey->study->criterion_count = model->criterion_count;
    survey->study->situations[id] = (StudySituation){.name = survey->situations[id].name,
                                                     .criteria = list_criteria(model, arena),
                                                     .record = list_record(model, arena),
                                                     .watch = means_choose_watch(model, arena)};
    warn_once(survey, loaded);
    if (!check_situation(survey, id, model))
        return STATUS_BAD_INPUT;
    store_begin(survey->store);
    describe(survey->store, model, arena, &pattern->first);
    if (survey->order->replicates > 1)
        describe_later(survey->store, model, arena, &pattern->later);
    return store_commit(survey->store) ? STATUS_DONE : command_fail_store(STATUS_FAILED, survey->store);
}

static ExitStatus take_situations(Survey *survey) {
    g_autoptr(GChecksum) files = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GChecksum) options = g_checksum_new(G_CHECKSUM_SHA256);
    Arena *arena = survey->arena;
    ExitStatus status = STATUS_DONE;
    for (uint32_t id = 0; status == STATUS_DONE && id < survey->study->situation_count; id++) {
        Loaded loaded;
        bool loads = load(survey, id, 0, arena, &loaded, &survey->patterns[id]);
        status = loads ? take_situation(survey, id, &loaded) : STATUS_BAD_INPUT;
        hash_archive(files, loaded.archive);
        hash_options(options, &survey->patterns[id]);
        loading_free(&loaded);
    }
    survey->study->identity = (StudyIdentity){.model = arena_string(arena, g_checksum_get_string(files)),
                                              .options = arena_string(arena, g_checksum_get_string(options)),
                                              .build = arena_own(arena, version_build_id(), g_free),
                                              .seed = survey->patterns->first.seed};
    return status;
}

static int compare_paths(const void *a, const void *b) { return path_compare(a, b); }

static ExitStatus check_answers(const Survey *survey) {
    g_autoptr(GList) paths = survey->unanswered ? g_hash_table_get_keys(survey->unanswered) : NULL;
    paths = g_list_sort(paths, compare_paths);
    for (const GList *path = paths; path; path = path->next)
        command_fail(STATUS_BAD_INPUT, "--answers: no situation has a resource '%s' that takes an answer",
                     (const char *)path->data);
    return paths ? STATUS_BAD_INPUT : STATUS_DONE;
}

ExitStatus survey_take(Worker *worker, const StudyOrder *order, Store *store, Arena *arena, Survey **result,
                       Study *study) {
    Survey *survey = *result = ARENA_NEW(arena, Survey, 1);
    *survey =
        (Survey){worker, order, store, arena, study, .warned = arena_table(arena, g_str_hash, g_str_equal, g_free)};
    *study = (Study){.replicates = order->replicates};
    if (!(survey->situations = situations_find(order, arena, &study->situation_count)))
        return STATUS_BAD_INPUT;
    if ((uint64_t)study->situation_count * order->replicates > STUDY_MOST_RUNS)
        return command_fail(STATUS_BAD_INPUT,
                            "%" PRIu32 " replicates of %" PRIu32 " situations are more than the limit of %d runs",
                            order->replicates, study->situation_count, STUDY_MOST_RUNS);
    study->situations = ARENA_NEW(arena, StudySituation, study->situation_count);
    survey->patterns = ARENA_NEW(arena, Pattern, study->situation_count);
    ExitStatus status = take_situations(survey);
    return status == STATUS_DONE ? check_answers(survey) : status;
}

static void add_replicate(const Survey *survey, uint32_t situation, uint32_t replicate, const Pattern *pattern) {
    StoredRun run = replicate ? pattern->later : pattern->first;
    run.replicate = replicate;
    int64_t number = store_add_replicate(survey->store, survey->study->number, situation, &run);
    if (pattern->answer_count)
        store_add_answers(survey->store, number, pattern->answers, pattern->answer_count);
    if (replicate == 0 && *pattern->warnings)
        store_add_log(survey->store, number,
                      (LogEntry){.kind = LOG_WARNING, .time = TIME_NONE, .text = pattern->warnings});
}

bool survey_add_replicate(Survey *survey, uint32_t situation, uint32_t replicate) {
    if (replicate == 0 || !survey->patterns[situation].bound_to_replicate) {
        add_replicate(survey, situation, replicate, &survey->patterns[situation]);
        return true;
    }
    Arena *arena = arena_new();
    Loaded loaded;
    Pattern own = {0};
    bool loads = load(survey, situation, replicate, arena, &loaded, &own);
    if (loads) {
        describe_later(survey->store, loaded.model, arena, &own.later);
        add_replicate(survey, situation, replicate, &own);
    }
    loading_free(&loaded);
    arena_free(arena);
    return loads;
}
