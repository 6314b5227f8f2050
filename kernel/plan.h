/* The plan: a model with every name resolved and every unit converted. It is immutable, and any number of runs share
 * it. Elements refer to each other by index. */
#ifndef KERNEL_PLAN_H
#define KERNEL_PLAN_H

#include <situ/module.h>

#include "kernel/executor.h"
#include "kernel/series.h"

#define NO_ID UINT32_MAX

typedef struct {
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

typedef enum {
    SUPPLY_CONSTANT,
    SUPPLY_STOCK,
    SUPPLY_SHARED,
    SUPPLY_TIMED,
    SUPPLY_WHEN,
    SUPPLY_LASTING, /* data, answers and on-demand producers */
    SUPPLY_FLOW,    /* hidden: what a stock, or one term of its rate, gains over the coming step */
} Supply;

/* Whether a resource is made ready whenever it lapses, so that its past has no holes. */
typedef enum { UPKEEP_NONE, UPKEEP_IF_POSSIBLE, UPKEEP_ALWAYS } Upkeep;

typedef struct {
    Supply supply;
    Upkeep upkeep;
    bool recorded;
    bool lagged;      /* `prev` or `ago` reads it */
    bool answerable;  /* an answer may stand in for it */
    bool fickle;      /* a write to a shared resource can make it unready within an instant */
    bool timed_lapse; /* its lapse is an event, for its upkeep or for its watchers */
    bool lapse_calls; /* its lapse calls for a test of its watchers */
    uint32_t object;
    uint32_t flow;  /* a stock's SUPPLY_FLOW; for a flow, its stock */
    Ids producers;  /* processes, by rank; for a shared resource, all that write it */
    Ids trails;     /* the trails that follow it */
    Ids watchers;   /* conditions */
    Ids dependents; /* of a shared resource: the this-instant values that lapse when it is written */
    double initial; /* or the constant; NaN for none */
    Program draw;   /* gives `initial` where that hangs on chance */
    double low, high;
    Duration lasts;    /* of an answer or on-demand value; 1 µs is this instant only */
    bool answers_last; /* for ever, since it has `ask` and no `valid` */
    const Series *series;
    const ValueType *type;
    const char *path; /* a flow's is the text of its term, with its sign, or "" for the whole rate */
    const char *ask, *about;
    const char *range_about; /* of whatever narrowed its range last, perhaps an alias; or NULL */
    Location where;
} Resource;

typedef enum { TRAIL_TOTAL, TRAIL_LOWEST, TRAIL_HIGHEST, TRAIL_AGO, TRAIL_PREV, TRAIL_ALL } TrailKind;

/* As much of a resource's past as one window, `ago`, `prev(x, n)` or `history` reads. */
typedef struct {
    TrailKind kind;
    uint32_t resource;
    Duration length;  /* zero for a window that reaches back to the last activation of its owner */
    uint32_t depth;   /* of TRAIL_PREV */
    Program test;     /* for `share`: maps a value to 0 or 1 */
    const char *key;  /* tells it from the resource's other trails, in any version of the model */
    const char *text; /* of a window, as it was first written; otherwise NULL */
} Trail;

/* A formula as the user wrote it. */
typedef struct {
    const char *name; /* the output, port or key that it gives */
    const char *text;
    Location where;
} Part;

typedef enum { EXECUTOR_NONE, EXECUTOR_FORMULAS, EXECUTOR_MODULE, EXECUTOR_RULES, EXECUTOR_SQL } ExecutorKind;

/* One activation's work. A track has many steps; any other process has one. */
typedef struct {
    Program program;        /* gathers the inputs, executes, checks, and writes */
    Ids needs;              /* the inputs that may not be ready, in the order of their producers */
    uint32_t until, unless; /* conditions, or NO_ID */
    uint32_t otherwise;     /* the step that `unless` leads to */
    uint32_t spawn;         /* a track, or NO_ID */
    ExecutorKind kind;
    uint32_t module_state; /* an index among the plan's module states, or NO_ID */
    Executor *executor;
    const situ_module *module;
    Ids outputs; /* resources, those under `also` last */
    uint32_t also_count;
    bool writes_shared;
    bool reads_dt; /* or, as a module, may */
    uint32_t part_count;
    Ids reads; /* every resource that it names: constants and the past too */
    const Part *parts;
    const char *name;   /* of a track's step, or NULL */
    const char *origin; /* the module's file, the rule files, or the query */
} Step;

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
    uint32_t condition; /* of `when` */
    Ids calls;          /* the conditions whose test is called for when it is due */
    Time from, to;      /* of a timed process; `to` may be TIME_NEVER */
    uint32_t step_count;
    uint32_t object;
    uint32_t initiators; /* of a track, at start */
    uint32_t local_count;
    const Local *locals;  /* where a step has `unless`, the last is `remaining` */
    Program first_locals; /* sets a new initiator's locals */
    int priority;
    const char *path, *about;
    Location where;
} Process;

/* The ticks that processes share: `from + k * period` before `to`, or a list. */
typedef struct {
    Time from, to;
    Duration period;
    const Time *times;
    uint32_t time_count;
    Ids members; /* processes, by rank */
    Ids stocks;  /* resources */
    Ids calls;   /* conditions */
} Clock;

typedef enum { CONDITION_WHEN, CONDITION_UNTIL, CONDITION_UNLESS, CONDITION_STOP } ConditionKind;

typedef struct {
    Program program;
    Ids needs;
    ConditionKind kind;
    uint32_t process, step; /* NO_ID for `stop_when` */
    uint32_t level;
    bool personal; /* it may differ between initiators */
    Ids reads;
    Part part;
} Condition;

/* A formula that is evaluated on request: by a rule, or as a criterion at the end. */
typedef struct {
    Program program;
    Ids needs;
    Ids reads;
    const ValueType *type;
    Part part;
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
    bool bound_to_replicate; /* a drawn constant shaped the plan, so each replicate needs its own */

    const Object *objects;     /* the root first, then in path order */
    const Resource *resources; /* the named ones in path order, then the flows */
    const Process *processes;  /* by rank: priority, then path order */
    const Clock *clocks;
    const Condition *conditions;
    const Trail *trails;
    const Ids *relays;
    const struct Shape *const *shapes;
    uint32_t object_count, named_count, resource_count, process_count, clock_count, condition_count, trail_count;
    uint32_t relay_count, shape_count, module_state_count;
    uint32_t stop_condition; /* or NO_ID */
    Ids drawn;               /* the resources with a `draw`, each after those that it reads */
} Plan;

/* A cycle is told in the same words whether a check or a run finds it. */
#define PLAN_CYCLE_WORDS "needs its own output at the same instant, in a cycle: "
#define PLAN_CYCLE_ADVICE "Read one of them with prev(), or make it a stock."

/* The named resource at this path, or NO_ID. */
uint32_t plan_find_resource(const Plan *plan, const char *path);

#endif
