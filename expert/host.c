#include "expert/host.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { WORK_LIGHT = 2, WORK_MAP = 10, WORK_QUERY = 100 };
enum { MOST_QUOTED_CHARACTERS = 160 };

static const HostFunction functions[FUNCTION_COUNT] = {
    {FUNCTION_VALUE, GIVES_ANY, "value", "f", 0, WORK_LIGHT, "(value \"FORMULA\")"},
    {FUNCTION_VALUE_OF, GIVES_ANY, "value-of", "of", 0, WORK_LIGHT, "(value-of OBJECT \"FORMULA\")"},
    {FUNCTION_DURING, GIVES_NUMBER, "during", "fl", 0, WORK_LIGHT, "(during \"CONDITION\" 30d)"},
    {FUNCTION_MOMENT, GIVES_FLAG, "moment", "fl", 0, WORK_LIGHT, "(moment \"CONDITION\" 3d)"},
    {FUNCTION_NEIGHBOURS, GIVES_NUMBER, "neighbours", "f", 'n', WORK_MAP,
     "(neighbours \"CONDITION\") or (neighbours \"CONDITION\" METRES)"},
    {FUNCTION_SIMILAR, GIVES_NUMBER, "similar", "f", 'r', WORK_MAP, "(similar \"CONDITION\" NAME...)"},
    {FUNCTION_SELF, GIVES_OBJECT, "self", "", 0, WORK_LIGHT, "(self)"},
    {FUNCTION_CHILDREN, GIVES_LIST, "children", "o", 0, WORK_LIGHT, "(children OBJECT)"},
    {FUNCTION_TOUCHING, GIVES_LIST, "touching", "o", 0, WORK_MAP, "(touching GROUP)"},
    {FUNCTION_WITHIN, GIVES_LIST, "within", "on", 0, WORK_MAP, "(within GROUP METRES)"},
    {FUNCTION_NEAREST, GIVES_OBJECT, "nearest", "o", 0, WORK_MAP, "(nearest GROUP)"},
    {FUNCTION_DISTANCE, GIVES_NUMBER, "distance", "gg", 0, WORK_MAP, "(distance A B)"},
    {FUNCTION_AREA, GIVES_NUMBER, "area", "g", 0, WORK_MAP, "(area A)"},
    {FUNCTION_OVERLAP, GIVES_NUMBER, "overlap", "gg", 0, WORK_QUERY, "(overlap A B)"},
    {FUNCTION_INTERSECTS, GIVES_FLAG, "intersects", "gg", 0, WORK_MAP, "(intersects A B)"},
    {FUNCTION_CONTAINS, GIVES_FLAG, "contains", "gg", 0, WORK_MAP, "(contains A B)"},
    {FUNCTION_BUFFER, GIVES_OBJECT, "buffer", "gn", 0, WORK_QUERY, "(buffer A METRES)"},
    {FUNCTION_POINT, GIVES_OBJECT, "point", "nn", 0, WORK_QUERY, "(point X Y)"},
    {FUNCTION_WKT, GIVES_TEXT, "wkt", "g", 0, WORK_MAP, "(wkt A)"},
    {FUNCTION_SQL_VALUE, GIVES_ANY, "sql-value", "st", 'a', WORK_QUERY, "(sql-value SOURCE \"QUERY\" ARG...)"},
    {FUNCTION_SQL_COLUMN, GIVES_LIST, "sql-column", "st", 'a', WORK_QUERY, "(sql-column SOURCE \"QUERY\" ARG...)"},
    {FUNCTION_SQL_FACTS, GIVES_FACTS, "sql-facts", "rst", 'a', WORK_QUERY,
     "(sql-facts RELATION SOURCE \"QUERY\" ARG...)"},
    {FUNCTION_NOW, GIVES_TEXT, "now", "", 0, WORK_LIGHT, "(now)"},
    {FUNCTION_RANDOM, GIVES_NUMBER, "random", "", 'n', WORK_LIGHT, "(random) or (random LOW HIGH)"},
};

const HostFunction *host_function(FunctionId id) { return &functions[id]; }

const HostFunction *host_function_named(const char *name) {
    for (size_t i = 0; i < FUNCTION_COUNT; i++)
        if (g_str_equal(functions[i].name, name))
            return &functions[i];
    return NULL;
}

bool host_function_needs_no_run(const HostFunction *function) {
    return function->id >= FUNCTION_SELF && function->id <= FUNCTION_WKT;
}

char host_function_takes(const HostFunction *function, size_t index) {
    if (function->id == FUNCTION_NEIGHBOURS && index > 1)
        return 0;
    return *(index < strlen(function->takes) ? &function->takes[index] : &function->rest);
}

/* Adding zero turns -0 into 0: CLIPS holds them apart, so the pattern 0.0 would miss it. */
Atom atom_float(double number) { return (Atom){.kind = ATOM_FLOAT, .number = number + 0.0}; }

Atom atom_symbol(const char *text) { return (Atom){.kind = ATOM_SYMBOL, .text = text}; }

Atom atom_string(const char *text) { return (Atom){.kind = ATOM_STRING, .text = text}; }

Atom atom_flag(bool flag) { return atom_symbol(flag ? "TRUE" : "FALSE"); }

Atom atom_of_form(const Form *form) {
    if (form->kind == FORM_INTEGER)
        return (Atom){.kind = ATOM_INTEGER, .number = form->number, .integer = g_ascii_strtoll(form->text, NULL, 10)};
    if (form->kind == FORM_FLOAT)
        return atom_float(form->number);
    return form->kind == FORM_STRING ? atom_string(form->text) : atom_symbol(form->text);
}

#define SHAPE_PREFIX "shape#"

/* A rule holds a geometry by the bits of its key. */
static const char *name_shape(double key, char text[TIME_TEXT_SIZE]) {
    uint64_t bits = 0;
    memcpy(&bits, &key, sizeof bits);
    g_snprintf(text, TIME_TEXT_SIZE, SHAPE_PREFIX "%" PRIx64, bits);
    return text;
}

Atom atom_of_value(const ValueType *type, double value, char buffer[TIME_TEXT_SIZE]) {
    switch (type->kind) {
    case VALUE_FLAG:
        return atom_flag(value != 0);
    case VALUE_DATE:
        return atom_string(time_format((Time)value, buffer));
    case VALUE_CATEGORY:
        return atom_symbol(type->words[(size_t)value]);
    case VALUE_GEOMETRY:
        return atom_symbol(name_shape(value, buffer));
    default:
        return atom_float(value);
    }
}

bool atom_is_shape_value(Atom atom, double *key) {
    guint64 bits = 0;
    if (atom.kind != ATOM_SYMBOL || !g_str_has_prefix(atom.text, SHAPE_PREFIX) ||
        !g_ascii_string_to_unsigned(atom.text + strlen(SHAPE_PREFIX), 16, 0, G_MAXUINT64, &bits, NULL))
        return false;
    memcpy(key, &bits, sizeof *key);
    return isfinite(*key);
}

bool atom_names_shape(Atom atom) {
    double key = 0;
    return atom_is_shape_value(atom, &key) || (atom.kind == ATOM_SYMBOL && g_str_has_prefix(atom.text, MADE_PREFIX));
}

bool atom_to_value(Atom atom, const ValueType *type, Time zone, double *value) {
    Time time = 0;
    if (!atom.text) {
        *value = atom.number + 0.0;
        return type->kind == VALUE_NUMBER && isfinite(*value);
    }
    if (type->kind == VALUE_GEOMETRY) {
        if (!atom_is_shape_value(atom, value))
            *value = 0;
        return true;
    }
    if (type->kind == VALUE_FLAG) {
        *value = g_str_equal(atom.text, "TRUE");
        return *value != 0 || g_str_equal(atom.text, "FALSE");
    }
    if (type->kind == VALUE_DATE && time_parse(atom.text, zone, &time)) {
        *value = (double)time;
        return true;
    }
    for (uint32_t i = 0; type->kind == VALUE_CATEGORY && i < type->word_count; i++)
        if (g_str_equal(atom.text, type->words[i])) {
            *value = i;
            return true;
        }
    return false;
}

void atom_append(GString *out, Atom atom) {
    char number[VALUE_TEXT_SIZE];
    if (atom.kind == ATOM_INTEGER) {
        g_string_append_printf(out, "%" PRId64, atom.integer);
    } else if (atom.kind == ATOM_FLOAT) {
        g_string_append(out, value_format_number(atom.number, number));
    } else if (atom.kind == ATOM_SYMBOL) {
        g_string_append(out, atom.text);
    } else {
        g_string_append_c(out, '"');
        for (const char *at = atom.text; *at; at++) {
            if (*at == '"' || *at == '\\')
                g_string_append_c(out, '\\');
            g_string_append_c(out, *at);
        }
        g_string_append_c(out, '"');
    }
}

HostAnswer host_answer_new(void) {
    return (HostAnswer){g_array_new(false, false, sizeof(Atom)), 0, g_string_new(NULL), g_string_new(NULL)};
}

void host_answer_free(HostAnswer *answer) {
    g_array_unref(answer->atoms);
    g_string_free(answer->text, true);
    g_string_free(answer->why, true);
}

bool host_call_fits(const HostCall *call) {
    for (size_t i = 0; i < call->count; i++) {
        char takes = host_function_takes(call->function, i);
        if (!takes || (takes != TAKES_ANY && (takes == TAKES_NUMBER) != !call->arguments[i].text))
            return false;
    }
    return call->count >= strlen(call->function->takes);
}

Outcome host_ask(Host *host, const HostCall *call, HostAnswer *answer) {
    g_array_set_size(answer->atoms, 0);
    answer->columns = 0;
    g_string_truncate(answer->text, 0);
    g_string_truncate(answer->why, 0);
    return host->answer(host, call, answer);
}

Outcome host_give(HostAnswer *answer, Atom atom) {
    g_array_append_val(answer->atoms, atom);
    return OUTCOME_DONE;
}

Outcome host_refuse(HostAnswer *answer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(answer->why, format, arguments);
    va_end(arguments);
    return OUTCOME_FAIL;
}

void host_append_call(GString *out, const HostCall *call) {
    size_t first = out->len;
    g_string_append(out, call->function->name);
    for (size_t i = 0; i < call->count; i++) {
        g_string_append_c(out, ' ');
        size_t start = out->len;
        atom_append(out, call->arguments[i]);
        if (out->len == start)
            g_string_append(out, "\"\""); /* the root, whose path is empty */
    }
    g_strdelimit(out->str + first, "\n\t", ' ');
}

char *host_call_failure(const HostCall *call, const char *cause) {
    g_autoptr(GString) text = g_string_new(NULL);
    host_append_call(text, call);
    g_autofree char *start = g_utf8_make_valid(text->str, (gssize)MIN(text->len, MOST_QUOTED_CHARACTERS));
    return g_strdup_printf("(%s%s): %s", start, text->len > MOST_QUOTED_CHARACTERS ? "..." : "", cause);
}
