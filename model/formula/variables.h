/* A resource's keys, and the type that they give it. */
#ifndef MODEL_FORMULA_VARIABLES_H
#define MODEL_FORMULA_VARIABLES_H

#include "model/data/bind_table.h"

/* Every ValueType in a plan is the first member of one of these. Numbers with one spelling of their unit share it. */
typedef struct {
    ValueType type;
    const Unit *unit; /* NULL unless it is a number */
} Quantity;

extern const Quantity QUANTITY_GEOMETRY;

static inline const Quantity *quantity_of(const ValueType *type) { return (const Quantity *)type; }

/* A resource's keys, read once for all the objects that share them. */
typedef struct {
    const Quantity *quantity; /* NULL after an error */
    bool typed;               /* it states `unit` or `values` */
    bool shared;
    const Node *value, *initial, *rate, *data, *ask, *valid, *alias, *range, *executor;
    const char *about;
} ResourceSpec;

typedef enum SMALL_ENUM { VARIABLE_UNSEEN, VARIABLE_BUSY, VARIABLE_KNOWN, VARIABLE_BAD } VariableState;
/* A resource of the tree, on its way to the plan. */
typedef struct Variable Variable;
struct Variable {
    const Member *member;
    TreeObject *object;
    const ResourceSpec *spec;
    const char *path;
    Variable *target;         /* itself, unless it is an alias; NULL if that leads nowhere */
    const Quantity *quantity; /* as it is read under this name */
    uint32_t id;
    VariableState linking, valuing;
    bool produced, drawn;
    bool late;           /* its `initial` is worked out at the first instant, and `value` only stands in */
    uint32_t derivation; /* of `value`, if it comes of a parameter; or 0 */
    double value;        /* the constant or `initial`; for this replicate if it is drawn */
};

const Quantity *quantity_number(Model *model, const char *text, const Unit *unit);
/* From `unit`, `values` or a literal `value`. NULL after an error. */
const Quantity *quantity_read(Model *model, const Node *spec, const Node *literal);
Variable *variable_of(Model *model, TreeObject *object, Member *member);
const char *about_of(const Node *map);
bool variable_is_constant(const Variable *variable);
const char *path_join(Model *model, const TreeObject *object, const char *name);
/* Read once. NULL after an error. */
const BoundTable *table_of(Model *model, TreeObject *object, Member *member);
/* Its setting, `value` or `initial`; or NULL. */
const Node *variable_value_node(const Variable *variable);
/* The unit that a resource's `unit` or literal value gives it, which may be "". NULL for an alias that states none, and
 * for a unit that cannot be read. */
const char *resource_stated_unit(Model *model, const Node *spec);

#endif
