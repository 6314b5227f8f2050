/* The shapes that change, as they stand at each stop of the report's clock. */
#include <math.h>
#include <string.h>

#include "db/store/shapes.h"
#include "gis/geometry.h"
#include "workbench/report/parts.h"

enum { MOST_SHAPES = 1000, MOST_SHAPE_BYTES = 4000000, FRAME_BYTES = 30, COORDINATE_DIGITS = 9 };
static const double COARSENESS = 1.0 / 2000;

/* The rows of one resource that are in force at some stop, without those that repeat the one before. */
typedef struct {
    const Time *stop, *stops_end;
    StoredSample last;
    GArray *kept;
} Frames;

static void pass_stops(Frames *frames, Time until) {
    const Time *first = frames->stop;
    while (frames->stop < frames->stops_end && *frames->stop < until)
        frames->stop++;
    double before = frames->kept->len ? g_array_index(frames->kept, StoredSample, frames->kept->len - 1).value : NAN;
    if (frames->stop > first && frames->last.value != before && !(isnan(before) && isnan(frames->last.value)))
        g_array_append_val(frames->kept, frames->last);
}

static void take_row(void *context, StoredSample row) {
    Frames *frames = context;
    pass_stops(frames, row.time);
    frames->last = row;
}

typedef struct {
    Report *report;
    const Results *results;
    Space *space;
    bool is_sound, is_thinned;
} Drawing;

/* GeoJSON as text, to free(). NULL where there is nothing to draw. */
static char *draw(Drawing *drawing, double key) {
    if (isnan(key))
        return NULL;
    g_autofree char *wkt = store_read_shape(drawing->report->store, drawing->results->run.number, key);
    drawing->is_sound &= wkt != NULL;
    Geometry *geometry = wkt ? geometry_of_wkt(drawing->space, wkt) : NULL;
    g_autofree char *exact =
        geometry && !geometry_is_empty(geometry) ? geometry_geojson(drawing->space, geometry, COARSENESS) : NULL;
    geometry_free(geometry);
    json_auto_t *shape = exact ? json_loads(exact, 0, NULL) : NULL;
    return shape ? json_dumps(shape, JSON_COMPACT | JSON_REAL_PRECISION(COORDINATE_DIGITS)) : NULL;
}

/* Each frame spaces the next so that the rest of them, at its size, would fit the room that is left. */
static json_t *describe_frames(Drawing *drawing, const GArray *kept, double room) {
    json_t *times = json_array(), *outlines = json_array();
    for (guint i = 0, stride = 1; i < kept->len && drawing->is_sound; i += stride) {
        StoredSample row = g_array_index(kept, StoredSample, i);
        g_autofree char *outline = draw(drawing, row.value);
        double bytes = FRAME_BYTES + (outline ? (double)strlen(outline) : 0);
        guint left = kept->len - 1 - i;
        room -= bytes;
        json_array_append_new(times, report_time(row.time));
        json_array_append_new(outlines, outline ? pool_add(&drawing->report->pool, json_string(outline)) : json_null());
        stride = (guint)fmax(1, fmin(left, ceil(left * bytes / fmax(room, 1))));
        drawing->is_thinned |= stride > 1;
    }
    return json_pack("{so so}", "times", times, "outlines", outlines);
}

static bool add_shapes_of(Report *report, const ShownRun *run) {
    const GArray *stops = report->stops;
    const StoredModel *model = &run->results.model;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < run->chosen->len; i++) {
        uint32_t id = g_array_index(run->chosen, uint32_t, i);
        if (model->resources[id].type.kind == VALUE_GEOMETRY && model->resources[id].recorded)
            g_array_append_val(ids, id);
    }
    Drawing drawing = {report, &run->results, space_new(), .is_sound = true};
    guint count = ids->len && space_set_crs(drawing.space, model->crs.name) ? MIN(ids->len, MOST_SHAPES) : 0;
    json_t *items = json_array();
    for (guint i = 0; i < count && drawing.is_sound; i++) {
        uint32_t id = g_array_index(ids, uint32_t, i);
        g_autoptr(GArray) kept = g_array_new(false, false, sizeof(StoredSample));
        const Time *first = &g_array_index(stops, Time, 0);
        Frames frames = {first, first + stops->len, {TIME_NONE, NAN}, kept};
        drawing.is_sound = report_walk_rows(&run->results, id, take_row, &frames);
        pass_stops(&frames, TIME_NEVER);
        json_t *item = describe_frames(&drawing, kept, (double)MOST_SHAPE_BYTES / report->run_count / count);
        json_object_set_new(item, "path", report_text(model->resources[id].path));
        json_array_append_new(items, item);
    }
    json_object_set_new(run->json, "shapes",
                        json_pack("{so si sb}", "items", items, "count", (int)ids->len, "thinned", drawing.is_thinned));
    space_free(drawing.space);
    return drawing.is_sound;
}

bool report_add_shapes(Report *report) {
    for (uint32_t i = 0; i < report->run_count; i++)
        if (!add_shapes_of(report, &report->runs[i]))
            return false;
    return true;
}
