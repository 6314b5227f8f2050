#include "kernel/plan.h"

const ResourceDetails NO_RESOURCE_DETAILS = {.lasts = {TIME_NEVER, 0}};

uint32_t plan_find_resource(const Plan *plan, const char *path) {
    uint32_t low = 0, high = plan->named_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        uint32_t id = plan->by_path ? plan->by_path[middle] : middle;
        int order = path_compare(plan->resources[id].path, path);
        if (order == 0)
            return id;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_ID;
}
