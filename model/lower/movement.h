/* How the values of a program move between instants, in a model with adaptive stocks. */
#ifndef MODEL_LOWER_MOVEMENT_H
#define MODEL_LOWER_MOVEMENT_H

#include "kernel/solver/system.h"
#include "model/formula/drafts.h"

enum {
    MOVES_WITH_STOCK = 1,
    MOVES_WITH_TIME = 2,
    GLIDES_WITH_STOCK = 4, /* it moves so, and not only by jumps */
    GLIDES_WITH_TIME = 8,
};

/* What is known of one program. */
typedef struct {
    Equation equation;
    Ids loads;     /* the resources whose present values it reads */
    uint8_t moves; /* of all that it reads */
    bool has_switches, reads_past, draws;
    double longest_step;                  /* with which no hour or day that it reads is missed; or 0 */
    bool follows_time;                    /* its result glides with the time */
    uint16_t equates_time, equates_stock; /* the part in which `==` or `!=` has such a gliding side, counted from 1 */
} Movement;

/* `moves` goes by resource, and gains the program's outputs. */
Movement movement_find(Model *model, Equation equation, uint8_t *moves);

#endif
