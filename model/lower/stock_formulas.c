#include "model/lower/stock_formulas.h"

#include "model/formula/trails.h"
#include "model/lower/reads.h"

enum { LONGEST_CHAIN = 5000 }; /* which the stack can hold */

typedef enum {
    MOTION_UNSEEN,
    MOTION_HELD,  /* it keeps its value through a step */
    MOTION_MIXED, /* it comes of stocks and of held values */
    MOTION_WITH_STOCKS,
} Motion;

static const Unit *unit_of(const Model *model, uint32_t id) {
    const Variable *variable = g_ptr_array_index(model->lowering->variables, id);
    return variable->quantity ? variable->quantity->unit : NULL;
}

/* A Motion for each named resource. A flow that feeds or drains a stock is held, whatever it comes of. */
static uint8_t *motions_new(Model *model) {
    uint8_t *motions = ARENA_NEW(model->arena, uint8_t, model->plan.named_count);
    for (uint32_t id = 0; id < model->lowering->jobs->len; id++) {
        const ProcessDraft *job = job_at(model, id);
        const Unit *amount = job->stock && !job->bad ? unit_of(model, job->shorthand->id) : NULL;
        if (!amount)
            continue;
        const Unit *flow =
            unit_divide(model->units, unit_interval(model->units, amount), unit_microsecond(model->units));
        Ids reads = job->process->steps->reads;
        for (uint32_t i = 0; i < reads.count; i++)
            if (unit_of(model, reads.items[i]) && unit_same_dimension(unit_of(model, reads.items[i]), flow))
                motions[reads.items[i]] = MOTION_HELD;
    }
    return motions;
}

static Motion motion_of(Model *model, uint8_t *motions, uint32_t id, int depth) {
    const Resource *resource = resource_at(model, id);
    if (resource->supply == SUPPLY_STOCK)
        return MOTION_WITH_STOCKS;
    if (motions[id] != MOTION_UNSEEN)
        return motions[id];
    motions[id] = MOTION_HELD; /* in case of a cycle */
    if (resource->supply != SUPPLY_TIMED || resource->producers.count != 1 || depth == LONGEST_CHAIN)
        return MOTION_HELD;
    const ProcessDraft *job = job_at(model, resource->producers.items[0]);
    const Step *step = job->process->steps;
    if (job->bad || !step->program.shape || !job_is_plain(job) || job->drafts->reads_clock || step->writes_shared ||
        job->process->to < model->plan.end || job->process->from > model->plan.start)
        return MOTION_HELD;
    bool moves = false, holds = false;
    for (uint32_t i = 0; i < step->reads.count; i++) {
        if (resource_at(model, step->reads.items[i])->supply == SUPPLY_CONSTANT)
            continue;
        Motion input = motion_of(model, motions, step->reads.items[i], depth + 1);
        moves |= input != MOTION_HELD;
        holds |= input != MOTION_WITH_STOCKS;
    }
    if (!moves)
        return MOTION_HELD;
    /* The run follows the order of these trails, and those of the inputs have been made. */
    trail_share(model, (Trail){TRAIL_TOTAL, id, .key = "total to the end", .to_end = true});
    return motions[id] = holds ? MOTION_MIXED : MOTION_WITH_STOCKS;
}

bool stock_formulas_follow(const Scope *scope, const Variable *variable) {
    Model *model = scope_model(scope);
    if (formula_is_as_written(scope))
        return false;
    if (!model->lowering->stock_motions)
        model->lowering->stock_motions = motions_new(model);
    return motion_of(model, model->lowering->stock_motions, variable->id, 0) == MOTION_WITH_STOCKS;
}
