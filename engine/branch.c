#include "engine/branch.h"

#include <inttypes.h>

#include "db/store/steering.h"
#include "engine/overrides.h"
#include "engine/register_run.h"
#include "engine/resume.h"
#include "engine/takeover/last_steps.h"
#include "engine/takeover/takeover.h"

/* What a branch is given besides its model. */
typedef struct {
    const Answer *answers;
    size_t answer_count;
    const char *const *overrides;
    Model *structure; /* in which it takes over */
} Additions;

static bool inherit_steering(Store *store, const StoredRun *branch) {
    Arena *arena = arena_new();
    const char *const *overrides = NULL;
    const StructureChange *changes = NULL;
    size_t count = 0;
    bool sound = store_read_overrides(store, branch->parent, arena, &overrides) &&
                 store_read_structure_changes(store, branch->parent, arena, &changes, &count);
    while (count && changes[count - 1].time >= branch->branched)
        count--;
    sound = sound && store_add_overrides(store, branch->number, overrides) &&
            (!count || store_add_structure_changes(store, branch->number, changes, count));
    arena_free(arena);
    return sound;
}

/* On a failure the transaction is left open, and closing the store gives it up. */
static situ_status add_branch(Replay **replay, Loaded *loaded, Additions additions, const OldState *old_state) {
    Store *store = (*replay)->store;
    const EngineHost *host = (*replay)->host;
    int64_t parent = (*replay)->stands_for ? (*replay)->stands_for : (*replay)->stored.number;
    Time branched = run_time((*replay)->run);
    g_clear_pointer(replay, replay_free);
    StoredRun stored = {0};
    store_begin(store);
    if (register_run(store, loaded->model, &stored)) {
        stored.parent = parent;
        stored.reached = stored.branched = branched;
        stored.number = store_branch_run(store, &stored, describe_units(loaded->model));
    }
    if (!stored.number || !inherit_steering(store, &stored) ||
        !store_add_overrides(store, stored.number, additions.overrides))
        return host_fail_store(host, SITU_FAILED, store);
    register_run_warnings(store, stored.number, loaded->diagnostics);
    if (!(*replay = replay_adopt(store, host, &stored, loaded)))
        return SITU_FAILED;
    situ_status status = resume_add_answers(*replay, additions.answers, additions.answer_count);
    (*replay)->model = additions.structure;
    (*replay)->plan = &additions.structure->plan;
    if (status != SITU_OK || (status = takeover_hand_over(old_state, *replay, true)) != SITU_OK ||
        (status = resume_save_state(*replay)) != SITU_OK)
        return status;
    if (!store_commit(store))
        return host_fail_store(host, SITU_FAILED, store);
    store_release_run(store, parent);
    return SITU_OK;
}

static bool same_list(const char *const *a, const char *const *b) { return a && b ? g_strv_equal(a, b) : a == b; }

/* Whether the branch differs from its parent only in its overrides. */
static bool only_overrides(const Replay *replay, const StoredRun *branch, const StoredRun *parent) {
    bool begins_with_one = false;
    for (const char *const *text = replay->overrides; *text; text++)
        begins_with_one |= override_time(*text) == branch->branched;
    return begins_with_one && branch->archive == parent->archive && branch->seed == parent->seed &&
           g_strcmp0(branch->build, parent->build) == 0 && same_list(branch->settings, parent->settings) &&
           same_list(branch->choices, parent->choices) && same_list(branch->record, parent->record);
}

/* The state at an inherited time is that of the ancestor that made it. */
static bool turn_to_ancestor(Replay *old, Time time) {
    StoredRun parent;
    int64_t number = old->stored.number;
    while (old->stored.parent && old->stored.parent < old->stored.number && time < old->stored.branched) {
        if (!store_read_run(old->store, old->stored.parent, old->arena, &parent))
            return !host_fail_store(old->host, SITU_BAD_INPUT, old->store);
        if (!only_overrides(old, &old->stored, &parent))
            break;
        old->stored = parent;
        old->stands_for = number;
    }
    return true;
}

static bool go_back(Replay *old, const ModelEdit *edit, Time time) {
    StoredRun *stored = &old->stored;
    char text[TIME_TEXT_SIZE], other[TIME_TEXT_SIZE];
    time_format(time, text);
    if (edit->model || edit->settings || edit->choices || edit->has_seed || edit->drops_options)
        return !host_fail(old->host, SITU_BAD_INPUT,
                          "the override at %s lies in the past, while the model would change at %s\n"
                          "  give the override first, with --until, and then change the model",
                          text, time_format(stored->reached, other));
    if (!turn_to_ancestor(old, time))
        return false;
    if (stored->parent && time < stored->branched)
        return !host_fail(old->host, SITU_BAD_INPUT,
                          "the override at %s lies before %s, in the history that is inherited from run %" PRId64
                          "; give it to that run with --run %" PRId64,
                          text, time_format(stored->branched, other), stored->parent, stored->parent);
    stored->reached = time;
    stored->state = STATE_STOPPED;
    return true;
}

GPtrArray *branch_read_overrides(Replay *old, Model *model, const ModelEdit *edit) {
    GPtrArray *texts = overrides_gather(old->host, model, edit->overrides, old->stored.reached);
    Time earliest = texts ? overrides_earliest((const char *const *)texts->pdata) : TIME_NEVER;
    if (earliest < replay_limit(&old->stored) && !go_back(old, edit, earliest))
        g_clear_pointer(&texts, g_ptr_array_unref);
    return texts;
}

bool branch_has_time_left(const Replay *old, const Plan *plan) {
    const StoredRun *stored = &old->stored;
    char time[TIME_TEXT_SIZE];
    time_format(stored->reached, time);
    if (stored->state == STATE_FINISHED && stored->reached < old->plan->end)
        host_fail(old->host, SITU_BAD_INPUT,
                  "run %" PRId64 " was ended by stop_when at %s, and cannot go on; use 'situ run'", stored->number,
                  time);
    else if (stored->reached >= plan->end + (stored->state != STATE_FINISHED))
        host_fail(old->host, SITU_BAD_INPUT,
                  "run %" PRId64 " has reached %s, so the changed model has no time left; move its end, or use "
                  "'situ run' with --until to stop sooner",
                  stored->number, time);
    else
        return true;
    return false;
}

static situ_status reach_branching(Replay *old, const Model *model, bool has_settings) {
    Model *from = replay_structure_at(old, old->model, old->stored.reached),
          *to = replay_structure_at(old, model, old->stored.reached);
    if (!from || !to)
        return SITU_BAD_INPUT;
    old->model = from;
    old->plan = &from->plan;
    g_autoptr(Changes) changes = changes_new(from, to);
    Time time;
    char text[TIME_TEXT_SIZE];
    if (!last_steps_find_branching(old, to, changes, !has_settings && !changes_alter_results(changes), &time))
        return SITU_BAD_INPUT;
    if (time < old->stored.reached)
        host_note(old->host, "the new 'end' changes a 'dt' that was used at %s, so the run is done again from there",
                  time_format(time, text));
    return replay_reach(old, time);
}

situ_status branch_take_over(Replay **replay, Loaded *loaded, char *const *settings, const Answer *answers,
                             size_t answer_count, const char *const *overrides) {
    Replay *old = *replay;
    situ_status status = reach_branching(old, loaded->model, settings && *settings);
    if (status != SITU_OK)
        return status;
    Model *structure = replay_structure_at(old, loaded->model, run_time(old->run));
    if (!structure)
        return SITU_BAD_INPUT;
    g_autoptr(Changes) changes = changes_new(old->model, structure);
    g_autoptr(OldState) old_state = NULL;
    if ((status = takeover_gather(old, structure, changes, settings, &old_state)) != SITU_OK)
        return status;
    host_defer_interrupts(old->host);
    return add_branch(replay, loaded, (Additions){answers, answer_count, overrides, structure}, old_state);
}
