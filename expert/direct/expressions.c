/* Compiles tests and actions. It knows only what it lists, so that nothing gets in by being overlooked. */
#include <math.h>
#include <string.h>

#include "expert/check/reading.h"
#include "expert/direct/compiler.h"

enum { MOST_EXPRESSIONS = 100000, MOST_VARIABLES = 200, MOST_NESTED_FUNCTIONS = 8 };

// clang-format off
static const struct {
    const char *name;
    DirectOperation operation;
} operations[] = {
    {"<", DO_LESS}, {"<=", DO_AT_MOST}, {">", DO_GREATER}, {">=", DO_AT_LEAST}, {"=", DO_EQUAL}, {"<>", DO_UNEQUAL},
    {"eq", DO_EQ}, {"neq", DO_NEQ}, {"and", DO_AND}, {"or", DO_OR}, {"not", DO_NOT}, {"numberp", DO_NUMBERP},
    {"+", DO_ADD}, {"-", DO_SUBTRACT}, {"*", DO_MULTIPLY}, {"/", DO_DIVIDE}, {"div", DO_DIV}, {"mod", DO_MOD},
    {"**", DO_POWER}, {"min", DO_MIN}, {"max", DO_MAX}, {"abs", DO_ABS}, {"round", DO_ROUND}, {"integer", DO_INTEGER},
    {"float", DO_FLOAT}, {"sqrt", DO_SQRT}, {"exp", DO_EXP}, {"log", DO_LOG}, {"log10", DO_LOG10}};
// clang-format on

Expression compiler_refuse(Compiler *compiler) {
    compiler->is_refused = true;
    return (Expression){DO_LITERAL, .count = 0};
}

RuleVariable *compiler_find(const Compiler *compiler, const char *name) {
    for (guint i = compiler->scope; i < compiler->variables->len; i++)
        if (g_str_equal(g_array_index(compiler->variables, RuleVariable, i).name, name))
            return &g_array_index(compiler->variables, RuleVariable, i);
    return NULL;
}

uint32_t compiler_declare(Compiler *compiler, const char *name, bool is_field) {
    RuleVariable variable = {name, compiler->rules->slot_count++, is_field, false};
    if (compiler_find(compiler, name) || name[1] == '*' || g_str_has_prefix(name, "?situ-") ||
        compiler->variables->len >= MOST_VARIABLES)
        compiler_refuse(compiler);
    else
        g_array_append_val(compiler->variables, variable);
    return variable.slot;
}

uint32_t compiler_relation(Compiler *compiler, const Form *fact, uint32_t fields) {
    static const char *const of_clips[] = {"initial-fact", "object", NULL};
    uint32_t relation = outline_relation(compiler->outline, form_head(fact));
    if (relation == NO_RELATION || fields > 1 || form_starts_with(fact, of_clips) ||
        g_str_has_prefix(form_head(fact), "situ-") ||
        (compiler->lengths[relation] && compiler->lengths[relation] != fields + 1)) {
        compiler_refuse(compiler);
        return 0;
    }
    compiler->lengths[relation] = (uint8_t)(fields + 1);
    return relation;
}

Expression compiler_combine(Compiler *compiler, DirectOperation operation, const Expression *arguments,
                            uint32_t count) {
    return (Expression){operation, .count = count,
                        .arguments = count ? arena_copy(compiler->arena, arguments, count * sizeof *arguments) : NULL};
}

static Expression indexed(Expression expression, uint32_t index) {
    expression.index = index;
    return expression;
}

static Expression compile_items(Compiler *compiler, DirectOperation operation, const Form *list, uint32_t first,
                                uint32_t end) {
    Expression *arguments = ARENA_NEW(compiler->arena, Expression, end - first + 1);
    for (uint32_t i = first; i < end; i++)
        arguments[i - first] = compile_expression(compiler, list->items[i]);
    return (Expression){operation, .count = end - first, .arguments = arguments};
}

Expression compile_sequence(Compiler *compiler, const Form *list, uint32_t first, uint32_t end) {
    return end == first + 1 ? compile_expression(compiler, list->items[first])
                            : compile_items(compiler, DO_SEQUENCE, list, first, end);
}

/* CLIPS reads a word in square brackets as the name of an instance, and lets a backspace erase. */
static Expression compile_literal(Compiler *compiler, const Form *form) {
    bool is_plain = form->kind == FORM_SYMBOL   ? !strchr("[=:", *form->text)
                    : form->kind == FORM_STRING ? !strchr(form->text, '\b')
                    : form->kind == FORM_FLOAT  ? isfinite(form->number)
                                                : form->kind == FORM_INTEGER && fabs(form->number) < 0x1p63;
    return is_plain ? (Expression){DO_LITERAL, 1, .literal = datum_of_atom(atom_of_form(form))}
                    : compiler_refuse(compiler);
}

static Expression compile_variable(Compiler *compiler, const Form *form) {
    const Form *global = g_hash_table_lookup(compiler->globals, form->text);
    if (global)
        return indexed(compile_literal(compiler, global), 0);
    const RuleVariable *variable = compiler_find(compiler, form->text);
    if (!variable || variable->is_hidden)
        return compiler_refuse(compiler);
    if (variable->is_field)
        compiler->lowest_field = MIN(compiler->lowest_field, variable->slot);
    return (Expression){DO_SLOT, .index = variable->slot};
}

static Expression compile_if(Compiler *compiler, const Form *call) {
    uint32_t middle = 3;
    while (middle < call->count && !form_is_symbol(call->items[middle], "else"))
        middle++;
    if (call->count < 3)
        return compiler_refuse(compiler);
    Expression parts[3] = {compile_expression(compiler, call->items[1])};
    parts[1] = compile_sequence(compiler, call, 3, middle);
    parts[2] = compile_sequence(compiler, call, MIN(middle + 1, call->count), call->count);
    return compiler_combine(compiler, DO_IF, parts, 3);
}

static Expression compile_bind(Compiler *compiler, const Form *call) {
    if (!compiler->is_action || call->count != 3 || call->items[1]->kind != FORM_VARIABLE)
        return compiler_refuse(compiler);
    Expression bind = compile_items(compiler, DO_BIND, call, 2, 3);
    const RuleVariable *known = compiler_find(compiler, call->items[1]->text);
    return indexed(bind,
                   known && !known->is_field ? known->slot : compiler_declare(compiler, call->items[1]->text, false));
}

static Expression compile_assert(Compiler *compiler, const Form *call) {
    const Wiring *wiring = compiler->wiring;
    Expression *facts = ARENA_NEW(compiler->arena, Expression, call->count);
    for (uint32_t i = 1; i < call->count; i++) {
        const Form *fact = call->items[i];
        if (!compiler->is_action || !fact->count ||
            reading_port(wiring->inputs, wiring->input_count, form_head(fact)) != NO_PORT)
            return compiler_refuse(compiler);
        facts[i - 1] = compile_items(compiler, DO_ASSERT, fact, 1, fact->count);
        facts[i - 1].index = compiler_relation(compiler, fact, fact->count - 1);
        compiler->rules->most_facts++;
    }
    return call->count == 2 ? facts[0] : (Expression){DO_SEQUENCE, .count = call->count - 1, .arguments = facts};
}

/* A process need not take all the outputs of a shipped rule set, and then the bound has no port. */
static Expression compile_bound(Compiler *compiler, const Form *call) {
    const Wiring *wiring = compiler->wiring;
    if (!compiler->is_action || call->count != 3)
        return compiler_refuse(compiler);
    uint32_t output = reading_port(wiring->outputs, wiring->output_count, call->items[1]->text);
    if (output != NO_PORT && wiring->outputs[output].type->kind != VALUE_NUMBER)
        return compiler_refuse(compiler);
    if (!form_is_shipped(compiler->rule) && (output == NO_PORT || wiring->outputs[output].optional))
        return compiler_refuse(compiler);
    DirectOperation operation = g_str_equal(form_head(call), OUTLINE_AT_MOST) ? DO_UPPER_BOUND : DO_LOWER_BOUND;
    return indexed(compile_items(compiler, operation, call, 2, 3), output);
}

/* CLIPS may repeat a test, and a draw would then come out otherwise. */
static Expression compile_host_call(Compiler *compiler, const Form *call, bool is_counted) {
    const HostFunction *function = host_function_named(form_head(call));
    if (!function || !compiler->may_call || function->gives == GIVES_FACTS ||
        is_counted != (function->gives == GIVES_LIST) || call->count > MOST_CALL_ARGUMENTS ||
        (function->id == FUNCTION_RANDOM && !compiler->is_action))
        return compiler_refuse(compiler);
    return indexed(compile_items(compiler, DO_CALL, call, 1, call->count), function->id);
}

/* Each call has a copy of the function's body, with slots of its own. */
static Expression compile_function(Compiler *compiler, const Form *call, const Form *function) {
    uint32_t body = 3 + (function->items[2]->kind == FORM_STRING), count = call->count - 1;
    const Form *parameters = function->items[body - 1];
    if (parameters->count != count || compiler->depth == MOST_NESTED_FUNCTIONS)
        return compiler_refuse(compiler);
    Expression *steps = ARENA_NEW(compiler->arena, Expression, count + 1);
    for (uint32_t i = 0; i < count; i++)
        steps[i] = compile_items(compiler, DO_BIND, call, i + 1, i + 2);
    guint outer = compiler->scope;
    compiler->scope = compiler->variables->len;
    for (uint32_t i = 0; i < count; i++) {
        compiler->is_refused |= parameters->items[i]->kind != FORM_VARIABLE;
        steps[i].index = compiler_declare(compiler, parameters->items[i]->text, false);
    }
    compiler->depth++;
    steps[count] = compile_sequence(compiler, function, body, function->count);
    compiler->depth--;
    g_array_set_size(compiler->variables, compiler->scope);
    compiler->scope = outer;
    return (Expression){DO_SEQUENCE, .count = count + 1, .arguments = steps};
}

static Expression compile_call(Compiler *compiler, const Form *call) {
    const char *name = form_head(call);
    const Form *function = g_hash_table_lookup(compiler->outline->functions, name);
    if (function)
        return compile_function(compiler, call, function);
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++)
        if (g_str_equal(name, operations[i].name) && call->count > 1)
            return compile_items(compiler, operations[i].operation, call, 1, call->count);
    if (g_str_equal(name, "if"))
        return compile_if(compiler, call);
    if (g_str_equal(name, "bind"))
        return compile_bind(compiler, call);
    if (g_str_equal(name, "assert"))
        return compile_assert(compiler, call);
    if (outline_is_bound(compiler->outline, call))
        return compile_bound(compiler, call);
    bool is_counted = g_str_equal(name, "length$") && call->count == 2;
    return compile_host_call(compiler, is_counted ? call->items[1] : call, is_counted);
}

Expression compile_expression(Compiler *compiler, const Form *form) {
    if (compiler->is_refused || ++compiler->size > MOST_EXPRESSIONS)
        return compiler_refuse(compiler);
    if (form->kind != FORM_LIST)
        return form->kind == FORM_VARIABLE ? compile_variable(compiler, form) : compile_literal(compiler, form);
    bool outer = compiler->may_call;
    if (g_hash_table_contains(compiler->outline->turn_calls, form)) {
        compiler->may_call = true;
        compiler->lowest_field = TURN_SLOT;
    }
    Expression call = compile_call(compiler, form);
    compiler->may_call = outer;
    return call;
}
