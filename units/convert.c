/* Carries numbers, and values as users type them, from one unit to another. */
#include "base/words.h"
#include "units/private.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The relative error that a few operations leave in a scale. */
static const long double NOISE = 16 * LDBL_EPSILON;

static long double offset_between(const Unit *from, const Unit *to) {
    return from->absolute && to->absolute ? (from->zero - to->zero) / to->scale : 0;
}

/* Looks for small whole numbers in this ratio, by continued fractions. */
static bool find_fraction(long double ratio, Conversion *conversion) {
    long double times = 1, over = 0, times_before = 0, over_before = 1, rest = ratio;
    while (times * over < 1e15L) {
        long double whole = floorl(rest);
        long double next_times = whole * times + times_before, next_over = whole * over + over_before;
        times_before = times;
        over_before = over;
        times = next_times;
        over = next_over;
        if (fabsl(times / over - ratio) <= NOISE * ratio) {
            conversion->times = (double)times;
            conversion->over = (double)over;
            return times * over < 1e15L;
        }
        if (rest == whole)
            break;
        rest = 1 / (rest - whole);
    }
    return false;
}

Conversion unit_conversion(const Unit *from, const Unit *to) {
    Conversion conversion = {1, 1, (double)offset_between(from, to)};
    long double ratio = from->scale / to->scale;
    if (from == to || find_fraction(ratio, &conversion))
        return conversion;
    conversion.times = ratio < 1 ? 1 : (double)ratio;
    conversion.over = ratio < 1 ? (double)(1 / ratio) : 1;
    return conversion;
}

double unit_convert_literal(double value, const Unit *from, const Unit *to) {
    if (from == to || !isfinite(value))
        return value;
    char digits[VALUE_TEXT_SIZE];
    long double scaled = strtold(value_format_number(value, digits), NULL) * from->scale / to->scale;
    long double offset = offset_between(from, to), result = scaled + offset;
    long double noise = NOISE * (fabsl(scaled) + (offset != 0 ? (from->zero + to->zero) / to->scale : 0));
    if (fabsl(result) <= noise)
        return 0;
    int sound_digits = (int)fminl(log10l(fabsl(result) / noise) - 1, DBL_DIG);
    (void)snprintf(digits, sizeof digits, "%.*Lg", sound_digits, result);
    return fabsl(strtold(digits, NULL) - result) <= noise ? strtod(digits, NULL) : (double)result;
}

static G_GNUC_PRINTF(2, 3) bool refuse(char **why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *why = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return false;
}

static bool parse_quantity(Units *units, const char *unit_text, const char *text, double *value, char **why) {
    char *rest = NULL;
    *value = g_ascii_strtod(text, &rest);
    if (rest == text || strspn(text, "+-.0123456789eE") < (size_t)(rest - text) || !isfinite(*value))
        return refuse(why, "'%s' is not a finite number", text);
    if (*rest == ',')
        return refuse(why, "'%s' has a comma: write decimals with a point, and thousands with no mark", text);
    rest += strspn(rest, " \t");
    if (!*rest || strcmp(rest, unit_text) == 0)
        return true;
    /* A unit may start with a factor, which would turn `1 200 m` into 200 m. */
    if (strchr("+-.0123456789", *rest) && !g_str_has_prefix(rest, "1/"))
        return refuse(why, "'%s' is not one number, bare or with a unit", text);
    const Unit *to = unit_parse(units, unit_text, why);
    const Unit *from = to ? unit_parse(units, rest, why) : NULL;
    if (!from)
        return false;
    if (!unit_same_dimension(from, to))
        return refuse(why, "'%s' cannot be converted to %s", text, *unit_text ? unit_text : "a number with no unit");
    *value = unit_convert_literal(*value, from, to);
    return isfinite(*value) || refuse(why, "'%s' is too large in %s", text, unit_text);
}

static bool parse_word(const ValueType *type, const char *text, double *value, char **why) {
    g_autoptr(GString) words = g_string_new(NULL);
    for (uint32_t i = 0; i < type->word_count; i++) {
        if (strcmp(type->words[i], text) == 0) {
            *value = i;
            return true;
        }
    }
    for (uint32_t i = 0; i < type->word_count; i++)
        g_string_append_printf(words, "%s%s", i ? ", " : "", type->words[i]);
    const char *near = words_nearest(text, type->words, type->word_count);
    if (near)
        g_string_append_printf(words, "; did you mean '%s'?", near);
    return refuse(why, "'%s' is not one of %s", text, words->str);
}

bool units_parse_value(Units *units, const ValueType *type, Time zone, const char *text, double *value, char **why) {
    g_autofree char *bare = g_strstrip(g_strdup(text));
    Time time = 0;
    switch (type->kind) {
    case VALUE_FLAG:
        *value = g_ascii_strcasecmp(bare, "true") == 0 || strcmp(bare, "1") == 0;
        return *value != 0 || g_ascii_strcasecmp(bare, "false") == 0 || strcmp(bare, "0") == 0 ||
               refuse(why, "'%s' is not true or false", bare);
    case VALUE_DATE:
        if (!time_parse(bare, zone, &time))
            return refuse(why, "'%s' is not a date such as 2020-05-01 or 2020-05-01T06:00", bare);
        *value = (double)time;
        return true;
    case VALUE_GEOMETRY:
        return refuse(why, "a shape cannot be given here: it comes from a formula, a rule set or a query");
    case VALUE_CATEGORY:
        return parse_word(type, bare, value, why);
    default:
        return parse_quantity(units, type->unit ? type->unit : "", bare, value, why);
    }
}

double unit_to_si(double value, const Unit *unit) { return (double)(value * unit->scale + unit->zero); }
