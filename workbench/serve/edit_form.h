/* What the inspector shows of an entry, and what the palette offers: see page/model_edits.js. */
#ifndef WORKBENCH_SERVE_EDIT_FORM_H
#define WORKBENCH_SERVE_EDIT_FORM_H

#include <jansson.h>

#include "engine/catalogue/catalogue.h"

json_t *edit_form_json(const Catalogue *catalogue, const CatalogueEntry *entry);
/* Each scalar is a string or null. A missing node gives NULL. */
json_t *edit_node_json(const Node *node);

#endif
