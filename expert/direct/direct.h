/* Runs, without CLIPS, the rule sets that need no search: no fact is retracted, none has more than one field, and each
 * pattern meets one fact at most. So a variable is one slot, and a rule is a line of conditions that it passes in turn.
 *
 * CLIPS is the reference. An attempt gives the report that CLIPS would give, or else it gives up. It does so at any
 * error, and wherever CLIPS would have to choose an order. It makes the calls that CLIPS makes, in their order, though
 * it does not always repeat one. So CLIPS can begin the attempt again, as it does when a call has had to wait. */
#ifndef EXPERT_DIRECT_DIRECT_H
#define EXPERT_DIRECT_DIRECT_H

#include "expert/attempt.h"

typedef struct DirectRules DirectRules;
typedef struct DirectEngine DirectEngine;

/* CLIPS must have accepted the rules. `saliences` is by rule. It lives in the arena; NULL if the rules need CLIPS. */
const DirectRules *direct_compile(Arena *arena, const Wiring *wiring, const int *saliences);

/* It serves any rules, one attempt at a time. */
DirectEngine *direct_engine_new(void);
void direct_engine_free(DirectEngine *engine);
/* NULL if it gives up. The report lasts until the engine's next attempt. It has no remarks, and its `work` is that of
 * the calls alone. */
const RuleReport *direct_attempt(DirectEngine *engine, const RuleAttempt *attempt);

#endif
