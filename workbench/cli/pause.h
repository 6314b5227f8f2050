/* Asks at the terminal for the value that a paused run lacks. */
#ifndef WORKBENCH_CLI_PAUSE_H
#define WORKBENCH_CLI_PAUSE_H

#include "engine/replay.h"

typedef struct {
    char *path; /* of an override; NULL for an answer */
    char *value;
} Reply;

/* For a run that has paused, or whose rules have failed: asks until the reply is sound. Free its texts with g_free().
 * False if there is no terminal or nothing to ask, or if the user leaves. */
bool pause_ask(const Replay *replay, Reply *reply);

#endif
