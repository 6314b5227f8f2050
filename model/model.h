/* A loaded model: its tree of objects, its plan, and what the stages of loading keep. model/load.h makes one. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <pthread.h>

#include "kernel/run.h"
#include "model/objects.h"
#include "units/units.h"

/* The uniform number of one of a constant's draws, as in a run's options. */
typedef struct {
    const char *path;
    uint32_t site;
    double uniform;
} HandedDraw;

/* A resource whose past is kept for the windows of another structure. */
typedef struct {
    const char *path;
    Time length;
    Upkeep upkeep;
} KeptPast;

#define KEPT_PAST_KEY "for other structures"

/* Lists end with NULL, and may be NULL. All must outlive the model. */
typedef struct {
    const char *file;
    const char *const *settings; /* PATH=VALUE; the later of two counts */
    const char *const *choices;  /* OBJECT=NAME; likewise */
    const char *const *record;   /* patterns that replace the model's own; `none` records nothing */
    /* In a branch: the paths of the constants that have had other values, whose lags must read a trail; and of the
     * stocks whose rates it changes between their ticks, which must follow that change. */
    const char *const *changed;
    const char *const *parameters; /* the paths of the constants that runs may set: see model/parameters.h */
    const char *const *structure;  /* OBJECT=NAME, for the choices that the run makes: see model/structures.h */
    const char *stop_when;         /* replaces the model's own, or is NULL */
    const KeptPast *kept;
    uint32_t kept_count;
    bool only_chooses; /* in a branch: it changes nothing but alternatives, which act from each stock's next tick */
    bool has_seed;
    uint64_t seed;
    uint32_t replicate;
    /* For a model whose plan is `bound_to_replicate`. Its runs then take these numbers too. */
    const HandedDraw *draws;
    uint32_t draw_count;
    bool thorough;    /* for `check`: also the searches that take time, and the tables that nothing calls */
    bool split_rates; /* records a flow for each term of each stock's rate */
    /* May be NULL. Gathers the settings that name no resource, which are then no errors. */
    GHashTable *unplaced;
    /* May be NULL. Hears of each file whose own code is about to run, and NULL afterwards, to blame a crash on. */
    void (*entering)(void *context, const char *file);
    void *context;
} LoadOptions;

typedef enum { BETTER_NEITHER, BETTER_LOWER, BETTER_HIGHER } Better;
typedef enum { OVER_MEAN, OVER_PERCENTILE } Over;

/* The numbers are in the unit of the probe's type, which is that of `nominal` if there is one. */
typedef struct {
    const char *name, *about;
    Probe probe;
    double nominal, tolerance; /* both NaN if it stays out of the score */
    double limit;              /* or NaN */
    Better better;
    Over over;
    double percentile; /* 0 for `min`, 100 for `max` */
    bool is_condition; /* its formula gives a flag */
} Criterion;

/* The only part of a loaded model that its runs change. */
typedef struct {
    pthread_mutex_t lock; /* see model_lock() */
    Workspace *idle_workspaces;
} ModelShared;

/* A constant or an `initial` that a run may set. model/parameters.h tells which values a run can take without a load of
 * its own. */
typedef struct {
    const char *path; /* as the options give it, which may be an alias's */
    uint32_t resource;
    double value;       /* in a run that does not set it; NaN if it is drawn, or has no such value */
    const char *shapes; /* what it decides in the plan itself, such as "'every'"; or NULL */
    Location where;     /* where it does so */

    Member *member;         /* of the resource */
    const char *alias_unit; /* what an alias adds to a bare number, such as " km2"; or NULL */
    bool needs_load;        /* a load goes another way if it is set at all */
} Parameter;

typedef struct Model Model; /* any thread may read its options, tree, plan and criteria; the rest needs model_lock() */
struct Model {
    LoadOptions options;
    const ExecutorType *const *executor_types; /* ends with NULL */
    Archive *archive;
    Diagnostics *diagnostics;
    Arena *arena; /* lives as long as the model */
    Units *units;
    struct Sources *sources; /* db/source/sources.h */
    struct Space *space;     /* gis/space.h */
    Tree tree;
    Plan plan;               /* `zone` is set first, by tree_build(); `start` and `end` before any series is read */
    uint64_t own_seed;       /* the file's, even if an option replaces it in the plan */
    bool is_shaped_by_draws; /* a drawn constant decided something in the plan itself */
    const Criterion *criteria;
    uint32_t criterion_count;
    uint32_t observation_count;
    const struct Observed *observations; /* base/observed.h */
    const struct Charts *charts;         /* model/lower/charts.h; or NULL */
    Parameter *parameters;               /* in the order of the options */
    uint32_t parameter_count;
    GHashTable *parameter_places;    /* by path, counting from 1 */
    struct Derivations *derivations; /* model/formula/derivations.h; NULL without parameters */
    struct Lowering *lowering;       /* model/formula/drafts.h */
    GArray *parses;                  /* the number that model/yaml/parsed_files gave each of its files */
    GHashTable *changed_paths;       /* the set of `options.changed` */

    /* What model/data/ has read so far, so that the objects of a type share it. */
    struct TableFiles *table_files; /* the files, answers and layers that are open; or NULL */
    GHashTable *data_memos;         /* a DataMemo for each series and table, by its keys */
    GHashTable *stated_units;       /* a StatedUnit for each heading and cell, by its text */
    GHashTable *unit_patterns;      /* a GRegex for each spelling of a unit, by its pattern */
    GHashTable *unclaimed_rows;     /* the rows of sites that no object reads, by table and column; or NULL */
    struct Rasters *rasters;        /* model/data/raster_source.h; or NULL */
    GArray *resampled;              /* the series that await model/data/resample.h; or NULL */

    /* What executors/ keeps while it binds. */
    struct RuleLibrary *rule_library; /* or NULL */
    GHashTable *sql_executors;        /* by statement and ports */
    GHashTable *lone_point_groups;    /* whether a group holds only points that touch nothing, by its path */

    const struct Structure *structure; /* NULL if the run makes no choices */
    const Model *first;                /* the structure whose lock all of them share; or the model itself */
    ModelShared *shared;
};

/* An empty model, for the stages of loading to fill. */
Model *model_new(const LoadOptions *options, const ExecutorType *const *types, Archive *archive,
                 Diagnostics *diagnostics);
void model_free(Model *model);

/* Guards the parts of a loaded model that fill caches as they are used: its units, map, sources, archive, arena,
 * diagnostics and lowering. A thread may take it again while it holds it. */
static inline void model_lock(const Model *model) { pthread_mutex_lock(&model->first->shared->lock); }
static inline void model_unlock(const Model *model) { pthread_mutex_unlock(&model->first->shared->lock); }

static inline void model_entering(const Model *model, const char *file) {
    if (model->options.entering)
        model->options.entering(model->options.context, file);
}

/* Whether the path is among the options' `changed`. */
bool model_constant_has_changed(const Model *model, const char *path);

#endif
