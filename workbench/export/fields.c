#include "workbench/export/fields.h"

#include <string.h>

FieldSet field_set_new(Arena *arena, Units *units) {
    return (FieldSet){arena, units, arena_array(arena, sizeof(ResultField)),
                      arena_table(arena, g_str_hash, g_str_equal, NULL),
                      arena_table(arena, g_str_hash, g_str_equal, NULL)};
}

static const Unit *parse(Units *units, const char *text) {
    g_autofree char *why = NULL;
    return unit_parse(units, text, &why);
}

/* A plain number may stand for anything, and what `mo` and `yr` come to depends on the date. So those stay apart. */
static bool find_conversion(Units *units, const char *from, const char *to, Conversion *conversion) {
    *conversion = (Conversion){1, 1, 0};
    if (strcmp(from, to) == 0)
        return true;
    const Unit *source = *from && *to ? parse(units, from) : NULL, *target = source ? parse(units, to) : NULL;
    if (!target || !unit_same_dimension(source, target) || unit_is_reading(source) != unit_is_reading(target) ||
        unit_calendar_months(source) != unit_calendar_months(target))
        return false;
    *conversion = unit_conversion(source, target);
    return true;
}

FieldPlace field_set_place(FieldSet *set, const char *name, const ValueType *type) {
    GArray *namesakes = g_hash_table_lookup(set->by_name, name);
    if (!namesakes)
        g_hash_table_insert(set->by_name, (void *)name, namesakes = arena_array(set->arena, sizeof(guint)));
    FieldPlace place;
    for (guint i = 0; i < namesakes->len; i++) {
        place.field = g_array_index(namesakes, guint, i);
        const ResultField *field = &g_array_index(set->list, ResultField, place.field);
        if (field->kind == type->kind && find_conversion(set->units, type->unit, field->unit, &place.conversion))
            return place;
    }
    place = (FieldPlace){set->list->len, {1, 1, 0}};
    g_array_append_val(namesakes, place.field);
    g_array_append_val(set->list, ((ResultField){name, type->kind, arena_string(set->arena, type->unit)}));
    return place;
}

void field_set_tell_apart(FieldSet *set) {
    for (guint i = 0; i < set->list->len; i++) {
        ResultField *field = &g_array_index(set->list, ResultField, i);
        if (((GArray *)g_hash_table_lookup(set->by_name, field->name))->len > 1)
            field->name = arena_printf(set->arena, "%s (%s)", field->name,
                                       *field->unit ? field->unit : store_kind_name(field->kind));
    }
}
