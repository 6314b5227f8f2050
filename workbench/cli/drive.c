#include "workbench/cli/drive.h"

#include "engine/pause.h"
#include "workbench/cli/pause.h"
#include "workbench/cli/summary.h"
#include "workbench/cli/trace.h"

static ExitStatus advance_to_stop(situ_run *run, DriveOptions options, Trace *trace) {
    const Replay *replay = session_replay(supervised_session(run));
    if (options.trace)
        run_set_tracer(replay->run, trace_event, trace);
    Progress progress = progress_start(replay->plan, run_time(replay->run), options.stop.until, options.trace);
    worker_show_progress(trace->worker, &progress);
    ExitStatus status = situ_run_advance(run, options.stop.until);
    worker_show_progress(trace->worker, NULL);
    status_line_wipe(&progress.line);
    trace_flush(trace);
    if (status == STATUS_FAILED && g_strcmp0(replay->stored.message, options.stop.cause) != 0)
        command_fail(status, "%s", replay->stored.message);
    if (status == STATUS_PAUSED) {
        g_autofree char *text = pause_describe(replay->plan, replay->run);
        fprintf(stderr, "situ: paused: %s\n", text);
    }
    return status;
}

static ExitStatus advance_and_ask(Worker *worker, situ_run *run, DriveOptions options) {
    const Replay *replay = session_replay(supervised_session(run));
    Trace trace = trace_start(worker, &replay->plan);
    gint64 began = g_get_monotonic_time();
    ExitStatus status;
    Reply reply;
    while (((status = advance_to_stop(run, options, &trace)) == STATUS_PAUSED || status == STATUS_FAILED) &&
           options.may_ask && pause_ask(replay, &reply)) {
        status = reply.path ? situ_run_override(run, reply.path, reply.value) : situ_run_answer(run, NULL, reply.value);
        g_free(reply.path);
        g_free(reply.value);
        if (status != STATUS_DONE)
            return status;
    }
    if (status == STATUS_PAUSED && worker_is_interrupted(worker))
        status = STATUS_INTERRUPTED;
    summary_print(replay, (double)(g_get_monotonic_time() - began) / G_USEC_PER_SEC);
    if (trace.error && status == STATUS_DONE)
        return command_fail(STATUS_FAILED, "the trace is cut short: %s", g_strerror(trace.error));
    return status;
}

ExitStatus drive_run(Worker *worker, situ_run *run, DriveOptions options) {
    ExitStatus status = advance_and_ask(worker, run, options);
    situ_run_free(run);
    return status;
}

ExitStatus drive_session(Worker *worker, Session *session, DriveOptions options) {
    return drive_run(worker, supervised_run(worker_host(worker), session, options.stop), options);
}
