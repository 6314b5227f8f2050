/* What the parts of model/tree/tree.h share.
 *
 * An object is described by layers: bodies as they were written, each over those before it. A Recipe holds the layers,
 * a MergedBody is what they add up to under one choice, and each object is a copy of a MergedBody. So merging is done
 * once for a type, however many objects it has. */
#ifndef MODEL_TREE_PRIVATE_H
#define MODEL_TREE_PRIVATE_H

#include "model/tree/each_rows.h"
#include "model/tree/tree.h"

typedef struct MergedBody MergedBody;

typedef struct {
    const Node *name;
    const Node *base; /* a body to go under all others, or NULL */
    Layers own;       /* without their types' */
    /* The rest is filled in on first use. */
    Layers layers;
    Choice choice;       /* with a count of 0 if there is no `one_of` */
    MergedBody **shapes; /* by alternative */
} Recipe;

struct MergedBody {
    ObjectKeys keys;
    Members resources, processes, tables, rasters;
    Recipe *children; /* in path order */
    uint32_t child_count;
    const Node *geometry, *each, *flows_to;
    WaterRole water;
    Recipe row; /* of the children that `each` makes */
};

/* An object whose `each` is still to be expanded. */
typedef struct {
    TreeObject *object;
    MergedBody *shape;
} Group;

/* A cell that names an alias, and waits for the alias's target. */
typedef struct {
    TreeObject *object;
    Member *alias;
    const Node *cell;
} AliasCell;

/* What a resource's setting was before the command line's. */
typedef struct {
    Member *member;
    const Node *setting;
} Override;

/* A dimension that comes from a table, whose other columns set arrays. */
typedef struct {
    const Dimension *dimension;
    EachRows *rows;
} DimensionRows;

typedef struct {
    Model *model;
    const TreeFormulas *formulas;
    Arena *arena; /* the model's */
    Diagnostics *diagnostics;
    const Node *types;
    Recipe *root_recipe;
    GHashTable *merges;     /* see tree_merge() */
    GHashTable *geometries; /* by their nodes */
    GHashTable *wanted;     /* from an object's path to the alternative that `--choose` names */
    GHashTable *arrays;     /* see arrays.c */
    GArray *choices, *groups, *alias_cells, *overridden, *dimension_rows;
    size_t object_count, member_count;
    bool too_large, has_bad_array;
    bool has_links; /* the model has a `flows_to` or substances, so the library's parts get their `with_links` */
} Expansion;

/* Each list ends with NULL. */
extern const char *const TREE_ROOT_KEYS[];
extern const char *const TREE_EACH_KEYS[];

/* The root's keys with the included files merged in. NULL after an error. */
const Node *tree_read_files(Model *model);
/* Checks the keys and names of the root and of every body in it, used or not. False if the types cannot be expanded. */
bool tree_check_bodies(Model *model, const Node *root);

typedef enum { MERGE_RESOURCE, MERGE_PROCESS, MERGE_TABLE, MERGE_GEOMETRY, MERGE_EACH } MergeKind;

GHashTable *tree_merges_new(void);
/* `over` merged over `under`, which may be NULL. Equal arguments give one pointer. */
const Node *tree_merge(Expansion *expansion, MergeKind kind, const Node *under, const Node *over);
/* Whether a resource as written says where its value comes from. */
bool tree_names_a_source(const Model *model, const Node *resource);

/* Fills `model->tree.dimensions` from the root's key, which may be NULL. False after an error. */
bool tree_read_dimensions(Expansion *expansion, const Node *dimensions);
/* The same from the root, with the dimension that its `substances` make, and `model->tree.substances`. False after an
 * error. */
bool tree_read_substances(Expansion *expansion, const Node *root);
/* The members, with each that has `over` replaced by its elements. */
Members tree_expand_arrays(Expansion *expansion, Members whole, bool are_resources);

Layers tree_layers_join(Arena *arena, Layers under, Layers over);
/* Fills in `layers` and `choice`, once. */
void tree_prepare_recipe(Expansion *expansion, Recipe *recipe);
MergedBody *tree_shape(Expansion *expansion, Recipe *recipe, uint32_t chosen);

/* Whether so many more objects fit. If not, it reports so and sets `too_large`. */
bool tree_has_room(Expansion *expansion, size_t objects, Location where);
/* Makes an object and its listed children, given its `name`, `where`, `parent` and `row_name`. The caller links it to
 * its parent, and gives it the shape's geometry. NULL once the model is too large. */
MergedBody *tree_expand(Expansion *expansion, TreeObject *object, Recipe *recipe);
/* The same with the geometry, for a child that is listed by name. */
TreeObject *tree_expand_listed(Expansion *expansion, TreeObject *parent, Recipe *recipe);
/* The object's path in quotes, or "the root", for a message. It lives as long as the model. */
static inline const char *tree_describe(Expansion *expansion, const char *path) {
    return *path ? arena_printf(expansion->arena, "'%s'", path) : "the root";
}

/* Refuses each of these Recipes whose name is a slip for one of `names`. Both are in path order. */
void tree_check_misnamed_children(Expansion *expansion, const GPtrArray *strays, const GPtrArray *names, bool are_rows);

void tree_expand_each(Expansion *expansion, Group group);
/* Links the objects of these rows as the column says. `by_row` is NULL at a row that made none. A cell counts over the
 * `flows_to` of the row's type, but not over that of a listed child, which `links_itself`. */
void tree_link_rows(Expansion *expansion, const EachRows *rows, const Node *column_name, TreeObject *const *by_row,
                    const bool *links_itself, GHashTable *by_name);

/* Whether `flows_to` stands in this body or in any below it, used or not. */
bool tree_mentions_links(const Node *body);
/* In the finished tree: makes the links of the key `flows_to`, and then judges those that carry water. */
void tree_link_objects(Expansion *expansion);
void tree_link_water(Expansion *expansion);

/* Whether other choices would give the model a resource at this path, or with `is_choice` a `one_of`. */
bool tree_has_elsewhere(Expansion *expansion, const char *path, bool is_choice);
/* The same for only those choices that the run makes. */
bool tree_has_in_time(Expansion *expansion, const char *path, bool is_choice);

/* These read the root's `choose` and `set`, and over them the model's options. The checks report what named nothing in
 * the finished tree. */
void tree_read_choices(Expansion *expansion);
uint32_t tree_choose(Expansion *expansion, const TreeObject *object, Choice choice);
void tree_check_choices(Expansion *expansion, TreeObject *root);
/* Applies those that name something so far, afresh each time. */
void tree_apply_settings(Expansion *expansion, TreeObject *root);
void tree_check_settings(Expansion *expansion, TreeObject *root);

/* Gives the object the geometry that this node describes, which may be NULL. */
void tree_place(Expansion *expansion, TreeObject *object, const Node *geometry);

#endif
