#include "workbench/cli/status_line.h"

#include <glib.h>
#include <stdio.h>

void status_line_show(StatusLine *line, const char *text) {
    fprintf(stderr, "\r%-*.*s", line->width, line->width, text);
    line->shown = true;
}

void status_line_wipe(StatusLine *line) {
    if (line->shown)
        fprintf(stderr, "\r%*s\r", line->width, "");
    line->shown = false;
}

char *status_line_compose(double share_done, const char *where, double seconds_left) {
    bool soon = seconds_left < 120;
    return g_strdup_printf("%3d %%  %s  about %.0f %s left", (int)(100 * share_done), where,
                           soon ? seconds_left : seconds_left / 60, soon ? "s" : "min");
}
