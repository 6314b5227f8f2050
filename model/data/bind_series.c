#include "model/data/bind_series.h"

#include <math.h>

#include "model/data/absent_site.h"
#include "model/data/data_column.h"
#include "model/data/gridded.h"
#include "model/data/gridded_files.h"
#include "model/data/placeholder.h"
#include "model/data/series_cells.h"
#include "model/data/stated_spelling.h"
#include "model/data/table_file.h"
#include "model/data/uneven_rows.h"

static const Duration one_instant = {.micros = 1};

typedef struct {
    Series series;
    double lowest_code, highest_code; /* of the values that look like codes, which a range must include */
    Time *ends;                       /* see MeasuredSeries */
} BoundSeries;

typedef struct {
    Model *model;
    SeriesKeys keys;
    const Resource *resource;
    Duration valid; /* or zero */
    bool filled;
    bool is_measured; /* it is an observation's */
    TreeObject *object;
    const Table *table; /* NULL for a grid */
    const char *origin;
    SeriesCells cells;
    Spacing spacing;
    Conversion conversion; /* to the resource's unit; for totals, to that times a microsecond */
    int rate_months;       /* 1 if the column is a rate per month, 12 if per year; otherwise 0 */
} Builder;

static bool is_zero(Duration duration) { return !duration.months && !duration.micros; }

static bool has_intervals(const Builder *builder) { return builder->cells.total || builder->keys.mean; }

static uint32_t line_of(const Builder *builder, const Sample *sample) {
    return sample->row == SAMPLE_NO_ROW ? 0
           : builder->table             ? table_line(builder->table, sample->row)
                                        : sample->row + 1;
}

/* A mistake in a row's time, at its cell if it has one. */
#define TIME_ERROR(builder, sample, format, ...)                                                                       \
    ((builder)->table ? table_error((builder)->table, (builder)->model->diagnostics, (sample)->row,                    \
                                    series_cells_time_column(&(builder)->keys, (builder)->table), format, __VA_ARGS__) \
                      : diagnostics_error((builder)->model->diagnostics, (builder)->keys.data->where,                  \
                                          "in %s, " format, (builder)->origin, __VA_ARGS__))

static bool merge_duplicates(Builder *builder) {
    GArray *samples = builder->cells.samples;
    if (builder->keys.duplicates != DUPLICATES_REFUSED) {
        samples_merge(samples, builder->keys.duplicates == DUPLICATES_MEAN);
        return true;
    }
    for (size_t i = 1; i < samples->len; i++) {
        const Sample *first = samples_at(samples, i - 1), *second = samples_at(samples, i);
        if (first->time != second->time)
            continue;
        char time[TIME_TEXT_SIZE];
        TIME_ERROR(builder, second, "the time %s is also that of %s %u", time_format(second->time, time),
                   builder->table && node_get(builder->keys.data, "file") ? "line" : "row", line_of(builder, first));
        diagnostics_hint(builder->model->diagnostics, "add duplicates: mean or duplicates: last%s",
                         builder->table ? "; or pick rows with 'where', or columns with 'time'" : "");
        return false;
    }
    return true;
}

static bool find_spacing(Builder *builder) {
    Diagnostics *diagnostics = builder->model->diagnostics;
    if (builder->cells.longest_row) {
        builder->valid = (Duration){.micros = builder->cells.longest_row};
        builder->spacing = (Spacing){builder->valid, .stray = 1};
        return true;
    }
    Spacing spacing = builder->spacing = samples_spacing(builder->cells.samples);
    if (builder->is_measured && !has_intervals(builder))
        return true;
    if (is_zero(spacing.step) && has_intervals(builder) &&
        (is_zero(builder->valid) || builder->valid.micros == TIME_NEVER))
        return diagnostics_error(diagnostics, builder->keys.data->where,
                                 "%s has one row, so 'valid' must give the interval of its %s", builder->origin,
                                 builder->cells.total ? "total" : "mean");
    /* With nothing else to supply the resource, the run pauses where it needs more. */
    if (is_zero(spacing.step) && is_zero(builder->valid) && builder->filled && !node_as_written(builder->keys.data)) {
        diagnostics_error(diagnostics, builder->keys.data->where,
                          "%s has one row, which would last for its instant only", builder->origin);
        diagnostics_hint(diagnostics, "say how long it lasts with 'valid' beside 'data', or add as_written: true");
        return false;
    }
    if (!spacing.stray || !is_zero(builder->valid) || builder->is_measured)
        return true;
    const Sample *stray = samples_at(builder->cells.samples, spacing.stray);
    char step[TIME_TEXT_SIZE], time[TIME_TEXT_SIZE], before[TIME_TEXT_SIZE];
    TIME_ERROR(builder, stray, "the rows are mostly %s apart, but %s follows %s", duration_format(spacing.step, step),
               time_format(stray->time, time), time_format(stray[-1].time, before));
    diagnostics_hint(diagnostics, "say how long a value lasts with 'valid' beside 'data', such as valid: %s",
                     duration_format(samples_longest_usual_step(builder->cells.samples, spacing), step));
    return false;
}

/* The interval that one row stands for: the spacing, or where the rows have none, as long as a value lasts. */
static Spacing row_interval(const Builder *builder) {
    bool is_regular = !builder->spacing.stray && !is_zero(builder->spacing.step);
    return is_regular ? builder->spacing : (Spacing){.step = builder->valid};
}

/* Any year of a resampled record may come into the run. */
static Time rows_end(const Builder *builder) {
    GArray *samples = builder->cells.samples;
    if (!builder->keys.resample)
        return builder->model->plan.end;
    return time_add(samples_at(samples, samples->len - 1)->time, (Duration){.months = 12}, 1);
}

/* Filling drops the samples after the last value, of which the first may be the end of its row. */
static bool fill_gaps(Builder *builder) {
    GArray **samples = &builder->cells.samples;
    Sample end = {TIME_NONE, NAN, SAMPLE_NO_ROW};
    for (size_t i = (*samples)->len; builder->cells.longest_row && i-- > 0 && isnan(samples_at(*samples, i)->value);)
        end.time = samples_at(*samples, i)->time;
    if (!samples_fill(samples, row_interval(builder), builder->keys.gaps, builder->keys.gap_value, rows_end(builder)))
        return false;
    g_array_append_vals(*samples, &end, end.time != TIME_NONE);
    return true;
}

static bool refuse_size(const Builder *builder) {
    return diagnostics_error(builder->model->diagnostics, builder->keys.data->where,
                             "with its repeats and filled gaps this series would pass the limit of %d rows",
                             SAMPLES_MOST);
}

static bool extend(Builder *builder) {
    const SeriesKeys *keys = &builder->keys;
    const Plan *plan = &builder->model->plan;
    bool fills = keys->gaps != GAPS_LEFT && !is_zero(row_interval(builder).step);
    if ((!keys->repeat || samples_repeat(&builder->cells.samples, builder->spacing, plan->start, plan->end)) &&
        (!fills || fill_gaps(builder)))
        return true;
    return refuse_size(builder);
}

/* The months that each row's number is for, if it is a total or a rate per calendar period; otherwise 0. */
static int period_months(const Builder *builder) {
    int months = row_interval(builder).step.months;
    if (builder->valid.months && builder->valid.months < months)
        months = builder->valid.months;
    return builder->cells.total || (builder->rate_months && months % builder->rate_months == 0) ? months : 0;
}

/* A month's total that is stamped on its last day is for the month that ends there. The dates count as they are
 * written, since a change of zone can take the first of a month to the last of the one before. */
static bool move_to_own_periods(Builder *builder) {
    GArray *samples = builder->cells.samples;
    int months = builder->keys.mean ? row_interval(builder).step.months : period_months(builder);
    bool close_months = months && builder->cells.month_ends && !node_get(builder->keys.data, "shift");
    for (size_t i = 0; close_months && i < samples->len; i++)
        close_months = builder->cells.month_ends[samples_at(samples, i)->row];
    if (!close_months)
        return true;
    samples_move_to_period_starts(samples, months);
    return merge_duplicates(builder) && find_spacing(builder);
}

/* The time of the next row that has a value, or TIME_NEVER. */
static Time next_value_time(const GArray *samples, size_t index) {
    while (++index < samples->len)
        if (!isnan(samples_at(samples, index)->value))
            return samples_at(samples, index)->time;
    return TIME_NEVER;
}

/* The end of the time over which a row's total is spread. Nothing tells the end of the last of an observation's
 * irregular rows, so it is put beyond the run, where the row does not count. */
static Time total_end(const Builder *builder, const Series *series, size_t index) {
    const GArray *samples = builder->cells.samples;
    Time time = samples_at(samples, index)->time;
    if (builder->is_measured && builder->spacing.stray && is_zero(builder->valid))
        return index + 1 < samples->len ? samples_at(samples, index + 1)->time
                                        : MAX(time, builder->model->plan.end) + 1;
    if (builder->cells.longest_row && index + 1 < builder->cells.samples->len)
        return samples_at(builder->cells.samples, index + 1)->time;
    Time end = MIN(spacing_add(row_interval(builder), time, 1), series_lapse(series, time));
    end = MIN(end, next_value_time(builder->cells.samples, index));
    return end == TIME_NEVER ? spacing_add(builder->spacing, time, 1) : end;
}

/* A total becomes a rate, so holding it beyond its interval would make more than the row said. */
static bool check_total_is_kept(const Builder *builder, const Series *series, size_t index) {
    const Sample *sample = samples_at(builder->cells.samples, index);
    Time end = total_end(builder, series, index);
    Time held = MIN(series_lapse(series, sample->time), next_value_time(builder->cells.samples, index));
    held = MIN(held, rows_end(builder));
    if (held <= end || sample->value == 0 || node_as_written(builder->keys.data))
        return true;
    Diagnostics *diagnostics = builder->model->diagnostics;
    char from[TIME_TEXT_SIZE], step[TIME_TEXT_SIZE], until[TIME_TEXT_SIZE];
    diagnostics_error(diagnostics, builder->keys.data->where,
                      "the row at %s is a total over %s, but 'valid' holds its rate until %s, which makes more",
                      time_format(sample->time, from), duration_format(builder->spacing.step, step),
                      time_format(held, until));
    diagnostics_hint(diagnostics, "take out 'valid', and say what missing rows held with 'gaps', such as gaps: 0; "
                                  "or add as_written: true");
    return false;
}

/* In a unit, `mo` and `yr` have their mean lengths. So a row in `mm/mo` totals to its number only if its rate is scaled
 * to the length of its own month. */
static double convert(const Builder *builder, const Series *series, size_t index) {
    const Sample *sample = samples_at(builder->cells.samples, index);
    Conversion conversion = builder->conversion;
    int months = period_months(builder);
    if (builder->cells.total) {
        conversion.over *= (double)(total_end(builder, series, index) - sample->time);
    } else if (months) {
        Spacing period = {.step = {.months = months}, .month_ends = builder->spacing.month_ends};
        conversion.times *= (double)months * TIME_MEAN_MONTH / TIME_SECOND;
        conversion.over *= (double)(spacing_add(period, sample->time, 1) - sample->time) / TIME_SECOND;
    }
    return conversion_apply(conversion, sample->value);
}

static bool write_rows(const Builder *builder, Series *series) {
    Arena *arena = builder->model->arena;
    size_t most = builder->cells.samples->len;
    Time *times = ARENA_NEW(arena, Time, most);
    double *values = ARENA_NEW(arena, double, most);
    uint32_t *lines = ARENA_NEW(arena, uint32_t, most);
    size_t count = 0;
    for (size_t i = 0; i < most; i++) {
        const Sample *sample = samples_at(builder->cells.samples, i);
        if (isnan(sample->value))
            continue;
        if (builder->cells.total && !builder->is_measured && !builder->cells.longest_row &&
            !check_total_is_kept(builder, series, i))
            return false;
        times[count] = sample->time;
        values[count] = convert(builder, series, i);
        lines[count] = line_of(builder, sample);
        char time[TIME_TEXT_SIZE];
        if (!isfinite(values[count++]))
            return diagnostics_error(builder->model->diagnostics, builder->keys.data->where,
                                     "the value of %s at %s is too large for the resource's unit", series->origin,
                                     time_format(sample->time, time));
    }
    *series = (Series){count, times, values, lines, series->origin, series->lasts, series->month_ends};
    return true;
}

static Time *list_interval_ends(const Builder *builder, const Series *series) {
    Time *ends = ARENA_NEW(builder->model->arena, Time, series->count), *end = ends;
    for (size_t i = 0; i < builder->cells.samples->len; i++)
        if (!isnan(samples_at(builder->cells.samples, i)->value))
            *end++ = total_end(builder, series, i);
    return ends;
}

static void warn_of_holes(const Builder *builder, const Series *series) {
    Diagnostics *diagnostics = builder->model->diagnostics;
    const Plan *plan = &builder->model->plan;
    Location where = builder->keys.data->where;
    char time[TIME_TEXT_SIZE];
    Time covered = plan->start, first_gap = 0;
    size_t gaps = 0, i = 0;
    for (; i < series->count && covered < plan->end; i++) {
        if (i > 0 && series->times[i] > covered && gaps++ == 0)
            first_gap = covered;
        covered = MAX(covered, series_lapse(series, series->times[i]));
    }
    if (series->count == 0)
        diagnostics_warning(diagnostics, where, "every value from %s is missing", series->origin);
    else if (series->times[0] > plan->start)
        diagnostics_warning(diagnostics, where, "the data from %s begins at %s, after the run's start", series->origin,
                            time_format(series->times[0], time));
    if (gaps) {
        diagnostics_warning(diagnostics, where, "the data from %s has %zu gap%s that nothing fills, from %s",
                            series->origin, gaps, gaps == 1 ? "" : "s", time_format(first_gap, time));
        diagnostics_hint(diagnostics, "'gaps'%s or an on-demand producer can fill them",
                         builder->cells.total ? "" : ", a longer 'valid'");
    }
    if (series->count && covered < plan->end)
        diagnostics_warning(diagnostics, where, "the data from %s will run out at %s, before the run's end",
                            series->origin, time_format(series_lapse(series, series->times[i - 1]), time));
}

static void find_conversion(Builder *builder) {
    Model *model = builder->model;
    builder->conversion = (Conversion){1, 1, 0};
    if (builder->keys.type->kind != VALUE_NUMBER)
        return;
    g_autofree char *why = NULL;
    const Unit *from = unit_parse(model->units, builder->cells.unit, &why);
    const Unit *to = unit_parse(model->units, builder->keys.type->unit, &why);
    if (builder->cells.total)
        to = unit_multiply(model->units, to, unit_microsecond(model->units));
    builder->conversion = unit_conversion(from, to);
    if (!builder->cells.total && !node_get(builder->keys.data, "total") && unit_is_per_calendar_period(from))
        builder->rate_months = stated_spelling_matches(model, "(?i)\\b(?:mo|months?)\\b", builder->cells.unit) ? 1 : 12;
}

static bool is_in_range(const Resource *resource, double value) {
    return isfinite(resource->low) && isfinite(resource->high) && value >= resource->low && value <= resource->high;
}

static bool check_codes(const Builder *builder, BoundSeries *bound) {
    Conversion conversion = builder->conversion;
    if (builder->cells.total)
        conversion.over *=
            (double)duration_mean_micros(is_zero(builder->spacing.step) ? builder->valid : builder->spacing.step);
    for (size_t i = 0; i < builder->cells.codes->len; i++) {
        const Sample *code = samples_at(builder->cells.codes, i);
        double value = conversion_apply(conversion, code->value);
        if (!is_in_range(builder->resource, value))
            return no_value_refuse(&builder->cells.no_value, code->row);
        bound->lowest_code = MIN(bound->lowest_code, value);
        bound->highest_code = MAX(bound->highest_code, value);
    }
    return true;
}

static bool put_in_order(Builder *builder) {
    Duration shift = builder->keys.shift;
    bool by_years = shift.months && shift.months % 12 == 0;
    if (!by_years)
        samples_shift(builder->cells.samples, shift);
    samples_sort(builder->cells.samples);
    if (!merge_duplicates(builder))
        return false;
    if (!builder->cells.longest_row)
        samples_drop_events(builder->cells.samples, builder->cells.total ? builder->valid : (Duration){0});
    if (by_years)
        samples_shift_years(&builder->cells.samples, shift.months / 12);
    return builder->cells.samples->len ||
           diagnostics_error(builder->model->diagnostics, node_get(builder->keys.data, "shift")->where,
                             "every row is of 29 February, which this 'shift' drops; give it in days");
}

static bool build(Builder *builder, BoundSeries *bound) {
    Series *series = &bound->series;
    GriddedRequest request = {builder->object, !is_zero(builder->valid), builder->filled};
    bool is_read = builder->table
                       ? series_cells_read(builder->model, &builder->keys, builder->table, &builder->cells)
                       : gridded_cells_read(builder->model, &builder->keys, request, &builder->cells, &builder->origin);
    series->origin = builder->origin;
    if (!is_read || !series_keys_read_gap_value(builder->model, &builder->keys, builder->cells.unit))
        return false;
    find_conversion(builder);
    if (!put_in_order(builder) || !find_spacing(builder) || !check_codes(builder, bound) ||
        !move_to_own_periods(builder) || !extend(builder))
        return false;
    if ((is_zero(builder->valid) || builder->cells.longest_row) && !is_zero(builder->spacing.step))
        series->lasts = builder->spacing.step;
    series->month_ends = builder->spacing.month_ends;
    if (!write_rows(builder, series))
        return false;
    if (builder->is_measured) {
        bound->ends = has_intervals(builder) ? list_interval_ends(builder, series) : NULL;
        return true;
    }
    if (builder->cells.longest_row && series->count &&
        !uneven_rows_fit(builder->model->arena, series, list_interval_ends(builder, series), rows_end(builder)))
        return refuse_size(builder);
    if (!builder->filled && (!builder->keys.resample || !series->count))
        warn_of_holes(builder, series);
    return true;
}

/* A site with no measurements is no mistake where something else can supply them. A `where` that is the same for all
 * sites and finds nothing is more likely mistyped. */
static bool accept_no_rows(const Builder *builder) {
    const SeriesKeys *keys = &builder->keys;
    Diagnostics *diagnostics = builder->model->diagnostics;
    g_autofree char *message = table_file_describe_no_rows(builder->table, keys->data, keys->row_name);
    if (!builder->filled)
        return diagnostics_error(diagnostics, keys->data->where, "%s", message);
    const Node *where = node_as_written(keys->data) ? NULL : node_get(keys->data, "where");
    if (where && !placeholder_is_in(keys->data)) {
        diagnostics_error(diagnostics, keys->data->where, "%s", message);
        diagnostics_hint(diagnostics, "mend 'where'; if there are no such rows yet, add as_written: true");
        return false;
    }
    if (where && placeholder_is_in(where) && !absent_site_check(builder->model, builder->table, where, keys->row_name))
        return false;
    diagnostics_warning(diagnostics, keys->data->where, "%s", message);
    return true;
}

static const BoundSeries *read_series(Builder *builder) {
    SeriesKeys *keys = &builder->keys;
    keys->is_gridded = gridded_is_named(keys->data);
    if (!series_keys_read(builder->model, keys))
        return NULL;
    bool names_value = keys->columns[0] != NULL;
    TableRequest request = {.spec = keys->data,
                            .columns = keys->columns + !names_value,
                            .column_count = names_value + keys->time_count,
                            .row_name = keys->row_name};
    g_autoptr(Table) table = keys->is_gridded ? NULL : table_file_open(builder->model, request);
    if (!(builder->table = table) && !keys->is_gridded)
        return NULL;
    builder->origin = table ? table_origin(table) : NULL;
    BoundSeries bound = {{.origin = builder->origin, .lasts = is_zero(builder->valid) ? one_instant : builder->valid},
                         .lowest_code = INFINITY,
                         .highest_code = -INFINITY};
    bool built = table && table_row_count(table) == 0 ? accept_no_rows(builder) : build(builder, &bound);
    BoundSeries *kept = built ? arena_copy(builder->model->arena, &bound, sizeof bound) : NULL;
    if (kept && keys->resample && kept->series.count)
        resample_add(builder->model, (Resampled){&kept->series, keys->resample, period_months(builder), builder->filled,
                                                 .where = node_get(keys->data, "resample")->where});
    series_cells_clear(&builder->cells);
    return kept;
}

const Series *bind_data(Model *model, TreeObject *object, const Node *data, const Resource *resource, Duration valid,
                        Duration shift, bool filled) {
    const ValueType *type = resource->type;
    Builder builder = {.model = model,
                       .keys = {.data = data, .row_name = placeholder_row_name(object), .type = type, .shift = shift},
                       .resource = resource,
                       .valid = valid,
                       .filled = filled,
                       .object = object};
    if (!node_expect(model->diagnostics, data, NODE_MAP, "'data'"))
        return NULL;
    char lasts[TIME_TEXT_SIZE], moved[TIME_TEXT_SIZE];
    g_autofree char *use =
        g_strdup_printf("series %d %p %p %s %s %d %s", type->kind, (const void *)type->words,
                        gridded_is_named(data) ? (void *)space_geometry(model->space, object->index) : NULL,
                        duration_format(valid, lasts), duration_format(builder.keys.shift, moved), filled, type->unit);
    DataMemo *memo = data_memo(model, data, builder.keys.row_name, use);
    if (!memo->made)
        *memo = (DataMemo){true, read_series(&builder)};
    const BoundSeries *bound = memo->result;
    /* It was read for a resource whose range includes its codes. Reading it again reports them for this one. */
    if (bound && bound->lowest_code <= bound->highest_code &&
        !(is_in_range(resource, bound->lowest_code) && is_in_range(resource, bound->highest_code)))
        memo->result = bound = read_series(&builder);
    return bound ? &bound->series : NULL;
}

bool bind_measurements(Model *model, TreeObject *object, const Node *data, const Resource *resource, Duration valid,
                       Duration shift, MeasuredSeries *measured) {
    Builder builder = {.model = model,
                       .keys = {.data = data, .type = resource->type, .shift = shift},
                       .resource = resource,
                       .valid = valid,
                       .is_measured = true,
                       .object = object};
    if (!node_expect(model->diagnostics, data, NODE_MAP, "'data'"))
        return false;
    if (node_key(data, "resample"))
        return diagnostics_error(model->diagnostics, node_key(data, "resample")->where,
                                 "an observation's rows keep their own dates, so it cannot have 'resample'");
    const BoundSeries *bound = read_series(&builder);
    if (bound)
        *measured = (MeasuredSeries){bound->series, bound->ends};
    return bound != NULL;
}
