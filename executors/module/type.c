#include "executors/module/type.h"

#include "executors/module/module_file.h"
#include "kernel/module_state.h"

/* A module is cached by its content, so the same one is loaded once. */
static bool same_module(const Step *old, const Step *step) { return old->module->step == step->module->step; }

const ExecutorType MODULE_EXECUTOR = {
    .key = "module",
    .noun = "module",
    .reads_clock = true,
    .load_module = module_file_load,
    .open = module_open,
    .save = module_save,
    .load = module_load,
    .close = module_close,
    .same_as = same_module,
};
