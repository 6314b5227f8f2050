/* A time is first counted in the file's own calendar, in microseconds from the start of its year 0. */
#include "tables/cf_time.h"

#include <math.h>
#include <string.h>

typedef enum { CF_STANDARD, CF_GREGORIAN, CF_JULIAN, CF_NO_LEAP, CF_ALL_LEAP, CF_360_DAYS } CfCalendar;

typedef struct {
    CfCalendar calendar;
    Civil origin;
    Time unit;  /* or 0 */
    int months; /* in a unit, if that is a month or a year */
    bool states_zone;
    Time zone;
} CfClock;

enum { LEAP_YEAR = 4, COMMON_YEAR = 1, LAST_YEAR = 9999 };

static Time year_zero(void) { return time_from_civil((Civil){.year = 400, .month = 1, .day = 1}) - 146097 * TIME_DAY; }

static int days_in_month(CfCalendar calendar, int year, int month) {
    bool is_leap = calendar == CF_ALL_LEAP || (calendar == CF_JULIAN && year % 4 == 0) ||
                   (calendar <= CF_GREGORIAN && year % 4 == 0 && (year % 100 || year % 400 == 0));
    return calendar == CF_360_DAYS ? 30 : time_days_in_month(is_leap ? LEAP_YEAR : COMMON_YEAR, month);
}

static int64_t days_before_year(CfCalendar calendar, int64_t year) {
    static const int lengths[] = {[CF_NO_LEAP] = 365, [CF_ALL_LEAP] = 366, [CF_360_DAYS] = 360};
    if (calendar >= CF_NO_LEAP)
        return year * lengths[calendar];
    return year * 365 + (year + 3) / 4 + (calendar == CF_JULIAN ? 0 : (year + 399) / 400 - (year + 99) / 100);
}

/* The standard calendar is the Julian one until 4 October 1582, and is counted as the Gregorian one is. */
static Time count_of(CfCalendar calendar, Civil civil) {
    if (calendar == CF_STANDARD && civil.year * 10000 + civil.month * 100 + civil.day < 15821015)
        return count_of(CF_JULIAN, civil) - 2 * TIME_DAY;
    int64_t days = days_before_year(calendar, civil.year) + civil.day - 1;
    for (int month = 1; month < civil.month; month++)
        days += days_in_month(calendar, civil.year, month);
    return days * TIME_DAY + civil.hour * TIME_HOUR + civil.minute * TIME_MINUTE + civil.second * TIME_SECOND +
           civil.micro;
}

static Civil date_of(CfCalendar calendar, Time count) {
    int64_t days = count / TIME_DAY;
    Civil civil = {.year = (int)(days / 366), .month = 1};
    while (days_before_year(calendar, civil.year + 1) <= days)
        civil.year++;
    days -= days_before_year(calendar, civil.year);
    while (days >= days_in_month(calendar, civil.year, civil.month))
        days -= days_in_month(calendar, civil.year, civil.month++);
    civil.day = (int)days + 1;
    return civil;
}

static Time start_of_year(int year) { return year_zero() + days_before_year(CF_GREGORIAN, year) * TIME_DAY; }

/* A 29 February that the real year lacks comes to the start of March. */
static Time real_time(CfCalendar calendar, Time count) {
    if (calendar <= CF_GREGORIAN)
        return year_zero() + count;
    Civil date = date_of(calendar, count);
    if (calendar == CF_360_DAYS) {
        Time start = start_of_year(date.year), days = (start_of_year(date.year + 1) - start) / TIME_DAY;
        return start + count % (360 * TIME_DAY) * days / 360;
    }
    bool exists = date.day <= time_days_in_month(date.year, date.month);
    return year_zero() + count_of(CF_GREGORIAN, date) + (exists ? count % TIME_DAY : 0);
}

static bool read_calendar(const char *name, CfCalendar *calendar, char **why) {
    static const struct {
        const char *name;
        CfCalendar calendar;
    } known[] = {{"standard", CF_STANDARD}, {"gregorian", CF_STANDARD}, {"proleptic_gregorian", CF_GREGORIAN},
                 {"julian", CF_JULIAN},     {"noleap", CF_NO_LEAP},     {"no_leap", CF_NO_LEAP},
                 {"365_day", CF_NO_LEAP},   {"all_leap", CF_ALL_LEAP},  {"366_day", CF_ALL_LEAP},
                 {"360_day", CF_360_DAYS}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_ascii_strcasecmp(name ? name : "standard", known[i].name) == 0) {
            *calendar = known[i].calendar;
            return true;
        }
    *why = g_strdup_printf("its calendar '%.60s' is unknown; Situ reads standard, proleptic_gregorian, julian, noleap, "
                           "all_leap and 360_day",
                           name);
    return false;
}

static bool read_unit(const char *word, CfClock *clock) {
    static const struct {
        const char *pattern;
        Time unit;
        int months;
    } units[] = {{"^(us|microseconds?)$", 1, 0},
                 {"^(ms|milliseconds?)$", 1000, 0},
                 {"^(s|secs?|seconds?)$", TIME_SECOND, 0},
                 {"^(mins?|minutes?)$", TIME_MINUTE, 0},
                 {"^(h|hrs?|hours?)$", TIME_HOUR, 0},
                 {"^(d|days?)$", TIME_DAY, 0},
                 {"^weeks?$", 7 * TIME_DAY, 0},
                 {"^months?$", 0, 1},
                 {"^(yrs?|years?)$", 0, 12}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_regex_match_simple(units[i].pattern, word, G_REGEX_CASELESS, 0)) {
            clock->unit = units[i].unit;
            clock->months = units[i].months;
            return true;
        }
    return false;
}

static double group_number(const GMatchInfo *match, int group, double otherwise) {
    g_autofree char *text = g_match_info_fetch(match, group);
    return text && *text ? g_ascii_strtod(text, NULL) : otherwise;
}

static bool read_units(const char *units, CfClock *clock, char **why) {
    enum { WORD = 1, YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, ZONE, SIGN, ZONE_HOURS, ZONE_MINUTES };
    g_autoptr(GRegex) form = g_regex_new("^(\\w+) +since +(\\d{1,4})(?:-(\\d\\d?)(?:-(\\d\\d?))?)?"
                                         "(?:[T ] *(\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?(?:\\.\\d*)?))?)?)?"
                                         " *((?:Z|UTC|GMT)? *(?:([-+ ]?)(\\d\\d?)(?::?(\\d\\d))?)?)$",
                                         G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (units && g_regex_match(form, units, 0, &match)) {
        g_autofree char *word = g_match_info_fetch(match, WORD), *zone = g_match_info_fetch(match, ZONE);
        g_autofree char *sign = g_match_info_fetch(match, SIGN);
        double seconds = group_number(match, SECOND, 0);
        Civil origin = clock->origin =
            (Civil){(int)group_number(match, YEAR, 0),          (int)group_number(match, MONTH, 1),
                    (int)group_number(match, DAY, 1),           (int)group_number(match, HOUR, 0),
                    (int)group_number(match, MINUTE, 0),        (int)seconds,
                    (int)lround(fmod(seconds, 1) * TIME_SECOND)};
        clock->states_zone = zone && *zone;
        clock->zone = (g_strcmp0(sign, "-") == 0 ? -TIME_MINUTE : TIME_MINUTE) *
                      (Time)(group_number(match, ZONE_HOURS, 0) * 60 + group_number(match, ZONE_MINUTES, 0));
        if (read_unit(word, clock) && origin.month >= 1 && origin.month <= 12 && origin.day >= 1 &&
            origin.day <= days_in_month(clock->calendar, origin.year, origin.month) && origin.hour <= 24 &&
            origin.minute < 60 && origin.second <= 60)
            return true;
    }
    *why = g_strdup_printf("the units of its time, '%.80s', are not of the form 'days since 1950-01-01'",
                           units ? units : "");
    return false;
}

static Time count_after_months(const CfClock *clock, int64_t months) {
    Civil civil = clock->origin;
    months += civil.year * 12 + civil.month - 1;
    civil.year = (int)(MAX(months, 0) / 12);
    civil.month = (int)(MAX(months, 0) % 12) + 1;
    civil.day = MIN(civil.day, days_in_month(clock->calendar, civil.year, civil.month));
    return count_of(clock->calendar, civil);
}

/* TIME_NONE outside the years from 1 to LAST_YEAR. Days in floating point miss their second, and are rounded to it. */
static Time count_at(const CfClock *clock, double number, Time shift) {
    double span = number * (double)(clock->unit + clock->months * TIME_MEAN_MONTH);
    if (!(fabs(span) < (double)(LAST_YEAR * 366 * TIME_DAY)))
        return TIME_NONE;
    Time grain = clock->months || clock->unit > TIME_SECOND ? TIME_SECOND : 1;
    Time count = count_of(clock->calendar, clock->origin);
    if (clock->months) {
        double months = number * clock->months, whole = floor(months + 1e-4);
        count = count_after_months(clock, (int64_t)whole);
        span = months - whole < 1e-4
                   ? 0
                   : (months - whole) * (double)(count_after_months(clock, (int64_t)whole + 1) - count);
    }
    count += llround(span / (double)grain) * grain + shift;
    bool is_in_range = count >= days_before_year(clock->calendar, 1) * TIME_DAY &&
                       count < days_before_year(clock->calendar, LAST_YEAR + 1) * TIME_DAY;
    return is_in_range ? count : TIME_NONE;
}

/* Bounds are of use if each pair holds some time, lies near its stamp, and does not overlap the one before it. A tool
 * that moves the stamps to another origin may leave the bounds behind. */
static bool take_bounds(const CfClock *clock, CfAxis axis, Time shift, CfRow *rows) {
    for (size_t i = 0; i < axis.count; i++) {
        Time a = count_at(clock, axis.bounds[2 * i], shift), b = count_at(clock, axis.bounds[2 * i + 1], shift);
        CfRow row = rows[i] = (CfRow){MIN(a, b), MAX(a, b), (uint32_t)i};
        if (row.from == TIME_NONE || a == b ||
            (i && row.from != rows[i - 1].from && row.from < rows[i - 1].to && rows[i - 1].from < row.to))
            return false;
        Time stamp = count_at(clock, axis.stamps[i], shift), length = row.to - row.from;
        if (stamp != TIME_NONE && (stamp < row.from - length || stamp > row.to + length))
            return false;
    }
    return true;
}

/* Rows that are evenly spaced in a model's calendar are not so in the real one, so they get their ends here. */
static void end_even_rows(CfCalendar calendar, CfRow *rows, size_t count) {
    Time step = TIME_NEVER;
    for (size_t i = 1; i < count; i++)
        if (rows[i].from != rows[i - 1].from)
            step = MIN(step, llabs(rows[i].from - rows[i - 1].from));
    if (step == TIME_NEVER || (calendar != CF_360_DAYS && step <= TIME_DAY))
        return;
    for (size_t i = 1; i < count; i++)
        if ((rows[i].from - rows[0].from) % step)
            return;
    for (size_t i = 0; i < count; i++)
        rows[i].to = rows[i].from + step;
}

static bool are_daily(const CfRow *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Time length = rows[i].to != TIME_NONE ? rows[i].to - rows[i].from
                      : i                     ? llabs(rows[i].from - rows[i - 1].from)
                                              : 0;
        if (length && length <= TIME_DAY)
            return true;
    }
    return count == 1 && rows->to == TIME_NONE;
}

static void add_real_rows(GArray *real, CfCalendar calendar, CfRow row, bool is_daily) {
    CfRow made = {real_time(calendar, row.from), row.to == TIME_NONE ? row.to : real_time(calendar, row.to), row.index};
    is_daily &= row.to == TIME_NONE || row.to - row.from <= TIME_DAY;
    Civil date = is_daily ? date_of(calendar, row.from) : (Civil){0};
    if (is_daily && date.day > time_days_in_month(date.year, date.month))
        return;
    if (is_daily && row.to != TIME_NONE)
        made.to = made.from + (row.to - row.from);
    g_array_append_val(real, made);
    if (is_daily && calendar == CF_NO_LEAP && date.month == 2 && date.day == 28 &&
        time_days_in_month(date.year, 2) > 28)
        g_array_append_vals(
            real, &(CfRow){made.from + TIME_DAY, made.to + (row.to == TIME_NONE ? 0 : TIME_DAY), row.index}, 1);
}

static Time in_model_zone(const CfClock *clock, CfOptions options, Time time) {
    if (time == TIME_NONE)
        return time;
    Time zone = clock->zone;
    if (options.zone && !clock->states_zone) {
        gint64 seconds = time / TIME_SECOND;
        int interval = g_time_zone_adjust_time(options.zone, G_TIME_TYPE_STANDARD, &seconds);
        zone = g_time_zone_get_offset(options.zone, interval) * TIME_SECOND;
    }
    return time - zone + options.model_zone;
}

GArray *cf_time_rows(CfAxis axis, CfOptions options, char **why) {
    CfClock clock = {0};
    if (!read_calendar(axis.calendar, &clock.calendar, why) || !read_units(axis.units, &clock, why))
        return NULL;
    g_autofree CfRow *rows = g_new0(CfRow, axis.count);
    bool is_bounded = axis.bounds && take_bounds(&clock, axis, options.shift, rows);
    for (size_t i = 0; !is_bounded && i < axis.count; i++) {
        rows[i] = (CfRow){count_at(&clock, axis.stamps[i], options.shift), TIME_NONE, (uint32_t)i};
        if (rows[i].from == TIME_NONE) {
            *why = g_strdup_printf("its time %.10g, in %s, is not in the years from 1 to %d", axis.stamps[i],
                                   axis.units, LAST_YEAR);
            return NULL;
        }
    }
    bool is_real = clock.calendar <= CF_GREGORIAN;
    if (!is_bounded && clock.calendar >= CF_NO_LEAP)
        end_even_rows(clock.calendar, rows, axis.count);
    bool is_daily = !is_real && clock.calendar != CF_360_DAYS && are_daily(rows, axis.count);
    GArray *real = g_array_sized_new(FALSE, FALSE, sizeof(CfRow), axis.count);
    for (size_t i = 0; i < axis.count; i++)
        add_real_rows(real, clock.calendar, rows[i], is_daily);
    for (CfRow *row = (CfRow *)(void *)real->data, *end = row + real->len; row < end; row++)
        *row = (CfRow){in_model_zone(&clock, options, row->from), in_model_zone(&clock, options, row->to), row->index};
    return real;
}
