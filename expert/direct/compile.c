/* Compiles each rule into branches, and each branch's conditions. */
#include "expert/check/reading.h"
#include "expert/direct/compiler.h"

enum { MOST_BRANCHES_OF_A_RULE = 64, MOST_CONDITIONS = 100 };

/* The conditions that are still to be taken: these items of a list, and then those of `outer`. */
typedef struct Rest Rest;
struct Rest {
    const Form *list;
    uint32_t next, end;
    const Rest *outer;
};

typedef struct {
    Compiler compiler;
    const int *saliences;
    GArray *branches;
    guint first_of_rule;
    uint32_t rule;
    const Form *line[MOST_CONDITIONS]; /* the conditions of the branch that is being gathered */
    DirectCondition **last_readers;    /* by relation */
    size_t steps;
} Builder;

static const Expression *combine_any(Compiler *compiler, DirectOperation operation, const GArray *parts) {
    if (!parts->len)
        return NULL;
    const Expression *all = &g_array_index(parts, Expression, 0);
    Expression whole = parts->len > 1 ? compiler_combine(compiler, operation, all, parts->len) : *all;
    return arena_copy(compiler->arena, &whole, sizeof whole);
}

static bool is_connective(const Form *pattern, uint32_t index, char sign) {
    return index < pattern->count && pattern->items[index]->kind == FORM_CONNECTIVE &&
           *pattern->items[index]->text == sign;
}

/* A literal or `:(...)`, perhaps after `~`. It moves `*at` past it. */
static Expression compile_term(Compiler *compiler, const Form *pattern, uint32_t *at, uint32_t slot) {
    bool is_negated = is_connective(pattern, *at, '~');
    *at += is_negated;
    bool is_test = *at < pattern->count && form_is_symbol(pattern->items[*at], ":");
    *at += is_test;
    if (*at >= pattern->count || !(is_test || form_is_literal(pattern->items[*at])))
        return compiler_refuse(compiler);
    Expression term = compile_expression(compiler, pattern->items[(*at)++]);
    if (is_test)
        return is_negated ? compiler_combine(compiler, DO_NOT, &term, 1) : term;
    return compiler_combine(compiler, is_negated ? DO_NEQ : DO_EQ, (Expression[]){{DO_SLOT, .index = slot}, term}, 2);
}

/* As in CLIPS, a term that reads an earlier pattern is tested in the join, and with a `|` all terms then are. */
static void compile_constraint(Compiler *compiler, const Form *pattern, uint32_t at, DirectCondition *condition) {
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(Expression)), terms = g_array_copy(choices),
                      own = g_array_copy(choices), joined = g_array_copy(choices);
    do {
        g_array_set_size(terms, 0);
        do {
            compiler->lowest_field = UINT32_MAX;
            Expression term = compile_term(compiler, pattern, &at, condition->slot);
            g_array_append_val(terms, term);
            g_array_append_val(compiler->lowest_field < condition->slot ? joined : own, term);
        } while (is_connective(pattern, at, '&') && at++);
        g_array_append_vals(choices, combine_any(compiler, DO_AND, terms), 1);
    } while (is_connective(pattern, at, '|') && at++);
    compiler->is_refused |= at != pattern->count;
    if (choices->len == 1) {
        condition->own = combine_any(compiler, DO_AND, own);
        condition->join = combine_any(compiler, DO_AND, joined);
    } else {
        *(joined->len ? &condition->join : &condition->own) = combine_any(compiler, DO_OR, choices);
    }
}

static void add_reader(Builder *builder, uint32_t relation, DirectCondition *condition) {
    const DirectCondition **first = &builder->compiler.rules->readers[relation];
    DirectCondition **last = &builder->last_readers[relation];
    if (*first && condition->kind == CONDITION_NOT) {
        (*last)->next = condition;
    } else {
        condition->next = *first;
        *first = condition;
    }
    if (!condition->next)
        *last = condition;
}

static void compile_pattern(Builder *builder, const Form *pattern, DirectCondition *condition) {
    Compiler *compiler = &builder->compiler;
    bool has_field = pattern->count > 1, has_variable = has_field && pattern->items[1]->kind == FORM_VARIABLE;
    const char *name = has_variable ? pattern->items[1]->text : "?";
    bool is_named = name[1] != '\0';
    if (outline_is_group(pattern) || g_str_equal(form_head(pattern), "test") || !pattern->count ||
        (has_variable && pattern->count > 2 && !(is_named && is_connective(pattern, 2, '&')))) {
        compiler_refuse(compiler);
        return;
    }
    condition->slot = is_named ? compiler_declare(compiler, name, true) : compiler->rules->slot_count++;
    if (pattern->count > (has_variable ? 2 : 1))
        compile_constraint(compiler, pattern, has_variable ? 3 : 1, condition);
    uint32_t relation = compiler_relation(compiler, pattern, has_field);
    if (compiler->is_refused)
        return;
    if (is_named)
        compiler_find(compiler, name)->is_hidden = condition->kind != CONDITION_PATTERN;
    add_reader(builder, relation, condition);
}

static bool has_turn_call(const Outline *outline, const Form *form) {
    for (uint32_t i = 0; i < form->count; i++)
        if (has_turn_call(outline, form->items[i]))
            return true;
    return g_hash_table_contains(outline->turn_calls, form);
}

static void compile_condition(Builder *builder, const Form *form, DirectCondition *condition) {
    Compiler *compiler = &builder->compiler;
    const char *head = form_head(form);
    condition->kind = g_str_equal(head, "test")     ? CONDITION_TEST
                      : g_str_equal(head, "not")    ? CONDITION_NOT
                      : g_str_equal(head, "exists") ? CONDITION_EXISTS
                                                    : CONDITION_PATTERN;
    if (condition->kind == CONDITION_PATTERN) {
        compile_pattern(builder, form, condition);
    } else if (form->count != 2 || (condition->kind != CONDITION_TEST && has_turn_call(compiler->outline, form))) {
        compiler_refuse(compiler);
    } else if (condition->kind == CONDITION_TEST) {
        Expression test = compile_expression(compiler, form->items[1]);
        condition->join = arena_copy(compiler->arena, &test, sizeof test);
    } else {
        compile_pattern(builder, form->items[1], condition);
    }
}

/* CLIPS repeats the tests after a `not` when the fact comes, and a call may by then have another answer. That cannot
 * matter unless the rule is still waiting for some other fact. */
static bool may_repeat_call(const Builder *builder, uint32_t length) {
    bool follows_not = false, is_repeated = false;
    for (uint32_t i = 0; i < length; i++) {
        const char *head = form_head(builder->line[i]);
        if (g_str_equal(head, "test"))
            is_repeated |= follows_not && has_turn_call(builder->compiler.outline, builder->line[i]);
        else if (!(follows_not = g_str_equal(head, "not")) && is_repeated)
            return true;
    }
    return false;
}

static void add_branch(Builder *builder, uint32_t length) {
    Compiler *compiler = &builder->compiler;
    const Form *rule = compiler->rule, *turn = g_hash_table_lookup(compiler->outline->turn_rules, rule);
    DirectCondition *conditions = ARENA_NEW(compiler->arena, DirectCondition, length + 2);
    for (uint32_t i = 0; i < length + 2; i++)
        conditions[i] = (DirectCondition){CONDITION_END, .branch = builder->branches->len, .index = i};
    g_array_set_size(compiler->variables, 0);
    compiler->is_action = compiler->may_call = false;
    bool has_not = false, awaits_turn = turn != NULL;
    for (uint32_t i = 0, count = 0; i < length && !compiler->is_refused; i++) {
        if (builder->line[i] == turn) {
            conditions[count++].kind = CONDITION_TURN;
            awaits_turn = false;
        }
        compile_condition(builder, builder->line[i], &conditions[count]);
        has_not |= conditions[count++].kind == CONDITION_NOT;
    }
    compiler->is_action = compiler->may_call = true;
    compiler->lowest_field = UINT32_MAX;
    Expression actions = compile_sequence(compiler, rule, outline_arrow(rule) + 1, rule->count);
    Branch branch = {builder->rule, builder->saliences[builder->rule], !has_not && compiler->lowest_field == UINT32_MAX,
                     conditions, actions};
    g_array_append_val(builder->branches, branch);
    guint count = builder->branches->len - builder->first_of_rule;
    compiler->is_refused |=
        awaits_turn || may_repeat_call(builder, length) || count > (turn ? 1 : MOST_BRANCHES_OF_A_RULE);
}

/* Adds a branch for each way through the `or`s that are left. `length` conditions have been gathered. */
static void gather_branches(Builder *builder, Rest rest, uint32_t length) {
    while (rest.next == rest.end && rest.outer)
        rest = *rest.outer;
    builder->compiler.is_refused |= length == MOST_CONDITIONS || builder->steps == MOST_CONDITIONS;
    if (builder->compiler.is_refused)
        return;
    if (rest.next == rest.end) {
        add_branch(builder, length);
        return;
    }
    const Form *form = rest.list->items[rest.next++];
    builder->steps++;
    if (g_str_equal(form_head(form), "and")) {
        gather_branches(builder, (Rest){form, 1, form->count, &rest}, length);
    } else if (g_str_equal(form_head(form), "or")) {
        for (uint32_t i = 1; i < form->count; i++)
            gather_branches(builder, (Rest){form, i, i + 1, &rest}, length);
    } else {
        builder->line[length] = form;
        gather_branches(builder, rest, length + 1);
    }
    builder->steps--;
}

static void add_rule(Builder *builder, uint32_t index) {
    const Form *rule = builder->compiler.outline->rules->pdata[index];
    uint32_t first = 2 + (rule->items[2]->kind == FORM_STRING);
    first += g_str_equal(form_head(rule->items[first]), "declare");
    builder->compiler.is_refused |= outline_declared(rule, "auto-focus") != NULL;
    builder->compiler.rule = rule;
    builder->rule = index;
    builder->first_of_rule = builder->branches->len;
    gather_branches(builder, (Rest){rule, first, outline_arrow(rule), NULL}, 0);
}

/* No rule that compiles can change a global. */
static bool take_globals(Compiler *compiler, const Form *construct) {
    for (uint32_t i = 1; i < construct->count; i += 3)
        if (i + 2 >= construct->count || construct->items[i]->kind != FORM_VARIABLE ||
            !form_is_literal(construct->items[i + 2]) ||
            !g_hash_table_insert(compiler->globals, (char *)construct->items[i]->text, (Form *)construct->items[i + 2]))
            return false;
    return true;
}

static bool take_constructs(Compiler *compiler) {
    static const char *const plain[] = {"defrule", "deffunction", "deftemplate", NULL};
    for (guint i = 0; i < compiler->outline->constructs->len; i++) {
        const Form *construct = compiler->outline->constructs->pdata[i];
        if (g_str_equal(form_head(construct), "defglobal") ? !take_globals(compiler, construct)
                                                           : !form_starts_with(construct, plain))
            return false;
    }
    return !g_hash_table_size(compiler->outline->templates);
}

static bool take_ports(Compiler *compiler) {
    const Wiring *wiring = compiler->wiring;
    for (uint32_t i = 0; i < wiring->output_count; i++) {
        const Port *port = &wiring->outputs[i];
        if (port->type->kind == VALUE_GEOMETRY ||
            reading_port(wiring->inputs, wiring->input_count, port->name) != NO_PORT)
            return false;
    }
    for (uint32_t i = 0; i < wiring->input_count; i++)
        if (wiring->input_relations[i] != NO_RELATION)
            compiler->lengths[wiring->input_relations[i]] = 2;
    return !wiring->elements;
}

static void list_branches(Builder *builder) {
    DirectRules *rules = builder->compiler.rules;
    uint32_t *openers = ARENA_NEW(builder->compiler.arena, uint32_t, builder->branches->len + 1);
    rules->branches = (const Branch *)(void *)builder->branches->data;
    rules->branch_count = builder->branches->len;
    rules->openers = openers;
    for (uint32_t i = 0; i < rules->branch_count; i++)
        if (rules->branches[i].conditions->kind > CONDITION_EXISTS)
            openers[rules->opener_count++] = i;
}

const DirectRules *direct_compile(Arena *arena, const Wiring *wiring, const int *saliences) {
    const Outline *outline = wiring->effects->outline;
    guint relations = outline->relations->len, count = outline->rules->len;
    Arena *own = arena_new(), *scratch = arena_new();
    DirectRules *rules = ARENA_NEW(own, DirectRules, 1);
    *rules = (DirectRules){.readers = ARENA_NEW(own, const DirectCondition *, relations + 1),
                           .relation_count = relations,
                           .slot_count = TURN_SLOT + 1};
    Builder builder = {{wiring, outline, own, rules, .globals = arena_table(scratch, g_str_hash, g_str_equal, NULL),
                        .lengths = ARENA_NEW(scratch, uint8_t, relations + 1),
                        .variables = arena_array(scratch, sizeof(RuleVariable))},
                       saliences,
                       arena_array(own, sizeof(Branch)),
                       .last_readers = ARENA_NEW(scratch, DirectCondition *, relations + 1)};
    builder.compiler.is_refused = !take_constructs(&builder.compiler) || !take_ports(&builder.compiler);
    uint32_t *by_place = ARENA_NEW(scratch, uint32_t, count + 1);
    for (uint32_t rule = 0; rule < count; rule++)
        by_place[wiring->order->places[rule]] = rule;
    for (uint32_t place = 0; place < count; place++)
        add_rule(&builder, by_place[place]);
    list_branches(&builder);
    arena_free(scratch);
    if (builder.compiler.is_refused) {
        arena_free(own);
        return NULL;
    }
    arena_own(arena, own, (GDestroyNotify)arena_free);
    return rules;
}
