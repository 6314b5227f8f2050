/* The outputs are the goal. A rule from which no chain of rules leads to one gives only side results, and is muted
 * where something that it reads cannot be had. */
#ifndef EXPERT_GOALS_H
#define EXPERT_GOALS_H

#include "expert/effects.h"

/* By rule, whether it may lead to one of these outputs, which NULL ends. It lives as long as the effects. */
const bool *goals_find_leading(Effects *effects, const char *const *outputs);
/* Whether some rules read this input, and none of them leads to an output. */
bool goals_is_side_input(const Effects *effects, const bool *leading, const char *input);

/* Mutes a rule, and those that would take the lack of its conclusions for knowledge. */
void goals_mute_rule(const Effects *effects, const bool *leading, uint32_t rule, bool *muted);
/* Likewise for all the rules that read a relation. */
void goals_mute_readers(const Effects *effects, const bool *leading, uint32_t relation, bool *muted);

#endif
