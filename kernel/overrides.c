#include "kernel/overrides.h"

#include "kernel/override_covers.h"
#include "kernel/schedule/calendar.h"

void run_set_overrides(Run *run, const RunOverride *items, size_t count) {
    if (!count)
        return;
    Overrides *all = run->overrides = memory_new(1, sizeof *all);
    all->places = memory_new(run->plan->resource_count, sizeof *all->places);
    all->last_turn = TIME_NONE;
    for (const RunOverride *item = items; item < items + count; item++) {
        if (!all->places[item->resource]) {
            LIST_ADD(all->covers) = (Cover){.from = TIME_NEVER};
            all->places[item->resource] = (uint32_t)all->covers.count;
        }
        LIST_ADD(all->covers.items[all->places[item->resource] - 1].items) = item;
    }
}

void overrides_free(Run *run) {
    for (size_t i = 0; i < run->overrides->covers.count; i++)
        free((void *)run->overrides->covers.items[i].items.items);
    free(run->overrides->covers.items);
    free(run->overrides->places);
    free(run->overrides);
}

uint32_t run_failed_process(const Run *run) { return run->machine.process; }

void overrides_schedule(Run *run) {
    for (size_t c = 0; c < run->overrides->covers.count; c++) {
        const Cover *cover = &run->overrides->covers.items[c];
        for (size_t i = 0; i < cover->items.count; i++) {
            if (cover->items.items[i]->from >= run->time)
                calendar_add(run, cover->items.items[i]->from, 0, ENTRY_OVERRIDE);
            if (cover->items.items[i]->until >= run->time)
                calendar_add(run, cover->items.items[i]->until, 0, ENTRY_OVERRIDE);
        }
    }
}

Cover *cover_of(const Run *run, uint32_t resource) {
    uint32_t place = run->overrides ? run->overrides->places[resource] : 0;
    return place ? &run->overrides->covers.items[place - 1] : NULL;
}

static void note_edge(Cover *cover, Time edge, Time time, bool turns) {
    if (edge > time) {
        cover->to = edge < cover->to ? edge : cover->to;
    } else if (edge >= cover->from) {
        cover->turns = turns || (edge == cover->from && cover->turns);
        cover->from = edge;
    }
}

const RunOverride *cover_look_at(Cover *cover, Time time) {
    if (cover->from <= time && time < cover->to)
        return cover->in_force;
    cover->from = TIME_NONE;
    cover->to = TIME_NEVER;
    cover->in_force = NULL;
    cover->has_timed = cover->turns = false;
    for (size_t i = 0; i < cover->items.count; i++) {
        const RunOverride *item = cover->items.items[i];
        bool is_timed = item->until != TIME_NONE;
        Time end = is_timed ? item->until : item->from + 1;
        note_edge(cover, item->from, time, true);
        note_edge(cover, end, time, is_timed);
        if (item->from <= time && time < end) {
            cover->in_force = item;
            cover->has_timed |= is_timed;
        }
    }
    return cover->in_force;
}

const RunOverride *override_at(Run *run, uint32_t resource, Time time) {
    Cover *cover = cover_of(run, resource);
    return cover ? cover_look_at(cover, time) : NULL;
}

Beneath *overrides_beneath(const Run *run, uint32_t resource) {
    Cover *cover = cover_of(run, resource);
    return cover ? &cover->beneath : NULL;
}

bool overrides_turn_now(const Run *run) { return run->overrides->last_turn == run->machine.now; }
