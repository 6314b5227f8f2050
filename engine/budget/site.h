/* The budget of a run's site: one account for water and one for each substance, over all the library's parts. What
 * links carry from part to part is no term of it, so the residual shows whatever a link has lost. */
#ifndef ENGINE_BUDGET_SITE_H
#define ENGINE_BUDGET_SITE_H

#include "engine/budget/ledger.h"

/* As ledger_compute(), without patterns. A model that has no such parts has no accounts. */
situ_status site_compute(Store *store, const EngineHost *host, LedgerRequest request, Arena *arena, Ledger *ledger);

#endif
