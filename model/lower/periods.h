/* Resources that sum up a period, such as `{every: 1yr, formula: mean(c)}`. Each row comes at the end of its period,
 * so a criterion reads them through trails that look back, and the run closes their last period for it. */
#ifndef MODEL_LOWER_PERIODS_H
#define MODEL_LOWER_PERIODS_H

#include "model/formula/context.h"

PeriodJudge periods_judge;

#endif
