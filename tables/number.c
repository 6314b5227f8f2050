#include "tables/number.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { EXACT_DIGITS = 15 };

/* A number as C spells it. */
typedef struct {
    char text[NUMBER_MOST_CHARACTERS + 8];
    size_t length;
    bool has_fraction;
} Plain;

static size_t count_digits(const char *text) {
    size_t count = 0;
    while (g_ascii_isdigit(text[count]))
        count++;
    return count;
}

static const char *copy(Plain *plain, const char *text, size_t length) {
    if (plain->length + length <= NUMBER_MOST_CHARACTERS)
        memcpy(plain->text + plain->length, text, length);
    plain->length += length;
    return text + length;
}

static const char *scan_sign(Plain *plain, const char *at) {
    size_t minus = *at == '-' ? 1 : strncmp(at, "\u2212", 3) == 0 ? 3 : 0;
    if (minus)
        copy(plain, "-", 1);
    return at + (minus ? minus : *at == '+');
}

static size_t group_mark_length(const char *at, char mark) {
    static const char *const wide_marks[] = {"\u00a0", "\u202f", "\u2009", "\u2019"};
    if (*at == ' ' || *at == '\'' || *at == (mark == '.' ? ',' : '.'))
        return 1;
    for (size_t i = 0; (unsigned char)*at >= 0x80 && i < G_N_ELEMENTS(wide_marks); i++)
        if (g_str_has_prefix(at, wide_marks[i]))
            return strlen(wide_marks[i]);
    return 0;
}

static const char *scan_whole_part(Plain *plain, const char *at, char mark) {
    size_t digits = count_digits(at);
    bool may_group = digits >= 1 && digits <= 3 && *at != '0';
    at = copy(plain, at, digits);
    const char *first_mark = at;
    size_t gap = may_group ? group_mark_length(at, mark) : 0;
    while (gap && strncmp(at, first_mark, gap) == 0 && count_digits(at + gap) == 3)
        at = copy(plain, at + gap, 3);
    return at;
}

/* Gives the end of the number at the start of the text, or NULL. */
static const char *scan(Plain *plain, const char *text, char mark) {
    plain->length = 0;
    plain->has_fraction = false;
    const char *at = scan_sign(plain, text);
    if (!g_ascii_isdigit(at[*at == mark]))
        return NULL;
    at = scan_whole_part(plain, at, mark);
    if (*at == mark) {
        copy(plain, ".", 1);
        plain->has_fraction = g_ascii_isdigit(at[1]);
        at = copy(plain, at + 1, count_digits(at + 1));
    }
    if (*at == 'e' || *at == 'E') {
        size_t head = 1 + (at[1] == '+' || at[1] == '-'), digits = count_digits(at + head);
        at = digits ? copy(plain, at, head + digits) : at;
    }
    if (plain->length > NUMBER_MOST_CHARACTERS)
        return NULL;
    plain->text[plain->length] = '\0';
    return at;
}

/* Few digits over a power of ten are both exact, so that one division rounds as strtod() does. */
static bool parse_short(const char *text, char mark, double *number) {
    const char *start = text + (*text == '-'), *at = start;
    double digits = 0, scale = 1;
    for (; g_ascii_isdigit(*at); at++)
        digits = digits * 10 + (*at - '0');
    if (at == start)
        return false;
    if (*at == mark)
        for (at++; g_ascii_isdigit(*at); at++) {
            digits = digits * 10 + (*at - '0');
            scale *= 10;
        }
    *number = (start == text ? digits : -digits) / scale;
    return !*at && at - start <= EXACT_DIGITS;
}

static char settle(const char *text, char mark) {
    return mark != NUMBER_COMMA_IF_ANY ? mark : strchr(text, ',') ? ',' : '.';
}

bool number_parse(const char *text, char mark, double *number) {
    mark = settle(text, mark);
    if (parse_short(text, mark, number))
        return true;
    Plain plain;
    const char *end = scan(&plain, text, mark);
    if (!end || *end)
        return false;
    *number = g_ascii_strtod(plain.text, NULL);
    return isfinite(*number);
}

/* Whether the number ends here, and is not the start of a date or a list. */
static bool ends_number(const char *end) { return end && !g_ascii_isdigit(*end) && *end != '.' && *end != ','; }

char *number_respell(const char *text, char mark) {
    Plain plain;
    const char *end = scan(&plain, text, settle(text, mark));
    return ends_number(end) ? g_strconcat(plain.text, end, NULL) : g_strdup(text);
}

size_t number_whole_length(const char *text) {
    size_t digits = count_digits(text);
    return digits && strcmp(text + digits, ".0") == 0 ? digits : strlen(text);
}

unsigned number_clue(const char *text) {
    while (*text == '<' || *text == ' ')
        text++;
    Plain plain;
    const char *point_end = scan(&plain, text, '.');
    bool point_fraction = plain.has_fraction;
    const char *comma_end = scan(&plain, text, ',');
    bool by_point = ends_number(point_end), by_comma = ends_number(comma_end);
    if (by_point && by_comma)
        return point_fraction ? CLUE_POINT_OR_GROUP : plain.has_fraction ? CLUE_COMMA_OR_GROUP : 0;
    if (by_point)
        return memchr(text, ',', (size_t)(point_end - text)) ? CLUE_GROUPING_COMMA : CLUE_POINT;
    if (by_comma)
        return memchr(text, '.', (size_t)(comma_end - text)) ? CLUE_GROUPING_POINT : CLUE_COMMA;
    return 0;
}
