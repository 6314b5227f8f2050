/* The inside of a run, and what the kernel's files ask of each other. */
#ifndef KERNEL_STATE_H
#define KERNEL_STATE_H

#include "kernel/program.h"
#include "kernel/queue.h"
#include "kernel/random.h"
#include "kernel/relay.h"
#include "kernel/run.h"
#include "kernel/trail.h"
#include "kernel/wheel.h"

/* Why a resource could not be made ready: `process` lacked `input`, at `hole` if that is not TIME_NEVER. */
typedef struct {
    uint32_t process, input;
    Time hole;
} Blocker;

typedef struct {
    Origin origin;
    size_t next_row;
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
    bool standing; /* a `when` or `stop_when`, on which no initiator waits */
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
    uint32_t next;  /* among `needs` */
    uint32_t extra; /* what its last attempt turned out to need */
    uint64_t epoch; /* in which it began to go through `needs` */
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

enum { FORESIGHTS = 32, FETCH_LAG = 4 };

typedef struct Tape Tape;
typedef LIST(uint32_t) IdList;

struct Run {
    Machine machine; /* first, so that a service's pointer leads back here */
    const Plan *plan;
    RunOptions options;
    Beacon *beacon, own_beacon;
    void (*witness)(void *context, const Event *event);
    void *witness_context;
    Time *earlier_stamps; /* while witnessed: when each cell's `before` was written */

    Time time; /* every instant before it is done */
    bool prepared, stopping, finished;
    bool instant_pending; /* `time` is an instant even if nothing is due: `start`, or where the model changed */

    double *initials; /* by resource: `initial` or the constant, as drawn for this run */
    ResourceState *resources;
    ProcessState *processes;
    ClockState *clocks;
    Time *step_ends;
    Time *cut_off; /* by `wait` process: when it would be due but for its `to`, which a changed model may move */
    ConditionState *conditions;
    Relays relays;
    uint64_t renewals; /* grows whenever a value that a shared write made lapse may have been given anew */
    TrailState *trails;
    void **module_states;
    LIST(Initiator *) initiators;
    uint64_t live_initiators, joins;
    size_t next_answer;
    Wheel calendar;
    size_t stale_entries;
    uint32_t fetched[FETCH_LAG], fetch_count; /* the timers that last came near */

    /* This instant. */
    IdList due_clocks, lapsed, newcomers;
    LIST(Turn) agenda;
    size_t next_turn;
    Queue late, tests;
    uint64_t late_count;
    const Tape *tape;
    size_t tape_at, tape_test;
    bool off_tape;       /* something ran that the tape may still hold */
    Time answered_until; /* no tape serves before this */
    bool noted;
    int64_t steps_left, executions_left;
    IdList looping;
    Row *rows;

    /* This activation. */
    LIST(Frame) frames;
    uint64_t epoch; /* a new one begins with each instant and each write to a shared resource */
    Initiator *initiator;
    uint32_t step, nesting;
    uint32_t drawing; /* the constant that is being drawn */
    Outcome stopped;  /* why a service or an executor stopped the program */
    Blocker blocker;  /* with OUTCOME_NEED */
    ModuleCall module;
    Foresight foresights[FORESIGHTS];
    Memo memo;
    uint64_t memo_epoch;
    char *cause;

    RunStatus status;
    char *failure;
    LIST(Link) chain;
    Time missing_at;

    Native *const *native;          /* by shape; NULL entries run on the VM */
    uint64_t number;                /* among the runs that have used its shortcuts */
    uint64_t work, work_checkpoint; /* VM instructions so far, and when native code is next considered */
    Time work_began, horizon;       /* from when that work was done, and how far the run is asked to go */
};

static inline Run *machine_run(Machine *machine) { return (Run *)machine; }

static inline Time run_last_activation(const Run *run) {
    return RARELY(run->initiator) ? run->initiator->last_run : run->machine.last_run[run->machine.process];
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

double service_need(Run *run, uint32_t resource, Time hole);

/* past.c */
Service service_lag, service_total, service_share, service_summary, service_restart;
/* An on-demand value that is not kept up would leave holes wherever nobody needed it: in a trail its last one stands.
 */
static inline Time past_lapse(const Resource *of, Time lapse) {
    return of->supply == SUPPLY_LASTING && of->producers.count && !of->series && !of->upkeep ? TIME_NEVER : lapse;
}
void past_add(Run *run, uint32_t id, Time time, double value, Time lapse);
void past_remember(Run *run, uint32_t resource, Time time, double value, Time lapse);

/* writing.c */
Service service_write, service_write_shared, service_write_side;
void resource_put(Run *run, uint32_t resource, double value, Time until, Origin origin);
bool stock_advance(Run *run, uint32_t resource);
/* For values that are no program's outputs. Fails the run if it is out of range. */
bool resource_check(Run *run, uint32_t resource, double value);
void instant_settle(Run *run);

/* execute.c */
int execute_step(Machine *machine, const Operand *operands, const double *in, double *out);
bool modules_set_up(Run *run);
void modules_tear_down(Run *run);
bool module_save(Run *run, uint32_t process, const Step *step, Text *saved);
bool module_load(Run *run, uint32_t process, const Step *step, const void *bytes, size_t size);

/* activation.c: one attempt, with the inputs ready. */
Outcome activation_attempt(Run *run, uint32_t process, uint32_t step, uint32_t initiator, Cause cause,
                           uint32_t resource);
Outcome condition_attempt(Run *run, uint32_t condition, uint32_t initiator, bool *holds);

/* readiness.c. OUTCOME_NEED from these means that `blocker` is missing and nothing can produce it. */
bool readiness_is_ready(const Run *run, uint32_t resource);
bool readiness_all_ready(const Run *run, Ids needs);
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
Outcome condition_test_standing(Run *run, uint32_t condition);
Outcome conditions_scan(Run *run);

/* tracks.c */
enum { TURN_LEVEL_SHIFT = 44 };
uint32_t initiator_new(Run *run, uint32_t process);
bool initiator_set_locals(Run *run, uint32_t id);
bool tracks_begin(Run *run, uint32_t process);
Outcome track_walk(Run *run, uint32_t id, bool released);
Outcome track_cut_short(Run *run, uint32_t id);

/* start.c */
bool start_prepare(Run *run);
bool start_afresh(Run *run);
/* Gives a resource that is new to the run the rows and answers that lie behind it, and its first row. */
void start_resource(Run *run, uint32_t id);
Time start_first_wait(const Process *process, Time from);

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

/* witness.c */
void run_tell(Run *run, Event event);
/* Just before the write. */
void run_tell_beginning(Run *run);
void run_tell_write(Run *run, uint32_t resource, double value);

/* failure.c. The functions that fail the run return OUTCOME_FAIL. */
void run_set_cause(Run *run, char *cause);
Outcome run_fail(Run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* What a stopped program comes to. */
Outcome program_outcome(Run *run, Program program, const Part *parts);
Outcome run_fail_cycle(Run *run, uint32_t process, uint32_t resource);
void run_note_pause(Run *run);

#endif
