#include "model/lower/rates.h"

#include "model/formula/emitter.h"
#include "model/formula/ids.h"
#include "model/lower/feedback.h"
#include "model/lower/processes.h"
#include "model/lower/reads.h"
#include "model/lower/slopes.h"
#include "model/lower/ticks.h"
#include "model/lower/transits.h"

/* What is known of a resource for the stocks of one clock. */
typedef struct {
    uint32_t clock; /* counted from 1 */
    uint32_t relay; /* of a value that lasts an instant, once it has one */
    bool on_ticks;
} Source;

typedef struct {
    Model *model;
    uint32_t clock;
    Source *sources;
    GArray *reads;
    GArray *waiting; /* the resources whose relays are still to be connected */
    GArray *called;  /* the entries that an event between ticks calls for */
} Wiring;

static bool changes_on_ticks(const Model *model, const Clock *clock, const Resource *resource) {
    if (resource->supply == SUPPLY_STOCK)
        resource = resource_at(model, resource->flow);
    else if (resource->supply != SUPPLY_TIMED)
        return resource->details->series && ticks_cover_data(model, clock, resource);
    for (uint32_t i = 0; i < resource->producers.count; i++)
        if (!ticks_cover_process(model, clock, job_at(model, resource->producers.items[i])->process))
            return false;
    return true;
}

static Source *source_of(const Wiring *wiring, uint32_t id) {
    const Model *model = wiring->model;
    Source *source = &wiring->sources[id];
    if (source->clock != wiring->clock + 1)
        *source = (Source){wiring->clock + 1, 0,
                           changes_on_ticks(model, clock_at(model, wiring->clock), resource_at(model, id))};
    return source;
}

static void add_once(Model *model, Ids *list, uint32_t entry) {
    if (!list->count || list->items[list->count - 1] != entry)
        ids_add(model, list, entry);
}

static void connect_events(Wiring *wiring, Resource *resource, uint32_t entry) {
    Model *model = wiring->model;
    g_array_append_val(wiring->called, entry);
    if (resource->supply == SUPPLY_SHARED || resource->answerable)
        add_once(model, &resource->watchers, entry);
    if (resource->answerable && resource->supply != SUPPLY_WHEN && !resource_lasts_an_instant(resource))
        resource->lapse_calls = resource->timed_lapse = true;
    if (resource->supply == SUPPLY_SHARED || resource->supply == SUPPLY_LASTING)
        return;
    Ids producers = (resource->supply == SUPPLY_STOCK ? resource_at(model, resource->flow) : resource)->producers;
    for (uint32_t i = 0; i < producers.count; i++) {
        Process *process = job_at(model, producers.items[i])->process;
        add_once(model, process->clock == NO_ID ? &process->calls : &clock_at(model, process->clock)->calls, entry);
    }
}

/* A value that lasts an instant changes with what its producers read. */
static void connect_through(Wiring *wiring, uint32_t id, uint32_t entry) {
    GArray *relays = wiring->model->lowering->relays;
    Source *source = source_of(wiring, id);
    if (!source->relay) {
        source->relay = PLAN_RELAY | (g_array_set_size(relays, relays->len + 1)->len - 1);
        g_array_append_val(wiring->waiting, id);
    }
    add_once(wiring->model, &g_array_index(relays, Ids, source->relay & ~PLAN_RELAY), entry);
}

/* False if the entry need hear nothing. */
static bool connect_read(Wiring *wiring, Read read, uint32_t entry) {
    Model *model = wiring->model;
    Resource *resource = resource_at(model, read.resource);
    bool on_ticks = source_of(wiring, read.resource)->on_ticks, is_instant = resource_lasts_an_instant(resource);
    if (read.kind == READ_AGO) {
        Trail *trail = &g_array_index(model->lowering->trails, Trail, read.trail);
        if (on_ticks && ticks_cover_delay(clock_at(model, wiring->clock), trail->length))
            return false;
        resource->lag_calls = true;
        add_once(model, &trail->calls, entry);
        g_array_append_val(wiring->called, entry);
        return true;
    }
    if (is_instant && read.kind == READ_PRESENT)
        connect_through(wiring, read.resource, entry);
    if (!on_ticks && (!is_instant || resource->details->series))
        connect_events(wiring, resource, entry);
    else if (resource->answerable)
        add_once(model, &resource_details(model, resource)->rates, entry);
    else
        return false;
    return true;
}

static bool connect_calendar(Wiring *wiring, const ProcessDraft *job, uint32_t entry) {
    Model *model = wiring->model;
    Duration period = job_calendar_period(job);
    if (!period.micros && !period.months)
        return false;
    Time new_year = time_from_civil((Civil){.year = time_to_civil(model->plan.start).year, .month = 1, .day = 1});
    if (ticks_cover_clock(model, clock_at(model, wiring->clock), &(Clock){new_year, TIME_NEVER, period, .times = NULL}))
        return false;
    uint32_t calendar = clock_every(model, new_year, TIME_NEVER, period);
    add_once(model, &clock_at(model, calendar)->calls, entry);
    g_array_append_val(wiring->called, entry);
    return true;
}

/* What arrives through a plug changes the rate, as a value of `ago` does. */
static bool connect_plugs(Wiring *wiring, const ProcessDraft *job, uint32_t entry) {
    Model *model = wiring->model;
    Program program = job->process->steps->program;
    bool connected = false;
    for (const Instruction *at = program.shape->instructions; at->operation != OP_RAN; at++) {
        const Transit *transit = at->operation == OP_SERVICE && at->c == SERVICE_TRANSIT
                                     ? transit_at(model, program.operands[at->operand].index)
                                     : NULL;
        if (!transit || transit->stages)
            continue;
        add_once(model, &g_array_index(model->lowering->trails, Trail, transit->trail).calls, entry);
        g_array_append_val(wiring->called, entry);
        connected = true;
    }
    return connected;
}

static bool connect_job(Wiring *wiring, const ProcessDraft *job, uint32_t entry) {
    bool connected = connect_calendar(wiring, job, entry);
    connected |= wiring->model->plan.transit_count && connect_plugs(wiring, job, entry);
    job_reads(wiring->model, job, wiring->reads);
    for (guint i = 0; i < wiring->reads->len; i++)
        connected |= connect_read(wiring, g_array_index(wiring->reads, Read, i), entry);
    return connected;
}

static void connect_relays(Wiring *wiring) {
    for (guint next = 0; next < wiring->waiting->len; next++) {
        uint32_t id = g_array_index(wiring->waiting, uint32_t, next);
        Ids producers = resource_at(wiring->model, id)->producers;
        for (uint32_t i = 0; i < producers.count; i++)
            connect_job(wiring, job_at(wiring->model, producers.items[i]), wiring->sources[id].relay);
    }
    g_array_set_size(wiring->waiting, 0);
}

static void mark_following(Wiring *wiring) {
    const Lowering *lowering = wiring->model->lowering;
    g_autofree bool *passed = g_new0(bool, lowering->relays->len + 1);
    for (guint next = 0; next < wiring->called->len; next++) {
        uint32_t entry = g_array_index(wiring->called, uint32_t, next), relay = entry & ~PLAN_RELAY;
        if (entry == relay) {
            ((Rate *)condition_at(wiring->model, entry)->rate)->follows = true;
        } else if (!passed[relay]) {
            Ids list = g_array_index(lowering->relays, Ids, relay);
            g_array_append_vals(wiring->called, list.items, list.count);
            passed[relay] = true;
        }
    }
}

/* The values that one rate holds. */
typedef struct {
    GArray *held;
    GHashTable *places; /* by key, from 1 */
    GString *key;
} Holdings;

static const Term *held_term(Model *model, const Instruction *at, Operand operand) {
    if (at->operation == OP_PREV) {
        Term *term = term_new(model, TERM_PREV, term_type_number(NULL));
        term->operand = operand;
        return term;
    }
    const Term *nothing_staged = term_constant(model, term_type_number(NULL), NAN);
    return term_apply(model, TERM_SERVICE, at->c, operand, term_type_number(NULL), &nothing_staged, at->b);
}

static uint32_t hold(Model *model, Holdings *holdings, const Instruction *at, Operand operand) {
    bool is_elapsed = at->operation == OP_SERVICE && at->c == SERVICE_ELAPSED;
    const Trail *trail = at->operation == OP_PREV || is_elapsed ? NULL : trail_at(model, operand.index);
    uint32_t subject = is_elapsed ? NO_ID : trail ? trail->resource : operand.index;
    const Resource *of = is_elapsed ? NULL : resource_at(model, subject);
    char *key =
        of ? g_strdup_printf("%u %s of %s in %s\n", at->c, trail ? trail->key : "prev", of->path, of->type->unit)
           : g_strdup("elapsed\n");
    uint32_t place = GPOINTER_TO_UINT(g_hash_table_lookup(holdings->places, key));
    if (!place) {
        bool is_prev = of && (!trail || trail->kind == TRAIL_PREV);
        Held held = {emitter_result(model, held_term(model, at, operand)), is_prev ? subject : NO_ID,
                     is_prev ? arena_printf(model->arena, "prev(%s)", of->path)
                     : trail ? trail->text
                             : "elapsed"};
        place = g_array_append_val(holdings->held, held)->len;
        g_string_append(holdings->key, key);
    }
    g_hash_table_insert(holdings->places, key, GUINT_TO_POINTER(place));
    return place - 1;
}

static bool is_held(const Model *model, const Instruction *at, const Operand *operands) {
    if (at->operation != OP_SERVICE)
        return at->operation == OP_PREV;
    if (at->c == SERVICE_LAG)
        return trail_at(model, operands[at->operand].index)->kind == TRAIL_PREV;
    return at->c == SERVICE_ELAPSED || at->c == SERVICE_TOTAL || at->c == SERVICE_SHARE || at->c == SERVICE_SUMMARY;
}

static uint32_t operand_count(const Instruction *at) {
    switch (at->operation) {
    case OP_NUMBER:
    case OP_DERIVED:
    case OP_LOAD:
    case OP_SERVICE:
    case OP_VALID:
    case OP_WRITE:
    case OP_WRITE_NOTED:
        return 1;
    default:
        return 0;
    }
}

/* The rate's program, with the windows, draws and lengths of time of the last tick, and with no marks of an activation.
 * What it leaves out stands at the end, so the jumps stay true. */
static Program program_between_ticks(Model *model, const ProcessDraft *job, Holdings *holdings) {
    Program program = job->process->steps->program;
    Emitter emitter;
    emitter_open(&emitter, model);
    emitter.most = program.shape->register_count;
    emitter.part = 0;
    for (const Instruction *at = program.shape->instructions;
         at->operation != OP_RAN && (at->operation != OP_SERVICE || at->c != SERVICE_RESTART); at++) {
        Instruction instruction = *at;
        if (is_held(model, at, program.operands)) {
            Operand place = {.index = hold(model, holdings, at, program.operands[at->operand])};
            emitter_add(&emitter, (Instruction){OP_SERVICE, .to = at->to, .c = SERVICE_HELD}, &place, 1);
        } else if (at->operation == OP_DT) {
            emitter_add(&emitter, (Instruction){OP_SERVICE, .to = at->to, .c = SERVICE_STEP_LENGTH}, &(Operand){0}, 1);
        } else {
            instruction.c = at->operation == OP_SERVICE && at->c == SERVICE_DRAW ? SERVICE_DRAW_OF_TICK : at->c;
            emitter_add(&emitter, instruction, operand_count(at) ? &program.operands[at->operand] : NULL,
                        operand_count(at));
        }
    }
    return emitter_close(&emitter, job->process->where);
}

static void add_condition(Model *model, ProcessDraft *job, Rate rate) {
    Lowering *lowering = model->lowering;
    g_autoptr(GArray) held = g_array_new(false, false, sizeof(Held));
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    const Step *step = job->process->steps;
    Condition condition = {program_between_ticks(model, job, &(Holdings){held, places, key}),
                           step->needs,
                           CONDITION_RATE,
                           job->id,
                           .level = job->process->level,
                           .reads = step->reads,
                           .part = step->parts[0]};
    rate.held = held->len ? arena_copy(model->arena, held->data, held->len * sizeof(Held)) : NULL;
    rate.held_count = held->len;
    rate.first_held = model->plan.held_count;
    rate.held_key = held->len ? arena_string(model->arena, key->str) : "";
    condition.rate = arena_copy(model->arena, &rate, sizeof rate);
    job->process->condition = g_array_append_val(lowering->conditions, condition)->len - 1;
    g_array_set_size(lowering->condition_drafts, lowering->conditions->len);
    if (rate.held_count || rate.may_overshoot)
        ids_add(model, &clock_at(model, job->process->clock)->rates, job->process->condition);
    model->plan.held_count += held->len;
    model->plan.rate_count++;
    arena_clear(lowering->scratch);
}

/* See Rate.changing. */
static Ids find_changing(Wiring *wiring, const ProcessDraft *job) {
    Model *model = wiring->model;
    const Shape *shape = job->process->steps->program.shape;
    for (const Instruction *at = shape->instructions; at < shape->instructions + shape->count; at++)
        if (at->operation == OP_TIME || at->operation == OP_PREV ||
            (at->operation == OP_SERVICE && at->c != SERVICE_SUM))
            return (Ids){0};
    Ids changing = {0};
    job_reads(model, job, wiring->reads);
    for (guint i = 0; i < wiring->reads->len; i++) {
        uint32_t id = g_array_index(wiring->reads, Read, i).resource;
        const Resource *resource = resource_at(model, id);
        bool on_ticks = source_of(wiring, id)->on_ticks;
        if (resource->supply == SUPPLY_STOCK ? !on_ticks || resource->solved
                                             : resource->supply != SUPPLY_TIMED || resource->answerable)
            return (Ids){0};
        if (!on_ticks)
            add_once(model, &changing, id);
    }
    return changing;
}

static void connect_stock(Wiring *wiring, Feedback *feedback, Slopes *slopes, uint32_t stock) {
    Model *model = wiring->model;
    ProcessDraft *job = job_at(model, resource_at(model, resource_at(model, stock)->flow)->producers.items[0]);
    /* What `resume` has changed between two ticks counts from then on. */
    Rate rate = {stock, .follows = model_constant_has_changed(model, resource_at(model, stock)->path)};
    bool is_solved = resource_at(model, stock)->solved;
    if (!node_as_written(job->spec) && !is_solved)
        slopes_judge(slopes, job, feedback_find(feedback, job), &rate);
    if (connect_job(wiring, job, model->lowering->conditions->len) || rate.may_overshoot || rate.follows || is_solved) {
        rate.changing = is_solved ? (Ids){0} : find_changing(wiring, job);
        add_condition(model, job, rate);
    }
    connect_relays(wiring);
}

void rates_connect(Model *model) {
    if (model->lowering->resources->len == model->plan.named_count) /* no flows, so no stocks */
        return;
    g_autofree Source *sources = g_new0(Source, model->plan.named_count);
    g_autoptr(GArray) reads = g_array_new(false, false, sizeof(Read));
    g_autoptr(GArray) waiting = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) called = g_array_new(false, false, sizeof(uint32_t));
    Wiring wiring = {model, 0, sources, reads, waiting, called};
    Feedback *feedback = feedback_new(model);
    Slopes *slopes = slopes_new(model);
    for (; wiring.clock < model->lowering->clocks->len; wiring.clock++)
        for (uint32_t i = 0; i < clock_at(model, wiring.clock)->stocks.count; i++)
            connect_stock(&wiring, feedback, slopes, clock_at(model, wiring.clock)->stocks.items[i]);
    feedback_free(feedback);
    slopes_free(slopes);
    mark_following(&wiring);
}
