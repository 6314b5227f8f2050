#include "engine/example.h"

#include <math.h>
#include <string.h>

#include "expert/check/reading.h"
#include "model/formula/constants.h"
#include "tables/months.h"

static bool parse_number(const char *text, double *number) {
    char *end = NULL;
    *number = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*number);
}

bool example_read_tolerance(Diagnostics *diagnostics, const Node *map, double *tolerance) {
    const Node *node = node_get(map, "tolerance");
    return !node || (node->kind == NODE_SCALAR && parse_number(node->text, tolerance) && *tolerance >= 0) ||
           diagnostics_error(diagnostics, node->where, "'tolerance' is a relative difference, such as 1e-6");
}

/* The map or list under a key; NULL if there is none or it is of another kind. */
static const Node *section(const Subject *subject, const Node *example, const char *key, NodeKind kind) {
    const Node *node = node_get(example, key);
    g_autofree char *what = g_strdup_printf("'%s'", key);
    return node && node_expect(subject->model->diagnostics, node, kind, what) ? node : NULL;
}

static uint32_t find_port(Diagnostics *diagnostics, const Port *ports, uint32_t count, const Node *key,
                          const char *what) {
    uint32_t port = reading_port(ports, count, key->text);
    if (port != NO_PORT)
        return port;
    g_autofree const char **names = g_new(const char *, count + 1);
    for (uint32_t i = 0; i < count; i++)
        names[i] = ports[i].name;
    diagnostics_error(diagnostics, key->where, "the process has no %s '%s'", what, key->text);
    diagnostics_suggest(diagnostics, key->text, names, count);
    return NO_PORT;
}

/* WKT, or a formula of constants. */
static double read_shape(Model *model, const Port *port, const Node *node) {
    const Term *shape = constant_read(model, model->tree.objects.items[0], node, port->name, &QUANTITY_GEOMETRY);
    return shape ? shape->operand.number : 0;
}

static void read_value(const Subject *subject, const Port *port, const Node *node, double *value) {
    Model *model = subject->model;
    const char *text = node_text(model->diagnostics, node, port->name);
    g_autofree char *why = NULL;
    if (text && subject->table && g_ascii_strcasecmp(port->name, "month") == 0 && port->type->kind == VALUE_NUMBER &&
        month_parse(text))
        *value = month_parse(text);
    else if (text && port->type->kind == VALUE_GEOMETRY)
        *value = read_shape(model, port, node);
    else if (!text || !units_parse_value(model->units, port->type, model->plan.zone, text, value, &why))
        *value = 0;
    if (why)
        diagnostics_error(model->diagnostics, node->where, "%s: %s", port->name, why);
}

/* The entry of a map by element for this port; NULL if it has none. Anything else is for all elements. */
static const Node *entry_for(const Port *port, const Node *node) {
    for (const char *const *key = port->keys; key && *key && node && node->kind == NODE_MAP; key++)
        node = node_get(node, *key) ? node_get(node, *key) : node_get(node, "else");
    return node;
}

static void check_elements(Diagnostics *diagnostics, const Port *ports, uint32_t count, const Node *map,
                           uint32_t depth) {
    for (uint32_t k = 0; depth < port_key_count(ports) && k < node_key_count(map); k++) {
        bool is_known = g_str_equal(map->keys[k]->text, "else");
        for (uint32_t i = 0; !is_known && i < count; i++)
            is_known = g_str_equal(map->keys[k]->text, ports[i].keys[depth]);
        if (!is_known)
            diagnostics_error(diagnostics, map->keys[k]->where, "'%s' is no element of the array '%s'",
                              map->keys[k]->text, ports->array);
        check_elements(diagnostics, ports, count, map->items[k], depth + 1);
    }
}

/* What a map such as `given` says of each port, or NULL for those that it leaves out. It lives in the model's arena. */
static const Node **entries_by_port(const Subject *subject, const Node *map, const Port *ports, uint32_t count,
                                    const char *what) {
    const Node **entries = ARENA_NEW(subject->model->arena, const Node *, count + 1);
    for (uint32_t k = 0; k < node_key_count(map); k++) {
        uint32_t first = find_port(subject->model->diagnostics, ports, count, map->keys[k], what);
        if (first == NO_PORT)
            continue;
        if (g_str_equal(ports[first].name, map->keys[k]->text)) {
            entries[first] = map->items[k];
            continue;
        }
        uint32_t span = port_span(&ports[first], count - first);
        check_elements(subject->model->diagnostics, &ports[first], span, map->items[k], 0);
        for (uint32_t i = first; i < first + span; i++)
            entries[i] = entries[i] ? entries[i] : entry_for(&ports[i], map->items[k]);
    }
    return entries;
}

static void read_given(const Subject *subject, Example *example) {
    const Wiring *wiring = subject->wiring;
    Diagnostics *diagnostics = subject->model->diagnostics;
    const Node *given = section(subject, example->node, "given", NODE_MAP);
    for (uint32_t i = 0; i < wiring->input_count; i++)
        example->given[i] = subject->table                              ? NAN
                            : wiring->input_relations[i] == NO_RELATION ? 0
                                                                        : subject->constants[i];
    const Node **entries = entries_by_port(subject, given, wiring->inputs, wiring->input_count, "input");
    for (uint32_t port = 0; port < wiring->input_count; port++)
        if (entries[port])
            read_value(subject, &wiring->inputs[port], entries[port], &example->given[port]);
    g_autoptr(GString) missing = g_string_new(NULL);
    for (uint32_t i = 0; i < wiring->input_count; i++)
        if (isnan(example->given[i]) && !subject->table)
            g_string_append_printf(missing, "%s'%s'", missing->len ? ", " : "", wiring->inputs[i].name);
    if (missing->len)
        diagnostics_error(diagnostics, (given ? given : example->node)->where, "'given' has no value for %s",
                          missing->str);
}

static void read_expected(const Subject *subject, Example *example) {
    const Wiring *wiring = subject->wiring;
    const Node *expect = section(subject, example->node, "expect", NODE_MAP);
    const Node **entries = entries_by_port(subject, expect, wiring->outputs, wiring->output_count, "output");
    for (uint32_t port = 0; port < wiring->output_count; port++) {
        if (!entries[port])
            continue;
        example->checked[port] = true;
        example->expected[port] = NAN;
        if (!node_is_null(entries[port]) || !(wiring->outputs[port].optional || subject->gives_way))
            read_value(subject, &wiring->outputs[port], entries[port], &example->expected[port]);
    }
}

/* Marks the rules that a key names. `barred` are those that the other key has named. */
static void read_rules(const Subject *subject, const Example *example, const char *key, bool *named,
                       const bool *barred) {
    const Executor *executor = subject->executor;
    Diagnostics *diagnostics = subject->model->diagnostics;
    const Node *fires = section(subject, example->node, key, NODE_LIST);
    for (uint32_t i = 0; fires && i < fires->count; i++) {
        const char *name = node_text(diagnostics, fires->items[i], "a rule's name");
        guint rule = 0;
        if (!name)
            continue;
        while (rule < executor->rule_count && !g_str_equal(executor->rules[rule], name))
            rule++;
        if (rule < executor->rule_count) {
            named[rule] = true;
            if (barred[rule])
                diagnostics_error(diagnostics, fires->items[i]->where, "'%s' is in both 'fires' and 'not_fires'", name);
        } else {
            diagnostics_error(diagnostics, fires->items[i]->where, "there is no rule '%s'", name);
            diagnostics_suggest(diagnostics, name, executor->rules, executor->rule_count);
        }
    }
}

static bool is_query(const HostFunction *function) { return strchr(function->takes, TAKES_SOURCE) != NULL; }

/* The atom that the real call would have given for this text. */
static Atom spell_answer(const Subject *subject, const HostFunction *function, const Node *node) {
    double number = 0;
    Time date = 0;
    if (!node->quoted && parse_number(node->text, &number))
        return function->id == FUNCTION_RANDOM && fabs(number) < 0x1p53
                   ? (Atom){.kind = ATOM_INTEGER, .number = trunc(number), .integer = (int64_t)number}
                   : atom_float(number);
    if (node_is_null(node) || (!node->quoted && g_str_equal(node->text, "nil")))
        return atom_symbol("nil");
    if (is_query(function) || function->id == FUNCTION_WKT)
        return atom_string(node->text);
    if (time_parse(node->text, subject->model->plan.zone, &date))
        return atom_string(time_format(date, arena_alloc(subject->model->arena, TIME_TEXT_SIZE)));
    bool is_true = g_ascii_strcasecmp(node->text, "true") == 0;
    return is_true || g_ascii_strcasecmp(node->text, "false") == 0 ? atom_flag(is_true) : atom_symbol(node->text);
}

static void read_atom(const Subject *subject, const HostFunction *function, const Node *node, GArray *atoms) {
    Diagnostics *diagnostics = subject->model->diagnostics;
    if (!node_expect(diagnostics, node, NODE_SCALAR, "this answer"))
        return;
    Atom atom = spell_answer(subject, function, node);
    double flag = 0;
    if (atom.text && (function->gives == GIVES_NUMBER || (atom.kind == ATOM_SYMBOL && g_ascii_isdigit(*atom.text))))
        diagnostics_error(diagnostics, node->where,
                          "the answer of '%s' is a bare number, in the unit that the call gives", function->name);
    else if (function->gives == GIVES_FLAG && !atom_to_value(atom, &(ValueType){.kind = VALUE_FLAG}, 0, &flag))
        diagnostics_error(diagnostics, node->where, "the answer of '%s' is true or false", function->name);
    g_array_append_val(atoms, atom);
}

static void read_row(const Subject *subject, StandIn *stand_in, const Node *row, GArray *atoms) {
    if (!node_expect(subject->model->diagnostics, row, NODE_LIST, "this answer"))
        return;
    for (uint32_t i = 0; i < row->count; i++)
        read_atom(subject, stand_in->function, row->items[i], atoms);
    if (stand_in->function->gives != GIVES_FACTS)
        return;
    if (!row->count || (stand_in->columns && row->count != stand_in->columns))
        diagnostics_error(subject->model->diagnostics, row->where, "every row needs the same number of values");
    stand_in->columns = row->count;
}

static void read_answer(const Subject *subject, StandIn *stand_in, const Node *node) {
    GArray *atoms = arena_array(subject->model->arena, sizeof(Atom));
    if (stand_in->function->gives == GIVES_LIST)
        read_row(subject, stand_in, node, atoms);
    else if (stand_in->function->gives != GIVES_FACTS)
        read_atom(subject, stand_in->function, node, atoms);
    else if (node_expect(subject->model->diagnostics, node, NODE_LIST, "this answer"))
        for (uint32_t i = 0; i < node->count; i++)
            read_row(subject, stand_in, node->items[i], atoms);
    stand_in->atoms = (const Atom *)(void *)atoms->data;
    stand_in->count = atoms->len;
}

static void read_calls(const Subject *subject, Example *example) {
    Model *model = subject->model;
    const Node *calls = section(subject, example->node, "calls", NODE_MAP);
    if (calls && subject->table) {
        diagnostics_error(model->diagnostics, calls->where,
                          "a decision table makes no calls; put what it reads under 'given'");
        return;
    }
    example->stand_in_count = calls ? calls->count : 0;
    example->stand_ins = ARENA_NEW(model->arena, StandIn, example->stand_in_count + 1);
    for (uint32_t i = 0; calls && i < calls->count; i++)
        if (stand_in_read_call(&example->stand_ins[i], model->arena, model->diagnostics, calls->keys[i]->text,
                               calls->keys[i]->where))
            read_answer(subject, &example->stand_ins[i], calls->items[i]);
}

void example_read(const Subject *subject, const Node *node, size_t index, Example *example) {
    static const char *const keys[] = {"name", "given", "calls", "expect", "fires", "not_fires", "tolerance", NULL};
    Arena *arena = subject->model->arena;
    Diagnostics *diagnostics = subject->model->diagnostics;
    const Wiring *wiring = subject->wiring;
    if (!node_expect(diagnostics, node, NODE_MAP, "an example"))
        return;
    bool known = node_check_keys(diagnostics, node, keys, "an example");
    const Node *name = node_get(node, "name");
    *example =
        (Example){.node = node,
                  .name = name ? node_text(diagnostics, name, "'name'") : arena_printf(arena, "example %zu", index + 1),
                  .given = ARENA_NEW(arena, double, wiring->input_count + 1),
                  .expected = ARENA_NEW(arena, double, wiring->output_count + 1),
                  .checked = ARENA_NEW(arena, bool, wiring->output_count + 1),
                  .fires = ARENA_NEW(arena, bool, subject->executor->rule_count + 1),
                  .not_fires = ARENA_NEW(arena, bool, subject->executor->rule_count + 1),
                  .tolerance = subject->tolerance};
    example_read_tolerance(diagnostics, node, &example->tolerance);
    read_given(subject, example);
    read_calls(subject, example);
    read_expected(subject, example);
    read_rules(subject, example, "fires", example->fires, example->not_fires);
    read_rules(subject, example, "not_fires", example->not_fires, example->fires);
    if (known && !node_get(node, "expect") && !node_get(node, "fires") && !node_get(node, "not_fires"))
        diagnostics_error(diagnostics, node->where,
                          "an example needs 'expect', 'fires' or 'not_fires', or it checks nothing");
}
