#include "tables/samples.h"

#include <math.h>
#include <stdlib.h>

#include "kernel/series.h"

/* How much of the past a repeating record supplies: a year at least, and more if it is sparse. */
enum { MOST_PAST_YEARS = 100, PAST_ROWS = 40000 };

static int compare_samples(const void *a, const void *b) {
    const Sample *first = a, *second = b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

void samples_sort(GArray *samples) {
    size_t count = samples->len, falls = 0;
    for (size_t i = 1; i < count; i++)
        falls += compare_samples(samples_at(samples, i - 1), samples_at(samples, i)) > 0;
    if (falls && falls + 1 < count) {
        qsort(samples->data, count, sizeof(Sample), compare_samples);
        return;
    }
    for (size_t i = 0; falls && i < count / 2; i++) {
        Sample early = *samples_at(samples, count - 1 - i);
        *samples_at(samples, count - 1 - i) = *samples_at(samples, i);
        *samples_at(samples, i) = early;
    }
}

void samples_merge(GArray *samples, bool mean) {
    guint kept = 0;
    for (size_t i = 0; i < samples->len;) {
        Sample merged = *samples_at(samples, i);
        double sum = 0;
        size_t count = 0;
        for (; i < samples->len && samples_at(samples, i)->time == merged.time; i++)
            if (!isnan(samples_at(samples, i)->value)) {
                merged = *samples_at(samples, i);
                sum += merged.value;
                count++;
            }
        if (mean && count > 1)
            merged.value = sum / (double)count;
        *samples_at(samples, kept++) = merged;
    }
    g_array_set_size(samples, kept);
}

static bool is_month_end(Civil civil) { return civil.day == time_days_in_month(civil.year, civil.month); }

static bool are_month_ends(const GArray *samples) {
    for (size_t i = 0; i < samples->len; i++)
        if (!is_month_end(time_to_civil(samples_at(samples, i)->time)))
            return false;
    return true;
}

Time spacing_add(Spacing spacing, Time time, int64_t count) {
    if (!spacing.step.months)
        return time_add(time, spacing.step, count);
    Series months = {.lasts = {.months = (int32_t)(spacing.step.months * count)}, .month_ends = spacing.month_ends};
    return series_lapse(&months, time);
}

void samples_shift(GArray *samples, Duration shift) {
    if (!shift.months && !shift.micros)
        return;
    Spacing spacing = {.step = shift, .month_ends = shift.months && are_month_ends(samples)};
    for (size_t i = 0; i < samples->len; i++)
        samples_at(samples, i)->time = spacing_add(spacing, samples_at(samples, i)->time, 1);
}

/* Whether all fall at one time of day, and on one day of the month as far as each month has it. */
static bool are_monthly(const GArray *samples) {
    int day = 0, latest_clamped = 0;
    for (size_t i = 0; i < samples->len; i++) {
        Time time = samples_at(samples, i)->time;
        Civil civil = time_to_civil(time);
        if (is_month_end(civil))
            latest_clamped = MAX(latest_clamped, civil.day);
        else if (!day)
            day = civil.day;
        if ((time - samples_at(samples, 0)->time) % TIME_DAY ||
            (day && (latest_clamped > day || (!is_month_end(civil) && civil.day != day))))
            return false;
    }
    return true;
}

static int64_t interval_before(const GArray *samples, size_t index, bool in_months) {
    Time early = samples_at(samples, index - 1)->time, late = samples_at(samples, index)->time;
    if (!in_months)
        return late - early;
    Civil from = time_to_civil(early), to = time_to_civil(late);
    return (to.year - from.year) * 12 + to.month - from.month;
}

/* The shortest of those that are equally common. */
static int64_t commonest_interval(const GArray *samples, bool in_months) {
    typedef struct {
        int64_t interval; /* first, as the key */
        size_t count;
    } Tally;
    g_autoptr(GHashTable) tallies = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    Tally best = {0}, *tally = NULL;
    for (size_t i = 1; i < samples->len; i++) {
        int64_t interval = interval_before(samples, i, in_months);
        if (!tally || tally->interval != interval)
            tally = g_hash_table_lookup(tallies, &interval);
        if (!tally) {
            tally = g_memdup2(&(Tally){interval, 0}, sizeof(Tally));
            g_hash_table_add(tallies, tally);
        }
        if (++tally->count > best.count || (tally->count == best.count && interval < best.interval))
            best = *tally;
    }
    return best.interval;
}

Spacing samples_spacing(const GArray *samples) {
    bool monthly = are_monthly(samples);
    int64_t step = commonest_interval(samples, monthly);
    Spacing spacing = {.step = {monthly ? 0 : step, monthly ? (int32_t)step : 0},
                       .month_ends = monthly && are_month_ends(samples)};
    for (size_t i = 1; step && i < samples->len && !spacing.stray; i++) {
        int64_t interval = interval_before(samples, i, monthly);
        if (interval != step && interval % step)
            spacing.stray = i;
    }
    return spacing;
}

Duration samples_longest_usual_step(const GArray *samples, Spacing spacing) {
    Duration longest = spacing.step;
    for (size_t i = 1; !longest.months && i < samples->len; i++) {
        int64_t interval = interval_before(samples, i, false);
        if (interval <= spacing.step.micros + spacing.step.micros / 10)
            longest.micros = MAX(longest.micros, interval);
    }
    return longest;
}

static void add_in_year(GArray *repeated, Sample sample, Spacing spacing, int years) {
    Civil from = time_to_civil(sample.time);
    sample.time = spacing_add((Spacing){.step = {.months = 12}, .month_ends = spacing.month_ends}, sample.time, years);
    int days = time_days_in_month(from.year + years, from.month);
    if (from.day > days && !spacing.step.months)
        return;
    g_array_append_val(repeated, sample);
    bool is_daily = !spacing.step.months && spacing.step.micros && spacing.step.micros <= TIME_DAY;
    if (is_daily && is_month_end(from) && from.day < days) {
        sample.time += TIME_DAY;
        g_array_append_val(repeated, sample);
    }
}

void samples_shift_years(GArray **samples, int years) {
    Spacing spacing = samples_spacing(*samples);
    /* A lone row stays, as a monthly one does. */
    spacing.step.months += (*samples)->len == 1;
    GArray *moved = g_array_sized_new(FALSE, FALSE, sizeof(Sample), (*samples)->len);
    for (size_t i = 0; i < (*samples)->len; i++)
        add_in_year(moved, *samples_at(*samples, i), spacing, years);
    samples_sort(moved);
    g_array_unref(*samples);
    *samples = moved;
}

void samples_move_to_period_starts(GArray *samples, int months) {
    for (size_t i = 0; i < samples->len; i++) {
        Civil civil = time_to_civil(samples_at(samples, i)->time - 7 * TIME_DAY);
        Time month_start = time_from_civil((Civil){.year = civil.year, .month = civil.month, .day = 1});
        samples_at(samples, i)->time = time_add(month_start, (Duration){.months = 1}, 1 - months);
    }
}

static bool is_on_step(Spacing spacing, Time origin, Time time) {
    if (!spacing.step.months)
        return (time - origin) % spacing.step.micros == 0;
    Civil from = time_to_civil(origin), to = time_to_civil(time);
    int months = (to.year - from.year) * 12 + to.month - from.month;
    return months % spacing.step.months == 0 && spacing_add(spacing, origin, months / spacing.step.months) == time;
}

static bool are_on_steps(const GArray *samples, Spacing spacing) {
    for (size_t i = 1; i < samples->len; i++)
        if (!is_on_step(spacing, samples_at(samples, 0)->time, samples_at(samples, i)->time))
            return false;
    return true;
}

void samples_drop_events(GArray *samples, Duration interval) {
    size_t first_empty = 0;
    while (first_empty < samples->len && !isnan(samples_at(samples, first_empty)->value))
        first_empty++;
    if (first_empty == samples->len)
        return;
    Spacing all = samples_spacing(samples);
    if (!all.stray && !interval.micros && !interval.months)
        return;
    g_autoptr(GArray) valued = g_array_new(FALSE, FALSE, sizeof(Sample));
    for (size_t i = 0; i < samples->len; i++)
        if (!isnan(samples_at(samples, i)->value))
            g_array_append_vals(valued, samples_at(samples, i), 1);
    Spacing spacing = samples_spacing(valued);
    bool is_known = spacing.step.micros == interval.micros && spacing.step.months == interval.months;
    if (valued->len < 2 || spacing.stray || (!all.stray && !is_known))
        return;
    /* Where every other value is missing, the rows still have the shorter step. */
    if (!is_known && !spacing.step.months && are_on_steps(valued, all))
        spacing = all;
    guint kept = 0;
    for (size_t i = 0; i < samples->len; i++) {
        const Sample *sample = samples_at(samples, i);
        if (!isnan(sample->value) || is_on_step(spacing, samples_at(valued, 0)->time, sample->time))
            *samples_at(samples, kept++) = *sample;
    }
    g_array_set_size(samples, kept);
}

bool samples_repeat(GArray **samples, Spacing spacing, Time start, Time end) {
    const Duration year = {.months = 12};
    size_t count = (*samples)->len;
    Time first = samples_at(*samples, 0)->time;
    int64_t years = time_first_tick(first, year, samples_at(*samples, count - 1)->time + 1);
    int64_t past_years = CLAMP(PAST_ROWS * years / (int64_t)count, 1, MOST_PAST_YEARS);
    int from_year = (int)MAX(time_to_civil(start).year - past_years, 1), to_year = time_to_civil(end).year + 1;
    if ((double)(to_year - from_year) * (double)count / (double)years > SAMPLES_MOST)
        return false;
    GArray *repeated = g_array_new(FALSE, FALSE, sizeof(Sample));
    int first_year = time_to_civil(first).year;
    for (int64_t cycle = (from_year - first_year) / years - 2; first_year + cycle * years <= to_year; cycle++)
        for (size_t i = 0; i < count; i++) {
            int64_t its_year = time_to_civil(samples_at(*samples, i)->time).year + cycle * years;
            if (its_year >= from_year && its_year <= to_year)
                add_in_year(repeated, *samples_at(*samples, i), spacing, (int)(cycle * years));
        }
    samples_sort(repeated);
    g_array_unref(*samples);
    *samples = repeated;
    return true;
}

static Sample filler(const Sample *before, const Sample *after, Time time, GapRule rule, double number) {
    double elapsed = (double)(time - before->time), span = (double)(after->time - before->time);
    if (rule == GAPS_LINEAR)
        number = before->value + (after->value - before->value) * (elapsed / span);
    return (Sample){time, rule == GAPS_HOLD ? before->value : number, SAMPLE_NO_ROW};
}

/* Adds what lies between two samples that have a value: the missing ones, and the steps that have no sample. */
static bool fill_between(GArray *filled, const Sample *before, const Sample *after, Spacing spacing, GapRule rule,
                         double number, Time end) {
    for (const Sample *sample = before; sample < after; sample++) {
        if (sample > before)
            g_array_append_vals(filled, (Sample[]){filler(before, after, sample->time, rule, number)}, 1);
        Time limit = MIN(sample[1].time, end), time = 0;
        int64_t step = duration_mean_micros(spacing.step);
        if (filled->len + (limit - sample->time) / step > SAMPLES_MOST)
            return false;
        /* From 28 February, the steps of a series on the 30th must not stop two days short of its next row. */
        limit -= spacing.step.months && limit < end ? 3 * TIME_DAY : 0;
        for (int64_t k = 1; (time = spacing_add(spacing, sample->time, k)) < limit; k++)
            g_array_append_vals(filled, (Sample[]){filler(before, after, time, rule, number)}, 1);
    }
    return true;
}

bool samples_fill(GArray **samples, Spacing spacing, GapRule rule, double number, Time end) {
    g_autoptr(GArray) filled = g_array_sized_new(FALSE, FALSE, sizeof(Sample), (*samples)->len);
    const Sample *before = NULL;
    for (size_t i = 0; i < (*samples)->len; i++) {
        const Sample *sample = samples_at(*samples, i);
        if (isnan(sample->value))
            continue;
        if (before && !fill_between(filled, before, sample, spacing, rule, number, end))
            return false;
        g_array_append_vals(filled, sample, 1);
        before = sample;
    }
    g_array_unref(*samples);
    *samples = g_steal_pointer(&filled);
    return true;
}
