/* Loads a model: files, tree, names, units, checks, plan. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "kernel/run.h"
#include "model/tree.h"
#include "model/units.h"

/* Lists end with NULL, and may be NULL. All must outlive the model. */
typedef struct {
    const char *file;
    const char *const *settings; /* PATH=VALUE; the later of two counts */
    const char *const *choices;  /* OBJECT=NAME; likewise */
    const char *const *record;   /* patterns that replace the model's own; `none` records nothing */
    bool has_seed;
    uint64_t seed;
    uint32_t replicate;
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

/* The numbers are in the unit of `nominal`, which is that of the probe's type. */
typedef struct {
    const char *name, *about;
    Probe probe;
    double nominal, tolerance;
    double limit; /* or NaN */
    Better better;
    Over over;
    double percentile; /* 0 for `min`, 100 for `max` */
} Criterion;

struct Model {
    LoadOptions options;
    Archive *archive;
    Diagnostics *diagnostics;
    Arena *arena; /* lives as long as the model */
    Units *units;
    struct Sources *sources; /* db/sources.h */
    struct Space *space;     /* gis/space.h */
    Tree tree;
    Plan plan;         /* `zone` is set first, by tree_build(); `start` and `end` before any series is read */
    uint64_t own_seed; /* the file's, even if an option replaces it in the plan */
    const Criterion *criteria;
    uint32_t criterion_count;
    struct Lowering *lowering; /* model/lowering.h */
};

/* NULL if there were errors. The archive and the diagnostics must outlive the model. */
Model *model_load(const LoadOptions *options, Archive *archive, Diagnostics *diagnostics);
/* Only as far as the tree, which is enough to see the choices. */
Model *model_load_tree(const LoadOptions *options, Archive *archive, Diagnostics *diagnostics);
void model_free(Model *model);

static inline void model_entering(const Model *model, const char *file) {
    if (model->options.entering)
        model->options.entering(model->options.context, file);
}

/* The resource at a full path, through aliases; or NO_ID. */
uint32_t model_find_resource(const Model *model, const char *path);
/* A part of the model, such as a cache, that is made on first use and freed with it. `key` is a static's address. */
void *model_part(Model *model, const void *key, void *(*make)(Model *model), GDestroyNotify destroy);
/* A part that is a table by text. It frees its keys, and not its values. */
GHashTable *model_cache(Model *model, const void *key);

#endif
