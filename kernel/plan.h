/* The plan: a model with every name resolved and every unit converted. It is immutable, and any number of runs share
 * it. Elements refer to each other by index. */
#ifndef KERNEL_PLAN_H
#define KERNEL_PLAN_H

#include <situ/module.h>

#include "kernel/executor.h"
#include "kernel/series.h"

#define NO_ID UINT32_MAX

/* Without padding, since each resource and process has several. */
typedef struct __attribute__((packed, aligned(4))) {
    const uint32_t *items;
    uint32_t count;
} Ids;

/* In `watchers`, `calls` and `dependents`, an entry with this bit stands for all of a list in the plan's `relays`. */
#define PLAN_RELAY (UINT32_C(1) << 31)

/* Formulas of one shape share their code, and differ in their operands. See program.h. */
typedef struct {
    const struct Shape *shape; /* NULL for no program */
    const union Operand *operands;
} Program;

typedef enum SMALL_ENUM {
    SUPPLY_CONSTANT,
    SUPPLY_STOCK,
    SUPPLY_SHARED,
    SUPPLY_TIMED,
    SUPPLY_WHEN,
    SUPPLY_LASTING, /* data, answers and on-demand producers */
    SUPPLY_FLOW,    /* hidden: what a stock, or one term of its rate, gains over the coming step */
} Supply;

/* Whether a resource is made ready whenever it lapses, so that its past has no holes. */
typedef enum SMALL_ENUM { UPKEEP_NONE, UPKEEP_IF_POSSIBLE, UPKEEP_ALWAYS } Upkeep;

/* What many resources do without. Those share NO_RESOURCE_DETAILS. */
typedef struct {
    const Series *series; /* its data, or NULL */
    Duration lasts;       /* how long an answer or an on-demand value is valid; 1 µs is this instant only */
    /* The conditions of the rates that read it, and that only an answer for it can change between their ticks. */
    Ids rates;
    Ids sampled_on;  /* the clocks of the processes that add it up, which would miss an answer between their ticks */
    Ids dependents;  /* of a shared resource: the values of this instant that expire when it is written */
    Program draw;    /* the program that gives `initial` as a run starts, if that depends on chance */
    const char *ask; /* as the model gives it, or NULL */
    const char *range_about; /* the `about` of the resource or alias that last narrowed its range, or NULL */
} ResourceDetails;

extern const ResourceDetails NO_RESOURCE_DETAILS;

/* A resource is a quantity with one value at a time. This tells where its values come from and who depends on them. The
 * value itself is in the run's Cell of the same index. */
typedef struct {
    Supply supply;
    Upkeep upkeep;
    bool recorded;               /* its rows are handed to the host */
    bool lagged;                 /* `prev` or `ago` reads it */
    bool answerable;             /* an answer may stand in for it */
    bool lapses_on_shared_write; /* a write to a shared resource can make its value expire within an instant */
    bool timed_lapse;  /* the calendar gets an event when its value expires, since a window or a condition needs that */
    bool lag_calls;    /* one of its trails has `calls`, since a rate reads it through `ago` */
    bool lapse_calls;  /* its watchers are tested when its value expires */
    bool solved;       /* it is an adaptive stock */
    bool answers_last; /* an answer is valid for ever, since the resource has `ask` and no `valid` */
    uint32_t object;   /* the object that holds it */
    uint32_t flow;     /* of a stock: its SUPPLY_FLOW resource; of a flow: its stock */
    uint32_t derivation; /* the index of `initial` among the derived numbers, if it comes of a parameter; or 0 */
    Ids producers;       /* the processes that write it, by rank */
    Ids trails;          /* the trails that keep its past */
    Ids watchers;        /* the conditions that are tested when it changes */
    const ResourceDetails *details; /* never NULL */
    double initial;                 /* its first value, or that of a constant; NaN for none */
    double low, high;               /* its range */
    const ValueType *type;
    const char *path;  /* of a flow: the text of its term, with its sign, or "" for the whole rate */
    const char *about; /* as the model gives it, or NULL */
    Location where;
} Resource;

typedef enum {
    TRAIL_TOTAL,
    TRAIL_PERCENTILE,
    TRAIL_LOWEST,
    TRAIL_HIGHEST,
    TRAIL_AGO,
    TRAIL_PREV,
    TRAIL_ALL,
    TRAIL_FEED
} TrailKind;

/* As much of a resource's past as one window, `ago`, `prev(x, n)` or `history` reads. A TRAIL_FEED keeps
 * nothing: it has a transit hear of each write. */
typedef struct {
    TrailKind kind;
    uint32_t resource;
    Duration length;  /* zero for a window that reaches back to the last activation of its owner */
    uint32_t depth;   /* of TRAIL_PREV; of TRAIL_FEED, the transit */
    Program test;     /* for `share`: maps a value to 0 or 1 */
    const char *key;  /* tells it from the resource's other trails, in any version of the model */
    const char *text; /* of a window, as it was first written; otherwise NULL */
    bool by_period;   /* for a criterion: each row holds over the period that it sums up, which ends at its time */
    bool to_end;      /* for a criterion: the resource comes of a stock, and is worked out once more at the end */
    Ids calls;        /* of TRAIL_AGO: the conditions of the rates that change when it does */
    /* For a criterion with `per`: its periods. A TRAIL_AGO of no length then gives the last value of each. */
    Duration per;
    Time per_from;
    bool closes; /* the value that is written at a period's end belongs to that period */
} Trail;

/* A formula as the user wrote it. */
typedef struct {
    const char *name; /* the output, port or key that it gives */
    const char *text;
    Location where;
} Part;

/* One `delay`. See kernel/transit.h. */
typedef struct {
    Program input; /* gives what is delayed */
    Ids inputs;    /* the resources that it reads, without constants */
    Ids needs;
    uint32_t process; /* its reader, or NO_ID */
    uint32_t clock;   /* over whose steps the reader gets means; NO_ID if it gets the value of the instant */
    uint32_t trail;   /* of a plug; it belongs to no resource */
    uint32_t stages;  /* 0 for a plug */
    Time length;
    double residence;   /* the mean stay in one stage, in microseconds */
    bool reads_present; /* it is shorter than a step, and its input holds through each step */
    bool reads_time;
    bool is_idle;            /* it stands in a branch that a constant has ruled out */
    const char *owner, *key; /* tell it from the others, in any version of the model */
    const char *unit;
    Part part;
} Transit;

/* An `initial` that reads more than constants. Until it is worked out, its resource has a stand-in. */
typedef struct {
    uint32_t resource;
    Program program;
    Ids needs, reads;
    Part part;
} LateInitial;

/* What a Step's `module` is the first member of. */
typedef struct {
    situ_module definition;
    bool (*have_changed)(const void *statics);
    const void *statics; /* NULL if it has no static variables that could change */
} Module;

/* One activation's work. A track has many steps; any other process has one. */
typedef struct Step {
    Program program;          /* gathers the inputs, executes, checks, and writes */
    Ids needs;                /* the inputs that may not be ready, in the order of their producers */
    uint32_t until, unless;   /* conditions, or NO_ID */
    uint32_t otherwise;       /* the step that `unless` leads to */
    uint32_t spawn;           /* a track, or NO_ID */
    uint32_t state;           /* an index among the plan's states, or NO_ID */
    const ExecutorType *type; /* NULL if it has formulas, or no executor at all */
    const Executor *executor;
    const situ_module *module;
    Ids outputs; /* resources, those under `also` last */
    Ids targets; /* if its executor has rules: for each of its output ports the resource, or NO_ID for a local */
    uint32_t also_count;
    bool has_formulas, writes_shared;
    bool reads_dt; /* or, as a module, may */
    uint32_t part_count;
    Ids reads; /* every resource that it names: constants and the past too */
    const Part *parts;
    const char *name;   /* of a track's step, or NULL */
    const char *origin; /* the module's file, the rule files, or the query */
} Step;

static inline bool step_may_pull(const Step *step) { return step->type && step->type->may_pull; }
/* The key of its executor in a model file; NULL if it has none. */
static inline const char *step_executor_key(const Step *step) {
    return step->type ? step->type->key : step->has_formulas ? "formulas" : NULL;
}

typedef enum { TRIGGER_EVERY, TRIGGER_WAIT, TRIGGER_AT, TRIGGER_WHEN, TRIGGER_ON_DEMAND, TRIGGER_TRACK } Trigger;

typedef struct {
    const char *name;
    const ValueType *type;
} Local;

typedef struct {
    const Step *steps;
    Trigger trigger;
    uint32_t level;     /* 0 for the highest priority in the plan, 1 for the next, and so on */
    uint32_t clock;     /* of `every` and `at` */
    uint32_t condition; /* of `when`, or of a stock's rate; or NO_ID */
    Ids calls;          /* the conditions whose test is called for when it is due, or as a `when` has fired */
    int priority;
    Time from, to; /* of a timed process; `to` may be TIME_NEVER */
    uint32_t step_count;
    uint32_t object;
    uint32_t initiators; /* of a track, at start */
    uint32_t local_count;
    const Local *locals;  /* where a step has `unless`, the last is `remaining` */
    Program first_locals; /* sets a new initiator's locals */
    const char *path, *about;
    Location where;
} Process;

/* The ticks that processes share: `from + k * period` before `to`, or a list. */
typedef struct {
    Time from, to;
    Duration period;
    const Time *times;
    uint32_t time_count;
    Ids members;  /* processes, by rank */
    Ids stocks;   /* resources */
    Ids calls;    /* conditions */
    Ids rates;    /* the conditions of those of its stocks that hold values or may overshoot */
    Ids transits; /* those that give means over its steps, or read the time at its ticks */
} Clock;

/* A window, a `prev` or `elapsed` in a rate, which keeps its value from the stock's tick. */
typedef struct {
    Program program;
    uint32_t renewed_by; /* the resource of a `prev`, whose writes give it a new value; otherwise NO_ID */
    const char *text;
} Held;

/* What a stock needs if its rate may change between its ticks, or may carry it too far. */
typedef struct {
    uint32_t stock;
    bool follows;       /* something that it reads may change between its ticks */
    bool may_overshoot; /* only a run can tell whether its step is short enough */
    Ids feedback;       /* the plain processes through which the amount bears on the rate, each after its inputs */
    /* If the rate is only arithmetic, and only timed values that are never missing change it between ticks: those. */
    Ids changing;
    Program least_slope; /* of a step's gain against the amount, where a short formula bounds it */
    bool has_exact_slope;
    const Held *held;
    uint32_t held_count, first_held; /* the last is their place among those of all rates */
    const char *held_key;            /* the same in any version of the model that holds the same */
} Rate;

/* CONDITION_RATE is never tested. A call for it has its program work the rate out again, at the end of the instant. */
typedef enum { CONDITION_WHEN, CONDITION_UNTIL, CONDITION_UNLESS, CONDITION_STOP, CONDITION_RATE } ConditionKind;

typedef struct {
    Program program;
    Ids needs;
    ConditionKind kind;
    uint32_t process, step; /* NO_ID for `stop_when` */
    uint32_t level;
    bool per_initiator; /* it may differ between initiators */
    bool always;        /* of a process that follows its inputs: it fires at every test */
    Ids reads;
    Part part;
    const Rate *rate; /* of CONDITION_RATE */
} Condition;

/* A formula that is evaluated on request: by a rule, or as a criterion at the end. */
typedef struct {
    Program program;
    Ids needs;
    Ids reads;
    const ValueType *type;
    Part part;
    Duration per;  /* of a criterion that is evaluated for each period; otherwise zero */
    double across; /* the percentile that joins the periods, or NaN for their mean */
} Probe;

typedef struct {
    const char *path; /* "" for the root */
    const char *name, *type, *about;
    uint32_t parent;
} Object;

typedef struct {
    const char *name, *about;
    Time start, end, zone;
    uint64_t seed;
    bool bound_to_replicate; /* a drawn constant or resampled years shaped the plan, so each replicate needs its own */

    const Object *objects;     /* the root first, then in path order */
    const Resource *resources; /* the named ones in path order, then the flows */
    const Process *processes;  /* by rank: priority, then path order */
    const Clock *clocks;
    const Condition *conditions;
    const Trail *trails;
    const Ids *relays;
    /* The elements of an array go in the order of its dimensions. In a plan with arrays this has the named resources in
     * the order of path_compare(); otherwise it is NULL, since they are in that order themselves. */
    const uint32_t *by_path;
    const struct Shape *const *shapes;
    uint32_t object_count, named_count, resource_count, process_count, clock_count, condition_count, trail_count;
    uint32_t relay_count, shape_count, state_count, rate_count, held_count;
    uint32_t stop_condition; /* or NO_ID */
    Ids drawn;               /* the resources with a `draw`, each after those that it reads */

    /* See kernel/draws.h. */
    const struct ConstantDraw *draws; /* by resource and site */
    uint32_t draw_count;
    const struct Correlations *correlations; /* or NULL */
    const double *uniforms; /* those that it was loaded with, for a run whose options have none; or NULL */

    const struct Solving *solving; /* NULL if it has no adaptive stocks: see solver/system.h */

    const struct GeometryKeeper *geometries; /* NULL if no value is a geometry: see kernel/geometries.h */

    const Transit *transits;
    const LateInitial *late_initials; /* each after those that it needs */
    uint32_t transit_count, late_initial_count;

    /* The numbers that come of the model's parameters, for a run that sets none. Index 0 is not used. */
    const double *derived;
    uint32_t derived_count;
} Plan;

/* A cycle is told in the same words whether a check or a run finds it. */
#define PLAN_CYCLE_WORDS "needs its own output at the same instant, in a cycle: "
#define PLAN_CYCLE_ADVICE "Read one of them with prev(), or make it a stock."

/* The named resource at this path, or NO_ID. */
uint32_t plan_find_resource(const Plan *plan, const char *path);

#endif
