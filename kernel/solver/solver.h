/* Adaptive stocks in a run: their courses between instants, and their amounts at each one.
 *
 * At an instant that is not its tick, an adaptive stock shows its present amount, and so does each formula that moves.
 * Afterwards their cells are put back, so they gain no row, and `prev` and windows see their ticks alone. */
#ifndef KERNEL_SOLVER_SOLVER_H
#define KERNEL_SOLVER_SOLVER_H

#include "kernel/solver/course.h"

/* It fails the run if the library is missing. */
void solver_open(Run *run);
void solver_close(Run *run);

/* Solves as far as `until` or `next`, whichever is first. A crossing before that becomes the next instant. False after
 * failing the run. */
bool solver_advance(Run *run, Time *next, Time until);
/* The stages of an instant: before anything takes effect, and just before it is settled. */
bool solver_open_instant(Run *run);
Outcome solver_close_instant(Run *run);
/* Before the run stops between instants: enters what each stock has gained in its step so far. */
void solver_pause(Run *run);
/* Before rates are worked out again: the past that they read may have changed. */
void solver_note_rates(Run *run);

enum { SOLVED_NOT, SOLVED_ANCHORED, SOLVED_LOOSE /* it is to be anchored at the next instant */ };

/* What a snapshot keeps of an adaptive stock. */
typedef struct {
    uint64_t state;
    Time anchor;
    Bearing anchored;
    double amount; /* at the snapshot's time */
} SolvedRecord;

SolvedRecord solver_record(const Run *run, uint32_t stock);
void solver_restore(Run *run, uint32_t stock, SolvedRecord record);
/* The first stock of a system also keeps the tallies of samples.h. To free(); NULL if there are none. */
uint64_t *solver_save_samples(const Run *run, uint32_t stock, size_t *size);
void solver_restore_samples(Run *run, uint32_t stock, const char *bytes, size_t size);
/* Once all else is restored. A changed model keeps a course if it gives the same bits, and otherwise starts a new one
 * from the present amounts. `is_set` may be NULL. */
void solver_resume(Run *run, const bool *is_set);

#endif
