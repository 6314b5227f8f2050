#include "engine/explain/ranked_lines.h"

#include <stdbool.h>

#include "base/excerpt.h"

typedef struct {
    char *text;
    guint parent;
    int rank;
    bool is_left_out, has_more;
} RankedLine;

static void clear_line(void *line) { g_free(((RankedLine *)line)->text); }

GArray *ranked_lines_new(void) {
    GArray *lines = g_array_new(false, false, sizeof(RankedLine));
    g_array_set_clear_func(lines, clear_line);
    return lines;
}

/* No line ranks before its parent. */
static void add_line(GArray *lines, guint parent, int indent, int rank, const char *text) {
    GString *clean = g_string_new(NULL);
    g_string_printf(clean, "%*s", indent, "");
    excerpt_append_text(clean, text);
    RankedLine line = {g_string_free(clean, false), parent,
                       .rank = parent == NO_LINE ? rank : MAX(rank, g_array_index(lines, RankedLine, parent).rank)};
    g_array_append_val(lines, line);
}

guint ranked_lines_add(GArray *lines, LinePlace place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_auto(GStrv) parts = g_strsplit(g_strchomp(text), "\n", -1);
    guint first = lines->len;
    add_line(lines, place.parent, place.indent, place.rank, *parts ? *parts : "");
    for (guint i = 1; *parts && parts[i]; i++)
        add_line(lines, first, place.indent + LINE_INDENT, place.later_rank, parts[i]);
    return first;
}

static int compare_ranks(const void *a, const void *b) {
    return (*(const RankedLine *const *)a)->rank - (*(const RankedLine *const *)b)->rank;
}

static void keep_best(GArray *lines, guint count) {
    g_autoptr(GPtrArray) by_rank = g_ptr_array_sized_new(lines->len);
    for (guint i = 0; i < lines->len; i++)
        g_ptr_array_add(by_rank, &g_array_index(lines, RankedLine, i));
    g_ptr_array_sort(by_rank, compare_ranks); /* it is stable */
    for (guint i = count; i < by_rank->len; i++) {
        RankedLine *line = by_rank->pdata[i];
        line->is_left_out = true;
        if (line->parent != NO_LINE)
            g_array_index(lines, RankedLine, line->parent).has_more = true;
    }
}

char *ranked_lines_finish(GArray *lines, const char *way_to_all) {
    bool is_cut = way_to_all && lines->len > BRIEF_LINES;
    if (is_cut)
        keep_best(lines, BRIEF_LINES - 1);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        const RankedLine *line = &g_array_index(lines, RankedLine, i);
        if (!line->is_left_out)
            g_string_append_printf(out, "%s%s\n", line->text,
                                   line->has_more && !g_str_has_suffix(line->text, " ...") ? " ..." : "");
    }
    if (is_cut)
        g_string_append_printf(out, "%u more lines are left out; %s shows them\n", lines->len - (BRIEF_LINES - 1),
                               way_to_all);
    g_array_unref(lines);
    return g_string_free(out, false);
}
