#include "engine/pause.h"

#include <glib.h>
#include <math.h>

#include "base/excerpt.h"

enum { LINKS_AT_EACH_END = 20 };

char *pause_headline(const Plan *plan, Pause pause) {
    char time[TIME_TEXT_SIZE];
    return g_strdup_printf("'%s' has no value at %s", plan->resources[pause.chain[0].resource].path,
                           time_format(pause.time, time));
}

char *pause_summary(const Plan *plan, Pause pause) {
    const char *question = plan->resources[pause.chain[0].resource].details->ask;
    g_autofree char *headline = pause_headline(plan, pause);
    GString *out = g_string_new(headline);
    if (question)
        excerpt_append_text(g_string_append(out, "\n  "), question);
    return g_string_free(out, false);
}

static void append_chain(GString *out, const Plan *plan, Pause pause) {
    for (size_t i = 0; i < pause.length; i++) {
        if (i == LINKS_AT_EACH_END && pause.length > 2 * LINKS_AT_EACH_END + 1) {
            g_string_append_printf(out, "  ... %zu more links ...\n", pause.length - 2 * LINKS_AT_EACH_END);
            i = pause.length - LINKS_AT_EACH_END;
        }
        Link link = pause.chain[i];
        g_string_append_printf(out, "  %s is needed by ", plan->resources[link.resource].path);
        if (link.process == NO_ID)
            g_string_append(out, "a window or lag that keeps its past, or by stop_when\n");
        else
            g_string_append_printf(out, "process %s\n", plan->processes[link.process].path);
    }
}

static void append_expectation(GString *out, const Resource *resource) {
    const ValueType *type = resource->type;
    char text[VALUE_TEXT_SIZE];
    g_string_append(out, "  expected: ");
    if (type->kind == VALUE_NUMBER)
        g_string_append_printf(out, *type->unit ? "a number in %s" : "a number with no unit%s", type->unit);
    else if (type->kind == VALUE_CATEGORY)
        for (uint32_t i = 0; i < type->word_count; i++)
            g_string_append_printf(out, "%s%s", i == 0 ? "one of " : ", ", type->words[i]);
    else
        g_string_append(out, type->kind == VALUE_FLAG ? "true or false" : "a date");
    if (type->kind == VALUE_NUMBER && isfinite(resource->low))
        g_string_append_printf(out, ", at least %s", value_format_number(resource->low, text));
    if (type->kind == VALUE_NUMBER && isfinite(resource->high))
        g_string_append_printf(out, ", at most %s", value_format_number(resource->high, text));
    Duration lasts = resource->details->series ? resource->details->series->lasts : resource->details->lasts;
    if (resource->answers_last || lasts.micros == TIME_NEVER)
        g_string_append(out, "; it lasts until it is replaced\n");
    else if (lasts.micros == 1)
        g_string_append(out, "; it lasts for this instant\n");
    else
        g_string_append_printf(out, "; it lasts %s\n", duration_format(lasts, text));
}

static void append_last_value(GString *out, const ValueType *type, Reading last, Time missing_at) {
    char value[VALUE_TEXT_SIZE], time[TIME_TEXT_SIZE];
    if (last.origin == ORIGIN_NONE)
        g_string_append(out, "  last known value: none\n");
    else
        g_string_append_printf(out, "  %s: %s%s%s, from %s\n",
                               last.written > missing_at ? "latest value, after the gap" : "last known value",
                               value_format(type, last.value, value), *type->unit ? " " : "", type->unit,
                               last.written == TIME_NONE ? "initial" : time_format(last.written, time));
}

char *pause_describe(const Plan *plan, const Run *run) {
    Pause pause = run_pause(run);
    const Resource *missing = &plan->resources[pause.chain[0].resource];
    g_autofree char *summary = pause_summary(plan, pause);
    GString *out = g_string_append_c(g_string_new(summary), '\n');
    append_chain(out, plan, pause);
    append_expectation(out, missing);
    append_last_value(out, missing->type, run_read(run, pause.chain[0].resource), pause.time);
    return g_string_free(g_string_truncate(out, out->len - 1), false);
}
