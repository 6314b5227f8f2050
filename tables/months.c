#include "tables/months.h"

#include <glib.h>
#include <string.h>

static const struct {
    const char *name, *short_name;
    int days;
} MONTHS[MONTHS_IN_YEAR] = {{"January", "Jan", 31}, {"February", "Feb", 29}, {"March", "Mar", 31},
                            {"April", "Apr", 30},   {"May", "May", 31},      {"June", "Jun", 30},
                            {"July", "Jul", 31},    {"August", "Aug", 31},   {"September", "Sep", 30},
                            {"October", "Oct", 31}, {"November", "Nov", 30}, {"December", "Dec", 31}};

static int month_of(const char *text, size_t length) {
    if (length == 4 && g_ascii_strncasecmp(text, "Sept", length) == 0)
        length = 3;
    for (int i = 0; i < MONTHS_IN_YEAR; i++)
        if ((length == 3 || length == strlen(MONTHS[i].name)) && g_ascii_strncasecmp(text, MONTHS[i].name, length) == 0)
            return i + 1;
    return 0;
}

int month_parse(const char *text) { return month_of(text, strlen(text) - g_str_has_suffix(text, ".")); }

const char *month_short_name(int month) { return MONTHS[month - 1].short_name; }

bool month_parse_day(const char *text, int *month, int *day) {
    *month = *day = 0;
    for (int field = 0; field < 2; field++) {
        size_t digits = strspn(text, G_CSET_DIGITS), letters = strspn(text, G_CSET_a_2_z G_CSET_A_2_Z);
        if (digits == 1 || digits == 2)
            *day = (int)g_ascii_strtoll(text, NULL, 10);
        else
            *month = month_of(text, letters);
        text += digits + letters;
        text += strspn(text, " -./");
    }
    return !*text && *month && *day && *day <= MONTHS[*month - 1].days;
}
