/* The root's `charts`. They bear on no result: a load only checks them, and has their resources recorded. */
#ifndef MODEL_LOWER_CHARTS_H
#define MODEL_LOWER_CHARTS_H

#include "model/model.h"

typedef struct Charts {
    const char *json;      /* an array of ChartSpec: see workbench/page/plots.js */
    GPtrArray *patterns;   /* of all that they show, as for `record` */
    GHashTable *fan_paths; /* the set of the resources whose spread across replicates they show */
    GPtrArray *readers;    /* between the two calls below */
} Charts;

/* Fills the model's `charts`, if it has any. It must come before the steps are compiled, which go by what is recorded.
 */
void charts_read(Model *model);
/* Gives them their JSON, once the criteria are compiled. */
void charts_finish(Model *model);

#endif
