/* What the library's parts need of a load beyond their formulas. */
#ifndef MODEL_LOWER_WATER_PARTS_H
#define MODEL_LOWER_WATER_PARTS_H

#include "model/model.h"

/* Before the resources are listed: frees a tank with no surface from the weather, and checks the inputs of paths and of
 * the objects that feed parts. False after an error, which the parts' formulas would only repeat. */
bool water_parts_prepare(Model *model);
/* Once all formulas are compiled without error: refuses wiring that would lose or double water, and compiles again what
 * depends on the clocks of the links and on the outlets' demands. */
void water_parts_finish(Model *model);

#endif
