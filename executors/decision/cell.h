/* The form of an input's cell, with no regard to what its column holds. */
#ifndef EXECUTORS_DECISION_CELL_H
#define EXECUTORS_DECISION_CELL_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef enum { CELL_VALUE, CELL_BELOW, CELL_AT_MOST, CELL_ABOVE, CELL_AT_LEAST, CELL_BETWEEN } CellRelation;

typedef struct {
    CellRelation relation;
    const char *first, *second; /* texts that are not empty; only CELL_BETWEEN has a second */
} CellItem;

/* It holds if any of its items does, or with `is_negated` if none does. So the cell for any value has only that. */
typedef struct {
    const CellItem *items;
    uint32_t count;
    bool is_negated;
} CellForm;

/* Empty, or a dash. */
bool cell_is_blank(const char *text);
/* The text is UTF-8. A comma between two digits parts items only if `parts_digits`, since it may be a decimal mark.
 * Gives NULL, or else what is wrong. */
const char *cell_parse(Arena *arena, const char *text, bool parts_digits, CellForm *form);

#endif
