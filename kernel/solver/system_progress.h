/* How far each system of a run has been solved. Only solver.c, instants.c and saving.c know this. */
#ifndef KERNEL_SOLVER_SYSTEM_PROGRESS_H
#define KERNEL_SOLVER_SYSTEM_PROGRESS_H

#include "kernel/solver/gains.h"
#include "kernel/solver/samples.h"
#include "kernel/solver/solver.h"

/* A system in a run. */
typedef struct {
    Course course;
    bool is_anchored;  /* or else it has only its amounts, and is anchored at the next instant */
    Time searched;     /* up to here it has been solved, and has no crossing but `crossing` */
    Time crossing;     /* or TIME_NEVER */
    double *inputs;    /* as they were at the anchor */
    uint64_t watchers; /* likewise */
    Time known_at;     /* the time of `amounts` */
    double *amounts;   /* by stock, as the solver has them */
    double *shown;     /* and as the model sees them */
    bool ticks, is_called;
    uint32_t crossings;
    SampleWatch samples; /* if the system has any */
} SystemProgress;

typedef struct {
    uint32_t resource, process;
    Cell cell;
} BorrowedCell;

typedef struct {
    uint32_t system, stock;
} StockPlace;

typedef struct Solver {
    SystemProgress *systems;
    uint32_t count;
    StockPlace *places; /* by resource */
    double *values, *sizes, *sampled;
    Queue behind;                /* the systems, by how far they have come */
    LIST(BorrowedCell) borrowed; /* the cells that are to be put back after this instant */
    GainsListener *listener;
    void *context;
    TermSum *sums;
} Solver;

const Process *solver_rate_process(const Plan *plan, uint32_t stock);
bool solver_can_step(const SystemProgress *progress);
void solver_repeat_step(const Solver *solver, SystemProgress *progress);
void solver_enter_gain(Run *run, const SystemProgress *progress, uint32_t stock);
/* True if any has changed. */
bool solver_take_inputs(const Run *run, SystemProgress *progress);
void solver_begin_course(SystemProgress *progress, Time anchor);

#endif
