/* Following a rate that changes between its stock's ticks. */
#include "kernel/stocks.h"

#include "kernel/compare.h"
#include "kernel/schedule/activation.h"

void stocks_open(Run *run) {
    const Plan *plan = run->plan;
    run->stocks = memory_new(plan->resource_count > plan->named_count ? plan->named_count : 0, sizeof *run->stocks);
    for (const Clock *clock = plan->clocks; clock < plan->clocks + plan->clock_count; clock++)
        for (uint32_t i = 0; i < clock->stocks.count; i++)
            run->stocks[clock->stocks.items[i]].from = TIME_NONE;
    run->held = memory_new(plan->held_count, sizeof *run->held);
    for (uint32_t i = 0; i < plan->held_count; i++)
        run->held[i] = NAN;
}

void stocks_close(Run *run) {
    free(run->stocks);
    free(run->held);
    free(run->twins);
    free(run->rates.items);
}

Time run_step_end(const Run *run, uint32_t process) { return run->step_ends[run->plan->processes[process].clock]; }

Time run_stock_step_end(const Run *run, uint32_t stock) {
    return run_step_end(run, run->plan->resources[run->plan->resources[stock].flow].producers.items[0]);
}

const Rate *stock_rate(const Plan *plan, uint32_t stock) {
    uint32_t condition = plan->processes[plan->resources[plan->resources[stock].flow].producers.items[0]].condition;
    return condition == NO_ID ? NULL : plan->conditions[condition].rate;
}

StockStretch run_stock_stretch(const Run *run, uint32_t stock) {
    StockState state = stock_state(run, stock);
    return (StockStretch){stock_flow(run, stock)->stamp, run_stock_step_end(run, stock), state.from, state.earned,
                          state.full};
}

/* The product comes first, so that whole hours of whole rates are exact. */
double stretch_gain(StockStretch stretch, Time until) {
    Time part = until - stretch.from, whole = stretch.step_to - stretch.step_from;
    return part == whole ? stretch.full : stretch.full * (double)part / (double)whole;
}

static double gain_by_end(StockStretch stretch) {
    double rest = stretch_gain(stretch, stretch.step_to);
    return stretch.from == stretch.step_from ? rest : stretch.earned + rest;
}

static void expect_gain(Run *run, uint32_t stock, StockState state) {
    run->stocks[stock] = state;
    stock_flow(run, stock)->value = gain_by_end(run_stock_stretch(run, stock));
}

void stock_move_step_end(Run *run, uint32_t stock, Time old_end) {
    StockState state = stock_state(run, stock);
    double from = (double)stock_flow(run, stock)->stamp;
    double ratio = ((double)run_stock_step_end(run, stock) - from) / ((double)old_end - from);
    state.full *= ratio;
    state.pull *= ratio;
    expect_gain(run, stock, state);
}

void stock_set_earned(Run *run, uint32_t stock, double earned) {
    expect_gain(run, stock, (StockState){run->time, earned, .full = stock_state(run, stock).full});
}

void stock_begin_step_now(Run *run, uint32_t stock) {
    StockStretch rest = run_stock_stretch(run, stock);
    if (isnan(rest.full) || rest.step_to == run->time) {
        *stock_flow(run, stock) = (Cell){NAN, NAN, TIME_NONE, TIME_NONE};
        return;
    }
    rest.from = stock_flow(run, stock)->stamp = run->time;
    expect_gain(run, stock, (StockState){run->time, .full = stretch_gain(rest, rest.step_to)});
}

/* A value that cannot be had is no fault, since it may stand in a branch that is not taken. */
static void hold(Run *run, const Condition *condition, uint32_t index) {
    activation_enter(run, condition->process, 0, NULL);
    bool had = program_run(run, condition->rate->held[index].program);
    run->held[condition->rate->first_held + index] = had ? run->machine.result : NAN;
    run->stopped = OUTCOME_DONE;
}

double service_held(Machine *machine, Operand operand, const double *arguments) {
    (void)arguments;
    Run *run = machine_run(machine);
    double *value = &run->held[run->rate->first_held + operand.index];
    Program program = run->rate->held[operand.index].program;
    if (isnan(*value) && program_run(run, program))
        *value = machine->result;
    else if (isnan(*value) && run->stopped == OUTCOME_DONE)
        run_set_cause(run, program_fault(run, program));
    return *value;
}

double service_step_length(Machine *machine, Operand operand, const double *arguments) {
    (void)operand, (void)arguments;
    Run *run = machine_run(machine);
    Time end = run->step_ends[run->plan->processes[machine->process].clock];
    return (double)(end - stock_flow(run, run->rate->stock)->stamp);
}

static void visit_ticking_rates(Run *run, void (*visit)(Run *run, const Condition *condition)) {
    for (size_t c = 0; c < run->due_clocks.count; c++) {
        Ids rates = run->plan->clocks[run->due_clocks.items[c]].rates;
        for (uint32_t i = 0; i < rates.count; i++)
            visit(run, &run->plan->conditions[rates.items[i]]);
    }
}

static void hold_all(Run *run, const Condition *condition) {
    for (uint32_t i = 0; i < condition->rate->held_count; i++)
        hold(run, condition, i);
}

void stocks_hold(Run *run) { visit_ticking_rates(run, hold_all); }

static void begin_step(Run *run, const Condition *condition) {
    const Rate *rate = condition->rate;
    /* An empty window gives the present value, which was not yet ready. */
    for (uint32_t i = 0; i < rate->held_count; i++)
        if (isnan(run->held[rate->first_held + i]))
            hold(run, condition, i);
    double gain = stock_flow(run, rate->stock)->value;
    if (rate->may_overshoot)
        run->stocks[rate->stock] =
            (StockState){run->machine.now, .full = gain, .pull = overshoot_measure(run, condition, gain)};
}

void stocks_begin_steps(Run *run) {
    run->judging_rounds++;
    visit_ticking_rates(run, begin_step);
}

static Outcome work_out(Run *run, const Condition *condition) {
    for (uint32_t i = 0; i < condition->rate->held_count; i++) {
        uint32_t subject = condition->rate->held[i].renewed_by;
        if (subject != NO_ID && run->machine.cells[subject].stamp == run->machine.now)
            hold(run, condition, i);
    }
    for (;;) {
        Outcome outcome = readiness_gather(run, condition->needs, condition->process);
        if (outcome != OUTCOME_DONE || (outcome = rate_attempt(run, condition)) != OUTCOME_NEED ||
            (outcome = readiness_supply(run)) != OUTCOME_DONE)
            return outcome;
    }
}

static bool any_has_changed(const Run *run, Ids resources) {
    for (uint32_t i = 0; i < resources.count; i++) {
        const Cell *cell = &run->machine.cells[resources.items[i]];
        if (cell->stamp == run->machine.now && cell->value != cell->before)
            return true;
    }
    return false;
}

static Outcome follow_change(Run *run, const Condition *condition) {
    uint32_t stock = condition->rate->stock;
    Time now = run->machine.now;
    Cell *flow = stock_flow(run, stock), before = *flow;
    /* At its tick the rate has seen all but what a later write to a shared resource brought. */
    bool is_current = run->machine.last_run[condition->process] == now && run->epoch == run->first_epoch;
    if (is_current || isnan(flow->value) || (!condition->rate->follows && run->last_answer != now))
        return OUTCOME_DONE;
    /* Every timed process has run by now, so such a rate's inputs are ready. The first instant may be a new model's. */
    bool is_simple = condition->rate->changing.count && !run->tracer && run->first_epoch > FIRST_INSTANTS_EPOCH &&
                     run->last_answer != now;
    if (is_simple && !any_has_changed(run, condition->rate->changing))
        return OUTCOME_DONE;
    StockState state = stock_state(run, stock);
    StockStretch stretch = {flow->stamp, run_step_end(run, condition->process), state.from, state.earned, state.full};
    Outcome outcome = is_simple ? rate_attempt(run, condition) : work_out(run, condition);
    double full = flow->value;
    *flow = before;
    if (outcome != OUTCOME_DONE || full == state.full)
        return outcome;
    StockState next = {now, state.earned + stretch_gain(stretch, now), full, state.pulled, 0};
    if (state.pull != 0)
        next.pulled += state.pull * ((double)(now - stretch.from) / (double)(stretch.step_to - stretch.step_from));
    if (condition->rate->may_overshoot)
        next.pull = overshoot_measure(run, condition, full);
    run->stocks[stock] = next;
    flow->value = gain_by_end((StockStretch){stretch.step_from, stretch.step_to, now, next.earned, full});
    return OUTCOME_DONE;
}

static bool is_sorted(const IdList *list) {
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i - 1] > list->items[i])
            return false;
    return true;
}

Outcome stocks_follow_changes(Run *run) {
    run->judging_rounds++;
    if (!is_sorted(&run->rates))
        qsort(run->rates.items, run->rates.count, sizeof(uint32_t), compare_ids);
    Outcome outcome = OUTCOME_DONE;
    for (size_t i = 0; outcome == OUTCOME_DONE && i < run->rates.count; i++) {
        run->conditions[run->rates.items[i]].turn = NOT_CALLED;
        outcome = follow_change(run, &run->plan->conditions[run->rates.items[i]]);
    }
    run->rates.count = 0;
    return outcome;
}
