#include "engine/lookahead.h"

#include "engine/pause.h"
#include "engine/takeover/takeover.h"

static situ_status take_state(Replay *old, Replay *copy) {
    situ_status status = replay_reach(old, old->stored.reached);
    if (status != SITU_OK)
        return status;
    Model *structure = replay_structure_at(old, copy->model, run_time(old->run));
    if (!structure)
        return SITU_BAD_INPUT;
    g_autoptr(Changes) changes = changes_new(old->model, structure);
    g_autoptr(OldState) state = NULL;
    if ((status = takeover_gather(old, structure, changes, NULL, &state)) != SITU_OK)
        return status;
    copy->model = structure;
    copy->plan = &structure->plan;
    return takeover_hand_over(state, copy, false);
}

static situ_status catch_up(Replay *copy) {
    const StoredRun *run = &copy->stored;
    if (!run->parent && run->reached == copy->plan->start) {
        replay_restart(copy);
        return SITU_OK;
    }
    Replay *old = replay_open(copy->store, copy->host, run, loading_stored_options(run));
    situ_status status = old ? take_state(old, copy) : SITU_BAD_INPUT;
    replay_free(old);
    return status;
}

static situ_status go_ahead(Replay *copy, Time until, Foresight *found) {
    const EngineHost *host = copy->host;
    RunStatus outcome;
    while ((outcome = simulation_advance(copy->simulation, until)) == RUN_YIELDED && !host_is_interrupted(host))
        if (host->progress)
            host->progress(host->context, run_time(copy->run));
    if (outcome == RUN_YIELDED || (outcome == RUN_FAILED && simulation_was_interrupted(copy->simulation)))
        return host_fail(host, SITU_INTERRUPTED, "the run was interrupted");
    if (outcome != RUN_REACHED && run_time(copy->run) < copy->plan->end)
        *found =
            (Foresight){run_time(copy->run), outcome == RUN_PAUSED   ? pause_headline(copy->plan, run_pause(copy->run))
                                             : outcome == RUN_FAILED ? g_strdup(run_failure(copy->run))
                                                                     : NULL};
    return SITU_OK;
}

situ_status lookahead_find(Store *store, const EngineHost *host, const StoredRun *run, const char *condition,
                           Time until, Foresight *found) {
    *found = (Foresight){TIME_NEVER, NULL};
    Archive *archive = loading_stored_archive(host, store, run);
    if (!archive)
        return SITU_BAD_INPUT;
    LoadOptions options = loading_stored_options(run);
    options.stop_when = condition;
    options.record = (const char *const[]){"none", NULL};
    Loaded loaded = loading_load(host, archive, options);
    if (!loaded.model)
        host_report(host, loaded.diagnostics);
    Replay *copy = loaded.model ? replay_adopt(store, host, run, &loaded) : NULL;
    situ_status status = copy ? catch_up(copy) : SITU_BAD_INPUT;
    if (status == SITU_OK)
        status = go_ahead(copy, until, found);
    replay_free(copy);
    loading_free(&loaded);
    return status;
}
