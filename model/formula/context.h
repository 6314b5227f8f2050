/* Where a formula stands, what it turns out to read, and how its errors are reported. */
#ifndef MODEL_FORMULA_CONTEXT_H
#define MODEL_FORMULA_CONTEXT_H

#include "kernel/random.h"
#include "model/formula/name_lookup.h"
#include "model/formula/term.h"

/* A name that an earlier formula of the step has given a new value, or a temporary. */
typedef struct {
    const char *name;         /* of a temporary or a local */
    const Variable *variable; /* or else the resource */
    const Term *term;
} Staged;

/* Sets `*by_period` if a criterion is to read the resource by the periods that its rows sum up, and then has the last
 * one closed. False after reporting that it cannot be. */
typedef bool PeriodJudge(const Scope *scope, const Syntax *syntax, const Variable *variable, bool *by_period);

/* In a criterion, has a plain formula of a stock worked out once more at the end. True if it comes of stocks and
 * constants alone, and so moves through each step as they do. */
typedef bool StockFollower(const Scope *scope, const Variable *variable);

/* All the formulas of one step, condition, probe or constant, and what they turn out to read. */
typedef struct FormulaContext {
    Model *model;
    const ProcessDraft *job;    /* or NULL */
    const char *owner;          /* to which windows with no length belong */
    const char *only_constants; /* the key that takes nothing else, or NULL */
    bool may_be_late, is_late;  /* an `initial` that turns out to read more than constants is no error, but late */
    bool no_chance, is_criterion;
    PeriodJudge *judge_periods;   /* of a criterion */
    StockFollower *follow_stocks; /* likewise */
    Duration per;                 /* likewise: its period, or zero */
    bool as_written;              /* see formula_is_as_written() */
    bool in_call;                 /* what it needs matters only if it is called */
    bool has_process;             /* even if `job` is NULL */
    bool in_delay;                /* it is what a `delay` takes */
    bool after_module;
    DrawContext draw_context;
    uint32_t draws;
    GArray *needs, *reads, *restarts; /* of uint32_t */
    /* If it has this, `needs` and `reads` may leave out the members of sums that other formulas have too. */
    bool shares_sums;
    const struct SetSum *sums;
    GArray *staged;
    GPtrArray *named; /* if not NULL, gathers the Quantity of each resource as it is named */
    bool reads_clock, reads_hour, reads_local, reads_elapsed, reads_dt;
} FormulaContext;

void work_open(FormulaContext *work, Model *model, const ProcessDraft *job);
void work_close(FormulaContext *work);
/* The step that it compiles, or NULL. */
const StepDraft *work_draft(const FormulaContext *work);
/* In the order in which their producers start. */
Ids work_needs(FormulaContext *work);
Ids work_reads(FormulaContext *work);

/* A sum over a long set, which is compiled once for all the formulas that have it. See set_sums.h. */
typedef struct SetSum {
    Term term;
    Ids needs, reads; /* as work_needs() and work_reads() give them */
} SetSum;

/* Has it need and read what the sum does. */
void work_add_sum(FormulaContext *work, const SetSum *sum);

/* A place in a formula. */
struct Scope {
    FormulaContext *work;
    const Node *node;
    TreeObject *object; /* where names are looked up: `self`, or a set's member */
    TreeObject *self;
    bool in_set;
    const Duration *lag; /* inside `ago` */
    Variable **subject;  /* inside `share`: the one resource, which stands as a local */
};

/* These always give NULL. */
const Term *formula_error(const Scope *scope, const Syntax *syntax, const char *format, ...) G_GNUC_PRINTF(3, 4);
const Term *formula_hint(const Scope *scope, const char *advice);
const Term *formula_advise(const Scope *scope, const char *format, ...) G_GNUC_PRINTF(2, 3);
Location formula_location(const Scope *scope, const Syntax *syntax);
static inline Model *scope_model(const Scope *scope) { return scope->work->model; }
/* Whether the model says `as_written: true` beside the formula, which is then not refused for being unlikely. */
bool formula_is_as_written(const Scope *scope);
/* False after reporting that only constants will do here. */
bool formula_may_vary(const Scope *scope, const Syntax *syntax);
/* False after reporting that the objects are still being made. */
bool formula_has_map(const Scope *scope, const Syntax *call);

Found formula_find(const Scope *scope, const Syntax *path);
/* A term in the resource's own unit, as it is read under this name. */
const Term *formula_through_alias(Model *model, const Variable *named, const Term *term);
const Term *formula_staged(const FormulaContext *work, const char *name, const Variable *variable);
/* The table or the raster that a call names, and the object that has it; or NULL. */
Member *formula_find_table(const Scope *scope, const Syntax *call, TreeObject **holder);
Member *formula_find_raster(const Scope *scope, const Syntax *call, TreeObject **holder);
/* The table that a call names, or NULL. */
const BoundTable *formula_table(const Scope *scope, const Syntax *call);
static inline bool formula_reads_periods(const Scope *scope, const Syntax *syntax, const Variable *variable,
                                         bool *by_period) {
    *by_period = false;
    return !scope->work->is_criterion || scope->work->judge_periods(scope, syntax, variable, by_period);
}
static inline bool formula_follows_stocks(const Scope *scope, const Variable *variable) {
    return scope->work->is_criterion && scope->work->follow_stocks(scope, variable);
}

#endif
