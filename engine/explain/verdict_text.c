#include "engine/explain/verdict.h"

#include <inttypes.h>
#include <math.h>

#include "engine/explain/ranked_lines.h"

enum { RANK_HEAD, RANK_FIRST_FIRING, RANK_ITS_FACTS, RANK_CALL, RANK_LATER_FIRING };

static void append_deciders(GString *out, const RuleAccount *account, NoteKind kind, const char *path,
                            const char *phrase) {
    for (guint i = 0, count = 0; i < account->firings->len; i++) {
        const TracedFiring *firing = &g_array_index(account->firings, TracedFiring, i);
        if (traced_firing_effect(firing, kind, path))
            g_string_append_printf(out, "%s rule %s", count++ ? "," : phrase, firing->rule);
    }
}

static void add_effect(GArray *lines, LinePlace place, const RuleAccount *account, const RuleEffect *effect) {
    char value[VALUE_TEXT_SIZE];
    g_autoptr(GString) line = g_string_new(effect->kind == NOTE_SET    ? "it set "
                                           : effect->kind == NOTE_HELD ? "its bound held: "
                                                                       : "it was overruled: ");
    g_string_append(line, effect->path);
    if (!isnan(effect->value))
        g_string_append_printf(line, " = %s%s%s", value_format(effect->type, effect->value, value),
                               *effect->type->unit ? " " : "", effect->type->unit);
    if (effect->kind == NOTE_OVERRULED)
        append_deciders(line, account, NOTE_HELD, effect->path, ", held by");
    else
        append_deciders(line, account, NOTE_OVERRULED, effect->path, ", overruling");
    if (effect->override)
        g_string_append_printf(line, ", but an override took its place: %s", effect->override);
    ranked_lines_add(lines, place, "%s", line->str);
}

static void add_firing(GArray *lines, guint head, const RuleAccount *account, const TracedFiring *firing,
                       bool is_first) {
    LinePlace place = {head, 2, is_first ? RANK_FIRST_FIRING : RANK_LATER_FIRING, RANK_ITS_FACTS};
    ranked_lines_add(lines, place, "it matched%s%s", *firing->matched ? "\n" : " no facts", firing->matched);
    if (*firing->concluded || !*firing->bounds)
        ranked_lines_add(lines, place, "it concluded%s%s", *firing->concluded ? "\n" : " nothing new",
                         firing->concluded);
    if (*firing->bounds)
        ranked_lines_add(lines, place, "it stated\n%s", firing->bounds);
    place.rank = RANK_FIRST_FIRING;
    for (guint i = 0; i < firing->effects->len; i++)
        add_effect(lines, place, account, &g_array_index(firing->effects, RuleEffect, i));
    if (*firing->bounds && !firing->effects->len)
        ranked_lines_add(lines, place, "its bound did not decide the value");
}

static void add_rule(GArray *lines, const RuleVerdict *verdict, const char *rule) {
    const GArray *firings = verdict->account.firings, *unmet = verdict->account.unmet;
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (guint i = 0; i < firings->len; i++)
        if (g_str_equal(g_array_index(firings, TracedFiring, i).rule, rule))
            g_ptr_array_add(own, &g_array_index(firings, TracedFiring, i));
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, own->len ? "rule %s fired" : "rule %s did not fire", rule);
    if (own->len > 1)
        g_string_append_printf(line, " %u times", own->len);
    if (own->len)
        reason_append_place(line, ((const TracedFiring *)own->pdata[0])->where);
    for (guint i = 0; !own->len && i < unmet->len; i++)
        if (g_str_equal(g_array_index(unmet, Unmet, i).rule, rule))
            unmet_append(line, &g_array_index(unmet, Unmet, i));
    guint head = ranked_lines_add(lines, (LinePlace){.parent = NO_LINE}, "%s", line->str);
    for (guint i = 0; i < own->len; i++)
        add_firing(lines, head, &verdict->account, own->pdata[i], i == 0);
}

static void add_heading(GArray *lines, const RuleVerdict *verdict) {
    char time[TIME_TEXT_SIZE];
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "Process %s", verdict->process);
    if (verdict->track_step)
        g_string_append_printf(line, ", step %s,", verdict->track_step);
    g_string_append_printf(line, " %s at %s", verdict->time == verdict->asked ? "ran" : "had last run",
                           time_format(verdict->time, time));
    if (verdict->run)
        g_string_append_printf(line, " in run %" PRId64, verdict->run);
    ranked_lines_add(lines, (LinePlace){.parent = NO_LINE}, "%s%s:", line->str,
                     verdict->gave_way ? ", and gave way" : "");
}

char *verdict_text(const RuleVerdict *verdict, const char *way_to_all) {
    GArray *lines = ranked_lines_new();
    add_heading(lines, verdict);
    for (uint32_t i = 0; i < verdict->executor->rule_count; i++)
        if (!verdict->rule || g_str_equal(verdict->executor->rules[i], verdict->rule))
            add_rule(lines, verdict, verdict->executor->rules[i]);
    LinePlace place = {NO_LINE, 0, RANK_HEAD, RANK_ITS_FACTS};
    for (guint i = 0; i < verdict->short_windows->len; i++)
        ranked_lines_add(lines, place, "In that activation, %s", (const char *)verdict->short_windows->pdata[i]);
    if (verdict->failure)
        ranked_lines_add(lines, place, "The run failed at that instant: %s", verdict->failure);
    place.rank = RANK_CALL;
    for (guint i = 0; !verdict->account.unmet->len && i < verdict->calls->len; i++) {
        const Detail *call = &g_array_index(verdict->calls, Detail, i);
        ranked_lines_add(lines, place, "The rules asked %s\nanswer: %s", call->name, call->text);
    }
    return ranked_lines_finish(lines, verdict->rule ? way_to_all : NULL);
}
