/* A situ_outline, made from a plan or from what a store knows of a model. */
#ifndef ENGINE_API_OUTLINE_H
#define ENGINE_API_OUTLINE_H

#include "db/store/model.h"
#include "engine/host.h"

typedef struct {
    situ_resource public;
    uint32_t id; /* in the plan and in the store */
} OutlineResource;

/* It lives in the arena, points into its source, and has no parameters. */
situ_outline *outline_of_plan(const Plan *plan, Arena *arena);
situ_outline *outline_of_stored(const StoredModel *model, Arena *arena);

/* NULL if there is no resource at this path. */
const OutlineResource *outline_find(const situ_outline *outline, const char *path);
/* Says that there is none, and which may have been meant. Gives SITU_BAD_INPUT. */
situ_status outline_refuse_path(const situ_outline *outline, const EngineHost *host, const char *path);

#endif
