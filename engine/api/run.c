/* The life of a run: it is advanced, answered and freed. */
#include "engine/api/run.h"

#include "engine/answers.h"
#include "engine/api/outline.h"
#include "engine/api/supervised.h"
#include "engine/overrides.h"
#include "engine/pause.h"

situ_run *api_run_begin(situ_context *context, bool trusts) {
    situ_run *run = g_new0(situ_run, 1);
    run->context = context ? context_share(context) : NULL;
    run->arena = arena_new();
    run->results = arena_new();
    run->stop.state = STATE_STOPPED;
    call_prepare(&run->call, context);
    run->call.trusts = trusts;
    call_enter(&run->call);
    return run;
}

situ_status api_run_hand_over(situ_run *run, situ_status status, situ_run **handle) {
    call_end(&run->call, status);
    if (status != SITU_OK)
        g_clear_pointer(&run, situ_run_free);
    *handle = run;
    return status;
}

void situ_run_free(situ_run *run) {
    if (!run)
        return;
    locale_t host_locale = call_use_c_locale();
    session_free(run->session);
    replay_free(run->reader);
    store_close(run->store);
    memory_rows_clear(&run->rows);
    situ_model_free(run->model);
    situ_context_free(run->context);
    arena_free(run->results);
    arena_free(run->arena);
    g_free(run->explanation);
    g_free(run);
    uselocale(host_locale);
}

situ_run *supervised_run(const EngineHost *host, Session *session, Stop stop) {
    situ_context *context = supervised_context(host);
    situ_run *run = api_run_begin(context, false);
    situ_context_free(context);
    run->session = session;
    run->stop = stop;
    call_end(&run->call, SITU_OK);
    return run;
}

Session *supervised_session(const situ_run *run) { return run->session; }

const StoredRun *api_run_record(const situ_run *run) {
    return run->session ? &session_replay(run->session)->stored : &run->opened;
}

situ_state situ_run_state(const situ_run *run) {
    switch (run ? api_run_record(run)->state : STATE_FAILED) {
    case STATE_FINISHED:
        return SITU_RUN_FINISHED;
    case STATE_PAUSED:
        return SITU_RUN_PAUSED;
    case STATE_FAILED:
        return SITU_RUN_FAILED;
    default:
        return SITU_RUN_STOPPED;
    }
}

situ_time situ_run_time(const situ_run *run) { return run ? api_run_record(run)->reached : SITU_NO_TIME; }

int64_t situ_run_number(const situ_run *run) { return !run || run->is_private ? 0 : api_run_record(run)->number; }

const situ_outline *situ_run_outline(situ_run *run) {
    if (!run)
        return NULL;
    if (!run->outline) {
        situ_outline *outline = arena_copy(run->arena, situ_model_outline(run->model), sizeof *outline);
        outline->parameters = NULL;
        outline->parameter_count = 0;
        run->outline = outline;
    }
    return run->outline;
}

static void forget_results(situ_run *run) {
    if (run->session && session_replay(run->session)->store) /* it may have moved there */
        memory_rows_clear(&run->rows);
    arena_clear(run->results);
    run->stored_rows = NULL;
    run->series = NULL;
}

/* The session leaves it to its caller to say why a run has stopped. */
static void tell_of_stop(const situ_run *run, situ_status status) {
    const Replay *replay = session_replay(run->session);
    g_autofree char *text = NULL;
    if (status == SITU_PAUSED)
        text = pause_describe(replay->plan, replay->run);
    else if (status == SITU_FAILED && replay->stored.state == STATE_FAILED)
        text = secrets_strip(replay->stored.message);
    else if (status == SITU_INTERRUPTED)
        text = g_strdup("the run was interrupted");
    if (text)
        messages_add(run->call.messages, &(Message){.kind = MESSAGE_ERROR, .text = g_strchomp(text)});
}

situ_status api_run_prepare(situ_run *run, const Replay *replay) {
    Time start = replay->plan->start;
    if (situ_run_state(run) != SITU_RUN_STOPPED || run_time(replay->run) > start)
        return SITU_OK;
    if (!run->session)
        return run_advance(replay->run, start) == RUN_FAILED
                   ? host_fail(&run->call.host, SITU_FAILED, "%s", run_failure(replay->run))
                   : SITU_OK;
    situ_status status = session_advance(run->session, (Stop){start, run->stop.state, run->stop.cause, NULL});
    tell_of_stop(run, status);
    return status;
}

situ_status api_run_advance(situ_run *run, Time until, Breakpoint *breakpoint) {
    const StoredRun *record = api_run_record(run);
    char asked[TIME_TEXT_SIZE], reached[TIME_TEXT_SIZE];
    if (record->state == STATE_FINISHED)
        return SITU_OK;
    Time now = run->session ? run_time(session_replay(run->session)->run) : record->reached;
    if (until < now)
        return host_fail(&run->call.host, SITU_BAD_INPUT, "the run cannot be advanced to %s, since it has reached %s",
                         time_format(until, asked), time_format(now, reached));
    forget_results(run);
    situ_status status = api_run_resume(run);
    if (status != SITU_OK)
        return status;
    status = session_advance(run->session, (Stop){until, run->stop.state, run->stop.cause, breakpoint});
    tell_of_stop(run, status);
    return status;
}

situ_status situ_run_advance(situ_run *run, situ_time until) {
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    return call_end(&run->call, api_run_advance(run, until, NULL));
}

static situ_status describe_pause(situ_run *run, const situ_pause **described) {
    if (situ_run_state(run) != SITU_RUN_PAUSED)
        return host_fail(&run->call.host, SITU_BAD_INPUT, "the run is not paused");
    Replay *replay;
    situ_status status = api_run_replay(run, &replay);
    if (status != SITU_OK)
        return status;
    Pause pause = run_pause(replay->run);
    const Resource *missing = &replay->plan->resources[pause.chain[0].resource];
    char *text = arena_own(run->results, pause_describe(replay->plan, replay->run), g_free);
    situ_pause account = {&outline_find(situ_run_outline(run), missing->path)->public, pause.time,
                          arena_string(run->results, missing->details->ask), g_strchomp(text)};
    *described = arena_copy(run->results, &account, sizeof account);
    return SITU_OK;
}

situ_status situ_run_pause(situ_run *run, const situ_pause **pause) {
    if (!pause)
        return call_refuse_null("pause");
    *pause = NULL;
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    return call_end(&run->call, describe_pause(run, pause));
}

static situ_status read_answer(situ_run *run, const char *path, const char *value, Answer *answer) {
    Replay *replay;
    situ_status status = api_run_replay(run, &replay);
    if (status != SITU_OK)
        return status;
    *answer = (Answer){.time = situ_run_time(run), .resource = NO_ID};
    if (situ_run_state(run) == SITU_RUN_PAUSED) {
        Pause pause = run_pause(replay->run);
        *answer = (Answer){.time = pause.time, .resource = model_whole_id(replay->model, pause.chain[0].resource)};
    } else if (!path) {
        return host_fail(&run->call.host, SITU_BAD_INPUT, "the run is not paused, so an answer needs a path");
    }
    g_autofree char *why = NULL, *text = path ? g_strconcat(path, "=", value, NULL) : g_strdup(value);
    model_lock(replay->model);
    bool is_read = answers_parse(replay->model, text, answer, &why);
    model_unlock(replay->model);
    return is_read ? SITU_OK : host_fail(&run->call.host, SITU_BAD_INPUT, "%s", why);
}

static situ_status add_answer(situ_run *run, const char *path, const char *value) {
    if (!call_requires(&run->call, value, "value"))
        return SITU_BAD_INPUT;
    if (situ_run_state(run) == SITU_RUN_FINISHED)
        return host_fail(&run->call.host, SITU_BAD_INPUT, "the run has finished, and takes no more answers");
    Answer answer;
    situ_status status = read_answer(run, path, value, &answer);
    if (status != SITU_OK)
        return status;
    forget_results(run);
    status = api_run_resume(run);
    return status == SITU_OK ? session_answer(run->session, &answer, 1) : status;
}

static situ_status add_override(situ_run *run, const char *path, const char *value) {
    if (!call_requires(&run->call, path, "path") || !call_requires(&run->call, value, "value"))
        return SITU_BAD_INPUT;
    Replay *replay;
    situ_status status = api_run_replay(run, &replay);
    if (status != SITU_OK)
        return status;
    const StoredRun *record = api_run_record(run);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *why = NULL, *text = g_strconcat(path, "=", value, NULL);
    if (!overrides_read(replay->model, text, record->reached, texts, &why))
        return host_fail(&run->call.host, SITU_BAD_INPUT, "%s", why);
    g_ptr_array_add(texts, NULL);
    char time[TIME_TEXT_SIZE];
    if (record->state == STATE_FINISHED || override_time(texts->pdata[0]) < record->reached)
        return host_fail(&run->call.host, SITU_BAD_INPUT,
                         "the run has %s %s, so this override needs a branch, such as 'situ resume --override' makes",
                         record->state == STATE_FINISHED ? "finished at" : "reached",
                         time_format(record->reached, time));
    forget_results(run);
    status = api_run_resume(run);
    return status == SITU_OK ? session_override(run->session, (const char *const *)texts->pdata) : status;
}

situ_status situ_run_override(situ_run *run, const char *path, const char *value) {
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    return call_end(&run->call, add_override(run, path, value));
}

situ_status situ_run_answer(situ_run *run, const char *path, const char *value) {
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    return call_end(&run->call, add_answer(run, path, value));
}
