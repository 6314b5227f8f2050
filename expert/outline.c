#include "expert/outline.h"

#include <string.h>

typedef struct {
    Outline *outline;
    Diagnostics *diagnostics;
    const Form *construct;
    uint32_t rule;
} Walk;

Outline *outline_new(void) {
    Outline *outline = g_new(Outline, 1);
    *outline = (Outline){
        .constructs = g_ptr_array_new(),
        .rules = g_ptr_array_new(),
        .rule_names = g_ptr_array_new(),
        .patterns = g_array_new(false, false, sizeof(RuleUse)),
        .assertions = g_array_new(false, false, sizeof(RuleUse)),
        .calls = g_array_new(false, false, sizeof(RuleUse)),
        .relations = g_ptr_array_new(),
        .relation_indices = g_hash_table_new(g_str_hash, g_str_equal),
        .templates = g_hash_table_new(g_str_hash, g_str_equal),
        .functions = g_hash_table_new(g_str_hash, g_str_equal),
        .rules_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .declared = g_hash_table_new(g_str_hash, g_str_equal),
        .conditions = g_hash_table_new(NULL, NULL),
        .modules = g_hash_table_new(NULL, NULL),
        .modules_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .refused = g_hash_table_new(NULL, NULL),
        .turn_rules = g_hash_table_new(NULL, NULL),
        .turn_calls = g_hash_table_new(NULL, NULL),
        .facts_by_name = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return outline;
}

void outline_free(Outline *outline) {
    g_ptr_array_unref(outline->constructs);
    g_ptr_array_unref(outline->rules);
    g_ptr_array_unref(outline->rule_names);
    g_array_unref(outline->patterns);
    g_array_unref(outline->assertions);
    g_array_unref(outline->calls);
    g_ptr_array_unref(outline->relations);
    g_hash_table_unref(outline->relation_indices);
    g_hash_table_unref(outline->templates);
    g_hash_table_unref(outline->functions);
    g_hash_table_unref(outline->rules_by_name);
    g_hash_table_unref(outline->facts_by_name);
    g_hash_table_unref(outline->declared);
    g_hash_table_unref(outline->conditions);
    g_hash_table_unref(outline->modules);
    g_hash_table_unref(outline->modules_by_name);
    g_hash_table_unref(outline->refused);
    g_hash_table_unref(outline->turn_rules);
    g_hash_table_unref(outline->turn_calls);
    g_free(outline);
}

uint32_t outline_relation(const Outline *outline, const char *name) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(outline->relation_indices, name)) - 1;
}

uint32_t outline_arrow(const Form *rule) {
    uint32_t arrow = 0;
    while (arrow < rule->count && !form_is_symbol(rule->items[arrow], "=>"))
        arrow++;
    return arrow;
}

const Form *outline_declared(const Form *rule, const char *property) {
    for (uint32_t i = 2; i < MIN(rule->count, 4); i++) {
        const Form *list = rule->items[i];
        for (uint32_t k = 1; g_str_equal(form_head(list), "declare") && k < list->count; k++)
            if (g_str_equal(form_head(list->items[k]), property) && list->items[k]->count > 1)
                return list->items[k]->items[1];
    }
    return NULL;
}

bool outline_is_group(const Form *form) {
    static const char *const groups[] = {"and", "or", "not", "exists", "forall", "logical", NULL};
    return form_starts_with(form, groups);
}

bool outline_is_fact_query(const Form *call) {
    static const char *const queries[] = {
        "any-factp",   "find-fact", "find-all-facts", "delayed-do-for-all-facts", "do-for-all-facts",
        "do-for-fact", NULL};
    return form_starts_with(call, queries) && call->count > 2;
}

bool outline_names_bound(const Outline *outline, const char *function) {
    return (g_str_equal(function, OUTLINE_AT_LEAST) || g_str_equal(function, OUTLINE_AT_MOST)) &&
           !g_hash_table_contains(outline->functions, function);
}

bool outline_is_bound(const Outline *outline, const Form *call) {
    return outline_names_bound(outline, form_head(call));
}

bool outline_is_on_left_side(const RuleUse *use) {
    if (use->rule == NO_RULE)
        return false;
    uint32_t arrow = outline_arrow(use->construct);
    return arrow < use->construct->count && use->form->source < use->construct->items[arrow]->source;
}

const char *outline_name(const Form *construct) {
    const char *name = construct->items[1]->text, *module_end = strstr(name, "::");
    return module_end ? module_end + 2 : name;
}

const char *outline_module(const Outline *outline, const Form *construct) {
    const Form *module = g_hash_table_lookup(outline->modules, construct);
    return module ? module->items[1]->text : "MAIN";
}

void outline_append_rule(const Outline *outline, GString *out, uint32_t rule) {
    const Form *form = outline->rules->pdata[rule];
    g_string_append_printf(out, "rule '%s' (%s:%u)", form->items[1]->text, form->where.file, form->where.line);
}

static void record(Walk *walk, GArray *uses, const Form *form) {
    RuleUse use = {form, walk->construct, walk->rule};
    g_array_append_val(uses, use);
}

static void add_relation(Outline *outline, const char *name) {
    if (outline_relation(outline, name) != NO_RELATION)
        return;
    g_ptr_array_add(outline->relations, (gpointer)name);
    g_hash_table_insert(outline->relation_indices, (gpointer)name, GUINT_TO_POINTER(outline->relations->len));
}

static void record_conditions(Walk *walk, const Form *list, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < MIN(end, list->count); i++)
        g_hash_table_add(walk->outline->conditions, (gpointer)list->items[i]);
}

static void record_fact(Walk *walk, GArray *uses, const Form *fact) {
    const char *relation = form_head(fact);
    if (!*relation || strstr(relation, "::")) {
        diagnostics_error(walk->diagnostics, fact->where, "a fact starts with a plain name, as in (level 2.5)");
        return;
    }
    record(walk, uses, fact);
    add_relation(walk->outline, relation);
}

static void walk_expression(Walk *walk, const Form *form);

static void walk_items(Walk *walk, const Form *list, uint32_t first, void (*visit)(Walk *, const Form *)) {
    for (uint32_t i = first; i < list->count; i++)
        if (list->items[i]->kind == FORM_LIST)
            visit(walk, list->items[i]);
}

/* A slot with its values, or a clause of `switch`: the first word names no function. */
static void walk_clause(Walk *walk, const Form *clause) { walk_items(walk, clause, 1, walk_expression); }

static void walk_fact(Walk *walk, const Form *fact) {
    record_fact(walk, walk->outline->assertions, fact);
    bool has_slots = g_hash_table_contains(walk->outline->templates, form_head(fact));
    walk_items(walk, fact, 1, has_slots ? walk_clause : walk_expression);
}

static void record_call(Walk *walk, const Form *call) {
    static const char *const logic[] = {"and", "or", "not", NULL}, *const choices[] = {"if", "while", NULL};
    record(walk, walk->outline->calls, call);
    if (form_starts_with(call, logic))
        record_conditions(walk, call, 1, call->count);
    else if (form_starts_with(call, choices))
        record_conditions(walk, call, 1, 2);
    else if (outline_is_fact_query(call))
        record_conditions(walk, call, 2, 3);
    else if (g_str_equal(form_head(call), "sql-facts") && call->count > 1 && form_is_text(call->items[1]))
        add_relation(walk->outline, call->items[1]->text);
}

static void walk_expression(Walk *walk, const Form *form) {
    static const char *const with_clauses[] = {"modify", "duplicate", "switch", NULL};
    if (*form_head(form))
        record_call(walk, form);
    if (g_str_equal(form_head(form), "assert")) {
        walk_items(walk, form, 1, walk_fact);
    } else if (form_starts_with(form, with_clauses) && form->count > 1) {
        walk_expression(walk, form->items[1]);
        walk_items(walk, form, 2, walk_clause);
    } else {
        walk_items(walk, form, outline_is_fact_query(form) ? 2 : 0, walk_expression);
    }
}

/* In a pattern a list after `:` or `=` is a call, and any other is a slot. */
static void walk_fields(Walk *walk, const Form *list) {
    for (uint32_t i = 1; i < list->count; i++) {
        const Form *field = list->items[i], *before = list->items[i - 1];
        if (field->kind != FORM_LIST)
            continue;
        if (form_is_symbol(before, ":"))
            record_conditions(walk, list, i, i + 1);
        if (form_is_symbol(before, ":") || form_is_symbol(before, "=")) {
            walk_expression(walk, field);
        } else if (g_hash_table_contains(walk->outline->templates, form_head(list))) {
            walk_fields(walk, field);
        } else {
            diagnostics_error(walk->diagnostics, field->where, "a bracket inside a pattern needs '&:' before it");
            diagnostics_hint(walk->diagnostics, "write it as in (level ?h&:(> ?h 5)); only a deftemplate has slots");
        }
    }
}

static void walk_condition(Walk *walk, const Form *form) {
    static const char *const comparisons[] = {"<", "<=", ">", ">=", "=", "<>", "eq", "neq", NULL};
    if (outline_is_group(form)) {
        walk_items(walk, form, 1, walk_condition);
    } else if (g_str_equal(form_head(form), "test")) {
        record_conditions(walk, form, 1, 2);
        walk_clause(walk, form);
    } else if (g_str_equal(form_head(form), "declare")) {
        walk_items(walk, form, 1, walk_clause);
    } else if (form_starts_with(form, comparisons)) {
        diagnostics_error(walk->diagnostics, form->where, "a comparison on the left side stands inside (test ...)");
    } else {
        record_fact(walk, walk->outline->patterns, form);
        walk_fields(walk, form);
    }
}

/* CLIPS would let the second of two silently replace the first. */
static void define(Walk *walk, GHashTable *names, const char *what) {
    const Form *name = walk->construct->items[1];
    const char *key = outline_name(walk->construct);
    const Form *first = g_hash_table_lookup(names, key);
    if (first)
        diagnostics_error(walk->diagnostics, name->where, "the %s '%s' is defined twice; the first is at %s:%u", what,
                          key, first->where.file, first->where.line);
    else
        g_hash_table_insert(names, (gpointer)key, (gpointer)walk->construct);
}

static void walk_rule(Walk *walk, const Form *rule) {
    define(walk, walk->outline->rules_by_name, "rule");
    walk->rule = walk->outline->rules->len;
    g_ptr_array_add(walk->outline->rules, (gpointer)rule);
    g_ptr_array_add(walk->outline->rule_names, (gpointer)rule->items[1]->text);
    uint32_t arrow = outline_arrow(rule);
    if (arrow == rule->count) {
        diagnostics_error(walk->diagnostics, rule->where,
                          "the rule '%s' has no '=>' between its conditions and actions", rule->items[1]->text);
        return;
    }
    for (uint32_t i = 2; i < arrow; i++)
        if (rule->items[i]->kind == FORM_LIST)
            walk_condition(walk, rule->items[i]);
    walk_items(walk, rule, arrow, walk_expression);
}

/* The index of the first item after a function's list of parameters. */
static uint32_t body_start(const Form *function) {
    uint32_t i = 2;
    while (i < function->count && function->items[i++]->kind != FORM_LIST)
        continue;
    return i;
}

/* A method has many definitions, and a function may be declared empty before it is defined. */
static void walk_function(Walk *walk, const Form *function) {
    const Form *first = g_hash_table_lookup(walk->outline->functions, function->items[1]->text);
    if (first && (!g_str_equal(form_head(function), "deffunction") || body_start(first) == first->count))
        g_hash_table_remove(walk->outline->functions, function->items[1]->text);
    define(walk, walk->outline->functions, "function");
    walk_items(walk, function, body_start(function), walk_expression);
}

static void walk_slot(Walk *walk, const Form *slot) { walk_items(walk, slot, 1, walk_clause); }

static void walk_template(Walk *walk, const Form *template) {
    bool has_slots = template->items[template->count - 1]->kind == FORM_LIST;
    define(walk, has_slots ? walk->outline->templates : walk->outline->declared, "template");
    walk_items(walk, template, 2, walk_slot);
}

static void walk_facts(Walk *walk, const Form *facts) {
    define(walk, walk->outline->facts_by_name, "deffacts");
    walk_items(walk, facts, 2, walk_fact);
}

static bool is_named(const Form *construct) {
    if (construct->count < 2 || construct->items[1]->kind != FORM_SYMBOL)
        return false;
    const char *name = construct->items[1]->text;
    return !g_str_has_prefix(name, "::") && !g_str_has_suffix(name, "::") && !g_str_equal(name, "=>");
}

/* As in CLIPS, a construct that names a module makes it the module of those that follow. */
static void place_in_module(Outline *outline, const Form *construct) {
    const char *name =
        construct->count > 1 && construct->items[1]->kind == FORM_SYMBOL ? construct->items[1]->text : "";
    if (g_str_equal(form_head(construct), "defmodule"))
        g_hash_table_insert(outline->modules_by_name, (gpointer)name, (gpointer)construct);
    const char *module_end = strstr(name, "::");
    if (module_end || (*name && form_starts_with(construct, (const char *const[]){"defmodule", "defglobal", NULL}))) {
        g_autofree char *module = module_end ? g_strndup(name, module_end - name) : g_strdup(name);
        outline->module = g_hash_table_lookup(outline->modules_by_name, module);
    }
    if (outline->module)
        g_hash_table_insert(outline->modules, (gpointer)construct, (gpointer)outline->module);
}

static void walk_construct(Walk *walk, const Form *form) {
    static const char *const kinds[] = {"defrule",  "deffunction", "defgeneric", "defmethod",
                                        "deffacts", "deftemplate", "defglobal",  "defmodule"};
    static void (*const walkers[])(Walk *, const Form *) = {walk_rule,  walk_function, walk_function, walk_function,
                                                            walk_facts, walk_template, walk_clause,   NULL};
    size_t kind = 0;
    while (kind < G_N_ELEMENTS(kinds) && !g_str_equal(form_head(form), kinds[kind]))
        kind++;
    if (kind == G_N_ELEMENTS(kinds)) {
        const char *word = form->kind == FORM_LIST ? form_head(form) : form->text;
        diagnostics_error(walk->diagnostics, form->where,
                          "a rule file cannot hold '%s' here: expected a defrule, deffunction, deffacts, defglobal, "
                          "deftemplate, defmodule, defgeneric or defmethod",
                          word);
        diagnostics_suggest(walk->diagnostics, word, kinds, G_N_ELEMENTS(kinds));
        if (form->kind != FORM_LIST)
            diagnostics_hint(walk->diagnostics, "a comment starts with ';'");
    } else if (walkers[kind] != walk_clause && !is_named(form)) {
        diagnostics_error(walk->diagnostics, form->where, "this %s needs a name", kinds[kind]);
    } else {
        g_ptr_array_add(walk->outline->constructs, (gpointer)form);
        place_in_module(walk->outline, form);
        if (walkers[kind])
            walkers[kind](walk, form);
    }
}

void outline_add(Outline *outline, Diagnostics *diagnostics, const Form *file) {
    for (uint32_t i = 0; i < file->count; i++) {
        const Form *form = file->items[i], *before = i ? file->items[i - 1] : NULL;
        bool same_stray_line =
            before && before->kind != FORM_LIST && form->kind != FORM_LIST && before->where.line == form->where.line;
        size_t errors = diagnostics_error_count(diagnostics);
        if (!same_stray_line)
            walk_construct(&(Walk){outline, diagnostics, form, NO_RULE}, form);
        if (diagnostics_error_count(diagnostics) > errors)
            g_hash_table_add(outline->refused, (gpointer)form);
    }
}
