#include "kernel/schedule/relay.h"

#include <stdlib.h>

Relays relays_new(const Plan *plan) { return (Relays){.news = memory_new(plan->relay_count, sizeof(uint64_t))}; }

void relays_free(Relays *relays) {
    free(relays->news);
    free(relays->waiting.items);
}

void relays_pass(Relays *relays, const Plan *plan, Ids list, uint64_t news, Hearer *hear, void *context) {
    for (;; list = plan->relays[relays->waiting.items[--relays->waiting.count]]) {
        for (uint32_t i = 0; i < list.count; i++) {
            uint32_t id = list.items[i] & ~PLAN_RELAY;
            if (id == list.items[i]) {
                hear(context, id);
            } else if (relays->news[id] != news) {
                relays->news[id] = news;
                LIST_ADD(relays->waiting) = id;
            }
        }
        if (!relays->waiting.count)
            return;
    }
}
