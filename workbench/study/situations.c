#include "workbench/study/situations.h"

#include <inttypes.h>
#include <string.h>

#include "workbench/loading.h"
#include "workbench/study/forks.h"

/* Once the limit is passed, an exact count is worth only this many loads. */
enum { LOADS_FOR_A_REFUSAL = 32 };

typedef struct {
    const StudyOrder *order;
    Arena *arena;
    Archive *archive;
    Forks *forks;
    GHashTable *ways; /* by object, the choices of the last load that reached its `one_of` */
    Loaded loaded;    /* the last tree, without an archive of its own */
} Search;

const char *situation_describe(const char *name, Arena *arena) {
    return *name ? arena_printf(arena, "situation '%s'", name) : "the model";
}

static bool load_tree(Search *search, const char *const *choices, const char *const *settings, GHashTable *unplaced) {
    const StudyOrder *order = search->order;
    LoadOptions options = {.file = order->model,
                           .settings = settings,
                           .choices = choices,
                           .has_seed = order->has_seed,
                           .seed = order->seed,
                           .unplaced = unplaced};
    loading_free(&search->loaded);
    search->loaded.diagnostics = diagnostics_new(search->archive);
    search->loaded.model = model_load_tree(&options, search->archive, search->loaded.diagnostics);
    return search->loaded.model != NULL;
}

/* Loads the tree, and gives those settings whose resources it has. */
static const char *const *load_with_settings(Search *search, const char *const *choices) {
    const char *const *all = (const char *const *)search->order->settings;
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
    loading_report(&search->loaded);
    g_autofree char *name = choices && *choices ? g_strjoinv(" ", (char **)choices) : NULL;
    if (name)
        command_fail(STATUS_BAD_INPUT, "the model does not load with the choices '%s'", name);
    return false;
}

static bool refuse(const Search *search, bool is_exact) {
    g_autofree char *product = forks_describe(search->forks);
    command_fail(STATUS_BAD_INPUT,
                 "the model has %s%.15Lg situations, and the limit is %d\n  these choices multiply: %s\n"
                 "  fix some of them with --choose OBJECT=NAME",
                 is_exact ? "" : "at least ", forks_count(search->forks), STUDY_MOST_SITUATIONS, product);
    return false;
}

static void learn(Search *search, const char *const *choices) {
    const Tree *tree = &search->loaded.model->tree;
    forks_learn(search->forks, tree);
    for (uint32_t i = 0; i < tree->choice_count; i++)
        g_hash_table_insert(search->ways, g_strdup(tree->choices[i].object), (void *)choices);
}

static bool explore(Search *search) {
    /* An alternative that the user has chosen away need not load. */
    const char *const *choices = (const char *const *)search->order->choices;
    if (choices && load_with_settings(search, choices))
        learn(search, choices);
    for (int loads = 0; (choices = forks_unexplored(search->forks)); loads++) {
        if (loads > LOADS_FOR_A_REFUSAL && forks_count(search->forks) > STUDY_MOST_SITUATIONS)
            return refuse(search, false);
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
        command_fail(STATUS_BAD_INPUT, "no situation fits '%s'", choice ? choice : setting);
    return report(search, NULL);
}

static bool check_options(Search *search, const Situation *situations, uint32_t count) {
    const StudyOrder *order = search->order;
    bool sound = true;
    for (size_t pin = 0; order->choices && order->choices[pin]; pin++) {
        if (forks_pin_was_used(search->forks, order->choices[pin]))
            continue;
        g_autofree char *object = g_strndup(order->choices[pin], strcspn(order->choices[pin], "="));
        const char *const *way = g_hash_table_lookup(search->ways, object);
        sound = refuse_option(search, way || count == 0 ? way : situations->choices, order->choices[pin], NULL);
    }
    if (!sound)
        return false;
    /* A situation's settings are in the order's sequence, so each is looked for just after the last one found. */
    g_autofree size_t *found = g_new0(size_t, count);
    for (char **setting = order->settings; setting && *setting; setting++) {
        uint32_t fits = 0;
        for (uint32_t i = 0; i < count; i++) {
            bool has_it = situations[i].settings[found[i]] == *setting;
            found[i] += has_it;
            fits += has_it;
        }
        if (fits == 0)
            return refuse_option(search, situations->choices, NULL, *setting);
        if (fits < count && order->share.index == 0)
            command_warn("--set %s applies to the %" PRIu32 " of %" PRIu32 " situations that have that resource",
                         *setting, fits, count);
    }
    return true;
}

static const Situation *list_situations(Search *search, uint32_t *count) {
    static const char *const none[] = {NULL};
    *count = (uint32_t)forks_count(search->forks);
    Situation *situations = ARENA_NEW(search->arena, Situation, *count);
    for (Situation *situation = situations; situation < situations + *count; situation++) {
        situation->choices = forks_next(search->forks);
        situation->name = arena_own(search->arena, g_strjoinv(" ", (char **)situation->choices), g_free);
        situation->settings = search->order->settings ? load_with_settings(search, situation->choices) : none;
        if (!situation->settings) {
            report(search, situation->choices);
            return NULL;
        }
    }
    return check_options(search, situations, *count) ? situations : NULL;
}

const Situation *situations_find(const StudyOrder *order, Arena *arena, uint32_t *count) {
    Search search = {order, arena, archive_new(NULL), .forks = forks_new(order->choices, arena)};
    search.ways = arena_table(arena, g_str_hash, g_str_equal, g_free);
    const Situation *situations = explore(&search) ? list_situations(&search, count) : NULL;
    loading_free(&search.loaded);
    archive_free(search.archive);
    return situations;
}
