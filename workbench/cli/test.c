/* situ test */
#include <string.h>

#include "base/excerpt.h"
#include "engine/example.h"
#include "engine/loading.h"
#include "executors/decision/type.h"
#include "executors/rules/bind.h"
#include "executors/rules/type.h"
#include "workbench/cli/command.h"
#include "workbench/workers/supervisor.h"

#define USUAL_TOLERANCE 1e-9

static bool check_file(Diagnostics *diagnostics, const Node *file) {
    static const char *const keys[] = {"situ", "model", "process", "step", "examples", "tolerance", NULL};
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
    if (g_strcmp0(format->text, "1") != 0)
        return diagnostics_error(diagnostics, format->where, "this Situ reads only format 1");
    return node_text(diagnostics, node_get(file, "model"), "'model'") &&
           node_text(diagnostics, node_get(file, "process"), "'process'") &&
           (!step || node_text(diagnostics, step, "'step'")) &&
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

static void print_line(const char *label, const char *text) {
    g_autoptr(GString) line = g_string_new(NULL);
    excerpt_append_text(line, text);
    printf("%-4s  %s\n", label, line->str);
}

static bool try_and_print(const Subject *subject, const Example *example) {
    g_autoptr(GString) failures = g_string_new(NULL);
    example_try(subject, example, failures);
    print_line(failures->len ? "FAIL" : "pass", example->name);
    for (char *rest = failures->str, *line; (line = strsep(&rest, "\n"));)
        if (*line)
            print_line("      ", line);
    return !failures->len;
}

static void print_unfired(const Subject *subject) {
    const Executor *executor = subject->executor;
    bool any = false;
    for (uint32_t rule = 0; rule < executor->rule_count; rule++) {
        if (subject->fired[rule])
            continue;
        if (!any)
            puts("no example fired:");
        print_line("", executor->rules[rule]);
        any = true;
    }
    if (!any)
        puts("every rule fired");
}

static bool run_examples(Model *model, const Node *file) {
    const Node *list = node_get(file, "examples");
    Subject subject = find_subject(model, file);
    if (!subject.executor || !example_read_tolerance(model->diagnostics, file, &subject.tolerance))
        return false;
    Example *examples = ARENA_NEW(model->arena, Example, list->count);
    for (uint32_t i = 0; i < list->count; i++)
        example_read(&subject, list->items[i], i, &examples[i]);
    if (diagnostics_error_count(model->diagnostics))
        return false;
    uint32_t passed = 0;
    for (uint32_t i = 0; i < list->count; i++)
        passed += try_and_print(&subject, &examples[i]);
    printf("%u passed, %u failed\n", passed, list->count - passed);
    print_unfired(&subject);
    return passed == list->count;
}

static int test_file(Worker *worker, void *path) {
    Arena *arena = arena_new();
    Archive *archive = archive_new(NULL);
    Loaded loaded = {archive, diagnostics_new(archive), NULL};
    const Node *file =
        node_read(arena, archive, loaded.diagnostics, archive_resolve(archive, NULL, path), (Location){0});
    bool passed = false;
    if (file && check_file(loaded.diagnostics, file)) {
        const Node *model = node_get(file, "model");
        diagnostics_free(loaded.diagnostics);
        loaded = loading_load(worker_host(worker), archive,
                              (LoadOptions){.file = archive_resolve(archive, model->where.file, model->text)});
        passed = loaded.model && run_examples(loaded.model, file);
    }
    fflush(stdout); /* before the messages */
    bool bad = diagnostics_error_count(loaded.diagnostics) > 0;
    host_report(command_host(), loaded.diagnostics);
    loading_free(&loaded);
    arena_free(arena);
    return command_flush_output(bad ? STATUS_BAD_INPUT : passed ? STATUS_DONE : STATUS_FAILED);
}

static ExitStatus test(const Command *command, char **words) {
    ExitStatus status;
    if (!command_parse(command, words, NULL, &status))
        return status;
    return supervise(test_file, words[0]);
}

const Command test_command = {
    .name = "test",
    .operands = "FILE",
    .summary = "Try a process's rules on examples, without running the model",
    .details =
        "FILE names the 'model' and the 'process', and lists 'examples', each with 'given', 'calls', 'expect' and "
        "'fires' or 'not_fires'.",
    .least = 1,
    .most = 1,
    .run = test,
};
