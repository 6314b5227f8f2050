/* Applies the bounds to each output once the rules have finished, and notes whose word stood. */
#include "expert/clips/inside.h"

#include <math.h>

static void add_ruling(Engine *engine, NoteKind effect, uint32_t output, uint32_t firing) {
    if (firing != NO_FIRING)
        g_array_append_vals(engine->report.rulings, &(Ruling){effect, output, firing}, 1);
}

static void add_fault(Engine *engine, FaultKind kind, uint32_t output, Settlement settled) {
    Fault fault = {kind, output, {NO_RULE, NO_RULE}, {-INFINITY, INFINITY}, NULL};
    const RankedBound *ends[] = {settled.lower, settled.upper};
    for (int i = 0; i < 2; i++) {
        if (ends[i] && kind == FAULT_BOUNDS)
            fault.rules[i] = engine_rule_of(engine, ends[i]->firing);
        if (ends[i])
            fault.values[i] = ends[i]->value;
    }
    g_array_append_val(engine->report.faults, fault);
}

/* The bounds are sorted, and the outputs are settled in their order. */
static size_t take_bounds(Engine *engine, uint32_t output, const RankedBound **first) {
    const GArray *all = engine->report.bounds;
    while (engine->next_bound < all->len && g_array_index(all, RankedBound, engine->next_bound).output < output)
        engine->next_bound++;
    guint start = engine->next_bound;
    while (engine->next_bound < all->len && g_array_index(all, RankedBound, engine->next_bound).output == output)
        engine->next_bound++;
    *first = start < all->len ? &g_array_index(all, RankedBound, start) : NULL;
    return engine->next_bound - start;
}

BoundsResult engine_settle_output(Engine *engine, uint32_t output, uint32_t author, bool notes_gap) {
    const RankedBound *bounds = NULL;
    size_t count = take_bounds(engine, output, &bounds);
    double *value = &engine->attempt->out[output], wanted = *value;
    if (!count && (!isnan(wanted) || engine->attempt->wiring->outputs[output].optional)) {
        add_ruling(engine, NOTE_SET, output, author);
        return BOUNDS_GIVE_VALUE;
    }
    Settlement settled = count ? bounds_settle(bounds, count, wanted) : (Settlement){BOUNDS_LEAVE_OPEN, .value = NAN};
    *value = settled.value;
    if (settled.result != BOUNDS_GIVE_VALUE) {
        if (settled.result == BOUNDS_CONFLICT || notes_gap)
            add_fault(engine, settled.result == BOUNDS_CONFLICT ? FAULT_BOUNDS : FAULT_GAP, output, settled);
        return settled.result;
    }
    if (settled.held)
        add_ruling(engine, NOTE_HELD, output, settled.held->firing);
    add_ruling(engine, settled.value == wanted ? NOTE_SET : NOTE_OVERRULED, output, author);
    for (size_t i = 0; i < count; i++)
        if (bound_excludes(&bounds[i], settled.value))
            add_ruling(engine, NOTE_OVERRULED, output, bounds[i].firing);
    return BOUNDS_GIVE_VALUE;
}
