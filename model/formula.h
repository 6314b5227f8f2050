/* From a formula's text to a term, in the light of where it stands. */
#ifndef MODEL_FORMULA_H
#define MODEL_FORMULA_H

#include "kernel/random.h"
#include "model/term.h"

/* A name that an earlier formula of the step has given a new value, or a temporary. */
typedef struct {
    const char *name;         /* of a temporary or a local */
    const Variable *variable; /* or else the resource */
    const Term *term;
} Staged;

/* All the formulas of one step, condition, probe or constant, and what they turn out to read. */
typedef struct Work {
    Model *model;
    const Job *job;             /* or NULL */
    const char *owner;          /* to which windows with no length belong */
    const char *only_constants; /* the key that takes nothing else, or NULL */
    bool no_chance, is_criterion;
    bool in_call;     /* what it needs matters only if it is called */
    bool has_process; /* even if `job` is NULL */
    bool after_module;
    DrawContext draw_context;
    uint32_t draws;
    GArray *needs, *reads, *restarts; /* of uint32_t */
    GArray *staged;
    GPtrArray *named; /* if not NULL, gathers the Quantity of each resource as it is named */
    bool loses_scale; /* the formula that gathers them adds terms of two units */
    bool reads_clock, reads_hour, reads_local, reads_elapsed, reads_dt;
} Work;

void work_open(Work *work, Model *model, const Job *job);
void work_close(Work *work);
/* In the order in which their producers start. */
Ids work_needs(Work *work);

typedef struct {
    Work *work;
    const Node *node;
    TreeObject *object; /* where names are looked up: `self`, or a set's member */
    TreeObject *self;
    bool in_set;
    const Duration *lag; /* inside `ago` */
    Variable **subject;  /* inside `share`: the one resource, which stands as a local */
} Scope;

/* `expected` is the category whose words may stand there, or NULL. */
const Term *formula_term(const Scope *scope, const Syntax *syntax, const ValueType *expected);
const Term *formula_read(Work *work, TreeObject *object, const Node *node, const ValueType *expected);
/* The same, brought to a quantity; `what` is who takes it. */
const Term *formula_read_as(Work *work, TreeObject *object, const Node *node, const Quantity *quantity,
                            const char *what);
const Term *formula_fit(const Scope *scope, const Syntax *syntax, const Term *term, Sort sort, const char *what);
/* What an executor or a rule gets: in the unit of `as`, or of the resources that it reads. */
const Term *formula_read_spoken(Work *work, TreeObject *object, const Node *node, const Quantity **quantity);

/* These always give NULL. */
const Term *formula_error(const Scope *scope, const Syntax *syntax, const char *format, ...) G_GNUC_PRINTF(3, 4);
const Term *formula_hint(const Scope *scope, const char *advice);
const Term *formula_mismatch(const Scope *scope, const Syntax *syntax, const Term *const *terms, size_t count);
Location formula_location(const Scope *scope, const Syntax *syntax);
static inline Model *scope_model(const Scope *scope) { return scope->work->model; }
/* False after reporting that only constants will do here. */
bool formula_may_vary(const Scope *scope, const Syntax *syntax);

const Term *formula_number(const Scope *scope, const Syntax *syntax);
const Term *formula_plain(const Scope *scope, const Syntax *syntax);
const Term *formula_flag(const Scope *scope, const Syntax *syntax);
/* Two that are to be compared or chosen between, either of which may be a word of the other's category. */
bool formula_pair(const Scope *scope, const Syntax *whole, const Syntax *const *pair, const ValueType *expected,
                  const Term **terms);
/* A period is positive, and has no fraction of a month. A span may be anything. */
typedef enum { DURATION_PERIOD, DURATION_SPAN } DurationUse;
bool formula_duration(const Scope *scope, const Syntax *syntax, const Term *term, const char *what, DurationUse use,
                      Duration *duration);

/* formula_names.c */
const Term *formula_name(const Scope *scope, const Syntax *syntax, const ValueType *expected);
Found formula_find(const Scope *scope, const Syntax *path);
bool formula_may_be_word(const Scope *scope, const Syntax *syntax);
/* A term in the resource's own unit, as it is read under this name. */
const Term *formula_through_alias(Model *model, const Variable *named, const Term *term);
const Term *formula_resource(const Scope *scope, const Syntax *syntax, Variable *named);
const Term *formula_staged(const Work *work, const char *name, const Variable *variable);

/* formula_operators.c */
const Term *formula_operator(const Scope *scope, const Syntax *syntax);
const Term *formula_power(const Scope *scope, const Syntax *syntax, const Term *base, const Term *exponent);

/* formula_functions.c */
typedef const Term *Builtin(const Scope *scope, const Syntax *call, const ValueType *expected);

typedef struct Function {
    const char *name;
    uint32_t least, most; /* arguments */
    Builtin *build;
    int code;
} Function;

const Function *function_find(const char *name);
const Term *formula_call(const Scope *scope, const Syntax *call, const ValueType *expected);

/* formula_past.c */
Builtin function_prev, function_ago, function_window;
enum { WINDOW_MEAN, WINDOW_TOTAL, WINDOW_LOWEST, WINDOW_HIGHEST, WINDOW_SHARE };
const Term *formula_lagged(const Scope *scope, const Syntax *syntax, Variable *named);
bool syntax_reads_past(const Syntax *syntax);
/* The resource's trail with this key, which is added if it is new. */
uint32_t trail_share(Model *model, Trail trail);

/* constants.c: a term of constants as one number. A drawn constant in it ties the plan to this replicate. */
const Term *constant_settle(const Scope *scope, const Syntax *syntax, const Term *term);
/* Like formula_read_as(), but a bare number is in the quantity's unit. */
const Term *constant_term(Work *work, TreeObject *object, const Node *node, const Quantity *quantity, const char *what);
/* A key's constant: in a quantity, or with NULL in its own unit. */
const Term *constant_read(Model *model, TreeObject *object, const Node *node, const char *what,
                          const Quantity *quantity);

/* warnings.c */
void warn_of_calendar_rate(Model *model, Location where, const Unit *unit);
/* `sort` is what the syntax is compared with or given to. */
void warn_of_bare_number(const Scope *scope, const Syntax *syntax, Sort sort);
void warn_of_unseen_initial(const Scope *scope, const Syntax *window, const Resource *resource);
void warn_of_estimate(const Scope *scope, const Syntax *name, const Resource *output);
void warn_of_unsure_scale(const Scope *scope, const Syntax *syntax, Sort found, const Quantity *given);
void warn_of_sum(const Scope *scope, const Syntax *sum, const Term *a, const Term *b);

/* formula_sets.c */
Builtin function_over_set, function_measure, function_misplaced_set;
bool formula_is_link(const Syntax *syntax);
/* NULL unless it is the path of an object. */
TreeObject *formula_named_object(const Scope *scope, const Syntax *syntax);
/* Counts a set towards the limit on all of them. False after reporting. */
bool formula_admit_members(const Scope *scope, const Syntax *call, uint32_t count);
enum { SET_TOUCHING, SET_WITHIN, SET_NEAREST };
bool formula_is_set(const Scope *scope, const Syntax *syntax);
bool formula_is_search(const Syntax *syntax);
bool formula_read_set(const Scope *scope, const Syntax *syntax, TreeObjects *set);
/* A set's size, with no search made: `within` and `touching` give their candidates, and `nearest` 0. */
uint32_t formula_estimate_set(const Scope *scope, const Syntax *syntax);

#endif
