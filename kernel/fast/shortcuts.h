/* The inside of a plan's shortcuts.
 *
 * A tape is the order in which the general scheduler would serve one set of due clocks, written down once. It runs what
 * it can prove ready in batches of one shape, and hands whatever else to the general scheduler, one input or process at
 * a time. It does exactly what that would have done, in the same order. */
#ifndef KERNEL_FAST_SHORTCUTS_H
#define KERNEL_FAST_SHORTCUTS_H

#include "kernel/fast/packing.h"

typedef enum {
    CUE_RUN,      /* its inputs are ready */
    CUE_NEED,     /* makes the resource in the task's `process` ready */
    CUE_ACTIVATE, /* through the general scheduler */
} CueKind;

typedef struct {
    const Shape *shape;
    Native *const *native; /* where the shape's native code will be */
    CueKind kind;
    uint32_t batch;         /* how many tasks from this one on can run in one call */
    bool is_ready_if_valid; /* the resource that is needed waits for no process or test that is due */
    uint32_t user;          /* the process for which a resource is needed, or NO_ID */
    /* The series of packed tasks that stands for this task and the next ones, or NULL. */
    const PackedTask *packed;
    uint32_t packed_count;
} Cue;

/* The tasks before `end` make a condition's inputs ready for the instant's first scan. */
typedef struct {
    uint32_t condition;
    int64_t turn;
    size_t end;
    /* If it is packed: its first task, the one that makes the test, and the first test that is not in its series. */
    const PackedTask *packed, *last_packed;
    size_t series_end;
} TapeTest;

/* A value whose change calls for a rate to be worked out again. */
typedef struct {
    uint32_t resource, condition;
} RateInput;

struct Tape {
    Tape *next; /* in its bucket */
    IdList clocks;
    unsigned sightings;
    bool built;
    LIST(Task) tasks;
    LIST(Cue) cues;
    LIST(TapeTest) tests;
    IdList awaited; /* the conditions that it calls for on which initiators wait, and those of most rates */
    LIST(RateInput) rate_inputs; /* of the rates that it calls for only if one has changed: see Rate.changing */
    IdList assumed;              /* resources that stay ready for good once they are */
    uint64_t sure_in;            /* the last run in which they were seen to be */
    char *packed_tasks;          /* NULL until it is packed */
    Operand *packed_operands;

    /* A short tape that is played in lockstep may be compiled as one function, which gives how many tasks it has done.
     * If a program has stopped, it adds one more than their whole number to that. */
    Native *native;
    uint64_t size;     /* in VM instructions; 0 if it is not to be compiled */
    uint64_t instants; /* that it has served in lockstep while it had a `size` */
    bool looked_in_cache;
};

/* What a stock's step needs of the plan, in less memory. */
typedef struct {
    uint32_t stock, flow;
    double low, high; /* NaN if its step has more to do than to add */
    bool is_noted;    /* the instant lists its rows */
} PlainStock;

/* Where a resource's values are kept, in less memory than the plan takes. */
typedef struct {
    bool is_recorded;
    uint32_t trail; /* its only one, if that is plain: see trail_is_plain() */
} ResourceKeeping;

#define KEEPING_IN_NONE NO_ID
#define KEEPING_IN_ANY (NO_ID - 1)

/* How a shape is run, and so what code it is worth: none, a function for one task, or one with a loop. */
typedef enum { USE_RARE, USE_ALONE, USE_IN_BATCHES } Use;

enum { TAPE_BUCKETS = 4096 };

struct Shortcuts {
    const Plan *plan;
    uint64_t runs;

    Tape *buckets[TAPE_BUCKETS];
    size_t tape_room; /* tasks and keys that may still be stored */
    /* While a tape is built, its number marks what it has been through. */
    uint32_t builds, *process_marks, *resource_marks;
    Relays relays;
    PlainStock **stocks;       /* by clock, like its `stocks` */
    ResourceKeeping *keepings; /* by resource */

    NativeCompiler compiler;
    Use *uses;                      /* by shape */
    Native **native;                /* by shape */
    Packing *packings;              /* by shape, from when the source is written */
    struct PlainStep **plain_steps; /* by process, for tracks; NULL until there is native code */
    bool has_packed_code;
    char *source;
    uint64_t work, compile_cost; /* in VM instructions */
    bool looked_in_cache, settled;
};

void shortcuts_lend(Shortcuts *shortcuts, Run *run);
/* Counts a stretch of instants in lockstep, with this period, and compiles their tape if that is worth while. */
void native_consider_tape(Run *run, Tape *tape, uint64_t instants, Time period);
void tape_build(Shortcuts *shortcuts, const Run *run, Tape *tape);
/* In place of tape_choose(), for an instant with the same due clocks as the last one, which had this tape. */
void tape_begin(Run *run, const Tape *tape);
/* Goes on as tape_play() would, after the tape's own code has given a count that is not the whole. */
Outcome tape_play_rest(Run *run);

/* writing.c */
bool stock_advance(Run *run, uint32_t resource);

/* Does what stock_advance() would for each, while no tracer listens. */
static inline bool plain_stocks_advance(Run *run, const PlainStock *stocks, uint32_t count) {
    Machine *machine = &run->machine;
    Cell *cells = machine->cells;
    const Time now = machine->now;
    for (const PlainStock *own = stocks; count; count--, own++) {
        Cell *cell = &cells[own->stock];
        double amount = cell->value + cells[own->flow].value;
        if (RARELY(!(amount >= own->low && amount <= own->high) || cell->stamp == now)) {
            if (!stock_advance(run, own->stock))
                return false;
            continue;
        }
        cell_write_first(cell, (CellTimes){now, TIME_NEVER}, amount);
        if (own->is_noted)
            machine->written[machine->written_count++] = own->stock;
    }
    return true;
}

/* After the last process of an instant that has a tape. */
void tape_call_rates(Run *run);

/* codegen.c: C source, to free(). Its symbol is an array: for a plan, a Native for each shape and then a PackedCode for
 * each, any of which may be NULL; for a tape, its Native. */
#define CODEGEN_SYMBOL "situ_native"
typedef union {
    Native *native;
    PackedCode *packed;
} Compiled;
char *codegen_source(const Shortcuts *shortcuts);
char *codegen_tape_source(const Plan *plan, const Tape *tape);
/* Its instructions, or 0 if it cannot be one function. */
uint64_t codegen_tape_size(const Tape *tape);

#endif
