/* The patterns and literals that can never match, and the values that cannot be outputs. */
#include "expert/check/lint.h"

#include <math.h>

#include "base/words.h"
#include "expert/check/lint_logic.h"
#include "expert/check/reading.h"

enum { MOST_FIELDS = 32 };

typedef struct {
    GPtrArray *list; /* of Form, each spelling once; or NULL */
    GHashTable *set;
} Literals;

/* What the rules can assert under one name. */
typedef struct {
    bool asserted, queried;
    bool any_shape;   /* what is computed may be anything, even several fields */
    uint64_t lengths; /* a bit for each count of fields */
    Literals literals[MOST_FIELDS];
} Offer;

typedef struct {
    const Outline *outline;
    const Effects *effects;
    const Wiring *wiring;
    Diagnostics *diagnostics;
    Arena *arena;
    CallTypes types;
    Offer *supplies; /* by relation */
} Lint;

static Offer *supply_of(const Lint *lint, const char *name) {
    uint32_t relation = outline_relation(lint->outline, name);
    return relation == NO_RELATION ? NULL : &lint->supplies[relation];
}

static gboolean same_literal(gconstpointer a, gconstpointer b) { return form_same_value(a, b); }

static guint hash_literal(gconstpointer literal) {
    const Form *form = literal;
    char digits[VALUE_TEXT_SIZE];
    /* g_double_hash() would take the whole part alone. */
    return g_str_hash(form_is_number(form) ? value_format_number(form->number + 0.0, digits) : form->text);
}

static void add_assertion(Lint *lint, const Form *fact) {
    Offer *supply = supply_of(lint, form_head(fact));
    supply->asserted = true;
    supply->any_shape |= fact->count > MOST_FIELDS || g_hash_table_contains(lint->outline->templates, form_head(fact));
    for (uint32_t i = 1; i < fact->count && !supply->any_shape; i++) {
        const Form *field = fact->items[i];
        Literals *literals = &supply->literals[i];
        supply->any_shape = !form_is_literal(field) || form_is_symbol(field, "=");
        if (!literals->list)
            *literals =
                (Literals){arena_pointers(lint->arena), arena_table(lint->arena, hash_literal, same_literal, NULL)};
        if (!supply->any_shape && g_hash_table_add(literals->set, (gpointer)field))
            g_ptr_array_add(literals->list, (gpointer)field);
    }
    if (!supply->any_shape)
        supply->lengths |= UINT64_C(1) << (fact->count - 1);
}

static void gather_supplies(Lint *lint) {
    const Outline *outline = lint->outline;
    for (guint i = 0; i < outline->assertions->len; i++)
        add_assertion(lint, g_array_index(outline->assertions, RuleUse, i).form);
    for (guint i = 0; i < outline->calls->len; i++) {
        const Form *call = g_array_index(outline->calls, RuleUse, i).form;
        Offer *supply = g_str_equal(form_head(call), "sql-facts") ? supply_of(lint, call->items[1]->text) : NULL;
        if (supply)
            supply->queried = true;
    }
}

static void refuse_literal(const Lint *lint, const Form *literal, const char *why) {
    diagnostics_error(lint->diagnostics, literal->where, "%.*s can never match: %s", (int)literal->length,
                      literal->source, why);
}

static void suggest_word(const Lint *lint, const ValueType *type, const Form *literal) {
    if (type->kind == VALUE_CATEGORY)
        diagnostics_suggest(lint->diagnostics, literal->text, type->words, type->word_count);
    if (type->kind == VALUE_NUMBER && g_ascii_isdigit(*literal->text) && literal->kind == FORM_SYMBOL)
        diagnostics_hint(lint->diagnostics, "a number in a rule has a decimal point and no unit");
}

static void check_against_input(const Lint *lint, const Port *port, const Form *literal) {
    Atom written = atom_of_form(literal);
    char date[TIME_TEXT_SIZE];
    double value = 0;
    g_autoptr(GString) why = g_string_new(port_stem(port));
    if (!atom_to_value(written, port->type, lint->wiring->zone, &value)) {
        port_append_kind(port, g_string_append(why, " is "));
        refuse_literal(lint, literal, why->str);
        suggest_word(lint, port->type, literal);
        return;
    }
    Atom given = atom_of_value(port->type, value, date);
    if (g_strcmp0(written.text, given.text) != 0) {
        atom_append(g_string_append(why, " comes as "), given);
        refuse_literal(lint, literal, why->str);
    } else if (!port->array && port_excludes(port, value)) {
        refuse_literal(lint, literal, g_string_prepend(why, "it is outside the range of ")->str);
    }
}

static void check_against_assertions(const Lint *lint, Literals asserted, const Form *literal) {
    if (!asserted.list || g_hash_table_contains(asserted.set, literal))
        return;
    refuse_literal(lint, literal, "no rule asserts it in this place");
    if (!diagnostics_wants_advice(lint->diagnostics))
        return;
    g_autoptr(GPtrArray) spellings = g_ptr_array_new();
    for (guint i = 0; i < asserted.list->len; i++) {
        const Form *other = asserted.list->pdata[i];
        g_ptr_array_add(spellings, arena_text(lint->arena, other->source, other->length));
    }
    if (form_is_text(literal))
        diagnostics_suggest(lint->diagnostics, literal->text, (const char *const *)spellings->pdata, spellings->len);
}

static bool is_flag(const Form *form) { return form_is_symbol(form, "TRUE") || form_is_symbol(form, "FALSE"); }

static bool is_query_without_flags(const Lint *lint, const Form *call) {
    bool gives_facts = g_str_equal(form_head(call), "sql-facts");
    const Form *source = gives_facts || g_str_equal(form_head(call), "sql-value") ? call->items[1 + gives_facts] : NULL;
    return source && form_is_text(source) && lint->types.lacks_flags(lint->types.context, source->text);
}

static void refuse_flag(const Lint *lint, const Form *flag) {
    refuse_literal(lint, flag, "SQLite gives 1 and 0 for true and false");
    diagnostics_hint(lint->diagnostics, "write %d, or \"%s\" in quotes if the query gives that text",
                     form_is_symbol(flag, "TRUE"), flag->text);
}

/* A flag in a pattern, where every such fact has an answer of SQLite's in that place. */
static void check_flags(const Lint *lint, const Form *pattern) {
    const GArray *facts = lint->effects->of_relation[outline_relation(lint->outline, form_head(pattern))].assertions;
    for (uint32_t start = 1, end, field = 1; start < pattern->count; start = end, field++) {
        end = reading_field_end(pattern, start);
        bool from_sqlite = is_flag(pattern->items[end - 1]) && facts->len;
        for (guint i = 0; from_sqlite && i < facts->len; i++) {
            const Mention *fact = &g_array_index(facts, Mention, i);
            from_sqlite = (!fact->form || field < fact->form->count) &&
                          is_query_without_flags(lint, fact->form ? fact->form->items[field] : fact->place);
        }
        if (from_sqlite)
            refuse_flag(lint, pattern->items[end - 1]);
    }
}

static void check_against_computed(const Lint *lint, const Form *pattern) {
    const GArray *facts = lint->effects->of_relation[outline_relation(lint->outline, form_head(pattern))].assertions;
    for (guint i = 0; i < facts->len; i++)
        if (reading_may_match(pattern, g_array_index(facts, Mention, i).form))
            return;
    diagnostics_error(lint->diagnostics, pattern->where,
                      "this pattern can never match: no rule asserts such a fact '%s'", form_head(pattern));
}

static void hint_array(const Lint *lint, const Port *port) {
    g_autofree char *keys = g_strjoinv(" ", (char **)port->keys);
    diagnostics_hint(lint->diagnostics, "an array has a fact for each element, as in (%s %s VALUE)", port->array, keys);
}

/* Only where the facts have one kind of origin. */
static void check_fields(const Lint *lint, const Form *pattern, const Offer *supply, const Port *input) {
    if (!input)
        check_flags(lint, pattern);
    if (supply->queried || (input && supply->asserted))
        return;
    if (supply->any_shape) {
        check_against_computed(lint, pattern);
        return;
    }
    uint32_t fields = 0, keys = input ? port_key_count(input) : 0;
    bool open = false; /* after a multifield, positions are unknown */
    for (uint32_t start = 1, end; start < pattern->count; start = end) {
        end = reading_field_end(pattern, start);
        open |= pattern->items[start]->kind == FORM_SEQUENCE;
        fields++;
        for (uint32_t i = start; i < end; i++) {
            if (!reading_is_literal(pattern, i))
                continue;
            if (input && !open && fields <= keys)
                reading_check_element(lint->diagnostics, input, lint->wiring->inputs + lint->wiring->input_count,
                                      fields - 1, pattern->items[i]);
            else if (input && !open && fields == keys + 1)
                check_against_input(lint, input, pattern->items[i]);
            else if (!open && fields < MOST_FIELDS)
                check_against_assertions(lint, supply->literals[fields], pattern->items[i]);
        }
    }
    uint64_t lengths = input ? UINT64_C(2) << keys : supply->lengths;
    if (open || (fields < MOST_FIELDS && lengths >> fields & 1))
        return;
    diagnostics_error(lint->diagnostics, pattern->where, "this pattern can never match: no fact '%s' has %u %s",
                      form_head(pattern), fields, fields == 1 ? "value" : "values");
    if (keys)
        hint_array(lint, input);
}

static void suggest_relation(const Lint *lint, const char *name) {
    if (!diagnostics_wants_advice(lint->diagnostics))
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < lint->wiring->input_count; i++)
        g_ptr_array_add(names, (gpointer)port_stem(&lint->wiring->inputs[i]));
    for (guint i = 0; i < lint->outline->relations->len; i++)
        if (lint->supplies[i].asserted || lint->supplies[i].queried)
            g_ptr_array_add(names, lint->outline->relations->pdata[i]);
    if (words_nearest(name, (const char *const *)names->pdata, names->len))
        diagnostics_suggest(lint->diagnostics, name, (const char *const *)names->pdata, names->len);
    else if (outline_names_bound(lint->outline, name))
        diagnostics_hint(lint->diagnostics, "a bound is an action, and belongs after the '=>'");
    else if (effects_may_bound(lint->effects, NO_RULE, name))
        diagnostics_hint(lint->diagnostics, "a bound makes no fact: it is applied when the rules have finished");
    else if (host_function_named(name))
        diagnostics_hint(lint->diagnostics, "to call the function, put it inside (test ...)");
    else
        diagnostics_hint(lint->diagnostics,
                         "if it is a resource, list it under the process's 'inputs'; if it may never come, declare it "
                         "with (deftemplate %s)",
                         name);
}

static void check_pattern(const Lint *lint, const RuleUse *use) {
    const Form *pattern = use->form;
    const char *name = form_head(pattern);
    const Offer *supply = supply_of(lint, name);
    uint32_t input = reading_port(lint->wiring->inputs, lint->wiring->input_count, name);
    if (input != NO_PORT || supply->asserted || supply->queried) {
        check_fields(lint, pattern, supply, input == NO_PORT ? NULL : &lint->wiring->inputs[input]);
    } else if (!g_str_equal(name, "initial-fact") && !g_hash_table_contains(lint->outline->declared, name)) {
        diagnostics_error(lint->diagnostics, pattern->items[0]->where,
                          "nothing can assert '%s': it is no input, and no rule asserts it", name);
        suggest_relation(lint, name);
    }
}

/* NULL if it may give anything. */
static const ValueType *type_of_call(const Lint *lint, const HostFunction *function, const Form *call) {
    static const ValueType number = {VALUE_NUMBER, .unit = ""}, flag = {VALUE_FLAG, .unit = ""},
                           date = {VALUE_DATE, .unit = ""};
    if (function->id == FUNCTION_VALUE)
        return lint->types.of_formula(lint->types.context, call->items[1]->text);
    if (function->id == FUNCTION_NOW)
        return &date;
    return function->gives == GIVES_NUMBER ? &number : function->gives == GIVES_FLAG ? &flag : NULL;
}

static void check_against_call(const Lint *lint, const HostFunction *function, const Form *call, const Form *literal) {
    const ValueType *type = type_of_call(lint, function, call);
    if (is_flag(literal) && is_query_without_flags(lint, call))
        refuse_flag(lint, literal);
    else if (type)
        check_against_input(lint, &(Port){"the call's result", type, -INFINITY, .high = INFINITY}, literal);
}

static bool is_rebound(const Form *form, const Form *variable) {
    for (uint32_t i = 0; i < form->count; i++)
        if (is_rebound(form->items[i], variable))
            return true;
    return g_str_equal(form_head(form), "bind") && form->count > 1 && g_str_equal(form->items[1]->text, variable->text);
}

/* Where a variable is bound by a plain pattern, to a field of facts that are all written out in the rules. */
static void check_against_binding(const Lint *lint, const Form *rule, const Form *variable, const Form *literal) {
    for (uint32_t i = 2, arrow = outline_arrow(rule); i < arrow; i++) {
        const Form *pattern = rule->items[i];
        const Offer *supply = supply_of(lint, form_head(pattern));
        for (uint32_t start = 1, field = 1;
             supply && start < pattern->count && field < MOST_FIELDS && pattern->items[start]->kind != FORM_SEQUENCE;
             start = reading_field_end(pattern, start), field++) {
            if (pattern->items[start]->kind != FORM_VARIABLE ||
                !g_str_equal(pattern->items[start]->text, variable->text))
                continue;
            if (!supply->any_shape && !supply->queried &&
                reading_port(lint->wiring->inputs, lint->wiring->input_count, form_head(pattern)) == NO_PORT)
                check_against_assertions(lint, supply->literals[field], literal);
            return;
        }
    }
}

/* CLIPS will ask whether these two match. */
static void check_sameness(const Lint *lint, const RuleUse *use, const Form *subject, const Form *literal) {
    if (!form_is_literal(literal))
        return;
    uint32_t input = reading_input_of(lint->wiring, use->construct, subject);
    const HostFunction *function = host_function_named(form_head(subject));
    if (subject->kind == FORM_SYMBOL && !form_same_value(subject, literal) &&
        reading_port(lint->wiring->inputs, lint->wiring->input_count, subject->text) != NO_PORT) {
        refuse_literal(lint, subject, "here it is a word, and not the input's value");
        diagnostics_hint(lint->diagnostics, "name the value in a pattern, as in (%s ?x)", subject->text);
    } else if (function)
        check_against_call(lint, function, subject, literal);
    else if (input != NO_PORT && !supply_of(lint, port_stem(&lint->wiring->inputs[input]))->asserted &&
             !is_rebound(use->construct, subject))
        check_against_input(lint, &lint->wiring->inputs[input], literal);
    else if (input == NO_PORT && use->rule != NO_RULE && subject->kind == FORM_VARIABLE && form_is_text(literal) &&
             !is_flag(literal) && !is_rebound(use->construct, subject))
        check_against_binding(lint, use->construct, subject, literal);
}

/* As in (or (eq ?s frost) thaw) and (eq ?s (or frost thaw)). */
static void check_alternatives(const Lint *lint, const RuleUse *use) {
    const Form *call = use->form;
    if (!g_str_equal(form_head(call), "or") && !g_str_equal(form_head(call), "and"))
        return;
    for (uint32_t i = 1; i < call->count; i++) {
        const Form *item = call->items[i];
        if (!form_is_literal(item) || is_flag(item))
            continue;
        diagnostics_error(lint->diagnostics, item->where, "'%s' takes conditions, and %.*s is compared with nothing",
                          form_head(call), (int)item->length, item->source);
        diagnostics_hint(lint->diagnostics, "write each comparison out, as in (or (eq ?s frost) (eq ?s thaw))");
        return;
    }
}

static void check_equality(const Lint *lint, const RuleUse *use) {
    static const char *const equalities[] = {"eq", "neq", NULL};
    const Form *call = use->form, *const *items = call->items;
    if (call->count < 3)
        return;
    for (uint32_t i = 2; i < call->count; i++)
        if (form_starts_with(call, equalities)) {
            check_sameness(lint, use, items[1], items[i]);
            check_sameness(lint, use, items[i], items[1]);
        } else if (g_str_equal(form_head(call), "switch") && g_str_equal(form_head(items[i]), "case") &&
                   items[i]->count > 1) {
            check_sameness(lint, use, items[1], items[i]->items[1]);
        }
    if (g_str_equal(form_head(call), "member$") && g_str_equal(form_head(items[2]), "create$"))
        for (uint32_t i = 1; i < items[2]->count; i++)
            check_sameness(lint, use, items[1], items[2]->items[i]);
}

/* A computed field may be a list, so only those before it have known places. */
static void check_asserted_element(const Lint *lint, const Form *fact, const Port *first) {
    uint32_t keys = port_key_count(first), known = 1;
    while (known < fact->count && form_is_literal(fact->items[known]) && !form_is_symbol(fact->items[known], "="))
        known++;
    if (known == fact->count && fact->count != keys + 2) {
        diagnostics_error(lint->diagnostics, fact->where, "the output '%s' takes %u element%s and a value",
                          first->array, keys, keys == 1 ? "" : "s");
        hint_array(lint, first);
        return;
    }
    for (uint32_t i = 1; i < known && i <= keys; i++)
        reading_check_element(lint->diagnostics, first, lint->wiring->outputs + lint->wiring->output_count, i - 1,
                              fact->items[i]);
}

static void check_asserted_output(const Lint *lint, const Form *fact) {
    uint32_t output = reading_port(lint->wiring->outputs, lint->wiring->output_count, form_head(fact));
    if (output != NO_PORT && lint->wiring->outputs[output].array) {
        check_asserted_element(lint, fact, &lint->wiring->outputs[output]);
        return;
    }
    if (output == NO_PORT || (fact->count > 1 && !form_is_literal(fact->items[1])) ||
        (fact->count > 1 && form_is_symbol(fact->items[1], "=")))
        return;
    const Port *port = &lint->wiring->outputs[output];
    double value = 0;
    g_autoptr(GString) kind = g_string_new(NULL);
    port_append_kind(port, kind);
    if (fact->count != 2) {
        diagnostics_error(lint->diagnostics, fact->where, "the output '%s' takes one value, %s", port->name, kind->str);
    } else if (!atom_to_value(atom_of_form(fact->items[1]), port->type, lint->wiring->zone, &value)) {
        diagnostics_error(lint->diagnostics, fact->items[1]->where, "'%s' cannot be the output '%s', which is %s",
                          fact->items[1]->text, port->name, kind->str);
        suggest_word(lint, port->type, fact->items[1]);
    } else if (port_excludes(port, value) && !effects_may_bound(lint->effects, NO_RULE, port->name)) {
        diagnostics_error(lint->diagnostics, fact->items[1]->where, "%s is outside the range of the output '%s'",
                          fact->items[1]->text, port->name);
    }
}

/* A fact that is asserted, never read, and nearly has an output's name. */
static void check_misspelt_output(const Lint *lint, const Form *fact, const GPtrArray *outputs) {
    const char *name = form_head(fact), *const *names = (const char *const *)outputs->pdata;
    if (lint->effects->of_relation[outline_relation(lint->outline, name)].tests->len || form_is_shipped(fact) ||
        reading_port(lint->wiring->inputs, lint->wiring->input_count, name) != NO_PORT ||
        reading_port(lint->wiring->outputs, lint->wiring->output_count, name) != NO_PORT ||
        !words_nearest(name, names, outputs->len))
        return;
    diagnostics_error(lint->diagnostics, fact->items[0]->where, "'%s' is no output, and no rule reads it", name);
    diagnostics_suggest(lint->diagnostics, name, names, outputs->len);
}

/* As in (assert (at-most release 5.0)), which would bound nothing. */
static void check_asserted_bound(const Lint *lint, const Form *fact) {
    if (outline_is_bound(lint->outline, fact) && fact->count > 2 &&
        !lint->effects->of_relation[outline_relation(lint->outline, form_head(fact))].tests->len &&
        reading_port(lint->wiring->outputs, lint->wiring->output_count, fact->items[1]->text) != NO_PORT)
        diagnostics_error(lint->diagnostics, fact->where, "a bound is no fact: write (%s %s ...) without 'assert'",
                          form_head(fact), fact->items[1]->text);
}

static void check_outputs(const Lint *lint) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const GPtrArray *constructs = lint->outline->constructs;
    for (const Port *port = lint->wiring->outputs; names->len < lint->wiring->output_count; port++) {
        const char *name = port_stem(port);
        const Offer *supply = supply_of(lint, name);
        g_ptr_array_add(names, (gpointer)name);
        if ((supply && (supply->asserted || supply->queried)) || g_hash_table_contains(lint->outline->declared, name) ||
            effects_may_bound(lint->effects, NO_RULE, name))
            continue;
        diagnostics_error(lint->diagnostics, port->where, "no rule asserts the output '%s'", name);
        if (constructs->len) {
            Location first = ((const Form *)constructs->pdata[0])->where;
            diagnostics_hint(lint->diagnostics, "the rules, from %s:%u on, need an action (assert (%s ...))",
                             first.file, first.line, name);
        }
        lint_hint_as_written(lint->diagnostics);
    }
    for (guint i = 0; i < lint->outline->assertions->len; i++) {
        const Form *fact = g_array_index(lint->outline->assertions, RuleUse, i).form;
        size_t errors = diagnostics_error_count(lint->diagnostics);
        check_asserted_output(lint, fact);
        check_asserted_bound(lint, fact);
        check_misspelt_output(lint, fact, names);
        if (diagnostics_error_count(lint->diagnostics) > errors)
            lint_hint_as_written(lint->diagnostics);
    }
}

/* Adds the constructs in which it finds errors to `faulty`. */
static void check_uses(const Lint *lint, const GArray *uses, void (*check)(const Lint *, const RuleUse *),
                       GHashTable *faulty) {
    for (guint i = 0; i < uses->len; i++) {
        size_t errors = diagnostics_error_count(lint->diagnostics);
        check(lint, &g_array_index(uses, RuleUse, i));
        if (diagnostics_error_count(lint->diagnostics) > errors) {
            lint_hint_as_written(lint->diagnostics);
            g_hash_table_add(faulty, (gpointer)g_array_index(uses, RuleUse, i).construct);
        }
    }
}

void lint_rules(const RuleExecutor *rules, CallTypes types, Diagnostics *diagnostics) {
    Lint lint = {rule_set_outline(rules->set),
                 rule_set_effects(rules->set),
                 &rules->wiring,
                 diagnostics,
                 arena_new(),
                 types,
                 NULL};
    g_autoptr(GHashTable) faulty = g_hash_table_new(NULL, NULL);
    lint.supplies = ARENA_NEW(lint.arena, Offer, lint.outline->relations->len + 1);
    gather_supplies(&lint);
    check_uses(&lint, lint.outline->patterns, check_pattern, faulty);
    check_uses(&lint, lint.outline->calls, check_equality, faulty);
    check_uses(&lint, lint.outline->calls, check_alternatives, faulty);
    check_outputs(&lint);
    lint_logic(rules, faulty, diagnostics);
    arena_free(lint.arena);
}
