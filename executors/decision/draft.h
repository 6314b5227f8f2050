/* A decision table while its step is compiled. The stages are in the order in which type.c calls them. Each is false
 * after reporting. */
#ifndef EXECUTORS_DECISION_DRAFT_H
#define EXECUTORS_DECISION_DRAFT_H

#include "executors/decision/table.h"
#include "model/lower/step_build.h"

typedef struct {
    StepBuild *build;
    DecisionText *text;
    DecisionTable *table;
    GPtrArray *values;      /* staged terms: the inputs, and then the bounds */
    GPtrArray *bound_terms; /* before they were staged */
    ValueSet *allowed;      /* by row and input: all that a cell may allow, wherever its moving bounds are */
    const Term **results;   /* by output, then by row; after the rows comes the default, or NULL */
} DecisionDraft;

/* columns.c: tells inputs from outputs, and stages the ports and the inputs. */
bool decision_read_columns(DecisionDraft *draft);
/* conditions.c: reads the inputs' cells, and stages their bounds. */
bool decision_read_conditions(DecisionDraft *draft);
/* results.c: reads the outputs' cells and the defaults. */
bool decision_read_results(DecisionDraft *draft);
/* check.c: refuses gaps, overlaps and rows that never win. */
bool decision_check(DecisionDraft *draft);
/* selection.c: adds the instructions that find the row and give its outputs. */
void decision_emit(DecisionDraft *draft);

/* sheet.c: adds a finding to the faults of the table's sheet. */
void decision_mark_sheet(const DecisionDraft *draft, const CoverageFinding *finding);
/* results.c: has a run with parameters keep the constants by which this row's outputs equal another's. */
void decision_fix_results(const DecisionDraft *draft, uint32_t row);

#endif
