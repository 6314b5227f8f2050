#include "engine/study/preload.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/version.h"
#include "db/store/study_write.h"
#include "engine/answers.h"
#include "engine/loading.h"
#include "engine/register_run.h"
#include "engine/study/means.h"
#include "model/data/resample.h"
#include "model/lower/charts.h"
#include "model/structures.h"

/* What the runs of one situation have in common. */
typedef struct {
    StoredRun first, later; /* the first replicate, and the others */
    const Answer *answers;
    size_t answer_count;
    const char *warnings;
    bool bound_to_replicate;
} RunTemplate;

struct Preload {
    const EngineHost *host;
    const StudyOptions *options;
    Store *store;
    Arena *arena;
    Study *study;
    const Situation *situations;
    RunTemplate *templates;
    GHashTable *warned;     /* the messages that were reported */
    GHashTable *unanswered; /* the resources of the answers that no situation so far has taken; NULL at first */
};

/* Most warnings are the same in every situation, and in every copy that a launcher has started. */
static void warn_once(Preload *preload, const Loaded *loaded) {
    if (preload->options->share.index > 0)
        return;
    diagnostics_remove_seen(loaded->diagnostics, preload->warned);
    host_report(preload->host, loaded->diagnostics);
}

static gboolean is_missing_from(void *key, G_GNUC_UNUSED void *value, void *set) {
    return !g_hash_table_contains(set, key);
}

static bool read_answers(Preload *preload, Model *model, Arena *arena, RunTemplate *common) {
    if (!preload->options->answer_files)
        return true;
    GArray *answers = arena_array(arena, sizeof(Answer));
    GHashTable *passed_over =
        arena_table(preload->unanswered ? arena : preload->arena, g_str_hash, g_str_equal, g_free);
    bool sound = true;
    for (char **file = preload->options->answer_files; *file; file++)
        sound &= answers_read_common_file(model, *file, answers, passed_over);
    if (preload->unanswered)
        g_hash_table_foreach_remove(preload->unanswered, is_missing_from, passed_over);
    else
        preload->unanswered = passed_over;
    common->answers = (const Answer *)answers->data;
    common->answer_count = answers->len;
    return sound;
}

/* False after reporting. Free `*loaded` in any case. */
static bool load(Preload *preload, uint32_t id, uint32_t replicate, Arena *arena, Loaded *loaded, RunTemplate *common) {
    const StudyOptions *options = preload->options;
    const Situation *situation = &preload->situations[id];
    LoadOptions load_options = {.file = options->model,
                                .settings = situation->settings,
                                .choices = situation->choices,
                                .record = (const char *const *)options->record,
                                .has_seed = options->has_seed,
                                .seed = options->seed,
                                .replicate = replicate};
    *loaded = loading_load(preload->host, archive_new(NULL), load_options);
    if (loaded->model && read_answers(preload, loaded->model, arena, common)) {
        common->warnings = arena_own(arena, g_strchomp(diagnostics_render(loaded->diagnostics, false)), g_free);
        common->bound_to_replicate = loaded->model->plan.bound_to_replicate;
        return true;
    }
    host_report(preload->host, loaded->diagnostics);
    if (replicate)
        host_fail(preload->host, SITU_BAD_INPUT, "%s does not load as replicate %" PRIu32,
                  situation_describe(situation->name, arena), replicate);
    else if (*situation->name)
        host_fail(preload->host, SITU_BAD_INPUT, "%s does not load", situation_describe(situation->name, arena));
    return false;
}

/* The run outlives its model, so it gets texts of its own. */
static void describe(bool (*enter)(Store *, const Model *, StoredRun *), Store *store, const Model *model, Arena *arena,
                     StoredRun *run) {
    enter(store, model, run);
    run->directory = arena_string(arena, run->directory);
    run->build = arena_string(arena, run->build);
}

static StudyCriterion *list_criteria(const Model *model, Arena *arena) {
    static const int signs[] = {[BETTER_LOWER] = -1, [BETTER_HIGHER] = 1};
    StudyCriterion *criteria = ARENA_NEW(arena, StudyCriterion, model->criterion_count);
    for (uint32_t i = 0; i < model->criterion_count; i++) {
        const Criterion *criterion = &model->criteria[i];
        char per[TIME_TEXT_SIZE];
        criteria[i] = (StudyCriterion){.name = arena_string(arena, criterion->name),
                                       .about = arena_string(arena, criterion->about),
                                       .formula = arena_string(arena, criterion->probe.part.text),
                                       .unit = arena_string(arena, criterion->probe.type->unit),
                                       .percentile = criterion->over == OVER_MEAN ? NAN : criterion->percentile,
                                       .better = signs[criterion->better],
                                       .is_condition = criterion->is_condition,
                                       .per = duration_is_zero(criterion->probe.per)
                                                  ? NULL
                                                  : arena_string(arena, duration_format(criterion->probe.per, per)),
                                       .across = criterion->probe.across,
                                       .cycle = resample_cycle(model),
                                       .nominal = criterion->nominal,
                                       .tolerance = criterion->tolerance,
                                       .limit = criterion->limit};
    }
    return criteria;
}

static const char *const *list_record(const Model *model, Arena *arena) {
    const Node *record = node_get(model->tree.root, "record");
    bool is_list = record && record->kind == NODE_LIST;
    GPtrArray *patterns = arena_pointers(arena), *charted = model->charts ? model->charts->patterns : NULL;
    if (!is_list)
        g_ptr_array_add(patterns, (char *)(record ? arena_string(arena, record->text) : "*"));
    for (uint32_t i = 0; is_list && i < record->count; i++)
        g_ptr_array_add(patterns, (char *)arena_string(arena, record->items[i]->text));
    for (guint i = 0; charted && i < charted->len; i++)
        g_ptr_array_add(patterns, (char *)arena_string(arena, charted->pdata[i]));
    g_ptr_array_add(patterns, NULL);
    return (const char *const *)patterns->pdata;
}

/* The objects that have an ordinary `one_of` in any structure. */
static guint count_choices(const Model *model) {
    g_autoptr(GHashTable) objects = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t s = 0; s < model_structure_count(model); s++) {
        const Tree *tree = &model_structure_at(model, s)->tree;
        for (uint32_t i = 0; i < tree->choice_count; i++)
            g_hash_table_add(objects, (char *)tree->choices[i].object);
    }
    return g_hash_table_size(objects);
}

/* Whether it can stand in one table with the first situation. */
static bool check_situation(const Preload *preload, uint32_t id, const Model *model) {
    const StudySituation *situation = &preload->study->situations[id], *first = preload->study->situations;
    if (model->criterion_count == 0)
        return !host_fail(preload->host, SITU_BAD_INPUT,
                          "%s has no 'criteria' to rank by; add one such as\n"
                          "  criteria: {cost: {value: plant.cost, nominal: 0, tolerance: 10, better: lower}}",
                          preload->options->model);
    if (count_choices(model) != g_strv_length((char **)preload->situations[id].choices))
        return !host_fail(preload->host, SITU_BAD_INPUT,
                          "%s reaches other choices than these: a 'one_of' may depend on one above it, but not on "
                          "one beside it",
                          situation_describe(situation->name, preload->arena));
    for (uint32_t i = 0; i < model->criterion_count; i++)
        if (g_strcmp0(situation->criteria[i].unit, first->criteria[i].unit) != 0)
            return !host_fail(
                preload->host, SITU_BAD_INPUT,
                "criterion '%s' is in '%s' in situation '%s', but in '%s' in '%s'; give its 'nominal' or 'value' "
                "one unit with 'as'",
                first->criteria[i].name, first->criteria[i].unit, first->name, situation->criteria[i].unit,
                situation->name);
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

static void hash_options(GChecksum *hash, const RunTemplate *common) {
    hash_texts(hash, common->first.choices);
    hash_texts(hash, common->first.settings);
    hash_texts(hash, common->first.record);
    for (size_t i = 0; i < common->answer_count; i++) {
        const Answer *answer = &common->answers[i];
        hash_bytes(hash, (int64_t[]){answer->time, answer->resource}, 2 * sizeof(int64_t));
        hash_bytes(hash, &answer->value, sizeof answer->value);
    }
}

static situ_status take_situation(Preload *preload, uint32_t id, const Loaded *loaded) {
    const Model *model = loaded->model;
    Arena *arena = preload->arena;
    RunTemplate *common = &preload->templates[id];
    preload->study->criterion_count = model->criterion_count;
    preload->study->situations[id] = (StudySituation){.name = preload->situations[id].name,
                                                      .criteria = list_criteria(model, arena),
                                                      .record = list_record(model, arena),
                                                      .watch = means_choose_watch(model, arena)};
    warn_once(preload, loaded);
    if (!check_situation(preload, id, model))
        return SITU_BAD_INPUT;
    store_begin(preload->store);
    describe(register_run, preload->store, model, arena, &common->first);
    if (preload->options->replicates > 1)
        describe(register_later_replicate, preload->store, model, arena, &common->later);
    return store_commit(preload->store) ? SITU_OK : host_fail_store(preload->host, SITU_FAILED, preload->store);
}

static situ_status take_situations(Preload *preload) {
    g_autoptr(GChecksum) files = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GChecksum) options = g_checksum_new(G_CHECKSUM_SHA256);
    Arena *arena = preload->arena;
    situ_status status = SITU_OK;
    for (uint32_t id = 0; status == SITU_OK && id < preload->study->situation_count; id++) {
        if (host_is_interrupted(preload->host))
            return SITU_INTERRUPTED;
        Loaded loaded;
        bool loads = load(preload, id, 0, arena, &loaded, &preload->templates[id]);
        status = loads ? take_situation(preload, id, &loaded) : SITU_BAD_INPUT;
        hash_archive(files, loaded.archive);
        hash_options(options, &preload->templates[id]);
        loading_free(&loaded);
    }
    preload->study->identity = (StudyIdentity){.model = arena_string(arena, g_checksum_get_string(files)),
                                               .options = arena_string(arena, g_checksum_get_string(options)),
                                               .build = arena_own(arena, version_build_id(), g_free),
                                               .seed = preload->templates->first.seed};
    return status;
}

static int compare_paths(const void *a, const void *b) { return path_compare(a, b); }

static situ_status check_answers(const Preload *preload) {
    g_autoptr(GList) paths = preload->unanswered ? g_hash_table_get_keys(preload->unanswered) : NULL;
    paths = g_list_sort(paths, compare_paths);
    for (const GList *path = paths; path; path = path->next)
        host_fail(preload->host, SITU_BAD_INPUT, "--answers: no situation has a resource '%s' that takes an answer",
                  (const char *)path->data);
    return paths ? SITU_BAD_INPUT : SITU_OK;
}

situ_status preload_take(const EngineHost *host, const StudyOptions *options, Store *store, Arena *arena,
                         Preload **result, Study *study) {
    Preload *preload = *result = ARENA_NEW(arena, Preload, 1);
    *preload =
        (Preload){host, options, store, arena, study, .warned = arena_table(arena, g_str_hash, g_str_equal, g_free)};
    *study = (Study){.replicates = options->replicates};
    situ_status status = situations_find(host, options, arena, &preload->situations, &study->situation_count);
    if (status != SITU_OK)
        return status;
    if ((uint64_t)study->situation_count * options->replicates > STUDY_MOST_RUNS)
        return host_fail(preload->host, SITU_BAD_INPUT,
                         "%" PRIu32 " replicates of %" PRIu32 " situations are more than the limit of %d runs",
                         options->replicates, study->situation_count, STUDY_MOST_RUNS);
    study->situations = ARENA_NEW(arena, StudySituation, study->situation_count);
    preload->templates = ARENA_NEW(arena, RunTemplate, study->situation_count);
    status = take_situations(preload);
    return status == SITU_OK ? check_answers(preload) : status;
}

static void add_replicate(const Preload *preload, uint32_t situation, uint32_t replicate, const RunTemplate *common) {
    StoredRun run = replicate ? common->later : common->first;
    run.replicate = replicate;
    int64_t number = store_add_replicate(preload->store, preload->study->number, situation, &run);
    if (common->answer_count)
        store_add_answers(preload->store, number, common->answers, common->answer_count);
    if (replicate == 0 && *common->warnings)
        store_add_log(preload->store, number,
                      (LogEntry){.kind = LOG_WARNING, .time = TIME_NONE, .text = common->warnings});
}

bool preload_add_replicate(Preload *preload, uint32_t situation, uint32_t replicate) {
    if (replicate == 0 || !preload->templates[situation].bound_to_replicate) {
        add_replicate(preload, situation, replicate, &preload->templates[situation]);
        return true;
    }
    Arena *arena = arena_new();
    Loaded loaded;
    RunTemplate own = {0};
    bool loads = load(preload, situation, replicate, arena, &loaded, &own);
    if (loads) {
        describe(register_later_replicate, preload->store, loaded.model, arena, &own.later);
        add_replicate(preload, situation, replicate, &own);
    }
    loading_free(&loaded);
    arena_free(arena);
    return loads;
}

bool preload_load(Preload *preload, uint32_t situation, Loaded *loaded) {
    Arena *arena = arena_new();
    bool loads = load(preload, situation, 0, arena, loaded, &(RunTemplate){0});
    arena_free(arena);
    return loads;
}
