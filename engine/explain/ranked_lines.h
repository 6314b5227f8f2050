/* The lines of an explanation, each with a rank, so that a brief one can keep those that matter most. */
#ifndef ENGINE_EXPLAIN_RANKED_LINES_H
#define ENGINE_EXPLAIN_RANKED_LINES_H

#include <glib.h>

enum { BRIEF_LINES = 24, LINE_INDENT = 4 };

#define NO_LINE G_MAXUINT

typedef struct {
    guint parent; /* the line that it belongs to, or NO_LINE */
    int indent;
    int rank, later_rank; /* the lower is kept first; the second is of a text's further lines */
} LinePlace;

GArray *ranked_lines_new(void);
/* Makes the text harmless, and gives the index of its first line. Further lines are indented below that. */
guint ranked_lines_add(GArray *lines, LinePlace place, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Frees the lines, and gives their text, to g_free(). With `way_to_all` it has at most BRIEF_LINES lines, and if some
 * are left out, the last says that this shows them. */
char *ranked_lines_finish(GArray *lines, const char *way_to_all);

#endif
