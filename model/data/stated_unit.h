/* The units that data files state, as loggers and agencies spell them. */
#ifndef MODEL_DATA_STATED_UNIT_H
#define MODEL_DATA_STATED_UNIT_H

#include "model/model.h"

/* How a text stands to the unit that the model wants. Of two statements about a column, the later in this list counts.
 */
typedef enum {
    STATED_NOTHING,   /* no unit, as in `flow (gauge A)` */
    STATED_UNKNOWN,   /* it has the form of a unit, but cannot be read */
    STATED_OTHER,     /* a unit of another dimension */
    STATED_AMOUNT,    /* the wanted unit times a time, as `mm` is for `mm/d` */
    STATED_FITTING,   /* a unit of the wanted dimension */
    STATED_AMBIGUOUS, /* it may mean several units, as `gpm` does */
} StatedFit;

/* The texts live as long as the model. */
typedef struct {
    StatedFit fit;
    const char *written;  /* as the file has it */
    const char *spelling; /* as a model would have it; this and `unit` are set for an amount or a unit that fits */
    const Unit *unit;
} StatedUnit;

static inline bool stated_unit_is_usable(StatedUnit stated) {
    return stated.fit == STATED_FITTING || stated.fit == STATED_AMOUNT;
}

/* `wanted` is a unit that can be parsed, or NULL if any unit fits. */

/* A cell that is meant to hold a unit, such as `Deg F` or `[cm]`. */
StatedUnit stated_unit_in_cell(Model *model, const char *cell, const char *wanted);
/* What stands in a heading's brackets or after its commas, or else the heading's ending, as in `flow_L_s`. */
StatedUnit stated_unit_in_heading(Model *model, const char *heading, const char *wanted);
/* Whether the whole text is an ending that states a unit, as `L_s` is. */
bool stated_unit_is_ending(Model *model, const char *text, const char *wanted);

#endif
