/* Contexts, and the calls that need none. */
#include "base/version.h"
#include "engine/api/call.h"
#include "engine/api/supervised.h"

const char *situ_version(void) { return SITU_VERSION; }

situ_status situ_time_parse(const char *text, situ_time zone, situ_time *time) {
    Call call;
    call_begin(&call, NULL);
    if (!call_requires(&call, text, "text") || !call_requires(&call, time, "time"))
        return call_end(&call, SITU_BAD_INPUT);
    if (zone < -G_TIME_SPAN_DAY || zone > G_TIME_SPAN_DAY)
        return call_end(&call, host_fail(&call.host, SITU_BAD_INPUT, "a zone is at most a day from UTC"));
    if (time_parse(text, zone, time))
        return call_end(&call, SITU_OK);
    return call_end(&call, host_fail(&call.host, SITU_BAD_INPUT,
                                     "a time is written like 2020-05-01 or 2020-05-01T06:00, not '%s'", text));
}

static situ_status make_context(Call *call, const situ_context_options *given, situ_context **context) {
    situ_context made = {.references = 1};
    if (!call_options(call, &made.options, sizeof made.options, given))
        return SITU_BAD_INPUT;
    if (!watchdog_read_time_limit(&made.time_limit))
        return host_fail(&call->host, SITU_BAD_INPUT, "SITU_TIME_LIMIT must be a number of seconds");
    *context = g_memdup2(&made, sizeof made);
    return SITU_OK;
}

situ_status situ_context_new(const situ_context_options *options, situ_context **context) {
    if (!context)
        return call_refuse_null("context");
    *context = NULL;
    Call call;
    call_begin(&call, NULL);
    return call_end(&call, make_context(&call, options, context));
}

situ_context *supervised_context(const EngineHost *host) {
    return g_memdup2(&(situ_context){.references = 1, .own_host = host}, sizeof(situ_context));
}

situ_context *context_share(situ_context *context) {
    context->references++;
    return context;
}

void situ_context_free(situ_context *context) {
    if (context && --context->references == 0)
        g_free(context);
}
