/* Gathers the adaptive stocks, the formulas that they move and the conditions that watch them into the plan's systems.
 */
#ifndef MODEL_LOWER_SYSTEMS_H
#define MODEL_LOWER_SYSTEMS_H

#include "model/model.h"

/* By condition: whether it is tested at crossings, and so between all ticks. NULL if none is. To g_free(). */
bool *systems_find_watchers(Model *model);
/* Fills `moves`, by resource, with the bits of movement.h. Gives the processes of the formulas that move, each after
 * its inputs. */
GArray *systems_find_moving(Model *model, uint8_t *moves);
/* After the rates have their conditions. `samples` are those that solved_flows_check() gave. */
void systems_build(Model *model, const GArray *samples);

#endif
