/* The ports of modules, rule sets and queries: gathering the inputs, and taking the outputs. */
#include "model/constants.h"
#include "model/steps.h"

typedef struct {
    const char *port;
    const Node *node;
} Input;

static Sort plain(Model *model) { return sort_number(unit_one(model->units)); }

static GArray *listed_inputs(StepBuild *build) {
    const Node *list = node_get(build->draft->spec, "inputs");
    GArray *inputs = g_array_new(false, false, sizeof(Input));
    g_autoptr(GHashTable) ports = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < build->draft->target_count; i++)
        g_hash_table_insert(ports, (void *)build->draft->targets[i].port, "an output");
    for (uint32_t i = 0; i < port_entry_count(list); i++) {
        Input input;
        bool fine = port_entry(build->model, list, i, &input.port, &input.node);
        const char *already = fine ? g_hash_table_lookup(ports, input.port) : NULL;
        if (already) {
            fine = diagnostics_error(build->model->diagnostics, input.node->where, "the port '%s' is already %s",
                                     input.port, already);
            diagnostics_hint(build->model->diagnostics, "give it a port of its own, as in 'inputs: {other: FORMULA}'");
        }
        build->emitter.failed |= !fine;
        if (fine) {
            g_hash_table_insert(ports, (void *)input.port, "an input");
            g_array_append_val(inputs, input);
        }
    }
    return inputs;
}

/* Gives the registers in which the outputs arrive. */
static const Term **execute(StepBuild *build, uint16_t first, uint32_t input_count) {
    Model *model = build->model;
    uint32_t count = build->draft->target_count;
    const Term **outputs = ARENA_NEW(model->lowering->scratch, const Term *, count);
    build->emitter.part = PROGRAM_NO_PART;
    Instruction instruction = {OP_EXECUTE, .to = count ? (uint16_t)build->emitter.top : 0, .a = input_count ? first : 0,
                               .b = (uint16_t)input_count, .c = (uint16_t)count};
    for (uint32_t i = 0; i < count; i++)
        outputs[i] = emitter_stage(&build->emitter, term_constant(model, plain(model), NAN));
    const Process *process = &build->job->process;
    Operand operands[EXECUTE_OPERANDS] = {
        [EXECUTE_MODULE] = {.pointer = build->step->module},
        [EXECUTE_WITH] =
            build->step->module ? (Operand){.index = build->step->module_state} : (Operand){.pointer = build->step},
        [EXECUTE_CLOCK] = {.index = process->trigger == TRIGGER_EVERY ? process->clock : NO_ID}};
    emitter_add(&build->emitter, instruction, operands, EXECUTE_OPERANDS);
    return outputs;
}

/* `raw` is NaN if the output was left unset. */
static void take_output(StepBuild *build, uint32_t index, const Term *raw, const Term *value) {
    Model *model = build->model;
    const Target *target = &build->draft->targets[index];
    if (target->side) {
        Term *unset = term_new(model, target->variable ? TERM_CONSTANT : TERM_LOCAL, value ? value->sort : raw->sort);
        unset->operand = target->variable ? (Operand){.number = NAN} : (Operand){.index = target->local};
        value = term_if(model, term_pure(model, OP_EQUAL, raw->sort, raw, raw), value, unset);
    } else if (target->variable) {
        emitter_use(&build->emitter, OP_VALID, raw, &(Operand){.index = target->variable->target->id}, 1, 0);
    } else {
        emitter_stage(&build->emitter, term_pure(model, OP_FINITE, raw->sort, raw, NULL));
    }
    step_give(build, index, value);
}

static const Term *refuse_output(StepBuild *build, const Target *target, Sort given, Sort wanted) {
    Model *model = build->model;
    diagnostics_error(model->diagnostics, target->node->where, "the output '%s' is %s, but '%s' takes %s", target->port,
                      sort_describe(model, given), target->variable ? target->variable->path : target->port,
                      sort_describe(model, wanted));
    return NULL;
}

static const Term *to_module(StepBuild *build, const Node *node, const char *port, const Quantity *quantity) {
    Model *model = build->model;
    TreeObject *object = build->job->object;
    const Term *term = formula_read(&build->work, object, node, sort_of(quantity).category);
    if (term && quantity->unit == unit_one(model->units) && term->sort.kind == VALUE_DATE)
        return term_pure(model, OP_DIVIDE, plain(model), term, term_constant(model, plain(model), TIME_SECOND));
    if (!term || (quantity->unit == unit_one(model->units) && term->sort.kind == VALUE_FLAG))
        return term;
    Scope scope = {&build->work, node, object, .self = object};
    return term_finite(model, formula_fit(&scope, syntax_of(model, node), term, sort_of(quantity),
                                          arena_printf(model->lowering->scratch, "the module's port '%s'", port)));
}

/* A module's flag or word is a number, which must be one of those that stand for something. */
static const Term *checked_index(Model *model, const Term *raw, const char *port, Sort sort) {
    uint32_t count = sort.category ? sort.category->word_count : 2;
    double *indices = ARENA_NEW(model->lowering->scratch, double, count);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = i;
    Curve *map = ARENA_NEW(model->arena, Curve, 1);
    *map = (Curve){.count = count, .y = array_share(model, indices, count * sizeof *indices), .name = port};
    return term_apply(model, TERM_SERVICE, SERVICE_MAP, (Operand){.pointer = map}, sort, &raw, 1);
}

static const Term *from_module(StepBuild *build, const Target *target, const Quantity *given, const Term *raw) {
    Model *model = build->model;
    Sort wanted = sort_of(step_target_quantity(build, target));
    if (given->unit == unit_one(model->units) && wanted.kind == VALUE_FLAG)
        return checked_index(model, raw, target->port, wanted);
    if (given->unit == unit_one(model->units) && wanted.kind == VALUE_DATE) {
        const Term *micros = term_pure(model, OP_MULTIPLY, wanted, raw, term_constant(model, wanted, TIME_SECOND));
        return term_apply(model, TERM_SERVICE, SERVICE_SHIFT_DATE, (Operand){0}, wanted,
                          (const Term *[]){term_constant(model, wanted, 0), micros}, 2);
    }
    const Term *value = term_to(model,
                                given->unit ? term_as(model, raw, sort_of(given))
                                            : checked_index(model, raw, target->port, sort_of(given)),
                                wanted);
    return value ? value : refuse_output(build, target, sort_of(given), wanted);
}

static void compile_module(StepBuild *build, const GArray *listed) {
    Model *model = build->model;
    const LoadedModule *module = build->draft->module;
    for (guint i = 0; i < listed->len; i++)
        build->emitter.failed |= !module_has_port(model, module, true, g_array_index(listed, Input, i).port,
                                                  g_array_index(listed, Input, i).node->where);
    uint16_t first = (uint16_t)build->emitter.top;
    for (uint32_t i = 0; i < module->input_count; i++) {
        const Node *name = module->input_names[i], *node = name;
        for (guint l = 0; l < listed->len; l++)
            node = strcmp(g_array_index(listed, Input, l).port, name->text) == 0 ? g_array_index(listed, Input, l).node
                                                                                 : node;
        step_begin_part(build, name->text, node);
        size_t errors = diagnostics_error_count(model->diagnostics);
        emitter_stage(&build->emitter, to_module(build, node, name->text, module->inputs[i]));
        if (node == name && diagnostics_error_count(model->diagnostics) > errors)
            diagnostics_hint(
                model->diagnostics,
                "the module's input '%s' binds to the resource of its name, unless 'inputs' gives it a formula",
                name->text);
    }
    build->step->module = &module->module;
    build->step->module_state = model->plan.module_state_count++;
    build->step->origin = module->path;
    build->work.after_module = true;
    const Term **raw = execute(build, first, module->input_count);
    for (uint32_t i = 0; i < module->output_count; i++)
        if (step_target_quantity(build, &build->draft->targets[i]))
            take_output(build, i, raw[i], from_module(build, &build->draft->targets[i], module->outputs[i], raw[i]));
}

/* Ports are shared by their bytes, so their padding must be zero. */
static void fill_port(Model *model, Port *port, const char *name, const Quantity *quantity, const Variable *variable,
                      Location where) {
    memset(port, 0, sizeof *port);
    port->name = name;
    port->type = &quantity->type;
    port->where = where;
    port->fallback = NAN;
    port->low = -INFINITY;
    port->high = INFINITY;
    const Resource *resource = variable && variable->quantity ? resource_at(model, variable->id) : NULL;
    for (int i = 0; resource && i < 2; i++) {
        double end = i ? resource->high : resource->low;
        const Term *spoken =
            isfinite(end) ? term_to(model, term_constant(model, sort_of(variable->quantity), end), sort_of(quantity))
                          : NULL;
        if (term_is_constant(spoken))
            *(i ? &port->high : &port->low) = spoken->operand.number;
    }
}

static bool gather_input(StepBuild *build, Input input, Port *port, double *constant) {
    Model *model = build->model;
    const Quantity *quantity = NULL;
    step_begin_part(build, input.port, input.node);
    const Term *term = formula_read_spoken(&build->work, build->job->object, input.node, &quantity);
    if (!emitter_stage(&build->emitter, term))
        return false;
    const Syntax *syntax = syntax_of(model, input.node);
    syntax = syntax->kind == SYNTAX_AS ? syntax->arguments[0] : syntax;
    syntax = syntax_reads_past(syntax) && syntax->function->build != function_window ? syntax->arguments[0] : syntax;
    const Variable *named = syntax->kind == SYNTAX_NAME
                                ? names_find(model, build->job->object, syntax->names, syntax->name_count).variable
                                : NULL;
    fill_port(model, port, input.port, quantity, named ? named->target : NULL, input.node->where);
    *constant = term_is_constant(term) ? term->operand.number : NAN;
    return true;
}

static bool read_defaults(StepBuild *build, Port *outputs) {
    Model *model = build->model;
    const Node *defaults = node_get(build->draft->spec, "defaults");
    if (!defaults || !node_expect(model->diagnostics, defaults, NODE_MAP, "'defaults'"))
        return !defaults;
    const char **names = ARENA_NEW(model->lowering->scratch, const char *, build->draft->target_count);
    bool fine = true;
    for (uint32_t d = 0; d < defaults->count; d++) {
        uint32_t count = 0;
        for (; count < build->draft->target_count && !outputs[count].optional &&
               strcmp(outputs[count].name, defaults->keys[d]->text) != 0;
             count++)
            names[count] = outputs[count].name;
        if (count == build->draft->target_count || outputs[count].optional) {
            fine = diagnostics_error(model->diagnostics, defaults->keys[d]->where, "'%s' is not one of the outputs",
                                     defaults->keys[d]->text);
            diagnostics_suggest(model->diagnostics, defaults->keys[d]->text, names, count);
            continue;
        }
        const Term *value =
            constant_read(model, build->job->object, defaults->items[d], "a default", quantity_of(outputs[count].type));
        outputs[count].fallback = value ? value->operand.number : NAN;
        fine &= value != NULL;
    }
    return fine;
}

static const char *origin_of(Model *model, const Node *executor) {
    if (executor->kind == NODE_MAP)
        return node_get(executor, "query") ? node_get(executor, "query")->text : NULL;
    g_autoptr(GString) files = g_string_new(executor->text);
    for (uint32_t i = 0; executor->kind == NODE_LIST && i < executor->count; i++)
        g_string_append_printf(files, "%s%s", i ? ", " : "", executor->items[i]->text ? executor->items[i]->text : "");
    return array_share(model, files->str, files->len + 1);
}

static void compile_spoken(StepBuild *build, const GArray *listed) {
    Model *model = build->model;
    const Draft *draft = build->draft;
    Port *inputs = ARENA_NEW(model->lowering->scratch, Port, listed->len + draft->target_count + 1),
         *outputs = inputs + listed->len;
    double *constants = ARENA_NEW(model->lowering->scratch, double, listed->len + 1);
    uint16_t first = (uint16_t)build->emitter.top;
    bool fine = !build->emitter.failed;
    for (guint i = 0; i < listed->len; i++)
        fine &= gather_input(build, g_array_index(listed, Input, i), &inputs[i], &constants[i]);
    const Term **raw = execute(build, first, listed->len);
    for (uint32_t i = 0; i < draft->target_count; i++) {
        const Target *target = &draft->targets[i];
        const Quantity *own = step_target_quantity(build, target), *spoken = target->spoken ? target->spoken : own;
        if (!own)
            return;
        fill_port(model, &outputs[i], target->port, spoken, target->variable ? target->variable->target : NULL,
                  target->node->where);
        outputs[i].optional = target->side;
        const Term *value = term_to(model, term_as(model, raw[i], sort_of(spoken)), sort_of(own));
        fine &= value || refuse_output(build, target, sort_of(spoken), sort_of(own));
        take_output(build, i, raw[i], value);
    }
    if (!read_defaults(build, outputs) || !fine)
        return;
    Binding binding = {model,
                       build->job->object,
                       build->job->id,
                       draft->executor,
                       array_share(model, inputs, listed->len * sizeof(Port)),
                       array_share(model, outputs, draft->target_count * sizeof(Port)),
                       listed->len,
                       draft->target_count,
                       constants};
    build->step->executor = (draft->kind == EXECUTOR_RULES ? bind_rules : bind_sql)(&binding);
    if (build->step->executor)
        build->step->executor->outputs = binding.outputs;
    build->step->origin = origin_of(model, draft->executor);
}

void ports_compile(StepBuild *build) {
    g_autoptr(GArray) listed = listed_inputs(build);
    (build->draft->module ? compile_module : compile_spoken)(build, listed);
}
