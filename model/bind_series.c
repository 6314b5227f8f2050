/* A resource's `data`: from a table's rows to a series in the resource's unit. */
#include "model/binding.h"

#include <math.h>

#include "model/constants.h"
#include "model/data_column.h"
#include "model/series_cells.h"
#include "model/table_file.h"

static const Duration one_instant = {.micros = 1};

typedef struct {
    Model *model;
    SeriesKeys keys;
    Duration valid; /* or zero */
    bool filled;
    const Table *table;
    GArray *samples;
    Spacing spacing;
} Builder;

static bool is_zero(Duration duration) { return !duration.months && !duration.micros; }

static bool merge_duplicates(Builder *builder) {
    GArray *samples = builder->samples;
    const Table *table = builder->table;
    if (builder->keys.duplicates != DUPLICATES_REFUSED) {
        samples_merge(samples, builder->keys.duplicates == DUPLICATES_MEAN);
        return true;
    }
    for (size_t i = 1; i < samples->len; i++) {
        const Sample *first = samples_at(samples, i - 1), *second = samples_at(samples, i);
        if (first->time != second->time)
            continue;
        char time[TIME_TEXT_SIZE];
        table_error(table, builder->model->diagnostics, second->row, series_cells_time_column(&builder->keys, table),
                    "the time %s is also that of %s %u", time_format(second->time, time),
                    node_get(builder->keys.data, "file") ? "line" : "row", table_line(table, first->row));
        diagnostics_hint(builder->model->diagnostics,
                         "add duplicates: mean or duplicates: last; or pick rows with 'where', or columns with 'time'");
        return false;
    }
    return true;
}

static bool find_spacing(Builder *builder) {
    Diagnostics *diagnostics = builder->model->diagnostics;
    Spacing spacing = builder->spacing = samples_spacing(builder->samples);
    const Table *table = builder->table;
    if (is_zero(spacing.step) && builder->keys.total &&
        (is_zero(builder->valid) || builder->valid.micros == TIME_NEVER))
        return diagnostics_error(diagnostics, builder->keys.data->where,
                                 "%s has one row, so 'valid' must give the interval of its total", table_origin(table));
    if (is_zero(spacing.step) && is_zero(builder->valid))
        diagnostics_warning(diagnostics, builder->keys.data->where,
                            "%s has one row, which lasts for its instant only unless 'valid' says how long",
                            table_origin(table));
    if (!spacing.stray || !is_zero(builder->valid))
        return true;
    const Sample *stray = samples_at(builder->samples, spacing.stray);
    char step[TIME_TEXT_SIZE], time[TIME_TEXT_SIZE], before[TIME_TEXT_SIZE];
    table_error(table, diagnostics, stray->row, series_cells_time_column(&builder->keys, table),
                "the rows are mostly %s apart, but %s follows %s", duration_format(spacing.step, step),
                time_format(stray->time, time), time_format(stray[-1].time, before));
    diagnostics_hint(diagnostics, "say how long a value lasts with 'valid' beside 'data', such as valid: %s",
                     duration_format(samples_longest_usual_step(builder->samples, spacing), step));
    return false;
}

/* The interval that one row stands for: the spacing, or where the rows have none, as long as a value lasts. */
static Spacing row_interval(const Builder *builder) {
    bool is_regular = !builder->spacing.stray && !is_zero(builder->spacing.step);
    return is_regular ? builder->spacing : (Spacing){.step = builder->valid};
}

static bool extend(Builder *builder) {
    const SeriesKeys *keys = &builder->keys;
    const Plan *plan = &builder->model->plan;
    bool fills = keys->gaps != GAPS_LEFT && !is_zero(row_interval(builder).step);
    if ((!keys->repeat || samples_repeat(&builder->samples, builder->spacing, plan->start, plan->end)) &&
        (!fills || samples_fill(&builder->samples, row_interval(builder), keys->gaps, keys->gap_value, plan->end)))
        return true;
    return diagnostics_error(builder->model->diagnostics, keys->data->where,
                             "with its repeats and filled gaps this series would pass the limit of %d rows",
                             SAMPLES_MOST);
}

static double convert(const Builder *builder, size_t index) {
    const Sample *sample = samples_at(builder->samples, index);
    Conversion conversion = builder->keys.conversion;
    if (builder->keys.total) {
        Time end = spacing_add(row_interval(builder), sample->time, 1);
        if (index + 1 < builder->samples->len)
            end = MIN(end, sample[1].time);
        else if (end == TIME_NEVER)
            end = spacing_add(builder->spacing, sample->time, 1);
        conversion.over *= (double)(end - sample->time);
    }
    return conversion_apply(conversion, sample->value);
}

static bool write_rows(const Builder *builder, Series *series) {
    Arena *arena = builder->model->arena;
    size_t most = builder->samples->len;
    Time *times = ARENA_NEW(arena, Time, most);
    double *values = ARENA_NEW(arena, double, most);
    uint32_t *lines = ARENA_NEW(arena, uint32_t, most);
    size_t count = 0;
    for (size_t i = 0; i < most; i++) {
        const Sample *sample = samples_at(builder->samples, i);
        if (isnan(sample->value))
            continue;
        times[count] = sample->time;
        values[count] = convert(builder, i);
        lines[count] = sample->row == SAMPLE_NO_ROW ? 0 : table_line(builder->table, sample->row);
        char time[TIME_TEXT_SIZE];
        if (!isfinite(values[count++]))
            return diagnostics_error(builder->model->diagnostics, builder->keys.data->where,
                                     "the value of %s at %s is too large for the resource's unit", series->origin,
                                     time_format(sample->time, time));
    }
    *series = (Series){count, times, values, lines, series->origin, series->lasts, series->month_ends};
    return true;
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
                         builder->keys.total ? "" : ", a longer 'valid'");
    }
    if (series->count && covered < plan->end)
        diagnostics_warning(diagnostics, where, "the data from %s will run out at %s, before the run's end",
                            series->origin, time_format(series_lapse(series, series->times[i - 1]), time));
}

/* A total becomes a rate over the spacing, so holding it for longer makes more than the row said. */
static void warn_of_stretched_totals(const Builder *builder, const Series *series) {
    for (size_t i = 0; builder->keys.total && !is_zero(builder->valid) && i < series->count; i++) {
        Time own_end = spacing_add(row_interval(builder), series->times[i], 1);
        Time next = i + 1 < series->count ? series->times[i + 1] : TIME_NEVER;
        Time held = MIN(MIN(series_lapse(series, series->times[i]), next), builder->model->plan.end);
        if (held <= MAX(own_end, builder->model->plan.start) || series->values[i] == 0)
            continue;
        char from[TIME_TEXT_SIZE], step[TIME_TEXT_SIZE], until[TIME_TEXT_SIZE];
        diagnostics_warning(builder->model->diagnostics, builder->keys.data->where,
                            "the row at %s is a total over %s, but 'valid' holds its rate until %s, which makes more",
                            time_format(series->times[i], from), duration_format(builder->spacing.step, step),
                            time_format(held, until));
        diagnostics_hint(builder->model->diagnostics, "say what the missing rows held with 'gaps', such as gaps: 0");
        return;
    }
}

static bool build(Builder *builder, Series *series) {
    samples_shift(builder->samples, builder->keys.shift);
    samples_sort(builder->samples);
    if (!merge_duplicates(builder) || !find_spacing(builder) || !extend(builder))
        return false;
    if (is_zero(builder->valid) && !is_zero(builder->spacing.step))
        series->lasts = builder->spacing.step;
    series->month_ends = builder->spacing.month_ends;
    if (!write_rows(builder, series))
        return false;
    warn_of_stretched_totals(builder, series);
    if (!builder->filled)
        warn_of_holes(builder, series);
    return true;
}

/* A site with no measurements is no mistake where something else can supply them. */
static bool accept_no_rows(const Builder *builder) {
    const SeriesKeys *keys = &builder->keys;
    g_autofree char *message = table_file_describe_no_rows(builder->table, keys->data, keys->row_name);
    if (!builder->filled)
        return diagnostics_error(builder->model->diagnostics, keys->data->where, "%s", message);
    diagnostics_warning(builder->model->diagnostics, keys->data->where, "%s", message);
    return true;
}

static const Series *read_series(Builder *builder) {
    SeriesKeys *keys = &builder->keys;
    if (!series_keys_read(builder->model, keys))
        return NULL;
    bool names_value = keys->columns[0] != NULL;
    TableRequest request = {.spec = keys->data,
                            .columns = keys->columns + !names_value,
                            .column_count = names_value + keys->time_count,
                            .row_name = keys->row_name};
    g_autoptr(Table) table = table_file_open(builder->model, request);
    if (!(builder->table = table))
        return NULL;
    Series series = {.origin = table_origin(table), .lasts = is_zero(builder->valid) ? one_instant : builder->valid};
    bool built = table_row_count(table) == 0
                     ? accept_no_rows(builder)
                     : (builder->samples = series_cells_read(builder->model, keys, table)) && build(builder, &series);
    g_clear_pointer(&builder->samples, g_array_unref);
    return built ? arena_copy(builder->model->arena, &series, sizeof series) : NULL;
}

const Series *bind_series(Model *model, TreeObject *object, const Node *data, const ValueType *type, Duration valid,
                          bool filled) {
    Builder builder = {.model = model,
                       .keys = {.data = data, .row_name = table_file_row_name(object), .type = type},
                       .valid = valid,
                       .filled = filled};
    const Node *shift = node_get(data, "shift");
    if (!node_expect(model->diagnostics, data, NODE_MAP, "'data'") ||
        (shift && !constant_duration(model, object, shift, "'shift'", &builder.keys.shift)))
        return NULL;
    char lasts[TIME_TEXT_SIZE], moved[TIME_TEXT_SIZE];
    g_autofree char *use =
        g_strdup_printf("series %d %p %s %s %d %s", type->kind, (const void *)type->words,
                        duration_format(valid, lasts), duration_format(builder.keys.shift, moved), filled, type->unit);
    DataMemo *memo = data_memo(model, data, builder.keys.row_name, use);
    if (!memo->made)
        *memo = (DataMemo){true, read_series(&builder)};
    return memo->result;
}
