/* How often a condition is tested by the clock, where `time.step` would not do. */
#ifndef MODEL_LOWER_TEST_CLOCKS_H
#define MODEL_LOWER_TEST_CLOCKS_H

#include "model/model.h"

/* Sets the ConditionDraft of each condition that reads `hour()` or draws by chance, itself or through on-demand values.
 * It refuses those for which no clock is sure to be right. */
void test_clocks_choose(Model *model);

#endif
