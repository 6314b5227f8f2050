/* A line of a terminal, on standard error, that is written over while work goes on. */
#ifndef WORKBENCH_CLI_STATUS_LINE_H
#define WORKBENCH_CLI_STATUS_LINE_H

#include <stdbool.h>

typedef struct {
    int width;
    bool shown;
} StatusLine;

void status_line_show(StatusLine *line, const char *text);
void status_line_wipe(StatusLine *line);

/* ` 40 %  WHERE  about 3 min left`, to g_free(). */
char *status_line_compose(double share_done, const char *where, double seconds_left);

#endif
