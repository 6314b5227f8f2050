#include "model/likeness.h"

#include <string.h>

Likeness likeness_new(const Plan *old, const Plan *plan) { return (Likeness){old, plan, g_hash_table_new(NULL, NULL)}; }

void likeness_free(Likeness *likeness) { g_hash_table_unref(likeness->same_curves); }

static bool same_resource(const Likeness *likeness, uint32_t old, uint32_t id) {
    return g_str_equal(likeness->old->resources[old].path, likeness->plan->resources[id].path);
}

static bool same_resources(const Likeness *likeness, const Ids *old, const Ids *ids) {
    bool same = old->count == ids->count;
    for (uint32_t i = 0; same && i < ids->count; i++)
        same = same_resource(likeness, old->items[i], ids->items[i]);
    return same;
}

static bool same_trail(const Likeness *likeness, uint32_t old, uint32_t id) {
    const Trail *was = &likeness->old->trails[old], *now = &likeness->plan->trails[id];
    return same_resource(likeness, was->resource, now->resource) && g_str_equal(was->key, now->key);
}

static bool same_curve(Likeness *likeness, const Curve *old, const Curve *curve) {
    if (g_hash_table_lookup(likeness->same_curves, curve) == old)
        return true;
    size_t size = curve->count * sizeof(double);
    if (old->count != curve->count || old->hold != curve->hold || memcmp(old->y, curve->y, size) != 0 ||
        (curve->x && memcmp(old->x, curve->x, size) != 0))
        return false;
    g_hash_table_insert(likeness->same_curves, (void *)curve, (void *)old);
    return true;
}

static bool same_service(Likeness *likeness, ServiceId service, Operand old, Operand operand) {
    switch (service) {
    case SERVICE_CURVE:
    case SERVICE_MAP:
        return same_curve(likeness, old.pointer, operand.pointer);
    case SERVICE_FAIL:
        return true;
    case SERVICE_SUM:
        return same_resources(likeness, old.pointer, operand.pointer);
    case SERVICE_LAG:
    case SERVICE_TOTAL:
    case SERVICE_SHARE:
    case SERVICE_SUMMARY:
    case SERVICE_RESTART:
        return same_trail(likeness, old.index, operand.index);
    case SERVICE_WRITE:
    case SERVICE_WRITE_SHARED:
    case SERVICE_WRITE_SIDE:
        return same_resource(likeness, old.index, operand.index);
    default:
        return old.index == operand.index;
    }
}

static bool same_operand(Likeness *likeness, const Instruction *at, Program old, Program program) {
    switch (at->operation) {
    case OP_NUMBER:
        return likeness_of_numbers(old.operands[at->operand].number, program.operands[at->operand].number);
    case OP_LOAD:
    case OP_PREV:
    case OP_WRITE:
    case OP_WRITE_NOTED:
        return same_resource(likeness, old.operands[at->operand].index, program.operands[at->operand].index);
    case OP_SERVICE:
        return same_service(likeness, at->c, old.operands[at->operand], program.operands[at->operand]);
    default:
        return true;
    }
}

/* What is recorded never changes a result. */
static Instruction unnoted(Instruction instruction) {
    instruction.operation = instruction.operation == OP_WRITE_NOTED ? OP_WRITE : instruction.operation;
    return instruction;
}

bool likeness_of_programs(Likeness *likeness, Program old, Program program) {
    bool same = old.shape->count == program.shape->count;
    for (uint32_t i = 0; same && i < program.shape->count; i++) {
        Instruction was = unnoted(old.shape->instructions[i]), now = unnoted(program.shape->instructions[i]);
        same = memcmp(&was, &now, sizeof now) == 0 && same_operand(likeness, &now, old, program);
    }
    return same;
}
