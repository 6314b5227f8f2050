/* Picks the values of each input that are worth a trial: the constants that the rules compare it with, a value between
 * each two of them and beyond them, and every word of a category. */
#ifndef EXPERT_CHECK_TRIAL_VALUES_H
#define EXPERT_CHECK_TRIAL_VALUES_H

#include "expert/check/call_inputs.h"
#include "expert/clips/engine.h"

typedef struct {
    GPtrArray *values;   /* for each input a GArray of double, not empty, the likeliest to show a fault first */
    const Form *inexact; /* the first comparison whose turning point could not be worked out, or NULL */
    bool *is_idle;       /* for each input: it is a number that no rule compares, so it decides no rule's firing */
} TrialValues;

/* `constants` has the value of each input that is fixed, and NaN for the others. It also fills in the `answers` of the
 * calls. All lives in the arena. */
TrialValues trial_values_find(Arena *arena, const Wiring *wiring, const CallInputs *calls, const double *constants);
/* For each input, whether the rules themselves tell its values apart: by its words, or by numbers written in them. A
 * threshold, which is only compared with other inputs, is not such a one. Free it with g_free(). */
bool *trial_values_find_judged(const Wiring *wiring);

#endif
