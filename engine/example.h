/* The examples of `situ test`: read from their file, and tried on one process's rules. */
#ifndef ENGINE_EXAMPLE_H
#define ENGINE_EXAMPLE_H

#include "executors/decision/trial.h"
#include "expert/check/stand_ins.h"
#include "expert/executor.h"
#include "model/model.h"

/* What the examples of a file share. */
typedef struct {
    Model *model;
    const Executor *executor;
    const Wiring *wiring; /* of a table, only the ports */
    bool gives_way;
    const RuleExecutor *rules;  /* NULL for a decision table */
    const DecisionTrial *table; /* NULL for a rule set */
    uint32_t process;
    const double *constants; /* of each input that the model fixes; NaN for the others. NULL for a table */
    double tolerance;
    bool *fired; /* for each rule, whether any example has fired it */
} Subject;

typedef struct {
    const Node *node;
    const char *name;
    double *given;
    double *expected;        /* NaN for an output that must stay unset */
    bool *checked;           /* for each output, whether anything is expected of it */
    bool *fires, *not_fires; /* for each rule */
    double tolerance;
    StandIn *stand_ins;
    size_t stand_in_count;
} Example;

/* These report what is wrong. An example lives as long as the model. */
bool example_read_tolerance(Diagnostics *diagnostics, const Node *map, double *tolerance);
void example_read(const Subject *subject, const Node *node, size_t index, Example *example);

/* Appends a line to `failures` for each way in which the example fails. A missing stand-in is also reported as an
 * error. */
void example_try(const Subject *subject, const Example *example, GString *failures);

#endif
