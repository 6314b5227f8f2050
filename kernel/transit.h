/* What is on its way through a `delay`.
 *
 * A transit is fed at the end of each instant at which one of its inputs was written, and so sees all of them whatever
 * its reader's clock. A plug keeps what it was fed in a trail; stages keep amounts. A reader on a clock gets the mean
 * over its coming step, which is worked out at the tick whether or not the formula then asks for it. */
#ifndef KERNEL_TRANSIT_H
#define KERNEL_TRANSIT_H

#include "kernel/stages.h"
#include "kernel/state.h"

struct TransitState {
    Time changed; /* when `input` took effect; TIME_NONE before the first feed */
    double input;
    bool called; /* it is to be fed at the end of this instant */

    /* The step under way. Its mean is `known + guess * share / length`. */
    Time step_from, step_to; /* TIME_NONE before the first tick */
    double known;            /* the part that comes of the past */
    double share;            /* for how many microseconds' worth of the step the present input counts */
    double guess;            /* that input as the reader had it; NaN until it is known */

    Time sent; /* of a plug: what entered before this has been given out */

    Stages stages;
    double *recent;  /* what has entered the stages since the last tick, as it stood at `moved` */
    double *earlier; /* the rest, as it will stand at `step_to` */
    Time moved;
    double owed; /* what has left of `recent`, and is given out in the next step */
};

void transits_open(Run *run);
void transits_close(Run *run);
void transit_call(Run *run, uint32_t transit);
/* When the clock's next step is known. */
void transits_tick(Run *run, const Clock *clock);
/* Those that are called for, once the instant's values are final. */
void transits_feed(Run *run);
Service service_transit;

#endif
