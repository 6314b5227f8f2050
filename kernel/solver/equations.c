#include "kernel/solver/equations.h"

#include "kernel/overrides.h"
#include "kernel/schedule/activation.h"

static double curve_segment(const Curve *curve, double x) {
    size_t low = 0;
    for (size_t high = curve->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (curve->x[middle] <= x)
            low = middle + 1;
        else
            high = middle;
    }
    return (double)low;
}

static double lookup_segment(const double *arguments, uint32_t points) {
    double passed = 0;
    for (size_t i = 0; i < points; i++)
        passed += arguments[0] >= arguments[1 + 2 * i];
    return passed;
}

static Setting setting_of(const Instruction *at, const Operand *operands, const double *r, double value) {
    double a = r[at->a];
    switch (at->operation) {
    case OP_SERVICE:
        return (Setting){.outcome = at->c == SERVICE_CURVE    ? curve_segment(operands[at->operand].pointer, a)
                                    : at->c == SERVICE_LOOKUP ? lookup_segment(&r[at->a], operands[at->operand].index)
                                                              : value};
    case OP_MOD:
    case OP_MOD_COUNT:
        return (Setting){.outcome = round((a - value) / r[at->b])};
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
        return (Setting){.outcome = value};
    case OP_ABS:
    case OP_SQUARE:
    case OP_POWER:
        return (Setting){a < 0, a, false};
    case OP_MIN:
    case OP_MAX:
        return (Setting){a < r[at->b], a - r[at->b], false};
    case OP_CLAMP:
        return (Setting){.outcome = (a > r[at->b]) + (a > r[at->c])};
    default:
        return (Setting){value, a - r[at->b], false};
    }
}

/* The result of an instruction that has a role, given the one that it would have had. */
static double play_role(Attempt *attempt, Role role, const Instruction *at, const Operand *operands, const double *r,
                        double value) {
    if (role == ROLE_STEP)
        return 1;
    if (attempt->met) {
        Setting setting = setting_of(at, operands, r, value);
        setting.of_stock = role == ROLE_SWITCH;
        LIST_ADD(*attempt->met) = setting;
    }
    if (!attempt->locked)
        return value;
    double outcome = attempt->locked++->outcome;
    if (role == ROLE_BEND)
        return value;
    return at->operation == OP_MOD || at->operation == OP_MOD_COUNT ? r[at->a] - outcome * r[at->b] : outcome;
}

static double sum_of(const double *values, const Ids *members) {
    double sum = 0;
    for (uint32_t i = 0; i < members->count; i++)
        sum += values[members->items[i]];
    return sum;
}

static double size_of(const Attempt *attempt, const Instruction *at, const Operand *operands, const double *r,
                      const double *sizes, double value) {
    switch (at->operation) {
    case OP_LOAD:
        return attempt->sizes[operands[at->operand].index];
    case OP_SERVICE:
        return at->c == SERVICE_SUM ? sum_of(attempt->sizes, operands[at->operand].pointer) : fabs(value);
    case OP_ADD:
    case OP_SUBTRACT:
        return sizes[at->a] + sizes[at->b];
    case OP_MULTIPLY:
        return fmax(sizes[at->a] * fabs(r[at->b]), sizes[at->b] * fabs(r[at->a]));
    case OP_DIVIDE:
    case OP_SHRINK:
        return sizes[at->a] / fabs(r[at->b]);
    case OP_SQUARE:
        return sizes[at->a] * fabs(r[at->a]);
    case OP_MIN:
    case OP_MAX:
        return sizes[value == r[at->a] ? at->a : at->b];
    case OP_MOVE:
    case OP_NEGATE:
    case OP_ABS:
    case OP_FINITE:
    case OP_SIN:
    case OP_COS:
        return fmax(sizes[at->a], fabs(value));
    default:
        return fabs(value);
    }
}

/* The past, chance and the lengths of steps are as they were at the last instant. */
static double read_past(const Attempt *attempt, const Equation *equation, Initiator *initiator, const Instruction *at,
                        const double *r) {
    Run *run = attempt->run;
    Machine *machine = &run->machine;
    const Condition *condition = &run->plan->conditions[equation->condition];
    Operand operand = equation->program.operands[at->operand];
    /* A condition looks just past that instant, so that what was written in it counts as the past. */
    Time now = machine->now, then = attempt->past_at + (condition->kind != CONDITION_RATE);
    if (at->operation == OP_PREV)
        return cell_prev(&machine->cells[operand.index], then);
    if (at->operation == OP_DT)
        return (double)(machine->step_ends[operand.index] - attempt->past_at);
    void (*tracer)(void *, const Event *) = run->tracer;
    run->tracer = NULL;
    run->rate = condition->rate;
    machine->now = then;
    activation_enter(run, equation->process, condition->step, initiator);
    double value = machine->services[at->c](machine, operand, &r[at->a]);
    run->stopped = OUTCOME_DONE;
    run_set_cause(run, NULL);
    machine->now = now;
    run->tracer = tracer;
    return value;
}

static double serve(const Attempt *attempt, const Equation *equation, Initiator *initiator, const Instruction *at,
                    const double *r) {
    Operand operand = equation->program.operands[at->operand];
    if (at->c < SERVICE_FIRST_IMPURE)
        return run_services[at->c](&attempt->run->machine, operand, &r[at->a]);
    return at->c == SERVICE_SUM ? sum_of(attempt->values, operand.pointer)
                                : read_past(attempt, equation, initiator, at, r);
}

/* An override begins and ends at an anchor. */
static double overridden(const Attempt *attempt, uint32_t resource, double value) {
    const RunOverride *item = override_at(attempt->run, resource, attempt->past_at);
    return item ? item->value : value;
}

static bool stop(Machine *machine, const Shape *shape, const Instruction *at, const double *r) {
    bool has_arguments = at->operation < OP_NUMBER || at->operation == OP_SERVICE;
    machine->fault_at = (uint32_t)(at - shape->instructions);
    machine->fault_a = has_arguments ? r[at->a] : INFINITY;
    machine->fault_b = at->operation < OP_NUMBER ? r[at->b] : 0;
    return false;
}

static inline __attribute__((always_inline)) bool evaluate(Attempt *attempt, const Equation *equation,
                                                           Initiator *initiator, bool with_sizes) {
    const Shape *shape = equation->program.shape;
    const Operand *operands = equation->program.operands;
    const uint8_t *role = equation->roles;
    double r[shape->register_count + 1], sizes[with_sizes ? shape->register_count + 1 : 1], *values = attempt->values;
    r[0] = sizes[0] = 0;
    for (const Instruction *at = shape->instructions, *end = at + shape->count; at < end; at++, role++) {
        double value = 0;
        switch (at->operation) {
#define X(name, arguments, checked, meaning)                                                                           \
    case OP_##name: {                                                                                                  \
        double a = r[at->a], b = (arguments) > 1 ? r[at->b] : 0, c = (arguments) > 2 ? r[at->c] : 0;                   \
        (void)b, (void)c;                                                                                              \
        value = meaning;                                                                                               \
        if ((checked) && !isfinite(value))                                                                             \
            return stop(&attempt->run->machine, shape, at, r);                                                         \
        break;                                                                                                         \
    }
            PURE_OPERATIONS(X)
#undef X
        case OP_NUMBER:
            value = operands[at->operand].number;
            break;
        case OP_DERIVED:
            value = attempt->run->machine.derived[operands[at->operand].index];
            break;
        case OP_LOAD:
            value = values[operands[at->operand].index];
            break;
        case OP_LOCAL:
            value = initiator ? initiator->locals[at->operand] : NAN;
            break;
        case OP_TIME:
            value = attempt->time;
            break;
        case OP_PREV:
        case OP_DT:
        case OP_SERVICE:
            if (*role != ROLE_STEP)
                value = (at->operation == OP_SERVICE ? serve : read_past)(attempt, equation, initiator, at, r);
            if (isnan(value))
                return stop(&attempt->run->machine, shape, at, r);
            break;
        case OP_JUMP:
        case OP_JUMP_UNLESS:
            if (at->operation == OP_JUMP || r[at->a] == 0) {
                role = equation->roles + at->operand - 1;
                at = shape->instructions + at->operand - 1;
            }
            continue;
        case OP_VALID:
            if (!isfinite(r[at->a]))
                return stop(&attempt->run->machine, shape, at, r);
            continue;
        case OP_WRITE:
        case OP_WRITE_NOTED:
            values[operands[at->operand].index] =
                RARELY(attempt->run->overrides) ? overridden(attempt, operands[at->operand].index, r[at->a]) : r[at->a];
            if (with_sizes)
                attempt->sizes[operands[at->operand].index] = sizes[at->a];
            continue;
        case OP_RESULT:
            attempt->result = r[at->a];
            continue;
        default: /* a trial may leave a range */
            continue;
        }
        if (RARELY(*role))
            value = play_role(attempt, *role, at, operands, r, value);
        if (with_sizes)
            sizes[at->to] = size_of(attempt, at, operands, r, sizes, value);
        r[at->to] = value;
    }
    return true;
}

bool equation_evaluate(Attempt *attempt, const Equation *equation, Initiator *initiator) {
    return attempt->sizes ? evaluate(attempt, equation, initiator, true)
                          : evaluate(attempt, equation, initiator, false);
}

const Equation *equations_evaluate(Attempt *attempt, Equations equations) {
    for (uint32_t i = 0; i < equations.count; i++)
        if (!equation_evaluate(attempt, &equations.items[i], NULL))
            return &equations.items[i];
    return NULL;
}
