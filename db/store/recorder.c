/* Rows are held by resource as they come. A commit writes each one's as chunks. */
#include <string.h>

#include "db/store/parts.h"
#include "db/store/shapes.h"

enum {
    LEAST_ROWS = 1 << 19,
    ROWS_PER_RESOURCE = 16, /* so that the chunks of a very wide model are not nearly empty */
    PREFETCHED_ROWS = 4,
    MOST_NOTE_BYTES = 4 << 20,
    MOST_SHAPE_BYTES = 8 << 20,
};

typedef struct {
    StoredSample *samples;
    uint32_t count, room;
} HeldRows;

struct Recorder {
    Store *store;
    int64_t run;
    const Plan *plan;
    RunMonitor *monitor;
    HeldRows *held; /* by resource */
    uint32_t resource_count;
    size_t row_count, full_rows;
    Time first_time; /* of those rows */
    char *(*spell)(void *context, double key);
    void *spell_context;
    GTree *shapes; /* the WKT of the rows' geometries, by key; NULL if the plan has none */
    size_t shape_bytes;
    Notes *notes;     /* made with the first note */
    Summary *summary; /* of all that is committed, or NULL */
};

Recorder *recorder_new(Store *store, int64_t run, const Plan *plan) {
    size_t recorded = 0;
    for (uint32_t i = 0; i < plan->named_count; i++)
        recorded += plan->resources[i].recorded;
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){.store = store,
                           .run = run,
                           .plan = plan,
                           .held = g_new0(HeldRows, plan->named_count),
                           .resource_count = plan->named_count,
                           .full_rows = MAX(LEAST_ROWS, ROWS_PER_RESOURCE * recorded)};
    return recorder;
}

void recorder_free(Recorder *recorder) {
    if (!recorder)
        return;
    for (uint32_t i = 0; i < recorder->resource_count; i++)
        g_free(recorder->held[i].samples);
    g_free(recorder->held);
    g_clear_pointer(&recorder->shapes, g_tree_unref);
    notes_free(recorder->notes);
    summary_free(recorder->summary);
    g_free(recorder);
}

bool recorder_is_full(const Recorder *recorder) {
    return recorder->row_count >= recorder->full_rows || recorder->shape_bytes >= MOST_SHAPE_BYTES ||
           (recorder->notes && notes_size(recorder->notes) >= MOST_NOTE_BYTES);
}

void recorder_alert(Recorder *recorder, RunMonitor *monitor) { recorder->monitor = monitor; }

static int compare_keys(const void *a, const void *b, G_GNUC_UNUSED void *context) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void recorder_spell_shapes(Recorder *recorder, char *(*spell)(void *context, double key), void *context) {
    recorder->spell = spell;
    recorder->spell_context = context;
    for (uint32_t id = 0; id < recorder->plan->named_count && !recorder->shapes; id++)
        if (recorder->plan->resources[id].type->kind == VALUE_GEOMETRY)
            recorder->shapes = g_tree_new_full(compare_keys, NULL, g_free, g_free);
}

static void hold_shapes(Recorder *recorder, const Row *rows, size_t count) {
    const Plan *plan = recorder->plan;
    for (const Row *row = rows; row < rows + count; row++) {
        if (row->resource >= plan->named_count || plan->resources[row->resource].type->kind != VALUE_GEOMETRY ||
            g_tree_lookup(recorder->shapes, &row->value))
            continue;
        char *wkt = recorder->spell(recorder->spell_context, row->value);
        recorder->shape_bytes += wkt ? strlen(wkt) : 0;
        g_tree_insert(recorder->shapes, g_memdup2(&row->value, sizeof row->value), wkt);
    }
}

static gboolean write_shape(void *key, void *wkt, void *context) {
    const Recorder *recorder = context;
    if (wkt)
        shapes_write(recorder->store, recorder->run, *(const double *)key, wkt);
    else
        store_fail(recorder->store,
                   "cannot take a shape from before the model was changed; make the change in a new run");
    return false;
}

static inline void hold_row(HeldRows *held, StoredSample sample) {
    if (G_UNLIKELY(held->count == held->room)) {
        held->room += held->room / 2 + 1;
        held->samples = g_renew(StoredSample, held->samples, held->room);
    }
    /* The processor does not foresee the writes to hundreds of arrays. */
    __builtin_prefetch(held->samples + MIN(held->count + PREFETCHED_ROWS, held->room), 1);
    held->samples[held->count++] = sample;
}

void recorder_settled(void *context, Time now, const Row *rows, size_t count) {
    Recorder *recorder = context;
    if (!recorder->row_count)
        recorder->first_time = now;
    recorder->row_count += count;
    HeldRows *held = recorder->held;
    for (size_t i = 0; i < count; i++)
        if (rows[i].resource < recorder->resource_count)
            hold_row(&held[rows[i].resource], (StoredSample){now, rows[i].value});
    if (recorder->shapes)
        hold_shapes(recorder, rows, count);
    if (recorder->notes)
        notes_settle(recorder->notes, now);
    if (recorder->monitor && recorder_is_full(recorder))
        recorder->monitor->attention = 1;
}

void recorder_note(void *context, uint32_t process, NoteKind kind, const char *text) {
    Recorder *recorder = context;
    if (!recorder->notes)
        recorder->notes = notes_new(recorder->plan);
    notes_add(recorder->notes, process, kind, text);
}

static void write_held(Recorder *recorder, uint32_t resource) {
    HeldRows *held = &recorder->held[resource];
    chunks_write(recorder->store, recorder->run, resource, held->samples, held->count);
    if (recorder->summary && held->count)
        summary_add(recorder->summary, resource, held->samples, held->count);
    if (held->count < held->room / 2) { /* so that memory does not add up over resources that are busy in turn */
        g_clear_pointer(&held->samples, g_free);
        held->room = 0;
    }
    held->count = 0;
}

static void write_rows(Recorder *recorder) {
    Store *store = recorder->store;
    if (store_integer(store, "SELECT reached > ? FROM situ_runs WHERE run = ?",
                      BIND(INTEGER(recorder->first_time), INTEGER(recorder->run))))
        store_fail(store, "already has these instants of run %" G_GINT64_FORMAT, recorder->run);
    for (uint32_t i = 0; i < recorder->resource_count; i++)
        write_held(recorder, i);
    if (recorder->shapes) {
        g_tree_foreach(recorder->shapes, write_shape, recorder);
        g_tree_remove_all(recorder->shapes);
    }
    recorder->row_count = recorder->shape_bytes = 0;
}

/* A new run's summary is kept as its rows come. Rows from before this recorder are read only when it is due. */
static bool prepare_summary(Recorder *recorder, bool is_due) {
    if (store_is_temporary(recorder->store))
        return true;
    if (is_due && recorder->summary && summary_is_stale(recorder->summary))
        g_clear_pointer(&recorder->summary, summary_free);
    if (recorder->summary || !(chunks_exist(recorder->store, recorder->run) ? is_due : recorder->row_count > 0))
        return true;
    recorder->summary = summary_open(recorder->store, recorder->run);
    return recorder->summary != NULL;
}

bool recorder_commit(Recorder *recorder, const Checkpoint *checkpoint) {
    Store *store = recorder->store;
    if (!prepare_summary(recorder, checkpoint->state != STATE_RUNNING))
        return false;
    store_begin(store);
    if (recorder->row_count)
        write_rows(recorder);
    if (recorder->notes && checkpoint->state == STATE_FAILED)
        notes_settle_failure(recorder->notes, checkpoint->reached);
    if (recorder->notes)
        notes_write(recorder->notes, store, recorder->run, checkpoint->reached);
    history_add(store, recorder->run, checkpoint);
    runs_update(store, recorder->run, checkpoint->state, checkpoint->reached, checkpoint->message);
    if (checkpoint->state != STATE_RUNNING && recorder->summary)
        summary_write(recorder->summary, checkpoint->reached);
    return store_commit(store);
}
