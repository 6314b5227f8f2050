#include "kernel/snapshot/restore_backfill.h"

#include <string.h>

#include "kernel/state.h"
#include "kernel/vm/program.h"

struct Backfill {
    Run *draft; /* it never advances, and only holds the trails */
    Time now, reach;
    bool *wanted;     /* by trail */
    uint32_t *owners; /* by trail */
    IdList resources;
};

/* By trail: the process whose activations restart a window with no length, or NO_ID. */
static uint32_t *find_owners(const Plan *plan) {
    uint32_t *owners = memory_new(plan->trail_count, sizeof *owners);
    memset(owners, 0xFF, plan->trail_count * sizeof *owners);
    for (uint32_t id = 0; id < plan->process_count; id++) {
        for (uint32_t s = 0; s < plan->processes[id].step_count; s++) {
            Program program = plan->processes[id].steps[s].program;
            for (uint32_t i = 0; program.shape && i < program.shape->count; i++) {
                const Instruction *at = &program.shape->instructions[i];
                if (at->operation == OP_SERVICE && at->c == SERVICE_RESTART)
                    owners[program.operands[at->operand].index] = id;
            }
        }
    }
    return owners;
}

/* A threshold that is drawn is no part of the trail's key, and another seed changes it. */
static bool has_same_draws(const Run *draft, const Run *old, Program test) {
    for (uint32_t i = 0; test.shape && i < test.shape->count; i++) {
        const Instruction *at = &test.shape->instructions[i];
        if (at->operation != OP_LOAD)
            continue;
        uint32_t id = test.operands[at->operand].index;
        uint32_t former = plan_find_resource(old->plan, draft->plan->resources[id].path);
        if (former == NO_ID || old->machine.cells[former].value != draft->machine.cells[id].value)
            return false;
    }
    return true;
}

static bool has_trail(const Plan *plan, uint32_t resource, const char *key) {
    for (uint32_t i = 0; resource != NO_ID && i < plan->resources[resource].trails.count; i++)
        if (strcmp(plan->trails[plan->resources[resource].trails.items[i]].key, key) == 0)
            return true;
    return false;
}

static Time last_tick(const Clock *clock, Time now) {
    if (!clock->times) {
        int64_t next = time_first_tick(clock->from, clock->period, now);
        return next ? time_add(clock->from, clock->period, next - 1) : TIME_NONE;
    }
    Time last = TIME_NONE;
    for (uint32_t i = 0; i < clock->time_count && clock->times[i] < now; i++)
        last = clock->times[i];
    return last;
}

/* The old run, as far as it says where windows with no length begin. */
typedef struct {
    const Run *run;
    const uint32_t *formers;
    uint32_t *owners;
} Former;

/* The last activation of its owner; or, for a new process, the tick at which that would have been. */
static Time find_beginning(const Backfill *backfill, const Former *old, uint32_t trail, uint32_t old_resource) {
    const Plan *plan = backfill->draft->plan;
    uint32_t owner = backfill->owners[trail], former = owner == NO_ID ? NO_ID : old->formers[owner];
    Time since = TIME_NONE;
    if (former != NO_ID) {
        since = old->run->machine.last_run[former];
        Ids trails = old_resource == NO_ID ? (Ids){0} : old->run->plan->resources[old_resource].trails;
        for (uint32_t i = 0; i < trails.count; i++) /* in a track, only one step restarts it */
            if (old->owners[trails.items[i]] == former && plan->processes[owner].trigger == TRIGGER_TRACK)
                since = old->run->trails[trails.items[i]].since;
    } else if (owner != NO_ID && plan->processes[owner].clock != NO_ID) {
        since = last_tick(&plan->clocks[plan->processes[owner].clock], backfill->now);
    }
    return since > plan->start ? since : plan->start;
}

static Time reach_of(const Backfill *backfill, uint32_t id) {
    const Trail *trail = &backfill->draft->plan->trails[id];
    if (trail_is_open_ended(trail))
        return backfill->draft->trails[id].since;
    /* Going back by months clamps to a month's last day, so a later query may reach up to a day further. */
    return trail->kind > TRAIL_AGO || trail_has_per(trail)
               ? TIME_NONE
               : time_add(backfill->now, trail->length, -1) - (trail->length.months ? TIME_DAY : 0);
}

/* It is made only when needed, since it draws constants and sets up modules. */
static Run *draft_of(Backfill *backfill, const Plan *plan, const RunOptions *options) {
    if (!backfill->draft) {
        backfill->draft = run_new(plan, options);
        backfill->owners = find_owners(plan);
        start_prepare(backfill->draft);
    }
    return backfill->draft;
}

static bool tests_a_draw(const Trail *trail) {
    for (uint32_t i = 0; trail->test.shape && i < trail->test.shape->count; i++)
        if (trail->test.shape->instructions[i].operation == OP_LOAD)
            return true;
    return false;
}

Backfill *backfill_new(const Plan *plan, const RunOptions *options, const Run *old, const uint32_t *formers) {
    Backfill *backfill = memory_new(1, sizeof *backfill);
    *backfill = (Backfill){.now = old->time, .reach = old->time, .wanted = memory_new(plan->trail_count, sizeof(bool))};
    Former former = {old, formers, find_owners(old->plan)};
    for (uint32_t id = 0; old->time > plan->start && id < plan->named_count; id++) {
        Ids trails = plan->resources[id].trails;
        uint32_t old_id = trails.count ? plan_find_resource(old->plan, plan->resources[id].path) : NO_ID;
        bool needs_past = false;
        for (uint32_t i = 0; i < trails.count; i++) {
            uint32_t t = trails.items[i];
            const Trail *trail = &plan->trails[t];
            if (trail->kind == TRAIL_FEED) /* a new delay starts empty */
                continue;
            if (has_trail(old->plan, old_id, trail->key) &&
                (!tests_a_draw(trail) || has_same_draws(draft_of(backfill, plan, options), old, trail->test)))
                continue;
            Run *draft = draft_of(backfill, plan, options);
            backfill->wanted[t] = true;
            if (trail_is_open_ended(trail))
                trail_restart(trail, &draft->trails[t], find_beginning(backfill, &former, t, old_id));
            needs_past = old_id != NO_ID;
            if (needs_past && reach_of(backfill, t) < backfill->reach)
                backfill->reach = reach_of(backfill, t);
        }
        if (needs_past)
            LIST_ADD(backfill->resources) = id;
    }
    free(former.owners);
    if (backfill->draft)
        return backfill;
    backfill_free(backfill);
    return NULL;
}

Backfill *backfill_for(const Run *run, const Run *old, const uint32_t *formers) {
    const RunOptions *own = &run->options;
    RunOptions options = {own->seed, own->replicate, .parameters = own->parameters, .uniforms = own->uniforms};
    return backfill_new(run->plan, &options, old, formers);
}

Time *backfill_spans(const Plan *plan) {
    uint32_t *owners = find_owners(plan);
    Time *spans = memory_new(plan->trail_count, sizeof *spans);
    for (uint32_t id = 0; id < plan->trail_count; id++) {
        const Trail *trail = &plan->trails[id];
        const Process *owner = owners[id] == NO_ID ? NULL : &plan->processes[owners[id]];
        Duration length = owner && owner->trigger == TRIGGER_EVERY && owner->from <= plan->start
                              ? plan->clocks[owner->clock].period
                              : trail->length;
        if (trail->kind == TRAIL_FEED || trail->resource >= plan->named_count)
            spans[id] = 0;
        else if (trail->kind > TRAIL_AGO || trail_has_per(trail) || (!length.micros && !length.months))
            spans[id] = (Time)LONGEST_SPAN;
        else
            spans[id] = length.months ? (length.months * INT64_C(31) + 1) * TIME_DAY : length.micros;
    }
    free(owners);
    return spans;
}

void backfill_free(Backfill *backfill) {
    if (!backfill)
        return;
    run_free(backfill->draft);
    free(backfill->wanted);
    free(backfill->owners);
    free(backfill->resources.items);
    free(backfill);
}

Ids backfill_resources(const Backfill *backfill) {
    return (Ids){backfill->resources.items, (uint32_t)backfill->resources.count};
}

Time backfill_reach(const Backfill *backfill) { return backfill->reach; }

static Ids trails_of(const Backfill *backfill, uint32_t resource) {
    return backfill->draft->plan->resources[resource].trails;
}

void backfill_add_write(Backfill *backfill, uint32_t resource, Time time, double value, Time lapse) {
    Ids trails = trails_of(backfill, resource);
    for (uint32_t i = 0; i < trails.count; i++)
        if (backfill->wanted[trails.items[i]])
            past_add(backfill->draft, trails.items[i], time, value, lapse);
}

void backfill_add_level(Backfill *backfill, uint32_t resource, Time time, double value, Time lapse) {
    Run *draft = backfill->draft;
    const Resource *of = &draft->plan->resources[resource];
    for (uint32_t i = 0; i < of->trails.count; i++) {
        uint32_t id = of->trails.items[i];
        const Trail *trail = &draft->plan->trails[id];
        TrailState *state = &draft->trails[id];
        if (!backfill->wanted[id] || trail->kind > TRAIL_AGO)
            continue;
        /* A constant held before the start too, where a lag would otherwise fall back on its new value. */
        bool held_before = of->supply == SUPPLY_CONSTANT && trail->kind == TRAIL_AGO && time == draft->plan->start;
        if (!isnan(value))
            past_add(draft, id, held_before && !state->count ? time_add(time - TIME_DAY, trail->length, -1) : time,
                     value, lapse);
        else if (state->count && state->lapse > time)
            state->lapse = past_lapse(of, time);
        else if (!state->count && of->upkeep == UPKEEP_ALWAYS && of->supply == SUPPLY_LASTING && !of->details->series)
            trail_add(trail, state, time, NAN, TIME_NEVER); /* it would have been worked out or asked for */
    }
}

void backfill_add_row(Backfill *backfill, uint32_t resource, Time time, double value) {
    Ids trails = trails_of(backfill, resource);
    for (uint32_t i = 0; i < trails.count; i++)
        if (backfill->wanted[trails.items[i]] && backfill->draft->plan->trails[trails.items[i]].kind == TRAIL_ALL)
            trail_append(&backfill->draft->trails[trails.items[i]], time, value);
}

void backfill_forget(Backfill *backfill, uint32_t resource) {
    Ids trails = trails_of(backfill, resource);
    for (uint32_t i = 0; i < trails.count; i++) {
        TrailState *state = &backfill->draft->trails[trails.items[i]];
        trail_close(state);
        trail_open(&backfill->draft->plan->trails[trails.items[i]], state, state->since);
    }
}

/* The first time within its reach at which a trail has no value, or TIME_NEVER. */
static Time find_hole(const Backfill *backfill, uint32_t id) {
    const Trail *trail = &backfill->draft->plan->trails[id];
    TrailState *state = &backfill->draft->trails[id];
    if (trail_is_window(trail))
        return trail_window(trail, state, backfill->now).hole;
    Time from = time_add(backfill->now, trail->length, -1);
    for (size_t i = 0; i < state->count; i++) {
        Time begins = trail_mark(state, i)->time > from ? trail_mark(state, i)->time : from;
        Time ends = i + 1 < state->count ? trail_mark(state, i + 1)->time : backfill->now;
        if (isnan(trail_mark(state, i)->value) && begins < ends)
            return begins;
    }
    return state->count && state->lapse < backfill->now ? (state->lapse > from ? state->lapse : from) : TIME_NEVER;
}

/* Inherited history takes no answers, so the run could never get past a hole in what must be kept up. */
char *backfill_fault(Backfill *backfill) {
    const Plan *plan = backfill->draft->plan;
    if (backfill->draft->failure)
        return memory_printf("%s", backfill->draft->failure);
    for (uint32_t id = 0; id < plan->trail_count; id++) {
        const Trail *trail = &plan->trails[id];
        const Resource *of = &plan->resources[trail->resource];
        bool is_for_criterion = trail_has_per(trail) || (trail_is_open_ended(trail) && backfill->owners[id] == NO_ID);
        if (!backfill->wanted[id] || trail->kind > TRAIL_AGO || of->upkeep != UPKEEP_ALWAYS || is_for_criterion)
            continue;
        Time hole = find_hole(backfill, id);
        char when[TIME_TEXT_SIZE];
        if (hole != TIME_NEVER)
            return memory_printf("the new window '%s' reads the past of '%s', which had no value at %s\n"
                                 "  make the change in a new run, with 'situ run'",
                                 trail->text ? trail->text : trail->key, of->path, time_format(hole, when));
    }
    return NULL;
}

bool backfill_hand_over(Backfill *backfill, Run *run, uint32_t trail) {
    if (!backfill || !backfill->wanted[trail])
        return false;
    TrailState empty = run->trails[trail];
    run->trails[trail] = backfill->draft->trails[trail];
    backfill->draft->trails[trail] = empty;
    return true;
}
