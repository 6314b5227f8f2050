/* situ sample */
#include "workbench/cli/analysis.h"

static ExitStatus sample(const Command *command, char **words) {
    return analysis_command_run(command, words,
                                (AnalysisHelp){.replicates = "Run the situation this often (default: 1000)",
                                               .method = "Take a latin hypercube (the default), or random replicates"});
}

const Command sample_command = {
    .name = "sample",
    .operands = "MODEL",
    .summary = "Find how each criterion of one situation is distributed",
    .details = "The same command goes on after an interruption.\n"
               "Under mpirun or Slurm each copy runs its share into a shard, and the next plain sample gathers them.",
    .least = 1,
    .most = 1,
    .run = sample,
};
