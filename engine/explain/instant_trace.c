#include "engine/explain/instant_trace.h"

#include <inttypes.h>

#include "base/secrets.h"

/* An instant is approached in halving strides, and a stride that took this long leaves a bookmark. The inputs of a
 * value mostly lie just before it, and are then found without going back to the stored snapshot. */
enum { BOOKMARK_MICROSECONDS = 4000, WORK_PER_BOOKMARK_COST = 4, MOST_STRIDES = 12 };

struct InstantTrace {
    Arena *arena;
    GPtrArray *open;      /* the attempts that have begun and not ended, innermost last */
    GHashTable *writes;   /* the last TraceEvent for each resource */
    GHashTable *initials; /* for each resource, the step that gave it a late `initial` */
    GHashTable *tests;    /* for each process, a test that held and has not yet led to an activation */
    Reading *before, *after;
    StockStretch *stretches; /* by resource */
    size_t mark_count;
    const Run *run; /* while it is traced */
    const TracedStep *last_with_rules, *failed_step;
    const char *failure;
};

static void add_mark(InstantTrace *trace, TraceEvent mark) {
    if (trace->open->len == 0)
        return;
    TracedStep *traced_step = trace->open->pdata[trace->open->len - 1];
    if (mark.event.text)
        mark.event.text = arena_string(trace->arena, mark.event.text);
    mark.order = trace->mark_count++;
    mark.traced_step = traced_step;
    TraceEvent *added = arena_copy(trace->arena, &mark, sizeof mark);
    *(traced_step->last ? &traced_step->last->next : &traced_step->first) = added;
    traced_step->last = added;
}

static void claim_producers(const InstantTrace *trace, const TracedStep *reader) {
    for (const TraceEvent *mark = reader->first; mark; mark = mark->next) {
        const TraceEvent *write = !mark->is_note && mark->event.kind == EVENT_READ
                                      ? g_hash_table_lookup(trace->writes, GUINT_TO_POINTER(mark->event.resource))
                                      : NULL;
        if (write && !write->traced_step->needer && write->traced_step->end.resource == mark->event.resource)
            write->traced_step->needer = reader;
    }
}

static void end_act(InstantTrace *trace, TracedStep *traced_step, const Event *event) {
    void *process = GUINT_TO_POINTER(event->process);
    traced_step->end = *event;
    traced_step->end.text = event->kind == EVENT_TESTED ? arena_string(trace->arena, event->text) : NULL;
    claim_producers(trace, traced_step);
    if (event->kind == EVENT_TESTED) {
        g_hash_table_insert(trace->tests, process, event->value != 0 ? traced_step : NULL);
        return;
    }
    traced_step->test = g_hash_table_lookup(trace->tests, process);
    g_hash_table_remove(trace->tests, process);
    for (TraceEvent *mark = traced_step->first; mark; mark = mark->next)
        if (!mark->is_note && mark->event.kind == EVENT_WROTE) {
            mark->earlier = g_hash_table_lookup(trace->writes, GUINT_TO_POINTER(mark->event.resource));
            g_hash_table_insert(trace->writes, GUINT_TO_POINTER(mark->event.resource), mark);
        }
}

static void abandon(InstantTrace *trace, TracedStep *traced_step, Time now) {
    traced_step->end.kind = EVENT_ABANDONED;
    traced_step->end.now = now;
    traced_step->has_failed = run_failure(trace->run) != NULL;
    if (traced_step->has_failed && !trace->failed_step && traced_step->end.process != NO_ID)
        trace->failed_step = traced_step;
}

static void take_event(void *context, const Event *event) {
    InstantTrace *trace = context;
    if (event->kind == EVENT_BEGAN) {
        g_ptr_array_add(trace->open, arena_copy(trace->arena, &(TracedStep){.end = *event}, sizeof(TracedStep)));
    } else if (event->kind == EVENT_INITIAL) {
        TracedStep *traced_step = g_ptr_array_steal_index(trace->open, trace->open->len - 1);
        traced_step->end = *event;
        g_hash_table_insert(trace->initials, GUINT_TO_POINTER(event->resource), traced_step);
    } else if (event->kind != EVENT_DONE && event->kind != EVENT_TESTED && event->kind != EVENT_ABANDONED) {
        add_mark(trace, (TraceEvent){.event = *event});
    } else if (trace->open->len > 0) {
        TracedStep *traced_step = g_ptr_array_steal_index(trace->open, trace->open->len - 1);
        if (event->kind == EVENT_ABANDONED)
            abandon(trace, traced_step, event->now);
        else
            end_act(trace, traced_step, event);
    }
}

static void take_note(void *context, uint32_t process, NoteKind kind, const char *text) {
    InstantTrace *trace = context;
    TracedStep *open = trace->open->len ? trace->open->pdata[trace->open->len - 1] : NULL;
    if (open && !open->has_rules && (kind == NOTE_FIRED || kind == NOTE_NONE_FIRED)) {
        open->has_rules = true;
        open->earlier_with_rules = trace->last_with_rules;
        trace->last_with_rules = open;
    }
    add_mark(trace, (TraceEvent){.event = {.process = process, .text = text}, .is_note = true, .note = kind});
}

static situ_status approach(Replay *replay, Time time) {
    if (!replay_seek(replay, time))
        return SITU_BAD_INPUT;
    gint64 marked = g_get_monotonic_time(), worth = BOOKMARK_MICROSECONDS;
    for (int stride = 1; stride <= MOST_STRIDES && run_time(replay->run) < time; stride++) {
        Time until = stride < MOST_STRIDES ? time - ((time - replay->began) >> stride) : time;
        situ_status status = replay_advance(replay, until);
        if (status != SITU_OK)
            return status;
        gint64 now = g_get_monotonic_time();
        if (now - marked >= worth) {
            replay_bookmark(replay);
            marked = g_get_monotonic_time();
            worth = MAX(BOOKMARK_MICROSECONDS, (marked - now) * WORK_PER_BOOKMARK_COST);
        }
    }
    return SITU_OK;
}

static Reading *read_all(const Replay *replay, Arena *arena) {
    Reading *readings = ARENA_NEW(arena, Reading, replay->plan->resource_count);
    for (uint32_t i = 0; i < replay->plan->resource_count; i++)
        readings[i] = run_read(replay->run, i);
    return readings;
}

static StockStretch *read_stretches(const Replay *replay, Arena *arena) {
    StockStretch *stretches = ARENA_NEW(arena, StockStretch, replay->plan->named_count);
    for (uint32_t i = 0; i < replay->plan->named_count; i++)
        if (replay->plan->resources[i].supply == SUPPLY_STOCK)
            stretches[i] = run_stock_stretch(replay->run, i);
    return stretches;
}

/* The store has neither the rows of an instant that failed nor the answers to its queries, which are asked again. */
static situ_status repeat_failure(Replay *replay, Time time, InstantTrace *trace) {
    RunStatus status;
    while ((status = simulation_advance(replay->simulation, time + 1)) == RUN_YIELDED)
        if (host_is_interrupted(replay->host))
            return SITU_INTERRUPTED;
    if (status == RUN_FAILED && simulation_was_interrupted(replay->simulation))
        return SITU_INTERRUPTED;
    char text[TIME_TEXT_SIZE];
    if (status != RUN_FAILED)
        return host_fail(replay->host, SITU_BAD_INPUT,
                         "run %" PRId64 " has no instant at %s: its state is 'failed' there, but the instant does not "
                         "fail when it is repeated. The run failed with: %s",
                         replay->stored.number, time_format(time, text), replay->stored.message);
    trace->failure = arena_own(trace->arena, secrets_strip(run_failure(replay->run)), g_free);
    if (!replay->is_foreign && g_strcmp0(trace->failure, replay->stored.message) != 0)
        return host_fail(replay->host, SITU_BAD_INPUT,
                         "the instant at which run %" PRId64
                         " failed cannot be repeated. It failed with: %s\nNow it fails with: %s",
                         replay->stored.number, replay->stored.message, trace->failure);
    return SITU_OK;
}

situ_status instant_trace_take(Replay *replay, Time time, TraceQuestion question, InstantTrace **result) {
    situ_status status = approach(replay, MIN(time, replay->plan->end - 1));
    if (status != SITU_OK)
        return status;
    Arena *arena = arena_new();
    InstantTrace *trace = ARENA_NEW(arena, InstantTrace, 1);
    *trace = (InstantTrace){.arena = arena,
                            .run = replay->run,
                            .open = g_ptr_array_new(),
                            .writes = g_hash_table_new(NULL, NULL),
                            .initials = g_hash_table_new(NULL, NULL),
                            .tests = g_hash_table_new(NULL, NULL),
                            .before = read_all(replay, arena),
                            .stretches = read_stretches(replay, arena)};
    replay->listener = (RunHost){.context = trace, .note = take_note};
    run_set_tracer(replay->run, take_event, trace);
    run_set_question(replay->run, question.process, question.rule);
    bool has_failed = replay->stored.state == STATE_FAILED && time == replay->stored.reached;
    status = has_failed ? repeat_failure(replay, time, trace) : replay_advance(replay, time + 1);
    run_set_question(replay->run, NO_ID, NULL);
    run_set_tracer(replay->run, NULL, NULL);
    replay->listener = (RunHost){0};
    if (status != SITU_OK) {
        instant_trace_free(trace);
        return status;
    }
    trace->after = read_all(replay, arena);
    *result = trace;
    return SITU_OK;
}

void instant_trace_free(InstantTrace *trace) {
    g_ptr_array_unref(trace->open);
    g_hash_table_unref(trace->writes);
    g_hash_table_unref(trace->initials);
    g_hash_table_unref(trace->tests);
    arena_free(trace->arena);
}

const TraceEvent *instant_trace_find_write(const InstantTrace *trace, uint32_t resource, size_t order) {
    const TraceEvent *write = g_hash_table_lookup(trace->writes, GUINT_TO_POINTER(resource));
    while (write && write->order >= order)
        write = write->earlier;
    return write;
}

const TracedStep *instant_trace_find_initial(const InstantTrace *trace, uint32_t resource) {
    return g_hash_table_lookup(trace->initials, GUINT_TO_POINTER(resource));
}

Reading instant_trace_before(const InstantTrace *trace, uint32_t resource) { return trace->before[resource]; }

Reading instant_trace_after(const InstantTrace *trace, uint32_t resource) { return trace->after[resource]; }

StockStretch instant_trace_stretch(const InstantTrace *trace, uint32_t stock) { return trace->stretches[stock]; }

const TracedStep *instant_trace_last_with_rules(const InstantTrace *trace) { return trace->last_with_rules; }

const char *instant_trace_failure(const InstantTrace *trace) { return trace->failure; }

const TracedStep *instant_trace_failed_step(const InstantTrace *trace) { return trace->failed_step; }
