/* A model as its author sees it: each object, resource, process, table and raster is an entry. A resource's own
 * formula is part of the resource here, and no process. It serves a model that has errors too. */
#ifndef ENGINE_CATALOGUE_CATALOGUE_H
#define ENGINE_CATALOGUE_CATALOGUE_H

#include "db/store/model.h"
#include "model/formula/variables.h"

typedef enum { ENTRY_OBJECT, ENTRY_RESOURCE, ENTRY_PROCESS, ENTRY_TABLE, ENTRY_RASTER, ENTRY_KIND_COUNT } EntryKind;

typedef struct {
    EntryKind kind;
    const char *path;
    TreeObject *object;           /* itself, or the one that holds it */
    Member *member;               /* NULL for an object */
    const StoredProcess *process; /* its own, or that of its formula or rate; NULL too if the model has errors */
} CatalogueEntry;

typedef struct {
    Model *model;
    Arena *arena;
    bool is_sound;
    CatalogueEntry *entries; /* the objects by their index, and then the members of each in turn, by kind */
    uint32_t entry_count;
    uint32_t *first_members; /* by object, and one more for the end */
    GHashTable *in_types;    /* the Location of each key under `types` */
} Catalogue;

/* It uses the model's caches, so nothing else may use the model meanwhile. */
Catalogue *catalogue_new(Model *model, bool is_sound);
void catalogue_free(Catalogue *catalogue);

/* The entry of that kind, or with ENTRY_KIND_COUNT of any; NO_ID if there is none. An array's name without brackets
 * finds its first element. */
uint32_t catalogue_find(const Catalogue *catalogue, const char *path, EntryKind kind);
uint32_t catalogue_member_id(const Catalogue *catalogue, const TreeObject *object, EntryKind kind,
                             const Member *member);
uint32_t catalogue_variable_id(const Catalogue *catalogue, const Variable *variable);
/* The entry that stands for one of the plan's processes. */
uint32_t catalogue_process_id(const Catalogue *catalogue, uint32_t process);

static inline const char *catalogue_name(const CatalogueEntry *entry) {
    return entry->member ? entry->member->name : entry->object->name;
}
static inline Location catalogue_where(const CatalogueEntry *entry) {
    return entry->member ? entry->member->where : entry->object->where;
}
/* Or NULL. */
const char *catalogue_about(const CatalogueEntry *entry);
/* NULL unless it is a resource that the load has come to. */
static inline Variable *catalogue_variable(const CatalogueEntry *entry) {
    return entry->member && entry->kind == ENTRY_RESOURCE ? entry->member->bound : NULL;
}
/* Whether only a type speaks of it. */
bool catalogue_is_inherited(const Catalogue *catalogue, const CatalogueEntry *entry);
/* Whether it is the object, or lies in it at any depth. */
bool catalogue_is_within(const CatalogueEntry *entry, const TreeObject *object);

#endif
