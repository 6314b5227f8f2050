#include "expert/lint.h"

#include "base/words.h"
#include "expert/reading.h"

enum { MOST_FIELDS = 32 };

typedef struct {
    GPtrArray *list; /* of Form, each spelling once; or NULL */
    GHashTable *set;
} Literals;

/* What the rules can assert under one name. */
typedef struct {
    bool asserted, queried, read;
    bool any_shape;   /* what is computed may be anything, even several fields */
    uint64_t lengths; /* a bit for each count of fields */
    Literals literals[MOST_FIELDS];
} Supply;

typedef struct {
    const Outline *outline;
    const Wiring *wiring;
    Diagnostics *diagnostics;
    Arena *arena;
    Supply *supplies; /* by relation */
} Lint;

static Supply *supply_of(const Lint *lint, const char *name) {
    uint32_t relation = outline_relation(lint->outline, name);
    return relation == NO_RELATION ? NULL : &lint->supplies[relation];
}

static gboolean same_literal(gconstpointer first, gconstpointer second) {
    const Form *a = first, *b = second;
    return a->kind == b->kind && (form_is_number(a) ? a->number == b->number : g_str_equal(a->text, b->text));
}

static guint hash_literal(gconstpointer literal) {
    const Form *form = literal;
    char digits[VALUE_TEXT_SIZE];
    /* g_double_hash() would take the whole part alone. */
    return g_str_hash(form_is_number(form) ? value_format_number(form->number + 0.0, digits) : form->text);
}

static void add_assertion(Lint *lint, const Form *fact) {
    Supply *supply = supply_of(lint, form_head(fact));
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
        add_assertion(lint, g_array_index(outline->assertions, Use, i).form);
    for (guint i = 0; i < outline->patterns->len; i++)
        supply_of(lint, form_head(g_array_index(outline->patterns, Use, i).form))->read = true;
    for (guint i = 0; i < outline->calls->len; i++) {
        const Form *call = g_array_index(outline->calls, Use, i).form;
        Supply *supply = g_str_equal(form_head(call), "sql-facts") ? supply_of(lint, call->items[1]->text) : NULL;
        if (supply)
            supply->queried = true;
    }
}

static void warn_never(const Lint *lint, const Form *literal, const char *why) {
    diagnostics_warning(lint->diagnostics, literal->where, "%.*s can never match: %s", (int)literal->length,
                        literal->source, why);
}

static void hint_float(const Lint *lint, const Form *literal) {
    if (literal->kind == FORM_INTEGER)
        diagnostics_hint(lint->diagnostics, "write %s.0: to CLIPS an integer is never the same as a float",
                         literal->text);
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
    g_autoptr(GString) why = g_string_new(port->name);
    if (!atom_to_value(written, port->type, lint->wiring->zone, &value)) {
        port_append_kind(port, g_string_append(why, " is "));
        warn_never(lint, literal, why->str);
        suggest_word(lint, port->type, literal);
        return;
    }
    Atom given = atom_of_value(port->type, value, date);
    if (written.kind == ATOM_INTEGER) {
        warn_never(lint, literal, g_string_append(why, " is a float")->str);
        hint_float(lint, literal);
    } else if (written.kind != given.kind || g_strcmp0(written.text, given.text) != 0) {
        atom_append(g_string_append(why, " comes as "), given);
        warn_never(lint, literal, why->str);
    } else if (port_excludes(port, value)) {
        warn_never(lint, literal, g_string_prepend(why, "it is outside the range of ")->str);
    }
}

static void check_against_assertions(const Lint *lint, Literals asserted, const Form *literal) {
    if (!asserted.list || g_hash_table_contains(asserted.set, literal))
        return;
    warn_never(lint, literal, "no rule asserts it in this place");
    if (!diagnostics_wants_advice(lint->diagnostics))
        return;
    g_autoptr(GPtrArray) spellings = g_ptr_array_new();
    for (guint i = 0; i < asserted.list->len; i++) {
        const Form *other = asserted.list->pdata[i];
        g_ptr_array_add(spellings, arena_text(lint->arena, other->source, other->length));
        if (form_is_number(literal) && form_is_number(other) && literal->number == other->number)
            diagnostics_hint(lint->diagnostics, "write %s: to CLIPS an integer is never the same as a float",
                             other->text);
    }
    if (form_is_text(literal))
        diagnostics_suggest(lint->diagnostics, literal->text, (const char *const *)spellings->pdata, spellings->len);
}

static void check_against_query(const Lint *lint, const Form *literal) {
    if (literal->kind == FORM_INTEGER || (literal->kind == FORM_SYMBOL && !form_is_symbol(literal, "nil"))) {
        warn_never(lint, literal, "a query gives floats, texts in quotes and nil");
        hint_float(lint, literal);
    }
}

/* Only where the facts have one kind of origin. */
static void check_fields(const Lint *lint, const Form *pattern, const Supply *supply, const Port *input) {
    if ((input != NULL) + supply->asserted + supply->queried > 1 || supply->any_shape)
        return;
    uint32_t fields = 0;
    bool open = false; /* after a multifield, positions are unknown */
    for (uint32_t start = 1, end; start < pattern->count; start = end) {
        end = reading_field_end(pattern, start);
        open |= pattern->items[start]->kind == FORM_SEQUENCE;
        fields++;
        for (uint32_t i = start; i < end; i++) {
            if (!reading_is_literal(pattern, i))
                continue;
            if (input && fields == 1)
                check_against_input(lint, input, pattern->items[i]);
            else if (supply->queried)
                check_against_query(lint, pattern->items[i]);
            else if (!open && fields < MOST_FIELDS)
                check_against_assertions(lint, supply->literals[fields], pattern->items[i]);
        }
    }
    uint64_t lengths = input ? 1U << 1 : supply->lengths;
    if (!open && !supply->queried && (fields >= MOST_FIELDS || !(lengths >> fields & 1)))
        diagnostics_warning(lint->diagnostics, pattern->where, "this pattern can never match: no fact '%s' has %u %s",
                            form_head(pattern), fields, fields == 1 ? "value" : "values");
}

static void suggest_relation(const Lint *lint, const char *name) {
    if (!diagnostics_wants_advice(lint->diagnostics))
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (uint32_t i = 0; i < lint->wiring->input_count; i++)
        g_ptr_array_add(names, (gpointer)lint->wiring->inputs[i].name);
    for (guint i = 0; i < lint->outline->relations->len; i++)
        if (lint->supplies[i].asserted || lint->supplies[i].queried)
            g_ptr_array_add(names, lint->outline->relations->pdata[i]);
    if (words_nearest(name, (const char *const *)names->pdata, names->len))
        diagnostics_suggest(lint->diagnostics, name, (const char *const *)names->pdata, names->len);
    else if (host_function_named(name))
        diagnostics_hint(lint->diagnostics, "to call the function, put it inside (test ...)");
    else
        diagnostics_hint(lint->diagnostics, "if it is a resource, list it under the process's 'inputs'");
}

static void check_pattern(const Lint *lint, const Form *pattern) {
    const char *name = form_head(pattern);
    const Supply *supply = supply_of(lint, name);
    uint32_t input = reading_port(lint->wiring->inputs, lint->wiring->input_count, name);
    if (input != NO_PORT || supply->asserted || supply->queried) {
        check_fields(lint, pattern, supply, input == NO_PORT ? NULL : &lint->wiring->inputs[input]);
    } else if (!g_str_equal(name, "initial-fact")) {
        diagnostics_warning(lint->diagnostics, pattern->items[0]->where,
                            "nothing can assert '%s': it is no input, and no rule asserts it", name);
        suggest_relation(lint, name);
    }
}

static void check_against_call(const Lint *lint, const HostFunction *function, const Form *literal) {
    if (function->id == FUNCTION_SQL_VALUE) {
        check_against_query(lint, literal);
    } else if (literal->kind == FORM_INTEGER && function->id != FUNCTION_RANDOM) {
        warn_never(lint, literal, "the model gives numbers as floats");
        hint_float(lint, literal);
    } else if (literal->kind == FORM_STRING && (function->gives == GIVES_OBJECT || function->gives == GIVES_FLAG)) {
        warn_never(lint, literal, "this call gives a word without quotes");
    }
}

/* CLIPS will ask whether these two are the same, in type as well as in value. */
static void check_sameness(const Lint *lint, const Use *use, const Form *subject, const Form *literal) {
    if (!form_is_literal(literal))
        return;
    uint32_t input = reading_input_of(lint->wiring, use->construct, subject);
    const HostFunction *function = host_function_named(form_head(subject));
    if (function)
        check_against_call(lint, function, literal);
    else if (input != NO_PORT && !supply_of(lint, lint->wiring->inputs[input].name)->asserted)
        check_against_input(lint, &lint->wiring->inputs[input], literal);
}

static void check_equality(const Lint *lint, const Use *use) {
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

/* To CLIPS everything but FALSE is true: 0 and an empty list too. */
static void check_truth(const Lint *lint, const Form *call) {
    static const char *const logic[] = {"test", "not", "and", "or", NULL}, *const choices[] = {"if", "while", NULL};
    const HostFunction *function = host_function_named(form_head(call));
    if (!function || (function->gives != GIVES_NUMBER && function->gives != GIVES_LIST) ||
        !(form_starts_with(call->parent, logic) ||
          (form_starts_with(call->parent, choices) && call->parent->items[1] == call)))
        return;
    bool is_list = function->gives == GIVES_LIST;
    diagnostics_warning(lint->diagnostics, call->where, "'%s' gives a %s, which always counts as true", function->name,
                        is_list ? "list" : "number");
    diagnostics_hint(lint->diagnostics,
                     is_list ? "compare its length: (> (length$ (%s ...)) 0)" : "compare it: (> (%s ...) 0)",
                     function->name);
}

static void check_asserted_output(const Lint *lint, const Form *fact) {
    uint32_t output = reading_port(lint->wiring->outputs, lint->wiring->output_count, form_head(fact));
    if (output == NO_PORT || (fact->count > 1 && !form_is_literal(fact->items[1])) ||
        (fact->count > 1 && form_is_symbol(fact->items[1], "=")))
        return;
    const Port *port = &lint->wiring->outputs[output];
    double value = 0;
    g_autoptr(GString) kind = g_string_new(NULL);
    port_append_kind(port, kind);
    if (fact->count != 2) {
        diagnostics_warning(lint->diagnostics, fact->where, "the output '%s' takes one value, %s", port->name,
                            kind->str);
    } else if (!atom_to_value(atom_of_form(fact->items[1]), port->type, lint->wiring->zone, &value)) {
        diagnostics_warning(lint->diagnostics, fact->items[1]->where, "'%s' cannot be the output '%s', which is %s",
                            fact->items[1]->text, port->name, kind->str);
        suggest_word(lint, port->type, fact->items[1]);
    } else if (port_excludes(port, value)) {
        diagnostics_warning(lint->diagnostics, fact->items[1]->where, "%s is outside the range of the output '%s'",
                            fact->items[1]->text, port->name);
    }
}

/* A fact that is asserted, never read, and nearly has an output's name. */
static void check_misspelt_output(const Lint *lint, const Form *fact, const GPtrArray *outputs) {
    const char *name = form_head(fact), *const *names = (const char *const *)outputs->pdata;
    if (supply_of(lint, name)->read ||
        reading_port(lint->wiring->outputs, lint->wiring->output_count, name) != NO_PORT ||
        !words_nearest(name, names, outputs->len))
        return;
    diagnostics_warning(lint->diagnostics, fact->items[0]->where, "'%s' is no output, and no rule reads it", name);
    diagnostics_suggest(lint->diagnostics, name, names, outputs->len);
}

static void check_outputs(const Lint *lint) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const GPtrArray *constructs = lint->outline->constructs;
    for (const Port *port = lint->wiring->outputs; names->len < lint->wiring->output_count; port++) {
        const Supply *supply = supply_of(lint, port->name);
        g_ptr_array_add(names, (gpointer)port->name);
        if (supply && (supply->asserted || supply->queried))
            continue;
        diagnostics_warning(lint->diagnostics, port->where, "no rule asserts the output '%s'", port->name);
        if (constructs->len) {
            Location first = ((const Form *)constructs->pdata[0])->where;
            diagnostics_hint(lint->diagnostics, "the rules, from %s:%u on, need an action (assert (%s ...))",
                             first.file, first.line, port->name);
        }
    }
    for (guint i = 0; i < lint->outline->assertions->len; i++) {
        const Form *fact = g_array_index(lint->outline->assertions, Use, i).form;
        check_asserted_output(lint, fact);
        check_misspelt_output(lint, fact, names);
    }
}

void lint_rules(const RuleExecutor *rules, Diagnostics *diagnostics) {
    Lint lint = {rule_set_outline(rules->set), &rules->wiring, diagnostics, arena_new(), NULL};
    lint.supplies = ARENA_NEW(lint.arena, Supply, lint.outline->relations->len + 1);
    gather_supplies(&lint);
    for (guint i = 0; i < lint.outline->patterns->len; i++)
        check_pattern(&lint, g_array_index(lint.outline->patterns, Use, i).form);
    for (guint i = 0; i < lint.outline->calls->len; i++) {
        check_equality(&lint, &g_array_index(lint.outline->calls, Use, i));
        check_truth(&lint, g_array_index(lint.outline->calls, Use, i).form);
    }
    check_outputs(&lint);
    arena_free(lint.arena);
}
