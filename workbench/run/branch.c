#include "workbench/run/branch.h"

#include <inttypes.h>

#include "workbench/describe.h"
#include "workbench/run/amendment.h"
#include "workbench/run/legacy.h"

/* On a failure the transaction is left open, and closing the store gives it up. */
static ExitStatus add_branch(Replay **replay, const Request *request, Loaded *loaded, const GArray *answers,
                             const Legacy *legacy) {
    Store *store = (*replay)->store;
    Worker *worker = (*replay)->worker;
    int64_t parent = (*replay)->stored.number;
    Time branched = run_time((*replay)->run);
    g_clear_pointer(replay, replay_free);
    StoredRun stored = {0};
    store_begin(store);
    if (describe_run(store, loaded->model, &stored)) {
        stored.parent = parent;
        stored.reached = stored.branched = branched;
        stored.number = store_branch_run(store, &stored, describe_units(loaded->model));
    }
    if (!stored.number)
        return command_fail_store(STATUS_FAILED, store);
    request_log_warnings(store, stored.number, loaded->diagnostics);
    if (!(*replay = replay_adopt(store, worker, &stored, loaded)))
        return STATUS_FAILED;
    ExitStatus status = session_add_answers(*replay, (const Answer *)answers->data, answers->len);
    if (status != STATUS_DONE || (status = legacy_hand_over(legacy, *replay, request->settings)) != STATUS_DONE)
        return status;
    if (!store_commit(store))
        return command_fail_store(STATUS_FAILED, store);
    store_release_run(store, parent);
    return STATUS_DONE;
}

static bool has_time_left(const Replay *old, const Plan *plan) {
    const StoredRun *stored = &old->stored;
    char time[TIME_TEXT_SIZE];
    time_format(stored->reached, time);
    if (stored->state == STATE_FINISHED && stored->reached < old->plan->end)
        command_fail(STATUS_BAD_INPUT, "run %" PRId64 " was ended by stop_when at %s, and cannot go on; use 'situ run'",
                     stored->number, time);
    else if (stored->reached >= plan->end + (stored->state != STATE_FINISHED))
        command_fail(STATUS_BAD_INPUT,
                     "run %" PRId64 " has reached %s, so the changed model has no time left; move its end, or use "
                     "'situ run' with --until to stop sooner",
                     stored->number, time);
    else
        return true;
    return false;
}

static ExitStatus branch_to(Replay **replay, const Request *request, Loaded *loaded) {
    Replay *old = *replay;
    Course course;
    g_autoptr(GArray) answers = request_answers(request, loaded->model, old->stored.reached);
    if (!answers || !has_time_left(old, &loaded->model->plan) ||
        !request_course(request, &loaded->model->plan, old->stored.reached, &course))
        return STATUS_BAD_INPUT;
    ExitStatus status = replay_catch_up(old);
    if (status != STATUS_DONE)
        return status;
    g_autoptr(Legacy) legacy = legacy_new(old, loaded->model);
    if (!legacy)
        return command_fail(STATUS_FAILED, "%s", run_failure(old->run));
    worker_defer_interrupts(old->worker);
    status = add_branch(replay, request, loaded, answers, legacy);
    if (status != STATUS_DONE || !*replay)
        return status;
    *request->under_way = (*replay)->stored.number;
    return session_go_on(*replay, course);
}

ExitStatus branch_and_go_on(Replay **replay, const Request *request, Arena *arena) {
    Loaded loaded = amendment_load(*replay, request, arena);
    ExitStatus status = loaded.model ? branch_to(replay, request, &loaded) : STATUS_BAD_INPUT;
    loading_free(&loaded);
    return status;
}
