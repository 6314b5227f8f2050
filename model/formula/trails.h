/* The trails that keep a resource's past for the formulas that read it. */
#ifndef MODEL_FORMULA_TRAILS_H
#define MODEL_FORMULA_TRAILS_H

#include "model/formula/context.h"

/* The resource's trail with this key, which is added if it is new. */
uint32_t trail_share(Model *model, Trail trail);
/* A term that reads the trail through a service. `argument` may be NULL. */
const Term *trail_read(Model *model, ServiceId service, Trail trail, TermType sort, const Term *argument);
/* Has an on-demand resource worked out whenever it lapses, so that its past has no holes. */
void trail_keep_up(const FormulaContext *work, Resource *resource);
/* These note that the formula reads the resource's past. The second is false after reporting that it has none. */
void trail_note_read(const Scope *scope, const Variable *named);
bool trail_note_lag(const Scope *scope, const Syntax *syntax, const Variable *named);
/* The resource as it was `scope->lag` ago. */
const Term *formula_lagged(const Scope *scope, const Syntax *syntax, Variable *named);

/* Has the trail serve each period, if the formula is that of a criterion with `per`. With `closes`, the value that is
 * written at a period's end belongs to that period. */
Trail trail_for_periods(const Scope *scope, Trail trail, bool closes);
/* In such a criterion, the value of a resource at the end of each period. `last` is that at the end of the run. */
const Term *formula_at_period_end(const Scope *scope, const Syntax *syntax, const Term *last, bool closes);

#endif
