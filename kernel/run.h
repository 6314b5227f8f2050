/* A run of a plan. All that changes lives here. A run stops only between instants, unless it pauses or fails: then it
 * can only be asked about and freed, and the way on is a new run, from a snapshot. */
#ifndef KERNEL_RUN_H
#define KERNEL_RUN_H

#include <stdatomic.h>

#include "kernel/plan.h"

typedef struct {
    uint32_t resource;
    double value;
} Row;

/* Acts like a data row. */
typedef struct {
    Time time;
    uint32_t resource;
    double value;
    Duration lasts; /* zero for the resource's own */
} Answer;

/* May lie in a page that a supervisor shares. */
typedef struct {
    atomic_bool
        attention; /* set by any thread or process: run_advance() clears it and returns before the next instant */
    volatile uint32_t process; /* whose module, rules or query is running; otherwise NO_ID */
    volatile Time now;
    volatile uint64_t executions; /* of modules, rules and queries: it stands still while one hangs */
} RunMonitor;

typedef enum { CAUSE_CLOCK, CAUSE_CONDITION, CAUSE_NEED, CAUSE_CHANGE } Cause;

typedef enum {
    EVENT_BEGAN,        /* an attempt at an activation; attempts nest when a rule starts a producer */
    EVENT_READ,         /* the present value of `resource`, written at `time` (TIME_NONE for `initial`) */
    EVENT_READ_PAST,    /* `prev` or `ago`, likewise */
    EVENT_READ_WINDOW,  /* `value` sums up `resource` from `time` on; `text` is the function; "total" gives the mean */
    EVENT_EXTREME,      /* follows the window of `lowest` or `highest`: the write at `time` gave its result */
    EVENT_READ_DELAYED, /* the transit `resource` gave `value`, from the input of `time` (TIME_NONE for none) */
    EVENT_DREW,         /* `text` is the distribution */
    EVENT_LOCAL,        /* as a step begins: `resource` is the index of one of its initiator's locals */
    EVENT_WROTE,
    EVENT_DONE,      /* the attempt's outputs are written: `cause`, and the needed `resource` for CAUSE_NEED */
    EVENT_ABANDONED, /* the attempt left no trace */
    EVENT_TESTED,    /* `text` is a condition, `value` its truth. Closes an EVENT_BEGAN */
    EVENT_INITIAL,   /* `resource` has got its late `initial`. Closes an EVENT_BEGAN */
} EventKind;

typedef struct {
    EventKind kind;
    Time now;
    uint32_t process, step;
    Cause cause;
    uint32_t resource;
    double value;
    Time time;
    const char *text;
    Duration length; /* that a window should have; zero if it has none */
} Event;

/* Any of these may be NULL. */
typedef struct {
    void *context;
    /* An instant is finished: its rows of the recorded resources, each once, in no set order. Called if it has rows or
     * notes, which belong to the first call after them; the notes of an unfinished instant get none. */
    void (*settled)(void *context, Time now, const Row *rows, size_t count);
    void (*note)(void *context, uint32_t process, NoteKind kind, const char *text);
    RunMonitor *monitor;
} RunHost;

/* Tapes and native code: they make runs of one plan faster and change no result. One run uses them at a time. */
typedef struct Shortcuts Shortcuts;

typedef struct {
    void *context;
    /* The address of `symbol` in the library built from this C source, which stays loaded; or NULL. */
    const void *(*load)(void *context, const char *source, const char *symbol, bool only_if_cached);
} NativeCompiler;

Shortcuts *shortcuts_new(const Plan *plan, NativeCompiler compiler);
void shortcuts_free(Shortcuts *shortcuts);
/* For tests: compiles native code now, without waiting for runs long enough to repay it. False if that fails. */
bool shortcuts_compile(Shortcuts *shortcuts);

typedef struct {
    uint64_t seed;
    uint32_t replicate;    /* from 0 */
    const Answer *answers; /* all of the run's, in any order; of two for one time and resource the later counts */
    size_t answer_count;
    const double *parameters; /* replaces the plan's `derived` numbers, and is as long; or NULL */
    /* For each of the plan's `draws`, the share in (0, 1) of its distribution that is to lie below it, or NaN to leave
     * it to its stream. They are taken as they are, so they must have the plan's correlations. May be NULL. */
    const double *uniforms;
    Shortcuts *shortcuts; /* NULL for the general scheduler and the VM alone */
    uint64_t later_runs;  /* that are likely to follow with the same shortcuts, and so help to repay compiling */
    RunHost host;
    Workspace *workspace; /* for rule sets and queries */
} RunOptions;

typedef enum {
    RUN_FINISHED, /* at `end`, or by `stop_when` */
    RUN_REACHED,  /* every instant before `until` is done */
    RUN_YIELDED,  /* to the monitor's `attention` */
    RUN_PAUSED,
    RUN_FAILED,
} RunStatus;

/* A run that stands before `start`. It copies the options. Running out of memory aborts the process. */
Run *run_new(const Plan *plan, const RunOptions *options);
void run_free(Run *run);

/* Runs the instants before `until`. With `until >= end` it also closes the stocks at `end`. */
RunStatus run_advance(Run *run, Time until);
/* Every instant before this is done. After a pause or failure it is the unfinished instant. For a finished run it is
 * `end`, or the instant at which `stop_when` held, which is done too. */
Time run_time(const Run *run);
/* The host's monitor, or else the run's own. */
RunMonitor *run_monitor(const Run *run);

/* After an instant that leaves one of these resources with another value, an advance ends a microsecond later, with
 * RUN_REACHED. The list must outlive the run. */
void run_set_guards(Run *run, const Row *guards, uint32_t count);
/* Whether a run that can go on stands so. */
bool run_breaks_guard(const Run *run);

/* From now on, tells `tracer` every event; NULL ends that. A traced run takes no shortcuts. */
void run_set_tracer(Run *run, void (*tracer)(void *context, const Event *event), void *context);
/* While there is a tracer, the activations of this process get `question`. NULL ends that. */
void run_set_question(Run *run, uint32_t process, const char *question);
/* Gives a run that takes over from another its tracer. */
void run_pass_tracer(const Run *from, Run *to);

/* After RUN_FAILED: a whole sentence or several, with the process and the time. */
const char *run_failure(const Run *run);

/* `process` needs `resource`. It is NO_ID where a window or `stop_when` does. */
typedef struct {
    uint32_t resource, process;
} Link;

typedef struct {
    Time time;         /* when the value is missing: the unfinished instant, or earlier if the past has a hole */
    const Link *chain; /* from what is missing up to the process that was due */
    size_t length;
} Pause;

/* After RUN_PAUSED. */
Pause run_pause(const Run *run);

typedef enum { ORIGIN_NONE, ORIGIN_INITIAL, ORIGIN_PROCESS, ORIGIN_DATA, ORIGIN_ANSWER } Origin;

typedef struct {
    double value; /* NaN with ORIGIN_NONE */
    Time written; /* TIME_NONE for a constant or `initial` */
    Time lapses;
    Origin origin;
    size_t row; /* of the series, with ORIGIN_DATA */
} Reading;

/* The last value, valid or not. */
Reading run_read(const Run *run, uint32_t resource);

/* The value with which a constant or a resource with an `initial` began this run; NaN if it had none. */
double run_initial(const Run *run, uint32_t resource);

/* When the step that is under way will end, of an `every` process or of a stock. */
Time run_step_end(const Run *run, uint32_t process);
Time run_stock_step_end(const Run *run, uint32_t stock);

/* The last part of a stock's step under way, in which its rate has not changed. */
typedef struct {
    Time step_from, step_to;
    Time from;
    double earned; /* what the stock gained in this step before `from` */
    double full;   /* what it would gain over the whole step at this rate; NaN before its first tick */
} StockStretch;

StockStretch run_stock_stretch(const Run *run, uint32_t stock);
/* What the stock gains from the stretch's beginning until this time. */
double stretch_gain(StockStretch stretch, Time until);

/* For an executor: evaluates a probe now, and starts the producers of what is not ready. On any outcome but
 * OUTCOME_DONE the executor stops and gives that outcome. With `in_place` false, or when such starts nest too deeply,
 * it starts nothing and answers OUTCOME_NEED. */
Outcome activation_evaluate(Activation *activation, const Probe *probe, bool in_place, double *value);

/* What executors have worked out from the run's values. The run frees it when it ends. */
typedef struct {
    void *content;
    void (*free)(void *content);
    bool stale; /* set with each new instant and write to a shared resource; the user clears it */
} Memo;

/* NULL where every read must really be made: for a tracer, or among an initiator's locals. */
Memo *activation_memo(Activation *activation);

/* Before the criteria of a finished run: has the processes that sum up periods for them close the last one. */
bool run_close_periods(Run *run);
/* Evaluates a probe on a finished run, on the last values or for each of its periods. On false, see run_failure(). */
bool run_evaluate(Run *run, const Probe *probe, double *value);

/* The rows before this instant of a TRAIL_ALL, oldest first. They only grow, within one run. */
size_t run_history_count(const Run *run, uint32_t trail);
void run_history_row(const Run *run, uint32_t trail, size_t index, Time *time, double *value);

#endif
