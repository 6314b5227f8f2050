/* Under `mpirun -pmi-port`, MPICH tells a copy its rank and their number only when it is asked. */
#ifndef WORKBENCH_WORKERS_PMI_H
#define WORKBENCH_WORKERS_PMI_H

#include "engine/study/options.h"

/* `address` and `id` are those of PMI_PORT and PMI_ID. False if the launcher gives no sound answer. */
bool pmi_ask(const char *address, uint64_t id, Share *share);

#endif
