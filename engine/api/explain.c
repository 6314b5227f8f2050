/* Explains a run's values and its rules. */
#include "engine/api/run.h"
#include "engine/explain/verdict.h"

enum { MOST_DEPTH = 1000 };

typedef struct {
    const char *path, *rule, *process;
    Time time;
    unsigned depth;
    situ_format format;
    bool is_of_rules, is_brief;
} Doubt;

static situ_status answer(Inquiry *inquiry, const Doubt *doubt, char **text) {
    const Reason *reason;
    const RuleVerdict *verdict;
    situ_status status = doubt->is_of_rules ? verdict_find(inquiry, doubt->rule, doubt->process, doubt->time, &verdict)
                                            : inquiry_ask(inquiry, doubt->path, doubt->time, doubt->depth, &reason);
    if (status != SITU_OK)
        return status;
    g_free(*text);
    if (doubt->is_of_rules)
        *text = doubt->format == SITU_JSON ? verdict_json(verdict) : verdict_text(verdict, NULL);
    else if (doubt->format == SITU_JSON)
        *text = reason_json(reason, doubt->time);
    else
        *text = reason_text(reason, doubt->time, doubt->is_brief ? "a depth of 3" : NULL);
    return SITU_OK;
}

static situ_status inquire(situ_run *run, const Doubt *doubt) {
    if (doubt->is_of_rules ? !doubt->process && !call_requires(&run->call, doubt->rule, "rule")
                           : !call_requires(&run->call, doubt->path, "path"))
        return SITU_BAD_INPUT;
    if (doubt->depth > MOST_DEPTH)
        return host_fail(&run->call.host, SITU_BAD_INPUT, "an explanation has at most %d levels", MOST_DEPTH);
    if (doubt->format != SITU_TEXT && doubt->format != SITU_JSON)
        return host_fail(&run->call.host, SITU_BAD_INPUT, "the format must be SITU_TEXT or SITU_JSON");
    Store *store;
    situ_status status = api_run_store(run, &store);
    if (status != SITU_OK)
        return status;
    Inquiry *inquiry = inquiry_new(store, &run->call.host, api_run_record(run)->number);
    if (!inquiry)
        return SITU_BAD_INPUT;
    status = answer(inquiry, doubt, &run->explanation);
    inquiry_free(inquiry);
    return status;
}

static situ_status explain(situ_run *run, Doubt doubt, const char **text) {
    if (!text)
        return call_refuse_null("text");
    *text = NULL;
    if (!run)
        return call_refuse_null("run");
    call_enter(&run->call);
    situ_status status = inquire(run, &doubt);
    *text = status == SITU_OK ? run->explanation : NULL;
    return call_end(&run->call, status);
}

situ_status situ_run_explain(situ_run *run, const char *path, situ_time time, unsigned depth, situ_format format,
                             const char **text) {
    return explain(run, (Doubt){path, .time = time, .depth = depth, .format = format}, text);
}

situ_status situ_run_explain_briefly(situ_run *run, const char *path, situ_time time, const char **text) {
    return explain(
        run, (Doubt){path, .time = time, .depth = INQUIRY_USUAL_DEPTH, .format = SITU_TEXT, .is_brief = true}, text);
}

situ_status situ_run_explain_rule(situ_run *run, const char *rule, const char *process, situ_time time,
                                  situ_format format, const char **text) {
    return explain(run, (Doubt){.rule = rule, .process = process, .time = time, .format = format, .is_of_rules = true},
                   text);
}
