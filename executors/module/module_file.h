/* A module's definition: loaded, copied into this build's layout, and checked. */
#ifndef EXECUTORS_MODULE_MODULE_FILE_H
#define EXECUTORS_MODULE_MODULE_FILE_H

#include "model/lower/executor.h"

const LoadedModule *module_file_load(Model *model, const Node *file);

#endif
