/* Binds a step's ports to a query, and runs it. */
#ifndef EXECUTORS_SQL_BIND_H
#define EXECUTORS_SQL_BIND_H

#include "model/lower/executor.h"

/* It ends with NULL. */
extern const char *const SQL_KEYS[];

/* It lives as long as the model. NULL after reporting. */
Executor *bind_sql(const Binding *binding);
Outcome run_sql(const Executor *executor, Activation *activation);

#endif
