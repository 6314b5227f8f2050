#include "model/data/gridded.h"

#include <stdlib.h>

#include "model/data/data_column.h"
#include "model/data/gridded_values.h"
#include "model/data/stated_spelling.h"
#include "tables/cf_time.h"

/* The times of a source, which its objects share. */
typedef struct {
    GArray *samples;
    Time longest_row; /* see SeriesCells */
} GriddedTimes;

static int compare_rows(const void *a, const void *b) {
    const CfRow *first = a, *second = b;
    return (first->from > second->from) - (first->from < second->from);
}

static bool gather_rows(Model *model, const GriddedSource *source, const SeriesKeys *keys, GArray *rows) {
    CfOptions options = {keys->shift.months ? 0 : keys->shift.micros, keys->zone, model->plan.zone};
    uint32_t before = 0;
    for (const GriddedFile *each = source->files; each < source->files + source->file_count; each++) {
        const RasterLayout *layout = raster_file_layout(each->file);
        CfAxis axis = {layout->time_units, layout->calendar, layout->stamps, layout->bounds, layout->times};
        g_autofree char *why = NULL;
        g_autoptr(GArray) own = cf_time_rows(axis, options, &why);
        if (!own)
            return diagnostics_error(model->diagnostics, source->where, "cannot read '%s': %s", each->path, why);
        for (guint i = 0; i < own->len; i++)
            g_array_index(own, CfRow, i).index += before;
        g_array_append_vals(rows, own->data, own->len);
        before += layout->times;
    }
    g_array_sort(rows, compare_rows);
    return rows->len ||
           diagnostics_error(model->diagnostics, source->where, "%s has no day of the real calendar", source->origin);
}

static GArray *samples_of(const GArray *rows) {
    GArray *samples = g_array_sized_new(FALSE, FALSE, sizeof(Sample), rows->len);
    for (const CfRow *row = (const CfRow *)(void *)rows->data, *end = row + rows->len; row < end; row++)
        g_array_append_vals(samples, &(Sample){row->from, 0, row->index}, 1);
    return samples;
}

/* Months that are stamped near their middles, with no bounds, keep to no spacing. Each then lasts until the next. */
static void end_uneven_months(GArray *rows) {
    CfRow *first = (CfRow *)(void *)rows->data, *last = first + rows->len - 1;
    for (const CfRow *row = first; row <= last; row++)
        if (row->to != TIME_NONE || (row < last && llabs(row[1].from - row->from - 30 * TIME_DAY) > 3 * TIME_DAY))
            return;
    g_autoptr(GArray) starts = samples_of(rows);
    Spacing spacing = samples_spacing(starts);
    for (CfRow *row = first; spacing.stray && row <= last; row++)
        row->to = row < last ? row[1].from : time_add(row->from, (Duration){.months = 1}, 1);
}

/* Whether the spacing of the rows would have them end otherwise than the file does. */
static bool need_their_ends(const GArray *rows, bool repeats) {
    g_autoptr(GArray) starts = samples_of(rows);
    samples_merge(starts, false);
    Spacing spacing = samples_spacing(starts);
    bool fits_any_year = !spacing.step.micros || TIME_DAY % spacing.step.micros == 0;
    for (const CfRow *row = (const CfRow *)(void *)rows->data, *end = row + rows->len; row < end; row++)
        if (row->to != TIME_NONE &&
            (spacing.stray || (repeats && !fits_any_year) || row->to != spacing_add(spacing, row->from, 1)))
            return true;
    return false;
}

static bool is_whole_years(Time from, Time to) {
    const Duration year = {.months = 12};
    return time_add(from, year, time_first_tick(from, year, to)) == to;
}

/* A sample with no value ends each row that the next does not follow at once. False after reporting. */
static bool mark_ends(Model *model, const GriddedSource *source, const GArray *rows, bool repeats,
                      GriddedTimes *times) {
    const CfRow *first = (const CfRow *)(void *)rows->data, *last = first + rows->len - 1;
    char text[TIME_TEXT_SIZE];
    for (const CfRow *row = first; row <= last; row++) {
        if (row->to == TIME_NONE)
            return diagnostics_error(model->diagnostics, source->where,
                                     "only some of the times of %s have bounds; say how long a value lasts with "
                                     "'valid' beside 'data'",
                                     source->origin);
        if (row < last && row[1].from > row->from && row[1].from < row->to)
            return diagnostics_error(model->diagnostics, source->where, "the rows of %s overlap at %s", source->origin,
                                     time_format(row[1].from, text));
        times->longest_row = MAX(times->longest_row, row->to - row->from);
        if (row < last ? row[1].from > row->to : !(repeats && is_whole_years(first->from, row->to)))
            g_array_append_vals(times->samples, &(Sample){row->to, NAN, SAMPLE_NO_ROW}, 1);
    }
    samples_sort(times->samples);
    return true;
}

static const GriddedTimes *read_times(Model *model, const GriddedSource *source, const SeriesKeys *keys,
                                      bool has_valid) {
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(CfRow));
    if (!gather_rows(model, source, keys, rows))
        return NULL;
    end_uneven_months(rows);
    GriddedTimes *times = ARENA_NEW(model->arena, GriddedTimes, 1);
    times->samples = arena_own(model->arena, samples_of(rows), (GDestroyNotify)g_array_unref);
    return has_valid || !need_their_ends(rows, keys->repeat) || mark_ends(model, source, rows, keys->repeat, times)
               ? times
               : NULL;
}

/* A kilogram of water is a litre, so a flux of it converts to a depth in a time. */
static StatedUnit fit_unit(Model *model, const char *text, const char *wanted) {
    StatedUnit stated = raster_source_unit(model, text, wanted);
    StatedUnit own = stated.fit == STATED_OTHER ? raster_source_unit(model, text, NULL) : (StatedUnit){0};
    if (!own.spelling || !stated_spelling_matches(model, "^k?g\\b.*m", own.spelling))
        return stated;
    StatedUnit water = {STATED_OTHER, text, arena_printf(model->arena, "(%s)/(kg/L)", own.spelling), NULL};
    g_autofree char *why = NULL;
    const Unit *to = unit_parse(model->units, wanted, &why), *metre = unit_parse(model->units, "m", &why);
    const Unit *instant = unit_microsecond(model->units), *amount = unit_multiply(model->units, to, instant);
    water.unit = unit_parse(model->units, water.spelling, &why);
    if (!water.unit || (!unit_same_dimension(to, metre) && !unit_same_dimension(amount, metre)))
        return stated;
    water.fit = unit_same_dimension(water.unit, to)       ? STATED_FITTING
                : unit_same_dimension(water.unit, amount) ? STATED_AMOUNT
                                                          : STATED_OTHER;
    return water;
}

static bool files_agree_on_unit(Model *model, const GriddedSource *source, const char *wanted) {
    const char *first = raster_file_layout(source->files->file)->unit;
    for (const GriddedFile *each = source->files; each < source->files + source->file_count; each++) {
        const char *unit = raster_file_layout(each->file)->unit;
        if (g_strcmp0(first, unit) != 0 &&
            (!first || !unit || fit_unit(model, first, wanted).unit != fit_unit(model, unit, wanted).unit))
            return diagnostics_error(model->diagnostics, source->where,
                                     "'%s' is in '%s', but '%s' is in '%s'; bring them to one unit",
                                     source->files->path, first ? first : "", each->path, unit ? unit : "");
    }
    return true;
}

static bool settle_unit(Model *model, const GriddedSource *source, const SeriesKeys *keys, SeriesCells *cells) {
    Diagnostics *diagnostics = model->diagnostics;
    const char *wanted = keys->type->unit,
               *text = keys->unit ? keys->unit : raster_file_layout(source->files->file)->unit;
    if (!keys->unit && !files_agree_on_unit(model, source, wanted))
        return false;
    StatedUnit stated =
        text && *text ? fit_unit(model, text, wanted) : (StatedUnit){STATED_FITTING, .spelling = wanted};
    if (!stated_unit_is_usable(stated)) {
        diagnostics_error(diagnostics, keys->unit ? node_get(keys->data, "unit")->where : keys->data->where,
                          "'%s' of %s is in '%s', which %s the resource's unit '%s'", source->keys.request.variable,
                          source->origin, text,
                          stated.fit == STATED_OTHER ? "cannot be converted to" : "is unclear beside", wanted);
        diagnostics_hint(diagnostics, "mend the resource's unit, or say what the file holds with 'unit' in 'data'");
        return false;
    }
    cells->unit = stated.spelling;
    cells->total = stated.fit == STATED_AMOUNT;
    if (cells->total == keys->total || (!keys->unit && !node_key(keys->data, "total") && !keys->mean))
        return true;
    if (keys->total)
        return diagnostics_error(diagnostics, node_key(keys->data, "total")->where,
                                 "'total' needs the 'unit' of the totals, such as mm for mm/d");
    diagnostics_error(diagnostics, keys->data->where, "'%s' is an amount, and the resource's unit '%s' is a rate", text,
                      wanted);
    diagnostics_hint(diagnostics, "if each row is the total over its interval, add total: true");
    return false;
}

static bool check_keys(Diagnostics *diagnostics, const SeriesKeys *keys) {
    static const char *const foreign[] = {"column", "time",    "format",    "below_limit", "sheet",  "encoding",
                                          "skip",   "heading", "separator", "decimal",     "source", "query"};
    bool sound = keys->type->kind == VALUE_NUMBER ||
                 diagnostics_error(diagnostics, keys->data->where, "a gridded series gives only numbers");
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
        if (node_key(keys->data, foreign[i]))
            sound = diagnostics_error(diagnostics, node_key(keys->data, foreign[i])->where,
                                      "'%s' does not go with a NetCDF file, which is read by 'variable'", foreign[i]);
    return sound;
}

static const GriddedTimes *times_of(Model *model, const GriddedSource *source, const SeriesKeys *keys, bool has_valid) {
    char shift[TIME_TEXT_SIZE];
    g_autofree char *use = g_strdup_printf("grid times %s %d", duration_format(keys->shift, shift), has_valid);
    DataMemo *memo = data_memo(model, keys->data, keys->row_name, use);
    if (!memo->made)
        *memo = (DataMemo){true, read_times(model, source, keys, has_valid)};
    return memo->result;
}

bool gridded_cells_read(Model *model, SeriesKeys *keys, GriddedRequest request, SeriesCells *cells,
                        const char **origin) {
    *cells = (SeriesCells){.codes = g_array_new(FALSE, FALSE, sizeof(Sample))};
    const GriddedSource *source =
        check_keys(model->diagnostics, keys) ? gridded_source(model, keys->data, keys->row_name) : NULL;
    const GriddedTimes *times = source ? times_of(model, source, keys, request.has_valid) : NULL;
    const double *values = times && settle_unit(model, source, keys, cells)
                               ? gridded_values(model, source, request.object, keys->data->where)
                               : NULL;
    if (!values)
        return false;
    *origin = source->origin;
    keys->shift.micros = 0;
    cells->longest_row = times->longest_row;
    cells->samples = g_array_copy(times->samples);
    bool has_data = false;
    for (guint i = 0; i < cells->samples->len; i++) {
        Sample *sample = samples_at(cells->samples, i);
        sample->value = sample->row == SAMPLE_NO_ROW ? NAN : values[sample->row];
        has_data |= !isnan(sample->value);
    }
    if (has_data || request.filled)
        return true;
    diagnostics_listed_error(model->diagnostics, keys->data->where, "%s has no data for '%s' at any time", *origin,
                             *request.object->path ? request.object->path : "self");
    if (!source->keys.partial)
        diagnostics_hint(model->diagnostics, "if more than a tenth of a shape lacks data, partial: true uses the rest");
    return false;
}
