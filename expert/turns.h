/* CLIPS works a left side out as facts come, a pattern at a time, whatever the conditions before it. A call that may
 * start a producer must not be made so early. So its rule first waits for a hidden fact, which a hidden rule asserts
 * when the rule's turn to fire has come and its first conditions hold. */
#ifndef EXPERT_TURNS_H
#define EXPERT_TURNS_H

#include "expert/outline.h"

/* Fills in the outline's `turn_rules` and `turn_calls`, once all files have been added. */
void turns_survey(Outline *outline);

#endif
