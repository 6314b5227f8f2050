/* The table `summary`: a row for each resource of each run that is not running. */
#include <string.h>

#include "db/store/parts.h"
#include "db/store/scores.h"
#include "db/store/shapes.h"
#include "db/store/steering.h"

enum { BATCH = 4096 };

typedef struct {
    Tally tally; /* of all but the latest row, whose length is not known yet */
    StoredSample latest;
    Time first;
    int64_t count;
} Line;

struct Summary {
    Arena *arena;
    Results results;
    int64_t answer_count;
    Line *lines; /* by resource */
};

static int64_t count_answers(const Results *results) {
    store_begin_reading(results->store);
    int64_t count = store_integer(results->store, "SELECT max(id) FROM situ_answers WHERE run = ?",
                                  BIND(INTEGER(results->run.number)));
    count += steering_count_lapses(results->store, results->run.number); /* they end values, as answers may */
    return store_commit(results->store) ? count : -1;
}

static bool add_stored_rows(Summary *summary, uint32_t resource) {
    Cursor *cursor = cursor_new(&summary->results, resource, TIME_NONE, BATCH);
    const StoredSample *samples = NULL;
    for (size_t count = 0; (count = cursor_read(cursor, &samples));)
        summary_add(summary, resource, samples, count);
    return cursor_close(cursor);
}

Summary *summary_open(Store *store, int64_t run) {
    Summary *summary = g_new0(Summary, 1);
    summary->arena = arena_new();
    const Results *results = &summary->results;
    bool has_rows = chunks_exist(store, run),
         sound = results_open_recorded(store, run, summary->arena, &summary->results);
    if (sound) {
        summary->answer_count = count_answers(results);
        summary->lines = g_new0(Line, results->model.resource_count);
    }
    for (uint32_t i = 0; sound && has_rows && i < results->recorded.count; i++)
        sound = add_stored_rows(summary, results->recorded.items[i]);
    if (!sound)
        g_clear_pointer(&summary, summary_free);
    return summary;
}

void summary_free(Summary *summary) {
    if (!summary)
        return;
    g_free(summary->lines);
    arena_free(summary->arena);
    g_free(summary);
}

bool summary_is_stale(const Summary *summary) { return count_answers(&summary->results) != summary->answer_count; }

/* `end` is the time of the first row, or that which the run has reached. */
static void add_opening(const Results *results, uint32_t resource, Tally *tally, Time end) {
    end = MIN(end, results_opening_lapse(results, resource));
    if (end > results->model.start)
        tally_add(tally, results->model.resources[resource].opening.value, end - results->model.start);
}

void summary_add(Summary *summary, uint32_t resource, const StoredSample *samples, size_t count) {
    const Results *results = &summary->results;
    const StoredResource *stored = &results->model.resources[resource];
    bool may_lapse = stored->supply == SUPPLY_LASTING || stored->lapse_count;
    Line *line = &summary->lines[resource];
    size_t i = 0;
    if (count && !line->count) {
        line->latest = samples[i++];
        line->first = line->latest.time;
        add_opening(results, resource, &line->tally, line->first);
    }
    for (; may_lapse && i < count; line->latest = samples[i++])
        tally_add(&line->tally, line->latest.value,
                  MIN(samples[i].time, results_lapse(results, resource, line->latest.time)) - line->latest.time);
    /* With no call in it, this loop keeps the tally in registers. */
    Tally tally = line->tally;
    for (; i < count; line->latest = samples[i++])
        tally_add(&tally, line->latest.value, samples[i].time - line->latest.time);
    line->tally = tally;
    line->count += count;
}

static void write_line(const Results *results, uint32_t resource, Line line, Time reached) {
    const StoredResource *stored = &results->model.resources[resource];
    if (line.count) {
        Time lapse = results_lapse(results, resource, line.latest.time);
        tally_add(&line.tally, line.latest.value, MAX(MIN(reached, lapse) - line.latest.time, 0));
    } else {
        add_opening(results, resource, &line.tally, reached);
    }
    if (!line.tally.any)
        return;
    bool is_number = stored->type.kind == VALUE_NUMBER, has_mean = is_number || stored->type.kind == VALUE_FLAG;
    g_autofree char *wkt = stored->type.kind == VALUE_GEOMETRY
                               ? store_find_shape(results->store, results->run.number, line.tally.last)
                               : NULL;
    const char *dot = strrchr(stored->path, '.');
    char first[TIME_TEXT_SIZE], last[TIME_TEXT_SIZE], text[VALUE_TEXT_SIZE];
    store_execute(results->store,
                  "INSERT INTO summary (run, object, name, resource, unit, count, first_time, last_time, mean, min, "
                  "max, last, last_text) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  BIND(INTEGER(results->run.number), TEXT(stored->object), TEXT(dot ? dot + 1 : stored->path),
                       TEXT(stored->path), TEXT(stored->type.unit), INTEGER(line.count),
                       TEXT(line.count ? time_format(line.first, first) : NULL),
                       TEXT(line.count ? time_format(line.latest.time, last) : NULL),
                       has_mean ? REAL(tally_mean(&line.tally)) : NOTHING, has_mean ? REAL(line.tally.least) : NOTHING,
                       has_mean ? REAL(line.tally.most) : NOTHING, has_mean ? REAL(line.tally.last) : NOTHING,
                       TEXT(is_number ? NULL
                            : wkt     ? wkt
                                      : value_format(&stored->type, line.tally.last, text))));
}

void summary_write(Summary *summary, Time reached) {
    Ids recorded = summary->results.recorded;
    for (uint32_t i = 0; i < recorded.count; i++)
        write_line(&summary->results, recorded.items[i], summary->lines[recorded.items[i]], reached);
    scores_write(summary->results.store, summary->results.run.number);
}

bool store_set_state(Store *store, int64_t run, RunState state, const char *message) {
    Summary *summary = NULL;
    if (state != STATE_RUNNING && !store->is_temporary && chunks_exist(store, run) &&
        !(summary = summary_open(store, run)))
        return false;
    store_begin(store);
    runs_update(store, run, state, TIME_NONE, message);
    if (summary)
        summary_write(summary, store_integer(store, "SELECT reached FROM situ_runs WHERE run = ?", BIND(INTEGER(run))));
    summary_free(summary);
    return store_commit(store);
}
