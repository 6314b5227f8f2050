/* What a rule's conditions claim of the inputs, for telling that they can never hold, alone or with another rule's.
 * An input may have any value of its type and range, even if it is a constant. */
#ifndef EXPERT_PREMISES_H
#define EXPERT_PREMISES_H

#include "expert/clips/engine.h"
#include "expert/effects.h"

typedef struct Premises Premises;

/* It lives in the arena. The wiring's relations must be filled in. */
Premises *premises_new(Arena *arena, Effects *effects, const Wiring *wiring);

/* Each of these is true only if it is sure. */
bool premises_call_never_holds(Premises *premises, const Form *call);
bool premises_rule_never_holds(Premises *premises, uint32_t rule);
bool premises_exclude(Premises *premises, uint32_t rule, uint32_t other);

#endif
