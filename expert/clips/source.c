/* What CLIPS is given to load, and in which order. */
#include "expert/clips/inside.h"

#include <math.h>
#include <string.h>

typedef struct {
    RuleUse use;
    guint section, written; /* indices among the constructs: of its defmodule, plus 1, and its own */
} Entry;

static int compare_entries(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    bool is_rule = a->use.rule != NO_RULE;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (is_rule != (b->use.rule != NO_RULE))
        return is_rule ? 1 : -1;
    int by_name = is_rule ? strcmp(outline_name(a->use.construct), outline_name(b->use.construct)) : 0;
    return by_name ? by_name : (a->written > b->written) - (a->written < b->written);
}

/* The order of loading sets the order in which left sides are matched, and so that of their calls and draws. */
GArray *engine_loading_order(const Outline *outline) {
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    g_autoptr(GHashTable) sections = g_hash_table_new(NULL, NULL);
    for (guint i = 0, rules = 0; i < outline->constructs->len; i++) {
        const Form *construct = outline->constructs->pdata[i],
                   *module = g_hash_table_lookup(outline->modules, construct);
        if (module == construct)
            g_hash_table_insert(sections, (gpointer)module, GUINT_TO_POINTER(i + 1));
        Entry entry = {{construct, construct, g_str_equal(form_head(construct), "defrule") ? rules++ : NO_RULE},
                       GPOINTER_TO_UINT(g_hash_table_lookup(sections, module)),
                       i};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    GArray *order = g_array_new(false, false, sizeof(RuleUse));
    for (guint i = 0; i < entries->len; i++)
        g_array_append_val(order, g_array_index(entries, Entry, i).use);
    return order;
}

typedef struct {
    const Outline *outline;
    GString *text;
    const char *copied; /* how much of the source is in `text` */
    size_t offset;      /* into the text, of which `place` is wanted */
    const char *place;
} Copy;

static void copy_up_to(Copy *copy, const char *end, const char *addition) {
    if (copy->offset >= copy->text->len)
        copy->place = copy->copied + MIN(copy->offset - copy->text->len, (size_t)(end - copy->copied));
    g_string_append(g_string_append_len(copy->text, copy->copied, end - copy->copied), addition);
    copy->copied = end;
}

static bool may_be_no_flag(const Form *form) {
    static const char *const left_alone[] = {
        "<", "<=", ">", ">=", "=", "<>", "!=", "eq", "neq", "and", "or", "not", "expand$", NULL};
    return !form_starts_with(form, left_alone);
}

static void copy_form(Copy *copy, const Form *form) {
    bool is_tested = g_hash_table_contains(copy->outline->conditions, form) && may_be_no_flag(form);
    if (is_tested)
        copy_up_to(copy, form->source, "(" FUNCTION_HOLDS " ");
    bool is_in_turn = g_hash_table_contains(copy->outline->turn_calls, form);
    if (is_in_turn)
        copy_up_to(copy, form->source, "(" FUNCTION_IN_TURN " ?situ-turn ");
    for (uint32_t i = 0; i < form->count; i++)
        copy_form(copy, form->items[i]);
    if (is_in_turn)
        copy_up_to(copy, form->source + form->length, ")");
    if (form->kind == FORM_INTEGER && fabs(form->number) >= 0x1p63) /* CLIPS would take the largest integer for it */
        copy_up_to(copy, form->source + form->length, ".0");
    if (is_tested)
        copy_up_to(copy, form->source + form->length, ")");
}

static uint32_t first_condition(const Form *rule) {
    uint32_t first = 2 + (rule->items[2]->kind == FORM_STRING);
    return first + g_str_equal(form_head(rule->items[first]), "declare");
}

/* CLIPS wants `logical` before all other conditions. */
static bool starts_logically(const Form *rule) {
    return g_str_equal(form_head(rule->items[first_condition(rule)]), "logical");
}

/* A call that reads the hidden fact's variable is made only when the patterns before it have been joined. */
static void add_turn_pattern(Copy *copy, const Form *rule) {
    g_autofree char *pattern =
        g_strdup_printf(starts_logically(rule) ? "(logical (%s%s ?situ-turn)) " : "(%s%s ?situ-turn) ", TURN_PREFIX,
                        outline_name(rule));
    for (uint32_t i = 0, first = first_condition(rule); i < rule->count; i++) {
        if (i == first)
            copy_up_to(copy, rule->items[i]->source, pattern);
        copy_form(copy, rule->items[i]);
    }
}

char *engine_turn_source(const Outline *outline, uint32_t rule) {
    const Form *form = outline->rules->pdata[rule], *unrepeated = g_hash_table_lookup(outline->turn_rules, form);
    uint32_t first = first_condition(form), end = first;
    for (uint32_t i = first; !starts_logically(form) && form->items[i] != unrepeated; i++)
        end = form->items[i]->kind == FORM_LIST ? i + 1 : end;
    Copy copy = {outline, g_string_new(NULL), form->items[first]->source, 0, NULL};
    g_string_printf(copy.text, "(defrule " TURN_PREFIX "%s ", outline_name(form));
    for (uint32_t i = first; i < end; i++)
        copy_form(&copy, form->items[i]);
    copy_up_to(&copy, form->items[end]->source, "");
    g_string_append_printf(copy.text, " => (assert (" TURN_PREFIX "%s %u)))", outline_name(form), rule);
    return g_string_free(copy.text, false);
}

static Copy copy_construct(const Outline *outline, const Form *construct, size_t offset) {
    Copy copy = {outline, g_string_new(NULL), construct->source, offset, construct->source};
    if (g_hash_table_contains(outline->turn_rules, construct))
        add_turn_pattern(&copy, construct);
    else
        copy_form(&copy, construct);
    copy_up_to(&copy, construct->source + construct->length, "");
    return copy;
}

char *engine_source(const Outline *outline, const Form *construct) {
    return g_string_free(copy_construct(outline, construct, 0).text, false);
}

const char *engine_source_place(const Outline *outline, const Form *construct, size_t offset) {
    Copy copy = copy_construct(outline, construct, offset);
    g_string_free(copy.text, true);
    return copy.place;
}
