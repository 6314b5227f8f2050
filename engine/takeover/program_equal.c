#include "engine/takeover/program_equal.h"

#include <string.h>

#include "kernel/geometries.h"
#include "kernel/surface.h"

ProgramComparison program_comparison_new(const Plan *old, const Plan *plan) {
    return (ProgramComparison){old, plan, g_hash_table_new(NULL, NULL)};
}

void program_comparison_free(ProgramComparison *comparison) { g_hash_table_unref(comparison->same_curves); }

static bool same_resource(const ProgramComparison *comparison, uint32_t old, uint32_t id) {
    return g_str_equal(comparison->old->resources[old].path, comparison->plan->resources[id].path);
}

static bool same_resources(const ProgramComparison *comparison, const Ids *old, const Ids *ids) {
    bool same = old->count == ids->count;
    for (uint32_t i = 0; same && i < ids->count; i++)
        same = same_resource(comparison, old->items[i], ids->items[i]);
    return same;
}

static bool same_trail(const ProgramComparison *comparison, uint32_t old, uint32_t id) {
    const Trail *was = &comparison->old->trails[old], *now = &comparison->plan->trails[id];
    return same_resource(comparison, was->resource, now->resource) && g_str_equal(was->key, now->key);
}

static bool same_transit(const Transit *was, const Transit *now) {
    return was->length == now->length && was->stages == now->stages && g_str_equal(was->key, now->key);
}

static bool same_curve(ProgramComparison *comparison, const Curve *old, const Curve *curve) {
    if (g_hash_table_lookup(comparison->same_curves, curve) == old)
        return true;
    size_t size = curve->count * sizeof(double);
    if (old->count != curve->count || old->hold != curve->hold || memcmp(old->y, curve->y, size) != 0 ||
        (curve->x && memcmp(old->x, curve->x, size) != 0))
        return false;
    g_hash_table_insert(comparison->same_curves, (void *)curve, (void *)old);
    return true;
}

static bool same_function(const ModelFunction *old, const ModelFunction *function) {
    return old->apply == function->apply && g_str_equal(old->name, function->name) &&
           (!function->same_as || function->same_as(function, old));
}

static bool same_service(ProgramComparison *comparison, ServiceId service, Operand old, Operand operand) {
    switch (service) {
    case SERVICE_CURVE:
    case SERVICE_MAP:
        return same_curve(comparison, old.pointer, operand.pointer);
    case SERVICE_SURFACE:
        return surfaces_are_equal(old.pointer, operand.pointer);
    case SERVICE_CALL:
        return same_function(old.pointer, operand.pointer);
    case SERVICE_FAIL:
    case SERVICE_EXECUTE:
        return true;
    case SERVICE_SUM:
        return same_resources(comparison, old.pointer, operand.pointer);
    case SERVICE_LAG:
    case SERVICE_TOTAL:
    case SERVICE_SHARE:
    case SERVICE_SUMMARY:
    case SERVICE_RESTART:
        return same_trail(comparison, old.index, operand.index);
    case SERVICE_TRANSIT:
        return same_transit(&comparison->old->transits[old.index], &comparison->plan->transits[operand.index]);
    case SERVICE_WRITE:
    case SERVICE_WRITE_SHARED:
    case SERVICE_WRITE_SIDE:
        return same_resource(comparison, old.index, operand.index);
    default:
        return old.index == operand.index;
    }
}

static bool same_operand(ProgramComparison *comparison, const Instruction *at, Program old, Program program) {
    switch (at->operation) {
    case OP_NUMBER:
        return numbers_are_equal(old.operands[at->operand].number, program.operands[at->operand].number);
    case OP_LOAD:
    case OP_PREV:
    case OP_WRITE:
    case OP_WRITE_NOTED:
        return same_resource(comparison, old.operands[at->operand].index, program.operands[at->operand].index);
    case OP_SERVICE:
        return same_service(comparison, at->c, old.operands[at->operand], program.operands[at->operand]);
    default:
        return true;
    }
}

/* What is recorded never changes a result. */
static Instruction unnoted(Instruction instruction) {
    instruction.operation = instruction.operation == OP_WRITE_NOTED ? OP_WRITE : instruction.operation;
    return instruction;
}

bool programs_are_equal(ProgramComparison *comparison, Program old, Program program) {
    bool same = old.shape->count == program.shape->count;
    for (uint32_t i = 0; same && i < program.shape->count; i++) {
        Instruction was = unnoted(old.shape->instructions[i]), now = unnoted(program.shape->instructions[i]);
        same = memcmp(&was, &now, sizeof now) == 0 && same_operand(comparison, &now, old, program);
    }
    return same;
}
