/* Finding the tape for an instant, and playing it. */
#include <string.h>

#include "kernel/fast/shortcuts.h"
#include "kernel/schedule/conditions.h"
#include "kernel/stocks.h"

static size_t sorted_hash(IdList *clocks) {
    size_t hash = 0;
    for (size_t i = 0; i < clocks->count; i++) {
        uint32_t id = clocks->items[i];
        size_t at = i;
        for (; at > 0 && clocks->items[at - 1] > id; at--)
            clocks->items[at] = clocks->items[at - 1];
        clocks->items[at] = id;
        hash += (id + UINT64_C(1)) * (id + UINT64_C(0x9E3779B97F4A7C15)) >> 20;
    }
    return hash % TAPE_BUCKETS;
}

static bool take_room(Shortcuts *shortcuts, size_t size) {
    bool had_room = shortcuts->tape_room > 0;
    shortcuts->tape_room -= size < shortcuts->tape_room ? size : shortcuts->tape_room;
    return had_room;
}

static Tape *find_tape(Shortcuts *shortcuts, IdList *clocks) {
    enum { ROOM_OF_A_KEY = 64 };
    Tape **bucket = &shortcuts->buckets[sorted_hash(clocks)];
    for (Tape *tape = *bucket; tape; tape = tape->next)
        if (tape->clocks.count == clocks->count &&
            memcmp(tape->clocks.items, clocks->items, clocks->count * sizeof(uint32_t)) == 0)
            return tape;
    if (!take_room(shortcuts, ROOM_OF_A_KEY + clocks->count))
        return NULL;
    Tape *tape = memory_new(1, sizeof *tape);
    for (size_t i = 0; i < clocks->count; i++)
        LIST_ADD(tape->clocks) = clocks->items[i];
    tape->next = *bucket;
    return *bucket = tape;
}

/* The scan's queue holds only the next of the tape's tests, since they are in order already. */
static void queue_next_test(Run *run) {
    if (run->tape_test < run->tape->tests.count)
        queue_push(&run->tests, (QueueEntry){run->tape->tests.items[run->tape_test].turn, NO_ID, 0});
}

void tape_begin(Run *run, const Tape *tape) {
    run->tape = tape;
    run->tape_at = run->tape_test = 0;
    run->off_tape = false;
    if (!tape->tests.count && !tape->awaited.count)
        return;
    for (size_t i = 0; i < tape->tests.count; i++)
        run->conditions[tape->tests.items[i].condition].turn = tape->tests.items[i].turn;
    queue_next_test(run);
    conditions_call(run, (Ids){tape->awaited.items, (uint32_t)tape->awaited.count});
}

void tape_call_rates(Run *run) {
    const RateInput *input = run->tape->rate_inputs.items;
    const Cell *cells = run->machine.cells;
    const Time now = run->machine.now;
    bool calls_all = run->first_epoch <= FIRST_INSTANTS_EPOCH || run->last_answer == now;
    for (size_t left = run->tape->rate_inputs.count; left; left--, input++) {
        const Cell *cell = &cells[input->resource];
        if ((cell->value != cell->before && cell->stamp == now) || calls_all)
            condition_call_rate(run, input->condition);
    }
}

void tape_choose(Run *run) {
    enum { MOST_CLOCKS = 256 };
    Shortcuts *shortcuts = run->options.shortcuts;
    if (!shortcuts || run->tracer || run->machine.now < run->answered_until || run->due_clocks.count > MOST_CLOCKS)
        return;
    Tape *tape = find_tape(shortcuts, &run->due_clocks);
    /* A set of clocks that meets only once is not worth a tape. */
    if (tape && !tape->built && ++tape->sightings > 1 && shortcuts->tape_room) {
        tape_build(shortcuts, run, tape);
        take_room(shortcuts, tape->tasks.count);
    }
    if (!tape || !tape->built)
        return;
    if (shortcuts->has_packed_code && !tape->packed_tasks)
        tape_pack(shortcuts->packings, shortcuts->plan, tape);
    if (tape->sure_in != run->number &&
        !readiness_all_ready(run, (Ids){tape->assumed.items, (uint32_t)tape->assumed.count}))
        return;
    tape->sure_in = run->number;
    tape_begin(run, tape);
}

uint32_t tape_next_root(const Run *run) {
    return run->tape_at < run->tape->tasks.count ? run->tape->tasks.items[run->tape_at].root : NO_ID;
}

static Outcome stop_at_task(Run *run) {
    run->machine.process = run->tape->tasks.items[run->tape_at].process;
    const Step *step = run->plan->processes[run->machine.process].steps;
    return program_outcome(run, step->program, step->parts);
}

static size_t interpret(Run *run, const Shape *shape, const Task *tasks, size_t count) {
    for (size_t done = 0; done < count; done++) {
        run->machine.process = tasks[done].process;
        if (!vm_run(run, (Program){shape, tasks[done].operands}))
            return done;
    }
    return count;
}

/* Runs batch after batch, as far as `end`, a cue of another kind or a call for a test. */
static inline Outcome run_batches(Run *run, size_t end) {
    const Task *tasks = run->tape->tasks.items;
    const Cue *cues = run->tape->cues.items;
    size_t at = run->tape_at, tests = run->tests.count, count = 0, done = 0;
    run->initiator = NULL;
    run->step = 0;
    do {
        Native *native = *cues[at].native;
        count = cues[at].batch < end - at ? cues[at].batch : end - at;
        done = native ? native(&run->machine, tasks + at, count) : interpret(run, cues[at].shape, tasks + at, count);
        at += done;
    } while (done == count && at < end && cues[at].kind == CUE_RUN && run->tests.count == tests);
    run->tape_at = at;
    return done == count ? OUTCOME_DONE : stop_at_task(run);
}

/* Plays the next cue, or the batches that it begins, as far as `end`. It stays on one that does not finish. */
static inline Outcome play_cue(Run *run, size_t end) {
    const Task *task = &run->tape->tasks.items[run->tape_at];
    const Cue *cue = &run->tape->cues.items[run->tape_at];
    const Time *last_run = run->machine.last_run;
    Outcome outcome = OUTCOME_DONE;
    if (cue->kind == CUE_NEED) {
        /* If its user ran off the tape, the value may have lapsed since, and nobody asks for another. */
        if (!readiness_is_ready(run, task->process) && (cue->user == NO_ID || last_run[cue->user] != run->machine.now))
            outcome = readiness_gather(run, (Ids){&task->process, 1}, NO_ID);
    } else if (last_run[task->process] == run->machine.now) {
        outcome = OUTCOME_DONE;
    } else if (cue->kind == CUE_ACTIVATE) {
        outcome = readiness_activate(run, task->process, 0, NO_ID, CAUSE_CLOCK);
    } else {
        size_t most = cue->batch < end - run->tape_at ? cue->batch : end - run->tape_at, count = 1;
        while (run->off_tape && count < most && last_run[task[count].process] != run->machine.now)
            count++;
        return run_batches(run, run->off_tape ? run->tape_at + count : end);
    }
    run->tape_at += outcome == OUTCOME_DONE;
    return outcome;
}

/* The first task from the present one on whose root is not before `root`. */
static size_t find_root(const Run *run, uint32_t root) {
    size_t low = run->tape_at, high = run->tape->tasks.count;
    while (root != NO_ID && low < high) {
        size_t middle = (low + high) / 2;
        if (run->tape->tasks.items[middle].root < root)
            low = middle + 1;
        else
            high = middle;
    }
    return high;
}

/* At the first instant, a change of model may have written some cells already. The last step may be short. */
static bool is_as_packed(const Run *run) {
    if (!run->tape->packed_tasks || run->first_epoch <= FIRST_INSTANTS_EPOCH)
        return false;
    for (size_t i = 0; i < run->tape->clocks.count; i++) {
        uint32_t id = run->tape->clocks.items[i];
        const Clock *clock = &run->plan->clocks[id];
        if (!clock->times && !clock->period.months && run->step_ends[id] - run->machine.now != clock->period.micros)
            return false;
    }
    return true;
}

static inline const PackedTask *play_packed(Run *run, const PackedTask *first) {
    Machine *machine = &run->machine;
    return first->code(machine, first, (char *)machine->cells, machine->now, (CellTimes){machine->now, TIME_NEVER},
                       (Carried){UINT32_MAX, 0});
}

/* Does what play_cue() would for as long as all goes as the tape expects, and leaves it the first cue that does not. */
static inline Outcome play_expected(Run *run, size_t end) {
    Machine *machine = &run->machine;
    const Task *first = run->tape->tasks.items, *task = first + run->tape_at, *last = first + end;
    const Cue *cue = run->tape->cues.items + run->tape_at;
    const Time now = machine->now;
    const bool may_use_packed = is_as_packed(run);
    run->initiator = NULL;
    run->step = 0;
    while (task < last) {
        if (cue->is_ready_if_valid && now < machine->cells[task->process].until) {
            task++;
            cue++;
            continue;
        }
        if (cue->packed && may_use_packed && task + cue->packed_count <= last &&
            machine->last_run[task->process] != now) {
            /* If one stops, those that are left run in the tape's own order. */
            run->off_tape = play_packed(run, cue->packed) != NULL;
            if (RARELY(run->off_tape))
                break;
            task += cue->packed_count;
            cue += cue->packed_count;
            continue;
        }
        Native *native = *cue->native;
        size_t count = cue->batch;
        if (!native || task + count > last || machine->last_run[task->process] == now)
            break;
        size_t done = native(machine, task, count);
        task += done;
        cue += done;
        if (RARELY(done != count)) {
            run->tape_at = (size_t)(task - first);
            return stop_at_task(run);
        }
        if (run->tests.count)
            break;
    }
    bool has_played = task > first + run->tape_at;
    run->tape_at = (size_t)(task - first);
    return has_played ? OUTCOME_DONE : play_cue(run, end);
}

/* After a task has stopped with OUTCOME_NEED. Only the general scheduler knows who needs what, so it takes over. */
static Outcome hand_over_root(Run *run) {
    uint32_t root = run->tape->tasks.items[run->tape_at].root;
    run->tape_at = find_root(run, root + 1);
    return run->machine.last_run[root] == run->machine.now ? OUTCOME_DONE
                                                           : readiness_activate(run, root, 0, NO_ID, CAUSE_CLOCK);
}

Outcome tape_play(Run *run, uint32_t before_root) {
    const Task *tasks = run->tape->tasks.items;
    for (size_t end = before_root == NO_ID ? run->tape->tasks.count : find_root(run, before_root);
         run->tape_at < end;) {
        Outcome outcome = run->off_tape || run->tests.count ? play_cue(run, end) : play_expected(run, end);
        if (outcome == OUTCOME_NEED)
            return hand_over_root(run);
        if (outcome != OUTCOME_DONE)
            return outcome;
        if (run->tests.count) /* a scan follows this root */
            end = find_root(run, tasks[run->tape_at - 1].root + 1);
    }
    return OUTCOME_DONE;
}

Outcome tape_play_rest(Run *run) {
    size_t count = run->tape->tasks.count;
    if (run->tape_at <= count)
        return tape_play(run, NO_ID);
    run->tape_at -= count + 1;
    Outcome outcome = stop_at_task(run);
    return outcome == OUTCOME_NEED ? hand_over_root(run) : outcome;
}

/* A test that the tape passes over was made when another process needed it, and its inputs are ready. */
Outcome tape_prepare_test(Run *run, uint32_t condition) {
    const Tape *tape = run->tape;
    int64_t turn = run->conditions[condition].turn;
    for (; run->tape_test < tape->tests.count; run->tape_test++) {
        const TapeTest *test = &tape->tests.items[run->tape_test];
        if (test->turn > turn)
            break;
        Outcome outcome = OUTCOME_DONE;
        while (test->condition == condition && outcome == OUTCOME_DONE && run->tape_at < test->end)
            outcome = play_cue(run, test->end);
        if (outcome == OUTCOME_FAIL)
            return outcome;
        run->tape_at = test->end;
    }
    return OUTCOME_DONE;
}

/* Whether the tape has played some of its tasks. It may then have been made already, and called for again. */
static bool is_begun(const Run *run, const TapeTest *test) {
    return run->tape_at != (test == run->tape->tests.items ? 0 : test[-1].end);
}

/* Makes the packed tests from the next one on, as far as one that stops or has another outcome than it last had. */
static void test_packed(Run *run) {
    const TapeTest *tests = run->tape->tests.items, *test = tests + run->tape_test, *end = tests + test->series_end;
    if (run->off_tape || queue_first_key(&run->tests) <= end[-1].turn || !is_as_packed(run))
        return;
    const PackedTask *stopped = play_packed(run, test->packed);
    for (; test < end && (!stopped || test->last_packed < stopped); test++) {
        run->conditions[test->condition].turn = NOT_CALLED;
        run->tape_at = test->end;
    }
    run->tape_test = (size_t)(test - tests);
}

Outcome tape_scan(Run *run) {
    const Tape *tape = run->tape;
    Outcome outcome = OUTCOME_DONE;
    while (outcome == OUTCOME_DONE && run->tape_test < tape->tests.count) {
        const TapeTest *test = &tape->tests.items[run->tape_test];
        if (test->packed && run->conditions[test->condition].turn == test->turn && !is_begun(run, test))
            test_packed(run);
        test = &tape->tests.items[run->tape_test];
        if (run->tape_test == tape->tests.count || queue_first_key(&run->tests) < test->turn)
            break;
        if (run->conditions[test->condition].turn == test->turn) {
            outcome = condition_test_standing(run, test->condition);
        } else {
            run->tape_at = test->end;
            run->tape_test++;
        }
    }
    queue_next_test(run);
    return outcome;
}

void tape_end_tests(Run *run) {
    const Tape *tape = run->tape;
    run->tape_test = tape->tests.count;
    run->tape_at = tape->tests.count ? tape->tests.items[tape->tests.count - 1].end : 0;
}
