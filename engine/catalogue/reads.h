/* What reads what, among the entries of a catalogue. */
#ifndef ENGINE_CATALOGUE_READS_H
#define ENGINE_CATALOGUE_READS_H

#include "engine/catalogue/catalogue.h"

typedef struct {
    uint32_t from, to; /* entries: `to` reads `from` */
} CatalogueRead;

/* An array of CatalogueRead, by reader, with no repeats and none from an entry to itself. A resource reads the process
 * that writes it, and an alias its target. In a model with errors it has what the formulas name. */
GArray *catalogue_list_reads(const Catalogue *catalogue);

#endif
