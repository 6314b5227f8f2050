#include "engine/replay.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/trust.h"
#include "base/version.h"
#include "db/store/steering.h"
#include "engine/build_check.h"
#include "engine/overrides.h"
#include "engine/replay_check.h"
#include "engine/shapes.h"
#include "kernel/snapshot/snapshot.h"
#include "model/data/raster_tiles.h"

enum { BOOKMARK_BYTES = 256 << 20 };

typedef struct {
    Time time;
    GBytes *bytes;
    Model *structure;
} Bookmark;

static bool store_failed(const Replay *replay) {
    host_fail_store(replay->host, SITU_BAD_INPUT, replay->store);
    return false;
}

situ_status replay_refuse_difference(const Replay *replay, const char *difference) {
    const StoredRun *run = &replay->stored;
    if (replay->is_foreign)
        return host_refuse_replay(replay->host, REPLAY_CURE,
                                  "run %" PRId64
                                  " of %s was made by another build of Situ (%s), and this one gives other "
                                  "numbers, so the replay differs from what was recorded: %s",
                                  run->number, store_path(replay->store), run->version, difference);
    return host_refuse_replay(replay->host,
                              "a module must keep all its state in call->state, and read only its inputs; mend it, and "
                              "then " REPLAY_CURE,
                              "the replay of run %" PRId64 " of %s differs from what was recorded: %s", run->number,
                              store_path(replay->store), difference);
}

Time replay_limit(const StoredRun *run) { return run->reached + (run->state == STATE_FINISHED); }

const RunSegment *replay_lineage(Store *store, const EngineHost *host, int64_t number, Arena *arena, size_t *count) {
    g_autoptr(GArray) segments = g_array_new(false, false, sizeof(RunSegment));
    Time to = TIME_NEVER;
    do {
        RunSegment segment = {.begins_run = true};
        if (!store_read_run(store, number, arena, &segment.run)) {
            host_fail_store(host, SITU_BAD_INPUT, store);
            return NULL;
        }
        number = segment.run.parent < segment.run.number ? segment.run.parent : 0;
        segment.to = MIN(to, replay_limit(&segment.run));
        segment.from = number ? segment.run.branched : TIME_NONE;
        if (segment.from > to) /* an override has made a branch in what this run had inherited */
            continue;
        to = segment.from;
        g_array_prepend_val(segments, segment);
    } while (number);
    *count = segments->len;
    return arena_copy(arena, segments->data, segments->len * sizeof(RunSegment));
}

static int compare_changes(const void *a, const void *b) {
    Time left = ((const StructureChange *)a)->time, right = ((const StructureChange *)b)->time;
    return (left > right) - (left < right);
}

/* Its changes of structure, and as changes with no name the beginnings of its overrides, by time. NULL on failure. */
static GArray *list_turns(Store *store, int64_t number, bool at_overrides, Arena *arena) {
    const StructureChange *changes;
    const char *const *overrides = NULL;
    size_t count;
    if (!store_read_structure_changes(store, number, arena, &changes, &count) ||
        (at_overrides && !store_read_overrides(store, number, arena, &overrides)))
        return NULL;
    GArray *turns = g_array_append_vals(arena_array(arena, sizeof *changes), changes, count);
    for (; overrides && *overrides; overrides++)
        g_array_append_vals(turns, &(StructureChange){.time = override_time(*overrides)}, 1);
    g_array_sort(turns, compare_changes);
    return turns;
}

const RunSegment *replay_eras(Store *store, const EngineHost *host, int64_t number, bool at_overrides, Arena *arena,
                              size_t *count) {
    const RunSegment *segments = replay_lineage(store, host, number, arena, count);
    GArray *eras = arena_array(arena, sizeof(RunSegment));
    for (size_t s = 0; segments && s < *count; s++) {
        RunSegment era = segments[s];
        const GArray *turns = list_turns(store, era.run.number, at_overrides, arena);
        if (!turns) {
            host_fail_store(host, SITU_BAD_INPUT, store);
            return NULL;
        }
        for (guint i = 0; i < turns->len && g_array_index(turns, StructureChange, i).time < segments[s].to; i++) {
            StructureChange turn = g_array_index(turns, StructureChange, i);
            if (turn.time > era.from) {
                era.to = turn.time;
                g_array_append_val(eras, era);
                era = (RunSegment){era.run, turn.time, segments[s].to, .structure = era.structure};
            }
            era.structure = turn.name ? turn.name : era.structure;
            era.begins_structure |= turn.name && turn.time == era.from;
        }
        g_array_append_val(eras, era);
    }
    *count = eras->len;
    return segments ? (const RunSegment *)(void *)eras->data : NULL;
}

static bool read_answers(Replay *replay) {
    const Answer *answers;
    size_t count;
    Arena *arena = arena_new();
    if (!store_read_answers(replay->store, replay->stored.number, arena, &answers, &count) ||
        !store_read_overrides(replay->store, replay->stored.number, replay->arena, &replay->overrides)) {
        arena_free(arena);
        return store_failed(replay);
    }
    g_array_set_size(replay->answers, 0);
    /* A branch also inherits the answers for what its own model no longer asks. */
    for (size_t i = 0; i < count; i++)
        if (answers[i].resource < replay->whole->named_count &&
            replay->whole->resources[answers[i].resource].answerable)
            g_array_append_val(replay->answers, answers[i]);
    arena_free(arena);
    return true;
}

static void clear_bookmark(void *bookmark) { g_bytes_unref(((Bookmark *)bookmark)->bytes); }

Replay *replay_borrow(const EngineHost *host, const StoredRun *stored, Model *model) {
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){.host = host,
                       .monitor = host->monitor ? host->monitor : &replay->own_monitor,
                       .arena = arena_new(),
                       .stored = *stored,
                       .model = model,
                       .plan = &model->plan,
                       .whole = model_whole_plan(model),
                       .era_from = TIME_NONE,
                       .answers = g_array_new(false, false, sizeof(Answer)),
                       .bookmarks = g_array_new(false, false, sizeof(Bookmark))};
    g_array_set_clear_func(replay->bookmarks, clear_bookmark);
    return replay;
}

/* A raster's cells stand in the span that first read them, which may lie before any snapshot, or in a parent run. */
static bool restore_raster_tiles(Replay *replay) {
    if (!raster_tiles_are_journalled(replay->model))
        return true;
    Arena *arena = arena_new();
    size_t runs = 0;
    const RunSegment *lineage = replay_lineage(replay->store, replay->host, replay->stored.number, arena, &runs);
    bool sound = lineage != NULL;
    for (size_t i = 0; sound && i < runs; i++) {
        const JournalSpan *spans = NULL;
        size_t count = 0;
        sound =
            store_read_journal(replay->store, lineage[i].run.number, TIME_NONE, TIME_NEVER, arena, &spans, &count) ||
            store_failed(replay);
        for (size_t k = 0; sound && k < count; k++) {
            g_autoptr(GBytes) span = g_bytes_new_static(spans[k].bytes, spans[k].size);
            raster_tiles_restore(replay->model, span);
        }
    }
    arena_free(arena);
    return sound;
}

Replay *replay_adopt(Store *store, const EngineHost *host, const StoredRun *stored, Loaded *loaded) {
    Replay *replay = replay_borrow(host, stored, loaded->model);
    replay->store = store;
    replay->loaded = *loaded;
    *loaded = (Loaded){0};
    if (!read_answers(replay) || !restore_raster_tiles(replay))
        g_clear_pointer(&replay, replay_free);
    return replay;
}

static Replay *adopt_and_vet(Store *store, const EngineHost *host, const StoredRun *stored, Loaded *loaded) {
    g_autofree char *build = version_build_id();
    Replay *replay = replay_adopt(store, host, stored, loaded);
    if (replay && (replay->is_foreign = g_strcmp0(stored->build, build) != 0) && !build_check_pass(replay))
        g_clear_pointer(&replay, replay_free);
    return replay;
}

Replay *replay_open(Store *store, const EngineHost *host, const StoredRun *stored, LoadOptions options) {
    Archive *archive = loading_stored_archive(host, store, stored);
    if (!archive)
        return NULL;
    Loaded loaded = loading_load(host, archive, options);
    if (loaded.model)
        return adopt_and_vet(store, host, stored, &loaded);
    host_report(host, loaded.diagnostics);
    if (trust_was_withheld())
        host_refuse_replay(host, "add --trust if you trust its author",
                           "run %" PRId64 " of %s holds a module that you have never run from a model file",
                           stored->number, store_path(store));
    else
        host_refuse_replay(host, "mend the model as said above, and " REPLAY_CURE,
                           "the model of run %" PRId64 " in %s, which Situ %s ran, is now refused and no longer loads",
                           stored->number, store_path(store), stored->version);
    loading_free(&loaded);
    return NULL;
}

static void stand_in(Replay *replay, Model *structure) {
    replay->model = structure;
    replay->plan = &structure->plan;
}

Replay *replay_open_era(Store *store, const EngineHost *host, const RunSegment *era, LoadOptions options) {
    Replay *replay = replay_open(store, host, &era->run, options);
    if (replay) {
        replay->era_from = era->from;
        stand_in(replay, model_find_structure(replay->model, era->structure));
    }
    return replay;
}

situ_status replay_begin_era(Replay *replay, const RunSegment *era) {
    Time from = MAX(era->from, replay->plan->start);
    replay->era_from = era->from;
    replay->listener = (RunHost){0};
    if ((era->begins_run || !replay->simulation || run_time(replay->run) != from) && !replay_seek(replay, from))
        return SITU_BAD_INPUT;
    return replay_advance(replay, from); /* at the start it runs no instant, but sets the initial values */
}

Model *replay_structure_at(const Replay *replay, const Model *model, Time time) {
    const StructureChange *changes = NULL;
    size_t count = 0;
    Arena *arena = arena_new();
    bool sound = !model->structure ||
                 store_read_structure_changes(replay->store, replay->stored.number, arena, &changes, &count) ||
                 store_failed(replay);
    while (count && changes[count - 1].time >= time)
        count--;
    Model *found = sound ? model_find_structure(model, count ? changes[count - 1].name : NULL) : NULL;
    arena_free(arena);
    return found;
}

static void drop_run(Replay *replay) {
    g_clear_pointer(&replay->simulation, simulation_free);
    g_clear_pointer(&replay->check, replay_check_free);
}

void replay_free(Replay *replay) {
    if (!replay)
        return;
    drop_run(replay);
    loading_free(&replay->loaded);
    g_array_unref(replay->bookmarks);
    g_clear_pointer(&replay->shape_texts, g_hash_table_unref);
    g_array_unref(replay->answers);
    arena_free(replay->arena);
    g_free(replay);
}

bool replay_refresh(Replay *replay) {
    if (!store_read_run(replay->store, replay->stored.number, replay->arena, &replay->stored))
        return store_failed(replay);
    for (guint i = replay->bookmarks->len; i-- > 0;) /* the run may have been taken back */
        if (g_array_index(replay->bookmarks, Bookmark, i).time > replay->stored.reached)
            g_array_remove_index(replay->bookmarks, i);
    return read_answers(replay);
}

char *replay_spell_shape(void *replay, double key) {
    const Replay *own = replay;
    return shape_texts_find(own->shape_texts, own->plan, own->simulation ? own->run : NULL, key);
}

static void pass_rows(void *context, Time now, const Row *rows, size_t count) {
    Replay *replay = context;
    if (replay->plan->geometries && !replay->store)
        shape_texts_note(&replay->shape_texts, replay->plan, replay->run, rows, count);
    size_t whole_count = count;
    const Row *whole = simulation_whole_rows(replay->simulation, rows, &whole_count);
    if (replay->check && now < replay_limit(&replay->stored) &&
        !replay_check_rows(replay->check, now, whole, whole_count))
        replay->monitor->attention = replay->differs = true;
    if (replay->listener.settled)
        replay->listener.settled(replay->listener.context, now, replay->hears_whole ? whole : rows,
                                 replay->hears_whole ? whole_count : count);
}

static void pass_note(void *context, uint32_t process, NoteKind kind, const char *text) {
    Replay *replay = context;
    if (replay->hears_whole && replay->model->structure)
        process += replay->model->structure->first_process;
    if (replay->listener.note)
        replay->listener.note(replay->listener.context, process, kind, text);
}

static void follow_change(void *context) {
    Replay *replay = context;
    stand_in(replay, (Model *)replay->simulation->model);
    replay->run = replay->simulation->run;
    if (replay->host->starting)
        replay->host->starting(replay->host->context, replay->plan);
}

void replay_restart(Replay *replay) { replay_restart_in(replay, model_structure_at(replay->model, 0)); }

void replay_restart_in(Replay *replay, Model *structure) {
    drop_run(replay);
    stand_in(replay, structure);
    replay->journal_end = TIME_NONE;
    replay->differs = false;
    replay->began = replay->plan->start;
    if (replay->host->starting)
        replay->host->starting(replay->host->context, replay->plan);
    RunOptions options = {.seed = replay->stored.seed,
                          .replicate = replay->stored.replicate,
                          .parameters = replay->parameters,
                          .answers = (const Answer *)replay->answers->data,
                          .answer_count = replay->answers->len,
                          .later_runs = replay->later_runs,
                          .host = {replay, pass_rows, pass_note, replay->monitor}};
    replay->simulation = simulation_new(replay->model, &options, replay->host->limits);
    replay->simulation->changed = follow_change;
    simulation_override(replay->simulation, replay->overrides);
    replay->run = replay->simulation->run;
}

/* `found->bytes` is NULL if there is none. Another build's snapshots may lack state that this one keeps, so of those
 * only the one with which a branch begins is used. */
static bool find_snapshot(Replay *replay, Time time, Bookmark *found) {
    const StoredRun *stored = &replay->stored;
    Time latest = !replay->is_foreign ? time : stored->parent ? MIN(time, stored->branched) : TIME_NONE;
    if (!store_read_snapshot(replay->store, stored->number, latest, &found->time, &found->bytes))
        return store_failed(replay);
    if (!(found->structure = replay_structure_at(replay, replay->model, found->bytes ? found->time : TIME_NONE))) {
        g_bytes_unref(found->bytes);
        return false;
    }
    for (guint i = 0; i < replay->bookmarks->len; i++) {
        Bookmark mark = g_array_index(replay->bookmarks, Bookmark, i);
        if (mark.time <= time && (!found->bytes || mark.time > found->time)) {
            g_bytes_unref(found->bytes);
            *found = (Bookmark){mark.time, g_bytes_ref(mark.bytes), mark.structure};
        }
    }
    return true;
}

bool replay_seek(Replay *replay, Time time) {
    const StoredRun *stored = &replay->stored;
    char text[TIME_TEXT_SIZE];
    for (;;) {
        Bookmark found;
        if (!find_snapshot(replay, time, &found))
            return false;
        replay_restart_in(replay, found.structure);
        if (!found.bytes)
            break;
        g_autoptr(GBytes) bytes = found.bytes;
        if (snapshot_load(replay->run, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL)) {
            replay->began = found.time;
            if (found.time == replay->era_from)
                simulation_change(replay->simulation);
            return true;
        }
        if (replay->is_foreign && stored->parent && found.time == stored->branched)
            return !replay_refuse_difference(replay, "the state that it took over does not fit its model");
        host_warn(replay->host,
                  "the snapshot of run %" PRId64 " at %s cannot be used, so an earlier state is tried: %s",
                  stored->number, time_format(found.time, text), run_failure(replay->run));
        time = found.time - 1;
    }
    if (stored->parent)
        host_fail(replay->host, SITU_BAD_INPUT,
                  "run %" PRId64 " of %s has lost the state that it took over at %s; branch run %" PRId64 " again",
                  stored->number, store_path(replay->store), time_format(stored->branched, text), stored->parent);
    return !stored->parent;
}

static bool hand_back_journal(Replay *replay, Time until) {
    Time from = MAX(replay->began, replay->journal_end);
    if (from >= until)
        return true;
    Arena *arena = arena_new();
    const JournalSpan *spans;
    size_t count;
    bool sound = store_read_journal(replay->store, replay->stored.number, from, until, arena, &spans, &count) ||
                 store_failed(replay);
    replay->journal_end = until;
    for (size_t i = 0; sound && i < count; i++) {
        g_autoptr(GBytes) span = g_bytes_new(spans[i].bytes, spans[i].size);
        g_autofree char *why = NULL;
        replay->journal_end = MAX(replay->journal_end, spans[i].to);
        if (!(sound = journal_replay(replay->simulation->journal, span, &why)))
            host_fail(replay->host, SITU_BAD_INPUT, "the stored query results in %s cannot be used: %s",
                      store_path(replay->store), why);
    }
    arena_free(arena);
    return sound;
}

static situ_status refuse_check(const Replay *replay) {
    const char *difference = replay_check_difference(replay->check);
    return difference ? replay_refuse_difference(replay, difference)
                      : host_fail_store(replay->host, SITU_BAD_INPUT, replay->store);
}

situ_status replay_advance(Replay *replay, Time until) {
    if (!hand_back_journal(replay, until))
        return SITU_BAD_INPUT;
    if (!replay->check)
        replay->check = replay_check_new(replay->store, replay->stored.number, replay->whole, replay->began);
    RunStatus status;
    while ((status = simulation_advance(replay->simulation, until)) == RUN_YIELDED && !replay->differs)
        if (host_is_interrupted(replay->host))
            return SITU_INTERRUPTED;
    if (until == replay->era_from)
        simulation_change(replay->simulation);
    if (replay->differs)
        return refuse_check(replay);
    if (status == RUN_FAILED && simulation_was_interrupted(replay->simulation))
        return SITU_INTERRUPTED;
    if (status != RUN_FAILED && status != RUN_PAUSED)
        return SITU_OK;
    char text[TIME_TEXT_SIZE];
    g_autofree char *difference =
        g_strdup_printf("the run cannot be repeated past %s: %s", time_format(run_time(replay->run), text),
                        status == RUN_FAILED ? run_failure(replay->run) : "it now lacks a value that it had then");
    if (replay->is_foreign)
        return replay_refuse_difference(replay, difference);
    return host_fail(replay->host, SITU_FAILED, "run %" PRId64 " of %s: %s", replay->stored.number,
                     store_path(replay->store), difference);
}

situ_status replay_check_rest(Replay *replay, Time until) {
    return replay_check_finish(replay->check, until) ? SITU_OK : refuse_check(replay);
}

situ_status replay_reach(Replay *replay, Time until) {
    if (replay->stored.state != STATE_FINISHED)
        until = MIN(until, replay->plan->end - 1); /* it failed while closing its stocks, which is yet to be done */
    replay->listener = (RunHost){0};
    if (!replay_seek(replay, until))
        return SITU_BAD_INPUT;
    situ_status status = replay->began < until ? replay_advance(replay, until) : SITU_OK;
    if (status == SITU_OK && replay->check)
        status = replay_check_rest(replay, until);
    g_clear_pointer(&replay->check, replay_check_free);
    return status;
}

void replay_bookmark(Replay *replay) {
    size_t size;
    void *bytes = snapshot_save(replay->run, &size);
    if (!bytes)
        return;
    while (replay->bookmarks->len > 0 && replay->bookmarks->len * size > BOOKMARK_BYTES)
        g_array_remove_index(replay->bookmarks, 0);
    Bookmark mark = {run_time(replay->run), g_bytes_new_with_free_func(bytes, size, free, bytes), replay->model};
    g_array_append_val(replay->bookmarks, mark);
}
