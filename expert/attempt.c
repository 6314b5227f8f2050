#include "expert/attempt.h"

enum { WORK_BETWEEN_WATCHDOG_CALLS = 64 };

static void clear_remark(gpointer remark) { g_free(((RuleRemark *)remark)->text); }

static void clear_fault(gpointer fault) { g_free(((Fault *)fault)->fact); }

RuleReport report_new(void) {
    RuleReport report = {.cause = g_string_new(NULL),
                         .firings = g_array_new(false, false, sizeof(Firing)),
                         .remarks = g_array_new(false, false, sizeof(RuleRemark)),
                         .faults = g_array_new(false, false, sizeof(Fault)),
                         .bounds = g_array_new(false, false, sizeof(RankedBound)),
                         .rulings = g_array_new(false, false, sizeof(Ruling)),
                         .printed = g_string_new(NULL)};
    g_array_set_clear_func(report.remarks, clear_remark);
    g_array_set_clear_func(report.faults, clear_fault);
    return report;
}

void report_free(RuleReport *report) {
    g_string_free(report->cause, true);
    g_array_unref(report->firings);
    g_array_unref(report->remarks);
    g_array_unref(report->faults);
    g_array_unref(report->bounds);
    g_array_unref(report->rulings);
    g_string_free(report->printed, true);
}

static void empty_list(GArray *list) {
    if (list->len)
        g_array_set_size(list, 0);
}

void report_reset(RuleReport *report) {
    report->outcome = OUTCOME_DONE;
    report->rule = NO_RULE;
    report->work = 0;
    if (report->cause->len)
        g_string_truncate(report->cause, 0);
    if (report->printed->len)
        g_string_truncate(report->printed, 0);
    empty_list(report->firings);
    empty_list(report->remarks);
    empty_list(report->faults);
    empty_list(report->bounds);
    empty_list(report->rulings);
}

bool attempt_spend(const RuleAttempt *attempt, RuleReport *report, uint64_t work) {
    uint64_t rounds = report->work / WORK_BETWEEN_WATCHDOG_CALLS;
    report->work += work;
    return report->work / WORK_BETWEEN_WATCHDOG_CALLS != rounds && attempt && watchdog_stops(attempt->watchdog);
}

void attempt_release(const RuleAttempt *attempt, GPtrArray *kept) {
    while (kept->len)
        attempt->host->release(g_ptr_array_steal_index_fast(kept, kept->len - 1));
}
