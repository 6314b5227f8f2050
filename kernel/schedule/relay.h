/* Passing word downstream. A list in the plan names whoever hears of an event directly, and relays for those further
 * on. So the lists of a chain stay short, and word that comes from many places goes down it once. */
#ifndef KERNEL_SCHEDULE_RELAY_H
#define KERNEL_SCHEDULE_RELAY_H

#include "kernel/memory.h"
#include "kernel/plan.h"

typedef struct {
    uint64_t *news; /* by relay: the last that it passed on */
    LIST(uint32_t) waiting;
} Relays;

typedef void Hearer(void *context, uint32_t id);

Relays relays_new(const Plan *plan);
void relays_free(Relays *relays);
/* Calls `hear` for each entry that is no relay, in the list and beyond its relays. A relay passes on each `news` once,
 * and the first must not be 0. */
void relays_pass(Relays *relays, const Plan *plan, Ids list, uint64_t news, Hearer *hear, void *context);

#endif
