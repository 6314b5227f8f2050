/* The findings of `optimize --front`. */
#ifndef ENGINE_ANALYSIS_FRONT_TABLE_H
#define ENGINE_ANALYSIS_FRONT_TABLE_H

#include "engine/analysis/findings.h"
#include "engine/search/front.h"
#include "engine/study/statistics.h"

/* A row for each design, numbered from 1. `details` gets the `columns` and the `aims`. */
void front_table_add(Findings *findings, const TrialSpace *space, const Front *front);
/* A remark, with the verdicts of the first `count` designs on fresh replicates. */
void front_table_add_verdicts(Findings *findings, const Front *front, const LimitVerdict *verdicts, guint count,
                              uint32_t replicates);

#endif
