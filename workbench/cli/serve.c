/* `situ serve`: the workbench in the browser. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "workbench/serve/server.h"

static ExitStatus serve(const Command *command, char **words) {
    g_autofree char *port_text = NULL;
    gboolean no_browser = false;
    const GOptionEntry entries[] = {
        {"port", 0, 0, G_OPTION_ARG_FILENAME, &port_text, "Listen on this port; 0 takes any that is free", "N"},
        {"no-browser", 0, 0, G_OPTION_ARG_NONE, &no_browser, "Only print the address", NULL},
        G_OPTION_ENTRY_NULL,
    };
    ExitStatus status;
    uint64_t port = 0;
    if (!command_parse(command, words, entries, &status))
        return status;
    if (port_text && !command_parse_integer("--port", port_text, 0, UINT16_MAX, &port))
        return STATUS_BAD_INPUT;
    const char *given = words[0] ? words[0] : ".";
    bool is_folder = g_file_test(given, G_FILE_TEST_IS_DIR);
    g_autofree char *folder = is_folder ? g_strdup(given) : g_path_get_dirname(given);
    g_autofree char *model = is_folder ? NULL : g_path_get_basename(given);
    if (access(given, R_OK) != 0 || chdir(folder) != 0)
        return command_fail(STATUS_BAD_INPUT, "cannot open %s: %s", given, g_strerror(errno));
    return server_run((ServerOptions){model, port_text ? (int)port : -1, !no_browser});
}

const Command serve_command = {
    .name = "serve",
    .operands = "[MODEL]",
    .summary = "Open the workbench in the browser, to build, run and question a model",
    .details = "It reads and writes only in the model's folder. MODEL may also be a folder, and is the current one if\n"
               "it is left out. The address goes to standard output, and works on this machine alone.",
    .most = 1,
    .run = serve,
};
