/* A stock's step, from one tick to the next.
 *
 * The stock's flow has the tick as its stamp, and holds the gain that is expected by the step's end. A rate's program
 * always gives the gain over the whole step, so each stretch between two changes earns its share of that by time. A
 * step in which the rate stays the same is one stretch, and its gain is the program's own number. */
#ifndef KERNEL_STOCKS_H
#define KERNEL_STOCKS_H

#include "kernel/state.h"

/* The greatest `first_epoch` of the first instant that a Run has. */
enum { FIRST_INSTANTS_EPOCH = 2 };

/* stocks.c */
void stocks_open(Run *run);
void stocks_close(Run *run);
/* The stages of an instant, in order: before its first process; after its last; and just before it is settled. */
void stocks_hold(Run *run);
Outcome stocks_follow_changes(Run *run);
void stocks_begin_steps(Run *run);
Service service_held, service_step_length;

/* NULL if the stock needs none. */
const Rate *stock_rate(const Plan *plan, uint32_t stock);
static inline Cell *stock_flow(const Run *run, uint32_t stock) {
    return &run->machine.cells[run->plan->resources[stock].flow];
}
/* Its state in the step under way. */
static inline StockState stock_state(const Run *run, uint32_t stock) {
    const Cell *flow = stock_flow(run, stock);
    StockState state = run->stocks[stock];
    return state.from >= flow->stamp && !isnan(flow->value) ? state : (StockState){flow->stamp, .full = flow->value};
}
/* For a changed model, once the calendar is filled: the step under way ends at its clock's next tick, not at this. */
void stock_move_step_end(Run *run, uint32_t stock, Time old_end);
/* For an adaptive stock: what it has gained in this step, up to the run's time. */
void stock_set_earned(Run *run, uint32_t stock, double earned);
/* For a changed model: forgets what the step has earned, and makes the rest of it a step of its own. */
void stock_begin_step_now(Run *run, uint32_t stock);

/* overshoot.c */
/* The share of the way to the amount at which the rate would vanish that a whole step of this gain goes. */
double overshoot_measure(Run *run, const Condition *condition, double gain);
/* Fails the run if the step that ends now has gone further than all the way. */
bool overshoot_check(Run *run, const Condition *condition);

#endif
