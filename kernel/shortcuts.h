/* The inside of a plan's shortcuts.
 *
 * A tape is the order in which the general scheduler would serve one set of due clocks, written down once. It runs what
 * it can prove ready in batches of one shape, and hands whatever else to the general scheduler, one input or process at
 * a time. It does exactly what that would have done, in the same order. */
#ifndef KERNEL_SHORTCUTS_H
#define KERNEL_SHORTCUTS_H

#include "kernel/state.h"

typedef enum {
    CUE_RUN,      /* its inputs are ready */
    CUE_NEED,     /* makes the resource in the task's `process` ready */
    CUE_ACTIVATE, /* through the general scheduler */
} CueKind;

typedef struct {
    const Shape *shape;
    Native *const *native; /* where the shape's native code will be */
    CueKind kind;
    uint32_t batch; /* how many tasks from this one on can run in one call */
    uint32_t user;  /* the process for which a resource is needed, or NO_ID */
} Cue;

/* The tasks before `end` make a condition's inputs ready for the instant's first scan. */
typedef struct {
    uint32_t condition;
    int64_t turn;
    size_t end;
} TapeTest;

struct Tape {
    Tape *next; /* in its bucket */
    IdList clocks;
    unsigned sightings;
    bool built;
    LIST(Task) tasks;
    LIST(Cue) cues;
    LIST(TapeTest) tests;
    IdList awaited;   /* the conditions that it calls for on which initiators wait */
    IdList assumed;   /* resources that stay ready for good once they are */
    uint64_t sure_in; /* the last run in which they were seen to be */
};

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

    NativeCompiler compiler;
    Use *uses;       /* by shape */
    Native **native; /* by shape */
    char *source;
    uint64_t work, compile_cost; /* in VM instructions */
    bool looked_in_cache, settled;
};

void shortcuts_lend(Shortcuts *shortcuts, Run *run);
void tape_build(Shortcuts *shortcuts, const Run *run, Tape *tape);

/* codegen.c: the C source of the plan's shapes, to free(). */
#define CODEGEN_SYMBOL "situ_native"
char *codegen_source(const Plan *plan, const Use *uses);

#endif
