/* What must always hold in a run. Only the sanitized build checks it; any other compiles the checks and drops them. */
#ifndef KERNEL_INVARIANTS_H
#define KERNEL_INVARIANTS_H

#include "kernel/state.h"

#ifdef __SANITIZE_ADDRESS__
enum { CHECKS_INVARIANTS = 1 };
#else
enum { CHECKS_INVARIANTS = 0 };
#endif

/* Each aborts if it finds a fault, with a message that names the model time. */
void invariants_before_instant(const Run *run, Time now);
void invariants_after_instant(const Run *run);
void invariants_after_stop(const Run *run, Program program);

#endif
