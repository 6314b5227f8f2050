/* A collation on the parameter does the comparing, but no index serves it. So `taken <= ?1` becomes
 *     (situ_check_stamp(taken, ?1, 'taken') AND taken <= ?1 COLLATE situ_time AND taken <= situ_after(?1))
 * where the last term is a plain comparison with a text that lies safely after every spelling of that time. */
#include "db/source/sqlite_times.h"

#include <string.h>

#include "db/source/sql_times.h"

#define COLLATE " COLLATE situ_time"
#define WIDEST_OFFSET (14 * TIME_HOUR)

enum { DATE_LENGTH = sizeof "2020-01-01" - 1 };

typedef struct {
    const char *text;
    size_t size;
    bool is_time;
    Time time;
    char room[TIME_TEXT_SIZE];
} Compared;

static void read_compared(Compared *compared, const void *text, int size, Time zone) {
    *compared = (Compared){.text = size ? text : "", .size = (size_t)size};
    if (compared->size < DATE_LENGTH || compared->size >= sizeof compared->room)
        return;
    memcpy(compared->room, text, compared->size);
    compared->is_time = time_parse(compared->room, zone, &compared->time);
}

/* Beside other text a time is spelt in one way, so that the order is total. */
static int compare(void *context, int first_size, const void *first, int second_size, const void *second) {
    Compared a, b;
    read_compared(&a, first, first_size, ((SqliteTimes *)context)->zone);
    read_compared(&b, second, second_size, ((SqliteTimes *)context)->zone);
    if (a.is_time && b.is_time)
        return (a.time > b.time) - (a.time < b.time);
    Compared *time = a.is_time ? &a : b.is_time ? &b : NULL;
    if (time) {
        time->text = time_format(time->time, time->room);
        time->size = strlen(time->text);
    }
    int order = memcmp(a.text, b.text, MIN(a.size, b.size));
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static bool read_time(sqlite3_value *value, Time zone, Time *time) {
    return sqlite3_value_type(value) == SQLITE_TEXT && time_parse((const char *)sqlite3_value_text(value), zone, time);
}

/* Numbers come before all text, and blobs after it. */
static void give_bound(sqlite3_context *context, sqlite3_value *value, bool after) {
    const SqliteTimes *times = sqlite3_user_data(context);
    Time time = 0;
    if (!read_time(value, times->zone, &time)) {
        sqlite3_result_value(context, value);
        return;
    }
    char text[TIME_TEXT_SIZE];
    Time utc = time - times->zone;
    time_format(after ? MAX(time, utc + WIDEST_OFFSET) : MIN(time, utc - WIDEST_OFFSET), text);
    if (!times->samples && text[DATE_LENGTH] == 'T') {
        text[DATE_LENGTH] = '~';
        sqlite3_result_text(context, text, DATE_LENGTH + after, SQLITE_TRANSIENT);
    } else if (after) {
        sqlite3_result_zeroblob(context, 1);
    } else {
        sqlite3_result_int64(context, INT64_MIN);
    }
}

static void give_before(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    give_bound(context, arguments[0], false);
}

static void give_after(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    give_bound(context, arguments[0], true);
}

/* A month such as `2021-03` sorts rightly as it is, and so do words and zeros that stand for no date. */
static bool is_harmless(sqlite3_value *stamp) {
    if (sqlite3_value_type(stamp) != SQLITE_TEXT)
        return sqlite3_value_type(stamp) == SQLITE_NULL;
    const char *text = (const char *)sqlite3_value_text(stamp);
    size_t length = strlen(text);
    return !strpbrk(text, "123456789") || (strspn(text, "0123456789") == 4 && (length == 4 || text[4] == '-') &&
                                           (length == 4 || length == 7 || length == DATE_LENGTH));
}

/* Its arguments are the column's value, the time, and the column's name. */
static void check_stamp(sqlite3_context *context, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    SqliteTimes *times = sqlite3_user_data(context);
    Time time = 0;
    if (!read_time(arguments[0], 0, &time) && read_time(arguments[1], 0, &time) && !is_harmless(arguments[0])) {
        const char *name = (const char *)sqlite3_value_text(arguments[2]);
        g_autofree char *stamp = g_utf8_make_valid((const char *)sqlite3_value_text(arguments[0]), -1);
        g_autofree char *why = g_strdup_printf(
            "the column %s holds '%.40s', which cannot be compared with a time such as :time; make it an ISO 8601 "
            "stamp in the query, as datetime(%s, 'unixepoch') does with seconds since 1970",
            name, stamp, name);
        sqlite3_result_error(context, why, -1);
    } else if (times->samples && --times->samples == 0) {
        times->sampled = true;
        sqlite3_result_error(context, "enough stamps have been seen", -1);
    } else {
        sqlite3_result_int(context, 1);
    }
}

void sqlite_times_install(sqlite3 *database, SqliteTimes *times) {
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    sqlite3_create_collation(database, "situ_time", SQLITE_UTF8, times, compare);
    sqlite3_create_function(database, "situ_before", 1, flags, times, give_before, NULL, NULL);
    sqlite3_create_function(database, "situ_after", 1, flags, times, give_after, NULL, NULL);
    sqlite3_create_function(database, "situ_check_stamp", 3, flags, times, check_stamp, NULL, NULL);
}

static char *text_of(SqlTokens tokens, SqlRange range) {
    const char *start = tokens.items[range.first].start;
    return g_strndup(start, (size_t)(tokens.items[range.end - 1].end - start));
}

/* Adds the terms that go before and after a comparison. */
static void add_terms(SqlTokens tokens, const TimeComparison *comparison, GString *before, GString *after) {
    g_autofree char *column = text_of(tokens, comparison->column), *time = text_of(tokens, comparison->time);
    char *terms = sqlite3_mprintf("situ_check_stamp(%s, %s, %Q) AND ", column, time, column);
    g_string_append(before, terms);
    sqlite3_free(terms);
    if (comparison->is_earliest)
        g_string_append_printf(after, " AND %s >= situ_before(%s)", column, time);
    if (comparison->is_latest)
        g_string_append_printf(after, " AND %s <= situ_after(%s)", column, time);
}

/* Whether `IN (..., TIME, ...)` or `NOT IN` starts here. It compares by the collation of its left side alone. */
static bool starts_list_of_times(SqlTokens tokens, int at, const SqlValue *arguments) {
    if (sql_tokens_are(tokens, at - 1, "NOT"))
        return false;
    at += sql_tokens_are(tokens, at, "NOT");
    if (!sql_tokens_are(tokens, at, "IN") || !sql_tokens_are(tokens, at + 1, "("))
        return false;
    for (at += 2; at < tokens.count && !sql_tokens_are(tokens, at, "( ) SELECT"); at++)
        if (sql_times_is_time(tokens, at, arguments))
            return true;
    return false;
}

bool sqlite_times_in_arithmetic(SourceRequest request) {
    g_auto(SqlTokens) tokens = sql_tokens_read(request.sql, DIALECT_SQLITE);
    for (int at = 0; at < tokens.count; at++)
        if (sql_times_is_time(tokens, at, request.arguments) &&
            (sql_tokens_are(tokens, at - 1, "+ -") || sql_tokens_are(tokens, at + 1, "+ -")))
            return true;
    return false;
}

char *sqlite_times_rewrite(SourceRequest request, bool *checks) {
    g_auto(SqlTokens) tokens = sql_tokens_read(request.sql, DIALECT_SQLITE);
    g_autoptr(GArray) comparisons = sql_times_compared(tokens, request.arguments);
    g_autofree bool *handed_on = sql_times_handed_on(tokens, request.arguments);
    g_autoptr(GString) after = g_string_new("");
    GString *sql = g_string_new("");
    const char *copied = request.sql;
    guint next = 0;
    for (int at = 0, end = 0; at < tokens.count; at++) {
        g_string_append_len(sql, copied, tokens.items[at].start - copied);
        for (; next < comparisons->len && g_array_index(comparisons, TimeComparison, next).whole.first == at; next++) {
            const TimeComparison *comparison = &g_array_index(comparisons, TimeComparison, next);
            g_string_append(sql, end == comparison->whole.end ? "" : "(");
            end = comparison->whole.end;
            add_terms(tokens, comparison, sql, after);
        }
        if (handed_on[at] || starts_list_of_times(tokens, at, request.arguments))
            g_string_append(sql, COLLATE " ");
        copied = tokens.items[at].end;
        g_string_append_len(sql, tokens.items[at].start, copied - tokens.items[at].start);
        if (sql_times_is_time(tokens, at, request.arguments))
            g_string_append(sql, COLLATE " ");
        if (at + 1 == end) {
            g_string_append_printf(sql, "%s)", after->str);
            g_string_truncate(after, 0);
        }
    }
    *checks = comparisons->len > 0;
    return g_string_free(sql, FALSE);
}
