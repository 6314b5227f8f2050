/* The part of a plan that describes its adaptive stocks. A value *moves* if it changes between instants: an adaptive
 * stock does, and so does a plain formula that reads the time or another value that moves. */
#ifndef KERNEL_SOLVER_SYSTEM_H
#define KERNEL_SOLVER_SYSTEM_H

#include "kernel/plan.h"

/* What the solver must know of an instruction. */
typedef enum {
    ROLE_NONE,
    ROLE_SWITCH,      /* its result jumps as a stock moves */
    ROLE_TIME_SWITCH, /* its result jumps as time passes */
    ROLE_BEND,        /* its result bends as time passes, perhaps around a pulse that a long step would miss */
    ROLE_STEP,        /* the length of the step that turns a rate into a gain */
} Role;

/* A formula, a rate or a condition, as the solver evaluates it. */
typedef struct {
    Program program;
    const uint8_t *roles; /* a Role for each instruction */
    uint32_t process;
    uint32_t condition; /* that it is, or that stands for its rate; NO_ID for a formula */
} Equation;

typedef struct {
    const Equation *items;
    uint32_t count;
} Equations;

typedef struct {
    uint32_t resource;
    double tolerance;
    Ids terms; /* the flows of its rate's terms, in a plan that splits rates */
} SolvedStock;

/* How rows are read: added up with each holding through its step, or joined by straight lines; or for an extreme. */
typedef enum { SAMPLE_STEPS, SAMPLE_LINES, SAMPLE_LOWEST, SAMPLE_HIGHEST } SampleUse;

/* A value that moves, and a reader that sees only its rows. See samples.h. */
typedef struct {
    uint32_t resource;
    uint32_t process; /* a reader that sees the value at its own ticks too; or NO_ID */
    SampleUse use;
    bool is_criterion;
    double window;                      /* in microseconds; 0 for the whole run */
    uint64_t key;                       /* tells it from the others, in any version of the model */
    const char *reader, *course, *cure; /* for the failure */
    Location where;
} SolvedSample;

/* Stocks that bear on each other, or on one condition, and so are solved together. */
typedef struct {
    const SolvedStock *stocks; /* neighbours stand near each other */
    uint32_t count;
    uint32_t band;        /* a rate reads no stock that stands further than this from its own */
    Equations equations;  /* the formulas that the rates read, each after its inputs, and then the rates */
    Equations thresholds; /* the formulas that the conditions read */
    Equations conditions;
    Ids inputs;          /* what all these read and does not move */
    Ids recalled;        /* the resources whose past the conditions read */
    double period;       /* the shortest step of the stocks, in microseconds */
    double longest_step; /* of the solver; 0 for no limit */
    bool has_switches;   /* an equation has a switch or a bend */
    bool reads_past;     /* a rate or a condition reads the past, chance or `dt` */
    const SolvedSample *samples;
    uint32_t sample_count;
    Equations sampled; /* the formulas that give the samples, each after its inputs */
    Ids sample_inputs; /* what those read and does not move */
} System;

/* At which instants, besides its ticks, a formula that moves is worked out. */
typedef enum {
    SHOWN_AT_CROSSINGS, /* it moves with the time alone, and nothing that follows reads it */
    SHOWN_ALWAYS,
    SHOWN_SURELY, /* a system reads it, so the run fails if it has no result */
} Shown;

typedef struct Solving {
    const System *systems;
    uint32_t count;
    Ids moving;           /* the processes of the formulas that move, each after its inputs */
    const uint8_t *shown; /* a Shown for each of those */
} Solving;

#endif
