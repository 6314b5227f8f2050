/* Prints what an analysis has found. */
#ifndef WORKBENCH_CLI_FINDINGS_TABLE_H
#define WORKBENCH_CLI_FINDINGS_TABLE_H

#include <stdio.h>

#include "db/store/analysis.h"

/* For people: a line for each name and a column for each quantity, and then the remarks. */
void findings_print_table(const StoredAnalysis *analysis, FILE *out);
void findings_print_remarks(const StoredAnalysis *analysis, FILE *out);
/* `name,quantity,value,unit`; or, for findings that are a table, that table. */
void findings_print_csv(const StoredAnalysis *analysis, FILE *out);

#endif
