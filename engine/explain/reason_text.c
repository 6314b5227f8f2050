#include "engine/explain/reason.h"

#include <inttypes.h>
#include <string.h>

#include "engine/explain/ranked_lines.h"

/* What a brief explanation keeps first. Each level of inputs adds RANK_LEVEL. */
enum {
    RANK_CONCLUSION = 1,
    RANK_FORMULA = 3,
    RANK_LEVEL = 10,
    RANK_LEADING_RULE = RANK_LEVEL + 1,
    RANK_ASIDE = RANK_LEVEL + 2,
    RANK_CAUSE = RANK_LEVEL + 5,
    RANK_OTHER_RULE = 10 * RANK_LEVEL,
};
enum { MOST_NAMED = 12 };

const char *reason_source_name(Source source) {
    static const char *const names[] = {
        [SOURCE_CONSTANT] = "constant", [SOURCE_INITIAL] = "initial", [SOURCE_SETTING] = "setting",
        [SOURCE_DATA] = "data",         [SOURCE_GAP] = "gap",         [SOURCE_ANSWER] = "answer",
        [SOURCE_PROCESS] = "process",   [SOURCE_STOCK] = "stock",     [SOURCE_GAIN] = "gain",
        [SOURCE_WINDOW] = "window",     [SOURCE_DELAY] = "delay",     [SOURCE_EARLIER] = "inherited",
        [SOURCE_GAINS] = "gains",       [SOURCE_FAILURE] = "failure", [SOURCE_OVERRIDE] = "override"};
    return names[source];
}

/* In the stock's unit for each `*per`, which is "s", "h" or "d". */
static double rate_of(const Reason *gain, const char **per) {
    Time step = gain->step.micros;
    Time unit = step >= TIME_DAY ? TIME_DAY : step >= TIME_HOUR ? TIME_HOUR : TIME_SECOND;
    *per = unit == TIME_DAY ? "d" : unit == TIME_HOUR ? "h" : "s";
    return gain->value / ((double)step / (double)unit);
}

void reason_append_place(GString *line, Location where) {
    if (where.file && where.line)
        g_string_append_printf(line, " (%s:%u)", where.file, where.line);
    else if (where.file)
        g_string_append_printf(line, " (%s)", where.file);
}

/* A long one is cut short after its first vertex. */
static void append_shape(GString *line, const char *path, const char *wkt) {
    enum { MOST_SHOWN = 100 };
    size_t vertices = 1;
    for (const char *at = wkt; *at; at++)
        vertices += *at == ',';
    if (strlen(wkt) <= MOST_SHOWN || vertices == 1)
        g_string_append_printf(line, "%s = %s", path, wkt);
    else
        g_string_append_printf(line, "%s = %.*s, ... %zu vertices)", path, (int)strcspn(wkt, ","), wkt, vertices);
}

static void append_value(GString *line, const Reason *reason) {
    char value[VALUE_TEXT_SIZE], time[TIME_TEXT_SIZE];
    bool is_gain = reason->source == SOURCE_GAIN || reason->source == SOURCE_GAINS;
    if (reason->source == SOURCE_WINDOW)
        g_string_append_printf(line, "%s of ", reason->text);
    else if (is_gain)
        g_string_append_printf(line, "gain over %s of ", duration_format(reason->step, time));
    if (reason->source == SOURCE_FAILURE)
        g_string_append_printf(line, "%s got no value", reason->path);
    else if (reason->wkt)
        append_shape(line, reason->path, reason->wkt);
    else
        g_string_append_printf(line, "%s = %s%s%s", reason->path, value_format(reason->type, reason->value, value),
                               *reason->type->unit ? " " : "", reason->type->unit);
    if (reason->role)
        g_string_append_printf(line, " (%s)", reason->role);
    if (reason->time != TIME_NONE)
        g_string_append_printf(line, reason->source == SOURCE_WINDOW || is_gain ? " from %s" : " at %s",
                               time_format(reason->time, time));
    if (reason->run)
        g_string_append_printf(line, " in run %" PRId64, reason->run);
}

static void append_source(GString *line, const Reason *reason) {
    static const char *const phrases[] = {[SOURCE_CONSTANT] = ", a constant",
                                          [SOURCE_INITIAL] = ", its initial value",
                                          [SOURCE_SETTING] = ", from --set",
                                          [SOURCE_DATA] = ", data",
                                          [SOURCE_GAP] = ", filling a gap in the data",
                                          [SOURCE_ANSWER] = ", an answer",
                                          [SOURCE_OVERRIDE] = ", an override",
                                          [SOURCE_PROCESS] = ", written by",
                                          [SOURCE_STOCK] = ", a stock",
                                          [SOURCE_GAIN] = ", computed by",
                                          [SOURCE_GAINS] = ", at several rates",
                                          [SOURCE_WINDOW] = ", a window",
                                          [SOURCE_DELAY] = ", a delay",
                                          [SOURCE_FAILURE] = ", since the run failed",
                                          [SOURCE_EARLIER] = ", taken over from an earlier model"};
    g_string_append(line, reason->source == SOURCE_GAINS && reason->text ? ", at the rate" : phrases[reason->source]);
    if (reason->process)
        g_string_append_printf(line, "%s process %s", reason->source == SOURCE_FAILURE ? " in" : "", reason->process);
    else if (reason->source == SOURCE_PROCESS)
        g_string_append(line, " one of its processes");
    if (reason->shortfall)
        g_string_append_printf(line, " that is short: %s", reason->shortfall);
    if (reason->track_step)
        g_string_append_printf(line, ", step %s", reason->track_step);
    if (reason->text && reason->source != SOURCE_WINDOW)
        g_string_append_printf(line, ": %s", reason->text);
    reason_append_place(line, reason->where);
    if (reason->repeated)
        g_string_append(line, ", as above");
    else if (reason->cut)
        g_string_append(line, " ...");
}

/* The place of what belongs to a reason's first line. */
static LinePlace below(LinePlace head, int rank) {
    return (LinePlace){head.parent, head.indent, head.rank + rank, head.rank + MAX(rank, RANK_ASIDE)};
}

static void add_detail(GArray *lines, LinePlace head, const Reason *reason, const Detail *detail) {
    LinePlace aside = below(head, RANK_ASIDE);
    switch (detail->kind) {
    case DETAIL_FORMULA:
        ranked_lines_add(lines, below(head, reason->executor_origin ? RANK_CAUSE : RANK_FORMULA), "formula %s: %s",
                         detail->name, detail->text);
        break;
    case DETAIL_LOCAL:
        ranked_lines_add(lines, aside, "local %s was %s", detail->name, detail->text);
        break;
    case DETAIL_RULE:
        ranked_lines_add(lines, below(head, detail->firing->leads ? RANK_LEADING_RULE : RANK_OTHER_RULE),
                         "rule %s fired%s%s", detail->name, *detail->text ? ", matching\n" : "", detail->text);
        break;
    case DETAIL_CALL:
        ranked_lines_add(lines, aside, "asked %s\nanswer: %s", detail->name, detail->text);
        break;
    case DETAIL_DRAW:
        ranked_lines_add(lines, aside, "drew %s from %s", detail->text, detail->name);
        break;
    case DETAIL_PRINTED:
        ranked_lines_add(lines, below(head, RANK_FORMULA), "printed: %s", detail->text);
        break;
    }
}

/* A line for each firing with this effect on the resource. Gives their count. */
static guint add_rulings(GArray *lines, LinePlace place, const Reason *reason, NoteKind kind) {
    const GArray *firings = reason->account.firings;
    guint count = 0;
    for (guint i = 0; i < firings->len; i++) {
        const TracedFiring *firing = &g_array_index(firings, TracedFiring, i);
        const RuleEffect *effect = traced_firing_effect(firing, kind, reason->path);
        if (!effect)
            continue;
        g_autoptr(GString) line = g_string_new(kind == NOTE_SET    ? "set by rule "
                                               : kind == NOTE_HELD ? "held by the bound of rule "
                                                                   : "which overruled rule ");
        reason_append_place(g_string_append(line, firing->rule), firing->where);
        place.rank += ++count == MOST_NAMED ? RANK_LEVEL : 0;
        ranked_lines_add(lines, place, "%s%s%s", line->str, *effect->wanted ? ": " : "", effect->wanted);
    }
    return count;
}

/* The rules whose conclusions the deciding ones built on, the nearest first. */
static void add_chain(GArray *lines, LinePlace place, const Reason *reason) {
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = reason->account.firings->len; i-- > 0;) {
        const TracedFiring *firing = &g_array_index(reason->account.firings, TracedFiring, i);
        bool decides = false;
        for (NoteKind kind = NOTE_SET; kind <= NOTE_OVERRULED; kind++)
            decides |= traced_firing_effect(firing, kind, reason->path) != NULL;
        if (firing->leads && !decides && g_hash_table_add(named, (char *)firing->rule) &&
            g_hash_table_size(named) <= 2 * MOST_NAMED)
            g_string_append_printf(line, "%s%s", line->len ? ", " : "", firing->rule);
    }
    if (g_hash_table_size(named) > 2 * MOST_NAMED)
        g_string_append_printf(line, " and %u more", g_hash_table_size(named) - 2 * MOST_NAMED);
    if (line->len)
        ranked_lines_add(lines, place, "led to by rule%s %s", g_hash_table_size(named) > 1 ? "s" : "", line->str);
}

static void add_conclusion(GArray *lines, LinePlace head, const Reason *reason) {
    LinePlace place = below(head, RANK_CONCLUSION);
    guint held = add_rulings(lines, place, reason, NOTE_HELD), set = add_rulings(lines, place, reason, NOTE_SET);
    if (!held && !set)
        ranked_lines_add(lines, place, "no rule gave it a value, so it has its default");
    add_rulings(lines, place, reason, NOTE_OVERRULED);
    add_chain(lines, place, reason);
}

static void add_rate(GArray *lines, LinePlace head, const Reason *gain) {
    char text[VALUE_TEXT_SIZE];
    const char *per, *unit = gain->type->unit;
    value_format_number(rate_of(gain, &per), text);
    ranked_lines_add(lines, below(head, RANK_FORMULA), "a %srate of %s%s%s per %s", gain->is_solved ? "mean " : "",
                     text, *unit ? " " : "", unit, per);
    if (gain->is_solved)
        ranked_lines_add(lines, below(head, RANK_FORMULA),
                         "the rate was solved adaptively, and what follows is how it stood at the beginning");
}

static void add_reason(GArray *lines, const Reason *reason, guint parent, int level) {
    g_autoptr(GString) line = g_string_new(level ? "- " : "");
    append_value(line, reason);
    append_source(line, reason);
    int indent = level * LINE_INDENT, rank = reason->shortfall ? RANK_CONCLUSION : level * RANK_LEVEL;
    LinePlace head = {ranked_lines_add(lines, (LinePlace){parent, MAX(indent - 2, 0), rank, rank}, "%s", line->str),
                      indent + 2, level * RANK_LEVEL, 0};
    if (reason->source == SOURCE_GAIN)
        add_rate(lines, head, reason);
    if (reason->has_rules && reason->source == SOURCE_PROCESS)
        add_conclusion(lines, head, reason);
    if (reason->because)
        ranked_lines_add(lines, below(head, level ? RANK_CAUSE : RANK_FORMULA), "it ran because %s", reason->because);
    if (reason->executor_origin)
        ranked_lines_add(lines, below(head, reason->has_rules ? RANK_CAUSE : RANK_FORMULA), "%s: %s", reason->executor,
                         reason->executor_origin);
    for (guint i = 0; i < reason->details->len; i++)
        add_detail(lines, head, reason, &g_array_index(reason->details, Detail, i));
    for (guint i = 0; reason->has_rules && i < reason->account.unmet->len; i++) {
        const Unmet *unmet = &g_array_index(reason->account.unmet, Unmet, i);
        g_string_printf(line, "rule %s did not fire", unmet->rule);
        unmet_append(line, unmet);
        ranked_lines_add(lines, below(head, RANK_ASIDE), "%s", line->str);
    }
    for (guint i = 0; i < reason->inputs->len; i++)
        add_reason(lines, reason->inputs->pdata[i], head.parent, level + 1);
}

char *reason_text(const Reason *reason, Time asked, const char *way_to_all) {
    GArray *lines = ranked_lines_new();
    LinePlace top = {NO_LINE, 0, 0, RANK_ASIDE};
    char time[TIME_TEXT_SIZE], lapsed[TIME_TEXT_SIZE];
    if (reason->failure)
        ranked_lines_add(lines, top, "The run failed at this instant: %s", reason->failure);
    if (reason->lapsed != TIME_NEVER)
        ranked_lines_add(lines, top, "%s has no valid value at %s. Its last one lapsed at %s:", reason->path,
                         time_format(asked, time), time_format(reason->lapsed, lapsed));
    else if (reason->time != asked && reason->time != TIME_NONE)
        ranked_lines_add(lines, top, "At %s an earlier value holds:", time_format(asked, time));
    add_reason(lines, reason, NO_LINE, 0);
    return ranked_lines_finish(lines, way_to_all);
}
