/* Which shapes are packed, and what becomes of their instructions. */
#include "kernel/fast/packing.h"

#include <string.h>

/* Code for a shape with fewer processes saves less than it takes to compile. */
enum { FEWEST_PROCESSES = 3 };

static bool is_pure(const Instruction *at) { return at->operation < OP_NUMBER; }
static bool writes_cell(const Instruction *at) { return at->operation == OP_WRITE || at->operation == OP_WRITE_NOTED; }
static bool has_cell(const Instruction *at) {
    return at->operation == OP_LOAD || at->operation == OP_PREV || writes_cell(at);
}

static bool writes_demanded(const Instruction *at) { return at->operation == OP_SERVICE && at->c == SERVICE_WRITE; }

bool packing_is_write(const Instruction *at) {
    return writes_cell(at) || writes_demanded(at) || at->operation == OP_RAN || at->operation == OP_RESULT;
}

/* Whether it can be run twice, and once it has written cannot stop. */
static bool is_arithmetic(const Shape *shape) {
    bool has_written = false;
    for (const Instruction *at = shape->instructions; at < shape->instructions + shape->count; at++) {
        bool is_impure = at->operation == OP_SERVICE && at->c >= SERVICE_FIRST_IMPURE && at->c != SERVICE_SUM;
        if (packing_is_write(at))
            has_written = true;
        else if (has_written || is_impure || at->operation == OP_EXECUTE || at->operation == OP_LOCAL ||
                 at->operation >= OP_SET_LOCAL)
            return false;
    }
    return has_written;
}

static bool lasts_an_instant(const Resource *of) {
    return of->supply == SUPPLY_LASTING && of->details->lasts.micros == 1 && !of->details->lasts.months &&
           !of->details->series && !of->timed_lapse && !of->lapses_on_shared_write;
}

/* `clock` is the only one whose `dt` it may read, or NO_ID. */
static bool is_foreseeable(const Plan *plan, Program program, uint32_t clock) {
    for (uint32_t i = 0; i < program.shape->count; i++) {
        const Instruction *at = &program.shape->instructions[i];
        if (at->operation == OP_DT && program.operands[at->operand].index != clock)
            return false;
        if (!writes_cell(at) && !writes_demanded(at))
            continue;
        const Resource *output = &plan->resources[program.operands[at->operand].index];
        if (output->producers.count > 1 || (writes_demanded(at) && !lasts_an_instant(output)))
            return false;
    }
    return true;
}

Program packing_program_at(const Plan *plan, uint32_t number) {
    return number < plan->process_count ? plan->processes[number].steps->program
                                        : plan->conditions[number - plan->process_count].program;
}

static bool is_regular_test(const Plan *plan, const Condition *condition) {
    if (condition->kind != CONDITION_WHEN || condition->always)
        return false;
    for (uint32_t i = 0; i < condition->needs.count; i++)
        if (plan->resources[condition->needs.items[i]].lapses_on_shared_write)
            return false;
    return is_foreseeable(plan, condition->program, NO_ID);
}

bool packing_is_regular(const Plan *plan, uint32_t number) {
    if (!packing_program_at(plan, number).shape)
        return false;
    if (number >= plan->process_count)
        return is_regular_test(plan, &plan->conditions[number - plan->process_count]);
    const Process *process = &plan->processes[number];
    if (process->trigger == TRIGGER_EVERY && !plan->clocks[process->clock].period.months)
        return is_foreseeable(plan, process->steps->program, process->clock);
    return process->trigger == TRIGGER_ON_DEMAND && process->steps->outputs.count == 1 &&
           is_foreseeable(plan, process->steps->program, NO_ID);
}

/* The first instruction after this one that can be reached without it. */
static uint32_t end_of_branch(const Shape *shape, uint32_t index) {
    uint32_t end = shape->count;
    for (const Instruction *at = shape->instructions; at < shape->instructions + index; at++)
        if ((at->operation == OP_JUMP || at->operation == OP_JUMP_UNLESS) && at->operand > index && at->operand < end)
            end = at->operand;
    return end;
}

static bool gives_result(const Instruction *at) { return at->operation <= OP_DT || at->operation == OP_SERVICE; }

uint32_t packing_operands_of(const Instruction *at) {
    return at->operation == OP_RANGE ? 3 : at->operation == OP_DERIVED || at->operation == OP_SERVICE;
}

/* Until all programs are seen, a constant is a literal, and a cell names the first instruction with the same one. */
static PackedForm *first_forms(Program program) {
    const Shape *shape = program.shape;
    PackedForm *forms = memory_new(shape->count, sizeof *forms);
    uint32_t *constant_until = memory_new(shape->register_count + 1, sizeof *constant_until);
    constant_until[0] = shape->count;
    for (uint32_t i = 0; i < shape->count; i++) {
        const Instruction *at = &shape->instructions[i];
        if (at->operation == OP_NUMBER || at->operation == OP_DT ||
            (is_pure(at) && i < constant_until[at->a] && i < constant_until[at->b] && i < constant_until[at->c]))
            forms[i] = (PackedForm){FORM_LITERAL, NO_ID};
        else if (writes_demanded(at) || at->operation == OP_RESULT)
            forms[i].kind = writes_demanded(at) ? FORM_DEMANDED : FORM_TEST;
        else if (packing_operands_of(at))
            forms[i].kind = FORM_OPERANDS;
        else if (has_cell(at))
            forms[i].kind = FORM_CELL;
        for (const Instruction *same = shape->instructions;
             has_cell(at) &&
             !(has_cell(same) && program.operands[same->operand].index == program.operands[at->operand].index);
             same++)
            forms[i].index++;
        if (gives_result(at))
            constant_until[at->to] = forms[i].kind == FORM_LITERAL ? end_of_branch(shape, i) : 0;
    }
    free(constant_until);
    return forms;
}

double packing_work_out(const Plan *plan, const Instruction *at, const Operand *operands, const double *r) {
    if (is_pure(at))
        return operation_apply(at->operation, r[at->a], r[at->b], r[at->c]);
    Operand operand = operands[at->operand];
    return at->operation == OP_DT ? (double)plan->clocks[operand.index].period.micros : operand.number;
}

/* Keeps of the forms what holds for this program too. False if one of its constants is not finite. */
static bool narrow_forms(const Plan *plan, PackedForm *forms, Program program) {
    const Instruction *instructions = program.shape->instructions;
    double r[program.shape->register_count + 1];
    memset(r, 0, sizeof r);
    for (uint32_t i = 0; i < program.shape->count; i++) {
        const Instruction *at = &instructions[i];
        PackedForm *form = &forms[i];
        if (form->kind == FORM_LITERAL || form->kind == FORM_CONSTANT) {
            double value = r[at->to] = packing_work_out(plan, at, program.operands, r);
            form->index = form->index == NO_ID ? value == 1 : form->index;
            if (!isfinite(value))
                return false;
            if (value != form->index || signbit(value))
                form->kind = FORM_CONSTANT;
        } else if (form->kind == FORM_CELL &&
                   program.operands[instructions[form->index].operand].index != program.operands[at->operand].index) {
            form->index = i;
        }
    }
    return true;
}

static void number_forms(Packing *packing, const Shape *shape) {
    for (uint32_t i = 0; i < shape->count; i++) {
        PackedForm *form = &packing->forms[i];
        if (form->kind == FORM_CELL) {
            form->index = form->index == i ? packing->place_count++ : packing->forms[form->index].index;
        } else if (form->kind == FORM_DEMANDED || form->kind == FORM_TEST) {
            form->index = packing->place_count;
            packing->place_count += form->kind == FORM_TEST ? 1 : DEMANDED_PLACES;
        } else if (form->kind == FORM_CONSTANT || form->kind == FORM_OPERANDS) {
            form->index = packing->operand_count;
            packing->operand_count += form->kind == FORM_CONSTANT ? 1 : packing_operands_of(&shape->instructions[i]);
        }
    }
}

/* Looks for a resource that the program loads, and that another of its shape writes. */
static void find_chain(const Plan *plan, Packing *packing, Program program) {
    const Instruction *instructions = program.shape->instructions;
    for (uint32_t load = 0; packing->takes_carried == NO_ID && load < program.shape->count; load++) {
        if (instructions[load].operation != OP_LOAD)
            continue;
        uint32_t id = program.operands[instructions[load].operand].index;
        const Resource *input = &plan->resources[id];
        Program other =
            input->producers.count ? plan->processes[input->producers.items[0]].steps->program : (Program){0};
        for (uint32_t write = 0; other.shape == program.shape && write < program.shape->count; write++) {
            if (writes_cell(&instructions[write]) && other.operands[instructions[write].operand].index == id) {
                packing->gives_carried = write;
                packing->takes_carried = load;
            }
        }
    }
}

Packing *packings_new(const Plan *plan, uint32_t longest_shape) {
    Packing *packings = memory_new(plan->shape_count, sizeof *packings);
    if (plan->solving || plan->resource_count + plan->condition_count > UINT32_MAX / sizeof(ResourceState))
        return packings;
    uint32_t *users = memory_new(plan->shape_count, sizeof *users), count = plan->process_count + plan->condition_count;
    for (uint32_t number = 0; number < count; number++)
        if (packing_is_regular(plan, number))
            users[packing_program_at(plan, number).shape->index]++;
    for (uint32_t i = 0; i < plan->shape_count; i++)
        if (plan->shapes[i]->count > longest_shape || !is_arithmetic(plan->shapes[i]))
            users[i] = 0;
    for (uint32_t number = 0; number < count; number++) {
        Program program = packing_program_at(plan, number);
        if (!packing_is_regular(plan, number) || users[program.shape->index] < FEWEST_PROCESSES)
            continue;
        Packing *packing = &packings[program.shape->index];
        if (!packing->forms)
            *packing = (Packing){first_forms(program), .gives_carried = NO_ID, .takes_carried = NO_ID};
        find_chain(plan, packing, program);
        if (!narrow_forms(plan, packing->forms, program)) {
            users[program.shape->index] = 0;
            free(packing->forms);
            packing->forms = NULL;
        }
    }
    free(users);
    for (uint32_t i = 0; i < plan->shape_count; i++)
        if (packings[i].forms)
            number_forms(&packings[i], plan->shapes[i]);
    return packings;
}

void packings_free(Packing *packings, const Plan *plan) {
    for (uint32_t i = 0; packings && i < plan->shape_count; i++)
        free(packings[i].forms);
    free(packings);
}
