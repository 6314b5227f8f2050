/* Advances a run through one instant: the next, that at which a condition holds, or that at which a rule fires. */
#include "engine/api/run.h"
#include "engine/lookahead.h"
#include "engine/rule_names.h"

static situ_status stop_before_next_instant(situ_run *run, Time until) {
    return api_run_advance(run, until, &(Breakpoint){.met = situ_run_time(run)});
}

/* `*instant` is set only if the run got through it. */
static situ_status pass_instant(situ_run *run, Time time, Time until, Time *instant) {
    situ_status status = api_run_advance(run, time + 1, NULL);
    if (status != SITU_OK || replay_limit(api_run_record(run)) <= time)
        return status;
    *instant = time;
    return stop_before_next_instant(run, until);
}

static situ_status step(situ_run *run, Time *instant) {
    situ_status status = stop_before_next_instant(run, TIME_NEVER);
    if (status != SITU_OK || situ_run_state(run) == SITU_RUN_FINISHED)
        return status;
    return pass_instant(run, situ_run_time(run), TIME_NEVER, instant);
}

static situ_status advance_until(situ_run *run, const char *condition, Time until, Time *instant) {
    if (!call_requires(&run->call, condition, "condition"))
        return SITU_BAD_INPUT;
    if (situ_run_state(run) != SITU_RUN_STOPPED || until <= situ_run_time(run))
        return api_run_advance(run, until, NULL);
    Store *store;
    Foresight found;
    situ_status status = api_run_store(run, &store);
    if (status != SITU_OK ||
        (status = lookahead_find(store, &run->call.host, api_run_record(run), condition, until, &found)) != SITU_OK)
        return status;
    g_autofree char *trouble = found.trouble;
    if (found.time == TIME_NEVER)
        return api_run_advance(run, until, NULL);
    if (!trouble)
        return pass_instant(run, found.time, until, instant);
    /* If the run itself gets through that instant, the trouble was the condition's. */
    if ((status = api_run_advance(run, found.time + 1, NULL)) != SITU_OK || situ_run_state(run) == SITU_RUN_FINISHED)
        return status;
    return host_fail(&run->call.host, SITU_BAD_INPUT, "the condition cannot be tested: %s", trouble);
}

static situ_status advance_until_fired(situ_run *run, Breakpoint breakpoint, Time until, Time *instant) {
    Replay *replay;
    situ_status status =
        call_requires(&run->call, breakpoint.rule, "rule") ? api_run_replay(run, &replay) : SITU_BAD_INPUT;
    if (status != SITU_OK)
        return status;
    g_autoptr(GArray) processes = rule_names_find(replay->whole, breakpoint.rule, breakpoint.process);
    if (!processes->len)
        return rule_names_refuse(&run->call.host, replay->whole, "the model", breakpoint.rule, breakpoint.process);
    status = api_run_advance(run, until, &breakpoint);
    *instant = status == SITU_OK ? breakpoint.met : TIME_NONE;
    return status;
}

/* Begins a call. False after refusing an argument. */
static bool enter(situ_run *run, situ_time *instant) {
    if (instant)
        *instant = SITU_NO_TIME;
    if (!run || !instant) {
        call_refuse_null(instant ? "run" : "instant");
        return false;
    }
    call_enter(&run->call);
    return true;
}

situ_status situ_run_step(situ_run *run, situ_time *instant) {
    return enter(run, instant) ? call_end(&run->call, step(run, instant)) : SITU_BAD_INPUT;
}

situ_status situ_run_advance_until(situ_run *run, const char *condition, situ_time until, situ_time *instant) {
    return enter(run, instant) ? call_end(&run->call, advance_until(run, condition, until, instant)) : SITU_BAD_INPUT;
}

situ_status situ_run_advance_until_fired(situ_run *run, const char *rule, const char *process, situ_time until,
                                         situ_time *instant) {
    Breakpoint breakpoint = {rule, process, TIME_NONE};
    return enter(run, instant) ? call_end(&run->call, advance_until_fired(run, breakpoint, until, instant))
                               : SITU_BAD_INPUT;
}
