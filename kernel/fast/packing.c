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
    return of->supply == SUPPLY_LASTING && of->lasts.micros == 1 && !of->lasts.months && !of->series &&
           !of->timed_lapse && !of->lapses_on_shared_write;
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

/* The programs that might be packed are numbered: the processes, and then the conditions. */
static Program program_at(const Plan *plan, uint32_t number) {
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

static bool is_regular(const Plan *plan, uint32_t number) {
    if (!program_at(plan, number).shape)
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
        else if (writes_demanded(at) || at->operation == OP_RESULT)
            forms[i].kind = writes_demanded(at) ? FORM_DEMANDED : FORM_TEST;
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
        } else if (form->kind == FORM_DEMANDED || form->kind == FORM_TEST) {
            form->index = packing->place_count;
            packing->place_count += form->kind == FORM_TEST ? 1 : DEMANDED_PLACES;
        } else if (form->kind == FORM_CONSTANT || form->kind == FORM_OPERANDS) {
            form->index = packing->operand_count;
            packing->operand_count += form->kind == FORM_CONSTANT ? 1 : operands_of(&shape->instructions[i]);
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
        if (is_regular(plan, number))
            users[program_at(plan, number).shape->index]++;
    for (uint32_t i = 0; i < plan->shape_count; i++)
        if (plan->shapes[i]->count > longest_shape || !is_arithmetic(plan->shapes[i]))
            users[i] = 0;
    for (uint32_t number = 0; number < count; number++) {
        Program program = program_at(plan, number);
        if (!is_regular(plan, number) || users[program.shape->index] < FEWEST_PROCESSES)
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

static void fill_demanded(const Plan *plan, uint32_t id, uint32_t *places) {
    places[DEMANDED_CELL] = id * (uint32_t)sizeof(Cell);
    places[DEMANDED_ORIGIN] = (uint32_t)(id * sizeof(ResourceState) + offsetof(ResourceState, origin));
    places[DEMANDED_IS_NOTED] = plan->resources[id].recorded || plan->resources[id].trails.count;
}

static void fill_task(const Plan *plan, const Packing *packing, uint32_t number, PackedTask *task, Operand *operands) {
    Program program = program_at(plan, number);
    double r[program.shape->register_count + 1];
    memset(r, 0, sizeof r);
    for (uint32_t i = 0; i < program.shape->count; i++) {
        const Instruction *at = &program.shape->instructions[i];
        PackedForm form = packing->forms[i];
        if (form.kind == FORM_CELL)
            task->places[form.index] = program.operands[at->operand].index * (uint32_t)sizeof(Cell);
        else if (form.kind == FORM_DEMANDED)
            fill_demanded(plan, program.operands[at->operand].index, task->places + form.index);
        else if (form.kind == FORM_TEST)
            task->places[form.index] =
                (uint32_t)((number - plan->process_count) * sizeof(ConditionState) + offsetof(ConditionState, held));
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

static const PackedTask *end_series(Machine *machine, const PackedTask *task, char *cells, int64_t now, CellTimes times,
                                    Carried carried) {
    (void)machine, (void)task, (void)cells, (void)now, (void)times, (void)carried;
    return NULL;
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

static bool is_packed(const Packing *packings, const Plan *plan, uint32_t number) {
    return packings[program_at(plan, number).shape->index].code && is_regular(plan, number);
}

/* By task, to free(). The shape is NO_ID for a task that is not to be packed. */
static SeriesEntry *list_entries(const Packing *packings, const Plan *plan, const Tape *tape) {
    SeriesEntry *entries = memory_new(tape->cues.count, sizeof *entries);
    uint32_t *heights = memory_new(plan->resource_count, sizeof *heights);
    RecentLists lists = {0}; /* marked with the least height of their resources */
    for (size_t at = tape->cues.count; at-- > 0;) {
        const Shape *shape = tape->cues.items[at].shape;
        SeriesEntry *entry = &entries[at];
        *entry = (SeriesEntry){0, NO_ID, tape->tasks.items[at].process};
        if (!shape || !is_packed(packings, plan, entry->process))
            continue;
        entry->shape = shape->index;
        const Step *step = plan->processes[entry->process].steps;
        for (const uint32_t *id = step->outputs.items; id < step->outputs.items + step->outputs.count; id++)
            entry->height = heights[*id] > entry->height ? heights[*id] : entry->height;
        RecentList *raised = recent_list(&lists, step->needs);
        if (raised && raised->mark > entry->height)
            continue;
        recent_list_set_mark(&lists, step->needs, entry->height + 1);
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

static PackingRoom make_room(const Packing *packings, const Plan *plan, Tape *tape, const SeriesEntry *entries) {
    size_t bytes = 0, operands = 0;
    for (const SeriesEntry *entry = entries; entry < entries + tape->cues.count; entry++) {
        if (entry->shape == NO_ID)
            continue;
        bytes += packed_task_size(packings[entry->shape].place_count) + packed_task_size(0);
        operands += packings[entry->shape].operand_count;
    }
    for (const TapeTest *test = tape->tests.items; test < tape->tests.items + tape->tests.count; test++) {
        const Packing *packing = &packings[plan->conditions[test->condition].program.shape->index];
        bytes += packed_task_size(packing->place_count) + packed_task_size(0);
        operands += packing->operand_count;
    }
    tape->packed_tasks = memory_new(bytes, 1);
    tape->packed_operands = memory_new(operands, sizeof(Operand));
    return (PackingRoom){tape->packed_tasks, tape->packed_operands};
}

static void pack_task(Packing *packings, const Plan *plan, uint32_t number, PackingRoom *room) {
    Packing *packing = &packings[program_at(plan, number).shape->index];
    PackedTask *task = (PackedTask *)room->task;
    fill_task(plan, packing, number, task, room->operands);
    task->code = packing->code;
    task->operands = share_operands(packing, room->operands);
    task->process = number;
    room->operands += task->operands == room->operands ? packing->operand_count : 0;
    room->task += packed_task_size(packing->place_count);
}

static void close_series(PackingRoom *room) {
    ((PackedTask *)room->task)->code = end_series;
    room->task += packed_task_size(0);
}

static void pack_series(Packing *packings, const Plan *plan, SeriesEntry *entries, size_t count, PackingRoom *room) {
    qsort(entries, count, sizeof *entries, compare_entries);
    for (const SeriesEntry *entry = entries; entry < entries + count; entry++)
        pack_task(packings, plan, entry->process, room);
    close_series(room);
}

/* A series takes the tests that are packed with all their tasks. */
static void pack_tests(Packing *packings, const Plan *plan, Tape *tape, const SeriesEntry *entries, PackingRoom *room) {
    TapeTest *tests = tape->tests.items;
    for (size_t first = 0, end = 0; first < tape->tests.count; first = end += end == first) {
        for (size_t from = first ? tests[first - 1].end : 0, at = from; end < tape->tests.count; end++) {
            size_t packed = at;
            while (packed < tests[end].end && entries[packed].shape != NO_ID)
                packed++;
            if (packed < tests[end].end || packed - from + end - first >= LONGEST_SERIES ||
                !is_packed(packings, plan, plan->process_count + tests[end].condition))
                break;
            tests[end].packed = (const PackedTask *)room->task;
            for (; at < packed; at++)
                pack_task(packings, plan, entries[at].process, room);
            tests[end].last_packed = (const PackedTask *)room->task;
            pack_task(packings, plan, plan->process_count + tests[end].condition, room);
        }
        for (size_t i = first; i < end; i++)
            tests[i].series_end = end;
        if (end > first)
            close_series(room);
    }
}

void tape_pack(Packing *packings, const Plan *plan, Tape *tape) {
    SeriesEntry *entries = list_entries(packings, plan, tape);
    PackingRoom room = make_room(packings, plan, tape, entries);
    pack_tests(packings, plan, tape, entries, &room);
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
