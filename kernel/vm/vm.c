/* The interpreter: the reference for native code, and the only one that a tracer hears. */
#include "kernel/state.h"

double operation_apply(Operation operation, double a, double b, double c) {
    switch (operation) {
#define X(name, arguments, checked, meaning)                                                                           \
    case OP_##name:                                                                                                    \
        return meaning;
        PURE_OPERATIONS(X)
#undef X
    default:
        return NAN;
    }
}

static void tell_access(Run *run, EventKind kind, uint32_t resource, double value) {
    Time written = run->machine.cells[resource].stamp;
    if (kind == EVENT_READ_PAST && written == run->machine.now)
        written = run->earlier_stamps[resource];
    run_tell(run, (Event){.kind = kind, .resource = resource, .value = value, .time = written});
}

static void write_resource(Run *run, uint32_t resource, double value, bool noted) {
    Machine *machine = &run->machine;
    if (run->tracer)
        run_tell_write(run, resource, value);
    if (cell_write(&machine->cells[resource], machine->now, value, TIME_NEVER) && noted)
        machine->written[machine->written_count++] = resource;
}

/* The instructions that are neither arithmetic nor jumps. */
static inline bool exchange(Run *run, const Instruction *at, const Operand *operands, double *r) {
    Machine *machine = &run->machine;
    switch (at->operation) {
    case OP_PREV:
        r[at->to] = cell_prev(&machine->cells[operands[at->operand].index], machine->now);
        if (run->tracer)
            tell_access(run, EVENT_READ_PAST, operands[at->operand].index, r[at->to]);
        return !isnan(r[at->to]);
    case OP_DERIVED:
        r[at->to] = machine->derived[operands[at->operand].index];
        return true;
    case OP_LOCAL:
        r[at->to] = machine->locals[at->operand];
        return true;
    case OP_TIME:
        r[at->to] = (double)machine->now;
        return true;
    case OP_DT:
        r[at->to] = (double)(machine->step_ends[operands[at->operand].index] - machine->now);
        return true;
    case OP_SERVICE: {
        double value = machine->services[at->c](machine, operands[at->operand], &r[at->a]);
        if (!isnan(value))
            r[at->to] = value;
        return !isnan(value);
    }
    case OP_EXECUTE:
        return machine->execute(machine, &operands[at->operand], &r[at->a], &r[at->to]);
    case OP_VALID:
        return isfinite(r[at->a]);
    case OP_RANGE:
        return r[at->a] >= operands[at->operand + 1].number && r[at->a] <= operands[at->operand + 2].number;
    case OP_WRITE:
    case OP_WRITE_NOTED:
        write_resource(run, operands[at->operand].index, r[at->a], at->operation == OP_WRITE_NOTED);
        return true;
    case OP_SET_LOCAL:
        machine->locals[at->operand] = r[at->a];
        return true;
    case OP_RESULT:
        machine->result = r[at->a];
        return true;
    case OP_DELAY:
        machine->delay = r[at->a];
        return true;
    default:
        machine->last_run[machine->process] = machine->now;
        return true;
    }
}

static bool stop(Machine *machine, const Shape *shape, const Instruction *at, const double *r) {
    machine->fault_at = (uint32_t)(at - shape->instructions);
    machine->fault_a = r[at->a];
    machine->fault_b = r[at->operation == OP_SERVICE ? at->a + (at->b > 1) : at->operation < OP_NUMBER ? at->b : 0];
    return false;
}

bool vm_run(Run *run, Program program) {
    const Shape *shape = program.shape;
    const Operand *operands = program.operands;
    double r[shape->register_count + 1];
    r[0] = 0; /* unused arguments name this register */
    run->work += shape->count;
    for (const Instruction *at = shape->instructions, *end = at + shape->count; at < end; at++) {
        /* These two are half of all instructions, and in a large model a test is foreseen far better than a jump. */
        if (at->operation == OP_LOAD) {
            r[at->to] = run->machine.cells[operands[at->operand].index].value;
            if (run->tracer)
                tell_access(run, EVENT_READ, operands[at->operand].index, r[at->to]);
            continue;
        }
        if (at->operation == OP_NUMBER) {
            r[at->to] = operands[at->operand].number;
            continue;
        }
        switch (at->operation) {
#define X(name, arguments, checked, meaning)                                                                           \
    case OP_##name: {                                                                                                  \
        double a = r[at->a], b = (arguments) > 1 ? r[at->b] : 0, c = (arguments) > 2 ? r[at->c] : 0, value = meaning;  \
        (void)b, (void)c;                                                                                              \
        if ((checked) && !isfinite(value))                                                                             \
            return stop(&run->machine, shape, at, r);                                                                  \
        r[at->to] = value;                                                                                             \
        break;                                                                                                         \
    }
            PURE_OPERATIONS(X)
#undef X
        case OP_JUMP_UNLESS:
            if (r[at->a] == 0)
                at = shape->instructions + at->operand - 1;
            break;
        case OP_JUMP:
            at = shape->instructions + at->operand - 1;
            break;
        default:
            if (!exchange(run, at, operands, r))
                return stop(&run->machine, shape, at, r);
        }
    }
    return true;
}
