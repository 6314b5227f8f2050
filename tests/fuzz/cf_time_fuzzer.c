/* The input is three lines: a NetCDF file's units of time, its calendar, and numbers for stamps and then for bounds. */
#include "tables/cf_time.h"
#include "tests/fuzz/trial.h"

enum { TIMES = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", 3);
    if (g_strv_length(lines) < 3)
        return 0;
    double numbers[3 * TIMES];
    char *rest = lines[2];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        numbers[i] = g_ascii_strtod(rest, &rest);
    g_autofree char *why = NULL;
    g_autoptr(GArray) rows =
        cf_time_rows((CfAxis){lines[0], lines[1], numbers, numbers + TIMES, TIMES}, (CfOptions){0}, &why);
    g_assert_true(!rows != !why);
    for (guint i = 0; rows && i < rows->len; i++) {
        CfRow row = g_array_index(rows, CfRow, i);
        g_assert_true(row.index < TIMES && (row.to == TIME_NONE || row.to > row.from));
    }
    return 0;
}
