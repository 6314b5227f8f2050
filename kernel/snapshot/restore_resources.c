/* Loading a snapshot's resources and their trails. */
#include <string.h>

#include "kernel/schedule/calendar.h"
#include "kernel/snapshot/stocks.h"

static uint32_t find_trail(const Plan *plan, const Resource *resource, const char *key) {
    for (uint32_t i = 0; resource && i < resource->trails.count; i++)
        if (strcmp(plan->trails[resource->trails.items[i]].key, key) == 0)
            return resource->trails.items[i];
    return NO_ID;
}

static void restore_summary(const Trail *trail, TrailState *state, const TrailRecord *record,
                            const Translation *translation) {
    state->lapse = record->lapse;
    state->since = record->since;
    state->hole = record->hole;
    state->split = record->split < state->count ? record->split : state->count - (state->count > 0);
    if (!trail_is_open_ended(trail)) {
        if (trail_is_window(trail))
            trail_summarise(trail, state);
        return;
    }
    state->back = record->back;
    state->lost = record->lost;
    if (!translation->converted || trail->test.shape || !state->count)
        return;
    Conversion conversion = translation->conversion;
    Time last = trail_mark(state, 0)->time;
    if (trail->kind == TRAIL_TOTAL)
        conversion.offset *= last > state->since ? (double)(last - state->since) : 0;
    state->back = conversion_apply(conversion, state->back);
    state->lost *= conversion.times / conversion.over;
}

/* `resource` is NULL if it is gone. */
static void restore_trail(Restore *restore, const Resource *resource, const Translation *translation, bool *restored) {
    Run *run = restore->run;
    TrailRecord record;
    codec_trail(&restore->codec, &record);
    uint32_t id = find_trail(run->plan, resource, record.key.bytes);
    if (id != NO_ID && restored[id] && restore->takeover) /* it has a new past */
        id = NO_ID;
    const Trail *trail = id == NO_ID ? NULL : &run->plan->trails[id];
    Time last = TIME_NONE, time = 0;
    restore->codec.damaged |=
        record.since == TIME_NONE ||
        (trail &&
         (restored[id] || (trail_is_open_ended(trail) && trail->kind != TRAIL_PERCENTILE && record.mark_count > 1)));
    for (uint64_t i = 0; i < record.mark_count && restore_goes_on(restore); i++, last = time) {
        double value = 0;
        codec_mark(&restore->codec, &time, &value);
        restore->codec.damaged |= time < last || time == TIME_NONE || time > run->time;
        /* A run that goes on past its old end takes its stocks' last step again. */
        if (trail && (time < run->time || !restore->takeover || trail_is_open_ended(trail)))
            trail_append(&run->trails[id], time,
                         trail->test.shape ? value : restore_translate(restore, resource->path, translation, value));
    }
    if (trail && restore_goes_on(restore)) {
        restore_summary(trail, &run->trails[id], &record, translation);
        restored[id] = true;
    }
}

static void adopt_backfill(Restore *restore, bool *restored) {
    const Plan *plan = restore->run->plan;
    for (uint32_t id = 0; restore->takeover && id < plan->trail_count; id++) {
        const Trail *trail = &plan->trails[id];
        if ((restored[id] = backfill_hand_over(restore->takeover->backfill, restore->run, id)))
            restore_report(restore, CARRY_ADDED, "window", plan->resources[trail->resource].path,
                           trail->text ? trail->text : trail->key);
    }
}

/* Windows and lags get the value in force, though nothing writes it. With `restored`, only those that lack a past. */
static void mark_value_in_force(Run *run, uint32_t id, const bool *restored) {
    const Resource *resource = &run->plan->resources[id];
    const Cell *cell = &run->machine.cells[id];
    for (uint32_t i = 0; cell->until > run->time && i < resource->trails.count; i++) {
        uint32_t trail = resource->trails.items[i];
        if (run->plan->trails[trail].kind <= TRAIL_AGO && !(restored && restored[trail]))
            past_add(run, trail, run->time, cell->value, cell->until);
    }
}

/* The value in force gets a row at the next instant, unless that writes another. */
static void add_first_row(Run *run, uint32_t id) {
    bool listed = run->first_rows.count && run->first_rows.items[run->first_rows.count - 1] == id;
    if (run->machine.cells[id].until > run->time && !listed)
        LIST_ADD(run->first_rows) = id;
}

/* But for the rounding of a change of unit. */
static bool same_value(const Resource *resource, double value, double old) {
    return value == old || (resource->type->kind == VALUE_NUMBER && fabs(value - old) <= 4e-16 * fabs(old));
}

/* The data may have been corrected, cut or extended, and a row replaces any earlier value. */
static void read_data_afresh(Run *run, uint32_t id) {
    const Series *series = run->plan->resources[id].details->series;
    Cell *cell = &run->machine.cells[id];
    size_t rows = calendar_first_row(series, run->time);
    Time time = rows ? series->times[rows - 1] : TIME_NONE;
    Origin origin = run->resources[id].origin;
    bool row_is_gone = origin == ORIGIN_DATA && time < cell->stamp;
    if (row_is_gone && (!rows || series_lapse(series, time) <= run->time)) {
        cell->until = cell->until < run->time ? cell->until : run->time;
        return;
    }
    if (!rows || (time < cell->stamp && !row_is_gone) || (time == cell->stamp && origin == ORIGIN_ANSWER))
        return;
    bool changed = time != cell->stamp || series->values[rows - 1] != cell->value;
    bool corrected = !same_value(&run->plan->resources[id], series->values[rows - 1], cell->value);
    cell_write(cell, time, series->values[rows - 1], series_lapse(series, time));
    if (corrected)
        add_first_row(run, id);
    run->resources[id].origin = ORIGIN_DATA;
    Ids trails = run->plan->resources[id].trails;
    for (uint32_t i = 0; changed && i < trails.count; i++)
        if (run->trails[trails.items[i]].count && run->plan->trails[trails.items[i]].kind <= TRAIL_AGO &&
            cell->until > run->time)
            past_add(run, trails.items[i], run->time, cell->value, cell->until);
}

/* When a value lapses in the changed model. */
static Time new_lapse(const Run *run, const Resource *resource, const ResourceRecord *record) {
    const Cell *cell = &record->cell;
    if (resource->supply == SUPPLY_LASTING && record->supply == SUPPLY_LASTING &&
        (record->origin != ORIGIN_PROCESS || cell->until <= run->time))
        return cell->until;
    if (resource->supply == SUPPLY_LASTING)
        return cell->stamp == TIME_NONE || resource->details->lasts.micros == TIME_NEVER
                   ? (record->supply == SUPPLY_LASTING ? TIME_NEVER : TIME_NONE)
                   : time_add(cell->stamp, resource->details->lasts, 1);
    if (!resource->answerable || cell->stamp == TIME_NONE || record->origin == ORIGIN_ANSWER)
        return TIME_NEVER;
    for (uint32_t i = 0; i < resource->producers.count; i++) {
        const Process *producer = &run->plan->processes[resource->producers.items[i]];
        if (resource->producers.count == 1 || (producer->from <= cell->stamp && cell->stamp < producer->to))
            return producer->to;
    }
    return cell->until;
}

static void take_over_constant(Restore *restore, uint32_t id, const ResourceRecord *record) {
    Run *run = restore->run;
    const Resource *resource = &run->plan->resources[id];
    double value = run->machine.cells[id].value, old = record->cell.value;
    if (record->supply == SUPPLY_CONSTANT && same_value(resource, value, old)) {
        if (record->first_row)
            add_first_row(run, id);
        return;
    }
    char before[VALUE_TEXT_SIZE], after[VALUE_TEXT_SIZE];
    char *detail = memory_printf(
        "from %s to %s%s%s", isnan(old) ? "no value" : value_format(resource->type, old, before),
        value_format(resource->type, value, after), *resource->type->unit ? " " : "", resource->type->unit);
    restore_report(restore, CARRY_CHANGED, "constant", resource->path, detail);
    free(detail);
    add_first_row(run, id);
}

static void report_move(const Restore *restore, const Resource *resource, const ResourceRecord *record,
                        bool converted) {
    char *detail = memory_printf("from %s to %s", record->type.unit.bytes, resource->type->unit);
    restore_report(restore, converted ? CARRY_CONVERTED : CARRY_KEPT, "resource", resource->path,
                   converted ? detail : "");
    free(detail);
}

/* Takes back the step that closed it at the old end. A window with no length has only the mark of that step left. */
static void reopen_stock(Run *run, const Resource *resource, ResourceRecord *record) {
    record->cell = (Cell){record->cell.before, record->cell.before, record->gain_from, TIME_NEVER};
    for (uint32_t i = 0; i < resource->trails.count; i++) {
        uint32_t trail = resource->trails.items[i];
        if (run->trails[trail].count && trail_is_open_ended(&run->plan->trails[trail]))
            past_add(run, trail, run->time, record->cell.value, TIME_NEVER);
    }
}

/* It keeps the `initial` that it was prepared with. */
static void take_setting(Restore *restore, uint32_t id) {
    Run *run = restore->run;
    const Resource *resource = &run->plan->resources[id];
    char text[VALUE_TEXT_SIZE];
    char *detail = memory_printf("set to %s%s%s", value_format(resource->type, run->machine.cells[id].value, text),
                                 *resource->type->unit ? " " : "", resource->type->unit);
    restore_report(restore, CARRY_CHANGED, "resource", resource->path, detail);
    free(detail);
    add_first_row(run, id);
    if (resource->supply > SUPPLY_SHARED) /* the others are marked with their row */
        mark_value_in_force(run, id, NULL);
}

static void take_over_value(Restore *restore, uint32_t id, ResourceRecord *record, bool converted) {
    Run *run = restore->run;
    const Resource *resource = &run->plan->resources[id];
    Cell *cell = &run->machine.cells[id];
    if (record->cell.stamp >= run->time)
        reopen_stock(run, resource, record);
    bool never_in_force = record->supply == SUPPLY_LASTING && record->cell.stamp == TIME_NONE;
    if (restore_is_set(restore, id)) {
        take_setting(restore, id);
    } else if (isnan(record->cell.value) || never_in_force ||
               (record->supply == SUPPLY_CONSTANT && (!isnan(cell->value) || resource->supply == SUPPLY_LASTING))) {
        restore_report(restore, record->supply == resource->supply ? CARRY_KEPT : CARRY_CHANGED, "resource",
                       resource->path, "with no value to carry over");
        add_first_row(run, id);
    } else {
        report_move(restore, resource, record, converted);
        if (record->supply == SUPPLY_STOCK && resource->supply != SUPPLY_STOCK && !isnan(record->gain))
            restore_report(restore, CARRY_DROPPED, "rate of", resource->path, "the step under way adds nothing");
        *cell = record->cell;
        cell->until = new_lapse(run, resource, record);
        if (record->first_row)
            add_first_row(run, id);
    }
    if (resource->details->series)
        read_data_afresh(run, id);
    for (uint32_t i = 0; cell->stamp != TIME_NONE && resource->details->lasts.micros != 1 && i < resource->trails.count;
         i++)
        if (run->trails[resource->trails.items[i]].lapse >= run->time && cell->until >= run->time)
            run->trails[resource->trails.items[i]].lapse = past_lapse(resource, cell->until);
}

static void restore_value(Restore *restore, uint32_t id, ResourceRecord *record, const Translation *translation) {
    Run *run = restore->run;
    const Resource *resource = &run->plan->resources[id];
    record->cell.value = restore_translate(restore, resource->path, translation, record->cell.value);
    /* `before` is read only at the instant of the stamp, which has passed, but for a stock at the end. */
    record->cell.before = record->cell.stamp < run->time
                              ? record->cell.value
                              : restore_translate(restore, resource->path, translation, record->cell.before);
    if (!restore_goes_on(restore)) /* a word that is gone leaves no value, which is no damage */
        return;
    restore->codec.damaged |=
        record->origin > ORIGIN_ANSWER || isinf(record->cell.value) || record->cell.stamp > run->time ||
        (isnan(record->cell.value) && record->cell.until > run->time) ||
        (!restore->takeover &&
         (record->supply != resource->supply || (resource->supply <= SUPPLY_SHARED && isnan(record->cell.value))));
    if (!restore_goes_on(restore))
        return;
    run->resources[id].origin = (Origin)record->origin;
    if (record->beneath.is_kept && !isinf(record->beneath.value) && overrides_beneath(run, id))
        *overrides_beneath(run, id) =
            (Beneath){true, translation_apply(translation, record->beneath.value), record->beneath.until};
    double initial = record->has_initial ? translation_apply(translation, record->initial) : NAN;
    if (isfinite(initial) && (resource->type->kind != VALUE_DATE || fabs(initial) < 4e18))
        run->initials[id] = initial;
    if (resource->supply == SUPPLY_STOCK && record->supply == SUPPLY_STOCK && !isnan(record->gain)) {
        double gain = translation->converted
                          ? record->gain * translation->conversion.times / translation->conversion.over
                          : record->gain;
        run->machine.cells[resource->flow] = (Cell){gain, gain, record->gain_from, record->gain_to};
        stock_restore(restore, id, &record->stock, translation->conversion);
    }
    if (restore->takeover && resource->supply == SUPPLY_CONSTANT) {
        take_over_constant(restore, id, record);
    } else if (restore->takeover) {
        take_over_value(restore, id, record, translation->converted);
    } else {
        if (resource->supply != SUPPLY_CONSTANT)
            run->machine.cells[id] = record->cell;
        if (record->first_row)
            add_first_row(run, id);
    }
}

static void restore_resource(Restore *restore, uint32_t place, bool *seen, bool *restored) {
    const Plan *plan = restore->run->plan;
    ResourceRecord record;
    codec_resource(&restore->codec, &record);
    bool in_place = place < plan->named_count && strcmp(plan->resources[place].path, record.path.bytes) == 0;
    uint32_t id = in_place ? place : plan_find_resource(plan, record.path.bytes);
    restore->codec.damaged |= id == NO_ID ? !restore->takeover : seen[id];
    const Resource *resource = id == NO_ID ? NULL : &plan->resources[id];
    Translation translation = {0};
    if (!resource)
        restore_report(restore, CARRY_DROPPED, record.supply == SUPPLY_CONSTANT ? "constant" : "resource",
                       record.path.bytes, "");
    else if (!restore_goes_on(restore) ||
             !restore_translation(restore, resource->path, &record.type, resource->type, &translation))
        return;
    for (uint64_t i = 0; i < record.trail_count && restore_goes_on(restore); i++)
        restore_trail(restore, resource, &translation, restored);
    if (resource && restore_goes_on(restore)) {
        seen[id] = true;
        restore_value(restore, id, &record, &translation);
    }
    /* An earlier build may not have kept all the trails that this one does. */
    if (resource && restore_goes_on(restore) && record.cell.stamp != TIME_NONE)
        mark_value_in_force(restore->run, id, restored);
    free(translation.words);
}

void restore_resources(Restore *restore, uint64_t count) {
    Run *run = restore->run;
    const Plan *plan = run->plan;
    bool *seen = memory_new(plan->named_count, sizeof *seen),
         *restored = memory_new(plan->trail_count, sizeof *restored);
    for (uint32_t i = 0; i < plan->trail_count; i++)
        trail_restart(&plan->trails[i], &run->trails[i], run->time);
    adopt_backfill(restore, restored);
    for (uint64_t i = 0; i < count && restore_goes_on(restore); i++)
        restore_resource(restore, (uint32_t)i, seen, restored);
    for (uint32_t id = 0; id < plan->named_count && restore_goes_on(restore); id++) {
        if (seen[id])
            continue;
        restore->codec.damaged |= !restore->takeover;
        restore_report(restore, CARRY_ADDED, plan->resources[id].supply == SUPPLY_CONSTANT ? "constant" : "resource",
                       plan->resources[id].path, "");
        start_resource(run, id);
    }
    free(seen);
    free(restored);
}
