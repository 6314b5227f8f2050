#include "expert/unmet.h"

#include <string.h>

enum { PART_RULE, PART_FILE, PART_LINE, PART_CONDITION, PART_SEEN, PART_COUNT };

bool unmet_is_asked(const char *question, const char *rule) {
    return question && (!*question || g_str_equal(question, rule));
}

/* Each line break, with the indentation round it, becomes one space. */
static void append_line(GString *out, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append(g_string_append(out, line == lines ? "" : " "), g_strstrip(*line));
    g_string_append_c(out, '\n');
}

char *unmet_spell(const Unmet *unmet) {
    GString *out = g_string_new(NULL);
    append_line(out, unmet->rule);
    append_line(out, unmet->where.file);
    g_string_append_printf(out, "%u\n", unmet->where.line);
    append_line(out, unmet->condition);
    return g_string_free(g_string_append(out, unmet->seen), false);
}

Unmet unmet_read(const char *note, Arena *arena) {
    char **parts = arena_own(arena, g_strsplit(note, "\n", PART_COUNT), (GDestroyNotify)g_strfreev);
    return (Unmet){parts[PART_RULE],
                   {.file = parts[PART_FILE], .line = (uint32_t)g_ascii_strtoull(parts[PART_LINE], NULL, 10)},
                   parts[PART_CONDITION],
                   parts[PART_SEEN]};
}

void unmet_append(GString *out, const Unmet *unmet) {
    if (!*unmet->condition) {
        g_string_append_printf(out, " (%s:%u): %s", unmet->where.file, unmet->where.line, unmet->seen);
        return;
    }
    g_string_append_printf(out, ", because this does not hold: %s (%s:%u)", unmet->condition, unmet->where.file,
                           unmet->where.line);
    g_auto(GStrv) lines = g_strsplit(unmet->seen, "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "\n%s %s", line == lines ? "it saw" : "   and", *line);
}
