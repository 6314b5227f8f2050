#include "engine/analysis/findings.h"

#include <math.h>
#include <stdlib.h>

static void release_details(void *findings) { json_decref(((Findings *)findings)->details); }

Findings *findings_new(Arena *arena) {
    Findings *findings = ARENA_NEW(arena, Findings, 1);
    *findings = (Findings){.arena = arena,
                           .rows = arena_array(arena, sizeof(Finding)),
                           .remarks = arena_pointers(arena),
                           .settings = arena_pointers(arena),
                           .choices = arena_pointers(arena),
                           .details = json_object()};
    return arena_own(arena, findings, release_details);
}

/* The store would turn -0 into 0, and then print other bytes. */
static void add(Findings *findings, Finding finding) {
    Arena *arena = findings->arena;
    Finding own = {arena_string(arena, finding.name), arena_string(arena, finding.quantity), finding.value + 0.0,
                   arena_string(arena, finding.text), arena_string(arena, finding.unit ? finding.unit : "")};
    g_array_append_val(findings->rows, own);
}

void findings_number(Findings *findings, const char *name, const char *quantity, double value, const char *unit) {
    add(findings, (Finding){name, quantity, value, NULL, unit});
}

void findings_interval(Findings *findings, const char *name, const char *quantity, double value, double low,
                       double high, const char *unit) {
    findings_number(findings, name, quantity, value, unit);
    if (isnan(low) || isnan(high))
        return;
    g_autofree char *low_name = g_strconcat(quantity, "_low", NULL), *high_name = g_strconcat(quantity, "_high", NULL);
    findings_number(findings, name, low_name, low, unit);
    findings_number(findings, name, high_name, high, unit);
}

void findings_text(Findings *findings, const char *name, const char *quantity, const char *text) {
    add(findings, (Finding){name, quantity, NAN, text, NULL});
}

void findings_remark(Findings *findings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(findings->remarks, arena_own(findings->arena, g_strdup_vprintf(format, arguments), g_free));
    va_end(arguments);
}

static void replace_texts(Arena *arena, GPtrArray *list, const char *const *texts) {
    g_ptr_array_set_size(list, 0);
    for (; *texts; texts++)
        g_ptr_array_add(list, arena_string(arena, *texts));
}

void findings_set_best(Findings *findings, const Trials *trials, uint32_t situation, const double *values) {
    g_auto(GStrv) settings = trials_settings(trials, situation, values);
    findings->situation = situation;
    replace_texts(findings->arena, findings->settings, (const char *const *)settings);
    replace_texts(findings->arena, findings->choices, trials_space(trials)->situations[situation].choices);
}

static const char *const *end_list(GPtrArray *list) {
    g_ptr_array_add(list, NULL);
    return (const char *const *)list->pdata;
}

void findings_seal(Findings *findings, StoredAnalysis *analysis) {
    analysis->is_finished = true;
    analysis->status = (int)findings->status;
    analysis->findings = (const Finding *)(void *)findings->rows->data;
    analysis->finding_count = findings->rows->len;
    analysis->is_table = findings->is_table;
    analysis->remarks = end_list(findings->remarks);
    analysis->situation = findings->situation;
    analysis->settings = end_list(findings->settings);
    analysis->choices = end_list(findings->choices);
    if (json_object_size(findings->details))
        analysis->details = arena_own(findings->arena, json_dumps(findings->details, JSON_COMPACT), free);
}
