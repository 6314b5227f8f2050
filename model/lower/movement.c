#include "model/lower/movement.h"

#include "model/formula/ids.h"

enum { GLIDES = GLIDES_WITH_STOCK | GLIDES_WITH_TIME };

static const int argument_counts[] = {
#define X(name, arguments, checked, meaning) arguments,
    PURE_OPERATIONS(X)
#undef X
};

typedef struct {
    Movement movement;
    uint8_t *moves, *registers;
    GArray *loads;
} MovementScan;

static uint8_t load(MovementScan *scan, uint32_t resource) {
    g_array_append_val(scan->loads, resource);
    return scan->moves[resource];
}

/* How all that the instruction takes moves. */
static uint8_t taken_by(MovementScan *scan, const Instruction *at) {
    const Operand *operands = scan->movement.equation.program.operands;
    const uint8_t *r = scan->registers;
    uint8_t moves = 0;
    if (at->operation < OP_NUMBER) {
        int count = argument_counts[at->operation];
        return r[at->a] | (count > 1 ? r[at->b] : 0) | (count > 2 ? r[at->c] : 0);
    }
    if (at->operation == OP_LOAD)
        return load(scan, operands[at->operand].index);
    if (at->operation == OP_TIME)
        return MOVES_WITH_TIME | GLIDES_WITH_TIME;
    if (at->operation != OP_SERVICE)
        return 0;
    const Ids *members = at->c == SERVICE_SUM ? operands[at->operand].pointer : &(Ids){0};
    for (uint32_t i = 0; i < members->count; i++)
        moves |= load(scan, members->items[i]);
    for (uint32_t i = 0; i < at->b; i++)
        moves |= r[at->a + i];
    return moves;
}

static bool is_service(const Instruction *at, ServiceId service) {
    return at->operation == OP_SERVICE && at->c == service;
}

static Role role_of(const Instruction *at, uint8_t taken) {
    if (!(taken & GLIDES))
        return ROLE_NONE;
    if (operation_is_switch(at->operation) || is_service(at, SERVICE_DATE_PART))
        return taken & GLIDES_WITH_STOCK ? ROLE_SWITCH : ROLE_TIME_SWITCH;
    bool bends = at->operation == OP_MIN || at->operation == OP_MAX || at->operation == OP_ABS ||
                 at->operation == OP_CLAMP || is_service(at, SERVICE_CURVE) || is_service(at, SERVICE_LOOKUP);
    /* A bell, such as exp(-x^2), has its middle where x passes 0. */
    bends |= (at->operation == OP_SQUARE || at->operation == OP_POWER) && !(taken & GLIDES_WITH_STOCK);
    return bends && taken & GLIDES_WITH_TIME ? ROLE_BEND : ROLE_NONE;
}

static void note_instruction(Movement *movement, const Instruction *at, uint8_t taken, Role role) {
    movement->moves |= taken;
    movement->has_switches |= role != ROLE_NONE;
    movement->draws |= is_service(at, SERVICE_DRAW);
    movement->reads_past |= at->operation == OP_PREV || at->operation == OP_DT ||
                            (at->operation == OP_SERVICE && at->c >= SERVICE_FIRST_IMPURE && at->c != SERVICE_SUM &&
                             at->c != SERVICE_STEP_LENGTH);
    if (at->operation == OP_EQUAL || at->operation == OP_UNEQUAL) {
        if (taken & GLIDES)
            *(taken & GLIDES_WITH_STOCK ? &movement->equates_stock : &movement->equates_time) = at->part + 1;
    } else if (role && is_service(at, SERVICE_DATE_PART)) {
        bool is_hour = movement->equation.program.operands[at->operand].index == DATE_HOUR;
        if (is_hour || !movement->longest_step)
            movement->longest_step = (double)(is_hour ? TIME_DAY / 2 : 14 * TIME_DAY);
    } else if (taken & GLIDES_WITH_TIME && is_service(at, SERVICE_SURFACE)) {
        /* It may bend on any day, and a longer step could pass over a short peak. */
        if (!movement->longest_step || movement->longest_step > (double)TIME_DAY)
            movement->longest_step = (double)TIME_DAY;
    }
}

/* A gain is its rate times the last length of a step that its program takes before it checks the gain. */
static void find_steps(const Shape *shape, uint8_t *roles, Movement *movement) {
    bool awaited = false;
    for (uint32_t i = shape->count; i-- > 0;) {
        const Instruction *at = &shape->instructions[i];
        if (is_service(at, SERVICE_STEP_LENGTH) && awaited)
            roles[i] = ROLE_STEP;
        else if (is_service(at, SERVICE_STEP_LENGTH))
            movement->reads_past = true;
        awaited = at->operation == OP_VALID || (awaited && !is_service(at, SERVICE_STEP_LENGTH));
    }
}

static bool gives_result(const Instruction *at) { return at->operation <= OP_DT || at->operation == OP_SERVICE; }

Movement movement_find(Model *model, Equation equation, uint8_t *moves) {
    const Shape *shape = equation.program.shape;
    g_autofree uint8_t *registers = g_new0(uint8_t, shape->register_count + 1), *roles = g_new0(uint8_t, shape->count);
    g_autofree uint8_t *joining = g_new0(uint8_t, shape->count + 1); /* what the first branch of an `if` brings here */
    g_autoptr(GArray) loads = g_array_new(false, false, sizeof(uint32_t));
    MovementScan scan = {{.equation = equation}, NULL, registers, loads};
    scan.moves = moves;
    uint16_t last = 0; /* both branches leave their result in the register that was written last */
    for (uint32_t i = 0; i < shape->count; i++) {
        const Instruction *at = &shape->instructions[i];
        registers[last] |= joining[i];
        if (at->operation == OP_JUMP)
            joining[at->operand] |= registers[last];
        if (at->operation == OP_WRITE || at->operation == OP_WRITE_NOTED)
            moves[equation.program.operands[at->operand].index] = registers[at->a] | (scan.movement.moves & ~GLIDES);
        if (at->operation == OP_WRITE || at->operation == OP_WRITE_NOTED)
            scan.movement.follows_time |= (registers[at->a] & GLIDES_WITH_TIME) != 0;
        if (!gives_result(at))
            continue;
        uint8_t taken = taken_by(&scan, at);
        roles[i] = role_of(at, taken);
        note_instruction(&scan.movement, at, taken, roles[i]);
        bool jumps = roles[i] && roles[i] != ROLE_BEND && at->operation != OP_MOD && at->operation != OP_MOD_COUNT;
        registers[last = at->to] = jumps ? taken & ~GLIDES : taken;
    }
    find_steps(shape, roles, &scan.movement);
    scan.movement.equation.roles = array_share(model, roles, shape->count);
    scan.movement.loads = ids_from(model, loads);
    return scan.movement;
}
