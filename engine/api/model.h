/* The inside of a situ_model. */
#ifndef ENGINE_API_MODEL_H
#define ENGINE_API_MODEL_H

#include "engine/api/call.h"
#include "engine/loading.h"

struct situ_model {
    atomic_int references;
    situ_context *context;
    Arena *arena; /* of the options; under model_lock(), of the outline too */
    Loaded loaded;
    const situ_outline *_Atomic outline; /* made on first use */
};

/* Gives the model, with another reference for situ_model_free(). */
situ_model *api_model_share(const situ_model *model);

/* What makes one run of a model differ from another. */
typedef struct {
    const char *const *settings; /* after the model's own */
    uint64_t seed;
    uint32_t replicate;
} Variant;

/* Loads the model again from what it first read, as the command would with these options: it has no parameters. NULL
 * after saying why not, which is SITU_BAD_INPUT. */
situ_model *api_model_reload(Call *call, const situ_model *model, Variant variant);

#endif
