/* Loads a model: files, tree, names, units, checks, plan. */
#ifndef MODEL_LOAD_H
#define MODEL_LOAD_H

#include "model/model.h"

/* NULL if there were errors. `types` are the executors that it may use, and end with NULL. They, the archive and the
 * diagnostics must outlive the model. */
Model *model_load(const LoadOptions *options, const ExecutorType *const *types, Archive *archive,
                  Diagnostics *diagnostics);
/* Only as far as the tree, which is enough to see the choices. */
Model *model_load_tree(const LoadOptions *options, const ExecutorType *const *types, Archive *archive,
                       Diagnostics *diagnostics);
/* A model to look at, and never to run. It may have errors, and is NULL only if they leave it without a tree. */
Model *model_load_partly(const LoadOptions *options, const ExecutorType *const *types, Archive *archive,
                         Diagnostics *diagnostics);

/* The resource at a full path, through aliases; or NO_ID. */
uint32_t model_find_resource(const Model *model, const char *path);

/* The `draws` of a load's options, given a uniform number for each of this model's draws. To g_free(). Their paths are
 * this model's. */
HandedDraw *model_hand_draws(const Model *model, const double *uniforms);

#endif
