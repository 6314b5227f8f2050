/* The functions of the past: prev, ago and the windows. */
#ifndef MODEL_FORMULA_PAST_H
#define MODEL_FORMULA_PAST_H

#include "model/formula/context.h"

Builtin function_prev, function_ago, function_window;
enum { WINDOW_MEAN, WINDOW_TOTAL, WINDOW_LOWEST, WINDOW_HIGHEST, WINDOW_SHARE, WINDOW_PERCENTILE };
bool syntax_is_window(const Syntax *syntax);
bool syntax_reads_past(const Syntax *syntax);
/* The argument that gives a window's length, or NULL. */
static inline const Syntax *window_length_argument(const Syntax *call) {
    uint32_t place = call->function->code == WINDOW_PERCENTILE ? 2 : 1;
    return place < call->count ? call->arguments[place] : NULL;
}
/* False, after reporting, if the call's length is no period. */
bool formula_window_length(const Scope *scope, const Syntax *call, Duration *length);
bool formula_lag_length(const Scope *scope, const Syntax *call, Duration *length);
/* An argument that shapes the plan, and so must be a constant. */
const Term *formula_constant_argument(const Scope *scope, const Syntax *syntax, const char *what);

#endif
