#include "model/lower/outputs.h"

#include "base/words.h"
#include "model/formula/elements.h"
#include "model/lower/executor.h"

typedef struct {
    Model *model;
    ProcessDraft *job;
    StepDraft *draft;
    size_t room;       /* for so many targets */
    uint64_t elements; /* of the arrays so far */
} Declaration;

bool port_entry(Model *model, const Node *list, uint32_t index, const char **port, const Node **node) {
    *node = list->kind == NODE_SCALAR ? list : list->items[index];
    const Syntax *syntax = syntax_of(model, *node);
    if (list->kind == NODE_MAP) {
        *port = list->keys[index]->text;
        if (!words_is_name(*port))
            return diagnostics_error(model->diagnostics, list->keys[index]->where,
                                     "'%s' cannot be a port's name: use letters, digits and '_'", *port);
        return syntax != NULL;
    }
    const Syntax *path = syntax && syntax->kind == SYNTAX_AS ? syntax->arguments[0] : syntax;
    if (path && path->kind != SYNTAX_NAME)
        return diagnostics_error(model->diagnostics, (*node)->where,
                                 "a list holds the paths of resources; a formula needs a port, as in '{port: %s}'",
                                 (*node)->text);
    *port = path ? path->names[path->name_count - 1] : NULL;
    if (*port && strchr(*port, '['))
        *port = arena_text(model->arena, *port, strcspn(*port, "["));
    return path != NULL;
}

static bool is_new(const Declaration *declaration, const Target *target, Location where) {
    for (uint32_t i = 0; i < declaration->draft->target_count; i++) {
        const Target *other = &declaration->draft->targets[i];
        bool same = target->variable ? other->variable && other->variable->target == target->variable->target
                                     : target->local != NO_ID && other->local == target->local;
        bool of_one_array = other->element && target->element && other->element->array == target->element->array;
        if (same || (of_one_array || declaration->draft->has_formulas ? strcmp : path_compare_arrays)(
                        other->port, target->port) == 0)
            return diagnostics_error(declaration->model->diagnostics, where, "'%s' is an output twice", target->port);
    }
    return true;
}

static void keep(Declaration *declaration, Target target, Location where) {
    if (!is_new(declaration, &target, where))
        return;
    StepDraft *draft = declaration->draft;
    if (draft->target_count == declaration->room) {
        declaration->room = 2 * declaration->room + 1;
        Target *more = ARENA_NEW(declaration->model->arena, Target, declaration->room);
        for (uint32_t i = 0; i < draft->target_count; i++)
            more[i] = draft->targets[i];
        draft->targets = more;
    }
    if (target.variable)
        target.variable->target->produced = true;
    draft->targets[draft->target_count++] = target;
}

bool ports_count_elements(Model *model, const Element *array, uint64_t *count, Location where) {
    if ((*count += element_count(array)) <= PORTS_MOST_ELEMENTS)
        return true;
    diagnostics_error(model->diagnostics, where,
                      "the arrays among a process's inputs, or among its outputs, may have %d elements in all",
                      PORTS_MOST_ELEMENTS);
    diagnostics_hint(model->diagnostics, "give the process 'over: %s', so that it runs once for each element",
                     array->over[0]->name);
    return false;
}

static void add_target(Declaration *declaration, Target target, const Node *path);

/* False if the path is no whole array that this executor can write. */
static bool add_elements(Declaration *declaration, Target whole, const Node *path, const Syntax *name) {
    Model *model = declaration->model;
    StepDraft *draft = declaration->draft;
    TreeObject *object = declaration->job->object;
    if (whole.element || !name || name->kind != SYNTAX_NAME ||
        !(draft->has_formulas || (draft->type && draft->type->takes_arrays)))
        return false;
    Element at =
        formula_free_dimensions(&(Scope){&(FormulaContext){.model = model}, path, object, .self = object}, name);
    if (!at.rank)
        return false;
    at.array = arena_string(model->arena, whole.port);
    draft->bad |= !ports_count_elements(model, &at, &declaration->elements, path->where);
    for (bool more = true; more && !draft->bad; more = element_advance(&at)) {
        Target target = whole;
        target.element = arena_copy(model->arena, &at, sizeof at);
        target.port = element_name(model->arena, whole.port, &at);
        target.node = element_bind(model->arena, whole.node, target.element);
        add_target(declaration, target, element_bind(model->arena, path, target.element));
    }
    return true;
}

/* `path` names a local or a resource, perhaps with `as`. */
static void add_target(Declaration *declaration, Target target, const Node *path) {
    Model *model = declaration->model;
    const Syntax *syntax = syntax_of(model, path);
    if (syntax && syntax->kind == SYNTAX_AS) {
        target.spoken = quantity_number(model, syntax->text, syntax->unit);
        syntax = syntax->arguments[0];
    }
    target.local = syntax && syntax->kind == SYNTAX_NAME ? job_find_local(declaration->job, syntax->text) : NO_ID;
    if (target.local == NO_ID && add_elements(declaration, target, path, syntax))
        return;
    target.variable = target.local == NO_ID ? names_resource(model, declaration->job->object, path, syntax) : NULL;
    if (target.variable || target.local != NO_ID)
        keep(declaration, target, path->where);
    else
        declaration->draft->bad = true;
}

static void add_shorthand(Declaration *declaration, const char *port) {
    const ProcessDraft *job = declaration->job;
    keep(declaration, (Target){port, job->shorthand, .local = NO_ID, .node = declaration->draft->executor},
         job->process->where);
}

static void add_formulas(Declaration *declaration) {
    Model *model = declaration->model;
    const Node *formulas = declaration->draft->executor;
    if (declaration->job->shorthand) {
        add_shorthand(declaration, member_stem(declaration->job->shorthand->member));
        return;
    }
    if (!node_expect(model->diagnostics, formulas, NODE_MAP, "'formulas'")) {
        declaration->draft->bad = true;
        return;
    }
    for (uint32_t i = 0; i < formulas->count; i++) {
        const Node *key = formulas->keys[i];
        Target target = {key->text, .local = NO_ID, .node = formulas->items[i]};
        if (node_is_null(target.node)) {
            declaration->draft->bad =
                !diagnostics_error(model->diagnostics, key->where, "'%s' has no formula", key->text);
            diagnostics_hint(model->diagnostics,
                             "inside { }, a formula with a comma must stand in quotes, or it is split there");
        } else if (key->text[0] == '_' && words_is_name(key->text) &&
                   job_find_local(declaration->job, key->text) == NO_ID) {
            keep(declaration, target, key->where);
        } else {
            add_target(declaration, target, key);
        }
    }
}

static void add_listed(Declaration *declaration, const Node *list, bool side) {
    for (uint32_t i = 0; i < port_entry_count(list); i++) {
        Target target = {.side = side};
        if (port_entry(declaration->model, list, i, &target.port, &target.node))
            add_target(declaration, target, target.node);
        else
            declaration->draft->bad = true;
    }
}

static int find_port(const StepDraft *draft, const char *port) {
    for (uint32_t i = 0; i < draft->target_count; i++)
        if (strcmp(draft->targets[i].port, port) == 0)
            return (int)i;
    return -1;
}

/* The targets end up in the order of the module's ports. */
static void add_module_ports(Declaration *declaration) {
    Model *model = declaration->model;
    StepDraft *draft = declaration->draft;
    const LoadedModule *module = draft->module;
    const Variable *shorthand = declaration->job->shorthand;
    for (uint32_t i = 0; i < draft->target_count; i++)
        draft->bad |= !module_has_port(model, module, false, draft->targets[i].port, draft->targets[i].node->where);
    bool listed = draft->target_count > 0;
    for (uint32_t i = 0; i < module->output_count && !draft->bad; i++) {
        const Node *name = element_bind(model->arena, module->output_names[i], draft->spec->element);
        if (shorthand && module->output_count == 1 && !listed)
            add_shorthand(declaration, name->text);
        else if (find_port(draft, name->text) < 0)
            add_target(declaration, (Target){.port = name->text, .node = name}, name);
        int at = find_port(draft, name->text);
        if (at < 0) {
            diagnostics_hint(model->diagnostics,
                             "it is an output of the module; declare it, or bind the port under 'outputs'");
            draft->bad = true;
            return;
        }
        Target target = draft->targets[at];
        draft->targets[at] = draft->targets[i];
        draft->targets[i] = target;
    }
}

static void add_ports(Declaration *declaration) {
    StepDraft *draft = declaration->draft;
    const Variable *shorthand = declaration->job->shorthand;
    add_listed(declaration, node_get(draft->spec, "outputs"), false);
    if (draft->module)
        add_module_ports(declaration);
    else if (shorthand && !node_get(draft->spec, "outputs"))
        add_shorthand(declaration, member_stem(shorthand->member));
    bool gives_own = !shorthand;
    for (uint32_t i = 0; i < draft->target_count; i++)
        gives_own |= draft->targets[i].variable && draft->targets[i].variable->target == shorthand;
    if (!gives_own && !draft->bad)
        draft->bad = !diagnostics_error(declaration->model->diagnostics, draft->executor->where,
                                        "none of the outputs is '%s'", shorthand->path);
    g_assert(draft->type);
    if (!draft->type->compile)
        add_listed(declaration, node_get(draft->spec, "also"), true);
}

static void read_executor(Model *model, const ProcessDraft *job, StepDraft *draft) {
    const char *key = job->stock ? "rate" : job->shorthand ? "formula" : "formulas";
    draft->executor = node_get(draft->spec, key);
    draft->has_formulas = draft->executor != NULL;
    for (const ExecutorType *const *type = model->executor_types; *type; type++) {
        const Node *node = node_get(draft->spec, (*type)->key);
        if (node && draft->executor) {
            diagnostics_error(model->diagnostics, node_key(draft->spec, (*type)->key)->where,
                              "a process has one executor, but this has both '%s' and '%s'",
                              draft->type ? draft->type->key : key, (*type)->key);
        } else if (node) {
            draft->executor = node;
            draft->type = *type;
        }
    }
    bool may_pull = draft->type && draft->type->may_pull, is_table = draft->type && draft->type->compile;
    const struct {
        const char *key, *spelt;
        bool is_allowed;
    } port_keys[] = {{"inputs", "a module, rules, a decision table or a query", draft->type != NULL},
                     {"outputs", "a module, rules, a decision table or a query", draft->type != NULL},
                     {"defaults", "rules, a decision table or a query", may_pull || is_table},
                     {"hit", "'decide'", is_table},
                     {"also", "rules or a query", may_pull}};
    for (size_t i = 0; i < G_N_ELEMENTS(port_keys); i++)
        if (!port_keys[i].is_allowed && node_get(draft->spec, port_keys[i].key))
            diagnostics_error(model->diagnostics, node_key(draft->spec, port_keys[i].key)->where,
                              "'%s' goes only with %s", port_keys[i].key, port_keys[i].spelt);
}

void outputs_add_side_result(Model *model, ProcessDraft *job, StepDraft *draft, const Node *name) {
    Declaration declaration = {model, job, draft, .room = draft->target_count};
    for (uint32_t i = 0; i < draft->target_count; i++)
        declaration.elements += draft->targets[i].element != NULL;
    add_target(&declaration, (Target){name->text, .node = name, .side = true}, name);
}

void outputs_declare(Model *model, ProcessDraft *job, StepDraft *draft) {
    Declaration declaration = {model, job, .draft = draft};
    read_executor(model, job, draft);
    if (!draft->executor && job->process->trigger != TRIGGER_TRACK)
        draft->bad = !diagnostics_error(model->diagnostics, job->process->where,
                                        "process '%s' needs 'formulas', 'module', 'rules', 'decide' or 'sql'",
                                        job->process->path);
    if (draft->type && draft->type->load_module)
        draft->bad = (draft->module = draft->type->load_module(model, draft->executor)) == NULL;
    if (!draft->executor || draft->bad || job->stock)
        return;
    size_t most = draft->has_formulas ? (draft->executor->kind == NODE_MAP ? draft->executor->count : 1)
                                      : 1 + port_entry_count(node_get(draft->spec, "outputs")) +
                                            port_entry_count(node_get(draft->spec, "also")) +
                                            (draft->module ? draft->module->output_count : 0);
    if (most > PROGRAM_MOST_REGISTERS) {
        draft->bad = !diagnostics_error(model->diagnostics, job->process->where,
                                        "a process may have %d outputs at most", PROGRAM_MOST_REGISTERS);
        return;
    }
    draft->targets = ARENA_NEW(model->arena, Target, declaration.room = most);
    (draft->has_formulas ? add_formulas : add_ports)(&declaration);
    bool writes = draft->bad || draft->module || job->process->trigger == TRIGGER_TRACK;
    for (uint32_t i = 0; i < draft->target_count; i++)
        writes |= draft->targets[i].variable != NULL;
    if (!writes)
        draft->bad = !diagnostics_error(model->diagnostics, job->process->where, "process '%s' has no outputs",
                                        job->process->path);
}
