#include "model/dimensions.h"

enum { MOST_LISTED = 12 };

bool dimension_place(const Dimension *dimension, const char *word, uint32_t *place) {
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(dimension->places, word));
    *place = found ? found - 1 : 0;
    return found;
}

char *dimension_list(const Dimension *dimension) {
    GString *list = g_string_new(NULL);
    for (uint32_t i = 0; i < MIN(dimension->count, MOST_LISTED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", dimension->words[i]);
    return g_string_free(g_string_append(list, dimension->count > MOST_LISTED ? ", ..." : ""), false);
}

bool element_place(const Element *element, const Dimension *dimension, uint32_t *place) {
    for (; element; element = element->outer) {
        for (uint32_t i = 0; i < element->rank; i++) {
            if (element->over[i] == dimension) {
                *place = element->at[i];
                return true;
            }
        }
    }
    return false;
}

uint64_t element_count(const Element *element) {
    uint64_t count = 1;
    for (uint32_t i = 0; element && i < element->rank; i++)
        count *= element->over[i]->count;
    return count;
}

bool element_advance(Element *element) {
    for (uint32_t i = element->rank; i-- > 0; element->at[i] = 0)
        if (++element->at[i] < element->over[i]->count)
            return true;
    return false;
}

const char *element_name(Arena *arena, const char *name, const Element *element) {
    g_autoptr(GString) text = g_string_new(name);
    for (uint32_t i = 0; i < element->rank; i++)
        g_string_append(g_string_append_c(text, i ? ',' : '['), element->over[i]->words[element->at[i]]);
    return arena_string(arena, g_string_append(text, element->rank ? "]" : "")->str);
}

const Node *element_bind(Arena *arena, const Node *node, const Element *element) {
    if (!node || node->element == element)
        return node;
    Node *bound = arena_copy(arena, node, sizeof *node);
    bound->element = element;
    return bound;
}
