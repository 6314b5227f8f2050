/* Writing a snapshot. */
#include <string.h>

#include "kernel/snapshot/stocks.h"

static Span span_of(const char *text) { return (Span){text, strlen(text)}; }

/* Free the bytes of its words. */
static TypeRecord type_record(const ValueType *type) {
    TypeRecord record = {type->kind, span_of(type->unit), {NULL, 0}};
    if (type->word_count) {
        Text words;
        text_open(&words);
        for (uint32_t i = 0; i < type->word_count; i++)
            text_write(&words, type->words[i], strlen(type->words[i]) + 1);
        record.words.bytes = text_close(&words);
        record.words.size = words.size;
    }
    return record;
}

static void save_trail(const Run *run, Codec *codec, uint32_t id) {
    const TrailState *state = &run->trails[id];
    codec_trail(codec, &(TrailRecord){span_of(run->plan->trails[id].key), state->count, state->split, state->lapse,
                                      state->since, state->hole, state->back, state->lost});
    for (size_t i = 0; i < state->count; i++)
        codec_mark(codec, &trail_mark(state, i)->time, &trail_mark(state, i)->value);
}

static void save_resources(const Run *run, Codec *codec) {
    const Plan *plan = run->plan;
    bool *first_rows = memory_new(plan->named_count, sizeof *first_rows);
    for (size_t i = 0; i < run->first_rows.count; i++)
        first_rows[run->first_rows.items[i]] = true;
    for (uint32_t id = 0; id < plan->named_count; id++) {
        const Resource *resource = &plan->resources[id];
        ResourceRecord record = {span_of(resource->path),
                                 type_record(resource->type),
                                 resource->supply,
                                 run->resources[id].origin,
                                 first_rows[id],
                                 run->machine.cells[id],
                                 NAN,
                                 .trail_count = resource->trails.count,
                                 .has_initial = resource->supply != SUPPLY_CONSTANT && !isnan(run->initials[id]),
                                 .initial = run->initials[id]};
        if (resource->supply == SUPPLY_STOCK) {
            record.gain = run->machine.cells[resource->flow].value;
            record.gain_from = run->machine.cells[resource->flow].stamp;
            record.gain_to = run_stock_step_end(run, id);
            record.stock = stock_record(run, id);
        }
        if (overrides_beneath(run, id))
            record.beneath = *overrides_beneath(run, id);
        codec_resource(codec, &record);
        free((void *)record.type.words.bytes);
        free((void *)record.stock.held.bytes);
        free((void *)record.stock.samples.bytes);
        for (uint32_t i = 0; i < resource->trails.count; i++)
            save_trail(run, codec, resource->trails.items[i]);
    }
    free(first_rows);
}

static bool save_step(Run *run, Codec *codec, uint32_t id, uint32_t index) {
    const Process *process = &run->plan->processes[id];
    StepRecord record = step_record(run, process, index);
    bool saved = true;
    if (record.has_state) {
        Text state;
        text_open(&state);
        saved = state_save(run, id, &process->steps[index], &state);
        record.state.bytes = text_close(&state);
        record.state.size = state.size;
    }
    codec_step(codec, &record);
    free((void *)record.state.bytes);
    return saved;
}

static void save_initiator(const Run *run, Codec *codec, Initiator *initiator) {
    const Condition *awaited = initiator->condition == NO_ID ? NULL : &run->plan->conditions[initiator->condition];
    InitiatorRecord record = {initiator->key,
                              initiator->serial,
                              initiator->steps,
                              initiator->spawns,
                              awaited ? initiator->joined : 0,
                              initiator->due,
                              initiator->last_run,
                              initiator->step,
                              awaited ? awaited->step : initiator->rests_in,
                              !awaited || awaited->kind == CONDITION_UNLESS};
    codec_initiator(codec, &record, initiator->locals, run->plan->processes[initiator->process].local_count);
}

static bool save_process(Run *run, Codec *codec, uint32_t id, const IdList *initiators) {
    const Process *process = &run->plan->processes[id];
    const ProcessState *state = &run->processes[id];
    bool held = process->trigger == TRIGGER_WHEN && run->conditions[process->condition].held;
    Time due = state->due == TIME_NEVER ? run->cut_off[id] : state->due;
    codec_process(codec, &(ProcessRecord){span_of(process->path), process->trigger, run->machine.last_run[id], due,
                                          state->count, process->trigger == TRIGGER_TRACK ? state->begun : 0, held,
                                          process->local_count, process->step_count, initiators->count});
    for (uint32_t i = 0; i < process->local_count; i++) {
        LocalRecord local = {span_of(process->locals[i].name), type_record(process->locals[i].type)};
        codec_local(codec, &local);
        free((void *)local.type.words.bytes);
    }
    for (uint32_t i = 0; i < process->step_count; i++)
        if (!save_step(run, codec, id, i))
            return false;
    for (size_t i = 0; i < initiators->count; i++)
        save_initiator(run, codec, run->initiators.items[initiators->items[i]]);
    return true;
}

static bool save_processes(Run *run, Codec *codec) {
    IdList *initiators = memory_new(run->plan->process_count, sizeof *initiators);
    for (uint32_t i = 0; i < run->initiators.count; i++)
        if (run->initiators.items[i]->ticket % 2)
            LIST_ADD(initiators[run->initiators.items[i]->process]) = i;
    bool saved = true;
    for (uint32_t id = 0; id < run->plan->process_count; id++) {
        saved = saved && save_process(run, codec, id, &initiators[id]);
        free(initiators[id].items);
    }
    free(initiators);
    return saved;
}

void *snapshot_save(Run *run, size_t *size) {
    const Plan *plan = run->plan;
    Codec codec = {0};
    /* Until its first instant a run has no state but what its model gives it. */
    bool begun = run->prepared && !(run->instant_pending && run->time == plan->start);
    bool stop_called = plan->stop_condition != NO_ID && run->conditions[plan->stop_condition].turn != NOT_CALLED;
    codec_head(&codec,
               &(HeadRecord){SNAPSHOT_FORMAT, plan->start, run->time, begun, run->finished, run->stopping,
                             run->instant_pending, stop_called, run->joins, begun ? plan->named_count : 0,
                             begun ? plan->process_count : 0, stop_fingerprint(plan), begun ? plan->transit_count : 0});
    if (begun)
        save_resources(run, &codec);
    if (begun && !save_processes(run, &codec)) {
        free(codec.bytes);
        return NULL;
    }
    if (begun)
        save_transits(run, &codec);
    if (begun)
        save_geometries(run, &codec);
    codec_seal(&codec);
    *size = codec.at;
    return codec.bytes;
}
