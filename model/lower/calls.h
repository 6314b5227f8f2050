/* The formulas inside rules' calls, such as `(value-of ?well "mean(head, 30d)")`. Besides the usual functions,
 * `ago(FORMULA, LAG)` takes any formula of resources, which serves `moment`. */
#ifndef MODEL_LOWER_CALLS_H
#define MODEL_LOWER_CALLS_H

#include "model/lower/executor.h"

typedef struct Call Call;

typedef enum {
    REACH_OBJECT,   /* it is evaluated at `object` alone */
    REACH_CHILDREN, /* at any child of `object` */
    REACH_ANYWHERE, /* at any object; `object` is NULL */
} Reach;

/* Declares, during bind_rules(), that this process may evaluate `formula`, a scalar that outlives the model. Windows
 * and lags are then kept wherever it could be evaluated. It is an error if it makes sense nowhere within its reach, or,
 * with `is_condition`, is not a flag. Repeating a formula's pointer and its reach is cheap, and gives the same call. */
Call *call_declare(const Binding *binding, const Node *formula, bool is_condition, Reach reach, TreeObject *object);

/* The call's probe at an object, for activation_evaluate(). Any thread may ask. On NULL, `*why` is a cause to g_free().
 */
const Probe *call_probe(Call *call, uint32_t object, char **why);
/* The resources that a call may read. */
Ids call_reads(Call *call);

#endif
