#include "engine/takeover/structures_check.h"

#include <stdlib.h>
#include <string.h>

#include "engine/simulation.h"
#include "engine/takeover/changed_links.h"
#include "engine/takeover/changes.h"
#include "engine/takeover/move.h"
#include "gis/geometry.h"
#include "model/formula/drafts.h"

/* The first choice that is not the same in both, for the place of a message. */
static Location where_they_part(const Structure *from, const Structure *to) {
    const Tree *a = &from->model->tree, *b = &to->model->tree;
    uint32_t i = 0;
    while (i + 1 < MIN(a->changing_count, b->changing_count) && a->changing[i].chosen == b->changing[i].chosen)
        i++;
    return a->changing[i].chosen_by->where;
}

bool structures_are_neighbours(const Structure *from, uint32_t to) {
    for (uint32_t i = 0; &from->all->items[to] != from && i < from->guard_count; i++)
        for (uint32_t word = 0; word < from->model->plan.resources[from->guards[i].resource].type->word_count; word++)
            if (from->next[i][word] == to)
                return true;
    return false;
}

static bool has_step(const Process *track, const char *name) {
    for (uint32_t i = 0; i < track->step_count; i++)
        if (g_strcmp0(track->steps[i].name, name) == 0)
            return true;
    return false;
}

/* An initiator may stand anywhere when the change comes. */
static char *find_track_fault(const Process *old, const Process *track) {
    bool same_outline = old->step_count == track->step_count;
    for (uint32_t i = 0; same_outline && i < old->step_count; i++)
        same_outline = g_strcmp0(old->steps[i].name, track->steps[i].name) == 0;
    for (const Step *step = old->steps; !same_outline && step < old->steps + old->step_count; step++) {
        if (!step->name)
            return g_strdup_printf("the track '%s' has other steps, so each of its steps needs a 'name'", old->path);
        if (!has_step(track, step->name))
            return g_strdup_printf("an initiator of track '%s' may stand on step '%s', which is gone", old->path,
                                   step->name);
    }
    return NULL;
}

static bool same_ticks(const Clock *a, const Clock *b) {
    return a->from == b->from && a->to == b->to && a->period.micros == b->period.micros &&
           a->period.months == b->period.months;
}

static char *find_process_fault(const Model *old, const Model *model) {
    g_autoptr(Changes) changes = changes_new(old, model);
    for (uint32_t id = 0; id < model->plan.process_count; id++) {
        uint32_t former = changes_formers(changes)[id];
        const Process *process = &model->plan.processes[id],
                      *was = former == NO_ID ? NULL : &old->plan.processes[former];
        char *fault = was && was->trigger == TRIGGER_TRACK ? find_track_fault(was, process) : NULL;
        if (fault)
            return fault;
        if (was && was->trigger == TRIGGER_EVERY && was->steps->reads_dt && !node_as_written(job_at(model, id)->spec) &&
            !same_ticks(&old->plan.clocks[was->clock], &model->plan.clocks[process->clock]))
            return g_strdup_printf("'%s' uses 'dt', and its step under way would get another length; give it the same "
                                   "clock in both, or say 'as_written: true' on it",
                                   process->path);
    }
    return NULL;
}

static int count_alike(const Plan *plan, const Transit *delay) {
    int count = 0;
    for (const Transit *other = plan->transits; other < plan->transits + plan->transit_count; other++)
        count += !other->is_idle && other->length == delay->length && other->stages == delay->stages &&
                 (other->clock == NO_ID) == (delay->clock == NO_ID) && strcmp(other->owner, delay->owner) == 0;
    return count;
}

/* A delay may be dropped or added, but not replaced by another of the same owner. */
static char *find_delay_fault(const Plan *old, const Plan *plan) {
    g_autoptr(GHashTable) losers = g_hash_table_new(g_str_hash, g_str_equal);
    for (const Transit *delay = old->transits; delay < old->transits + old->transit_count; delay++)
        if (count_alike(old, delay) > count_alike(plan, delay))
            g_hash_table_add(losers, (void *)delay->owner);
    for (const Transit *delay = plan->transits; delay < plan->transits + plan->transit_count; delay++)
        if (g_hash_table_contains(losers, delay->owner) && count_alike(plan, delay) > count_alike(old, delay))
            return g_strdup_printf("a delay in '%s' has another length, number of stages or kind of reader, so what is "
                                   "on its way would be lost",
                                   delay->owner);
    return NULL;
}

/* Modules, and the units of delays, are tried on a run that stands at its start. */
static char *find_state_fault(const Model *old, Model *model) {
    if (!(old->plan.state_count && model->plan.state_count) && !(old->plan.transit_count && model->plan.transit_count))
        return NULL;
    Simulation *from = simulation_new(old, &(RunOptions){.seed = old->plan.seed}, NULL);
    Simulation *to = simulation_new(model, &(RunOptions){.seed = old->plan.seed}, NULL);
    char *fault = NULL;
    if (run_advance(from->run, old->plan.start) != RUN_FAILED && !move_state(old, from->run, model, to->run))
        fault = g_strdup(run_failure(to->run));
    simulation_free(from);
    simulation_free(to);
    return fault;
}

static char *find_criterion_fault(const Model *old, const Model *model) {
    if (old->criterion_count != model->criterion_count)
        return g_strdup("they have other criteria");
    for (uint32_t i = 0; i < model->criterion_count; i++)
        if (strcmp(old->criteria[i].probe.type->unit, model->criteria[i].probe.type->unit) != 0)
            return g_strdup_printf("the criterion '%s' would get another unit; give it a 'nominal'",
                                   model->criteria[i].name);
    return NULL;
}

static bool check_change(const Structure *from, const Structure *to) {
    g_autofree char *fault = move_find_restaged_path(from->model, to->model);
    fault = fault ? fault : changed_links_clock_fault(from->model, to->model);
    fault = fault ? fault : find_criterion_fault(from->model, to->model);
    fault = fault ? fault : find_process_fault(from->model, to->model);
    fault = fault ? fault : find_delay_fault(&from->model->plan, &to->model->plan);
    fault = fault ? fault : find_state_fault(from->model, to->model);
    if (fault)
        fault[strcspn(fault, "\n")] = '\0'; /* the cure that follows is that of a branch */
    return !fault || diagnostics_error(from->model->diagnostics, where_they_part(from, to),
                                       "the run could not change from %s to %s: %s", from->name, to->name, fault);
}

/* The object's own geometry, or else that of the nearest above it; or NULL. */
static GBytes *wkb_of(const Model *model, const TreeObject *object) {
    while (object && !space_own_geometry(model->space, object->index))
        object = object->parent;
    return object ? geometry_wkb(model->space, space_own_geometry(model->space, object->index)) : NULL;
}

typedef struct {
    const Structure *structure;
    const TreeObject *object;
} Occurrence;

static bool check_geometry(const Occurrence *first, const Structure *structure, const TreeObject *object) {
    g_autoptr(GBytes) known = wkb_of(first->structure->model, first->object);
    g_autoptr(GBytes) own = wkb_of(structure->model, object);
    if (known && own ? g_bytes_equal(known, own) : known == own)
        return true;
    Diagnostics *diagnostics = first->structure->model->diagnostics;
    diagnostics_error(diagnostics, where_they_part(first->structure, structure),
                      "'%s' has another geometry under %s than under %s, and maps can show only one", object->path,
                      structure->name, first->structure->name);
    diagnostics_hint(diagnostics, "write one 'geometry' beside the 'one_of', or put each geometry on a child whose "
                                  "name no other alternative uses");
    return false;
}

/* A store holds one geometry for each path. */
static bool check_geometries(const Structures *all) {
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (const Structure *structure = all->items; structure < all->items + all->count; structure++) {
        TreeObjects objects = structure->model->tree.objects;
        for (uint32_t i = 0; i < objects.count; i++) {
            Occurrence here = {structure, objects.items[i]};
            const Occurrence *first = g_hash_table_lookup(firsts, here.object->path);
            if (!first)
                g_hash_table_insert(firsts, (void *)here.object->path, g_memdup2(&here, sizeof here));
            else if ((here.object->geometry || first->object->geometry) &&
                     !check_geometry(first, structure, here.object))
                return false;
        }
    }
    return true;
}

bool structures_check(const Structures *all) {
    for (const Structure *from = all->items; from < all->items + all->count; from++)
        for (uint32_t to = 0; to < all->count; to++)
            if (structures_are_neighbours(from, to) && !check_change(from, &all->items[to]))
                return false;
    return check_geometries(all);
}
