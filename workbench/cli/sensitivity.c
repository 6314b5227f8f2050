/* situ sensitivity */
#include "workbench/cli/analysis.h"

static ExitStatus sensitivity(const Command *command, char **words) {
    return analysis_command_run(command, words,
                                (AnalysisHelp){.method = "Give the indices of sobol (the default), or screen by morris",
                                               .runs = "Make at most this many runs, and at least half as many"});
}

const Command sensitivity_command = {
    .name = "sensitivity",
    .operands = "MODEL",
    .summary = "Find which uncertain constants the results depend on",
    .details =
        "The factors are the drawn constants and those under 'vary'. The same command goes on after an interruption.\n"
        "Under mpirun or Slurm each copy runs its share into a shard, and the next plain sensitivity gathers them.",
    .least = 1,
    .most = 1,
    .run = sensitivity,
};
