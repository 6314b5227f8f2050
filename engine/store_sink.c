#include "engine/store_sink.h"

#include "db/store/recorder.h"

typedef struct {
    Sink sink;
    Replay *replay;
    Recorder *recorder;
    bool was_too_large; /* a snapshot */
} StoreSink;

static void take_rows(void *context, Time now, const Row *rows, size_t count) {
    recorder_settled(((StoreSink *)context)->recorder, now, rows, count);
}

static void take_note(void *context, uint32_t process, NoteKind kind, const char *text) {
    recorder_note(((StoreSink *)context)->recorder, process, kind, text);
}

static SinkRequest poll_recorder(void *context) {
    return recorder_is_full(((StoreSink *)context)->recorder) ? SINK_COMMIT : SINK_GO_ON;
}

/* A snapshot only saves time, so the run goes on without one that is too large. */
static void add_snapshot(StoreSink *sink, GBytes *snapshot, Checkpoint *checkpoint) {
    if (g_bytes_get_size(snapshot) <= STORE_LARGEST_SNAPSHOT) {
        checkpoint->snapshot = g_bytes_get_data(snapshot, &checkpoint->snapshot_size);
    } else if (!sink->was_too_large) {
        host_warn(sink->replay->host, SNAPSHOT_TOO_LARGE ", so resuming and explaining will repeat more of the run");
        sink->was_too_large = true;
    }
}

static situ_status commit_to_store(void *context, const Commit *commit) {
    StoreSink *sink = context;
    Checkpoint checkpoint = {.reached = commit->reached,
                             .state = commit->state,
                             .message = commit->message,
                             .journal = {commit->from, commit->reached + (commit->state == STATE_FINISHED)}};
    if (commit->snapshot)
        add_snapshot(sink, commit->snapshot, &checkpoint);
    if (commit->journal)
        checkpoint.journal.bytes = g_bytes_get_data(commit->journal, &checkpoint.journal.size);
    if (recorder_commit(sink->recorder, &checkpoint))
        return SITU_OK;
    Replay *replay = sink->replay;
    replay->stored.message = arena_string(replay->arena, store_error(replay->store));
    store_set_state(replay->store, replay->stored.number, STATE_FAILED, replay->stored.message);
    return SITU_FAILED;
}

Sink *store_sink_new(Replay *replay) {
    StoreSink *sink = g_new(StoreSink, 1);
    *sink = (StoreSink){.sink = {.context = sink,
                                 .settled = take_rows,
                                 .note = take_note,
                                 .poll = poll_recorder,
                                 .commit = commit_to_store,
                                 .commit_interval = G_USEC_PER_SEC},
                        .replay = replay,
                        .recorder = recorder_new(replay->store, replay->stored.number, replay->whole)};
    recorder_alert(sink->recorder, replay->monitor);
    recorder_spell_shapes(sink->recorder, replay_spell_shape, replay);
    return &sink->sink;
}

void store_sink_free(Sink *sink) {
    StoreSink *own = sink->context;
    recorder_free(own->recorder);
    g_free(own);
}
