/* What a program sees of a run. Native code is compiled against the text of this very file, so it includes no other
 * header of Situ's. */
#ifndef KERNEL_VM_MACHINE_H
#define KERNEL_VM_MACHINE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* A resource's present. It is valid while `now < until`. */
typedef struct {
    double value;
    double before; /* what `value` was before the instant `stamp` */
    int64_t stamp, until;
} Cell;

typedef union Operand {
    double number;
    uint32_t index;
    const void *pointer;
} Operand;

typedef struct {
    const Operand *operands;
    uint32_t process;
    uint32_t root; /* on a tape: the process that was due, for whose sake this one runs here */
} Task;

typedef struct Machine Machine;

/* Gives NaN to stop the program. */
typedef double Service(Machine *machine, Operand operand, const double *arguments);

struct Machine {
    Cell *cells;
    int64_t now;
    int64_t *last_run;        /* by process */
    const int64_t *step_ends; /* by clock: where `dt` ends */
    uint32_t *written;        /* the resources written at this instant that are recorded or have trails */
    size_t written_count;
    uint32_t process;
    double *locals;
    double result; /* a condition's or a probe's value, or a track's next step */
    double delay;  /* in microseconds; infinite for `never` */
    Service *const *services;
    int (*execute)(Machine *machine, const Operand *operands, const double *in, double *out); /* 0 stops the program */
    uint32_t fault_at; /* the instruction at which a program stopped, and its first two arguments */
    double fault_a, fault_b;
    const double *derived;                    /* the numbers that come of the run's parameters */
    char *resource_states, *condition_states; /* the run's, in which packed tasks have places */
};

/* Runs programs of one shape. Returns how many finished: the next one stopped. */
typedef size_t Native(Machine *machine, const Task *tasks, size_t count);

static inline double cell_prev(const Cell *cell, int64_t now) {
    return cell->stamp == now ? cell->before : cell->value;
}

/* True for the instant's first write. */
static inline int cell_write(Cell *cell, int64_t now, double value, int64_t until) {
    int first = cell->stamp != now;
    if (first) {
        cell->before = cell->value;
        cell->stamp = now;
    }
    cell->value = value;
    cell->until = until;
    return first;
}

#define LONGEST_SPAN 3.2e18 /* microseconds: a hundred thousand years */

/* Rounds microseconds. NaN if they are no delay. */
static inline double machine_delay(double micros, uint32_t may_be_zero) {
    if (micros >= 1)
        return micros < LONGEST_SPAN ? (double)(int64_t)(micros + 0.5) : INFINITY;
    return micros > 0 ? 1 : micros == 0 && may_be_zero ? 0 : NAN;
}

/* With the divisor's sign. */
static inline double machine_mod_slowly(double a, double b) {
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static inline int machine_is_count(double a) { return a >= 0 && a < 0x1p32 && a == (double)(uint32_t)a; }

/* `b` is a positive count. If `a` is one too it takes an exact path, since fmod() is slow. */
static inline double machine_mod_count(double a, double b) {
    return RARELY(!machine_is_count(a)) ? machine_mod_slowly(a, b) : (uint32_t)a % (uint32_t)b;
}

static inline double machine_mod(double a, double b) {
    return b > 0 && machine_is_count(b) ? machine_mod_count(a, b) : machine_mod_slowly(a, b);
}

#endif
