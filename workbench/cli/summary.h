/* The few lines on standard error with which every run ends. */
#ifndef WORKBENCH_CLI_SUMMARY_H
#define WORKBENCH_CLI_SUMMARY_H

#include "engine/replay.h"

/* Says where the run stands, which rules never fired, and the command that goes on from here. */
void summary_print(const Replay *replay, double seconds);

#endif
