#include "model/structures.h"

double structure_to_whole(const Structure *structure, uint32_t resource, double value) {
    const WholeResource *whole = &structure->resources[resource];
    return whole->words ? whole->words[(size_t)value] : conversion_apply(whole->conversion, value);
}

double structure_from_whole(const Structure *structure, uint32_t resource, double value) {
    const WholeResource *whole = &structure->resources[resource];
    if (!whole->words)
        return (value - whole->conversion.offset) * whole->conversion.over / whole->conversion.times;
    uint32_t word = 0;
    while (whole->words[word] != (uint32_t)value)
        word++;
    return word;
}

static uint32_t count_shared(char *const *wanted, const char *name) {
    g_auto(GStrv) own = g_strsplit(name, " ", -1);
    uint32_t count = 0;
    for (; *wanted; wanted++)
        count += g_strv_contains((const char *const *)own, *wanted);
    return count;
}

Model *model_find_structure(const Model *model, const char *name) {
    if (!model->structure || !name)
        return model_structure_at(model, 0);
    const Structures *all = model->structure->all;
    for (uint32_t i = 0; i < all->count; i++)
        if (g_str_equal(all->items[i].name, name))
            return all->items[i].model;
    g_auto(GStrv) wanted = g_strsplit(name, " ", -1);
    uint32_t best = 0, most = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        uint32_t count = count_shared(wanted, all->items[i].name);
        best = count > most ? i : best;
        most = MAX(most, count);
    }
    return all->items[best].model;
}
