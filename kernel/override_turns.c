/* What an instant does where an override begins, ends or meets a row of data. */
#include "kernel/override_covers.h"
#include "kernel/schedule/activation.h"
#include "kernel/stocks.h"

static bool turns_now(const Run *run, Cover *cover) {
    cover_look_at(cover, run->machine.now);
    return cover->turns && cover->from == run->machine.now;
}

static const Process *rate_process(const Plan *plan, uint32_t stock) {
    return &plan->processes[plan->resources[plan->resources[stock].flow].producers.items[0]];
}

/* The solver has given an adaptive stock its amount already, unless the run begins here. */
static void set_stock(Run *run, const RunOverride *item) {
    uint32_t id = item->resource;
    cover_put(run, id, item->value, TIME_NEVER, ORIGIN_NONE);
    if (run->clocks[rate_process(run->plan, id)->clock].last != run->machine.now)
        stock_begin_step_now(run, id);
}

/* A value that only a process writes must always be there, so it stays if the producer has never given one. */
static void uncover(Run *run, const Cover *cover, uint32_t id) {
    const Resource *resource = &run->plan->resources[id];
    if (!isnan(cover->beneath.value) && cover->beneath.until > run->machine.now)
        cover_put(run, id, cover->beneath.value, cover->beneath.until, ORIGIN_PROCESS);
    else if (resource->timed_lapse)
        calendar_watch_lapse(run, id, run->machine.now + 1);
}

static bool take(Run *run, Cover *cover) {
    uint32_t id = cover->items.items[0]->resource;
    const Resource *resource = &run->plan->resources[id];
    const Cell *cell = &run->machine.cells[id];
    Time now = run->machine.now;
    bool turns = turns_now(run, cover), has_row = resource->answerable && cell->stamp == now;
    const RunOverride *item = cover->in_force;
    if (item || turns)
        run->answered_until = run->answered_until > now ? run->answered_until : now + 1;
    if (turns)
        run->overrides->last_turn = run->last_answer = now;
    if (item && resource->supply == SUPPLY_STOCK) {
        set_stock(run, item);
    } else if (item && (turns || has_row || cell->until <= now)) {
        if (!cover->beneath.is_kept || has_row)
            cover_keep_beneath(cover, cell);
        cover_put(run, id, item->value, cover_lapse(run, item), ORIGIN_ANSWER);
    } else if (!item && cover->beneath.is_kept && !has_row) {
        uncover(run, cover, id);
    }
    cover->beneath.is_kept = cover->has_timed;
    return !item || resource_check(run, id, item->value);
}

bool overrides_take(Run *run, bool late) {
    bool fine = true;
    for (size_t i = 0; i < run->overrides->covers.count; i++) {
        Cover *cover = &run->overrides->covers.items[i];
        uint32_t id = cover->items.items[0]->resource;
        if (!late)
            cover->awaits_initial = isnan(run->initials[id]) && !isnan(run->plan->resources[id].initial);
        if (cover->awaits_initial == late)
            fine &= take(run, cover);
    }
    return fine;
}

/* NULL unless one of its overrides begins or ends now. */
static const OverrideReaders *readers_now(const Run *run, Cover *cover) {
    for (size_t i = 0; turns_now(run, cover) && i < cover->items.count; i++) {
        const RunOverride *item = cover->items.items[i];
        if (item->from == run->machine.now || item->until == run->machine.now)
            return &item->edges[item->from != run->machine.now];
    }
    return NULL;
}

Outcome overrides_pass_on(Run *run) {
    Outcome outcome = OUTCOME_DONE;
    for (size_t c = 0; overrides_turn_now(run) && c < run->overrides->covers.count; c++) {
        const OverrideReaders *readers = readers_now(run, &run->overrides->covers.items[c]);
        for (uint32_t i = 0; readers && outcome == OUTCOME_DONE && i < readers->formulas.count; i++)
            outcome = readiness_activate(run, readers->formulas.items[i], 0, NO_ID, CAUSE_CHANGE);
        if (readers)
            conditions_call(run, readers->calls);
    }
    return outcome;
}

/* The rate's program gives the gain over its `dt`, which is made a whole step for the occasion. */
static Outcome work_out_again(Run *run, uint32_t stock) {
    const Process *process = rate_process(run->plan, stock);
    uint32_t id = (uint32_t)(process - run->plan->processes);
    Cell *flow = stock_flow(run, stock), before = *flow;
    Time now = run->machine.now, last_run = run->machine.last_run[id];
    if (last_run == now || isnan(flow->value))
        return OUTCOME_DONE;
    StockStretch stretch = run_stock_stretch(run, stock);
    Outcome outcome = readiness_gather(run, process->steps->needs, id);
    if (outcome != OUTCOME_DONE)
        return outcome;
    run->step_ends[process->clock] = now + (stretch.step_to - stretch.step_from);
    outcome = activation_attempt(run, id, 0, NO_ID, CAUSE_CHANGE, NO_ID);
    run->step_ends[process->clock] = stretch.step_to;
    run->machine.last_run[id] = last_run;
    double full = flow->value;
    *flow = before;
    if (outcome == OUTCOME_DONE && full != stretch.full) {
        run->stocks[stock] = (StockState){now, .full = full};
        stock_set_earned(run, stock, stretch.earned + stretch_gain(stretch, now));
    }
    return outcome;
}

Outcome overrides_follow(Run *run) {
    Outcome outcome = OUTCOME_DONE;
    for (size_t c = 0; overrides_turn_now(run) && c < run->overrides->covers.count; c++) {
        const OverrideReaders *readers = readers_now(run, &run->overrides->covers.items[c]);
        Ids stocks = readers ? readers->stocks : (Ids){0};
        for (uint32_t i = 0; outcome == OUTCOME_DONE && i < stocks.count; i++)
            outcome = work_out_again(run, stocks.items[i]);
    }
    return outcome;
}
