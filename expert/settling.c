#include "expert/settling.h"

#include <math.h>

static void add_ruling(Settling *settling, NoteKind effect, uint32_t output, uint32_t firing) {
    if (firing != NO_FIRING)
        g_array_append_vals(settling->report->rulings, &(Ruling){effect, output, firing}, 1);
}

static void add_fault(Settling *settling, FaultKind kind, uint32_t output, Settlement settled) {
    Fault fault = {kind, output, {NO_RULE, NO_RULE}, {-INFINITY, INFINITY}, NULL};
    const RankedBound *ends[] = {settled.lower, settled.upper};
    for (int i = 0; i < 2; i++) {
        if (ends[i] && kind == FAULT_BOUNDS)
            fault.rules[i] = report_rule_of(settling->report, ends[i]->firing);
        if (ends[i])
            fault.values[i] = ends[i]->value;
    }
    g_array_append_val(settling->report->faults, fault);
}

/* The bounds are sorted, and the outputs are settled in their order. */
static size_t take_bounds(Settling *settling, uint32_t output, const RankedBound **first) {
    const GArray *all = settling->report->bounds;
    while (settling->next_bound < all->len && g_array_index(all, RankedBound, settling->next_bound).output < output)
        settling->next_bound++;
    guint start = settling->next_bound;
    while (settling->next_bound < all->len && g_array_index(all, RankedBound, settling->next_bound).output == output)
        settling->next_bound++;
    *first = start < all->len ? &g_array_index(all, RankedBound, start) : NULL;
    return settling->next_bound - start;
}

BoundsResult settling_output(Settling *settling, uint32_t output, uint32_t author, bool notes_gap) {
    const RankedBound *bounds = NULL;
    size_t count = take_bounds(settling, output, &bounds);
    double *value = &settling->attempt->out[output], wanted = *value;
    if (!count && (!isnan(wanted) || settling->attempt->wiring->outputs[output].optional)) {
        add_ruling(settling, NOTE_SET, output, author);
        return BOUNDS_GIVE_VALUE;
    }
    Settlement settled = count ? bounds_settle(bounds, count, wanted) : (Settlement){BOUNDS_LEAVE_OPEN, .value = NAN};
    *value = settled.value;
    if (settled.result != BOUNDS_GIVE_VALUE) {
        if (settled.result == BOUNDS_CONFLICT || notes_gap)
            add_fault(settling, settled.result == BOUNDS_CONFLICT ? FAULT_BOUNDS : FAULT_GAP, output, settled);
        return settled.result;
    }
    if (settled.held)
        add_ruling(settling, NOTE_HELD, output, settled.held->firing);
    add_ruling(settling, settled.value == wanted ? NOTE_SET : NOTE_OVERRULED, output, author);
    for (size_t i = 0; i < count; i++)
        if (bound_excludes(&bounds[i], settled.value))
            add_ruling(settling, NOTE_OVERRULED, output, bounds[i].firing);
    return BOUNDS_GIVE_VALUE;
}

static int compare_bounds_by_firing(const void *a, const void *b) {
    return (int)((const RankedBound *)a)->firing - (int)((const RankedBound *)b)->firing;
}

static int compare_rulings_by_firing(const void *a, const void *b) {
    return (int)((const Ruling *)a)->firing - (int)((const Ruling *)b)->firing;
}

Settling settling_begin(const RuleAttempt *attempt, RuleReport *report) {
    if (report->bounds->len > 1)
        g_array_sort(report->bounds, bounds_compare);
    return (Settling){attempt, report, 0};
}

void settling_end(Settling *settling) {
    RuleReport *report = settling->report;
    if (report->bounds->len > 1)
        g_array_sort(report->bounds, compare_bounds_by_firing);
    if (report->faults->len)
        g_array_set_size(report->rulings, 0);
    else if (report->rulings->len > 1)
        g_array_sort(report->rulings, compare_rulings_by_firing);
}
