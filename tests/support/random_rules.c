#include "tests/support/random_rules.h"

#include <stdbool.h>
#include <string.h>

enum { MOST_RULES = 7, DEEPEST = 3 };

typedef struct {
    GRand *random;
    GString *text;
    GPtrArray *numbers, *words; /* the variables in sight */
    int variables;
    size_t rule_start;
    bool may_call, is_wild; /* a wild set mixes kinds, and has extreme numbers */
} Writer;

static bool one_in(Writer *writer, int count) { return g_rand_int_range(writer->random, 0, count) == 0; }

static const char *pick_from(Writer *writer, const char *const *choices, size_t count) {
    return choices[g_rand_int_range(writer->random, 0, (gint)count)];
}

#define PICK(writer, ...)                                                                                              \
    pick_from(writer, (const char *const[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))

/* In a template, %N is a number, %W a word, %T a truth, %n and %w are literals, %d is a digit, and %A is an action. */
static void put(Writer *writer, const char *template, int depth);

static const char *number_literal(Writer *writer) {
    if (writer->is_wild && one_in(writer, 4))
        return PICK(writer, "9007199254740993", "9007199254740992.0", "9223372036854775807", "-9223372036854775807",
                    "4611686018427387904", "1e308", "1e-320", "-0.0", "1e19", "+3", "2.");
    return PICK(writer, "0", "1", "2", "2.0", "3", "-1", "0.5", "2.5", "-2.5", "7.0", "0.0");
}

static const char *word_literal(Writer *writer) {
    if (writer->is_wild && one_in(writer, 2))
        return PICK(writer, "\"wet\"", "\"nil\"", "TRUE", "FALSE", "\"FALSE\"", "false", "\"\"", "2");
    return PICK(writer, "dry", "wet", "nil");
}

static const char *leaf(Writer *writer, bool is_number) {
    const GPtrArray *variables = is_number != (writer->is_wild && one_in(writer, 30)) ? writer->numbers : writer->words;
    if (variables->len && !one_in(writer, 3))
        return pick_from(writer, (const char *const *)variables->pdata, variables->len);
    return !is_number ? word_literal(writer) : one_in(writer, 10) ? "?*limit*" : number_literal(writer);
}

static const char *number(Writer *writer, int depth) {
    if (depth >= DEEPEST || one_in(writer, 2))
        return leaf(writer, true);
    if (writer->may_call && one_in(writer, 2))
        return PICK(writer, "(value \"q%d\")", "(during \"q > 1\" 3d)", "(random 1 %N)", "(length$ (within wells %N))",
                    "(sql-value db \"query\" %N %W (now))", "(ask %N)");
    if (one_in(writer, writer->is_wild ? 2 : 6))
        return PICK(writer, "(/ %N %N)", "(/ %N %N %N)", "(div %N %N)", "(div %N %N %N)", "(mod %N %N)", "(** %N %N)",
                    "(sqrt %N)", "(exp %N)", "(log %N)", "(log10 %N)");
    return PICK(writer, "(+ %N %N)", "(+ %N %N %N)", "(- %N %N)", "(- %N %N %N)", "(* %N %N)", "(min %N %N)",
                "(max %N %N %N)", "(abs %N)", "(round %N)", "(integer %N)", "(float %N)", "(if %T then %N else %N)",
                "(clamp %N %N)");
}

static const char *word(Writer *writer, int depth) {
    if (depth >= DEEPEST || !one_in(writer, 4))
        return leaf(writer, false);
    if (writer->is_wild && one_in(writer, 2))
        return PICK(writer, "(< %N %N)", "(if %T then %W)", "(if %T then else %W)", "(idle)");
    return writer->may_call && one_in(writer, 2) ? "(value-of (self) \"word\")" : "(if %T then %W else %W)";
}

static const char *truth(Writer *writer, int depth) {
    if (depth < DEEPEST && one_in(writer, 4))
        return PICK(writer, "(and %T %T)", "(or %T %T)", "(or %T %T %T)", "(not %T)", "(not %W)", "(and %N %T)",
                    "(numberp %N)");
    return PICK(writer, "(< %N %N)", "(<= %N %N)", "(> %N %N)", "(>= %N %N)", "(< %N %N %N)", "(>= %N %N %N)",
                "(= %N %N)", "(<> %N %N)", "(<> %N %N %N)", "(= %N %N %N)", "(eq %W %W)", "(neq %W %W %W)",
                "(eq %N %N)", "(neq %N %N)", "(+ %N 1)");
}

static const char *any_action(Writer *writer, int depth) {
    if (depth < 2 && one_in(writer, 8))
        return PICK(writer, "(if %T then %A else %A %A)", "(if %T then %A)", "(bind ?v %N) (assert (p ?v))",
                    "(if %T then (bind ?v %N)) (at-most y ?v)", "(conclude %N)");
    return PICK(writer, "(assert (y %N))", "(assert (z %W))", "(assert (w %N) (g))", "(assert (p %N))",
                "(assert (p %n))", "(assert (q %W))", "(assert (q %w) (h))", "(assert (g))", "(assert (h))",
                "(at-least y %N)", "(at-most y %N)");
}

/* A rule that made new numbers for its own patterns would never end. */
static const char *action(Writer *writer, int depth) {
    const char *rule = writer->text->str + writer->rule_start;
    bool reads_y = strstr(rule, "(y ?x"), reads_p = reads_y || strstr(rule, "(p ?x") || strstr(rule, "(p ?late");
    for (;;) {
        const char *chosen = any_action(writer, depth);
        bool makes_p = strstr(chosen, "(p %N") || strstr(chosen, "(p ?v") || strstr(chosen, "conclude");
        if (!(reads_p && makes_p) && !(reads_y && strstr(chosen, "(y %N")))
            return chosen;
    }
}

static void put(Writer *writer, const char *template, int depth) {
    for (const char *at = template; *at; at++) {
        if (*at != '%') {
            g_string_append_c(writer->text, *at);
            continue;
        }
        at++;
        put(writer,
            *at == 'N'   ? number(writer, depth)
            : *at == 'W' ? word(writer, depth)
            : *at == 'T' ? truth(writer, depth)
            : *at == 'A' ? action(writer, depth)
            : *at == 'd' ? PICK(writer, "1", "2", "3", "4", "5", "6", "7")
            : *at == 'n' ? number_literal(writer)
                         : word_literal(writer),
            depth + 1);
    }
}

static void put_pattern(Writer *writer, bool binds) {
    if (one_in(writer, 4)) {
        put(writer,
            PICK(writer, "(g)", "(h)", "(f TRUE)", "(s %w)", "(q %w)", "(q %w|%w)", "(s ~%w)", "(p %n)", "(p ?)",
                 "(y ?)", "(a ~%n&~%n)"),
            0);
        return;
    }
    bool is_number = !one_in(writer, 4);
    GPtrArray *variables = is_number ? writer->numbers : writer->words;
    g_ptr_array_add(variables, g_strdup_printf("?x%d", writer->variables++));
    g_string_append_printf(writer->text, "(%s %s",
                           is_number ? PICK(writer, "a", "a", "b", "b", "p", "y") : PICK(writer, "s", "s", "q"),
                           (char *)variables->pdata[variables->len - 1]);
    if (one_in(writer, 2))
        put(writer,
            PICK(writer, "&:%T", "&:%T", "&:%T&:%T", "&~:%T", "&:%T|:%T", "&:%T&:%T|:%T",
                 is_number ? "&~%n&:%T" : "&~%w&:%T", is_number ? "&%n|:%T" : "&%w|%w"),
            1);
    put(writer, ")", 0);
    if (!binds)
        g_ptr_array_remove_index(variables, variables->len - 1);
}

static void put_condition(Writer *writer, bool binds) {
    const char *kind = PICK(writer, "", "", "", "", "", "(test %T", "(test %T", "(not ", "(not ", "(exists ");
    put(writer, kind, 1);
    if (!strstr(kind, "test"))
        put_pattern(writer, binds && !*kind);
    put(writer, *kind ? ") " : " ", 0);
}

static void put_choice(Writer *writer) {
    if (one_in(writer, 3)) {
        g_ptr_array_add(writer->numbers, g_strdup_printf("?x%d", writer->variables++));
        const char *name = writer->numbers->pdata[writer->numbers->len - 1];
        g_string_append_printf(writer->text, "(or (and (f TRUE) (a %s)) (and (b %s) (s dry))) ", name, name);
        return;
    }
    put(writer, "(or ", 0);
    put_condition(writer, false);
    put(writer, "(and ", 0);
    put_condition(writer, false);
    put_condition(writer, false);
    put(writer, ")) ", 0);
}

static void put_rule(Writer *writer, int index) {
    writer->rule_start = writer->text->len;
    g_ptr_array_set_size(writer->numbers, 0);
    g_ptr_array_set_size(writer->words, 0);
    g_string_append_printf(writer->text, "(defrule %s%d %s", PICK(writer, "r", "s"), index,
                           PICK(writer, "", "", "\"about\" ", "(declare (salience 10)) ", "(declare (salience -5)) "));
    bool calls_on_the_left = one_in(writer, 4);
    for (int i = g_rand_int_range(writer->random, 0, 5); i > 0; i--) {
        writer->may_call = false;
        if (calls_on_the_left && one_in(writer, 2))
            put(writer,
                PICK(writer, "(test (> (value \"q%d\") %N)) ", "(test (or %T (moment \"q > 1\" 2d))) ",
                     "(test (< %N (ask %N) (area lake))) ", "(p ?late&:(<= ?late (value \"q%d\"))&:%T) "),
                1);
        else if (!calls_on_the_left && one_in(writer, 7))
            put_choice(writer);
        else
            put_condition(writer, true);
    }
    writer->may_call = one_in(writer, 3);
    put(writer, PICK(writer, "=> %A)\n", "=> %A)\n", "=> %A %A)\n"), 0);
}

char *random_rules(GRand *random) {
    g_autoptr(GPtrArray) numbers = g_ptr_array_new_with_free_func(g_free),
                         words = g_ptr_array_new_with_free_func(g_free);
    Writer writer = {random, g_string_new(NULL), numbers, words, .variables = 0};
    writer.is_wild = one_in(&writer, 3);
    put(&writer,
        "(defglobal ?*limit* = %n)\n"
        "(deffunction clamp (?x ?most) (if (> ?x ?most) then ?most else ?x))\n"
        "(deffunction ask \"about\" (?x) (+ (value \"r\") (area (point ?x 0))))\n"
        "(deffunction conclude (?x) (bind ?x (* ?x 2)) (assert (p ?x)))\n"
        "(deffunction idle ())\n",
        0);
    for (int i = g_rand_int_range(random, 1, MOST_RULES + 1); i > 0; i--)
        put_rule(&writer, i);
    return g_string_free(writer.text, false);
}
