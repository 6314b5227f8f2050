/* situ new: copies an example. */
#include <string.h>

#include "base/examples.h"
#include "base/words.h"
#include "workbench/cli/command.h"

#define DEFAULT_EXAMPLE "complex"

static bool has_example(GPtrArray *examples, const char *name) {
    return g_ptr_array_find_with_equal_func(examples, name, g_str_equal, NULL);
}

static ExitStatus refuse_example(const GPtrArray *examples, const char *name) {
    const char *nearest = words_nearest(name, (const char *const *)examples->pdata, examples->len);
    if (nearest)
        return command_fail(STATUS_BAD_INPUT, "there is no example '%s': did you mean '%s'?", name, nearest);
    return command_fail(STATUS_BAD_INPUT, "there is no example '%s': 'situ new' lists them", name);
}

static void print_examples(const GPtrArray *examples) {
    for (guint i = 0; i < examples->len; i++) {
        g_autofree char *readme = examples_readme(examples->pdata[i]);
        const char *title = readme + strspn(readme, "# ");
        printf("%-10s  %.*s\n", (const char *)examples->pdata[i], (int)strcspn(title, "\n"), title);
    }
}

static ExitStatus copy_example(const char *example, const char *folder) {
    if (!examples_may_copy_to(folder))
        return command_fail(STATUS_BAD_INPUT, "%s is there already, and is left as it is: choose another name", folder);
    g_autoptr(GError) error = NULL;
    if (!examples_copy(example, folder, &error))
        return command_fail(STATUS_FAILED, "%s", error->message);
    g_autofree char *readme = g_build_filename(folder, "README.md", NULL);
    fprintf(stderr, "copied the example '%s'; %s says how to run it\n", example, readme);
    return STATUS_DONE;
}

static ExitStatus start_project(const Command *command, char **words) {
    g_autofree char *from = NULL;
    const GOptionEntry options[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from,
         "The example (default: the one called NAME, or " DEFAULT_EXAMPLE ")", "EXAMPLE"},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status;
    if (!command_parse(command, words, options, &status))
        return status;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) examples = examples_list(&error);
    if (!examples)
        return command_fail(STATUS_FAILED, "the examples are not installed: %s", error->message);
    if (from && !has_example(examples, from))
        return refuse_example(examples, from);
    if (!words[0] && !from) {
        print_examples(examples);
        return STATUS_DONE;
    }
    const char *folder = words[0] ? words[0] : from;
    g_autofree char *name = g_path_get_basename(folder);
    const char *namesake = has_example(examples, name) ? name : DEFAULT_EXAMPLE;
    return copy_example(from ? from : namesake, folder);
}

const Command new_command = {
    .name = "new",
    .operands = "[NAME]",
    .summary = "Copy an example into a new folder, as a starting point",
    .details = "With no NAME it lists the examples. A folder that holds anything is never written to.",
    .least = 0,
    .most = 1,
    .run = start_project,
};
