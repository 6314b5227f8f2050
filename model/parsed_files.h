/* Remembers, for as long as the process lives, what each model file last parsed to. `check` and `compare` load a model
 * once for each situation, and would otherwise read every alternative each time. */
#ifndef MODEL_PARSED_FILES_H
#define MODEL_PARSED_FILES_H

#include "model/model.h"

/* As node_read(). The nodes live at least as long as the model. */
const Node *parsed_files_read(Model *model, const char *path, Location where);
/* Whether the files just read are those of the last model for which parsed_files_approve() was called. */
bool parsed_files_are_approved(const Model *model);
void parsed_files_approve(const Model *model);

#endif
