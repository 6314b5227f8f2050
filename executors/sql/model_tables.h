/* The source `model`: the plan and the past of a run as SQL tables, filled when a query first needs them. */
#ifndef EXECUTORS_SQL_MODEL_TABLES_H
#define EXECUTORS_SQL_MODEL_TABLES_H

#include "model/model.h"

/* Brings the tables that the query may read up to this instant. On false, `*why` is a cause to g_free(). */
bool model_tables_update(const Activation *activation, const char *query, char **why);

#endif
