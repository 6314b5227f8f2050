/* Reads an expression in the rules as a straight line over one input, following variables back through `bind` and
 * through the facts that only one action asserts. The calls that need a run count as inputs, after the ports. */
#ifndef EXPERT_CHECK_LINES_H
#define EXPERT_CHECK_LINES_H

#include "expert/check/call_inputs.h"
#include "expert/check/reading.h"

/* `offset + slope * input`. A NaN offset is an expression of any other shape. */
typedef struct {
    double offset, slope;
    uint32_t input; /* NO_PORT in a constant */
} InputLine;

typedef struct {
    const Wiring *wiring;
    const CallInputs *calls;
    const double *constants; /* of each port that is fixed; NaN for the others */
    GHashTable *globals;     /* from a name to its literal */
} LineReader;

InputLine lines_read(const LineReader *reader, const Form *construct, const Form *form);
/* The same for a field of a pattern, counted from 0, on a fact that is no input. */
InputLine lines_read_field(const LineReader *reader, const Form *pattern, uint32_t field);
/* `operation` is one of + - * /. */
InputLine lines_combine(char operation, InputLine a, InputLine b);

#endif
