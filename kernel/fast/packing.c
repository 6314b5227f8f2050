#include "kernel/fast/packing.h"

#include <string.h>

#include "kernel/fast/shortcuts.h"

/* Code for a shape with fewer processes saves less than it takes to compile. Each task calls the next, so a series of
 * them has a limit, in case a compiler does not make jumps of those calls. */
enum { FEWEST_PROCESSES = 3, LONGEST_SERIES = 4096 };

static bool is_pure(const Instruction *at) { return at->operation < OP_NUMBER; }
static bool writes_cell(const Instruction *at) { return at->operation == OP_WRITE || at->operation == OP_WRITE_NOTED; }
static bool has_cell(const Instruction *at) {
    return at->operation == OP_LOAD || at->operation == OP_PREV || writes_cell(at);
}

/* Whether it can be run twice, and once it has written cannot stop. */
static bool is_arithmetic(const Shape *shape) {
    bool has_written = false;
    for (const Instruction *at = shape->instructions; at < shape->instructions + shape->count; at++) {
        bool writes = writes_cell(at) || at->operation == OP_RAN;
        if ((has_written && !writes) ||
            (at->operation == OP_SERVICE && at->c >= SERVICE_FIRST_IMPURE && at->c != SERVICE_SUM) ||
            at->operation == OP_EXECUTE || at->operation == OP_LOCAL || (at->operation >= OP_SET_LOCAL && !writes))
            return false;
        has_written = writes;
    }
    return has_written;
}

static bool is_regular(const Plan *plan, const Process *process) {
    if (process->trigger != TRIGGER_EVERY || plan->clocks[process->clock].period.months ||
        !process->steps->program.shape)
        return false;
    Program program = process->steps->program;
    for (uint32_t i = 0; i < program.shape->count; i++) {
        const Instruction *at = &program.shape->instructions[i];
        if ((at->operation == OP_DT && program.operands[at->operand].index != process->clock) ||
            (writes_cell(at) && plan->resources[program.operands[at->operand].index].producers.count > 1))
            return false;
    }
    return true;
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

static uint32_t operands_of(const Instruction *at) {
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
        else if (operands_of(at))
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

/* The result of a constant instruction, given the registers. */
static double work_out(const Plan *plan, const Instruction *at, const Operand *operands, const double *r) {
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
            double value = r[at->to] = work_out(plan, at, program.operands, r);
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
        } else if (form->kind == FORM_CONSTANT || form->kind == FORM_OPERANDS) {
            form->index = packing->operand_count;
            packing->operand_count += form->kind == FORM_CONSTANT ? 1 : operands_of(&shape->instructions[i]);
        }
    }
}

Packing *packings_new(const Plan *plan, uint32_t longest_shape) {
    Packing *packings = memory_new(plan->shape_count, sizeof *packings);
    if (plan->solving || plan->resource_count > UINT32_MAX / sizeof(Cell))
        return packings;
    const Process *end = plan->processes + plan->process_count;
    uint32_t *users = memory_new(plan->shape_count, sizeof *users);
    for (const Process *process = plan->processes; process < end; process++)
        if (is_regular(plan, process))
            users[process->steps->program.shape->index]++;
    for (uint32_t i = 0; i < plan->shape_count; i++)
        if (plan->shapes[i]->count > longest_shape || !is_arithmetic(plan->shapes[i]))
            users[i] = 0;
    for (const Process *process = plan->processes; process < end; process++) {
        if (!is_regular(plan, process) || users[process->steps->program.shape->index] < FEWEST_PROCESSES)
            continue;
        Program program = process->steps->program;
        Packing *packing = &packings[program.shape->index];
        if (!packing->forms)
            packing->forms = first_forms(program);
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

static void fill_task(const Plan *plan, const Packing *packing, Program program, PackedTask *task, Operand *operands) {
    double r[program.shape->register_count + 1];
    memset(r, 0, sizeof r);
    for (uint32_t i = 0; i < program.shape->count; i++) {
        const Instruction *at = &program.shape->instructions[i];
        PackedForm form = packing->forms[i];
        if (form.kind == FORM_CELL)
            task->places[form.index] = program.operands[at->operand].index * (uint32_t)sizeof(Cell);
        else if (form.kind == FORM_OPERANDS)
            memcpy(operands + form.index, program.operands + at->operand, operands_of(at) * sizeof(Operand));
        else if (form.kind == FORM_CONSTANT)
            operands[form.index].number = r[at->to] = work_out(plan, at, program.operands, r);
        else if (form.kind == FORM_LITERAL)
            r[at->to] = form.index;
        if (at->operation == OP_RANGE) /* the resource, which only a message needs */
            operands[form.index].number = 0;
    }
}

/* These operands, or earlier ones that are the same. */
static const Operand *share_operands(Packing *packing, const Operand *operands) {
    for (size_t i = 0; i < PACKING_RECENT && packing->recent[i]; i++)
        if (memcmp((const char *)packing->recent[i], (const char *)operands,
                   packing->operand_count * sizeof(Operand)) == 0)
            return packing->recent[i];
    return packing->recent[packing->next_recent++ % PACKING_RECENT] = operands;
}

static bool end_series(Machine *machine, const PackedTask *task, char *cells, int64_t now, CellTimes times) {
    (void)machine, (void)task, (void)cells, (void)now, (void)times;
    return true;
}

/* A task on its way into a series. */
typedef struct {
    uint32_t height; /* the longest chain of tasks that wait for it */
    uint32_t shape, process;
} SeriesEntry;

static int compare_entries(const void *a, const void *b) {
    const SeriesEntry *left = a, *right = b;
    if (left->height != right->height)
        return left->height > right->height ? -1 : 1;
    if (left->shape != right->shape)
        return left->shape < right->shape ? -1 : 1;
    return (left->process > right->process) - (left->process < right->process);
}

/* By task, to free(). The shape is NO_ID for a task that is not to be packed. */
static SeriesEntry *list_entries(const Packing *packings, const Plan *plan, const Tape *tape) {
    SeriesEntry *entries = memory_new(tape->cues.count, sizeof *entries);
    uint32_t *heights = memory_new(plan->resource_count, sizeof *heights);
    for (size_t at = tape->cues.count; at-- > 0;) {
        const Shape *shape = tape->cues.items[at].shape;
        SeriesEntry *entry = &entries[at];
        *entry = (SeriesEntry){0, NO_ID, tape->tasks.items[at].process};
        if (!shape || !packings[shape->index].code || !is_regular(plan, &plan->processes[entry->process]))
            continue;
        entry->shape = shape->index;
        const Step *step = plan->processes[entry->process].steps;
        for (const uint32_t *id = step->outputs.items; id < step->outputs.items + step->outputs.count; id++)
            entry->height = heights[*id] > entry->height ? heights[*id] : entry->height;
        for (uint32_t i = 0; i < step->needs.count; i++)
            if (heights[step->needs.items[i]] <= entry->height)
                heights[step->needs.items[i]] = entry->height + 1;
    }
    free(heights);
    return entries;
}

/* Where the next task and the next operands go. */
typedef struct {
    char *task;
    Operand *operands;
} PackingRoom;

static PackingRoom make_room(const Packing *packings, Tape *tape, const SeriesEntry *entries) {
    size_t bytes = 0, operands = 0;
    for (const SeriesEntry *entry = entries; entry < entries + tape->cues.count; entry++) {
        if (entry->shape == NO_ID)
            continue;
        bytes += packed_task_size(packings[entry->shape].place_count) + packed_task_size(0);
        operands += packings[entry->shape].operand_count;
    }
    tape->packed_tasks = memory_new(bytes, 1);
    tape->packed_operands = memory_new(operands, sizeof(Operand));
    return (PackingRoom){tape->packed_tasks, tape->packed_operands};
}

static void pack_series(Packing *packings, const Plan *plan, SeriesEntry *entries, size_t count, PackingRoom *room) {
    qsort(entries, count, sizeof *entries, compare_entries);
    for (const SeriesEntry *entry = entries; entry < entries + count; entry++) {
        Packing *packing = &packings[entry->shape];
        PackedTask *task = (PackedTask *)room->task;
        fill_task(plan, packing, plan->processes[entry->process].steps->program, task, room->operands);
        task->code = packing->code;
        task->operands = share_operands(packing, room->operands);
        task->process = entry->process;
        room->operands += task->operands == room->operands ? packing->operand_count : 0;
        room->task += packed_task_size(packing->place_count);
    }
    ((PackedTask *)room->task)->code = end_series;
    room->task += packed_task_size(0);
}

void tape_pack(Packing *packings, const Plan *plan, Tape *tape) {
    SeriesEntry *entries = list_entries(packings, plan, tape);
    PackingRoom room = make_room(packings, tape, entries);
    /* The tasks that serve the tests are played one by one. */
    for (size_t at = tape->tests.count ? tape->tests.items[tape->tests.count - 1].end : 0; at < tape->cues.count;) {
        uint32_t count = 0;
        while (at + count < tape->cues.count && entries[at + count].shape != NO_ID && count < LONGEST_SERIES)
            count++;
        if (count) {
            tape->cues.items[at].packed = (const PackedTask *)room.task;
            tape->cues.items[at].packed_count = count;
            pack_series(packings, plan, entries + at, count, &room);
        }
        at += count ? count : 1;
    }
    free(entries);
}
