/* The first byte chooses how a model reads a table, and the rest is the table. Its first line is also read as a date
 * and as a duration, and the whole as the extract that a store keeps. */
#include <string.h>

#include "tables/extract.h"
#include "tables/stamp.h"
#include "tables/zones.h"
#include "tests/fuzz/trial.h"

#define SERIES(keys) "resources: {q: {unit: mm/d, " keys "}, m: {unit: mm/d, formula: 'mean(q, 2d)'}}"

static const char *const readers[] = {
    SERIES("data: {file: t.csv, column: q}"),
    SERIES("data: {file: t.csv, column: q, gaps: linear, duplicates: mean, missing: [-9999], below_limit: 0.5}"),
    SERIES("data: {file: t.csv, column: q, unit: mm, total: true, gaps: hold, shift: -1mo}"),
    SERIES("data: {file: t.csv, column: q, repeat: true, gaps: 0, duplicates: last}"),
    SERIES("data: {file: t.csv, column: q, zone: Europe/Oslo, decimal: ',', encoding: latin1}, valid: 1d"),
    SERIES("data: {file: t.csv, column: q, time: [year, month, day], where: {name: a}}"),
    SERIES("data: {file: t.csv, column: q, time: date, format: '%d.%m.%y %H:%M'}"),
    SERIES("data: {file: t.csv, column: q, format: '%d%b%y %H%M %Z', shift: 1yr}"),
    SERIES("data: {file: t.csv, column: 2, heading: false, separator: space, skip: [Total]}"),
    SERIES("data: {file: t.csv, column: q, heading: 2, as_written: true}"),
    "tables: {f: {file: t.csv, x: x as m, y: q as m2}}\nresources: {a: {unit: m2, formula: f(1 m)}}",
    "objects: {o: {each: {file: t.csv, name: name, flows_to: to, type: {resources: {q: 1 m, date: 2020-01-01}}}}}",
};

/* What is read must be written so that it reads back the same. */
static void read_line(const char *line) {
    char text[TIME_TEXT_SIZE];
    Time time, again;
    if (time_parse(line, 0, &time) && time_to_civil(time).year >= 1 && time_to_civil(time).year <= TIME_LAST_YEAR) {
        g_assert_true(time_parse(time_format(time, text), 0, &again));
        g_assert_cmpint(again, ==, time);
    }
    Duration duration, same;
    if (duration_parse(line, &duration)) {
        g_assert_true(duration_parse(duration_format(duration, text), &same));
        g_assert_true(same.micros == duration.micros && same.months == duration.months);
    }
    Stamp stamp;
    stamp_parse(line, MONTH_FIRST, &stamp);
    if (g_utf8_validate(line, -1, NULL))
        g_free(zones_in_heading(line));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    g_autofree char *line = g_strndup((const char *)data + 1, size - 1);
    line[strcspn(line, "\n")] = '\0';
    read_line(line);
    g_autoptr(GBytes) bytes = g_bytes_new_static(data + 1, size - 1);
    extract_free(extract_read(bytes, "t.csv"));
    g_autofree char *model = g_strconcat("situ: 1\ntime: {start: 2020-01-01, end: 2020-01-05}\n",
                                         readers[data[0] % G_N_ELEMENTS(readers)], NULL);
    Trial trial = trial_begin();
    trial_add_file(&trial, "model.yaml", model, strlen(model));
    trial_add_file(&trial, "t.csv", data + 1, size - 1);
    trial_carry_out(&trial);
    return 0;
}
