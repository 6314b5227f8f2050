/* What the page is told of a run: the type RunAccount of page/run.js. */
#ifndef WORKBENCH_SERVE_RUN_ACCOUNT_H
#define WORKBENCH_SERVE_RUN_ACCOUNT_H

#include "workbench/serve/runs.h"

/* NULL after saying that the run's store cannot be read. */
json_t *run_account(PageCall *call, situ_run *run);

#endif
