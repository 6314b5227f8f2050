/* Giving resources their values, and handing a finished instant to the trails and the host. */
#include "kernel/fast/shortcuts.h"
#include "kernel/invariants.h"
#include "kernel/schedule/calendar.h"
#include "kernel/stocks.h"
#include "kernel/transit.h"

static inline void put(Run *run, uint32_t resource, const Resource *of, double value, Time until) {
    Machine *machine = &run->machine;
    if (cell_write(&machine->cells[resource], machine->now, value, until) && (of->recorded || of->trails.count))
        machine->written[machine->written_count++] = resource;
}

void resource_put(Run *run, uint32_t resource, double value, Time until, Origin origin) {
    const Resource *of = &run->plan->resources[resource];
    if (run->tracer && origin == ORIGIN_PROCESS)
        run_tell_write(run, resource, value);
    else if (run->tracer && run->machine.cells[resource].stamp != run->machine.now)
        run->earlier_stamps[resource] = run->machine.cells[resource].stamp;
    put(run, resource, of, value, until);
    run->resources[resource].origin = origin;
    run->renewals += of->lapses_on_shared_write;
    if (of->timed_lapse)
        calendar_watch_lapse(run, resource, run->machine.now + 1);
}

/* When the value that the running process gives this resource lapses. */
static Time lapse_of(const Run *run, const Resource *resource) {
    if (resource->supply != SUPPLY_LASTING)
        return run->plan->processes[run->machine.process].to;
    if (resource->details->series)
        return series_lapse(resource->details->series, run->machine.now);
    return time_add(run->machine.now, resource->details->lasts, 1);
}

static bool is_still_valid(const Run *run, uint32_t resource) {
    return run->plan->resources[resource].supply == SUPPLY_LASTING &&
           run->machine.now < run->machine.cells[resource].until;
}

double service_write(Machine *machine, Operand operand, const double *arguments) {
    Run *run = machine_run(machine);
    if (!is_still_valid(run, operand.index))
        resource_put(run, operand.index, arguments[0], lapse_of(run, &run->plan->resources[operand.index]),
                     ORIGIN_PROCESS);
    return 0;
}

static void let_lapse(void *context, uint32_t dependent) {
    Run *run = context;
    Cell *cell = &run->machine.cells[dependent];
    if (cell->until > run->machine.now && run->resources[dependent].origin != ORIGIN_ANSWER)
        cell->until = run->machine.now;
}

static __attribute__((noinline)) double announce(Run *run, const Resource *resource) {
    if (resource->details->dependents.count)
        relays_pass(&run->relays, run->plan, resource->details->dependents, run->renewals, let_lapse, run);
    conditions_call(run, resource->watchers);
    return 0;
}

/* It ends in its only call, if it makes one, and so saves no registers. */
static inline double write_shared(Run *run, uint32_t id, double value) {
    const Resource *resource = &run->plan->resources[id];
    put(run, id, resource, value, TIME_NEVER);
    run->epoch++;
    for (uint32_t i = 0; i < resource->watchers.count; i++)
        if (resource->watchers.items[i] & PLAN_RELAY || condition_is_awaited(run, resource->watchers.items[i]))
            return announce(run, resource);
    return resource->details->dependents.count ? announce(run, resource) : 0;
}

static __attribute__((noinline)) double write_shared_aloud(Run *run, uint32_t id, double value) {
    run_tell_write(run, id, value);
    return write_shared(run, id, value);
}

double service_write_shared(Machine *machine, Operand operand, const double *arguments) {
    Run *run = machine_run(machine);
    return run->tracer ? write_shared_aloud(run, operand.index, arguments[0])
                       : write_shared(run, operand.index, arguments[0]);
}

static bool is_in_range(const Resource *resource, double value) {
    return isfinite(value) && value >= resource->low && value <= resource->high;
}

double service_write_side(Machine *machine, Operand operand, const double *arguments) {
    Run *run = machine_run(machine);
    const Resource *resource = &run->plan->resources[operand.index];
    if (!isnan(arguments[0])) {
        if (is_in_range(resource, arguments[0]))
            return (resource->supply == SUPPLY_SHARED ? service_write_shared : service_write)(machine, operand,
                                                                                              arguments);
        run_set_cause(run, range_fault(resource, arguments[0]));
        return NAN;
    }
    /* Not derived: the old value holds on as if it had been. A gap in data stays a gap. */
    Cell *cell = &machine->cells[operand.index];
    if (resource->supply == SUPPLY_SHARED || resource->details->series || isnan(cell->value) ||
        is_still_valid(run, operand.index))
        return 0;
    cell->until = lapse_of(run, resource);
    run->renewals += resource->lapses_on_shared_write;
    for (uint32_t i = 0; i < resource->trails.count; i++)
        if (run->trails[resource->trails.items[i]].lapse == machine->now)
            run->trails[resource->trails.items[i]].lapse = cell->until;
    if (resource->timed_lapse)
        calendar_watch_lapse(run, operand.index, machine->now + 1);
    if (resource->lag_calls)
        calendar_watch_lags(run, operand.index, machine->now + 1);
    return 0;
}

bool resource_check(Run *run, uint32_t resource, double value) {
    const Resource *of = &run->plan->resources[resource];
    if (is_in_range(of, value))
        return true;
    char *fault = range_fault(of, value), when[TIME_TEXT_SIZE];
    run_fail(run, "at %s, %s", time_format(run->machine.now, when), fault);
    free(fault);
    return false;
}

bool stock_advance(Run *run, uint32_t resource) {
    const Resource *stock = &run->plan->resources[resource];
    Cell *cell = &run->machine.cells[resource];
    double gain = run->machine.cells[stock->flow].value, amount = cell->value + gain;
    if (isnan(gain) || stock->solved) /* its first tick, or the solver has given it its amount */
        return true;
    if (!is_in_range(stock, amount)) {
        double end = amount < stock->low ? stock->low : stock->high;
        /* A stock that decays for long enough reaches numbers too small to keep their digits. */
        double rounding = 1e-12 * fabs(gain) + 1e-290;
        amount = isfinite(amount) && fabs(amount - end) <= rounding ? end : amount;
        if (!resource_check(run, resource, amount))
            return false;
    }
    if (run->tracer)
        run->earlier_stamps[resource] = cell->stamp;
    put(run, resource, stock, amount, TIME_NEVER);
    return true;
}

bool stocks_end_step(Run *run, const Clock *clock) {
    for (uint32_t i = 0; i < clock->rates.count; i++)
        if (!overshoot_check(run, &run->plan->conditions[clock->rates.items[i]]))
            return false;
    if (run->options.shortcuts && !run->tracer && clock->stocks.count)
        return plain_stocks_advance(run, run->options.shortcuts->stocks[clock - run->plan->clocks],
                                    clock->stocks.count);
    for (uint32_t i = 0; i < clock->stocks.count; i++)
        if (!stock_advance(run, clock->stocks.items[i]))
            return false;
    return true;
}

static void remember(Run *run, uint32_t id, const Resource *resource, double value, Time lapse) {
    past_remember(run, id, run->machine.now, value, lapse);
    if (RARELY(resource->lag_calls))
        calendar_watch_lags(run, id, run->machine.now + 1);
}

/* A constant, or an `initial` that is in force, is the first row if nothing was written. */
static size_t settle_first_rows(Run *run, size_t rows) {
    Time now = run->machine.now;
    for (size_t i = 0; i < run->first_rows.count; i++) {
        uint32_t id = run->first_rows.items[i];
        const Resource *resource = &run->plan->resources[id];
        const Cell *cell = &run->machine.cells[id];
        if (cell->stamp == now)
            continue;
        if (resource->recorded)
            run->rows[rows++] = (Row){id, cell->value};
        if (resource->supply <= SUPPLY_SHARED)
            remember(run, id, resource, cell->value, TIME_NEVER);
        for (uint32_t t = 0; resource->supply > SUPPLY_SHARED && t < resource->trails.count; t++)
            if (run->plan->trails[resource->trails.items[t]].kind == TRAIL_ALL)
                trail_append(&run->trails[resource->trails.items[t]], now, cell->value);
    }
    run->first_rows.count = 0;
    return rows;
}

/* Hands what was written to the trails, and counts the rows that it lists. */
static size_t settle_written(Run *run) {
    const Machine *machine = &run->machine;
    const ResourceKeeping *keepings = run->options.shortcuts ? run->options.shortcuts->keepings : NULL;
    const Cell *cells = machine->cells;
    const Time now = machine->now;
    TrailState *trails = run->trails;
    Row *row = run->rows;
    for (const uint32_t *id = machine->written, *end = id + machine->written_count; id < end; id++) {
        const Cell *cell = &cells[*id];
        ResourceKeeping keeping =
            keepings ? keepings[*id] : (ResourceKeeping){run->plan->resources[*id].recorded, KEEPING_IN_ANY};
        if (keeping.is_recorded)
            *row++ = (Row){*id, cell->value};
        if (keeping.trail != KEEPING_IN_NONE &&
            (keeping.trail == KEEPING_IN_ANY ||
             !trail_add_plainly(&trails[keeping.trail], now, cell->value, cell->until)))
            remember(run, *id, &run->plan->resources[*id], cell->value, cell->until);
    }
    return (size_t)(row - run->rows);
}

void instant_settle(Run *run) {
    Machine *machine = &run->machine;
    if (CHECKS_INVARIANTS)
        invariants_after_instant(run);
    size_t rows = settle_written(run);
    machine->written_count = 0;
    if (run->first_rows.count)
        rows = settle_first_rows(run, rows);
    if (run->called_transits.count)
        transits_feed(run);
    instant_hand_over(run, rows);
}
