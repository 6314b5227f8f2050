/* situ optimize */
#include "workbench/cli/analysis.h"

static ExitStatus optimize(const Command *command, char **words) {
    return analysis_command_run(command, words,
                                (AnalysisHelp){.replicates = "Run each design this often (default: 1)",
                                               .front = "List the designs that no other beats on every criterion"});
}

const Command optimize_command = {
    .name = "optimize",
    .operands = "MODEL",
    .summary = "Find the values of 'vary', and the choices, that do best within the limits",
    .details = "It adds the best run to the store. The same command goes on after an interruption.\n"
               "The exit status is 1 if no design is within the limits.",
    .least = 1,
    .most = 1,
    .run = optimize,
};
