#include "engine/study/options.h"

#include <sched.h>

uint32_t study_default_jobs(void) {
    cpu_set_t allowed;
    bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    return MIN(is_known ? (uint32_t)CPU_COUNT(&allowed) : g_get_num_processors(), STUDY_MOST_JOBS);
}
