/* The budgets of a run's stocks: what each term of each rate added or took away. It repeats the run, so it needs no
 * recorded rows. */
#ifndef ENGINE_BUDGET_LEDGER_H
#define ENGINE_BUDGET_LEDGER_H

#include "engine/budget/account.h"
#include "engine/host.h"

enum { LEDGER_MOST_BALANCES = 5000000 }; /* stocks times periods */

typedef struct {
    StoredRun run;
    const Account *accounts; /* in path order */
    uint32_t account_count;
} Ledger;

typedef struct {
    int64_t run;                 /* 0 for the latest */
    const char *const *patterns; /* each must match a stock; NULL or empty for all stocks, if there are any */
    Duration period;             /* counted from the run's start; zero for one balance over the whole run */
} LedgerRequest;

/* The ledger lives in the arena. What goes wrong is told to the host. */
situ_status ledger_compute(Store *store, const EngineHost *host, LedgerRequest request, Arena *arena, Ledger *ledger);

#endif
