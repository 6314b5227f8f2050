/* Looks for inputs that leave an output unset, give it two values or make a rule fail. It warns only of what a trial
 * in CLIPS showed, and notes what it left unexamined. */
#ifndef EXPERT_CHECK_GAP_SEARCH_H
#define EXPERT_CHECK_GAP_SEARCH_H

#include "expert/check/call_inputs.h"
#include "expert/executor.h"

/* A search makes at most SEARCH_MOST_TRIALS, and fewer where that times the rules would pass SEARCH_MOST_EFFORT. */
enum { SEARCH_MOST_TRIALS = 20000, SEARCH_MOST_EFFORT = 2000000 };

typedef struct {
    const RuleExecutor *rules;
    const double *constants; /* of each input that is fixed; NaN for the others */
    Location where;          /* of the process */
    const char *object;      /* its path */
    Activation place;        /* the process, its object and a workspace, for calls about the map */
    bool loosened;           /* some constants are varied */
    bool allows_gaps;        /* it gives way there, to something that can serve */
    FormulaPorts formulas;
    void (*before_trial)(void *context);
    void *context;
} SearchOptions;

/* Whether a search may come out differently at each object. */
bool search_reads_map(const Outline *outline);
/* Gives the effort that it spent. */
uint64_t search_rules(const SearchOptions *options, Diagnostics *diagnostics);

#endif
