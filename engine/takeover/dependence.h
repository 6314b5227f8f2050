/* Which resources are worked out from which, over any length of time. */
#ifndef ENGINE_TAKEOVER_DEPENDENCE_H
#define ENGINE_TAKEOVER_DEPENDENCE_H

#include "model/lower/influence.h"

/* `marks` is by resource. Marks all that lies in this direction from a resource that is marked. */
void dependence_spread(const Plan *plan, bool *marks, Direction direction);

#endif
