/* The functions that programs call for what is more than one operation. */
#include "kernel/draws.h"
#include "kernel/geometries.h"
#include "kernel/stocks.h"
#include "kernel/surface.h"
#include "kernel/transit.h"
#include "kernel/vm/decay_chain.h"

static double between(double x, double x0, double y0, double x1, double y1) {
    return x == x1 ? y1 : y0 + (y1 - y0) * ((x - x0) / (x1 - x0));
}

static double service_curve(Machine *machine, Operand operand, const double *arguments) {
    (void)machine;
    const Curve *curve = operand.pointer;
    double x = arguments[0];
    size_t low = 0, high = curve->count - 1;
    /* A value that misses an end by the rounding of a conversion is on it. */
    double slack = curve->hold ? INFINITY : 1e-12 * (curve->x[high] - curve->x[0]);
    if (x <= curve->x[0])
        return curve->x[0] - x <= slack ? curve->y[0] : NAN;
    if (x >= curve->x[high])
        return x - curve->x[high] <= slack ? curve->y[high] : NAN;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(curve->x[middle] <= x ? &low : &high) = middle;
    }
    return between(x, curve->x[low], curve->y[low], curve->x[high], curve->y[high]);
}

static double service_surface(Machine *machine, Operand operand, const double *arguments) {
    (void)machine;
    return surface_value(operand.pointer, arguments);
}

static double service_lookup(Machine *machine, Operand operand, const double *arguments) {
    (void)machine;
    const double *first = arguments + 1, *last = first + 2 * (size_t)(operand.index - 1);
    double x = arguments[0], sign = last[0] < first[0] ? -1 : 1, y = first[1];
    for (const double *point = first; point < last; point += 2) {
        if (sign * point[2] <= sign * point[0])
            return NAN;
        if (sign * x >= sign * point[2])
            y = point[3];
        else if (sign * x > sign * point[0])
            y = between(x, point[0], point[1], point[2], point[3]);
    }
    return y;
}

static double service_map(Machine *machine, Operand operand, const double *arguments) {
    (void)machine;
    const Curve *map = operand.pointer;
    double index = arguments[0];
    return index >= 0 && index < (double)map->count && index == floor(index) ? map->y[(size_t)index] : NAN;
}

static double service_date_part(Machine *machine, Operand operand, const double *arguments) {
    (void)machine;
    Time time = (Time)arguments[0];
    Civil civil = time_to_civil(time);
    if (operand.index != DATE_DOY)
        return (int[]){civil.year, civil.month, civil.day, civil.hour}[operand.index];
    int64_t days = (time - time_from_civil((Civil){.year = civil.year, .month = 1, .day = 1})) / TIME_DAY;
    return (double)(days + 1);
}

static double service_shift_date(Machine *machine, Operand operand, const double *arguments) {
    (void)machine, (void)operand;
    double date = arguments[0] + round(arguments[1]);
    return fabs(date) < LONGEST_SPAN ? date : NAN;
}

static double service_shift_months(Machine *machine, Operand operand, const double *arguments) {
    double months = round(arguments[1]);
    double mean =
        service_shift_date(machine, operand, (double[]){arguments[0], arguments[1] * (double)TIME_MEAN_MONTH});
    if (isnan(mean) || fabs(arguments[1] - months) > 1e-9)
        return mean;
    return (double)time_add((Time)arguments[0], (Duration){.months = 1}, (int64_t)months);
}

static double service_fail(Machine *machine, Operand operand, const double *arguments) {
    (void)machine, (void)operand, (void)arguments;
    return NAN;
}

static double service_call(Machine *machine, Operand operand, const double *arguments) {
    const ModelFunction *function = operand.pointer;
    return function->apply(function, machine_run(machine), arguments, NULL);
}

static double service_elapsed(Machine *machine, Operand operand, const double *arguments) {
    (void)operand, (void)arguments;
    Time last = run_last_activation(machine_run(machine));
    return last == TIME_NONE ? 0 : (double)(machine->now - last);
}

static double add_up(const Cell *cells, Ids members) {
    double sum = 0;
    for (uint32_t i = 0; i < members.count; i++)
        sum += cells[members.items[i]].value;
    return sum;
}

/* The members are ready when a program reads them, so a long sum is worked out once in an epoch. */
static double service_sum(Machine *machine, Operand operand, const double *arguments) {
    (void)arguments;
    Run *run = machine_run(machine);
    const Ids *members = operand.pointer;
    for (uint32_t i = 0; run->tracer && i < members->count; i++) {
        const Cell *cell = &machine->cells[members->items[i]];
        run_tell(run, (Event){EVENT_READ, .resource = members->items[i], .value = cell->value, .time = cell->stamp});
    }
    RecentList *known = members->count >= LONG_LIST && run_is_steady(run) ? recent_list(&run->sums, *members) : NULL;
    if (!known)
        return add_up(machine->cells, *members);
    if (known->mark != run->epoch)
        *known = (RecentList){*members, run->epoch, add_up(machine->cells, *members)};
    return known->value;
}

static Stream first_stream(Run *run, DrawContext context) {
    uint32_t id = run->machine.process;
    const char *path = context == DRAW_IN_CONSTANT ? run->plan->resources[run->drawing].path
                       : id == NO_ID               ? ""
                                                   : run->plan->processes[id].path;
    uint64_t key = random_key(run->options.seed, run->options.replicate, path);
    return (Stream){key, context == DRAW_IN_CONSTANT ? 0 : (uint64_t)run->machine.now, 0};
}

static inline Stream stream_of(Run *run, DrawContext context) {
    uint64_t now = (uint64_t)run->machine.now;
    if (run->initiator)
        return (Stream){run->initiator->key, context == DRAW_IN_CONDITION ? now : run->initiator->steps, 0};
    if (context == DRAW_IN_CONSTANT || run->machine.process == NO_ID)
        return first_stream(run, context);
    ProcessState *state = &run->processes[run->machine.process];
    if (!state->key)
        state->key = first_stream(run, context).key;
    return (Stream){state->key, state->due == TIME_NONE ? now : state->count, state->repeat};
}

Stream run_stream(Run *run, DrawContext context) { return stream_of(run, context); }

static inline DrawCache *draw_cache_of(Run *run, uint32_t operand) {
    return &run->draw_caches[(run->machine.process + 5 * run->step + 11 * draw_site(operand)) % DRAW_CACHES];
}

static inline double draw_from(Run *run, const Stream *stream, uint32_t operand, const double *parameters) {
    double value = random_draw(stream, operand, parameters);
    if (RARELY(run->tracer) && !isnan(value))
        run_tell(run, (Event){EVENT_DREW, .value = value, .text = random_name(draw_distribution(operand))});
    return value;
}

/* The uniform number that the run has for a constant's draw, or NaN. */
static double handed_uniform(const Run *run, uint32_t operand) {
    bool is_constant = draw_context(operand) == DRAW_IN_CONSTANT && !run->initiator;
    uint32_t id = is_constant ? draws_find(run->plan, run->drawing, draw_site(operand)) : NO_ID;
    return id == NO_ID ? NAN : run->options.uniforms[id];
}

static __attribute__((noinline)) double draw(Run *run, uint32_t operand, const double *parameters) {
    double uniform = RARELY(run->options.uniforms) ? handed_uniform(run, operand) : NAN;
    if (!isnan(uniform))
        return random_quantile(draw_distribution(operand), uniform, parameters);
    Stream stream = stream_of(run, draw_context(operand));
    /* Among many timers no site comes twice in a row. */
    if (draw_distribution(operand) == DRAW_EXPONENTIAL && !run->tracer && !run->calendar.far_count) {
        DrawCache *draw_cache = draw_cache_of(run, operand);
        if (!draw_cache_holds(draw_cache, &stream, operand))
            draw_cache_fill(draw_cache, &stream, operand);
        return draw_cache_take(draw_cache, parameters[0]);
    }
    return draw_from(run, &stream, operand, parameters);
}

static double service_draw_of_tick(Machine *machine, Operand operand, const double *arguments) {
    Run *run = machine_run(machine);
    Stream stream = stream_of(run, draw_context(operand.index));
    stream.epoch = (uint64_t)run_stock_stretch(run, run->rate->stock).step_from;
    return draw_from(run, &stream, operand.index, arguments);
}

/* An initiator's delay is the commonest draw of all, and takes no call when it was foreseen. */
static double service_draw(Machine *machine, Operand operand, const double *arguments) {
    Run *run = machine_run(machine);
    if (run->initiator && !run->tracer &&
        operand.index == draw_operand(DRAW_EXPONENTIAL, DRAW_IN_ACTIVATION, draw_site(operand.index))) {
        DrawCache *draw_cache = draw_cache_of(run, operand.index);
        if (draw_cache_holds(draw_cache, &(Stream){run->initiator->key, run->initiator->steps, 0}, operand.index))
            return draw_cache_take(draw_cache, arguments[0]);
    }
    return draw(run, operand.index, arguments);
}

static double service_delay(Machine *machine, Operand operand, const double *arguments) {
    (void)machine;
    return machine_delay(arguments[0], operand.index);
}

static double service_delay_months(Machine *machine, Operand operand, const double *arguments) {
    double months = round(arguments[0]), mean = arguments[0] * (double)TIME_MEAN_MONTH;
    if (months < 1 || mean > LONGEST_SPAN || fabs(arguments[0] - months) > 1e-9)
        return service_delay(machine, operand, &mean);
    return (double)(time_add(machine->now, (Duration){.months = 1}, (int64_t)months) - machine->now);
}

static double service_execute(Machine *machine, Operand operand, const double *arguments) {
    const Executor *executor = ((const Step *)operand.pointer)->executor;
    Run *run = machine_run(machine);
    if (executor->is_plain && arguments[0] >= 0 && executor->is_plain[(uint32_t)arguments[0]] && !run->tracer) {
        run->executions_left--;
        run_note(run, machine->process, NOTE_FIRED, executor->rules[(uint32_t)arguments[0]]);
        return 0;
    }
    const Operand operands[EXECUTE_OPERANDS] = {[EXECUTE_MODULE] = {.pointer = NULL}, [EXECUTE_WITH] = operand};
    return machine->execute(machine, operands, arguments, NULL) ? 0 : NAN;
}

Service *const run_services[SERVICE_COUNT] = {
    [SERVICE_CURVE] = service_curve,
    [SERVICE_SURFACE] = service_surface,
    [SERVICE_LOOKUP] = service_lookup,
    [SERVICE_MAP] = service_map,
    [SERVICE_CHAIN] = service_chain,
    [SERVICE_DATE_PART] = service_date_part,
    [SERVICE_SHIFT_DATE] = service_shift_date,
    [SERVICE_SHIFT_MONTHS] = service_shift_months,
    [SERVICE_FAIL] = service_fail,
    [SERVICE_CALL] = service_call,
    [SERVICE_ELAPSED] = service_elapsed,
    [SERVICE_SUM] = service_sum,
    [SERVICE_DRAW] = service_draw,
    [SERVICE_LAG] = service_lag,
    [SERVICE_TOTAL] = service_total,
    [SERVICE_SHARE] = service_share,
    [SERVICE_SUMMARY] = service_summary,
    [SERVICE_TRANSIT] = service_transit,
    [SERVICE_RESTART] = service_restart,
    [SERVICE_DELAY] = service_delay,
    [SERVICE_DELAY_MONTHS] = service_delay_months,
    [SERVICE_EXECUTE] = service_execute,
    [SERVICE_WRITE] = service_write,
    [SERVICE_WRITE_SHARED] = service_write_shared,
    [SERVICE_WRITE_SIDE] = service_write_side,
    [SERVICE_HELD] = service_held,
    [SERVICE_STEP_LENGTH] = service_step_length,
    [SERVICE_DRAW_OF_TICK] = service_draw_of_tick,
};

double service_apply(ServiceId service, Operand operand, const double *arguments) {
    return run_services[service](NULL, operand, arguments);
}
