#include "model/lower/calendar_lags.h"

#include "model/lower/transits.h"

/* The `ago` that a value comes of. `trail` is counted from 1, and is 0 for none. */
typedef struct {
    uint32_t trail;
    Location where;
} CalendarLag;

typedef struct {
    Model *model;
    CalendarLag *carried; /* by resource */
    GArray **readers;     /* by resource: the processes, or NULL */
    GArray *waiting;      /* the processes to go through */
    bool *reported;       /* by process */
} LagSearch;

static CalendarLag either(CalendarLag a, CalendarLag b) { return a.trail ? a : b; }

static CalendarLag of_any(const LagSearch *search, Ids resources) {
    CalendarLag lag = {0};
    for (uint32_t i = 0; i < resources.count; i++)
        lag = either(lag, search->carried[resources.items[i]]);
    return lag;
}

static CalendarLag of_service(const LagSearch *search, const ProcessDraft *job, const Instruction *at,
                              Operand operand) {
    if (at->c == SERVICE_SUM)
        return of_any(search, *(const Ids *)operand.pointer);
    if (at->c == SERVICE_TRANSIT)
        return of_any(search, transit_at(search->model, operand.index)->inputs);
    if (at->c != SERVICE_LAG && at->c != SERVICE_TOTAL && at->c != SERVICE_SUMMARY)
        return (CalendarLag){0};
    const Trail *trail = trail_at(search->model, operand.index);
    const Step *step = job->process->steps;
    if (trail->kind == TRAIL_AGO && trail->length.months &&
        resource_at(search->model, trail->resource)->supply != SUPPLY_CONSTANT)
        return (CalendarLag){operand.index + 1,
                             at->part < step->part_count ? step->parts[at->part].where : job->process->where};
    return search->carried[trail->resource];
}

static void carry(LagSearch *search, const ProcessDraft *job, uint32_t output, CalendarLag lag) {
    Model *model = search->model;
    if (!lag.trail || search->reported[job->id])
        return;
    if (job->stock) {
        const Trail *trail = trail_at(model, lag.trail - 1);
        char length[TIME_TEXT_SIZE];
        diagnostics_error(model->diagnostics, lag.where,
                          "the stock '%s' adds up '%s' as it was %s ago, and going back by the calendar loses or "
                          "doubles days such as 29 February",
                          job->process->path, resource_at(model, trail->resource)->path,
                          duration_format(trail->length, length));
        diagnostics_hint(model->diagnostics,
                         "write 'delay' in place of 'ago', or give the length in days, such as 365d for a year");
        search->reported[job->id] = true;
    } else if (!search->carried[output].trail) {
        search->carried[output] = lag;
        if (search->readers[output])
            g_array_append_vals(search->waiting, search->readers[output]->data, search->readers[output]->len);
    }
}

/* The result of an instruction. A comparison only switches something, and so carries nothing. */
static CalendarLag of_instruction(const LagSearch *search, const ProcessDraft *job, const Instruction *at,
                                  const CalendarLag *registers) {
    const Operand *operands = job->process->steps->program.operands;
    CalendarLag lag = {0};
    if (at->operation == OP_LOAD || at->operation == OP_PREV)
        return search->carried[operands[at->operand].index];
    if (at->operation < OP_NUMBER && (at->operation < OP_LESS || at->operation > OP_NOT))
        return either(registers[at->a], either(registers[at->b], registers[at->c]));
    if (at->operation == OP_SERVICE)
        lag = of_service(search, job, at, operands[at->operand]);
    for (uint32_t i = 0; (at->operation == OP_SERVICE || at->operation == OP_EXECUTE) && i < at->b; i++)
        lag = either(lag, registers[at->a + i]);
    return lag;
}

static void go_through(LagSearch *search, const ProcessDraft *job) {
    Program program = job->process->steps->program;
    g_autofree CalendarLag *registers = g_new0(CalendarLag, program.shape->register_count + 1);
    /* By instruction: the result of the first branch of an `if` that ends there. */
    g_autofree CalendarLag *joining = g_new0(CalendarLag, program.shape->count);
    uint16_t last = 0;
    for (uint32_t i = 0; i < program.shape->count; i++) {
        const Instruction *at = &program.shape->instructions[i];
        registers[last] = either(registers[last], joining[i]);
        if (at->operation == OP_JUMP) {
            joining[at->operand] = either(joining[at->operand], registers[last]);
        } else if (at->operation == OP_WRITE || at->operation == OP_WRITE_NOTED ||
                   (at->operation == OP_SERVICE && at->c >= SERVICE_WRITE && at->c <= SERVICE_WRITE_SIDE)) {
            carry(search, job, program.operands[at->operand].index, registers[at->a]);
        } else if (at->operation == OP_EXECUTE) {
            CalendarLag lag = of_instruction(search, job, at, registers);
            for (uint32_t output = 0; output < at->c; output++)
                registers[at->to + output] = lag;
        } else if (at->operation <= OP_DT || at->operation == OP_SERVICE) {
            last = at->to;
            registers[last] = of_instruction(search, job, at, registers);
        }
    }
}

static bool has_calendar_lag(const Model *model) {
    for (uint32_t id = 0; id < model->lowering->trails->len; id++)
        if (trail_at(model, id)->kind == TRAIL_AGO && trail_at(model, id)->length.months)
            return true;
    return false;
}

void calendar_lags_check(Model *model) {
    if (!has_calendar_lag(model))
        return;
    const Lowering *lowering = model->lowering;
    Arena *arena = arena_new();
    LagSearch search = {model, ARENA_NEW(arena, CalendarLag, lowering->resources->len),
                        ARENA_NEW(arena, GArray *, lowering->resources->len), arena_array(arena, sizeof(uint32_t)),
                        ARENA_NEW(arena, bool, lowering->jobs->len)};
    for (uint32_t id = 0; id < lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        if (job->process->trigger == TRIGGER_TRACK || node_as_written(job->spec))
            continue;
        g_array_append_val(search.waiting, id);
        for (uint32_t i = 0; i < job->process->steps->reads.count; i++) {
            GArray **readers = &search.readers[job->process->steps->reads.items[i]];
            *readers = *readers ? *readers : arena_array(arena, sizeof(uint32_t));
            g_array_append_val(*readers, id);
        }
    }
    for (guint next = 0; next < search.waiting->len; next++)
        go_through(&search, job_at(model, g_array_index(search.waiting, uint32_t, next)));
    arena_free(arena);
}
