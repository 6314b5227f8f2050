/* What bears on what within an instant: the graph that leads from resources, through on-demand and `when` processes and
 * their rules' calls, to other resources and to conditions. */
#ifndef MODEL_LOWER_INFLUENCE_H
#define MODEL_LOWER_INFLUENCE_H

#include "model/model.h"

typedef enum { UPSTREAM, DOWNSTREAM } Direction;

/* The nodes are the resources, then the processes, the conditions, and the calls, which many processes may share. */
typedef struct {
    uint32_t first_process, first_condition, first_call, count;
    uint32_t *starts[2], *neighbours[2]; /* by Direction */
    uint8_t *marks;                      /* by node: bits that the user chooses */
} Influence;

Influence influence_new(const Model *model);
void influence_free(Influence *graph);

static inline Ids influence_next(const Influence *graph, uint32_t node, Direction direction) {
    const uint32_t *start = graph->starts[direction] + node;
    return (Ids){graph->neighbours[direction] + start[0], start[1] - start[0]};
}

/* Gives the mark to all that lies in this direction from a node that has it. */
void influence_spread(Influence *graph, uint8_t mark, Direction direction);

#endif
