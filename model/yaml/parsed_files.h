/* Remembers what each file of the model that was last loaded parsed to. `check` and `compare` load a model once for
 * each situation, and would otherwise read every alternative each time. Any thread may call these. */
#ifndef MODEL_YAML_PARSED_FILES_H
#define MODEL_YAML_PARSED_FILES_H

#include "model/model.h"

/* As node_read(). The nodes live at least as long as the model. */
const Node *parsed_files_read(Model *model, const char *path, Location where);
/* Whether the files that it has read are those of the last model for which parsed_files_approve() was called. */
bool parsed_files_are_approved(const Model *model);
void parsed_files_approve(const Model *model);

#endif
