/* The ports of modules, rule sets and queries: gathering the inputs, and taking the outputs. */
#ifndef MODEL_LOWER_PORTS_H
#define MODEL_LOWER_PORTS_H

#include "model/lower/step_build.h"

void ports_compile(StepBuild *build);

#endif
