/* Likely slips in the use of types, which would otherwise leave a default in force without a word. */
#ifndef MODEL_LOWER_INHERITANCE_H
#define MODEL_LOWER_INHERITANCE_H

#include "model/model.h"

/* Once every formula is compiled, and before unused tables are read. It does nothing after an error. */
void inheritance_check(Model *model);

#endif
