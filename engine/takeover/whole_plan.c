#include "engine/takeover/whole_plan.h"

#include <stdlib.h>
#include <string.h>

#include "engine/register_run.h"

typedef struct {
    Arena *arena;
    GArray *resources, *processes;
    GPtrArray *owners;  /* by resource: the first structure to have it */
    GHashTable *places; /* of the resources, by path, counting from 1 */
} Union;

static const uint32_t *match_words(const ValueType *from, const ValueType *to, Arena *arena) {
    uint32_t *places = ARENA_NEW(arena, uint32_t, from->word_count);
    for (uint32_t i = 0; i < from->word_count; i++) {
        while (places[i] < to->word_count && strcmp(from->words[i], to->words[places[i]]) != 0)
            places[i]++;
        if (places[i] == to->word_count)
            return NULL;
    }
    return from->word_count == to->word_count ? places : NULL;
}

static const char *describe_type(const ValueType *type, Arena *arena) {
    if (type->kind == VALUE_CATEGORY)
        return arena_printf(arena, "one of %s",
                            (char *)arena_own(arena, g_strjoinv(", ", (char **)type->words), g_free));
    if (type->kind == VALUE_NUMBER)
        return *type->unit ? arena_printf(arena, "in %s", type->unit) : "a plain number";
    return type->kind == VALUE_FLAG ? "a flag" : "a date";
}

static bool join_resource(Union *whole, const Structure *structure, const Resource *own, WholeResource *link) {
    *link = (WholeResource){GPOINTER_TO_UINT(g_hash_table_lookup(whole->places, own->path)) - 1, {1, 1, 0}, NULL};
    if (link->id == NO_ID) {
        link->id = whole->resources->len;
        g_array_append_vals(whole->resources, own, 1);
        g_ptr_array_add(whole->owners, (void *)structure);
        g_hash_table_insert(whole->places, (void *)own->path, GUINT_TO_POINTER(link->id + 1));
        return true;
    }
    Resource *known = &g_array_index(whole->resources, Resource, link->id);
    known->recorded |= own->recorded;
    known->answerable |= own->answerable;
    known->supply = known->supply == SUPPLY_CONSTANT ? own->supply : known->supply;
    const ValueType *from = own->type, *to = known->type;
    UnitConverter units = describe_units(structure->model);
    if (from->kind == to->kind &&
        (from->kind == VALUE_CATEGORY ? (link->words = match_words(from, to, whole->arena)) != NULL
                                      : g_str_equal(from->unit, to->unit) ||
                                            units.convert(units.context, from->unit, to->unit, &link->conversion)))
        return true;
    diagnostics_error(structure->model->diagnostics, own->where,
                      "'%s' could not be carried over a change of structure: it is %s under %s, but %s under %s",
                      own->path, describe_type(from, whole->arena), structure->name, describe_type(to, whole->arena),
                      ((const Structure *)whole->owners->pdata[link->id])->name);
    diagnostics_hint(structure->model->diagnostics, "make them alike, or give one of them another name");
    return false;
}

static int compare_paths(const void *a, const void *b, void *resources) {
    const Resource *all = resources;
    return path_compare(all[*(const uint32_t *)a].path, all[*(const uint32_t *)b].path);
}

static void seal(Structures *all, const Union *whole) {
    Plan *plan = &all->whole;
    *plan = all->items[0].model->plan;
    plan->resources = (const Resource *)(void *)whole->resources->data;
    plan->named_count = plan->resource_count = whole->resources->len;
    plan->processes = (const Process *)(void *)whole->processes->data;
    plan->process_count = whole->processes->len;
    uint32_t *ids = ARENA_NEW(whole->arena, uint32_t, plan->named_count + 1);
    for (uint32_t id = 0; id < plan->named_count; id++)
        ids[id] = id;
    qsort_r(ids, plan->named_count, sizeof *ids, compare_paths, whole->resources->data);
    plan->by_path = ids;
    for (Structure *each = all->items; each < all->items + all->count; each++) {
        uint32_t *own = ARENA_NEW(whole->arena, uint32_t, plan->named_count + 1);
        each->own_ids = memset(own, 0xFF, plan->named_count * sizeof *own);
        for (uint32_t id = 0; id < each->model->plan.named_count; id++)
            own[each->resources[id].id] = id;
    }
}

/* Whoever hears of a process asks only what it is called, what runs it and what it writes. */
static void add_process(Union *whole, const Structure *structure, Process process) {
    const Plan *plan = &structure->model->plan;
    Step *steps = arena_copy(whole->arena, process.steps, process.step_count * sizeof *steps);
    for (Step *step = steps; step < steps + process.step_count; step++) {
        uint32_t *outputs = ARENA_NEW(whole->arena, uint32_t, step->outputs.count);
        for (uint32_t i = 0; i < step->outputs.count; i++) {
            uint32_t id = step->outputs.items[i];
            outputs[i] = structure->resources[id < plan->named_count ? id : plan->resources[id].flow].id;
        }
        step->outputs.items = outputs;
        step->needs = step->reads = (Ids){0};
    }
    process.steps = steps;
    g_array_append_val(whole->processes, process);
}

bool whole_plan_make(Structures *all, Arena *arena) {
    Union whole = {arena, arena_array(arena, sizeof(Resource)), arena_array(arena, sizeof(Process)),
                   arena_pointers(arena), arena_table(arena, g_str_hash, g_str_equal, NULL)};
    uint32_t derived = 0;
    for (Structure *each = all->items; each < all->items + all->count; each++) {
        const Plan *plan = &each->model->plan;
        WholeResource *links = ARENA_NEW(arena, WholeResource, plan->named_count);
        each->resources = links;
        each->first_process = whole.processes->len;
        each->first_derived = derived;
        derived += plan->derived_count;
        bool sound = true;
        for (uint32_t id = 0; id < plan->named_count; id++)
            sound &= join_resource(&whole, each, &plan->resources[id], &links[id]);
        if (!sound)
            return false;
        for (uint32_t id = 0; id < plan->process_count; id++)
            add_process(&whole, each, plan->processes[id]);
    }
    seal(all, &whole);
    return true;
}
