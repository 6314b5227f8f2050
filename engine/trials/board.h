/* The board: the memory through which an analysis hands trials to its jobs, be they processes or threads. Each trial
 * has a slot. A job marks a slot as its own while it runs it, so the trial at which a job crashed is known. */
#ifndef ENGINE_TRIALS_BOARD_H
#define ENGINE_TRIALS_BOARD_H

#include <semaphore.h>

#include "engine/trials/runner.h"

enum { BOARD_MOST_SLOTS = 4096, BOARD_CAUSE_SIZE = 512 };
/* Any other holder is the job of that number, from 1. */
enum { SLOT_UNUSED = 0, SLOT_WAITING = -1, SLOT_ENDED = -2 };

typedef struct {
    uint32_t situation, replicate;
    TrialState state;
    bool has_uniforms, asked_a_source;
    double numbers[]; /* the values, the uniform numbers, and then the outputs and extras or else the cause */
} TrialSlot;

struct TrialBoard {
    sem_t work, done; /* wake a job, and the analysis */
    atomic_bool halted;
    atomic_uint_fast64_t ended, expected; /* runs of the whole analysis; `expected` is 0 if it cannot tell */
    uint32_t jobs, value_count, draw_count;
    size_t room; /* in bytes, for the slots */

    /* Of the batch at hand. */
    atomic_uint count;
    TrialExtras extras;
    size_t slot_size;
    atomic_int holders[BOARD_MOST_SLOTS];
    double slots[];
};

size_t board_size(const TrialSpace *space, uint32_t jobs);
/* Makes a board in that much zeroed memory. It holds nothing that has to be freed. */
TrialBoard *board_open(void *memory, const TrialSpace *space, uint32_t jobs);
/* Has the analysis and all jobs end soon. */
void board_halt(TrialBoard *board);

/* For the analysis, while no slot is in use: makes room for such trials, and gives how many fit. */
uint32_t board_divide(TrialBoard *board, const TrialSpace *space, TrialExtras extras);
static inline TrialSlot *board_slot(TrialBoard *board, uint32_t index) {
    return (TrialSlot *)(void *)((char *)board->slots + index * board->slot_size);
}
static inline double *board_outcome(const TrialBoard *board, TrialSlot *slot) {
    return slot->numbers + board->value_count + board->draw_count;
}

/* Does the work of a job, until the board is halted or the host interrupts. */
void board_serve(TrialBoard *board, const Trials *trials, const EngineHost *host, int job);
/* Fails the trial at which a job was cut off. False if it was at none. */
bool board_fail_job(TrialBoard *board, int job, const char *cause);

#endif
