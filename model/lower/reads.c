#include "model/lower/reads.h"

#include "model/lower/calls.h"

static void add(const Model *model, GArray *reads, Read read) {
    if (resource_at(model, read.resource)->supply != SUPPLY_CONSTANT)
        g_array_append_val(reads, read);
}

static void add_service(const Model *model, const ProcessDraft *job, GArray *reads, ServiceId service,
                        Operand operand) {
    const Ids *members = service == SERVICE_SUM ? operand.pointer : &(Ids){0};
    for (uint32_t i = 0; i < members->count; i++)
        add(model, reads, (Read){READ_PRESENT, members->items[i], NO_ID});
    const Trail *trail = service == SERVICE_LAG ? trail_at(model, operand.index) : NULL;
    /* A constant has such a trail only if `resume` changed it, which may reach a stock between its ticks. */
    if (trail && trail->kind == TRAIL_AGO && job->stock)
        g_array_append_vals(reads, &(Read){READ_AGO, trail->resource, operand.index}, 1);
    else if (trail)
        add(model, reads, (Read){trail->kind == TRAIL_AGO ? READ_AGO : READ_PREV, trail->resource, operand.index});
}

static bool has_window(const Model *model, uint32_t resource) {
    Ids trails = resource_at(model, resource)->trails;
    for (uint32_t i = 0; i < trails.count; i++)
        if (trail_at(model, trails.items[i])->kind <= TRAIL_HIGHEST)
            return true;
    return false;
}

void job_reads(const Model *model, const ProcessDraft *job, GArray *reads) {
    Program program = job->process->steps->program;
    g_array_set_size(reads, 0);
    for (const Instruction *at = program.shape->instructions; at < program.shape->instructions + program.shape->count;
         at++) {
        if (at->operation == OP_LOAD || at->operation == OP_PREV)
            add(model, reads,
                (Read){at->operation == OP_LOAD ? READ_PRESENT : READ_PREV, program.operands[at->operand].index,
                       NO_ID});
        else if (at->operation == OP_SERVICE)
            add_service(model, job, reads, at->c, program.operands[at->operand]);
    }
    /* A rule's call tells only what it names. What has a window is taken to be read through that. */
    for (guint c = 0; job->drafts->calls && c < job->drafts->calls->len; c++) {
        Ids named = call_reads(g_ptr_array_index(job->drafts->calls, c));
        for (uint32_t i = 0; i < named.count; i++)
            if (!has_window(model, named.items[i]))
                add(model, reads, (Read){READ_PRESENT, named.items[i], NO_ID});
    }
}

bool job_has(const ProcessDraft *job, Operation operation, ServiceId service) {
    const Shape *shape = job->process->steps->program.shape;
    for (const Instruction *at = shape->instructions; at < shape->instructions + shape->count; at++)
        if (at->operation == operation && (operation != OP_SERVICE || at->c == service))
            return true;
    return false;
}

Duration job_calendar_period(const ProcessDraft *job) {
    static const Duration periods[] = {
        [DATE_YEAR] = {0, 12}, [DATE_MONTH] = {0, 1}, [DATE_DAY] = {TIME_DAY, 0}, [DATE_HOUR] = {TIME_HOUR, 0}};
    Program program = job->process->steps->program;
    int finest = -1;
    for (uint32_t i = 1; i < program.shape->count; i++) {
        const Instruction *at = &program.shape->instructions[i];
        if (at[-1].operation == OP_TIME && at->operation == OP_SERVICE && at->c == SERVICE_DATE_PART) {
            int part = (int)program.operands[at->operand].index;
            finest = MAX(finest, part == DATE_DOY ? DATE_DAY : part);
        }
    }
    return finest < 0 ? (Duration){0} : periods[finest];
}

bool job_has_own_trigger(const ProcessDraft *job) {
    if (job->process->trigger == TRIGGER_WHEN)
        return node_get(job->spec, "when") != NULL; /* or else it follows its inputs */
    return job->process->trigger != TRIGGER_EVERY || node_get(job->spec, "every");
}

static bool is_plain(const Instruction *at) {
    if (at->operation != OP_SERVICE)
        return at->operation != OP_DT && at->operation != OP_PREV;
    return at->c < SERVICE_FIRST_IMPURE || at->c == SERVICE_SUM || at->c == SERVICE_WRITE ||
           at->c == SERVICE_WRITE_SHARED;
}

bool job_is_plain(const ProcessDraft *job) {
    if (job->stock || !job->drafts->has_formulas || job_has_own_trigger(job))
        return false;
    const Shape *shape = job->process->steps->program.shape;
    for (uint32_t i = 0; i < shape->count; i++)
        if (!is_plain(&shape->instructions[i]))
            return false;
    return true;
}
