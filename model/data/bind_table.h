/* One of the `tables` of a model, as a function. Objects of one type pass the same nodes, and get the same work
 * done once. */
#ifndef MODEL_DATA_BIND_TABLE_H
#define MODEL_DATA_BIND_TABLE_H

#include "kernel/surface.h"
#include "model/model.h"

/* It ends with NULL. */
extern const char *const TABLE_KEYS[];

/* An axis of words has only its `count` here. Each call matches the words to those of its own argument. */
typedef struct {
    Surface surface;
    const char *const *words[2]; /* of the rows and of the columns, as the file spells them; or NULL */
    const Unit *units[2];        /* of axes of numbers */
    const Unit *unit;            /* of the values */
} BoundSurface;

typedef struct {
    Curve curve;
    const Unit *x_unit, *y_unit;
    const BoundSurface *surface; /* in place of the curve and `x_unit`, if it is more than a curve; or NULL */
} BoundTable;

/* It lives as long as the model. NULL after reporting. */
const BoundTable *bind_table(Model *model, TreeObject *object, const Member *table);

#endif
