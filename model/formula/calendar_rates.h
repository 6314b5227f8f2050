/* Rates per month or year. In a unit these have their mean length, so `100 mm/mo` does not come to 100 mm in February.
 * A rate from data, or one that is worked out from a rate in other units, is a true rate and adds up rightly. */
#ifndef MODEL_FORMULA_CALENDAR_RATES_H
#define MODEL_FORMULA_CALENDAR_RATES_H

#include "model/formula/context.h"

/* False after reporting a rate per mean month or year that is added up over calendar periods. */
bool formula_adds_up(const Scope *scope, const Syntax *rate, Duration period);

#endif
