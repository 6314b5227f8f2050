/* Months and days of the year, as tables name them. */
#ifndef TABLES_MONTHS_H
#define TABLES_MONTHS_H

#include <stdbool.h>

enum { MONTHS_IN_YEAR = 12 };

/* From 1 to 12 for `Oct`, `oct.`, `Sept` or `October`; otherwise 0. */
int month_parse(const char *text);
/* `Jan` for 1. */
const char *month_short_name(int month);
/* `01 Oct`, `1-Oct` or `October 1`. The day is one that the month has in a leap year. */
bool month_parse_day(const char *text, int *month, int *day);

#endif
