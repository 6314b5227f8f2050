/* Gives a run what a call needs of it: a replay to read from, a store, or a session to go on with. */
#include "engine/api/run.h"
#include "engine/build_check.h"

/* A store keeps only that a run is paused. What it lacks is found by trying the next instant again. */
static situ_status reach_pause(const situ_run *run, Replay *replay) {
    RunStatus outcome;
    do
        outcome = simulation_advance(replay->simulation, run->opened.reached + 1);
    while (outcome == RUN_YIELDED);
    return outcome == RUN_PAUSED ? SITU_OK : replay_refuse_difference(replay, "it does not pause where it did");
}

static situ_status open_reader(situ_run *run) {
    const StoredRun *stored = &run->opened;
    Replay *replay = replay_open(run->store, &run->call.host, stored, loading_stored_options(stored));
    situ_status status =
        replay && build_check_pass_ancestors(replay) ? replay_reach(replay, replay_limit(stored)) : SITU_BAD_INPUT;
    if (status == SITU_OK && stored->state == STATE_PAUSED)
        status = reach_pause(run, replay);
    if (status != SITU_OK)
        g_clear_pointer(&replay, replay_free);
    run->reader = replay;
    return status;
}

situ_status api_run_replay(situ_run *run, Replay **replay) {
    situ_status status = run->session || run->reader ? SITU_OK : open_reader(run);
    *replay = run->session ? session_replay(run->session) : run->reader;
    return status;
}

situ_status api_run_store(situ_run *run, Store **store) {
    *store = run->session ? session_store(run->session) : run->store;
    return *store ? SITU_OK : SITU_FAILED;
}

situ_status api_run_resume(situ_run *run) {
    if (run->session)
        return SITU_OK;
    Store *writable = host_open_store(&run->call.host, store_path(run->store), STORE_WRITE);
    situ_status status =
        writable ? session_resume(&run->call.host, writable, run->opened.number, &run->session) : SITU_BAD_INPUT;
    if (status != SITU_OK) {
        store_close(writable);
        return status;
    }
    g_clear_pointer(&run->reader, replay_free);
    store_close(run->store);
    run->store = writable;
    return SITU_OK;
}
