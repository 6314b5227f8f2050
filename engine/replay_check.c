#include "engine/replay_check.h"

#include <math.h>

#include "db/store/results.h"

enum { SAMPLES_HELD = 1 << 20, LEAST_BATCH = 8, MOST_BATCH = 4096 };

typedef struct {
    Cursor *cursor;
    const StoredSample *samples;
    size_t left;
    double scale;
} Reader;

struct ReplayCheck {
    Store *store;
    int64_t run;
    const Plan *plan;
    Time from;
    Arena *arena;
    Results results;
    Reader *readers; /* for each named resource, once the results are open */
    bool failed;
    const char *difference;
};

bool replay_check_values_agree(const ValueType *type, double replayed, double recorded, double scale) {
    return replayed == recorded ||
           (type->kind == VALUE_NUMBER && fabs(replayed - recorded) <= 1e-10 * fabs(recorded) + 1e-13 * scale);
}

char *replay_check_describe(const char *name, const ValueType *type, Time time, double replayed, double recorded) {
    char when[TIME_TEXT_SIZE], is[VALUE_TEXT_SIZE], was[VALUE_TEXT_SIZE];
    return g_strdup_printf("'%s' at %s is now %s, and was %s", name, time_format(time, when),
                           isnan(replayed) ? "not written" : value_format(type, replayed, is),
                           isnan(recorded) ? "not written" : value_format(type, recorded, was));
}

ReplayCheck *replay_check_new(Store *store, int64_t run, const Plan *plan, Time from) {
    Arena *arena = arena_new();
    ReplayCheck *check = ARENA_NEW(arena, ReplayCheck, 1);
    *check = (ReplayCheck){.store = store, .run = run, .plan = plan, .from = from, .arena = arena};
    return check;
}

void replay_check_free(ReplayCheck *check) {
    for (uint32_t i = 0; check->readers && i < check->plan->named_count; i++)
        if (check->readers[i].cursor)
            cursor_close(check->readers[i].cursor);
    arena_free(check->arena);
}

static bool is_sound(ReplayCheck *check) {
    if (!check->readers && !check->failed) {
        check->failed = !results_open_rows(check->store, check->run, check->arena, &check->results);
        check->readers = ARENA_NEW(check->arena, Reader, check->plan->named_count);
    }
    return !check->failed;
}

static bool is_comparable(const ReplayCheck *check, uint32_t resource) {
    const StoredModel *model = &check->results.model;
    return resource < MIN(check->plan->named_count, model->resource_count) && model->resources[resource].recorded &&
           check->plan->resources[resource].recorded;
}

/* Past the last row its time is TIME_NEVER. */
static StoredSample next_sample(ReplayCheck *check, uint32_t resource) {
    Reader *reader = &check->readers[resource];
    if (!reader->cursor) {
        size_t batch = SAMPLES_HELD / MAX(check->results.recorded.count, 1);
        reader->cursor = cursor_new(&check->results, resource, check->from, CLAMP(batch, LEAST_BATCH, MOST_BATCH));
    }
    if (reader->left == 0 && (reader->left = cursor_read(reader->cursor, &reader->samples)) == 0) {
        check->failed |= !cursor_close(g_steal_pointer(&reader->cursor));
        return (StoredSample){TIME_NEVER, NAN};
    }
    reader->left--;
    reader->scale = fmax(reader->scale, fabs(reader->samples->value));
    return *reader->samples++;
}

static void note_difference(ReplayCheck *check, uint32_t id, Time time, double replayed, double recorded) {
    const Resource *resource = &check->plan->resources[id];
    if (!check->failed)
        check->difference = arena_own(
            check->arena, replay_check_describe(resource->path, resource->type, time, replayed, recorded), g_free);
    check->failed = true;
}

bool replay_check_rows(ReplayCheck *check, Time now, const Row *rows, size_t count) {
    for (const Row *row = rows; row < rows + count && is_sound(check); row++) {
        if (!is_comparable(check, row->resource))
            continue;
        StoredSample recorded = next_sample(check, row->resource);
        if (recorded.time < now)
            note_difference(check, row->resource, recorded.time, NAN, recorded.value);
        else if (recorded.time > now)
            note_difference(check, row->resource, now, row->value, NAN);
        else if (!replay_check_values_agree(check->plan->resources[row->resource].type, row->value, recorded.value,
                                            check->readers[row->resource].scale))
            note_difference(check, row->resource, now, row->value, recorded.value);
    }
    return !check->failed;
}

bool replay_check_finish(ReplayCheck *check, Time until) {
    for (uint32_t id = 0; id < check->plan->named_count && is_sound(check); id++) {
        StoredSample recorded = is_comparable(check, id) ? next_sample(check, id) : (StoredSample){TIME_NEVER, NAN};
        if (recorded.time < until)
            note_difference(check, id, recorded.time, NAN, recorded.value);
    }
    return !check->failed;
}

const char *replay_check_difference(const ReplayCheck *check) { return check->difference; }
