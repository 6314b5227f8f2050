#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <string.h>

#include "tables/delimited.h"
#include "tables/extract.h"
#include "tables/number.h"
#include "tables/samples.h"
#include "tables/selection.h"
#include "tables/stamp.h"
#include "tables/times.h"
#include "tables/zones.h"

/* The columns `date` and `q` of a file as `TIME=VALUE ...`, or the first error after its place. */
static char *read_series(const char *text, const char *zone) {
    Archive *archive = archive_new(NULL);
    Diagnostics *diagnostics = diagnostics_new(archive);
    g_autoptr(GBytes) bytes = g_bytes_new_static(text, strlen(text));
    Delimited *file = delimited_new(diagnostics, (DelimitedSource){.kind = GRID_TEXT, .path = "f.csv"}, bytes);
    Grid *grid = file ? delimited_grid(file, diagnostics, (Wanted){.names = (const char *[]){"q"}, .count = 1}) : NULL;
    GArray *rows = NULL;
    g_autoptr(Table) table = grid && selection_apply(grid, diagnostics, &(Selection){.has_keys = true}, &rows)
                                 ? table_new(grid, rows, false)
                                 : NULL;
    size_t column = table ? table_need_column(table, diagnostics, "q", (Location){0}) : TABLE_NO_COLUMN;
    GString *result = g_string_new("");
    if (column != TABLE_NO_COLUMN) {
        g_autoptr(GTimeZone) found = zone ? zones_find(zone) : NULL;
        TimeColumns columns = {.column_count = 1, .takes_format = true, .zone = found};
        g_autofree Time *times = times_read(table, diagnostics, &columns);
        char mark = table_decimal_mark(table, diagnostics, column), stamp[TIME_TEXT_SIZE];
        double value = 0;
        for (size_t row = 0; times && mark && row < table_row_count(table); row++)
            if (table_number(table, diagnostics, row, column, mark, &value))
                g_string_append_printf(result, "%.13s=%g ", time_format(times[row], stamp), value);
    }
    g_autofree char *errors = diagnostics_render(diagnostics, false);
    if (diagnostics_error_count(diagnostics))
        g_string_assign(result, errors);
    delimited_free(file);
    diagnostics_free(diagnostics);
    archive_free(archive);
    return g_string_free(result, FALSE);
}

static void expect_series(const char *text, const char *zone, const char *expected) {
    g_autofree char *result = read_series(text, zone);
    if (!strstr(result, expected))
        fail_msg("%s\ngave %s\nand not %s", text, result, expected);
}

static void files_as_people_save_them_read_alike(G_GNUC_UNUSED void **state) {
    static const char *const files[] = {
        "date,q\n2019-01-13,1.5\n2019-01-14,1200",
        "\ufeffdate;q\r\n13.01.2019;1,5\r\n\r\n;\r\n14.01.2019;1 200\r\n",
        "date\tQ\r1/13/2019\t1.5\r1/14/2019\t1.2e3\r",
        "q,,\n\"Gauge 4, \"\"Mill\"\"\",,\ndate,stage,q\n,m,m3/s\n13 Jan 2019,1,\"1,5\"\n# checked, \"twice\n14 Jan "
        "2019,2,1200",
        "Made up\n# date ; q \n 20190113 ; 1.5 ;\n20190114;+1200;\n",
        "Gauge,4\ndate,q\n,1000 m3\n2019-01-13,1.5\nEND\nGauge,4\nDate,Q\n,1000 m3\n2019-01-14,1200\n\n(2 rows)\n",
        "# date,q\n2019-01-13,1.5\n#2019-01-14,7\n# date,q\n2019-01-14,1200\nSource: made up, 2019\n",
        "date,q\n2019-01-13,1.5\n\ufeffdate,q\n2019-01-14,1200\nExported on 2019-01-15 10:00\n",
        "date,\"two\nlines\",q\n2019/1/13,\"a\nb\",1.5\n2019/1/14,5\" pipe,\"1,200.0\"\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        expect_series(files[i], NULL, "2019-01-13T00=1.5 2019-01-14T00=1200 ");
}

static void doubtful_files_are_refused_with_the_place_and_cause(G_GNUC_UNUSED void **state) {
    static const char *const files[][2] = {
        {"date,q\n2019-01-01,\"1,500\"\n", "f.csv:2:12: error: the comma in '1,500' may mark decimals or thousands"},
        {"date;q\n2019-01-01;1.500\n", "the point in '1.500' may mark"},
        {"date;q\n2019-01-01;1,500\n", "the comma in '1,500' may mark"},
        {"date\th\tq\n2019-01-01\t0,5\t1.500\n", "the point in '1.500' may mark"},
        {"date,q\n2019-01-01,1\n2019-01-02 2\n", "f.csv:3:1: error: '2019-01-02 2' seems to be several cells"},
        {"date,q\n2019-01-01,1\nTotal,1\n", "f.csv:3:1: error"},
        {"date,q\n2019-01-01,1\nJan 2 2019;1\n", "another separator"},
        {"date,q\n,m\n2019-01-01,1\ndate,q\n,cm\n2019-01-02,1\n",
         "f.csv:5:1: error: the heading on line 1 comes again"},
        {"# date,q,h\n2019-01-01,1,2\n# date,h,q\n2019-01-02,2,1\n", "f.csv:3:1: error: this is a second heading"},
        {"date;q\n2019-01-01;1,5\n2019-01-02;2.5\n",
         "f.csv:3:12: error: '2.5' is in column 'q', whose decimal mark is ','"},
        {"date,q\n2019-01-01,1,5\n", "f.csv:2:14: error: this row has 3 cells"},
        {"date,q,note\n2019-01-01,1,\"big\n2019-01-02,2,\"small\n", "f.csv:2:1: error: a quote in this row is never"},
        {"Parameter;q;\ndate;h;q\n2019-01-01;1;2\n", "either this line or line 1 may be the heading"},
        {"date,q\n43496,1\n", "a spreadsheet's day number"},
        {"date,q\n01/02/2019,1\n", "format: \"%d/%m/%Y\""},
        {"date,q\n13/02/2019,1\n02/14/2019,1\n", "some dates put the day first and some the month"},
        {"date,q\n13/02/19,1\n", "a year of two digits"},
        {"date,q\n2019-02-29,1\n", "does not exist"},
        {"date,q\n2019-01-01,inf\n", "'inf' in column 'q' is not a number"},
        {"date,q,q\n2019-01-01,1,2\n", "more than one column 'q'"},
        {"Gauge 4, Mill Creek, daily, mean\ndate,flow\n2019-01-01,1\n", "the columns on line 2 are 'date', 'flow'"},
        {"date,q\n2019-01-01,\xE9\n", "f.csv:2:12: error: this is not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        expect_series(files[i][0], NULL, files[i][1]);
}

static Grid *random_grid(GRand *random) {
    static const char *const cells[] = {"", "1,5", "é", "two\nlines", "7"};
    Grid *grid = grid_new(GRID_TEXT, "f.csv");
    int width = g_rand_int_range(random, 1, 5), height = g_rand_int_range(random, 1, 9);
    for (uint32_t line = 0; height-- > 0; grid_end_row(grid, line += g_rand_int_range(random, 1, 3), 0))
        for (int column = 0; column < width; column++) {
            const char *cell = cells[g_rand_int_range(random, 0, G_N_ELEMENTS(cells))];
            grid_add_cell(grid, cell, strlen(cell));
        }
    return grid;
}

static void expect_what_was_read(const Table *table, const Table *copy) {
    assert_int_equal(table_row_count(copy), table_row_count(table));
    for (size_t column = 0; column < table_column_count(table); column++) {
        assert_string_equal(table_heading(copy, column), table_heading(table, column));
        for (size_t row = 0; row < table_row_count(table); row++) {
            assert_int_equal(table_line(copy, row), table_line(table, row));
            assert_string_equal(grid_cell(table_grid(copy), 1 + row, column),
                                table_use(table, column) == COLUMN_READ ? table_cell(table, row, column) : "");
        }
    }
}

static void an_extract_has_what_was_read_and_no_more(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 1000; trial++) {
        Grid *grid = random_grid(random);
        GArray *rows = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        for (uint32_t row = 1; row < grid_row_count(grid); row++)
            if (g_rand_boolean(random))
                g_array_append_val(rows, row);
        Table *table = table_new(grid, rows, false);
        for (size_t column = 0; rows->len && column < grid->column_count; column++)
            (g_rand_boolean(random) ? table_cell : table_peek)(table, 0, column);
        Extract *extract = extract_new();
        extract_add(extract, "keys", table);
        g_autoptr(GBytes) bytes = extract_write(extract);
        g_autoptr(GBytes) cut = g_bytes_new_from_bytes(bytes, 0, g_bytes_get_size(bytes) - 1);
        Extract *copy = extract_read(bytes, "f.csv"), *damaged = extract_read(cut, "f.csv");
        expect_what_was_read(table, extract_seek(copy, "keys", NULL, 0));
        assert_null(extract_seek(copy, "other keys", NULL, 0));
        assert_null(extract_seek(damaged, "keys", NULL, 0));
        extract_free(damaged);
        extract_free(copy);
        extract_free(extract);
        grid_free(grid);
    }
}

static void an_hour_that_comes_twice_follows_the_file(G_GNUC_UNUSED void **state) {
    expect_series("date,q\n2021-10-31 03:00,4\n2021-10-31 02:00,3\n2021-10-31 02:00,2\n2021-10-31 01:00,1\n",
                  "Europe/Oslo", "2021-10-31T02=4 2021-10-31T01=3 2021-10-31T00=2 2021-10-30T23=1 ");
    expect_series("date,q\n2021-03-28 02:00,1\n", "Europe/Oslo", "where the clocks went forward");
    assert_null(zones_find("UTC+3"));
    assert_null(zones_find("Europe/Olso"));
}

static void dates_in_their_usual_spellings(G_GNUC_UNUSED void **state) {
    static const char *const dates[][2] = {
        {"2019", "2019-01-01T00:00:00"},
        {"2019-03", "2019-03-01T00:00:00"},
        {"3/2019", "2019-03-01T00:00:00"},
        {"Sept 2019", "2019-09-01T00:00:00"},
        {"Tue, March 5th, 2019 12:30 AM", "2019-03-05T00:30:00"},
        {"05MAR2019 1:02:03.25 pm", "2019-03-05T13:02:03.25"},
        {"2019-03-05 24:00", "2019-03-06T00:00:00"},
        {"2019030506", "2019-03-05T06:00:00"},
        {"20190305T060708Z", "2019-03-05T06:07:08"},
        {"2019-03-05 06:00:00 UTC+3", "2019-03-05T03:00:00"},
        {"2019-03-05 06:00 -0530", "2019-03-05T11:30:00"},
        {"1551765600", NULL},
        {"43529", NULL},
        {"201903", NULL},
        {"2019.5", NULL},
        {"2019-03-05 06:00 MSK", NULL},
        {"2019-03-05 13:00 PM", NULL},
        {"2019-03-05 6.30", NULL},
        {"5 Mar", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(dates); i++) {
        Stamp stamp;
        char text[TIME_TEXT_SIZE];
        bool is_read =
            stamp_parse(dates[i][0], DAY_FIRST, &stamp) == STAMP_READ && (!*stamp.zone || stamp.offset != TIME_NONE);
        assert_string_equal(is_read ? time_format(stamp.local - (stamp.offset == TIME_NONE ? 0 : stamp.offset), text)
                                    : dates[i][0],
                            dates[i][1] ? dates[i][1] : dates[i][0]);
    }
}

static void numbers_read_as_strtod_reads_them(G_GNUC_UNUSED void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double number = 0;
    for (int i = 0; i < 100000; i++) {
        char text[64];
        g_snprintf(text, sizeof text, "%.*f", i % 18, g_rand_double_range(random, -1, 1) * pow(10, i % 11));
        double expected = g_ascii_strtod(text, NULL);
        assert_true(number_parse(g_strdelimit(text, ".", ','), ',', &number) && number == expected);
    }
    assert_true(number_parse("\u22121.234.567,5", ',', &number) && number == -1234567.5);
    static const char *const others[] = {"", "-", "1,23", "0,123", "1 2", "0x10", "1e", "1e999", "nan", "5 m"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        assert_false(number_parse(others[i], '.', &number));
    g_autofree char *quantity = number_respell("1 200,5 km", ','), *date = number_respell("01.02.2019", ',');
    assert_string_equal(quantity, "1200.5 km");
    assert_string_equal(date, "01.02.2019");
}

static Time at(const char *text) {
    Time time = 0;
    assert_true(time_parse(text, 0, &time));
    return time;
}

/* Their values count from 0. */
static GArray *samples_of(const char *dates) {
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    g_auto(GStrv) texts = g_strsplit(dates, " ", -1);
    for (uint32_t i = 0; texts[i]; i++)
        g_array_append_vals(samples, &(Sample){at(texts[i]), i, i}, 1);
    return samples;
}

static void expect_samples(const GArray *samples, const char *from, const char *to, const char *expected) {
    g_autoptr(GString) text = g_string_new("");
    char stamp[TIME_TEXT_SIZE];
    for (const Sample *sample = samples_at(samples, 0); sample < samples_at(samples, samples->len); sample++)
        if (sample->time >= at(from) && sample->time < at(to))
            g_string_append_printf(text, "%.5s=%g ", time_format(sample->time, stamp) + 5, sample->value);
    assert_string_equal(text->str, expected);
}

static void spacing_knows_the_calendar(G_GNUC_UNUSED void **state) {
    static const char *const records[][2] = {
        {"2019-01-31 2019-02-28 2019-04-30 2019-05-31", "1mo ends"},
        {"2019-01-30 2019-02-28 2019-03-30", "1mo"},
        {"2001-07-01 2002-07-01 2004-07-01", "1yr"},
        {"2019-02-01 2019-03-01 2019-03-29", "4wk"},
        {"2019-01-30 2019-01-31", "1d"},
        {"2019-01-01 2019-01-03 2019-01-05 2019-01-06", "2d stray"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(records); i++) {
        g_autoptr(GArray) samples = samples_of(records[i][0]);
        Spacing spacing = samples_spacing(samples);
        char step[TIME_TEXT_SIZE];
        g_autofree char *text = g_strconcat(duration_format(spacing.step, step), spacing.month_ends ? " ends" : "",
                                            spacing.stray ? " stray" : "", NULL);
        assert_string_equal(text, records[i][1]);
    }
}

static void repeats_and_gaps_mind_february(G_GNUC_UNUSED void **state) {
    g_autoptr(GArray) common = samples_of("2001-02-27 2001-02-28 2001-03-01");
    assert_true(samples_repeat(&common, samples_spacing(common), at("1980-01-01"), at("1981-01-01")));
    expect_samples(common, "1980-01-01", "1981-01-01", "02-27=0 02-28=1 02-29=1 03-01=2 ");
    g_autoptr(GArray) leap = samples_of("2004-02-28 2004-02-29 2004-03-01");
    assert_true(samples_repeat(&leap, samples_spacing(leap), at("2021-01-01"), at("2022-01-01")));
    expect_samples(leap, "2021-01-01", "2022-01-01", "02-28=0 03-01=2 ");
    g_autoptr(GArray) ends = samples_of("2019-12-31 2020-01-31 2020-04-30");
    assert_true(samples_fill(&ends, samples_spacing(ends), GAPS_HOLD, 0, TIME_NEVER));
    expect_samples(ends, "2020-01-01", "2021-01-01", "01-31=1 02-29=1 03-31=1 04-30=2 ");
    g_autoptr(GArray) vast = samples_of("2019-01-01T00:00:00 2019-01-01T00:00:01 2030-01-01T00:00:00");
    assert_false(samples_fill(&vast, samples_spacing(vast), GAPS_HOLD, 0, TIME_NEVER));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_as_people_save_them_read_alike),
        cmocka_unit_test(doubtful_files_are_refused_with_the_place_and_cause),
        cmocka_unit_test(an_extract_has_what_was_read_and_no_more),
        cmocka_unit_test(an_hour_that_comes_twice_follows_the_file),
        cmocka_unit_test(dates_in_their_usual_spellings),
        cmocka_unit_test(numbers_read_as_strtod_reads_them),
        cmocka_unit_test(spacing_knows_the_calendar),
        cmocka_unit_test(repeats_and_gaps_mind_february),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
