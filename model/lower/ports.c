#include "model/lower/ports.h"

#include "model/formula/constants.h"
#include "model/formula/elements.h"
#include "model/formula/fit.h"
#include "model/formula/formula.h"
#include "model/formula/ids.h"
#include "model/formula/past.h"
#include "model/formula/spoken.h"
#include "model/lower/executor.h"
#include "model/lower/outputs.h"

typedef struct {
    const char *port;
    const Node *node;
    const Element *element; /* as in a Target */
} Input;

static TermType plain(Model *model) { return term_type_number(unit_one(model->units)); }

/* `elements` counts those of the arrays so far. */
static void add_input(StepBuild *build, GArray *inputs, Input whole, uint64_t *elements) {
    Model *model = build->model;
    TreeObject *object = build->job->object;
    Element at = {0};
    if (build->draft->type->takes_arrays)
        at = formula_free_dimensions(&(Scope){&build->work, whole.node, object, .self = object},
                                     syntax_of(model, whole.node));
    if (!at.rank) {
        g_array_append_val(inputs, whole);
        return;
    }
    at.array = whole.port;
    bool more = ports_count_elements(model, &at, elements, whole.node->where);
    build->emitter.failed |= !more;
    for (; more; more = element_advance(&at)) {
        const Element *element = arena_copy(model->arena, &at, sizeof at);
        Input input = {element_name(model->arena, whole.port, element), element_bind(model->arena, whole.node, element),
                       element};
        g_array_append_val(inputs, input);
    }
}

static GArray *listed_inputs(StepBuild *build) {
    const Node *list = node_get(build->draft->spec, "inputs");
    GArray *inputs = g_array_new(false, false, sizeof(Input));
    g_autoptr(GHashTable) ports = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t i = 0; i < build->draft->target_count; i++) {
        const Target *target = &build->draft->targets[i];
        g_hash_table_insert(ports, (void *)(target->element ? target->element->array : target->port), "an output");
    }
    uint64_t elements = 0;
    for (uint32_t i = 0; i < port_entry_count(list); i++) {
        Input input = {0};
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
            add_input(build, inputs, input, &elements);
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
    const Process *process = build->job->process;
    Operand operands[EXECUTE_OPERANDS] = {
        [EXECUTE_MODULE] = {.pointer = build->step->module},
        [EXECUTE_WITH] =
            build->step->module ? (Operand){.index = build->step->state} : (Operand){.pointer = build->step},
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

static const Term *refuse_output(StepBuild *build, const Target *target, TermType given, TermType wanted) {
    Model *model = build->model;
    diagnostics_error(model->diagnostics, target->node->where, "the output '%s' is %s, but '%s' takes %s", target->port,
                      term_type_describe(model, given), target->variable ? target->variable->path : target->port,
                      term_type_describe(model, wanted));
    return NULL;
}

static const Term *to_module(StepBuild *build, const Node *node, const char *port, const Quantity *quantity) {
    Model *model = build->model;
    TreeObject *object = build->job->object;
    const Term *term = formula_read(&build->work, object, node, term_type_of(quantity).category);
    if (term && quantity->unit == unit_one(model->units) && term->sort.kind == VALUE_DATE)
        return term_pure(model, OP_DIVIDE, plain(model), term, term_constant(model, plain(model), TIME_SECOND));
    if (!term || (quantity->unit == unit_one(model->units) && term->sort.kind == VALUE_FLAG))
        return term;
    Scope scope = {&build->work, node, object, .self = object};
    return term_finite(model, formula_fit(&scope, syntax_of(model, node), term, term_type_of(quantity),
                                          arena_printf(model->lowering->scratch, "the module's port '%s'", port)));
}

/* A module's flag or word is a number, which must be one of those that stand for something. */
static const Term *checked_index(Model *model, const Term *raw, const char *port, TermType sort) {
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
    TermType wanted = term_type_of(step_target_quantity(build, target));
    if (given->unit == unit_one(model->units) && wanted.kind == VALUE_FLAG)
        return checked_index(model, raw, target->port, wanted);
    if (given->unit == unit_one(model->units) && wanted.kind == VALUE_DATE) {
        const Term *micros = term_pure(model, OP_MULTIPLY, wanted, raw, term_constant(model, wanted, TIME_SECOND));
        return term_apply(model, TERM_SERVICE, SERVICE_SHIFT_DATE, (Operand){0}, wanted,
                          (const Term *[]){term_constant(model, wanted, 0), micros}, 2);
    }
    const Term *value = term_to(model,
                                given->unit ? term_as(model, raw, term_type_of(given))
                                            : checked_index(model, raw, target->port, term_type_of(given)),
                                wanted);
    return value ? value : refuse_output(build, target, term_type_of(given), wanted);
}

static void compile_module(StepBuild *build, const GArray *listed) {
    Model *model = build->model;
    const LoadedModule *module = build->draft->module;
    for (guint i = 0; i < listed->len; i++)
        build->emitter.failed |= !module_has_port(model, module, true, g_array_index(listed, Input, i).port,
                                                  g_array_index(listed, Input, i).node->where);
    uint16_t first = (uint16_t)build->emitter.top;
    for (uint32_t i = 0; i < module->input_count; i++) {
        const Node *name = element_bind(model->arena, module->input_names[i], build->draft->spec->element),
                   *node = name;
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
    build->step->origin = module->path;
    build->work.after_module = true;
    const Term **raw = execute(build, first, module->input_count);
    for (uint32_t i = 0; i < module->output_count; i++)
        if (step_target_quantity(build, &build->draft->targets[i]))
            take_output(build, i, raw[i], from_module(build, &build->draft->targets[i], module->outputs[i], raw[i]));
}

static const char *shared_text(Model *model, const char *text) { return array_share(model, text, strlen(text) + 1); }

static void name_element(Model *model, Port *port, const Element *element) {
    G_STATIC_ASSERT((int)MOST_DIMENSIONS == (int)PORT_MOST_KEYS);
    const char *keys[MOST_DIMENSIONS + 1] = {0};
    for (uint32_t i = 0; i < element->rank; i++)
        keys[i] = element->over[i]->words[element->at[i]];
    port->name = shared_text(model, port->name);
    port->array = shared_text(model, element->array);
    port->keys = array_share(model, (const void *)keys, sizeof keys);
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
        const Term *spoken = isfinite(end) ? term_to(model, term_constant(model, term_type_of(variable->quantity), end),
                                                     term_type_of(quantity))
                                           : NULL;
        if (term_is_constant(spoken))
            *(i ? &port->high : &port->low) = spoken->operand.number;
    }
}

/* NULL if the input is always ready, or must be part of the step, as a delay must. */
static const Probe *compile_side_input(StepBuild *build, Input input, const Quantity **quantity) {
    Model *model = build->model;
    FormulaContext work;
    work_open(&work, model, build->job);
    work.in_call = work.has_process = true;
    work.draws = build->work.draws;
    work.draw_context = build->work.draw_context;
    bool quiet = model->lowering->quiet;
    model->lowering->quiet = true;
    const Term *term = formula_read_spoken(&work, build->job->object, input.node, quantity);
    model->lowering->quiet = quiet;
    Probe *probe = NULL;
    if (term && (work.needs->len || syntax_contains(syntax_of(model, input.node), syntax_reads_past))) {
        probe = ARENA_NEW(model->arena, Probe, 1);
        *probe = (Probe){emitter_result(model, term), work_needs(&work), ids_from(model, work.reads),
                         &(*quantity)->type, .part = {input.port, input.node->text, input.node->where}};
        g_array_append_vals(build->work.reads, work.reads->data, work.reads->len);
        g_array_append_vals(build->work.restarts, work.restarts->data, work.restarts->len);
        build->work.draws = work.draws;
        build->work.reads_hour |= work.reads_hour;
        build->work.reads_dt |= work.reads_dt;
        build->work.reads_elapsed |= work.reads_elapsed;
    }
    work_close(&work);
    return probe && probe->program.shape ? probe : NULL;
}

/* By input, whether the executor can give its outputs without it. */
static const bool *find_side_inputs(StepBuild *build, const GArray *listed) {
    const StepDraft *draft = build->draft;
    Arena *scratch = build->model->lowering->scratch;
    bool *is_side = ARENA_NEW(scratch, bool, listed->len + 1);
    if (!draft->type->find_side_inputs)
        return is_side;
    const char **inputs = ARENA_NEW(scratch, const char *, listed->len + 1),
               **outputs = ARENA_NEW(scratch, const char *, draft->target_count + 1);
    for (guint i = 0; i < listed->len; i++) {
        const Input *input = &g_array_index(listed, Input, i);
        inputs[i] = input->element ? input->element->array : input->port;
    }
    for (uint32_t i = 0, count = 0; i < draft->target_count; i++)
        if (!draft->targets[i].side)
            outputs[count++] = draft->targets[i].element ? draft->targets[i].element->array : draft->targets[i].port;
    draft->type->find_side_inputs(build->model, draft->executor, outputs, inputs, is_side);
    return is_side;
}

/* `side` is NULL for an input that the step must wait for. */
static bool gather_input(StepBuild *build, Input input, Port *port, double *constant, const Probe **side) {
    Model *model = build->model;
    const Quantity *quantity = NULL;
    step_begin_part(build, input.port, input.node);
    if (side)
        *side = compile_side_input(build, input, &quantity);
    const Term *term = side && *side ? term_constant(model, plain(model), NAN)
                                     : formula_read_spoken(&build->work, build->job->object, input.node, &quantity);
    if (!emitter_stage(&build->emitter, term))
        return false;
    const Syntax *syntax = syntax_of(model, input.node);
    syntax = syntax->kind == SYNTAX_AS ? syntax->arguments[0] : syntax;
    syntax = syntax_reads_past(syntax) && syntax->function->build != function_window ? syntax->arguments[0] : syntax;
    const Variable *named =
        syntax->kind == SYNTAX_NAME
            ? names_find_at(model, build->job->object, syntax->names, syntax->name_count, input.node->element).variable
            : NULL;
    fill_port(model, port, input.port, quantity, named ? named->target : NULL, input.node->where);
    if (input.element)
        name_element(model, port, input.element);
    *constant = term_is_constant(term) ? term->operand.number : NAN;
    return true;
}

/* The default of one element comes before that of its whole array. */
static bool read_default(StepBuild *build, Port *outputs, const Node *defaults, uint32_t index) {
    Model *model = build->model;
    const Node *key = defaults->keys[index];
    const char **names = ARENA_NEW(model->lowering->scratch, const char *, build->draft->target_count + 1);
    bool is_known = false;
    uint32_t count = 0;
    for (; count < build->draft->target_count && !outputs[count].optional; count++) {
        Port *port = &outputs[count];
        names[count] = port_stem(port);
        if (!g_str_equal(port->name, key->text) && !g_str_equal(port_stem(port), key->text))
            continue;
        is_known = true;
        const Node *node = node_get(defaults, port->name) ? node_get(defaults, port->name) : defaults->items[index];
        if (port->array)
            node = element_bind(model->arena, node, build->draft->targets[count].element);
        const Term *value = constant_read(model, build->job->object, node, "a default", quantity_of(port->type));
        if (!value)
            return false;
        port->fallback = value->operand.number;
    }
    if (!is_known) {
        diagnostics_error(model->diagnostics, key->where, "'%s' is not one of the outputs", key->text);
        diagnostics_suggest(model->diagnostics, key->text, names, count);
    }
    return is_known;
}

static bool read_defaults(StepBuild *build, Port *outputs) {
    const Node *defaults = node_get(build->draft->spec, "defaults");
    if (!defaults || !node_expect(build->model->diagnostics, defaults, NODE_MAP, "'defaults'"))
        return !defaults;
    bool fine = true;
    for (uint32_t i = 0; i < defaults->count; i++)
        fine &= read_default(build, outputs, defaults, i);
    return fine;
}

static const char *origin_of(Model *model, const ExecutorType *type, const Node *executor) {
    if (executor->kind == NODE_MAP) {
        const Node *origin = type->origin_key ? node_get(executor, type->origin_key) : NULL;
        return origin ? origin->text : NULL;
    }
    g_autoptr(GString) files = g_string_new(executor->text);
    for (uint32_t i = 0; executor->kind == NODE_LIST && i < executor->count; i++)
        g_string_append_printf(files, "%s%s", i ? ", " : "", executor->items[i]->text ? executor->items[i]->text : "");
    return array_share(model, files->str, files->len + 1);
}

static void compile_spoken(StepBuild *build, const GArray *listed) {
    Model *model = build->model;
    const StepDraft *draft = build->draft;
    Port *inputs = ARENA_NEW(model->lowering->scratch, Port, listed->len + draft->target_count + 1),
         *outputs = inputs + listed->len;
    double *constants = ARENA_NEW(model->lowering->scratch, double, listed->len + 1);
    uint16_t first = (uint16_t)build->emitter.top;
    bool fine = !build->emitter.failed;
    const bool *is_side = find_side_inputs(build, listed);
    const Probe **probes = ARENA_NEW(model->lowering->scratch, const Probe *, listed->len + 1);
    bool has_probes = false;
    for (guint i = 0; i < listed->len; i++) {
        fine &= gather_input(build, g_array_index(listed, Input, i), &inputs[i], &constants[i],
                             is_side[i] ? &probes[i] : NULL);
        has_probes |= probes[i] != NULL;
    }
    const Term **raw = execute(build, first, listed->len);
    for (uint32_t i = 0; i < draft->target_count; i++) {
        const Target *target = &draft->targets[i];
        const Quantity *own = step_target_quantity(build, target), *spoken = target->spoken ? target->spoken : own;
        if (!own)
            return;
        fill_port(model, &outputs[i], target->port, spoken, target->variable ? target->variable->target : NULL,
                  target->node->where);
        if (target->element)
            name_element(model, &outputs[i], target->element);
        outputs[i].optional = target->side;
        const Term *value = term_to(model, term_as(model, raw[i], term_type_of(spoken)), term_type_of(own));
        fine &= value || refuse_output(build, target, term_type_of(spoken), term_type_of(own));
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
                       constants,
                       has_probes ? arena_copy(model->arena, (const void *)probes, listed->len * sizeof(Probe *))
                                  : NULL};
    Executor *executor = draft->type->bind(&binding);
    if (executor)
        executor->outputs = binding.outputs;
    build->step->executor = executor;
    build->step->origin = origin_of(model, draft->type, draft->executor);
}

void ports_compile(StepBuild *build) {
    g_autoptr(GArray) listed = listed_inputs(build);
    if (build->draft->type->open)
        build->step->state = build->model->plan.state_count++;
    (build->draft->module ? compile_module : compile_spoken)(build, listed);
}
