/* Time: microseconds since 1970 on the Gregorian calendar, with no zones and no daylight saving. */
#ifndef KERNEL_TIME_H
#define KERNEL_TIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int64_t Time;

#define TIME_NEVER INT64_MAX /* later than every time */
#define TIME_NONE INT64_MIN  /* earlier than every time */
#define TIME_SECOND INT64_C(1000000)
#define TIME_MINUTE (60 * TIME_SECOND)
#define TIME_HOUR (60 * TIME_MINUTE)
#define TIME_DAY (24 * TIME_HOUR)
#define TIME_MEAN_MONTH (2629800 * TIME_SECOND) /* a twelfth of 365.25 days */

enum { TIME_LAST_YEAR = 99999, TIME_TEXT_SIZE = 48 };

/* Calendar months if `months` is not 0, otherwise microseconds. `micros == TIME_NEVER` is for ever. */
typedef struct {
    int64_t micros;
    int32_t months;
} Duration;

static inline bool duration_is_zero(Duration duration) { return !duration.micros && !duration.months; }

typedef struct {
    int year, month, day, hour, minute, second, micro;
} Civil;

int time_days_in_month(int year, int month);
bool time_civil_is_valid(Civil civil);
Time time_from_civil(Civil civil);
Civil time_to_civil(Time time);

/* `time + count * duration`. Months clamp to the month's last day. Saturates at TIME_NEVER and TIME_NONE. */
Time time_add(Time time, Duration duration, int64_t count);
/* The least k >= 0 with `time_add(from, period, k) >= time`. The period is positive. */
int64_t time_first_tick(Time from, Duration period, Time time);

/* Writes `2020-01-01T00:00:00`, with a fraction only if there is one, and returns `text`. */
char *time_format(Time time, char text[TIME_TEXT_SIZE]);
/* Reads an ISO 8601 date, perhaps with a time of day after `T` or a space, from the start of `text`. Returns the bytes
 * read, or 0. A stamp with a UTC offset is converted to `zone`, which is microseconds east of UTC. */
size_t time_scan(const char *text, Time zone, Time *time);
/* The same, for a text that holds nothing else. */
bool time_parse(const char *text, Time zone, Time *time);
/* `Z`, `+03`, `+0300` or `+03:00`. */
bool time_parse_zone(const char *text, Time *zone);

/* `1d`, `-6 h`, `0.5 yr`. False if it is malformed, or is in `mo` or `yr` and not a whole number of months. */
bool duration_parse(const char *text, Duration *duration);
/* The shortest spelling that duration_parse() reads back, or `forever`. Returns `text`. */
char *duration_format(Duration duration, char text[TIME_TEXT_SIZE]);
/* With months at their mean length. */
int64_t duration_mean_micros(Duration duration);

#endif
