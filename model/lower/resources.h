/* The plan's objects and resources: what supplies each, how long its values last, and its range. */
#ifndef MODEL_LOWER_RESOURCES_H
#define MODEL_LOWER_RESOURCES_H

#include "model/model.h"

void resources_list(Model *model);
void resources_supply(Model *model);
uint32_t resource_add_flow(Model *model, uint32_t stock, uint32_t process, const char *term);

#endif
