/* situ test */
#include <string.h>

#include "base/excerpt.h"
#include "engine/example_file.h"
#include "workbench/cli/command.h"
#include "workbench/workers/supervisor.h"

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

static bool run_examples(const ExampleFile *file) {
    uint32_t passed = 0;
    for (uint32_t i = 0; i < file->count; i++)
        passed += try_and_print(&file->subject, &file->examples[i]);
    printf("%u passed, %u failed\n", passed, file->count - passed);
    print_unfired(&file->subject);
    return passed == file->count;
}

static int test_file(Worker *worker, void *path) {
    ExampleFile file;
    bool passed = example_file_open(worker_host(worker), path, &file) && run_examples(&file);
    fflush(stdout); /* before the messages */
    bool bad = diagnostics_error_count(file.loaded.diagnostics) > 0;
    host_report(command_host(), file.loaded.diagnostics);
    example_file_close(&file);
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
