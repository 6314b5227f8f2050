/* The functions by which rules reach out of CLIPS, and the interface of whoever answers them: the running model, an
 * example's stand-ins, or a trial that has no answers. */
#ifndef EXPERT_HOST_H
#define EXPERT_HOST_H

#include "expert/form.h"
#include "kernel/executor.h"

typedef enum {
    FUNCTION_VALUE,
    FUNCTION_VALUE_OF,
    FUNCTION_DURING,
    FUNCTION_MOMENT,
    FUNCTION_NEIGHBOURS,
    FUNCTION_SIMILAR,
    FUNCTION_SELF,
    FUNCTION_CHILDREN,
    FUNCTION_TOUCHING,
    FUNCTION_WITHIN,
    FUNCTION_NEAREST,
    FUNCTION_DISTANCE,
    FUNCTION_AREA,
    FUNCTION_OVERLAP,
    FUNCTION_INTERSECTS,
    FUNCTION_CONTAINS,
    FUNCTION_BUFFER,
    FUNCTION_POINT,
    FUNCTION_WKT,
    FUNCTION_SQL_VALUE,
    FUNCTION_SQL_COLUMN,
    FUNCTION_SQL_FACTS,
    FUNCTION_NOW,
    FUNCTION_RANDOM,
    FUNCTION_COUNT,
} FunctionId;

typedef enum { GIVES_NUMBER, GIVES_FLAG, GIVES_OBJECT, GIVES_TEXT, GIVES_ANY, GIVES_LIST, GIVES_FACTS } Gives;

/* The letters of a signature. */
enum {
    TAKES_FORMULA = 'f', /* a literal string */
    TAKES_LENGTH = 'l',  /* a literal duration, or the name of a constant */
    TAKES_NAME = 'r',    /* the literal name of a resource or a relation */
    TAKES_OBJECT = 'o',
    TAKES_SHAPE = 'g', /* an object or a geometry */
    TAKES_NUMBER = 'n',
    TAKES_SOURCE = 's',
    TAKES_TEXT = 't',
    TAKES_ANY = 'a',
};

typedef struct {
    FunctionId id;
    Gives gives;
    const char *name;
    const char *takes; /* a letter for each argument that it needs */
    char rest;         /* the letter of any further ones, or 0 */
    uint32_t work;     /* what a call takes from the budget */
    const char *usage;
} HostFunction;

const HostFunction *host_function(FunctionId id);
/* NULL if there is none. */
const HostFunction *host_function_named(const char *name);
/* Whether it is about objects and their places alone. */
bool host_function_needs_no_run(const HostFunction *function);
/* The letter of an argument, or 0 if there can be none at this index. */
char host_function_takes(const HostFunction *function, size_t index);

typedef enum { ATOM_FLOAT, ATOM_INTEGER, ATOM_SYMBOL, ATOM_STRING } AtomKind;

typedef struct {
    AtomKind kind;
    bool literal;  /* it was written in the call itself */
    double number; /* also of an integer */
    int64_t integer;
    const char *text; /* NULL for a number */
} Atom;

Atom atom_float(double number);
Atom atom_symbol(const char *text);
Atom atom_string(const char *text);
Atom atom_flag(bool flag);
/* Of a literal. */
Atom atom_of_form(const Form *form);
/* A value as the rules see it. A date's text is kept in `buffer`. */
Atom atom_of_value(const ValueType *type, double value, char buffer[TIME_TEXT_SIZE]);
/* Whether it is the name that atom_of_value() gives a geometry. */
bool atom_is_shape_value(Atom atom, double *key);
/* The start of the name of a geometry that a call has made. */
#define MADE_PREFIX "geometry#"
/* Whether it is a geometry of either kind. */
bool atom_names_shape(Atom atom);
/* False if the atom is no value of this type. Any text may be a geometry, which only a host's `shape` can tell. */
bool atom_to_value(Atom atom, const ValueType *type, Time zone, double *value);
/* As it would be written in a rule file. */
void atom_append(GString *out, Atom atom);

typedef struct {
    const HostFunction *function;
    const Atom *arguments; /* of the number and the kinds that the function takes */
    size_t count;
    Activation *activation; /* NULL outside a run */
    bool in_place;          /* for activation_evaluate() */
    GPtrArray *kept;        /* what the host puts here goes to its `release` when the attempt ends */
    uint32_t ordinal;       /* how many calls of this function the attempt has made before */
} HostCall;

/* Empty when the host is called. Its texts need to last only until the host is called again. */
typedef struct {
    GArray *atoms;  /* one; or any number, for a list; or rows, for facts */
    size_t columns; /* of the rows */
    GString *text;  /* room for an atom's text */
    GString *why;
} HostAnswer;

typedef struct Host Host;
struct Host {
    /* With OUTCOME_FAIL it gives a cause in `why`, unless the kernel knows it already. */
    Outcome (*answer)(Host *self, const HostCall *call, HostAnswer *answer);
    GDestroyNotify release;
    /* May be NULL. The value of the geometry that the call's one argument stands for; the call has no function. */
    Outcome (*shape)(Host *self, const HostCall *call, HostAnswer *answer, double *key);
};

HostAnswer host_answer_new(void);
void host_answer_free(HostAnswer *answer);
/* Whether its arguments are of the number and the kinds that its function takes. */
bool host_call_fits(const HostCall *call);
/* Empties the answer, and has the host fill it. */
Outcome host_ask(Host *host, const HostCall *call, HostAnswer *answer);

Outcome host_give(HostAnswer *answer, Atom atom);
Outcome host_refuse(HostAnswer *answer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The call without its brackets, as in `during "level > 5 m" 30d`. */
void host_append_call(GString *out, const HostCall *call);
/* The start of the call in its brackets, and then the cause. Free it with g_free(). */
char *host_call_failure(const HostCall *call, const char *cause);

#endif
