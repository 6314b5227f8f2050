/* Rule files, read and loaded once for all the processes that use them. */
#ifndef EXPERT_RULE_SET_H
#define EXPERT_RULE_SET_H

#include "expert/clips/engine.h"
#include "expert/effects.h"

typedef struct RuleSet RuleSet;

typedef struct {
    const char *path; /* resolved by the archive */
    Location named;
} RuleFile;

/* NULL after errors. The archive and the diagnostics must outlive it. */
RuleSet *rule_set_load(Archive *archive, Diagnostics *diagnostics, const RuleFile *files, size_t count);
void rule_set_free(RuleSet *set);
const Outline *rule_set_outline(const RuleSet *set);
/* Where each rule is written. */
const Location *rule_set_places(const RuleSet *set);
Effects *rule_set_effects(const RuleSet *set);

/* As goals_find_leading(), worked out once for each list. */
const bool *rule_set_leading(RuleSet *set, const char *const *outputs);

/* Fills in the relations and the order of a wiring whose ports are set; they last as long as the set. False after
 * errors. */
bool rule_set_wire(RuleSet *set, Wiring *wiring);

/* For a RuleAttempt's `direct`. NULL if only CLIPS can run these rules. It lasts as long as the set. */
const struct DirectRules *rule_set_compile(RuleSet *set, const Wiring *wiring);

/* The engines in which one run tries a rule set: one for each attempt that is under way. */
typedef struct EngineStack EngineStack;

/* The first takes over the environment that the set was loaded into. Only one thread at a time may call this for a set,
 * which must outlive the stack. */
EngineStack *engine_stack_new(RuleSet *set);
void engine_stack_free(EngineStack *stack);
/* The host may make further attempts from inside this one, which sets `in_place`. The report lasts until the next. */
const RuleReport *engine_stack_attempt(EngineStack *stack, RuleAttempt *attempt);
/* The same outside any run, for checks and examples. */
const RuleReport *rule_set_attempt(RuleSet *set, RuleAttempt *attempt);

#endif
