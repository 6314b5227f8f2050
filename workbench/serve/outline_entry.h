/* A catalogue's entries as the page takes them: see page/outline.js. */
#ifndef WORKBENCH_SERVE_OUTLINE_ENTRY_H
#define WORKBENCH_SERVE_OUTLINE_ENTRY_H

#include <jansson.h>

#include "engine/catalogue/catalogue.h"

json_t *outline_entry_json(const Catalogue *catalogue, uint32_t id);
/* Up to `most` of these entries, a GArray of uint32_t, from number `first` on, with their count. */
json_t *outline_entries_json(const Catalogue *catalogue, const GArray *ids, uint32_t first, uint32_t most);
/* ENTRY_KIND_COUNT for anything but the name of a kind. */
EntryKind outline_entry_kind(const json_t *name);
/* The resources that tell most of an object, the best first. */
GArray *outline_entry_main(const Catalogue *catalogue, const TreeObject *object, uint32_t most);

#endif
