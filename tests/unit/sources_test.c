#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib/gstdio.h>
#include <netinet/in.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#include "db/source/libpq.h"
#include "db/source/sources.h"

typedef struct {
    char *folder, *file;
    Archive *archive;
    Diagnostics *diagnostics;
    Sources *sources;
} Lab;

static int set_up(void **state) {
    Lab *lab = *state = g_new0(Lab, 1);
    lab->folder = g_dir_make_tmp(NULL, NULL);
    lab->file = g_build_filename(lab->folder, "lab.sqlite", NULL);
    lab->archive = archive_new(lab->folder);
    lab->diagnostics = diagnostics_new(lab->archive);
    lab->sources = sources_new(lab->archive);
    sources_add(lab->sources, lab->diagnostics, "lab", "lab.sqlite", (Location){0});
    sources_add(lab->sources, lab->diagnostics, "server", "postgresql://", (Location){0});
    sqlite3 *database = NULL;
    sqlite3_open(lab->file, &database);
    int status = sqlite3_exec(database, "CREATE TABLE sites(name, nickel); INSERT INTO sites VALUES ('O''Hara', 2.5)",
                              NULL, NULL, NULL);
    sqlite3_close(database);
    return status;
}

static int tear_down(void **state) {
    Lab *lab = *state;
    sources_free(lab->sources);
    diagnostics_free(lab->diagnostics);
    archive_free(lab->archive);
    int status = g_remove(lab->file) | g_rmdir(lab->folder); /* which fails if a query left a file */
    g_free(lab->file);
    g_free(lab->folder);
    g_free(lab);
    return status;
}

/* The cells, each with a bar after it; or the cause of the failure. */
static char *ask(const Lab *lab, const char *source, const char *query, const SqlValue *arguments) {
    char *why = NULL, number[VALUE_TEXT_SIZE];
    Statement *statement = sources_statement(lab->sources, source, query, &why);
    g_autoptr(GBytes) answer = statement ? statement_run(statement, arguments, &why) : NULL;
    if (!answer)
        return why;
    g_autofree SqlRows *rows = rows_decode(answer);
    GString *text = g_string_new("|");
    for (size_t i = 0; i < rows->row_count * rows->column_count; i++)
        g_string_append_printf(text, "%s|", rows_text(rows->cells[i], number));
    return g_string_free(text, FALSE);
}

static void expect_with(const Lab *lab, const char *source, const char *query, const SqlValue *arguments,
                        const char *expected) {
    g_autofree char *answer = ask(lab, source, query, arguments);
    if (!strstr(answer, expected))
        fail_msg("%s\ngave %s\nand not %s", query, answer, expected);
}

static void expect(const Lab *lab, const char *source, const char *query, const char *expected) {
    expect_with(lab, source, query, NULL, expected);
}

static const SqlValue name_and_three[] = {{.kind = SQL_TEXT, .text = "O'Hara"}, {.kind = SQL_REAL, .number = 3}};

static void sqlite_binds_values_and_leaves_text_alone(void **state) {
    expect_with(*state, "lab", "SELECT $2 / 2, ':a $3', nickel /* $4 */ FROM sites WHERE name = $1; -- $5",
                name_and_three, "|1.5|:a $3|2.5|");
    expect_with(*state, "lab", "SELECT :b, :a, :b, NULL, x'0aff'", name_and_three, "|O'Hara|3|O'Hara||0AFF|");
    expect(*state, "lab", "SELECT :a, $1", "mixes named and numbered");
    expect(*state, "lab", "SELECT ?", "a parameter is written");
    expect(*state, "lab", "SELECT \"nickle\" FROM sites", "source 'lab' (lab.sqlite): no such column: nickle");
    g_autofree char *filled = sql_text_fill_name(
        "SELECT {name}, '{name}', 'at {name}''s', \"{name}\" FROM (SELECT 7 AS \"x\"\"y\")", DIALECT_SQLITE, "x\"y");
    expect_with(*state, "lab", filled, name_and_three, "|O'Hara|O'Hara|at O'Hara's|7|");
}

static const SqlValue midnight_and_depth[] = {{.kind = SQL_TEXT, .text = "2021-01-02T00:00:00"},
                                              {.kind = SQL_REAL, .number = 0.3},
                                              {.kind = SQL_REAL, .number = 3}};

static void write_lab(const Lab *lab, const char *sql) {
    sqlite3 *database = NULL;
    sqlite3_open(lab->file, &database);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static void sqlite_compares_times_as_times(void **state) {
    sources_set_zone(((Lab *)*state)->sources, 3 * TIME_HOUR);
    write_lab(*state, "CREATE TABLE s(id, at DATETIME); CREATE INDEX by_time ON s(at); INSERT INTO s VALUES"
                      " ('a', '2021-01-01 09:00'), ('b', '2021-01-02'), ('c', '2021-01-01T21:00:00.000Z'),"
                      " ('d', '2021-01-02 00:00:00'), ('e', '2021-01-02 09:00:00'), ('f', '2021-01-01T22:00Z'),"
                      " ('g', NULL)");
    static const char *const trials[][2] = {
        {"at <= $1", "|abcd|"},
        {"s.\"at\"<$1", "|a|"},
        {"$1 = at", "|bcd|"},
        {"$1 < at", "|ef|"},
        {"at <> $1", "|aef|"},
        {"NOT at >= $1", "|a|"},
        {"at = date($1)", "|bcd|"},
        {"at > datetime($1, '+2 hours') OR id = 'a'", "|ae|"},
        {"at BETWEEN datetime($1, '-1 day') AND $1", "|abcd|"},
        {"at NOT BETWEEN '2020-01-01' AND $1", "|ef|"},
        {"$1 BETWEEN at AND '2022-01-01'", "|abcd|"},
        {"at IN ($1, '2021-01-01T09:00:00')", "|abcd|"},
        {"at NOT IN ($1, '2021-01-01T09:00:00')", "|ef|"},
        {"coalesce(at, '2000-01-01') < $1", "|ag|"},
        {"at < (SELECT $1 WHERE $1 >= s.at) AND id < 'b'", "|a|"},
        {"at >= strftime('%Y-%m', $1) AND id <> substr($1, 1, 1)", "|abcdef|"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        g_autofree char *query =
            g_strdup_printf("SELECT group_concat(id, '') FROM (SELECT id FROM s WHERE %s ORDER BY id)", trials[i][0]);
        expect_with(*state, "lab", query, midnight_and_depth, trials[i][1]);
    }
}

static void sqlite_refuses_stamps_that_are_no_times(void **state) {
    write_lab(*state, "CREATE TABLE s(epoch, dotted, open); CREATE INDEX a ON s(epoch); CREATE INDEX b ON s(dotted);"
                      "INSERT INTO s VALUES (1609578000, '31.12.2020', ''), (1609578000, '31.12.2020', '2021-03')");
    const SqlValue *time = midnight_and_depth;
    expect_with(*state, "lab", "SELECT count(*) FROM s WHERE epoch >= $1", time, "column epoch holds '1609578000'");
    expect_with(*state, "lab", "SELECT count(*) FROM s WHERE dotted = date($1)", time, "holds '31.12.2020'");
    expect_with(*state, "lab", "SELECT count(*) FROM s WHERE datetime(epoch, 'unixepoch') >= $1", time, "|2|");
    expect_with(*state, "lab", "SELECT count(*) FROM s WHERE epoch >= unixepoch($1)", time, "|2|");
    expect_with(*state, "lab", "SELECT count(*) FROM s WHERE open > $1", time, "|1|");
}

/* The row far from the time fails the query if it is ever looked at. */
static void sqlite_still_uses_an_index_of_stamps(void **state) {
    write_lab(*state, "CREATE TABLE s(at, n); CREATE INDEX by_time ON s(at); INSERT INTO s VALUES"
                      " ('2021-01-01 09:00:00', 1), ('2021-01-02 09:00:00', 2)");
    const char *latest = "SELECT n FROM s WHERE at <= $1 ORDER BY at DESC LIMIT 1";
    expect_with(*state, "lab", latest, midnight_and_depth, "|1|");
    write_lab(*state, "INSERT INTO s VALUES ('2021-01-09 soon', 3)");
    expect_with(*state, "lab", latest, midnight_and_depth, "|1|");
    expect_with(*state, "lab", latest, &(SqlValue){.kind = SQL_TEXT, .text = "2021-01-10T00:00:00"}, "soon");
}

static void sqlite_is_read_only(void **state) {
    static const char *const refused[][2] = {
        {"DELETE FROM sites RETURNING nickel", "read-only"},
        {"WITH a AS (SELECT 1) DELETE FROM sites RETURNING nickel", "read-only"},
        {"ATTACH ':memory:' AS other", "read-only"},
        {"VACUUM INTO ':memory:'", "read-only"},
        {"PRAGMA query_only = 0", "read-only"},
        {"SELECT 1; DELETE FROM sites", "one statement"},
        {"SELECT load_extension('mod_spatialite')", "not authorized"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        expect(*state, "lab", refused[i][0], refused[i][1]);
    char *why = NULL;
    assert_true(sources_fill_model(((Lab *)*state)->sources, "CREATE TABLE kept(a)", NULL, 0, &why));
    g_free(ask(*state, "model", "SELECT DropTable(NULL, 'kept')", NULL));
    expect(*state, "model", "SELECT count(*) FROM kept", "|0|");
    expect(*state, "lab", "SELECT count(*) FROM sites", "|1|");
}

static void spatialite_behaves_as_postgis_does(void **state) {
    expect(*state, "lab", "SELECT count(*) FROM sites WHERE ST_Contains(NULL, ST_MakePoint(1, 2))", "|0|");
    expect(*state, "lab",
           "SELECT Within(NULL, p), MbrWithin(NULL, p), ST_IsValid(NULL), Intersects(AsGPB(p), p), ST_Disjoint(p, p)"
           " FROM (SELECT MakePoint(1, 2, 4326) AS p)",
           "||||1|0|");
    expect(
        *state, "lab",
        "SELECT ST_DWithin(ST_MakePoint(0, 0), ST_MakePoint(3, 4), 5), ST_SRID(ST_GeomFromText('POINT(1 2)', 4326.0))",
        "|1|4326|");
    expect(*state, "lab", "SELECT ST_X(AsGPB(ST_SetSRID(ST_MakePoint(1, 2), 4326)))", "|1|");
    expect(*state, "lab", "SELECT MakePoint(1, 2, 4326)", "|0101000020E6100000000000000000F03F0000000000000040|");
    expect(*state, "lab", "SELECT ST_Nonsense(1)", "no such function: ST_Nonsense");
}

static void an_endless_query_is_stopped(void **state) {
    expect(*state, "lab", "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
           "no answer came within 1 s");
    expect(*state, "lab", "SELECT count(*) FROM sites", "|1|");
}

static void postgresql_binds_values_in_the_models_zone(void **state) {
    if (!g_getenv("PGHOST"))
        skip();
    sources_set_zone(((Lab *)*state)->sources, -(3 * TIME_HOUR + 30 * TIME_MINUTE));
    expect_with(*state, "server", "SELECT :a::text, :b / 2, $x$:c$x$, E'\\':d', (ARRAY[1, 2])[1:1], true, NULL",
                name_and_three, "|O'Hara|1.5|:c|':d|{1}|1||");
    expect_with(*state, "server", "SELECT repeat($1, $2)", name_and_three, "|O'HaraO'HaraO'Hara|");
    expect(*state, "server", "SELECT set_config('TimeZone', 'Asia/Tokyo', false)", "|Asia/Tokyo|");
    expect(*state, "server", "SELECT timestamptz '2020-01-01 12:00Z'", "|2020-01-01 08:30:00-03:30|");
    expect(*state, "server", "SELECT generate_series(1, 3), 0.1::float8", "|1|0.1|2|0.1|3|0.1|");
    expect(*state, "server", "SELECT nickle", "source 'server': column \"nickle\" does not exist");
}

static void postgresql_types_each_use_of_an_argument(void **state) {
    if (!g_getenv("PGHOST"))
        skip();
    static const char *const trials[][2] = {
        {"depth = $2, depth <= $2, $2 >= depth, depth IN ($2, $3), $2 = ANY(ARRAY[depth])", "|1|1|1|1|1|"},
        {"depth BETWEEN $2 AND $2, wide = $2, exact = $2, whole > $2, $2 + 1e-12", "|1|1|1|1|0.300000000001|"},
        {"repeat('a', $3), $3 / 2, depth = $2, at > $1 - interval '1 day'", "|aaa|1.5|1|1|"},
        {"day < $1 + interval '1 hour', at < $1, left($1, 11)", "|1|0|2021-01-02T|"},
        {"spelt < $1, $1 BETWEEN spelt AND '2022-01-01', s.spelt > $1, repeat('a', $3)", "|0|0|1|aaa|"},
        {"dotted < $1", "not ISO 8601: 01.02.2021"},
        {"whole < $1", "not ISO 8601: 1"},
        {"at - $1, -interval '1 mon 1 day 00:30:01.5', interval '-1 day 1 hour', interval '2 years'",
         "|32400 s|-2718001.5 s|-82800 s|63115200 s|"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        g_autofree char *query = g_strdup_printf(
            "SELECT %s FROM (VALUES (real '0.3', float8 '0.3', 0.3, 1, date '2021-01-02', timestamp '2021-01-02 09:00',"
            " '2021-01-02 09:00', '01.02.2021')) AS s(depth, wide, exact, whole, day, at, spelt, dotted)",
            trials[i][0]);
        expect_with(*state, "server", query, midnight_and_depth, trials[i][1]);
    }
    expect_with(*state, "server", "SELECT real '16777216' = $1", &(SqlValue){.kind = SQL_REAL, .number = 16777217},
                "|0|");
    expect_with(*state, "server", "SELECT x > $2, count(*) FROM generate_series(1, 2) x GROUP BY x > $2",
                midnight_and_depth, "|1|2|");
    expect_with(*state, "server", "SELECT real '0' < $1", &(SqlValue){.kind = SQL_REAL, .number = 1e-300}, "|1|");
}

static void postgresql_is_read_only(void **state) {
    if (!g_getenv("PGHOST"))
        skip();
    Libpq pq;
    char *why = NULL;
    PGconn *owner = libpq_connect(&pq, "postgresql://", &why);
    assert_non_null(owner);
    pq.PQclear(pq.PQexec(owner, "CREATE TABLE samples AS SELECT 1 AS nickel; CREATE SEQUENCE numbers"));
    pq.PQfinish(owner);
    expect(*state, "server", "SELECT set_config('default_transaction_read_only', 'off', false)", "|off|");
    expect(*state, "server", "WITH gone AS (DELETE FROM samples RETURNING *) SELECT * FROM gone", "read-only");
    expect(*state, "server", "SELECT set_config('transaction_read_only', 'off', true)", "before any query");
    expect(*state, "server", "SET TRANSACTION READ WRITE", "read-only");
    expect(*state, "server", "SELECT nextval('numbers')", "read-only");
    expect(*state, "server", "SELECT * INTO copied FROM samples", "read-only");
    expect(*state, "server", "SELECT count(*) FROM samples", "|1|");
}

static void a_server_that_is_slow_or_goes_away_is_named(void **state) {
    if (!g_getenv("PGHOST"))
        skip();
    expect(*state, "server", "SELECT pg_sleep(60)", "source 'server': no answer came within 1 s");
    expect(*state, "server", "SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(60)", "source 'server': ");
    expect(*state, "server", "SELECT 1", "|1|");
}

static void a_server_that_hangs_or_is_down_is_named_without_the_password(void **state) {
    Lab *lab = *state;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    assert_int_equal(bind(listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    g_autofree char *url =
        g_strdup_printf("postgresql://ann:hush@127.0.0.1:%d/lab?connect_timeout=2", ntohs(address.sin_port));
    sources_add(lab->sources, lab->diagnostics, "far", url, (Location){0});
    g_autofree char *down = ask(lab, "far", "SELECT 1", NULL);
    assert_int_equal(listen(listener, 1), 0);
    g_autofree char *hung = ask(lab, "far", "SELECT 1", NULL);
    close(listener);
    assert_true(strstr(down, "source 'far'") && strstr(down, "refused") && !strstr(down, "hush"));
    assert_true(strstr(hung, "source 'far'") && strstr(hung, "timeout") && !strstr(hung, "hush"));
}

#define LAB_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
    g_setenv("SITU_QUERY_SECONDS", "1", TRUE);
    const struct CMUnitTest tests[] = {
        LAB_TEST(sqlite_binds_values_and_leaves_text_alone),
        LAB_TEST(sqlite_compares_times_as_times),
        LAB_TEST(sqlite_refuses_stamps_that_are_no_times),
        LAB_TEST(sqlite_still_uses_an_index_of_stamps),
        LAB_TEST(sqlite_is_read_only),
        LAB_TEST(spatialite_behaves_as_postgis_does),
        LAB_TEST(an_endless_query_is_stopped),
        LAB_TEST(postgresql_binds_values_in_the_models_zone),
        LAB_TEST(postgresql_types_each_use_of_an_argument),
        LAB_TEST(postgresql_is_read_only),
        LAB_TEST(a_server_that_is_slow_or_goes_away_is_named),
        LAB_TEST(a_server_that_hangs_or_is_down_is_named_without_the_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
