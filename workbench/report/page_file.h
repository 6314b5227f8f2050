/* The file that a report goes to. */
#ifndef WORKBENCH_REPORT_PAGE_FILE_H
#define WORKBENCH_REPORT_PAGE_FILE_H

#include "workbench/cli/command.h"

/* Whether a page may be written there: nothing would be lost but an earlier report. False after saying why not. */
bool page_file_check(const EngineHost *host, const char *path);
/* Writes the page aside and then renames it, so that a failure leaves an earlier one whole. A link is followed. */
ExitStatus page_file_write(const EngineHost *host, const char *path, const GString *page);

#endif
