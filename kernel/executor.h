/* What the kernel asks of a rule set or a query, and what it offers them. Only the kernel writes resources. */
#ifndef KERNEL_EXECUTOR_H
#define KERNEL_EXECUTOR_H

#include "kernel/value.h"

typedef struct Run Run;

typedef enum {
    OUTCOME_DONE,
    OUTCOME_NEED, /* only passed on from the kernel, which knows what is needed and will start the activation again */
    OUTCOME_DECLINE, /* a query gave no row: another producer may serve */
    OUTCOME_FAIL,    /* after activation_fail(), or passed on from the kernel */
} Outcome;

typedef struct {
    const char *name;
    const ValueType *type; /* with the unit in which the executor speaks */
    double low, high;      /* the resource's range in that unit; infinite where it is open */
    double fallback;       /* an output's default, or NaN */
    bool optional;         /* an output listed under `also` */
    Location where;
} Port;

typedef struct {
    Run *run;
    uint32_t process, object;
    Time now;
    const double *in;
    double *out;    /* NaN on entry. The executor puts in the defaults; an optional output may stay NaN */
    bool witnessed; /* somebody wants NOTE_MATCH and NOTE_CALL */
} Activation;

/* The first member of an executor's own struct. One executor may serve many processes, and may be entered again while
 * it waits for the kernel. It remembers nothing between activations. */
typedef struct Executor Executor;
struct Executor {
    Outcome (*run)(Executor *self, Activation *activation);
    const char *const *rules; /* the names of a rule set's rules, living as long as the executor */
    uint32_t rule_count;
    /* For telling whether another model's does the same. */
    const char *digest; /* of a rule set's files */
    const Port *outputs;
};

/* Gives the cause, to which the kernel adds the process and the time. Returns OUTCOME_FAIL. */
Outcome activation_fail(Activation *activation, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The n-th uniform number in (0, 1) of this activation, from its process's stream. */
double activation_draw(const Activation *activation, uint32_t n);

/* After the kernel has failed the run inside a call: adds a line that says who made the call. */
void activation_name_caller(Activation *activation, const char *caller);

typedef enum {
    NOTE_FIRED,   /* `text` is one of the executor's `rules`, by pointer */
    NOTE_PRINTED, /* what the rules printed */
    NOTE_MATCH,   /* the facts that the rule of the last NOTE_FIRED matched, a line each */
    NOTE_CALL,    /* a query or other call with its arguments, then a line feed, then its answer */
} NoteKind;

/* Tells the run's host. An executor holds its notes back until it is sure not to answer OUTCOME_NEED. */
void activation_note(Activation *activation, NoteKind kind, const char *text);

#endif
