#include "expert/clips/sandbox.h"

#include <string.h>

#include "expert/check/reading.h"

/* A list of what is allowed, so that nothing gets in by being overlooked. */
// clang-format off
static const char *const allowed[] = {
    "+", "-", "*", "/", "**", "div", "mod", "abs", "min", "max", "float", "integer", "round", "sqrt", "exp", "log",
    "log10", "pi", "deg-rad", "rad-deg", "deg-grad", "grad-deg", "sin", "cos", "tan", "sec", "csc", "cot", "asin",
    "acos", "atan", "asec", "acsc", "acot", "sinh", "cosh", "tanh", "sech", "csch", "coth", "asinh", "acosh", "atanh",
    "asech", "acsch", "acoth",
    "=", "<>", "!=", "<", "<=", ">", ">=", "eq", "neq", "and", "or", "not",
    "numberp", "floatp", "integerp", "lexemep", "stringp", "symbolp", "multifieldp", "evenp", "oddp", "type",
    "str-cat", "sym-cat", "sub-string", "str-index", "str-length", "str-compare", "upcase", "lowcase",
    "string-to-field",
    "create$", "nth$", "member$", "subsetp", "delete$", "delete-member$", "explode$", "implode$", "subseq$", "replace$",
    "replace-member$", "insert$", "first$", "rest$", "length$", "expand$", "length", "nth", "member", "sort",
    "bind", "if", "while", "loop-for-count", "foreach", "progn", "progn$", "switch", "return", "break", "funcall",
    "call-next-method", "next-methodp",
    "assert", "retract", "modify", "duplicate", "fact-index", "fact-existp", "fact-relation", "fact-slot-names",
    "fact-slot-value", "get-fact-list", "any-factp", "find-fact", "find-all-facts", "do-for-fact", "do-for-all-facts",
    "delayed-do-for-all-facts", "facts", "ppfact",
    "halt", "focus", "get-focus", "pop-focus",
    "printout", "print", "println", "format", "gensym", "gensym*",
    NULL};
// clang-format on

/* Names in brackets are the parser's own, and no file can spell them. */
bool sandbox_allows(const char *function) { return function[0] == '(' || g_strv_contains(allowed, function); }

static void suggest_function(const Outline *outline, Diagnostics *diagnostics, const char *name) {
    if (!diagnostics_wants_advice(diagnostics))
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (FunctionId id = 0; id < FUNCTION_COUNT; id++)
        g_ptr_array_add(names, (gpointer)host_function(id)->name);
    for (guint i = 0; i < outline->constructs->len; i++) {
        const Form *construct = outline->constructs->pdata[i];
        if (g_str_equal(form_head(construct), "deffunction"))
            g_ptr_array_add(names, (gpointer)construct->items[1]->text);
    }
    g_ptr_array_add(names, OUTLINE_AT_LEAST);
    g_ptr_array_add(names, OUTLINE_AT_MOST);
    for (const char *const *word = allowed; *word; word++)
        g_ptr_array_add(names, (gpointer)*word);
    diagnostics_suggest(diagnostics, name, (const char *const *)names->pdata, names->len);
}

static void check_name(const Outline *outline, GHashTable *withheld, Diagnostics *diagnostics, const Form *name) {
    if (sandbox_allows(name->text) || host_function_named(name->text) ||
        g_hash_table_contains(outline->functions, name->text))
        return;
    if (outline_names_bound(outline, name->text)) {
        diagnostics_error(diagnostics, name->where, "'%s' must be called by its name, so that it can be checked",
                          name->text);
        return;
    }
    if (g_hash_table_contains(withheld, name->text)) {
        diagnostics_error(diagnostics, name->where, "rules may not use '%s'", name->text);
        diagnostics_hint(diagnostics, "they cannot reach files, the terminal, the process or the workings of CLIPS");
        return;
    }
    diagnostics_error(diagnostics, name->where, "there is no function '%s'", name->text);
    if (outline_relation(outline, name->text) != NO_RELATION)
        diagnostics_hint(diagnostics, "to state a fact, write (assert (%s ...))", name->text);
    else
        suggest_function(outline, diagnostics, name->text);
}

static bool fits(char takes, const Form *argument) {
    switch (takes) {
    case TAKES_FORMULA:
        return argument->kind == FORM_STRING;
    case TAKES_LENGTH:
    case TAKES_NAME:
        return form_is_text(argument);
    case TAKES_NUMBER:
        return !form_is_text(argument);
    case TAKES_ANY:
        return true;
    default:
        return !form_is_number(argument);
    }
}

static void check_arguments(Diagnostics *diagnostics, const HostFunction *function, const Form *call) {
    size_t count = call->count - 1;
    if (count < strlen(function->takes) || (count && !host_function_takes(function, count - 1))) {
        diagnostics_error(diagnostics, call->where, "'%s' is written %s", function->name, function->usage);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const Form *argument = call->items[i + 1];
        if (fits(host_function_takes(function, i), argument))
            continue;
        diagnostics_error(diagnostics, argument->where, "this argument does not fit %s", function->usage);
        if (!form_is_literal(argument))
            diagnostics_hint(diagnostics, "it must be a literal, so that it can be checked before the run");
    }
}

static void check_call(const Outline *outline, GHashTable *withheld, Diagnostics *diagnostics, const Form *call) {
    static const char *const indirect[] = {"funcall", "sort", NULL};
    const HostFunction *function = host_function_named(form_head(call));
    check_name(outline, withheld, diagnostics, call->items[0]);
    if (function)
        check_arguments(diagnostics, function, call);
    for (uint32_t i = 1; form_starts_with(call, indirect) && i < call->count && form_is_text(call->items[i]); i++) {
        check_name(outline, withheld, diagnostics, call->items[i]);
        if (!g_strv_contains(indirect, call->items[i]->text))
            break;
    }
}

static void check_bound(Diagnostics *diagnostics, const RuleUse *use) {
    static const char *const actors[] = {"defrule", "deffunction", "defmethod", NULL};
    const Form *call = use->form, *last = call->items[call->count - 1];
    const char *name = form_head(call);
    bool has_unit = call->count > 3 && form_is_number(call->items[call->count - 2]) && form_is_text(last);
    if (outline_is_on_left_side(use) || !form_starts_with(use->construct, actors)) {
        diagnostics_error(diagnostics, call->where, "'%s' is an action, and belongs after the '=>' of a rule", name);
    } else if (call->count < 3 || call->items[1]->kind != FORM_SYMBOL || form_is_text(last)) {
        diagnostics_error(diagnostics, call->where, "'%s' takes an output's name and a number, as in (%s release 2.5)",
                          name, name);
        if (has_unit || (form_is_text(last) && g_ascii_isdigit(*last->text)))
            diagnostics_hint(diagnostics, "a number in a rule has no unit: a bound is in the unit of its output");
    }
}

static uint32_t count_patterns(const Form *form, uint32_t first) {
    if (!outline_is_group(form))
        return form->kind == FORM_LIST && !g_str_equal(form_head(form), "test");
    uint32_t count = 0;
    for (uint32_t i = first; i < form->count; i++) {
        uint32_t inner = count_patterns(form->items[i], 1);
        count = g_str_equal(form_head(form), "or") ? MAX(count, inner) : count + inner;
    }
    return count;
}

/* How deep the groups of several patterns lie in each other. `(forall A B C)` holds B and C in a group of their own. */
static uint32_t group_depth(const Form *form) {
    static const char *const closed[] = {"not", "exists", "forall", NULL};
    if (!outline_is_group(form))
        return 0;
    uint32_t depth = g_str_equal(form_head(form), "forall") && count_patterns(form, 2) > 1;
    for (uint32_t i = 1; i < form->count; i++) {
        uint32_t inner = group_depth(form->items[i]);
        depth = MAX(depth, inner);
    }
    bool only_negates = form->count == 2 && form_starts_with(form->items[1], closed);
    return depth + (form_starts_with(form, closed) && !only_negates && count_patterns(form, 1) > 1);
}

/* CLIPS makes a copy of the rule for each way through its `or`s. */
static double count_alternatives(const Form *form) {
    bool is_or = g_str_equal(form_head(form), "or");
    double count = !is_or;
    for (uint32_t i = 1; outline_is_group(form) && i < form->count; i++) {
        double inner = count_alternatives(form->items[i]);
        count = is_or ? count + inner : count * inner;
    }
    return count;
}

bool sandbox_refuse_groups(Diagnostics *diagnostics, const Form *rule) {
    diagnostics_error(diagnostics, rule->where, "the rule '%s' has more than one group, which CLIPS 6.30 gets wrong",
                      rule->items[1]->text);
    diagnostics_hint(diagnostics, "a group is a 'forall', or a 'not' or 'exists' over several patterns; "
                                  "let another rule test one and assert an intermediate fact");
    return false;
}

static bool check_left_side(Diagnostics *diagnostics, const Form *rule) {
    double alternatives = 1;
    bool nested = false;
    for (uint32_t i = 2, arrow = outline_arrow(rule); i < arrow; i++) {
        alternatives *= count_alternatives(rule->items[i]);
        nested |= group_depth(rule->items[i]) > 1;
    }
    if (nested)
        return sandbox_refuse_groups(diagnostics, rule);
    return alternatives <= SANDBOX_MOST_ALTERNATIVES ||
           diagnostics_error(diagnostics, rule->where, "the 'or's of the rule '%s' make more than %d alternatives",
                             rule->items[1]->text, SANDBOX_MOST_ALTERNATIVES);
}

static bool has_variable(const Form *list, const Form *variable) {
    for (uint32_t i = 0; i < list->count; i++) {
        const Form *item = list->items[i];
        if (item->source < variable->source &&
            (g_str_equal(item->text, variable->text) || has_variable(item, variable)))
            return true;
    }
    return false;
}

/* Where a field must equal a literal, CLIPS looks the literal up and forgets the field's other tests. */
static bool loses_tests(const Form *pattern, const Form *list, uint32_t start, uint32_t end) {
    bool literal = false, tested = false;
    for (uint32_t i = start; i < end; i++) {
        const Form *item = list->items[i];
        if (item->kind == FORM_CONNECTIVE && *item->text == '|')
            return false;
        literal |= reading_is_literal(list, i) && list->items[i - 1]->source[0] != '~';
        tested |= item->kind == FORM_LIST || (item->kind == FORM_VARIABLE && has_variable(pattern, item));
    }
    return literal && tested;
}

/* `list` is the pattern or one of its slots. */
static bool check_fields(Diagnostics *diagnostics, const Form *pattern, const Form *list) {
    for (uint32_t start = 1, end; start < list->count; start = end) {
        bool is_slot = list->items[start]->kind == FORM_LIST;
        end = is_slot ? start + 1 : reading_field_end(list, start);
        if (is_slot && !check_fields(diagnostics, pattern, list->items[start]))
            return false;
        if (!is_slot && loses_tests(pattern, list, start, end)) {
            diagnostics_error(diagnostics, list->items[start]->where,
                              "CLIPS 6.30 ignores a test that '&' joins to a literal");
            diagnostics_hint(diagnostics, "move the test into a (test ...) after the pattern");
            return false;
        }
    }
    return true;
}

void sandbox_check(const Outline *outline, GHashTable *withheld, Diagnostics *diagnostics) {
    for (guint i = 0; i < outline->calls->len; i++) {
        const RuleUse *call = &g_array_index(outline->calls, RuleUse, i);
        size_t errors = diagnostics_error_count(diagnostics);
        if (outline_is_bound(outline, call->form))
            check_bound(diagnostics, call);
        else
            check_call(outline, withheld, diagnostics, call->form);
        if (diagnostics_error_count(diagnostics) > errors)
            g_hash_table_add(outline->refused, (gpointer)call->construct);
    }
    for (guint i = 0; i < outline->patterns->len; i++) {
        const RuleUse *pattern = &g_array_index(outline->patterns, RuleUse, i);
        if (!check_fields(diagnostics, pattern->form, pattern->form))
            g_hash_table_add(outline->refused, (gpointer)pattern->construct);
    }
    for (guint i = 0; i < outline->rules->len; i++)
        if (!check_left_side(diagnostics, outline->rules->pdata[i]))
            g_hash_table_add(outline->refused, outline->rules->pdata[i]);
}
