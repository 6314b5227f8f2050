/* Plain formulas of stocks, such as a level from a volume. No process runs at `end`, where a stock takes its last
 * amount, so the run works these out once more for the criteria that read them. */
#ifndef MODEL_LOWER_STOCK_FORMULAS_H
#define MODEL_LOWER_STOCK_FORMULAS_H

#include "model/formula/context.h"

StockFollower stock_formulas_follow;

#endif
