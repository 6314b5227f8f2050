/* All that CLIPS prints, and our own `printout`, `format`, `gensym` and `length`: its `format` can overrun a buffer,
 * its `gensym` remembers earlier attempts, and its `length` would count the letters of a shape's name. */
#include "expert/clips/inside.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ROUTER_PRIORITY = 100, MOST_ERROR_BYTES = 1 << 16, MOST_WIDTH = 999 };

static void log_text(Engine *engine, const char *text) {
    if (engine->report.printed->len + strlen(text) > ENGINE_MOST_PRINTED)
        engine_fail(engine, "it passed the limit of %d bytes of printed text", ENGINE_MOST_PRINTED);
    else
        g_string_append(engine->report.printed, text);
}

static int router_takes(void *clips G_GNUC_UNUSED, const char *name) {
    static const char *const names[] = {ROUTER_CAPTURE, WERROR, WWARNING, WTRACE, WDIALOG, WDISPLAY, STDOUT, NULL};
    return g_strv_contains(names, name);
}

static int router_print(void *clips, const char *name, const char *text) {
    Engine *engine = engine_of(clips);
    if (!text)
        return TRUE; /* the copy of a faulty construct, which is not kept */
    if (g_str_equal(name, ROUTER_CAPTURE)) {
        g_string_append(engine->capture, text);
    } else if (g_str_equal(name, WERROR)) {
        const struct stringRouter *source = StringRouterData(clips)->ListOfStringRouters;
        if (!engine->errors->len)
            engine->error_offset = source ? source->currentPosition : 0;
        if (engine->errors->len < MOST_ERROR_BYTES)
            g_string_append(engine->errors, text);
    } else if (g_str_equal(name, STDOUT) || g_str_equal(name, WDISPLAY)) {
        log_text(engine, text);
    }
    return TRUE;
}

char *engine_error_text(const Engine *engine) {
    const char *start = engine->errors->str + strspn(engine->errors->str, " \n");
    if (*start == '[' && strchr(start, ']'))
        start = strchr(start, ']') + 1;
    const char *end = start + strlen(start);
    static const char *const next_messages[] = {"\n[", "\nERROR:"};
    for (size_t i = 0; i < G_N_ELEMENTS(next_messages); i++) {
        const char *next = strstr(start, next_messages[i]);
        end = next ? MIN(end, next) : end;
    }
    char *text = g_strstrip(g_strdelimit(g_strndup(start, end - start), "\n", ' '));
    if (!*text) {
        g_free(text);
        return g_strdup("CLIPS stopped without giving a reason");
    }
    if (g_str_has_suffix(text, "."))
        text[strlen(text) - 1] = '\0';
    static const char syntax[] = "Syntax Error:  Check appropriate syntax for ";
    if (g_str_has_prefix(text, syntax)) {
        g_autofree char *original = text;
        return g_strconcat("this does not fit the syntax of ", original + strlen(syntax), NULL);
    }
    text[0] = g_ascii_tolower(text[0]);
    return text;
}

static void append_value(Engine *engine, GString *out, DATA_OBJECT *value) {
    if (value->type == STRING) {
        g_string_append(out, DOPToString(value));
    } else {
        engine->capture = out;
        PrintDataObject(engine->clips, ROUTER_CAPTURE, value);
    }
}

/* Evaluates the next argument and steps past it. */
static bool take_argument(Engine *engine, struct expr **next, DATA_OBJECT *value) {
    if (!*next) {
        engine_fail(engine, "'format' has fewer arguments than its text asks for");
        return false;
    }
    EvaluateExpression(engine->clips, *next, value);
    *next = (*next)->nextArg;
    return !engine_stopped(engine);
}

static bool is_symbol(const DATA_OBJECT *value, const char *text) {
    return value->type == SYMBOL && g_str_equal(DOPToString(value), text);
}

static void print_arguments(Engine *engine, struct expr *next) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (DATA_OBJECT value; next && take_argument(engine, &next, &value);)
        if (is_symbol(&value, "crlf") || is_symbol(&value, "tab"))
            g_string_append_c(text, is_symbol(&value, "tab") ? '\t' : '\n');
        else
            append_value(engine, text, &value);
    log_text(engine, text->str);
}

static void call_print(void *clips) {
    print_arguments(engine_of(clips), EvaluationData(clips)->CurrentExpression->argList);
}

static void call_println(void *clips) {
    call_print(clips);
    log_text(engine_of(clips), "\n");
}

/* Every channel but `nil` is the run's log. */
static void call_printout(void *clips) {
    struct expr *next = EvaluationData(clips)->CurrentExpression->argList;
    DATA_OBJECT channel;
    if (take_argument(engine_of(clips), &next, &channel) && !is_symbol(&channel, "nil"))
        print_arguments(engine_of(clips), next);
}

typedef struct {
    bool left, zeros;
    int width, precision; /* -1 for none */
    char letter;
} Directive;

static int read_count(const char **at) {
    int count = 0;
    for (; g_ascii_isdigit(**at); (*at)++)
        count = MIN(count * 10 + (**at - '0'), MOST_WIDTH + 1);
    return count;
}

/* Reads what follows a `%`. */
static Directive read_directive(const char **at) {
    Directive directive = {.precision = -1};
    for (; **at == '-' || **at == '0'; (*at)++)
        *(**at == '-' ? &directive.left : &directive.zeros) = true;
    directive.width = read_count(at);
    if (**at == '.') {
        (*at)++;
        directive.precision = read_count(at);
    }
    directive.letter = **at;
    *at += **at != '\0';
    return directive;
}

static bool append_number(GString *out, Directive directive, Atom atom) {
    int precision = directive.precision;
    if (strchr("feg", directive.letter)) {
        g_string_append_printf(out,
                               directive.letter == 'f'   ? "%.*f"
                               : directive.letter == 'e' ? "%.*e"
                                                         : "%.*g",
                               precision, atom.number);
        return true;
    }
    if (atom.kind == ATOM_FLOAT && !(fabs(atom.number) < 0x1p63))
        return false;
    long long whole = atom.kind == ATOM_FLOAT ? (long long)atom.number : atom.integer;
    g_string_append_printf(out,
                           directive.letter == 'd'   ? "%.*lld"
                           : directive.letter == 'o' ? "%.*llo"
                                                     : "%.*llx",
                           precision, whole);
    return true;
}

static bool append_formatted(Engine *engine, GString *out, Directive directive, DATA_OBJECT *value) {
    size_t start = out->len;
    Atom atom;
    if (directive.letter == 's') {
        append_value(engine, out, value);
        if (directive.precision >= 0 && g_utf8_strlen(out->str + start, -1) > directive.precision)
            g_string_truncate(out, g_utf8_offset_to_pointer(out->str + start, directive.precision) - out->str);
    } else if (!engine_atom((struct field){value->type, value->value}, &atom) || atom.text ||
               !append_number(out, directive, atom)) {
        return false;
    }
    bool zeros = directive.zeros && !directive.left && directive.letter != 's';
    gssize place = directive.left ? -1 : (gssize)start + (zeros && out->str[start] == '-');
    for (glong length = g_utf8_strlen(out->str + start, -1); length < directive.width; length++)
        g_string_insert_c(out, place, zeros ? '0' : ' ');
    return true;
}

static void expand_format(Engine *engine, GString *out, const char *at, struct expr *next) {
    static const char escapes[] = "nrtv%", escaped[] = "\n\r\t\v%";
    while (*at && !engine_stopped(engine)) {
        if (*at++ != '%') {
            g_string_append_c(out, at[-1]);
            continue;
        }
        Directive directive = read_directive(&at);
        DATA_OBJECT value;
        if (!directive.letter || !strchr("nrtv%dfegoxs", directive.letter))
            engine_fail(engine, "after '%%', 'format' knows only d, f, e, g, o, x, s, n, r, t, v and %%");
        else if (MAX(directive.width, directive.precision) > MOST_WIDTH)
            engine_fail(engine, "a width or precision in 'format' is at most %d", MOST_WIDTH);
        else if (strchr(escapes, directive.letter))
            g_string_append_c(out, escaped[strchr(escapes, directive.letter) - escapes]);
        else if (take_argument(engine, &next, &value) && !append_formatted(engine, out, directive, &value))
            engine_fail(engine, "an argument of 'format' does not fit its '%%%c'", directive.letter);
    }
}

static void *call_format(void *clips) {
    Engine *engine = engine_of(clips);
    struct expr *next = EvaluationData(clips)->CurrentExpression->argList;
    g_autoptr(GString) out = g_string_new(NULL);
    DATA_OBJECT channel, layout;
    if (take_argument(engine, &next, &channel) && take_argument(engine, &next, &layout)) {
        if (layout.type == STRING)
            expand_format(engine, out, DOToString(layout), next);
        else
            engine_fail(engine, "the second argument of 'format' is a text");
        if (!is_symbol(&channel, "nil"))
            log_text(engine, out->str);
    }
    return EnvAddSymbol(clips, out->str);
}

static void *call_gensym(void *clips) {
    char name[32];
    g_snprintf(name, sizeof name, "gen%" PRIu64, ++engine_of(clips)->symbols_made);
    return EnvAddSymbol(clips, name);
}

static long long call_length(void *clips) {
    Engine *engine = engine_of(clips);
    struct expr *next = EvaluationData(clips)->CurrentExpression->argList;
    DATA_OBJECT value;
    if (!take_argument(engine, &next, &value))
        return 0;
    if (value.type == MULTIFIELD)
        return GetDOLength(value);
    if (value.type == SYMBOL && atom_names_shape(atom_symbol(DOToString(value))))
        engine_fail(engine,
                    "'length' counts letters, and does not measure a shape: write (value \"length(NAME) as m\")");
    else if (value.type == SYMBOL || value.type == STRING)
        return (long long)strlen(DOToString(value));
    else
        engine_fail(engine, "'length' takes a list, a word or a text");
    return 0;
}

void engine_define_text(Engine *engine) {
    static const struct {
        const char *name;
        char gives;
        AnyFunction call;
        const char *takes;
    } functions[] = {
        {"printout", 'v', (AnyFunction)call_printout, "1*"}, {"print", 'v', (AnyFunction)call_print, NULL},
        {"println", 'v', (AnyFunction)call_println, NULL},   {"format", 's', (AnyFunction)call_format, "2**us"},
        {"gensym", 'w', (AnyFunction)call_gensym, "00"},     {"gensym*", 'w', (AnyFunction)call_gensym, "00"},
        {"length", 'g', (AnyFunction)call_length, "11q"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        EnvDefineFunction2(engine->clips, functions[i].name, functions[i].gives, (int (*)(void *))functions[i].call,
                           functions[i].name, functions[i].takes);
    EnvAddRouter(engine->clips, "situ", ROUTER_PRIORITY, router_takes, router_print, NULL, NULL, NULL);
}
