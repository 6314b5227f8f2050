/* The calls that need a run, as further inputs of the search for gaps; and the host that answers them in a trial. */
#ifndef EXPERT_CHECK_CALL_INPUTS_H
#define EXPERT_CHECK_CALL_INPUTS_H

#include "expert/host.h"
#include "expert/outline.h"

/* What the model knows of the answer to `value` or `value-of`. It leaves the port as it is if it knows nothing. */
typedef struct {
    void (*describe)(const void *context, const Form *formula, Port *port);
    const void *context;
    bool has_shapes; /* the model has geometries among its values, whose measures only a run can tell */
} FormulaPorts;

/* One answer, or one column of the rows of `sql-facts`. Calls that are written alike share it. */
typedef struct {
    const HostFunction *function;
    const Form *call;
    uint32_t columns; /* that the call has, whose inputs follow each other */
    Port port;
    bool is_open;    /* only the rules show what kind of answer they expect, as of a query */
    bool is_guess;   /* and they do not */
    GArray *answers; /* of Atom: those worth a trial, for expert/check/trial_values.h to fill in */
} CallInput;

typedef struct {
    CallInput *items;
    uint32_t count;
    GHashTable *by_form; /* from a call to the index of its first input, plus 1 */
} CallInputs;

/* They live in the arena. */
CallInputs call_inputs_find(Arena *arena, const Outline *outline, FormulaPorts formulas);
/* How many trials one set of inputs takes, if each call is made once. */
double call_inputs_combinations(const CallInputs *inputs);

/* Within a trial, the same call with the same arguments gets the same answer. */
typedef struct {
    Host host;
    Host *model;
    const CallInputs *inputs;
    GRand *random;     /* or NULL, to go through the answers in turn */
    GArray *choices;   /* in the order in which the trial needed them */
    guint used;        /* of those */
    GHashTable *asked; /* from a call's text to its first choice */
    GPtrArray *told;   /* each call with its answer, as text */
    char *guessed;     /* the first call that had a guess for an answer, or none; or NULL */
} TrialHost;

void trial_host_init(TrialHost *host, Host *model, const CallInputs *inputs);
void trial_host_clear(TrialHost *host);
/* Readies it for the next trial. False if the calls that these inputs reach have had all their answers. */
bool trial_host_advance(TrialHost *host);

#endif
