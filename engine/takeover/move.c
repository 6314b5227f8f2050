#include "engine/takeover/move.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/register_run.h"
#include "engine/takeover/changes.h"
#include "kernel/snapshot/snapshot.h"
#include "model/structures.h"

typedef struct {
    UnitConverter units;
    Changes *changes;
} Mover;

static bool convert_unit(void *context, const char *from, const char *to, Conversion *conversion) {
    const Mover *mover = context;
    return mover->units.convert(mover->units.context, from, to, conversion);
}

static Ids find_unsettled(void *mover, Ids revalued) { return changes_unsettled(((Mover *)mover)->changes, revalued); }

static uint32_t find_kept_trail(const Plan *plan, uint32_t resource) {
    Ids trails = plan->resources[resource].trails;
    for (uint32_t i = 0; i < trails.count; i++)
        if (strcmp(plan->trails[trails.items[i]].key, KEPT_PAST_KEY) == 0)
            return trails.items[i];
    return NO_ID;
}

/* Where a branch repeats the run, a structure reads the past that all of them keep. A mark of NaN begins a hole. */
static void fill_from_kept_past(Backfill *backfill, const Model *old, const Run *from, const Model *model,
                                uint32_t id) {
    uint32_t former = old->structure->own_ids[model->structure->resources[id].id];
    uint32_t trail = find_kept_trail(&old->plan, former);
    size_t count = trail == NO_ID ? 0 : run_history_count(from, trail);
    for (size_t i = 0; i < count; i++) {
        Time time, lapse = run_read(from, former).lapses;
        double value, next = NAN;
        run_history_row(from, trail, i, &time, &value);
        if (i + 1 < count)
            run_history_row(from, trail, i + 1, &lapse, &next);
        if (!isnan(value))
            backfill_add_write(
                backfill, id, time,
                structure_from_whole(model->structure, id, structure_to_whole(old->structure, former, value)),
                isnan(next) ? lapse : TIME_NEVER);
    }
}

bool move_state(const Model *old, Run *from, Model *model, Run *to) {
    size_t size;
    void *bytes = snapshot_save(from, &size);
    if (!bytes)
        return false;
    model_lock(model);
    g_autoptr(Changes) changes = changes_new(old, model);
    changes_wait_for_ticks(changes);
    Backfill *backfill = backfill_for(to, from, changes_formers(changes));
    Ids wanted = backfill ? backfill_resources(backfill) : (Ids){0};
    for (uint32_t i = 0; i < wanted.count; i++)
        fill_from_kept_past(backfill, old, from, model, wanted.items[i]);
    Takeover takeover = {&(Mover){describe_units(model), changes}, convert_unit, NULL, find_unsettled, backfill, NULL};
    bool moved = snapshot_load(to, bytes, size, &takeover);
    model_unlock(model);
    backfill_free(backfill);
    free(bytes);
    return moved;
}

static uint32_t count_cells(const TreeObject *path) {
    const TreeObject *cells = tree_child(path, "cells");
    return cells ? cells->children.count : 0;
}

static const TreeObject *find_restaged_path(const TreeObject *old, const TreeObject *object) {
    if (old->water == WATER_PATH && object->water == WATER_PATH && count_cells(old) != count_cells(object))
        return object;
    for (uint32_t i = 0; i < object->children.count; i++) {
        const TreeObject *former = tree_child(old, object->children.items[i]->name);
        const TreeObject *found = former ? find_restaged_path(former, object->children.items[i]) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

char *move_find_restaged_path(const Model *old, const Model *model) {
    const TreeObject *path = find_restaged_path(old->tree.objects.items[0], model->tree.objects.items[0]);
    return path ? g_strdup_printf("the path '%s' has another number of 'stages' than it had\n"
                                  "  make the change in a new run, with 'situ run'",
                                  path->path)
                : NULL;
}
