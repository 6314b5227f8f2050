#include "engine/study/situations.h"

#include <inttypes.h>
#include <string.h>

#include "engine/executor_types.h"
#include "engine/loading.h"
#include "engine/study/forks.h"
#include "model/load.h"

/* Once the limit is passed, an exact count is worth only this many loads. */
enum { LOADS_FOR_A_REFUSAL = 32 };

typedef struct {
    const EngineHost *host;
    const StudyOptions *options;
    Arena *arena;
    Archive *archive;
    Forks *forks;
    GHashTable *ways; /* by object, the choices of the last load that reached its `one_of` */
    Loaded loaded;    /* the last tree, without an archive of its own */
    bool was_interrupted;
} Search;

const char *situation_describe(const char *name, Arena *arena) {
    return *name ? arena_printf(arena, "situation '%s'", name) : "the model";
}

static bool is_interrupted(Search *search) { return search->was_interrupted = host_is_interrupted(search->host); }

static bool load_tree(Search *search, const char *const *choices, const char *const *settings, GHashTable *unplaced) {
    const StudyOptions *options = search->options;
    LoadOptions load_options = {.file = options->model,
                                .settings = settings,
                                .choices = choices,
                                .has_seed = options->has_seed,
                                .seed = options->seed,
                                .unplaced = unplaced};
    loading_free(&search->loaded);
    search->loaded.diagnostics = diagnostics_new(search->archive);
    search->loaded.model = model_load_tree(&load_options, EXECUTOR_TYPES, search->archive, search->loaded.diagnostics);
    return search->loaded.model != NULL;
}

/* Loads the tree, and gives those settings whose resources it has. */
static const char *const *load_with_settings(Search *search, const char *const *choices) {
    const char *const *all = (const char *const *)search->options->settings;
    g_autoptr(GHashTable) unplaced = g_hash_table_new(NULL, NULL);
    if (!load_tree(search, choices, all, unplaced))
        return NULL;
    if (all && g_hash_table_size(unplaced) == 0)
        return all;
    GPtrArray *fitting = arena_pointers(search->arena);
    for (; all && *all; all++)
        if (!g_hash_table_contains(unplaced, *all))
            g_ptr_array_add(fitting, (char *)*all);
    g_ptr_array_add(fitting, NULL);
    return (const char *const *)fitting->pdata;
}

static bool report(const Search *search, const char *const *choices) {
    host_report(search->host, search->loaded.diagnostics);
    g_autofree char *name = choices && *choices ? g_strjoinv(" ", (char **)choices) : NULL;
    if (name)
        host_fail(search->host, SITU_BAD_INPUT, "the model does not load with the choices '%s'", name);
    return false;
}

static bool refuse(const Search *search, bool is_exact) {
    g_autofree char *product = forks_describe(search->forks);
    host_fail(search->host, SITU_BAD_INPUT,
              "the model has %s%.15Lg situations, and the limit is %d\n  these choices multiply: %s\n"
              "  fix some of them with --choose OBJECT=NAME",
              is_exact ? "" : "at least ", forks_count(search->forks), STUDY_MOST_SITUATIONS, product);
    return false;
}

/* The ordinary choices of one situation, in all the structures that its run may come to. */
typedef struct {
    Arena *arena;
    GArray *choices;
    GHashTable *seen;      /* the objects of those; and OBJECT=NAME of the alternatives that a load has or will have */
    GPtrArray *structures; /* those to load, as LoadOptions has them */
} Gathering;

static void gather_choices(Gathering *all, const Tree *tree) {
    for (const Choice *choice = tree->choices; choice < tree->choices + tree->choice_count; choice++) {
        Choice copy = {arena_string(all->arena, choice->object), .count = choice->count, .chosen = choice->chosen};
        if (!g_hash_table_add(all->seen, (char *)copy.object))
            continue;
        const char **names = ARENA_NEW(all->arena, const char *, choice->count);
        for (uint32_t i = 0; i < choice->count; i++)
            names[i] = arena_string(all->arena, choice->names[i]);
        copy.names = names;
        g_array_append_val(all->choices, copy);
    }
}

/* All objects take their second alternative in one load, their third in the next, and so on. */
static void queue_structures(Gathering *all, const Tree *tree) {
    uint32_t most = 0;
    for (uint32_t i = 0; i < tree->changing_count; i++)
        most = MAX(most, tree->changing[i].count);
    for (uint32_t turn = 0; turn < most; turn++) {
        const char **structure = ARENA_NEW(all->arena, const char *, tree->changing_count + 1);
        bool is_new = false;
        for (uint32_t i = 0; i < tree->changing_count; i++) {
            const Choice *choice = &tree->changing[i];
            char *other = arena_printf(all->arena, "%s=%s", choice->object,
                                       choice->names[(choice->chosen + turn) % choice->count]);
            bool is_unseen = g_hash_table_add(all->seen, other);
            structure[i] =
                is_unseen ? other : arena_printf(all->arena, "%s=%s", choice->object, choice->names[choice->chosen]);
            is_new |= is_unseen;
        }
        if (is_new && turn)
            g_ptr_array_add(all->structures, (void *)structure);
    }
}

static int compare_choices(const void *a, const void *b) {
    return path_compare(((const Choice *)a)->object, ((const Choice *)b)->object);
}

/* A structure that does not load is left to whoever loads the situation. */
static void learn(Search *search, const char *const *choices) {
    const Model *model = search->loaded.model;
    Arena *arena = arena_new();
    Gathering all = {arena, arena_array(arena, sizeof(Choice)), arena_table(arena, g_str_hash, g_str_equal, NULL),
                     arena_pointers(arena)};
    gather_choices(&all, &model->tree);
    queue_structures(&all, &model->tree);
    for (guint i = 0; i < all.structures->len; i++) {
        g_autoptr(GHashTable) unplaced = g_hash_table_new(NULL, NULL);
        LoadOptions options = model->options;
        options.structure = all.structures->pdata[i];
        options.unplaced = unplaced;
        Loaded other = {.diagnostics = diagnostics_new(search->archive)};
        if ((other.model = model_load_tree(&options, EXECUTOR_TYPES, search->archive, other.diagnostics))) {
            gather_choices(&all, &other.model->tree);
            queue_structures(&all, &other.model->tree);
        }
        loading_free(&other);
    }
    g_array_sort(all.choices, compare_choices);
    forks_learn(search->forks, all.choices, node_get(model->tree.root, "choose"));
    for (guint i = 0; i < all.choices->len; i++)
        g_hash_table_insert(search->ways, g_strdup(g_array_index(all.choices, Choice, i).object), (void *)choices);
    arena_free(arena);
}

static bool explore(Search *search) {
    /* An alternative that the user has chosen away need not load. */
    const char *const *choices = (const char *const *)search->options->choices;
    if (choices && load_with_settings(search, choices))
        learn(search, choices);
    for (int loads = 0; (choices = forks_unexplored(search->forks)); loads++) {
        if (loads > LOADS_FOR_A_REFUSAL && forks_count(search->forks) > STUDY_MOST_SITUATIONS)
            return refuse(search, false);
        if (is_interrupted(search))
            return false;
        if (!load_with_settings(search, choices))
            return report(search, choices);
        learn(search, choices);
    }
    return forks_count(search->forks) <= STUDY_MOST_SITUATIONS || refuse(search, true);
}

/* Has the loader say what is wrong with an option that fits no situation. */
static bool refuse_option(Search *search, const char *const *way, const char *choice, const char *setting) {
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    for (const char *const *taken = way; taken && *taken; taken++)
        g_ptr_array_add(choices, (char *)*taken);
    g_ptr_array_add(choices, (char *)choice);
    g_ptr_array_add(choices, NULL);
    if (load_tree(search, (const char *const *)choices->pdata, (const char *[]){setting, NULL}, NULL))
        host_fail(search->host, SITU_BAD_INPUT, "no situation fits '%s'", choice ? choice : setting);
    return report(search, NULL);
}

static bool check_options(Search *search, const Situation *situations, uint32_t count) {
    const StudyOptions *options = search->options;
    bool sound = true;
    for (size_t pin = 0; options->choices && options->choices[pin]; pin++) {
        if (forks_pin_was_used(search->forks, options->choices[pin]))
            continue;
        g_autofree char *object = g_strndup(options->choices[pin], strcspn(options->choices[pin], "="));
        const char *const *way = g_hash_table_lookup(search->ways, object);
        sound = refuse_option(search, way || count == 0 ? way : situations->choices, options->choices[pin], NULL);
    }
    if (!sound)
        return false;
    /* A situation's settings keep the sequence of the options, so each is looked for just after the last one found. */
    g_autofree size_t *found = g_new0(size_t, count);
    for (char **setting = options->settings; setting && *setting; setting++) {
        uint32_t fits = 0;
        for (uint32_t i = 0; i < count; i++) {
            bool has_it = situations[i].settings[found[i]] == *setting;
            found[i] += has_it;
            fits += has_it;
        }
        if (fits == 0)
            return refuse_option(search, situations->choices, NULL, *setting);
        if (fits < count && options->share.index == 0)
            host_warn(search->host,
                      "--set %s applies to the %" PRIu32 " of %" PRIu32 " situations that have that resource", *setting,
                      fits, count);
    }
    return true;
}

static const Situation *list_situations(Search *search, uint32_t *count) {
    static const char *const none[] = {NULL};
    *count = (uint32_t)forks_count(search->forks);
    Situation *situations = ARENA_NEW(search->arena, Situation, *count);
    for (Situation *situation = situations; situation < situations + *count; situation++) {
        if (is_interrupted(search))
            return NULL;
        situation->choices = forks_next(search->forks);
        situation->name = arena_own(search->arena, g_strjoinv(" ", (char **)situation->choices), g_free);
        situation->settings = search->options->settings ? load_with_settings(search, situation->choices) : none;
        if (!situation->settings) {
            report(search, situation->choices);
            return NULL;
        }
    }
    return check_options(search, situations, *count) ? situations : NULL;
}

situ_status situations_find(const EngineHost *host, const StudyOptions *options, Arena *arena,
                            const Situation **situations, uint32_t *count) {
    Search search = {host, options, arena, archive_new(NULL), .forks = forks_new(options->choices, arena)};
    search.ways = arena_table(arena, g_str_hash, g_str_equal, g_free);
    *situations = explore(&search) ? list_situations(&search, count) : NULL;
    loading_free(&search.loaded);
    archive_free(search.archive);
    return *situations ? SITU_OK : search.was_interrupted ? SITU_INTERRUPTED : SITU_BAD_INPUT;
}
