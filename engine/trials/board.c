#include "engine/trials/board.h"

enum { LEAST_ROOM = 2 << 20, LEAST_SLOTS_PER_JOB = 4 };

static size_t slot_size(const TrialSpace *space, TrialExtras extras) {
    size_t outcome = ((size_t)space->outputs.count + space->outputs.extra_counts[extras]) * sizeof(double);
    return sizeof(TrialSlot) + ((size_t)space->varied_count + space->draw_count) * sizeof(double) +
           MAX(outcome, BOARD_CAUSE_SIZE);
}

size_t board_size(const TrialSpace *space, uint32_t jobs) {
    size_t room = LEAST_ROOM;
    for (int extras = 0; extras < EXTRAS_KINDS; extras++)
        room = MAX(room, slot_size(space, (TrialExtras)extras) * jobs * LEAST_SLOTS_PER_JOB);
    return sizeof(TrialBoard) + room;
}

TrialBoard *board_open(void *memory, const TrialSpace *space, uint32_t jobs) {
    TrialBoard *board = memory;
    sem_init(&board->work, true, 0);
    sem_init(&board->done, true, 0);
    board->jobs = jobs;
    board->value_count = space->varied_count;
    board->draw_count = space->draw_count;
    board->room = board_size(space, jobs) - sizeof *board;
    return board;
}

void board_halt(TrialBoard *board) {
    if (atomic_exchange(&board->halted, true))
        return;
    for (uint32_t i = 0; i < board->jobs; i++)
        sem_post(&board->work);
    sem_post(&board->done);
}

uint32_t board_divide(TrialBoard *board, const TrialSpace *space, TrialExtras extras) {
    board->extras = extras;
    board->slot_size = slot_size(space, extras);
    return (uint32_t)MIN(board->room / board->slot_size, BOARD_MOST_SLOTS);
}

static void end_slot(TrialBoard *board, uint32_t index, TrialState state, const char *cause) {
    TrialSlot *slot = board_slot(board, index);
    char *text = (char *)board_outcome(board, slot);
    const char *whole = NULL;
    slot->state = state;
    if (cause && g_strlcpy(text, cause, BOARD_CAUSE_SIZE) >= BOARD_CAUSE_SIZE && !g_utf8_validate(text, -1, &whole))
        text[whole - text] = '\0';
    board->holders[index] = SLOT_ENDED;
}

/* For each job. A search cannot tell how long it will be, but is seldom shorter than this. */
static uint64_t count_later_runs(const TrialBoard *board) {
    enum { SHORT_SEARCH = 200 };
    uint64_t expected = board->expected ? board->expected : SHORT_SEARCH, ended = board->ended;
    return expected > ended ? (expected - ended) / board->jobs : 0;
}

static bool run_slot(TrialBoard *board, TrialRunner *runner, uint32_t index) {
    TrialSlot *slot = board_slot(board, index);
    Trial trial = {slot->situation, slot->replicate, slot->numbers,
                   .uniforms = slot->has_uniforms ? slot->numbers + board->value_count : NULL,
                   .later_runs = count_later_runs(board)};
    TrialEnd end;
    if (!trial_runner_run(runner, &trial, board->extras, board_outcome(board, slot), &end))
        return false;
    slot->asked_a_source = end.asked_a_source;
    end_slot(board, index, end.state, end.cause);
    g_free(end.cause);
    return true;
}

/* Each job begins at its own part of the batch, since neighbouring trials often run on the same load of the model. */
static bool run_waiting(TrialBoard *board, TrialRunner *runner, const EngineHost *host, int job) {
    uint32_t count = board->count, first = (uint32_t)(job - 1) * count / board->jobs;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (first + i) % count;
        if (board->holders[index] != SLOT_WAITING ||
            !atomic_compare_exchange_strong(&board->holders[index], &(int){SLOT_WAITING}, job))
            continue;
        if (board->halted || host_is_interrupted(host) || !run_slot(board, runner, index))
            return false;
    }
    return true;
}

void board_serve(TrialBoard *board, const Trials *trials, const EngineHost *host, int job) {
    TrialRunner *runner = trial_runner_new(trials, host);
    while (!board->halted && run_waiting(board, runner, host, job)) {
        sem_post(&board->done);
        sem_wait(&board->work);
    }
    trial_runner_free(runner);
}

bool board_fail_job(TrialBoard *board, int job, const char *cause) {
    for (uint32_t i = 0; i < BOARD_MOST_SLOTS; i++) {
        if (board->holders[i] == job) {
            end_slot(board, i, TRIAL_FAILED, cause);
            return true;
        }
    }
    return false;
}
