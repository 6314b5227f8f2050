#include "workbench/export/column.h"

#include <string.h>

static bool is_temperature(const char *unit) {
    return g_strv_contains((const char *[]){"degC", "degF", "celsius", "fahrenheit", "°C", "°F", NULL}, unit);
}

const char *column_refusal(const StoredResource *resource, Statistic by) {
    if (resource->type.kind == VALUE_CATEGORY && by != BY_LAST)
        return "a category has only a last value";
    if (resource->type.kind == VALUE_GEOMETRY && by != BY_LAST)
        return "a geometry has only a last value";
    if (resource->type.kind == VALUE_DATE && (by == BY_MEAN || by == BY_TOTAL))
        return "a date has no mean or total";
    if (by == BY_TOTAL && is_temperature(resource->type.unit))
        return "a temperature reading has no total";
    if (by == BY_TOTAL && results_last_an_instant(resource))
        return "a value that lasts an instant only has no total";
    return NULL;
}

static Time time_of_unit(const char *name) {
    static const struct {
        const char *names;
        Time length;
    } units[] = {
        {" s sec second ", TIME_SECOND},     {" min minute ", TIME_MINUTE},
        {" h hr hour ", TIME_HOUR},          {" d day ", TIME_DAY},
        {" wk week ", 7 * TIME_DAY},         {" mo month ", TIME_MEAN_MONTH},
        {" yr year ", 12 * TIME_MEAN_MONTH},
    };
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (!strchr(name, ' ') && strstr(units[i].names, word))
            return units[i].length;
    return 0;
}

/* A unit that is written per some time loses it: `mm/d` gives `mm`. Any other is multiplied by days. */
static char *unit_of_total(const char *unit, Time *time) {
    g_auto(GStrv) parts = g_strsplit(unit, "/", -1);
    for (guint i = 1; !strchr(unit, '(') && parts[0] && parts[i]; i++) {
        if ((*time = time_of_unit(g_strstrip(parts[i])))) {
            g_free(parts[i]);
            memmove((void *)(parts + i), (const void *)(parts + i + 1),
                    (g_strv_length(parts + i + 1) + 1) * sizeof *parts);
            return parts[1] || strcmp(g_strstrip(parts[0]), "1") != 0 ? g_strjoinv("/", parts) : g_strdup("");
        }
    }
    *time = TIME_DAY;
    if (strchr(unit, '/'))
        return g_strdup_printf("(%s) d", unit);
    return g_strconcat(unit, *unit ? " d" : "d", NULL);
}

Column column_open(const Results *results, uint32_t resource, const Coarsening *coarsening, ExportSpan span,
                   size_t batch) {
    if (span.from != TIME_NONE)
        span.from = MAX(span.from, results->model.start);
    const StoredResource *stored = &results->model.resources[resource];
    Column column = {
        .path = stored->path,
        .type = stored->type,
        .is_instantaneous = results_last_an_instant(stored),
        .results = results,
        .coarsening = coarsening,
        .resource = resource,
        .cursor = cursor_new_covering(results, resource, span.from, batch),
        .span = span,
        .held.value = stored->opening.value,
        .held_until = results_opening_lapse(results, resource),
    };
    if (coarsening && (coarsening->by == BY_MEAN || coarsening->by == BY_TOTAL))
        column.type.kind = VALUE_NUMBER;
    if (coarsening && coarsening->by == BY_TOTAL)
        column.type.unit = column.total_unit = unit_of_total(stored->type.unit, &column.total_time);
    return column;
}

bool column_skips_gaps(const Column *column) {
    return column->coarsening->by == BY_TOTAL && !column->coarsening->partial &&
           column->results->model.resources[column->resource].supply == SUPPLY_LASTING;
}

bool column_close(Column *column) {
    g_free(column->total_unit);
    return cursor_close(column->cursor);
}

/* The next row, or NULL. */
static const StoredSample *peek(Column *column) {
    if (!column->sample_count)
        column->sample_count = cursor_read(column->cursor, &column->samples);
    return column->sample_count ? column->samples : NULL;
}

static StoredSample take(Column *column) {
    column->sample_count--;
    return *column->samples++;
}

static void hold_until(Column *column, Time lapse) {
    const StoredSample *next = peek(column);
    column->held_until = next ? MIN(lapse, next->time) : lapse;
}

static void hold_next(Column *column) {
    column->held = take(column);
    hold_until(column, results_lapse(column->results, column->resource, column->held.time));
}

/* Time counts up to `to`, where the period or the run ends. Rows count up to `period_end`, so that the last row of a
 * finished run counts too, for no time. */
static Tally tally_period(Column *column, Time from, Time to, Time period_end) {
    Tally tally = {0};
    hold_until(column, column->held_until);
    if (column->held_until > from)
        tally_add(&tally, column->held.value, MIN(column->held_until, to) - from);
    for (const StoredSample *next = NULL; (next = peek(column)) && next->time < period_end;) {
        hold_next(column);
        if (column->held.time >= from)
            tally_add(&tally, column->held.value, MAX(MIN(column->held_until, to) - column->held.time, 0));
    }
    return tally;
}

static double statistic(const Column *column, const Tally *tally) {
    switch (column->coarsening->by) {
    case BY_MEAN:
        return tally_mean(tally);
    case BY_TOTAL:
        return tally_total(tally, column->total_time);
    case BY_MIN:
        return tally->least;
    case BY_MAX:
        return tally->most;
    default:
        return tally->last;
    }
}

/* Goes on to the period of the next row, or past the last period. */
static void skip_empty_periods(Column *column) {
    Time start = column->results->model.start;
    const StoredSample *next = peek(column);
    Time resume = next ? next->time : MIN(column->results->run.reached, column->span.to);
    int64_t period = time_first_tick(start, column->coarsening->period, resume + (next != NULL)) - (next != NULL);
    column->gap_periods += MAX(period - column->period, 0);
    column->period = MAX(period, column->period);
}

static bool stopped_itself(const Results *results) {
    return results->run.state == STATE_FINISHED && results->run.reached < results->model.end;
}

static bool next_period(Column *column, StoredSample *sample) {
    const Results *results = column->results;
    Time reached = MIN(results->run.reached, column->span.to);
    /* The instant at which `stop_when` held is part of the run, though it has no length and so no total. */
    bool has_last_instant = stopped_itself(results) && reached < column->span.to && column->coarsening->by != BY_TOTAL;
    for (;;) {
        Time from = time_add(results->model.start, column->coarsening->period, column->period);
        from = MAX(from, column->span.from);
        if (from >= reached + has_last_instant)
            return false;
        Time period_end = time_add(results->model.start, column->coarsening->period, ++column->period);
        Time to = MIN(period_end, reached);
        Tally tally = tally_period(column, from, to, period_end);
        bool has_gap = tally.covered < to - from;
        column->gap_periods += has_gap;
        if (tally.any && has_gap && column_skips_gaps(column))
            continue;
        if (tally.any) {
            column->lapse = to;
            *sample = (StoredSample){from, statistic(column, &tally)};
            return true;
        }
        skip_empty_periods(column);
    }
}

/* Passes over the rows and periods before the span. True if a value from before it is in force as it begins. */
static bool enter_span(Column *column) {
    const Results *results = column->results;
    Time from = column->span.from;
    column->has_begun = true;
    if (from == TIME_NONE)
        return false;
    if (column->coarsening)
        column->period = time_first_tick(results->model.start, column->coarsening->period, from + 1) - 1;
    for (const StoredSample *next = NULL; (next = peek(column)) && next->time < from;)
        hold_next(column);
    hold_until(column, column->held_until);
    return column->held_until > from && from < MIN(results->run.reached + stopped_itself(results), column->span.to);
}

bool column_next(Column *column, StoredSample *sample) {
    if (!column->has_begun && enter_span(column) && !column->coarsening) {
        *sample = (StoredSample){column->span.from, column->held.value};
        column->lapse = column->held_until;
        return true;
    }
    if (column->coarsening)
        return next_period(column, sample);
    if (!peek(column))
        return false;
    *sample = take(column);
    column->lapse = results_lapse(column->results, column->resource, sample->time);
    return true;
}
