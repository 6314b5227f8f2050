/* A run's observations for the report: their scores, their rows, and the model's line through them. */
#include "db/store/scores.h"
#include "workbench/report/parts.h"
#include "workbench/report/thinning.h"

enum { MOST_SCORED = 500, MOST_CHARTED = 24, MOST_ROWS = 20000, MOST_ROWS_IN_ALL = 40000, LEAST_ROWS = 60 };
enum { ROWS_PER_STRETCH = 4 };

/* NaN if the row is not paired, or the transform cannot take the model's value. */
static double residual_of(const Pairing *pairing, size_t row) {
    const Observed *observed = pairing->observed;
    double residual = row < pairing->done ? transform_apply(observed->transform, pairing->modelled[row]) -
                                                transform_apply(observed->transform, observed->values[row])
                                          : NAN;
    return isfinite(residual) ? residual : NAN;
}

/* Marks the rows from `from` and before `to` that have the lowest and the highest measurement and residual. */
static void mark_extremes(const Pairing *pairing, size_t from, size_t to, bool *is_kept) {
    const double *values = pairing->observed->values;
    size_t low = from, high = from, under = from, over = from;
    for (size_t row = from; row < to; row++) {
        double residual = residual_of(pairing, row);
        low = values[row] < values[low] ? row : low;
        high = values[row] > values[high] ? row : high;
        if (!isnan(residual) && !(residual >= residual_of(pairing, under)))
            under = row;
        if (!isnan(residual) && !(residual <= residual_of(pairing, over)))
            over = row;
    }
    is_kept[low] = is_kept[high] = is_kept[under] = is_kept[over] = true;
}

/* Five numbers a row, as page/observed.js reads them. */
static json_t *describe_rows(const Pairing *pairing, size_t room) {
    const Observed *observed = pairing->observed;
    size_t stretch = observed->count <= room ? 1 : observed->count / (room / ROWS_PER_STRETCH) + 1;
    g_autofree bool *is_kept = g_new0(bool, observed->count);
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    for (size_t row = 0; row < observed->count; row++) {
        if (row % stretch == 0)
            mark_extremes(pairing, row, MIN(row + stretch, observed->count), is_kept);
        const double cells[] = {(double)observed->times[row] / 1000,
                                observed->ends ? (double)observed->ends[row] / 1000 : NAN, observed->values[row],
                                row < pairing->done ? pairing->modelled[row] : NAN, residual_of(pairing, row)};
        if (is_kept[row])
            g_array_append_vals(numbers, cells, G_N_ELEMENTS(cells));
    }
    return report_doubles(numbers);
}

typedef struct {
    Time from, to;
    StoredSample before; /* the last row at or before `from`, until it is passed on */
    bool has_before, has_ended;
    size_t rows;
    Thinner thinner;
} Line;

/* It takes the rows in the line's time, and one on each side. */
static void add_to_line(void *context, StoredSample row) {
    Line *line = context;
    if (row.time <= line->from) {
        line->before = row;
        line->has_before = true;
    } else if (!line->has_ended) {
        if (line->has_before)
            thinner_add(&line->thinner, line->before);
        thinner_add(&line->thinner, row);
        line->rows += 1 + line->has_before;
        line->has_before = false;
        line->has_ended = row.time >= line->to;
    }
}

static bool read_line(const Results *results, const Observed *observed, Thinner thinner, size_t *rows) {
    Line line = {observed->times[0], observed->times[observed->count - 1], .thinner = thinner};
    if (!report_walk_rows(results, observed->resource, add_to_line, &line))
        return false;
    if (line.has_before)
        thinner_add(&line.thinner, line.before);
    thinner_finish(&line.thinner);
    *rows = line.rows;
    return true;
}

/* The observed resource from the first row to the last, as times and values in turn. */
static bool add_line(Report *report, const Results *results, const Observed *observed, size_t room, json_t *json) {
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(StoredSample));
    Duration period;
    g_autoptr(GArray) stops =
        thinning_stops(observed->times[0], observed->times[observed->count - 1] + 1, 1, room / ROWS_PER_STOP, &period);
    const Time *first = (const Time *)(void *)stops->data;
    size_t rows = 0;
    if (!read_line(results, observed, (Thinner){KEEP_EXTREMES, first, first + stops->len, .kept = kept}, &rows))
        return false;
    /* Only a line that is known to be short is read whole. */
    bool is_thinned = rows > room;
    if (!is_thinned &&
        !read_line(results, observed, (Thinner){KEEP_ALL, first, first + stops->len, .kept = g_array_set_size(kept, 0)},
                   &rows))
        return false;
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    for (guint i = 0; i < kept->len; i++) {
        StoredSample row = g_array_index(kept, StoredSample, i);
        const double cells[] = {(double)row.time / 1000, conversion_apply(observed->conversion, row.value)};
        g_array_append_vals(numbers, cells, G_N_ELEMENTS(cells));
    }
    bool holds = !observed->is_stock && !results_last_an_instant(&results->model.resources[observed->resource]);
    json_object_set_new(json, "line",
                        json_pack("{so sb sb}", "points", pool_add(&report->pool, report_doubles(numbers)), "holds",
                                  holds, "isThinned", is_thinned));
    return true;
}

static json_t *describe_scores(const ScoredObservation *scored) {
    const Observed *observed = scored->pairing.observed;
    const Score *score = &scored->score;
    json_t *json = json_pack("{so so so so so so sf sI}", "name", report_text(observed->name), "about",
                             report_text(observed->about), "of", report_text(observed->of), "unit",
                             report_text(observed->unit), "by", report_text(LOSS_NAMES[observed->by]), "transform",
                             report_text(observed->transform ? TRANSFORM_NAMES[observed->transform] : NULL), "weight",
                             observed->weight, "rowCount", (json_int_t)observed->count);
    json_object_update_new(json,
                           json_pack("{sI sI sI so so so so so so}", "count", (json_int_t)score->count, "outside",
                                     (json_int_t)score->outside, "unpaired", (json_int_t)score->unpaired, "nse",
                                     report_number(score->nse), "kge", report_number(score->kge), "rmse",
                                     report_number(score->rmse), "bias", report_number(score->bias), "autocorrelation",
                                     report_number(score->autocorrelation), "problem", report_text(scored->problem)));
    return json;
}

static bool add_scored(Report *report, const Results *results, Arena *arena, json_t *owner) {
    const ScoredObservation *scored = NULL;
    size_t count = 0;
    if (!store_score_run(report->store, results->run.number, arena, &scored, &count))
        return false;
    json_t *items = json_array();
    json_object_set_new(owner, "observations", json_pack("{so sI}", "items", items, "count", (json_int_t)count));
    for (size_t i = 0; i < MIN(count, MOST_SCORED); i++) {
        const Observed *observed = scored[i].pairing.observed;
        json_t *json = describe_scores(&scored[i]);
        json_array_append_new(items, json);
        if (i >= MOST_CHARTED || !observed->count)
            continue;
        size_t room = report_share(report, MOST_ROWS_IN_ALL / MIN(count, MOST_CHARTED), MOST_ROWS);
        room = MAX(room, LEAST_ROWS);
        json_object_set_new(json, "rows", pool_add(&report->pool, describe_rows(&scored[i].pairing, room)));
        if (!observed->ends && !add_line(report, results, observed, room, json))
            return false;
    }
    return true;
}

bool report_add_observations(Report *report, const Results *results, json_t *owner) {
    Arena *arena = arena_new();
    bool sound = add_scored(report, results, arena, owner);
    arena_free(arena);
    return sound;
}
