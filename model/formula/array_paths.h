/* Paths from outside a loaded model, which may name a whole array. */
#ifndef MODEL_FORMULA_ARRAY_PATHS_H
#define MODEL_FORMULA_ARRAY_PATHS_H

#include "model/model.h"

/* The ids, as uint32_t, of the resource at a full path, or of all the elements of the array there. It follows aliases,
 * and is empty if there is neither. */
GArray *array_paths_find(const Model *model, const char *path);
/* Why the path names no single resource, if that is a matter of an array or of brackets; otherwise NULL. Free it with
 * g_free(). */
char *array_paths_fault(const Model *model, const char *path);

#endif
