/* situ fit */
#include "workbench/cli/analysis.h"

static ExitStatus fit(const Command *command, char **words) {
    return analysis_command_run(command, words, (AnalysisHelp){0});
}

const Command fit_command = {
    .name = "fit",
    .operands = "MODEL",
    .summary = "Find the values of 'vary' that match the observations best",
    .details = "It adds the best run to the store. The same command goes on after an interruption.",
    .least = 1,
    .most = 1,
    .run = fit,
};
