/* The steps of tracks that are no more than native code: they have no input to make ready, executor, `spawn` or
 * `unless`. */
#ifndef KERNEL_FAST_PLAIN_STEPS_H
#define KERNEL_FAST_PLAIN_STEPS_H

#include "kernel/plan.h"
#include "kernel/vm/machine.h"

typedef struct PlainStep {
    Native *code; /* NULL if the step is not plain */
    Native *test; /* of its `until`, if it has one */
    Task task, test_task;
    /* The step that followed it last time, as its program gave it and as an index. Going on from here while the two
     * agree spares the next step a wait for this one's result. */
    double result;
    uint32_t next;
} PlainStep;

/* By process and step. Only tracks have any, and a plan without tracks gets NULL. */
PlainStep **plain_steps_new(const Plan *plan, Native *const *native);
void plain_steps_free(PlainStep **steps, const Plan *plan);

#endif
