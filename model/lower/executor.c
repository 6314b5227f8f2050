#include "model/lower/executor.h"

#include <string.h>

#include "model/formula/drafts.h"

bool module_has_port(Model *model, const LoadedModule *module, bool input, const char *port, Location where) {
    uint32_t count = input ? module->input_count : module->output_count;
    const char **names = ARENA_NEW(model->lowering->scratch, const char *, count);
    for (uint32_t i = 0; i < count; i++) {
        names[i] = (input ? module->input_names : module->output_names)[i]->text;
        if (strcmp(names[i], port) == 0)
            return true;
    }
    diagnostics_error(model->diagnostics, where, "module '%s' has no %s '%s'", module->path, input ? "input" : "output",
                      port);
    diagnostics_suggest(model->diagnostics, port, names, count);
    return false;
}
