#include "engine/trials/private.h"

#include <math.h>
#include <string.h>

#include "base/version.h"
#include "engine/answers.h"
#include "engine/executor_types.h"
#include "model/load.h"
#include "model/structures.h"
#include "model/tree/tree.h"

enum { MOST_MODELS_KEPT = 8 };

typedef struct {
    Trials *trials;
    TrialScope scope;
    TrialSituation *situations;
    const char *const *keys; /* of `vary` */
    uint32_t key_count;
    Varied *by_key;         /* with no path until a situation has it */
    GHashTable *warned;     /* the messages that were reported */
    GHashTable *unanswered; /* the resources of the answers that no situation so far has taken; NULL at first */
} Preparation;

static const char *const *join_lists(Arena *arena, const char *const *first, const char *const *second) {
    GPtrArray *joined = arena_pointers(arena);
    for (; first && *first; first++)
        g_ptr_array_add(joined, (char *)*first);
    for (; second && *second; second++)
        g_ptr_array_add(joined, arena_string(arena, *second));
    g_ptr_array_add(joined, NULL);
    return joined->len > 1 ? (const char *const *)joined->pdata : NULL;
}

LoadOptions trials_load_options(const Trials *trials, uint32_t situation, const char *const *settings, Arena *arena) {
    static const char *const nothing[] = {"none", NULL};
    const StudyOptions *options = trials->options;
    return (LoadOptions){.file = options->model,
                         .settings = join_lists(arena, trials->setups[situation].settings, settings),
                         .choices = trials->space.situations[situation].choices,
                         .record = nothing,
                         .parameters = trials->setups[situation].parameters,
                         .has_seed = options->has_seed,
                         .seed = options->seed};
}

Loaded trials_load_plain(const Trials *trials, const EngineHost *host, uint32_t situation, const char *const *settings,
                         Arena *arena) {
    LoadOptions options = trials_load_options(trials, situation, settings, arena);
    options.record = options.parameters = NULL;
    return loading_load(host, archive_copy(trials->archive), options);
}

const Model *trials_situation_model(const Trials *trials, uint32_t situation) {
    return trials->setups[situation].model;
}

const char *const *trials_given_settings(const Trials *trials, uint32_t situation) {
    return trials->setups[situation].settings;
}

GArray *trials_answers(const Trials *trials, uint32_t situation, const Model *model) {
    const GArray *named = trials->setups[situation].answers;
    GArray *answers = g_array_new(false, false, sizeof(Answer));
    for (guint i = 0; i < named->len; i++) {
        NamedAnswer own = g_array_index(named, NamedAnswer, i);
        own.answer.resource = plan_find_resource(model_whole_plan(model), own.path);
        if (own.answer.resource != NO_ID && model_whole_plan(model)->resources[own.answer.resource].answerable)
            g_array_append_val(answers, own.answer);
    }
    return answers;
}

static gboolean is_missing_from(void *key, G_GNUC_UNUSED void *value, void *set) {
    return !g_hash_table_contains(set, key);
}

static bool read_answers(Preparation *preparation, Model *model, SituationSetup *setup) {
    Arena *arena = preparation->trials->arena;
    g_autoptr(GArray) answers = g_array_new(false, false, sizeof(Answer));
    GHashTable *passed_over = arena_table(arena, g_str_hash, g_str_equal, g_free);
    bool sound = true;
    for (char **file = preparation->trials->options->answer_files; file && *file; file++)
        sound &= preparation->scope.over_choices ? answers_read_common_file(model, *file, answers, passed_over)
                                                 : answers_read_file(model, *file, answers);
    if (preparation->unanswered)
        g_hash_table_foreach_remove(preparation->unanswered, is_missing_from, passed_over);
    else
        preparation->unanswered = passed_over;
    setup->answers = arena_array(arena, sizeof(NamedAnswer));
    for (guint i = 0; sound && i < answers->len; i++) {
        Answer answer = g_array_index(answers, Answer, i);
        NamedAnswer named = {arena_string(arena, model_whole_plan(model)->resources[answer.resource].path), answer};
        g_array_append_val(setup->answers, named);
    }
    return sound;
}

/* A load must be told its parameters, so the tree is built once before, to see which of them this situation has. */
static void find_parameters(Preparation *preparation, uint32_t id) {
    Trials *trials = preparation->trials;
    Arena *arena = trials->arena;
    Loaded tree = {.diagnostics = diagnostics_new(trials->archive)};
    LoadOptions options = trials_load_options(trials, id, NULL, arena);
    tree.model = model_load_tree(&options, EXECUTOR_TYPES, trials->archive, tree.diagnostics);
    const Node *vary = tree.model ? node_get(tree.model->tree.root, "vary") : NULL;
    GPtrArray *keys = arena_pointers(arena), *present = arena_pointers(arena);
    for (uint32_t i = 0; vary && i < node_key_count(vary); i++) {
        g_ptr_array_add(keys, arena_string(arena, vary->keys[i]->text));
        if (tree_has_resource(&tree.model->tree, vary->keys[i]->text))
            g_ptr_array_add(present, keys->pdata[i]);
    }
    g_ptr_array_add(present, NULL);
    trials->setups[id].parameters = (const char *const *)present->pdata;
    if (id == 0) {
        preparation->keys = (const char *const *)keys->pdata;
        preparation->key_count = keys->len;
        preparation->by_key = ARENA_NEW(arena, Varied, keys->len);
    }
    loading_free(&tree);
}

/* A setting of a whole array fixes each of its elements. */
static bool is_fixed(const Model *model, const Varied *varied, const char *const *settings) {
    for (; settings && *settings; settings++) {
        g_autofree char *path = g_strstrip(g_strndup(*settings, strcspn(*settings, "=")));
        if (model_find_resource(model, path) == varied->resource ||
            (g_str_has_prefix(varied->path, path) && varied->path[strlen(path)] == '['))
            return true;
    }
    return false;
}

/* Leaves the situation's `targets` by key of `vary`. */
static bool read_varied(Preparation *preparation, uint32_t id, Model *model) {
    Arena *arena = preparation->trials->arena;
    SituationSetup *setup = &preparation->trials->setups[id];
    setup->targets = ARENA_NEW(arena, const char *, preparation->key_count);
    for (uint32_t i = 0; i < preparation->key_count; i++) {
        Varied varied, *known = &preparation->by_key[i];
        if (!vary_read(model, node_key(node_get(model->tree.root, "vary"), preparation->keys[i]), &varied) ||
            is_fixed(model, &varied, setup->settings))
            continue;
        setup->targets[i] = arena_string(arena, model->plan.resources[varied.resource].path);
        if (!known->path) {
            *known = varied;
            known->path = preparation->keys[i];
            known->unit = arena_string(arena, varied.unit);
            known->where.file = arena_string(arena, varied.where.file);
        } else if (strcmp(known->unit, varied.unit) != 0 || known->low != varied.low || known->high != varied.high) {
            diagnostics_error(model->diagnostics, varied.where,
                              "'%s' has another unit or range in this situation than in others", varied.path);
        }
    }
    return diagnostics_error_count(model->diagnostics) == 0;
}

static bool check_outputs(Trials *trials, const Model *model) {
    const TrialOutputs *first = &trials->space.outputs;
    TrialOutputs own = outputs_describe(model, first->choice, trials->outcomes);
    for (uint32_t i = 0; i < MIN(own.count, first->count); i++)
        if (g_strcmp0(own.items[i].unit, first->items[i].unit) != 0)
            return !host_fail(trials->host, SITU_BAD_INPUT,
                              "'%s' is in '%s' in one situation, but in '%s' in another; give it one unit with 'as'",
                              own.items[i].name, first->items[i].unit, own.items[i].unit);
    return true;
}

static void free_loaded(void *loaded) { loading_free(loaded); }

static bool take_situation(Preparation *preparation, uint32_t id) {
    Trials *trials = preparation->trials;
    Arena *arena = trials->arena;
    if (preparation->scope.varies)
        find_parameters(preparation, id);
    Loaded *loaded = arena_own(arena, ARENA_NEW(arena, Loaded, 1), free_loaded);
    *loaded = loading_load(trials->host, archive_copy(trials->archive), trials_load_options(trials, id, NULL, arena));
    Model *model = loaded->model;
    bool sound = model && read_answers(preparation, model, &trials->setups[id]) && read_varied(preparation, id, model);
    if (sound)
        diagnostics_remove_seen(loaded->diagnostics, preparation->warned);
    if (!sound || trials->options->share.index == 0)
        host_report(trials->host, loaded->diagnostics);
    if (!sound && *preparation->situations[id].name)
        host_fail(trials->host, SITU_BAD_INPUT, "situation '%s' does not load", preparation->situations[id].name);
    if (!sound)
        return false;
    archive_free(trials->archive);
    trials->archive = archive_copy(loaded->archive);
    if (id == 0) {
        trials->space.model = model;
        trials->space.seed = model->plan.seed;
        trials->space.draw_count = model->plan.draw_count;
        trials->space.outputs = outputs_describe(model, preparation->scope.outputs, arena);
    }
    sound = check_outputs(trials, model);
    if (id < MOST_MODELS_KEPT)
        trials->setups[id].model = model;
    else
        loading_free(loaded);
    return sound;
}

/* Drops the keys of `vary` that no situation has, or that are fixed. */
static void list_varied(Preparation *preparation) {
    Trials *trials = preparation->trials;
    TrialSpace *space = &trials->space;
    for (uint32_t key = 0; key < preparation->key_count; key++) {
        if (!preparation->by_key[key].path)
            continue;
        for (uint32_t id = 0; id < space->situation_count; id++)
            trials->setups[id].targets[space->varied_count] = trials->setups[id].targets[key];
        preparation->by_key[space->varied_count++] = preparation->by_key[key];
    }
    space->varied = preparation->by_key;
    for (uint32_t id = 0; id < space->situation_count; id++) {
        bool *has = ARENA_NEW(trials->arena, bool, space->varied_count);
        for (uint32_t i = 0; i < space->varied_count; i++)
            has[i] = trials->setups[id].targets[i] != NULL;
        preparation->situations[id].has_varied = has;
    }
}

static void hash_text(GChecksum *hash, const char *text) {
    g_checksum_update(hash, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void hash_texts(GChecksum *hash, const char *const *texts) {
    for (; texts && *texts; texts++)
        hash_text(hash, *texts);
    hash_text(hash, "");
}

/* Of the files' contents alone, so that it does not matter from which folder the model is named. */
static const char *identify(const Trials *trials) {
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *build = version_build_id();
    hash_text(hash, build);
    g_checksum_update(hash, (const guchar *)&trials->space.seed, sizeof trials->space.seed);
    for (size_t i = 0; i < archive_count(trials->archive); i++)
        hash_text(hash, archive_entry_sha256(trials->archive, i));
    for (uint32_t id = 0; id < trials->space.situation_count; id++) {
        const SituationSetup *setup = &trials->setups[id];
        hash_texts(hash, trials->space.situations[id].choices);
        hash_texts(hash, setup->settings);
        for (guint i = 0; i < setup->answers->len; i++) {
            const NamedAnswer *named = &g_array_index(setup->answers, NamedAnswer, i);
            hash_text(hash, named->path);
            g_checksum_update(hash, (const guchar *)&named->answer.time, sizeof(Time));
            g_checksum_update(hash, (const guchar *)&named->answer.value, sizeof(double));
        }
    }
    return arena_string(trials->arena, g_checksum_get_string(hash));
}

static situ_status list_situations(Preparation *preparation) {
    static const char *const none[] = {NULL};
    Trials *trials = preparation->trials;
    const StudyOptions *options = trials->options;
    const Situation *found = &(Situation){"", options->choices ? (const char *const *)options->choices : none,
                                          (const char *const *)options->settings};
    uint32_t count = 1;
    situ_status status = preparation->scope.over_choices
                             ? situations_find(trials->host, options, trials->arena, &found, &count)
                             : SITU_OK;
    if (status != SITU_OK)
        return status;
    trials->space.situations = preparation->situations = ARENA_NEW(trials->arena, TrialSituation, count);
    trials->space.situation_count = count;
    trials->setups = ARENA_NEW(trials->arena, SituationSetup, count);
    for (uint32_t id = 0; id < count; id++) {
        preparation->situations[id] = (TrialSituation){.name = found[id].name, .choices = found[id].choices};
        trials->setups[id].settings = found[id].settings;
    }
    return SITU_OK;
}

static int compare_paths(const void *a, const void *b) { return path_compare(a, b); }

static situ_status open_all(Preparation *preparation) {
    Trials *trials = preparation->trials;
    situ_status status = list_situations(preparation);
    for (uint32_t id = 0; status == SITU_OK && id < trials->space.situation_count; id++)
        status = host_is_interrupted(trials->host) ? SITU_INTERRUPTED
                 : take_situation(preparation, id) ? SITU_OK
                                                   : SITU_BAD_INPUT;
    if (status != SITU_OK)
        return status;
    g_autoptr(GList) unanswered = g_list_sort(g_hash_table_get_keys(preparation->unanswered), compare_paths);
    if (unanswered)
        return host_fail(trials->host, SITU_BAD_INPUT,
                         "--answers: no situation has a resource '%s' that takes an answer",
                         (const char *)unanswered->data);
    list_varied(preparation);
    trials->identity = identify(trials);
    return SITU_OK;
}

situ_status trials_open(const EngineHost *host, const StudyOptions *options, TrialScope scope, Trials **trials) {
    Arena *arena = arena_new();
    *trials = ARENA_NEW(arena, Trials, 1);
    **trials = (Trials){host, options, arena, .archive = archive_new(NULL), .outcomes = arena_new()};
    situ_status status =
        open_all(&(Preparation){*trials, scope, .warned = arena_table(arena, g_str_hash, g_str_equal, g_free)});
    if (status != SITU_OK)
        g_clear_pointer(trials, trials_free);
    return status;
}

void trials_free(Trials *trials) {
    if (!trials)
        return;
    archive_free(trials->archive);
    arena_free(trials->outcomes);
    arena_free(trials->arena);
}

const char *trials_identity(const Trials *trials) { return trials->identity; }

const TrialSpace *trials_space(const Trials *trials) { return &trials->space; }

const EngineHost *trials_host(const Trials *trials) { return trials->host; }

char **trials_settings(const Trials *trials, uint32_t situation, const double *values) {
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (uint32_t i = 0; values && i < trials->space.varied_count; i++) {
        const char *target = trials->setups[situation].targets[i];
        char number[VALUE_TEXT_SIZE];
        if (!target || isnan(values[i]))
            continue;
        g_autofree char *setting =
            g_strconcat(target, "=", isfinite(values[i]) ? value_format_number(values[i], number) : "1e999", NULL);
        g_strv_builder_add(all, setting);
    }
    return g_strv_builder_end(all);
}
