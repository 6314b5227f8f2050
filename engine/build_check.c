#include "engine/build_check.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/version.h"
#include "db/store/model.h"
#include "db/store/study_write.h"
#include "engine/replay_check.h"
#include "engine/takeover/dependence.h"
#include "kernel/snapshot/snapshot.h"

/* Takes the text. */
static bool refuse(const Replay *replay, char *difference) {
    replay_refuse_difference(replay, difference);
    g_free(difference);
    return false;
}

static bool store_failed(const Replay *replay) { return !host_fail_store(replay->host, SITU_BAD_INPUT, replay->store); }

/* Rows and answers are stored by the resource's place in the plan. */
static bool has_same_resources(const Replay *replay) {
    const Plan *plan = replay->whole;
    StoredModel model;
    if (!store_read_model(replay->store, replay->stored.model, MODEL_RESOURCES, replay->arena, &model))
        return store_failed(replay);
    for (uint32_t id = 0; id < MAX(plan->named_count, model.resource_count); id++) {
        const Resource *is = id < plan->named_count ? &plan->resources[id] : NULL;
        const StoredResource *was =
            id < model.resource_count && !model.resources[id].retired ? &model.resources[id] : NULL;
        if (!is && !was)
            break;
        if (!is || !was || strcmp(is->path, was->path) != 0)
            return refuse(
                replay, g_strdup_printf("its model now has other resources, from '%s' on", was ? was->path : is->path));
        if (MIN(is->supply, SUPPLY_TIMED) != MIN(was->supply, SUPPLY_TIMED) || is->type->kind != was->type.kind ||
            strcmp(is->type->unit, was->type.unit) != 0)
            return refuse(replay,
                          g_strdup_printf("'%s' is now another kind of resource, or in another unit", is->path));
    }
    return true;
}

static bool values_agree(const Replay *replay, Time time, const double *saved) {
    for (uint32_t id = 0; id < replay->plan->named_count; id++) {
        const Resource *resource = &replay->plan->resources[id];
        double value = run_read(replay->run, id).value;
        /* The check of rows knows better what is rounding. */
        if (!resource->recorded && !isnan(saved[id]) && !replay_check_values_agree(resource->type, value, saved[id], 1))
            return refuse(replay, replay_check_describe(resource->path, resource->type, time, value, saved[id]));
    }
    return true;
}

/* A snapshot holds the values that were not recorded too. `*last` becomes the time of the last that could be read. */
static bool pass_snapshots(Replay *replay, Time until, Time *last) {
    const Time *times;
    size_t count;
    if (!store_list_snapshots(replay->store, replay->stored.number, replay->arena, &times, &count))
        return store_failed(replay);
    g_autofree double *saved = g_new(double, replay->whole->named_count);
    for (size_t i = 0; i < count && times[i] <= until; i++) {
        g_autoptr(GBytes) bytes = NULL;
        if (times[i] <= replay->began || times[i] >= replay->plan->end)
            continue;
        if (!store_read_snapshot(replay->store, replay->stored.number, times[i], &(Time){0}, &bytes))
            return store_failed(replay);
        const Model *then = replay_structure_at(replay, replay->model, times[i]);
        if (!bytes || !then ||
            !snapshot_read_values(&then->plan, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), saved))
            continue;
        if (replay_advance(replay, times[i]) != SITU_OK || !values_agree(replay, times[i], saved))
            return false;
        replay_bookmark(replay);
        *last = times[i];
    }
    return true;
}

/* A criterion's value in the replay, and in the store; NaN where there is none. */
typedef struct {
    double replayed, kept;
    bool agree;
} Reckoning;

/* One for each criterion, in the replay's arena; or NULL after a failure. */
static Reckoning *reckon_criteria(const Replay *replay) {
    const Model *model = replay->model;
    Reckoning *reckonings = ARENA_NEW(replay->arena, Reckoning, model->criterion_count + 1);
    g_autofree double *kept = g_new(double, model->criterion_count);
    if (!store_read_run_values(replay->store, replay->stored.number, model->criterion_count, kept)) {
        store_failed(replay);
        return NULL;
    }
    for (uint32_t i = 0; i < model->criterion_count; i++) {
        const Criterion *criterion = &model->criteria[i];
        double value = NAN;
        if (isnan(kept[i]) || !run_evaluate(replay->run, &criterion->probe, &value))
            value = NAN;
        reckonings[i] = (Reckoning){
            value, kept[i],
            replay_check_values_agree(criterion->probe.type, value, kept[i], fmax(criterion->tolerance, 0))};
    }
    return reckonings;
}

/* A later replicate of a study has left only its criteria, so the first speaks for it. A criterion that differs in the
 * first too, whose rows do not, has changed its own meaning and says nothing of the run. */
static bool pass_first_replicate(const Replay *replay, int64_t number, const Reckoning *own, bool *checked) {
    StoredRun stored;
    if (!store_read_run(replay->store, number, replay->arena, &stored))
        return store_failed(replay);
    Replay *first = replay_open(replay->store, replay->host, &stored, loading_stored_options(&stored));
    const Reckoning *others = first ? reckon_criteria(first) : NULL;
    const Model *model = replay->model;
    bool passes = others != NULL;
    for (uint32_t i = 0; passes && i < MIN(model->criterion_count, first->model->criterion_count); i++)
        if (others[i].agree && !own[i].agree && !isnan(own[i].kept))
            passes = refuse(replay, replay_check_describe(model->criteria[i].name, model->criteria[i].probe.type,
                                                          replay->stored.reached, own[i].replayed, own[i].kept));
    for (uint32_t id = 0; passes && stored.state == STATE_FINISHED && id < replay->plan->named_count; id++) {
        uint32_t there = plan_find_resource(first->plan, replay->plan->resources[id].path);
        checked[id] |= there != NO_ID && first->plan->resources[there].recorded;
    }
    replay_free(first);
    return passes;
}

static bool pass_study(const Replay *replay, bool *checked) {
    const Model *model = replay->model;
    const Reckoning *own = reckon_criteria(replay);
    int64_t first = 0;
    if (!own)
        return false;
    if (!store_find_first_replicate(replay->store, replay->stored.number, &first))
        return store_failed(replay);
    for (uint32_t i = 0; i < model->criterion_count; i++)
        for (uint32_t r = 0; own[i].agree && !isnan(own[i].kept) && r < model->criteria[i].probe.reads.count; r++)
            checked[model->criteria[i].probe.reads.items[r]] = true;
    return !first || first == replay->stored.number || pass_first_replicate(replay, first, own, checked);
}

/* Releases may differ in the meaning of any part of a model. So a resource is in doubt unless it was checked, or
 * something that was checked rests on it. */
static void find_doubts(Replay *replay, bool *checked) {
    const Plan *plan = replay->plan;
    bool *doubted = ARENA_NEW(replay->arena, bool, replay->whole->named_count);
    dependence_spread(plan, checked, UPSTREAM);
    for (uint32_t id = 0; id < plan->named_count; id++)
        doubted[model_whole_id(replay->model, id)] = !checked[id];
    replay->doubted = doubted;
}

bool build_check_pass(Replay *replay) {
    const StoredRun *stored = &replay->stored;
    const Plan *plan = replay->plan;
    bool is_finished = stored->state == STATE_FINISHED, records_all = true;
    Time until = is_finished ? replay_limit(stored) : MIN(stored->reached, plan->end - 1), snapshot = TIME_NONE;
    if (!has_same_resources(replay) || !replay_seek(replay, stored->parent ? stored->branched : plan->start) ||
        !pass_snapshots(replay, until, &snapshot) || replay_advance(replay, until) != SITU_OK ||
        replay_check_rest(replay, until) != SITU_OK)
        return false;
    char time[TIME_TEXT_SIZE];
    if (run_time(replay->run) != MIN(until, stored->reached))
        return refuse(replay, g_strdup_printf("it no longer ends at %s", time_format(stored->reached, time)));
    if (!is_finished && snapshot < until && replay->began < until)
        replay_bookmark(replay);

    plan = replay->plan;
    g_autofree bool *checked = g_new0(bool, plan->resource_count);
    for (uint32_t id = 0; id < plan->named_count; id++)
        records_all &= checked[id] = plan->resources[id].recorded || snapshot == until;
    if (records_all)
        return true;
    if (is_finished && !pass_study(replay, checked))
        return false;
    if (strcmp(stored->version, SITU_VERSION) != 0)
        find_doubts(replay, checked);
    return true;
}

bool build_check_pass_ancestors(const Replay *replay) {
    /* This build has vetted the ancestors of each branch that it made. */
    if (!replay->is_foreign || !replay->stored.parent)
        return true;
    size_t count;
    const RunSegment *segments =
        replay_lineage(replay->store, replay->host, replay->stored.number, replay->arena, &count);
    for (size_t i = 0; segments && i + 1 < count; i++) {
        const StoredRun *run = &segments[i].run;
        Replay *ancestor = replay_open(replay->store, replay->host, run, loading_stored_options(run));
        if (!ancestor)
            return false;
        replay_free(ancestor);
    }
    return segments != NULL;
}

bool build_check_has_same_headers(const Replay *replay, const char *cure) {
    const char *module = archive_altered_module(replay->loaded.archive);
    return !module ||
           !host_refuse_replay(replay->host, cure,
                               "a header in <...> of the module '%s' has changed since run %" PRId64 " of %s began",
                               module, replay->stored.number, store_path(replay->store));
}

bool build_check_covers(const Replay *replay, uint32_t resource) {
    if (!replay->whole->resources[resource].recorded &&
        !build_check_has_same_headers(replay, "put the old header back, or run the model again with 'situ run'"))
        return false;
    if (!replay->doubted || !replay->doubted[resource])
        return true;
    return !host_refuse_replay(replay->host, REPLAY_CURE,
                               "run %" PRId64
                               " of %s was made by Situ %s, which may have given other numbers for '%s', and "
                               "it recorded nothing to check them by",
                               replay->stored.number, store_path(replay->store), replay->stored.version,
                               replay->whole->resources[resource].path);
}
