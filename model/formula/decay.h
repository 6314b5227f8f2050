/* The functions with which the library's parts read `substances`. Each stands at one element of `substance`, or in a
 * model that has no substances. RATE is the part's own rate of decay, to which the substance's is added. */
#ifndef MODEL_FORMULA_DECAY_H
#define MODEL_FORMULA_DECAY_H

#include "model/formula/builtins.h"

/* Works out the constants of `substances` and checks them, before any formula needs them. */
void decay_read_constants(Model *model);

/* `_solubility()`, which is all but infinite if none is given, and `_decay()`. */
Builtin function_solubility, function_decay;
/* `_made(DECAY, RATE)`: what the parents make of this substance, where DECAY is all that they lose. */
Builtin function_made;
/* `_left`, `_decayed` and `_mean_decayed`, each of (AMOUNT, RATE, LENGTH): Bateman's equations. With no LENGTH,
 * `_decayed` is over `dt`. AMOUNT is read for each member of the chain. It may be a temporary, if that is made of no
 * others. A fourth argument of `_left` says how much of LENGTH lies after now; the rest then has the rates of the past.
 */
Builtin function_chain;

#endif
