#include "db/source/sql_times.h"

/* What binds less tightly than a comparison, before it and after it. */
#define OPENERS "( , AND OR NOT WHERE ON HAVING SELECT WHEN THEN ELSE BY"
#define CLOSERS                                                                                                        \
    ") , AND OR WHERE HAVING WHEN THEN ELSE END AS FROM ORDER GROUP WINDOW LIMIT OFFSET FETCH UNION EXCEPT INTERSECT " \
    "JOIN LEFT RIGHT FULL INNER CROSS NATURAL ASC DESC"

enum { LONGEST_CALL = 100 }; /* in tokens, so that nested calls are not searched again and again */

typedef enum { OPERAND_NONE, OPERAND_COLUMN, OPERAND_TIME, OPERAND_OTHER } OperandKind;

typedef struct {
    OperandKind kind;
    SqlRange range;
} Operand;

typedef struct {
    SqlTokens tokens;
    const SqlValue *arguments;
    GArray *found;
} Search;

bool sql_times_is_time(SqlTokens tokens, int index, const SqlValue *arguments) {
    int argument = sql_tokens_argument(tokens, index);
    return argument >= 0 && rows_is_time(arguments[argument]);
}

static bool is_name(SqlTokens tokens, int at) {
    return at < tokens.count &&
           (tokens.items[at].kind == SQL_TOKEN_QUOTED_NAME ||
            (tokens.items[at].kind == SQL_TOKEN_WORD && !g_ascii_isdigit(*tokens.items[at].start) &&
             !sql_tokens_are(tokens, at, OPENERS " ANY ALL SOME DISTINCT CASE")));
}

/* In small letters and without quotes, to g_free(); NULL if this token is no name. */
static char *bare_name(SqlTokens tokens, int at) {
    if (!is_name(tokens, at))
        return NULL;
    SqlToken token = tokens.items[at];
    int quotes = token.kind == SQL_TOKEN_QUOTED_NAME && token.end - token.start > 1;
    return g_ascii_strdown(token.start + quotes, token.end - token.start - 2 * quotes);
}

static Operand read_call(const Search *search, int first) {
    OperandKind kind = OPERAND_COLUMN;
    for (int at = first + 1, depth = 0; at < MIN(search->tokens.count, first + LONGEST_CALL); at++) {
        if (sql_tokens_are(search->tokens, at, SQL_COMPARISONS " SELECT BETWEEN IN"))
            break;
        if (sql_times_is_time(search->tokens, at, search->arguments))
            kind = OPERAND_TIME;
        else if (kind == OPERAND_COLUMN && search->tokens.items[at].kind == SQL_TOKEN_PARAMETER)
            kind = OPERAND_OTHER;
        depth += sql_tokens_are(search->tokens, at, "(") - sql_tokens_are(search->tokens, at, ")");
        if (depth == 0)
            return (Operand){kind, {first, at + 1}};
    }
    return (Operand){OPERAND_NONE, {first, first}};
}

static Operand read_operand(const Search *search, int first) {
    SqlTokens tokens = search->tokens;
    int end = first + 1;
    if (is_name(tokens, first) && sql_tokens_are(tokens, end, "("))
        return read_call(search, first);
    if (is_name(tokens, first)) {
        while (sql_tokens_are(tokens, end, ".") && is_name(tokens, end + 1))
            end += 2;
        return (Operand){OPERAND_COLUMN, {first, end}};
    }
    if (sql_times_is_time(tokens, first, search->arguments))
        return (Operand){OPERAND_TIME, {first, end}};
    bool is_value = first < tokens.count &&
                    (tokens.items[first].kind == SQL_TOKEN_STRING || tokens.items[first].kind == SQL_TOKEN_PARAMETER);
    return (Operand){is_value ? OPERAND_OTHER : OPERAND_NONE, {first, end}};
}

/* A column may go on into a sum or a joined text, as in `millis / 1000` or `day || ' ' || hour`. */
static Operand read_left_operand(const Search *search, int first) {
    SqlTokens tokens = search->tokens;
    Operand left = read_operand(search, first);
    while (left.kind == OPERAND_COLUMN && sql_tokens_are(tokens, left.range.end, "+ - * / | .")) {
        int at = left.range.end + 1 + sql_tokens_are(tokens, left.range.end + 1, "|");
        Operand next = read_operand(search, at);
        bool is_literal = at < tokens.count &&
                          (tokens.items[at].kind == SQL_TOKEN_STRING || g_ascii_isdigit(*tokens.items[at].start));
        left = (Operand){is_literal || next.kind == OPERAND_COLUMN ? OPERAND_COLUMN : OPERAND_NONE,
                         {first, next.range.end}};
    }
    return left;
}

/* The comparison holds only if `left` is at least `right`, or at most, or both, or with neither. */
static void note(const Search *search, SqlRange whole, Operand left, Operand right, bool at_least, bool at_most) {
    if (left.kind == OPERAND_COLUMN && right.kind == OPERAND_TIME)
        g_array_append_vals(search->found, &(TimeComparison){whole, left.range, right.range, at_least, at_most}, 1);
    else if (left.kind == OPERAND_TIME && right.kind == OPERAND_COLUMN)
        note(search, whole, right, left, at_most, at_least);
}

static void read_comparison(const Search *search, int first) {
    SqlTokens tokens = search->tokens;
    Operand left = read_left_operand(search, first);
    int sign = left.range.end;
    bool is_between = sql_tokens_are(tokens, sign, "BETWEEN");
    if (!left.kind || !(is_between || sql_tokens_are(tokens, sign, SQL_COMPARISONS)))
        return;
    Operand right = read_operand(search, sign + 1), last = right;
    if (is_between)
        last =
            sql_tokens_are(tokens, right.range.end, "AND") ? read_operand(search, right.range.end + 1) : (Operand){0};
    SqlRange whole = {first, last.range.end};
    if (!right.kind || !last.kind || !(whole.end == tokens.count || sql_tokens_are(tokens, whole.end, CLOSERS)))
        return;
    note(search, whole, left, right, sql_tokens_are(tokens, sign, "= == > >= BETWEEN"),
         sql_tokens_are(tokens, sign, "= == < <="));
    if (is_between)
        note(search, whole, left, last, false, true);
}

GArray *sql_times_compared(SqlTokens tokens, const SqlValue *arguments) {
    Search search = {tokens, arguments, g_array_new(FALSE, FALSE, sizeof(TimeComparison))};
    for (int at = 1; at < tokens.count; at++) {
        guint count = search.found->len;
        if (sql_tokens_are(tokens, at - 1, OPENERS))
            read_comparison(&search, at);
        if (search.found->len > count)
            at = g_array_index(search.found, TimeComparison, count).whole.end;
    }
    return search.found;
}

/* The index of the token that ends an expression. Only the columns of its subqueries count for `*has_time`. */
static int read_expression(const Search *search, GHashTable *names, int first, bool *has_time) {
    SqlTokens tokens = search->tokens;
    int at = first;
    for (int depth = 0, hidden_from = 0; at < MIN(tokens.count, first + LONGEST_CALL); at++) {
        if (!depth && sql_tokens_are(tokens, at, CLOSERS))
            break;
        depth += sql_tokens_are(tokens, at, "(") - sql_tokens_are(tokens, at, ")");
        if (depth < hidden_from)
            hidden_from = 0;
        if (!hidden_from && sql_tokens_are(tokens, at, "FROM WHERE"))
            hidden_from = depth;
        g_autofree char *name = bare_name(tokens, at);
        *has_time |= !hidden_from &&
                     (sql_times_is_time(tokens, at, search->arguments) || (name && g_hash_table_contains(names, name)));
    }
    return at;
}

/* Adds the names of those columns of the SELECT or VALUES at `at` that hold a time. */
static void name_times(const Search *search, GHashTable *names, int at) {
    SqlTokens tokens = search->tokens;
    int listed = 0; /* the column's name in `WITH name(a, b) AS (` */
    if (sql_tokens_are(tokens, at - 1, "(") && sql_tokens_are(tokens, at - 2, "AS") &&
        sql_tokens_are(tokens, at - 3, ")"))
        for (listed = at - 4; sql_tokens_are(tokens, listed - 1, ",");)
            listed -= 2;
    at += sql_tokens_are(tokens, at, "VALUES");
    do {
        bool has_time = false;
        at = read_expression(search, names, at + 1, &has_time);
        at += sql_tokens_are(tokens, at, "AS") ? 2 : 0;
        char *name = has_time ? bare_name(tokens, listed > 0 ? listed : at - 1) : NULL;
        if (name)
            g_hash_table_add(names, name);
        listed += listed > 0 ? 2 : 0;
    } while (sql_tokens_are(tokens, at, ","));
}

/* Whether a row such as `($1, 9)` starts here. It can have no collation. */
static bool starts_row(const Search *search, GHashTable *names, int at) {
    bool has_time = false;
    int first = at + 1 + sql_tokens_are(search->tokens, at + 1, "SELECT");
    return sql_tokens_are(search->tokens, at, "(") &&
           sql_tokens_are(search->tokens, read_expression(search, names, first, &has_time), ",");
}

bool *sql_times_handed_on(SqlTokens tokens, const SqlValue *arguments) {
    Search search = {tokens, arguments, NULL};
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int at = 1; at < tokens.count; at++)
        if (sql_tokens_are(tokens, at, "SELECT VALUES"))
            name_times(&search, names, at);
    bool *handed_on = g_new0(bool, tokens.count);
    for (int at = 1; at < tokens.count; at++) {
        if (!sql_tokens_are(tokens, at, SQL_COMPARISONS " BETWEEN") || sql_tokens_are(tokens, at - 1, "< > -") ||
            sql_tokens_are(tokens, at + 1, "< >"))
            continue;
        bool has_time = false;
        int end = read_expression(&search, names, at + 1, &has_time);
        if (sql_tokens_are(tokens, at, "BETWEEN"))
            read_expression(&search, names, end + 1, &has_time);
        handed_on[at - sql_tokens_are(tokens, at - 1, "NOT")] =
            has_time && read_operand(&search, at + 1).kind != OPERAND_TIME && !starts_row(&search, names, at + 1);
    }
    return handed_on;
}
