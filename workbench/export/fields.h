/* The fields of a layer: one for each name of a resource, as long as the namesakes can share it. */
#ifndef WORKBENCH_EXPORT_FIELDS_H
#define WORKBENCH_EXPORT_FIELDS_H

#include "db/layers/geopackage.h"
#include "units/units.h"

typedef struct {
    Arena *arena;
    Units *units;
    GArray *list;          /* of ResultField */
    GHashTable *by_name;   /* each gives a GArray of the indices of its fields */
    GHashTable *converted; /* for the caller: the fields whose conversion it has warned of */
} FieldSet;

typedef struct {
    guint field;
    Conversion conversion; /* into the field's unit */
} FieldPlace;

FieldSet field_set_new(Arena *arena, Units *units);
/* Finds or adds the field for such values. The name must last. */
FieldPlace field_set_place(FieldSet *set, const char *name, const ValueType *type);
/* Where namesakes have several fields, it adds the unit or the kind to each one's name. Call it once, at the end. */
void field_set_tell_apart(FieldSet *set);

#endif
