/* The workbench's server. Its project is the current directory. */
#ifndef WORKBENCH_SERVE_SERVER_H
#define WORKBENCH_SERVE_SERVER_H

#include "workbench/cli/command.h"

typedef struct {
    const char *model; /* the file to open first, or NULL */
    int port;          /* 0 takes any that is free, and -1 the project's usual one if that is free */
    bool opens_browser;
} ServerOptions;

/* Prints the address, and serves until Ctrl-C or SIGTERM. */
ExitStatus server_run(ServerOptions options);

#endif
