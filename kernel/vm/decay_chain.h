/* Bateman's equations for a chain of first-order decay, which may branch and join. */
#ifndef KERNEL_VM_DECAY_CHAIN_H
#define KERNEL_VM_DECAY_CHAIN_H

#include "kernel/vm/machine.h"

enum { CHAIN_MOST_MEMBERS = 64, CHAIN_MOST_LINKS = 255 };
/* What is asked of the chain's last member: how much of it is left after the time, or has decayed by then. The
 * third is the mean of the second over that time, which is what decays of an amount that comes in at an even pace. */
typedef enum { CHAIN_LEFT, CHAIN_DECAYED, CHAIN_MEAN_DECAYED } ChainResult;

static inline Operand chain_operand(ChainResult result, uint32_t members, uint32_t links) {
    return (Operand){.index = (uint32_t)result << 16 | links << 8 | members};
}

/* Its arguments are a length of time; each member's rate of loss, parents first; for each link the parent's place, the
 * daughter's, and the rate at which the one makes the other; and each member's amount at the beginning. */
Service service_chain;

#endif
