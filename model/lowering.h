/* What the stages between the tree and the plan share. model.c runs them in the order in which they stand here. */
#ifndef MODEL_LOWERING_H
#define MODEL_LOWERING_H

#include "kernel/program.h"
#include "model/calls.h"
#include "model/syntax.h"

/* Every ValueType in a plan is the first member of one of these. Numbers with one spelling of their unit share it. */
typedef struct {
    ValueType type;
    const Unit *unit; /* NULL unless it is a number */
} Quantity;

static inline const Quantity *quantity_of(const ValueType *type) { return (const Quantity *)type; }

/* A resource's keys, read once for all the objects that share them. */
typedef struct {
    const Quantity *quantity; /* NULL after an error */
    bool typed;               /* it states `unit` or `values` */
    bool shared;
    const Node *value, *initial, *rate, *data, *ask, *valid, *alias, *range, *executor;
    const char *about;
} ResourceSpec;

typedef enum { VARIABLE_UNSEEN, VARIABLE_BUSY, VARIABLE_KNOWN, VARIABLE_BAD } VariableState;

/* A resource of the tree, on its way to the plan. */
typedef struct Variable Variable;
struct Variable {
    const Member *member;
    TreeObject *object;
    const ResourceSpec *spec;
    const char *path;
    Variable *target;         /* itself, unless it is an alias; NULL if that leads nowhere */
    const Quantity *quantity; /* as it is read under this name */
    uint32_t id;
    VariableState linking, valuing;
    bool produced, drawn;
    double value;                         /* the constant or `initial`; for this replicate if it is drawn */
    const struct Proportion *proportions; /* the added terms of its formula that are a constant times a resource */
};

/* An output of a step. */
typedef struct {
    const char *port;
    Variable *variable;     /* under the name that was used; NULL for a local or a temporary */
    uint32_t local;         /* or NO_ID */
    const Quantity *spoken; /* what the executor gives, if not the resource's own */
    const Node *node;       /* its formula, or else where it is named */
    bool side;              /* listed under `also` */
} Target;

/* A step whose outputs are known, and whose formulas are not yet compiled. */
typedef struct {
    const Node *spec, *executor;
    ExecutorKind kind;
    const struct LoadedModule *module;
    Target *targets;
    uint32_t target_count;
    bool bad;
    bool reads_clock, reads_hour; /* known once it is compiled; the past counts as the clock */
    GPtrArray *calls;             /* the formulas inside its rules, or NULL */
} Draft;

/* A process of the tree, or the one that a resource's `formula`, `rate` or the like is short for. */
typedef struct {
    Process process;
    const Node *spec;
    TreeObject *object;
    Variable *shorthand;
    Draft *drafts;
    GHashTable *steps_by_name; /* of a track, numbered from 1 */
    uint32_t id;
    bool stock, bad;
} Job;

/* What only the stages need to know of a condition. */
typedef struct {
    Duration test_every;
    bool reads_clock, reads_hour;
} ConditionDraft;

typedef struct Lowering {
    Arena *scratch; /* terms: cleared between processes */
    Arena *call_scratch;
    Arena *operands; /* apart from all else, so that a run finds them in few cache lines */
    GHashTable *syntaxes, *specs, *quantities, *shape_set, *clock_set, *trail_set, *shared_arrays, *modules, *calls;
    GHashTable *checked; /* the maps whose keys have been checked */
    GHashTable *tracks;  /* each `steps_by_name`, by its list of steps */
    const Quantity *flag, *date;
    Duration step;

    GPtrArray *variables; /* by resource id */
    GPtrArray *jobs;      /* by process id */
    GArray *resources, *clocks, *conditions, *condition_drafts, *trails, *relays, *parts;
    GPtrArray *shapes;
    GPtrArray *drawn;       /* the variables that hang on chance, each after those that it reads */
    struct Work *step_work; /* of the step that is being compiled, with its draft */
    Draft *step_draft;

    bool sealed; /* the plan is whole: only calls are still compiled */
    VariableState seeding;
    bool time_read, time_is_bad, evaluating;
    bool quiet;          /* errors in formulas are not reported */
    int depth;           /* of the recursion through formulas and the constants in them */
    Variable *postponed; /* a constant that lay too deep, and is to be worked out first */
    uint64_t set_members;
} Lowering;

static inline Resource *resource_at(const Model *model, uint32_t id) {
    return &g_array_index(model->lowering->resources, Resource, id);
}
static inline Clock *clock_at(const Model *model, uint32_t id) {
    return &g_array_index(model->lowering->clocks, Clock, id);
}
static inline Condition *condition_at(const Model *model, uint32_t id) {
    return &g_array_index(model->lowering->conditions, Condition, id);
}
static inline Job *job_at(const Model *model, uint32_t id) { return g_ptr_array_index(model->lowering->jobs, id); }

/* ids.c: lists of indices in the model's arena. */
void ids_add(Model *model, Ids *ids, uint32_t id);
/* The distinct ids of an array of uint32_t, rising. */
Ids ids_from(Model *model, GArray *array);
/* One copy for all arrays with the same bytes. */
const void *array_share(Model *model, const void *bytes, size_t size);
guint array_hash(const void *bytes);

/* variables.c */
extern const char *const RESOURCE_KEYS[];
const Quantity *quantity_number(Model *model, const char *text, const Unit *unit);
/* From `unit`, `values` or a literal `value`. NULL after an error. */
const Quantity *quantity_read(Model *model, const Node *spec, const Node *literal);
Variable *variable_of(Model *model, TreeObject *object, Member *member);
const char *about_of(const Node *map);
bool variable_is_constant(const Variable *variable);
const char *path_join(Model *model, const TreeObject *object, const char *name);
/* Read once. NULL after an error. */
const BoundTable *table_of(Model *model, TreeObject *object, Member *member);

/* names.c */
typedef struct {
    Variable *variable; /* with its alias followed; see `target` */
    TreeObject *object;
    uint32_t reached; /* on failure: how many names of the path were found, ending at `object` */
} Found;

Found names_find(Model *model, TreeObject *scope, const char *const *names, uint32_t count);
void names_report(Model *model, TreeObject *scope, const Syntax *path, Found found, Location where,
                  const ValueType *words);
/* The resource that a scalar names, or NULL after reporting. */
Variable *names_resource(Model *model, TreeObject *scope, const Node *node, const Syntax *path);
void names_link(Model *model, Variable *alias);

/* constants.c */
/* Its setting, `value` or `initial`; or NULL. */
const Node *variable_value_node(const Variable *variable);
bool variable_evaluate(Model *model, Variable *variable);
Program variable_draw(Model *model, Variable *variable);
bool constant_period(Model *model, TreeObject *scope, const Node *node, const char *what, Duration *period);

/* The stages. */
void resources_list(Model *model);
void processes_declare(Model *model);
void settings_read_time(Model *model, TreeObject *object);
void processes_schedule(Model *model);
void resources_supply(Model *model);
void steps_compile(Model *model);
void criteria_compile(Model *model);
void resources_record(Model *model);
void watchers_connect(Model *model);
/* Of a timed process. */
bool process_is_surely_due(const Model *model, const Process *process, Time time);
void cycles_check(Model *model);
void warnings_check(Model *model);

/* Between the stages. */
extern const char *const PROCESS_KEYS[], *const STEP_KEYS[], *const LOCAL_KEYS[], *const TIME_KEYS[],
                                                                                      *const CRITERION_KEYS[];
void settings_read_seed(Model *model, TreeObject *object);
void outputs_declare(Model *model, Job *job, Draft *draft);
static inline uint32_t port_entry_count(const Node *list) {
    return !list ? 0 : list->kind == NODE_SCALAR ? 1 : list->count;
}
/* An entry of `inputs`, `outputs` or `also`, which are lists or mappings. False after reporting. */
bool port_entry(Model *model, const Node *list, uint32_t index, const char **port, const Node **node);
/* NO_ID if it has no local of that name. */
uint32_t job_find_local(const Job *job, const char *name);
void track_declare(Model *model, Job *job);
/* `process` and `step` may be NO_ID. Windows with no length are added to `restarts`, if that is not NULL. */
uint32_t condition_compile(Model *model, const Job *job, uint32_t step, ConditionKind kind, const Node *node,
                           GArray *restarts);
uint32_t clock_every(Model *model, Time from, Time to, Duration period);
uint32_t resource_add_flow(Model *model, uint32_t stock, uint32_t process, const char *term);
/* The resources that a call may read. */
Ids call_reads(Call *call);

/* module_file.c */
typedef struct LoadedModule {
    situ_module module; /* in this build's layout */
    const char *path;
    const Quantity **inputs, **outputs;       /* by port; a category's has the module's words */
    const Node **input_names, **output_names; /* as if written where the module is named, for ports that bind by name */
    uint32_t input_count, output_count;
} LoadedModule;

const LoadedModule *module_file_load(Model *model, const Node *file);
/* Reports it if not. */
bool module_has_port(Model *model, const LoadedModule *module, bool input, const char *port, Location where);

#endif
