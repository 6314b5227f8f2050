/* What the commands of the analyses share: their options, their workers and their output. */
#ifndef WORKBENCH_CLI_ANALYSIS_H
#define WORKBENCH_CLI_ANALYSIS_H

#include "workbench/cli/command.h"

/* The help of the options that not every analysis takes, or takes in one sense. NULL leaves an option out. */
typedef struct {
    const char *replicates, *method, *runs, *front;
} AnalysisHelp;

/* The whole of a command that is named like its kind of analysis. */
ExitStatus analysis_command_run(const Command *command, char **words, AnalysisHelp help);

#endif
