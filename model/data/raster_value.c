/* A raster's value at a geometry. One pass over the cells gives a tally, which answers any call. */
#include "model/data/raster.h"

/* A tally is these numbers, and then the share of each class. It is stored, so its form never changes. */
enum { TALLY_INSIDE, TALLY_WITH_DATA, TALLY_IS_POINT, TALLY_MEAN, TALLY_MIN, TALLY_MAX, TALLY_CLASSES };

typedef struct {
    const Raster *raster;
    TileReader tiles;
    CellMean mean;
    double least, most, lacking;
    double *classes;
    char *why;
} Counting;

/* NULL for a code that `values` does not list. */
static const RasterClass *find_class(const Raster *raster, double code) {
    uint32_t low = 0, high = raster->class_count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (raster->classes[middle].code < code)
            low = middle + 1;
        else
            high = middle;
    }
    return low < raster->class_count && raster->classes[low].code == code ? &raster->classes[low] : NULL;
}

static void count_row(Counting *counting, const double *cells, const double *weights, uint32_t count) {
    CellMean mean = counting->mean;
    double least = counting->least, most = counting->most;
    for (uint32_t i = 0; i < count; i++) {
        if (isnan(cells[i])) {
            counting->lacking += weights[i];
            continue;
        }
        cell_mean_add(&mean, cells[i], weights[i]);
        least = MIN(least, cells[i]);
        most = MAX(most, cells[i]);
    }
    counting->mean = mean;
    counting->least = least;
    counting->most = most;
    const Raster *raster = counting->raster;
    const RasterClass *class = NULL;
    for (uint32_t i = 0; raster->class_count && i < count; i++) {
        class = class && class->code == cells[i] ? class : find_class(raster, cells[i]);
        if (class)
            counting->classes[class - raster->classes] += weights[i];
    }
}

static bool count_cells(void *context, CoveredCells covered) {
    Counting *counting = context;
    for (uint32_t done = 0, count; done < covered.count; done += count) {
        uint32_t column = covered.column + done;
        const double *cells = raster_tiles_cells(&counting->tiles, covered.row, column, &counting->why);
        if (!cells)
            return false;
        count = MIN(covered.count - done, TILE_SIDE - column % TILE_SIDE);
        count_row(counting, cells, covered.weights + done, count);
    }
    return true;
}

/* To g_free(). */
static double *take_tally(const Raster *raster, Space *space, const Geometry *geometry, Journal *journal, Time now,
                          char **why) {
    g_autofree double *tally = g_new0(double, TALLY_CLASSES + raster->class_count);
    Counting counting = {raster, raster_tiles_reader(raster->model, &raster->source, journal, now), .least = INFINITY,
                         .most = -INFINITY, .classes = tally + TALLY_CLASSES};
    CoverFacts facts;
    if (!cover_visit(space, raster->map, geometry, count_cells, &counting, &facts)) {
        *why = counting.why ? g_strdup_printf("cannot read '%s': %s", raster->path, counting.why)
                            : g_strdup(space_failure(space));
        g_free(counting.why);
        return NULL;
    }
    double weight = counting.mean.weight;
    tally[TALLY_INSIDE] = facts.inside;
    tally[TALLY_IS_POINT] = facts.is_point;
    if (weight > 0) {
        tally[TALLY_WITH_DATA] = facts.inside * weight / (weight + counting.lacking);
        tally[TALLY_MEAN] = CLAMP(cell_mean(counting.mean), counting.least, counting.most);
        tally[TALLY_MIN] = counting.least;
        tally[TALLY_MAX] = counting.most;
        for (uint32_t i = 0; i < raster->class_count; i++)
            counting.classes[i] /= weight;
    }
    return g_steal_pointer(&tally);
}

static char *describe_lack(const Raster *raster, const double *tally) {
    if (tally[TALLY_INSIDE] == 0)
        return g_strdup_printf("it lies outside '%s'", raster->path);
    if (tally[TALLY_WITH_DATA] == 0)
        return g_strdup_printf("'%s' has no data there", raster->path);
    return g_strdup_printf("%.3g %% of it %s '%s', which is more than a tenth; to use what is left, give the raster "
                           "partial: true",
                           100 * (1 - tally[TALLY_WITH_DATA]),
                           tally[TALLY_INSIDE] - tally[TALLY_WITH_DATA] < 1e-9 ? "lies outside" : "has no data in",
                           raster->path);
}

static bool find_word(const Raster *raster, const double *tally, double *value, char **why) {
    const RasterClass *class = tally[TALLY_IS_POINT] != 0 ? find_class(raster, tally[TALLY_MEAN]) : NULL;
    if (class)
        *value = class->word;
    else if (tally[TALLY_IS_POINT] != 0)
        *why = g_strdup_printf("its cell holds %.10g, for which 'values' has no word", tally[TALLY_MEAN]);
    else
        *why = g_strdup_printf("only a point has one class; for the share of a class, add its word, such as '%s'",
                               raster->words->items[0]->text);
    return class;
}

static bool read_tally(const RasterCall *call, const double *tally, double *value, char **why) {
    const Raster *raster = call->raster;
    if (!raster_source_has_enough(&raster->source.keys, tally[TALLY_WITH_DATA])) {
        *why = describe_lack(raster, tally);
        return false;
    }
    for (int extreme = TALLY_MIN; extreme <= TALLY_MAX; extreme++)
        if (!find_class(raster, tally[extreme]) && !raster_source_check_cell(&raster->source.keys, tally[extreme], why))
            return false;
    if (call->ask == RASTER_WORD)
        return find_word(raster, tally, value, why);
    if (call->ask == RASTER_SHARE) {
        double share = 0;
        for (uint32_t i = 0; i < raster->class_count; i++)
            share += raster->classes[i].word == call->word ? tally[TALLY_CLASSES + i] : 0;
        *value = MIN(share, 1);
        return true;
    }
    int place = call->ask == RASTER_MIN ? TALLY_MIN : call->ask == RASTER_MAX ? TALLY_MAX : TALLY_MEAN;
    *value = conversion_apply(raster->conversion, tally[place]);
    if (!isfinite(*value))
        *why = g_strdup("its value is too large");
    return isfinite(*value);
}

static bool value_at_load(const RasterCall *call, const Geometry *geometry, bool is_objects, double *value,
                          char **why) {
    const Raster *raster = call->raster;
    Model *model = raster->model;
    size_t count = TALLY_CLASSES + raster->class_count;
    g_autofree char *memo = raster_source_memo(model, raster->tally_key, geometry, is_objects);
    const double *kept = raster_source_recall(model, memo, count);
    if (kept)
        return read_tally(call, kept, value, why);
    double *tally = take_tally(raster, model->space, geometry, NULL, 0, why);
    if (!tally)
        return false;
    g_autoptr(GBytes) bytes = g_bytes_new_take(tally, count * sizeof *tally);
    archive_remember(model->archive, memo, bytes);
    return read_tally(call, tally, value, why);
}

bool raster_value(const RasterCall *call, Space *space, Geometry *geometry, Journal *journal, Time now, double *value,
                  char **why) {
    const Raster *raster = call->raster;
    g_autofree char *cause = NULL;
    model_lock(raster->model);
    if (!geometry) {
        cause = g_strdup("the shape is empty");
    } else if (space == raster->model->space) {
        value_at_load(call, geometry, false, value, &cause);
    } else {
        g_autofree double *tally = take_tally(raster, space, geometry, journal, now, &cause);
        if (tally)
            read_tally(call, tally, value, &cause);
    }
    model_unlock(raster->model);
    if (cause)
        *why = g_strdup_printf("the raster '%s' has no value for this shape: %s", raster->name, cause);
    return !cause;
}

bool raster_value_at(const RasterCall *call, const TreeObject *object, double *value, char **why) {
    Space *space = call->raster->model->space;
    const Geometry *geometry = space_geometry(space, object->index);
    g_autofree char *cause = geometry ? NULL : g_strdup(space_failure(space));
    if (geometry && value_at_load(call, geometry, true, value, &cause))
        return true;
    *why = g_strdup_printf("the raster '%s' has no value for '%s': %s", call->raster->name,
                           *object->path ? object->path : "self", cause);
    return false;
}
