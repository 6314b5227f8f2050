#include "engine/session.h"

#include "db/store/steering.h"
#include "engine/answers.h"
#include "engine/branch.h"
#include "engine/register_run.h"
#include "engine/resume.h"
#include "engine/store_sink.h"

struct Session {
    Replay *replay;
    RunSetup setup; /* of a new run */
    Sink memory;
    Sink *store_sink; /* made by the first advance that needs it */
    Store *own_store; /* or NULL */
    Arena *arena;     /* what a resumed or branched run was loaded with, or NULL */
    bool is_behind;   /* after answers, or an interrupt within an instant: the run must catch up before it goes on */
};

Session *session_adopt(Replay *replay) {
    g_assert(replay);
    Session *session = g_new0(Session, 1);
    session->replay = replay;
    replay->stored.state = STATE_RUNNING;
    return session;
}

void session_free(Session *session) {
    if (!session)
        return;
    Replay *replay = session->replay;
    /* A run that is left as running would pass for one that died. */
    if (replay->store && replay->stored.state == STATE_RUNNING)
        store_set_state(replay->store, replay->stored.number, STATE_STOPPED, NULL);
    g_clear_pointer(&session->store_sink, store_sink_free);
    replay_free(replay);
    g_clear_pointer(&session->arena, arena_free);
    store_close(session->own_store);
    g_free(session);
}

Replay *session_replay(const Session *session) { return session->replay; }

static Session *start(const EngineHost *host, const RunSetup *setup) {
    StoredRun stored = {.reached = setup->model->plan.start, .seed = setup->seed, .replicate = setup->replicate};
    Replay *replay = replay_borrow(host, &stored, setup->model);
    g_array_append_vals(replay->answers, setup->answers, setup->answer_count);
    replay->parameters = setup->parameters;
    replay->overrides = setup->overrides;
    Session *session = session_adopt(replay);
    session->setup = *setup;
    return session;
}

/* The settings with which a plain load gives this run, in the replay's arena. */
static const char *const *list_settings(const Session *session) {
    const RunSetup *setup = &session->setup;
    const char *const *own = setup->model->options.settings;
    if (!setup->parameter_settings)
        return own;
    g_auto(GStrv) more = setup->parameter_settings(setup->context);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    if (own)
        g_strv_builder_addv(all, (const char **)own);
    if (more)
        g_strv_builder_addv(all, (const char **)more);
    return arena_own(session->replay->arena, g_strv_builder_end(all), (GDestroyNotify)g_strfreev);
}

/* Adds the run to the store as one that stands at its start. */
static bool add_run(Session *session, Store *store) {
    Replay *replay = session->replay;
    StoredRun stored;
    model_lock(replay->model);
    store_begin_first_run(store);
    if (register_run(store, replay->model->first, &stored)) {
        stored.seed = replay->stored.seed;
        stored.replicate = replay->stored.replicate;
        stored.settings = list_settings(session);
        stored.number = store_add_run(store, &stored);
        store_add_answers(store, stored.number, (const Answer *)replay->answers->data, replay->answers->len);
        store_add_overrides(store, stored.number, replay->overrides);
        register_run_warnings(store, stored.number, replay->model->diagnostics);
    }
    model_unlock(replay->model);
    if (!store_commit(store)) {
        host_fail_store(replay->host, SITU_FAILED, store);
        return false;
    }
    replay->store = store;
    replay->stored = stored;
    return true;
}

Session *session_start_in_store(const EngineHost *host, const RunSetup *setup, Store *store) {
    Session *session = start(host, setup);
    if (add_run(session, store))
        replay_restart(session->replay);
    else
        g_clear_pointer(&session, session_free);
    return session;
}

Session *session_start_in_memory(const EngineHost *host, const RunSetup *setup, const Sink *memory) {
    Session *session = start(host, setup);
    session->memory = *memory;
    replay_restart(session->replay);
    return session;
}

/* All that the run has done becomes one commit. `was` is the run as it stood in memory. */
static bool commit_from_memory(Session *session, const StoredRun *was) {
    Replay *replay = session->replay;
    if (was->state == STATE_RUNNING) /* it has not been advanced */
        return true;
    Sink *sink = store_sink_new(replay);
    session->memory.copy_rows(session->memory.context, sink);
    situ_status status = advance_commit(replay, sink, was->state, was->message, false);
    store_sink_free(sink);
    if (status != SITU_OK)
        host_fail(replay->host, status, "%s", replay->stored.message);
    return status == SITU_OK;
}

Store *session_store(Session *session) {
    Replay *replay = session->replay;
    if (replay->store)
        return replay->store;
    StoredRun was = replay->stored;
    g_autofree char *why = NULL;
    Store *store = store_open_temporary(&why);
    if (!store)
        host_fail(replay->host, SITU_FAILED, "%s", why);
    else if (add_run(session, store) && commit_from_memory(session, &was))
        return session->own_store = store;
    replay->store = NULL;
    replay->stored = was;
    store_close(store);
    return NULL;
}

static situ_status catch_up(Session *session) {
    if (!session_store(session))
        return SITU_FAILED;
    g_clear_pointer(&session->store_sink, store_sink_free);
    situ_status status = resume_catch_up(session->replay);
    if (status == SITU_OK) {
        session->is_behind = false;
        session->replay->stored.state = STATE_RUNNING;
        session->replay->stored.message = NULL;
    }
    return status;
}

situ_status session_answer(Session *session, const Answer *answers, size_t count) {
    Replay *replay = session->replay;
    if (replay->stored.state == STATE_FINISHED)
        return host_fail(replay->host, SITU_BAD_INPUT, "the run has finished, and takes no more answers");
    if (!session_store(session))
        return SITU_FAILED;
    session->is_behind = true;
    situ_status status = resume_add_answers(replay, answers, count);
    return status == SITU_OK ? catch_up(session) : status;
}

situ_status session_override(Session *session, const char *const *overrides) {
    if (!session_store(session))
        return SITU_FAILED;
    session->is_behind = true;
    situ_status status = resume_add_overrides(session->replay, overrides);
    return status == SITU_OK ? catch_up(session) : status;
}

situ_status session_advance(Session *session, Stop stop) {
    static const situ_status statuses[] = {
        [STATE_PAUSED] = SITU_PAUSED, [STATE_INTERRUPTED] = SITU_INTERRUPTED, [STATE_FAILED] = SITU_FAILED};
    Replay *replay = session->replay;
    situ_status status = session->is_behind ? catch_up(session) : SITU_OK;
    if (status != SITU_OK)
        return status;
    RunState state = replay->stored.state;
    if (state == STATE_FINISHED || state == STATE_PAUSED || state == STATE_FAILED)
        return statuses[state];
    if (replay->store && !session->store_sink)
        session->store_sink = store_sink_new(replay);
    advance_run(replay, replay->store ? session->store_sink : &session->memory, stop);
    session->is_behind = replay->stored.state == STATE_INTERRUPTED && simulation_was_interrupted(replay->simulation);
    return statuses[replay->stored.state];
}

/* NULL on failure, which is SITU_BAD_INPUT. */
static Replay *open_to_go_on(const EngineHost *host, Store *store, const StoredRun *stored, bool reads_afresh) {
    Replay *replay = replay_open(store, host, stored, loading_stored_options(stored));
    if (replay && !resume_is_allowed(replay, reads_afresh))
        g_clear_pointer(&replay, replay_free);
    return replay;
}

static situ_status reach_stored_time(Replay *replay) {
    return replay->stored.state == STATE_FINISHED ? replay_reach(replay, replay_limit(&replay->stored))
                                                  : resume_catch_up(replay);
}

situ_status session_resume(const EngineHost *host, Store *store, int64_t number, Session **session) {
    Arena *arena = arena_new();
    StoredRun stored;
    Replay *replay = NULL;
    situ_status status = resume_claim(store, host, number, arena, &stored);
    if (status == SITU_OK) {
        replay = open_to_go_on(host, store, &stored, false);
        if ((status = replay ? reach_stored_time(replay) : SITU_BAD_INPUT) != SITU_OK)
            store_release_run(store, stored.number);
    }
    if (status != SITU_OK) {
        replay_free(replay);
        arena_free(arena);
        return status;
    }
    *session = session_adopt(replay);
    (*session)->arena = arena;
    if (stored.state == STATE_FINISHED)
        replay->stored.state = STATE_FINISHED;
    return SITU_OK;
}

/* Has a run stand at a time that it has passed. */
static bool stand_at(Replay *old, Time time) {
    StoredRun *stored = &old->stored;
    char asked[TIME_TEXT_SIZE], start[TIME_TEXT_SIZE], reached[TIME_TEXT_SIZE];
    if (time < old->plan->start || time > stored->reached)
        return !host_fail(old->host, SITU_BAD_INPUT, "a branch cannot begin at %s, since the run goes from %s to %s",
                          time_format(time, asked), time_format(old->plan->start, start),
                          time_format(stored->reached, reached));
    if (time < stored->reached) {
        stored->reached = time;
        stored->state = STATE_STOPPED;
    }
    return true;
}

/* The old run is loaded again as the store has it, so that its parameters are constants like any others. */
static situ_status branch_in(Store *store, const EngineHost *host, int64_t number, ModelEdit *edit, Arena *arena,
                             Replay **replay) {
    StoredRun stored;
    do { /* the state at an inherited time is that of the ancestor that made it */
        if (!store_read_run(store, number, arena, &stored))
            return host_fail_store(host, SITU_FAILED, store);
        number = stored.parent;
    } while (edit->has_time && number && number < stored.number && edit->time < stored.branched);
    if (!(*replay = open_to_go_on(host, store, &stored, edit->model != NULL)) ||
        (edit->has_time && !stand_at(*replay, edit->time)))
        return SITU_BAD_INPUT;
    Time reached = (*replay)->stored.reached;
    Loaded loaded = resume_options_load(*replay, edit, arena);
    edit->archive = NULL;
    g_autoptr(GPtrArray) overrides = loaded.model ? branch_read_overrides(*replay, loaded.model, edit) : NULL;
    g_autoptr(GArray) answers = overrides && branch_has_time_left(*replay, &loaded.model->plan)
                                    ? answers_gather(host, loaded.model, edit->answer_files, edit->answers, reached)
                                    : NULL;
    situ_status status = answers ? branch_take_over(replay, &loaded, edit->settings, (const Answer *)answers->data,
                                                    answers->len, (const char *const *)overrides->pdata)
                                 : SITU_BAD_INPUT;
    loading_free(&loaded);
    return status;
}

situ_status session_branch(const EngineHost *host, Store *store, int64_t number, const ModelEdit *edit,
                           Session **session) {
    g_autofree char *why = NULL;
    Store *own = store_reopen(store, &why);
    Arena *arena = arena_new();
    ModelEdit left = *edit;
    Replay *replay = NULL;
    situ_status status =
        own ? branch_in(own, host, number, &left, arena, &replay) : host_fail(host, SITU_FAILED, "%s", why);
    g_clear_pointer(&left.archive, archive_free);
    if (status != SITU_OK) {
        replay_free(replay);
        arena_free(arena);
        store_close(own);
        return status;
    }
    *session = session_adopt(replay);
    (*session)->arena = arena;
    (*session)->own_store = own;
    return SITU_OK;
}
