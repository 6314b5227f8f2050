/* Trials: many runs of one model in memory, each at its own values, which keep only a few numbers. All analyses run
 * their model this way.
 *
 * An analysis is an ordinary loop that hands batches to trials_run(), whose jobs share each batch. What it hands over
 * may depend on its options, the seed and the outcomes so far, and on nothing else. It then gives the same bytes for
 * any number of jobs. It also goes on after an interruption with no state of its own: it begins again, and the trials
 * that were done are answered from the store. */
#ifndef ENGINE_TRIALS_TRIALS_H
#define ENGINE_TRIALS_TRIALS_H

#include "engine/study/situations.h"
#include "engine/trials/outputs.h"
#include "model/lower/vary.h"

enum { TRIALS_MOST_RUNS = 100000000 };

typedef struct Trials Trials;

typedef struct {
    const char *name;           /* such as "dam=low plant=lime"; "" unless the trials range over choices */
    const char *const *choices; /* OBJECT=NAME; ends with NULL */
    const bool *has_varied;     /* for each varied parameter, whether this situation has it */
} TrialSituation;

/* What the trials range over, and what each gives. */
typedef struct {
    const Model *model; /* of the first situation, at its own values */
    uint64_t seed;
    const TrialSituation *situations;
    const Varied *varied; /* without those that a setting fixes. `resource` is of the first situation that has it */
    uint32_t situation_count, varied_count;
    uint32_t draw_count; /* of the plan of `model` */
    TrialOutputs outputs;
} TrialSpace;

typedef enum { TRIAL_FINISHED, TRIAL_FAILED, TRIAL_PAUSED, TRIAL_ELSEWHERE /* in another copy's share */ } TrialState;

typedef struct {
    uint32_t situation, replicate;
    const double *values;   /* one for each varied parameter, in its unit; NULL or NaN leaves the model's own */
    const double *uniforms; /* one in (0, 1) for each of the model's draws; NULL or NaN leaves it to the replicate */
    uint64_t later_runs;    /* a job fills this in, for its RunOptions */

    /* trials_run() fills these in. They last until its next call. */
    TrialState state;
    const char *cause;     /* why it failed or paused; otherwise NULL */
    const double *outputs; /* as the space lists them. All are finite if it finished, and otherwise NaN */
    const double *extras;  /* likewise, if any were asked for */
} Trial;

const TrialSpace *trials_space(const Trials *trials);
/* For what an analysis has to say. */
const EngineHost *trials_host(const Trials *trials);

/* A trial that fails or pauses is counted, and is SITU_OK. Any other status has been reported, and ends the analysis.
 * Outcomes take memory until the next call, so a long design goes in batches of a few thousand. */
situ_status trials_run(Trials *trials, Trial *batch, size_t count, TrialExtras extras);
/* How many runs the analysis expects to make in all, for the line of progress. */
void trials_expect(Trials *trials, uint64_t runs);

typedef struct {
    uint64_t runs, failed, paused;
    const char *first_failure, *first_pause; /* the trial and its cause, or NULL */
} TrialTally;

/* Of all trials so far, with those from before an interruption. */
const TrialTally *trials_tally(const Trials *trials);

/* `PATH=VALUE` with every digit, for each of these values that the situation has. To g_strfreev(). */
char **trials_settings(const Trials *trials, uint32_t situation, const double *values);

#endif
