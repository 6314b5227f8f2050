/* A step's executor and its outputs. They are settled before any formula is compiled, since how a resource is read
 * depends on who writes it. */
#ifndef MODEL_LOWER_OUTPUTS_H
#define MODEL_LOWER_OUTPUTS_H

#include "model/formula/drafts.h"

/* Of the arrays among a rule set's inputs, and again of those among its outputs. */
enum { PORTS_MOST_ELEMENTS = 1000 };

void outputs_declare(Model *model, ProcessDraft *job, StepDraft *draft);
/* Adds an output as if `also` listed this name. */
void outputs_add_side_result(Model *model, ProcessDraft *job, StepDraft *draft, const Node *name);
/* Adds an array's elements to a count of those in a rule set's inputs or outputs. False after reporting too many. */
bool ports_count_elements(Model *model, const Element *array, uint64_t *count, Location where);
static inline uint32_t port_entry_count(const Node *list) {
    return !list ? 0 : list->kind == NODE_SCALAR ? 1 : list->count;
}
/* An entry of `inputs`, `outputs` or `also`, which are lists or mappings. False after reporting. */
bool port_entry(Model *model, const Node *list, uint32_t index, const char **port, const Node **node);

#endif
