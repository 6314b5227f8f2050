/* Finding the cycles that are sure to close. Processes that read each other but are never due together are no cycle,
 * so where the graph has a loop it is searched again at the times at which its clocks tick. The rest is left to the
 * run. */
#ifndef MODEL_LOWER_CYCLES_H
#define MODEL_LOWER_CYCLES_H

#include "model/model.h"

/* Of a timed process. */
bool process_is_surely_due(const Model *model, const Process *process, Time time);
void cycles_check(Model *model);

#endif
