/* Loading a snapshot's processes: their clocks, their modules' state and their initiators. */
#include <string.h>

#include "kernel/schedule/calendar.h"
#include "kernel/snapshot/records.h"

typedef struct {
    uint32_t initiator, condition;
    uint64_t joined;
} Waiter;

/* One saved process, on its way to `id`, which is NO_ID if it is gone. */
typedef struct {
    Restore *restore;
    ProcessRecord record;
    uint32_t id;
    const Process *process;
    StepRecord *steps;
    uint32_t *new_steps, *new_locals; /* by saved index; NO_ID for one that is gone */
    Translation *translations;
} Move;

typedef struct {
    LIST(Waiter) waiters;
    bool *seen, *called;
    const Process **by_path;
} Processes;

static int compare_paths(const void *a, const void *b) {
    return strcmp((*(const Process *const *)a)->path, (*(const Process *const *)b)->path);
}

static uint32_t find_process(const Plan *plan, Processes *all, uint64_t place, const char *path) {
    if (place < plan->process_count && strcmp(plan->processes[place].path, path) == 0)
        return (uint32_t)place;
    if (!all->by_path) {
        all->by_path = memory_new(plan->process_count, sizeof(Process *));
        for (uint32_t i = 0; i < plan->process_count; i++)
            all->by_path[i] = &plan->processes[i];
        qsort(all->by_path, plan->process_count, sizeof(Process *), compare_paths);
    }
    const Process *key = &(Process){.path = path},
                  **found = bsearch(&key, all->by_path, plan->process_count, sizeof(Process *), compare_paths);
    return found ? (uint32_t)(*found - plan->processes) : NO_ID;
}

static void read_locals(Move *move) {
    for (uint64_t i = 0; i < move->record.local_count && restore_goes_on(move->restore); i++) {
        LocalRecord local;
        codec_local(&move->restore->codec, &local);
        move->new_locals[i] = NO_ID;
        for (uint32_t n = 0; move->process && n < move->process->local_count; n++)
            if (strcmp(move->process->locals[n].name, local.name.bytes) == 0)
                move->new_locals[i] = n;
        if (move->process && move->new_locals[i] != NO_ID && move->record.initiator_count) {
            char *path = memory_printf("%s.%s", move->process->path, local.name.bytes);
            restore_translation(move->restore, path, &local.type, move->process->locals[move->new_locals[i]].type,
                                &move->translations[i]);
            free(path);
        }
    }
}

static bool same_names(const Move *move) {
    for (uint32_t i = 0; i < move->process->step_count && move->record.step_count == move->process->step_count; i++)
        if (strcmp(move->steps[i].name.bytes, move->process->steps[i].name ? move->process->steps[i].name : "") != 0)
            return false;
    return move->record.step_count == move->process->step_count;
}

/* A step is known by its name. One with none is known by what it does; or, if the track's outline is as it was, by its
 * place. */
static uint32_t match_step(const Move *move, uint32_t index, bool same_outline) {
    const StepRecord *saved = &move->steps[index];
    if (!move->restore->takeover || move->process->trigger != TRIGGER_TRACK)
        return index < move->process->step_count ? index : NO_ID;
    uint32_t match = NO_ID, matches = 0;
    for (uint32_t n = 0; n < move->process->step_count; n++) {
        const char *name = move->process->steps[n].name;
        StepRecord step = saved->name.size ? (StepRecord){0} : step_record(move->restore->run, move->process, n);
        if (saved->name.size ? name && strcmp(name, saved->name.bytes) == 0
                             : step.formulas == saved->formulas && step.conditions == saved->conditions) {
            match = n;
            matches++;
        }
    }
    return matches == 1 ? match : same_outline ? index : NO_ID;
}

static void restore_module(const Move *move, const StepRecord *saved, const StepRecord *step, uint32_t index) {
    Restore *restore = move->restore;
    if (!saved->has_state || !step->has_state) {
        restore->codec.damaged |= !restore->takeover && saved->has_state != step->has_state;
        if (saved->has_state != step->has_state)
            restore_report(restore, saved->has_state ? CARRY_DROPPED : CARRY_ADDED, "module state", move->process->path,
                           "");
        return;
    }
    /* A module's `load` is told the size, and judges it. */
    bool takes_size = saved->state_size == step->state_size ||
                      (step->state_size == UINT64_MAX && saved->module_file == step->module_file);
    const char *change = saved->state_version != step->state_version ? "'state_version' has changed"
                         : !takes_size                               ? "'state_size' has changed"
                         : saved->module_file != step->module_file && saved->module_ports != step->module_ports
                             ? "file and ports are other ones"
                             : NULL;
    if (change)
        run_fail(restore->run, "the module state of process '%s' cannot be carried over: the module's %s",
                 move->process->path, change);
    else if (step->state_size != UINT64_MAX && step->state_size != saved->state.size)
        restore->codec.damaged = true;
    else
        state_load(restore->run, move->id, &move->process->steps[index], saved->state.bytes, saved->state.size);
}

static void restore_steps(Move *move, Processes *all) {
    Restore *restore = move->restore;
    for (uint64_t i = 0; i < move->record.step_count && restore_goes_on(restore); i++)
        codec_step(&restore->codec, &move->steps[i]);
    bool same_outline = move->process && restore_goes_on(restore) && same_names(move);
    for (uint32_t i = 0; move->process && i < move->record.step_count && restore_goes_on(restore); i++) {
        uint32_t index = move->new_steps[i] = match_step(move, i, same_outline), conditions[2];
        if (index == NO_ID)
            continue;
        StepRecord step = step_record(restore->run, move->process, index);
        restore_module(move, &move->steps[i], &step, index);
        step_conditions(move->process, index, conditions);
        for (int c = 0; c < 2; c++)
            if (conditions[c] != NO_ID)
                all->called[conditions[c]] =
                    move->steps[i].called >> c & 1 || step.conditions != move->steps[i].conditions;
    }
}

static uint32_t step_stood_on(const Move *move, uint64_t saved) {
    if (saved == NO_ID)
        return NO_ID;
    if (saved >= move->record.step_count) {
        move->restore->codec.damaged = true;
        return NO_ID;
    }
    if (move->new_steps[saved] == NO_ID && move->steps[saved].name.size)
        run_fail(move->restore->run, "an initiator of track '%s' stands on step '%s', which is gone",
                 move->process->path, move->steps[saved].name.bytes);
    else if (move->new_steps[saved] == NO_ID)
        run_fail(move->restore->run,
                 "an initiator of track '%s' stands on step %u, which has no name and is gone or has changed",
                 move->process->path, (unsigned)saved + 1);
    return move->new_steps[saved];
}

/* Where it goes on is settled, so it can do without the step that it has done, if nobody gave that a name. */
static uint32_t step_waited_at(const Move *move, const InitiatorRecord *record) {
    bool nameless = record->waits_at < move->record.step_count && !move->steps[record->waits_at].name.size;
    return record->in_wait && nameless ? move->new_steps[record->waits_at] : step_stood_on(move, record->waits_at);
}

static void restore_initiator(const Move *move, Processes *all, const InitiatorRecord *record, const double *locals) {
    Restore *restore = move->restore;
    Run *run = restore->run;
    uint32_t id = initiator_new(run, move->id), waits_at = step_waited_at(move, record);
    Initiator *initiator = run->initiators.items[id];
    initiator->key = record->key;
    restore->codec.damaged |=
        record->due < run->time || record->last_run > run->time || record->joined >> (TURN_LEVEL_SHIFT - 1);
    if (!restore_goes_on(restore) || (restore->takeover && !initiator_set_locals(run, id)))
        return;
    *initiator = (Initiator){record->key,
                             record->serial,
                             record->steps,
                             record->spawns,
                             .due = record->due,
                             .last_run = record->last_run,
                             .process = move->id,
                             .step = step_stood_on(move, record->step),
                             .rests_in = waits_at,
                             .condition = NO_ID,
                             .ticket = initiator->ticket};
    for (uint64_t i = 0; i < move->record.local_count; i++)
        if (move->new_locals[i] != NO_ID)
            initiator->locals[move->new_locals[i]] =
                restore_translate(restore, move->process->path, &move->translations[i], locals[i]);
    if (waits_at == NO_ID)
        return;
    const Step *step = &move->process->steps[waits_at];
    uint32_t condition = record->in_wait ? step->unless : step->until;
    if (condition != NO_ID) /* one whose `unless` is new joins behind all others */
        LIST_ADD(all->waiters) = (Waiter){id, condition, record->joined ? record->joined : ++restore->joins};
    else if (!record->in_wait)
        initiator->due = run->time;
}

static void restore_schedule(const Move *move) {
    Run *run = move->restore->run;
    const Process *process = move->process;
    const ProcessRecord *record = &move->record;
    ProcessState *state = &run->processes[move->id];
    bool same_trigger = record->trigger == process->trigger;
    move->restore->codec.damaged |=
        record->last_run > run->time ||
        (!move->restore->takeover && (!same_trigger || record->local_count != process->local_count));
    run->machine.last_run[move->id] = record->last_run;
    state->count = same_trigger ? record->count : 0;
    if (same_trigger && process->trigger == TRIGGER_TRACK)
        state->begun = (uint32_t)record->begun;
    if (process->trigger == TRIGGER_WHEN)
        run->conditions[process->condition].held = record->held;
    if (process->trigger == TRIGGER_WAIT && same_trigger &&
        (!move->restore->takeover || (record->count && process->from <= record->last_run)))
        calendar_set_due(run, move->id, record->due > run->time ? record->due : run->time);
    char *detail = memory_printf("with %llu initiator%s", (unsigned long long)record->initiator_count,
                                 record->initiator_count == 1 ? "" : "s");
    restore_report(move->restore, same_trigger ? CARRY_KEPT : CARRY_CHANGED, "process", process->path,
                   !same_trigger                       ? "its trigger"
                   : process->trigger == TRIGGER_TRACK ? detail
                                                       : "");
    if (process->trigger == TRIGGER_TRACK && process->initiators < state->begun)
        restore_report(move->restore, CARRY_CHANGED, "process", process->path,
                       "'initiators' is lower, but those under way go on");
    free(detail);
}

static void restore_process(Restore *restore, Processes *all, uint64_t place) {
    const Plan *plan = restore->run->plan;
    Move move = {restore, .id = NO_ID};
    codec_process(&restore->codec, &move.record);
    const ProcessRecord *record = &move.record;
    move.id = find_process(plan, all, place, record->path.bytes);
    restore->codec.damaged |= move.id == NO_ID ? !restore->takeover : all->seen[move.id];
    move.process = move.id == NO_ID ? NULL : &plan->processes[move.id];
    move.steps = memory_new(record->step_count, sizeof *move.steps);
    move.new_steps = memory_new(record->step_count + record->local_count, sizeof(uint32_t));
    move.new_locals = move.new_steps + record->step_count;
    move.translations = memory_new(record->local_count, sizeof *move.translations);
    double *locals = memory_new(record->local_count, sizeof *locals);
    read_locals(&move);
    restore_steps(&move, all);
    for (uint64_t i = 0; i < record->initiator_count && restore_goes_on(restore); i++) {
        InitiatorRecord initiator;
        codec_initiator(&restore->codec, &initiator, locals, record->local_count);
        if (move.process && move.process->trigger == TRIGGER_TRACK)
            restore_initiator(&move, all, &initiator, locals);
    }
    if (move.process) {
        all->seen[move.id] = true;
        restore_schedule(&move);
    } else {
        restore_report(restore, CARRY_DROPPED, "process", record->path.bytes,
                       record->initiator_count ? "with its initiators" : "");
    }
    for (uint64_t i = 0; i < record->local_count; i++)
        free(move.translations[i].words);
    free(move.translations);
    free(move.new_steps);
    free(move.steps);
    free(locals);
}

static int compare_waiters(const void *a, const void *b) {
    return (((const Waiter *)a)->joined > ((const Waiter *)b)->joined) -
           (((const Waiter *)a)->joined < ((const Waiter *)b)->joined);
}

static void line_up(Run *run, Processes *all) {
    if (all->waiters.count)
        qsort(all->waiters.items, all->waiters.count, sizeof(Waiter), compare_waiters);
    for (size_t i = 0; i < all->waiters.count; i++) {
        Waiter waiter = all->waiters.items[i];
        condition_join(run, waiter.condition, waiter.initiator, false);
        run->initiators.items[waiter.initiator]->joined = waiter.joined;
    }
    for (uint32_t c = 0; c < run->plan->condition_count; c++)
        if (all->called[c] && c != run->plan->stop_condition)
            condition_call(run, c);
}

void restore_processes(Restore *restore, uint64_t count) {
    Run *run = restore->run;
    const Plan *plan = run->plan;
    Processes all = {.seen = memory_new(plan->process_count, sizeof(bool)),
                     .called = memory_new(plan->condition_count, sizeof(bool))};
    memset(all.called, true, plan->condition_count);
    for (uint32_t id = 0; id < plan->process_count; id++)
        if (plan->processes[id].trigger == TRIGGER_WAIT)
            run->processes[id].due = start_first_wait(&plan->processes[id], run->time);
    for (uint64_t i = 0; i < count && restore_goes_on(restore); i++)
        restore_process(restore, &all, i);
    for (uint32_t id = 0; id < plan->process_count && restore_goes_on(restore); id++) {
        restore->codec.damaged |= !all.seen[id] && !restore->takeover;
        if (!all.seen[id])
            restore_report(restore, CARRY_ADDED, "process", plan->processes[id].path, "");
        if (plan->processes[id].trigger == TRIGGER_TRACK && restore->takeover)
            tracks_begin(run, id);
    }
    if (restore_goes_on(restore))
        line_up(run, &all);
    free(all.waiters.items);
    free(all.by_path);
    free(all.called);
    free(all.seen);
}
