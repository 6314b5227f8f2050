/* Prints a ranked study. What is printed depends on the ranking alone, not on the store or on how it was run. */
#ifndef WORKBENCH_CLI_RANKING_TABLE_H
#define WORKBENCH_CLI_RANKING_TABLE_H

#include <stdio.h>

#include "db/store/study.h"

void study_print_table(const Study *study, FILE *out);
void study_print_csv(const Study *study, FILE *out);

#endif
