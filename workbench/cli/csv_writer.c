#include "workbench/cli/csv_writer.h"

#include <math.h>
#include <string.h>

enum { FLUSH_BYTES = 1 << 16 };

Csv csv_start(FILE *stream) { return (Csv){.stream = stream, .pending = g_string_new(NULL), .day = TIME_NONE}; }

static void flush(Csv *csv) {
    fwrite(csv->pending->str, 1, csv->pending->len, csv->stream);
    g_string_truncate(csv->pending, 0);
}

void csv_finish(Csv *csv) {
    flush(csv);
    g_string_free(csv->pending, true);
}

static void put(Csv *csv, const char *text, size_t length, char after) {
    g_string_append_len(csv->pending, text, (gssize)length);
    g_string_append_c(csv->pending, after);
    if (csv->pending->len >= FLUSH_BYTES)
        flush(csv);
}

void csv_put_text(Csv *csv, const char *text, char after) {
    size_t plain = strcspn(text, ",\"\r\n");
    bool is_formula = *text && strchr("=+-@\t\r", *text);
    if (!text[plain] && !is_formula) {
        put(csv, text, plain, after);
        return;
    }
    g_autoptr(GString) cell = g_string_new(text);
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_prepend(cell, is_formula ? "\"'" : "\"");
    g_string_append_c(cell, '"');
    put(csv, cell->str, cell->len, after);
}

static void write_digits(char *text, int count, uint64_t number) {
    for (; count--; number /= 10)
        text[count] = (char)('0' + number % 10);
}

void csv_put_time(Csv *csv, Time time, char after) {
    Time since_midnight = (time % TIME_DAY + TIME_DAY) % TIME_DAY;
    if (time % TIME_SECOND) {
        char text[TIME_TEXT_SIZE];
        put(csv, text, strlen(time_format(time, text)), after);
        return;
    }
    if (time - since_midnight != csv->day) {
        csv->day = time - since_midnight;
        csv->date_length = strlen(time_format(csv->day, csv->date));
    }
    char *clock = csv->date + csv->date_length - strlen("00:00:00");
    write_digits(clock, 2, (uint64_t)(since_midnight / TIME_HOUR));
    write_digits(clock + 3, 2, (uint64_t)(since_midnight / TIME_MINUTE % 60));
    write_digits(clock + 6, 2, (uint64_t)(since_midnight / TIME_SECOND % 60));
    put(csv, csv->date, csv->date_length, after);
}

__extension__ typedef unsigned __int128 Wide;

/* The digits that value_format_number() gives a number from 0.001 up to 1e15, as `*digits / 10^*places`. It is exact,
 * since the number is a 53-bit integer over a power of two. False for a tie, which is left to the C library. */
static bool find_digits(double number, uint64_t *digits, int *places) {
    int exponent = 0;
    uint64_t mantissa = (uint64_t)(frexp(number, &exponent) * 0x1p53), scale = 1;
    int shift = 53 - exponent;
    const Wide one = (Wide)1 << shift;
    for (*places = 0; (Wide)mantissa * scale < 100000000000000 * one; ++*places)
        scale *= 10;
    for (int count = 15; count <= 17; count++, ++*places, scale *= 10) {
        Wide scaled = (Wide)mantissa * scale, below = scaled & (one - 1);
        bool up = 2 * below > one;
        /* Below a power of two the doubles lie twice as close. */
        Wide miss = up ? 2 * (one - below) : (mantissa == UINT64_C(1) << 52 ? 4 : 2) * below;
        *digits = (uint64_t)(scaled >> shift) + up;
        if (2 * below == one || miss == scale)
            return false;
        if (miss < scale)
            return true;
    }
    return false;
}

/* printf() and strtod() take most of an export's time, so the usual numbers go round them. */
static size_t format_number(double number, char text[VALUE_TEXT_SIZE]) {
    uint64_t digits = 0;
    int places = 0;
    if (number != 0 &&
        (!(fabs(number) >= 0.001 && fabs(number) < 9e14) || !find_digits(fabs(number), &digits, &places)))
        return strlen(value_format_number(number, text));
    for (; places && digits % 10 == 0; places--)
        digits /= 10;
    char reversed[VALUE_TEXT_SIZE];
    size_t length = 0;
    for (int place = 0; digits || place <= places; place++, digits /= 10) {
        if (place && place == places)
            reversed[length++] = '.';
        reversed[length++] = (char)('0' + digits % 10);
    }
    if (number < 0)
        reversed[length++] = '-';
    for (size_t i = 0; i < length; i++)
        text[i] = reversed[length - 1 - i];
    return length;
}

void csv_put_value(Csv *csv, const ValueType *type, double value, char after) {
    char text[VALUE_TEXT_SIZE];
    if (type->kind == VALUE_NUMBER)
        put(csv, text, format_number(value, text), after);
    else
        csv_put_text(csv, value_format(type, value, text), after);
}
