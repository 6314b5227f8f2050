/* The `situ` command. It never calls setlocale(), so numbers are read and written one way everywhere. */
#include <signal.h>
#include <string.h>

#include "base/version.h"
#include "base/words.h"
#include "workbench/cli/command.h"

/* In the order of `situ --help`. Each is `const Command NAME_command`, in a file NAME.c. */
// clang-format off
#define COMMANDS(X) \
    X(new) \
    X(serve) \
    X(check) \
    X(run) \
    X(resume) \
    X(explain) \
    X(test) \
    X(compare) \
    X(fit) \
    X(sample) \
    X(sensitivity) \
    X(optimize) \
    X(export) \
    X(budget) \
    X(report) \
    X(graph) \
    X(runs) \
    X(publish)
// clang-format on

#define DECLARE(name) extern const Command name##_command;
#define ADDRESS(name) &name##_command,
COMMANDS(DECLARE)
static const Command *const commands[] = {COMMANDS(ADDRESS)};

static void print_usage(FILE *stream) {
    fputs("usage: situ COMMAND [ARGUMENT...]\n\n"
          "Situ models mines, plants, ponds, rivers and towns.\n\ncommands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(stream, "  %-11s  %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'situ COMMAND --help' gives a command's options, and 'situ --version' the version.\n"
          "Exit status: 0 done, 1 failed, 2 a bad model, file or command line, 3 paused, 130 interrupted.\n",
          stream);
}

static ExitStatus perform(const char *name, char **words) {
    const char *names[G_N_ELEMENTS(commands)];
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        names[i] = commands[i]->name;
        if (strcmp(name, names[i]) == 0)
            return commands[i]->run(commands[i], words);
    }
    const char *nearest = words_nearest(name, names, G_N_ELEMENTS(names));
    if (nearest)
        return command_fail(STATUS_BAD_INPUT, "there is no command '%s': did you mean '%s'?", name, nearest);
    return command_fail(STATUS_BAD_INPUT, "there is no command '%s': see 'situ --help'", name);
}

static ExitStatus dispatch(char **words) {
    if (!words[0]) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("situ " SITU_VERSION);
        return STATUS_DONE;
    }
    if (!g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, words[0]))
        return perform(words[0], words + 1);
    if (words[1])
        return perform(words[1], (char *[]){"--help", NULL});
    print_usage(stdout);
    return STATUS_DONE;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); /* a limit on the size of files is then reported like a full disk */
    return command_flush_output(dispatch(argc ? argv + 1 : argv));
}
