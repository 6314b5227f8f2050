/* One CLIPS environment with a rule set in it. The files of this folder are the only ones that speak to CLIPS.
 *
 * An attempt starts from a reset, so its report depends only on its inputs and on its host's answers. */
#ifndef EXPERT_CLIPS_ENGINE_H
#define EXPERT_CLIPS_ENGINE_H

#include "expert/attempt.h"

/* The budgets of one attempt. A step of work is a turn of a loop, a call of a function or a firing. */
enum {
    ENGINE_MOST_FIRINGS = 1000000,
    ENGINE_MOST_WORK = 5000000,
    ENGINE_MOST_FACTS = 250000,
    ENGINE_MOST_DEPTH = 500,
    ENGINE_MOST_PRINTED = 1 << 20,
};

typedef struct Engine Engine;

/* NULL after errors. The outline must outlive it. */
Engine *engine_new(const Outline *outline, Diagnostics *diagnostics);
void engine_free(Engine *engine);
/* As the rule declares it. */
int engine_salience(const Engine *engine, uint32_t rule);

/* The report lasts until the engine's next attempt. */
const RuleReport *engine_attempt(Engine *engine, const RuleAttempt *attempt);
/* The same, with a remark NOTE_UNMET for each rule in its `question` that did not fire. It needs a new engine, and
 * leaves it fit for nothing more. */
const RuleReport *engine_question(Engine *engine, const RuleAttempt *attempt);

#endif
