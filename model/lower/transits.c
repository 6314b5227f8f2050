#include "model/lower/transits.h"

#include "kernel/stages.h"
#include "model/formula/delay.h"
#include "model/formula/ids.h"
#include "model/formula/trails.h"
#include "model/lower/processes.h"

static bool is_read(const Model *model, const Transit *transit, uint32_t id) {
    const ProcessDraft *job = transit->process == NO_ID ? NULL : job_at(model, transit->process);
    if (!job || job->process->trigger != TRIGGER_EVERY)
        return true;
    Program program = job->process->steps->program;
    for (const Instruction *at = program.shape->instructions; at->operation != OP_RAN; at++)
        if (at->operation == OP_SERVICE && at->c == SERVICE_TRANSIT && program.operands[at->operand].index == id)
            return true;
    return false;
}

/* A plug's trail belongs to no resource. For a reader on a clock it reaches back over the longest step, too. */
static uint32_t add_plug(Model *model, const Transit *transit) {
    Duration period = transit->clock == NO_ID ? (Duration){0} : clock_at(model, transit->clock)->period;
    Time kept = MAX(transit->length, period.micros + period.months * (31 * TIME_DAY));
    Trail trail = {TRAIL_AGO, 0, {.micros = kept}, .key = transit->key};
    return g_array_append_val(model->lowering->trails, trail)->len - 1;
}

static void connect_transit(Model *model, uint32_t id, Duration step) {
    Transit *transit = transit_at(model, id);
    for (uint32_t i = 0; i < transit->inputs.count; i++) {
        Resource *resource = resource_at(model, transit->inputs.items[i]);
        char key[32];
        g_snprintf(key, sizeof key, "delay %u", id);
        trail_share(model, (Trail){TRAIL_FEED, transit->inputs.items[i], .depth = id, .key = key});
        if (resource->answerable)
            resource->upkeep = UPKEEP_ALWAYS;
    }
    uint32_t clock = transit->clock;
    if (clock == NO_ID && transit->reads_time) {
        const Process *reader = transit->process == NO_ID ? NULL : job_at(model, transit->process)->process;
        clock = reader && reader->trigger == TRIGGER_EVERY ? reader->clock
                                                           : clock_every(model, model->plan.start, TIME_NEVER, step);
    }
    if (clock != NO_ID)
        ids_add(model, &clock_at(model, clock)->transits, id);
}

void transits_connect(Model *model) {
    const GArray *drafts = model->lowering->transits;
    if (!drafts)
        return;
    Transit *transits = ARENA_NEW(model->arena, Transit, drafts->len);
    model->plan.transits = transits;
    model->plan.transit_count = drafts->len;
    for (uint32_t id = 0; id < drafts->len; id++) {
        const TransitDraft *draft = &g_array_index(drafts, TransitDraft, id);
        transits[id] = draft->transit;
        /* One in a branch that a constant has ruled out is never fed, and so costs nothing. */
        if ((transits[id].is_idle = !draft->is_nested && !is_read(model, &transits[id], id)))
            transits[id].inputs = transits[id].needs = (Ids){0};
        else
            connect_transit(model, id, draft->step);
        if (!transits[id].stages)
            transits[id].trail = add_plug(model, &transits[id]);
    }
}

void transits_fit_stages(Model *model) {
    for (uint32_t id = 0; id < model->plan.transit_count; id++) {
        Transit *transit = transit_at(model, id);
        if (!transit->stages)
            continue;
        Time step =
            transit->clock == NO_ID ? TIME_NEVER : duration_mean_micros(clock_at(model, transit->clock)->period);
        transit->residence = transit->length >= step && !transit->is_idle
                                 ? stages_fit_residence(transit->stages, transit->length, step)
                                 : (double)transit->length / transit->stages;
    }
}
