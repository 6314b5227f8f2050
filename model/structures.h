/* The structures of a model that has `chosen_by`. Each is a model of its own, loaded with its alternatives, and a run
 * moves from one to another. engine/takeover/structures_load.h makes them.
 *
 * Sinks and answers know only the *whole* plan, which lists the resources and processes of all the structures, and
 * cannot be run. The resources of the first structure, in which a run starts, keep their numbers in it. */
#ifndef MODEL_STRUCTURES_H
#define MODEL_STRUCTURES_H

#include "model/model.h"

enum { MOST_STRUCTURES = 256 };

/* What one of a structure's resources is in the whole plan. */
typedef struct {
    uint32_t id;
    Conversion conversion; /* to the unit there */
    const uint32_t *words; /* of a category: the place of each word there; otherwise NULL */
} WholeResource;

typedef struct Structure {
    Model *model;
    const char *name;      /* OBJECT=NAME for each of its `chosen_by`, parted by spaces */
    const Row *guards;     /* for each of those, the category and the word that it stands for */
    const uint32_t **next; /* by guard and word: the structure that the word leads to */
    uint32_t guard_count;
    const WholeResource *resources; /* by named resource */
    const uint32_t *own_ids;        /* by whole resource; NO_ID for one that it lacks */
    uint32_t first_process;         /* in the whole plan */
    uint32_t first_derived;         /* in a run's `parameters`, which hold those of each structure in turn */
    const struct Structures *all;
} Structure;

typedef struct Structures {
    Structure *items;
    uint32_t count;
    Plan whole;
} Structures;

/* These serve any model. One with no `chosen_by` is its own only structure. */
static inline const Plan *model_whole_plan(const Model *model) {
    return model->structure ? &model->structure->all->whole : &model->plan;
}
static inline uint32_t model_structure_count(const Model *model) {
    return model->structure ? model->structure->all->count : 1;
}
static inline Model *model_structure_at(const Model *model, uint32_t index) {
    return model->structure ? model->structure->all->items[index].model : (Model *)model;
}
static inline uint32_t model_whole_id(const Model *model, uint32_t resource) {
    return model->structure && resource != NO_ID ? model->structure->resources[resource].id : resource;
}

double structure_to_whole(const Structure *structure, uint32_t resource, double value);
double structure_from_whole(const Structure *structure, uint32_t resource, double value);
/* The structure that is nearest to one of this name, which another version of the model may have given. */
Model *model_find_structure(const Model *model, const char *name);

#endif
