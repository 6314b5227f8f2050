#include "kernel/solver/course.h"

#include <string.h>

/* The error that a step may make is the tolerance times the amount, plus a floor, which is made of these. */
#define FLOOR_OF_PEAK 1e-16     /* an amount that has decayed is followed this far */
#define SEED_OF_LEAST 1e-10     /* one that starts from 0, down to this share of the least that the system holds */
#define ROUNDING 1e-14          /* of the numbers that make up a rate */
#define ROUNDING_OF_PEAK 1e-13  /* which counts up to this, */
#define ROUNDING_OF_AMOUNT 1e-7 /* or this, unless the stock holds nothing else */
#define ONLY_ROUNDING 1e-10     /* a rate is no more than that below this share of those numbers */
#define LOOSENING 1e4           /* of the floor, each time that the integrator fails or crawls */
#define SMALLEST_ERROR 1e-290

#define ZERO_SLACK 1e-12        /* of the peak */
#define RANGE_SLACK 1e-6        /* likewise, or ten times the tolerance */
#define NEAR_ZERO 0.03          /* of the amount with which a step began */
#define CRAWL 0.03              /* of the period, from one check of the pace to the next */
#define HEADWAY 1e-6            /* of the period */
#define APPROACH 0.25           /* of the way to the middle of a pulse, in one step */
#define SHORTEST_APPROACH 1e-10 /* of the period */

enum {
    MOST_STEPS = 2000000, /* from one anchor */
    MOST_TURNS = 200,     /* these three without headway */
    MOST_FAULTS = 2000,
    MOST_TRIES = 3,
    STEPS_PER_ROUNDING = 16,
    STEPS_PER_CHECK = 2000,
    HALVINGS = 30,
};

static const Resource *resource_of(const Course *course, uint32_t stock) {
    return &course->run->plan->resources[course->system->stocks[stock].resource];
}

static double rate_of(const Course *course, uint32_t stock) { return course->values[resource_of(course, stock)->flow]; }

static double slack_of(const Course *course, uint32_t stock) {
    const Bearing *bearing = &course->bearings[stock];
    return fmax(RANGE_SLACK, 10 * course->system->stocks[stock].tolerance) * bearing->peak + bearing->seed;
}

static double kept_within(const Course *course, uint32_t stock, double amount, double zero_slack) {
    const Resource *resource = resource_of(course, stock);
    if (amount < 0 && amount >= -zero_slack && course->anchored[stock].amount >= -zero_slack && resource->high >= 0)
        amount = 0;
    double end = amount < resource->low ? resource->low : amount > resource->high ? resource->high : amount;
    return end == amount || fabs(amount - end) <= slack_of(course, stock) ? end : amount;
}

double course_shown(const Course *course, uint32_t stock, double amount) {
    const Bearing *bearing = &course->bearings[stock];
    double error = 100 * course->system->stocks[stock].tolerance * bearing->seed;
    return kept_within(course, stock, amount, ZERO_SLACK * bearing->peak + error);
}

static Attempt attempt_at(Course *course, double time, const double *amounts) {
    for (uint32_t i = 0; i < course->system->count; i++)
        course->values[course->system->stocks[i].resource] = amounts[i];
    return (Attempt){course->run, course->values, (double)course->anchor + time, .past_at = course->anchor};
}

/* With the switches free. A trial just beyond 0 may have no rates, as with a square root, and then gets those at 0. */
static const Equation *evaluate_freely(Course *course, double time, const double *amounts, Settings *met) {
    Attempt attempt = attempt_at(course, time, amounts);
    attempt.met = met;
    if (!equations_evaluate(&attempt, course->system->equations))
        return NULL;
    for (uint32_t i = 0; i < course->system->count; i++)
        course->values[course->system->stocks[i].resource] = kept_within(course, i, amounts[i], slack_of(course, i));
    if (met)
        met->count = 0;
    return equations_evaluate(&attempt, course->system->equations);
}

/* A switch that guards a formula may have turned, and then the locked one has no result. */
static const Equation *evaluate(Course *course, double time, const double *amounts) {
    Attempt attempt = attempt_at(course, time, amounts);
    attempt.locked = course->locked.items;
    return equations_evaluate(&attempt, course->system->equations) ? evaluate_freely(course, time, amounts, NULL)
                                                                   : NULL;
}

bool course_rates(Course *course, double time, const double *amounts) { return !evaluate(course, time, amounts); }

static void note_fault(Course *course, const Equation *faulty) {
    free(course->fault);
    course->fault = program_fault(course->run, faulty->program);
    course->faulty = faulty;
    course->faults++;
}

static bool give_rates(void *context, double time, const double *amounts, double *rates) {
    Course *course = context;
    const Equation *faulty = evaluate(course, course->leg_from + time, amounts);
    if (faulty)
        note_fault(course, faulty);
    for (uint32_t i = 0; !faulty && i < course->system->count; i++)
        rates[i] = rate_of(course, i);
    return !faulty;
}

static void give_weights(void *context, const double *amounts, double *weights) {
    const Course *course = context;
    for (uint32_t i = 0; i < course->system->count; i++) {
        const Bearing *bearing = &course->bearings[i];
        double rounding = ROUNDING * course->roundings[i] * course->step;
        double most = ROUNDING_OF_PEAK * bearing->peak + ROUNDING_OF_AMOUNT * fabs(amounts[i]);
        rounding = bearing->peak > 0 && rounding > most ? most : rounding;
        double least =
            FLOOR_OF_PEAK * bearing->peak * course->looseness + bearing->seed * fmin(course->looseness, LOOSENING);
        weights[i] = 1 / (course->system->stocks[i].tolerance * (fabs(amounts[i]) + least) + rounding + SMALLEST_ERROR);
    }
}

bool course_open(Course *course, Run *run, const System *system, double *values, double *sizes) {
    *course = (Course){run, system, .anchored = memory_new(system->count, sizeof(Bearing))};
    course->values = values;
    course->sizes = sizes;
    course->bearings = memory_new(system->count, sizeof(Bearing));
    course->roundings = memory_new(system->count, sizeof(double));
    course->scratch = memory_new(system->count, sizeof(double));
    const char *why = NULL;
    course->integrator = integrator_new(
        (Problem){system->count, system->band, system->period, system->longest_step, course, give_rates, give_weights},
        &why);
    if (!course->integrator)
        run_fail(run, "SUNDIALS's CVODE, which solves the stock '%s', cannot be loaded: %s",
                 resource_of(course, 0)->path, why);
    return course->integrator != NULL;
}

void course_close(Course *course) {
    integrator_free(course->integrator);
    void *parts[] = {course->anchored, course->bearings,     course->roundings,   course->scratch,   course->fault,
                     course->failure,  course->locked.items, course->probe.items, course->base.items};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        free(parts[i]);
    for (int i = 0; i <= COURSE_SAMPLES; i++)
        free(course->samples[i].items);
}

static void note_headway(Course *course) {
    course->advanced_at = course->to;
    course->turns = course->faults = course->tries = 0;
    course->faulty = NULL;
}

void course_begin(Course *course, Time anchor) {
    memcpy(course->bearings, course->anchored, course->system->count * sizeof(Bearing));
    free(course->failure);
    course->failure = NULL;
    course->anchor = anchor;
    course->leg_from = course->from = course->to = course->checked_at = 0;
    course->leg_is_over = true;
    course->looseness = 1;
    course->steps = 0;
    course->pulse = NAN;
    note_headway(course);
}

const double *course_amounts(Course *course, double time) {
    if (time < course->to)
        return integrator_amounts(course->integrator, time - course->leg_from);
    for (uint32_t i = 0; i < course->system->count; i++)
        course->scratch[i] = course->bearings[i].amount;
    return course->scratch;
}

const Resource *course_fastest(Course *course) {
    uint32_t fastest = 0;
    double most = 0;
    bool has_rates = !evaluate_freely(course, course->to, course_amounts(course, course->to), NULL);
    for (uint32_t i = 0; has_rates && i < course->system->count; i++) {
        const Bearing *bearing = &course->bearings[i];
        double speed = fabs(rate_of(course, i)) / (fabs(bearing->amount) + bearing->seed + SMALLEST_ERROR);
        if (speed > most) {
            most = speed;
            fastest = i;
        }
    }
    return resource_of(course, fastest);
}

static const Part *part_of(const Run *run, const Equation *equation) {
    if (equation->condition != NO_ID)
        return &run->plan->conditions[equation->condition].part;
    return run->plan->processes[equation->process].steps->parts;
}

static void fail(Course *course, const Resource *stock, const char *cause, const Part *part, const char *advice) {
    const Plan *plan = course->run->plan;
    char when[TIME_TEXT_SIZE];
    part = part ? part : plan->processes[plan->resources[stock->flow].producers.items[0]].steps->parts;
    course->failure =
        memory_printf("the stock '%s' cannot be solved beyond %s: %s\n  %s:%u:%u: %s: %s%s%s", stock->path,
                      time_format(course->anchor + (Time)course->to, when), cause, part->where.file, part->where.line,
                      part->where.column, part->name, part->text, *advice ? "\n  " : "", advice);
}

/* The first stock whose rate reads what the equation gives. */
static const Resource *stock_served(Course *course, const Equation *equation) {
    const Plan *plan = course->run->plan;
    Equations equations = course->system->equations;
    bool *marked = memory_new(plan->resource_count, sizeof *marked);
    const Resource *stock = NULL;
    for (const Equation *next = equation; !stock && next < equations.items + equations.count; next++) {
        const Step *step = plan->processes[next->process].steps;
        bool reads = next == equation;
        for (uint32_t i = 0; i < step->reads.count; i++)
            reads |= marked[step->reads.items[i]];
        for (uint32_t i = 0; reads && i < step->outputs.count; i++)
            marked[step->outputs.items[i]] = true;
        if (reads && next->condition != NO_ID)
            stock = &plan->resources[plan->conditions[next->condition].rate->stock];
    }
    free(marked);
    return stock ? stock : course_fastest(course);
}

static void fail_to_step(Course *course) {
    if (course->faulty)
        fail(course, stock_served(course, course->faulty), course->fault, part_of(course->run, course->faulty), "");
    else
        fail(course, course_fastest(course), "its rate changes too fast for any step", NULL,
             "Does it grow without bound, or divide by an amount that comes to 0?");
}

/* The equation whose switch is the first to differ from the locked ones. */
static const Equation *find_turned(Course *course, bool *of_stock) {
    Equations equations = course->system->equations;
    Attempt attempt = attempt_at(course, course->to, course_amounts(course, course->to));
    attempt.met = &course->probe;
    course->probe.count = 0;
    for (size_t i = 0, seen = 0; i < equations.count && equation_evaluate(&attempt, &equations.items[i], NULL); i++) {
        for (; seen < course->probe.count && seen < course->locked.count; seen++) {
            *of_stock = course->probe.items[seen].of_stock;
            if (course->probe.items[seen].outcome != course->locked.items[seen].outcome)
                return &equations.items[i];
        }
    }
    return NULL;
}

static void count_turn(Course *course) {
    bool of_stock = false;
    const Equation *turned = find_turned(course, &of_stock);
    if (turned && of_stock && ++course->turns > MOST_TURNS)
        fail(course, stock_served(course, turned),
             "its rate chatters, since each time that it switches it drives the stock back over the threshold",
             part_of(course->run, turned),
             "Switch it with two 'when' processes, at a high and a low threshold, or let it change smoothly.");
}

static void measure_roundings(Course *course) {
    const System *system = course->system;
    const double *amounts = course_amounts(course, course->to);
    Attempt attempt = attempt_at(course, course->to, amounts);
    attempt.sizes = course->sizes;
    for (uint32_t i = 0; i < system->inputs.count; i++)
        course->sizes[system->inputs.items[i]] = fabs(course->values[system->inputs.items[i]]);
    for (uint32_t i = 0; i < system->count; i++)
        course->sizes[system->stocks[i].resource] = fabs(amounts[i]);
    bool known = !equations_evaluate(&attempt, system->equations);
    for (uint32_t i = 0; i < system->count; i++) {
        double size = course->sizes[resource_of(course, i)->flow];
        course->roundings[i] = known && isfinite(size) ? size : 0;
        if (known && course->bearings[i].peak == 0 && fabs(rate_of(course, i)) > ONLY_ROUNDING * size)
            course->bearings[i].peak = fabs(amounts[i]) + SMALLEST_ERROR;
    }
}

/* Nothing says how large a stock at 0 will grow, so it is taken to matter as much as the least in its system. */
static void choose_seeds(Course *course) {
    double least = 1;
    for (uint32_t i = 0; i < course->system->count; i++) {
        const Bearing *bearing = &course->bearings[i];
        double rate = fabs(rate_of(course, i));
        if (bearing->amount != 0)
            least = fmin(least, fmax(bearing->peak, bearing->seed / SEED_OF_LEAST));
        else if (rate > ONLY_ROUNDING * course->roundings[i])
            least = fmin(least, rate * course->system->period);
    }
    for (uint32_t i = 0; i < course->system->count; i++)
        if (course->bearings[i].amount == 0)
            course->bearings[i].seed = SEED_OF_LEAST * least;
}

static bool begin_leg(Course *course) {
    course->leg_from = course->from = course->to;
    course->leg_is_over = false;
    course->step = HEADWAY * course->system->period;
    course->locked.count = 0;
    measure_roundings(course);
    const Equation *faulty = evaluate_freely(course, course->to, course_amounts(course, course->to), &course->locked);
    if (faulty) {
        note_fault(course, faulty);
        fail_to_step(course);
        return false;
    }
    choose_seeds(course);
    integrator_begin(course->integrator, course_amounts(course, course->to));
    return true;
}

static bool probe_switches(Course *course, double time, Settings *settings) {
    return !evaluate_freely(course, time, integrator_amounts(course->integrator, time - course->leg_from), settings);
}

/* When, in the step that ends at `end`, the stock has fallen to this share of what it held. */
static double time_of_share(Course *course, uint32_t stock, double end, double share) {
    double above = course->to, below = end;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = above + (below - above) / 2;
        double amount = integrator_amounts(course->integrator, middle - course->leg_from)[stock];
        *(amount / course->bearings[stock].amount > share ? &above : &below) = middle;
    }
    return below;
}

/* A rate such as -x / (x + k) is steady until x is nearly gone, and has the same value again beyond 0, so a long step
 * can pass over the place at which it vanishes with no sign of an error. Such a step holds only until near there. */
static double false_crossing(Course *course, double end) {
    double first = NAN;
    const double *amounts = integrator_amounts(course->integrator, end - course->leg_from);
    for (uint32_t i = 0; i < course->system->count; i++) {
        const Bearing *bearing = &course->bearings[i];
        if ((bearing->amount > 0) == (amounts[i] > 0) ||
            fmin(fabs(bearing->amount), fabs(amounts[i])) <= ZERO_SLACK * bearing->peak + bearing->seed)
            continue;
        double time = time_of_share(course, i, end, 0);
        memcpy(course->scratch, integrator_amounts(course->integrator, time - course->leg_from),
               course->system->count * sizeof(double));
        course->scratch[i] = 0;
        if (evaluate(course, time, course->scratch) || rate_of(course, i) * copysign(1, bearing->amount) >= 0)
            first = fmin(first, time_of_share(course, i, end, NEAR_ZERO));
        amounts = integrator_amounts(course->integrator, end - course->leg_from);
    }
    return first;
}

/* Whether a rate stands out at `turn`, by the time alone, from what the step saw of it at both its ends. */
static bool passes_pulse(Course *course, double turn, double end) {
    const System *system = course->system;
    const double *amounts = integrator_amounts(course->integrator, turn - course->leg_from);
    double *middle = course->scratch, *first = memory_new(system->count, sizeof *first);
    bool known = !evaluate(course, turn, amounts), passes = false;
    for (uint32_t i = 0; i < system->count; i++)
        middle[i] = rate_of(course, i);
    known = known && !evaluate(course, course->to, amounts);
    for (uint32_t i = 0; i < system->count; i++)
        first[i] = rate_of(course, i);
    known = known && !evaluate(course, end, amounts);
    for (uint32_t i = 0; known && i < system->count; i++) {
        double last = rate_of(course, i),
               beyond = fmax(middle[i] - fmax(first[i], last), fmin(first[i], last) - middle[i]);
        passes |=
            beyond * (end - course->to) > system->stocks[i].tolerance * (fabs(amounts[i]) + course->bearings[i].seed);
    }
    free(first);
    return passes;
}

static double shortest_approach(const Course *course) {
    return fmax(SHORTEST_APPROACH * course->system->period, ROUNDING * course->pulse);
}

/* Each step covers only a part of the way to a pulse, so that one of them meets its flank, however narrow it is. */
static void approach_pulse(Course *course) {
    double longest = course->system->longest_step;
    course->pulse = course->to < course->pulse ? course->pulse : NAN;
    if (!isnan(course->pulse))
        longest = fmin(longest ? longest : INFINITY,
                       fmax(APPROACH * (course->pulse - course->to), shortest_approach(course)));
    integrator_limit_step(course->integrator, longest);
}

/* The step has been taken, and holds until a switch turns. */
static void end_step(Course *course, double end) {
    double turn = course->system->has_switches
                      ? search_change(course, (ChangeSearch){.probe = probe_switches}, &course->locked, course->to, end)
                      : NAN;
    bool is_awaited = fabs(turn - course->pulse) <= 2 * shortest_approach(course);
    if (!isnan(turn) && course->system->longest_step && !is_awaited && passes_pulse(course, turn, end)) {
        course->pulse = turn;
        course->from = course->to;
        course->leg_is_over = true;
        return;
    }
    double cut = false_crossing(course, isnan(turn) ? end : turn);
    course->step = end - course->to;
    course->from = course->to;
    course->to = fmin(end, fmin(turn, cut));
    const double *amounts = integrator_amounts(course->integrator, course->to - course->leg_from);
    for (uint32_t i = 0; i < course->system->count; i++)
        course->bearings[i].amount = amounts[i];
    if (course->to - course->advanced_at > HEADWAY * course->system->period)
        note_headway(course);
    course->leg_is_over = !isnan(turn) || !isnan(cut);
    if (course->to == turn)
        count_turn(course);
}

/* False if a stock has left 0 with no peak, and its rate is to be looked at. */
static bool raise_peaks(Course *course) {
    bool known = true;
    for (Bearing *bearing = course->bearings; bearing < course->bearings + course->system->count; bearing++) {
        known &= bearing->peak > 0 || bearing->amount == 0;
        if (bearing->peak > 0 && fabs(bearing->amount) > bearing->peak)
            bearing->peak = fabs(bearing->amount);
    }
    return known;
}

/* A square root has no slope at 0, so a vessel that is all but empty can hold the steps down to no purpose. */
static void check_pace(Course *course) {
    if (course->to - course->checked_at < CRAWL * course->system->period && course->looseness < LOOSENING * LOOSENING)
        course->looseness *= LOOSENING;
    course->checked_at = course->to;
}

void course_step(Course *course) {
    bool has_peaks = raise_peaks(course);
    if (++course->steps > MOST_STEPS) {
        fail(course, course_fastest(course), "it takes more than 2 million steps of the solver to reach the next tick",
             NULL, "Give it a shorter 'every', or a larger 'tolerance'.");
        return;
    }
    if (course->leg_is_over && !begin_leg(course))
        return;
    if (course->steps % STEPS_PER_ROUNDING == 0 || !has_peaks)
        measure_roundings(course);
    if (course->steps % STEPS_PER_CHECK == 0)
        check_pace(course);
    if (course->system->has_switches)
        approach_pulse(course);
    double end = 0;
    if (course->faults <= MOST_FAULTS && integrator_step(course->integrator, &end)) {
        end_step(course, course->leg_from + end);
    } else if (course->faults <= MOST_FAULTS && course->tries++ < MOST_TRIES) {
        course->looseness = fmax(course->looseness, pow(LOOSENING, course->tries));
        course->from = course->to;
        course->leg_is_over = true;
    } else {
        course->from = course->to;
        fail_to_step(course);
    }
}
