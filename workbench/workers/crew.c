#include "workbench/workers/crew.h"

#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#include "engine/trials/board.h"
#include "workbench/cli/command.h"
#include "workbench/cli/meter.h"

static const double look_seconds = 0.1;

typedef struct {
    Analysis *analysis;
    CrewConclusion conclude;
    void *context;
    TrialBoard *board;
    volatile bool *has_result; /* the leader's, in shared memory */
} Crew;

/* Number 0 is the leader. */
typedef struct {
    const Crew *crew;
    int number;
} CrewMember;

static int lead(Worker *worker, void *context) {
    const Crew *crew = ((const CrewMember *)context)->crew;
    const EngineHost *host = worker_host(worker);
    situ_status status = analysis_run(crew->analysis, host, crew->board);
    *crew->has_result = status == SITU_OK;
    board_halt(crew->board);
    if (status != SITU_OK)
        return status;
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr); /* the line of progress */
    return command_flush_output(crew->conclude(crew->analysis, host, crew->context));
}

static int serve(Worker *worker, void *context) {
    const CrewMember *member = context;
    board_serve(member->crew->board, member->crew->analysis->trials, worker_host(worker), member->number);
    return STATUS_DONE;
}

/* A job that was cut off in a trial is followed by another. */
static void replace_job(Supervisor *supervisor, TrialBoard *board, Verdict verdict) {
    const CrewMember *member = verdict.context;
    if (verdict.returned || board->halted || supervisor_was_interrupted(supervisor))
        return;
    if (!verdict.cause || !board_fail_job(board, member->number, verdict.cause))
        command_fail(STATUS_FAILED, "a worker was lost between two runs: %s",
                     verdict.cause ? verdict.cause : "it ended");
    else if (supervisor_start(supervisor, serve, verdict.context))
        return;
    board_halt(board);
}

static situ_status watch(Worker *self, Supervisor *supervisor, const Crew *crew) {
    TrialBoard *board = crew->board;
    Meter meter = meter_start(&crew->analysis->options.study);
    for (;;) {
        Verdict verdict;
        /* An interrupt that reached only the command is passed on. */
        if (worker_is_interrupted(self) && !supervisor_was_interrupted(supervisor))
            raise(SIGINT);
        if (!supervisor_wait(supervisor, look_seconds, &verdict)) {
            if (!board->halted)
                meter_show_runs(&meter, board->ended, board->expected);
            continue;
        }
        g_autofree char *cause = verdict.cause;
        if (((const CrewMember *)verdict.context)->number) {
            replace_job(supervisor, board, verdict);
            continue;
        }
        if (!*crew->has_result)
            status_line_wipe(&meter.line);
        if (cause)
            command_fail(verdict.status, "%s", cause);
        return verdict.status;
    }
}

situ_status crew_run(Worker *self, Analysis *analysis, CrewConclusion conclude, void *context) {
    uint32_t jobs = analysis->options.study.jobs, started = 0;
    const TrialSpace *space = trials_space(analysis->trials);
    Supervisor *supervisor = supervisor_new();
    if (!supervisor)
        return STATUS_BAD_INPUT;
    worker_defer_interrupts(self);
    Crew crew = {analysis, conclude, context,
                 board_open(supervisor_share(supervisor, board_size(space, jobs)), space, jobs),
                 supervisor_share(supervisor, sizeof(bool))};
    g_autofree CrewMember *members = g_new(CrewMember, jobs + 1);
    for (; started <= jobs; started++) {
        members[started] = (CrewMember){&crew, (int)started};
        if (!supervisor_start(supervisor, started ? serve : lead, &members[started]))
            break;
    }
    situ_status status = started > jobs ? watch(self, supervisor, &crew) : STATUS_FAILED;
    if (status == STATUS_INTERRUPTED)
        fprintf(stderr, "interrupted with %" PRIu64 " runs done; the same command goes on from there\n",
                (uint64_t)crew.board->ended);
    supervisor_free(supervisor);
    return status;
}
