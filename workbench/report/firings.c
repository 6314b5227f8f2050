/* When each rule fired and to what effect, exactly, as stretches of evenly spaced times. */
#include "db/store/firings.h"

#include <string.h>

#include "workbench/report/parts.h"

/* In stretches. A timeline costs some for its names. */
enum { MOST_IN_A_RUN = 100000, MOST_IN_ALL = 150000, LEAST_FOR_A_PROCESS = 500, TIMELINE_COST = 10 };

typedef struct {
    Time first, step;
    int64_t count;
} Stretch;

/* The firings of one rule that had the same effects. */
typedef struct {
    const char *rule, *rulings;
    GArray *stretches;
} Timeline;

typedef struct {
    const char *path;
    GPtrArray *timelines;
    uint32_t used;
    Time until; /* from which it found no room; or TIME_NONE */
} TimedProcess;

typedef struct {
    Arena *arena;
    GPtrArray *processes;
    GHashTable *by_path, *timelines;
    uint32_t room; /* of each process */
    Time untimed;  /* the last firing whose time was not kept, or TIME_NONE */
} Timing;

static Time last_of(const Stretch *stretch) { return stretch->first + stretch->step * (stretch->count - 1); }

static void add_time(TimedProcess *process, GArray *stretches, Time time) {
    Stretch *last = stretches->len ? &g_array_index(stretches, Stretch, stretches->len - 1) : NULL;
    if (last && time <= last_of(last))
        return;
    if (last && last->count == 1)
        last->step = time - last->first;
    if (last && time == last_of(last) + last->step) {
        last->count++;
        return;
    }
    g_array_append_vals(stretches, &(Stretch){time, 0, 1}, 1);
    process->used++;
}

static Timeline *find_timeline(Timing *timing, TimedProcess *process, const FiringChunk *chunk) {
    g_autofree char *key = g_strconcat(chunk->process, "\n", chunk->rule, "\n", chunk->rulings, NULL);
    Timeline *timeline = g_hash_table_lookup(timing->timelines, key);
    if (!timeline) {
        Arena *arena = timing->arena;
        Timeline fresh = {arena_string(arena, chunk->rule), arena_string(arena, chunk->rulings),
                          arena_array(arena, sizeof(Stretch))};
        g_hash_table_insert(timing->timelines, arena_string(arena, key),
                            timeline = arena_copy(arena, &fresh, sizeof fresh));
        g_ptr_array_add(process->timelines, timeline);
        process->used += TIMELINE_COST + (chunk->rulings ? strlen(chunk->rulings) / TIMELINE_COST : 0);
    }
    return timeline;
}

/* Chunks come by their first times, so a process that runs out of room is whole up to the chunk that found none. */
static bool take_chunk(void *context, const FiringChunk *chunk) {
    Timing *timing = context;
    TimedProcess *process = g_hash_table_lookup(timing->by_path, chunk->process);
    if (!chunk->times)
        timing->untimed = MAX(timing->untimed, chunk->last);
    if (!chunk->times || !process || process->until != TIME_NONE)
        return true;
    if (process->used >= timing->room) {
        process->until = chunk->first;
        return true;
    }
    Timeline *timeline = find_timeline(timing, process, chunk);
    for (int64_t i = 0; i < chunk->count; i++)
        add_time(process, timeline->stretches, chunk->times[i]);
    return true;
}

static Time common_divisor(Time a, Time b) { return b ? common_divisor(b, a % b) : a; }

/* Three numbers a stretch: the gap from the one before, or from `start`; its step; and its count. */
static json_t *describe_timeline(const Timeline *timeline, Time start) {
    const Stretch *stretches = (const Stretch *)(void *)timeline->stretches->data;
    Time unit = 0, before = start;
    for (guint i = 0; i < timeline->stretches->len; i++)
        unit = common_divisor(common_divisor(stretches[i].first - start, unit), stretches[i].step);
    unit = MAX(unit, 1);
    json_t *numbers = json_array();
    for (guint i = 0; i < timeline->stretches->len; before = last_of(&stretches[i++])) {
        json_array_append_new(numbers, json_integer((stretches[i].first - before) / unit));
        json_array_append_new(numbers, json_integer(stretches[i].step / unit));
        json_array_append_new(numbers, json_integer(stretches[i].count));
    }
    return json_pack("{so so sI so}", "rule", report_text(timeline->rule), "rulings", report_text(timeline->rulings),
                     "unit", (json_int_t)unit, "stretches", numbers);
}

static json_t *describe_process(Report *report, const TimedProcess *process, Time start) {
    json_t *timelines = json_array();
    for (guint i = 0; i < process->timelines->len; i++)
        json_array_append_new(timelines,
                              pool_add(&report->pool, describe_timeline(process->timelines->pdata[i], start)));
    return json_pack("{so so so}", "process", report_text(process->path), "until", report_time(process->until),
                     "timelines", timelines);
}

bool report_add_firings(Report *report, ShownRun *run, const RuleFirings *rules, size_t count) {
    Arena *arena = arena_new();
    uint32_t room = report_share(report, MOST_IN_ALL, MOST_IN_A_RUN);
    Timing timing = {arena, arena_pointers(arena), arena_table(arena, g_str_hash, g_str_equal, NULL),
                     arena_table(arena, g_str_hash, g_str_equal, NULL), .untimed = TIME_NONE};
    for (size_t i = 0; i < count && timing.processes->len < MAX(room / LEAST_FOR_A_PROCESS, 1); i++) {
        if (g_hash_table_contains(timing.by_path, rules[i].process))
            continue;
        TimedProcess fresh = {rules[i].process, arena_pointers(arena), 0, TIME_NONE},
                     *process = arena_copy(arena, &fresh, sizeof fresh);
        g_ptr_array_add(timing.processes, process);
        g_hash_table_insert(timing.by_path, (char *)process->path, process);
    }
    timing.room = room / MAX(timing.processes->len, 1);
    bool sound = store_visit_firings(report->store, run->results.run.number, take_chunk, &timing);
    json_t *processes = json_array();
    for (guint i = 0; i < timing.processes->len; i++)
        json_array_append_new(processes,
                              describe_process(report, timing.processes->pdata[i], run->results.model.start));
    json_object_set_new(run->json, "firings",
                        json_pack("{so so}", "processes", processes, "untimed", report_time(timing.untimed)));
    arena_free(arena);
    return sound;
}
