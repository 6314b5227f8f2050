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
/* `_left`, `_decayed` and `_mean_decayed`, each of (AMOUNT, RATE, LENGTH): Bateman's equations. With no LENGTH they
 * are over `dt`. AMOUNT is read for each member of the chain. A fourth argument of `_left` says how much of LENGTH lies
 * after now; the rest then has the rates of the past. `_own_decayed` and `_parents_decayed` are the two parts of
 * `_mean_decayed`: that of the substance's own AMOUNT, and that of all the others. */
enum { DECAY_OF_OWN = 4, DECAY_OF_PARENTS = 8 };
Builtin function_chain;
/* `_fast_decay(CONDITION)` fails the run if the condition holds, because the pool's step is too long for this decay. */
Builtin function_fast_decay;

#endif
