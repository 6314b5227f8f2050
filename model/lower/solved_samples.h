/* Finds what adds up the rows of an adaptive stock or of a plain formula of it, or takes their extremes. The solver
 * judges whether the rows are fit for that: see kernel/solver/samples.h. */
#ifndef MODEL_LOWER_SOLVED_SAMPLES_H
#define MODEL_LOWER_SOLVED_SAMPLES_H

#include "kernel/solver/system.h"
#include "model/formula/drafts.h"

/* Both add to an array of SolvedSample. `moves` goes by resource. */
/* For a process whose result is added up. `part` is the part of the library that it belongs to, or NULL. */
void solved_samples_of_job(Model *model, const uint8_t *moves, const ProcessDraft *job, const TreeObject *part,
                           GArray *samples);

typedef struct {
    Program program;
    Location where;
    Duration period; /* of a window with no length; zero for the whole run */
    bool is_criterion;
} WindowReader;

void solved_samples_of_windows(Model *model, const uint8_t *moves, WindowReader reader, GArray *samples);

#endif
