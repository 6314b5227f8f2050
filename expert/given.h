/* The inputs of an activation that is questioned. They travel as the text of a NOTE_GIVEN. */
#ifndef EXPERT_GIVEN_H
#define EXPERT_GIVEN_H

#include "kernel/executor.h"

/* It notes nothing of NaN, which is no value. */
void given_note(Activation *activation, const Port *port, double value);

#endif
