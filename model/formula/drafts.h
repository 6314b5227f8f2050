/* The plan while it is being made: what the compiler of formulas and the stages of model/lower/ share. */
#ifndef MODEL_FORMULA_DRAFTS_H
#define MODEL_FORMULA_DRAFTS_H

#include "kernel/vm/program.h"
#include "model/formula/syntax.h"
#include "model/formula/variables.h"

/* An output of a step. */
typedef struct {
    const char *port;
    Variable *variable;     /* under the name that was used; NULL for a local or a temporary */
    const Quantity *spoken; /* what the executor gives, if not the resource's own */
    const Node *node;       /* its formula, or else where it is named */
    uint32_t local;         /* or NO_ID */
    bool side;              /* listed under `also` */
    /* If one output stands for an array: the element of this target, whose port is then `haul[fine]`. Or NULL. */
    const Element *element;
} Target;

/* A step whose outputs are known, and whose formulas are not yet compiled. */
typedef struct {
    const Node *spec, *executor;
    const ExecutorType *type; /* as in a Step */
    const struct LoadedModule *module;
    Target *targets;
    uint32_t target_count;
    bool has_formulas, bad;
    bool reads_clock, reads_hour; /* known once it is compiled; the past counts as the clock */
    GPtrArray *calls;             /* the formulas inside its rules, or NULL */
} StepDraft;

/* A process of the tree, or the one that a resource's `formula`, `rate` or the like is short for. */
typedef struct {
    Process *process; /* the plan's own, once the processes have their ranks */
    const Node *spec;
    TreeObject *object;
    Variable *shorthand;
    StepDraft *drafts;
    GHashTable *steps_by_name; /* of a track, numbered from 1 */
    uint32_t id;
    bool stock, bad;
} ProcessDraft;

/* What only the stages need to know of a condition. */
typedef struct {
    Duration test_every;
    bool reads_clock, reads_hour;
} ConditionDraft;

/* The state of the compiler while it lowers a model's tree to a plan: the arrays that become the plan, and the caches
 * that let equal things be made once. It outlives the load, since the formulas in rules may be compiled later. */
typedef struct Lowering {
    const Builtins *builtins;
    Arena *scratch; /* terms: cleared between processes */
    Arena *call_scratch;
    Arena *unranked; /* the processes, until they have their places in the plan */
    Arena *operands; /* apart from all else, so that a run finds them in few cache lines */
    GHashTable *syntaxes, *specs, *quantities, *shape_set, *clock_set, *trail_set, *shared_arrays, *modules, *calls;
    GHashTable *unions;     /* of lists of ids */
    GHashTable *set_sums;   /* model/formula/set_sums.c */
    GHashTable *checked;    /* the maps whose keys have been checked */
    GHashTable *tracks;     /* each `steps_by_name`, by its list of steps */
    GHashTable *shape_keys; /* of the objects' geometries that formulas take as shapes; or NULL */
    const Quantity *flag, *date;
    Duration step;          /* `time.step`; see object_step() */
    Duration *object_steps; /* by object; NULL if none states its own */

    GPtrArray *variables; /* by resource id */
    GPtrArray *jobs;      /* by process id */
    Process *processes;   /* likewise, once they have their ranks */
    GArray *resources, *clocks, *conditions, *condition_drafts, *trails, *relays;
    GArray *transits; /* of TransitDraft; NULL until there is one */
    GHashTable *transit_set;
    GPtrArray *shapes;
    GPtrArray *drawn;                 /* the variables that hang on chance, each after those that it reads */
    struct FormulaContext *step_work; /* of the step that is being compiled, with its draft */
    StepDraft *step_draft;

    bool sealed; /* the plan is whole: only calls are still compiled */
    VariableState seeding;
    bool time_read, time_is_bad, evaluating;
    bool quiet;                /* errors in formulas are not reported */
    int depth;                 /* of the recursion through formulas and the constants in them */
    Variable *postponed;       /* a constant that lay too deep, and is to be worked out first */
    uint8_t *period_summaries; /* model/lower/periods.c; NULL until it is needed */
    uint8_t *stock_motions;    /* model/lower/stock_formulas.c; likewise */
    uint64_t set_members;
    struct MemberCount *member_count; /* model/formula/set_limit.c; NULL until it is needed */
} Lowering;

/* It lives in the arena. */
Lowering *lowering_new(Arena *arena, const Builtins *builtins);

static inline Resource *resource_at(const Model *model, uint32_t id) {
    return &g_array_index(model->lowering->resources, Resource, id);
}
static inline bool resource_lasts_an_instant(const Resource *resource) {
    return resource->supply == SUPPLY_LASTING && resource->details->lasts.micros == 1;
}
static inline Clock *clock_at(const Model *model, uint32_t id) {
    return &g_array_index(model->lowering->clocks, Clock, id);
}
static inline Condition *condition_at(const Model *model, uint32_t id) {
    return &g_array_index(model->lowering->conditions, Condition, id);
}
static inline ProcessDraft *job_at(const Model *model, uint32_t id) {
    return g_ptr_array_index(model->lowering->jobs, id);
}
static inline const Trail *trail_at(const Model *model, uint32_t id) {
    return &g_array_index(model->lowering->trails, Trail, id);
}

/* To be changed: a resource that has none gets its own. */
ResourceDetails *resource_details(const Model *model, Resource *resource);
/* NO_ID if it has no local of that name. */
uint32_t job_find_local(const ProcessDraft *job, const char *name);
/* Zero unless it is an `every` process. */
Duration job_period(const Model *model, const ProcessDraft *job);

#endif
