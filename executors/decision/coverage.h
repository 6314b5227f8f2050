/* Finds the gaps, the overlaps and the rows that never win in a decision table. It is exact, and knows only numbers: a
 * word, a flag or a month n is the span from n to n + 1. */
#ifndef EXECUTORS_DECISION_COVERAGE_H
#define EXECUTORS_DECISION_COVERAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* It includes `from` and not `to`. */
typedef struct {
    double from, to;
} ValueSpan;

/* The spans rise, and do not overlap. */
typedef struct {
    const ValueSpan *spans;
    uint32_t count;
} ValueSet;

typedef struct {
    uint32_t row_count, input_count;
    /* So many further inputs follow the others, each for a bound that moves during a run. Its values say on which side
     * of that bound the real input lies, and a run may never reach some of them. */
    uint32_t moving_count;
    const ValueSpan *ranges;  /* by input */
    const ValueSet *cells;    /* by row, then by input */
    const uint32_t *outcomes; /* by row: equal for rows with the same outputs */
    bool first_wins, may_have_gaps;
    uint32_t most_findings; /* of each kind */
} CoverageQuestion;

typedef enum { COVERAGE_GAP, COVERAGE_OVERLAP, COVERAGE_NEVER_WINS } CoverageFault;

typedef struct {
    CoverageFault kind;
    uint32_t row;   /* but for a gap */
    uint32_t above; /* the other row of an overlap; a row that wins in place of one that never does, or UINT32_MAX */
    /* By input: values at which the fault shows. It is NULL for a row that applies nowhere within the ranges. */
    const ValueSpan *region;
} CoverageFinding;

typedef struct {
    const CoverageFinding *findings; /* each is sure, wherever the moving bounds are */
    uint32_t finding_count;
    const bool *shares; /* by row: another may apply with it. All false if the first wins */
    bool is_unfinished; /* the search took more than COVERAGE_MOST_STEPS */
} Coverage;

#define COVERAGE_MOST_STEPS INT64_C(2000000000)

/* The answer lives in the arena. */
Coverage coverage_examine(const CoverageQuestion *question, Arena *arena);

#endif
