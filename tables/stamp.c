#include "tables/stamp.h"

#include <glib.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include "tables/zones.h"

enum { CENTURY = 100, LONGEST_STAMP = 100, MOST_DIGITS = 14, MONTHS = 12 };

/* A run of digits, or a month's name, which has none. */
typedef struct {
    int64_t value;
    int digits;
} Field;

typedef struct {
    Field fields[3];
    int count;
    char separator;
} DateFields;

static Field scan_digits(const char **at) {
    Field field = {0};
    for (; g_ascii_isdigit(**at) && field.digits <= MOST_DIGITS; field.digits++)
        field.value = field.value * 10 + (*(*at)++ - '0');
    return field;
}

static size_t count_letters(const char *text) {
    size_t count = 0;
    while (g_ascii_isalpha(text[count]))
        count++;
    return count;
}

/* Skips a word that is three or more letters of one of the names, and gives its number from 1; or 0. */
static int scan_name(const char **at, const char *const *names, int count) {
    size_t length = count_letters(*at);
    for (int i = 0; length >= 3 && i < count; i++)
        if (g_ascii_strncasecmp(*at, names[i], length) == 0) {
            *at += length;
            return i + 1;
        }
    return 0;
}

static bool scan_word(const char **at, const char *word) {
    size_t length = strlen(word);
    bool found = g_ascii_strncasecmp(*at, word, length) == 0 && !g_ascii_isalpha((*at)[length]);
    *at += found ? length : 0;
    return found;
}

static const char *skip(const char *at, const char *marks) {
    while (*at && !g_ascii_isdigit(*at) && strchr(marks, *at))
        at++;
    return at;
}

static bool scan_date_field(const char **at, Field *field) {
    static const char *const months[] = {"January", "February", "March",     "April",   "May",      "June",
                                         "July",    "August",   "September", "October", "November", "December"};
    *field = scan_digits(at);
    if (!field->digits)
        return (field->value = scan_name(at, months, MONTHS)) != 0;
    if (g_ascii_islower(**at))
        (void)(scan_word(at, "st") || scan_word(at, "nd") || scan_word(at, "rd") || scan_word(at, "th"));
    return true;
}

static DateFields scan_date_fields(const char **text) {
    static const char *const days[] = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
    DateFields date = {0};
    const char *at = *text;
    if (scan_name(&at, days, G_N_ELEMENTS(days)))
        at = skip(at, "., ");
    while (date.count < 3 && scan_date_field(&at, &date.fields[date.count]) && *at != ':') {
        *text = at;
        if (date.count++ == 0)
            date.separator = *at;
        if (date.fields[0].digits > 5)
            break;
        at = skip(at, "-/., ");
    }
    return date;
}

/* Takes the last two digits off. */
static int take_pair(Field *field) {
    int pair = (int)(field->value % 100);
    *field = (Field){field->value / 100, field->digits - 2};
    return pair;
}

/* 20190131, perhaps with hours, minutes and seconds. The range of years keeps a count of seconds since 1970 out. */
static StampStatus read_compact(Field field, Civil *civil) {
    if (field.digits < 8 || field.digits % 2)
        return STAMP_UNKNOWN;
    bool has_time = field.digits > 8;
    int *parts[] = {&civil->month, &civil->day, &civil->hour, &civil->minute, &civil->second};
    while (field.digits > 4) {
        int *part = parts[(field.digits - 6) / 2];
        *part = take_pair(&field);
    }
    civil->year = (int)field.value;
    return has_time && (civil->year < 1850 || civil->year > 2300) ? STAMP_UNKNOWN : STAMP_READ;
}

static bool is_year(Field field) { return field.digits == 4; }

static StampStatus read_date(DateFields date, DateOrder order, Civil *civil) {
    const Field *fields = date.fields;
    Field year = fields[0], month = {1, 1}, day = {1, 1};
    if (date.count == 1 && year.digits > 5)
        return read_compact(year, civil);
    if (date.count == 0 || (date.count == 1 && !is_year(year)) ||
        (date.count == 2 && date.separator == '.' && year.digits > 2)) /* 2019.5 may be a decimal year */
        return STAMP_UNKNOWN;
    if (year.digits >= 4) {
        month = date.count > 1 ? fields[1] : month;
        day = date.count > 2 ? fields[2] : day;
    } else if (!is_year(year = fields[date.count - 1])) {
        return year.digits == 2 && (date.count == 3 || !fields[0].digits) ? STAMP_SHORT_YEAR : STAMP_UNKNOWN;
    } else if (date.count == 2) {
        month = fields[0];
    } else {
        bool month_first = !fields[0].digits || (fields[1].digits && order == MONTH_FIRST);
        month = fields[!month_first];
        day = fields[month_first];
    }
    if (month.digits > 2 || day.digits > 2 || !day.digits)
        return STAMP_UNKNOWN;
    *civil = (Civil){.year = (int)year.value, .month = (int)month.value, .day = (int)day.value};
    return STAMP_READ;
}

static bool scan_pair(const char **at, char mark, int *pair) {
    const char *next = *at + 1;
    Field field = **at == mark ? scan_digits(&next) : (Field){0};
    if (field.digits < 1 + (mark != ':') || field.digits > 2)
        return false;
    *pair = (int)field.value;
    *at = next;
    return true;
}

static bool scan_half_day(const char **text, Civil *civil) {
    const char *at = strncmp(*text, "\u202f", 3) == 0 ? *text + 3 : skip(*text, " ");
    bool morning = scan_word(&at, "AM") || scan_word(&at, "a.m.");
    if (!morning && !scan_word(&at, "PM") && !scan_word(&at, "p.m."))
        return true;
    *text = at;
    bool fits = civil->hour >= 1 && civil->hour <= 12;
    civil->hour = civil->hour % 12 + (morning ? 0 : 12);
    return fits;
}

/* `text` is at the first digit. */
static const char *scan_fraction(const char *text, int *micro) {
    for (int scale = TIME_SECOND / 10; g_ascii_isdigit(*text); scale /= 10)
        *micro += (*text++ - '0') * scale;
    return text;
}

static bool scan_time_of_day(const char **at, Civil *civil) {
    Field field = scan_digits(at);
    bool has_seconds = field.digits == 6;
    if (has_seconds)
        civil->second = take_pair(&field);
    if (field.digits == 4)
        civil->minute = take_pair(&field);
    else if (scan_pair(at, ':', &civil->minute))
        has_seconds = scan_pair(at, ':', &civil->second);
    civil->hour = (int)(field.value % 100);
    if (has_seconds && (**at == '.' || **at == ','))
        *at = scan_fraction(*at + 1, &civil->micro);
    return field.digits <= 2 && (!**at || scan_half_day(at, civil));
}

/* Reads all that is left. */
static bool read_zone(const char *at, Stamp *stamp) {
    Time *offset = &stamp->offset;
    *offset = TIME_NONE;
    *stamp->zone = '\0';
    if (!*at)
        return true;
    at = skip(at, " ");
    if (scan_word(&at, "UTC") || scan_word(&at, "GMT") || scan_word(&at, "Z"))
        *offset = 0;
    if (!*at)
        return true;
    if (*offset == TIME_NONE && zones_is_short_name(at))
        return g_strlcpy(stamp->zone, at, sizeof stamp->zone);
    g_autofree char *padded = strlen(at) == 2 ? g_strdup_printf("%c0%c", at[0], at[1]) : NULL;
    return time_parse_zone(padded ? padded : at, offset);
}

static StampStatus finish(Civil civil, Stamp *stamp) {
    bool closes_day = civil.hour == 24 && !civil.minute && !civil.second && !civil.micro;
    civil.hour = closes_day ? 0 : civil.hour;
    if (!time_civil_is_valid(civil))
        return STAMP_IMPOSSIBLE;
    stamp->closes_day = closes_day;
    stamp->local = time_from_civil(civil) + (closes_day ? TIME_DAY : 0);
    return STAMP_READ;
}

StampStatus stamp_parse(const char *text, DateOrder order, Stamp *stamp) {
    Civil civil = {0};
    DateFields date = scan_date_fields(&text);
    StampStatus status = read_date(date, order, &civil);
    if (status != STAMP_READ)
        return status;
    const char *clock = skip(text, "Tt_,. ");
    bool has_day = date.count == 3 || date.fields[0].digits == 8;
    if (has_day && clock > text && g_ascii_isdigit(*clock)) {
        text = clock;
        if (!scan_time_of_day(&text, &civil))
            return STAMP_UNKNOWN;
    } else if (*text == '-' || (*text && !has_day)) {
        return STAMP_UNKNOWN; /* in 2019-01-31-06 the end is as likely an hour as an offset */
    }
    return read_zone(text, stamp) ? finish(civil, stamp) : STAMP_UNKNOWN;
}

StampStatus stamp_parse_clock(const char *text, Stamp *stamp) {
    Civil civil = {.year = 1970, .month = 1, .day = 1};
    return g_ascii_isdigit(*text) && scan_time_of_day(&text, &civil) && read_zone(text, stamp) ? finish(civil, stamp)
                                                                                               : STAMP_UNKNOWN;
}

/* What a pattern reads. */
typedef struct {
    struct tm parts;
    int micro;
    char zone[STAMP_ZONE_SIZE];
} Fit;

static const char *scan_zone_name(const char *text, char name[STAMP_ZONE_SIZE]) {
    text = skip(text, " ");
    size_t length = strcspn(text, " )],;");
    (void)g_snprintf(name, STAMP_ZONE_SIZE, "%.*s", (int)MIN(length, STAMP_ZONE_SIZE), text);
    return text + length;
}

static const char *first_own_field(const char *format) {
    for (const char *at = strchr(format, '%'); at && at[1]; at = strchr(at + 2, '%'))
        if (at[1] == 'f' || at[1] == 'Z')
            return at;
    return NULL;
}

/* strptime(), which passes over `%Z` and lacks Python's `%f` for a fraction of a second. Those fields are read here and
 * cut out, so that one call sees all the others. A fraction after the last `%S` needs no `%f`. */
static bool fit_format(const char *text, const char *format, Fit *fit) {
    fit->parts = (struct tm){.tm_year = -1900, .tm_mday = 1, .tm_gmtoff = LONG_MIN};
    const char *field = first_own_field(format);
    g_autofree char *head = field ? g_strndup(format, (size_t)(field - format)) : NULL;
    const char *rest = strptime(text, head ? head : format, &fit->parts);
    if (rest && field) {
        const char *after = field[1] == 'f' ? scan_fraction(rest, &fit->micro) : scan_zone_name(rest, fit->zone);
        g_autofree char *less_text = g_strdup_printf("%.*s%s", (int)(rest - text), text, after);
        g_autofree char *less_format = g_strconcat(head, field + 2, NULL);
        return fit_format(less_text, less_format, fit);
    }
    if (rest && *rest == '.' && (g_str_has_suffix(format, "%S") || g_str_has_suffix(format, "%T")))
        rest = scan_fraction(rest + 1, &fit->micro);
    return rest && !*rest && fit->parts.tm_year + 1900 >= 100;
}

/* strptime() has no hour 24. The hour is the `24` that reads as 0 and as 23 when it is changed to those. */
static bool fit_day_end(const char *text, const char *format, Fit *fit) {
    for (const char *at = strstr(text, "24"); at && at - text < LONGEST_STAMP; at = strstr(at + 1, "24")) {
        g_autofree char *late = g_strdup_printf("%.*s23%s", (int)(at - text), text, at + 2);
        g_autofree char *early = g_strdup_printf("%.*s00%s", (int)(at - text), text, at + 2);
        Fit other = *fit = (Fit){0};
        if (fit_format(late, format, &other) && other.parts.tm_hour == 23 && fit_format(early, format, fit) &&
            fit->parts.tm_hour == 0) {
            fit->parts.tm_hour = 24;
            return true;
        }
    }
    return false;
}

/* Loggers write 01:30 as `130`, which strptime() would read as 13:00. NULL if the text needs no zeros. */
static char *pad_clock(const char *text, const char *format) {
    size_t length = strlen(text), digits = 0;
    while (digits < length && g_ascii_isdigit(text[length - 1 - digits]))
        digits++;
    if (!digits || digits >= strlen("0130") || !g_str_has_suffix(format, "%H%M"))
        return NULL;
    return g_strdup_printf("%.*s%s%s", (int)(length - digits), text, &"0000"[digits], text + length - digits);
}

bool stamp_has_short_year(const char *format) {
    return (strstr(format, "%y") || strstr(format, "%-y") || strstr(format, "%D")) && !strstr(format, "%C");
}

StampStatus stamp_parse_near(const char *text, const char *format, int year, Stamp *stamp) {
    /* strptime() would give seconds since 1970 in this machine's zone. */
    if (g_str_equal(format, "%s")) {
        gint64 seconds = 0;
        bool is_whole = g_ascii_string_to_signed(text, 10, -6e10, 2.5e11, &seconds, NULL);
        *stamp = (Stamp){.local = seconds * TIME_SECOND};
        return is_whole ? STAMP_READ : STAMP_UNKNOWN;
    }
    g_autofree char *padded = pad_clock(text, format);
    text = padded ? padded : text;
    Fit fit = {0};
    if (!fit_format(text, format, &fit) && !fit_day_end(text, format, &fit))
        return STAMP_UNKNOWN;
    const struct tm *parts = &fit.parts;
    Civil civil = {parts->tm_year + 1900, parts->tm_mon + 1, parts->tm_mday, parts->tm_hour,
                   parts->tm_min,         parts->tm_sec,     fit.micro};
    if (year)
        civil.year += (int)lround((double)(year - civil.year) / CENTURY) * CENTURY;
    stamp->offset = parts->tm_gmtoff == LONG_MIN ? TIME_NONE : parts->tm_gmtoff * TIME_SECOND;
    memcpy(stamp->zone, fit.zone, sizeof stamp->zone);
    return finish(civil, stamp);
}

StampStatus stamp_parse_format(const char *text, const char *format, Stamp *stamp) {
    return stamp_parse_near(text, format, 0, stamp);
}

char *stamp_pattern(const char *text, DateOrder order) {
    DateFields date = scan_date_fields(&(const char *){text});
    bool month_first = !date.fields[0].digits || (date.fields[1].digits && order == MONTH_FIRST);
    bool has_half_day = g_regex_match_simple("[ap]m\\b", text, G_REGEX_CASELESS, 0);
    const char *letters = date.count < 3 ? "my" : month_first ? "mdyHMS" : "dmyHMS";
    GString *pattern = g_string_new(NULL);
    while (*text) {
        size_t digits = strspn(text, "0123456789"), length = digits ? digits : count_letters(text);
        bool is_field = digits ? *letters : length > 2 && *letters == 'm';
        if (is_field)
            g_string_append_printf(pattern, "%%%c",
                                   !digits                           ? 'b'
                                   : digits == 4                     ? 'Y'
                                   : *letters == 'H' && has_half_day ? 'I'
                                                                     : *letters);
        else if (!digits && length == 2 && has_half_day)
            g_string_append(pattern, "%p");
        else
            g_string_append_len(pattern, text, (gssize)MAX(length, 1));
        letters += is_field;
        text += MAX(length, 1);
    }
    return g_string_free(pattern, FALSE);
}

unsigned stamp_clue(const char *text) {
    if (strspn(text, "0123456789") > 2)
        return 0;
    DateFields date = scan_date_fields(&text);
    Field a = date.fields[0], b = date.fields[1];
    if (date.count < 3 || !is_year(date.fields[2]) || !a.digits || !b.digits || a.value == b.value)
        return 0;
    if (a.value > MONTHS || b.value > MONTHS)
        return b.value <= MONTHS ? CLUE_DAY_FIRST : a.value <= MONTHS && date.separator != '.' ? CLUE_MONTH_FIRST : 0;
    return date.separator == '.' ? 0 : CLUE_EITHER_FIRST;
}
