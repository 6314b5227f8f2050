/* The root's keys `time` and `seed`. They take formulas, and formulas may need them, so each is read on first use. */
#ifndef MODEL_FORMULA_ROOT_KEYS_H
#define MODEL_FORMULA_ROOT_KEYS_H

#include "model/model.h"

/* It ends with NULL. */
extern const char *const TIME_KEYS[];

/* `object` is any object of the tree. */
void root_read_time(Model *model, TreeObject *object);
void root_read_seed(Model *model, TreeObject *object);

#endif
