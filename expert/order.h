/* The order of firing: by salience; then a rule with `not`, `forall`, `exists` or a fact query after the rules that
 * could lead to what it tests; then by name. It is worked out at load, and the order in the files plays no part. */
#ifndef EXPERT_ORDER_H
#define EXPERT_ORDER_H

#include "expert/clips/engine.h"
#include "expert/effects.h"

typedef struct Waits Waits;

/* Which rules wait for which, whatever the ports. It lives in the arena, and keeps `saliences`, which is by rule. */
Waits *order_find_waits(Arena *arena, Effects *effects, const int *saliences);
/* The ports show which rules exclude each other, and so need not wait. The result lives as long as the waits. */
const FiringOrder *order_settle(Waits *waits, const Wiring *wiring);

#endif
