/* Dimensions, and the elements of the resources and processes that run over them. */
#ifndef MODEL_DIMENSIONS_H
#define MODEL_DIMENSIONS_H

#include "model/yaml/node.h"

enum { MOST_DIMENSIONS = 3, DIMENSION_MOST_ELEMENTS = 10000, ARRAY_MOST_ELEMENTS = 1000000 };

/* The library runs over this dimension. In a model that lacks it, `over` passes it by. */
#define DIMENSION_SUBSTANCE "substance"

typedef struct Dimension {
    const char *name;
    Location where;
    uint32_t count;
    const char *const *words;     /* the names of its elements, ending with NULL */
    const char *const *spellings; /* the same as its table spells them */
    GHashTable *places;           /* by word, counting from 1 */
} Dimension;

/* A place along each of some dimensions. */
typedef struct Element Element;
struct Element {
    const Dimension *over[MOST_DIMENSIONS];
    uint32_t at[MOST_DIMENSIONS];
    uint32_t rank;        /* the number of its dimensions */
    const char *array;    /* of a member's or a port's element: the name without brackets */
    const Element *outer; /* inside a `sum` or the like: the element for the other dimensions; or NULL */
};

/* False if it has no such element. */
bool dimension_place(const Dimension *dimension, const char *word, uint32_t *place);
/* Its first elements, for a message. Free it with g_free(). */
char *dimension_list(const Dimension *dimension);

/* False if the element, which may be NULL, does not run over the dimension. */
bool element_place(const Element *element, const Dimension *dimension, uint32_t *place);
/* How many elements its own dimensions have together; 1 for NULL. */
uint64_t element_count(const Element *element);
/* Moves on to the next, the last dimension first. After the last element it is at the first again, and gives false. */
bool element_advance(Element *element);
/* `name[fine,north]`. */
const char *element_name(Arena *arena, const char *name, const Element *element);
/* A copy of the node alone, whose formula is read at this element. */
const Node *element_bind(Arena *arena, const Node *node, const Element *element);

#endif
