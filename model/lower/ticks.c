#include "model/lower/ticks.h"

#include "model/formula/drafts.h"

static Time first_time(const Model *model, const Clock *clock) { return MAX(model->plan.start + 1, clock->from); }
static Time last_time(const Model *model, const Clock *clock) { return MIN(model->plan.end, clock->to) - 1; }

bool ticks_cover_time(const Model *model, const Clock *clock, Time time) {
    if (time < first_time(model, clock) || time > last_time(model, clock))
        return true;
    if (!clock->period.months)
        return (time - clock->from) % clock->period.micros == 0;
    return time_add(clock->from, clock->period, time_first_tick(clock->from, clock->period, time)) == time;
}

bool ticks_cover_clock(const Model *model, const Clock *clock, const Clock *other) {
    for (uint32_t i = 0; i < other->time_count; i++)
        if (!ticks_cover_time(model, clock, other->times[i]))
            return false;
    if (other->times || other == clock)
        return true;
    int64_t first = time_first_tick(other->from, other->period, first_time(model, clock));
    /* Two ticks settle it, if the other's ticks all lie a whole number of this clock's periods apart. */
    bool is_even = !clock->period.months && (!other->period.months || TIME_DAY % clock->period.micros == 0);
    for (int64_t tick = first; !is_even || tick < first + 2; tick++) {
        Time time = time_add(other->from, other->period, tick);
        if (time >= other->to || time > last_time(model, clock))
            break;
        if (!ticks_cover_time(model, clock, time))
            return false;
    }
    return true;
}

bool ticks_cover_delay(const Clock *clock, Duration delay) {
    if (delay.micros == TIME_NEVER)
        return true;
    if (clock->period.months)
        return delay.months && delay.months % clock->period.months == 0;
    return (delay.months ? TIME_DAY : delay.micros) % clock->period.micros == 0;
}

bool ticks_cover_data(const Model *model, const Clock *clock, const Resource *resource) {
    const Series *series = resource->details->series;
    bool lapses = !resource_lasts_an_instant(resource),
         has_gap = !series->count || series->times[0] > model->plan.start;
    for (size_t row = 0; row < series->count && series->times[row] < model->plan.end; row++) {
        Time lapse = series_lapse(series, series->times[row]);
        bool is_open =
            lapses && lapse < model->plan.end && (row + 1 == series->count || lapse < series->times[row + 1]);
        if (!ticks_cover_time(model, clock, series->times[row]) || (is_open && !ticks_cover_time(model, clock, lapse)))
            return false;
        has_gap |= is_open;
    }
    return !lapses || !has_gap || ticks_cover_delay(clock, resource->details->lasts);
}

bool ticks_cover_process(const Model *model, const Clock *clock, const Process *process) {
    return process->clock != NO_ID && ticks_cover_clock(model, clock, clock_at(model, process->clock)) &&
           ticks_cover_time(model, clock, process->to);
}
