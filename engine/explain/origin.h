/* Puts the source of one value into the words of a Reason. Inputs are the caller's affair. */
#ifndef ENGINE_EXPLAIN_ORIGIN_H
#define ENGINE_EXPLAIN_ORIGIN_H

#include "engine/explain/instant_trace.h"
#include "engine/explain/reason.h"

/* For a constant, an initial value or a setting. */
void origin_describe_constant(Reason *reason, const Model *model, uint32_t resource);
/* False if no answer or data row has the reason's time and, with `match_value`, its value. */
bool origin_describe_row(Reason *reason, const Replay *replay, uint32_t resource, bool match_value);

void origin_name_process(Reason *reason, const Plan *plan, uint32_t process, uint32_t step);
/* Why the activation ran and what it did: its formulas, rules, calls and draws. */
void origin_describe_act(Reason *reason, const Plan *plan, const TracedStep *traced_step, Arena *arena);
/* The `when` or `until` that let it run, or NULL. */
const Condition *origin_find_condition(const Plan *plan, const TracedStep *traced_step);
/* From the text of a NOTE_CALL. */
Detail origin_read_call(const char *note, Arena *arena);
/* Words for how much of a window has passed, or NULL unless the event is the reading of a short one. */
const char *origin_find_shortfall(const Event *event, Arena *arena);

#endif
