/* Dates and times as people write them. */
#ifndef TABLES_STAMP_H
#define TABLES_STAMP_H

#include "kernel/time.h"

enum { STAMP_ZONE_SIZE = 40 };

typedef struct {
    Time local;                 /* as written */
    Time offset;                /* east of UTC, or TIME_NONE if it states none */
    char zone[STAMP_ZONE_SIZE]; /* the name of its zone, or "" */
    bool closes_day;            /* it is written as the hour 24 */
} Stamp;

/* How `01/02/2019` is read. */
typedef enum { DAY_FIRST, MONTH_FIRST } DateOrder;

typedef enum {
    STAMP_READ,
    STAMP_SHORT_YEAR, /* such as `01/02/19` */
    STAMP_IMPOSSIBLE, /* such as 30 February */
    STAMP_UNKNOWN,
} StampStatus;

StampStatus stamp_parse(const char *text, DateOrder order, Stamp *stamp);
/* With a strptime pattern, which must give the year. */
StampStatus stamp_parse_format(const char *text, const char *format, Stamp *stamp);

/* Whether the pattern's year has two digits. */
bool stamp_has_short_year(const char *format);
/* For such a pattern: the year is the one nearest to `year`. */
StampStatus stamp_parse_near(const char *text, const char *format, int year, Stamp *stamp);
/* A time of day alone, as the time since midnight. */
StampStatus stamp_parse_clock(const char *text, Stamp *stamp);

/* What a date tells of its column's order. */
typedef enum {
    CLUE_DAY_FIRST = 1,
    CLUE_MONTH_FIRST = 2,
    CLUE_EITHER_FIRST = 4, /* with slashes or dashes; points are taken to put the day first */
} DateClue;

/* A DateClue, or 0. */
unsigned stamp_clue(const char *text);

/* A strptime pattern to suggest for a date that ends in its year, to g_free(). */
char *stamp_pattern(const char *text, DateOrder order);

#endif
