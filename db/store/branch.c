/* A branch gets its own copy of its parent's past, so that nothing done to one can change the other. */
#include <math.h>
#include <string.h>

#include "db/store/parts.h"
#include "db/store/shapes.h"

enum { BATCH = 64 * 64 };

/* Where one of the parent's resources goes. */
typedef struct {
    uint32_t target; /* or NO_ID */
    Conversion conversion;
    const uint32_t *words;    /* of a category that is not retired: the new index of each */
    uint32_t live_word_count; /* the words from here on are only inherited */
} Move;

typedef struct {
    Store *store;
    Arena *arena;
    UnitConverter units;
    Time time;
    Results parent;
    StoredModel model; /* the branch's, which gains what it inherits */
    Move *moves;
} Branch;

/* Words that are gone are added after the new ones. */
static void move_words(Arena *arena, const ValueType *from, ValueType *to, Move *move) {
    const char **words = ARENA_NEW(arena, const char *, from->word_count + to->word_count);
    uint32_t *indices = ARENA_NEW(arena, uint32_t, from->word_count);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < to->word_count; i++) {
        words[i] = to->words[i];
        g_hash_table_insert(places, (void *)words[i], GUINT_TO_POINTER(i + 1));
    }
    move->live_word_count = to->word_count;
    for (uint32_t i = 0; i < from->word_count; i++) {
        uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(places, from->words[i]));
        if (!place)
            words[to->word_count++] = from->words[i];
        indices[i] = (place ? place : to->word_count) - 1;
    }
    to->words = words;
    move->words = indices;
}

static bool find_conversion(Branch *branch, const ValueType *from, ValueType *to, Move *move) {
    if (from->kind != to->kind)
        return false;
    if (from->kind == VALUE_CATEGORY)
        move_words(branch->arena, from, to, move);
    return from->kind != VALUE_NUMBER || strcmp(from->unit, to->unit) == 0 ||
           branch->units.convert(branch->units.context, from->unit, to->unit, &move->conversion);
}

static void add_lapse(Arena *arena, StoredResource *resource, Time lapse) {
    Time *lapses = ARENA_NEW(arena, Time, resource->lapse_count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < resource->lapse_count; i++)
        if (resource->lapses[i] < lapse)
            lapses[count++] = resource->lapses[i];
    lapses[count++] = lapse;
    for (uint32_t i = 0; i < resource->lapse_count; i++)
        if (resource->lapses[i] > lapse)
            lapses[count++] = resource->lapses[i];
    resource->lapses = lapses;
    resource->lapse_count = count;
}

/* `target` is the resource at the same path in the new model, or NO_ID. */
static Move plan_move(Branch *branch, const StoredResource *old, uint32_t target) {
    static const Conversion same = {1, 1, 0};
    StoredModel *model = &branch->model;
    Move move = {.target = target, .conversion = same};
    if (target == NO_ID || !find_conversion(branch, &old->type, &model->resources[target].type, &move)) {
        if (!old->recorded)
            return (Move){.target = NO_ID};
        move = (Move){.target = model->resource_count++, .conversion = same};
        model->resources[move.target] = *old;
        model->resources[move.target].retired = true;
    }
    if (old->recorded) {
        StoredResource *new = &model->resources[move.target];
        for (uint32_t i = 0; i < old->lapse_count && old->lapses[i] <= branch->time; i++)
            add_lapse(branch->arena, new, old->lapses[i]);
        if (new->retired || !new->recorded)
            add_lapse(branch->arena, new, branch->time);
        new->recorded = true;
    }
    return move;
}

static void plan_moves(Branch *branch) {
    const StoredModel *old = &branch->parent.model;
    StoredModel *model = &branch->model;
    StoredResource *resources = ARENA_NEW(branch->arena, StoredResource, model->resource_count + old->resource_count);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    uint32_t live = 0;
    for (; live < model->resource_count && !model->resources[live].retired; live++) {
        resources[live] = model->resources[live];
        g_hash_table_insert(places, (void *)resources[live].path, GUINT_TO_POINTER(live + 1));
    }
    model->resources = resources;
    model->resource_count = live;
    branch->moves = ARENA_NEW(branch->arena, Move, old->resource_count);
    for (uint32_t i = 0; i < old->resource_count; i++) {
        uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(places, old->resources[i].path));
        branch->moves[i] = plan_move(branch, &old->resources[i], place ? place - 1 : NO_ID);
    }
}

static double move_value(Branch *branch, const Move *move, double value) {
    double moved = move->words ? move->words[(uint32_t)value] : conversion_apply(move->conversion, value);
    if (!isfinite(moved))
        store_fail(branch->store, "has a value of '%s' that is too large for its new unit",
                   branch->model.resources[move->target].path);
    return moved;
}

/* How the run opened is part of the past, whatever the new model's data says. */
static void inherit_openings(Branch *branch) {
    const StoredModel *old = &branch->parent.model;
    for (uint32_t i = 0; i < branch->model.resource_count; i++)
        branch->model.resources[i].opening = (Opening){0};
    for (uint32_t i = 0; i < old->resource_count; i++) {
        Opening opening = old->resources[i].opening;
        const Move *move = &branch->moves[i];
        if (opening.exists && old->resources[i].recorded)
            branch->model.resources[move->target].opening =
                (Opening){true, opening.time, move_value(branch, move, opening.value)};
    }
}

static void copy_rows(Branch *branch, int64_t run, uint32_t resource) {
    const Move *move = &branch->moves[resource];
    Cursor *cursor = cursor_new(&branch->parent, resource, TIME_NONE, BATCH);
    const StoredSample *samples = NULL;
    for (size_t count = 0; (count = cursor_read(cursor, &samples));) {
        g_autofree StoredSample *moved = g_new(StoredSample, count);
        for (size_t i = 0; i < count; i++)
            moved[i] = (StoredSample){samples[i].time, move_value(branch, move, samples[i].value)};
        chunks_write(branch->store, run, move->target, moved, count);
    }
    cursor_close(cursor);
}

/* An answer in a word that is gone is dropped, and so is asked for again. */
static void copy_answers(Branch *branch, int64_t run) {
    size_t count = 0;
    const Answer *answers = answers_read(branch->store, branch->parent.run.number, ANSWERS_ALL, branch->arena, &count);
    for (size_t i = 0; i < count; i++) {
        const Move *move = &branch->moves[answers[i].resource];
        if (move->target == NO_ID)
            continue;
        Answer answer = {answers[i].time, move->target, move_value(branch, move, answers[i].value), answers[i].lasts};
        if (!move->words || answer.value < move->live_word_count)
            store_add_answers(branch->store, run, &answer, 1);
    }
}

static int64_t add_branch(Branch *branch, StoredRun run) {
    Store *store = branch->store;
    plan_moves(branch);
    if (branch->time > branch->parent.model.start)
        inherit_openings(branch);
    run.model = model_write(store, &branch->model);
    run.reached = branch->time;
    int64_t number = store_add_run(store, &run);
    branch->parent.limit = branch->time;
    for (uint32_t i = 0; i < branch->parent.recorded.count; i++)
        copy_rows(branch, number, branch->parent.recorded.items[i]);
    copy_answers(branch, number);
    const Bound *inherited = BIND(INTEGER(number), INTEGER(run.parent), INTEGER(branch->time));
    shapes_inherit(store, number, run.parent);
    firings_inherit(store, number, run.parent, branch->time);
    store_execute(store,
                  "INSERT INTO situ_log SELECT ?, id, time, kind, process, text FROM situ_log"
                  " WHERE run = ? AND time < ? AND kind = 'printed'",
                  inherited);
    return number;
}

int64_t store_branch_run(Store *store, const StoredRun *run, UnitConverter units) {
    Branch branch = {.store = store, .arena = arena_new(), .units = units, .time = run->branched};
    store_begin(store);
    results_open(store, run->parent, branch.arena, &branch.parent);
    store_read_model(store, run->model, MODEL_WHOLE, branch.arena, &branch.model);
    if (branch.time > branch.parent.run.reached)
        store_fail(store, "cannot branch run %" G_GINT64_FORMAT " beyond the time that it reached", run->parent);
    int64_t number = store->failed ? 0 : add_branch(&branch, *run);
    arena_free(branch.arena);
    return store_commit(store) ? number : 0;
}
