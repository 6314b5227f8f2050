/* What the kernel asks of an executor, such as a rule set or a query, and what it offers. Only the kernel writes
 * resources. */
#ifndef KERNEL_EXECUTOR_H
#define KERNEL_EXECUTOR_H

#include "kernel/memory.h"
#include "kernel/value.h"

typedef struct Run Run;
/* What executors change during a run. The kernel only hands it on; see model/workspace.h. */
typedef struct Workspace Workspace;

typedef enum {
    OUTCOME_DONE,
    OUTCOME_NEED, /* only passed on from the kernel, which knows what is needed and will start the activation again */
    OUTCOME_DECLINE, /* it has no value to give: another producer may serve */
    OUTCOME_FAIL,    /* after activation_fail(), or passed on from the kernel */
} Outcome;

typedef struct {
    const char *name;
    const ValueType *type; /* with the unit in which the executor speaks */
    double low, high;      /* the resource's range in that unit; infinite where it is open */
    double fallback;       /* an output's default, or NaN */
    bool optional;         /* an output listed under `also` */
    Location where;
    /* Of an element of an array: the name without brackets, and the words in them, ending with NULL. Otherwise NULL. */
    const char *array;
    const char *const *keys;
} Port;

enum { PORT_MOST_KEYS = 3 };

static inline uint32_t port_key_count(const Port *port) {
    uint32_t count = 0;
    while (port->keys && port->keys[count])
        count++;
    return count;
}

/* How many of these ports, from the first, belong to its array. It is 1 for a port that is no element. */
static inline uint32_t port_span(const Port *ports, uint32_t count) {
    uint32_t span = 1;
    while (ports->array && span < count && ports[span].array == ports->array)
        span++;
    return span;
}

static inline const char *port_stem(const Port *port) { return port->array ? port->array : port->name; }

typedef struct {
    Run *run;
    uint32_t process, object;
    Time now;
    const double *in;
    double *out;          /* NaN on entry. The executor puts in the defaults; an optional output may stay NaN */
    bool traced;          /* somebody wants NOTE_MATCH, NOTE_CALL, NOTE_BOUND and NOTE_CONCLUDED */
    const char *question; /* if traced: the rule for which somebody wants NOTE_UNMET, or "" for all; or NULL */
    Workspace *workspace;
    void *state; /* of the step in this run, if its type has `open` */
} Activation;

/* What a step is bound to: the first member of an executor's own struct. One executor may serve many processes and many
 * runs at once, and may be entered again while it waits for the kernel. It never changes: what does is kept in the
 * activation's `state` or `workspace`. */
typedef struct {
    const char *const *rules; /* the names of a rule set's rules, living as long as the executor */
    uint32_t rule_count;
    const char *digest; /* of a rule set's files */
    const Port *outputs;
    const Location *rule_places; /* by rule, or NULL */
    /* May be NULL, and is in a process of several steps. By rule, and false for one more: whether it is *plain*, so
     * that with its index as the first argument SERVICE_EXECUTE would only note that it fired and set every output.
     * Unless the run is traced, the service then gives NOTE_FIRED by itself, and the effects go without saying. */
    const bool *is_plain;
} Executor;

struct Binding;
struct LoadedModule;
struct Model;
struct Node;
struct Step;
struct StepBuild;

/* One kind of executor, other than formulas. engine/executor_types.c lists them. */
typedef struct {
    const char *key;        /* that names it in a model file, and in a store */
    const char *noun;       /* for messages, such as "rule set" */
    const char *origin_key; /* if `key` holds a mapping: the key in it whose text is the step's `origin` */
    /* It may read resources other than its inputs, or leave outputs unset. So only the general scheduler runs it, and
     * it takes `defaults` and `also`. */
    bool may_pull;
    bool takes_arrays; /* an array among its ports becomes a port for each element */
    bool reads_clock;  /* its outputs may change with the time alone */

    /* Loading. A type has either `bind` and `run`, or `load_module`, and then the kernel calls the module directly.
     * Both give what lives as long as the model, or NULL after reporting. */
    Executor *(*bind)(const struct Binding *binding);
    const struct LoadedModule *(*load_module)(struct Model *model, const struct Node *file);
    /* In place of `bind`, for a type whose work is done by the step's own instructions, as a formula's is. It adds
     * them, and sets the step's `executor`. It takes `defaults`, and `run` is called through SERVICE_EXECUTE. */
    void (*compile)(struct StepBuild *build);
    /* May be NULL. Adds outputs that the model file does not list, once all processes are declared. */
    void (*declare_outputs)(struct Model *model);
    /* May be NULL. Marks the inputs that these outputs can do without. Both lists of names end with NULL. */
    void (*find_side_inputs)(struct Model *model, const struct Node *executor, const char *const *outputs,
                             const char *const *inputs, bool *is_side);

    Outcome (*run)(const Executor *executor, Activation *activation);

    /* The state that each of its steps has in each run; all NULL if there is none. `open` puts it in the activation's
     * `state`, and `close` is called if that is not NULL, even after a failure. `load` is given what `save` wrote. */
    Outcome (*open)(const struct Step *step, Activation *activation);
    Outcome (*save)(const struct Step *step, Activation *activation, Text *saved);
    Outcome (*load)(const struct Step *step, Activation *activation, const void *bytes, size_t size);
    void (*close)(const struct Step *step, Activation *activation);

    /* Whether two steps of this type, from two versions of a model, do the same with the same inputs. */
    bool (*same_as)(const struct Step *old, const struct Step *step);
} ExecutorType;

/* Gives the cause, to which the kernel adds the process and the time. Returns OUTCOME_FAIL. */
Outcome activation_fail(Activation *activation, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The n-th uniform number in (0, 1) of this activation, from its process's stream. */
double activation_draw(const Activation *activation, uint32_t n);

/* After OUTCOME_NEED, for something that the executor can do without. True if it cannot be made ready. Otherwise pass
 * the outcome on: the kernel tries to make it ready, and starts the activation again either way. */
bool activation_forgo(Activation *activation);

/* After the kernel has failed the run inside a call: adds a line that says who made the call. */
void activation_name_caller(Activation *activation, const char *caller);

typedef enum {
    NOTE_FIRED,   /* `text` is one of the executor's `rules`, by pointer */
    NOTE_PRINTED, /* what the rules printed */
    NOTE_MATCH,   /* the facts that the rule of the last NOTE_FIRED matched, a line each */
    NOTE_CALL,    /* a query or other call with its arguments, then a line feed, then its answer */
    /* What the rule of the last NOTE_FIRED did to an output. `text` is the `name` of the output's port, by pointer. */
    NOTE_SET,        /* the value that it asserted stands */
    NOTE_HELD,       /* its bound is the value */
    NOTE_OVERRULED,  /* its value or its bound gave way */
    NOTE_BOUND,      /* a bound that it stated, as in "release at most 115 m3/s" */
    NOTE_CONCLUDED,  /* the facts that it asserted, a line each */
    NOTE_NONE_FIRED, /* the activation fired no rule; there is no `text` */
    NOTE_UNMET,      /* why a rule did not fire, as expert/unmet.h spells it */
    NOTE_GIVEN, /* if there is a `question`: an input's name, a line feed, and its value as a model would have it */
} NoteKind;

/* Tells the run's host. An executor holds its notes back until it is sure not to answer OUTCOME_NEED. */
void activation_note(Activation *activation, NoteKind kind, const char *text);

#endif
