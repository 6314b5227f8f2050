#include "model/data/resample.h"

#include "kernel/random.h"
#include "tables/samples.h"

static const Duration year = {.months = 12};

/* Years count from the run's start, in the record as in the run. */
static Time anniversary(const Model *model, int64_t number) { return time_add(model->plan.start, year, number); }

static int64_t first_year_from(const Model *model, Time time) {
    int64_t number = time_to_civil(time).year - time_to_civil(model->plan.start).year;
    return number + (anniversary(model, number) < time);
}

/* The first row after `time`. */
static size_t row_after(const Series *series, Time time) {
    size_t low = 0;
    for (size_t high = series->count; low < high;) {
        size_t middle = (low + high) / 2;
        *(series->times[middle] <= time ? &low : &high) = middle + (series->times[middle] <= time);
    }
    return low;
}

/* The row in force at `time`, or else the next one. */
static size_t row_at(const Series *series, Time time) {
    size_t row = row_after(series, time);
    return row - (row && series_lapse(series, series->times[row - 1]) > time);
}

static Time record_end(const Series *series) { return series_lapse(series, series->times[series->count - 1]); }

/* A gap spoils a year, unless something else can supply the resource. */
static bool covers(const Resampled *resampled, Time from, Time to) {
    const Series *series = resampled->series;
    size_t row = row_at(series, from);
    if (resampled->filled)
        return row < series->count && series->times[row] < to;
    for (; from < to && row < series->count && series->times[row] <= from; row++)
        from = series_lapse(series, series->times[row]);
    return from >= to;
}

/* The numbers of the whole years that all the series cover, in order. */
static void find_years(Model *model, const Resampled *all, guint count, GArray *years) {
    Time from = TIME_NONE, to = TIME_NEVER;
    for (const Resampled *each = all; each < all + count; each++) {
        const Series *series = each->series;
        from = MAX(from, series->times[0]);
        /* A last row that lasts for ever covers its own year. */
        to = MIN(to, MIN(record_end(series),
                         anniversary(model, first_year_from(model, series->times[series->count - 1] + 1))));
    }
    for (int64_t number = first_year_from(model, from); anniversary(model, number + 1) <= to; number++) {
        const Resampled *each = all;
        while (each < all + count && covers(each, anniversary(model, number), anniversary(model, number + 1)))
            each++;
        char time[TIME_TEXT_SIZE];
        if (each == all + count)
            g_array_append_val(years, number);
        else
            diagnostics_warning(model->diagnostics, each->where,
                                "the year from %.10s is left out of the resampling, since %s has a gap in it that "
                                "nothing fills",
                                time_format(anniversary(model, number), time), each->series->origin);
    }
}

/* The year of the record that year `number` of the run takes. */
static int64_t choose_year(const Model *model, Resampling how, const GArray *years, int64_t number) {
    uint32_t replicate = model->options.replicate;
    uint64_t place = how == RESAMPLE_SEQUENTIAL
                         ? (uint64_t)(number + years->len) + replicate
                         : random_child_key(random_key(model->plan.seed, replicate, "(years)"), (uint64_t)(number + 1));
    return g_array_index(years, int64_t, place % years->len);
}

typedef struct {
    const Resampled *from;
    GArray *samples; /* whose `row` is a line */
    Time offset;     /* from the record to the run, in the last stretch that was copied; or TIME_NONE */
} Copy;

/* A month's total keeps its amount in a month of another length. */
static double moved_value(const Resampled *from, size_t row, Time to) {
    const Series *series = from->series;
    const Series period = {.lasts = {.months = from->months}, .month_ends = series->month_ends};
    if (!from->months)
        return series->values[row];
    return series->values[row] * ((double)(series_lapse(&period, series->times[row]) - series->times[row]) /
                                  (double)(series_lapse(&period, to) - to));
}

static Time move_by_years(const Series *series, Time time, int64_t years) {
    return spacing_add((Spacing){.step = year, .month_ends = series->month_ends}, time, years);
}

/* Fills the run from `begin` to `end` with the record of `years` before. The stretch has no leap day inside it, unless
 * the rows go by months. A row that is in force as it begins is written again there, if it is not in force already. */
static void copy_stretch(Copy *copy, Time begin, Time end, int64_t years) {
    const Series *series = copy->from->series;
    Time source = time_add(begin, year, -years), offset = begin - source;
    bool goes_on = offset == copy->offset;
    copy->offset = offset;
    for (size_t row = row_at(series, source); row < series->count; row++) {
        Time time =
            series->lasts.months ? move_by_years(series, series->times[row], years) : series->times[row] + offset;
        if (time >= end)
            return;
        Sample sample = {MAX(time, begin), moved_value(copy->from, row, time), series->lines[row]};
        /* Two days of February may have become one. */
        if (copy->samples->len && samples_at(copy->samples, copy->samples->len - 1)->time == sample.time)
            g_array_set_size(copy->samples, copy->samples->len - 1);
        if (time >= begin || !goes_on)
            g_array_append_val(copy->samples, sample);
    }
}

/* 29 February is dropped, or copied from the 28th, since time_add() takes the one day to the other. */
static void copy_year(Copy *copy, Time begin, Time end, int64_t years) {
    for (int civil = time_to_civil(begin).year; !copy->from->series->lasts.months && civil <= time_to_civil(end).year;
         civil++) {
        const Time cuts[] = {time_from_civil((Civil){.year = civil, .month = 2, .day = 28}) + TIME_DAY,
                             time_from_civil((Civil){.year = civil, .month = 3, .day = 1})};
        for (size_t i = 0; i < G_N_ELEMENTS(cuts); i++) {
            if (cuts[i] > begin && cuts[i] < end) {
                copy_stretch(copy, begin, cuts[i], years);
                begin = cuts[i];
            }
        }
    }
    copy_stretch(copy, begin, end, years);
}

/* The year before the start is there too, as the resource's history. */
static void rewrite(Model *model, const Resampled *resampled, const GArray *years) {
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(Sample));
    Copy copy = {resampled, samples, TIME_NONE};
    for (int64_t number = -1; anniversary(model, number) < model->plan.end; number++) {
        copy_year(&copy, anniversary(model, number), anniversary(model, number + 1),
                  number - choose_year(model, resampled->how, years, number));
        if (samples->len > SAMPLES_MOST) {
            diagnostics_error(model->diagnostics, resampled->where,
                              "with its resampled years this series would pass the limit of %d rows", SAMPLES_MOST);
            return;
        }
    }
    Time *times = ARENA_NEW(model->arena, Time, samples->len);
    double *values = ARENA_NEW(model->arena, double, samples->len);
    uint32_t *lines = ARENA_NEW(model->arena, uint32_t, samples->len);
    for (size_t i = 0; i < samples->len; i++) {
        times[i] = samples_at(samples, i)->time;
        values[i] = samples_at(samples, i)->value;
        lines[i] = samples_at(samples, i)->row;
    }
    Series *series = resampled->series;
    *series = (Series){samples->len, times, values, lines, series->origin, series->lasts, series->month_ends};
}

void resample_add(Model *model, Resampled resampled) {
    if (!model->resampled)
        model->resampled = arena_array(model->arena, sizeof(Resampled));
    g_array_append_val(model->resampled, resampled);
}

void resample_all(Model *model) {
    if (!model->resampled)
        return;
    Resampled *all = (Resampled *)(void *)model->resampled->data;
    guint count = model->resampled->len;
    for (const Resampled *each = all; each < all + count; each++) {
        if (each->how != all->how) {
            diagnostics_error(model->diagnostics, each->where,
                              "all resampled series take the same years, so 'resample' must be 'random' in all of "
                              "them, or 'sequential' in all");
            return;
        }
    }
    g_autoptr(GArray) years = g_array_new(false, false, sizeof(int64_t));
    find_years(model, all, count, years);
    if (!years->len) {
        Civil start = time_to_civil(model->plan.start);
        diagnostics_error(model->diagnostics, all->where, "there is no whole year to resample in %s",
                          count > 1 ? "all of the resampled series at once" : all->series->origin);
        diagnostics_hint(model->diagnostics,
                         "a year begins on the anniversary of 'start' (month %d, day %d), and must have no gap that "
                         "nothing fills",
                         start.month, start.day);
        return;
    }
    model->plan.bound_to_replicate = true;
    for (Resampled *each = all; each < all + count; each++) {
        each->years = years->len;
        rewrite(model, each, years);
    }
}

uint32_t resample_cycle(const Model *model) {
    const Resampled *first = model->resampled ? &g_array_index(model->resampled, Resampled, 0) : NULL;
    return first && first->how == RESAMPLE_SEQUENTIAL ? first->years : 0;
}
