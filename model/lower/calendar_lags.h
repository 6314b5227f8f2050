/* Refusing an `ago` in months or years whose value a stock adds up, since that loses or doubles days. */
#ifndef MODEL_LOWER_CALENDAR_LAGS_H
#define MODEL_LOWER_CALENDAR_LAGS_H

#include "model/model.h"

void calendar_lags_check(Model *model);

#endif
