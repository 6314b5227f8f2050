/* The analysis's side of the board: hands trials out, and gathers their outcomes. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "engine/trials/board.h"
#include "engine/trials/log.h"
#include "engine/trials/private.h"

enum { LOOK_NANOSECONDS = 100000000, NANOSECONDS_PER_SECOND = 1000000000, MOST_VALUES_SHOWN = 8 };

/* As much of a batch as the board holds. */
typedef struct {
    Trials *trials;
    Trial *items;
    double *numbers; /* `width` for each */
    size_t width;
    uint32_t count, waiting;
    uint32_t first_waiting;
} Round;

void trials_connect(Trials *trials, const EngineHost *host, TrialBoard *board, TrialLog *log) {
    trials->host = host;
    trials->board = board;
    trials->log = log;
}

bool trials_asked_a_source(const Trials *trials) { return trials->asked_a_source; }

const TrialTally *trials_tally(const Trials *trials) { return &trials->tally; }

void trials_expect(Trials *trials, uint64_t runs) {
    Share share = trials->options->share;
    trials->board->expected = share.count ? (runs + share.count - 1 - share.index) / share.count : runs;
}

static void take_outcome(Round *round, uint32_t index, LoggedTrial outcome) {
    Trial *trial = &round->items[index];
    trial->state = outcome.state;
    if (outcome.state == TRIAL_FINISHED)
        memcpy(round->numbers + index * round->width, outcome.bytes, outcome.size);
    else
        trial->cause = arena_text(round->trials->outcomes, outcome.bytes, outcome.size);
    round->trials->asked_a_source |= outcome.asked_a_source;
}

static void fill_slot(TrialBoard *board, uint32_t index, const Trial *trial) {
    TrialSlot *slot = board_slot(board, index);
    *slot = (TrialSlot){trial->situation, trial->replicate, .has_uniforms = trial->uniforms != NULL};
    for (uint32_t i = 0; i < board->value_count; i++)
        slot->numbers[i] = trial->values ? trial->values[i] : NAN;
    if (trial->uniforms)
        memcpy(slot->numbers + board->value_count, trial->uniforms, board->draw_count * sizeof(double));
    atomic_store_explicit(&board->holders[index], SLOT_WAITING, memory_order_release);
}

static void hand_out(Round *round) {
    Trials *trials = round->trials;
    TrialBoard *board = trials->board;
    Share share = trials->options->share;
    for (uint32_t i = 0; i < round->count; i++) {
        uint64_t serial = trials->tally.runs + i;
        LoggedTrial logged;
        if (share.count && serial % share.count != share.index) {
            round->items[i].state = TRIAL_ELSEWHERE;
        } else if (trials->log && trial_log_find(trials->log, serial, &logged) &&
                   !(share.count && logged.asked_a_source) &&
                   (logged.state != TRIAL_FINISHED || logged.size == round->width * sizeof(double))) {
            if (logged.asked_a_source && !trials->asked_a_source)
                host_warn(trials->host,
                          "the shards' runs used what a database answered when they ran, and it is not asked again\n"
                          "  if it has changed since, give this command once more");
            take_outcome(round, i, logged);
            board->ended++;
        } else {
            fill_slot(board, i, &round->items[i]);
            round->waiting++;
        }
    }
    board->count = round->count;
    for (uint32_t i = 0; i < MIN(round->waiting, board->jobs); i++)
        sem_post(&board->work);
}

static void gather_slot(Round *round, uint32_t index) {
    Trials *trials = round->trials;
    TrialSlot *slot = board_slot(trials->board, index);
    const char *bytes = (const char *)board_outcome(trials->board, slot);
    LoggedTrial outcome = {slot->state, slot->asked_a_source, bytes,
                           slot->state == TRIAL_FINISHED ? round->width * sizeof(double)
                                                         : strnlen(bytes, BOARD_CAUSE_SIZE)};
    take_outcome(round, index, outcome);
    /* The database may have changed by the time that the analysis goes on, so such a trial is then run again. */
    if (trials->log && (!outcome.asked_a_source || trials->options->share.count))
        trial_log_add(trials->log, trials->tally.runs + index, outcome);
    atomic_store_explicit(&trials->board->holders[index], SLOT_UNUSED, memory_order_relaxed);
    round->waiting--;
}

static void gather(Round *round) {
    TrialBoard *board = round->trials->board;
    uint32_t before = round->waiting;
    for (uint32_t i = round->first_waiting; i < round->count; i++) {
        if (board->holders[i] == SLOT_ENDED)
            gather_slot(round, i);
        round->first_waiting += i == round->first_waiting && board->holders[i] == SLOT_UNUSED;
    }
    board->ended += before - round->waiting;
}

static void wait_a_moment(TrialBoard *board) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + LOOK_NANOSECONDS) / NANOSECONDS_PER_SECOND;
    until.tv_nsec = (until.tv_nsec + LOOK_NANOSECONDS) % NANOSECONDS_PER_SECOND;
    sem_clockwait(&board->done, CLOCK_MONOTONIC, &until);
}

static situ_status run_round(Round *round) {
    Trials *trials = round->trials;
    hand_out(round);
    do {
        if (round->waiting)
            wait_a_moment(trials->board);
        gather(round);
        if (host_is_interrupted(trials->host))
            return SITU_INTERRUPTED;
        if (trials->board->halted || (trials->log && !trial_log_save(trials->log, false)))
            return SITU_FAILED;
    } while (round->waiting);
    return SITU_OK;
}

/* Such as "dam=low, head=3.25, replicate 4: the cause". */
static const char *describe(Trials *trials, const Trial *trial) {
    const TrialSpace *space = &trials->space;
    g_autoptr(GString) text = g_string_new(space->situations[trial->situation].name);
    g_auto(GStrv) settings = trials_settings(trials, trial->situation, trial->values);
    for (size_t i = 0; settings[i] && i <= MOST_VALUES_SHOWN; i++)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", i < MOST_VALUES_SHOWN ? settings[i] : "...");
    if (trial->replicate || !text->len)
        g_string_append_printf(text, "%sreplicate %u", text->len ? ", " : "", trial->replicate);
    return arena_printf(trials->arena, "%s: %s", text->str, trial->cause);
}

static void tally(Trials *trials, const Trial *trial) {
    TrialTally *all = &trials->tally;
    all->runs++;
    if (trial->state == TRIAL_FAILED && all->failed++ == 0)
        all->first_failure = describe(trials, trial);
    if (trial->state == TRIAL_PAUSED && all->paused++ == 0)
        all->first_pause = describe(trials, trial);
}

situ_status trials_run(Trials *trials, Trial *batch, size_t count, TrialExtras extras) {
    const TrialOutputs *outputs = &trials->space.outputs;
    size_t width = (size_t)outputs->count + outputs->extra_counts[extras];
    arena_clear(trials->outcomes);
    double *numbers = ARENA_NEW(trials->outcomes, double, count *width + 1);
    for (size_t i = 0; i < count * width; i++)
        numbers[i] = NAN;
    for (size_t i = 0; i < count; i++) {
        batch[i].cause = NULL;
        batch[i].outputs = numbers + i * width;
        batch[i].extras = extras == EXTRAS_NONE ? NULL : batch[i].outputs + outputs->count;
    }
    uint32_t room = board_divide(trials->board, &trials->space, extras);
    for (size_t done = 0; done < count; done += room) {
        Round round = {trials, batch + done, numbers + done * width, width, .count = (uint32_t)MIN(room, count - done)};
        situ_status status = run_round(&round);
        if (status != SITU_OK)
            return status;
        for (uint32_t i = 0; i < round.count; i++)
            tally(trials, &round.items[i]);
    }
    return SITU_OK;
}
