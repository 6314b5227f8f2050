/* The values of the ports of an activation that is questioned. Each travels as the text of a NOTE_GIVEN. */
#ifndef EXECUTORS_GIVEN_H
#define EXECUTORS_GIVEN_H

#include "kernel/executor.h"

/* It stands before the name of an output. */
#define GIVEN_OUTPUT_MARK '='

/* These note nothing of NaN, which is no value. */
void given_note_input(Activation *activation, const Port *port, double value);
void given_note_output(Activation *activation, const Port *port, double value);

#endif
