#include "engine/takeover/structures_load.h"

#include <math.h>
#include <string.h>

#include "engine/takeover/changes.h"
#include "engine/takeover/structures_check.h"
#include "engine/takeover/whole_plan.h"
#include "kernel/snapshot/restore_backfill.h"
#include "model/formula/name_lookup.h"
#include "model/load.h"

typedef struct {
    Arena *arena;
    Structures *all;
    const char *const **choices; /* by structure: what it was loaded with */
    GHashTable *known;           /* structures by name, and by what was asked for, counting from 1 */
    LoadOptions options;
    const ExecutorType *const *types;
    Archive *archive;
    Diagnostics *diagnostics;
} Loader;

static const Choice *choice_at(const Structure *structure, uint32_t guard) {
    return &structure->model->tree.changing[guard];
}

/* Its choices, except that all those of this category take this word. */
static const char *const *list_choices(Loader *loader, const Structure *structure, uint32_t category,
                                       const char *word) {
    const char **list = ARENA_NEW(loader->arena, const char *, structure->guard_count + 1);
    for (uint32_t i = 0; i < structure->guard_count; i++) {
        const Choice *choice = choice_at(structure, i);
        list[i] = arena_printf(loader->arena, "%s=%s", choice->object,
                               structure->guards[i].resource == category ? word : choice->names[choice->chosen]);
    }
    return list;
}

static char *join_choices(Loader *loader, const char *const *choices) {
    return arena_own(loader->arena, g_strjoinv(" ", (char **)choices), g_free);
}

static TreeObject *find_object(const Model *model, const char *path) {
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    TreeObject *object = model->tree.objects.items[0];
    for (char **name = names; *name; name++)
        object = tree_child(object, *name);
    return object;
}

static const char *find_missing(const char *const *words, uint32_t count, const char *const *among, uint32_t most) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = 0;
        while (place < most && strcmp(words[i], among[place]) != 0)
            place++;
        if (place == most)
            return words[i];
    }
    return NULL;
}

static bool suits(Model *model, const Choice *choice, const Variable *variable) {
    const Resource *category = &model->plan.resources[variable->id];
    const ValueType *type = category->type;
    Diagnostics *diagnostics = model->diagnostics;
    Location where = choice->chosen_by->where;
    if (type->kind != VALUE_CATEGORY)
        return diagnostics_error(diagnostics, where,
                                 "'chosen_by' names '%s', which is no category; list the alternatives as its 'values'",
                                 category->path);
    const char *word = find_missing(type->words, type->word_count, choice->names, choice->count);
    if (word)
        return diagnostics_error(diagnostics, where, "'%s' may be '%s', but the 'one_of' has no such alternative",
                                 category->path, word);
    if ((word = find_missing(choice->names, choice->count, type->words, type->word_count)))
        return diagnostics_error(diagnostics, where, "the alternative '%s' is not among the 'values' of '%s'", word,
                                 category->path);
    if (isnan(category->initial) || variable->drawn || variable->late)
        return diagnostics_error(diagnostics, where,
                                 "'%s' needs one of its words as its 'initial', since the run starts under that",
                                 category->path);
    if (category->supply == SUPPLY_LASTING && category->producers.count && !category->details->series)
        return diagnostics_error(diagnostics, where,
                                 "'%s' is worked out only on demand, and 'chosen_by' demands nothing; give it 'every'",
                                 category->path);
    return true;
}

static bool read_guard(Model *model, const Choice *choice, Row *guard) {
    const Node *node = choice->chosen_by;
    g_auto(GStrv) names = g_strsplit(node->text, ".", -1);
    const Variable *named =
        *names ? names_find(model, find_object(model, choice->object), (const char *const *)names, g_strv_length(names))
                     .variable
               : NULL;
    if (!named)
        return diagnostics_error(model->diagnostics, node->where, "'chosen_by' names '%s', which is no resource",
                                 node->text);
    if (!suits(model, choice, named->target))
        return false;
    *guard = (Row){named->target->id, 0};
    const ValueType *type = model->plan.resources[guard->resource].type;
    while (strcmp(type->words[(size_t)guard->value], choice->names[choice->chosen]) != 0)
        guard->value++;
    /* The word at the start decides which structure is the first. */
    for (uint32_t i = 0; i < model->parameter_count; i++)
        model->parameters[i].needs_load |=
            model->parameters[i].resource == guard->resource || named->target->derivation;
    return true;
}

/* Takes the model over. Gives its place, or NO_ID after reporting. */
static uint32_t add_structure(Loader *loader, Model *model) {
    uint32_t count = model->tree.changing_count;
    Row *guards = ARENA_NEW(loader->arena, Row, count);
    Structure structure = {model, .guards = guards, .next = ARENA_NEW(loader->arena, const uint32_t *, count),
                           .guard_count = count, .all = loader->all};
    bool sound = true;
    for (uint32_t i = 0; sound && i < count; i++)
        sound = read_guard(model, choice_at(&structure, i), &guards[i]);
    const char *const *choices = sound ? list_choices(loader, &structure, NO_ID, NULL) : NULL;
    structure.name = sound ? join_choices(loader, choices) : "";
    uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(loader->known, structure.name)) - 1;
    if (sound && place == NO_ID && loader->all->count == MOST_STRUCTURES) {
        sound =
            diagnostics_error(loader->diagnostics, choice_at(&structure, 0)->chosen_by->where,
                              "the choices that the run makes combine into more than %d structures", MOST_STRUCTURES);
        diagnostics_hint(loader->diagnostics, "let several objects share a category, or fix some with --choose");
    }
    if (!sound || place != NO_ID) {
        model_free(model);
        return sound ? place : NO_ID;
    }
    loader->choices[loader->all->count] = choices;
    loader->all->items[loader->all->count++] = structure;
    g_hash_table_insert(loader->known, (void *)structure.name, GUINT_TO_POINTER(loader->all->count));
    return loader->all->count - 1;
}

static Model *load_with(Loader *loader, const char *const *choices) {
    LoadOptions options = loader->options;
    options.structure = choices;
    Model *model = model_load(&options, loader->types, loader->archive, loader->diagnostics);
    if (!model)
        diagnostics_note(loader->diagnostics, (Location){0}, "this is in the structure %s, which the run may come to",
                         join_choices(loader, choices));
    return model;
}

static uint32_t reach(Loader *loader, const char *const *choices) {
    char *name = join_choices(loader, choices);
    uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(loader->known, name)) - 1;
    Model *model = place == NO_ID ? load_with(loader, choices) : NULL;
    if (model && (place = add_structure(loader, model)) != NO_ID)
        g_hash_table_insert(loader->known, name, GUINT_TO_POINTER(place + 1));
    return place;
}

static bool explore(Loader *loader) {
    for (Structure *from = loader->all->items; from < loader->all->items + loader->all->count; from++) {
        for (uint32_t i = 0; i < from->guard_count; i++) {
            uint32_t category = from->guards[i].resource;
            const ValueType *type = from->model->plan.resources[category].type;
            uint32_t *next = ARENA_NEW(loader->arena, uint32_t, type->word_count);
            from->next[i] = next;
            for (uint32_t word = 0; word < type->word_count; word++)
                if ((next[word] = reach(loader, list_choices(loader, from, category, type->words[word]))) == NO_ID)
                    return false;
        }
    }
    return true;
}

/* Each step settles at least one choice, unless an alternative gives its own category another `initial`. */
static bool put_start_first(Loader *loader) {
    Structures *all = loader->all;
    uint32_t start = 0;
    for (uint32_t steps = 0, guard = 0; guard < all->items[start].guard_count;) {
        const Structure *at = &all->items[start];
        const Resource *category = &at->model->plan.resources[at->guards[guard].resource];
        if (category->initial == at->guards[guard].value) {
            guard++;
            continue;
        }
        if (steps++ > all->count)
            return diagnostics_error(loader->diagnostics, category->where,
                                     "the 'initial' of '%s' depends on the alternative that it chooses",
                                     category->path);
        start = at->next[guard][(size_t)category->initial];
        guard = 0;
    }
    for (Structure *each = all->items; each < all->items + all->count; each++)
        for (uint32_t i = 0; i < each->guard_count; i++)
            for (uint32_t *next = (uint32_t *)each->next[i],
                          *end = next + each->model->plan.resources[each->guards[i].resource].type->word_count;
                 next < end; next++)
                *next = *next == start ? 0 : *next ? *next : start;
    Structure first = all->items[start];
    const char *const *choices = loader->choices[start];
    all->items[start] = all->items[0];
    loader->choices[start] = loader->choices[0];
    all->items[0] = first;
    loader->choices[0] = choices;
    return true;
}

static bool has_trail(const Plan *plan, uint32_t resource, const char *key) {
    for (uint32_t i = 0; i < plan->resources[resource].trails.count; i++)
        if (strcmp(plan->trails[plan->resources[resource].trails.items[i]].key, key) == 0)
            return true;
    return false;
}

static bool some_structure_lacks(const Structures *all, const char *path, const char *key) {
    for (uint32_t i = 0; i < all->count; i++) {
        uint32_t id = plan_find_resource(&all->items[i].model->plan, path);
        if (id != NO_ID && !has_trail(&all->items[i].model->plan, id, key))
            return true;
    }
    return false;
}

/* A window that only some structures have needs a past from the others. */
static void find_kept_pasts(Loader *loader) {
    GArray *kept = arena_array(loader->arena, sizeof(KeptPast));
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < loader->all->count; i++) {
        const Plan *plan = &loader->all->items[i].model->plan;
        Time *spans = backfill_spans(plan);
        for (const Trail *trail = plan->trails; trail < plan->trails + plan->trail_count; trail++) {
            const Resource *of = spans[trail - plan->trails] ? &plan->resources[trail->resource] : NULL;
            if (!of || !some_structure_lacks(loader->all, of->path, trail->key))
                continue;
            if (!g_hash_table_contains(places, of->path)) {
                g_hash_table_insert(places, (void *)of->path, GUINT_TO_POINTER(kept->len));
                g_array_append_vals(kept, &(KeptPast){.path = arena_string(loader->arena, of->path)}, 1);
            }
            KeptPast *past = &g_array_index(kept, KeptPast, GPOINTER_TO_UINT(g_hash_table_lookup(places, of->path)));
            past->length = MAX(past->length, spans[trail - plan->trails]);
            past->upkeep = MAX(past->upkeep, of->upkeep);
        }
        free(spans);
    }
    loader->options.kept = (const KeptPast *)(void *)kept->data;
    loader->options.kept_count = kept->len;
}

/* True if a lag reads a constant that differs between two structures, and so must be compiled again. */
static bool find_changed_constants(Loader *loader) {
    GPtrArray *paths = arena_pointers(loader->arena);
    bool bear_on_plan = false;
    for (const char *const *path = loader->options.changed; path && *path; path++)
        g_ptr_array_add(paths, (void *)*path);
    for (uint32_t i = 0; i < loader->all->count; i++) {
        for (uint32_t j = 0; j < loader->all->count; j++) {
            bool bears = false;
            const char *const *found =
                structures_are_neighbours(&loader->all->items[i], j)
                    ? changes_list_paths(loader->all->items[i].model, loader->all->items[j].model, TIME_NONE,
                                         loader->arena, &bears)
                    : NULL;
            for (; bears && *found; found++)
                g_ptr_array_add(paths, (void *)*found);
            bear_on_plan |= bears;
        }
    }
    g_ptr_array_add(paths, NULL);
    if (bear_on_plan)
        loader->options.changed = (const char *const *)paths->pdata;
    return bear_on_plan;
}

static bool load_again(Loader *loader) {
    for (Structure *each = loader->all->items; each < loader->all->items + loader->all->count; each++) {
        Model *model = load_with(loader, loader->choices[each - loader->all->items]);
        if (!model)
            return false;
        for (uint32_t i = 0; i < model->parameter_count; i++)
            model->parameters[i].needs_load |= each->model->parameters[i].needs_load;
        model_free(each->model);
        each->model = model;
    }
    return true;
}

static bool load_all(Loader *loader, Model *model) {
    if (add_structure(loader, model) == NO_ID || !explore(loader) || !put_start_first(loader))
        return false;
    if (find_changed_constants(loader) && !load_again(loader))
        return false;
    find_kept_pasts(loader);
    return (!loader->options.kept_count || load_again(loader)) && whole_plan_make(loader->all, loader->arena) &&
           structures_check(loader->all);
}

/* All but the first. */
static void free_structures(void *loader) {
    const Structures *all = ((Loader *)loader)->all;
    for (uint32_t i = 1; i < all->count; i++)
        model_free(all->items[i].model);
    arena_free(((Loader *)loader)->arena);
}

Model *structures_load(Model *model) {
    Arena *arena = arena_new();
    Loader *loader = ARENA_NEW(arena, Loader, 1);
    *loader = (Loader){arena,
                       ARENA_NEW(arena, Structures, 1),
                       ARENA_NEW(arena, const char *const *, MOST_STRUCTURES),
                       arena_table(arena, g_str_hash, g_str_equal, NULL),
                       model->options,
                       model->executor_types,
                       model->archive,
                       model->diagnostics};
    Structures *all = loader->all;
    all->items = ARENA_NEW(arena, Structure, MOST_STRUCTURES);
    if (!load_all(loader, model)) {
        model_free(all->items[0].model);
        free_structures(loader);
        return NULL;
    }
    Model *first = all->items[0].model;
    for (Structure *each = all->items; each < all->items + all->count; each++) {
        each->model->structure = each;
        each->model->first = first;
        first->plan.bound_to_replicate |= each->model->plan.bound_to_replicate;
        first->is_shaped_by_draws |= each->model->is_shaped_by_draws;
    }
    arena_own(first->arena, loader, free_structures);
    return first;
}
