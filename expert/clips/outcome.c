/* What an attempt comes to: its outcome and cause, the work that it has spent, and its remarks. */
#include "expert/clips/inside.h"

bool engine_stopped(const Engine *engine) {
    return engine->report.outcome != OUTCOME_DONE || engine->errors->len ||
           EvaluationData(engine->clips)->HaltExecution;
}

void engine_stop(Engine *engine, Outcome outcome) {
    if (engine->report.outcome == OUTCOME_DONE)
        engine->report.outcome = outcome;
    SetEvaluationError(engine->clips, TRUE);
}

void engine_fail(Engine *engine, const char *format, ...) {
    if (engine->errors->len && engine->report.outcome == OUTCOME_DONE) {
        SetEvaluationError(engine->clips, TRUE); /* this is only a consequence of CLIPS's own error */
        return;
    }
    if (engine->report.outcome == OUTCOME_DONE) {
        va_list arguments;
        va_start(arguments, format);
        g_string_vprintf(engine->report.cause, format, arguments);
        va_end(arguments);
    }
    engine_stop(engine, OUTCOME_FAIL);
}

void engine_spend(Engine *engine, uint64_t work) {
    if (attempt_spend(engine->attempt, &engine->report, work)) {
        g_autofree char *cause = watchdog_cause(engine->attempt->watchdog);
        engine_fail(engine, "%s", cause);
    }
    if (engine->report.work > ENGINE_MOST_WORK)
        engine_fail(engine, "it passed the limit of %d steps of work; is there an endless loop?", ENGINE_MOST_WORK);
}

void engine_remark(Engine *engine, NoteKind kind, char *text) {
    RuleRemark remark = {kind, engine->report.firings->len, text};
    g_array_append_val(engine->report.remarks, remark);
}
