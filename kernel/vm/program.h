/* The instructions of the register machine. A whole activation is one program: it gathers the inputs, executes, checks
 * the outputs, and only then writes, so a program that stops has changed nothing.
 *
 * Cells, locals and operands hold finite numbers. A sum or product may overflow: the compiler puts OP_FINITE before
 * anything that could hide that. */
#ifndef KERNEL_VM_PROGRAM_H
#define KERNEL_VM_PROGRAM_H

#include "kernel/plan.h"
#include "kernel/vm/machine.h"

/* Name, number of arguments, whether the result is checked, and meaning. The VM, constant folding and native code all
 * take the meaning from here, so they agree to the bit. */
#define PURE_OPERATIONS(X)                                                                                             \
    X(MOVE, 1, 0, (a))                                                                                                 \
    X(NEGATE, 1, 0, (-a))                                                                                              \
    X(ADD, 2, 0, (a + b))                                                                                              \
    X(SUBTRACT, 2, 0, (a - b))                                                                                         \
    X(MULTIPLY, 2, 0, (a * b))                                                                                         \
    X(SQUARE, 1, 0, (a * a))                                                                                           \
    X(MIN, 2, 0, (a < b ? a : b))                                                                                      \
    X(MAX, 2, 0, (a > b ? a : b))                                                                                      \
    X(ABS, 1, 0, fabs(a))                                                                                              \
    X(LESS, 2, 0, (a < b))                                                                                             \
    X(AT_MOST, 2, 0, (a <= b))                                                                                         \
    X(GREATER, 2, 0, (a > b))                                                                                          \
    X(AT_LEAST, 2, 0, (a >= b))                                                                                        \
    X(EQUAL, 2, 0, (a == b))                                                                                           \
    X(UNEQUAL, 2, 0, (a != b))                                                                                         \
    X(NOT, 1, 0, (a == 0))                                                                                             \
    X(FLOOR, 1, 0, floor(a))                                                                                           \
    X(CEIL, 1, 0, ceil(a))                                                                                             \
    X(ROUND, 1, 0, round(a))                                                                                           \
    X(SIN, 1, 0, sin(a))                                                                                               \
    X(COS, 1, 0, cos(a))                                                                                               \
    X(TANH, 1, 0, tanh(a))                                                                                             \
    X(ERF, 1, 0, erf(a))                                                                                               \
    X(ATAN2, 2, 0, atan2(a, b))                                                                                        \
    X(ATAN, 1, 0, atan(a))                                                                                             \
    X(SHRINK, 2, 0, (a / b))                                                                                           \
    X(MOD_COUNT, 2, 0, machine_mod_count(a, b))                                                                        \
    X(FINITE, 1, 1, (a))                                                                                               \
    X(DIVIDE, 2, 1, (a / b))                                                                                           \
    X(POWER, 2, 1, pow(a, b))                                                                                          \
    X(SQRT, 1, 1, sqrt(a))                                                                                             \
    X(EXP, 1, 1, exp(a))                                                                                               \
    X(LN, 1, 1, log(a))                                                                                                \
    X(LOG10, 1, 1, log10(a))                                                                                           \
    X(TAN, 1, 1, tan(a))                                                                                               \
    X(ASIN, 1, 1, asin(a))                                                                                             \
    X(ACOS, 1, 1, acos(a))                                                                                             \
    X(MOD, 2, 1, machine_mod(a, b))                                                                                    \
    X(CLAMP, 3, 1, (b > c ? NAN : a < b ? b : a > c ? c : a))

/* `r` is a register and `k` the instruction's operand. */
typedef enum {
#define X(name, arguments, checked, meaning) OP_##name,
    PURE_OPERATIONS(X)
#undef X
        OP_NUMBER,  /* r[to] = k */
    OP_DERIVED,     /* r[to] = number k of those that the run derives from its parameters */
    OP_LOAD,        /* r[to] = resource k */
    OP_PREV,        /* r[to] = resource k before this instant; stops if it had no value */
    OP_LOCAL,       /* r[to] = local `operand` */
    OP_TIME,        /* r[to] = now */
    OP_DT,          /* r[to] = microseconds to the end of clock k's step */
    OP_JUMP,        /* to instruction `operand` */
    OP_JUMP_UNLESS, /* likewise, if r[a] is 0 */
    OP_SERVICE,     /* r[to] = service c, given k and the b registers from r[a] */
    OP_EXECUTE,     /* a module, rule set or query, from the b registers from r[a] to the c from r[to] */
    OP_VALID,       /* stops unless r[a] is finite, as the new value of resource k */
    OP_RANGE,       /* likewise, unless it lies between the next two operands */
    OP_WRITE,       /* resource k = r[a], until the next write */
    OP_WRITE_NOTED, /* likewise, for one that is recorded or has trails */
    OP_SET_LOCAL,   /* local `operand` = r[a] */
    OP_RESULT,      /* result = r[a] */
    OP_DELAY,       /* delay = r[a] */
    OP_RAN,         /* marks the process as having run at this instant */
} Operation;

/* Whether its result jumps: the comparisons and the roundings. */
static inline bool operation_is_switch(Operation operation) {
    return (operation >= OP_LESS && operation <= OP_ROUND) || operation == OP_MOD || operation == OP_MOD_COUNT;
}

typedef enum {
    /* These need no run, and so can be folded. */
    SERVICE_CURVE,        /* k is a Curve */
    SERVICE_SURFACE,      /* k is a Surface */
    SERVICE_LOOKUP,       /* x and then k points */
    SERVICE_MAP,          /* k is a Curve whose `y` the argument indexes */
    SERVICE_DATE_PART,    /* k is a DatePart */
    SERVICE_SHIFT_DATE,   /* a date plus microseconds */
    SERVICE_SHIFT_MONTHS, /* a date plus months: calendar ones if they are whole */
    SERVICE_CHAIN,        /* k is a chain_operand() */
    SERVICE_FAIL,         /* k is the cause */
    SERVICE_CALL,         /* k is a ModelFunction, which does need the run for the shapes that it has made */
    SERVICE_FIRST_IMPURE,

    SERVICE_ELAPSED = SERVICE_FIRST_IMPURE,
    SERVICE_SUM,          /* k is the Ids of resources */
    SERVICE_DRAW,         /* k is a draw_operand() */
    SERVICE_LAG,          /* k is a trail */
    SERVICE_TOTAL,        /* k is a trail; in value * microseconds */
    SERVICE_SHARE,        /* k is a trail */
    SERVICE_SUMMARY,      /* k is a trail: its mean, lowest or highest; the argument is a staged value, or NaN */
    SERVICE_TRANSIT,      /* k is a transit; the argument is its staged input, or NaN */
    SERVICE_RESTART,      /* k is a trail that reaches back to the last activation */
    SERVICE_DELAY,        /* checks and rounds microseconds; k is 1 if they may be 0 */
    SERVICE_DELAY_MONTHS, /* the same from months */
    SERVICE_EXECUTE,      /* k is a step, whose executor runs with the arguments as its `in`, and has no `out` */
    SERVICE_WRITE,        /* resource k, whatever its supply */
    SERVICE_WRITE_SHARED,
    SERVICE_WRITE_SIDE, /* an `also` output, which may be NaN */

    /* These stand for other instructions where a rate is worked out again. */
    SERVICE_HELD,         /* k is one of the rate's held values */
    SERVICE_STEP_LENGTH,  /* microseconds from the stock's last tick to its next */
    SERVICE_DRAW_OF_TICK, /* k is a draw_operand() */
    SERVICE_COUNT
} ServiceId;

static inline bool service_takes_pointer(ServiceId service) {
    return service == SERVICE_CURVE || service == SERVICE_SURFACE || service == SERVICE_MAP ||
           service == SERVICE_CALL || service == SERVICE_FAIL || service == SERVICE_SUM || service == SERVICE_EXECUTE;
}

/* The operands of OP_EXECUTE: a module with the index of its state, or NULL with a step; and the clock of `dt`, or
 * NO_ID. */
enum { EXECUTE_MODULE, EXECUTE_WITH, EXECUTE_CLOCK, EXECUTE_OPERANDS };

typedef enum { DATE_YEAR, DATE_MONTH, DATE_DAY, DATE_HOUR, DATE_DOY } DatePart;

enum { PROGRAM_MOST_REGISTERS = 4096, PROGRAM_NO_PART = UINT16_MAX, PROGRAM_STOP = -1, PROGRAM_NO_DELAY = -1 };

typedef struct {
    uint16_t operation;
    uint16_t part; /* the formula that it belongs to, for messages */
    uint16_t to, a, b, c;
    uint32_t operand;
} Instruction;

typedef struct Shape {
    const Instruction *instructions;
    uint32_t count, register_count;
    uint32_t index; /* among the plan's shapes, or NO_ID for one that was made later */
} Shape;

/* For folding constants. A result that is not finite means a fault. */
double operation_apply(Operation operation, double a, double b, double c);
double service_apply(ServiceId service, Operand operand, const double *arguments);
/* The cause of such a fault, to free(). */
char *operation_fault(Operation operation, double a, double b);
char *service_fault(ServiceId service, Operand operand, double a, double b);
char *range_fault(const Resource *resource, double value);

#endif
