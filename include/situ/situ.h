/* Situ as a library, for C11 and C++: load a model once, run it many times, and read the results.
 * Build with `pkg-config --cflags --libs libsitu`. The manual's page c-api.md has a whole program.
 *
 * Ownership. A context, a model, a run and a study are handles. Free each one with its own function, which also takes
 * NULL. The order does not matter, because a handle keeps alive whatever it was made from. The library copies all that
 * it is given. Every pointer that it gives, other than a handle, stays its own: do not free it or write through it.
 *
 * Threads. Any number of threads may use one context and one model at the same time. A run or a study is for one
 * thread at a time. So runs of one model may go on in different threads, and give the same bits as they would alone.
 *
 * Failure. A call that can fail returns a situ_status, and situ_messages() then says why. If it was to make a handle,
 * it sets that to NULL. It refuses a NULL handle or argument with SITU_BAD_INPUT. No call prints, exits, or changes the
 * host's signal handlers or locale. Numbers in texts always have a decimal point. There is one exception within a
 * call: while GEOS 3.11 reads or writes a geometry as WKT, it sets the process's LC_NUMERIC to "C", and then puts it
 * back. Another thread that formats or reads a number at that moment uses a decimal point.
 *
 * A model runs inside the host's process. If one of its compiled modules crashes, or memory runs out, that process
 * ends, and a module that never returns holds up its thread for ever. A host that must survive these uses the library
 * in a child process, as the `situ` command does.
 *
 * Growth. Later versions add fields only at the ends of structs. Fill a struct of options with zeros, which are the
 * defaults, and set its `size` to its sizeof. NULL in place of the options also gives the defaults. A list of texts
 * ends with NULL, and may itself be NULL. A flag is 0 or 1. */
#ifndef SITU_SITU_H
#define SITU_SITU_H

#include <situ/module.h> /* SITU_OK and SITU_FAILED */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct situ_context situ_context;
typedef struct situ_model situ_model;
typedef struct situ_run situ_run;
typedef struct situ_study situ_study;

/* The library's version, such as "1.1.0". */
const char *situ_version(void);

/* ---- Statuses and messages ---- */

/* SITU_OK (0), SITU_FAILED (1) if a run or a write failed, or one of the following. They are the command's exit
 * statuses too. */
typedef int situ_status;
enum {
    SITU_BAD_INPUT = 2,    /* a model, a file or an argument is wrong */
    SITU_PAUSED = 3,       /* the run lacks a value: see situ_run_pause() */
    SITU_INTERRUPTED = 130 /* the context's `progress` asked for it */
};

typedef enum situ_severity { SITU_ERROR, SITU_WARNING, SITU_NOTE } situ_severity;

typedef struct situ_message {
    situ_severity severity;
    const char *file;      /* NULL if the message has no place */
    uint32_t line, column; /* from 1; 0 if unknown */
    const char *text;      /* without the place; any further lines are advice */
} situ_message;

/* Each thread has its own messages. They are those of its latest call that returned a situ_status, and last until its
 * next such call. A call that succeeds may leave warnings and notes. */

/* All the messages as one text, with their places and source lines, as the command shows them. "" if there are none. */
const char *situ_messages(void);
/* One message, counting from 0. NULL after the last. */
const situ_message *situ_message_at(size_t index);

/* ---- Time ---- */

/* Microseconds since 1970-01-01T00:00:00 on the model's calendar, which has no daylight saving. */
typedef int64_t situ_time;
#define SITU_NEVER INT64_MAX   /* later than every time */
#define SITU_NO_TIME INT64_MIN /* earlier than every time */

/* Reads "2020-05-01" or "2020-05-01T06:00". A time with a UTC offset is converted to `zone`, which is an outline's. */
situ_status situ_time_parse(const char *text, situ_time zone, situ_time *time);

/* ---- Contexts ---- */

typedef struct situ_context_options {
    size_t size;
    /* A long call, such as an advance, calls this about ten times a second, between two instants and in its own thread.
     * A short call may never do so. `done` runs from 0 to 1, and is NaN if unknown. Return 0 to go on, or 1 to end that
     * call with SITU_INTERRUPTED. To stop at Ctrl-C, return a flag that your own signal handler sets. This function
     * must not call the library. */
    int (*progress)(void *user, double done);
    void *user;
} situ_context_options;

/* A context holds what models share. Most programs need only one. */
situ_status situ_context_new(const situ_context_options *options, situ_context **context);
void situ_context_free(situ_context *context);

/* ---- Models ---- */

/* A text that is read in place of a file, such as an editor's unsaved buffer. The file need not exist. */
typedef struct situ_text {
    const char *file; /* absolute, or from the current directory */
    const char *text;
} situ_text;

typedef struct situ_load_options {
    size_t size;
    const char *const *settings;   /* "pond.catchment=3 km2", as for --set */
    const char *const *choices;    /* "treatment=wetland", as for --choose */
    const char *const *record;     /* patterns, as for --record. A search that needs only criteria gives "none" */
    const char *const *parameters; /* the paths of the constants that runs may set without a reload */
    const situ_text *texts;
    size_t text_count;
    int has_seed; /* whether `seed` replaces the model's own */
    uint64_t seed;
} situ_load_options;

/* Reads and checks a model. Its files are read only here, so later edits do not reach it. Its modules are compiled and
 * loaded, which runs their code. A mistake in the model gives SITU_BAD_INPUT, with located messages. */
situ_status situ_model_load(situ_context *context, const char *file, const situ_load_options *options,
                            situ_model **model);
void situ_model_free(situ_model *model);

/* Every value is a double, and NaN stands for no value. The kind says how to read it. */
typedef enum situ_kind {
    SITU_NUMBER,   /* in the resource's unit */
    SITU_FLAG,     /* 0 or 1 */
    SITU_DATE,     /* a situ_time */
    SITU_CATEGORY, /* an index into the resource's words */
    SITU_GEOMETRY  /* a key, for situ_run_shape() */
} situ_kind;

typedef struct situ_resource {
    const char *path;
    const char *unit;  /* as the model writes it; "" for none */
    const char *about; /* or NULL */
    situ_kind kind;
    const char *const *words; /* of a category */
    size_t word_count;
    int is_constant;
    int is_recorded; /* runs keep its series */
} situ_resource;

typedef struct situ_parameter {
    const situ_resource *resource;
    double value;     /* what it is in a run that does not set it; NaN if that is drawn or worked out as a run starts */
    int shapes_model; /* it is a period, a count or the like, so a run that sets it loads the model again */
} situ_parameter;

typedef struct situ_outline {
    const char *name, *about; /* either may be NULL */
    situ_time start, end;
    situ_time zone;                        /* the calendar's offset, east of UTC */
    const situ_resource *const *resources; /* in path order */
    size_t resource_count;
    const situ_parameter *const *parameters; /* in the order of the load options */
    size_t parameter_count;
} situ_outline;

/* What the model consists of. It lasts as long as the handle. */
const situ_outline *situ_model_outline(const situ_model *model);

/* ---- Runs ---- */

typedef struct situ_run_options {
    size_t size;
    /* "pond.catchment=3 km2". The results are those of --set. Setting a parameter costs microseconds. Setting anything
     * else, or a parameter that shapes the model, loads the model again from the texts that it was first read from. */
    const char *const *settings;
    /* For searches: a value for each of the model's parameters, in their order and units. `value_count` is 0 or the
     * number of parameters. Each must be finite. A setting for the same path counts over its value. */
    const double *values;
    size_t value_count;
    int has_seed; /* whether `seed` replaces the model's */
    uint64_t seed;
    uint32_t replicate;              /* from 0; each one draws other random numbers from the same seed */
    const char *const *answers;      /* "river.flow=2 m3/s at 2020-03-01 for 7d", as for --answer */
    const char *const *answer_files; /* as for --answers */
    const char *store;               /* the store to add the run to, made if need be; NULL keeps the run in memory */
    const char *const *overrides;    /* "gate.release=0 at 2020-03-01 for 7d", as for --override */
} situ_run_options;

/* Makes a run that stands at the model's start. */
situ_status situ_run_new(const situ_model *model, const situ_run_options *options, situ_run **run);

typedef struct situ_open_options {
    size_t size;
    int64_t run; /* its number in the store; 0 is the latest */
    int trust;   /* as --trust: lets the native code in a store from elsewhere run */
} situ_open_options;

/* Opens a run of a store. Its outline and series come from the store alone. The other calls load the stored model and
 * repeat as much of the run as they need. Only advancing, answering and branching write to the store. */
situ_status situ_run_open(situ_context *context, const char *store, const situ_open_options *options, situ_run **run);

/* A run in a store stays there, and can be opened or resumed later. */
void situ_run_free(situ_run *run);

/* Runs the instants before `until`. SITU_NEVER runs to the end. SITU_OK means that the run has reached `until` or has
 * finished. After SITU_INTERRUPTED it can be advanced again, and after SITU_PAUSED too, once it has an answer. After
 * SITU_FAILED its series can still be read. How a run is cut into advances changes no result. */
situ_status situ_run_advance(situ_run *run, situ_time until);

/* These three advance through one instant, which they give as `*instant`, and stop just before the next. They end as
 * situ_run_advance() does if `until`, the end, a pause or a failure comes first, and `*instant` is then SITU_NO_TIME.
 * They change no result. */

/* The next instant. */
situ_status situ_run_step(situ_run *run, situ_time *instant);
/* The first instant at which a formula such as "pond.level > 3 m" holds, where `time.stop_when` would end the run. A
 * copy of the run goes ahead to find it, so this takes about twice as long. */
situ_status situ_run_advance_until(situ_run *run, const char *condition, situ_time until, situ_time *instant);
/* The first instant at which a rule fires in this process, or with NULL in any. */
situ_status situ_run_advance_until_fired(situ_run *run, const char *rule, const char *process, situ_time until,
                                         situ_time *instant);

typedef enum situ_state {
    SITU_RUN_STOPPED, /* it can be advanced */
    SITU_RUN_FINISHED,
    SITU_RUN_PAUSED,
    SITU_RUN_FAILED
} situ_state;

situ_state situ_run_state(const situ_run *run);
/* Every instant before this time is done. */
situ_time situ_run_time(const situ_run *run);
/* The run's number in its store, or 0 for a run in memory. */
int64_t situ_run_number(const situ_run *run);
/* What the run's model consists of, which settings may have changed. It lists no parameters, and lasts as long as the
 * handle. */
const situ_outline *situ_run_outline(situ_run *run);

typedef struct situ_pause {
    const situ_resource *resource; /* what has no value */
    situ_time time;                /* when it has none */
    const char *question;          /* the resource's `ask`, or NULL */
    const char *text;              /* the whole account: what needs the value, and what kind of answer is expected */
} situ_pause;

/* What a paused run lacks. It lasts until the run is next answered, advanced or freed. */
situ_status situ_run_pause(situ_run *run, const situ_pause **pause);

/* Supplies a value, such as "2 m3/s" or "2 m3/s at 2020-03-01 for 7d". Without `at`, it is for the time at which a
 * paused run lacks a value, or else for the time reached. A NULL path is the resource that a paused run lacks. An
 * answer for an earlier time takes the run back, so that the next advance does that stretch again. */
situ_status situ_run_answer(situ_run *run, const char *path, const char *value);

/* Puts a value, such as "0" or "0 m3/s at 2020-03-01 for 7d", in place of what the model gives. Without `at`, it is for
 * the time reached, so a run that has failed there can be advanced again. For a time that has passed, make a branch. */
situ_status situ_run_override(situ_run *run, const char *path, const char *value);

/* ---- Results ---- */

typedef struct situ_reading {
    const situ_resource *resource;
    double value;      /* NaN if it has had none */
    situ_time written; /* SITU_NO_TIME for a constant or an initial value */
    situ_time lapses;  /* when the value stops being valid, which may have passed; or SITU_NEVER */
} situ_reading;

/* The last value of any resource, recorded or not. It lasts until the next call with this run. */
situ_status situ_run_read(situ_run *run, const char *path, const situ_reading **reading);

typedef struct situ_series {
    const situ_resource *resource;
    size_t count;
    const situ_time *times; /* rising */
    const double *values;
} situ_series;

/* The rows of a recorded resource so far, as `situ export` gives them. They last until the run is next answered,
 * advanced or freed. */
situ_status situ_run_series(situ_run *run, const char *path, const situ_series **series);
/* The WKT of a geometry, given its value from a reading or a series. The text lasts until the next call with this run.
 */
situ_status situ_run_shape(situ_run *run, double key, const char **wkt);

typedef struct situ_criteria {
    size_t count;
    const char *const *names, *const *units; /* in the model's order */
    const double *values;
} situ_criteria;

/* The criteria of a finished run. They last as long as the handle. */
situ_status situ_run_criteria(situ_run *run, const situ_criteria **criteria);
/* One of them, by name. */
situ_status situ_run_criterion(situ_run *run, const char *name, double *value);

/* A run against one of the model's observations. A figure that does not exist is NaN. */
typedef struct situ_score {
    const char *name, *of, *unit;
    const char *by, *transform; /* `transform` may be NULL */
    double weight;
    size_t count;    /* the rows that are paired with a value of the model's */
    size_t outside;  /* those outside the run, or that it has not reached */
    size_t unpaired; /* those for which the model had no value */
    double loss;     /* before the weight */
    double nse, kge, rmse, bias, autocorrelation;
    const char *problem; /* why there is no loss, or NULL */
    /* The `count + unpaired` rows, in `unit` and before the transform. */
    const situ_time *times;
    const double *observed, *modelled;
} situ_score;

typedef struct situ_scores {
    size_t count;
    const situ_score *const *items; /* in the model's order */
} situ_scores;

/* The scores of a run as far as it has come. They last until it is next answered, advanced or freed. */
situ_status situ_run_scores(situ_run *run, const situ_scores **scores);

typedef enum situ_format { SITU_TEXT, SITU_JSON } situ_format;

/* Why a resource had its value at a time that the run has passed, as `situ explain` tells it, with `depth` levels of
 * inputs. The text lasts until the next call with this run. */
situ_status situ_run_explain(situ_run *run, const char *path, situ_time time, unsigned depth, situ_format format,
                             const char **text);
/* The lines of that text that matter most, 24 at most, as the command gives them with no --depth. */
situ_status situ_run_explain_briefly(situ_run *run, const char *path, situ_time time, const char **text);
/* Whether a rule fired in the activation in force at that time, and why, as `situ explain --rule` tells it. `process`
 * may be NULL if only one has the rule. With a NULL `rule` it tells of all the rules of `process`. */
situ_status situ_run_explain_rule(situ_run *run, const char *rule, const char *process, situ_time time,
                                  situ_format format, const char **text);

/* ---- Branches ---- */

/* The run's own settings, choices and seed stay, unless these replace them. */
typedef struct situ_branch_options {
    size_t size;
    const char *file;       /* an edited model, whose files are read afresh; NULL keeps the run's own */
    const situ_text *texts; /* with `file`: as in situ_load_options */
    size_t text_count;
    const char *const *settings, *const *choices, *const *record;
    int has_seed;
    uint64_t seed;
    const char *const *answers, *const *answer_files;
    const char *const *overrides; /* as for --override. If one lies in the past, the branch is made at its time */
    int has_time;                 /* whether it takes over at `time`, which the run has reached or passed */
    situ_time time;
    int drops_options; /* whether the run's own settings, choices and `record` are left behind */
} situ_branch_options;

/* Makes a run of a changed model that takes over the state and the history of `run`, as `situ resume --set` does. The
 * branch is kept where `run` is: in the same store, or in memory. `run` itself does not change. */
situ_status situ_run_branch(situ_run *run, const situ_branch_options *options, situ_run **branch);

/* ---- Studies ---- */

typedef struct situ_compare_options {
    size_t size;
    const char *const *settings, *const *choices, *const *record, *const *answer_files; /* as for `situ compare` */
    int has_seed;
    uint64_t seed;
    uint32_t replicates; /* 0 is 1 */
    uint32_t jobs;       /* threads; 0 is one for each core */
    const char *store;   /* keeps the runs, so that the same call goes on after an interruption; or NULL */
} situ_compare_options;

/* Runs every situation of a model and ranks them, as `situ compare` does. If some runs fail or pause, the status says
 * so, and there is still a study. */
situ_status situ_compare(situ_context *context, const char *file, const situ_compare_options *options,
                         situ_study **study);
void situ_study_free(situ_study *study);

typedef struct situ_situation {
    const char *name; /* its `object=name` pairs; "" in a model with no choices */
    uint32_t rank;    /* from 1 */
    double score;     /* NaN if one of its runs did not finish, or no criterion has a nominal */
    int is_acceptable;
    const situ_criteria *criteria; /* over all its replicates */
    const double *deviations;      /* for each criterion, in tolerances; 0 on the good side, and NaN with no nominal */
    const char *worst;             /* the criterion that hurts most, or NULL */
    double first_share;            /* of the resamplings in which it ranks first; NaN with one replicate */
    uint32_t unfinished;           /* runs that failed or paused */
    const char *cause;             /* of the first of them, or NULL */
    int64_t run;                   /* its first replicate's number in the store, for situ_run_open() */
    int is_unsure; /* it is not acceptable, but only because a limit lies inside a criterion's interval */
    /* For each criterion, its 95 % interval: NaN if it has none, and infinite at an end that needs more replicates. */
    const double *lows, *highs;
} situ_situation;

/* The situations, best first, counting from 0. NULL after the last. They last as long as the handle. */
const situ_situation *situ_study_situation(const situ_study *study, size_t index);

/* ---- Analyses ---- */

typedef struct situ_analysis situ_analysis;

typedef struct situ_analysis_options {
    size_t size;
    const char *const *settings, *const *choices, *const *answer_files; /* as for the command */
    int has_seed;
    uint64_t seed;
    const char *method;  /* of "sample" and "sensitivity"; NULL for the usual one */
    uint32_t replicates; /* of "sample" and "optimize"; 0 for the usual number */
    uint32_t runs;       /* the most that it may make, or 0 */
    uint32_t jobs;       /* threads; 0 is one for each core */
    int front;           /* of "optimize" */
    const char *store;   /* keeps the result, and lets the same call go on after an interruption; or NULL */
    const char *save;    /* of "fit" and "optimize": the file for the best values; or NULL */
} situ_analysis_options;

/* Does what the command `kind` does, which is "fit", "sample", "sensitivity" or "optimize". If there are results, there
 * is an analysis, and the status is the one with which the command would end. */
situ_status situ_analyse(situ_context *context, const char *kind, const char *file,
                         const situ_analysis_options *options, situ_analysis **analysis);
void situ_analysis_free(situ_analysis *analysis);

/* A row of the command's CSV. In a front, the name is a design's number and the quantity is its column. */
typedef struct situ_finding {
    const char *name, *quantity;
    double value;     /* NaN if it has a text, or no value; infinite at the open end of an interval */
    const char *text; /* such as "true", or an alternative; or NULL */
    const char *unit;
} situ_finding;

/* Lists end with NULL. */
typedef struct situ_findings {
    const situ_finding *const *rows;
    size_t count;
    const char *const *remarks;                   /* sentences for people, as on the runs that failed */
    const char *const *settings, *const *choices; /* the best of a search, as PATH=VALUE and OBJECT=NAME */
    int64_t run;                                  /* that run's number in the store, for situ_run_open(); or 0 */
} situ_findings;

/* They last as long as the handle. */
const situ_findings *situ_analysis_findings(const situ_analysis *analysis);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
