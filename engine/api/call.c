#include "engine/api/call.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "base/trust.h"
#include "engine/api/ticker.h"

/* The engine asks at other times than ticks too, such as when a store's buffer is full. */
enum { LEAST_PROGRESS_INTERVAL = TICKER_MICROSECONDS / 2 };

static void add_message(void *context, const Message *message) { messages_add(((Call *)context)->messages, message); }

static void add_diagnostics(void *context, const Diagnostics *diagnostics) {
    messages_add_diagnostics(((Call *)context)->messages, diagnostics);
}

static void note_start(void *context, const Plan *plan) {
    Call *call = context;
    call->start = plan->start;
    call->end = plan->end;
}

static void note_progress(void *context, Time now) {
    Call *call = context;
    call->done = (double)(now - call->start) / (double)(call->end - call->start);
}

/* The caller's function runs in the caller's locale. */
static bool ask_caller(void *context) {
    Call *call = context;
    const situ_context_options *options = &call->context->options;
    gint64 now = g_get_monotonic_time();
    if (!call->is_interrupted && now >= call->next_progress) {
        call->next_progress = now + LEAST_PROGRESS_INTERVAL;
        locale_t own = uselocale(call->host_locale);
        call->is_interrupted = options->progress(options->user, call->done) != 0;
        uselocale(own);
    }
    return call->is_interrupted;
}

void call_prepare(Call *call, const situ_context *context) {
    *call = (Call){.context = context, .monitor = {.process = NO_ID}};
    if (context && context->own_host) {
        call->host = *context->own_host;
        return;
    }
    bool (*interrupted)(void *) = context && context->options.progress ? ask_caller : NULL;
    call->limits = (ExecutionLimits){context ? context->time_limit : 0, interrupted, call};
    call->host = (EngineHost){.context = call,
                              .message = add_message,
                              .diagnostics = add_diagnostics,
                              .progress = note_progress,
                              .interrupted = interrupted,
                              .starting = note_start,
                              .monitor = &call->monitor,
                              .limits = &call->limits};
}

static locale_t c_locale;

static void make_c_locale(void) { c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0); }

locale_t call_use_c_locale(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return uselocale(c_locale);
}

/* The command's supervisor watches its runs, and the command says whom it trusts. */
static bool stands_alone(const Call *call) { return call->context && !call->context->own_host; }

void call_enter(Call *call) {
    call->host_locale = call_use_c_locale();
    call->done = NAN;
    call->is_interrupted = false;
    call->messages = messages_clear();
    if (!stands_alone(call))
        return;
    trust_begin(call->trusts);
    call->next_progress = g_get_monotonic_time() + LEAST_PROGRESS_INTERVAL;
    ticker_watch(&call->monitor);
}

void call_begin(Call *call, const situ_context *context) {
    call_prepare(call, context);
    call_enter(call);
}

situ_status call_end(Call *call, situ_status status) {
    if (stands_alone(call))
        ticker_unwatch(&call->monitor);
    uselocale(call->host_locale);
    return status;
}

static bool refuse(Call *call, const char *why) {
    host_fail(&call->host, SITU_BAD_INPUT, "%s", why);
    return false;
}

bool call_options(Call *call, void *copy, size_t size, const void *given) {
    enum { LARGEST_OPTIONS = 4096 };
    memset(copy, 0, size);
    if (!given)
        return true;
    size_t given_size = *(const size_t *)given;
    if (given_size < sizeof(size_t) || given_size > LARGEST_OPTIONS)
        return refuse(call, "the 'size' of the options must be the sizeof of their struct");
    for (size_t i = size; i < given_size; i++)
        if (((const char *)given)[i])
            return refuse(call, "the options use a field that only a later version of Situ has");
    memcpy(copy, given, MIN(size, given_size));
    return true;
}

bool call_requires(Call *call, const void *argument, const char *name) {
    if (!argument)
        host_fail(&call->host, SITU_BAD_INPUT, "the argument '%s' is NULL", name);
    return argument != NULL;
}

situ_status call_refuse_null(const char *name) {
    Call call;
    call_begin(&call, NULL);
    call_requires(&call, NULL, name);
    return call_end(&call, SITU_BAD_INPUT);
}

bool call_takes_seed(Call *call, int has_seed, uint64_t seed) {
    return !has_seed || seed <= INT64_MAX || refuse(call, "a seed is a whole number from 0 to 9223372036854775807");
}

Archive *call_archive(Call *call, const situ_text *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!call_requires(call, texts, "texts") || !call_requires(call, texts[i].file, "file of a text") ||
            !call_requires(call, texts[i].text, "text"))
            return NULL;
    Archive *archive = archive_new(NULL);
    for (size_t i = 0; i < count; i++)
        archive_stand_in(archive, texts[i].file, texts[i].text);
    return archive;
}

const char *const *call_copy_list(Arena *arena, const char *const *list) {
    return list && *list ? arena_own(arena, g_strdupv((char **)list), (GDestroyNotify)g_strfreev) : NULL;
}
