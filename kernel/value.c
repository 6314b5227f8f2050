#include "kernel/value.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *value_format_number(double number, char text[VALUE_TEXT_SIZE]) {
    number += 0.0; /* -0 is shown as 0, as the store gives it back */
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(text, VALUE_TEXT_SIZE, "%.*g", digits, number);
        if (digits == 17 || strtod(text, NULL) == number)
            break;
    }
    return text;
}

const char *value_format(const ValueType *type, double value, char text[VALUE_TEXT_SIZE]) {
    switch (type->kind) {
    case VALUE_FLAG:
        return value != 0 ? "true" : "false";
    case VALUE_DATE:
        return time_format((Time)value, text);
    case VALUE_CATEGORY:
        return type->words[(uint32_t)value];
    case VALUE_GEOMETRY:
        return "a shape";
    default:
        return value_format_number(value, text);
    }
}

static inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/* Compares the runs of digits at `*a` and `*b`, and moves past them. */
static int compare_numbers(const char **a, const char **b) {
    while (**a == '0')
        ++*a;
    while (**b == '0')
        ++*b;
    int order = 0;
    for (; is_digit(**a) && is_digit(**b); ++*a, ++*b)
        order = order ? order : **a - **b;
    int longer = is_digit(**a) - is_digit(**b);
    return longer ? longer : order;
}

/* A path also ends at the byte `end`. */
static inline int compare_until(const char *a, const char *b, char end) {
    const char *left = a, *right = b;
    for (;;) {
        int order = 0;
        if (is_digit(*left) && is_digit(*right)) {
            order = compare_numbers(&left, &right);
        } else {
            int first = *left == end ? 0 : (unsigned char)*left, second = *right == end ? 0 : (unsigned char)*right;
            if (!first && !second)
                return strncmp(a, b, (size_t)(left - a < right - b ? right - b : left - a));
            order = first - second;
            left++;
            right++;
        }
        if (order)
            return order;
    }
}

int path_compare(const char *a, const char *b) { return compare_until(a, b, '\0'); }

int path_compare_arrays(const char *a, const char *b) { return compare_until(a, b, '['); }
