#include "model/lower/slopes.h"

#include "model/formula/emitter.h"
#include "model/formula/ids.h"

/* A longer formula would cost more than the trial that it saves. */
enum { MOST_TERMS = 48 };

/* A value, and the bounds of its slope. Each is NULL if it is not known. An exact slope has one term for both. */
typedef struct {
    const Term *value, *low, *high;
} Slope;

typedef struct {
    uint32_t pass; /* the last to give it a slope */
    Slope slope;
} Known;

struct Slopes {
    Model *model;
    Known *resources;
    uint32_t pass;
    const Term *zero, *step;
};

Slopes *slopes_new(Model *model) {
    Slopes *slopes = g_new(Slopes, 1);
    *slopes = (Slopes){model, g_new0(Known, model->lowering->resources->len), .pass = 0};
    return slopes;
}

void slopes_free(Slopes *slopes) {
    g_free(slopes->resources);
    g_free(slopes);
}

static int room_after(const Term *term, int room) {
    room--;
    for (uint32_t i = 0; room >= 0 && i < term->count; i++)
        room = room_after(term->arguments[i], room);
    return room;
}

static const Term *if_short(const Term *term) { return term && room_after(term, MOST_TERMS) >= 0 ? term : NULL; }
static const Term *number(const Slopes *s, double value) {
    return term_constant(s->model, term_type_number(NULL), value);
}

static const Term *derived(const Slopes *s, uint32_t derivation) {
    return term_derived(s->model, term_type_number(NULL),
                        (Derived){derivation_value(s->model, derivation), derivation});
}

static const Term *apply(const Slopes *s, Operation operation, const Term *a, const Term *b) {
    if (!a || !b)
        return NULL;
    if (!term_is_constant(a) || !term_is_constant(b))
        return if_short(term_pure(s->model, operation, term_type_number(NULL), a, b));
    Term both = {TERM_PURE, .code = (int)operation, .count = 2, .arguments = (const Term *[]){a, b}};
    Derived result = term_derive(s->model, &both, 0);
    return isfinite(result.value) ? term_derived(s->model, term_type_number(NULL), result) : NULL;
}

/* In a pass with a step of fixed length, only constants are known. */
static const Term *varying(const Slopes *s, TermKind kind, Operand operand) {
    if (term_is_constant(s->step))
        return NULL;
    Term *term = term_new(s->model, kind, term_type_number(NULL));
    term->operand = operand;
    return term;
}

static Slope level(const Slopes *s, const Term *value) { return (Slope){value, s->zero, s->zero}; }
static bool is_level(const Slopes *s, Slope a) { return a.low == s->zero && a.high == s->zero; }

static Slope either(const Slopes *s, Slope a, Slope b) {
    if (a.low == b.low && a.high == b.high)
        return a;
    return (Slope){NULL, apply(s, OP_MIN, a.low, b.low), apply(s, OP_MAX, a.high, b.high)};
}

static Slope sum(const Slopes *s, Slope a, Slope b) {
    if (is_level(s, a) || is_level(s, b))
        return is_level(s, a) ? b : a;
    const Term *low = apply(s, OP_ADD, a.low, b.low);
    return (Slope){NULL, low, a.low == a.high && b.low == b.high ? low : apply(s, OP_ADD, a.high, b.high)};
}

/* Multiplied or divided by something level. */
static Slope scaled(const Slopes *s, Slope a, Operation operation, const Term *by) {
    if (is_level(s, a) || (operation == OP_MULTIPLY && term_compare(s->model, by, OP_EQUAL, 0)))
        return level(s, NULL);
    const Term *low = apply(s, operation, a.low, by), *high = a.low == a.high ? low : apply(s, operation, a.high, by);
    if (term_is_constant(by))
        return low != high && term_compare(s->model, by, OP_LESS, 0) ? (Slope){NULL, high, low}
                                                                     : (Slope){NULL, low, high};
    return either(s, (Slope){NULL, low, low}, (Slope){NULL, high, high});
}

static Slope negated(const Slopes *s, Slope a) { return scaled(s, a, OP_MULTIPLY, number(s, -1)); }

static Slope bounds_of_operation(const Slopes *s, Operation operation, Slope a, Slope b, Slope c) {
    if (operation_is_switch(operation) || (is_level(s, a) && is_level(s, b) && is_level(s, c)))
        return level(s, NULL);
    switch (operation) {
    case OP_NEGATE:
        return negated(s, a);
    case OP_ABS:
        return either(s, a, negated(s, a));
    case OP_ADD:
        return sum(s, a, b);
    case OP_SUBTRACT:
        return sum(s, a, negated(s, b));
    case OP_MULTIPLY:
        return is_level(s, b)   ? scaled(s, a, OP_MULTIPLY, b.value)
               : is_level(s, a) ? scaled(s, b, OP_MULTIPLY, a.value)
                                : (Slope){0};
    case OP_DIVIDE:
    case OP_SHRINK:
        return is_level(s, b) ? scaled(s, a, OP_DIVIDE, b.value) : (Slope){0};
    case OP_MIN:
    case OP_MAX:
        return either(s, a, b);
    case OP_CLAMP:
        return either(s, either(s, a, b), c);
    default:
        return (Slope){0};
    }
}

static Slope slope_of_operation(const Slopes *s, Operation operation, Slope a, Slope b, Slope c) {
    if (operation == OP_MOVE || operation == OP_FINITE)
        return a;
    Slope slope = bounds_of_operation(s, operation, a, b, c);
    slope.value = operation == OP_CLAMP ? apply(s, OP_MIN, apply(s, OP_MAX, a.value, b.value), c.value)
                                        : apply(s, operation, a.value, b.value);
    return slope;
}

static Slope slope_of_resource(const Slopes *s, uint32_t id) {
    return s->resources[id].pass == s->pass ? s->resources[id].slope
                                            : level(s, varying(s, TERM_LOAD, (Operand){.index = id}));
}

static Slope slope_of_service(const Slopes *s, const Instruction *at, Operand operand, const Slope *r) {
    Slope slope = level(s, NULL);
    const Ids *members = at->c == SERVICE_SUM ? operand.pointer : &(Ids){0};
    for (uint32_t i = 0; i < members->count; i++)
        if (s->resources[members->items[i]].pass == s->pass)
            slope = sum(s, slope, s->resources[members->items[i]].slope);
    for (uint32_t i = 0; i < at->b; i++)
        slope = is_level(s, r[at->a + i]) ? slope : (Slope){0};
    slope.value = NULL;
    if (at->c < SERVICE_FAIL && at->b == 1 && r[at->a].value && !term_is_constant(s->step))
        slope.value =
            if_short(term_apply(s->model, TERM_SERVICE, at->c, operand, term_type_number(NULL), &r[at->a].value, 1));
    return slope;
}

/* An `if`, while its branches are gone through. */
typedef struct {
    const Term *condition;
    uint32_t end; /* 0 within the first branch */
    uint16_t result;
    Slope first;
} Branch;

static const Term *choice(const Slopes *s, const Term *condition, const Term *a, const Term *b) {
    return a == b ? a : condition && a && b ? if_short(term_if(s->model, condition, a, b)) : NULL;
}

static Slope joined(const Slopes *s, const Branch *branch, Slope second) {
    Slope first = branch->first, slope = {NULL, choice(s, branch->condition, first.low, second.low), NULL};
    bool is_exact = first.low == first.high && second.low == second.high;
    slope.high = is_exact ? slope.low : choice(s, branch->condition, first.high, second.high);
    if (!slope.low || !slope.high)
        slope = either(s, first, second);
    slope.value = choice(s, branch->condition, first.value, second.value);
    return slope;
}

static void find_slopes(Slopes *s, Program program) {
    const Shape *shape = program.shape;
    Slope *r = ARENA_NEW(s->model->lowering->scratch, Slope, shape->register_count + 1);
    Branch *branches = ARENA_NEW(s->model->lowering->scratch, Branch, shape->count + 1), *last = branches;
    r[0] = level(s, s->zero);
    for (uint32_t i = 0; i < shape->count; i++) {
        const Instruction *at = &shape->instructions[i];
        for (; last > branches && last->end == i; last--)
            r[last->result] = joined(s, last, r[last->result]);
        if (at->operation < OP_NUMBER)
            r[at->to] = slope_of_operation(s, at->operation, r[at->a], r[at->b], r[at->c]);
        else if (at->operation == OP_NUMBER || at->operation == OP_DT)
            r[at->to] = level(s, at->operation == OP_DT ? s->step : number(s, program.operands[at->operand].number));
        else if (at->operation == OP_DERIVED)
            r[at->to] = level(s, derived(s, program.operands[at->operand].index));
        else if (at->operation == OP_LOAD)
            r[at->to] = slope_of_resource(s, program.operands[at->operand].index);
        else if (at->operation == OP_PREV || at->operation == OP_TIME)
            r[at->to] = level(s, at->operation == OP_TIME ? varying(s, TERM_TIME, (Operand){0}) : NULL);
        else if (at->operation == OP_JUMP_UNLESS)
            *++last = (Branch){.condition = r[at->a].value};
        else if (at->operation == OP_JUMP)
            *last = (Branch){last->condition, at->operand, at[-1].to, r[at[-1].to]};
        else if (at->operation == OP_WRITE || at->operation == OP_WRITE_NOTED ||
                 (at->operation == OP_SERVICE && at->c == SERVICE_WRITE))
            s->resources[program.operands[at->operand].index] = (Known){s->pass, r[at->a]};
        else if (at->operation == OP_SERVICE)
            r[at->to] = slope_of_service(s, at, program.operands[at->operand], r);
    }
}

static Slope slope_of_gain(Slopes *s, const ProcessDraft *stock, Ids feedback, const Term *step) {
    uint32_t id = stock->shorthand->id;
    const Term *one = number(s, 1);
    *s = (Slopes){s->model, s->resources, s->pass + 1, number(s, 0), step};
    s->resources[id] = (Known){s->pass, {varying(s, TERM_LOAD, (Operand){.index = id}), one, one}};
    for (uint32_t i = 0; i < feedback.count; i++)
        find_slopes(s, job_at(s->model, feedback.items[i])->process->steps->program);
    find_slopes(s, stock->process->steps->program);
    return slope_of_resource(s, resource_at(s->model, id)->flow);
}

/* Whether a step of this many microseconds can go no further than all the way. */
static bool is_short_enough(Slopes *s, const ProcessDraft *stock, Ids feedback, double step) {
    const double rounding = 1e-9;
    const Term *low = slope_of_gain(s, stock, feedback, number(s, step)).low;
    return term_compare(s->model, low, OP_AT_LEAST, -1 - rounding);
}

void slopes_judge(Slopes *s, const ProcessDraft *stock, Ids feedback, Rate *rate) {
    Model *model = s->model;
    Duration period = clock_at(model, stock->process->clock)->period;
    double longest = period.months ? period.months * 31.0 * TIME_DAY : (double)period.micros;
    /* The last step may be short, and a rate may divide by `dt`. */
    rate->may_overshoot = !is_short_enough(s, stock, feedback, longest) || !is_short_enough(s, stock, feedback, 1);
    if (rate->may_overshoot) {
        for (uint32_t i = 0; i < feedback.count; i++)
            ids_add(model, &rate->feedback, feedback.items[i]);
        const Term *step =
            term_apply(model, TERM_SERVICE, SERVICE_STEP_LENGTH, (Operand){0}, term_type_number(NULL), NULL, 0);
        Slope slope = slope_of_gain(s, stock, feedback, step);
        rate->least_slope = slope.low ? emitter_result(model, slope.low) : (Program){0};
        rate->has_exact_slope = slope.low == slope.high;
    }
    arena_clear(model->lowering->scratch);
}
