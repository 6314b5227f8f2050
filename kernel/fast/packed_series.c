/* Laying a tape's tasks and tests out as series of packed tasks. */
#include <string.h>

#include "kernel/fast/shortcuts.h"

/* Each task calls the next, so a series of them has a limit, in case a compiler does not make jumps of those calls. */
enum { LONGEST_SERIES = 4096 };

static void fill_demanded(const Plan *plan, uint32_t id, uint32_t *places) {
    places[DEMANDED_CELL] = id * (uint32_t)sizeof(Cell);
    places[DEMANDED_ORIGIN] = (uint32_t)(id * sizeof(ResourceState) + offsetof(ResourceState, origin));
    places[DEMANDED_IS_NOTED] = plan->resources[id].recorded || plan->resources[id].trails.count;
}

static void fill_task(const Plan *plan, const Packing *packing, uint32_t number, PackedTask *task, Operand *operands) {
    Program program = packing_program_at(plan, number);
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
            memcpy(operands + form.index, program.operands + at->operand, packing_operands_of(at) * sizeof(Operand));
        else if (form.kind == FORM_CONSTANT)
            operands[form.index].number = r[at->to] = packing_work_out(plan, at, program.operands, r);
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
    return packings[packing_program_at(plan, number).shape->index].code && packing_is_regular(plan, number);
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
    Packing *packing = &packings[packing_program_at(plan, number).shape->index];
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
