/* Judging whether a step carries a stock past the amount at which its own rate would vanish.
 *
 * The rate is tried at the amount that the step leads to, through the plain formulas that lie between the two, with all
 * else as it is. Each comparison and each rounding keeps its actual outcome, so a rate that only switches stays as it
 * was. */
#include "kernel/compare.h"
#include "kernel/schedule/activation.h"
#include "kernel/stocks.h"

/* A step may pass the amount by these shares: of its gain and of the amount, which is rounding, and of the way that the
 * stock has come. The last lets a shorter step serve a tank that drains in a finite time. */
#define SLACK_OF_GAIN 1e-8
#define SLACK_OF_AMOUNT 1e-14
#define SLACK_OF_WAY 1e-6
#define SLACK_OF_PULL 1e-9
/* Where a rate ceases to have a value, as a square root does, it has vanished if this share of it is left. */
#define TRACE_OF_RATE 1e-4

/* A rate may touch nothing within a step if it begins to fall by this share of itself for each step, or ends so. */
#define STEEP_FALL 0.5
#define NUDGE 1e-4 /* of a step, to find a slope */

enum { HALVINGS = 48, LONG_SUM = 16 /* members for each formula that is tried */ };

static Twin load(const Run *run, uint32_t resource) {
    double value = run->machine.cells[resource].value;
    return run->twins[resource].trial == run->trials ? run->twins[resource].value : (Twin){value, value};
}

static void store(Run *run, uint32_t resource, Twin value) {
    run->twins[resource].value = value;
    run->twins[resource].trial = run->trials;
}

/* The sum of the cells, which is worked out once for all the stocks of a round. NaN if they are out of order. */
static double shared_sum(Run *run, const Ids *members) {
    TwinCell *first = &run->twins[members->items[0]];
    if (first->members == members && first->round == run->judging_rounds)
        return first->sum;
    first->members = members;
    first->round = run->judging_rounds;
    first->sum = 0;
    for (uint32_t i = 0; i < members->count; i++)
        first->sum +=
            i && members->items[i - 1] >= members->items[i] ? NAN : run->machine.cells[members->items[i]].value;
    return first->sum;
}

static void mend_sum(const Run *run, const Ids *members, Ids changed, Twin *sum) {
    for (const uint32_t *id = changed.items; id < changed.items + changed.count; id++) {
        if (!bsearch(id, members->items, members->count, sizeof *id, compare_ids))
            continue;
        sum->actual += load(run, *id).actual - run->machine.cells[*id].value;
        sum->trial += load(run, *id).trial - run->machine.cells[*id].value;
    }
}

/* Many stocks may read one sum of them all, of which each changes only a few members. */
static Twin try_sum(Run *run, const Ids *members) {
    const Rate *rate = run->rate;
    double whole = members->count / LONG_SUM > rate->feedback.count ? shared_sum(run, members) : NAN;
    if (isnan(whole)) {
        Twin sum = {0, 0};
        for (uint32_t i = 0; i < members->count; i++) {
            Twin member = load(run, members->items[i]);
            sum = (Twin){sum.actual + member.actual, sum.trial + member.trial};
        }
        return sum;
    }
    Twin sum = {whole, whole};
    mend_sum(run, members, (Ids){&rate->stock, 1}, &sum);
    for (uint32_t i = 0; i < rate->feedback.count; i++)
        mend_sum(run, members, run->plan->processes[rate->feedback.items[i]].steps->outputs, &sum);
    return sum;
}

static Twin try_service(Run *run, const Instruction *at, Operand operand, const double *actual, const double *trial) {
    Twin value = {0, 0};
    if (at->c == SERVICE_SUM) {
        value = try_sum(run, operand.pointer);
    } else if (at->c == SERVICE_WRITE) {
        store(run, operand.index, (Twin){*actual, *trial});
    } else if (at->c != SERVICE_WRITE_SHARED) {
        value.actual = run->machine.services[at->c](&run->machine, operand, actual);
        value.trial = at->b ? run->machine.services[at->c](&run->machine, operand, trial) : value.actual;
    }
    return value;
}

/* Runs the program on twins. False if it has no result. */
static bool try_program(Run *run, Program program) {
    const Shape *shape = program.shape;
    double actual[shape->register_count + 1], trial[shape->register_count + 1];
    actual[0] = trial[0] = 0;
    for (const Instruction *at = shape->instructions, *end = at + shape->count; at < end; at++) {
        Twin value = {0, 0};
        switch (at->operation) {
#define X(name, arguments, checked, meaning)                                                                           \
    case OP_##name: {                                                                                                  \
        double a = actual[at->a], b = (arguments) > 1 ? actual[at->b] : 0, c = (arguments) > 2 ? actual[at->c] : 0;    \
        value.actual = meaning;                                                                                        \
        a = trial[at->a], b = (arguments) > 1 ? trial[at->b] : 0, c = (arguments) > 2 ? trial[at->c] : 0;              \
        (void)b, (void)c;                                                                                              \
        value.trial = operation_is_switch(OP_##name) ? value.actual : (meaning);                                       \
        break;                                                                                                         \
    }
            PURE_OPERATIONS(X)
#undef X
        case OP_NUMBER:
            value.actual = value.trial = program.operands[at->operand].number;
            break;
        case OP_DERIVED:
            value.actual = value.trial = run->machine.derived[program.operands[at->operand].index];
            break;
        case OP_LOAD:
            value = load(run, program.operands[at->operand].index);
            break;
        case OP_TIME:
            value.actual = value.trial = (double)run->machine.now;
            break;
        case OP_SERVICE:
            value = try_service(run, at, program.operands[at->operand], &actual[at->a], &trial[at->a]);
            break;
        case OP_JUMP:
        case OP_JUMP_UNLESS:
            if (at->operation == OP_JUMP || actual[at->a] == 0)
                at = shape->instructions + at->operand - 1;
            continue;
        case OP_WRITE:
        case OP_WRITE_NOTED:
            store(run, program.operands[at->operand].index, (Twin){actual[at->a], trial[at->a]});
            continue;
        default: /* a trial may leave a range */
            continue;
        }
        if (!isfinite(value.actual) || !isfinite(value.trial))
            return false;
        actual[at->to] = value.actual;
        trial[at->to] = value.trial;
    }
    return true;
}

/* The rate at this distance from the stock's amount, as a share of the actual one. NaN if there is none. */
static double rate_left(Run *run, const Condition *condition, double distance) {
    const Rate *rate = condition->rate;
    double amount = run->machine.cells[rate->stock].value;
    run->trials++;
    store(run, rate->stock, (Twin){amount, amount + distance});
    bool fine = true;
    for (uint32_t i = 0; fine && i < rate->feedback.count; i++)
        fine = try_program(run, run->plan->processes[rate->feedback.items[i]].steps->program);
    if (!fine || !try_program(run, condition->program)) {
        run->stopped = OUTCOME_DONE;
        run_set_cause(run, NULL);
        return NAN;
    }
    Twin gain = load(run, run->plan->resources[rate->stock].flow);
    return gain.actual != 0 ? gain.trial / gain.actual : 1;
}

/* How far from the stock's amount the rate vanishes, given that it has none of its sign left at `far`. NaN if it only
 * ceases to have a value. */
static double find_vanishing(Run *run, const Condition *condition, double far, double left_far) {
    double near = 0, left_near = 1;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = near + (far - near) / 2, left = rate_left(run, condition, middle);
        *(left > 0 ? &near : &far) = middle;
        *(left > 0 ? &left_near : &left_far) = left;
    }
    return !isnan(left_far) || left_near < TRACE_OF_RATE ? far : NAN;
}

/* Where the rate falls to nothing and rises again short of `far`, as a square does. NaN if it does not. */
static double find_touch(Run *run, const Condition *condition, double far, double left_far) {
    double fall = (1 - rate_left(run, condition, far * NUDGE)) / NUDGE;
    if (!(fall > STEEP_FALL || left_far < 1 - STEEP_FALL) || !(rate_left(run, condition, far * (1 - NUDGE)) < left_far))
        return NAN;
    double near = 0, least = 1;
    for (int i = 0; i < 2 * HALVINGS; i++) {
        double third = (far - near) / 3, first = rate_left(run, condition, near + third),
               second = rate_left(run, condition, far - third);
        least = fmin(least, fmin(first, second));
        if (first <= second)
            far -= third;
        else
            near += third;
    }
    return least < SLACK_OF_GAIN ? far : NAN;
}

static double measure(Run *run, const Condition *condition, double gain) {
    if (!run->twins)
        run->twins = memory_new(run->plan->resource_count, sizeof *run->twins);
    uint32_t stock = condition->rate->stock;
    double amount = run->machine.cells[stock].value;
    double slack = SLACK_OF_GAIN * fabs(gain) + SLACK_OF_AMOUNT * fabs(amount) +
                   SLACK_OF_WAY * fabs(amount + gain - run->initials[stock]) + 1e-290;
    if (fabs(gain) <= slack)
        return 0;
    double reach = gain - copysign(slack, gain), left = 1;
    /* Many a rate vanishes with the amount, and has its old sign again beyond that. */
    if ((amount > 0 && amount + reach < 0) || (amount < 0 && amount + reach > 0))
        left = rate_left(run, condition, -amount);
    if (left <= 0)
        reach = -amount;
    else
        left = rate_left(run, condition, reach);
    double distance = left > 0 ? find_touch(run, condition, reach, left) : find_vanishing(run, condition, reach, left);
    if (!isnan(distance))
        return gain / distance;
    return left > 0 ? 1 - left : 0;
}

/* The most that a step can pull, by the bound on the slope. NaN if that does not settle it. A mere bound does not serve
 * for a stretch, since it would be added to the pulls of the others. */
static double bounded_pull(Run *run, const Rate *rate) {
    if (!rate->least_slope.shape || (rate->follows && !rate->has_exact_slope))
        return NAN;
    if (program_run(run, rate->least_slope))
        return run->machine.result >= -1 ? -run->machine.result : NAN;
    run->stopped = OUTCOME_DONE;
    run_set_cause(run, NULL);
    return NAN;
}

double overshoot_measure(Run *run, const Condition *condition, double gain) {
    void (*tracer)(void *, const Event *) = run->tracer;
    run->tracer = NULL;
    run->rate = condition->rate;
    activation_enter(run, condition->process, 0, NULL);
    double pull = bounded_pull(run, condition->rate);
    if (isnan(pull))
        pull = measure(run, condition, gain);
    run->tracer = tracer;
    return pull;
}

static void fail_overshoot(Run *run, const Condition *condition, Time from, double pull) {
    const Resource *stock = &run->plan->resources[condition->rate->stock];
    double amount = run->machine.cells[condition->rate->stock].value, gain = run->machine.cells[stock->flow].value;
    char when[TIME_TEXT_SIZE], length[TIME_TEXT_SIZE];
    const char *unit = stock->type->unit, *space = *unit ? " " : "";
    Location where = condition->part.where;
    run_fail(run,
             "the step of %s from %s overshoots: it carries the stock '%s' from %g to %g%s%s, %.3g times as far as the "
             "amount at which its rate would vanish\n  %s:%u:%u: rate: %s\n  Give it a shorter 'every', or the model a "
             "shorter 'step'; or give it 'method: adaptive'. If such steps are meant, give it 'as_written: true'.",
             duration_format((Duration){.micros = run->machine.now - from}, length), time_format(from, when),
             stock->path, amount, amount + gain, space, unit, pull, where.file, where.line, where.column,
             condition->part.text);
}

bool overshoot_check(Run *run, const Condition *condition) {
    if (!condition->rate->may_overshoot)
        return true;
    const Cell *flow = &run->machine.cells[run->plan->resources[condition->rate->stock].flow];
    if (isnan(flow->value))
        return true;
    StockState state = stock_state(run, condition->rate->stock);
    Time now = run->machine.now;
    double pull = state.pulled + state.pull * ((double)(now - state.from) / (double)(now - flow->stamp));
    if (pull > 1 + SLACK_OF_PULL)
        fail_overshoot(run, condition, flow->stamp, pull);
    return !run->failure;
}
