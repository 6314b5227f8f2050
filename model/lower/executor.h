/* What an executor is given as its step is compiled, and what it gives back. */
#ifndef MODEL_LOWER_EXECUTOR_H
#define MODEL_LOWER_EXECUTOR_H

#include "model/formula/variables.h"
#include "model/model.h"

/* The ports live as long as the model. Processes whose ports agree in every field get the same arrays. */
typedef struct Binding {
    Model *model;
    TreeObject *object;
    uint32_t process;
    const Node *node; /* under its type's key */
    const Port *inputs, *outputs;
    uint32_t input_count, output_count;
    const double *constants; /* by input: its value if that is a constant, otherwise NaN. Only during the call */
    /* By input, or NULL if there are none: the formula of one that the outputs can do without, and that may not be
     * ready. The step does not wait for it and passes NaN, so the executor must evaluate it. */
    const Probe *const *side_inputs;
} Binding;

/* A module, with the ports that it declares. */
typedef struct LoadedModule {
    union {
        situ_module module; /* in this build's layout */
        Module watched;
    };
    const char *path;
    const Quantity **inputs, **outputs;       /* by port; a category's has the module's words */
    const Node **input_names, **output_names; /* as if written where the module is named, for ports that bind by name */
    uint32_t input_count, output_count;
} LoadedModule;

/* Reports it if not. */
bool module_has_port(Model *model, const LoadedModule *module, bool input, const char *port, Location where);

#endif
