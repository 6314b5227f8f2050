#include "engine/takeover/backfill.h"

#include <math.h>

#include "engine/register_run.h"

/* A resource whose past is wanted, and what it is in the segment that is being repeated. */
typedef struct {
    const Resource *resource;
    uint32_t id;
    uint32_t there; /* in the segment's plan, or NO_ID */
    Conversion conversion;
} Subject;

typedef struct {
    Model *new_model;
    Backfill *backfill;
    Subject *subjects;
    uint32_t count;
    Replay *replay;   /* of the segment */
    Subject **by_id;  /* in its plan */
    Time until;       /* its end */
    const char *lost; /* the path of a resource that held a word which is gone, or NULL */
} Backfiller;

static double translate(Backfiller *backfiller, const Subject *subject, double value) {
    const ValueType *from = backfiller->replay->plan->resources[subject->there].type, *to = subject->resource->type;
    if (to->kind != VALUE_CATEGORY)
        return conversion_apply(subject->conversion, value);
    for (uint32_t i = 0; i < to->word_count; i++)
        if (g_str_equal(to->words[i], from->words[(size_t)value]))
            return i;
    backfiller->lost = subject->resource->path;
    return 0;
}

static void take_rows(void *context, Time now, const Row *rows, size_t count) {
    Backfiller *backfiller = context;
    const Plan *plan = backfiller->replay->plan;
    for (const Row *row = rows; now < backfiller->until && row < rows + count; row++) {
        const Subject *subject = backfiller->by_id[row->resource];
        if (!subject)
            continue;
        Reading reading = run_read(backfiller->replay->run, row->resource);
        double value = translate(backfiller, subject, row->value);
        if (reading.written == now || plan->resources[row->resource].supply <= SUPPLY_SHARED)
            backfill_add_write(backfiller->backfill, subject->id, now, value, reading.lapses);
        else
            backfill_add_row(backfiller->backfill, subject->id, now, value);
    }
}

/* What a resource brings with it when it is first met: the data from before, and its last value. */
static void take_earlier_writes(Backfiller *backfiller, const Subject *subject, Reading last) {
    const Series *series = backfiller->replay->plan->resources[subject->there].details->series;
    for (size_t row = 0; series && row < series->count && series->times[row] < last.written; row++)
        backfill_add_write(backfiller->backfill, subject->id, series->times[row],
                           translate(backfiller, subject, series->values[row]),
                           series_lapse(series, series->times[row]));
    backfill_add_write(backfiller->backfill, subject->id, last.written, translate(backfiller, subject, last.value),
                       last.lapses);
}

static bool find_in_leg(const Backfiller *backfiller, Subject *subject) {
    const Plan *plan = backfiller->replay->plan;
    UnitConverter units = describe_units(backfiller->new_model);
    const ValueType *to = subject->resource->type;
    subject->conversion = (Conversion){1, 1, 0};
    subject->there = plan_find_resource(plan, subject->resource->path);
    const ValueType *from = subject->there == NO_ID ? NULL : plan->resources[subject->there].type;
    if (!from || from->kind != to->kind ||
        (!g_str_equal(from->unit, to->unit) &&
         !units.convert(units.context, from->unit, to->unit, &subject->conversion)))
        subject->there = NO_ID;
    return subject->there != NO_ID;
}

static void take_up(Backfiller *backfiller, Subject *subject, Time from) {
    const Plan *plan = backfiller->replay->plan;
    bool goes_on = subject->there != NO_ID;
    if (!find_in_leg(backfiller, subject)) {
        backfill_forget(backfiller->backfill, subject->id);
        return;
    }
    backfiller->by_id[subject->there] = subject;
    Reading last = run_read(backfiller->replay->run, subject->there);
    if (!goes_on && last.written != TIME_NONE) {
        take_earlier_writes(backfiller, subject, last);
        return;
    }
    /* Windows and lags do not see the `initial` of a produced resource, but they see what `--set` gave it. */
    bool counts = last.lapses > from && (goes_on || plan->resources[subject->there].supply <= SUPPLY_SHARED);
    backfill_add_level(backfiller->backfill, subject->id, from,
                       counts ? translate(backfiller, subject, last.value) : NAN, last.lapses);
}

static situ_status follow_leg(Backfiller *backfiller, const RunSegment *segment) {
    Replay *replay = backfiller->replay;
    const Plan *plan = replay->plan;
    if (!replay_seek(replay, MAX(MAX(segment->from, plan->start), backfill_reach(backfiller->backfill))))
        return SITU_BAD_INPUT;
    Time from = MAX(replay->began, segment->from);
    situ_status status =
        replay_advance(replay, from); /* at the start it runs no instant, but sets the initial values */
    if (status != SITU_OK)
        return status;
    g_autofree Subject **by_id = backfiller->by_id = g_new0(Subject *, plan->resource_count);
    for (uint32_t i = 0; i < backfiller->count; i++)
        take_up(backfiller, &backfiller->subjects[i], from);
    replay->listener = (RunHost){.context = backfiller, .settled = take_rows};
    return replay_advance(replay, MIN(backfiller->until, plan->end - (segment->run.state != STATE_FINISHED)));
}

/* The kernel hands over only the rows of recorded resources. */
static Replay *open_leg(const Replay *old, const RunSegment *segment, Arena *arena, const Backfiller *backfiller) {
    GPtrArray *paths = arena_pointers(arena);
    for (uint32_t i = 0; i < backfiller->count; i++)
        g_ptr_array_add(paths, (void *)backfiller->subjects[i].resource->path);
    g_ptr_array_add(paths, NULL);
    LoadOptions options = loading_stored_options(&segment->run);
    options.record = (const char *const *)paths->pdata;
    return replay_open_era(old->store, old->host, segment, options);
}

situ_status retrace_past(const Replay *old, Model *new_model, Backfill *backfill) {
    Ids wanted = backfill_resources(backfill);
    if (wanted.count == 0)
        return SITU_OK;
    Arena *arena = arena_new();
    Backfiller backfiller = {new_model, backfill, ARENA_NEW(arena, Subject, wanted.count), .count = wanted.count};
    for (uint32_t i = 0; i < wanted.count; i++)
        backfiller.subjects[i] =
            (Subject){&new_model->plan.resources[wanted.items[i]], wanted.items[i], .there = NO_ID};
    size_t count = 0;
    const RunSegment *segments = replay_eras(old->store, old->host, old->stored.number, false, arena, &count);
    situ_status status = segments ? SITU_OK : SITU_BAD_INPUT;
    while (segments && count > 1 && segments[count - 1].from >= run_time(old->run) && !segments[count - 1].begins_run)
        count--; /* the change is made before the time reached */
    for (size_t i = 0; status == SITU_OK && i < count; i++) {
        backfiller.until = MIN(segments[i].to, run_time(old->run));
        if (backfiller.until <= MAX(backfill_reach(backfill), MAX(segments[i].from, old->plan->start)) && i + 1 < count)
            continue;
        backfiller.replay = open_leg(old, &segments[i], arena, &backfiller);
        status = backfiller.replay ? follow_leg(&backfiller, &segments[i]) : SITU_BAD_INPUT;
        replay_free(backfiller.replay);
    }
    arena_free(arena);
    if (status == SITU_OK && backfiller.lost)
        return host_fail(old->host, SITU_BAD_INPUT,
                         "a new window or lag reads the past of '%s', which held a word that its 'values' no longer "
                         "list\n  list that word again, or make the change in a new run",
                         backfiller.lost);
    return status;
}
