/* The numbers that a trial keeps of its run. */
#ifndef ENGINE_TRIALS_OUTPUTS_H
#define ENGINE_TRIALS_OUTPUTS_H

#include "engine/scorer.h"

typedef enum {
    OUTPUT_CRITERION,
    OUTPUT_LOSS, /* of an observation */
} OutputKind;

typedef struct {
    OutputKind kind;
    uint32_t index; /* among the model's criteria or observations */
    const char *name, *unit;
} TrialOutput;

/* What an analysis takes as its outputs. A trial fails if one of them has no value, but the loss of an observation with
 * no weight may be NaN. */
typedef enum {
    OUTPUTS_CRITERIA,
    OUTPUTS_ALL,
    OUTPUTS_FITTED, /* the losses of the observations that have a weight */
} OutputChoice;

/* What a batch may ask for beside the outputs. */
typedef enum {
    EXTRAS_NONE,
    EXTRAS_DRAWN,     /* the value of each of the plan's `drawn` resources */
    EXTRAS_TARGETS,   /* TARGET_FIGURES for each criterion, which may follow the trial's values */
    EXTRAS_SCORES,    /* SCORE_FIGURES for each observation, if the outputs have losses */
    EXTRAS_RESIDUALS, /* those, and then what scorer_residuals() gives */
    EXTRAS_KINDS
} TrialExtras;

/* Each is NaN if it does not exist. */
enum { TARGET_NOMINAL, TARGET_TOLERANCE, TARGET_LIMIT, TARGET_FIGURES };
enum {
    SCORE_COUNT,
    SCORE_OUTSIDE,
    SCORE_UNPAIRED,
    SCORE_LOSS,
    SCORE_NSE,
    SCORE_KGE,
    SCORE_RMSE,
    SCORE_BIAS,
    SCORE_AUTOCORRELATION,
    SCORE_FIGURES
};

typedef struct {
    const TrialOutput *items; /* the criteria come first */
    OutputChoice choice;
    uint32_t count;
    uint32_t extra_counts[EXTRAS_KINDS];
} TrialOutputs;

/* It lives in the arena and in the model. */
TrialOutputs outputs_describe(const Model *model, OutputChoice choice, Arena *arena);
/* Takes the outputs from a finished run of `model`, and after them the extras. `first` is the model that `outputs`
 * describes, which other values or choices may have made into this one. The scorer has heard the run, and is NULL if
 * the outputs have no losses. It gives NULL, or a cause to g_free(). */
char *outputs_collect(const TrialOutputs *outputs, const Model *first, const Model *model, Run *run, Scorer *scorer,
                      TrialExtras extras, double *numbers);

#endif
