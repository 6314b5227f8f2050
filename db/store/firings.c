#include "db/store/firings.h"

#include "db/store/firing_offsets.h"
#include "db/store/parts.h"

enum {
    COLUMN_PROCESS,
    COLUMN_RULE,
    COLUMN_TIME,
    COLUMN_LAST,
    COLUMN_COUNT,
    COLUMN_EFFECT,
    COLUMN_RULINGS,
    COLUMN_STEP,
    COLUMN_WIDTH,
    COLUMN_OFFSETS
};

static const char *text_at(sqlite3_stmt *row, int column) { return (const char *)sqlite3_column_text(row, column); }

/* False if the row is damaged. */
static bool read_times(sqlite3_stmt *row, const FiringChunk *chunk, Time times[FIRINGS_IN_A_CHUNK]) {
    const char *text = sqlite3_column_blob(row, COLUMN_OFFSETS);
    FiringOffsets offsets = {sqlite3_column_int64(row, COLUMN_STEP), sqlite3_column_int(row, COLUMN_WIDTH),
                             (size_t)sqlite3_column_bytes(row, COLUMN_OFFSETS)};
    return chunk->count >= 1 && chunk->count <= FIRINGS_IN_A_CHUNK &&
           firing_offsets_read(offsets, text, chunk->first, times, (size_t)chunk->count) &&
           times[chunk->count - 1] == chunk->last;
}

#define SELECT_CHUNKS(details)                                                                                         \
    "SELECT process, rule, time, last, count, " details " FROM situ_firings WHERE run = ? ORDER BY time"

typedef bool (*ChunkTaker)(void *context, const FiringChunk *chunk);

/* Only a chunk that `needs_times` gets them. That may be NULL for all. */
static bool visit(Store *store, int64_t run, ChunkTaker needs_times, ChunkTaker each, void *context) {
    store_begin_reading(store);
    bool has_times = store_integer(store, "SELECT schema > 1 FROM situ_store", NULL);
    sqlite3_stmt *row = store_query(
        store, has_times ? SELECT_CHUNKS("effect, rulings, step, width, offsets") : SELECT_CHUNKS("NULL, NULL, NULL"),
        BIND(INTEGER(run)));
    Time times[FIRINGS_IN_A_CHUNK];
    for (bool wanted = true; wanted && store_step(store, row);) {
        FiringChunk chunk = {text_at(row, COLUMN_PROCESS),
                             text_at(row, COLUMN_RULE),
                             text_at(row, COLUMN_EFFECT),
                             text_at(row, COLUMN_RULINGS),
                             sqlite3_column_int64(row, COLUMN_TIME),
                             sqlite3_column_int64(row, COLUMN_LAST),
                             sqlite3_column_int64(row, COLUMN_COUNT),
                             sqlite3_column_type(row, COLUMN_STEP) == SQLITE_NULL ? NULL : times};
        if (needs_times && !needs_times(context, &chunk))
            chunk.times = NULL;
        if (!chunk.process || (chunk.times && !read_times(row, &chunk, times)))
            store_fail_damaged(store);
        else
            wanted = each(context, &chunk);
    }
    return store_commit(store);
}

bool store_visit_firings(Store *store, int64_t run, ChunkTaker each, void *context) {
    return visit(store, run, NULL, each, context);
}

static bool needs_none(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const FiringChunk *chunk) { return false; }

bool store_skim_firings(Store *store, int64_t run, ChunkTaker each, void *context) {
    return visit(store, run, needs_none, each, context);
}

static int bin_of(Time time, Time start, Time end) {
    double share = end > start ? ((double)time - (double)start) / (double)(end - start) : 0;
    return (int)CLAMP(share * FIRING_BINS, 0, FIRING_BINS - 1);
}

typedef struct {
    Arena *arena;
    GArray *rules;      /* of RuleFirings */
    GHashTable *places; /* from "PROCESS RULE" to one more than its index */
    Time start, end;
} RuleList;

static RuleFirings *find_rule(RuleList *list, const char *process, const char *rule) {
    g_autofree char *key = g_strconcat(process, " ", rule, NULL);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(list->places, key));
    if (!place) {
        RuleFirings firings = {
            arena_string(list->arena, process), arena_string(list->arena, rule), 0, TIME_NONE, TIME_NONE, NULL};
        place = g_array_append_val(list->rules, firings)->len;
        g_hash_table_insert(list->places, g_steal_pointer(&key), GUINT_TO_POINTER(place));
    }
    return &g_array_index(list->rules, RuleFirings, place - 1);
}

static bool spans_bins(void *context, const FiringChunk *chunk) {
    const RuleList *list = context;
    return bin_of(chunk->first, list->start, list->end) != bin_of(chunk->last, list->start, list->end);
}

static bool count_chunk(void *context, const FiringChunk *chunk) {
    RuleList *list = context;
    if (!chunk->rule)
        return true;
    RuleFirings *rule = find_rule(list, chunk->process, chunk->rule);
    if (!rule->bins) {
        rule->bins = ARENA_NEW(list->arena, int64_t, FIRING_BINS);
        rule->first = chunk->first;
    }
    rule->last = MAX(rule->last, chunk->last);
    rule->count += chunk->count;
    int64_t *bins = (int64_t *)rule->bins;
    if (!chunk->times)
        bins[bin_of(chunk->first, list->start, list->end)] += chunk->count;
    else
        for (int64_t i = 0; i < chunk->count; i++)
            bins[bin_of(chunk->times[i], list->start, list->end)]++;
    return true;
}

bool store_read_firings(Store *store, int64_t run, Arena *arena, const RuleFirings **rules, size_t *count) {
    RuleList list = {arena, g_array_new(false, false, sizeof(RuleFirings)),
                     .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    StoredRun stored;
    StoredModel model;
    store_begin_reading(store);
    store_read_run(store, run, arena, &stored);
    store_read_model(store, stored.model, MODEL_PROCESSES, arena, &model);
    for (uint32_t p = 0; p < model.process_count; p++)
        for (uint32_t r = 0; r < model.processes[p].rule_count; r++)
            find_rule(&list, model.processes[p].path, model.processes[p].rules[r]);
    list.start = model.start;
    list.end = model.end;
    visit(store, stored.number, spans_bins, count_chunk, &list);
    g_hash_table_destroy(list.places);
    *rules = store_keep_array(arena, list.rules, count);
    return store_commit(store);
}
