/* Saving and loading what is on its way through the delays. */
#include <string.h>

#include "kernel/snapshot/records.h"
#include "kernel/transit.h"

static Span text_span(const char *text) { return (Span){text, strlen(text)}; }

void save_transits(const Run *run, Codec *codec) {
    for (uint32_t id = 0; id < run->plan->transit_count; id++) {
        const Transit *transit = &run->plan->transits[id];
        TransitState state = run->transits[id];
        const TrailState *marks = transit->stages ? NULL : &run->trails[transit->trail];
        TransitRecord record = {text_span(transit->owner), text_span(transit->key),
                                text_span(transit->unit),  transit->length,
                                transit->stages,           transit->clock != NO_ID,
                                transit->is_idle,          marks ? marks->count : 2 * (uint64_t)transit->stages};
        codec_transit(codec, &record, &state);
        for (size_t i = 0; i < record.mark_count; i++)
            codec_mark(codec, marks ? &trail_mark(marks, i)->time : &state.moved,
                       marks ? &trail_mark(marks, i)->value : &state.recent[i]);
    }
}

typedef struct {
    TransitRecord record;
    TransitState state;
    size_t marks_at; /* in the snapshot */
    bool holds_some, placed;
} SavedTransit;

static void read_saved(Restore *restore, SavedTransit *saved) {
    Codec *codec = &restore->codec;
    TransitState *state = &saved->state;
    Time now = restore->run->time, start = restore->run->plan->start, last = start, time = 0;
    codec_transit(codec, &saved->record, state);
    saved->marks_at = codec->at;
    for (uint64_t i = 0; i < saved->record.mark_count; i++, last = time) {
        double value = 0;
        codec_mark(codec, &time, &value);
        codec->damaged |= time < last || time > now || !isfinite(value);
        saved->holds_some |= value != 0;
    }
    saved->holds_some |= state->input != 0;
    bool has_step = state->step_to != TIME_NONE;
    codec->damaged |= (saved->record.stages && saved->record.mark_count != 2 * saved->record.stages) ||
                      state->moved < start || state->moved > now || state->sent == TIME_NONE || state->sent > now ||
                      state->changed > now ||
                      !isfinite(state->input + state->known + state->share + state->guess + state->owed) ||
                      (has_step && (!saved->record.has_clock || state->step_from < start ||
                                    state->step_to <= state->step_from || state->step_to == TIME_NEVER));
}

static bool has_same_form(const Transit *transit, const TransitRecord *record) {
    return transit->is_idle == (record->is_idle != 0) && transit->length == record->length &&
           transit->stages == record->stages && (transit->clock != NO_ID) == (record->has_clock != 0) &&
           strcmp(transit->owner, record->owner.bytes) == 0;
}

static void adopt(Restore *restore, uint32_t id, SavedTransit *saved) {
    Run *run = restore->run;
    const Transit *transit = &run->plan->transits[id];
    Translation translation;
    if (!restore_translation(restore, transit->part.text, &(TypeRecord){VALUE_NUMBER, .unit = saved->record.unit},
                             &(ValueType){VALUE_NUMBER, .unit = transit->unit}, &translation))
        return;
    if (translation.conversion.offset != 0)
        run_fail(run, "'%s' cannot be carried over from '%s' to '%s'", transit->part.text, saved->record.unit.bytes,
                 transit->unit);
    double factor = translation.conversion.times / translation.conversion.over;
    TransitState *state = &run->transits[id], own = *state;
    *state = saved->state;
    state->called = own.called;
    state->stages = own.stages;
    state->recent = own.recent;
    state->earlier = own.earlier;
    state->input *= factor;
    state->known *= factor;
    state->guess *= factor;
    state->owed *= factor;
    Codec marks = restore->codec;
    marks.at = saved->marks_at;
    for (uint64_t i = 0; i < saved->record.mark_count; i++) {
        Time time = 0;
        double value = 0;
        codec_mark(&marks, &time, &value);
        if (transit->stages)
            state->recent[i] = value * factor;
        else
            trail_append(&run->trails[transit->trail], time, value * factor);
    }
    saved->placed = true;
}

/* The search begins at `*from`, after the last match, since two versions of a model mostly agree on the order. */
static SavedTransit *find_saved(SavedTransit *all, size_t count, size_t *from, const Transit *transit, bool by_key) {
    for (size_t i = 0; i < count; i++) {
        SavedTransit *saved = &all[(*from + i) % count];
        if (!saved->placed && has_same_form(transit, &saved->record) &&
            (!by_key || strcmp(transit->key, saved->record.key.bytes) == 0)) {
            *from += i + 1;
            return saved;
        }
    }
    return NULL;
}

static void drop(Restore *restore, const SavedTransit *saved, const bool *filled) {
    const Plan *plan = restore->run->plan;
    const char *owner = saved->record.owner.bytes;
    for (uint32_t id = 0; saved->holds_some && id < plan->transit_count; id++) {
        if (!filled[id] && !plan->transits[id].is_idle && strcmp(plan->transits[id].owner, owner) == 0) {
            run_fail(restore->run,
                     "a delay in '%s' has another length, number of stages or kind of reader than it had, so what is "
                     "on its way would be lost\n  make the change in a new run, with 'situ run'",
                     owner);
            return;
        }
    }
    restore_report(restore, CARRY_DROPPED, "delay in", owner, saved->holds_some ? "with what was on its way" : "");
}

/* A delay is known by its owner, length and stages; and among several such, by what it delays. */
void restore_transits(Restore *restore, uint64_t count) {
    const Plan *plan = restore->run->plan;
    SavedTransit *all = memory_new(count, sizeof *all);
    bool *filled = memory_new(plan->transit_count, sizeof *filled);
    restore->codec.damaged |= !restore->takeover && count != plan->transit_count;
    for (uint64_t i = 0; i < count && restore_goes_on(restore); i++)
        read_saved(restore, &all[i]);
    size_t from = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t id = 0; id < plan->transit_count && restore_goes_on(restore); id++) {
            SavedTransit *saved = filled[id] ? NULL : find_saved(all, count, &from, &plan->transits[id], pass == 0);
            if (saved)
                adopt(restore, id, saved);
            filled[id] |= saved != NULL;
        }
    }
    for (uint64_t i = 0; i < count && restore_goes_on(restore); i++) {
        restore->codec.damaged |= !all[i].placed && !restore->takeover;
        if (!all[i].placed && !all[i].record.is_idle)
            drop(restore, &all[i], filled);
    }
    for (uint32_t id = 0; id < plan->transit_count; id++)
        if (!filled[id] && !plan->transits[id].is_idle)
            restore_report(restore, CARRY_ADDED, "delay in", plan->transits[id].owner, "it starts empty");
    free(all);
    free(filled);
}
