/* The inside of a run, and what the kernel's files ask of each other. */
#ifndef KERNEL_STATE_H
#define KERNEL_STATE_H

#include "kernel/random.h"
#include "kernel/recent_lists.h"
#include "kernel/run.h"
#include "kernel/schedule/queue.h"
#include "kernel/schedule/relay.h"
#include "kernel/schedule/wheel.h"
#include "kernel/trail.h"
#include "kernel/vm/program.h"

/* Why a resource could not be made ready: `process` lacked `input`, at `hole` if that is not TIME_NEVER. */
typedef struct {
    uint32_t process, input;
    Time hole;
} Blocker;

typedef struct {
    Origin origin;
    uint32_t next_row;
    Time lapse_due;
    uint64_t missing_in; /* the epoch in which it was found to be missing */
    Blocker blocker;
} ResourceState;

/* One cache line, with copies from the plan, so that a timer among many thousands touches little else. */
typedef struct {
    _Alignas(CACHE_LINE) Program direct; /* unless it is a track: its program, if that never starts a producer */
    Time due;                            /* of a `wait` process; TIME_NONE for any other */
    uint64_t count; /* of a `wait` process: its activations; of a track: the initiators that it has had */
    uint64_t key;   /* of its random stream; 0 until it is needed */
    union {
        Time to; /* of a `wait` process */
        struct {
            uint32_t begun; /* of a track: how many of its `initiators` it has started */
            uint32_t spare; /* of a track: the first of its retired initiators */
        };
    };
    uint32_t output; /* of a `wait` process: its first */
    uint32_t repeat; /* its earlier activations at this instant */
    bool repeats;    /* it may run again at one instant, so `repeat` is counted */
    bool watched;    /* it calls for tests when it is due */
    bool active;     /* it has a frame */
} ProcessState;

typedef struct {
    Time last, next;
    int64_t tick; /* the number of the next */
} ClockState;

typedef struct {
    int64_t turn;  /* its key among the conditions to test, or NOT_CALLED */
    bool held;     /* at its last test, for a `when` */
    bool standing; /* a `when`, `stop_when` or rate, on which no initiator waits */
    bool is_rate;
    /* The initiators that wait on it, in order. Tests are called for from `cursor` on. */
    uint32_t first, last, cursor;
} ConditionState;

#define NOT_CALLED INT64_MAX

typedef struct {
    uint64_t key, serial, steps, spawns;
    uint64_t joined; /* its place among all that ever began to wait on a condition */
    Time due, last_run;
    uint32_t process;
    uint32_t step;      /* where it goes on, or NO_ID if it stops there */
    uint32_t rests_in;  /* the step that it did last, in whose `wait` it may be; or NO_ID */
    uint32_t condition; /* on which it waits, or NO_ID */
    uint32_t ahead, behind;
    uint32_t ticket; /* its queue entries count only while they carry this; odd while it lives */
    double locals[];
} Initiator;

/* How far a stock's step has come. It is of an earlier step if `from` lies before the stamp of the stock's flow. */
typedef struct {
    Time from;           /* when the rate last changed */
    double earned, full; /* as in a StockStretch */
    double pulled, pull; /* the same two, as shares of the way to the amount at which the rate would vanish */
} StockState;

/* A value as it is, and as it would be if a stock held another amount. */
typedef struct {
    double actual, trial;
} Twin;

typedef struct {
    Twin value;
    uint64_t trial; /* in which it was written */
    /* A long sum that begins with this resource, as it stood in a round of judging. */
    const Ids *members;
    double sum;
    uint64_t round;
} TwinCell;

/* An entry of the activation list. */
typedef struct {
    uint32_t process, initiator, ticket;
    uint64_t serial;
} Turn;

typedef enum { PHASE_GATHER, PHASE_TEST, PHASE_RUN } Phase;

/* A process that is waiting for its inputs. */
typedef struct {
    Phase phase;
    uint32_t process, step, initiator;
    Cause cause;
    uint32_t resource, alternative; /* what it was started for, and as which of its producers */
    Ids needs;
    uint32_t next;    /* among `needs` */
    uint32_t extra;   /* what its last attempt turned out to need */
    uint32_t forgone; /* the same, if it can do without that */
    uint64_t epoch;   /* in which it began to go through `needs` */
} Frame;

/* One call after another has the same times, which are then converted once. */
typedef struct {
    Time step_end, last_run;
    double time, dt, elapsed; /* with `now`, in the order of a situ_call */
    Time now;
} CallTimes;

typedef struct {
    situ_call call; /* first, so that the module's pointer leads back here */
    Run *run;
    uint32_t draws;
    Text *saved;
    CallTimes times;
} ModuleCall;

enum { DRAW_CACHES = 32 };

typedef struct Tape Tape;
typedef struct TransitState TransitState;
typedef LIST(uint32_t) IdList;

/* A run holds all that changes while a plan is simulated. The fields are grouped by how long they matter: for the whole
 * run, for one instant, or for one activation. "By resource" and the like mean an array with the plan's indices. */
struct Run {
    Machine machine; /* what programs see. It comes first, so that a service's pointer to it leads back here */
    const Plan *plan;
    RunOptions options;               /* with the run's own copies of the answers and parameters */
    RunMonitor *monitor, own_monitor; /* the host's monitor, or else the run's own */
    void (*tracer)(void *context, const Event *event);
    void *tracer_context;
    uint32_t questioned; /* the process whose activations get `question` */
    const char *question;
    Time *earlier_stamps; /* by resource, while there is a tracer: when its cell's `before` was written */

    Time time;            /* every instant before it is done */
    bool prepared;        /* the cells have their first values, and the modules are set up */
    bool stopping;        /* `stop_when` has held, so this instant is the last */
    bool finished;        /* it has reached `end`, or has stopped */
    bool instant_pending; /* `time` is an instant even if nothing is due: it is `start`, or the model changed there */

    double *initials; /* by resource: its `initial` or constant, with this run's draws and parameters */
    ResourceState *resources;
    ProcessState *processes;
    StockState *stocks;              /* by resource */
    double *held;                    /* the held values of all rates; NaN for one that could not be worked out */
    Time *lag_changes;               /* by trail with `calls`: when its value next changes */
    TwinCell *twins;                 /* by resource: its values in a trial of overshoot; NULL before the first trial */
    uint64_t trials, judging_rounds; /* counters, which tell a twin that is current from an old one */
    struct Solver *solver;           /* NULL if the plan has no adaptive stocks */
    struct Overrides *overrides;     /* NULL if it has none */
    const Row *guards;               /* see run_set_guards() */
    size_t guard_count;
    ClockState *clocks;
    Time *step_ends; /* by clock: when its present step ends */
    Time *cut_off;   /* by `wait` process: when it would be due but for its `to`, which a changed model may move */
    ConditionState *conditions;
    Relays relays;
    uint64_t renewals; /* a counter that grows whenever a value that a shared write made expire may have been renewed */
    TrailState *trails;
    TransitState *transits;
    void **states;                /* of the steps whose executors have one */
    LIST(Initiator *) initiators; /* the living ones, and the retired ones that can be used again */
    uint64_t live_initiators;
    uint64_t joins;       /* how often an initiator has begun to wait on a condition, which orders those that wait */
    size_t next_answer;   /* the first of the options' answers that is still to come */
    Wheel calendar;       /* all that is due at a later time */
    size_t stale_entries; /* the entries of the calendar that have been cancelled but not removed */

    /* This instant. */
    IdList due_clocks;
    IdList lapsed;             /* the resources with upkeep whose values have expired */
    IdList first_rows;         /* the resources whose constant or `initial` is still to be given as a row */
    IdList rates;              /* the conditions of the rates that are to be worked out again */
    IdList called_transits;    /* the transits that are to be fed */
    uint64_t first_epoch;      /* the `epoch` in which the instant's activations began */
    Time last_answer;          /* when an answer last took effect */
    LIST(Turn) agenda;         /* the activation list */
    size_t next_turn;          /* its first entry that has not been served */
    Queue late;                /* the initiators that became due within the instant */
    Queue tests;               /* the conditions whose test is called for */
    uint64_t late_count;       /* how many have joined `late`, which orders those of one priority */
    const Tape *tape;          /* the tape that is being played, or NULL */
    size_t tape_at, tape_test; /* its next task and its next test */
    bool off_tape;             /* a process that the tape may still hold has been run by the general scheduler */
    bool noted;                /* an executor has made a note, so the host must hear of the instant */
    Time answered_until;       /* an answer is valid until then, and no tape serves meanwhile */
    int64_t steps_left, executions_left; /* what is left of the instant's limits, which end an endless loop */
    IdList looping;                      /* the processes that ran as a limit drew near, to name in the failure */
    bool is_open;                        /* its data, stocks and initials are in place, and its tests are called for */
    RecentLists sums, ready_lists;       /* marked with the `epoch` in which they were added up, or all ready */
    Row *rows;                           /* room for the rows that are handed to the host */

    /* This activation. */
    LIST(Frame) frames;   /* the stack of processes that wait for their inputs */
    uint64_t epoch;       /* a counter that grows with each instant and each write to a shared resource */
    Initiator *initiator; /* the one that is running, or NULL */
    uint32_t step;        /* the step that is running */
    uint32_t nesting;     /* how many executors are waiting for a producer that they have started */
    const Rate *rate;     /* the rate that is being worked out again or judged */
    uint32_t drawing;     /* the constant that is being drawn */
    Outcome stopped;      /* why a service or an executor stopped the program */
    Blocker blocker;      /* with OUTCOME_NEED: what was missing */
    ModuleCall module;
    DrawCache draw_caches[DRAW_CACHES];
    Memo memo;
    uint64_t memo_epoch; /* the `epoch` in which the memo was last given out */
    char *cause;         /* a service's or an executor's words for its failure, or NULL */

    /* How the last advance ended. */
    RunStatus status;
    char *failure;    /* the message, once the run has failed; otherwise NULL */
    LIST(Link) chain; /* after a pause: from the missing resource up to the process that was due */
    Time missing_at;  /* after a pause: when that resource has no value */

    /* Native code. */
    Native *const *native;          /* by shape: its function, or NULL if it runs on the VM */
    uint64_t number;                /* the run's number among those that have used its shortcuts */
    uint64_t work, work_checkpoint; /* the VM instructions so far, and the count at which compiling is next weighed */
    Time work_began, horizon;       /* the model time from which that work counts, and that which the run is to reach */
};

static inline Run *machine_run(Machine *machine) { return (Run *)machine; }

static inline Time run_last_activation(const Run *run) {
    return RARELY(run->initiator) ? run->initiator->last_run : run->machine.last_run[run->machine.process];
}

/* Whether what is ready stays so, and keeps its value, for as long as `epoch` does. */
static inline bool run_is_steady(const Run *run) {
    return run->is_open && run->options.shortcuts && !run->overrides && !run->solver && !run->finished;
}

/* vm.c: false if the program stopped. */
bool vm_run(Run *run, Program program);

static inline bool program_run(Run *run, Program program) {
    Native *native = run->native && program.shape->index != NO_ID ? run->native[program.shape->index] : NULL;
    if (native)
        return native(&run->machine, &(Task){program.operands, run->machine.process, 0}, 1);
    return vm_run(run, program);
}

/* services.c */
extern Service *const run_services[SERVICE_COUNT];
Stream run_stream(Run *run, DrawContext context);

/* windows.c */
Service service_lag, service_total, service_share, service_summary, service_restart;

/* past.c */
/* The result of the condition of a `share` for this value. */
double past_apply_test(Run *run, Program test, double value);
/* An on-demand value that is not kept up would leave holes wherever nobody needed it: in a trail its last one stands.
 */
static inline Time past_lapse(const Resource *of, Time lapse) {
    return of->supply == SUPPLY_LASTING && of->producers.count && !of->details->series && !of->upkeep ? TIME_NEVER
                                                                                                      : lapse;
}
void past_add(Run *run, uint32_t id, Time time, double value, Time lapse);
void past_remember(Run *run, uint32_t resource, Time time, double value, Time lapse);

/* writing.c */
Service service_write, service_write_shared, service_write_side;
void resource_put(Run *run, uint32_t resource, double value, Time until, Origin origin);
/* Adds to each of the clock's stocks what it has gained in the step that ends now. */
bool stocks_end_step(Run *run, const Clock *clock);
/* For values that are no program's outputs. Fails the run if it is out of range. */
bool resource_check(Run *run, uint32_t resource, double value);
void instant_settle(Run *run);
/* Its last part: gives the host this many of `rows`. */
static inline void instant_hand_over(Run *run, size_t rows) {
    if ((rows || run->noted) && run->options.host.settled && !run->failure)
        run->options.host.settled(run->options.host.context, run->machine.now, run->rows, rows);
    run->noted = false;
}

/* execute.c */
int execute_step(Machine *machine, const Operand *operands, const double *in, double *out);
bool states_open(Run *run);
void states_close(Run *run);
bool state_save(Run *run, uint32_t process, const Step *step, Text *saved);
bool state_load(Run *run, uint32_t process, const Step *step, const void *bytes, size_t size);

/* activation.c: one attempt, with the inputs ready. */
Outcome activation_attempt(Run *run, uint32_t process, uint32_t step, uint32_t initiator, Cause cause,
                           uint32_t resource);
Outcome rate_attempt(Run *run, const Condition *condition);
Outcome condition_attempt(Run *run, uint32_t condition, uint32_t initiator, bool *holds);

/* readiness.c. OUTCOME_NEED from these means that `blocker` is missing and nothing can produce it. */
bool readiness_is_ready(const Run *run, uint32_t resource);
bool readiness_all_ready(Run *run, Ids needs);
uint32_t readiness_timed_producer(const Run *run, const Resource *resource, uint32_t id);
Outcome readiness_gather(Run *run, Ids needs, uint32_t process);
Outcome readiness_activate(Run *run, uint32_t process, uint32_t step, uint32_t initiator, Cause cause);
Outcome readiness_test_when(Run *run, uint32_t condition);
/* After an attempt that needed something: makes that ready. */
Outcome readiness_supply(Run *run);

/* conditions.c */
void condition_call(Run *run, uint32_t condition);
void conditions_call_through(Run *run, uint32_t relay);
static inline bool condition_is_awaited(const Run *run, uint32_t condition) {
    return run->conditions[condition].first != NO_ID || run->conditions[condition].standing;
}
static inline void conditions_call(Run *run, Ids conditions) {
    for (uint32_t i = 0; i < conditions.count; i++) {
        if (conditions.items[i] & PLAN_RELAY)
            conditions_call_through(run, conditions.items[i]);
        else if (condition_is_awaited(run, conditions.items[i]))
            condition_call(run, conditions.items[i]);
    }
}
void condition_join(Run *run, uint32_t condition, uint32_t initiator, bool test);
void condition_leave(Run *run, uint32_t initiator);
int64_t condition_fixed_turn(const Plan *plan, uint32_t condition);

/* scan.c */
Outcome condition_test_standing(Run *run, uint32_t condition);
Outcome conditions_scan(Run *run);

/* tracks.c */
enum { TURN_LEVEL_SHIFT = 44 };
uint32_t initiator_new(Run *run, uint32_t process);
bool initiator_set_locals(Run *run, uint32_t id);
bool tracks_begin(Run *run, uint32_t process);
Outcome track_walk(Run *run, uint32_t id, bool released);
/* After the step in which the initiator rests. */
void track_begin_wait(Run *run, uint32_t id, double delay);
Outcome track_cut_short(Run *run, uint32_t id);

/* start.c */
bool start_prepare(Run *run);
bool start_afresh(Run *run);
/* Gives a resource that is new to the run the rows and answers that lie behind it, and its first row. */
void start_resource(Run *run, uint32_t id);
Time start_first_wait(const Process *process, Time from);

/* initials.c: those of the late initials that are still to be worked out. */
Outcome initials_work_out(Run *run);

/* tape.c */
void tape_choose(Run *run);
uint32_t tape_next_root(const Run *run);
Outcome tape_play(Run *run, uint32_t before_root);
Outcome tape_prepare_test(Run *run, uint32_t condition);
/* Makes the tape's tests until another comes first. */
Outcome tape_scan(Run *run);
void tape_end_tests(Run *run);

/* shortcuts.c */
void native_consider(Run *run);

static inline void run_note(Run *run, uint32_t process, NoteKind kind, const char *text) {
    run->noted = true;
    if (run->options.host.note)
        run->options.host.note(run->options.host.context, process, kind, text);
}

/* tracer.c */
void run_tell(Run *run, Event event);
/* Just before the write. */
void run_tell_beginning(Run *run);
void run_tell_write(Run *run, uint32_t resource, double value);

/* failure.c. The functions that fail the run return OUTCOME_FAIL. */
void run_set_cause(Run *run, char *cause);
Outcome run_fail(Run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* To free(). */
char *program_fault(const Run *run, Program program);
/* What a stopped program comes to. */
Outcome program_outcome(Run *run, Program program, const Part *parts);
Outcome run_fail_cycle(Run *run, uint32_t process, uint32_t resource);
void run_note_pause(Run *run);

#endif
