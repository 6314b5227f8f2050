#include "engine/example_file.h"

#include "executors/decision/type.h"
#include "executors/rules/bind.h"
#include "executors/rules/type.h"

#define USUAL_TOLERANCE 1e-9

static bool check_file(Diagnostics *diagnostics, const Node *file) {
    static const char *const keys[] = {"situ", "model", "process", "step", "choose", "examples", "tolerance", NULL};
    static const char *const needed[] = {"situ", "model", "process", "examples"};
    if (!node_expect(diagnostics, file, NODE_MAP, "a file of examples"))
        return false;
    if (!node_get(file, "model") && (node_get(file, "time") || node_get(file, "objects")))
        return diagnostics_error(diagnostics, file->where, "this is a model; 'situ test' takes a file of examples");
    if (!node_check_keys(diagnostics, file, keys, "a file of examples"))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
        if (!node_get(file, needed[i]))
            return diagnostics_error(diagnostics, file->where, "a file of examples needs the key '%s'", needed[i]);
    const Node *format = node_get(file, "situ"), *examples = node_get(file, "examples"), *step = node_get(file, "step");
    const Node *choose = node_get(file, "choose");
    if (g_strcmp0(format->text, "1") != 0)
        return diagnostics_error(diagnostics, format->where, "this Situ reads only format 1");
    return node_text(diagnostics, node_get(file, "model"), "'model'") &&
           node_text(diagnostics, node_get(file, "process"), "'process'") &&
           (!step || node_text(diagnostics, step, "'step'")) &&
           (!choose || node_expect(diagnostics, choose, NODE_MAP, "'choose'")) &&
           node_expect(diagnostics, examples, NODE_LIST, "'examples'") &&
           (examples->count || diagnostics_error(diagnostics, examples->where, "there are no examples"));
}

/* The process's first step with rules, or the one of this name. */
static const Step *rule_step(const Process *process, const Node *name) {
    for (const Step *step = process->steps; step < process->steps + process->step_count; step++)
        if ((step->type == &RULES_EXECUTOR || step_is_decision_table(step)) &&
            (!name || g_strcmp0(step->name, name->text) == 0))
            return step;
    return NULL;
}

static Subject subject_of(Model *model, uint32_t process, const Step *step) {
    Subject subject = {model, step->executor, .process = process, .tolerance = USUAL_TOLERANCE,
                       .fired = ARENA_NEW(model->arena, bool, step->executor->rule_count + 1)};
    if (step_is_decision_table(step)) {
        const DecisionTable *table = (const DecisionTable *)step->executor;
        subject.table = decision_trial_new(model, table);
        Wiring ports = {subject.table->inputs, step->executor->outputs, subject.table->input_count,
                        .output_count = table->output_count};
        subject.wiring = arena_copy(model->arena, &ports, sizeof ports);
        subject.gives_way = table->is_on_demand;
    } else {
        subject.rules = (const RuleExecutor *)step->executor;
        subject.wiring = &subject.rules->wiring;
        subject.gives_way = subject.rules->gives_way;
        subject.constants = bind_rules_constants(model, process, subject.rules);
    }
    return subject;
}

/* After an error the subject has no executor. */
static Subject find_subject(Model *model, const Node *file) {
    const Node *path = node_get(file, "process"), *step_name = node_get(file, "step");
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (uint32_t i = 0; i < model->plan.process_count; i++) {
        const Process *process = &model->plan.processes[i];
        if (!rule_step(process, NULL))
            continue;
        g_ptr_array_add(others, (gpointer)process->path);
        if (!g_str_equal(process->path, path->text))
            continue;
        const Step *step = rule_step(process, step_name);
        if (!step) {
            diagnostics_error(model->diagnostics, node_get(file, "step")->where,
                              "the process has no such step with rules");
            return (Subject){0};
        }
        return subject_of(model, i, step);
    }
    diagnostics_error(model->diagnostics, path->where, "the model has no process '%s' with rules", path->text);
    diagnostics_suggest(model->diagnostics, path->text, (const char *const *)others->pdata, others->len);
    return (Subject){0};
}

/* The file's `choose`, as LoadOptions takes it. NULL after an error. */
static const char *const *read_choices(Arena *arena, Diagnostics *diagnostics, const Node *choose) {
    const char **choices = ARENA_NEW(arena, const char *, node_key_count(choose) + 1);
    for (uint32_t i = 0; i < node_key_count(choose); i++) {
        if (!node_text(diagnostics, choose->items[i], "an alternative"))
            return NULL;
        choices[i] = arena_printf(arena, "%s=%s", choose->keys[i]->text, choose->items[i]->text);
    }
    return choices;
}

static bool read_examples(ExampleFile *file, const Node *root) {
    Model *model = file->loaded.model;
    const Node *list = node_get(root, "examples");
    file->subject = find_subject(model, root);
    if (!file->subject.executor || !example_read_tolerance(model->diagnostics, root, &file->subject.tolerance))
        return false;
    file->examples = ARENA_NEW(model->arena, Example, list->count);
    file->count = list->count;
    for (uint32_t i = 0; i < list->count; i++)
        example_read(&file->subject, list->items[i], i, &file->examples[i]);
    return !diagnostics_error_count(model->diagnostics);
}

bool example_file_open(const EngineHost *host, const char *path, ExampleFile *file) {
    Archive *archive = archive_new(NULL);
    Diagnostics *diagnostics = diagnostics_new(archive);
    *file = (ExampleFile){arena_new(), .loaded = {archive, diagnostics, NULL}};
    const Node *root =
        node_read(file->arena, archive, diagnostics, archive_resolve(archive, NULL, path), (Location){0});
    const char *const *choices =
        root && check_file(diagnostics, root) ? read_choices(file->arena, diagnostics, node_get(root, "choose")) : NULL;
    if (!choices)
        return false;
    const Node *model = node_get(root, "model");
    diagnostics_free(diagnostics);
    file->loaded = loading_load(
        host, archive,
        (LoadOptions){.file = archive_resolve(archive, model->where.file, model->text), .choices = choices});
    return file->loaded.model && read_examples(file, root);
}

void example_file_close(ExampleFile *file) {
    loading_free(&file->loaded);
    arena_free(file->arena);
}
