/* A number is `numeric` and a time is a `timestamp`, wherever the server takes that. The exceptions are found by asking
 * it, for each use of a parameter on its own. */
#include "db/source/postgresql_types.h"

#include <float.h>
#include <math.h>

#include "db/source/sql_times.h"

#define ARITHMETIC "+ - * / % ^ ::"

/* Those of arguments. They spell a key. */
typedef enum { CLASS_OTHER = '-', CLASS_TIME = 't', CLASS_NUMBER = 'n', CLASS_REAL = 'r' } Class;

typedef enum {
    TYPING_USUAL,
    TYPING_LOOSE, /* where a function insists on an integer or on text; or beside stamps that are kept as text */
    TYPING_REAL,  /* beside a `real`, whose 0.3 is not the 0.3 of any wider type */
    TYPING_ASKED, /* to learn what the server would choose here */
} Typing;

typedef struct {
    int token, end;          /* a number in the text may take several tokens */
    int argument, parameter; /* the first is -1 for such a number */
    Class class;
    Typing typing;
    SqlRange column; /* that it is compared with, if it is a time; or empty */
} Use;

typedef struct {
    SourceRequest request;
    SqlTokens tokens;
    GArray *uses;
    Describe *describe;
    void *server;
    char *why; /* the first refusal, or the failure that ended the asking */
    bool broken;
} Typist;

/* Whether a `real` prints as this number, give or take the rounding of a change of unit. */
static bool is_a_real(double number) {
    if (fabs(number) > FLT_MAX || (number != 0 && fabs(number) < FLT_MIN))
        return false;
    double printed = 0;
    for (int digits = FLT_DIG; digits <= FLT_DECIMAL_DIG && (float)printed != (float)number; digits++) {
        char text[VALUE_TEXT_SIZE];
        g_snprintf(text, sizeof text, "%.*g", digits, (float)number);
        printed = g_ascii_strtod(text, NULL);
    }
    return fabs(printed - number) <= 4 * DBL_EPSILON * fabs(number);
}

static Class class_of(SqlValue argument) {
    if (argument.kind == SQL_REAL)
        return is_a_real(argument.number) ? CLASS_REAL : CLASS_NUMBER;
    return rows_is_time(argument) ? CLASS_TIME : CLASS_OTHER;
}

char *typed_query_key(SourceRequest request) {
    GString *key = g_string_new("");
    g_string_printf(key, "%p", (const void *)request.sql);
    for (size_t i = 0; i < request.argument_count; i++)
        g_string_append_c(key, (char)class_of(request.arguments[i]));
    return g_string_free(key, FALSE);
}

void typed_query_free(TypedQuery *query) {
    g_string_free(query->sql, TRUE);
    g_array_unref(query->types);
    g_array_unref(query->arguments);
    g_free(query);
}

static Use *use_at(const Typist *typist, guint index) { return &g_array_index(typist->uses, Use, index); }

static bool is_parameter(const Use *use) { return use->argument >= 0 || use->typing == TYPING_ASKED; }

static bool casts_column(const Use *use) { return use->typing == TYPING_LOOSE && use->column.end; }

static Oid type_of(const Use *use) {
    if (use->class == CLASS_OTHER || use->typing == TYPING_ASKED || (use->typing == TYPING_LOOSE && !casts_column(use)))
        return 0;
    return use->class == CLASS_TIME ? OID_TIMESTAMP : use->typing == TYPING_REAL ? OID_FLOAT4 : OID_NUMERIC;
}

/* Uses of one type share a parameter, since GROUP BY knows an expression again only then. */
static void number_parameters(const Typist *typist, TypedQuery *query) {
    enum { TYPES_OF_AN_ARGUMENT = 3 };
    g_autofree int *numbers = g_new0(int, (typist->request.argument_count + 1) * TYPES_OF_AN_ARGUMENT);
    for (guint i = 0; i < typist->uses->len; i++) {
        Use *use = use_at(typist, i);
        if (!is_parameter(use))
            continue;
        Oid type = type_of(use);
        int own = 0, shared = use->argument * TYPES_OF_AN_ARGUMENT + (type != 0) + (type == OID_FLOAT4);
        int *number = use->typing == TYPING_ASKED ? &own : &numbers[shared];
        if (!*number) {
            g_array_append_val(query->arguments, use->argument);
            *number = (int)g_array_append_val(query->types, type)->len;
        }
        use->parameter = *number;
    }
}

/* The server would read `01/02/21` in an order of its own choosing, so only ISO 8601 is let through. */
static void append_as_time(GString *sql, const char *start, const char *end) {
    g_autofree char *column = g_strdup_printf("(%.*s)::text", (int)(end - start), start);
    g_string_append_printf(sql,
                           "CAST(CASE WHEN %s ~ '^[0-9]{4}-' THEN %s WHEN %s <> '' THEN 'not ISO 8601: ' || %s END"
                           " AS timestamptz)",
                           column, column, column, column);
}

static TypedQuery *write_query(const Typist *typist) {
    TypedQuery *query = g_new(TypedQuery, 1);
    *query =
        (TypedQuery){g_string_new(""), g_array_new(FALSE, FALSE, sizeof(Oid)), g_array_new(FALSE, FALSE, sizeof(int))};
    number_parameters(typist, query);
    const SqlToken *tokens = typist->tokens.items;
    g_autofree int *cast_ends = g_new0(int, typist->tokens.count);
    for (guint i = 0; i < typist->uses->len; i++)
        if (casts_column(use_at(typist, i)))
            cast_ends[use_at(typist, i)->column.first] = use_at(typist, i)->column.end;
    const char *copied = typist->request.sql;
    guint next = 0;
    for (int at = 0; at < typist->tokens.count; at++) {
        const Use *use = next < typist->uses->len && use_at(typist, next)->token == at ? use_at(typist, next++) : NULL;
        if ((!cast_ends[at] && !use) || tokens[at].start < copied)
            continue;
        g_string_append_len(query->sql, copied, tokens[at].start - copied);
        copied = tokens[cast_ends[at] ? cast_ends[at] - 1 : use->end - 1].end;
        if (cast_ends[at])
            append_as_time(query->sql, tokens[at].start, copied);
        else if (is_parameter(use))
            g_string_append_printf(query->sql, "$%d", use->parameter);
        else
            g_string_append_printf(query->sql, use->typing == TYPING_REAL ? " CAST(%.*s AS real)" : "%.*s",
                                   (int)(copied - tokens[at].start), tokens[at].start);
    }
    g_string_append(query->sql, copied);
    return query;
}

/* Whether the server takes the present typings. If so, those that were asked about are settled. */
static bool is_taken(Typist *typist) {
    if (typist->broken)
        return false;
    TypedQuery *query = write_query(typist);
    g_autofree char *why = NULL;
    Exchange outcome = typist->describe(typist->server, query, &why);
    typist->broken = outcome == EXCHANGE_BROKEN;
    if (typist->broken)
        g_clear_pointer(&typist->why, g_free);
    if (!typist->why)
        typist->why = g_steal_pointer(&why);
    for (guint i = 0; outcome == EXCHANGE_DONE && i < typist->uses->len; i++) {
        Use *use = use_at(typist, i);
        if (use->typing == TYPING_ASKED)
            use->typing =
                g_array_index(query->types, Oid, use->parameter - 1) == OID_FLOAT4 ? TYPING_REAL : TYPING_USUAL;
    }
    typed_query_free(query);
    return outcome == EXCHANGE_DONE;
}

/* Gives `typing` to as many of these uses as the server allows. */
static void retype(Typist *typist, Use **uses, guint count, Typing typing) {
    if (count == 0 || typist->broken)
        return;
    Typing former = uses[0]->typing;
    for (guint i = 0; i < count; i++)
        uses[i]->typing = typing;
    if (is_taken(typist))
        return;
    for (guint i = 0; i < count; i++)
        uses[i]->typing = former;
    if (count > 1) {
        retype(typist, uses, count / 2, typing);
        retype(typist, uses + count / 2, count - count / 2, typing);
    }
}

static bool is_in_arithmetic(const Typist *typist, const Use *use) {
    return sql_tokens_are(typist->tokens, use->token - 1, ARITHMETIC) ||
           sql_tokens_are(typist->tokens, use->end, ARITHMETIC);
}

/* Whether the server takes the query once some of its numbers, or its times, are loose. As few stay so as can be. */
static bool loosen(Typist *typist, bool numbers, bool times) {
    g_autoptr(GPtrArray) loose = g_ptr_array_new();
    for (guint i = 0; i < typist->uses->len; i++) {
        Use *use = use_at(typist, i);
        bool is_loose = use->class == CLASS_TIME ? times && !is_in_arithmetic(typist, use)
                                                 : numbers && use->class != CLASS_OTHER && use->argument >= 0;
        use->typing = is_loose ? TYPING_LOOSE : TYPING_USUAL;
        if (is_loose)
            g_ptr_array_add(loose, use);
    }
    if (!loose->len || !is_taken(typist))
        return false;
    retype(typist, (Use **)loose->pdata, loose->len, TYPING_USUAL);
    return true;
}

/* In arithmetic a number keeps its precision. */
static void find_reals(Typist *typist) {
    g_autoptr(GPtrArray) asked = g_ptr_array_new();
    for (guint i = 0; i < typist->uses->len; i++) {
        Use *use = use_at(typist, i);
        if (use->class == CLASS_REAL && use->typing == TYPING_USUAL && !is_in_arithmetic(typist, use))
            g_ptr_array_add(asked, use);
    }
    retype(typist, (Use **)asked->pdata, asked->len, TYPING_ASKED);
}

/* The index after a number such as 0.3 that starts at this token, is compared, and is not exact as a `real`; or 0. */
static int compared_number_end(SqlTokens tokens, int first) {
    const char *start = tokens.items[first].start;
    bool follows = sql_tokens_are(tokens, first - 1, SQL_COMPARISONS " BETWEEN AND") ||
                   (sql_tokens_are(tokens, first - 1, "(") && sql_tokens_are(tokens, first - 2, "IN"));
    if (!(g_ascii_isdigit(*start) || *start == '.' || *start == '-') ||
        !(follows || sql_tokens_are(tokens, first - 1, "( WHERE OR ON WHEN")))
        return 0;
    char *stop = NULL;
    double number = g_ascii_strtod(start, &stop);
    int end = first + 1;
    while (end < tokens.count && tokens.items[end].start < stop)
        end++;
    bool is_compared = tokens.items[end - 1].end == stop && (follows || sql_tokens_are(tokens, end, SQL_COMPARISONS));
    return is_compared && is_a_real(number) && (float)number != number ? end : 0;
}

static GArray *find_uses(SqlTokens tokens, const SqlValue *arguments) {
    g_autoptr(GArray) comparisons = sql_times_compared(tokens, arguments);
    g_autofree SqlRange *columns = g_new0(SqlRange, tokens.count);
    for (guint i = 0; i < comparisons->len; i++) {
        const TimeComparison *comparison = &g_array_index(comparisons, TimeComparison, i);
        columns[comparison->time.first] = comparison->column;
    }
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(Use));
    for (int at = 0; at < tokens.count; at++) {
        int argument = sql_tokens_argument(tokens, at);
        int end = argument >= 0 ? at + 1 : compared_number_end(tokens, at);
        Class class = argument >= 0 ? class_of(arguments[argument]) : CLASS_REAL;
        if (end)
            g_array_append_vals(uses, &(Use){at, end, argument, 0, class, TYPING_USUAL, columns[at]}, 1);
    }
    return uses;
}

TypedQuery *typed_query_new(SourceRequest request, Describe *describe, void *server, char **why) {
    g_auto(SqlTokens) tokens = sql_tokens_read(request.sql, DIALECT_POSTGRESQL);
    g_autoptr(GArray) uses = find_uses(tokens, request.arguments);
    Typist typist = {request, tokens, uses, describe, server, NULL, false};
    bool taken = !uses->len || is_taken(&typist) || loosen(&typist, true, false) || loosen(&typist, false, true) ||
                 loosen(&typist, true, true);
    if (taken)
        find_reals(&typist);
    if (!taken || typist.broken) {
        *why = typist.why;
        return NULL;
    }
    g_free(typist.why);
    return write_query(&typist);
}
