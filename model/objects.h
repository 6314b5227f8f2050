/* The objects of a model, once includes are merged, types applied, choices made, and `each` expanded. Formulas and the
 * keys of resources and processes are still text. */
#ifndef MODEL_OBJECTS_H
#define MODEL_OBJECTS_H

#include "model/dimensions.h"

/* A resource, process, table or raster of an object. */
typedef struct {
    const char *name;
    Location where; /* of its name */
    /* After merging; objects of one type share the pointer wherever they add nothing. Always a map: `area: 12 km2` is
     * `{value: 12 km2}`. */
    const Node *spec;
    const Node *setting;    /* a scalar from `--set` or from a column of `each`, or NULL */
    const Element *element; /* if it is one of an array, whose name is then `pile[fine]`; or NULL */
    void *bound;            /* for the stages that follow */
    /* The first and the last of the object's bodies that speak of it, counted from its most basic type. */
    uint16_t first_layer, last_layer;
    uint32_t parameter : 29; /* its place among the model's parameters, counting from 1; or 0 */
    bool as_written : 1;     /* it says so, or the body that brings it in does */
    bool is_overridden : 1;  /* a later body than the first gives it a source or an `initial` */
    bool named : 1;          /* a formula, a port or an alias has looked it up */
} Member;

/* Without padding, since each object has several. */
typedef struct __attribute__((packed, aligned(4))) {
    Member *items; /* in path order, but the elements of an array in the order of its dimensions */
    uint32_t count;
} Members;

/* Its name without brackets. */
static inline const char *member_stem(const Member *member) {
    return member->element ? member->element->array : member->name;
}

/* What a name such as `pile`, `pile[fine]` or `pile[size,north]` comes to. */
typedef struct {
    Member *member; /* or NULL */
    /* The rest says why it is NULL. */
    Member *named;            /* what has the name without brackets, or its first element; or NULL */
    const Dimension *unbound; /* for which no element is given */
    const Dimension *lacking; /* which lacks the element `word`. If neither is set, the count of indices is wrong */
    const char *word;         /* it runs to a comma, a bracket or its end */
} Lookup;

/* Bodies as they were written, each over those before it. */
typedef struct {
    const Node **bodies;
    uint32_t count;
} Layers;

typedef struct TreeObject TreeObject;

/* What a part of the library does with water, as the key `water` of its type says. The last four take it in. */
typedef enum SMALL_ENUM {
    WATER_NONE,
    WATER_SOURCE,
    WATER_CATCHMENT,
    WATER_OUTLET,
    WATER_BED,
    WATER_POOL,
    WATER_REACH,
    WATER_TREATMENT,
    WATER_PATH,
} WaterRole;

/* What `flows_to` makes, as a key or as a column. */
typedef struct {
    TreeObject *to;
    Location where;
    bool carries_water;
    bool is_late;    /* its water may change between the ticks of the part that takes it */
    bool is_on_loop; /* of links alone, with no outlet in it */
} FlowLink;

/* Without padding, like Members. */
typedef struct __attribute__((packed, aligned(4))) {
    TreeObject **items; /* in path order */
    uint32_t count;
} TreeObjects;

/* What an object's bodies say of it. Objects that are merged from the same bodies share this. */
typedef struct {
    Layers layers;                         /* what it is merged from, its most basic type first */
    const char *type, *about;              /* or NULL */
    const Node *step, *method, *tolerance; /* its own keys, or NULL */
} ObjectKeys;

struct TreeObject {
    const char *name, *path; /* "" for the root */
    const ObjectKeys *keys;
    const char *row_name; /* what `{name}` stands for, here and in its children; or NULL */
    Location where;
    TreeObject *parent;
    uint32_t index;      /* in Tree.objects, in the plan and on the map; set once the tree is whole */
    bool in_network;     /* a link joins it to another, or its `each` makes links */
    bool reads_upstream; /* a formula has asked for its `upstream` */
    WaterRole water;
    const Node *flows_to; /* or NULL */
    FlowLink *link;       /* or NULL */
    TreeObjects children, upstream, downstream;
    Members resources, processes, tables, rasters;
    struct Geometry *geometry; /* its own, or NULL */
};

static inline bool water_is_taken_by(const TreeObject *object) { return object->water >= WATER_POOL; }
static inline bool water_feeds(const TreeObject *from, const TreeObject *to) {
    return from->link && from->link->to == to && from->link->carries_water;
}

/* A `one_of` that the choices reach. */
typedef struct {
    const char *object; /* its path */
    const char *const *names;
    uint32_t count, chosen;
    Location where;
    const Node *chosen_by; /* or NULL */
} Choice;

typedef struct {
    const Node *root;      /* the root's keys, with the included files merged in */
    TreeObjects objects;   /* the root first, then in path order */
    const Choice *choices; /* in path order */
    uint32_t choice_count;
    const Choice *changing; /* likewise, those that the run makes, which are not among the others */
    uint32_t changing_count;
    GHashTable *dimensions;        /* by name; NULL if the model has none */
    struct Substances *substances; /* model/substances.h; or NULL */
    bool is_compiled;              /* every process has been compiled once */
} Tree;

/* NULL if there is none. */
const Dimension *tree_dimension(const Tree *tree, const char *name);
/* An index is an element or a dimension. That, and an array without brackets, are taken at `at`, which may be NULL. */
Lookup tree_look_up(const Tree *tree, Members members, const char *name, const Element *at);
/* Why an array gave no member. Free it with g_free(). */
char *lookup_describe(Lookup lookup);

/* NULL if there is none. They take logarithmic time, and work on a tree that is still being built. */
Member *tree_member(Members members, const char *name);
/* The member with this name up to any '[', or the first element of the array that has it. */
Member *tree_named(Members members, const char *name);
TreeObject *tree_child(const TreeObject *object, const char *name);
/* The nearest of `object` and its ancestors with a resource or child of this name, or NULL. `skipped` is an alias that
 * is not to find itself, or NULL. */
TreeObject *tree_scope_of(TreeObject *object, const char *name, const Member *skipped);
void tree_sort_objects(TreeObjects objects);

#endif
