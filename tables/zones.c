#include "tables/zones.h"

#include <string.h>

#define MOSCOW "Europe/Moscow" /* MSK was +04:00 from 2011 to 2014 */

static const struct {
    const char *name, *zone; /* no zone if the name has several meanings */
} SHORT_NAMES[] = {
    {"UTC", "Z"},       {"GMT", "Z"},       {"UT", "Z"},     {"WET", "Z"},    {"WEST", "+01"}, {"CET", "+01"},
    {"CEST", "+02"},    {"MEZ", "+01"},     {"MESZ", "+02"}, {"EET", "+02"},  {"EEST", "+03"}, {"MSK", MOSCOW},
    {"МСК", MOSCOW},    {"MSD", "+04"},     {"WAT", "+01"},  {"CAT", "+02"},  {"SAST", "+02"}, {"EAT", "+03"},
    {"PKT", "+05"},     {"WIB", "+07"},     {"HKT", "+08"},  {"SGT", "+08"},  {"JST", "+09"},  {"KST", "+09"},
    {"AWST", "+08"},    {"ACST", "+09:30"}, {"AEST", "+10"}, {"AEDT", "+11"}, {"NZST", "+12"}, {"NZDT", "+13"},
    {"ACDT", "+10:30"}, {"BRT", "-03"},     {"EST", "-05"},  {"EDT", "-04"},  {"MST", "-07"},  {"MDT", "-06"},
    {"PST", "-08"},     {"PDT", "-07"},     {"HST", "-10"},  {"AKST", "-09"}, {"AKDT", "-08"}, {"CST", NULL},
    {"CDT", NULL},      {"IST", NULL},      {"BST", NULL},   {"AST", NULL},   {"ADT", NULL},   {"GST", NULL},
    {"NST", NULL},      {"NDT", NULL},      {"SST", NULL},   {"AMT", NULL},   {"ECT", NULL},
};

GTimeZone *zones_find(const char *name) {
    Time offset = 0;
    if (time_parse_zone(name, &offset))
        return g_time_zone_new_offset((gint32)(offset / TIME_SECOND));
    /* GLib would read `UTC+3` as POSIX does, three hours west. */
    bool is_name = g_ascii_isalpha(*name) && !strchr(name, '.') && (strchr(name, '/') || !strpbrk(name, "0123456789"));
    return is_name ? g_time_zone_new_identifier(name) : NULL;
}

static size_t find_short_name(const char *name) {
    size_t i = 0;
    while (i < G_N_ELEMENTS(SHORT_NAMES) && g_ascii_strcasecmp(name, SHORT_NAMES[i].name) != 0)
        i++;
    return i;
}

bool zones_is_short_name(const char *name) { return find_short_name(name) < G_N_ELEMENTS(SHORT_NAMES); }

/* `+3`, `-05:00` or `+5:30`, perhaps with blanks. */
static GTimeZone *find_offset(const char *text) {
    g_autoptr(GString) offset = g_string_new(text);
    g_string_replace(offset, " ", "", 0);
    g_string_replace(offset, "−", "-", 0);
    if (offset->len > 1 && strspn(offset->str + 1, "0123456789") == 1)
        g_string_insert_c(offset, 1, '0');
    return *offset->str == '+' || *offset->str == '-' ? zones_find(offset->str) : NULL;
}

GTimeZone *zones_find_stated(const char *name) {
    size_t index = find_short_name(name);
    if (index < G_N_ELEMENTS(SHORT_NAMES))
        return SHORT_NAMES[index].zone ? zones_find(SHORT_NAMES[index].zone) : NULL;
    if (g_ascii_strncasecmp(name, "UTC", 3) == 0 || g_ascii_strncasecmp(name, "GMT", 3) == 0)
        return find_offset(name + 3);
    return strchr(name, '/') || g_str_equal(name, "Z") ? zones_find(name) : find_offset(name);
}

static const char *word_end(const char *at) {
    while (g_unichar_isalpha(g_utf8_get_char(at)))
        at = g_utf8_next_char(at);
    return at;
}

/* What may follow `UTC`, or stand alone in brackets. */
static const char *offset_end(const char *start) {
    const char *at = start + strspn(start, " ");
    size_t sign = g_str_has_prefix(at, "−") ? strlen("−") : *at == '+' || *at == '-';
    at += sign + strspn(at + sign, " ");
    return sign && g_ascii_isdigit(*at) ? at + strspn(at, "0123456789:.") : start;
}

static const char *region_end(const char *start) {
    const char *end = start;
    while (g_ascii_isalpha(*end) || *end == '/' || *end == '_')
        end++;
    g_autofree char *name = g_strndup(start, (size_t)(end - start));
    g_autoptr(GTimeZone) zone = strchr(name, '/') ? zones_find(name) : NULL;
    return zone ? end : start;
}

static bool is_zone_word(const char *heading, const char *start, const char *end) {
    static const char *const endings[] = {"cet", "cest", "msk", "pst", "cst", "jst", "aest", NULL};
    g_autofree char *word = g_strndup(start, (size_t)(end - start));
    if (g_ascii_strcasecmp(word, "UTC") == 0 || g_ascii_strcasecmp(word, "GMT") == 0)
        return true;
    /* In lower case `est` and `cat` are words. */
    return zones_is_short_name(word) && (!strpbrk(word, "abcdefghijklmnopqrstuvwxyz") ||
                                         (start > heading && start[-1] == '_' && g_strv_contains(endings, word)));
}

/* The end of the name of a zone that begins here, or `start`. */
static const char *zone_end(const char *heading, const char *start) {
    const char *end = word_end(start);
    if (is_zone_word(heading, start, end))
        return *end == '/' && is_zone_word(heading, end + 1, word_end(end + 1)) ? word_end(end + 1) : offset_end(end);
    if (end == start && start > heading && strchr("([", start[-1]))
        return *offset_end(start) == ')' || *offset_end(start) == ']' ? offset_end(start) : start;
    return *end == '/' ? region_end(start) : start;
}

char *zones_in_heading(const char *heading) {
    for (const char *at = heading; *at; at = MAX(word_end(at), g_utf8_next_char(at))) {
        const char *end = zone_end(heading, at);
        if (end > at)
            return g_strndup(at, (size_t)(end - at));
    }
    return g_str_has_suffix(heading, "UTC") ? g_strdup("UTC") : NULL;
}
