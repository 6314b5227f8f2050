/* Reads from the environment how mpirun, srun or a Slurm job array has started this copy of the program. */
#ifndef WORKBENCH_WORKERS_LAUNCHER_H
#define WORKBENCH_WORKERS_LAUNCHER_H

#include "engine/study/options.h"

typedef struct {
    Share share;
    bool fails_as_one; /* the launcher kills all copies when one ends with a status other than 0 */
    bool is_spare;     /* another copy does the work */
    uint32_t cores;    /* that this copy may use */
} Launch;

/* With `alone`, there is no share whatever the environment says. False after reporting a malformed variable. */
bool launcher_read(bool alone, Launch *launch);
/* For work that copies cannot share: the first rank does it with the cores that it has. Each task of a job array does
 * its own. */
bool launcher_read_for_one(bool alone, Launch *launch);

#endif
