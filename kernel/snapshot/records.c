#include "kernel/snapshot/records.h"

#include <endian.h>
#include <string.h>

#include "kernel/transit.h"

#define FURTHEST_TIME INT64_C(8000000000000000000)

static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ hash >> 32 ^ le64toh(word)) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return hash + size;
}

static uint64_t mix_text(uint64_t hash, const char *text) { return text ? mix(hash, text, strlen(text)) : hash; }

static void put_bytes(Codec *codec, const void *bytes, size_t size) {
    while (codec->size - codec->at < size)
        codec->bytes = memory_grow(codec->bytes, &codec->size, 1);
    if (size)
        memcpy(codec->bytes + codec->at, bytes, size);
    codec->at += size;
}

/* A uint64_t, a Time or a double. */
static void word(Codec *codec, void *field) {
    uint64_t bits = 0;
    if (!codec->reading) {
        memcpy(&bits, field, sizeof bits);
        bits = htole64(bits);
        put_bytes(codec, &bits, sizeof bits);
        return;
    }
    if (codec->size - codec->at >= sizeof bits) {
        memcpy(&bits, codec->bytes + codec->at, sizeof bits);
        codec->at += sizeof bits;
    }
    bits = le64toh(bits);
    memcpy(field, &bits, sizeof bits);
}

/* Seven bits to a byte, for the counts that each of a million initiators has. */
static void small(Codec *codec, uint64_t *field) {
    unsigned char byte = 0x80;
    uint64_t value = codec->reading ? 0 : *field;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        if (codec->reading) {
            byte = codec->at < codec->size ? codec->bytes[codec->at++] : 0;
            value |= (uint64_t)(byte & 0x7F) << shift;
        } else {
            byte = (unsigned char)((value >> shift & 0x7F) | (value >> shift > 0x7F ? 0x80 : 0));
            put_bytes(codec, &byte, 1);
        }
    }
    *field = value;
}

static void moment(Codec *codec, Time *time) {
    word(codec, time);
    codec->damaged |=
        *time != TIME_NEVER && *time != TIME_NONE && (*time > FURTHEST_TIME || *time < -FURTHEST_TIME / 8);
}

/* Of things that follow, each of which takes a word at least. */
static void tally(Codec *codec, uint64_t *count, size_t end) {
    word(codec, count);
    if (codec->reading && *count > (end - codec->at) / sizeof(uint64_t)) {
        codec->damaged = true;
        *count = 0;
    }
}

static void span(Codec *codec, Span *text) {
    word(codec, &text->size);
    if (!codec->reading) {
        put_bytes(codec, text->bytes, text->size);
        put_bytes(codec, "", 1);
    } else if (text->size < codec->size - codec->at && codec->bytes[codec->at + text->size] == '\0') {
        text->bytes = (const char *)codec->bytes + codec->at;
        codec->at += text->size + 1;
    } else {
        codec->damaged |= text->size > 0;
        *text = (Span){"", 0};
    }
}

/* Gives what end_record() needs: when reading, the end of the snapshot. */
static size_t begin_record(Codec *codec) {
    size_t outer = codec->reading ? codec->size : codec->at;
    uint64_t length = 0;
    word(codec, &length);
    if (!codec->reading)
        return outer;
    codec->damaged |= length == 0 || length > codec->size - codec->at;
    codec->size = codec->damaged ? codec->at : codec->at + length;
    return outer;
}

static void end_record(Codec *codec, size_t outer) {
    if (codec->reading) {
        codec->at = codec->size;
        codec->size = outer;
    } else {
        uint64_t length = htole64(codec->at - outer - sizeof length);
        memcpy(codec->bytes + outer, &length, sizeof length);
    }
}

static void type(Codec *codec, TypeRecord *record) {
    word(codec, &record->kind);
    span(codec, &record->unit);
    span(codec, &record->words);
}

void codec_head(Codec *codec, HeadRecord *record) {
    size_t outer = begin_record(codec);
    word(codec, &record->format);
    moment(codec, &record->start);
    moment(codec, &record->time);
    word(codec, &record->begun);
    word(codec, &record->finished);
    word(codec, &record->stopped);
    word(codec, &record->instant_pending);
    word(codec, &record->stop_called);
    word(codec, &record->joins);
    tally(codec, &record->resource_count, outer);
    tally(codec, &record->process_count, outer);
    word(codec, &record->stop_condition);
    tally(codec, &record->transit_count, outer);
    end_record(codec, outer);
}

static void stock(Codec *codec, StockRecord *record) {
    moment(codec, &record->changed_after);
    word(codec, &record->earned);
    word(codec, &record->full);
    word(codec, &record->pulled);
    word(codec, &record->pull);
    span(codec, &record->held_key);
    span(codec, &record->held);
    word(codec, &record->solved.state);
    moment(codec, &record->solved.anchor);
    word(codec, &record->solved.anchored.amount);
    word(codec, &record->solved.anchored.peak);
    word(codec, &record->solved.anchored.seed);
    word(codec, &record->solved.amount);
    if (record->solved.state != SOLVED_NOT)
        span(codec, &record->samples);
    else
        record->samples = (Span){0};
}

void codec_resource(Codec *codec, ResourceRecord *record) {
    size_t outer = begin_record(codec);
    span(codec, &record->path);
    type(codec, &record->type);
    word(codec, &record->supply);
    word(codec, &record->origin);
    word(codec, &record->first_row);
    word(codec, &record->cell.value);
    word(codec, &record->cell.before);
    moment(codec, &record->cell.stamp);
    moment(codec, &record->cell.until);
    word(codec, &record->gain);
    moment(codec, &record->gain_from);
    moment(codec, &record->gain_to);
    tally(codec, &record->trail_count, outer);
    word(codec, &record->has_initial);
    word(codec, &record->initial);
    if (record->supply == SUPPLY_STOCK)
        stock(codec, &record->stock);
    if (codec->reading || record->beneath.is_kept) {
        word(codec, &record->beneath.is_kept);
        word(codec, &record->beneath.value);
        moment(codec, &record->beneath.until);
    }
    end_record(codec, outer);
}

void codec_trail(Codec *codec, TrailRecord *record) {
    size_t outer = begin_record(codec);
    span(codec, &record->key);
    tally(codec, &record->mark_count, outer);
    word(codec, &record->split);
    moment(codec, &record->lapse);
    moment(codec, &record->since);
    moment(codec, &record->hole);
    word(codec, &record->back);
    word(codec, &record->lost);
    end_record(codec, outer);
}

void codec_mark(Codec *codec, Time *time, double *value) {
    moment(codec, time);
    word(codec, value);
}

void codec_geometry(Codec *codec, GeometryRecord *record) {
    size_t outer = begin_record(codec);
    span(codec, &record->crs);
    span(codec, &record->wkb);
    end_record(codec, outer);
}

void codec_transit(Codec *codec, TransitRecord *record, TransitState *state) {
    size_t outer = begin_record(codec);
    span(codec, &record->owner);
    span(codec, &record->key);
    span(codec, &record->unit);
    moment(codec, &record->length);
    word(codec, &record->stages);
    word(codec, &record->has_clock);
    word(codec, &record->is_idle);
    tally(codec, &record->mark_count, outer);
    moment(codec, &state->changed);
    word(codec, &state->input);
    moment(codec, &state->step_from);
    moment(codec, &state->step_to);
    word(codec, &state->known);
    word(codec, &state->share);
    word(codec, &state->guess);
    moment(codec, &state->sent);
    moment(codec, &state->moved);
    word(codec, &state->owed);
    end_record(codec, outer);
}

void codec_process(Codec *codec, ProcessRecord *record) {
    size_t outer = begin_record(codec);
    span(codec, &record->path);
    word(codec, &record->trigger);
    moment(codec, &record->last_run);
    moment(codec, &record->due);
    word(codec, &record->count);
    word(codec, &record->begun);
    word(codec, &record->held);
    tally(codec, &record->local_count, outer);
    tally(codec, &record->step_count, outer);
    tally(codec, &record->initiator_count, outer);
    end_record(codec, outer);
}

void codec_local(Codec *codec, LocalRecord *record) {
    size_t outer = begin_record(codec);
    span(codec, &record->name);
    type(codec, &record->type);
    end_record(codec, outer);
}

void codec_step(Codec *codec, StepRecord *record) {
    size_t outer = begin_record(codec);
    span(codec, &record->name);
    word(codec, &record->formulas);
    word(codec, &record->conditions);
    word(codec, &record->called);
    word(codec, &record->has_state);
    word(codec, &record->state_version);
    word(codec, &record->state_size);
    word(codec, &record->module_file);
    word(codec, &record->module_ports);
    span(codec, &record->state);
    end_record(codec, outer);
}

void codec_initiator(Codec *codec, InitiatorRecord *record, double *locals, size_t local_count) {
    size_t outer = begin_record(codec);
    for (size_t i = 0; i < local_count; i++)
        word(codec, &locals[i]);
    word(codec, &record->key);
    small(codec, &record->serial);
    small(codec, &record->steps);
    small(codec, &record->spawns);
    small(codec, &record->joined);
    moment(codec, &record->due);
    moment(codec, &record->last_run);
    small(codec, &record->step);
    small(codec, &record->waits_at);
    small(codec, &record->in_wait);
    end_record(codec, outer);
}

void codec_seal(Codec *codec) {
    uint64_t stored = 0;
    if (!codec->reading) {
        stored = mix(0, codec->bytes, codec->at);
        word(codec, &stored);
        return;
    }
    size_t end = codec->size < sizeof stored ? 0 : codec->size - sizeof stored;
    codec->at = end;
    word(codec, &stored);
    codec->damaged = stored != mix(0, codec->bytes, end);
    codec->at = 0;
    codec->size = end;
}

uint64_t stop_fingerprint(const Plan *plan) {
    return plan->stop_condition == NO_ID ? 0 : mix_text(1, plan->conditions[plan->stop_condition].part.text);
}

void step_conditions(const Process *process, uint32_t index, uint32_t conditions[2]) {
    conditions[0] = process->condition != NO_ID ? process->condition : process->steps[index].until;
    conditions[1] = process->steps[index].unless;
}

static uint64_t mix_ports(uint64_t hash, const situ_module *module, const situ_port *ports) {
    for (const char *port = (const char *)ports; port && ((const situ_port *)port)->name; port += module->port_size)
        hash = mix_text(hash, ((const situ_port *)port)->name);
    return hash;
}

StepRecord step_record(const Run *run, const Process *process, uint32_t index) {
    const Step *step = &process->steps[index];
    StepRecord record = {.name = {step->name, step->name ? strlen(step->name) : 0}};
    uint32_t conditions[2];
    step_conditions(process, index, conditions);
    for (int i = 0; i < 2; i++) {
        if (conditions[i] == NO_ID)
            continue;
        record.conditions = mix_text(record.conditions + 1, run->plan->conditions[conditions[i]].part.text);
        record.called |= (uint64_t)(run->conditions[conditions[i]].turn != NOT_CALLED) << i;
    }
    for (uint32_t i = 0; process->trigger == TRIGGER_TRACK && i < step->part_count; i++)
        record.formulas = mix_text(mix_text(record.formulas, step->parts[i].name), step->parts[i].text);
    if (step->module) {
        const char *slash = strrchr(step->origin, '/');
        record.has_state = step->module->state_size || step->module->save;
        record.state_version = (uint64_t)step->module->state_version;
        record.state_size = step->module->save ? UINT64_MAX : step->module->state_size;
        record.module_file = mix_text(0, slash ? slash + 1 : step->origin);
        record.module_ports =
            mix_ports(mix_ports(0, step->module, step->module->inputs), step->module, step->module->outputs);
    } else if (step->state != NO_ID) {
        record.has_state = true;
        record.state_size = UINT64_MAX;
        record.module_file = record.module_ports = mix_text(0, step->type->key);
    }
    return record;
}
