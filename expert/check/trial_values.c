#include "expert/check/trial_values.h"

#include <math.h>

#include "expert/check/lines.h"
#include "kernel/compare.h"

/* What the rules show of the answer that they expect from a query. */
typedef struct {
    bool is_number;
    const ValueType *output; /* that it becomes, or NULL */
    GPtrArray *words;        /* of Form: the literals that it is matched with */
} Expected;

/* Its inputs are the ports, and after them the calls. */
typedef struct {
    const Outline *outline;
    const Wiring *wiring;
    LineReader reader;
    uint32_t count;
    Port *ports;
    const Form *construct; /* at hand */
    GPtrArray *marks;      /* for each input a GArray of double */
    uint32_t *kin;         /* inputs that are compared with each other have the same number here */
    bool *judged;          /* for each input, whether it is compared with a known number */
    Expected *expected;
    const Form *inexact;
} Comparisons;

static InputLine line_of(const Comparisons *comparisons, const Form *form) {
    return lines_read(&comparisons->reader, comparisons->construct, form);
}

static bool varies(const Comparisons *comparisons, uint32_t input, ValueKind kind) {
    return comparisons->ports[input].type->kind == kind &&
           (input >= comparisons->wiring->input_count || (isnan(comparisons->reader.constants[input]) &&
                                                          comparisons->wiring->input_relations[input] != NO_RELATION));
}

static gboolean same_word(gconstpointer a, gconstpointer b) { return form_same_value(a, b); }

static void expect_number(Comparisons *comparisons, InputLine line) {
    if (line.input != NO_PORT)
        comparisons->expected[line.input].is_number = true;
}

static void expect_literal(Comparisons *comparisons, InputLine line, const Form *literal) {
    if (form_is_number(literal))
        expect_number(comparisons, line);
    if (line.input == NO_PORT || !form_is_text(literal))
        return;
    GPtrArray *words = comparisons->expected[line.input].words;
    if (!g_ptr_array_find_with_equal_func(words, literal, same_word, NULL))
        g_ptr_array_add(words, (gpointer)literal);
}

static void mark(Comparisons *comparisons, uint32_t input, double value) {
    value += 0.0;
    if (isfinite(value))
        g_array_append_val(comparisons->marks->pdata[input], value);
}

static void mark_exactly(Comparisons *comparisons, uint32_t input, double value) {
    comparisons->judged[input] |= isfinite(value) != 0;
    mark(comparisons, input, value);
}

static void make_kin(Comparisons *comparisons, uint32_t a, uint32_t b) {
    uint32_t old = comparisons->kin[b];
    for (uint32_t i = 0; i < comparisons->count; i++)
        if (comparisons->kin[i] == old)
            comparisons->kin[i] = comparisons->kin[a];
}

typedef struct {
    GArray *numbers, *inputs;
    bool derived; /* it reads a variable that may have come from any input */
} ConstantInputs;

static void gather(const Comparisons *comparisons, const Form *form, ConstantInputs *found) {
    InputLine line = line_of(comparisons, form);
    bool is_call = g_hash_table_contains(comparisons->reader.calls->by_form, form);
    if (!isnan(line.offset) && line.input == NO_PORT)
        g_array_append_val(found->numbers, line.offset);
    else if ((form->kind == FORM_VARIABLE || is_call) && line.input != NO_PORT)
        g_array_append_val(found->inputs, line.input);
    else if (form->kind == FORM_VARIABLE)
        found->derived |= reading_input_of(comparisons->wiring, comparisons->construct, form) == NO_PORT;
    for (uint32_t i = 1; !is_call && i < form->count; i++)
        gather(comparisons, form->items[i], found);
}

/* Where the turning point is unknown, each number in the comparison is tried for each input that may be in it. */
static void mark_loosely(Comparisons *comparisons, const Form *a, const Form *b) {
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(double));
    g_autoptr(GArray) inputs = g_array_new(false, false, sizeof(uint32_t));
    ConstantInputs found = {numbers, inputs, false};
    gather(comparisons, a, &found);
    gather(comparisons, b, &found);
    for (guint i = 1; i < inputs->len; i++)
        make_kin(comparisons, g_array_index(inputs, uint32_t, 0), g_array_index(inputs, uint32_t, i));
    for (uint32_t input = 0; found.derived && input < comparisons->count; input++)
        if (varies(comparisons, input, VALUE_NUMBER))
            g_array_append_val(inputs, input);
    for (guint i = 0; i < inputs->len; i++)
        for (guint k = 0; k < numbers->len; k++)
            mark(comparisons, g_array_index(inputs, uint32_t, i), g_array_index(numbers, double, k));
    InputLine one = line_of(comparisons, a), other = line_of(comparisons, b);
    bool of_two_inputs = one.offset == other.offset && one.slope == other.slope;
    if (!comparisons->inexact && inputs->len && !of_two_inputs)
        comparisons->inexact = a->parent;
}

static void mark_comparison(Comparisons *comparisons, const Form *call) {
    static const char *const heads[] = {"<", "<=", ">", ">=", "=", "<>", "!=", "eq", "neq", NULL};
    static const char *const with_the_first[] = {"=", "<>", "!=", "eq", "neq", NULL};
    for (uint32_t i = 2; form_starts_with(call, heads) && i < call->count; i++) {
        const Form *a = call->items[form_starts_with(call, with_the_first) ? 1 : i - 1], *b = call->items[i];
        InputLine difference = lines_combine('-', line_of(comparisons, a), line_of(comparisons, b));
        expect_literal(comparisons, line_of(comparisons, a), b);
        expect_literal(comparisons, line_of(comparisons, b), a);
        if (form_is_text(a) || form_is_text(b))
            continue;
        if (isnan(difference.offset))
            mark_loosely(comparisons, a, b);
        else if (difference.input != NO_PORT)
            mark_exactly(comparisons, difference.input, -difference.offset / difference.slope);
    }
}

/* Rules that take the time apart, as for its month, meet each month of a year. */
static void mark_months(Comparisons *comparisons, const Form *call) {
    static const char *const whole[] = {"sql-value", "sql-column", "sql-facts", "str-compare", "println", NULL};
    if (!g_str_equal(form_head(call), "now") || form_starts_with(call->parent, whole))
        return;
    for (int month = 1; month <= 12 && line_of(comparisons, call).input != NO_PORT; month++) {
        char text[TIME_TEXT_SIZE];
        Time first = 0;
        g_snprintf(text, sizeof text, "2001-%02d-01", month);
        if (time_parse(text, comparisons->wiring->zone, &first))
            mark(comparisons, line_of(comparisons, call).input, (double)first);
    }
}

static void mark_uses(Comparisons *comparisons, const Form *call) {
    static const char *const on_numbers[] = {
        "+",   "-",   "*",    "/",   "**",  "<",     "<=",    ">",   ">=",  "=",     "<>",      "!=", "min",
        "max", "abs", "sqrt", "exp", "log", "log10", "round", "mod", "div", "float", "integer", NULL};
    for (uint32_t i = 1; form_starts_with(call, on_numbers) && i < call->count; i++)
        expect_number(comparisons, line_of(comparisons, call->items[i]));
    if (outline_is_bound(comparisons->outline, call))
        expect_number(comparisons, line_of(comparisons, call->items[call->count - 1]));
    if (g_hash_table_contains(comparisons->outline->conditions, call) && line_of(comparisons, call).input != NO_PORT) {
        expect_number(comparisons, line_of(comparisons, call));
        mark(comparisons, line_of(comparisons, call).input, 0);
    }
    if (!g_str_equal(form_head(call), "member$") || call->count != 3)
        return;
    expect_literal(comparisons, line_of(comparisons, call->items[2]), call->items[1]);
    for (uint32_t i = 1; g_str_equal(form_head(call->items[2]), "create$") && i < call->items[2]->count; i++)
        expect_literal(comparisons, line_of(comparisons, call->items[1]), call->items[2]->items[i]);
}

typedef struct {
    const Form *call;
    double salience;
    InputLine line;
} StatedBound;

/* Two bounds of one salience begin to exclude each other where they cross. */
static void mark_bounds(Comparisons *comparisons) {
    g_autoptr(GArray) earlier = g_array_new(false, false, sizeof(StatedBound));
    for (guint i = 0; i < comparisons->outline->calls->len; i++) {
        const RuleUse *use = &g_array_index(comparisons->outline->calls, RuleUse, i);
        if (!outline_is_bound(comparisons->outline, use->form))
            continue;
        const Form *salience = outline_declared(use->construct, "salience");
        StatedBound bound = {use->form, salience ? salience->number : 0,
                             lines_read(&comparisons->reader, use->construct, use->form->items[use->form->count - 1])};
        for (guint k = 0; k < earlier->len; k++) {
            const StatedBound *other = &g_array_index(earlier, StatedBound, k);
            if (other->salience != bound.salience || g_str_equal(form_head(other->call), form_head(bound.call)) ||
                !form_same_value(other->call->items[1], bound.call->items[1]))
                continue;
            InputLine difference = lines_combine('-', bound.line, other->line);
            if (difference.input != NO_PORT)
                mark_exactly(comparisons, difference.input, -difference.offset / difference.slope);
            else if (bound.line.input != NO_PORT && other->line.input != NO_PORT)
                make_kin(comparisons, bound.line.input, other->line.input);
            else if (isnan(difference.offset) && !comparisons->inexact)
                comparisons->inexact = bound.call;
        }
        g_array_append_val(earlier, bound);
    }
}

static void mark_output(Comparisons *comparisons, const Form *fact) {
    uint32_t output = reading_port(comparisons->wiring->outputs, comparisons->wiring->output_count, form_head(fact));
    InputLine line =
        output != NO_PORT ? line_of(comparisons, fact->items[fact->count - 1]) : (InputLine){.input = NO_PORT};
    if (line.input != NO_PORT)
        comparisons->expected[line.input].output = comparisons->wiring->outputs[output].type;
}

static void mark_switch(Comparisons *comparisons, const Form *call) {
    InputLine line = g_str_equal(form_head(call), "switch") && call->count > 1 ? line_of(comparisons, call->items[1])
                                                                               : (InputLine){.input = NO_PORT};
    for (uint32_t i = 2; line.input != NO_PORT && i < call->count; i++)
        if (call->items[i]->count > 1) {
            expect_literal(comparisons, line, call->items[i]->items[1]);
            mark_exactly(comparisons, line.input,
                         (line_of(comparisons, call->items[i]->items[1]).offset - line.offset) / line.slope);
        }
}

/* A pattern on a fact that the rules have made from an input or a call. */
static void mark_derived(Comparisons *comparisons, const Form *pattern) {
    for (uint32_t start = 1, end, field = 0; start < pattern->count && pattern->items[start]->kind != FORM_SEQUENCE;
         start = end, field++) {
        end = reading_field_end(pattern, start);
        InputLine line = lines_read_field(&comparisons->reader, pattern, field);
        for (uint32_t i = start; line.input != NO_PORT && i < end; i++) {
            InputLine other = line_of(comparisons, pattern->items[i]);
            if (reading_is_literal(pattern, i))
                expect_literal(comparisons, line, pattern->items[i]);
            if (other.input == NO_PORT)
                mark_exactly(comparisons, line.input, (other.offset - line.offset) / line.slope);
            else
                make_kin(comparisons, line.input, other.input);
        }
    }
}

static void mark_pattern(Comparisons *comparisons, const Form *pattern) {
    uint32_t input = reading_port(comparisons->wiring->inputs, comparisons->wiring->input_count, form_head(pattern));
    if (input == NO_PORT)
        mark_derived(comparisons, pattern);
    if (input == NO_PORT || !varies(comparisons, input, VALUE_NUMBER))
        return;
    for (uint32_t i = reading_value_start(pattern, &comparisons->wiring->inputs[input]); i < pattern->count; i++) {
        InputLine line = line_of(comparisons, pattern->items[i]);
        if (line.input == NO_PORT)
            mark_exactly(comparisons, input, line.offset);
        else
            make_kin(comparisons, input, line.input);
    }
}

/* Dates are compared as texts, so every date in the rules is tried. */
static void mark_dates(Comparisons *comparisons, uint32_t input, const Form *form) {
    Time date = 0;
    if (form->kind == FORM_STRING && time_parse(form->text, comparisons->wiring->zone, &date))
        for (int days = -1; days <= 1; days++)
            mark(comparisons, input, (double)(date + days * TIME_DAY));
    for (uint32_t i = 0; i < form->count; i++)
        mark_dates(comparisons, input, form->items[i]);
}

static void mark_rules(Comparisons *comparisons) {
    const Outline *outline = comparisons->outline;
    for (guint i = 0; i < outline->constructs->len; i++) {
        const Form *form = outline->constructs->pdata[i];
        for (uint32_t k = 3; g_str_equal(form_head(form), "defglobal") && k < form->count; k++)
            if (form_is_number(form->items[k]))
                g_hash_table_insert(comparisons->reader.globals, (gpointer)form->items[k - 2]->text,
                                    (gpointer)form->items[k]);
        for (uint32_t input = 0; input < comparisons->count; input++)
            if (varies(comparisons, input, VALUE_DATE))
                mark_dates(comparisons, input, form);
    }
    for (guint i = 0; i < outline->patterns->len; i++) {
        comparisons->construct = g_array_index(outline->patterns, RuleUse, i).construct;
        mark_pattern(comparisons, g_array_index(outline->patterns, RuleUse, i).form);
    }
    for (guint i = 0; i < outline->calls->len; i++) {
        comparisons->construct = g_array_index(outline->calls, RuleUse, i).construct;
        mark_comparison(comparisons, g_array_index(outline->calls, RuleUse, i).form);
        mark_switch(comparisons, g_array_index(outline->calls, RuleUse, i).form);
        mark_uses(comparisons, g_array_index(outline->calls, RuleUse, i).form);
        mark_months(comparisons, g_array_index(outline->calls, RuleUse, i).form);
    }
    for (guint i = 0; i < outline->assertions->len; i++) {
        comparisons->construct = g_array_index(outline->assertions, RuleUse, i).construct;
        mark_output(comparisons, g_array_index(outline->assertions, RuleUse, i).form);
    }
    mark_bounds(comparisons);
}

static void keep_distinct_within(GArray *values, double low, double high) {
    g_array_sort(values, compare_doubles);
    guint kept = 0;
    for (guint i = 0; i < values->len; i++) {
        double value = g_array_index(values, double, i);
        if (isfinite(value) && value >= low && value <= high &&
            (!kept || value != g_array_index(values, double, kept - 1)))
            g_array_index(values, double, kept++) = value;
    }
    g_array_set_size(values, kept);
}

/* The number with the fewest digits near the middle of two. */
static double between(double low, double high) {
    double middle = low / 2 + high / 2;
    for (int digits = 1; digits < 17; digits++) {
        char text[32];
        g_snprintf(text, sizeof text, "%.*g", digits, middle);
        double rounded = g_ascii_strtod(text, NULL);
        if (rounded > low && rounded < high)
            return rounded;
    }
    return middle;
}

/* Inputs that are compared with each other share their values, with two in each space so that either can be greater. */
static void spread_numbers(const Comparisons *comparisons, uint32_t input, GArray *values) {
    const Port *port = &comparisons->ports[input];
    int family = 0;
    for (uint32_t other = 0; other < comparisons->count; other++) {
        if (comparisons->kin[other] != comparisons->kin[input])
            continue;
        const GArray *marks = comparisons->marks->pdata[other];
        g_array_append_vals(values, marks->data, marks->len);
        g_array_append_vals(values, (double[]){comparisons->ports[other].low, comparisons->ports[other].high}, 2);
        family++;
    }
    keep_distinct_within(values, port->low, port->high);
    if (!values->len)
        g_array_append_vals(values, (double[]){1}, 1);
    guint count = values->len;
    double least = g_array_index(values, double, 0), most = g_array_index(values, double, count - 1);
    for (guint i = 0; i <= count; i++) {
        double low = i ? g_array_index(values, double, i - 1) : least - 2 * fmax(1, fabs(least));
        double high = i < count ? g_array_index(values, double, i) : most + 2 * fmax(1, fabs(most));
        if (!i && least > 0)
            low = 0;
        double inside[] = {between(low, high), between(between(low, high), high)};
        if (isfinite(inside[0]) && inside[0] >= port->low && inside[1] <= port->high)
            g_array_append_vals(values, inside, family > 1 ? 2 : 1);
    }
}

static GArray *choose_values(const Comparisons *comparisons, uint32_t input) {
    const Port *port = &comparisons->ports[input];
    GArray *values = g_array_new(false, false, sizeof(double));
    const GArray *marks = comparisons->marks->pdata[input];
    uint32_t words = varies(comparisons, input, VALUE_FLAG)       ? 2
                     : varies(comparisons, input, VALUE_CATEGORY) ? port->type->word_count
                                                                  : 0;
    for (uint32_t word = 0; word < words; word++)
        g_array_append_vals(values, (double[]){word}, 1);
    if (varies(comparisons, input, VALUE_NUMBER))
        spread_numbers(comparisons, input, values);
    if (varies(comparisons, input, VALUE_DATE))
        keep_distinct_within(g_array_append_vals(values, marks->data, marks->len), -INFINITY, INFINITY);
    double fixed = input < comparisons->wiring->input_count ? comparisons->reader.constants[input] : NAN;
    if (!values->len)
        g_array_append_vals(values, (double[]){isnan(fixed) ? 0 : fixed}, 1);
    return values;
}

static void add_answer(Arena *arena, CallInput *call, const ValueType *type, double value) {
    char date[TIME_TEXT_SIZE];
    Atom atom = atom_of_value(type, value, date);
    atom.text = atom.text ? arena_string(arena, atom.text) : NULL;
    g_array_append_val(call->answers, atom);
}

/* A query gives what its output takes; or else the words that the rules name, one other, and numbers if they use any.
 */
static bool choose_words(Arena *arena, const Expected *expected, CallInput *call) {
    const ValueType *type = expected->output;
    bool names_words = false, is_closed = type && type->kind != VALUE_NUMBER;
    for (guint i = 0; i < expected->words->len; i++) {
        const Form *word = expected->words->pdata[i];
        names_words |= !form_is_symbol(word, "nil");
        if (!is_closed || form_is_symbol(word, "nil"))
            g_array_append_vals(call->answers, (Atom[]){atom_of_form(word)}, 1);
    }
    uint32_t words = !is_closed ? 0 : type->kind == VALUE_CATEGORY ? type->word_count : 2;
    for (uint32_t word = 0; word < words; word++)
        add_answer(arena, call, type, word);
    bool is_number = expected->is_number || (type && !is_closed);
    if (names_words && !is_closed && !is_number)
        g_array_append_vals(call->answers, (Atom[]){atom_string("any other text")}, 1);
    call->is_guess = !names_words && !is_closed && !is_number;
    return is_number && !is_closed;
}

static void choose_answers(const Comparisons *comparisons, Arena *arena, uint32_t input, CallInput *call) {
    if (call->is_open && !choose_words(arena, &comparisons->expected[input], call)) {
        if (call->is_guess)
            add_answer(arena, call, call->port.type, 1);
        return;
    }
    g_autoptr(GArray) values = choose_values(comparisons, input);
    if (call->function->id == FUNCTION_RANDOM) {
        for (guint i = 0, count = values->len; i < count; i++) {
            g_array_append_vals(values, (double[]){ceil(g_array_index(values, double, i))}, 1);
            g_array_index(values, double, i) = floor(g_array_index(values, double, i));
        }
        keep_distinct_within(values, -INFINITY, INFINITY);
    }
    for (guint i = 0; i < values->len; i++)
        add_answer(arena, call, call->port.type, g_array_index(values, double, i));
}

static Comparisons comparisons_new(Arena *arena, const Wiring *wiring, const CallInputs *calls,
                                   const double *constants) {
    uint32_t count = wiring->input_count + calls->count;
    Comparisons comparisons = {wiring->effects->outline,
                               wiring,
                               {wiring, calls, constants, arena_table(arena, g_str_hash, g_str_equal, NULL)},
                               count,
                               ARENA_NEW(arena, Port, count + 1),
                               .marks = arena_pointers(arena),
                               .kin = ARENA_NEW(arena, uint32_t, count + 1),
                               .judged = ARENA_NEW(arena, bool, count + 1),
                               .expected = ARENA_NEW(arena, Expected, count + 1)};
    for (uint32_t i = 0; i < count; i++) {
        comparisons.ports[i] = i < wiring->input_count ? wiring->inputs[i] : calls->items[i - wiring->input_count].port;
        comparisons.expected[i].words = arena_pointers(arena);
        g_ptr_array_add(comparisons.marks, arena_array(arena, sizeof(double)));
        bool follows = i && comparisons.ports[i].array && comparisons.ports[i].array == comparisons.ports[i - 1].array;
        comparisons.kin[i] = follows ? comparisons.kin[i - 1] : i; /* a pattern speaks of every element of an array */
    }
    mark_rules(&comparisons);
    return comparisons;
}

static bool is_idle(const Comparisons *comparisons, uint32_t input) {
    for (uint32_t other = 0; other < comparisons->count; other++)
        if (other != input && comparisons->kin[other] == comparisons->kin[input])
            return false;
    return varies(comparisons, input, VALUE_NUMBER) && !comparisons->inexact &&
           !((const GArray *)comparisons->marks->pdata[input])->len;
}

TrialValues trial_values_find(Arena *arena, const Wiring *wiring, const CallInputs *calls, const double *constants) {
    Comparisons comparisons = comparisons_new(arena, wiring, calls, constants);
    TrialValues trial_values = {arena_pointers(arena), comparisons.inexact,
                                ARENA_NEW(arena, bool, wiring->input_count + 1)};
    for (uint32_t i = 0; i < wiring->input_count; i++)
        trial_values.is_idle[i] = is_idle(&comparisons, i);
    for (uint32_t i = 0; i < wiring->input_count; i++)
        g_ptr_array_add(trial_values.values,
                        arena_own(arena, choose_values(&comparisons, i), (GDestroyNotify)g_array_unref));
    for (uint32_t i = 0; i < calls->count; i++)
        choose_answers(&comparisons, arena, wiring->input_count + i, &calls->items[i]);
    return trial_values;
}

bool *trial_values_find_judged(const Wiring *wiring) {
    Arena *arena = arena_new();
    double *none = ARENA_NEW(arena, double, wiring->input_count + 1);
    for (uint32_t i = 0; i < wiring->input_count; i++)
        none[i] = NAN;
    CallInputs calls = {.by_form = arena_table(arena, NULL, NULL, NULL)};
    Comparisons comparisons = comparisons_new(arena, wiring, &calls, none);
    bool *judged = g_new(bool, wiring->input_count + 1);
    for (uint32_t i = 0; i < wiring->input_count; i++)
        judged[i] =
            comparisons.judged[i] || varies(&comparisons, i, VALUE_FLAG) || varies(&comparisons, i, VALUE_CATEGORY);
    arena_free(arena);
    return judged;
}
