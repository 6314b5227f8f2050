#include "kernel/solver/crossings.h"

static bool set_amounts(Course *course, double time) {
    const double *amounts = course_amounts(course, time);
    bool in_range = true;
    for (uint32_t i = 0; i < course->system->count; i++) {
        uint32_t id = course->system->stocks[i].resource;
        const Resource *stock = &course->run->plan->resources[id];
        double amount = course->values[id] = course_shown(course, i, amounts[i]);
        in_range &= amount >= stock->low && amount <= stock->high;
    }
    return in_range;
}

/* A condition with no result here waits for its usual test, which tells why. */
static bool has_turned(Attempt *attempt, const Equation *equation) {
    const Run *run = attempt->run;
    const ConditionState *state = &run->conditions[equation->condition];
    if (state->standing)
        return equation_evaluate(attempt, equation, NULL) && (attempt->result != 0) != state->held;
    bool turned = false;
    for (uint32_t id = state->first; id != NO_ID; id = run->initiators.items[id]->behind) {
        turned |= equation_evaluate(attempt, equation, run->initiators.items[id]) && attempt->result != 0;
        if (!run->plan->conditions[equation->condition].per_initiator)
            break;
    }
    return turned;
}

/* Lists the comparisons, and last of all whether an instant is needed. */
static bool probe_conditions(Course *course, double time, Settings *settings) {
    const System *system = course->system;
    Attempt attempt = {course->run, course->values, (double)(course->anchor + (Time)time), course->anchor,
                       .met = settings};
    bool needed = !set_amounts(course, time) || equations_evaluate(&attempt, system->thresholds);
    for (uint32_t i = 0; !needed && i < system->conditions.count; i++)
        needed = has_turned(&attempt, &system->conditions.items[i]);
    LIST_ADD(*settings) = (Setting){.outcome = needed};
    return true;
}

Time crossing_find(Course *course, Time searched) {
    double from = (double)(searched + 1 - course->anchor), to = floor(course->to);
    if (from > to || (!course->system->conditions.count && set_amounts(course, to)))
        return TIME_NEVER;
    while (!isnan(from)) {
        course->base.count = 0;
        probe_conditions(course, from, &course->base);
        if (course->base.items[course->base.count - 1].outcome != 0)
            return course->anchor + (Time)from;
        from = from < to ? search_change(course, (ChangeSearch){probe_conditions, true}, &course->base, from, to) : NAN;
    }
    return TIME_NEVER;
}

uint64_t crossing_watchers(const Run *run, const System *system) {
    const uint64_t prime = UINT64_C(0x100000001B3);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < system->conditions.count; i++) {
        uint32_t condition = system->conditions.items[i].condition;
        const ConditionState *state = &run->conditions[condition];
        hash = hash * prime + (state->standing ? state->held : state->first != NO_ID);
        for (uint32_t id = state->first; run->plan->conditions[condition].per_initiator && id != NO_ID;
             id = run->initiators.items[id]->behind)
            hash = hash * prime + run->initiators.items[id]->joined + 2;
    }
    return hash;
}
