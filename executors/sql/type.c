#include "executors/sql/type.h"

#include "executors/sql/bind.h"

static bool same_query(const Step *old, const Step *step) { return g_str_equal(old->origin, step->origin); }

const ExecutorType SQL_EXECUTOR = {
    .key = "sql",
    .noun = "query",
    .origin_key = "query",
    .may_pull = true,
    .reads_clock = true,
    .bind = bind_sql,
    .run = run_sql,
    .same_as = same_query,
};
