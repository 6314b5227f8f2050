#include "engine/explain/eras.h"

#include <inttypes.h>

#include "engine/build_check.h"

Inquiry *inquiry_new(Store *store, const EngineHost *host, int64_t run) {
    Arena *arena = arena_new();
    size_t count;
    const RunSegment *segments = replay_eras(store, host, run, false, arena, &count);
    if (!segments) {
        arena_free(arena);
        return NULL;
    }
    Inquiry *inquiry = ARENA_NEW(arena, Inquiry, 1);
    *inquiry = (Inquiry){.store = store,
                         .host = host,
                         .arena = arena,
                         .eras = ARENA_NEW(arena, Era, count),
                         .era_count = count,
                         .traces = g_hash_table_new(g_int64_hash, g_int64_equal),
                         .expanded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (size_t i = 0; i < count; i++)
        inquiry->eras[i].segment = segments[i];
    return inquiry;
}

void inquiry_free(Inquiry *inquiry) {
    g_hash_table_unref(inquiry->traces);
    g_hash_table_unref(inquiry->expanded);
    for (size_t i = 0; i < inquiry->era_count; i++)
        replay_free(inquiry->eras[i].replay);
    arena_free(inquiry->arena);
}

Era *era_at(Inquiry *inquiry, Time time) {
    Era *era = &inquiry->eras[inquiry->era_count - 1];
    while (time < era->segment.from)
        era--;
    if (!era->replay && inquiry->status == SITU_OK) {
        const StoredRun *run = &era->segment.run;
        if (!(era->replay = replay_open_era(inquiry->store, inquiry->host, &era->segment, loading_stored_options(run))))
            inquiry->status = SITU_BAD_INPUT;
    }
    return era->replay ? era : NULL;
}

const InstantTrace *eras_question(Inquiry *inquiry, Time time, TraceQuestion question) {
    InstantTrace *trace = NULL;
    Era *era = era_at(inquiry, time);
    if (era && inquiry->status == SITU_OK &&
        (inquiry->status = instant_trace_take(era->replay, time, question, &trace)) == SITU_OK)
        g_hash_table_insert(inquiry->traces, arena_copy(inquiry->arena, &time, sizeof time),
                            arena_own(inquiry->arena, trace, (GDestroyNotify)instant_trace_free));
    return trace;
}

const InstantTrace *instant_trace_at(Inquiry *inquiry, Time time) {
    const InstantTrace *trace = g_hash_table_lookup(inquiry->traces, &time);
    return trace ? trace : eras_question(inquiry, time, (TraceQuestion){NO_ID, NULL});
}

int64_t eras_ancestor(const Inquiry *inquiry, const Era *era) {
    return era && era->segment.run.number != inquiry->eras[inquiry->era_count - 1].segment.run.number
               ? era->segment.run.number
               : 0;
}

bool eras_failed_at(const Inquiry *inquiry, Time time) {
    const StoredRun *run = &inquiry->eras[inquiry->era_count - 1].segment.run;
    return run->state == STATE_FAILED && time == run->reached;
}

static situ_status check_time(const Inquiry *inquiry, const Era *last, Time time, const char *text) {
    const Plan *plan = last->replay->plan;
    const StoredRun *run = &last->segment.run;
    char edge[TIME_TEXT_SIZE];
    if (time < plan->start)
        return host_fail(inquiry->host, SITU_BAD_INPUT, "%s lies before the start of run %" PRId64 ", %s", text,
                         run->number, time_format(plan->start, edge));
    if (time >= last->segment.to && !eras_failed_at(inquiry, time))
        return host_fail(inquiry->host, SITU_BAD_INPUT, "run %" PRId64 " has no instant at %s: its state is '%s' at %s",
                         run->number, text, store_state_name(run->state), time_format(run->reached, edge));
    return SITU_OK;
}

Era *eras_admit(Inquiry *inquiry, Time time, const char *text) {
    const Era *last = era_at(inquiry, TIME_NEVER);
    return last && (inquiry->status = check_time(inquiry, last, time, text)) == SITU_OK ? era_at(inquiry, time) : NULL;
}

bool eras_vouch(Inquiry *inquiry, const Era *era) {
    if (!build_check_pass_ancestors(era_at(inquiry, TIME_NEVER)->replay))
        return false;
    if (!store_is_temporary(era->replay->store)) /* a run in memory may come of texts that no file holds */
        loading_warn_of_changes(inquiry->host, era->replay->model->archive, "this explains the run as it was");
    return true;
}

situ_status inquiry_read_time(Inquiry *inquiry, const char *text, Time *time) {
    const Era *last = era_at(inquiry, TIME_NEVER);
    if (!last)
        return inquiry->status;
    if (!time_parse(text, last->replay->plan->zone, time))
        return host_fail(inquiry->host, SITU_BAD_INPUT, "'%s' is not a date such as 2020-05-01 or 2020-05-01T06:00",
                         text);
    return inquiry->status = check_time(inquiry, last, *time, text);
}
